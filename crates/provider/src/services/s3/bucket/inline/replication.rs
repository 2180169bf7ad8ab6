//! `replication_configuration`.

use engine::arn;

use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::versioning::{DISABLED, ENABLED};
use crate::wire::Built;

#[derive(Block, Default)]
pub struct Replication {
    /// Copies new objects to other buckets. All of them need versioning.
    #[tf(
        block,
        computed,
        deprecated = "Use aws_s3_bucket_replication_configuration of hashicorp/aws."
    )]
    replication_configuration: Option<Configuration>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::ReplicationConfiguration)]
struct Configuration {
    /// The ARN of the role that S3 copies as.
    #[tf(required)]
    role: String,
    /// Which objects go where.
    #[tf(block, set, min = 1)]
    rules: Vec<Rule>,
}

#[derive(Block, Default)]
struct Rule {
    /// A name for the rule.
    #[tf(optional, check = length(0..=255))]
    id: Option<String>,
    /// Whether it acts.
    #[tf(required, check = known(aws::ReplicationRuleStatus::values()))]
    status: String,
    /// What the objects' keys begin with, for a rule with no `filter`.
    #[tf(optional, check = length(0..=1024))]
    prefix: String,
    /// Which objects.
    #[tf(block)]
    filter: Option<Filter>,
    /// With `filter`: of rules that overlap, the highest counts.
    #[tf(optional)]
    priority: i32,
    /// With `filter`: copies delete markers too.
    #[tf(optional, check = one_of(&[ENABLED]))]
    delete_marker_replication_status: Option<String>,
    /// Which further objects are copied.
    #[tf(block)]
    source_selection_criteria: Option<Criteria>,
    /// Where they go.
    #[tf(block)]
    destination: Destination,
}

#[derive(Block, Default)]
struct Filter {
    /// What their keys begin with.
    #[tf(optional, check = length(0..=1024))]
    prefix: String,
    /// Tags that they have.
    #[tf(optional)]
    tags: Tags,
}

#[derive(Block, Wire, Default)]
#[wire(aws::SourceSelectionCriteria)]
struct Criteria {
    /// Those that KMS encrypts.
    #[tf(block)]
    sse_kms_encrypted_objects: Option<Encrypted>,
}

#[derive(Block, Default)]
struct Encrypted {
    /// Whether they are copied.
    #[tf(required)]
    enabled: bool,
}

#[derive(Block, Wire, Default)]
#[wire(aws::Destination)]
struct Destination {
    /// The bucket's ARN.
    #[tf(required, check = parses(arn::check))]
    bucket: String,
    /// The account that owns it.
    #[tf(optional, check = matches(r"\d{12}", "an account's id"))]
    #[wire(name = account)]
    account_id: Option<String>,
    /// The copies' storage class. Defaults to each object's.
    #[tf(optional, check = known(aws::StorageClass::values()))]
    storage_class: Option<String>,
    /// The KMS key that encrypts the copies.
    #[tf(optional)]
    #[wire(name = encryption_configuration, with = replica_key)]
    replica_kms_key_id: Option<String>,
    /// Gives the copies to that account.
    #[tf(block)]
    access_control_translation: Option<Translation>,
    /// Reports how far the copies lag.
    #[tf(block)]
    metrics: Option<Metrics>,
    /// Promises how far they may.
    #[tf(block)]
    replication_time: Option<Promise>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::AccessControlTranslation)]
struct Translation {
    /// Who owns the copies.
    #[tf(required, check = known(aws::OwnerOverride::values()))]
    owner: String,
}

#[derive(Block, Wire, Default)]
#[wire(aws::Metrics)]
struct Metrics {
    /// Whether it is on.
    #[tf(optional, default = ENABLED, check = known(aws::MetricsStatus::values()))]
    status: String,
    /// The lag that raises an event.
    #[tf(optional, default = 15, check = range(10..=15))]
    #[wire(name = event_threshold, with = minutes)]
    minutes: Option<i32>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::ReplicationTime)]
struct Promise {
    /// Whether it is on.
    #[tf(optional, default = ENABLED, check = known(aws::ReplicationTimeStatus::values()))]
    status: String,
    /// The longest lag.
    #[tf(optional, default = 15, check = range(15..=15))]
    #[wire(name = time, with = minutes)]
    minutes: Option<i32>,
}

impl Part for Replication {
    const NAME: &'static str = "replication configuration";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let reply = call!(bucket, get_bucket_replication).unless_absent()?;
        let held: Option<Configuration> =
            reply.and_then(|it| FromAws::from_aws(it.replication_configuration()));
        Ok(Some(Self {
            replication_configuration: held.filter(|it| !it.rules.is_empty()),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let configuration = self.replication_configuration.to_aws()?;
        call!(bucket, put_bucket_replication, .set_replication_configuration(configuration))
            .map(drop)
    }

    /// S3 makes up an id for a rule that has none, and `id` is not computed.
    async fn respell(&mut self, known: &Self, _bucket: &Remote) {
        let known = known
            .replication_configuration
            .iter()
            .flat_map(|it| &it.rules);
        let ids = BTreeSet::from_iter(known.map(|rule| &rule.id));
        for rule in self
            .replication_configuration
            .iter_mut()
            .flat_map(|it| &mut it.rules)
        {
            if ids.contains(&None) && !ids.contains(&rule.id) {
                rule.id = None;
            }
        }
    }
}

/// With a filter it is a rule of S3's second version, and else of its first.
impl ToAws<aws::ReplicationRule> for Rule {
    #[expect(deprecated, reason = "the first version has only `prefix`")]
    fn to_aws(&self) -> Built<Option<aws::ReplicationRule>> {
        let rule = aws::ReplicationRule::builder()
            .set_id(self.id.clone())
            .set_status(self.status.to_aws()?)
            .set_source_selection_criteria(self.source_selection_criteria.to_aws()?)
            .set_destination(self.destination.to_aws()?);
        let (is_second, markers) = (
            self.filter.is_some(),
            &self.delete_marker_replication_status,
        );
        let markers = markers.as_deref().or(is_second.then_some(DISABLED));
        let markers = markers.map(|it| {
            aws::DeleteMarkerReplication::builder()
                .status(it.into())
                .build()
        });
        rule.set_filter(self.filter.to_aws()?)
            .set_prefix(Some(self.prefix.clone()).filter(|it| !is_second || !it.is_empty()))
            .set_priority(Some(self.priority).filter(|it| is_second || *it != 0))
            .set_delete_marker_replication(markers)
            .build()
            .map(Some)
    }
}

impl FromAws<aws::ReplicationRule> for Rule {
    #[expect(deprecated, reason = "the first version has only `prefix`")]
    fn from_aws(rule: Option<&aws::ReplicationRule>) -> Self {
        rule.map_or_else(Self::default, |rule| {
            let markers = rule.delete_marker_replication().and_then(|it| it.status());
            Self {
                id: rule.id.clone(),
                status: rule.status.as_str().to_owned(),
                prefix: rule.prefix.clone().unwrap_or_default(),
                filter: rule.filter().map(Filter::of),
                priority: rule.priority.unwrap_or_default(),
                delete_marker_replication_status: FromAws::from_aws(
                    markers.filter(|it| it.as_str() == ENABLED),
                ),
                source_selection_criteria: FromAws::from_aws(rule.source_selection_criteria()),
                destination: FromAws::from_aws(rule.destination()),
            }
        })
    }
}

impl ToAws<aws::ReplicationRuleFilter> for Filter {
    fn to_aws(&self) -> Built<Option<aws::ReplicationRuleFilter>> {
        let filter = aws::ReplicationRuleFilter::builder();
        let all = aws::ReplicationRuleAndOperator::builder().prefix(&self.prefix);
        Ok(Some(match self.tags.is_empty() {
            true => filter.prefix(&self.prefix).build(),
            false => filter
                .and(all.set_tags(Some(tag_list::to_aws(&self.tags)?)).build())
                .build(),
        }))
    }
}

impl Filter {
    fn of(filter: &aws::ReplicationRuleFilter) -> Self {
        let all = filter.and();
        let prefix = filter.prefix().or(all.and_then(|it| it.prefix()));
        Self {
            prefix: prefix.unwrap_or_default().to_owned(),
            tags: tag_list::from_aws(all.into_iter().flat_map(|it| it.tags()).chain(filter.tag())),
        }
    }
}

impl ToAws<aws::SseKmsEncryptedObjects> for Encrypted {
    fn to_aws(&self) -> Built<Option<aws::SseKmsEncryptedObjects>> {
        let status = if self.enabled { ENABLED } else { DISABLED };
        aws::SseKmsEncryptedObjects::builder()
            .status(status.into())
            .build()
            .map(Some)
    }
}

impl FromAws<aws::SseKmsEncryptedObjects> for Encrypted {
    fn from_aws(shape: Option<&aws::SseKmsEncryptedObjects>) -> Self {
        Self {
            enabled: shape.is_some_and(|it| it.status.as_str() == ENABLED),
        }
    }
}

mod replica_key {
    use super::{Built, aws};

    pub fn to_aws(key: &Option<String>) -> Built<Option<aws::EncryptionConfiguration>> {
        let shape = |key| {
            aws::EncryptionConfiguration::builder()
                .replica_kms_key_id(key)
                .build()
        };
        Ok(key.as_ref().map(shape))
    }

    pub fn from_aws(shape: Option<&aws::EncryptionConfiguration>) -> Option<String> {
        shape?.replica_kms_key_id.clone()
    }
}

mod minutes {
    use super::{Built, aws};

    pub fn to_aws(minutes: &Option<i32>) -> Built<Option<aws::ReplicationTimeValue>> {
        Ok(minutes.map(|it| aws::ReplicationTimeValue::builder().minutes(it).build()))
    }

    pub fn from_aws(shape: Option<&aws::ReplicationTimeValue>) -> Option<i32> {
        shape?.minutes
    }
}
