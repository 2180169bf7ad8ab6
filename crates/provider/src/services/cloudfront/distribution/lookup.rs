//! The data source `aws_cloudfront_distribution`.

use super::Facts;
use super::remote::Held;
use crate::services::cloudfront::deployment::Deployable;
use crate::services::cloudfront::tags;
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
        let snapshot = Held::get(&self.id, cx).await?;
        let config = &snapshot.object.config;
        self.facts = Facts::of(&snapshot);
        self.enabled = config.enabled;
        self.aliases = FromAws::from_aws(config.aliases());
        self.anycast_ip_list_id = FromAws::from_aws(config.anycast_ip_list_id());
        self.web_acl_id = FromAws::from_aws(config.web_acl_id());
        let all = tags::read(&self.facts.arn, cx).await?;
        self.tags = all;
        Ok(())
    }
}
