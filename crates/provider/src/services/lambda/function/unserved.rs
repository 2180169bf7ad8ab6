//! Changes that reached `$LATEST` and are not served, because the apply that made them was killed.
//!
//! No plan shows them: the refresh has taken the new values into state. Nor are they all ours to finish,
//! since teams ship code and settings elsewhere. So the refresh notes what moved, and the plan picks out
//! what the configuration itself asks for.

use std::sync::{Mutex, PoisonError};

use tfplugin::{Element, Value};

use super::read::Live;
use super::schema::{CODE, SETTINGS};
use super::{Function, versions};
use crate::services::prelude::*;

/// The attributes that changed behind state's back, and that invocations do not get yet.
pub const UNSERVED: Note<Vec<String>> = Note::new("unserved");

/// Configurations as their users wrote them. Only validation sees those: a plan gets state's value in
/// place of whatever `ignore_changes` lists.
static WRITTEN: Mutex<BTreeSet<Value>> = Mutex::new(BTreeSet::new());

pub fn remember_written(config: &View<Function>) {
    let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    written.insert(config.partial().to_value());
}

/// The unserved attributes whose values the configuration asks for.
pub fn owed(config: &View<Function>, prior: &Function, cx: &Context) -> Vec<&'static str> {
    let (unserved, given) = (cx.note(UNSERVED).unwrap_or_default(), config.partial());
    // Where one of these is left out, the plan keeps whatever AWS has.
    let wanted = Function {
        architectures: given.architectures.clone(),
        code_sha256: given.code_sha256.clone(),
        ephemeral_storage: given.ephemeral_storage.clone(),
        logging_config: given.logging_config.clone(),
        tracing_config: given.tracing_config.clone(),
        ..prior.clone()
    };
    let (unasked, given) = (wanted.in_full().differences(prior), given.to_value());
    let written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
    let agree = |each: &Value, name: &str| each.get(name) == given.get(name);
    let names = [
        Function::FUNCTION_NAME.name,
        Function::FUNCTION_NAME_PREFIX.name,
    ];
    let own =
        Vec::from_iter((written.iter()).filter(|each| names.iter().all(|name| agree(each, name))));
    let is_owed = |name: &&str| {
        unserved.iter().any(|each| each == name)
            && !unasked.contains(name)
            && (own.is_empty() || own.iter().any(|each| agree(each, name)))
    };
    [CODE, SETTINGS]
        .concat()
        .into_iter()
        .filter(is_owed)
        .collect()
}

impl Function {
    /// For a refresh, where `before` is what state held.
    pub(super) async fn notice_unserved(&self, before: &Self, live: &Live, cx: &Context) -> Result {
        let mut unserved = BTreeSet::from_iter(cx.note(UNSERVED).unwrap_or_default());
        unserved.extend(self.differences(before).into_iter().map(str::to_owned));
        if !unserved.is_empty() && live.activity().is_none() && live.failure().is_none() {
            let unpublished = self.unpublished(cx).await?;
            unserved.retain(|name| unpublished.contains(&name.as_str()));
        }
        cx.set_note(
            UNSERVED,
            (!unserved.is_empty()).then(|| Vec::from_iter(unserved)),
        );
        if self.publish && self.version != before.version && self.is_version_pending(cx).await? {
            cx.needs_apply();
        }
        Ok(())
    }

    pub(super) async fn is_version_pending(&self, cx: &Context) -> Result<bool> {
        if versions::number(&self.version).is_none() {
            return Ok(false);
        }
        let version = versions::state(&self.arn, &self.version, cx);
        let version = cx.optional(version).await.found()?;
        Ok(version
            .flatten()
            .is_some_and(|each| each.activity().is_some()))
    }

    /// The attributes in which the published version differs from `$LATEST`.
    async fn unpublished(&self, cx: &Context) -> Result<Vec<&'static str>> {
        if !self.publish {
            return Ok(Vec::new());
        }
        let name = match self.publish_to {
            Some(_) => "$LATEST.PUBLISHED",
            None => &self.version,
        };
        let all = versions::all(&self.arn, cx).await?.into_iter();
        let mut published = Self::default();
        for version in all.filter(|each| each.version() == Some(name) && name != "$LATEST") {
            published.take_in(&version.into());
        }
        // A listing does not tell where the code came from.
        if published.code_sha256 == self.code_sha256 {
            published.image_uri = self.image_uri.clone();
            published.source_kms_key_arn = self.source_kms_key_arn.clone();
        }
        Ok(self.differences(&published))
    }
}
