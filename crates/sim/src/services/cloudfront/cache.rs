//! What the edge holds between requests, of which an invalidation drops a part.

use std::collections::HashMap;

use super::invalidation::Invalidation;
use crate::api::Reply;
use crate::clock::Time;

const CAPACITY: usize = 64 << 20;
/// What an entry costs besides its body, so that empty ones are bounded too.
const OVERHEAD: usize = 16 << 10;

#[derive(Default)]
pub struct Edge {
    pub cache: Cache,
    /// How many requests a continuous deployment policy has weighed.
    pub weighed: u64,
}

#[derive(Default)]
pub struct Cache {
    entries: HashMap<Key, Entry>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    /// The ARN of a distribution or tenant.
    pub owner: String,
    /// The path, and the part of the query that counts.
    pub target: String,
    /// The method, headers and cookies that count.
    pub variant: Vec<String>,
}

/// What came from the origin's side.
#[derive(Clone)]
pub struct Answer {
    pub reply: Reply,
    /// Whether the origin answered 400 or above, whatever the reply has become since.
    pub is_error: bool,
}

impl Cache {
    pub fn get(&self, key: &Key, now: Time) -> Option<Answer> {
        let entry = self.entries.get(key).filter(|entry| now < entry.expires)?;
        let age = now.since(entry.stored).floor().to_string();
        Some(Answer {
            reply: entry.answer.reply.clone().header("age", &age),
            ..entry.answer
        })
    }

    /// When it is full, the entries nearest their end go first.
    pub fn put(&mut self, key: Key, answer: Answer, tags: Vec<String>, now: Time, ttl: i64) {
        self.entries.insert(
            key,
            Entry {
                answer,
                tags,
                stored: now,
                expires: now.after(ttl as f64),
            },
        );
        while self
            .entries
            .values()
            .map(|entry| entry.answer.reply.body.len() + OVERHEAD)
            .sum::<usize>()
            > CAPACITY
        {
            let soonest = self.entries.iter().min_by_key(|(_, entry)| entry.expires);
            let Some(key) = soonest.map(|(key, _)| key.clone()) else {
                break;
            };
            self.entries.remove(&key);
        }
    }

    pub fn invalidate(&mut self, owner: &str, invalidation: &Invalidation) {
        let is_named = invalidation.matcher();
        self.entries
            .retain(|key, entry| key.owner != owner || !is_named(&key.target, &entry.tags));
    }
}

impl Answer {
    pub fn of(reply: Reply) -> Self {
        Self {
            is_error: reply.status.as_u16() >= 400,
            reply,
        }
    }
}

struct Entry {
    answer: Answer,
    tags: Vec<String>,
    stored: Time,
    expires: Time,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_drops_what_ends_soonest() {
        let key = |ttl: i64| Key {
            owner: String::new(),
            target: ttl.to_string(),
            variant: Vec::new(),
        };
        let answer = Answer::of(Reply::new(200).body("a/b", vec![0; CAPACITY / 3]));
        let (mut cache, now) = (Cache::default(), Time::default());
        for ttl in [20, 10, 30] {
            cache.put(key(ttl), answer.clone(), Vec::new(), now, ttl);
        }
        assert_eq!(
            [10, 20, 30].map(|ttl| cache.get(&key(ttl), now).is_some()),
            [false, true, true]
        );
    }
}
