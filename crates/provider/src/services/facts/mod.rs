//! What belongs to no service: the caller, regions, partitions and ARNs.

mod functions;
pub mod region;
mod service_principal;

use engine::arn::{self, Arn};
use engine::registry::Registry;

use crate::services::prelude::*;

pub fn register(registry: &mut Registry) {
    registry.data_source::<ArnParts>();
    registry.data_source::<CallerIdentity>();
    registry.data_source::<Partition>();
    registry.data_source::<region::Region>();
    registry.data_source::<service_principal::ServicePrincipal>();
    functions::register(registry);
}

/// Whom the provider's credentials stand for.
#[derive(Block, Default)]
struct CallerIdentity {
    /// The account's id.
    #[tf(computed)]
    account_id: String,
    /// The ARN of the user or the role's session.
    #[tf(computed)]
    arn: String,
    /// IAM's id for the user or the session.
    #[tf(computed)]
    user_id: String,
    /// The account's id.
    #[tf(optional, computed)]
    id: String,
}

/// The partition that the provider's region is in.
#[derive(Block, Default)]
struct Partition {
    /// Such as `aws` or `aws-cn`.
    #[tf(computed)]
    partition: String,
    /// Such as `amazonaws.com`.
    #[tf(computed)]
    dns_suffix: String,
    /// Such as `com.amazonaws`.
    #[tf(computed)]
    reverse_dns_prefix: String,
    /// The partition's name.
    #[tf(optional, computed)]
    id: String,
}

/// Takes an ARN apart.
#[derive(Block, Default)]
struct ArnParts {
    /// The ARN.
    #[tf(required, check = parses(arn::check))]
    arn: String,
    /// Its partition.
    #[tf(computed)]
    partition: String,
    /// Its service.
    #[tf(computed)]
    service: String,
    /// Its region, which is empty for a global service.
    #[tf(computed)]
    region: String,
    /// Its account's id.
    #[tf(computed)]
    account: String,
    /// All that follows the account.
    #[tf(computed)]
    resource: String,
    /// The ARN.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for CallerIdentity {
    const SPEC: Spec = Spec::exact("aws_caller_identity");

    async fn read(&mut self, cx: &Context) -> Result {
        let caller = crate::session::caller(cx).await?;
        self.account_id = FromAws::from_aws(caller.account());
        self.arn = FromAws::from_aws(caller.arn());
        self.user_id = FromAws::from_aws(caller.user_id());
        self.id = self.account_id.clone();
        Ok(())
    }
}

impl DataSource for Partition {
    const SPEC: Spec = Spec::exact("aws_partition");

    async fn read(&mut self, cx: &Context) -> Result {
        self.partition = arn::partition(cx.region()).to_owned();
        self.dns_suffix = arn::dns_suffix(cx.region()).to_owned();
        self.reverse_dns_prefix = Vec::from_iter(self.dns_suffix.rsplit('.')).join(".");
        self.id = self.partition.clone();
        Ok(())
    }
}

impl DataSource for ArnParts {
    const SPEC: Spec = Spec::exact("aws_arn");

    async fn read(&mut self, _cx: &Context) -> Result {
        let arn =
            Arn::parse(&self.arn).ok_or_else(|| Error::new("Invalid arn", "Set arn to an ARN."))?;
        self.partition = arn.partition.to_owned();
        self.service = arn.service.to_owned();
        self.region = arn.region.to_owned();
        self.account = arn.account.to_owned();
        self.resource = arn.resource.to_owned();
        self.id = self.arn.clone();
        Ok(())
    }
}
