//! Uploads in parts, which SDKs switch to for objects of a few megabytes.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde_json::{Value, json};

use super::content::{self, Checksum, DEFAULT_ALGORITHM, md5, md5_hex};
use super::{Object, bucket, objects};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, merge, one_or_many};
use crate::services::{Operation, World, write};

const MIN_PART: usize = 5 << 20;

pub const OPERATIONS: &[Operation] = &[
    write("CreateMultipartUpload", create),
    write("UploadPart", put_part),
    write("CompleteMultipartUpload", complete),
    write("AbortMultipartUpload", abort),
];

#[derive(Clone)]
pub struct Upload {
    key: String,
    object: Object,
    algorithm: String,
    /// Whether the checksum is of the whole content, not of the parts' checksums.
    whole_checksum: bool,
    parts: BTreeMap<u64, Bytes>,
}

fn create(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (key, id) = (input.text("Key"), world.ids.lower(32));
    let algorithm = input
        .optional("ChecksumAlgorithm")
        .unwrap_or(DEFAULT_ALGORITHM);
    let algorithm = Checksum::of(algorithm, &[])?.algorithm;
    let output = json!({"Bucket": input["Bucket"], "Key": key, "UploadId": id});
    let upload = Upload {
        key: key.into(),
        object: objects::describe(world, input)?,
        whole_checksum: algorithm == DEFAULT_ALGORITHM || input["ChecksumType"] == "FULL_OBJECT",
        algorithm,
        parts: BTreeMap::new(),
    };
    bucket(world, input)?.uploads.insert(id, upload);
    Ok(output)
}

fn put_part(world: &mut World, input: &Input) -> ApiResult<Value> {
    let number = input["PartNumber"]
        .as_u64()
        .filter(|number| (1..=10_000).contains(number))
        .ok_or_else(|| {
            ApiError::new(
                400,
                "InvalidArgument",
                "Part number must be an integer between 1 and 10000",
            )
        })?;
    let (content, checksum) = content::read(input)?;
    let mut output = checksum.fields();
    merge(
        &mut output,
        json!({"ETag": format!("\"{}\"", md5_hex(&content)), "ChecksumType": null}),
    );
    upload(world, input)?.parts.insert(number, content);
    Ok(output)
}

fn complete(world: &mut World, input: &Input) -> ApiResult<Value> {
    let upload = &*upload(world, input)?;
    let parts = listed_parts(upload, input)?;
    let content = Bytes::from(parts.concat());
    let checksum = match upload.whole_checksum {
        true => Checksum::of(&upload.algorithm, &content)?,
        false => {
            let each = parts
                .iter()
                .map(|part| Ok(Checksum::of(&upload.algorithm, part)?.digest));
            let digests = each.collect::<ApiResult<Vec<_>>>()?.concat();
            Checksum {
                parts: Some(parts.len()),
                ..Checksum::of(&upload.algorithm, &digests)?
            }
        }
    };
    let digests = Vec::from_iter(parts.iter().flat_map(|part| md5(part)));
    let etag = format!("\"{}-{}\"", md5_hex(&digests), parts.len());
    let mut output = checksum.fields();
    merge(
        &mut output,
        json!({"Bucket": input["Bucket"], "Key": upload.key}),
    );
    let object = Object {
        md5: md5_hex(&content),
        content,
        etag,
        checksum: Some(checksum),
        ..upload.object.clone()
    };
    let reply = objects::store(world, input, object, output)?;
    abort(world, input)?;
    Ok(reply)
}

fn abort(world: &mut World, input: &Input) -> ApiResult<Value> {
    upload(world, input)?;
    bucket(world, input)?.uploads.remove(input.text("UploadId"));
    Ok(Value::Null)
}

fn listed_parts<'a>(upload: &'a Upload, input: &Input) -> ApiResult<Vec<&'a [u8]>> {
    let unknown = || {
        ApiError::new(
            400,
            "InvalidPart",
            "One or more of the specified parts could not be found.",
        )
    };
    let (mut parts, mut previous) = (Vec::new(), 0);
    for part in one_or_many(&input["MultipartUpload"]["Parts"]) {
        let number = part["PartNumber"].as_u64().ok_or_else(unknown)?;
        let etag = part["ETag"].as_str().unwrap_or_default();
        if std::mem::replace(&mut previous, number) >= number {
            return Err(ApiError::new(
                400,
                "InvalidPartOrder",
                "The list of parts was not in ascending order.",
            ));
        }
        let part = upload
            .parts
            .get(&number)
            .filter(|part| md5_hex(part) == etag.trim_matches('"'));
        parts.push(&part.ok_or_else(unknown)?[..]);
    }
    let (_, before_last) = parts.split_last().ok_or_else(unknown)?;
    if before_last.iter().any(|part| part.len() < MIN_PART) {
        let message = "Your proposed upload is smaller than the minimum allowed size";
        return Err(ApiError::new(400, "EntityTooSmall", message));
    }
    Ok(parts)
}

fn upload<'a>(world: &'a mut World, input: &Input) -> ApiResult<&'a mut Upload> {
    (bucket(world, input)?
        .uploads
        .get_mut(input.text("UploadId")))
    .filter(|upload| upload.key == input.text("Key"))
    .ok_or_else(|| ApiError::new(404, "NoSuchUpload", "The specified upload does not exist."))
}
