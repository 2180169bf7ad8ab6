//! Moving an alias with no gap: the old version serves until the new one is warm, or for good if it never is.

use std::time::Duration;

use super::capacity::{Capacity, Warmth, Watch};
use super::route::{Route, Target};
use crate::services::prelude::*;

/// For going back, however much of the timeout the move itself took.
const UNDO: Duration = Duration::from_mins(15);

impl Target<'_> {
    /// Returns once the alias serves `wanted`.
    pub async fn shift(self, wanted: &Route, cx: &Context) -> Result {
        let Some(capacity) = self.visible_capacity(cx).await? else {
            return self.shift_cold(wanted, cx).await;
        };
        let current = self.alias(cx).await?.route;
        let held_back = current
            .held_back()
            .filter(|_| capacity.warmth != Warmth::Ready);
        let is_under_way = !capacity.has_failed() && current.version == wanted.version;
        match held_back {
            Some(serving) if is_under_way && wanted.weights.is_empty() => {
                cx.commit();
                self.finish_or_go_back(wanted, &serving, &Watch::after(None), cx)
                    .await?;
                match current.description == wanted.description {
                    true => Ok(()),
                    false => self.shift_cold(wanted, cx).await,
                }
            }
            Some(serving) if capacity.has_failed() || current.weights != wanted.weights => {
                self.go_back(&serving, cx).await?;
                self.shift_warm(&serving, wanted, self.capacity(cx).await?, cx)
                    .await
            }
            // Nothing is warm, so there is nothing to protect or to go back to.
            _ if capacity.has_failed() => self.shift_cold(wanted, cx).await,
            _ => self.shift_warm(&current, wanted, capacity, cx).await,
        }
    }

    async fn shift_cold(self, wanted: &Route, cx: &Context) -> Result {
        if self.point_in_turn(wanted, cx).await?.weights == wanted.weights {
            return Ok(());
        }
        // The alias has provisioned concurrency that these credentials may not see.
        let what = format!("{self} to serve version {}", wanted.version);
        cx.wait(LAMBDA_POLLS, &what, || self.serves(wanted, cx))
            .await
    }

    async fn shift_warm(
        self,
        current: &Route,
        wanted: &Route,
        capacity: Capacity,
        cx: &Context,
    ) -> Result {
        let is_held_back = self.point_in_turn(wanted, cx).await?.weights != wanted.weights;
        let needs_warming = !wanted.versions().is_subset(&current.versions());
        // AWS's weight shows by itself when the warm-up is over. Without it, only the status does.
        let watch = Watch::after(Some(capacity).filter(|_| needs_warming && !is_held_back));
        self.finish_or_go_back(wanted, current, &watch, cx).await
    }

    async fn finish_or_go_back(
        self,
        wanted: &Route,
        earlier: &Route,
        watch: &Watch,
        cx: &Context,
    ) -> Result {
        let Some(reason) = self.settled(wanted, watch, cx).await? else {
            return Ok(());
        };
        let failure = self.failure(&reason, cx).await;
        Err(failure.advise(match self.go_back(earlier, &cx.within(UNDO)).await {
            Ok(()) => format!("The alias is back on version {}.", earlier.version),
            Err(error) => format!(
                "Moving the alias back to version {} did not finish, and the next apply tries again. {error}",
                earlier.version
            ),
        }))
    }

    /// Abandons a warm-up, whether it has failed or is still under way.
    async fn go_back(self, earlier: &Route, cx: &Context) -> Result {
        let capacity = self.capacity(cx).await?;
        let requested = capacity.requested;
        match self.point_in_turn(earlier, cx).await {
            Err(error)
                if error.says(
                    "InvalidParameterValueException",
                    "Invalid alias configuration",
                ) => {}
            outcome => {
                outcome?;
                let watch = Watch::after(Some(capacity).filter(Capacity::has_failed));
                if self.settled(earlier, &watch, cx).await?.is_none() {
                    return Ok(());
                }
            }
        }
        cx.warn(
            format!("{self} is cold for a while"),
            "AWS would not let the alias recover from a failed warm-up, so its provisioned \
             concurrency is being deleted and made again.",
        );
        self.release(cx).await?;
        self.point_in_turn(earlier, cx).await?;
        self.request_despite_weights(requested, cx).await?;
        match self.settled(earlier, &Watch::after(None), cx).await? {
            Some(reason) => Err(self.failure(&reason, cx).await),
            None => Ok(()),
        }
    }

    /// AWS lets a warm alias take weights, but refuses to warm one that has them, so they come off for that one call.
    pub async fn request_despite_weights(self, count: i32, cx: &Context) -> Result {
        let _writing = self.lock(cx).await?;
        let refusal = match self.request(count, cx).await {
            Err(error) if error.says("InvalidParameterValueException", "Alias with weights") => {
                error
            }
            outcome => return outcome,
        };
        let route = self.alias(cx).await?.route;
        let capacity = self.capacity(cx).await.found()?;
        if let Some(serving) = route.held_back()
            && capacity.is_some_and(|capacity| capacity.warmth != Warmth::Ready)
        {
            return Err(refusal.advise(format!(
                "AWS holds {self} on version {}, because its move to version {} is under way or has \
                 failed. Let the move end, or point the alias back, and apply again.",
                serving.version, route.version
            )));
        }
        self.point(&route.unweighted(), cx).await?;
        let requested = self.request(count, cx).await;
        let restored = self.point(&route, &cx.within(UNDO)).await.map_err(|error| {
            error.advise(format!(
                "The weights of {self}, {:?}, were taken off to set its provisioned concurrency, and \
                 are still off. If Terraform manages the alias, the next apply puts them back.",
                route.weights
            ))
        });
        restored.and(requested)
    }

    /// Waits until all is warm and AWS has dropped its weight, or else gives the reason for the failure.
    async fn settled(self, route: &Route, watch: &Watch, cx: &Context) -> Result<Option<String>> {
        let what = format!("{self} to be warm on version {}", route.version);
        let poll = || async {
            Ok(match watch.poll(self, cx).await? {
                Status::Done(None) => match self.serves(route, cx).await? {
                    Status::Done(()) => Status::Done(None),
                    Status::Waiting(state) => Status::Waiting(state),
                },
                other => other,
            })
        };
        cx.wait(LAMBDA_POLLS, &what, poll).await
    }

    async fn serves(self, route: &Route, cx: &Context) -> Result<Status> {
        let shown = self.alias(cx).await?.route;
        if shown.version == route.version && shown.weights == route.weights {
            return Ok(Status::Done(()));
        }
        let serving = shown.held_back().unwrap_or(shown).version;
        Ok(Status::waiting(format!("still serving version {serving}")))
    }

    async fn point_in_turn(self, route: &Route, cx: &Context) -> Result<Route> {
        let _writing = self.lock(cx).await?;
        let shown = self.point(route, cx).await?;
        cx.commit();
        Ok(shown.route)
    }
}
