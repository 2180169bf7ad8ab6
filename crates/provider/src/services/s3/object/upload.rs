//! Uploading an object, which is the only way to change most of what it has.

use aws_sdk_s3::primitives::{ByteStream, SdkBody};
use aws_sdk_s3::types as aws;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use engine::spelling;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Object, lock};
use crate::services::prelude::*;
use crate::services::s3::api::in_other_region;

/// What one PutObject takes.
const LARGEST: u64 = 5 << 30;

/// S3 can change these on the object as it is, or knows nothing of them.
const IN_PLACE: [&str; 8] = [
    Object::ACL.name,
    Object::FORCE_DESTROY.name,
    Object::OBJECT_LOCK_LEGAL_HOLD_STATUS.name,
    Object::OBJECT_LOCK_MODE.name,
    Object::OBJECT_LOCK_RETAIN_UNTIL_DATE.name,
    Object::OVERRIDE_PROVIDER.name,
    Object::TAGS_ALL.name,
    "tags",
];

pub fn is_needed(changes: &[&str]) -> bool {
    changes
        .iter()
        .any(|name| !IN_PLACE.contains(name) && *name != "region")
}

/// The bucket may be what chooses KMS, which the plan knows from the first upload on.
pub fn warn_of_etag(plan: &Plan<'_, '_, Object>, cx: &Context) {
    let (config, planned) = (plan.config(), plan.planned());
    let etag = config.get(Object::ETAG);
    let encryption = planned.get(Object::SERVER_SIDE_ENCRYPTION).partial();
    let is_kms = config.get(Object::KMS_KEY_ID).is_set()
        || encryption.is_some_and(|kind| kind.starts_with("aws:kms"));
    if is_kms && etag.is_set() && plan.changed(Object::ETAG) {
        let detail = "Under KMS an object's ETag is not its MD5, so every apply uploads it again. \
            Use source_hash in place of etag.";
        cx.report(etag.warning("This etag can never match", detail));
    }
}

/// Leaves to the apply what a new upload changes.
pub fn plan(plan: &mut Plan<'_, '_, Object>) {
    if !is_needed(&plan.changes()) {
        return;
    }
    for result in [
        Object::ETAG,
        Object::VERSION_ID,
        Object::CHECKSUM_CRC32,
        Object::CHECKSUM_CRC32C,
        Object::CHECKSUM_CRC64NVME,
        Object::CHECKSUM_SHA1,
        Object::CHECKSUM_SHA256,
    ] {
        plan.unknown(result);
    }
    // Each of these implies the others.
    if plan.changed(Object::SERVER_SIDE_ENCRYPTION) || plan.changed(Object::KMS_KEY_ID) {
        plan.unknown(Object::SERVER_SIDE_ENCRYPTION);
        plan.unknown(Object::KMS_KEY_ID);
        plan.unknown(Object::BUCKET_KEY_ENABLED);
    }
}

impl Object {
    pub(super) async fn upload(&self, cx: &Context) -> Result {
        let (place, body) = (self.place(cx), self.body().await?);
        let encryption = self.server_side_encryption.to_aws()?;
        let encryption = encryption.or(self
            .kms_key_id
            .as_ref()
            .map(|_| aws::ServerSideEncryption::AwsKms));
        let retained_until = lock::date(self.object_lock_retain_until_date.as_deref());
        let send = || {
            let body = body.try_clone().expect("files and texts can be read again");
            cx.s3()
                .put_object()
                .bucket(&place.bucket)
                .key(&place.key)
                .body(ByteStream::new(body))
                .set_content_type(self.content_type.clone())
                .set_cache_control(self.cache_control.clone())
                .set_content_disposition(self.content_disposition.clone())
                .set_content_encoding(self.content_encoding.clone())
                .set_content_language(self.content_language.clone())
                .set_website_redirect_location(self.website_redirect.clone())
                .set_metadata(Some(self.metadata.clone().into_iter().collect()))
                .set_storage_class(named(&self.storage_class))
                .set_acl(named(&self.acl))
                .set_server_side_encryption(encryption.clone())
                .set_ssekms_key_id(self.kms_key_id.clone())
                .set_bucket_key_enabled(self.bucket_key_enabled.then_some(true))
                .set_checksum_algorithm(named(&self.checksum_algorithm))
                .set_object_lock_legal_hold_status(named(&self.object_lock_legal_hold_status))
                .set_object_lock_mode(named(&self.object_lock_mode))
                .set_object_lock_retain_until_date(retained_until)
                .set_tagging(as_query(&self.tags_all))
                .send()
        };
        cx.call(send).await.map(drop).map_err(in_other_region)
    }

    /// A file is read as it is sent.
    async fn body(&self) -> Result<SdkBody> {
        if let Some(encoded) = &self.content_base64 {
            let invalid = |_| {
                Error::new(
                    "Invalid content_base64",
                    "It is not base64. Use base64encode() or filebase64().",
                )
            };
            let bytes = STANDARD
                .decode(encoded.replace(['\r', '\n'], ""))
                .map_err(invalid);
            return Ok(bytes
                .map_err(|error| error.at(Self::CONTENT_BASE64))?
                .into());
        }
        let Some(source) = &self.source else {
            return Ok(self.content.clone().unwrap_or_default().into());
        };
        let unusable = |why: &dyn std::fmt::Display| {
            let detail = format!("{source}: {why}. Point source at a file of at most 5 GiB.");
            Error::new("Cannot upload the source", detail).at(Self::SOURCE)
        };
        let path = spelling::path(source);
        let file = std::fs::File::open(&path)
            .and_then(|file| file.metadata())
            .map_err(|error| unusable(&error))?;
        match file {
            _ if file.is_dir() => Err(unusable(&"it is a folder")),
            _ if file.len() > LARGEST => Err(unusable(&"it is too large")),
            _ => {
                let stream = ByteStream::read_from()
                    .path(path)
                    .buffer_size(1 << 16)
                    .build()
                    .await;
                Ok(stream.map_err(|error| unusable(&error))?.into_inner())
            }
        }
    }
}

fn named<T: for<'a> From<&'a str>>(name: &Option<String>) -> Option<T> {
    name.as_deref().map(T::from)
}

fn as_query(tags: &Tags) -> Option<String> {
    let encoded = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
    let pairs = tags
        .iter()
        .map(|(key, value)| format!("{}={}", encoded(key), encoded(value)));
    (!tags.is_empty()).then(|| Vec::from_iter(pairs).join("&"))
}
