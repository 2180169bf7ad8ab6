//! How long a response stays in the cache.

use super::headers;
use crate::api::{Reply, Request};
use crate::clock::Time;
use crate::protocol::Xml;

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
}
