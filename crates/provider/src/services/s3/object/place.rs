//! The calls that take a bucket and a key.

use aws_sdk_s3::operation::head_object::HeadObjectOutput;
use aws_sdk_s3::types as aws;
use engine::arn::{self, Arn};

use crate::services::prelude::*;

pub struct Place<'a> {
    pub bucket: String,
    /// As S3 has it.
    pub key: String,
    pub cx: &'a Context,
}

/// An operation's request, for this place.
macro_rules! request {
    ($place:expr, $operation:ident) => {
        $place
            .cx
            .s3()
            .$operation()
            .bucket(&$place.bucket)
            .key(&$place.key)
    };
}

pub(super) use request;

impl<'a> Place<'a> {
    pub fn new(bucket: &str, key: &str, cx: &'a Context) -> Self {
        Self {
            bucket: bucket.to_owned(),
            key: cleaned(key),
            cx,
        }
    }

    pub fn arn(&self) -> String {
        let Self { bucket, key, cx } = self;
        match Arn::parse(bucket) {
            Some(_) => format!("{bucket}/{key}"),
            None => format!("arn:{}:s3:::{bucket}/{key}", arn::partition(cx.region())),
        }
    }

    pub async fn head(&self, checksums: Option<aws::ChecksumMode>) -> Result<HeadObjectOutput> {
        let request = request!(self, head_object).set_checksum_mode(checksums);
        // The reply to a HEAD has no body, so S3 gives no reason.
        let explain = |error: Error| match error.failure().map(|failure| failure.status) {
            Some(301 | 400) => error.advise("If the bucket is in another region, set region."),
            Some(403) => error.advise(
                "Allow s3:GetObject on the object, and s3:ListBucket to tell when it is gone.",
            ),
            _ => error,
        };
        self.cx
            .call(|| request.clone().send())
            .await
            .map_err(explain)
    }

    pub async fn tags(&self) -> Result<Tags> {
        match self
            .cx
            .call(|| request!(self, get_object_tagging).send())
            .await
        {
            Ok(reply) => Ok(reply
                .tag_set
                .into_iter()
                .map(|tag| (tag.key, tag.value))
                .collect()),
            // A directory bucket's objects have none.
            Err(error) if error.is("NotImplemented") => Ok(Tags::new()),
            Err(error) => Err(error),
        }
    }

    /// S3 takes only the whole set, which has to keep the tags that we ignore.
    pub async fn retag(&self, change: &TagChange) -> Result {
        let mut tags = self.tags().await?;
        tags.retain(|key, _| !change.remove.contains(key));
        tags.extend(change.set.clone());
        if tags.is_empty() {
            return self
                .cx
                .call(|| request!(self, delete_object_tagging).send())
                .await
                .map(drop);
        }
        let tags = tags
            .iter()
            .map(|(key, value)| aws::Tag::builder().key(key).value(value).build());
        let tagging = aws::Tagging::builder().set_tag_set(Some(tags.collect::<Result<_, _>>()?));
        let request = request!(self, put_object_tagging).tagging(tagging.build()?);
        self.cx.call(|| request.clone().send()).await.map(drop)
    }

    /// `None` makes it private again.
    pub async fn set_acl(&self, acl: Option<&str>) -> Result {
        let request = request!(self, put_object_acl).acl(acl.unwrap_or("private").into());
        match self.cx.call(|| request.clone().send()).await {
            Err(error) if acl.is_none() && error.is("AccessControlListNotSupported") => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    /// The ids of its versions, oldest first so that a failure leaves the current one, then of its delete markers.
    pub async fn versions(&self) -> Result<Vec<String>> {
        let (mut versions, mut markers) = (Vec::new(), Vec::new());
        let mut request = self
            .cx
            .s3()
            .list_object_versions()
            .bucket(&self.bucket)
            .prefix(&self.key);
        loop {
            let page = self.cx.call(|| request.clone().send()).await?;
            let own = |key: Option<String>, id: Option<String>| {
                id.filter(|_| key.as_ref() == Some(&self.key))
            };
            versions.extend(
                page.versions
                    .into_iter()
                    .flatten()
                    .filter_map(|each| own(each.key, each.version_id)),
            );
            markers.extend(
                page.delete_markers
                    .into_iter()
                    .flatten()
                    .filter_map(|each| own(each.key, each.version_id)),
            );
            // The key itself sorts before every other key that begins with it.
            match own(page.next_key_marker, page.next_version_id_marker)
                .filter(|_| page.is_truncated == Some(true))
            {
                Some(next) => request = request.key_marker(&self.key).version_id_marker(next),
                None => return Ok(versions.into_iter().rev().chain(markers).collect()),
            }
        }
    }

    pub async fn delete(&self, version: Option<&str>) -> Result {
        let request = request!(self, delete_object).set_version_id(version.map(str::to_owned));
        self.cx.call(|| request.clone().send()).await.map(drop)
    }
}

pub fn check_key(key: &str) -> Result<(), String> {
    match cleaned(key).is_empty() {
        true => Err("must name an object, and has nothing after its leading slashes".into()),
        false => Ok(()),
    }
}

/// As the official provider has always stored a key.
fn cleaned(key: &str) -> String {
    let mut cleaned = String::new();
    for c in key.strip_prefix("./").unwrap_or(key).chars() {
        if c != '/' || !(cleaned.is_empty() || cleaned.ends_with('/')) {
            cleaned.push(c);
        }
    }
    cleaned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_loses_its_leading_and_repeated_slashes() {
        for (key, stored) in [
            ("./a//b/", "a/b/"),
            ("//a", "a"),
            ("a/./é b", "a/./é b"),
            ("../a", "../a"),
        ] {
            assert_eq!(cleaned(key), stored);
        }
    }
}
