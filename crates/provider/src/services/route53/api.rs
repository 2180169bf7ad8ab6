//! How Route 53 is called.

use aws_sdk_route53::types as aws;
use engine::prelude::*;
use engine::service::{Patience, Service, error};

use crate::session::client;

pub static ROUTE53: Service = Service {
    // The lower of the two limits that AWS has published.
    rate: 5.0,
    errors: &[error("PriorRequestNotComplete").passes(Patience::UntilTimeout)],
    ..Service::new("route53", "Route 53", &["route53"])
};

pub(super) const POLLS: Pace = Pace::new("Route 53 polls", 3.0, 3000);

client!(Route53::route53, aws_sdk_route53, ROUTE53);

/// Waits until every one of Route 53's name servers has the change.
pub(super) async fn until_in_sync(change: Option<&aws::ChangeInfo>, cx: &Context) -> Result {
    let id = change.ok_or_else(|| Error::incomplete("the change"))?.id();
    let request = cx.route53().get_change().id(id);
    let poll = || async {
        let reply = cx.call(|| request.clone().send()).await.found()?;
        Ok(match reply.and_then(|it| it.change_info) {
            Some(info) if info.status == aws::ChangeStatus::Insync => Status::Done(()),
            _ => Status::waiting("PENDING"),
        })
    };
    let what = "the change to reach Route 53's name servers";
    cx.wait(POLLS, what, poll).await
}
