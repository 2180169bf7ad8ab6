//! The data source `aws_iam_role`.

use super::{Role, get};
use crate::services::prelude::*;
use crate::wire;

/// Looks up an IAM role.
#[derive(Block, Default)]
pub struct RoleLookup {
    /// The role's name.
    #[tf(required)]
    name: String,
    #[tf(
        flatten,
        computed,
        except(
            name_prefix,
            force_detach_policies,
            managed_policy_arns,
            inline_policy,
            tags_all
        )
    )]
    role: Role,
    /// The role's last use, if IAM knows of one.
    #[tf(computed)]
    role_last_used: Option<LastUse>,
    /// The role's tags.
    #[tf(optional, computed)]
    tags: Tags,
    /// The role's name.
    #[tf(optional, computed)]
    id: String,
}

#[derive(Block, Default)]
struct LastUse {
    /// When, in RFC 3339.
    #[tf(computed)]
    last_used_date: String,
    /// Where.
    #[tf(computed)]
    region: String,
}

impl DataSource for RoleLookup {
    const SPEC: Spec = Spec::legacy("aws_iam_role");

    async fn read(&mut self, cx: &Context) -> Result {
        let role = get(&self.name, cx).await?;
        self.role.take_in(&role);
        self.role_last_used = role.role_last_used().map(|last| LastUse {
            last_used_date: wire::timestamp(last.last_used_date()),
            region: FromAws::from_aws(last.region()),
        });
        self.tags = self.role.tags_all.clone();
        self.id = self.name.clone();
        Ok(())
    }
}
