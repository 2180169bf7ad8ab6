//! Route 53: hosted zones, their records, and what public DNS answers.

mod answers;
mod batch;
mod changes;
mod name;
mod needs;
mod records;
mod rules;
mod settings;
mod tags;
mod zones;

use std::collections::BTreeMap;
use std::time::Duration;

pub use answers::resolve;
use settings::{RATES, SETTINGS, WRITE_OVERLAP};
use zones::Zone;

use crate::api::Caller;
use crate::error::ApiError;
use crate::protocol::{Dialect, Input};
use crate::rates::Rate;
use crate::services::{Dump, Exclusive, Need, Operation, Passing, Service, World, read, write};
use crate::settings::{Setting, Settings};

const BUSY: Passing = Passing {
    name: "prior_request",
    operations: &["ChangeResourceRecordSets", "DeleteHostedZone"],
    error: (400, "PriorRequestNotComplete"),
    message: "The request was rejected because Route 53 was still processing a prior request.",
};

pub struct Route53;

#[derive(Clone, Default)]
pub struct State {
    /// Every account's, by id.
    zones: BTreeMap<String, Zone>,
    changes: changes::Ledger,
}

impl Service for Route53 {
    fn name(&self) -> &'static str {
        "route53"
    }

    fn operations(&self) -> Vec<Operation> {
        vec![
            write("CreateHostedZone", zones::create),
            read("GetHostedZone", zones::get),
            read("ListHostedZones", zones::list),
            read("ListHostedZonesByName", zones::list_by_name),
            write("UpdateHostedZoneComment", zones::update_comment),
            write("UpdateHostedZoneFeatures", zones::update_features),
            write("DeleteHostedZone", zones::delete),
            write("AssociateVPCWithHostedZone", zones::associate),
            write("DisassociateVPCFromHostedZone", zones::disassociate),
            read("GetDNSSEC", zones::get_signing),
            write("EnableHostedZoneDNSSEC", zones::enable_signing),
            write("DisableHostedZoneDNSSEC", zones::disable_signing),
            write("ChangeResourceRecordSets", batch::apply),
            read("ListResourceRecordSets", records::list),
            read("GetChange", changes::get),
            write("ChangeTagsForResource", tags::change),
            read("ListTagsForResource", tags::list),
        ]
    }

    fn settings(&self) -> &'static [&'static Setting] {
        SETTINGS
    }

    fn dialect(&self, usual: Dialect) -> Dialect {
        Dialect {
            internal: (500, "InternalFailure"),
            ..usual
        }
    }

    fn passing_errors(&self) -> &'static [Passing] {
        &[BUSY]
    }

    fn dump(&self, world: &World, dump: &mut Dump) {
        for zone in world.route53.zones.values() {
            zone.dump(world.now, dump);
        }
    }

    fn settle(&self, world: &mut World) {
        changes::settle(world);
    }

    fn rate(&self, settings: &Settings, operation: &Operation, caller: &Caller) -> Option<Rate> {
        let (bucket, per_second, burst) = match (settings.text(&RATES), operation.name) {
            ("old", _) => ("old", 5.0, 5.0),
            (_, "CreateHostedZone") => ("zones", 2.0, 40.0),
            _ => ("calls", 10.0, 50.0),
        };
        Some(Rate {
            key: format!("route53 {bucket} {}", caller.account),
            per_second,
            burst,
        })
    }

    fn needs(&self, _: &World, input: &Input, usual: Need) -> Vec<Need> {
        needs::of(input, &usual)
    }

    fn exclusive(&self, world: &World, input: &Input) -> Option<Exclusive> {
        (input.operation == "ChangeResourceRecordSets").then(|| Exclusive {
            arn: zones::arn(&input.caller, zones::id_in(input)),
            duration: Duration::from_millis(world.settings.count(&WRITE_OVERLAP) as u64),
            refusal: busy(),
        })
    }
}

fn busy() -> ApiError {
    ApiError::new(BUSY.error.0, BUSY.error.1, BUSY.message)
}

fn invalid(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "InvalidInput", message)
}

/// How many items a page holds. Route 53 takes the number as text.
fn page_size(input: &Input, most: usize) -> Result<usize, ApiError> {
    match input.optional("MaxItems").map(str::parse::<usize>) {
        None => Ok(most.max(1)),
        Some(Ok(asked)) if asked > 0 => Ok(asked.min(most.max(1))),
        Some(_) => Err(invalid("The value of maxitems must be a positive integer.")),
    }
}
