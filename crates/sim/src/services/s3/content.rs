//! An upload's checksums.

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use crc::{CRC_32_ISCSI, CRC_32_ISO_HDLC, CRC_64_NVME, Crc};
use md5::{Digest, Md5};
use serde_json::{Value, json};

use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::Input;

/// S3 adds this one to an object that comes with no checksum.
pub const DEFAULT_ALGORITHM: &str = "crc64nvme";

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

    /// As the fields of a reply.
    pub fn fields(&self) -> Value {
        let name = format!("Checksum{}", self.algorithm.to_uppercase());
        json!({name: self.text(), "ChecksumType": self.kind()})
    }
}

/// The content, and its checksum, which must match any that was sent.
pub fn read(input: &Input) -> ApiResult<(Bytes, Checksum)> {
    let content = input.payload.clone();
    let fields = input.fields.as_object().into_iter().flatten();
    let sent = fields
        .filter_map(|(name, value)| Some((name.strip_prefix("Checksum")?, value.as_str()?)))
        .find(|(algorithm, _)| !matches!(*algorithm, "Algorithm" | "Type"));
    let checksum = Checksum::of(
        sent.map_or(DEFAULT_ALGORITHM, |(algorithm, _)| algorithm),
        &content,
    )?;
    let wrong_md5 = |sent| sent != BASE64_STANDARD.encode(md5(&content));
    if sent.is_some_and(|(_, value)| value != checksum.text())
        || input.optional("ContentMD5").is_some_and(wrong_md5)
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
