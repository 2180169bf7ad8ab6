//! What a delivery's two ends, its source and its destination, have in common.

use aws_sdk_cloudwatchlogs::types as aws;
use engine::calls::Sending;
use tokio::sync::OwnedMutexGuard;

use crate::services::prelude::*;

#[derive(Clone, Copy)]
pub enum End<'a> {
    Source(&'a str),
    Destination(&'a str),
}

pub fn name() -> tfplugin::check::Check {
    tfplugin::check::matches(r"[\w-]{1,60}", "1 to 60 letters, digits, `_` and `-`")
}

/// The name in an import id, which may be an ARN.
pub fn name_in(id: &str, expected: &str) -> Result<String> {
    let name = last_part(id);
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    match !name.is_empty() && name.chars().all(is_allowed) {
        true => Ok(name.to_owned()),
        false => Err(Error::bad_import_id(id, expected)),
    }
}

pub fn last_part(arn: &str) -> &str {
    arn.rsplit(':').next().unwrap_or(arn)
}

/// Every delivery of the region.
pub async fn deliveries(cx: &Context) -> Result<Vec<aws::Delivery>> {
    let page = |token| async move {
        let request = cx.logs().describe_deliveries().set_next_token(token);
        let reply = cx.call(|| request.clone().send()).await?;
        Ok((reply.deliveries.unwrap_or_default(), reply.next_token))
    };
    cx.pages(page).await
}

impl<'a> End<'a> {
    pub fn label(self) -> String {
        match self {
            Self::Source(name) => format!("delivery source \"{name}\""),
            Self::Destination(name) => format!("delivery destination \"{name}\""),
        }
    }

    /// AWS refuses a write to a delivery while another that shares an end is under way.
    pub async fn lock(self, cx: &Context) -> Result<OwnedMutexGuard<()>> {
        cx.lock_regional(&self.label()).await
    }

    /// AWS's only call for this overwrites whatever has the name, so the name must be free.
    pub async fn create<T: Send, F: Sending<()>, G: Future<Output = Result<T>> + Send>(
        self,
        tags: &Tags,
        put: impl Fn() -> F + Send + Sync,
        get: impl Fn() -> G + Send + Sync,
        cx: &Context,
    ) -> Result {
        let _turn = self.lock(cx).await?;
        let taken = || Error::taken(format!("the {}", self.label()), self.name());
        // With tags AWS itself refuses to overwrite, so only then can a create do without the look.
        let namesake = match tags.is_empty() {
            true => get().await.found()?.map_or(Namesake::None, Namesake::Found),
            false => cx.namesake(get()).await,
        };
        let is_unseen = match namesake {
            Namesake::Found(_) => return Err(taken()),
            other => other.is_unseen(),
        };
        let recover = || async {
            match is_unseen {
                true => Ok(None),
                false => get().await.map(|_| Some(())),
            }
        };
        cx.create(put, recover).await.map_err(|error| {
            let exists = error.says("ConflictException", "Tags can only be provided")
                || error.says("ConflictException", "Update to existing");
            if exists { taken() } else { error }
        })
    }

    /// Names the deliveries that keep a delete from succeeding.
    pub async fn explain_refusal(self, error: Error, cx: &Context) -> Error {
        if !(error.is("ConflictException") || error.is("ValidationException")) {
            return error;
        }
        let all = cx.optional(deliveries(cx)).await.unwrap_or_default();
        let users = all.iter().filter(|delivery| match self {
            Self::Source(name) => delivery.delivery_source_name() == Some(name),
            Self::Destination(name) => {
                delivery.delivery_destination_arn().map(last_part) == Some(name)
            }
        });
        let users = match Vec::from_iter(users.filter_map(aws::Delivery::id)).join(", ") {
            none if none.is_empty() => none,
            ids => format!(" Those that do: {ids}."),
        };
        error.advise(format!(
            "AWS keeps the {} while a delivery uses it, and this apply leaves other stacks' deliveries \
             alone.{users} Delete them first.",
            self.label()
        ))
    }

    fn name(self) -> &'a str {
        match self {
            Self::Source(name) | Self::Destination(name) => name,
        }
    }
}
