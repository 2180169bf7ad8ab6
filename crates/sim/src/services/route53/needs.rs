//! The permissions that Route 53's calls take.

use super::name::Name;
use super::zones;
use crate::protocol::{Input, one_or_many};
use crate::services::Need;

const NAMES: &str = "route53:ChangeResourceRecordSetsNormalizedRecordNames";
const TYPES: &str = "route53:ChangeResourceRecordSetsRecordTypes";
const ACTIONS: &str = "route53:ChangeResourceRecordSetsActions";

pub fn of(input: &Input, usual: &Need) -> Vec<Need> {
    let mut need = match input.operation {
        "CreateHostedZone" | "ListHostedZones" | "ListHostedZonesByName" => usual.on("*"),
        "GetChange" => {
            let (partition, id) = (input.caller.partition(), input.text("Id"));
            (usual.on(&format!("arn:{partition}:route53:::change/{id}"))).chosen_after('/')
        }
        _ => (usual.on(&zones::arn(&input.caller, zones::id_in(input)))).chosen_after('/'),
    };
    // Route 53 has no conditions on tags.
    need.tagged = None;
    for change in one_or_many(&input["ChangeBatch"]["Changes"]) {
        let text = |path| (change.pointer(path).and_then(|it| it.as_str())).unwrap_or_default();
        let name = Name::parse(text("/ResourceRecordSet/Name"));
        need = (need.given(NAMES, name.as_ref().map_or("", Name::bare)))
            .given(TYPES, text("/ResourceRecordSet/Type"))
            .given(ACTIONS, text("/Action"));
    }
    let to_see_vpc = input.has("VPC").then(|| Need::new("ec2:DescribeVpcs", "*"));
    [need].into_iter().chain(to_see_vpc).collect()
}
