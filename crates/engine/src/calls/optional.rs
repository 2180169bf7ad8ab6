//! Calls that the official provider does not make, so that a team's policy or network may not allow them.
//!
//! Each denial is a line in the account's audit log. So a run tries such operations one at a time, never
//! asks again for what it was refused, and tries nothing new once two were.

use std::time::Duration;

use crate::context::Context;
use crate::error::Result;
use crate::failure::{Failure, Operation, Reach};
use crate::log;
use crate::run::Topic;
use crate::trials::{Request, Subject};

const MOST_DENIALS: usize = 2;
/// For a service that has yet to answer this process.
const FIRST_ANSWER: Duration = Duration::from_secs(5);

const DENIED: Topic<Request> = Topic::of_run("denied");
/// Services, each with a region.
const SILENT: Topic<(String, String)> = Topic::of_run("unreachable");

tokio::task_local! {
    /// Set while optional work runs, so that the same lookup can be optional for one caller and not for another.
    static SUBJECT: Subject;
}

/// What a look before a create found under the name that it wants.
pub enum Namesake<T> {
    /// So whatever has the name after a lost reply is ours.
    None,
    Found(T),
    /// Create anyway, adopt nothing after a lost reply, and look again if the name turns out to be taken.
    Unseen,
}

pub(super) fn is_optional() -> bool {
    SUBJECT.try_with(|_| ()).is_ok()
}

impl Context {
    /// Makes every call within `work` optional. One that is denied, spared, unreachable or still failing
    /// after a few seconds gives an error that `.permitted()` turns into `None`.
    pub async fn optional<T>(&self, work: impl Future<Output = T>) -> T {
        self.about(Subject::Present, work).await
    }

    /// As [`Self::optional`], for reads of an object that is probably not there.
    pub async fn optional_if_absent<T>(&self, work: impl Future<Output = T>) -> T {
        self.about(Subject::Absent, work).await
    }

    /// As [`Self::optional`], but tried whatever else was denied.
    pub async fn vital<T>(&self, work: impl Future<Output = T>) -> T {
        self.about(Subject::Vital, work).await
    }

    /// Reads the object that has the name which a create wants. It never fails.
    pub async fn namesake<T>(&self, get: impl Future<Output = Result<T>>) -> Namesake<T> {
        match self.optional_if_absent(get).await {
            Ok(found) => Namesake::Found(found),
            Err(error) if error.is_not_found() => Namesake::None,
            Err(_) => Namesake::Unseen,
        }
    }

    /// One attempt, unless it is optional and this run knows better.
    pub(super) async fn unless_spared<T>(
        &self,
        operation: Operation,
        attempt: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, Failure> {
        let Ok(subject) = SUBJECT.try_with(|subject| *subject) else {
            return attempt.await;
        };
        let (notes, trials) = (&self.session.run.notes, &self.session.memory.trials);
        let request = Request {
            caller: self.session.caller.clone(),
            action: operation.to_string(),
            subject,
        };
        let is_allowed = || trials.allowed().contains(&request);
        let turn = match is_allowed() {
            true => None,
            false => Some(trials.one_at_a_time.lock().await),
        };
        let _turn = turn.filter(|_| !is_allowed());
        let mut denied = notes.all(&DENIED);
        denied.retain(|each| each.caller == request.caller);
        let is_hopeless = match is_allowed() {
            // A read may be denied for one object and allowed for the next, unlike a listing.
            _ if subject == Subject::Vital => {
                operation.name.starts_with("List")
                    && denied.iter().any(|it| it.action == request.action)
            }
            true => denied.contains(&request),
            false => denied.len() >= MOST_DENIALS || denied.iter().any(|it| it.foretells(&request)),
        };
        if is_hopeless {
            let actions = Vec::from_iter(denied.into_iter().map(|each| each.action));
            return Err(Failure::spared(operation, &actions.join(" and ")));
        }

        let place = (operation.service.sdk.to_owned(), self.region().to_owned());
        let has_answered = || (self.session.memory.pacing).has_answered(self.region(), operation);
        let outcome = match has_answered() {
            true => attempt.await,
            false if notes.has(&SILENT, &place) => return Err(Failure::silent(operation)),
            false => match tokio::time::timeout(FIRST_ANSWER, attempt).await {
                Ok(outcome) => outcome,
                Err(_) => Err(Failure::silent(operation)),
            },
        };
        match &outcome {
            Err(failure) if failure.is_denied() => {
                log::info(format_args!(
                    "{operation} is denied. This run does without it"
                ));
                notes.add(&DENIED, &request);
            }
            Err(failure) if failure.reach == Reach::Unreachable && !has_answered() => {
                log::info(format_args!(
                    "{operation} gets no answer. This run does without it"
                ));
                notes.add(&SILENT, &place);
            }
            Err(failure) if failure.reach != Reach::Answered || failure.is_trouble() => {}
            // It was there after all, which says nothing of one that is not.
            Ok(_) if subject == Subject::Absent && operation.name.starts_with("Get") => {}
            _ => drop(trials.allowed().insert(request)),
        }
        outcome
    }

    async fn about<T>(&self, subject: Subject, work: impl Future<Output = T>) -> T {
        let subject = match SUBJECT.try_with(|outer| *outer) {
            Ok(Subject::Vital) => Subject::Vital,
            _ => subject,
        };
        // A person who runs a command asked for its calls.
        match self.session.settings.is_by_hand {
            true => work.await,
            false => SUBJECT.scope(subject, work).await,
        }
    }
}

impl<T> Namesake<T> {
    pub fn is_unseen(&self) -> bool {
        matches!(self, Self::Unseen)
    }
}
