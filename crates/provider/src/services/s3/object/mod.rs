//! `aws_s3_object`.

mod lock;
pub mod lookup;
mod place;
mod upload;

use aws_sdk_s3::types as aws;
use engine::{arn, lifecycle};

use crate::services::prelude::*;
use crate::wire;
use place::Place;

/// An object in an S3 bucket, such as a function's zip or a page. It overwrites what has its key.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Object {
    /// The bucket's name, or an access point's ARN.
    #[tf(required, replace, check = length(1..=2048))]
    bucket: String,
    /// The object's key. A leading `./`, leading slashes and repeated ones are dropped.
    #[tf(required, replace, check = length(1..=2048), check = parses(place::check_key))]
    key: String,

    /// A file to upload. Set `etag` or `source_hash` too, so that a change to it is noticed.
    #[tf(optional, nullable, conflicts(content, content_base64))]
    source: Option<String>,
    /// Text to upload.
    #[tf(optional, nullable, conflicts(content_base64))]
    content: Option<String>,
    /// Bytes to upload, in base64.
    #[tf(optional, nullable)]
    content_base64: Option<String>,
    /// Any digest of the content. A change uploads it again.
    #[tf(optional, nullable)]
    source_hash: Option<String>,
    /// The content's MD5, which also notices a change made in S3. With KMS encryption, use `source_hash`.
    #[tf(optional, computed)]
    etag: String,

    /// The `Content-Type` that S3 answers with.
    #[tf(optional, computed, reset)]
    content_type: Option<String>,
    /// The `Cache-Control` that S3 answers with.
    #[tf(optional)]
    cache_control: Option<String>,
    /// The `Content-Disposition` that S3 answers with.
    #[tf(optional)]
    content_disposition: Option<String>,
    /// The `Content-Encoding` that S3 answers with.
    #[tf(optional)]
    content_encoding: Option<String>,
    /// The `Content-Language` that S3 answers with.
    #[tf(optional)]
    content_language: Option<String>,
    /// Where the bucket's website sends requests for this object.
    #[tf(optional)]
    website_redirect: Option<String>,
    /// The `x-amz-meta-` headers that S3 answers with. Keys are in lower case.
    #[tf(optional)]
    metadata: BTreeMap<String, String>,
    /// The storage class.
    #[tf(optional, computed, reset_to = "STANDARD", check = known(aws::StorageClass::values()))]
    storage_class: Option<String>,
    /// A canned ACL. It is not read back, since S3 tells only the grants that it stands for.
    #[tf(optional, computed, nullable, reset, check = known(aws::ObjectCannedAcl::values()))]
    acl: Option<String>,

    /// How S3 encrypts the object. Defaults to the bucket's choice.
    #[tf(optional, computed, reset, check = known(aws::ServerSideEncryption::values()))]
    server_side_encryption: Option<String>,
    /// The ARN of the KMS key that encrypts the object.
    #[tf(optional, computed, nullable, reset, check = parses(arn::check))]
    kms_key_id: Option<String>,
    /// Whether KMS encryption uses a bucket key, which makes fewer calls to KMS.
    #[tf(optional, computed, reset)]
    bucket_key_enabled: bool,

    /// Which checksum S3 keeps for the object.
    #[tf(optional, nullable, check = known(aws::ChecksumAlgorithm::values()))]
    checksum_algorithm: Option<String>,
    /// The CRC-32 in base64, if that is the algorithm.
    #[tf(computed)]
    checksum_crc32: String,
    /// The CRC-32C in base64, if that is the algorithm.
    #[tf(computed)]
    checksum_crc32c: String,
    /// The CRC-64/NVME in base64, if that is the algorithm.
    #[tf(computed)]
    checksum_crc64nvme: String,
    /// The SHA-1 in base64, if that is the algorithm.
    #[tf(computed)]
    checksum_sha1: String,
    /// The SHA-256 in base64, if that is the algorithm.
    #[tf(computed)]
    checksum_sha256: String,

    /// Whether a legal hold keeps the object from being deleted.
    #[tf(optional, spelling = lock::hold_spelling, check = known(aws::ObjectLockLegalHoldStatus::values()))]
    object_lock_legal_hold_status: Option<String>,
    /// Whether the retention can be lifted (`GOVERNANCE`) or not.
    #[tf(optional, check = known(aws::ObjectLockMode::values()))]
    object_lock_mode: Option<String>,
    /// When the retention ends, in RFC 3339.
    #[tf(optional, spelling = lock::date_spelling, check = parses(lock::check_date))]
    object_lock_retain_until_date: Option<String>,
    /// Whether a destroy lifts legal holds and governance retention. It deletes every version either way.
    #[tf(optional, default = false, local)]
    force_destroy: bool,

    /// Sets aside parts of the provider block.
    #[tf(block, local)]
    override_provider: Option<ProviderOverride>,
    /// The tags, with the provider's `default_tags`.
    #[tf(optional, computed, label)]
    tags_all: Tags,
    /// The object's ARN.
    #[tf(computed)]
    arn: String,
    /// The newest version's id, in a bucket with versioning.
    #[tf(computed)]
    version_id: String,
    /// `bucket/key`.
    #[tf(optional, computed)]
    id: String,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct ProviderOverride {
    /// Leaves out the provider's `default_tags`, since an object holds only ten tags.
    #[tf(block)]
    default_tags: Option<NoDefaultTags>,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct NoDefaultTags {
    /// Must be empty.
    #[tf(optional, check = parses(|_| Err("must be empty. Put the object's own tags in tags".to_owned())))]
    tags: Tags,
}

/// Narrows a listing of objects.
#[derive(Block, Default)]
pub struct Filter {
    /// The bucket's name.
    #[tf(required)]
    bucket: String,
    /// The beginning of their keys.
    #[tf(optional)]
    prefix: Option<String>,
}

/// An access point's ARN may stand for the bucket.
const BUCKET: lifecycle::Address = lifecycle::Address {
    argument: "bucket",
    place: |text| lifecycle::Place {
        account: arn::Arn::parse(text).map(|arn| arn.account),
        region: None,
    },
};

fn overrides_default_tags(object: &tfplugin::Value) -> bool {
    let mut overrides = object.get(Object::OVERRIDE_PROVIDER.name).items().iter();
    overrides.any(|each| !each.get("default_tags").items().is_empty())
}

impl Resource for Object {
    const SPEC: Spec = Spec::legacy("aws_s3_object")
        .regional()
        .identity(&["bucket", "key"])
        .addressed_by(BUCKET)
        .default_tags_unless(overrides_default_tags)
        .minutes(60);

    fn check(config: &View<Self>, report: &Report) {
        let metadata = config.get(Self::METADATA);
        if let Some(key) = metadata
            .partial()
            .keys()
            .find(|key| **key != key.to_lowercase())
        {
            let detail = format!(
                "S3 keeps metadata keys in lower case. Write {:?}.",
                key.to_lowercase()
            );
            report.add(metadata.error("Invalid metadata", detail));
        }
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        upload::warn_of_etag(plan, cx);
        upload::plan(plan);
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.id = format!("{}/{}", self.bucket, self.key);
        self.upload(cx).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let place = self.place(cx);
        let checksums = self
            .checksum_algorithm
            .as_ref()
            .map(|_| aws::ChecksumMode::Enabled);
        self.take_in(place.head(checksums).await?);
        self.tags_all = place.tags().await?;
        self.arn = place.arn();
        // Older releases of the official provider used the key alone, which stays.
        if self.id.is_empty() {
            self.id = format!("{}/{}", self.bucket, self.key);
        }
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if upload::is_needed(&cx.changes()) {
            self.upload(cx).await?;
            return Ok(Written::Sent);
        }
        if cx.changed(Self::ACL) {
            self.place(cx).set_acl(self.acl.as_deref()).await?;
            // Nothing reads the ACL back, so state must take it even if the next call fails.
            cx.commit();
        }
        self.relock(prior, cx).await?;
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        self.place(cx).retag(change).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        let place = self.place(cx);
        if self.version_id.is_empty() {
            return place.delete(None).await;
        }
        for version in place.versions().await? {
            match place.delete(Some(&version)).await {
                Err(error) if error.is_denied() && self.force_destroy => {
                    lock::break_and_delete(&place, &version).await?
                }
                Err(error) if error.is_denied() => {
                    return Err(error.advise(
                        "If Object Lock holds the object, apply force_destroy = true first.",
                    ));
                }
                outcome => drop(outcome.found()?),
            }
        }
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        let parts = id.strip_prefix("s3://").unwrap_or(id).split_once('/');
        let parts = parts.filter(|(bucket, key)| !bucket.is_empty() && !key.is_empty());
        let (bucket, key) =
            parts.ok_or_else(|| Error::bad_import_id(id, "bucket/key or s3://bucket/key"))?;
        Ok(Self::at(bucket, key))
    }
}

impl Listable for Object {
    type Filter = Filter;

    async fn list(filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let request = &cx
            .s3()
            .list_objects_v2()
            .bucket(&filter.bucket)
            .set_prefix(filter.prefix);
        let page = |token: Option<String>| async move {
            let reply = cx
                .call(|| request.clone().set_continuation_token(token.clone()).send())
                .await?;
            Ok((
                reply.contents.unwrap_or_default(),
                reply.next_continuation_token,
            ))
        };
        let keys = cx
            .pages(page)
            .await?
            .into_iter()
            .filter_map(|object| object.key);
        Ok(keys
            .map(|key| {
                (
                    format!("{}/{key}", filter.bucket),
                    Self::at(&filter.bucket, &key),
                )
            })
            .collect())
    }
}

impl Object {
    fn at(bucket: &str, key: &str) -> Self {
        Self {
            bucket: bucket.to_owned(),
            key: key.to_owned(),
            ..Self::default()
        }
    }

    fn place<'a>(&self, cx: &'a Context) -> Place<'a> {
        Place::new(&self.bucket, &self.key, cx)
    }

    fn take_in(&mut self, head: aws_sdk_s3::operation::head_object::HeadObjectOutput) {
        self.etag = head
            .e_tag()
            .unwrap_or_default()
            .trim_matches('"')
            .to_owned();
        self.storage_class = Some(
            head.storage_class()
                .map_or("STANDARD", AsRef::as_ref)
                .to_owned(),
        );
        self.metadata = FromAws::from_aws(head.metadata());
        self.server_side_encryption = FromAws::from_aws(head.server_side_encryption());
        self.object_lock_legal_hold_status =
            FromAws::from_aws(head.object_lock_legal_hold_status());
        self.object_lock_mode = FromAws::from_aws(head.object_lock_mode());
        self.object_lock_retain_until_date = head
            .object_lock_retain_until_date()
            .map(|date| wire::timestamp(Some(date)));
        // S3 answers with the key that an alias stood for.
        let is_alias = self
            .kms_key_id
            .as_ref()
            .is_some_and(|key| key.contains(":alias/"));
        if !is_alias || head.ssekms_key_id.is_none() {
            self.kms_key_id = head.ssekms_key_id;
        }
        self.bucket_key_enabled = head.bucket_key_enabled.unwrap_or_default();
        self.content_type = head.content_type;
        self.cache_control = head.cache_control;
        self.content_disposition = head.content_disposition;
        self.content_encoding = head.content_encoding;
        self.content_language = head.content_language;
        self.website_redirect = head.website_redirect_location;
        self.checksum_crc32 = head.checksum_crc32.unwrap_or_default();
        self.checksum_crc32c = head.checksum_crc32_c.unwrap_or_default();
        self.checksum_crc64nvme = head.checksum_crc64_nvme.unwrap_or_default();
        self.checksum_sha1 = head.checksum_sha1.unwrap_or_default();
        self.checksum_sha256 = head.checksum_sha256.unwrap_or_default();
        self.version_id = head.version_id.unwrap_or_default();
    }
}
