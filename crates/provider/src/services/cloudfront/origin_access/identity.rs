//! `aws_cloudfront_origin_access_identity`.

use aws_sdk_cloudfront::types as aws;
use engine::arn;

use crate::services::cloudfront::versioned::*;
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
    #[tf(flatten)]
    #[wire(skip)]
    stamp: Stamp,
}

impl Versioned for OriginAccessIdentity {
    type Held = aws::CloudFrontOriginAccessIdentity;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_origin_access_identity");
    const NOUN: &str = "origin access identity";
    const MARKING: Marking = Marking::Comment(128);
    const ARN_KIND: &str = "origin-access-identity";

    fn head(held: &Self::Held) -> Head {
        let config = held.cloud_front_origin_access_identity_config();
        Head::of(held.id())
            .comment(config.map(|it| it.comment()))
            .reference(config.map(|it| it.caller_reference()))
    }

    calls! {
        get: get_cloud_front_origin_access_identity.id -> cloud_front_origin_access_identity;
        post: create_cloud_front_origin_access_identity -> cloud_front_origin_access_identity, |it|
            .set_cloud_front_origin_access_identity_config(it.to_aws()?);
        put: update_cloud_front_origin_access_identity.id -> cloud_front_origin_access_identity, |it|
            .set_cloud_front_origin_access_identity_config(it.to_aws()?);
        remove: delete_cloud_front_origin_access_identity.id;
    }

    async fn list(cx: &Context) -> Result<Vec<Head>> {
        let listed = all(cx).await?.into_iter();
        Ok(Vec::from_iter(listed.map(|it| {
            Head::of(it.id())
                .comment(it.comment())
                .likeness(it.comment())
        })))
    }

    fn absorb(&mut self, held: &Version<Self>, cx: &Context) {
        *self = Self::from_aws(held.object.cloud_front_origin_access_identity_config());
        self.cloudfront_access_identity_path =
            format!("origin-access-identity/cloudfront/{}", held.head.id);
        self.iam_arn = iam_arn(&held.head.id, cx);
        self.s3_canonical_user_id = held.object.s3_canonical_user_id().to_owned();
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
