//! `aws_s3_bucket_public_access_block`.

use super::obstacle::Guard;
use super::prelude::*;

/// Keeps a bucket from being made public. A new bucket has all four blocks on, and destroying this leaves it
/// with none.
#[derive(Block, Wire, Default)]
#[wire(aws::PublicAccessBlockConfiguration)]
pub struct AccessBlock {
    /// Refuses new public ACLs.
    #[tf(optional, default = false)]
    pub block_public_acls: bool,
    /// Refuses a new public policy.
    #[tf(optional, default = false)]
    pub block_public_policy: bool,
    /// Makes the public ACLs that exist grant nothing.
    #[tf(optional, default = false)]
    ignore_public_acls: bool,
    /// Confines a public policy to the owner's account and AWS's services.
    #[tf(optional, default = false)]
    restrict_public_buckets: bool,
    /// Whether a destroy leaves the blocks on the bucket.
    #[tf(optional, local)]
    #[wire(skip)]
    skip_destroy: Option<bool>,
}

impl Part for AccessBlock {
    const NAME: &'static str = "public access block";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_public_access_block).unless_absent()?;
        Ok(reply.and_then(|it| FromAws::from_aws(it.public_access_block_configuration())))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        call!(bucket, put_public_access_block, .set_public_access_block_configuration(self.to_aws()?))?;
        self.announce(bucket).await;
        Ok(())
    }
}

impl Standalone for AccessBlock {
    const SPEC: Spec = spec("aws_s3_bucket_public_access_block");
    const HAS_OWNER: bool = false;

    async fn remove(&self, bucket: &Remote) -> Result {
        if self.skip_destroy != Some(true) {
            call!(bucket, delete_public_access_block)?;
            Self::default().announce(bucket).await;
            bucket.until_reset::<Self>(|_| true).await;
        }
        Ok(())
    }

    fn is_default(&self) -> bool {
        self.block_public_acls
            && self.block_public_policy
            && self.ignore_public_acls
            && self.restrict_public_buckets
    }
}

impl AccessBlock {
    async fn announce(&self, bucket: &Remote) {
        Guard::PublicAcls
            .settle(self.block_public_acls, bucket)
            .await;
        Guard::PublicPolicies
            .settle(self.block_public_policy, bucket)
            .await;
    }
}
