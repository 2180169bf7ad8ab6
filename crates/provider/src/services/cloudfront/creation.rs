//! Creating an object whose name is unique: a new one, or a marked one brought back.

use engine::calls::Sending;
use engine::deferred::{self, Deferrable, Remote};

use super::tags;
use crate::services::prelude::*;

pub trait Named: Deferrable {
    /// The object in AWS that has this one's name.
    fn namesake(&self, cx: &Context) -> impl Future<Output = Result<Option<Remote>>> + Send;
}

pub struct Made {
    /// What [`Deferrable::look`] takes.
    pub id: String,
    /// The object as it was found, which has yet to get its new settings.
    pub revived: Option<Remote>,
}

/// `send` makes the create call and gives the new id. The caller commits next.
pub async fn create<T: Named, F: Sending<Option<String>>>(
    wanted: &T,
    send: impl Fn() -> F + Send + Sync,
    cx: &Context,
) -> Result<Made> {
    let can_look = match wanted.namesake(cx).await {
        // The official provider lists nothing here, so credentials that cannot must still work.
        Err(error) if error.is_denied() => false,
        namesake => match revive(wanted, namesake?, cx).await? {
            Some(remote) => {
                return Ok(Made {
                    id: remote.id.clone(),
                    revived: Some(remote),
                });
            }
            None => true,
        },
    };
    // The name was free a moment ago, so whatever has it after a lost reply is ours.
    let recover = || async {
        let ours = if can_look {
            wanted.namesake(cx).await?
        } else {
            None
        };
        Ok(ours.map(|remote| Some(remote.id)))
    };
    let id = cx.create(send, recover).await?;
    Ok(Made {
        id: id.ok_or_else(|| Error::incomplete("the new object's id"))?,
        revived: None,
    })
}

/// For [`Named::namesake`], where only a listing can find a name.
pub async fn listed_as<T: Deferrable>(name: &str, cx: &Context) -> Result<Option<Remote>> {
    Ok(T::candidates(cx)
        .await?
        .into_iter()
        .find(|each| each.name == name))
}

impl Made {
    /// Gives a revived object the tags that a new one would have.
    pub async fn retag(&self, wanted: &Tags, cx: &Context) -> Result {
        let Some(remote) = &self.revived else {
            return Ok(());
        };
        let held = remote.tags.clone().unwrap_or_default();
        tags::change(&remote.arn, &TagChange::afresh(&held, wanted), cx).await
    }
}

async fn revive<T: Named>(
    wanted: &T,
    namesake: Option<Remote>,
    cx: &Context,
) -> Result<Option<Remote>> {
    let Some(Remote { id, .. }) = namesake else {
        return Ok(None);
    };
    deferred::claim(wanted, &id, cx).await
}
