//! `aws_cloudfront_public_key`.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::Remote;
use engine::names;
use engine::spelling;

use super::field_encryption::EncryptionProfile;
use super::key_group::KeyGroup;
use crate::services::cloudfront::configured::{Configured, configured, entry, used_through};
use crate::services::cloudfront::listing::list_all;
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
    /// The version of its configuration.
    #[tf(computed, volatile)]
    #[wire(skip)]
    etag: String,
    /// Its id.
    #[tf(optional, computed)]
    #[wire(skip)]
    id: String,
}

configured!(PublicKey {
    public_key: aws::PublicKey,
    public_key_config: aws::PublicKeyConfig,
    named: ("aws_cloudfront_public_key", "public key"),
    comment: (comment, 128),
    calls: [
        get_public_key,
        create_public_key,
        update_public_key,
        delete_public_key
    ],
});

impl Configured for PublicKey {
    async fn list(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_public_keys(),
            reply.public_key_list.items
        )?;
        Ok(listed
            .into_iter()
            .map(|each| entry(each.id, each.name, each.comment))
            .collect())
    }

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn check_together(config: &View<Self>, report: &Report) {
        names::check_choice(
            &config.get(Self::NAME),
            &config.get(Self::NAME_PREFIX),
            report,
        );
    }

    fn prepare(&mut self) {
        let prefix = if self.name_prefix.is_empty() {
            "tf-"
        } else {
            &self.name_prefix
        };
        self.name = names::given_or_unique(&self.name, Some(prefix));
        self.caller_reference = names::unique("terraform-");
        self.encoded_key = pem(&self.encoded_key);
    }

    fn inherit(&mut self, current: &Self) {
        self.caller_reference.clone_from(&current.caller_reference);
        self.encoded_key.clone_from(&current.encoded_key);
    }

    fn complete(&mut self, _: &aws::PublicKey, _: &Context) {
        self.name_prefix = names::prefix_of(&self.name).unwrap_or_default().to_owned();
    }

    fn cannot_replace(&self, current: &Self) -> Option<&'static str> {
        (pem(&self.encoded_key) != pem(&current.encoded_key))
            .then_some("A public key's material cannot change.")
    }

    async fn used_as(id: &str, cx: &Context) -> Result<Vec<String>> {
        let mut ids = used_through::<KeyGroup>(id, cx).await?;
        ids.extend(used_through::<EncryptionProfile>(id, cx).await?);
        Ok(ids)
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
