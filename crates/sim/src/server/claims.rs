//! Objects that a call is writing right now, so that a second call can be refused as concurrent.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct Claims(Mutex<BTreeSet<String>>);

/// Ends when dropped, so also when the client hangs up.
pub struct Claim<'a> {
    claims: &'a Claims,
    arn: String,
}

impl Claims {
    pub fn take(&self, arn: String) -> Option<Claim<'_>> {
        let free = self.held().insert(arn.clone());
        free.then(|| Claim { claims: self, arn })
    }

    fn held(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.claims.held().remove(&self.arn);
    }
}
