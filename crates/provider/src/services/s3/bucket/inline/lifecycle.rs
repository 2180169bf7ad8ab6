//! `lifecycle_rule`, an older form of `aws_s3_bucket_lifecycle_configuration`.

use engine::names;

use crate::services::s3::setting::lifecycle::filter::{All, Filter};
use crate::services::s3::setting::lifecycle::{self as whole, actions};
use crate::services::s3::setting::prelude::*;
use crate::services::s3::setting::versioning::{DISABLED, ENABLED};

const MIDNIGHT: &str = "T00:00:00Z";

#[derive(Block, Default)]
pub struct Lifecycle {
    /// When some objects move to cheaper storage, or are deleted.
    #[tf(
        block,
        computed,
        deprecated = "Use aws_s3_bucket_lifecycle_configuration."
    )]
    lifecycle_rule: Vec<Rule>,
}

#[derive(Block, Default)]
struct Rule {
    /// A name for the rule. Without one, a unique name is made.
    #[tf(optional, computed, check = length(0..=255))]
    id: Option<String>,
    /// Whether it acts.
    #[tf(required)]
    enabled: bool,
    /// What the objects' keys begin with.
    #[tf(optional)]
    prefix: String,
    /// Tags that the objects have.
    #[tf(optional)]
    tags: Tags,
    /// After how long the parts of an unfinished upload are deleted.
    #[tf(optional)]
    abort_incomplete_multipart_upload_days: Option<i32>,
    /// Deletes current versions.
    #[tf(block, void_if = Expiration::is_idle)]
    expiration: Option<Expiration>,
    /// Moves current versions.
    #[tf(block, set)]
    transition: Vec<Transition>,
    /// Deletes older versions.
    #[tf(block)]
    noncurrent_version_expiration: Option<NoncurrentExpiration>,
    /// Moves older versions.
    #[tf(block, set)]
    noncurrent_version_transition: Vec<NoncurrentTransition>,
}

#[derive(Block, Default)]
struct Expiration {
    /// From which day, such as `2030-01-31`.
    #[tf(optional, check = parses(check_day))]
    date: Option<String>,
    /// How long after an object was written.
    #[tf(optional, check = at_least(0))]
    days: i32,
    /// Deletes the delete markers that have no version left behind them.
    #[tf(optional)]
    expired_object_delete_marker: bool,
}

#[derive(Block, Default)]
struct Transition {
    /// From which day, such as `2030-01-31`.
    #[tf(optional, check = parses(check_day))]
    date: Option<String>,
    /// How long after an object was written.
    #[tf(optional, check = at_least(0))]
    days: i32,
    /// Where to.
    #[tf(required, check = known(aws::TransitionStorageClass::values()))]
    storage_class: String,
}

#[derive(Block, Default)]
struct NoncurrentExpiration {
    /// How long after a newer version came.
    #[tf(optional, check = at_least(1))]
    days: i32,
}

#[derive(Block, Default)]
struct NoncurrentTransition {
    /// How long after a newer version came.
    #[tf(optional, check = at_least(0))]
    days: i32,
    /// Where to.
    #[tf(required, check = known(aws::TransitionStorageClass::values()))]
    storage_class: String,
}

impl Part for Lifecycle {
    const NAME: &'static str = whole::Lifecycle::NAME;

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        Ok(whole::Lifecycle::get(bucket).await?.map(|held| Self {
            lifecycle_rule: held.rule.into_iter().map(Rule::from).collect(),
        }))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        let whole = whole::Lifecycle {
            rule: self.lifecycle_rule.iter().map(whole::Rule::from).collect(),
            transition_default_minimum_object_size: None,
        };
        whole.put(bucket).await
    }
}

impl From<&Rule> for whole::Rule {
    fn from(rule: &Rule) -> Self {
        let time = |day: &Option<String>| day.as_ref().map(|day| format!("{day}{MIDNIGHT}"));
        let prefix = rule.prefix.clone();
        let filter = match rule.tags.is_empty() {
            true => Filter {
                prefix: Some(prefix),
                ..Filter::default()
            },
            false => Filter {
                and: Some(All {
                    prefix,
                    tags: rule.tags.clone(),
                    ..All::default()
                }),
                ..Filter::default()
            },
        };
        let transition = |it: &Transition| actions::Transition {
            date: time(&it.date),
            days: Some(it.days).filter(|days| *days > 0 || it.date.is_none()),
            storage_class: it.storage_class.clone(),
        };
        let noncurrent = |it: &NoncurrentTransition| actions::NoncurrentTransition {
            noncurrent_days: it.days,
            newer_noncurrent_versions: None,
            storage_class: it.storage_class.clone(),
        };
        let expiration = rule.expiration.as_ref().map(|it| actions::Expiration {
            date: time(&it.date),
            days: it.days,
            expired_object_delete_marker: it.expired_object_delete_marker,
        });
        Self {
            id: rule
                .id
                .clone()
                .unwrap_or_else(|| names::unique("tf-s3-lifecycle-")),
            status: if rule.enabled { ENABLED } else { DISABLED }.to_owned(),
            prefix: String::new(),
            filter: Some(filter),
            // S3 wants an action, and this one does nothing.
            expiration: expiration.or_else(|| (!rule.has_other_action()).then(Default::default)),
            transition: rule.transition.iter().map(transition).collect(),
            noncurrent_version_expiration: (rule.noncurrent_version_expiration.as_ref()).map(
                |it| actions::NoncurrentExpiration {
                    noncurrent_days: it.days,
                    newer_noncurrent_versions: None,
                },
            ),
            noncurrent_version_transition: rule
                .noncurrent_version_transition
                .iter()
                .map(noncurrent)
                .collect(),
            abort_incomplete_multipart_upload: (rule.abort_incomplete_multipart_upload_days).map(
                |days| actions::Abort {
                    days_after_initiation: Some(days),
                },
            ),
        }
    }
}

impl From<whole::Rule> for Rule {
    fn from(rule: whole::Rule) -> Self {
        let day =
            |time: Option<String>| time.map(|time| time.trim_end_matches(MIDNIGHT).to_owned());
        let filter = rule.filter.unwrap_or_default();
        let (prefix, mut tags) = filter
            .and
            .map(|all| (all.prefix, all.tags))
            .unwrap_or_default();
        tags.extend(filter.tag.map(|tag| (tag.key, tag.value)));
        let transition = |it: actions::Transition| Transition {
            date: day(it.date),
            days: it.days.unwrap_or_default(),
            storage_class: it.storage_class,
        };
        let noncurrent = |it: actions::NoncurrentTransition| NoncurrentTransition {
            days: it.noncurrent_days,
            storage_class: it.storage_class,
        };
        Self {
            id: Some(rule.id),
            enabled: rule.status == ENABLED,
            // S3 has it in one of the three.
            prefix: [rule.prefix, filter.prefix.unwrap_or_default(), prefix].concat(),
            tags,
            abort_incomplete_multipart_upload_days: (rule.abort_incomplete_multipart_upload)
                .and_then(|it| it.days_after_initiation),
            expiration: rule.expiration.map(|it| Expiration {
                date: day(it.date),
                days: it.days,
                expired_object_delete_marker: it.expired_object_delete_marker,
            }),
            transition: rule.transition.into_iter().map(transition).collect(),
            noncurrent_version_expiration: (rule.noncurrent_version_expiration).map(|it| {
                NoncurrentExpiration {
                    days: it.noncurrent_days,
                }
            }),
            noncurrent_version_transition: rule
                .noncurrent_version_transition
                .into_iter()
                .map(noncurrent)
                .collect(),
        }
    }
}

impl Rule {
    fn has_other_action(&self) -> bool {
        self.abort_incomplete_multipart_upload_days.is_some()
            || self.noncurrent_version_expiration.is_some()
            || self.transition.len() + self.noncurrent_version_transition.len() > 0
    }
}

impl Expiration {
    fn is_idle(&self) -> bool {
        self.date.is_none() && self.days == 0 && !self.expired_object_delete_marker
    }
}

fn check_day(day: &str) -> Result<(), String> {
    let parsed = format!("{day}{MIDNIGHT}").parse::<jiff::Timestamp>();
    parsed
        .map(drop)
        .map_err(|_| "must be a day such as 2030-01-31".to_owned())
}
