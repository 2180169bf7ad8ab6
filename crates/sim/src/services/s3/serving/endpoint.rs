//! The domain names of a bucket.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::api::{Reply, Request};
use crate::error::{ApiError, ApiResult};
use crate::services::World;
use crate::services::s3::Bucket;
use crate::services::s3::buckets::{FIRST_REGION, is_opt_in};
use crate::services::s3::settings::{BUCKET_ORIGINS, GLOBAL_NAME_LAG};

pub struct Endpoint {
    pub bucket: String,
    pub is_website: bool,
    /// Absent from the global name.
    region: Option<String>,
}

impl Endpoint {
    /// Reads a domain name in lower case, such as `site.s3-website-eu-west-1.amazonaws.com`.
    pub fn parse(domain: &str) -> Option<Self> {
        static FORM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^(.+)\.s3(-website)?(?:\.dualstack)?(?:[.-]([a-z]+(?:-[a-z]+)+-\d+))?\.amazonaws\.com(?:\.cn)?$")
                .expect("the pattern is valid")
        });
        let parts = FORM.captures(domain)?;
        Some(Self {
            bucket: parts[1].into(),
            is_website: parts.get(2).is_some(),
            region: parts.get(3).map(|it| it.as_str().into()),
        })
    }

    /// Only a bucket that was made here answers, since the simulator knows nothing of any other.
    pub fn is_served(&self, world: &World) -> bool {
        let (state, name) = (&world.s3, &self.bucket);
        world.settings.flag(&BUCKET_ORIGINS)
            && (state.buckets.contains_key(name) || state.deleted.contains_key(name))
    }

    /// What answers in the bucket's place, if this name does not lead to its region.
    pub(super) fn redirect(
        &self,
        world: &World,
        bucket: &Bucket,
        request: &Request,
    ) -> ApiResult<Option<Reply>> {
        let own = bucket.owner.region.as_str();
        let is_new = world.now.since(bucket.created) < world.settings.number(&GLOBAL_NAME_LAG);
        let (status, code) = match self.region.as_deref() {
            Some(region) if region == own => return Ok(None),
            _ if self.is_website => (400, "IncorrectEndpoint"),
            Some(_) => (301, "PermanentRedirect"),
            None if is_opt_in(own) => (400, "IllegalLocationConstraintException"),
            None if is_new && own != FIRST_REGION => {
                let url = format!(
                    "https://{}.s3.{own}.amazonaws.com{}",
                    bucket.name, request.path
                );
                return Ok(Some(Reply::new(307).header("location", &url)));
            }
            None => return Ok(None),
        };
        let message =
            format!("The bucket is in {own}, and must be addressed at that region's endpoint.");
        Err(ApiError::new(status, code, message))
    }
}
