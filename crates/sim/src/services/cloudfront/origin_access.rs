//! Origin access controls, and the older origin access identities.

use super::call::Call;
use super::crud;
use super::kind::{Errors, IdForm, Kind, View};
use super::paging::{Listing, Paging};
use super::shape::Form;
use crate::error::ApiResult;
use crate::protocol::{Output, Xml};
use crate::services::World;

pub static CONTROL: Kind = Kind {
    name: "cloudfront_origin_access_control",
    noun: "origin access control",
    arn_type: "origin-access-control",
    id: IdForm::Short('E'),
    routes: &[
        ("CreateOriginAccessControl", crud::create),
        ("ListOriginAccessControls", crud::list),
        ("GetOriginAccessControl", crud::get),
        ("GetOriginAccessControlConfig", crud::get_config),
        ("UpdateOriginAccessControl", crud::update),
        ("DeleteOriginAccessControl", crud::delete),
    ],
    shape: Form::of("OriginAccessControlConfig"),
    named_at: &[("OriginAccessControlId", "Id")],
    errors: Errors {
        missing: "NoSuchOriginAccessControl",
        exists: "OriginAccessControlAlreadyExists",
        too_many: "TooManyOriginAccessControls",
        in_use: (409, "OriginAccessControlInUse"),
        in_use_message: Some("The CloudFront origin access control is still being used."),
        dangling: Some("InvalidOriginAccessControl"),
        too_popular: Some("TooManyDistributionsAssociatedToOriginAccessControl"),
    },
    view: View("OriginAccessControl", "Id OriginAccessControlConfig"),
    listing: Listing::new(
        "OriginAccessControlList",
        Paging::Marked,
        View(
            "OriginAccessControlSummary",
            "Id Description Name SigningProtocol SigningBehavior OriginAccessControlOriginType",
        ),
    ),
    ..Kind::PLAIN
};

pub static IDENTITY: Kind = Kind {
    name: "cloudfront_origin_access_identity",
    noun: "origin access identity",
    arn_type: "origin-access-identity",
    id: IdForm::Short('E'),
    routes: &[
        ("CreateCloudFrontOriginAccessIdentity", create_identity),
        ("ListCloudFrontOriginAccessIdentities", crud::list),
        ("GetCloudFrontOriginAccessIdentity", crud::get),
        ("GetCloudFrontOriginAccessIdentityConfig", crud::get_config),
        ("UpdateCloudFrontOriginAccessIdentity", crud::update),
        ("DeleteCloudFrontOriginAccessIdentity", crud::delete),
    ],
    shape: Form::of("CloudFrontOriginAccessIdentityConfig"),
    unique: &["CallerReference"],
    named_at: &[("OriginAccessIdentity", "Path")],
    errors: Errors {
        missing: "NoSuchCloudFrontOriginAccessIdentity",
        exists: "CloudFrontOriginAccessIdentityAlreadyExists",
        too_many: "TooManyCloudFrontOriginAccessIdentities",
        in_use: (409, "CloudFrontOriginAccessIdentityInUse"),
        in_use_message: Some("The CloudFront origin access identity is still being used."),
        dangling: Some("InvalidOriginAccessIdentity"),
        too_popular: None,
    },
    view: View(
        "CloudFrontOriginAccessIdentity",
        "Id S3CanonicalUserId CloudFrontOriginAccessIdentityConfig",
    ),
    listing: Listing::new(
        "CloudFrontOriginAccessIdentityList",
        Paging::Marked,
        View(
            "CloudFrontOriginAccessIdentitySummary",
            "Id S3CanonicalUserId Comment",
        ),
    ),
    assign: |ids, identity| {
        let path = format!("origin-access-identity/cloudfront/{}", identity.id);
        vec![
            Xml::leaf("S3CanonicalUserId", ids.hex(96)),
            Xml::leaf("Path", path),
        ]
    },
    ..Kind::PLAIN
};

/// The same request again gives the original.
fn create_identity(world: &mut World, call: &Call) -> ApiResult<Output> {
    let config = IDENTITY.shape.conform(call.body(), world.seed)?;
    let original = world
        .cloudfront
        .owned(&IDENTITY, call.account())
        .find(|one| *one.config() == config);
    match original {
        Some(original) => Ok(crud::created(world, call, original)),
        None => crud::create(world, call),
    }
}
