//! Stale reads: the objects are copied before a write, and a stale read sees the copy.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::{Gate, Passage, lock};
use crate::clock::Time;
use crate::error::ApiResult;
use crate::journal::FaultKind;
use crate::protocol::Output;
use crate::services::{Objects, SERVICES, World};
use crate::settings::{READ_LAG, READ_LAG_PERCENT};

const MAX_KEPT: usize = 256;

/// For each service, what preceded the recent writes that its reads show, oldest first.
pub type Versions = BTreeMap<&'static str, VecDeque<(Time, Arc<Objects>)>>;

impl Gate {
    /// Runs a handler on the world, or, for a read that lags or is `forced` to, on the world as it
    /// was. The stale fault is put back on the passage only if it changed the answer.
    pub(super) fn locked(
        &self,
        passage: &mut Passage,
        forced: bool,
        handler: impl Fn(&mut World) -> ApiResult<Output>,
    ) -> ApiResult<Output> {
        let (world, service) = (&mut *self.shared.world(), passage.service);
        let lag = world.settings.number(&READ_LAG);
        let (horizon, mut versions) = (world.now.after(-lag), lock(&self.versions));
        if passage.operation.write {
            let is_wanted =
                (lag > 0.0 && service.reads_lag()) || self.faults().has(FaultKind::Stale);
            let before = is_wanted.then(|| Arc::new(world.objects()));
            let output = handler(world)?;
            for reader in SERVICES
                .iter()
                .filter(|it| it.shows_writes_of(service.name()))
            {
                let kept = versions.entry(reader.name()).or_default();
                kept.retain(|(written, _)| is_wanted && *written > horizon);
                kept.extend(before.clone().map(|before| (world.now, before)));
                kept.drain(..kept.len().saturating_sub(MAX_KEPT));
            }
            return Ok(output);
        }
        let mut kept = versions.get(service.name()).into_iter().flatten();
        let earlier = match forced {
            true => kept.next_back(),
            false => kept.find(|(written, _)| *written > horizon).filter(|_| {
                let share = world.settings.number(&READ_LAG_PERCENT) / 100.0;
                service.reads_lag() && self.faults().chance(share)
            }),
        };
        let Some(mut earlier) = earlier.map(|(_, objects)| Objects::clone(objects)) else {
            return handler(world);
        };
        world.swap(&mut earlier);
        let result = handler(world);
        world.swap(&mut earlier);
        if forced && result != handler(world) {
            passage.fault = Some(FaultKind::Stale);
        }
        result
    }
}
