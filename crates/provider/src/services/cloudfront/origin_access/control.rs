//! `aws_cloudfront_origin_access_control`.

use aws_sdk_cloudfront::types as aws;

use crate::services::cloudfront::versioned::*;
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
    #[tf(flatten)]
    #[wire(skip)]
    stamp: Stamp,
}

impl Versioned for OriginAccessControl {
    type Held = aws::OriginAccessControl;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_origin_access_control");
    const NOUN: &str = "origin access control";
    const MARKING: Marking = Marking::Comment(256);
    const COMMENT_IN: &str = Self::DESCRIPTION.name;
    const ARN_KIND: &str = "origin-access-control";

    fn head(held: &Self::Held) -> Head {
        let config = held.origin_access_control_config();
        Head::of(held.id())
            .name(config.map(|it| it.name()))
            .comment(config.and_then(|it| it.description()))
    }

    calls! {
        list: list_origin_access_controls -> origin_access_control_list.items,
            |it| Head::of(it.id()).name(it.name()).comment(it.description());
        get: get_origin_access_control.id -> origin_access_control;
        post: create_origin_access_control -> origin_access_control, |it|
            .set_origin_access_control_config(it.to_aws()?);
        put: update_origin_access_control.id -> origin_access_control, |it|
            .set_origin_access_control_config(it.to_aws()?);
        remove: delete_origin_access_control.id;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(held.object.origin_access_control_config());
    }
}
