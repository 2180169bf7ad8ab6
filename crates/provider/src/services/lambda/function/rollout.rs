//! The order of a create or an update, and the waits between its steps.

use std::time::Duration;

use aws_sdk_lambda::types::{LastUpdateStatus, State};
use engine::deferred;
use engine::names;
use tfplugin::{Element, Schema};
use tokio::time::Instant;

use super::read::{self, Live};
use super::schema::{CODE, SETTINGS, UNRESERVED, touches};
use super::write::Receipt;
use super::{DEPLOYED, Function, UNPUBLISHED, plan, versions};
use crate::services::lambda::reference::FunctionRef;
use crate::services::lambda::{package, tags};
use crate::services::prelude::*;

/// How long reads may miss a write.
const LAG: Duration = Duration::from_secs(20);
/// The note that holds the hash of the earlier code, until an upload is answered.
const REPLACING: Note<String> = Note::new("replacing");

impl Function {
    pub(super) async fn create_or_revive(&mut self, cx: &Context) -> Result<Written> {
        self.function_name =
            names::given_or_unique(&self.function_name, self.function_name_prefix.as_deref());
        if let Some(live) = read::get(self.name(), cx).await.found()? {
            // What can fail here must fail before the mark comes off.
            self.local_sha256().await?;
            if deferred::claim(self, live.arn(), cx).await?.is_some() {
                return self.revive(&live, cx).await;
            }
        }
        let created = self.send_create(cx).await?;
        self.set_arn(&created.arn);
        cx.commit();
        cx.set_note(UNPUBLISHED, self.publish.then_some(()));
        if self.reserved_concurrent_executions != UNRESERVED {
            self.send_reserved_concurrency(cx).await?;
        }
        let live = settled(&self.arn, &created, cx).await?;
        cx.set_note(DEPLOYED, live.configuration.code_sha256.clone());
        self.set_version(versions::LATEST.to_owned());
        match &created.version {
            Some(version) if version != versions::LATEST => {
                self.await_version(&created, cx).await?
            }
            _ if self.publish => self.publish_version(&live, cx).await?,
            _ => {}
        }
        self.warn_of_lost_attachments(cx).await;
        self.conclude(&live, cx)
    }

    pub(super) async fn apply_changes(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        self.set_version(prior.version.clone());
        let changes = cx.changes();
        // The plan leaves the hash unknown whenever it may change, which asks for nothing.
        let is_asked =
            |name: &&str| *name != Self::CODE_SHA256.name || !self.code_sha256.is_empty();
        let changes: Vec<_> = changes.into_iter().filter(is_asked).collect();
        self.roll_out(changes, cx).await
    }

    /// Gives a function whose mark just came off all the new settings. Its published versions stay.
    async fn revive(&mut self, live: &Live, cx: &Context) -> Result<Written> {
        self.set_arn(live.arn());
        cx.commit();
        let mut found = Self {
            function_name: self.function_name.clone(),
            code_signing_config_arn: self.code_signing_config_arn.clone(),
            ..Self::default()
        };
        found.absorb(live, cx)?;
        found.code_signing_config_arn = found.signing_config(cx).await?;
        let retag = TagChange::afresh(&found.tags_all, &self.tags_all);
        tags::change(&self.arn, &retag, cx).await?;
        let schema = Schema::plain(Self::body());
        let (before, after) = (found.to_value(), self.to_value());
        let mut changes: Vec<_> = schema
            .differing(&before, &after)
            .map(|each| each.name)
            .collect();
        changes.push(Self::SOURCE_CODE_HASH.name);
        self.set_version(versions::newest(&self.arn, cx).await?);
        self.roll_out(changes, cx).await
    }

    async fn roll_out(&mut self, mut changes: Vec<&'static str>, cx: &Context) -> Result<Written> {
        let is_revival = cx.has_revived() && cx.changes().is_empty();
        let arn = self.arn.clone();
        let _lock = FunctionRef::parse(&arn).lock(cx).await?;
        let mut live = at_rest(&arn, "", cx).await?;
        if cx.is_resuming() && failure(&live).is_some() {
            // AWS may show the values of an update that failed, so a diff cannot tell what is missing.
            changes.extend(SETTINGS);
            changes.extend(
                cx.note(DEPLOYED)
                    .is_none()
                    .then_some(Self::SOURCE_CODE_HASH.name),
            );
        }
        // An upload whose reply was lost has left code there that state does not name.
        if (cx.note(REPLACING)).is_some_and(|old| live.configuration.code_sha256() != Some(&old)) {
            changes.push(Self::SOURCE_CODE_HASH.name);
        }
        let changes = &changes;
        let took_effect = async |written| {
            let Receipt { last_modified, .. } = written;
            let live = at_rest(&arn, &last_modified, cx).await?;
            let failure = failure(&live);
            // An update that AWS failed must not be saved as applied.
            if failure.is_some() && !is_revival {
                cx.uncommit();
            }
            failure.map_or(Ok(live), Err)
        };
        let publishes = self.publish && plan::is_new_version(changes, cx);
        let uploads = touches(changes, CODE) && !self.is_deployed(&live).await?;
        cx.set_note(UNPUBLISHED, publishes.then_some(()));
        if changes.contains(&Self::CODE_SIGNING_CONFIG_ARN.name) {
            self.send_signing_config(cx).await?;
        }
        if changes.contains(&Self::RESERVED_CONCURRENT_EXECUTIONS.name) {
            self.send_reserved_concurrency(cx).await?;
        }
        if touches(changes, SETTINGS) {
            let written = self.send_settings(changes, cx).await?;
            if !uploads {
                cx.commit();
            }
            live = took_effect(written).await?;
        }
        if uploads {
            cx.set_note(REPLACING, live.configuration.code_sha256.clone());
            let written = self.send_code(cx).await?;
            cx.set_note(REPLACING, None);
            cx.set_note(DEPLOYED, None);
            cx.commit();
            live = took_effect(written).await?;
        }
        if touches(changes, CODE) {
            cx.set_note(DEPLOYED, live.configuration.code_sha256.clone());
        }
        cx.set_note(REPLACING, None);
        cx.commit();
        if publishes {
            self.publish_version(&live, cx).await?;
        }
        self.conclude(&live, cx)
    }

    async fn publish_version(&mut self, live: &Live, cx: &Context) -> Result {
        let published = self
            .send_publish(live.configuration.code_sha256(), cx)
            .await?;
        self.await_version(&published, cx).await
    }

    async fn await_version(&mut self, published: &Receipt, cx: &Context) -> Result {
        let version = published
            .version
            .as_deref()
            .ok_or_else(|| Error::incomplete("the new version"))?;
        let qualified = format!("{}:{version}", self.arn);
        if let Some(error) = failure(&at_rest(&qualified, "", cx).await?) {
            return Err(error);
        }
        // `publish_to` publishes under a name, and `version` is the newest number.
        let is_number = version.bytes().all(|byte| byte.is_ascii_digit());
        self.set_version(if is_number {
            version.to_owned()
        } else {
            versions::newest(&self.arn, cx).await?
        });
        cx.set_note(UNPUBLISHED, None);
        Ok(())
    }

    fn conclude(&mut self, live: &Live, cx: &Context) -> Result<Written> {
        let expected = std::mem::take(&mut self.code_sha256);
        self.absorb(live, cx)?;
        if !expected.is_empty()
            && expected != self.code_sha256
            && cx.note(DEPLOYED).as_ref() == Some(&self.code_sha256)
        {
            let detail = format!(
                "The deployed code has the hash {}. Until code_sha256 says so, each plan deploys it again.",
                self.code_sha256
            );
            cx.report(
                Diagnostic::warning("code_sha256 is not the hash of the code", detail)
                    .at(Self::CODE_SHA256),
            );
        }
        Ok(Written::Shown)
    }

    /// Whether the local zip is what already runs, in which case an upload would only make a needless version.
    async fn is_deployed(&self, live: &Live) -> Result<bool> {
        let (local, config) = (self.local_sha256().await?, &live.configuration);
        Ok(local.is_some()
            && local == config.code_sha256
            && failure(live).is_none()
            && config
                .architectures()
                .iter()
                .all(|each| each.as_str() == self.architecture())
            && live.reply.code().and_then(|code| code.source_kms_key_arn())
                == self.source_kms_key_arn.as_deref())
    }

    async fn local_sha256(&self) -> Result<Option<String>> {
        let Some(filename) = &self.filename else {
            return Ok(None);
        };
        package::sha256(filename)
            .await
            .map(Some)
            .map_err(|error| error.at(Self::FILENAME))
    }

    pub(super) fn misfit(&self, live: &Live) -> Option<&'static str> {
        let config = &live.configuration;
        if config
            .package_type()
            .is_some_and(|kind| kind.as_str() != self.package_type)
        {
            Some("Its package type cannot change.")
        } else if self.tenancy_config != FromAws::from_aws(config.tenancy_config()) {
            Some("Its tenancy cannot change.")
        } else if self.durable_config.is_some() != config.durable_config().is_some() {
            Some("Whether it is durable cannot change.")
        } else {
            None
        }
    }
}

/// Waits until a write has taken effect.
pub(super) async fn settled(function: &str, written: &Receipt, cx: &Context) -> Result<Live> {
    let live = at_rest(function, &written.last_modified, cx).await?;
    failure(&live).map_or(Ok(live), Err)
}

/// Waits until no change is under way, in a read that is no older than `modified`.
async fn at_rest(function: &str, modified: &str, cx: &Context) -> Result<Live> {
    let started = Instant::now();
    let poll = || async {
        // A revived function that is missing was swept, which its create deals with.
        let may_lag = started.elapsed() < LAG && !cx.has_revived();
        let live = match read::get(function, cx).await {
            Err(error) if error.is_not_found() && may_lag => {
                return Ok(Status::waiting("not yet visible"));
            }
            live => live?,
        };
        let config = &live.configuration;
        let reason = config
            .state_reason()
            .or(config.last_update_status_reason())
            .unwrap_or("no reason given");
        Ok(match (config.state(), config.last_update_status()) {
            (Some(State::Pending), _) => Status::Waiting(format!("Pending ({reason})")),
            (_, Some(LastUpdateStatus::InProgress)) => {
                Status::Waiting(format!("InProgress ({reason})"))
            }
            _ if may_lag && config.last_modified().is_some_and(|shown| shown < modified) => {
                Status::waiting("not yet visible")
            }
            _ => Status::Done(live),
        })
    };
    cx.wait(FUNCTION_POLLS, &format!("{function} to be ready"), poll)
        .await
}

fn failure(live: &Live) -> Option<Error> {
    let config = &live.configuration;
    let (summary, code, reason, next) = if config.state() == Some(&State::Failed) {
        let code = config.state_reason_code().map(|code| code.as_str());
        (
            "The function failed to start",
            code,
            config.state_reason(),
            "Correct the cause, then apply again.",
        )
    } else if config.last_update_status() == Some(&LastUpdateStatus::Failed) {
        let code = config
            .last_update_status_reason_code()
            .map(|code| code.as_str());
        let next = "Invocations still run the earlier code and settings. Correct the cause, then apply again.";
        (
            "AWS failed the update",
            code,
            config.last_update_status_reason(),
            next,
        )
    } else {
        return None;
    };
    let cause = format!(
        "{}: {}",
        code.unwrap_or("Failed"),
        reason.unwrap_or("no reason given")
    );
    Some(Error::new(summary, cause).advise(next))
}
