//! The action `aws_cloudfront_create_invalidation`.

use std::time::Duration;

use aws_sdk_cloudfront::types as aws;
use engine::names;
use tfplugin::Progress;
use tokio::time::Instant;

use super::versioned::READ_LAG;
use crate::services::prelude::*;
use crate::wire::counted;

counted!(aws::Paths: String);

/// Takes objects out of a distribution's caches, and waits until they are gone from all of them.
#[derive(Block, Default)]
pub struct CreateInvalidation {
    /// The distribution.
    #[tf(required)]
    distribution_id: String,
    /// The paths. One that ends in `*` stands for all that start with it.
    #[tf(required)]
    paths: Vec<String>,
    /// Makes a repeat with the same paths do nothing. By default each run is a new invalidation.
    #[tf(optional, check = length(0..=128))]
    caller_reference: String,
    /// The seconds to wait for it.
    #[tf(optional, default = 900, check = at_least(1))]
    timeout: i32,
}

impl Action for CreateInvalidation {
    const SPEC: Spec = Spec::exact("aws_cloudfront_create_invalidation");

    fn check(config: &View<Self>, report: &Report) {
        let paths = config.get(Self::PATHS);
        if paths.is_unset() {
            let detail = "Give paths at least one, such as \"/*\" for everything.";
            report.add(paths.error("Nothing to invalidate", detail));
        }
    }

    async fn invoke(&self, progress: &Progress, cx: &Context) -> Result {
        let cx = &cx.within(Duration::from_secs(self.timeout.unsigned_abs().into()));
        let (id, distribution) = (self.start(cx).await?, &self.distribution_id);
        let what = format!("the invalidation {id} of {distribution}");
        progress(format!("Waiting for {what}"));
        let request = cx.cloudfront().get_invalidation();
        let (request, started) = (
            request.distribution_id(distribution).id(&id),
            Instant::now(),
        );
        let poll = || async {
            let shown = match cx.call(|| request.clone().send()).await {
                Err(error) if error.is_not_found() && started.elapsed() < READ_LAG => None,
                reply => reply?.invalidation,
            };
            Ok(match shown.as_ref().map(aws::Invalidation::status) {
                Some("Completed") => Status::Done(()),
                status => Status::waiting(status.unwrap_or("not shown yet")),
            })
        };
        let waited = cx.wait(CLOUDFRONT_POLLS, &what, poll).await;
        waited.map_err(|error| error.advise("AWS has accepted it, and goes on with it."))?;
        progress(format!("The invalidation {id} is complete"));
        Ok(())
    }
}

impl CreateInvalidation {
    /// The caller reference makes a repeat give the first attempt's invalidation.
    async fn start(&self, cx: &Context) -> Result<String> {
        let batch = aws::InvalidationBatch::builder()
            .caller_reference(names::given_or_unique(&self.caller_reference, None))
            .set_paths(self.paths.to_aws()?)
            .build()?;
        let request = (cx.cloudfront().create_invalidation())
            .distribution_id(&self.distribution_id)
            .invalidation_batch(batch);
        let made = cx.call(|| request.clone().send()).await?.invalidation;
        Ok(made
            .ok_or_else(|| Error::incomplete("the invalidation"))?
            .id)
    }
}
