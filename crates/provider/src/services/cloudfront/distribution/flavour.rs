//! Creating and updating, for standard and multi-tenant distributions alike.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::Key;
use engine::names;

use super::remote::{self, Snapshot};
use super::{edge_rules, origins};
use crate::services::cloudfront::usage;
use crate::services::prelude::*;

/// The XML elements that both flavours clear by leaving them out.
const CLEARED_BY_OMISSION: &[&str] = &[
    "ACMCertificateArn",
    "CachePolicyId",
    "Certificate",
    "CertificateSource",
    "CustomOriginConfig",
    "ForwardedValues",
    "IAMCertificateId",
    "IpAddressType",
    "Items",
    "OriginRequestPolicyId",
    "OriginShieldRegion",
    "RealtimeLogConfigArn",
    "ResponseCompletionTimeout",
    "ResponseHeadersPolicyId",
    "S3OriginConfig",
    "SSLSupportMethod",
    "VpcOriginConfig",
];

pub trait Flavour: Send + Sync {
    /// The XML elements that this flavour alone clears by leaving them out. Whatever else an
    /// update leaves out is not ours to manage, and stays as it is in AWS.
    const CLEARED_BY_OMISSION: &[&str];

    fn id(&self) -> &str;

    /// Whether an apply waits for the deployment.
    fn waits(&self) -> bool;

    /// All but the caller reference.
    fn to_config(&self) -> Result<aws::builders::DistributionConfigBuilder>;

    /// Overwrites all that AWS tells, which is everything but the tags.
    fn absorb(&mut self, snapshot: &Snapshot);
}

pub async fn create<F: Flavour>(this: &mut F, tags: &Tags, cx: &Context) -> Result<Written> {
    let wanted = config(this)?;
    edge_rules::check_roles(&wanted, None, cx).await?;
    let mut first = wanted.clone();
    first.caller_reference = names::unique("terraform-");
    // AWS attaches a continuous deployment policy only in an update.
    let policy = first.continuous_deployment_policy_id.take();
    let mut written = remote::create(first, tags, cx).await?;
    this.absorb(&written);
    cx.commit();
    if policy.is_some_and(|id| !id.is_empty()) {
        written = replace::<F>(this.id(), &wanted, cx).await?;
    }
    go_live(this, written, cx).await
}

pub async fn update<F: Flavour>(this: &mut F, prior: &F, cx: &Context) -> Result<Written> {
    let (before, mut wanted) = (config(prior)?, config(this)?);
    let written = if wanted == before {
        Snapshot::current(this.id(), cx).await?
    } else {
        edge_rules::check_roles(&wanted, Some(&before), cx).await?;
        // Left out, it stays as AWS has it, which may be newer than state.
        if wanted.continuous_deployment_policy_id == before.continuous_deployment_policy_id {
            wanted.continuous_deployment_policy_id = None;
        }
        replace::<F>(this.id(), &wanted, cx).await?
    };
    go_live(this, written, cx).await
}

pub fn holds(distribution: &impl Flavour) -> BTreeSet<Key> {
    (config(distribution).map(|config| usage::held(&config))).unwrap_or_default()
}

pub fn config(distribution: &impl Flavour) -> Result<aws::DistributionConfig> {
    let mut config = distribution.to_config()?.caller_reference("").build()?;
    origins::name_buckets(&mut config);
    Ok(config)
}

async fn replace<F: Flavour>(
    id: &str,
    wanted: &aws::DistributionConfig,
    cx: &Context,
) -> Result<Snapshot> {
    let cleared = [CLEARED_BY_OMISSION, F::CLEARED_BY_OMISSION].concat();
    let attempt = || async {
        let current = Snapshot::current(id, cx).await?;
        remote::put(&current, wanted.clone(), &cleared, cx).await
    };
    cx.until_current(attempt).await
}

async fn go_live(this: &mut impl Flavour, written: Snapshot, cx: &Context) -> Result<Written> {
    this.absorb(&written);
    cx.commit();
    if this.waits() {
        this.absorb(&written.deployed(cx).await?);
    }
    Ok(Written::Shown)
}
