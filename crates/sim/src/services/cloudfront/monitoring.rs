//! A distribution's subscription to additional metrics.

use super::call::Call;
use super::object::Object;
use super::shape::Form;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::services::World;

/// There is no update: a create with another status replaces the subscription.
pub fn create(world: &mut World, call: &Call) -> ApiResult<Output> {
    let subscription = Form::of("MonitoringSubscription").conform(call.body(), world.seed)?;
    let distribution = call.object(world)?;
    if distribution.attached.monitoring.as_ref() == Some(&subscription) {
        let message = "A monitoring subscription already exists for the specified distribution.";
        return Err(ApiError::new(
            409,
            "MonitoringSubscriptionAlreadyExists",
            message,
        ));
    }
    let (arn, reply) = (
        distribution.arn.clone(),
        Output::document(subscription.clone()),
    );
    world.cloudfront.edit(&arn, |object| {
        object.attached.monitoring = Some(subscription)
    });
    Ok(reply)
}

pub fn get(world: &mut World, call: &Call) -> ApiResult<Output> {
    Ok(Output::document(subscription(call.object(world)?)?.clone()))
}

pub fn delete(world: &mut World, call: &Call) -> ApiResult<Output> {
    let distribution = call.object(world)?;
    subscription(distribution)?;
    let arn = distribution.arn.clone();
    world
        .cloudfront
        .edit(&arn, |object| object.attached.monitoring = None);
    Ok(Output::document(call.result()))
}

fn subscription(distribution: &Object) -> ApiResult<&Xml> {
    let message = "A monitoring subscription does not exist for the specified distribution.";
    let missing = || ApiError::new(404, "NoSuchMonitoringSubscription", message);
    distribution
        .attached
        .monitoring
        .as_ref()
        .ok_or_else(missing)
}
