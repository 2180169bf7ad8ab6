//! The data source `aws_s3_object`.

use aws_sdk_s3::operation::head_object::HeadObjectOutput;
use aws_sdk_s3::types as aws;
use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::place::{Place, check_key, request};
use crate::services::prelude::*;
use crate::wire;

/// The kinds of `application/` that are text.
const TEXTS: &[&str] = &[
    "atom+xml",
    "json",
    "ld+json",
    "x-csh",
    "x-httpd-php",
    "x-sh",
    "x-sql",
    "xhtml+xml",
    "xml",
    "yaml",
];

/// An object in an S3 bucket, with its content if that is text.
#[derive(Block, Wire, Default)]
#[wire(read = aws_sdk_s3::HeadObject)]
pub struct Lookup {
    /// The bucket's name, or an access point's ARN.
    #[tf(required)]
    #[wire(skip)]
    bucket: String,
    /// The object's key.
    #[tf(required, check = parses(check_key))]
    #[wire(skip)]
    key: String,
    /// The version. Defaults to the newest.
    #[tf(optional, computed)]
    version_id: Option<String>,
    /// Which bytes to read, as in a `Range` header.
    #[tf(optional)]
    #[wire(skip)]
    range: Option<String>,
    /// Asks for the checksums.
    #[tf(optional, check = known(aws::ChecksumMode::values()))]
    #[wire(skip)]
    checksum_mode: Option<String>,
    /// `true` fills in `body_base64`, whatever the content's type. `false` downloads nothing.
    #[tf(optional, check = one_of(&["true", "false"]))]
    #[wire(skip)]
    download_body: Option<String>,

    /// The content, if its type is `text/*`, JSON, XML, YAML or a script.
    #[tf(computed, nullable)]
    #[wire(skip)]
    body: Option<String>,
    /// The content in base64, with `download_body`.
    #[tf(computed, nullable)]
    #[wire(skip)]
    body_base64: Option<String>,
    /// The content's size in bytes.
    #[tf(computed)]
    content_length: i64,
    /// Its `Content-Type`.
    #[tf(computed)]
    content_type: String,
    /// Its `Cache-Control`.
    #[tf(computed)]
    cache_control: String,
    /// Its `Content-Disposition`.
    #[tf(computed)]
    content_disposition: String,
    /// Its `Content-Encoding`.
    #[tf(computed)]
    content_encoding: String,
    /// Its `Content-Language`.
    #[tf(computed)]
    content_language: String,
    /// Its `Expires`.
    #[tf(computed)]
    #[wire(name = expires_string)]
    expires: String,
    /// Its `x-amz-meta-` headers.
    #[tf(computed)]
    metadata: BTreeMap<String, String>,
    /// Its ETag, without the quotes.
    #[tf(computed)]
    #[wire(name = e_tag)]
    etag: String,
    /// When it was written, in RFC 1123.
    #[tf(computed)]
    #[wire(skip)]
    last_modified: String,
    /// When a lifecycle rule expires it, and which.
    #[tf(computed)]
    expiration: String,
    /// The storage class.
    #[tf(computed)]
    storage_class: Option<String>,
    /// Where the bucket's website sends requests for it.
    #[tf(computed)]
    website_redirect_location: String,

    /// How S3 encrypts it.
    #[tf(computed)]
    server_side_encryption: String,
    /// The ARN of the KMS key that encrypts it.
    #[tf(computed)]
    #[wire(name = ssekms_key_id)]
    sse_kms_key_id: String,
    /// Whether KMS encryption uses a bucket key.
    #[tf(computed)]
    bucket_key_enabled: bool,
    /// The CRC-32 in base64, with `checksum_mode`.
    #[tf(computed)]
    checksum_crc32: String,
    /// The CRC-32C in base64, with `checksum_mode`.
    #[tf(computed)]
    #[wire(name = checksum_crc32_c)]
    checksum_crc32c: String,
    /// The CRC-64/NVME in base64, with `checksum_mode`.
    #[tf(computed)]
    #[wire(name = checksum_crc64_nvme)]
    checksum_crc64nvme: String,
    /// The SHA-1 in base64, with `checksum_mode`.
    #[tf(computed)]
    checksum_sha1: String,
    /// The SHA-256 in base64, with `checksum_mode`.
    #[tf(computed)]
    checksum_sha256: String,

    /// Whether a legal hold keeps it.
    #[tf(computed)]
    object_lock_legal_hold_status: String,
    /// The kind of its retention.
    #[tf(computed)]
    object_lock_mode: String,
    /// When its retention ends, in RFC 3339.
    #[tf(computed)]
    #[wire(skip)]
    object_lock_retain_until_date: String,
    /// The newest version's tags.
    #[tf(optional, computed)]
    #[wire(skip)]
    tags: Tags,
    /// Its ARN.
    #[tf(computed)]
    #[wire(skip)]
    arn: String,
    /// `bucket/key`, and `@version` if one was asked for.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for Lookup {
    const SPEC: Spec = Spec::legacy("aws_s3_object").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let place = Place::new(&self.bucket, &self.key, cx);
        self.id = format!("{}/{}", self.bucket, self.key);
        self.id
            .extend(self.version_id.iter().map(|id| format!("@{id}")));
        let request = request!(place, head_object)
            .set_version_id(self.version_id.clone())
            .set_range(self.range.clone())
            .set_checksum_mode(self.checksum_mode.to_aws()?);
        let head = cx.call(|| request.clone().send()).await?;
        self.take_in(&head);
        self.tags = place.tags().await?;
        self.arn = place.arn();

        let is_text = is_text(&self.content_type);
        let is_wanted = self.download_body.as_deref().map(|flag| flag == "true");
        if is_wanted.unwrap_or(is_text) {
            let bytes = self.download(&place).await?;
            self.body = is_text.then(|| String::from_utf8_lossy(&bytes).into_owned());
            self.body_base64 = is_wanted.map(|_| STANDARD.encode(&bytes));
        }
        Ok(())
    }
}

impl Lookup {
    fn take_in(&mut self, head: &HeadObjectOutput) {
        self.absorb(head);
        self.etag = self.etag.trim_matches('"').to_owned();
        self.storage_class.get_or_insert_with(|| "STANDARD".into());
        self.object_lock_retain_until_date = wire::timestamp(head.object_lock_retain_until_date());
        let modified = head
            .last_modified()
            .map(|time| DateTime::from_secs(time.secs()));
        let modified = modified.and_then(|time| time.fmt(Format::HttpDate).ok());
        self.last_modified = modified.unwrap_or_default().replace("GMT", "UTC");
    }

    async fn download(&self, place: &Place<'_>) -> Result<Vec<u8>> {
        let request = request!(place, get_object)
            .set_version_id(self.version_id.clone())
            .set_range(self.range.clone());
        let reply = place.cx.call(|| request.clone().send()).await?;
        let body = reply.body.collect().await;
        Ok((body.map_err(|_| Error::incomplete("the end of the object"))?).to_vec())
    }
}

fn is_text(content_type: &str) -> bool {
    let essence = content_type.split(';').next().unwrap_or_default().trim();
    match essence.split_once('/') {
        Some(("application", kind)) => TEXTS.contains(&kind),
        parts => parts.is_some_and(|(family, _)| family == "text"),
    }
}
