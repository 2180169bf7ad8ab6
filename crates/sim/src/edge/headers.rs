//! The headers that edge functions may not see, or may not change.

use http::{HeaderMap, HeaderName, HeaderValue};

pub use crate::services::cloudfront::distribution::is_forbidden_header as is_forbidden;

use super::Stage;
use crate::api::Reply;

const MAX_HEADERS: usize = 1000;

/// Checks the headers that a function returned against those that it was given.
pub fn check_changes(stage: Stage, given: &HeaderMap, returned: &HeaderMap) -> Result<(), String> {
    check_generated(returned)?;
    let own: &[&str] = match stage {
        Stage::ViewerRequest => &["host", "content-length"],
        Stage::OriginRequest => &[
            "accept-encoding",
            "content-length",
            "if-modified-since",
            "if-none-match",
            "if-range",
            "if-unmodified-since",
        ],
        Stage::OriginResponse => &[],
        Stage::ViewerResponse => &["content-encoding", "content-length", "warning"],
    };
    let mut read_only = own.iter().chain(&["transfer-encoding", "via"]);
    match read_only.find(|name| given.get_all(**name) != returned.get_all(**name)) {
        Some(name) => Err(format!(
            "it adds, deletes or changes the read-only header {name}"
        )),
        None => Ok(()),
    }
}

/// Checks the headers of a response that a function made itself.
pub fn check_generated(headers: &HeaderMap) -> Result<(), String> {
    match headers.keys().find(|name| is_forbidden(name.as_str())) {
        Some(name) => Err(format!("it adds the forbidden header {name}")),
        None => Ok(()),
    }
}

/// Checks the size of a response whose body a function made.
pub fn check_size(stage: Stage, reply: &Reply) -> Result<(), String> {
    match size(&reply.headers) + reply.body.len() {
        size if size > stage.size_limit() => Err(format!(
            "the response has {size} bytes, and may have {}",
            stage.size_limit()
        )),
        _ => Ok(()),
    }
}

/// Adds a value, unless HTTP cannot carry it.
pub fn append(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), String> {
    let parsed = HeaderName::try_from(name)
        .ok()
        .zip(HeaderValue::from_bytes(value.as_bytes()).ok());
    let (name, value) = parsed
        .ok_or_else(|| format!("the header {name:?} has a name or value that HTTP cannot carry"))?;
    if headers.len() >= MAX_HEADERS {
        return Err(format!("it has more than {MAX_HEADERS} headers"));
    }
    headers.append(name, value);
    Ok(())
}

/// Replaces a header's values. One that HTTP cannot carry is left out.
pub fn set(headers: &mut HeaderMap, name: &str, value: &str) {
    headers.remove(name);
    let _ = append(headers, name, value);
}

pub fn values(headers: &HeaderMap, name: &str) -> Vec<String> {
    let values = headers.get_all(name).into_iter();
    values
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        .collect()
}

pub fn filtered(headers: &HeaderMap, keep: impl Fn(&str) -> bool) -> HeaderMap {
    let kept = headers.iter().filter(|(name, _)| keep(name.as_str()));
    kept.map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}

/// The `name=value` pairs of a request's cookies.
pub fn cookies(headers: &HeaderMap) -> Vec<String> {
    let joined = values(headers, "cookie").join(";");
    joined
        .split(';')
        .map(str::trim)
        .filter(|pair| !pair.is_empty())
        .map(Into::into)
        .collect()
}

/// `x-forwarded-for` as `X-Forwarded-For`.
pub fn title_case(name: &str) -> String {
    let previous = std::iter::once('-').chain(name.chars());
    let letters = name.chars().zip(previous);
    letters
        .map(|(letter, previous)| {
            if previous == '-' {
                letter.to_ascii_uppercase()
            } else {
                letter
            }
        })
        .collect()
}

/// The bytes of all names and values.
pub fn size(headers: &HeaderMap) -> usize {
    headers
        .iter()
        .map(|(name, value)| name.as_str().len() + value.len())
        .sum()
}
