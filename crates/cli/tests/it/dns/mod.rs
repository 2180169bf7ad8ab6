//! Zones and records.

mod owners;
mod proofs;
mod records;
mod zones;

use awsedge_rig::{Cloud, Stack};
use serde_json::Value;

const ZONE: &str = "resource \"aws_route53_zone\" \"main\" { name = \"example.com\" }\n";
/// For a stack that does not own it.
const THEIR_ZONE: &str = "data \"aws_route53_zone\" \"main\" { name = \"example.com\" }\n";
const CHANGE: &str = "ChangeResourceRecordSets";

/// A record of the zone in [`ZONE`].
fn record(label: &str, name: &str, kind: &str, value: &str, extra: &str) -> String {
    format!(
        r#"
resource "aws_route53_record" "{label}" {{
  zone_id = aws_route53_zone.main.zone_id
  name    = "{name}"
  type    = "{kind}"
  ttl     = 60
  records = ["{value}"]
  {extra}
}}
"#
    )
}

/// These records, in the zone of another stack.
fn as_guest(records: &str) -> String {
    THEIR_ZONE.to_owned() + &records.replace("= aws_route53_zone", "= data.aws_route53_zone")
}

fn zone_id(stack: &Stack) -> String {
    stack.attribute("aws_route53_zone.main.id")
}

/// Each record as `label type value`, at one instant.
fn held(cloud: &Cloud) -> Vec<String> {
    let state = cloud.control("GET", "state", "").json();
    let sets = state["route53_record"].as_object().into_iter().flatten();
    let line = |(_, set): (_, &Value)| {
        let value = &set["ResourceRecords"][0]["Value"];
        let words = [&set["Name"], &set["Type"], value].map(|it| it.as_str().unwrap_or("alias"));
        words.join(" ").replacen(".example.com.", "", 1)
    };
    sets.map(line).collect()
}

/// Writes A records as someone in the console would.
fn write_by_hand(cloud: &Cloud, zone: &str, labels: impl Iterator<Item = String>, value: &str) {
    let change = |label| {
        format!(
            "<Change><Action>UPSERT</Action><ResourceRecordSet><Name>{label}.example.com</Name><Type>A</Type>\
             <TTL>60</TTL><ResourceRecords><ResourceRecord><Value>{value}</Value></ResourceRecord>\
             </ResourceRecords></ResourceRecordSet></Change>"
        )
    };
    for changes in Vec::from_iter(labels.map(change)).chunks(500) {
        let body = format!(
            "<Request><ChangeBatch><Changes>{}</Changes></ChangeBatch></Request>",
            changes.concat()
        );
        let path = format!("/2013-04-01/hostedzone/{zone}/rrset");
        cloud.call("route53", "POST", &path, &body).ok();
    }
}

fn count_calls(cloud: &Cloud, operation: &str) -> usize {
    let calls = cloud.calls().into_iter();
    calls.filter(|call| call.operation == operation).count()
}
