//! `aws_cloudfrontkeyvaluestore_key`.

use engine::arn;

use super::DOOMED;
use super::data_plane::{self, Change, Writers};
use crate::services::prelude::*;

/// Set by a plan that deletes the key's store too, for when it is applied in another run.
const GOES_WITH_STORE: Note<()> = Note::new("goes_with_store");

/// One key in a key value store. A create overwrites a key that is already there.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Key {
    /// The store's ARN.
    #[tf(required, replace, check = parses(arn::check))]
    key_value_store_arn: String,
    /// The key, of at most 512 bytes.
    #[tf(required, replace)]
    key: String,
    /// Its value, of at most 1 KB.
    #[tf(required, secret)]
    value: String,
    /// The size of the whole store.
    #[tf(computed, volatile)]
    total_size_in_bytes: i64,
    /// The store's ARN and the key, joined by a comma.
    #[tf(computed, deprecated = "Use key_value_store_arn and key.")]
    id: String,
}

impl Resource for Key {
    const SPEC: Spec =
        Spec::exact("aws_cloudfrontkeyvaluestore_key").identity(&["key_value_store_arn", "key"]);

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.total_size_in_bytes = self.write(Some(self.value.clone()), cx).await?;
        self.id = self.own_id();
        Ok(Written::Shown)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        (self.value, self.total_size_in_bytes) =
            data_plane::get(&self.key_value_store_arn, &self.key, cx).await?;
        self.id = self.own_id();
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.create(cx).await
    }

    async fn plan_delete(&self, cx: &Context) -> Result {
        cx.set_note(GOES_WITH_STORE, self.is_store_doomed(cx).then_some(()));
        Ok(())
    }

    async fn delete(&self, cx: &Context) -> Result {
        // Core deletes it before its store, which may serve for a while yet.
        if cx.note(GOES_WITH_STORE).is_some() || self.is_store_doomed(cx) {
            return Ok(());
        }
        self.write(None, cx).await.map(drop)
    }

    fn import(id: &str) -> Result<Self> {
        let parts = id
            .split_once(',')
            .filter(|(store, key)| arn::check(store).is_ok() && !key.is_empty());
        let (store, key) = parts.ok_or_else(|| Error::bad_import_id(id, "STORE_ARN,KEY"))?;
        Ok(Self {
            key_value_store_arn: store.to_owned(),
            key: key.to_owned(),
            ..Self::default()
        })
    }
}

impl Key {
    fn is_store_doomed(&self, cx: &Context) -> bool {
        cx.session.run.notes.has(&DOOMED, &self.key_value_store_arn)
    }

    fn own_id(&self) -> String {
        format!("{},{}", self.key_value_store_arn, self.key)
    }

    async fn write(&self, value: Option<String>, cx: &Context) -> Result<i64> {
        let writers = Writers::of(&self.key_value_store_arn, cx).await?;
        writers
            .write_one(
                Change {
                    key: self.key.clone(),
                    value,
                },
                cx,
            )
            .await
    }
}
