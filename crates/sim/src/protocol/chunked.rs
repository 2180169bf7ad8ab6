//! The `aws-chunked` framing of an upload, whose checksum follows it as a trailer.

use http::{HeaderName, HeaderValue};

use super::{Flaw, FlawKind};
use crate::api::Request;

/// The request as it would be without the framing: trailers are headers.
pub fn unframed(request: &Request) -> Result<Request, Flaw> {
    let mut plain = request.clone();
    let Some(length) = request.header("x-amz-decoded-content-length") else {
        return Ok(plain);
    };
    let (content, trailer) = (join(&request.body))
        .filter(|(content, _)| length.parse() == Ok(content.len()))
        .ok_or_else(|| FlawKind::Truncated.of("The request body terminated unexpectedly"))?;
    plain.body = content.into();
    let codings = request.header("content-encoding").unwrap_or_default();
    let codings = Vec::from_iter(codings.split(',').filter(|it| it.trim() != "aws-chunked"));
    let codings = codings.join(",");
    let trailers = trailer.lines().filter_map(|line| line.split_once(':'));
    for (name, value) in trailers.chain([("content-encoding", &*codings)]) {
        if let (Ok(name), Ok(value)) = (
            HeaderName::try_from(name),
            HeaderValue::try_from(value.trim()),
        ) {
            plain.headers.insert(name, value);
        }
    }
    Ok(plain)
}

/// The chunks joined, and the trailer.
fn join(mut rest: &[u8]) -> Option<(Vec<u8>, &str)> {
    let mut content = Vec::new();
    loop {
        let (line, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
        let size = std::str::from_utf8(line).ok()?.split(';').next()?.trim();
        match usize::from_str_radix(size, 16).ok()? {
            0 => return Some((content, std::str::from_utf8(after).ok()?)),
            size => {
                let (chunk, after) = after.split_at_checked(size)?;
                content.extend_from_slice(chunk);
                rest = after.strip_prefix(b"\r\n")?;
            }
        }
    }
}
