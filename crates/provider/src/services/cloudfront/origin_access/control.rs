//! `aws_cloudfront_origin_access_control`.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::Remote;

use crate::services::cloudfront::configured::{Configured, arn_of, configured, entry};
use crate::services::cloudfront::listing::list_all;
use crate::services::prelude::*;

/// How CloudFront signs its requests to an origin in AWS.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginAccessControlConfig)]
pub struct OriginAccessControl {
    /// Its name, unique in the account.
    #[tf(required)]
    name: String,
    /// A note on what it is for. A deferred delete needs 37 of its 256 characters for the mark.
    #[tf(optional, default = "Managed by Terraform")]
    description: String,
    /// The kind of origin.
    #[tf(required, check = known(aws::OriginAccessControlOriginTypes::values()))]
    origin_access_control_origin_type: String,
    /// Which requests to sign.
    #[tf(required, check = known(aws::OriginAccessControlSigningBehaviors::values()))]
    signing_behavior: String,
    /// How to sign them.
    #[tf(required, check = known(aws::OriginAccessControlSigningProtocols::values()))]
    signing_protocol: String,
    /// Its ARN.
    #[tf(computed)]
    #[wire(skip)]
    arn: String,
    /// The version of its configuration.
    #[tf(computed, volatile)]
    #[wire(skip)]
    etag: String,
    /// Its id.
    #[tf(optional, computed)]
    #[wire(skip)]
    id: String,
}

configured!(OriginAccessControl {
    origin_access_control: aws::OriginAccessControl,
    origin_access_control_config: aws::OriginAccessControlConfig,
    named: (
        "aws_cloudfront_origin_access_control",
        "origin access control"
    ),
    comment: (description, 256),
    calls: [
        get_origin_access_control,
        create_origin_access_control,
        update_origin_access_control,
        delete_origin_access_control
    ],
});

impl Configured for OriginAccessControl {
    async fn list(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_origin_access_controls(),
            reply.origin_access_control_list.items
        )?;
        Ok(listed
            .into_iter()
            .map(|each| entry(each.id, each.name, Some(each.description)))
            .collect())
    }

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn complete(&mut self, _: &aws::OriginAccessControl, cx: &Context) {
        self.arn = arn_of("origin-access-control", &self.id, cx);
    }
}
