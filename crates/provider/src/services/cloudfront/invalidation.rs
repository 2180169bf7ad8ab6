//! The action `aws_cloudfront_create_invalidation`, and the resource `aws_cloudfront_invalidation`.

use std::time::Duration;

use aws_sdk_cloudfront::types as aws;
use engine::names;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use tfplugin::Progress;
use tokio::time::Instant;

use super::versioned::READ_LAG;
use crate::services::prelude::*;
use crate::wire::counted;

counted!(aws::Paths: String);

/// CloudFront takes these, and all that is not ASCII, only in their encoded form.
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}')
    .add(b'[')
    .add(b']');

/// Invalidates when it is created and whenever an argument changes, and waits until viewers get the new objects.
/// Destroying it does nothing. hashicorp/aws has no such type.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Invalidation {
    /// The distribution.
    #[tf(required, check = length(1..=128))]
    distribution_id: String,
    /// The paths. One that ends in `*` stands for all that start with it. Spaces and the like are encoded for you.
    #[tf(required, check = matches("(?s)[/#].*", "a path that starts with /, or a cache tag after #"))]
    paths: Vec<String>,
    /// Any values whose change calls for an invalidation, such as a folder's `content_hash`.
    #[tf(optional)]
    triggers: BTreeMap<String, String>,
    /// The id of the latest invalidation.
    #[tf(computed, volatile)]
    id: String,
}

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
        check_paths(&config.get(Self::PATHS), report);
    }

    async fn invoke(&self, progress: &Progress, cx: &Context) -> Result {
        let cx = &cx.within(Duration::from_secs(self.timeout.unsigned_abs().into()));
        let distribution = &self.distribution_id;
        let reference = names::given_or_unique(&self.caller_reference, None);
        let id = start(distribution, self.paths.clone(), reference, cx).await?;
        progress(format!(
            "Waiting for the invalidation {id} of {distribution}"
        ));
        until_complete(distribution, &id, cx).await?;
        progress(format!("The invalidation {id} is complete"));
        Ok(())
    }
}

impl Resource for Invalidation {
    const SPEC: Spec = Spec::exact("aws_cloudfront_invalidation")
        .timeouts(&[Phase::Create, Phase::Update])
        .minutes(30);

    fn check(config: &View<Self>, report: &Report) {
        check_paths(&config.get(Self::PATHS), report);
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let encoded = |path: &String| utf8_percent_encode(path, UNSAFE).to_string();
        let paths = self.paths.iter().map(encoded).collect();
        // One made from the triggers would do nothing when they go back to earlier values.
        let reference = names::unique("terraform-");
        self.id = start(&self.distribution_id, paths, reference, cx).await?;
        Ok(Written::Shown)
    }

    /// It is an event, which cannot drift. CloudFront forgets old ones.
    async fn read(&mut self, _: &Context) -> Result {
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if self == prior {
            let request = cx.cloudfront().get_invalidation().id(&self.id);
            let request = request.distribution_id(&self.distribution_id);
            if cx.call(|| request.clone().send()).await.found()?.is_some() {
                return Ok(Written::Shown);
            }
        }
        self.create(cx).await
    }

    async fn wait(&mut self, cx: &Context) -> Result {
        until_complete(&self.distribution_id, &self.id, cx).await
    }

    async fn delete(&self, _: &Context) -> Result {
        Ok(())
    }

    fn import(_: &str) -> Result<Self> {
        let detail = "Apply it instead, which invalidates once.";
        Err(Error::new("An invalidation cannot be imported", detail))
    }
}

fn check_paths(paths: &View<Vec<String>>, report: &Report) {
    if paths.is_unset() {
        let detail = "Give paths at least one, such as \"/*\" for everything.";
        report.add(paths.error("Nothing to invalidate", detail));
    }
}

/// Gives its id. The caller reference makes a repeat give the first attempt's invalidation.
async fn start(
    distribution: &str,
    paths: Vec<String>,
    reference: String,
    cx: &Context,
) -> Result<String> {
    let batch = aws::InvalidationBatch::builder()
        .caller_reference(reference)
        .set_paths(paths.to_aws()?)
        .build()?;
    let request = (cx.cloudfront().create_invalidation())
        .distribution_id(distribution)
        .invalidation_batch(batch);
    let made = cx.call(|| request.clone().send()).await?.invalidation;
    Ok(made
        .ok_or_else(|| Error::incomplete("the invalidation"))?
        .id)
}

async fn until_complete(distribution: &str, id: &str, cx: &Context) -> Result {
    let request = cx.cloudfront().get_invalidation();
    let (request, started) = (request.distribution_id(distribution).id(id), Instant::now());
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
    let what = format!("the invalidation {id} of {distribution}");
    let waited = cx.wait(CLOUDFRONT_POLLS, &what, poll).await;
    waited.map_err(|error| error.advise("AWS has accepted it, and goes on with it."))
}
