//! Field-level encryption configurations and profiles. The edge does not encrypt.

use super::crud;
use super::kind::{Errors, IdForm, Kind, Quota, View};
use super::paging::{Listing, Paging};
use super::shape::Form;

pub static CONFIG: Kind = Kind {
    name: "cloudfront_field_level_encryption_config",
    noun: "field-level encryption configuration",
    arn_type: "field-level-encryption-config",
    id: IdForm::Short('C'),
    routes: &[
        ("CreateFieldLevelEncryptionConfig", crud::create),
        ("ListFieldLevelEncryptionConfigs", crud::list),
        ("GetFieldLevelEncryption", crud::get),
        ("GetFieldLevelEncryptionConfig", crud::get_config),
        ("UpdateFieldLevelEncryptionConfig", crud::update),
        ("DeleteFieldLevelEncryptionConfig", crud::delete),
    ],
    shape: Form::of("FieldLevelEncryptionConfig"),
    unique: &["CallerReference"],
    named_at: &[("FieldLevelEncryptionId", "Id")],
    quota: Quota::Fixed(10),
    errors: Errors {
        missing: "NoSuchFieldLevelEncryptionConfig",
        exists: "FieldLevelEncryptionConfigAlreadyExists",
        too_many: "TooManyFieldLevelEncryptionConfigs",
        in_use: (409, "FieldLevelEncryptionConfigInUse"),
        ..Errors::ENTITY
    },
    view: View(
        "FieldLevelEncryption",
        "Id LastModifiedTime FieldLevelEncryptionConfig",
    ),
    listing: Listing::new(
        "FieldLevelEncryptionList",
        Paging::Counted,
        View(
            "FieldLevelEncryptionSummary",
            "Id LastModifiedTime Comment QueryArgProfileConfig ContentTypeProfileConfig",
        ),
    ),
    ..Kind::PLAIN
};

pub static PROFILE: Kind = Kind {
    name: "cloudfront_field_level_encryption_profile",
    noun: "field-level encryption profile",
    arn_type: "field-level-encryption-profile",
    id: IdForm::Short('P'),
    routes: &[
        ("CreateFieldLevelEncryptionProfile", crud::create),
        ("ListFieldLevelEncryptionProfiles", crud::list),
        ("GetFieldLevelEncryptionProfile", crud::get),
        ("GetFieldLevelEncryptionProfileConfig", crud::get_config),
        ("UpdateFieldLevelEncryptionProfile", crud::update),
        ("DeleteFieldLevelEncryptionProfile", crud::delete),
    ],
    shape: Form::of("FieldLevelEncryptionProfileConfig"),
    unique: &["CallerReference", "Name"],
    named_at: &[("ProfileId", "Id")],
    quota: Quota::Fixed(10),
    errors: Errors {
        missing: "NoSuchFieldLevelEncryptionProfile",
        exists: "FieldLevelEncryptionProfileAlreadyExists",
        too_many: "TooManyFieldLevelEncryptionProfiles",
        in_use: (409, "FieldLevelEncryptionProfileInUse"),
        ..Errors::ENTITY
    },
    view: View(
        "FieldLevelEncryptionProfile",
        "Id LastModifiedTime FieldLevelEncryptionProfileConfig",
    ),
    listing: Listing::new(
        "FieldLevelEncryptionProfileList",
        Paging::Counted,
        View(
            "FieldLevelEncryptionProfileSummary",
            "Id LastModifiedTime Name EncryptionEntities Comment",
        ),
    ),
    ..Kind::PLAIN
};
