//! The one way in for an API call, whatever its service: find the operation, apply faults and
//! limits, read the request, authorize it, run it, log it.

mod authorization;
mod claims;
mod faults;
mod forward;
mod signature;
mod stale;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use claims::Claims;
use faults::Faults;
use stale::Versions;

pub use authorization::least_policy;
pub use faults::Fault;
pub use signature::{identify, is_signed};

use crate::api::{Reply, Request, decode};
use crate::clock;
use crate::error::{ApiError, ApiResult};
use crate::journal::{Call, FaultKind};
use crate::protocol::{Dialect, Input, Output};
use crate::services::{Handler, Operation, Registered, Shared, World};

/// Its locks are taken after the world's, in the order of these fields.
pub struct Gate {
    pub shared: Arc<Shared>,
    versions: Mutex<Versions>,
    faults: Mutex<Faults>,
    claims: Claims,
    emulator: Option<http::Uri>,
}

/// The connection is to close with no reply.
#[derive(Debug, thiserror::Error)]
#[error("the connection was dropped")]
pub struct Dropped;

/// A call that has found its operation.
struct Passage<'a> {
    service: &'static Registered,
    operation: &'static Operation,
    dialect: Dialect,
    request: &'a Request,
    /// The fault that hits it, for as long as that may take effect.
    fault: Option<FaultKind>,
}

impl Gate {
    pub fn new(shared: Shared, seed: u64, emulator: Option<http::Uri>) -> Self {
        Self {
            shared: Arc::new(shared),
            versions: Mutex::default(),
            faults: Mutex::new(Faults::new(seed)),
            claims: Claims::default(),
            emulator,
        }
    }

    pub fn faults(&self) -> MutexGuard<'_, Faults> {
        lock(&self.faults)
    }

    pub async fn call(&self, mut request: Request) -> Result<Reply, Dropped> {
        let service;
        (service, request.caller) = identify(&request);
        let service = match service {
            Ok(service) => service,
            Err(name) => return Ok(forward::answer(self.emulator.as_ref(), &name, &request).await),
        };
        let (request, dialect) = (&request, service.own_dialect());
        let mut entry = log_entry(&self.shared.world(), service, request);
        let name = (service.model).operation_name(request, &service.path(request));
        let Some(operation) = name.as_ref().and_then(|name| service.operation(name)) else {
            entry.operation = name.clone().unwrap_or_else(|| "Unknown".into());
            let name = name.unwrap_or_else(|| format!("{} {}", request.method, request.path));
            let refusal = ApiError::not_simulated(&format!("{}:{name}", service.name()));
            return Ok(self.finish(entry, &dialect, request, Err(refusal)));
        };
        let hit = self.faults().draw(service.name(), operation, request);
        let fault = hit.as_ref().map(|hit| hit.kind);
        (entry.operation, entry.write, entry.fault) =
            (operation.name.into(), operation.write, fault);
        let mut passage = Passage {
            service,
            operation,
            dialect,
            request,
            fault,
        };
        let result = match fault {
            Some(FaultKind::DropBefore) => {
                self.shared.world().journal.call(entry);
                return Err(Dropped);
            }
            Some(FaultKind::Throttle) => Err(dialect.throttle()),
            Some(FaultKind::Error) => Err(dialect.fail()),
            Some(FaultKind::Deny) => Err(passage.denial()),
            Some(FaultKind::Disabled) => Err(dialect.disown()),
            _ => match hit.as_ref().and_then(|hit| hit.passing) {
                Some(it) => Err(ApiError::new(it.error.0, it.error.1, it.message)),
                None => self.run(&mut passage).await,
            },
        };
        entry.fault = passage.fault;
        if let Some(hit) = hit.as_ref().filter(|_| passage.fault.is_none()) {
            self.faults().missed(hit);
        }
        let result = result.map(|output| service.model.encode(operation.name, &request.id, output));
        let reply = self.finish(entry, &dialect, request, result);
        match hit.map(|hit| (hit.kind, hit)) {
            Some((FaultKind::DropAfter, _)) => Err(Dropped),
            Some((FaultKind::ErrorAfter, _)) => {
                Ok(dialect.error_reply(&dialect.fail(), &request.id))
            }
            Some((FaultKind::Slow, mut hit)) => {
                let delay = Duration::try_from_secs_f64(hit.delay).unwrap_or_default();
                let _ = tokio::time::timeout(delay, hit.cleared.changed()).await;
                Ok(reply)
            }
            _ => Ok(reply),
        }
    }

    async fn run(&self, passage: &mut Passage<'_>) -> ApiResult<Output> {
        let (service, operation, shared) = (passage.service, passage.operation, &self.shared);
        let forced = passage
            .fault
            .take_if(|it| *it == FaultKind::Stale)
            .is_some();
        let input = self.admit(passage)?;
        let exclusive = service.exclusive(&shared.world(), &input);
        let mut _claim = None;
        if let Some(exclusive) = exclusive {
            _claim = Some(self.claims.take(&exclusive.arn).ok_or(exclusive.refusal)?);
            tokio::time::sleep(exclusive.duration).await;
        }
        let output = match operation.handler {
            Handler::Unlocked(handler) => handler(Arc::clone(shared), input).await,
            Handler::Whole(handler) => self.locked(passage, forced, |world| handler(world, &input)),
            Handler::Fields(handler) => self.locked(passage, forced, |world| {
                handler(world, &input).map(Output::from)
            }),
        }?;
        if let Some(work) = service.afterwards(shared, operation) {
            // A task of its own, since a client that hangs up must not leave it half done.
            let _ = tokio::spawn(work).await;
        }
        Ok(output)
    }

    /// The request's fields, if it is within every limit, fits the model and is allowed.
    fn admit(&self, passage: &Passage) -> ApiResult<Input> {
        let Passage {
            service,
            operation,
            dialect,
            request,
            ..
        } = *passage;
        let mut world = self.shared.world();
        let rate = service.rate(&world.settings, operation, &request.caller);
        if rate.is_some_and(|rate| !world.admit(rate)) {
            return Err(dialect.throttle());
        }
        drop(world);
        service.check_size(operation.name, request.body.len())?;
        let path = service.path(request);
        let input = (service.model).decode(operation.name, request, &path, dialect.reading);
        let mut input = input.map_err(|flaw| dialect.refuse(flaw))?;
        input.withheld = self.faults().always_denied(service.name());
        let world = &mut self.shared.world();
        authorization::check(world, passage, &mut input)?;
        service.check(world, &input)?;
        Ok(input)
    }

    fn finish(
        &self,
        mut entry: Call,
        dialect: &Dialect,
        request: &Request,
        result: ApiResult<Reply>,
    ) -> Reply {
        let reply = result.unwrap_or_else(|error| {
            entry.error = Some(error.code.into());
            dialect.error_reply(&error, &request.id)
        });
        entry.status = reply.status.as_u16();
        self.shared.world().journal.call(entry);
        reply.header(dialect.request_id_header, &request.id)
    }
}

impl Passage<'_> {
    fn denial(&self) -> ApiError {
        let action = format!("{}:{}", self.service.name(), self.operation.name);
        let caller = &self.request.caller;
        let user = format!("arn:{}:iam::{}:root", caller.partition(), caller.account);
        self.dialect.deny(format!(
            "User: {user} is not authorized to perform: {action} because no identity-based policy allows the {action} action"
        ))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn log_entry(world: &World, service: &Registered, request: &Request) -> Call {
    let mut path = decode(&request.path);
    let pairs = request.query.split('&');
    let public = pairs.filter(|pair| !pair.is_empty() && !pair.starts_with("X-Amz-"));
    for (index, pair) in public.enumerate() {
        path.push(if index == 0 { '?' } else { '&' });
        path.push_str(&decode(pair));
    }
    Call {
        time: world.now.epoch_seconds(),
        real_time: clock::real_time(),
        service: service.name().into(),
        account: request.caller.account.clone(),
        region: request.caller.region.clone(),
        access_key: request.caller.access_key.clone(),
        user_agent: request.header("user-agent").unwrap_or_default().into(),
        path,
        ..Call::default()
    }
}
