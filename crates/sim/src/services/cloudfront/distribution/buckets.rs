//! What CloudFront demands of the buckets that a distribution names.

use crate::error::ApiResult;
use crate::services::cloudfront::kind::Write;
use crate::services::cloudfront::settings::UNKNOWN_BUCKETS;
use crate::services::cloudfront::shape::invalid;
use crate::services::s3::{self, Endpoint};

/// The account that writes CloudFront's legacy logs.
const LOG_WRITER: &str = "c4c1ede66af53448b93c283ce9448c4ba468c9432aa01d700d3878632f77d2d0";

/// Also grants the log bucket to CloudFront, as CloudFront does.
pub fn check(write: &mut Write) -> ApiResult<()> {
    let is_strict = write.world.settings.text(&UNKNOWN_BUCKETS) == "refused";
    let endpoint = |domain: &str| Endpoint::parse(&domain.to_ascii_lowercase());
    let origins = write.config.items("Origins").iter();
    for origin in origins.filter(|it| it.get("S3OriginConfig").is_some()) {
        let is_unusable = |it: Endpoint| {
            it.is_website || (is_strict && s3::owner(write.world, &it.bucket).is_none())
        };
        if endpoint(origin.text("DomainName")).is_some_and(is_unusable) {
            return Err(invalid(
                "The parameter Origin DomainName does not refer to a valid S3 bucket.",
            ));
        }
    }
    let domain = write.config.text("Logging/Bucket");
    let Some(logs) = endpoint(domain) else {
        return Ok(());
    };
    let problem = match s3::takes_acls(write.world, &logs.bucket) {
        None if is_strict => "doesn't exist",
        Some(false) => "does not enable ACL access",
        _ => {
            s3::grant_full_control(write.world, &logs.bucket, LOG_WRITER);
            return Ok(());
        }
    };
    Err(invalid(format!(
        "The S3 bucket that you specified for CloudFront logs {problem}: {domain}"
    )))
}
