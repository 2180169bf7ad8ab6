//! The data sources `aws_s3_bucket`, `aws_s3_bucket_policy` and `aws_canonical_user_id`.

use engine::arn::Arn;
use engine::registry::Registry;

use super::address::Address;
use crate::services::s3::setting::policy::Policy;
use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::remote::is_unsupported;
use crate::services::s3::setting::website::Website;

pub fn register(registry: &mut Registry) {
    registry.data_source::<BucketLookup>();
    registry.data_source::<PolicyLookup>();
    registry.data_source::<CanonicalUser>();
}

/// A bucket, by its name.
#[derive(Block, Default)]
struct BucketLookup {
    /// The bucket's name, or an access point's ARN.
    #[tf(required)]
    bucket: String,
    #[tf(flatten)]
    address: Address,
    /// If it is a website, the domain that all those of the region share.
    #[tf(computed, nullable)]
    website_domain: Option<String>,
    /// If it is a website, its host name.
    #[tf(computed, nullable)]
    website_endpoint: Option<String>,
    /// The bucket's name.
    #[tf(optional, computed)]
    id: String,
}

/// A bucket's policy.
#[derive(Block, Default)]
struct PolicyLookup {
    /// The bucket's name.
    #[tf(required)]
    bucket: String,
    /// The policy, in JSON.
    #[tf(computed)]
    policy: String,
    /// The bucket's name.
    #[tf(optional, computed)]
    id: String,
}

/// What ACLs call the provider's account. It needs `s3:ListAllMyBuckets`.
#[derive(Block, Default)]
struct CanonicalUser {
    /// The account's name, which S3 no longer gives.
    #[tf(computed)]
    display_name: Option<String>,
    /// The canonical user id.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for BucketLookup {
    const SPEC: Spec = Spec::legacy("aws_s3_bucket").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let bucket = Remote::new(&self.bucket, cx);
        let (region, website) = tokio::join!(bucket.head(), Website::get(&bucket));
        self.address = Address::of(&bucket, &region?);
        if Arn::parse(&self.bucket).is_some() {
            self.address.arn = self.bucket.clone();
        }
        let website = match website {
            // A reader is often allowed no more than to list the bucket.
            Err(error) if error.is_denied() || is_unsupported(&error) => None,
            other => other?,
        };
        (self.website_domain, self.website_endpoint) = website
            .map(|it| (it.website_domain, it.website_endpoint))
            .unzip();
        self.id = self.bucket.clone();
        Ok(())
    }
}

impl DataSource for PolicyLookup {
    const SPEC: Spec = Spec::legacy("aws_s3_bucket_policy").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let held = Policy::get(&Remote::new(&self.bucket, cx)).await?;
        let missing = || Error::gone(format!("policy on the bucket \"{}\"", self.bucket));
        self.policy = held.ok_or_else(missing)?.policy;
        self.id = self.bucket.clone();
        Ok(())
    }
}

impl DataSource for CanonicalUser {
    const SPEC: Spec = Spec::legacy("aws_canonical_user_id");

    async fn read(&mut self, cx: &Context) -> Result {
        let request = cx.s3().list_buckets().max_buckets(1);
        let owner = cx.call(|| request.clone().send()).await?.owner;
        let (id, name) = owner.map(|it| (it.id, it.display_name)).unwrap_or_default();
        self.id = id.ok_or_else(|| Error::incomplete("the buckets' owner"))?;
        self.display_name = name;
        Ok(())
    }
}
