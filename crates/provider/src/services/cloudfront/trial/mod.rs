//! Trying edge code before viewers get it.
//!
//! A made-up event can mislead, so new code is stopped only by an event that the code which serves now passes.

mod event;
mod output;
mod place;
mod run;

use std::time::Duration;

use aws_sdk_cloudfront::types::DistributionConfig;
use engine::context::EdgeCodeCheck;
use tokio::time::Instant;

pub use place::Site;

use super::function::Stage;
use super::usage;
use crate::services::prelude::*;
use place::{Kind, Place};
use run::{Code, Flaw};

/// How long a throttled or failing call is retried before the trial is skipped.
const PATIENCE: Duration = Duration::from_secs(3);
/// How many requests one piece of code gets for one event type.
const MOST_SAMPLES: usize = 4;
/// The same apply may still be writing the keys that new code reads.
const STORE_LAG: Duration = Duration::from_secs(5);

/// Code in a place.
#[derive(Clone)]
struct Runner<'a> {
    code: Code<'a>,
    place: &'a Place,
}

/// New code, and the code whose requests it is to take over.
struct Succession<'a> {
    new: Runner<'a>,
    old: Option<Runner<'a>>,
}

/// Tries a CloudFront Function's draft, wherever distributions run its LIVE stage.
pub async fn before_publish(draft: &Stage, live: &Stage, cx: &Context) -> Result {
    if !is_tried(Kind::Function, cx) || live.head.status == "UNASSOCIATED" {
        return Ok(());
    }
    let scan = async {
        let all = cx.optional(usage::summaries(&cx.within(PATIENCE))).await?;
        Ok(Vec::from_iter(all.iter().flat_map(Place::of_summary)))
    };
    let places = match cx.shared("edge code", Instant::now(), scan).await {
        Ok(places) => places,
        Err(error) => return skip(&Code::Draft(draft), &error, cx),
    };
    let used = places.iter().filter(|place| place.arn == draft.head.arn);
    let successions = used.map(|place| {
        let runner = |code| Runner { code, place };
        Succession {
            new: runner(Code::Draft(draft)),
            old: Some(runner(Code::Live(live))),
        }
    });
    try_all(successions.collect(), cx).await
}

/// Tries the code that a distribution is about to take up.
pub async fn before_write(
    site: &Site,
    wanted: &DistributionConfig,
    before: Option<&DistributionConfig>,
    cx: &Context,
) -> Result {
    let wanted = Place::of_config(site, wanted);
    let before = before.map_or(Vec::new(), |config| Place::of_config(site, config));
    let mut successions = Vec::new();
    for place in wanted.iter().filter(|place| is_tried(place.kind, cx)) {
        let on_event = || before.iter().filter(|old| old.event == place.event);
        let old = (on_event().find(|old| old.pattern == place.pattern))
            .or_else(|| on_event().find(|old| old.arn == place.arn))
            .or_else(|| on_event().find(|old| old.function() == place.function()));
        if old.is_none_or(|old| old.arn != place.arn) {
            successions.push(Succession {
                new: Runner::named_by(place),
                old: (old.filter(|old| is_tried(old.kind, cx))).map(Runner::named_by),
            });
        }
    }
    try_all(successions, cx).await
}

fn is_tried(kind: Kind, cx: &Context) -> bool {
    match cx.session.settings.edge_code_check {
        EdgeCodeCheck::Off => false,
        EdgeCodeCheck::Functions => kind == Kind::Function,
        EdgeCodeCheck::All => true,
    }
}

async fn try_all(successions: Vec<Succession<'_>>, cx: &Context) -> Result {
    let mut tried = BTreeMap::<_, BTreeSet<_>>::new();
    let (mut warned, mut skipped) = (BTreeSet::new(), BTreeSet::new());
    for each in &successions {
        let Runner { code, place } = &each.new;
        let rival = each.old.as_ref().map(|old| &old.place.arn);
        let samples = tried.entry((&place.arn, &place.event, rival)).or_default();
        // With nothing to compare, more requests could only repeat a warning.
        let most = if rival.is_some() { MOST_SAMPLES } else { 1 };
        for path in place.paths() {
            let is_due = samples.len() < most && !skipped.contains(&place.arn);
            if !is_due || !samples.insert((&place.host, path.clone())) {
                continue;
            }
            match each.judge(&path, cx).await {
                Ok(Verdict::Passes) => {}
                Ok(Verdict::Breaks(flaw)) => return Err(each.refusal(&path, &flaw, cx)),
                Ok(Verdict::Doubtful(flaw, why)) if warned.insert((&place.arn, &place.event)) => {
                    let account = each.account(&path, &flaw, cx);
                    cx.warn(
                        format!("{code} fails a made-up {} event", place.event),
                        format!(
                            "{account}\n\n{why} So the event may be to blame, and the apply goes on. \
                             Check what viewers get."
                        ),
                    );
                }
                Ok(Verdict::Doubtful(..)) => {}
                Err(error) if rival.is_some() || error.is_stop() => {
                    skip(code, &error, cx)?;
                    skipped.insert(&place.arn);
                }
                Err(_) => {}
            }
        }
    }
    Ok(())
}

/// Only Ctrl-C ends the apply.
fn skip(code: &Code, error: &Error, cx: &Context) -> Result {
    if error.is_stop() {
        return Err(error.clone());
    }
    let cause = cx.explain(error).detail;
    cx.warn(
        format!("{code} was not tried"),
        format!(
            "The apply goes on without the check, which edge_code_check = \"off\" turns off.\n\n{cause}"
        ),
    );
    Ok(())
}

enum Verdict {
    Passes,
    /// It fails where the code that serves now passes.
    Breaks(Flaw),
    /// It fails, with a sentence on why that proves nothing.
    Doubtful(Flaw, &'static str),
}

impl Succession<'_> {
    async fn judge(&self, path: &str, cx: &Context) -> Result<Verdict> {
        let Some(mut flaw) = self.new.run(path, cx).await? else {
            return Ok(Verdict::Passes);
        };
        let Some(old) = &self.old else {
            let why = "There is no earlier code to compare it with.";
            return Ok(Verdict::Doubtful(flaw, why));
        };
        match old.run(path, cx).await {
            Ok(None) => {}
            Ok(Some(_)) => return Ok(Verdict::Doubtful(flaw, "The old code fails it too.")),
            Err(error) if error.is_stop() => return Err(error),
            Err(_) => return Ok(Verdict::Doubtful(flaw, "The old code could not be tried.")),
        }
        let deadline = Instant::now() + STORE_LAG;
        while flaw.may_lack_keys && Instant::now() < deadline {
            cx.sleep(STORE_LAG / 4, "a store's keys").await?;
            match self.new.run(path, cx).await? {
                Some(again) => flaw = again,
                None => return Ok(Verdict::Passes),
            }
        }
        Ok(Verdict::Breaks(flaw))
    }

    fn refusal(&self, path: &str, flaw: &Flaw, cx: &Context) -> Error {
        let Runner { code, place } = &self.new;
        let summary = format!("{code} fails a {} event", place.event);
        Error::new(summary, self.account(path, flaw, cx)).advise(format!(
            "The code that the distribution {} runs now passes the same event, and goes on serving. \
             Correct the new code, or go back to the old. If the made-up event is to blame, apply once \
             with AWSEDGE_EDGE_CODE_CHECK=off, or set edge_code_check = \"off\".",
            place.site.id
        ))
    }

    /// What happened, in paragraphs.
    fn account(&self, path: &str, flaw: &Flaw, cx: &Context) -> String {
        let (host, problem) = (&self.new.place.host, cx.quote(&flaw.problem));
        let mut account = format!("For GET https://{host}{path}, {}:\n\n{problem}", flaw.lead);
        if !flaw.log.trim().is_empty() {
            account += &format!("\n\nIts log:\n\n{}", cx.quote(&flaw.log));
        }
        account
    }
}

impl<'a> Runner<'a> {
    fn named_by(place: &'a Place) -> Self {
        let code = match place.kind {
            Kind::Function => Code::Published(place.function()),
            Kind::Lambda => Code::Version(&place.arn),
        };
        Self { code, place }
    }

    async fn run(&self, path: &str, cx: &Context) -> Result<Option<Flaw>> {
        cx.hide(self.place.origin_headers().map(|(_, value)| value.into()));
        let (event, brief) = (event::made_up(self.place, path), cx.within(PATIENCE));
        cx.optional(self.code.run(self.place, &event, &brief)).await
    }
}
