//! Where in a bucket logs go. For a distribution and a bare bucket, AWS puts a folder of its own before the
//! path in a create, and not in an update. State holds the path without it.

use aws_sdk_cloudwatchlogs::types as aws;

use super::{destination, ends, source};
use crate::services::prelude::*;

const FOLDER: &str = "AWSLogs/{account-id}/CloudFront/";

/// Where in a bucket the logs go.
#[derive(Block, Default, Clone)]
pub struct BucketPath {
    /// Whether folders are named `key=value`, as Hive wants them.
    #[tf(optional)]
    enable_hive_compatible_path: Option<bool>,
    /// A path with variables such as `{DistributionId}` and `{yyyy}`. A distribution's logs have it within
    /// `AWSLogs/{account-id}/CloudFront/`, unless the destination's ARN has a prefix.
    #[tf(optional)]
    suffix_path: Option<String>,
}

impl BucketPath {
    pub fn is_default(&self) -> bool {
        self.enable_hive_compatible_path != Some(true) && self.path().is_empty()
    }

    /// What AWS shows, as state holds it, given that state held this.
    pub fn refreshed(&self, shown: &aws::S3DeliveryConfiguration) -> Self {
        let whole = shown.suffix_path().unwrap_or_default();
        let path = self.within_folder(whole).unwrap_or(whole);
        Self {
            enable_hive_compatible_path: shown.enable_hive_compatible_path,
            suffix_path: (!path.is_empty()).then(|| path.to_owned()),
        }
    }

    pub fn for_create(&self) -> Option<aws::S3DeliveryConfiguration> {
        (!self.is_default()).then(|| self.with_path(self.path()))
    }

    /// What leaves the delivery as a create would. A path that does not change stays where it is.
    pub async fn for_update(
        &self,
        prior: &Self,
        delivery: &aws::Delivery,
        cx: &Context,
    ) -> Option<aws::S3DeliveryConfiguration> {
        let shown = delivery.s3_delivery_configuration();
        if shown.is_none() && self.is_default() {
            return None;
        }
        let whole = shown.and_then(|it| it.suffix_path()).unwrap_or_default();
        let within = prior.within_folder(whole);
        if within.unwrap_or(whole) == self.path() {
            return Some(self.with_path(whole));
        }
        let has_folder = within.is_some()
            || (!self.path().starts_with(FOLDER)
                && (cx.optional(gets_folder(delivery, cx)).await)
                    .unwrap_or(whole.starts_with(FOLDER)));
        let folder = if has_folder { FOLDER } else { "" };
        Some(self.with_path(&format!("{folder}{}", self.path())))
    }

    /// `None` too where the user wrote the folder out, as people did to keep it through an update.
    fn within_folder<'a>(&self, whole: &'a str) -> Option<&'a str> {
        let is_bare = whole == FOLDER.trim_end_matches('/');
        let within = whole.strip_prefix(FOLDER).or(is_bare.then_some(""));
        within.filter(|_| whole != self.path())
    }

    fn path(&self) -> &str {
        self.suffix_path.as_deref().unwrap_or_default()
    }

    fn with_path(&self, path: &str) -> aws::S3DeliveryConfiguration {
        aws::S3DeliveryConfiguration::builder()
            .enable_hive_compatible_path(self.enable_hive_compatible_path.unwrap_or_default())
            .set_suffix_path((!path.is_empty()).then(|| path.to_owned()))
            .build()
    }
}

async fn gets_folder(delivery: &aws::Delivery, cx: &Context) -> Result<bool> {
    let source = source::describe(delivery.delivery_source_name().unwrap_or_default(), cx).await?;
    if source.service() != Some("cloudfront") {
        return Ok(false);
    }
    let arn = delivery.delivery_destination_arn().unwrap_or_default();
    let destination = destination::describe(ends::last_part(arn), cx).await?;
    // A namesake of another account's destination says nothing.
    let receiver = (destination.delivery_destination_configuration())
        .filter(|_| destination.arn() == Some(arn))
        .ok_or_else(|| Error::gone(arn))?;
    Ok(!receiver.destination_resource_arn.contains('/'))
}
