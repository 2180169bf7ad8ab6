//! `aws_s3_bucket_logging`.

use super::acl::Grantee;
use super::prelude::*;
use crate::wire::unless_empty;

/// Where S3 logs the requests that a bucket gets.
#[derive(Block, Wire, Default)]
#[wire(aws::LoggingEnabled)]
pub struct Logging {
    /// The bucket for the logs, in the same account and region.
    #[tf(required)]
    pub target_bucket: String,
    /// What their keys begin with.
    #[tf(required)]
    pub target_prefix: String,
    /// Who else may use the logs. The target bucket must allow ACLs.
    #[tf(block, set)]
    #[wire(name = target_grants, with = unless_empty)]
    target_grant: Vec<Grant>,
    /// The form of their keys.
    #[tf(block)]
    target_object_key_format: Option<KeyFormat>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::TargetGrant)]
struct Grant {
    /// Who gets it.
    #[tf(block)]
    grantee: Grantee,
    /// What they may do.
    #[tf(required, check = known(aws::BucketLogsPermission::values()))]
    permission: String,
}

#[derive(Block, Wire, Clone, Default)]
#[wire(aws::TargetObjectKeyFormat)]
struct KeyFormat {
    /// A folder for each account, region, bucket and day.
    #[tf(block, conflicts(simple_prefix))]
    partitioned_prefix: Option<Partitioned>,
    /// No folders, which is the default.
    #[tf(block)]
    simple_prefix: Option<Simple>,
}

#[derive(Block, Wire, Clone, Default)]
#[wire(aws::PartitionedPrefix)]
struct Partitioned {
    /// Which time decides the day.
    #[tf(required, check = known(aws::PartitionDateSource::values()))]
    partition_date_source: String,
}

#[derive(Block, Wire, Clone, Default)]
#[wire(aws::SimplePrefix)]
struct Simple {}

impl Part for Logging {
    const NAME: &'static str = "logging";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_logging).unless_absent()?;
        Ok(reply.and_then(|it| FromAws::from_aws(it.logging_enabled())))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        put(self.to_aws()?, bucket).await
    }

    async fn respell(&mut self, known: &Self, _bucket: &Remote) {
        let is_import = known.target_bucket.is_empty();
        if !is_import && self.has_simple_keys() && known.has_simple_keys() {
            self.target_object_key_format = known.target_object_key_format.clone();
        }
    }
}

impl Standalone for Logging {
    const SPEC: Spec = spec("aws_s3_bucket_logging").identity_version(1);

    async fn remove(&self, bucket: &Remote) -> Result {
        put(None, bucket).await?;
        bucket.until_reset::<Self>(|_| true).await;
        Ok(())
    }
}

impl Logging {
    pub fn to(target_bucket: String, target_prefix: String) -> Self {
        Self {
            target_bucket,
            target_prefix,
            ..Self::default()
        }
    }

    fn has_simple_keys(&self) -> bool {
        (self.target_object_key_format.as_ref()).is_none_or(|it| it.partitioned_prefix.is_none())
    }
}

async fn put(logging: Option<aws::LoggingEnabled>, bucket: &Remote) -> Result {
    let status = aws::BucketLoggingStatus::builder().set_logging_enabled(logging);
    call!(bucket, put_bucket_logging, .bucket_logging_status(status.build())).map(drop)
}
