//! The permissions that CloudFront's calls take.

use super::call::{Call, kind_of};
use super::kind::{IdForm, KINDS, Kind};
use crate::protocol::{Input, one_or_many};
use crate::services::{Need, World};

/// The types that have no ARN in a policy, so that only `*` allows their calls.
const UNNAMED: [&str; 2] = ["public-key", "key-group"];

pub fn of(world: &World, input: &Input, usual: Need) -> Vec<Need> {
    let call = Call {
        input,
        kind: kind_of(input.operation),
    };
    let arn = |id: &str| {
        let (partition, kind) = (input.caller.partition(), call.kind.arn_type);
        format!("arn:{partition}:cloudfront::{}:{kind}/{id}", call.account())
    };
    let is_unnamed = UNNAMED.contains(&call.kind.arn_type)
        || input.operation.starts_with("ListDistributionsBy")
        || input.operation.ends_with("MonitoringSubscription");
    let own = match call.object(world) {
        _ if input.operation == "CreateDistributionWithTags" => {
            usual.to("cloudfront:CreateDistribution")
        }
        _ if is_unnamed => usual.on("*"),
        _ if call.id().is_empty() || call.id().starts_with("arn:") => usual,
        Ok(object) => usual.on(&object.arn),
        Err(_) => usual.on(&arn(call.id())),
    };
    let made = own.on(&arn(input.text("Name")));
    let to_tag = made.to_tag("cloudfront:TagResource", input);
    let mut needs = Vec::from_iter([own].into_iter().chain(to_tag).map(with_any_id));
    for version in input
        .document
        .iter()
        .flat_map(|it| it.anywhere("LambdaFunctionARN"))
    {
        let actions = ["lambda:GetFunction", "lambda:EnableReplication*"];
        let function = version
            .text
            .rsplit_once(':')
            .map(|(function, _)| function.to_owned());
        needs.extend(actions.map(|action| Need {
            tagged: function.clone(),
            ..Need::new(action, &version.text).chosen_after(':')
        }));
    }
    let endpoints = one_or_many(&input["EndPoints"]).iter();
    needs.extend(
        endpoints
            .filter_map(|it| Need::to_pass(&it["KinesisStreamConfig"]["RoleARN"], "cloudfront")),
    );
    needs
}

fn with_any_id(need: Need) -> Need {
    let is_named = |kind: &&Kind| {
        matches!(kind.id, IdForm::Name) && need.resource.contains(&format!(":{}/", kind.arn_type))
    };
    match KINDS.iter().any(is_named) {
        true => need,
        false => need.chosen_after('/'),
    }
}
