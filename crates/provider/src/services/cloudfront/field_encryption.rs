//! `aws_cloudfront_field_level_encryption_config` and `aws_cloudfront_field_level_encryption_profile`.

use aws_sdk_cloudfront::types as aws;

use super::item_lists::{is_empty, items_block, unless_void};
use super::public_key::PublicKey;
use crate::services::cloudfront::versioned::*;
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
    #[tf(flatten)]
    #[wire(skip)]
    stamp: Stamp,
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
    #[tf(flatten)]
    #[wire(skip)]
    stamp: Stamp,
}

impl Versioned for EncryptionConfig {
    type Held = aws::FieldLevelEncryption;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_field_level_encryption_config");
    const NOUN: &str = "field-level encryption configuration";
    const MARKING: Marking = Marking::Comment(128);
    const ARN_KIND: &str = "field-level-encryption-config";

    fn head(held: &Self::Held) -> Head {
        let config = held.field_level_encryption_config();
        Head::of(held.id())
            .comment(config.and_then(|it| it.comment()))
            .reference(config.map(|it| it.caller_reference()))
    }

    calls! {
        list: list_field_level_encryption_configs -> field_level_encryption_list.items,
            |it| Head::of(it.id()).comment(it.comment()).likeness(it.comment());
        post: create_field_level_encryption_config -> field_level_encryption, |it|
            .set_field_level_encryption_config(it.to_aws()?);
        put: update_field_level_encryption_config.id -> field_level_encryption, |it|
            .set_field_level_encryption_config(it.to_aws()?);
        remove: delete_field_level_encryption_config.id;
    }

    /// GetFieldLevelEncryption is another permission than the one that the official provider needs.
    async fn get(id: &str, cx: &Context) -> Result<Version<Self>> {
        let request = cx.cloudfront().get_field_level_encryption_config().id(id);
        let reply = cx.call(|| request.clone().send()).await?;
        let held = aws::FieldLevelEncryption::builder()
            .id(id)
            .last_modified_time(std::time::UNIX_EPOCH.into())
            .set_field_level_encryption_config(reply.field_level_encryption_config);
        Version::new(Some(held.build()?), reply.e_tag)
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(held.object.field_level_encryption_config());
    }

    fn holds(&self) -> BTreeSet<Key> {
        let types = &self.content_type_profile_config.content_type_profiles;
        let by_type = types.items.iter().filter_map(|it| it.profile_id.as_ref());
        let arguments = self.query_arg_profile_config.query_arg_profiles.iter();
        let by_query = arguments
            .flat_map(|all| &all.items)
            .map(|it| &it.profile_id);
        by_type
            .chain(by_query)
            .map(key_of::<EncryptionProfile>)
            .collect()
    }
}

impl Versioned for EncryptionProfile {
    type Held = aws::FieldLevelEncryptionProfile;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_field_level_encryption_profile");
    const NOUN: &str = "field-level encryption profile";
    const MARKING: Marking = Marking::Comment(128);
    const ARN_KIND: &str = "field-level-encryption-profile";

    fn head(held: &Self::Held) -> Head {
        let config = held.field_level_encryption_profile_config();
        Head::of(held.id())
            .name(config.map(|it| it.name()))
            .comment(config.and_then(|it| it.comment()))
            .reference(config.map(|it| it.caller_reference()))
    }

    calls! {
        list: list_field_level_encryption_profiles -> field_level_encryption_profile_list.items,
            |it| Head::of(it.id()).name(it.name()).comment(it.comment());
        get: get_field_level_encryption_profile.id -> field_level_encryption_profile;
        post: create_field_level_encryption_profile -> field_level_encryption_profile, |it|
            .set_field_level_encryption_profile_config(it.to_aws()?);
        put: update_field_level_encryption_profile.id -> field_level_encryption_profile, |it|
            .set_field_level_encryption_profile_config(it.to_aws()?);
        remove: delete_field_level_encryption_profile.id;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(held.object.field_level_encryption_profile_config());
    }

    fn holds(&self) -> BTreeSet<Key> {
        let entities = self.encryption_entities.items.iter();
        BTreeSet::from_iter(entities.map(|it| key_of::<PublicKey>(&it.public_key_id)))
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        used_through::<EncryptionConfig>(&remote.id, cx).await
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
