//! Invalidations, of a distribution or of a tenant.

use std::collections::HashSet;
use std::sync::Arc;

use super::call::Call;
use super::paging::Paging;
use super::settings::INVALIDATION;
use super::shape::{Form, invalid};
use crate::api::decode;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::rates::Rate;
use crate::services::World;

const MAX_PATHS: usize = 3000;

pub struct Invalidation {
    id: String,
    batch: Xml,
    created: Time,
    pub completes: Time,
}

/// The invalidations that have yet to complete, as their owner's ARN and themselves.
pub type Underway = Vec<(String, Arc<Invalidation>)>;

pub fn create(world: &mut World, call: &Call) -> ApiResult<Output> {
    let batch = Form::of("InvalidationBatch").conform(call.body(), world.seed)?;
    let owner = call.object(world)?;
    let reference = batch.text("CallerReference");
    let earlier = &owner.attached.invalidations;
    if let Some(same) = earlier
        .iter()
        .find(|other| other.batch.text("CallerReference") == reference)
    {
        return match same.batch == batch {
            true => Ok(same.created_reply(world, call)),
            false => Err(invalid(
                "Your request contains a caller reference that was used for a previous invalidation batch for the same distribution.",
            )),
        };
    }
    let arn = owner.arn.clone();
    check_paths(world, call, &batch.item_texts("Paths"))?;
    let invalidation = Arc::new(Invalidation {
        id: format!("I{}", world.ids.upper(25)),
        batch,
        created: world.now,
        completes: world.now.after(world.settings.number(&INVALIDATION)),
    });
    let state = &mut world.cloudfront;
    state.edit(&arn, |owner| {
        owner.attached.invalidations.push(Arc::clone(&invalidation))
    });
    state.invalidating.push((arn, Arc::clone(&invalidation)));
    Ok(invalidation.created_reply(world, call))
}

pub fn get(world: &mut World, call: &Call) -> ApiResult<Output> {
    let all = &call.object(world)?.attached.invalidations;
    let missing = || {
        ApiError::new(
            404,
            "NoSuchInvalidation",
            "The specified invalidation does not exist.",
        )
    };
    let found = all
        .iter()
        .find(|invalidation| invalidation.id == call.input.text("Id"))
        .ok_or_else(missing)?;
    Ok(Output::document(found.view(world.now)))
}

/// Newest first.
pub fn list(world: &mut World, call: &Call) -> ApiResult<Output> {
    let all = call
        .object(world)?
        .attached
        .invalidations
        .iter()
        .enumerate();
    let items = all.map(|(at, invalidation)| (format!("{:016X}", usize::MAX - at), invalidation));
    Paging::Marked.reply(world, call, "InvalidationList", items, |item| {
        item.summary(world.now)
    })
}

/// Empties the edge's cache of what each completed invalidation names.
pub fn settle(world: &mut World) {
    let now = world.now;
    let due = world
        .cloudfront
        .invalidating
        .extract_if(.., |(_, one)| one.completes <= now);
    for (arn, invalidation) in due.collect::<Vec<_>>() {
        world.edge.cache.invalidate(&arn, &invalidation);
        world.became_live(&arn, "invalidated", invalidation.completes);
    }
}

impl Invalidation {
    /// Tells whether it names an object, by its path and query as cached or by a cache tag.
    pub fn matcher(&self) -> impl Fn(&str, &[String]) -> bool + use<> {
        let paths: HashSet<_> = self
            .batch
            .item_texts("Paths")
            .into_iter()
            .map(decode)
            .collect();
        let prefixes: Vec<String> = paths
            .iter()
            .filter_map(|path| Some(path.strip_suffix('*')?.into()))
            .collect();
        let named_tags: HashSet<_> = paths
            .iter()
            .filter_map(|path| Some(path.strip_prefix('#')?.to_lowercase()))
            .collect();
        move |target, tags| {
            let target = decode(target);
            paths.contains(&target)
                || prefixes.iter().any(|prefix| target.starts_with(prefix))
                || tags
                    .iter()
                    .any(|tag| named_tags.contains(&tag.to_lowercase()))
        }
    }

    fn summary(&self, now: Time) -> Xml {
        let status = if self.completes <= now {
            "Completed"
        } else {
            "InProgress"
        };
        let summary = Xml::new("InvalidationSummary").field("Id", &self.id);
        summary
            .field("Status", status)
            .field("CreateTime", self.created.iso())
    }

    fn view(&self, now: Time) -> Xml {
        self.summary(now)
            .renamed("Invalidation")
            .with(self.batch.clone())
    }

    fn created_reply(&self, world: &World, call: &Call) -> Output {
        Output::document(self.view(world.now)).with("Location", call.location(&self.id))
    }
}

fn check_paths(world: &mut World, call: &Call, paths: &[&str]) -> ApiResult<()> {
    if paths.len() > MAX_PATHS {
        return Err(ApiError::new(
            413,
            "BatchTooLarge",
            "Invalidation batch specified is too large.",
        ));
    }
    if !paths.iter().all(|path| path.starts_with(['/', '#'])) {
        return Err(invalid(
            "Your request contains one or more invalid invalidation paths.",
        ));
    }
    for path in paths {
        // The bursts are the quotas that these rates replaced.
        let (class, per_second, burst) = match path.ends_with('*') {
            true => ("wildcards", 1.0, 15.0),
            false => ("paths", 150.0, MAX_PATHS as f64),
        };
        let key = format!("invalidated {class} {}", call.account());
        if !world.admit(Rate {
            key,
            per_second,
            burst,
        }) {
            let message = format!(
                "Processing your request will cause you to exceed the rate of invalidated {class}."
            );
            return Err(ApiError::new(
                400,
                "TooManyInvalidationsInProgress",
                message,
            ));
        }
    }
    Ok(())
}
