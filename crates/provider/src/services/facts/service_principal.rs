//! The data source `aws_service_principal`.

use engine::arn;

use crate::services::prelude::*;

/// By partition, the services whose principal ends in that partition's own domain.
const LOCAL: &[(&str, &[&str])] = &[
    (
        "aws-cn",
        &["codedeploy", "ec2", "elasticmapreduce", "logs", "s3"],
    ),
    ("aws-iso", &["cloudhsm", "config", "logs", "workspaces"]),
    ("aws-iso-b", &["dms", "logs"]),
];

/// What a policy calls one of AWS's services, in the region's partition.
#[derive(Block, Default)]
pub struct ServicePrincipal {
    /// Such as `cloudfront`.
    #[tf(required)]
    service_name: String,
    /// Such as `cloudfront.amazonaws.com`.
    #[tf(computed)]
    name: String,
    /// Such as `amazonaws.com`.
    #[tf(computed)]
    suffix: String,
    /// The name, with the region before its suffix.
    #[tf(computed)]
    id: String,
}

impl DataSource for ServicePrincipal {
    const SPEC: Spec = Spec::exact("aws_service_principal").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let (service, region) = (self.service_name.as_str(), cx.region());
        let is_local = LOCAL.iter().any(|(partition, services)| {
            *partition == arn::partition(region) && services.contains(&service)
        });
        let suffix = match is_local {
            true => arn::dns_suffix(region),
            false => "amazonaws.com",
        };
        self.name = format!("{service}.{suffix}");
        self.id = format!("{service}.{region}.{suffix}");
        self.suffix = suffix.to_owned();
        Ok(())
    }
}
