//! Writes that S3 refuses until something else has landed.
//!
//! Core starts a bucket's settings side by side, and tells a provider nothing of those to come. So a refused
//! write watches what is in its way, and gives up at once if this apply has itself put that there.

use std::time::Duration;

use engine::log;
use tokio::time::Instant;

use super::access_block::AccessBlock;
use super::acl::Acl;
use super::ownership::Ownership;
use super::part::Part;
use super::remote::{NO_SUCH_BUCKET, Remote};
use crate::services::prelude::*;

/// For a resource of the same apply.
const SIBLING: Duration = Duration::from_secs(45);
/// For something that exists to be known everywhere.
const SPREADING: Duration = Duration::from_secs(120);

const OBSTACLES: &[Obstacle] = &[
    Obstacle {
        is_cause: |error| is_blocked(error, "PutBucketPolicy", "BlockPublicPolicy"),
        guard: Some(Guard::PublicPolicies),
        patience: SIBLING,
        summary: "Block Public Access refuses this policy",
        advice: "To serve the bucket to everyone, set block_public_policy and restrict_public_buckets to \
                 false in its aws_s3_bucket_public_access_block, and see that the account's own block is \
                 off. For CloudFront alone, use an origin access control instead.",
    },
    Obstacle {
        is_cause: |error| is_blocked(error, "PutBucketAcl", "BlockPublicAcls"),
        guard: Some(Guard::PublicAcls),
        patience: SIBLING,
        summary: "Block Public Access refuses this ACL",
        advice: "Set block_public_acls to false in the bucket's aws_s3_bucket_public_access_block, and see \
                 that the account's own block is off.",
    },
    Obstacle {
        is_cause: |error| error.is("AccessControlListNotSupported"),
        guard: Some(Guard::OwnerEnforced),
        patience: SIBLING,
        summary: "The bucket's ownership controls turn ACLs off",
        advice: "They are BucketOwnerEnforced, as on every new bucket. Set object_ownership to \
                 BucketOwnerPreferred or ObjectWriter in its aws_s3_bucket_ownership_controls, or remove \
                 the ACL: a bucket is private without one.",
    },
    Obstacle {
        is_cause: |error| error.is("InvalidBucketAclWithObjectOwnership"),
        guard: Some(Guard::Grants),
        patience: SIBLING,
        summary: "The bucket's ACL still grants to others",
        advice: "Set acl = \"private\" in its aws_s3_bucket_acl. Removing that resource leaves the grants \
                 in place, so remove it only afterwards.",
    },
    Obstacle {
        is_cause: |error| error.is(NO_SUCH_BUCKET),
        guard: None,
        patience: SPREADING,
        summary: "No such bucket",
        advice: "Check its name and the region.",
    },
    Obstacle {
        is_cause: |error| error.says("MalformedPolicy", "Invalid principal"),
        guard: None,
        patience: SPREADING,
        summary: "S3 does not know a principal of the policy",
        advice: "Check that each role, user and origin access identity in it exists.",
    },
    Obstacle {
        is_cause: |error| error.is("InvalidTargetBucketForLogging"),
        guard: None,
        patience: SIBLING,
        summary: "S3 cannot log to the target bucket",
        advice: "It must exist in the same account and region, and its policy or ACL must let S3 write.",
    },
    Obstacle {
        is_cause: |error| error.says("InvalidArgument", "Target grants not allowed"),
        guard: None,
        patience: SIBLING,
        summary: "The target bucket's ownership controls turn ACLs off",
        advice: "Remove target_grant, or allow ACLs in that bucket's aws_s3_bucket_ownership_controls.",
    },
    Obstacle {
        is_cause: |error| {
            error.says(
                "InvalidArgument",
                "Unable to validate the following destination",
            )
        },
        guard: None,
        patience: SIBLING,
        summary: "S3 cannot reach a destination",
        advice: "Each function needs an aws_lambda_permission for s3.amazonaws.com, and each queue or topic \
                 a policy that lets S3 send to it.",
    },
    Obstacle {
        is_cause: |error| {
            error.says("InvalidRequest", "Versioning must be")
                || error.says("InvalidRequest", "must have versioning enabled")
        },
        guard: None,
        patience: SIBLING,
        summary: "This needs versioning",
        advice: "Enable it on the bucket, and for replication on each destination too.",
    },
];

/// A setting that makes S3 refuse another.
#[derive(Clone, Copy, Debug)]
pub enum Guard {
    PublicPolicies,
    PublicAcls,
    OwnerEnforced,
    Grants,
}

/// What this process has made of a guard.
struct Settled {
    is_up: bool,
}

struct Obstacle {
    is_cause: fn(&Error) -> bool,
    /// Without one, only another attempt can tell.
    guard: Option<Guard>,
    patience: Duration,
    summary: &'static str,
    advice: &'static str,
}

/// Waits until a refused write is worth another attempt, or says what is in its way.
pub async fn outwait(refusal: Error, first_tried: Instant, bucket: &Remote) -> Result {
    let Some(obstacle) = OBSTACLES.iter().find(|each| (each.is_cause)(&refusal)) else {
        return Err(refusal);
    };
    let (cx, what) = (
        &bucket.cx,
        format!("the bucket {} to take the change", bucket.name),
    );
    log::info(format_args!("waiting for {what}: {}", obstacle.summary));
    loop {
        let waited = first_tried.elapsed();
        if waited >= obstacle.patience || Instant::now() >= cx.deadline() {
            let seconds = waited.as_secs();
            return Err(obstacle.explain(&refusal, bucket).advise(format!(
                "It was still so after {seconds} s. If this apply had that change waiting in line, apply again."
            )));
        }
        let pause = (waited / 4).clamp(Duration::from_millis(40), Duration::from_secs(2));
        cx.sleep(pause, &what).await?;
        let Some(guard) = obstacle.guard else {
            return Ok(());
        };
        match cx.recall::<Settled>(&guard.key(bucket)).await {
            Some(settled) if settled.is_up => return Err(obstacle.explain(&refusal, bucket)),
            None if cx.optional(guard.is_up(bucket)).await.unwrap_or(false) => {}
            _ => return Ok(()),
        }
    }
}

impl Remote {
    /// Makes a write of the bucket's own as a setting's is made: one at a time, and again when its way is clear.
    pub async fn in_turn<F: Future<Output = Result>>(&self, write: impl Fn() -> F) -> Result {
        let first_tried = Instant::now();
        loop {
            let turn = self.cx.lock_regional(&Self::lock_name(&self.name)).await?;
            let outcome = write().await;
            drop(turn);
            match outcome {
                Err(refusal) => outwait(refusal, first_tried, self).await?,
                done => return done,
            }
        }
    }
}

impl Guard {
    /// Tells the writes that wait for it.
    pub async fn settle(self, is_up: bool, bucket: &Remote) {
        bucket
            .cx
            .remember(&self.key(bucket), Settled { is_up })
            .await;
    }

    fn key(self, bucket: &Remote) -> String {
        format!("{self:?} of the bucket {}", bucket.name)
    }

    async fn is_up(self, bucket: &Remote) -> Result<bool> {
        let is_up = match self {
            Self::PublicPolicies => AccessBlock::get(bucket)
                .await?
                .map(|it| it.block_public_policy),
            Self::PublicAcls => AccessBlock::get(bucket)
                .await?
                .map(|it| it.block_public_acls),
            Self::OwnerEnforced => Ownership::get(bucket).await?.map(|it| it.is_enforced()),
            Self::Grants => Acl::get(bucket).await?.map(|it| !it.is_private()),
        };
        Ok(is_up.unwrap_or(false))
    }
}

impl Obstacle {
    /// Without the usual advice on a denial, since no permission would help.
    fn explain(&self, refusal: &Error, bucket: &Remote) -> Error {
        let detail = bucket.cx.explain(refusal).detail;
        let answer = detail.split("\n\n").next().unwrap_or_default();
        let cause = format!("For the bucket \"{}\", S3 answered {answer}", bucket.name);
        Error::new(self.summary, cause).advise(self.advice)
    }
}

/// S3 gives no reason for a denial to a caller from outside the bucket's organization.
fn is_blocked(error: &Error, operation: &str, flag: &str) -> bool {
    error.failure().is_some_and(|failure| {
        let is_bare = failure.says("AccessDenied", "Access Denied");
        failure.operation.name == operation && (is_bare || failure.says("AccessDenied", flag))
    })
}
