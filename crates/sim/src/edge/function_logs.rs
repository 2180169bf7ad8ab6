//! The region in which a viewer's functions run, and what CloudFront itself logs for them.

use super::Failure;
use super::visit::Visit;
use crate::api::{Caller, Request};
use crate::services::lambda::edge::{MASTER_REGION, REGIONS};
use crate::services::logs;

pub const REGION_HEADER: &str = "x-sim-region";

pub fn region(request: &Request) -> String {
    let given = request.header(REGION_HEADER);
    given.unwrap_or(MASTER_REGION).to_ascii_lowercase()
}

pub fn check_region(region: &str) -> Result<(), Failure> {
    if REGIONS.contains(&region) {
        return Ok(());
    }
    let cause = format!("X-Sim-Region must be one of {}", REGIONS.join(", "));
    let message = "X-Sim-Region names no region in which Lambda@Edge runs.";
    Err(Failure::new(400, message, cause))
}

/// A result of Lambda@Edge that CloudFront refuses is logged where the function ran.
pub fn of_invalid_result(visit: &Visit, cause: &str) {
    let group = format!("/aws/cloudfront/LambdaEdge/{}", visit.site.distribution_id);
    append(visit, &visit.region, &group, vec![cause.into()]);
}

/// Always in us-east-1, and only for a run that logged something.
pub fn of_cloudfront_function(visit: &Visit, name: &str, request: &str, logged: &[String]) {
    if logged.is_empty() {
        return;
    }
    let start = format!("START DistributionID: {}", visit.site.distribution_id);
    let lines = [&[start][..], logged, &["END".to_owned()]].concat();
    let lines = lines.iter().map(|line| format!("{request} {line}"));
    let group = format!("/aws/cloudfront/function/{name}");
    append(visit, MASTER_REGION, &group, lines.collect());
}

fn append(visit: &Visit, region: &str, group: &str, lines: Vec<String>) {
    let world = &mut visit.shared.world();
    let day = world.now.format("%Y/%-m/%-d");
    let source = logs::Source {
        owner: &Caller {
            account: visit.site.account.clone(),
            region: region.into(),
            ..Caller::default()
        },
        role: "AWSServiceRoleForCloudFrontLogger",
        group,
        stream: &format!("{day}/{}", visit.site.distribution_id),
    };
    logs::append_as_service(world, &source, lines);
}
