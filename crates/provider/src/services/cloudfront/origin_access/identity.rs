//! `aws_cloudfront_origin_access_identity`.

use aws_sdk_cloudfront::types as aws;
use engine::arn;
use engine::deferred::Remote;
use engine::names;

use crate::services::cloudfront::configured::{Configured, arn_of, configured, entry};
use crate::services::cloudfront::listing::list_all;
use crate::services::prelude::*;

/// A user that CloudFront reads an S3 bucket as. Origin access controls are its successor.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CloudFrontOriginAccessIdentityConfig)]
pub struct OriginAccessIdentity {
    /// A note on what it is for. A deferred delete needs 37 of its 128 characters for the mark.
    #[tf(optional)]
    comment: String,
    /// What made its creation unique.
    #[tf(computed)]
    caller_reference: String,
    /// Its ARN.
    #[tf(computed)]
    #[wire(skip)]
    arn: String,
    /// What a distribution's `s3_origin_config` takes.
    #[tf(computed)]
    #[wire(skip)]
    cloudfront_access_identity_path: String,
    /// The principal for a bucket's policy.
    #[tf(computed)]
    #[wire(skip)]
    iam_arn: String,
    /// The grantee for a bucket's ACL.
    #[tf(computed)]
    #[wire(skip)]
    s3_canonical_user_id: String,
    /// The version of its configuration.
    #[tf(computed, volatile)]
    #[wire(skip)]
    etag: String,
    /// Its id.
    #[tf(optional, computed)]
    #[wire(skip)]
    id: String,
}

configured!(OriginAccessIdentity {
    cloud_front_origin_access_identity: aws::CloudFrontOriginAccessIdentity,
    cloud_front_origin_access_identity_config: aws::CloudFrontOriginAccessIdentityConfig,
    named: (
        "aws_cloudfront_origin_access_identity",
        "origin access identity"
    ),
    comment: (comment, 128),
    calls: [
        get_cloud_front_origin_access_identity,
        create_cloud_front_origin_access_identity,
        update_cloud_front_origin_access_identity,
        delete_cloud_front_origin_access_identity
    ],
});

impl Configured for OriginAccessIdentity {
    async fn list(cx: &Context) -> Result<Vec<Remote>> {
        Ok(all(cx)
            .await?
            .into_iter()
            .map(|each| entry(each.id, String::new(), Some(each.comment)))
            .collect())
    }

    fn name(&self) -> Option<&str> {
        None
    }

    fn caller_reference(&self) -> &str {
        &self.caller_reference
    }

    fn prepare(&mut self) {
        self.caller_reference = names::unique("terraform-");
    }

    fn complete(&mut self, identity: &aws::CloudFrontOriginAccessIdentity, cx: &Context) {
        self.arn = arn_of("origin-access-identity", &self.id, cx);
        self.cloudfront_access_identity_path =
            format!("origin-access-identity/cloudfront/{}", self.id);
        self.iam_arn = iam_arn(&self.id, cx);
        self.s3_canonical_user_id
            .clone_from(&identity.s3_canonical_user_id);
    }

    fn inherit(&mut self, current: &Self) {
        self.caller_reference.clone_from(&current.caller_reference);
    }
}

pub(super) async fn all(cx: &Context) -> Result<Vec<aws::CloudFrontOriginAccessIdentitySummary>> {
    list_all!(
        cx,
        cx.cloudfront().list_cloud_front_origin_access_identities(),
        reply.cloud_front_origin_access_identity_list.items
    )
}

pub(super) fn iam_arn(id: &str, cx: &Context) -> String {
    format!(
        "arn:{}:iam::cloudfront:user/CloudFront Origin Access Identity {id}",
        arn::partition(cx.region())
    )
}
