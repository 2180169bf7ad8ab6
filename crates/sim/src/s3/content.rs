//! An upload's body: `aws-chunked` framing, and checksums.

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use crc::{CRC_32_ISCSI, CRC_32_ISO_HDLC, CRC_64_NVME, Crc};
use md5::{Digest, Md5};

use crate::api::{Reply, Request};
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;

/// S3 adds this one to an object that comes with no checksum.
pub const DEFAULT_ALGORITHM: &str = "crc64nvme";
const PREFIX: &str = "x-amz-checksum-";

#[derive(Clone)]
pub struct Checksum {
    /// In lower case.
    pub algorithm: String,
    pub digest: Vec<u8>,
    /// For a checksum of the checksums of this many parts.
    pub parts: Option<usize>,
}

impl Checksum {
    pub fn of(algorithm: &str, bytes: &[u8]) -> ApiResult<Self> {
        let algorithm = algorithm.to_ascii_lowercase();
        let digest = match algorithm.as_str() {
            "crc32" => Crc::<u32>::new(&CRC_32_ISO_HDLC)
                .checksum(bytes)
                .to_be_bytes()
                .into(),
            "crc32c" => Crc::<u32>::new(&CRC_32_ISCSI)
                .checksum(bytes)
                .to_be_bytes()
                .into(),
            "crc64nvme" => Crc::<u64>::new(&CRC_64_NVME)
                .checksum(bytes)
                .to_be_bytes()
                .into(),
            "sha1" => digest(&SHA1_FOR_LEGACY_USE_ONLY, bytes).as_ref().into(),
            "sha256" => sha256(bytes).as_ref().into(),
            _ => {
                return Err(ApiError::not_simulated(&format!(
                    "the checksum {algorithm}"
                )));
            }
        };
        Ok(Self {
            algorithm,
            digest,
            parts: None,
        })
    }

    pub fn text(&self) -> String {
        let count = self.parts.map(|parts| format!("-{parts}"));
        BASE64_STANDARD.encode(&self.digest) + &count.unwrap_or_default()
    }

    pub fn kind(&self) -> &'static str {
        self.parts.map_or("FULL_OBJECT", |_| "COMPOSITE")
    }

    pub fn add_to(&self, reply: Reply) -> Reply {
        let reply = reply.header(&format!("{PREFIX}{}", self.algorithm), &self.text());
        reply.header("x-amz-checksum-type", self.kind())
    }
}

pub fn is_checksum(header: &str) -> bool {
    algorithm_in(header).is_some()
}

/// The content, and its checksum, which must match any that was sent.
pub fn read(request: &Request) -> ApiResult<(Bytes, Checksum)> {
    let (content, trailer) = match request.header("x-amz-decoded-content-length") {
        Some(length) => (unchunk(&request.body))
            .filter(|(content, _)| length.parse() == Ok(content.len()))
            .ok_or_else(|| {
                ApiError::new(
                    400,
                    "IncompleteBody",
                    "The request body terminated unexpectedly",
                )
            })?,
        None => (request.body.clone(), ""),
    };
    let headers = (request.headers.keys())
        .filter_map(|name| Some((name.as_str(), request.header(name.as_str())?)));
    let sent = (headers.chain(trailer.lines().filter_map(|line| line.split_once(':'))))
        .find_map(|(name, value)| Some((algorithm_in(name)?, value.trim())));
    let checksum = Checksum::of(
        sent.map_or(DEFAULT_ALGORITHM, |(algorithm, _)| algorithm),
        &content,
    )?;
    let wrong_md5 = |sent| sent != BASE64_STANDARD.encode(md5(&content));
    if sent.is_some_and(|(_, value)| value != checksum.text())
        || request.header("content-md5").is_some_and(wrong_md5)
    {
        let message = "The checksum you specified did not match the calculated checksum.";
        return Err(ApiError::new(400, "BadDigest", message));
    }
    Ok((content, checksum))
}

pub fn md5(bytes: &[u8]) -> Vec<u8> {
    Md5::digest(bytes).to_vec()
}

pub fn md5_hex(bytes: &[u8]) -> String {
    hex::encode(md5(bytes))
}

fn algorithm_in(header: &str) -> Option<&str> {
    header
        .strip_prefix(PREFIX)
        .filter(|it| !matches!(*it, "algorithm" | "mode" | "type"))
}

/// The chunks joined, and the trailer.
fn unchunk(mut rest: &[u8]) -> Option<(Bytes, &str)> {
    let mut content = Vec::new();
    loop {
        let (line, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
        let size = std::str::from_utf8(line).ok()?.split(';').next()?.trim();
        match usize::from_str_radix(size, 16).ok()? {
            0 => return Some((content.into(), std::str::from_utf8(after).ok()?)),
            size => {
                let (chunk, after) = after.split_at_checked(size)?;
                content.extend_from_slice(chunk);
                rest = after.strip_prefix(b"\r\n")?;
            }
        }
    }
}
