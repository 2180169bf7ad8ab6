//! Field-level encryption configurations and profiles. The edge does not encrypt.

use super::crud;
use super::kind::{Errors, IdForm, Kind, Quota, View};
use super::paging::{Listing, Paging};
use super::shape::{Field, choice, counted, flag, group, reference, text};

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
    shape: group(
        "FieldLevelEncryptionConfig",
        &[
            text("CallerReference").required(),
            text("Comment").at_most(128),
            group(
                "QueryArgProfileConfig",
                &[
                    flag("ForwardWhenQueryArgProfileIsUnknown").required(),
                    counted("QueryArgProfiles", &QUERY_PROFILE).filled(),
                ],
            ),
            group(
                "ContentTypeProfileConfig",
                &[
                    flag("ForwardWhenContentTypeIsUnknown").required(),
                    counted("ContentTypeProfiles", &CONTENT_PROFILE).filled(),
                ],
            ),
        ],
    ),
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
    shape: group(
        "FieldLevelEncryptionProfileConfig",
        &[
            text("Name").required().between(1, 128),
            text("CallerReference").required(),
            text("Comment").at_most(128),
            counted("EncryptionEntities", &ENTITY).required(),
        ],
    ),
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

const QUERY_PROFILE: Field = group(
    "QueryArgProfile",
    &[text("QueryArg").required(), text("ProfileId").required()],
);
const CONTENT_PROFILE: Field = group(
    "ContentTypeProfile",
    &[
        choice("Format", "URLEncoded").required(),
        reference("ProfileId"),
        text("ContentType").required(),
    ],
);
const ENTITY: Field = group(
    "EncryptionEntity",
    &[
        text("PublicKeyId").required(),
        text("ProviderId").required(),
        counted("FieldPatterns", &text("FieldPattern"))
            .required()
            .at_most(10)
            .else_error("TooManyFieldLevelEncryptionFieldPatterns"),
    ],
);
