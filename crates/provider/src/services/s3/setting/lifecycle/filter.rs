//! Which objects a lifecycle rule is for.

use tfplugin::Value;

use crate::services::s3::setting::prelude::*;
use crate::wire::Built;

#[derive(Block, Default, Clone, PartialEq)]
pub struct Filter {
    /// What their keys begin with.
    #[tf(optional, computed, implied = implied_prefix)]
    pub prefix: Option<String>,
    /// A size in bytes that they exceed.
    #[tf(optional, computed, strict, implied = |_| Value::Null)]
    pub object_size_greater_than: Option<i64>,
    /// A size in bytes that they are under.
    #[tf(optional, computed, strict, implied = |_| Value::Null)]
    pub object_size_less_than: Option<i64>,
    /// A tag that they have.
    #[tf(block)]
    pub tag: Option<Tag>,
    /// Several conditions, all of which they meet.
    #[tf(block)]
    pub and: Option<All>,
}

#[derive(Block, Wire, Default, Clone, PartialEq)]
#[wire(aws::Tag)]
pub struct Tag {
    /// Its key.
    #[tf(required)]
    pub key: String,
    /// Its value.
    #[tf(required)]
    pub value: String,
}

#[derive(Block, Default, Clone, PartialEq)]
pub struct All {
    /// What their keys begin with.
    #[tf(optional, computed, default = "")]
    pub prefix: String,
    /// A size in bytes that they exceed.
    #[tf(optional, computed, default = 0, check = range(0..=i64::MAX))]
    pub object_size_greater_than: Option<i64>,
    /// A size in bytes that they are under.
    #[tf(optional, computed, default = 0, check = range(0..=i64::MAX))]
    pub object_size_less_than: i64,
    /// Tags that they have.
    #[tf(optional)]
    pub tags: Tags,
}

impl Filter {
    pub fn conditions(&self) -> usize {
        let given = [
            self.prefix.as_ref().is_some_and(|it| !it.is_empty()),
            self.object_size_greater_than.is_some(),
            self.object_size_less_than.is_some(),
            self.tag.is_some(),
            self.and.is_some(),
        ];
        given.into_iter().filter(|is_given| *is_given).count()
    }
}

impl ToAws<aws::LifecycleRuleFilter> for Filter {
    fn to_aws(&self) -> Built<Option<aws::LifecycleRuleFilter>> {
        // Beside another condition, an empty prefix would count as a second.
        let prefix = self
            .prefix
            .clone()
            .filter(|it| !it.is_empty() || self.conditions() == 0);
        let filter = aws::LifecycleRuleFilter::builder()
            .set_prefix(prefix)
            .set_object_size_greater_than(self.object_size_greater_than)
            .set_object_size_less_than(self.object_size_less_than)
            .set_tag(self.tag.to_aws()?)
            .set_and(self.and.to_aws()?);
        Ok(Some(filter.build()))
    }
}

impl FromAws<aws::LifecycleRuleFilter> for Filter {
    fn from_aws(filter: Option<&aws::LifecycleRuleFilter>) -> Self {
        filter.map_or_else(Self::default, |filter| Self {
            prefix: filter.prefix.clone(),
            object_size_greater_than: filter.object_size_greater_than,
            object_size_less_than: filter.object_size_less_than,
            tag: FromAws::from_aws(filter.tag()),
            and: filter.and().map(|all| All {
                prefix: all.prefix.clone().unwrap_or_default(),
                object_size_greater_than: all.object_size_greater_than,
                object_size_less_than: all.object_size_less_than.unwrap_or_default(),
                tags: tag_list::from_aws(all.tags()),
            }),
        })
    }
}

impl ToAws<aws::LifecycleRuleAndOperator> for All {
    fn to_aws(&self) -> Built<Option<aws::LifecycleRuleAndOperator>> {
        let all = aws::LifecycleRuleAndOperator::builder()
            .prefix(&self.prefix)
            .set_object_size_greater_than(self.object_size_greater_than)
            .set_object_size_less_than(Some(self.object_size_less_than).filter(|size| *size > 0))
            .set_tags(Some(tag_list::to_aws(&self.tags)?));
        Ok(Some(all.build()))
    }
}

pub fn check(filter: &View<Filter>, report: &Report) {
    if filter.partial().conditions() > 1 {
        let detail = "S3 takes one condition in a filter. Put several in its block `and`.";
        report.add(filter.warning("Conflicting arguments", detail));
    }
}

/// An empty filter is an empty prefix.
fn implied_prefix(filter: &Value) -> Value {
    let others = [
        "and",
        "tag",
        "object_size_greater_than",
        "object_size_less_than",
    ];
    let mut given = others.map(|name| filter.get(name)).to_vec();
    given.retain(|value| !value.is_null() && **value != Value::List(Vec::new()));
    match given.iter().all(|value| value.is_unknown()) {
        true if given.is_empty() => "".into(),
        true => Value::Unknown,
        false => Value::Null,
    }
}

/// For a text that S3 takes only when it says something.
pub mod unless_blank {
    use super::Built;

    pub fn to_aws(text: &str) -> Built<Option<String>> {
        Ok(Some(text.to_owned()).filter(|text| !text.is_empty()))
    }

    pub fn from_aws(text: Option<&String>) -> String {
        text.cloned().unwrap_or_default()
    }
}
