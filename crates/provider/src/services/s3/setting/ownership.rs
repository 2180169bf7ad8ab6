//! `aws_s3_bucket_ownership_controls`.

use super::obstacle::Guard;
use super::prelude::*;

/// Who owns the objects that other accounts write, and so whether ACLs count. Destroying this leaves the
/// bucket with none, which turns ACLs on.
#[derive(Block, Default)]
pub struct Ownership {
    /// The one rule.
    #[tf(block)]
    rule: Rule,
}

#[derive(Block, Wire, Default)]
#[wire(aws::OwnershipControlsRule)]
struct Rule {
    /// `BucketOwnerEnforced`, which a new bucket has, turns ACLs off.
    #[tf(required, check = known(aws::ObjectOwnership::values()))]
    object_ownership: String,
}

impl Part for Ownership {
    const NAME: &'static str = "ownership rule";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_ownership_controls).unless_absent()?;
        let controls = reply.and_then(|it| it.ownership_controls);
        let rule: Option<Rule> = controls.and_then(|it| FromAws::from_aws(it.rules.first()));
        Ok(rule.map(|rule| Self { rule }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let rules = self.rule.to_aws()?.map(|rule| vec![rule]);
        let controls = aws::OwnershipControls::builder().set_rules(rules).build()?;
        call!(bucket, put_bucket_ownership_controls, .ownership_controls(controls))?;
        Guard::OwnerEnforced
            .settle(self.is_enforced(), bucket)
            .await;
        Ok(())
    }
}

impl Standalone for Ownership {
    const SPEC: Spec = spec("aws_s3_bucket_ownership_controls");
    const HAS_OWNER: bool = false;

    async fn remove(&self, bucket: &Remote) -> Result {
        call!(bucket, delete_bucket_ownership_controls)?;
        Guard::OwnerEnforced.settle(false, bucket).await;
        bucket.until_reset::<Self>(|_| true).await;
        Ok(())
    }

    fn is_default(&self) -> bool {
        self.is_enforced()
    }
}

impl Ownership {
    pub fn is_enforced(&self) -> bool {
        self.rule.object_ownership == aws::ObjectOwnership::BucketOwnerEnforced.as_str()
    }
}
