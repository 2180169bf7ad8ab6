//! An API call's way: find the operation, apply faults and rate limits, run it, log it.

use std::sync::Arc;
use std::time::Duration;

use super::claims::Claim;
use super::{Dropped, lag, signature};
use crate::api::{Handler, Operation, Reply, Request, Service, decode};
use crate::error::{ApiError, ApiResult};
use crate::faults::FaultKind;
use crate::journal::Call;
use crate::model::Api;
use crate::world::{Shared, World};
use crate::{clock, cloudfront, iam, lambda, logs, s3, scheduler, ssm, sts, tagging};

pub async fn call(shared: &Arc<Shared>, mut request: Request) -> Result<Reply, Dropped> {
    let service;
    (service, request.caller) = signature::identify(&request);
    let service = match service {
        Ok(service) => service,
        Err(name) => return Ok(unknown_service(&name, &request)),
    };
    let mut entry = log_entry(&shared.world(), service, &request);
    let operation = match route(service, &request) {
        Ok(operation) => operation,
        Err(error) => return Ok(finish(shared, entry, service, &request, Err(error))),
    };
    let fault = shared.world().faults.draw(service, &operation, &request);
    let kind = fault.as_ref().map(|fault| fault.kind);
    (entry.operation, entry.write, entry.fault) = (operation.name.into(), operation.write, kind);
    let result = match kind {
        Some(FaultKind::DropBefore) => {
            shared.world().journal.call(entry);
            return Err(Dropped);
        }
        Some(FaultKind::Throttle) => Err(ApiError::throttled(service)),
        Some(FaultKind::Error) => Err(ApiError::internal(service)),
        Some(FaultKind::Deny) => Err(denied(service, &operation, &request)),
        _ => run(shared, service, &operation, &request, kind).await,
    };
    let reply = finish(shared, entry, service, &request, result);
    match kind {
        Some(FaultKind::DropAfter) => Err(Dropped),
        Some(FaultKind::ErrorAfter) => Ok(ApiError::internal(service).reply(service, &request.id)),
        Some(FaultKind::Slow) => {
            let seconds = fault.and_then(|fault| fault.seconds).unwrap_or(1.0);
            tokio::time::sleep(Duration::try_from_secs_f64(seconds).unwrap_or_default()).await;
            Ok(reply)
        }
        _ => Ok(reply),
    }
}

fn route(service: Service, request: &Request) -> ApiResult<Operation> {
    match service {
        Service::CloudFront => cloudfront::route(request),
        Service::KeyValueStore => cloudfront::route_key_value_store(request),
        Service::S3 => s3::route(request),
        _ => model(service)?.route(request),
    }
}

fn model(service: Service) -> ApiResult<&'static Api> {
    match service {
        Service::Iam => Ok(&iam::API),
        Service::Lambda => Ok(&lambda::API),
        Service::Logs => Ok(&logs::API),
        Service::Scheduler => Ok(&scheduler::API),
        Service::Ssm => Ok(&ssm::API),
        Service::Sts => Ok(&sts::API),
        Service::Tagging => Ok(&tagging::API),
        _ => Err(ApiError::not_simulated(service.name())),
    }
}

fn admit(world: &mut World, service: Service, operation: &Operation, request: &Request) -> bool {
    match service {
        Service::CloudFront => cloudfront::admit(world, operation, &request.caller),
        Service::Lambda => lambda::admit(world, operation, &request.caller),
        _ => true,
    }
}

async fn run(
    shared: &Arc<Shared>,
    service: Service,
    operation: &Operation,
    request: &Request,
    fault: Option<FaultKind>,
) -> ApiResult<Reply> {
    if !admit(&mut shared.world(), service, operation, request) {
        return Err(ApiError::throttled(service));
    }
    check_size(service, operation, request)?;
    let _claim = match service {
        Service::Lambda => begin_lambda_call(shared, operation, request).await?,
        _ => None,
    };
    let reply = match operation.handler {
        Handler::Unlocked(handler) => handler(Arc::clone(shared), request.clone()).await?,
        Handler::Locked(handler) => locked(shared, service, operation, fault, |world| {
            handler(world, request)
        })?,
        Handler::Modelled(action) => {
            let api = model(service)?;
            let input = api.decode(operation.name, request)?;
            let output = locked(shared, service, operation, fault, |world| {
                action(world, &input)
            })?;
            api.encode(operation.name, request, output)
        }
    };
    if service == Service::Lambda && lambda::may_start_warm_up(operation) {
        // A task of its own, since a client that hangs up must not leave a warm-up undecided.
        let _ = tokio::spawn(lambda::run_init_code(Arc::clone(shared))).await;
    }
    Ok(reply)
}

fn check_size(service: Service, operation: &Operation, request: &Request) -> ApiResult<()> {
    let (limit, code, name) = match (service, operation.name) {
        (Service::S3, _) => return Ok(()),
        (Service::Lambda, "Invoke") => (6_291_456, "RequestTooLargeException", "InvokeFunction"),
        (Service::Lambda, name) => (70_167_211, "RequestEntityTooLargeException", name),
        // Room for the largest of the other requests, 3 MB of keys with their escapes.
        (_, name) => (8 << 20, "RequestEntityTooLargeException", name),
    };
    if request.body.len() < limit {
        return Ok(());
    }
    let message = format!("Request must be smaller than {limit} bytes for the {name} operation");
    Err(ApiError::new(413, code, message))
}

async fn begin_lambda_call<'a>(
    shared: &'a Shared,
    operation: &Operation,
    request: &Request,
) -> ApiResult<Option<Claim<'a>>> {
    let Some((function, duration)) = lambda::exclusive(&shared.world(), operation, request) else {
        return Ok(None);
    };
    let claim = shared
        .claims
        .take(function)
        .ok_or_else(lambda::concurrent_update)?;
    tokio::time::sleep(duration).await;
    Ok(Some(claim))
}

/// Runs a handler on the world, or, for a read that lags, on the world as it was.
fn locked<T>(
    shared: &Shared,
    service: Service,
    operation: &Operation,
    fault: Option<FaultKind>,
    handler: impl FnOnce(&mut World) -> ApiResult<T>,
) -> ApiResult<T> {
    let world = &mut shared.world();
    if operation.write {
        let before = lag::take(world, service);
        let output = handler(world)?;
        if let Some(before) = before {
            lag::keep(world, service, before);
        }
        return Ok(output);
    }
    let stale = match fault {
        Some(FaultKind::Stale) => lag::before_last_write(world, service),
        _ => lag::lagging(world, service),
    };
    let Some(mut stale) = stale else {
        return handler(world);
    };
    stale.swap(world);
    let result = handler(world);
    stale.swap(world);
    result
}

fn finish(
    shared: &Shared,
    mut entry: Call,
    service: Service,
    request: &Request,
    result: ApiResult<Reply>,
) -> Reply {
    let reply = result.unwrap_or_else(|error| {
        entry.error = Some(error.code.into());
        error.reply(service, &request.id)
    });
    entry.status = reply.status.as_u16();
    shared.world().journal.call(entry);
    reply.header(
        if service == Service::S3 {
            "x-amz-request-id"
        } else {
            "x-amzn-requestid"
        },
        &request.id,
    )
}

fn log_entry(world: &World, service: Service, request: &Request) -> Call {
    let mut path = decode(&request.path);
    let public = request
        .query
        .split('&')
        .filter(|pair| !pair.is_empty() && !pair.starts_with("X-Amz-"));
    for (index, pair) in public.enumerate() {
        path.push(if index == 0 { '?' } else { '&' });
        path.push_str(&decode(pair));
    }
    Call {
        time: world.now.epoch_seconds(),
        real_time: clock::real_time(),
        service: service.name().into(),
        operation: "Unknown".into(),
        write: false,
        account: request.caller.account.clone(),
        region: request.caller.region.clone(),
        access_key: request.caller.access_key.clone(),
        user_agent: request.header("user-agent").unwrap_or_default().into(),
        path,
        status: 0,
        error: None,
        fault: None,
    }
}

fn denied(service: Service, operation: &Operation, request: &Request) -> ApiError {
    let action = format!("{}:{}", service.name(), operation.name);
    let user = format!(
        "arn:{}:iam::{}:root",
        request.caller.partition(),
        request.caller.account
    );
    ApiError::denied(
        service,
        format!(
            "User: {user} is not authorized to perform: {action} because no identity-based policy allows the {action} action"
        ),
    )
}

/// Answers in the protocol that the request seems to speak, so that its SDK shows the message.
fn unknown_service(name: &str, request: &Request) -> Reply {
    let content_type = request.header("content-type").unwrap_or_default();
    let like = if content_type.contains("x-www-form-urlencoded") || content_type.contains("xml") {
        Service::Iam
    } else if request.header("x-amz-target").is_some() {
        Service::Logs
    } else {
        Service::Scheduler
    };
    ApiError::not_simulated(&format!("the service {name:?}")).reply(like, &request.id)
}
