//! The order of a create or an update, and the waits between its steps.

use std::time::Duration;

use engine::names;
use tokio::time::Instant;

use super::read::{self, Live};
use super::schema::{CODE, SETTINGS, UNRESERVED, touches};
use super::unserved::UNSERVED;
use super::write::Receipt;
use super::{DEPLOYED, Function, UNPUBLISHED, versions};
use crate::services::lambda::reference::{FunctionRef, LATEST};
use crate::services::prelude::*;

/// How long reads may miss a write.
const LAG: Duration = Duration::from_secs(20);
/// The hashes of local zips whose uploads were not answered.
const UPLOADING: Note<Vec<String>> = Note::new("uploading");
/// The same for code whose hash is not known here: the hash of the code that it was to replace.
const REPLACING: Note<String> = Note::new("replacing");

/// What AWS says when code and layers together are too big.
const OVERSIZE: [&str; 3] = [
    "Unzipped size must be smaller",
    "combined with layers exceeds",
    "Layers consume more than",
];

impl Function {
    pub(super) async fn create_or_revive(&mut self, cx: &Context) -> Result {
        self.function_name =
            names::given_or_unique(&self.function_name, self.function_name_prefix.as_deref());
        // A policy that is scoped by tag denies the read of a function that is not there.
        let namesake = cx.optional_if_absent(read::get(self.name(), cx)).await;
        let mut namesake = namesake.found().permitted()?;
        let created = loop {
            if let Some(Some(live)) = &namesake
                && self.revive(live, cx).await?
            {
                return Ok(());
            }
            let is_taken = |error: &Error| error.says("ResourceConflictException", "already exist");
            let taken = Error::taken(format!("a function {}", self.name()), self.name());
            match self.send_create(namesake.is_some(), cx).await {
                Err(error) if is_taken(&error) && namesake.is_some() => return Err(taken),
                Err(error) if is_taken(&error) => {
                    let live = read::get(self.name(), cx).await.found();
                    namesake = Some(live.permitted()?.ok_or(taken)?);
                }
                created => break created?,
            }
        };
        self.set_arn(&created.arn);
        cx.commit();
        FunctionRef::parse(&self.arn).note_new(cx).await;
        cx.set_note(UNPUBLISHED, self.publish.then_some(()));
        if self.reserved_concurrent_executions != UNRESERVED {
            self.send_reserved_concurrency(cx).await?;
        }
        let is_unseen =
            |error: &Error| error.is_not_found() || (namesake.is_none() && error.is_denied());
        let live = at_rest(&self.arn, &created.last_modified, is_unseen, cx).await?;
        live.failure().map_or(Ok(()), Err)?;
        cx.set_note(DEPLOYED, Some(live.sha256().to_owned()));
        self.set_version(LATEST.to_owned());
        match created.version.as_str() {
            "" | LATEST if self.publish => self.publish_version(&live, cx).await?,
            "" | LATEST => {}
            _ => cx.optional(self.await_version(&created, cx)).await?,
        }
        self.conclude(&live, cx);
        Ok(())
    }

    pub(super) async fn apply_changes(&mut self, prior: &Self, cx: &Context) -> Result {
        self.set_version(prior.version.clone());
        let mut changes = cx.changes();
        // The plan leaves the hash unknown whenever it may change, which asks for nothing.
        changes.retain(|name| *name != Self::CODE_SHA256.name || !self.code_sha256.is_empty());
        self.roll_out(changes, cx).await
    }

    /// It publishes if `changes` has the version.
    pub(super) async fn roll_out(
        &mut self,
        mut changes: Vec<&'static str>,
        cx: &Context,
    ) -> Result {
        let _lock = FunctionRef::parse(&self.arn).lock(cx).await?;
        let mut live = at_rest(&self.arn, "", Error::is_not_found, cx).await?;
        changes.extend(left_undone(&live, cx));
        let changes = &changes;
        let publishes = self.publish && changes.contains(&Self::VERSION.name);
        let mut uploads = touches(changes, CODE) && !self.is_deployed(&live).await?;
        if changes.contains(&Self::CODE_SIGNING_CONFIG_ARN.name) {
            self.send_signing_config(cx).await?;
        }
        if changes.contains(&Self::RESERVED_CONCURRENT_EXECUTIONS.name) {
            self.send_reserved_concurrency(cx).await?;
        }
        if touches(changes, SETTINGS) {
            let is_oversize = |error: &Error| {
                (OVERSIZE.iter()).any(|text| error.says("InvalidParameterValueException", text))
            };
            let mut sent = self.send_settings(changes, cx).await;
            // If both ends fit, then either the new layers fit the old code, or the new code the old layers.
            if uploads && sent.as_ref().is_err_and(is_oversize) {
                self.upload(&live, cx).await?;
                uploads = false;
                sent = self.send_settings(changes, cx).await;
            }
            let sent = sent?;
            cx.set_note(UNPUBLISHED, self.publish.then_some(()));
            if !uploads {
                cx.commit();
            }
            live = self.settled(&sent, cx).await?;
        }
        if uploads {
            live = self.upload(&live, cx).await?;
        }
        if touches(changes, CODE) {
            cx.set_note(DEPLOYED, Some(live.sha256().to_owned()));
        }
        forget_uploads(cx);
        cx.commit();
        if publishes {
            self.publish_version(&live, cx).await?;
        } else if cx.is_resuming() && self.is_version_pending(cx).await? {
            self.until_invocable(&self.version, cx).await?;
        }
        cx.set_note(UNPUBLISHED, None);
        cx.set_note(UNSERVED, None);
        self.conclude(&live, cx);
        Ok(())
    }

    async fn upload(&self, live: &Live, cx: &Context) -> Result<Live> {
        let local = self.local_sha256().await?;
        let sent = match self.send_code(cx).await {
            Ok(sent) => sent,
            Err(error) => {
                // An earlier attempt may have gone through, so the last one's refusal is not proof enough.
                let is_as_before = |now: Live| now.sha256() == live.sha256();
                let is_refused = !error.failure().is_some_and(|it| it.may_have_taken_effect())
                    && read::get(&self.arn, cx).await.is_ok_and(is_as_before);
                let earlier = cx.note(UPLOADING).unwrap_or_default();
                match local {
                    _ if is_refused => {}
                    Some(local) => cx.set_note(UPLOADING, Some([earlier, vec![local]].concat())),
                    None => {
                        cx.set_note(REPLACING, cx.note(REPLACING).or(Some(live.sha256().into())))
                    }
                }
                return Err(error);
            }
        };
        forget_uploads(cx);
        cx.set_note(UNPUBLISHED, self.publish.then_some(()));
        cx.set_note(DEPLOYED, None);
        cx.commit();
        self.settled(&sent, cx).await
    }

    /// Waits until a write has taken effect. One that AWS failed is not saved as applied.
    pub(super) async fn settled(&self, sent: &Receipt, cx: &Context) -> Result<Live> {
        let live = at_rest(&self.arn, &sent.last_modified, |_| false, cx).await?;
        let failure = live.failure().inspect(|_| cx.uncommit());
        failure.map_or(Ok(live), Err)
    }

    async fn publish_version(&mut self, live: &Live, cx: &Context) -> Result {
        cx.set_note(UNPUBLISHED, Some(()));
        let published = self.send_publish(live, cx).await?;
        self.await_version(&published, cx).await
    }

    async fn await_version(&mut self, published: &Receipt, cx: &Context) -> Result {
        if !published.is_active {
            self.until_invocable(&published.version, cx).await?;
        }
        // `publish_to` publishes under a name, and `version` is the newest number.
        self.set_version(match versions::number(&published.version) {
            Some(_) => published.version.clone(),
            None => versions::newest(&self.arn, cx).await?,
        });
        cx.set_note(UNPUBLISHED, None);
        Ok(())
    }

    async fn until_invocable(&self, version: &str, cx: &Context) -> Result {
        let started = Instant::now();
        let poll = || async {
            match versions::state(&self.arn, version, cx).await {
                Err(error) if error.is_not_found() && started.elapsed() < LAG => {
                    Ok(Status::waiting("not yet visible"))
                }
                Ok(Some(shown)) => match shown.activity() {
                    Some(activity) => Ok(Status::Waiting(activity)),
                    None => shown.failure().map_or(Ok(Status::Done(())), Err),
                },
                unseen => unseen.map(|_| Status::Done(())),
            }
        };
        let what = format!("{}:{version} to be ready", self.arn);
        cx.wait(FUNCTION_POLLS, &what, poll).await
    }

    fn conclude(&mut self, live: &Live, cx: &Context) {
        let expected = std::mem::take(&mut self.code_sha256);
        self.take_in(live);
        if !expected.is_empty()
            && expected != self.code_sha256
            && cx.note(DEPLOYED).as_ref() == Some(&self.code_sha256)
        {
            let detail = format!(
                "The deployed code has the hash {}. Until code_sha256 says so, each plan deploys it again.",
                self.code_sha256
            );
            let warning = Diagnostic::warning("code_sha256 is not the hash of the code", detail);
            cx.report(warning.at(Self::CODE_SHA256));
        }
    }

    /// Whether the local zip is what already runs, in which case an upload would only make a needless version.
    pub(super) async fn is_deployed(&self, live: &Live) -> Result<bool> {
        let mut held = Self::default();
        held.take_in(live);
        Ok(self.local_sha256().await? == Some(held.code_sha256)
            && live.failure().is_none()
            && (held.architectures.is_empty()
                || held.architectures == self.in_full().architectures)
            && held.source_kms_key_arn == self.source_kms_key_arn)
    }
}

/// What an earlier apply sent and must be sent again, though no diff shows it.
fn left_undone(live: &Live, cx: &Context) -> Vec<&'static str> {
    let (mut undone, sha256) = (Vec::new(), live.sha256());
    // An upload whose reply was lost has left code there that state does not name.
    let mut lacks_code = cx.note(REPLACING).is_some_and(|old| old != sha256)
        || cx
            .note(UPLOADING)
            .is_some_and(|sent| sent.iter().any(|each| each == sha256));
    // AWS may show the values of an update that failed.
    if live.failure().is_some() && cx.is_resuming() {
        undone.extend(SETTINGS);
        lacks_code |= cx.note(DEPLOYED).is_none();
    } else if live.failure().is_some() {
        let unserved = cx.note(UNSERVED).unwrap_or_default();
        undone.extend((SETTINGS.iter()).filter(|name| unserved.iter().any(|each| each == *name)));
        lacks_code |= cx.changed(Function::SOURCE_CODE_SIZE);
    }
    undone.extend(lacks_code.then_some(Function::SOURCE_CODE_HASH.name));
    undone
}

fn forget_uploads(cx: &Context) {
    cx.set_note(UPLOADING, None);
    cx.set_note(REPLACING, None);
}

/// Waits until no change is under way, in a read that is no older than `modified`.
async fn at_rest(
    function: &str,
    modified: &str,
    is_unseen: impl Fn(&Error) -> bool + Sync,
    cx: &Context,
) -> Result<Live> {
    let started = Instant::now();
    let poll = || async {
        let may_lag = started.elapsed() < LAG;
        let live = match read::get(function, cx).await {
            Err(error) if may_lag && is_unseen(&error) => {
                return Ok(Status::waiting("not yet visible"));
            }
            live => live?,
        };
        let is_behind = (live.configuration.last_modified()).is_some_and(|shown| shown < modified);
        Ok(match live.activity() {
            Some(activity) => Status::Waiting(activity),
            None if may_lag && is_behind => Status::waiting("not yet visible"),
            None => Status::Done(live),
        })
    };
    let what = format!("{function} to be ready");
    cx.wait(FUNCTION_POLLS, &what, poll).await
}
