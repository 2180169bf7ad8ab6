//! `aws_cloudfront_field_level_encryption_config` and `aws_cloudfront_field_level_encryption_profile`.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::Remote;
use engine::names;

use super::item_lists::{is_empty, items_block, unless_void};
use crate::services::cloudfront::configured::{
    Configured, arn_of, configured, entry, used_through,
};
use crate::services::cloudfront::listing::list_all;
use crate::services::prelude::*;

/// Which profile encrypts the fields of which requests.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::FieldLevelEncryptionConfig)]
pub struct EncryptionConfig {
    /// A note on what it is for. A deferred delete needs 37 of its 128 characters for the mark.
    #[tf(optional)]
    comment: Option<String>,
    /// Chooses a profile by the request's content type.
    #[tf(block)]
    content_type_profile_config: ByContentType,
    /// Chooses a profile by a query parameter.
    #[tf(block)]
    query_arg_profile_config: ByQuery,
    /// What made its creation unique.
    #[tf(computed)]
    caller_reference: String,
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

/// Which of a request's fields to encrypt, and with which public keys.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::FieldLevelEncryptionProfileConfig)]
pub struct EncryptionProfile {
    /// Its name, unique in the account.
    #[tf(required)]
    name: String,
    /// A note on what it is for. A deferred delete needs 37 of its 128 characters for the mark.
    #[tf(optional)]
    comment: Option<String>,
    /// The fields and their keys.
    #[tf(block)]
    encryption_entities: Entities,
    /// What made its creation unique.
    #[tf(computed)]
    caller_reference: String,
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

configured!(EncryptionConfig {
    field_level_encryption: aws::FieldLevelEncryption,
    field_level_encryption_config: aws::FieldLevelEncryptionConfig,
    named: (
        "aws_cloudfront_field_level_encryption_config",
        "field-level encryption configuration"
    ),
    comment: (comment, 128),
    calls: [
        get_field_level_encryption,
        create_field_level_encryption_config,
        update_field_level_encryption_config,
        delete_field_level_encryption_config
    ],
});

configured!(EncryptionProfile {
    field_level_encryption_profile: aws::FieldLevelEncryptionProfile,
    field_level_encryption_profile_config: aws::FieldLevelEncryptionProfileConfig,
    named: (
        "aws_cloudfront_field_level_encryption_profile",
        "field-level encryption profile"
    ),
    comment: (comment, 128),
    calls: [
        get_field_level_encryption_profile,
        create_field_level_encryption_profile,
        update_field_level_encryption_profile,
        delete_field_level_encryption_profile
    ],
});

impl Configured for EncryptionConfig {
    async fn list(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_field_level_encryption_configs(),
            reply.field_level_encryption_list.items
        )?;
        Ok(listed
            .into_iter()
            .map(|each| entry(each.id, String::new(), each.comment))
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

    fn inherit(&mut self, current: &Self) {
        self.caller_reference.clone_from(&current.caller_reference);
    }

    fn complete(&mut self, _: &aws::FieldLevelEncryption, cx: &Context) {
        self.arn = arn_of("field-level-encryption-config", &self.id, cx);
    }

    fn held(&self) -> BTreeSet<String> {
        let by_content_type = self
            .content_type_profile_config
            .content_type_profiles
            .items
            .iter();
        let by_query = self
            .query_arg_profile_config
            .query_arg_profiles
            .iter()
            .flat_map(|all| &all.items);
        by_content_type
            .filter_map(|each| each.profile_id.clone())
            .chain(by_query.map(|each| each.profile_id.clone()))
            .collect()
    }
}

impl Configured for EncryptionProfile {
    async fn list(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_field_level_encryption_profiles(),
            reply.field_level_encryption_profile_list.items
        )?;
        Ok(listed
            .into_iter()
            .map(|each| entry(each.id, each.name, each.comment))
            .collect())
    }

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn prepare(&mut self) {
        self.caller_reference = names::unique("terraform-");
    }

    fn inherit(&mut self, current: &Self) {
        self.caller_reference.clone_from(&current.caller_reference);
    }

    fn complete(&mut self, _: &aws::FieldLevelEncryptionProfile, cx: &Context) {
        self.arn = arn_of("field-level-encryption-profile", &self.id, cx);
    }

    fn held(&self) -> BTreeSet<String> {
        self.encryption_entities
            .items
            .iter()
            .map(|each| each.public_key_id.clone())
            .collect()
    }

    async fn used_as(id: &str, cx: &Context) -> Result<Vec<String>> {
        used_through::<EncryptionConfig>(id, cx).await
    }
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ContentTypeProfileConfig)]
struct ByContentType {
    /// Whether a request of another content type goes to the origin unencrypted, rather than being refused.
    #[tf(required)]
    forward_when_content_type_is_unknown: bool,
    /// The content types.
    #[tf(block)]
    content_type_profiles: ContentTypes,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct ContentTypes {
    /// One content type.
    #[tf(block, set, min = 1)]
    items: Vec<ContentType>,
}

items_block!(ContentTypes: aws::ContentTypeProfiles);

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::ContentTypeProfile)]
struct ContentType {
    /// The value of `Content-Type`.
    #[tf(required)]
    content_type: String,
    /// The body's format.
    #[tf(required, check = known(aws::Format::values()))]
    format: String,
    /// The profile's id.
    #[tf(optional)]
    profile_id: Option<String>,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::QueryArgProfileConfig)]
struct ByQuery {
    /// Whether a request that names an unknown profile goes to the origin, rather than being refused.
    #[tf(required)]
    forward_when_query_arg_profile_is_unknown: bool,
    /// The query parameters.
    #[tf(block, void_if = is_empty::<QueryArguments>)]
    #[wire(with = unless_void)]
    query_arg_profiles: Option<QueryArguments>,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct QueryArguments {
    /// One query parameter.
    #[tf(block, set)]
    items: Vec<QueryArgument>,
}

items_block!(QueryArguments: aws::QueryArgProfiles);

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::QueryArgProfile)]
struct QueryArgument {
    /// Its name.
    #[tf(required)]
    query_arg: String,
    /// The profile's id.
    #[tf(required)]
    profile_id: String,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct Entities {
    /// One key, and the fields that it encrypts.
    #[tf(block, set)]
    items: Vec<Entity>,
}

items_block!(Entities: aws::EncryptionEntities);

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::EncryptionEntity)]
struct Entity {
    /// The public key's id.
    #[tf(required)]
    public_key_id: String,
    /// A name for the key's owner, which decrypting needs.
    #[tf(required)]
    provider_id: String,
    /// The fields.
    #[tf(block)]
    field_patterns: FieldPatterns,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct FieldPatterns {
    /// Field names, each of which may end in `*`.
    #[tf(optional)]
    items: BTreeSet<String>,
}

items_block!(FieldPatterns: aws::FieldPatterns);
