//! The data source `aws_cloudfront_log_delivery_canonical_user_id`.

use engine::arn;

use crate::services::prelude::*;

/// From the CloudFront developer guides of the two partitions.
const STANDARD: &str = "c4c1ede66af53448b93c283ce9448c4ba468c9432aa01d700d3878632f77d2d0";
const CHINA: &str = "a52cb28745c0c06e84ec548334e44bfa7fc2a85c54af20cd59e4969344b7af56";

/// The S3 user that writes CloudFront's access logs, for a bucket's ACL.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct LogDeliveryUser {
    /// The bucket's region. Defaults to the provider's.
    #[tf(optional)]
    region: Option<String>,
    /// The canonical user id.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for LogDeliveryUser {
    const SPEC: Spec = Spec::legacy("aws_cloudfront_log_delivery_canonical_user_id");

    async fn read(&mut self, cx: &Context) -> Result {
        self.id = match arn::partition(self.region.as_deref().unwrap_or(cx.region())) {
            "aws-cn" => CHINA,
            _ => STANDARD,
        }
        .to_owned();
        Ok(())
    }
}
