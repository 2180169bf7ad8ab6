//! How every type calls AWS: one retry policy, one waiter, one lock table.

mod optional;
mod retry;
mod sharing;
mod wait;

use std::future::Future;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

pub use optional::Namesake;
pub use wait::{Pace, Status};

use crate::context::Context;
use crate::error::{Error, Found, Result};
use crate::failure::{Failure, Operation};
use retry::Retries;

/// The future of an SDK request's `send()`.
pub trait Sending<T>:
    Future<Output = Result<T, SdkError<Self::Refusal, HttpResponse>>> + Send
{
    type Refusal: std::error::Error + ProvideErrorMetadata + Send + 'static;
}

impl<T, E, F> Sending<T> for F
where
    F: Future<Output = Result<T, SdkError<E, HttpResponse>>> + Send,
    E: std::error::Error + ProvideErrorMetadata + Send + 'static,
{
    type Refusal = E;
}

impl Context {
    /// Makes a call that is safe to repeat, and repeats it as the retry policy says.
    pub fn call<'a, T: Send + 'a, F: Sending<T> + 'a>(
        &'a self,
        send: impl Fn() -> F + Send + Sync + 'a,
    ) -> BoxFuture<'a, Result<T>> {
        let operation = Operation::of::<F::Refusal>(&self.session.services);
        let run = async move {
            let mut retries = Retries::new(self);
            loop {
                match self.attempt(operation, Box::pin(send())).await {
                    Ok(reply) => return Ok(reply),
                    Err(failure) => retries.pause(failure).await?,
                }
            }
        };
        run.boxed()
    }

    /// Makes a call that must take effect at most once.
    ///
    /// Whenever an attempt may have gone through unanswered, `recover` looks for what it made. It must
    /// never give someone else's object: know ours by a caller reference, or see that the name is free first.
    pub fn create<
        'a,
        T: Send + 'a,
        F: Sending<T> + 'a,
        R: Future<Output = Result<Option<T>>> + Send,
    >(
        &'a self,
        send: impl Fn() -> F + Send + Sync + 'a,
        recover: impl Fn() -> R + Send + Sync + 'a,
    ) -> BoxFuture<'a, Result<T>> {
        let operation = Operation::of::<F::Refusal>(&self.session.services);
        let run = async move {
            let mut retries = Retries::new(self);
            let mut in_doubt = false;
            let doubtful = |error: Error| {
                error.advise(format!(
                    "The reply to {operation} was lost, so the object may exist. \
                     If the next apply says that it does, import it."
                ))
            };
            loop {
                let failure = match self.attempt(operation, Box::pin(send())).await {
                    Ok(reply) => return Ok(reply),
                    Err(failure) => failure,
                };
                in_doubt |= failure.may_have_taken_effect();
                // One look may lag behind the write.
                for delay in retry::LOOKS.iter().filter(|_| in_doubt) {
                    tokio::time::sleep(*delay).await;
                    let found = recover().await.found().map_err(doubtful)?;
                    if let Some(made) = found.flatten() {
                        return Ok(made);
                    }
                }
                let paused = retries.pause(failure).await;
                paused.map_err(|error| if in_doubt { doubtful(error) } else { error })?;
            }
        };
        run.boxed()
    }

    /// Makes a call once, for one whose repetition would show, such as an invocation. Throttling is still retried.
    pub fn call_once<'a, T: Send + 'a, F: Sending<T> + 'a>(
        &'a self,
        send: impl Fn() -> F + Send + Sync + 'a,
    ) -> BoxFuture<'a, Result<T>> {
        let operation = Operation::of::<F::Refusal>(&self.session.services);
        let run = async move {
            let mut retries = Retries::new(self);
            loop {
                match self.attempt(operation, Box::pin(send())).await {
                    Ok(reply) => return Ok(reply),
                    Err(failure) if failure.may_have_taken_effect() => return Err(failure.into()),
                    Err(failure) => retries.pause(failure).await?,
                }
            }
        };
        run.boxed()
    }

    /// Runs a read followed by a conditional write, again for as long as another writer comes between them.
    pub async fn until_current<T, F: Future<Output = Result<T>>>(
        &self,
        read_and_write: impl Fn() -> F,
    ) -> Result<T> {
        let mut retries = Retries::new(self);
        loop {
            match read_and_write().await {
                Err(error) if error.is_stale() => retries.pause_for_rival(error).await?,
                outcome => return outcome,
            }
        }
    }

    /// Gathers every page. `page` takes the marker that the one before it gave.
    pub async fn pages<T, F: Future<Output = Result<(Vec<T>, Option<String>)>>>(
        &self,
        page: impl Fn(Option<String>) -> F,
    ) -> Result<Vec<T>> {
        let (mut all, mut marker) = (Vec::new(), None);
        loop {
            let (items, next) = page(marker.clone()).await?;
            all.extend(items);
            match next.filter(|next| !next.is_empty()) {
                None => return Ok(all),
                next if next == marker => return Err(Error::incomplete("a new page marker")),
                next => marker = next,
            }
        }
    }

    async fn attempt<T, F: Sending<T>>(
        &self,
        operation: Operation,
        sending: F,
    ) -> Result<T, Failure> {
        let pacing = &self.session.memory.pacing;
        let is_optional = optional::is_optional();
        let is_secondary = is_optional || self.progress().has_answer;
        let send = async {
            let _line = pacing.before_call(self.region(), operation).await;
            let outcome = (sending.await).map_err(|error| Failure::new(operation, &error));
            pacing.after_call(self.region(), operation, outcome.as_ref().err());
            outcome
        };
        let outcome = self.unless_spared(operation, send).await;
        self.progress().has_answer |= outcome.is_ok() && !is_optional;
        outcome.map_err(|mut failure| {
            (failure.is_secondary, failure.is_optional) = (is_secondary, is_optional);
            failure
        })
    }
}
