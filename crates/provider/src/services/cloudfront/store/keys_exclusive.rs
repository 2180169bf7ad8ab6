//! `aws_cloudfrontkeyvaluestore_keys_exclusive`.

use engine::arn;

use super::data_plane::{self, Change, MOST_KEYS, Writers};
use crate::services::prelude::*;

/// All the keys in a key value store: any other is deleted. Destroying this leaves the keys as they are.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct KeysExclusive {
    /// The store's ARN.
    #[tf(required, replace, check = parses(arn::check))]
    key_value_store_arn: String,
    /// One key and its value.
    #[tf(block, set)]
    resource_key_value_pair: Vec<Pair>,
    /// The most keys to write in one call.
    #[tf(optional, computed, local, default = 50, check = range(1..=50))]
    max_batch_size: i32,
    /// The size of the whole store.
    #[tf(computed, volatile)]
    total_size_in_bytes: i64,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct Pair {
    /// The key, of at most 512 bytes.
    #[tf(required, key)]
    key: String,
    /// Its value, of at most 1 KB.
    #[tf(required, secret)]
    value: String,
}

impl Resource for KeysExclusive {
    const SPEC: Spec = Spec::exact("aws_cloudfrontkeyvaluestore_keys_exclusive").minutes(60);

    fn check(config: &View<Self>, report: &Report) {
        let pairs = config.get(Self::RESOURCE_KEY_VALUE_PAIR);
        let mut seen = BTreeSet::new();
        // Two pairs with unknown values may yet turn out to be one.
        let mut known = pairs
            .each()
            .filter(|pair| pair.get(Pair::VALUE).known().is_some());
        if known.any(|pair| {
            pair.get(Pair::KEY)
                .known()
                .is_some_and(|key| !seen.insert(key))
        }) {
            let detail =
                "Two resource_key_value_pair blocks give one key different values. Remove one.";
            report.add(pairs.error("A key is given twice", detail));
        }
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let arn = &self.key_value_store_arn;
        let changes = self.changes_from(data_plane::list(arn, cx).await?);
        let writers = Writers::of(arn, cx).await?;
        for batch in changes.chunks((self.max_batch_size as usize).clamp(1, MOST_KEYS)) {
            if cx.session.stop.is_cancelled() {
                return Err(Error::stopped(
                    "Stopped before all the keys were written.".to_owned(),
                ));
            }
            self.total_size_in_bytes = writers.write_batch(batch, cx).await?;
            cx.commit();
        }
        Ok(if changes.is_empty() {
            Written::Sent
        } else {
            Written::Shown
        })
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let arn = &self.key_value_store_arn;
        (_, self.total_size_in_bytes) = data_plane::describe(arn, cx).await?;
        let pairs = data_plane::list(arn, cx).await?.into_iter();
        self.resource_key_value_pair = pairs.map(|(key, value)| Pair { key, value }).collect();
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.create(cx).await
    }

    async fn delete(&self, _cx: &Context) -> Result {
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        arn::check(id).map_err(|_| Error::bad_import_id(id, "the store's ARN"))?;
        Ok(Self {
            key_value_store_arn: id.to_owned(),
            ..Self::default()
        })
    }
}

impl KeysExclusive {
    /// Deletes come last, so that a key that is renamed is never missing under both names.
    fn changes_from(&self, mut held: BTreeMap<String, String>) -> Vec<Change> {
        let differing = self
            .resource_key_value_pair
            .iter()
            .filter(|pair| held.remove(&pair.key).as_ref() != Some(&pair.value));
        let mut changes: Vec<_> = differing
            .map(|pair| Change {
                key: pair.key.clone(),
                value: Some(pair.value.clone()),
            })
            .collect();
        changes.extend(held.into_keys().map(|key| Change { key, value: None }));
        changes
    }
}
