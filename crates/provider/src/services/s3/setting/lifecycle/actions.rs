//! What a lifecycle rule does.

use tfplugin::Value;

use super::Rule;
use crate::services::s3::setting::prelude::*;
use crate::wire::Built;

#[derive(Block, Default)]
pub struct Expiration {
    /// From when, in RFC 3339 and at midnight UTC.
    #[tf(optional, spelling = date::spelling, check = parses(date::check))]
    pub date: Option<String>,
    /// How long after an object was written.
    #[tf(optional, computed, default = 0, check = at_least(0))]
    pub days: i32,
    /// Deletes the delete markers that have no version left behind them.
    #[tf(optional, computed, default = false)]
    pub expired_object_delete_marker: bool,
}

#[derive(Block, Wire, Default)]
#[wire(aws::Transition)]
pub struct Transition {
    /// From when, in RFC 3339 and at midnight UTC.
    #[tf(optional, spelling = date::spelling, check = parses(date::check))]
    #[wire(with = date)]
    pub date: Option<String>,
    /// How long after an object was written.
    #[tf(optional, computed, implied = implied_days, check = at_least(0))]
    pub days: Option<i32>,
    /// Where to.
    #[tf(required, check = known(aws::TransitionStorageClass::values()))]
    pub storage_class: String,
}

#[derive(Block, Wire, Default)]
#[wire(aws::NoncurrentVersionExpiration)]
pub struct NoncurrentExpiration {
    /// How long after a newer version came.
    #[tf(required, check = at_least(1))]
    pub noncurrent_days: i32,
    /// How many of the older versions stay all the same.
    #[tf(optional, strict, check = at_least(1))]
    pub newer_noncurrent_versions: Option<i32>,
}

#[derive(Block, Wire, Default)]
#[wire(aws::NoncurrentVersionTransition)]
pub struct NoncurrentTransition {
    /// How long after a newer version came.
    #[tf(required, check = at_least(0))]
    pub noncurrent_days: i32,
    /// How many of the older versions stay all the same.
    #[tf(optional, strict, check = at_least(1))]
    pub newer_noncurrent_versions: Option<i32>,
    /// Where to.
    #[tf(required, check = known(aws::TransitionStorageClass::values()))]
    pub storage_class: String,
}

#[derive(Block, Wire, Default)]
#[wire(aws::AbortIncompleteMultipartUpload)]
pub struct Abort {
    /// How long after an upload began.
    #[tf(optional)]
    pub days_after_initiation: Option<i32>,
}

impl ToAws<aws::LifecycleExpiration> for Expiration {
    fn to_aws(&self) -> Built<Option<aws::LifecycleExpiration>> {
        let (date, days) = (
            date::to_aws(&self.date)?,
            Some(self.days).filter(|days| *days > 0),
        );
        // Beside a date or days, S3 refuses even `false`.
        let marker = Some(self.expired_object_delete_marker)
            .filter(|is_on| *is_on || (date.is_none() && days.is_none()));
        let expiration = aws::LifecycleExpiration::builder()
            .set_date(date)
            .set_days(days);
        Ok(Some(
            expiration.set_expired_object_delete_marker(marker).build(),
        ))
    }
}

impl FromAws<aws::LifecycleExpiration> for Expiration {
    fn from_aws(expiration: Option<&aws::LifecycleExpiration>) -> Self {
        expiration.map_or_else(Self::default, |it| Self {
            date: date::from_aws(it.date()),
            days: it.days.unwrap_or_default(),
            expired_object_delete_marker: it.expired_object_delete_marker.unwrap_or_default(),
        })
    }
}

pub fn check(rule: &View<Rule>, report: &Report) {
    if let Some(expiration) = rule.get(Rule::EXPIRATION).block() {
        let it = expiration.partial();
        let given = [
            it.date.is_some(),
            it.days > 0,
            it.expired_object_delete_marker,
        ];
        if given.into_iter().filter(|is_given| *is_given).count() > 1 {
            let detail = "S3 takes one of date, days and expired_object_delete_marker. Put the other in a rule of its own.";
            report.add(expiration.warning("Conflicting arguments", detail));
        }
    }
    for transition in rule.get(Rule::TRANSITION).each() {
        let it = transition.partial();
        if it.date.is_some() && it.days.is_some() {
            let detail = "date and days cannot both be set. Remove one of them.";
            report.add(transition.error("Conflicting arguments", detail));
        }
    }
}

fn implied_days(transition: &Value) -> Value {
    match transition.get(Transition::DATE.name) {
        Value::Null => 0.into(),
        Value::Unknown => Value::Unknown,
        _ => Value::Null,
    }
}

mod date {
    use aws_smithy_types::DateTime;
    use aws_smithy_types::date_time::Format;
    use aws_smithy_types::error::operation::BuildError;

    use crate::wire::{self, Built};

    pub fn check(text: &str) -> Result<(), String> {
        parse(text)
            .map(drop)
            .ok_or_else(|| "must be a time such as 2030-01-31T00:00:00Z".to_owned())
    }

    pub fn spelling(text: &str) -> String {
        from_aws(parse(text).as_ref()).unwrap_or_else(|| text.to_owned())
    }

    pub fn to_aws(text: &Option<String>) -> Built<Option<DateTime>> {
        let invalid = || BuildError::invalid_field("date", "it is no time");
        let given = text.as_deref().filter(|text| !text.is_empty());
        given
            .map(|text| parse(text).ok_or_else(invalid))
            .transpose()
    }

    pub fn from_aws(time: Option<&DateTime>) -> Option<String> {
        time.map(|time| wire::timestamp(Some(time)))
    }

    fn parse(text: &str) -> Option<DateTime> {
        DateTime::from_str(text, Format::DateTimeWithOffset).ok()
    }
}
