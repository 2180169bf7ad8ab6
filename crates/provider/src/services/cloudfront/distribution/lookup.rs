//! The data source `aws_cloudfront_distribution`.

use super::{Distribution, Facts};
use crate::services::cloudfront::tags;
use crate::services::cloudfront::versioned::Versioned;
use crate::services::prelude::*;

/// A CloudFront distribution that exists already.
#[derive(Block, Default)]
pub struct DistributionLookup {
    /// Its id.
    #[tf(required)]
    id: String,
    #[tf(flatten)]
    facts: Facts,
    /// Whether it answers viewers.
    #[tf(computed)]
    enabled: bool,
    /// Its other domain names.
    #[tf(computed)]
    aliases: BTreeSet<String>,
    /// The Anycast IP list that it answers on.
    #[tf(computed)]
    anycast_ip_list_id: String,
    /// The web ACL that guards it.
    #[tf(computed)]
    web_acl_id: String,
    /// Its tags.
    #[tf(optional, computed)]
    tags: Tags,
}

impl DataSource for DistributionLookup {
    const SPEC: Spec = Spec::legacy("aws_cloudfront_distribution");

    async fn read(&mut self, cx: &Context) -> Result {
        let version = Distribution::get(&self.id, cx).await?;
        let config = &version.object.config;
        self.facts = Facts::of(&version);
        self.enabled = config.enabled;
        self.aliases = FromAws::from_aws(config.aliases());
        self.anycast_ip_list_id = FromAws::from_aws(config.anycast_ip_list_id());
        self.web_acl_id = FromAws::from_aws(config.web_acl_id());
        self.tags = tags::read(&self.facts.arn, cx).await?;
        Ok(())
    }
}
