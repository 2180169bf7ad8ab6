//! Objects that a call is writing right now, so that a second call can be refused as concurrent.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::lock;

#[derive(Default)]
pub struct Claims(Mutex<BTreeSet<String>>);

/// Ends when dropped, so also when the client hangs up.
pub struct Claim<'a> {
    claims: &'a Claims,
    arn: String,
}

impl Claims {
    pub fn take(&self, arn: String) -> Option<Claim<'_>> {
        let free = lock(&self.0).insert(arn.clone());
        free.then(|| Claim { claims: self, arn })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.claims.0).remove(&self.arn);
    }
}
