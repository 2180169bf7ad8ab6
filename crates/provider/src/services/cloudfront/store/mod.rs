//! `aws_cloudfront_key_value_store`, and the keys in it.

mod data_plane;
mod key;
mod keys_exclusive;

use aws_sdk_cloudfront::types as aws;
use engine::deferred;
use engine::run::Topic;

use super::versioned::*;
use super::{function, tags, usage};
use crate::services::prelude::*;
use crate::wire;

pub use data_plane::until_filled;
pub use key::Key;
pub use keys_exclusive::KeysExclusive;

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

impl Versioned for KeyValueStore {
    type Held = aws::KeyValueStore;

    const SPEC: Spec = Spec::exact("aws_cloudfront_key_value_store")
        .identity(&["name"])
        .timeouts(&[Phase::Create])
        .minutes(30);
    const NOUN: &str = "key value store";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);
    const ROLLOUT: Rollout = Rollout::Provisioned;
    const GETS_BY_NAME: bool = true;
    const KEY_IN: &str = Self::NAME.name;

    fn head(held: &Self::Held) -> Head {
        // Calls take a store's name, not its id.
        Head::of(held.name())
            .name(held.name())
            .arn(held.arn())
            .reference(held.id())
            .status(held.status().unwrap_or("READY"))
    }

    calls! {
        list: list_key_value_stores -> key_value_store_list.items, |it| Self::head(it);
        get: describe_key_value_store.name -> key_value_store;
        post: create_key_value_store -> key_value_store, |it|
            .name(&it.name)
            .set_comment(it.comment.clone());
        put: update_key_value_store.name -> key_value_store, |it|
            .comment(it.comment.clone().unwrap_or_default());
        remove: delete_key_value_store.name;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        let store = held.object.clone();
        self.comment = Some(store.comment).filter(|comment| !comment.is_empty());
        self.last_modified_time = wire::timestamp(Some(&store.last_modified_time));
        self.id = store.id;
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        cx.session.run.notes.add(&DOOMED, &self.arn);
        Ok(())
    }

    async fn create(&mut self, creation: &mut Creation, cx: &Context) -> Result<Written> {
        let is_replaced = deferred::marked_by_run::<AsResource<Self>>(cx).contains(&self.name);
        let made = creation.make(self, cx).await?;
        // A stack that goes back to the store which its distribution still reads needs those keys.
        if cx.has_revived() && (is_replaced || Self::users(&made.remote(), cx).await?.is_empty()) {
            data_plane::clear(&self.arn, cx).await?;
        }
        go_live(self, made, cx).await
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        usage::users(function::readers_of(&remote.arn, cx).await?, cx).await
    }

    async fn is_lingering(remote: &Remote, cx: &Context) -> Result<bool> {
        Ok(!function::readers_of(&remote.arn, cx).await?.is_empty())
    }
}

impl Listable for AsResource<KeyValueStore> {
    type Filter = EveryStore;

    async fn list(_: EveryStore, cx: &Context) -> Result<Vec<(String, Self)>> {
        Self::all(cx).await
    }
}
