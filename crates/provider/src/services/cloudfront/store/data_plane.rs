//! Reading and writing a store's keys.
//!
//! One ETag covers all the keys, so writes take turns. Whoever has the turn also writes for those who wait.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use aws_sdk_cloudfrontkeyvaluestore::types as aws;
use tokio::time::Instant;

use crate::services::prelude::*;

/// The most keys in one write, and in one page.
pub const MOST_KEYS: usize = 50;
/// A store that has had no write for this long is not being filled.
const QUIET: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Change {
    pub key: String,
    /// `None` deletes the key.
    pub value: Option<String>,
}

/// The writers of one store in this process.
pub struct Writers {
    arn: String,
    /// Its holder has the turn. It keeps the ETag that the last write gave.
    etag: tokio::sync::Mutex<Option<String>>,
    waiting: Mutex<VecDeque<Arc<Ticket>>>,
}

struct Ticket {
    change: Change,
    /// The store's size, once the change is written.
    size: OnceLock<i64>,
}

/// A key's value, and the store's size in bytes.
pub async fn get(arn: &str, key: &str, cx: &Context) -> Result<(String, i64)> {
    let request = cx.key_value_store().get_key().kvs_arn(arn).key(key);
    let reply = cx.call(|| request.clone().send()).await.map_err(as_gone)?;
    Ok((reply.value, reply.total_size_in_bytes))
}

pub async fn list(arn: &str, cx: &Context) -> Result<BTreeMap<String, String>> {
    let request = &cx
        .key_value_store()
        .list_keys()
        .kvs_arn(arn)
        .max_results(MOST_KEYS as i32);
    let page = |token: Option<String>| async move {
        let reply = cx
            .call(|| request.clone().set_next_token(token.clone()).send())
            .await?;
        Ok((reply.items.unwrap_or_default(), reply.next_token))
    };
    let items = cx.pages(page).await.map_err(as_gone)?;
    Ok(items
        .into_iter()
        .map(|item| (item.key, item.value))
        .collect())
}

/// Before a function moves between stores. Core writes the new one's keys side by side with the function,
/// so this waits until it holds as much as the old one, or the writes have stopped.
pub async fn until_filled(old: &str, new: &str, cx: &Context) {
    let wait = async {
        let (_, wanted) = describe(old, cx).await?;
        let (mut seen, mut since) = (String::new(), Instant::now());
        while since.elapsed() < QUIET && Instant::now() < cx.deadline() {
            let (etag, size) = describe(new, cx).await?;
            if size >= wanted {
                break;
            } else if etag != seen {
                (seen, since) = (etag, Instant::now());
            }
            cx.sleep(QUIET / 10, "the new store's keys").await?;
        }
        Ok::<_, Error>(())
    };
    // Credentials that cannot read the keys do not write them either.
    _ = wait.await;
}

pub async fn clear(arn: &str, cx: &Context) -> Result {
    let keys = list(arn, cx).await?.into_keys();
    let changes = Vec::from_iter(keys.map(|key| Change { key, value: None }));
    let writers = Writers::of(arn, cx).await?;
    for batch in changes.chunks(MOST_KEYS) {
        writers.write_batch(batch, cx).await?;
    }
    Ok(())
}

/// The keys' ETag, and the store's size in bytes.
pub async fn describe(arn: &str, cx: &Context) -> Result<(String, i64)> {
    let request = cx.key_value_store().describe_key_value_store().kvs_arn(arn);
    let reply = cx.call(|| request.clone().send()).await.map_err(as_gone)?;
    Ok((reply.e_tag, reply.total_size_in_bytes))
}

impl Writers {
    pub async fn of(arn: &str, cx: &Context) -> Result<Arc<Self>> {
        static FIRST_USE: LazyLock<Instant> = LazyLock::new(Instant::now);
        let new = async {
            Ok(Self {
                arn: arn.to_owned(),
                etag: Default::default(),
                waiting: Mutex::default(),
            })
        };
        cx.shared(&format!("writers of {arn}"), *FIRST_USE, new)
            .await
    }

    /// Gives the store's size afterwards.
    pub async fn write_one(&self, change: Change, cx: &Context) -> Result<i64> {
        let own = Arc::new(Ticket {
            change,
            size: OnceLock::new(),
        });
        self.waiting().push_back(Arc::clone(&own));
        let mut etag = self.etag.lock().await;
        if let Some(size) = own.size.get() {
            return Ok(*size);
        }
        let others = self.take_others(&own);
        if !others.is_empty() {
            let batch: Vec<_> = others
                .iter()
                .chain([&own])
                .map(|each| each.change.clone())
                .collect();
            // If it fails, each writes alone, so that an error goes to the key that caused it.
            if let Ok(size) = self
                .write(&mut etag, |etag| self.send_batch(&batch, etag, cx), cx)
                .await
            {
                others.iter().for_each(|each| _ = each.size.set(size));
                return Ok(size);
            }
        }
        self.write(&mut etag, |etag| self.send_one(&own.change, etag, cx), cx)
            .await
    }

    /// Writes all of `batch` or none of it. Gives the store's size afterwards.
    pub async fn write_batch(&self, batch: &[Change], cx: &Context) -> Result<i64> {
        let mut etag = self.etag.lock().await;
        self.write(&mut etag, |etag| self.send_batch(batch, etag, cx), cx)
            .await
    }

    /// The waiting changes that can go in one call with `own`. A key that is given twice fails the call.
    fn take_others(&self, own: &Arc<Ticket>) -> Vec<Arc<Ticket>> {
        let mut waiting = self.waiting();
        waiting.retain(|each| !Arc::ptr_eq(each, own));
        let count = waiting.len().min(MOST_KEYS - 1);
        waiting.drain(..count).collect()
    }

    async fn write<F: Future<Output = Result<(String, i64)>>>(
        &self,
        etag: &mut Option<String>,
        send: impl Fn(String) -> F,
        cx: &Context,
    ) -> Result<i64> {
        let remembered = Mutex::new(etag.take());
        let attempt = || async {
            let known = remembered
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take();
            match known {
                Some(etag) => send(etag).await,
                None => send(describe(&self.arn, cx).await?.0).await,
            }
        };
        let (next, size) = cx.until_current(attempt).await?;
        *etag = Some(next);
        Ok(size)
    }

    async fn send_one(&self, change: &Change, etag: String, cx: &Context) -> Result<(String, i64)> {
        let client = cx.key_value_store();
        if let Some(value) = &change.value {
            let request = client
                .put_key()
                .kvs_arn(&self.arn)
                .if_match(etag)
                .key(&change.key)
                .value(value);
            let reply = cx.call(|| request.clone().send()).await?;
            return Ok((reply.e_tag, reply.total_size_in_bytes));
        }
        let request = client
            .delete_key()
            .kvs_arn(&self.arn)
            .if_match(etag)
            .key(&change.key);
        let reply = cx.call(|| request.clone().send()).await?;
        Ok((reply.e_tag, reply.total_size_in_bytes))
    }

    async fn send_batch(
        &self,
        batch: &[Change],
        etag: String,
        cx: &Context,
    ) -> Result<(String, i64)> {
        let mut request = cx
            .key_value_store()
            .update_keys()
            .kvs_arn(&self.arn)
            .if_match(etag);
        for Change { key, value } in batch {
            request = match value {
                Some(value) => request.puts(
                    aws::PutKeyRequestListItem::builder()
                        .key(key)
                        .value(value)
                        .build()?,
                ),
                None => request.deletes(aws::DeleteKeyRequestListItem::builder().key(key).build()?),
            };
        }
        let reply = cx.call(|| request.clone().send()).await?;
        Ok((reply.e_tag, reply.total_size_in_bytes))
    }

    fn waiting(&self) -> MutexGuard<'_, VecDeque<Arc<Ticket>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// This is how a read is answered for a store that was just deleted.
fn as_gone(error: Error) -> Error {
    match error.says("ConflictException", "not in expected state") {
        true => Error::gone("such key value store"),
        false => error,
    }
}
