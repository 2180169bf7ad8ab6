//! `aws_s3_bucket_lifecycle_configuration`.

pub mod actions;
pub mod filter;
mod upgrade;

use tfplugin::Attribute;

use super::prelude::*;
use actions::{Abort, Expiration, NoncurrentExpiration, NoncurrentTransition, Transition};
use filter::Filter;

/// When S3 moves a bucket's objects to cheaper storage, and when it deletes them. An apply returns once S3
/// shows the rules, which may start to act some minutes later.
#[derive(Block, Default)]
pub struct Lifecycle {
    /// What happens to some of the objects.
    #[tf(block, min = 1, max = 1000)]
    pub rule: Vec<Rule>,
    /// Whether objects under 128 KB may move to the Glacier classes, where no filter says otherwise.
    #[tf(optional, computed, default = "all_storage_classes_128K", check = known(aws::TransitionDefaultMinimumObjectSize::values()))]
    pub transition_default_minimum_object_size: Option<String>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::LifecycleRule)]
pub struct Rule {
    /// A name that no other rule has.
    #[tf(required, key, check = length(1..=255))]
    pub id: String,
    /// Whether it acts.
    #[tf(required, check = one_of(aws::ExpirationStatus::values()))]
    pub status: String,
    /// What the objects' keys begin with.
    #[tf(optional, computed, default = "", deprecated = "Use filter.")]
    #[wire(with = filter::unless_blank)]
    pub prefix: String,
    /// Which objects. Defaults to all.
    #[tf(block)]
    pub filter: Option<Filter>,
    /// Deletes current versions.
    #[tf(block)]
    pub expiration: Option<Expiration>,
    /// Moves current versions.
    #[tf(block, set)]
    #[wire(name = transitions)]
    pub transition: Vec<Transition>,
    /// Deletes older versions.
    #[tf(block)]
    pub noncurrent_version_expiration: Option<NoncurrentExpiration>,
    /// Moves older versions.
    #[tf(block, set)]
    #[wire(name = noncurrent_version_transitions)]
    pub noncurrent_version_transition: Vec<NoncurrentTransition>,
    /// Deletes the parts of uploads that were never finished.
    #[tf(block)]
    pub abort_incomplete_multipart_upload: Option<Abort>,
}

impl Part for Lifecycle {
    const NAME: &'static str = "lifecycle configuration";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_lifecycle_configuration).unless_absent()?;
        let held = reply.map(|reply| Self {
            rule: FromAws::from_aws(reply.rules.as_ref()),
            transition_default_minimum_object_size: FromAws::from_aws(
                reply.transition_default_minimum_object_size(),
            ),
        });
        let mut held = held.filter(|held| !held.rule.is_empty());
        for rule in held.iter_mut().flat_map(|held| &mut held.rule) {
            rule.filter.take_if(|filter| *filter == Filter::default());
        }
        Ok(held)
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let mut rules: Vec<aws::LifecycleRule> = self.rule.to_aws()?.unwrap_or_default();
        // S3 wants a filter or a prefix, even for all objects.
        for (sent, _) in rules
            .iter_mut()
            .zip(&self.rule)
            .filter(|(_, it)| it.prefix.is_empty())
        {
            sent.filter
                .get_or_insert_with(|| aws::LifecycleRuleFilter::builder().build());
        }
        let rules = aws::BucketLifecycleConfiguration::builder()
            .set_rules(Some(rules))
            .build()?;
        let is_directory = bucket.name.ends_with("--x-s3");
        let size = self
            .transition_default_minimum_object_size
            .to_aws()?
            .filter(|_| !is_directory);
        call!(
            bucket,
            put_bucket_lifecycle_configuration,
            .lifecycle_configuration(rules).set_transition_default_minimum_object_size(size)
        )
        .map(drop)
    }

    /// Neither the rules' order matters, nor how one says "all objects".
    async fn respell(&mut self, known: &Self, _bucket: &Remote) {
        let places =
            BTreeMap::from_iter(known.rule.iter().enumerate().map(|(at, it)| (&it.id, at)));
        self.rule
            .sort_by_key(|rule| places.get(&rule.id).copied().unwrap_or(usize::MAX));
        for held in &mut self.rule {
            let known = places.get(&held.id).map(|at| &known.rule[*at]);
            if let Some(known) = known.filter(|it| it.is_unfiltered() && held.is_unfiltered()) {
                held.filter = known.filter.clone();
            }
        }
    }
}

impl Standalone for Lifecycle {
    const SPEC: Spec = Spec::exact("aws_s3_bucket_lifecycle_configuration")
        .version(1)
        .regional()
        .identity(&["bucket"])
        .timeouts(&[Phase::Create, Phase::Update])
        .minutes(3);

    fn check(config: &View<Self>, report: &Report) {
        let mut ids = BTreeSet::new();
        for rule in config.get(Self::RULE).each() {
            let id = rule.get(Rule::ID);
            if id.is_set() && !ids.insert(id.partial()) {
                let detail = "Another rule has this id, and S3 refuses that. Give each its own.";
                report.add(id.warning("Repeated id", detail));
            }
            if let Some(filter) = rule.get(Rule::FILTER).block() {
                filter::check(&filter, report);
            }
            actions::check(&rule, report);
        }
    }

    async fn remove(&self, bucket: &Remote) -> Result {
        call!(bucket, delete_bucket_lifecycle)?;
        bucket.until_reset::<Self>(|_| true).await;
        Ok(())
    }

    fn redeclare(attribute: Attribute) -> Attribute {
        match attribute.name {
            "id" => Attribute::of::<String>("id", "Its import id.")
                .computed()
                .deprecated("Use bucket."),
            "expected_bucket_owner" => attribute.computed(),
            _ => attribute,
        }
    }

    fn upgrade(version: i64, state: &mut serde_json::Value) {
        if version == 0 {
            upgrade::from_first(state);
        }
    }
}

impl Rule {
    fn is_unfiltered(&self) -> bool {
        self.filter
            .as_ref()
            .is_none_or(|filter| filter.conditions() == 0)
    }
}
