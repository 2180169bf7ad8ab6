//! Uploads in parts, which SDKs switch to for objects of a few megabytes.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::content::{self, Checksum, DEFAULT_ALGORITHM, md5, md5_hex};
use super::{Address, Object, bucket, document, objects, texts};
use crate::api::{Reply, Request};
use crate::error::{ApiError, ApiResult};
use crate::world::World;
use crate::xml::element;

const MIN_PART: usize = 5 << 20;

#[derive(Clone)]
pub struct Upload {
    key: String,
    object: Object,
    algorithm: String,
    /// Whether the checksum is of the whole content, not of the parts' checksums.
    whole_checksum: bool,
    parts: BTreeMap<u16, Bytes>,
}

pub fn create(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let (Address { bucket: name, key }, id) = (Address::of(request), world.ids.lower(32));
    let algorithm = request
        .header("x-amz-checksum-algorithm")
        .unwrap_or(DEFAULT_ALGORITHM);
    let algorithm = Checksum::of(algorithm, &[])?.algorithm;
    let result = element("Bucket", &name) + &element("Key", &key) + &element("UploadId", &id);
    let upload = Upload {
        key,
        object: objects::describe(world, request)?,
        whole_checksum: algorithm == DEFAULT_ALGORITHM
            || request.header("x-amz-checksum-type") == Some("FULL_OBJECT"),
        algorithm,
        parts: BTreeMap::new(),
    };
    bucket(world, request)?.uploads.insert(id, upload);
    Ok(document("InitiateMultipartUploadResult", &result))
}

pub fn put_part(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let number = (request
        .param("partNumber")
        .and_then(|text| text.parse().ok()))
    .filter(|number| (1..=10_000).contains(number))
    .ok_or_else(|| {
        ApiError::new(
            400,
            "InvalidArgument",
            "Part number must be an integer between 1 and 10000",
        )
    })?;
    let (content, checksum) = content::read(request)?;
    let reply = Reply::new(200).header("etag", &format!("\"{}\"", md5_hex(&content)));
    upload(world, request)?.parts.insert(number, content);
    Ok(checksum.add_to(reply))
}

pub fn complete(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let upload = &*upload(world, request)?;
    let parts = listed_parts(upload, request)?;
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
    let result = [
        element("Bucket", &Address::of(request).bucket),
        element("Key", &upload.key),
        element("ETag", &etag),
        element(
            &format!("Checksum{}", checksum.algorithm.to_uppercase()),
            &checksum.text(),
        ),
        element("ChecksumType", checksum.kind()),
    ];
    let object = Object {
        md5: md5_hex(&content),
        content,
        etag,
        checksum: Some(checksum),
        ..upload.object.clone()
    };
    let reply = objects::store(
        world,
        request,
        object,
        document("CompleteMultipartUploadResult", &result.concat()),
    )?;
    abort(world, request)?;
    Ok(reply)
}

pub fn abort(world: &mut World, request: &Request) -> ApiResult<Reply> {
    upload(world, request)?;
    bucket(world, request)?
        .uploads
        .remove(&request.param("uploadId").unwrap_or_default());
    Ok(Reply::new(204))
}

fn listed_parts<'a>(upload: &'a Upload, request: &Request) -> ApiResult<Vec<&'a [u8]>> {
    let unknown = || {
        ApiError::new(
            400,
            "InvalidPart",
            "One or more of the specified parts could not be found.",
        )
    };
    let (mut parts, mut previous) = (Vec::new(), 0);
    for (number, etag) in texts(request, "PartNumber")?
        .iter()
        .zip(texts(request, "ETag")?)
    {
        let number: u16 = number.parse().map_err(|_| unknown())?;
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

fn upload<'a>(world: &'a mut World, request: &Request) -> ApiResult<&'a mut Upload> {
    let id = request.param("uploadId").unwrap_or_default();
    (bucket(world, request)?.uploads.get_mut(&id))
        .filter(|upload| upload.key == Address::of(request).key)
        .ok_or_else(|| ApiError::new(404, "NoSuchUpload", "The specified upload does not exist."))
}
