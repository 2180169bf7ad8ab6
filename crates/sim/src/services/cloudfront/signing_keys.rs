//! Public keys, and the groups of them that signed URLs are checked against.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::kind::{Errors, IdForm, Kind, View, Write};
use super::paging::{Listing, Paging};
use super::shape::{Form, invalid};
use super::{crud, distribution};
use crate::error::{ApiError, ApiResult};

pub static PUBLIC_KEY: Kind = Kind {
    name: "cloudfront_public_key",
    noun: "public key",
    arn_type: "public-key",
    id: IdForm::Short('K'),
    routes: &[
        ("CreatePublicKey", crud::create),
        ("ListPublicKeys", crud::list),
        ("GetPublicKey", crud::get),
        ("GetPublicKeyConfig", crud::get_config),
        ("UpdatePublicKey", crud::update),
        ("DeletePublicKey", crud::delete),
    ],
    shape: Form::of("PublicKeyConfig"),
    unique: &["CallerReference", "Name"],
    named_at: &[("PublicKey", "Id"), ("PublicKeyId", "Id")],
    errors: Errors {
        missing: "NoSuchPublicKey",
        exists: "PublicKeyAlreadyExists",
        too_many: "TooManyPublicKeys",
        in_use: (409, "PublicKeyInUse"),
        ..Errors::ENTITY
    },
    view: View("PublicKey", "Id CreatedTime PublicKeyConfig"),
    listing: Listing::new(
        "PublicKeyList",
        Paging::Counted,
        View("PublicKeySummary", "Id Name CreatedTime EncodedKey Comment"),
    ),
    rules: public_key_rules,
    ..Kind::PLAIN
};

pub static KEY_GROUP: Kind = Kind {
    name: "cloudfront_key_group",
    noun: "key group",
    arn_type: "key-group",
    routes: &[
        ("CreateKeyGroup", crud::create),
        ("ListKeyGroups", crud::list),
        ("GetKeyGroup", crud::get),
        ("GetKeyGroupConfig", crud::get_config),
        ("UpdateKeyGroup", crud::update),
        ("DeleteKeyGroup", crud::delete),
        ("ListDistributionsByKeyGroup", distribution::list_user_ids),
    ],
    shape: Form::of("KeyGroupConfig"),
    named_at: &[("KeyGroup", "Id")],
    errors: Errors {
        missing: "NoSuchResource",
        exists: "KeyGroupAlreadyExists",
        too_many: "TooManyKeyGroups",
        in_use: (409, "ResourceInUse"),
        in_use_message: None,
        dangling: Some("TrustedKeyGroupDoesNotExist"),
        too_popular: Some("TooManyDistributionsAssociatedToKeyGroup"),
    },
    view: View("KeyGroup", "Id LastModifiedTime KeyGroupConfig"),
    listing: Listing::new(
        "KeyGroupList",
        Paging::Counted,
        View("KeyGroupSummary", "KeyGroup"),
    ),
    rules: key_group_rules,
    ..Kind::PLAIN
};

/// The key comes back with plain line ends and a last newline, however it was sent.
fn public_key_rules(write: &mut Write) -> ApiResult<()> {
    let lines: Vec<_> = write
        .config
        .text("EncodedKey")
        .trim()
        .lines()
        .map(str::trim)
        .collect();
    match &lines[..] {
        [
            "-----BEGIN PUBLIC KEY-----",
            body @ ..,
            "-----END PUBLIC KEY-----",
        ] if STANDARD
            .decode(body.concat())
            .is_ok_and(|der| !der.is_empty()) => {}
        _ => {
            return Err(invalid(
                "Your request contains empty/invalid/out of limits RSA Encoded Key.",
            ));
        }
    }
    let key = lines.join("\n") + "\n";
    write.config.set("EncodedKey", key);
    if ["CallerReference", "Name", "EncodedKey"]
        .iter()
        .any(|field| write.changes(field))
    {
        let message = "You cannot modify encoded material and name of a public key once created.";
        return Err(ApiError::new(
            400,
            "CannotChangeImmutablePublicKeyFields",
            message,
        ));
    }
    Ok(())
}

fn key_group_rules(write: &mut Write) -> ApiResult<()> {
    let keys = write.config.all("Items/PublicKey");
    match !keys.is_empty() && keys.iter().all(|key| write.named(&PUBLIC_KEY, key).is_ok()) {
        true => Ok(()),
        false => Err(invalid(
            "A key group needs at least one public key, and each must exist.",
        )),
    }
}
