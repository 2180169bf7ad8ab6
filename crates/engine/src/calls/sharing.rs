//! What the resources of one process share: locks, and recent reads.
//!
//! Each provider alias is a process of its own, so a lock spares retries and never replaces them.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedMutexGuard;
use tokio::time::Instant;

use crate::context::Context;
use crate::error::{Error, Result};

impl Context {
    /// Serialises the writers of one object. `key` must not depend on how the user spelt its name.
    pub async fn lock(&self, key: &str) -> Result<OwnedMutexGuard<()>> {
        if let Some(guard) = self.try_lock(key) {
            return Ok(guard);
        }
        let lock = self.session.memory.locks.entry(key);
        let locked = self
            .session
            .stop
            .run_until_cancelled(lock.lock_owned())
            .await;
        locked.ok_or_else(|| Error::stopped(format!("Stopped waiting for another write to {key}.")))
    }

    /// As [`Self::lock`], for a name that each region has for itself.
    pub async fn lock_regional(&self, name: &str) -> Result<OwnedMutexGuard<()>> {
        self.lock(&format!("{name} in {}", self.region())).await
    }

    pub fn try_lock(&self, key: &str) -> Option<OwnedMutexGuard<()>> {
        self.session.memory.locks.entry(key).try_lock_owned().ok()
    }

    /// The result of a read under `key` that began at `since` or later. It runs `read` only if nobody else has.
    pub async fn shared<T: Send + Sync + 'static>(
        &self,
        key: &str,
        since: Instant,
        read: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let mut slot = self.session.memory.recent.entry(key).lock_owned().await;
        let recent = slot.as_ref().filter(|(began, _)| *began >= since);
        if let Some(result) = recent.and_then(|(_, result)| Arc::clone(result).downcast().ok()) {
            return Ok(result);
        }
        let began = Instant::now();
        let result = Arc::new(read.await?);
        *slot = Some((began, result.clone()));
        Ok(result)
    }

    /// As [`Self::shared`], for a plan or a refresh, where a read from the last minute will do.
    pub async fn recent<T: Send + Sync + 'static>(
        &self,
        key: &str,
        read: impl Future<Output = Result<T>>,
    ) -> Result<Arc<T>> {
        let now = Instant::now();
        let since = now.checked_sub(Duration::from_secs(60)).unwrap_or(now);
        self.shared(key, since, read).await
    }

    /// Leaves a fact for another resource in this process. One under another provider alias never sees it.
    pub async fn remember<T: Send + Sync + 'static>(&self, key: &str, fact: T) {
        *self.session.memory.recent.entry(key).lock().await =
            Some((Instant::now(), Arc::new(fact)));
    }

    pub async fn recall<T: Send + Sync + 'static>(&self, key: &str) -> Option<Arc<T>> {
        let (_, fact) = self.session.memory.recent.entry(key).lock().await.clone()?;
        fact.downcast().ok()
    }
}
