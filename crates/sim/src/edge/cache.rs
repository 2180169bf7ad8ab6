//! The edge's cache, and how long a response stays in it.

use std::collections::HashMap;

use super::headers;
use crate::api::{Reply, Request};
use crate::clock::Time;
use crate::cloudfront::invalidation::Invalidation;
use crate::cloudfront::xml::Xml;

const CAPACITY: usize = 64 << 20;
/// What an entry costs besides its body, so that empty ones are bounded too.
const OVERHEAD: usize = 16 << 10;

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

/// How many seconds a reply may be cached under a behavior's least, usual and most.
pub fn ttl(distribution: &Xml, [least, usual, most]: [i64; 3], reply: &Reply, now: Time) -> i64 {
    let asked = origin_ttl(reply, now);
    let status = reply.status.as_u16();
    let custom =
        error_response(distribution, status).and_then(|custom| custom.number("ErrorCachingMinTTL"));
    match (status, custom) {
        (200 | 203 | 204 | 300..=303 | 307 | 308, _) => asked.unwrap_or(usual).min(most).max(least),
        (416, _) => 0,
        (_, Some(floor)) => asked.unwrap_or(0).max(floor),
        (404 | 414 | 500..=504, None) => asked.unwrap_or(0).max(10),
        (400 | 403 | 405 | 412 | 415, None) => asked.unwrap_or(0),
        _ => 0,
    }
}

pub fn error_response(distribution: &Xml, status: u16) -> Option<&Xml> {
    let mut all = distribution.items("CustomErrorResponses").iter();
    all.find(|custom| custom.number("ErrorCode") == Some(status.into()))
}

/// The tags by which an invalidation can name a reply.
pub fn tags(distribution: &Xml, reply: &Reply) -> Vec<String> {
    let values = headers::values(
        &reply.headers,
        distribution.text("CacheTagConfig/HeaderName"),
    );
    values
        .iter()
        .flat_map(|value| value.split(','))
        .map(|tag| tag.trim().into())
        .collect()
}

/// Whether the viewer already has this reply.
pub fn is_unchanged(request: &Request, reply: &Reply) -> bool {
    let etag = reply.headers.get("etag");
    reply.status == 200 && etag.is_some() && request.headers.get("if-none-match") == etag
}

struct Entry {
    answer: Answer,
    tags: Vec<String>,
    stored: Time,
    expires: Time,
}

fn origin_ttl(reply: &Reply, now: Time) -> Option<i64> {
    let control = headers::values(&reply.headers, "cache-control")
        .join(",")
        .to_ascii_lowercase();
    let directives = || control.split(',').map(str::trim);
    if directives().any(|directive| matches!(directive, "no-cache" | "no-store" | "private")) {
        return Some(0);
    }
    let seconds = |prefix: &str| {
        directives().find_map(|directive| directive.strip_prefix(prefix)?.parse().ok())
    };
    seconds("s-maxage=")
        .or_else(|| seconds("max-age="))
        .or_else(|| {
            let expires = headers::values(&reply.headers, "expires").pop()?;
            let expires = jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(expires);
            Some(expires.map_or(0, |time| time.as_second() - now.epoch_seconds() as i64))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_origin_chooses_within_the_behaviors_bounds() {
        for (status, header, value, expected) in [
            (200, "other", "", 60),
            (200, "cache-control", "public, max-age=30", 30),
            (200, "cache-control", "max-age=30, S-MaxAge=40", 40),
            (200, "cache-control", "max-age=9999", 100),
            (200, "cache-control", "no-store, max-age=30", 5),
            (200, "expires", "Thu, 01 Jan 1970 00:01:10 GMT", 70),
            (200, "expires", "never", 5),
            (206, "other", "", 0),
            (404, "other", "", 10),
            (403, "other", "", 0),
            (403, "cache-control", "max-age=7", 7),
        ] {
            let reply = Reply::new(status).header(header, value);
            assert_eq!(
                ttl(&Xml::default(), [5, 60, 100], &reply, Time::default()),
                expected,
                "{status} {value}"
            );
        }
    }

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
