//! The Resource Groups Tagging API: finding objects by their tags.

use serde_json::{Value, json};

use crate::api::Caller;
use crate::error::ApiResult;
use crate::protocol::{Dialect, Input, Paging, one_or_many, strings};
use crate::services::{Need, Operation, Service, World, read};
use crate::tags::Tags;

const PAGING: Paging = Paging {
    marker: "PaginationToken",
    limit: "ResourcesPerPage",
    most: 100,
    bad_marker: "InvalidParameterException",
};

pub struct Tagging;

pub type State = ();

impl Service for Tagging {
    fn name(&self) -> &'static str {
        "tagging"
    }

    fn operations(&self) -> Vec<Operation> {
        vec![read("GetResources", get_resources)]
    }

    fn needs(&self, _: &World, _: &Input, usual: Need) -> Vec<Need> {
        vec![Need::new("tag:GetResources", &usual.resource)]
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            throttled: (400, "ThrottledException"),
            internal: (500, "InternalServiceException"),
            ..usual
        }
    }

    fn shows_writes_of(&self, _: &str) -> bool {
        true
    }
}

fn get_resources(world: &mut World, input: &Input) -> ApiResult<Value> {
    input.refuse(&[
        "TagsPerPage",
        "IncludeComplianceDetails",
        "ExcludeCompliantResources",
    ])?;
    let dump = world.dump();
    let kinds = dump
        .as_object()
        .into_iter()
        .flat_map(|kinds| kinds.values());
    let found = (kinds.filter_map(Value::as_object).flatten())
        .filter(|(arn, _)| is_visible(arn, &input.caller) && has_wanted_arn(arn, input))
        .map(|(arn, object)| (arn, Tags::read(&object["Tags"])))
        .filter(|(_, tags)| !tags.0.is_empty() && has_wanted_tags(tags, input))
        .map(|(arn, tags)| {
            (
                arn.clone(),
                json!({"ResourceARN": arn, "Tags": tags.list()}),
            )
        });
    let page = input.page(&PAGING, found)?;
    Ok(
        json!({"ResourceTagMappingList": page.items, "PaginationToken": page.next.unwrap_or_default()}),
    )
}

/// CloudFront's objects count as in us-east-1. Roles are never listed.
fn is_visible(arn: &str, caller: &Caller) -> bool {
    Caller::owning(arn).is_some_and(|owner| {
        let global = arn.split(':').nth(2) == Some("cloudfront") && caller.region == "us-east-1";
        owner.account == caller.account && (owner.region == caller.region || global)
    })
}

fn has_wanted_arn(arn: &str, input: &Input) -> bool {
    let part = |index| arn.split([':', '/']).nth(index).unwrap_or_default();
    let own_types = [part(2).to_owned(), format!("{}:{}", part(2), part(5))];
    let passes = |field: &str, own: &[String]| {
        input.strings(field).next().is_none()
            || input
                .strings(field)
                .any(|it| own.iter().any(|own| own == it))
    };
    passes("ResourceTypeFilters", &own_types) && passes("ResourceARNList", &[arn.into()])
}

fn has_wanted_tags(tags: &Tags, input: &Input) -> bool {
    one_or_many(&input["TagFilters"]).iter().all(|filter| {
        let wanted = Vec::from_iter(strings(&filter["Values"]));
        let value = filter["Key"].as_str().and_then(|key| tags.0.get(key));
        value.is_some_and(|value| wanted.is_empty() || wanted.contains(&value.as_str()))
    })
}
