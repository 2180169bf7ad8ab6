//! Rate limits, as token buckets on the simulated clock.

use std::collections::HashMap;

use crate::clock::Time;

#[derive(Default)]
pub struct Rates(HashMap<String, Bucket>);

/// A bucket that holds `burst` calls, and gains `per_second`.
pub struct Rate {
    pub key: String,
    pub per_second: f64,
    pub burst: f64,
}

struct Bucket {
    tokens: f64,
    filled: Time,
}

impl Rates {
    /// Takes a token from the bucket, if it has one.
    pub fn admit(
        &mut self,
        Rate {
            key,
            per_second,
            burst,
        }: Rate,
        now: Time,
    ) -> bool {
        let bucket = self.0.entry(key).or_insert(Bucket {
            tokens: burst,
            filled: now,
        });
        bucket.tokens = (bucket.tokens + now.since(bucket.filled) * per_second).min(burst);
        bucket.filled = now;
        let admitted = bucket.tokens >= 1.0;
        if admitted {
            bucket.tokens -= 1.0;
        }
        admitted
    }
}
