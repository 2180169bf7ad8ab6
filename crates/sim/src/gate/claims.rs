//! Objects that a call is writing right now, so that a second call can be refused as concurrent.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::lock;

#[derive(Default)]
pub struct Claims(Mutex<BTreeSet<String>>);

/// Ends when dropped, so also when the client hangs up.
pub struct Claim<'a> {
    claims: &'a Claims,
    arns: BTreeSet<String>,
}

impl Claims {
    /// All of the ARNs, which have spaces between them, or none.
    pub fn take(&self, arns: &str) -> Option<Claim<'_>> {
        let arns = BTreeSet::from_iter(arns.split(' ').map(String::from));
        let mut taken = lock(&self.0);
        taken.is_disjoint(&arns).then(|| {
            taken.extend(arns.clone());
            Claim { claims: self, arns }
        })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        lock(&self.claims.0).retain(|arn| !self.arns.contains(arn));
    }
}
