//! `versioning`, `server_side_encryption_configuration` and Object Lock.

use engine::arn;

use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::versioning::{DISABLED, ENABLED, SUSPENDED};
use crate::services::s3::setting::{encryption, versioning};

#[derive(Block, Default)]
pub struct Versioning {
    /// Whether the bucket keeps each version of its objects.
    #[tf(block, computed, deprecated = "Use aws_s3_bucket_versioning.")]
    versioning: Option<Switches>,
}

#[derive(Block, Default)]
struct Switches {
    /// Turning it off again only suspends it.
    #[tf(optional, default = false)]
    enabled: bool,
    /// Whether deleting a version takes an MFA code. Only aws_s3_bucket_versioning can give one.
    #[tf(optional, default = false)]
    mfa_delete: bool,
}

#[derive(Block, Default)]
pub struct Encryption {
    /// How the bucket encrypts new objects.
    #[tf(
        block,
        computed,
        deprecated = "Use aws_s3_bucket_server_side_encryption_configuration."
    )]
    server_side_encryption_configuration: Option<Rules>,
}

#[derive(Block, Default)]
struct Rules {
    /// The one rule.
    #[tf(block)]
    rule: Rule,
}

#[derive(Block, Default)]
struct Rule {
    /// What an upload gets that asks for nothing.
    #[tf(block)]
    apply_server_side_encryption_by_default: Method,
    /// Whether KMS encryption uses a bucket key, which makes fewer calls to KMS.
    #[tf(optional)]
    bucket_key_enabled: bool,
}

#[derive(Block, Default)]
struct Method {
    /// The algorithm.
    #[tf(required, check = known(aws::ServerSideEncryption::values()))]
    sse_algorithm: String,
    /// The KMS key. Defaults to the one that AWS manages for S3.
    #[tf(optional)]
    kms_master_key_id: Option<String>,
}

#[derive(Block, Default)]
pub struct ObjectLock {
    /// Whether objects can be locked against deletion. It cannot be turned off.
    #[tf(optional, computed, replace, conflicts(object_lock_configuration))]
    object_lock_enabled: Option<bool>,
    /// The same, with a retention for new objects.
    #[tf(
        block,
        computed,
        deprecated = "Use object_lock_enabled, and aws_s3_bucket_object_lock_configuration of hashicorp/aws."
    )]
    object_lock_configuration: Option<Lock>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::ObjectLockConfiguration)]
struct Lock {
    /// Turns it on.
    #[tf(optional, replace, check = known(aws::ObjectLockEnabled::values()), deprecated = "Use the bucket's own object_lock_enabled.")]
    object_lock_enabled: Option<String>,
    /// What new objects get.
    #[tf(
        block,
        deprecated = "Use aws_s3_bucket_object_lock_configuration of hashicorp/aws."
    )]
    rule: Option<LockRule>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::ObjectLockRule)]
struct LockRule {
    /// How long they are kept.
    #[tf(block)]
    default_retention: Retention,
}

#[derive(Block, Wire, Default)]
#[wire(aws::DefaultRetention)]
struct Retention {
    /// Whether the retention can be lifted (`GOVERNANCE`) or not.
    #[tf(required, check = known(aws::ObjectLockRetentionMode::values()))]
    mode: String,
    /// Its length in days.
    #[tf(optional, check = at_least(1))]
    days: Option<i32>,
    /// Its length in years.
    #[tf(optional, check = at_least(1))]
    years: Option<i32>,
}

impl Part for Versioning {
    const NAME: &'static str = versioning::Versioning::NAME;

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        Ok(versioning::Versioning::get(bucket).await?.map(|held| Self {
            versioning: Some(Switches {
                enabled: held.status() == ENABLED,
                mfa_delete: held.versioning_configuration.mfa_delete.as_deref() == Some(ENABLED),
            }),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let Some(it) = &self.versioning else {
            return Ok(());
        };
        let mfa_delete = match it.mfa_delete {
            true => Some(ENABLED),
            false => Some(DISABLED).filter(|_| !bucket.is_create()),
        };
        let whole = versioning::Versioning {
            versioning_configuration: versioning::State {
                status: if it.enabled { ENABLED } else { SUSPENDED }.to_owned(),
                mfa_delete: mfa_delete.map(str::to_owned),
            },
            mfa: None,
        };
        whole.put(bucket).await
    }
}

impl Part for Encryption {
    const NAME: &'static str = encryption::Encryption::NAME;

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let held = encryption::Encryption::get(bucket).await?;
        let rule = held.and_then(|it| it.rule.into_iter().next()).map(|held| {
            let method = held
                .apply_server_side_encryption_by_default
                .unwrap_or_default();
            Rule {
                apply_server_side_encryption_by_default: Method {
                    sse_algorithm: method.sse_algorithm,
                    kms_master_key_id: method.kms_master_key_id,
                },
                bucket_key_enabled: held.bucket_key_enabled.unwrap_or_default(),
            }
        });
        Ok(rule.map(|rule| Self {
            server_side_encryption_configuration: Some(Rules { rule }),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let Some(Rules { rule }) = &self.server_side_encryption_configuration else {
            return Ok(());
        };
        let method = &rule.apply_server_side_encryption_by_default;
        let rule = encryption::Rule {
            apply_server_side_encryption_by_default: Some(encryption::Method {
                sse_algorithm: method.sse_algorithm.clone(),
                kms_master_key_id: method.kms_master_key_id.clone(),
            }),
            bucket_key_enabled: Some(rule.bucket_key_enabled),
            blocked_encryption_types: None,
        };
        encryption::Encryption { rule: vec![rule] }
            .put(bucket)
            .await
    }
}

impl Part for ObjectLock {
    const NAME: &'static str = "Object Lock configuration";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        // The other partitions each refuse the call in a way of their own.
        let may_lack = !["aws", "aws-us-gov"].contains(&arn::partition(bucket.cx.region()));
        let reply = match call!(bucket, get_object_lock_configuration).unless_absent() {
            Err(error) if may_lack && !error.is_transient() && !error.is_not_found() => None,
            reply => reply?,
        };
        let lock: Option<Lock> =
            reply.and_then(|it| FromAws::from_aws(it.object_lock_configuration()));
        let lock = lock.filter(|it| it.object_lock_enabled.is_some());
        Ok(Some(Self {
            object_lock_enabled: Some(lock.is_some()),
            object_lock_configuration: lock,
        }))
    }

    /// CreateBucket turns it on.
    async fn put(&self, bucket: &Remote) -> Result {
        match self.object_lock_configuration.to_aws()? {
            Some(lock) => {
                call!(bucket, put_object_lock_configuration, .object_lock_configuration(lock))
                    .map(drop)
            }
            None => Ok(()),
        }
    }
}

impl ObjectLock {
    pub fn is_on(&self) -> bool {
        let lock = self.object_lock_configuration.as_ref();
        self.object_lock_enabled == Some(true)
            || lock.is_some_and(|it| it.object_lock_enabled.is_some())
    }
}
