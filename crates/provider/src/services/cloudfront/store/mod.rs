//! `aws_cloudfront_key_value_store`, and the keys in it.

mod data_plane;
mod key;
mod keys_exclusive;

use aws_sdk_cloudfront::types as aws;
use futures_util::TryFutureExt;

pub use data_plane::until_filled;
pub use key::Key;
pub use keys_exclusive::KeysExclusive;

use super::creation::{self, Named};
use super::listing::list_all;
use super::provisioning::{self, Probe, Provisioned};
use super::{function, tags};
use crate::services::cloudfront::usage;
use crate::services::prelude::*;
use crate::wire;
use engine::deferred::{self, Deferrable, Remote};
use engine::run::Topic;

/// The ARNs of the stores that this run's plan deletes.
const DOOMED: Topic<String> = Topic::of_run("doomed-stores");

/// Keys and values that CloudFront Functions read. A store that is renamed keeps its keys for as long as it serves.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct KeyValueStore {
    /// Its name, unique in the account.
    #[tf(required, replace, check = matches("[a-zA-Z0-9_-]{1,64}", "1 to 64 letters, digits, hyphens or underscores"))]
    name: String,
    /// A note on what it is for.
    #[tf(optional)]
    comment: Option<String>,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// The version of its settings, which is not that of its keys.
    #[tf(computed, volatile)]
    etag: String,
    /// When it last changed, in RFC 3339.
    #[tf(computed, volatile)]
    last_modified_time: String,
    /// Its id.
    #[tf(computed)]
    id: String,
}

/// Lists every key value store in the account.
#[derive(Block, Default)]
pub struct EveryStore {}

impl Resource for KeyValueStore {
    const SPEC: Spec = Spec::exact(Self::TYPE_NAME)
        .identity(&["name"])
        .timeouts(&[Phase::Create])
        .minutes(30);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn plan_delete(&self, cx: &Context) -> Result {
        cx.session.run.notes.add(&DOOMED, &self.arn);
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = cx
            .cloudfront()
            .create_key_value_store()
            .name(&self.name)
            .set_comment(self.comment.clone());
        let send = || {
            request
                .clone()
                .send()
                .map_ok(|reply| reply.key_value_store.map(|made| made.name))
        };
        let is_replaced = deferred::marked_by_run::<Self>(cx).contains(&self.name);
        let made = creation::create(self, send, cx).await?;
        cx.commit();
        if let Some(revived) = &made.revived {
            // A stack that goes back to the store which its distribution still reads needs those keys.
            if is_replaced || Self::users(revived, cx).await?.is_empty() {
                data_plane::clear(&revived.arn, cx).await?;
            }
            made.retag(&Tags::new(), cx).await?;
            self.write_comment(cx).await?;
        }
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let (store, etag) = describe(&self.name, cx).await?;
        tags::notice_mark(&store.arn, cx).await?;
        *self = Self {
            name: store.name,
            comment: Some(store.comment).filter(|comment| !comment.is_empty()),
            arn: store.arn,
            etag,
            last_modified_time: wire::timestamp(Some(&store.last_modified_time)),
            id: store.id,
        };
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        if cx.changed(Self::COMMENT) {
            self.write_comment(cx).await?;
        }
        Ok(Written::Sent)
    }

    async fn wait(&mut self, cx: &Context) -> Result {
        provisioning::until_ready::<Self>(&self.name, None, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        provisioning::delete::<Self>(&self.name, cx).await
    }

    fn import(name: &str) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            ..Self::default()
        })
    }
}

impl KeyValueStore {
    async fn write_comment(&self, cx: &Context) -> Result {
        let attempt = || async {
            let current = provisioning::until_idle::<Self>(&self.name, cx).await?;
            let request = cx
                .cloudfront()
                .update_key_value_store()
                .name(&self.name)
                .if_match(current.etag)
                .comment(self.comment.clone().unwrap_or_default());
            cx.call(|| request.clone().send()).await.map(drop)
        };
        cx.until_current(attempt).await
    }
}

impl Listable for KeyValueStore {
    type Filter = EveryStore;

    async fn list(_: EveryStore, cx: &Context) -> Result<Vec<(String, Self)>> {
        let names = Self::candidates(cx)
            .await?
            .into_iter()
            .map(|each| each.name);
        Ok(names
            .map(|name| {
                (
                    name.clone(),
                    Self {
                        name,
                        ..Self::default()
                    },
                )
            })
            .collect())
    }
}

impl Provisioned for KeyValueStore {
    const READY: &str = "READY";

    async fn probe(name: &str, cx: &Context) -> Result<Probe> {
        let (store, etag) = describe(name, cx).await?;
        Ok(Probe {
            remote: Remote {
                etag,
                ..remote_of(&store)
            },
            status: store.status.unwrap_or_else(|| Self::READY.to_owned()),
            reason: None,
        })
    }
}

impl Deferrable for KeyValueStore {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_key_value_store";
    const NOUN: &str = "key value store";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);

    fn key(&self) -> &str {
        &self.name
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_key_value_stores(),
            reply.key_value_store_list.items
        )?;
        Ok(listed.iter().map(remote_of).collect())
    }

    async fn look(name: &str, cx: &Context) -> Result<Remote> {
        Ok(Self::probe(name, cx).await?.remote)
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let request = cx
            .cloudfront()
            .delete_key_value_store()
            .name(&remote.id)
            .if_match(&remote.etag);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn is_lingering(remote: &Remote, cx: &Context) -> Result<bool> {
        Ok(!function::readers_of(&remote.arn, cx).await?.is_empty())
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        usage::users(function::readers_of(&remote.arn, cx).await?, cx).await
    }
}

impl Named for KeyValueStore {
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        Self::look(&self.name, cx).await.found()
    }
}

/// With its ETag.
async fn describe(name: &str, cx: &Context) -> Result<(aws::KeyValueStore, String)> {
    let reply = cx
        .call(|| cx.cloudfront().describe_key_value_store().name(name).send())
        .await?;
    let store = reply
        .key_value_store
        .ok_or_else(|| Error::incomplete("the store"))?;
    Ok((store, reply.e_tag.unwrap_or_default()))
}

/// Calls take a store's name, not its id.
fn remote_of(store: &aws::KeyValueStore) -> Remote {
    Remote {
        id: store.name.clone(),
        name: store.name.clone(),
        arn: store.arn.clone(),
        ..Remote::default()
    }
}
