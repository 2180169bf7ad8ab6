//! The code of functions and layers: where it comes from, and its limits.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use serde_json::{Value, json};

use super::errors::invalid;
use super::owned;
use super::settings::STORAGE_LIMIT;
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::ids::sha256;
use crate::protocol::{Input, merge};
use crate::runtime::sandbox::Code;
use crate::services::{World, s3};

pub const MAX_UNZIPPED: u64 = 262_144_000;
/// For a zip in the request itself.
pub const MAX_ZIPPED: usize = 52_428_800;
const MAX_ENTRIES: usize = 500_000;

impl Code {
    /// Reads `ZipFile`, the `S3…` fields or `ImageUri`.
    pub fn read(world: &World, caller: &Caller, fields: &Value) -> ApiResult<Self> {
        let text = |name: &str| fields[name].as_str().filter(|text| !text.is_empty());
        let mut source = json!({});
        merge(
            &mut source,
            json!({"SourceKMSKeyArn": text("SourceKMSKeyArn")}),
        );
        let zip = match (
            text("ZipFile"),
            text("S3Bucket"),
            text("S3Key"),
            text("ImageUri"),
        ) {
            (Some(encoded), None, None, None) => uploaded(encoded)?,
            (None, Some(bucket), Some(key), None) => {
                let version = text("S3ObjectVersion");
                let (zip, version) = s3::fetch(world, caller, bucket, key, version).map_err(|error| {
                    invalid(format!(
                        "Error occurred while GetObject. S3 Error Code: {}. S3 Error Message: {}",
                        error.code, error.message
                    ))
                })?;
                if text("S3ObjectStorageMode") == Some("REFERENCE") {
                    source["ResolvedS3Object"] =
                        json!({"S3Bucket": bucket, "S3Key": key, "S3ObjectVersion": version});
                }
                zip
            }
            (None, None, None, Some(uri)) => return Self::image(uri, source),
            (None, None, None, None) => {
                return Err(invalid("Please provide a source for function code."));
            }
            _ => {
                return Err(invalid(
                    "Please do not provide other FunctionCode parameters when providing a ZipFile.",
                ));
            }
        };
        if stored(world, caller) + zip.len() as u64 > storage_limit(world) {
            return Err(ApiError::new(
                400,
                "CodeStorageExceededException",
                "Code storage limit exceeded.",
            ));
        }
        Ok(Self {
            sha256: BASE64_STANDARD.encode(sha256(&zip)),
            unzipped_size: declared_size(&zip)?,
            zip,
            source,
        })
    }

    pub fn is_image(&self) -> bool {
        self.source.get("ImageUri").is_some()
    }

    /// Where the zip can be downloaded.
    pub fn location(&self, input: &Input) -> String {
        format!("{}/_sim/code/{}", input.endpoint, self.file_name())
    }

    fn file_name(&self) -> String {
        self.sha256
            .replace('/', "_")
            .replace('+', "-")
            .replace('=', ".zip")
    }

    /// There is no registry here, so a tag's digest is made from its name.
    fn image(uri: &str, mut source: Value) -> ApiResult<Self> {
        let (registry, path) = (uri.split_once('/'))
            .filter(|(registry, _)| registry.contains(".dkr.ecr"))
            .ok_or_else(|| {
                invalid(format!(
                    "Source image {uri} is not valid. Provide a valid source image."
                ))
            })?;
        let digest = (path.split_once("@sha256:")).map_or_else(
            || hex::encode(sha256(uri.as_bytes())),
            |(_, digest)| digest.into(),
        );
        let repository = path.split([':', '@']).next().unwrap_or_default();
        source["ImageUri"] = uri.into();
        source["ResolvedImageUri"] = format!("{registry}/{repository}@sha256:{digest}").into();
        Ok(Self {
            sha256: digest,
            source,
            ..Self::default()
        })
    }
}

/// The zip behind a `Location`.
pub fn download(world: &World, file_name: &str) -> Option<Bytes> {
    let versions = world
        .lambda
        .functions
        .values()
        .flat_map(|it| it.versions.values());
    let layers = world.lambda.layers.values().map(|layer| &layer.code);
    let mut codes = versions
        .map(|version| &version.deployment.code)
        .chain(layers);
    Some(
        codes
            .find(|code| code.file_name() == file_name)?
            .zip
            .clone(),
    )
}

pub fn check_unzipped_size(size: u64) -> ApiResult<()> {
    match size < MAX_UNZIPPED {
        true => Ok(()),
        false => Err(invalid(format!(
            "Unzipped size must be smaller than {MAX_UNZIPPED} bytes"
        ))),
    }
}

/// The bytes that count against the region's storage limit.
pub fn stored(world: &World, caller: &Caller) -> u64 {
    let versions = owned(&world.lambda.functions, caller).flat_map(|(_, it)| it.versions.values());
    let layers = owned(&world.lambda.layers, caller).map(|(_, layer)| &layer.code);
    let codes = versions
        .map(|version| &version.deployment.code)
        .chain(layers);
    codes.map(|code| code.zip.len() as u64).sum()
}

pub fn storage_limit(world: &World) -> u64 {
    (world.settings.count(&STORAGE_LIMIT) as u64) << 20
}

fn uploaded(encoded: &str) -> ApiResult<Bytes> {
    let zip = BASE64_STANDARD.decode(encoded).map_err(|_| not_a_zip())?;
    if zip.len() > MAX_ZIPPED {
        let message = format!("Zipped size must be smaller than {MAX_ZIPPED} bytes");
        return Err(ApiError::new(
            413,
            "RequestEntityTooLargeException",
            message,
        ));
    }
    Ok(zip.into())
}

/// What the zip's directory claims. Unpacking holds it to that.
fn declared_size(zip: &[u8]) -> ApiResult<u64> {
    let mut archive = zip::ZipArchive::new(Cursor::new(zip)).map_err(|_| not_a_zip())?;
    if archive.is_empty() {
        return Err(invalid("Uploaded file must be a non-empty zip"));
    }
    if archive.len() > MAX_ENTRIES {
        return Err(not_a_zip());
    }
    let mut size = 0u64;
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|_| not_a_zip())?;
        entry.enclosed_name().ok_or_else(not_a_zip)?;
        size = size.saturating_add(entry.size());
    }
    check_unzipped_size(size)?;
    Ok(size)
}

fn not_a_zip() -> ApiError {
    invalid("Could not unzip uploaded file. Please check your file, then try to upload again.")
}
