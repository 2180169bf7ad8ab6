//! Rate limits, as token buckets on the simulated clock.

use std::collections::HashMap;

use crate::clock::Time;

#[derive(Default)]
pub struct Rates(HashMap<String, Bucket>);

struct Bucket {
    tokens: f64,
    filled: Time,
}

impl Rates {
    /// Takes a token from the bucket `key`, which holds `burst` and gains `rate` each second.
    pub fn admit(&mut self, key: String, rate: f64, burst: f64, now: Time) -> bool {
        let bucket = self.0.entry(key).or_insert(Bucket {
            tokens: burst,
            filled: now,
        });
        bucket.tokens = (bucket.tokens + now.since(bucket.filled) * rate).min(burst);
        bucket.filled = now;
        let admitted = bucket.tokens >= 1.0;
        if admitted {
            bucket.tokens -= 1.0;
        }
        admitted
    }
}
