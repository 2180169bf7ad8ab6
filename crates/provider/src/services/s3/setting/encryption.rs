//! `aws_s3_bucket_server_side_encryption_configuration`.

use super::prelude::*;
use crate::wire::Built;

/// How a bucket encrypts new objects. Destroying this goes back to S3's own keys.
#[derive(Block, Wire, Default)]
#[wire(aws::ServerSideEncryptionConfiguration)]
pub struct Encryption {
    /// S3 takes one rule.
    #[tf(block, set, min = 1)]
    #[wire(name = rules)]
    pub rule: Vec<Rule>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::ServerSideEncryptionRule)]
pub struct Rule {
    /// What an upload gets that asks for nothing.
    #[tf(block)]
    pub apply_server_side_encryption_by_default: Option<Method>,
    /// Whether KMS encryption uses a bucket key, which makes fewer calls to KMS.
    #[tf(optional, computed, reset_to = false)]
    pub bucket_key_enabled: Option<bool>,
    /// The kinds of encryption that uploads may not ask for: `SSE-C`, or `NONE`.
    #[tf(optional, computed, check = known(aws::EncryptionType::values()))]
    #[wire(with = blocked)]
    pub blocked_encryption_types: Option<Vec<String>>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::ServerSideEncryptionByDefault)]
pub struct Method {
    /// The algorithm.
    #[tf(required, check = known(aws::ServerSideEncryption::values()))]
    pub sse_algorithm: String,
    /// The KMS key. Defaults to the one that AWS manages for S3.
    #[tf(optional, computed, reset_to = "")]
    pub kms_master_key_id: Option<String>,
}

impl Part for Encryption {
    const NAME: &'static str = "encryption rule";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_encryption).unless_absent()?;
        let held: Option<Self> =
            reply.and_then(|it| FromAws::from_aws(it.server_side_encryption_configuration()));
        Ok(held.filter(|held| !held.rule.is_empty()))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        call!(bucket, put_bucket_encryption, .set_server_side_encryption_configuration(self.to_aws()?)).map(drop)
    }

    async fn respell(&mut self, known: &Self, _bucket: &Remote) {
        for (held, known) in self.rule.iter_mut().zip(&known.rule) {
            if known.blocked_encryption_types.is_some() && held.blocks_none() && known.blocks_none()
            {
                held.blocked_encryption_types = known.blocked_encryption_types.clone();
            }
        }
    }
}

impl Standalone for Encryption {
    const SPEC: Spec =
        spec("aws_s3_bucket_server_side_encryption_configuration").identity_version(1);

    async fn remove(&self, bucket: &Remote) -> Result {
        call!(bucket, delete_bucket_encryption)?;
        bucket.until_reset::<Self>(|held| !held.is_default()).await;
        Ok(())
    }

    fn is_default(&self) -> bool {
        let rules = self.rule.iter();
        let mut methods = rules.flat_map(|rule| &rule.apply_server_side_encryption_by_default);
        methods.all(|method| method.sse_algorithm == aws::ServerSideEncryption::Aes256.as_str())
    }
}

impl Rule {
    fn blocks_none(&self) -> bool {
        self.blocked_encryption_types
            .iter()
            .flatten()
            .all(|kind| kind == "NONE")
    }
}

/// A list here, and a shape around one in S3.
mod blocked {
    use super::{Built, FromAws, ToAws, aws};

    pub fn to_aws(kinds: &Option<Vec<String>>) -> Built<Option<aws::BlockedEncryptionTypes>> {
        let kinds: Option<Vec<aws::EncryptionType>> = kinds.to_aws()?;
        let shape = |kinds| aws::BlockedEncryptionTypes::builder().set_encryption_type(Some(kinds));
        Ok(kinds
            .filter(|it| !it.is_empty())
            .map(|it| shape(it).build()))
    }

    pub fn from_aws(shape: Option<&aws::BlockedEncryptionTypes>) -> Option<Vec<String>> {
        Some(FromAws::from_aws(
            shape.and_then(|it| it.encryption_type.as_ref()),
        ))
    }
}
