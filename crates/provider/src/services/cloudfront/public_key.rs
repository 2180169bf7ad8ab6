//! `aws_cloudfront_public_key`.

use aws_sdk_cloudfront::types as aws;
use engine::{names, spelling};

use super::field_encryption::EncryptionProfile;
use super::key_group::KeyGroup;
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;

/// A public key, for a key group or for field-level encryption.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::PublicKeyConfig)]
pub struct PublicKey {
    /// Its name, unique in the account. By default one is made up.
    #[tf(optional, computed, replace)]
    name: String,
    /// The start of a unique name. With this, a new key can replace one that is in use.
    #[tf(optional, computed, replace)]
    #[wire(skip)]
    name_prefix: String,
    /// The key, in PEM.
    #[tf(required, replace, spelling = pem)]
    encoded_key: String,
    /// A note on what it is for. A deferred delete needs 37 of its 128 characters for the mark.
    #[tf(optional)]
    comment: Option<String>,
    /// What made its creation unique.
    #[tf(computed)]
    caller_reference: String,
    #[tf(flatten, except(arn))]
    #[wire(skip)]
    stamp: Stamp,
}

impl Versioned for PublicKey {
    type Held = aws::PublicKey;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_public_key");
    const NOUN: &str = "public key";
    const MARKING: Marking = Marking::Comment(128);
    const UNCHANGEABLE: Option<&str> = Some("A public key's material cannot change.");

    fn head(held: &Self::Held) -> Head {
        let config = held.public_key_config();
        Head::of(held.id())
            .name(config.map(|it| it.name()))
            .comment(config.and_then(|it| it.comment()))
            .reference(config.map(|it| it.caller_reference()))
    }

    calls! {
        list: list_public_keys -> public_key_list.items,
            |it| Head::of(it.id()).name(it.name()).comment(it.comment())
                .likeness(pem(it.encoded_key()).as_str());
        get: get_public_key.id -> public_key;
        post: create_public_key -> public_key, |it| .set_public_key_config(it.as_new().to_aws()?);
        remove: delete_public_key.id;
    }

    /// Only the comment can change, and the rest must go back as AWS spelt it.
    async fn put(&self, current: &Version<Self>, cx: &Context) -> Result<Version<Self>> {
        let mut sent = current.typed(cx);
        sent.comment.clone_from(&self.comment);
        let request = cx.cloudfront().update_public_key().id(&current.head.id);
        let request = request.set_public_key_config(sent.to_aws()?);
        let send = || request.clone().if_match(&current.etag).send();
        let reply = cx.call(send).await?;
        current.successor(reply.public_key, reply.e_tag)
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(held.object.public_key_config());
        self.name_prefix = names::prefix_of(&self.name).unwrap_or_default().to_owned();
    }

    fn likeness(&self) -> String {
        pem(&self.encoded_key)
    }

    fn check(config: &View<Self>, report: &Report) {
        let (name, prefix) = (config.get(Self::NAME), config.get(Self::NAME_PREFIX));
        names::check_choice(&name, &prefix, report);
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        let mut ids = BTreeSet::from_iter(used_through::<KeyGroup>(&remote.id, cx).await?);
        ids.extend(used_through::<EncryptionProfile>(&remote.id, cx).await?);
        Ok(Vec::from_iter(ids))
    }
}

/// As CloudFront gives a key back: no indentation, no blank lines, and a plain newline after each line.
fn pem(text: &str) -> String {
    let lines = spelling::without_bom(text)
        .split(['\r', '\n'])
        .map(str::trim);
    lines
        .filter(|line| !line.is_empty())
        .flat_map(|line| [line, "\n"])
        .collect()
}

impl PublicKey {
    /// A name that is made up comes from the caller reference, so that each attempt asks for the same.
    fn as_new(&self) -> Self {
        let (mut new, reference) = (self.clone(), &self.caller_reference);
        new.encoded_key = pem(&self.encoded_key);
        if self.name.is_empty() {
            let prefix = Some(self.name_prefix.as_str()).filter(|it| !it.is_empty());
            let stem = names::prefix_of(reference).unwrap_or_default();
            new.name = reference.replacen(stem, prefix.unwrap_or("tf-"), 1);
        }
        new
    }
}
