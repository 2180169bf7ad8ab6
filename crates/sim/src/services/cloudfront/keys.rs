//! A key value store's keys, and what its data plane needs of CloudFront.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

pub use super::settings::STORE_ACCEPTS_SIGV4;

use super::object::Object;
use super::settings::{KEYS_CHANGE_STORE_ETAG, STORE_WRITE_CONFLICT};
use super::writes;
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Input, merge};
use crate::runtime::js;
use crate::services::World;

const MAX_KEY: usize = 512;
const MAX_VALUE: usize = 1024;
const MAX_STORE: usize = 5 << 20;

#[derive(Clone)]
pub struct Keys {
    pub items: Arc<BTreeMap<String, String>>,
    etag: String,
    written: Option<Time>,
}

impl Keys {
    pub fn new(world: &mut World) -> Self {
        Self {
            items: Arc::default(),
            etag: new_etag(world),
            written: None,
        }
    }

    /// Takes in a file of the form `{"data": [{"key": …, "value": …}]}`.
    pub fn import(&mut self, file: &[u8]) -> ApiResult<()> {
        #[derive(Deserialize)]
        struct File {
            data: Vec<Put>,
        }
        #[derive(Deserialize)]
        struct Put {
            #[serde(alias = "Key")]
            key: String,
            #[serde(alias = "Value")]
            value: String,
        }
        let file: File =
            serde_json::from_slice(file).map_err(|error| validation(error.to_string()))?;
        self.apply(Batch {
            puts: file.data.into_iter().map(|it| (it.key, it.value)).collect(),
            deletes: Vec::new(),
        })
    }

    pub fn for_function(&self, store: &Object) -> js::Store {
        js::Store {
            id: store.id.clone(),
            keys: Arc::clone(&self.items),
            created: store.created.iso(),
            updated: self.written.unwrap_or(store.created).iso(),
        }
    }

    fn size(&self) -> usize {
        self.items
            .iter()
            .map(|(key, value)| key.len() + value.len())
            .sum()
    }

    pub fn totals(&self) -> Value {
        json!({"ItemCount": self.items.len(), "TotalSizeInBytes": self.size()})
    }

    fn apply(&mut self, batch: Batch) -> ApiResult<()> {
        let mut seen = BTreeSet::new();
        let mut keys = batch.puts.iter().map(|(key, _)| key).chain(&batch.deletes);
        if !keys.all(|key| (1..=MAX_KEY).contains(&key.len()) && seen.insert(key)) {
            return Err(validation(format!(
                "Each key must have 1 to {MAX_KEY} bytes, and be given once."
            )));
        }
        if batch.puts.iter().any(|(_, value)| value.len() > MAX_VALUE) {
            return Err(validation(format!(
                "A value may have at most {MAX_VALUE} bytes."
            )));
        }
        let items = Arc::make_mut(&mut self.items);
        items.extend(batch.puts);
        for key in batch.deletes {
            items.remove(&key);
        }
        match self.size() {
            ..=MAX_STORE => Ok(()),
            _ => Err(ApiError::new(
                402,
                "ServiceQuotaExceededException",
                format!("A store may hold at most {MAX_STORE} bytes."),
            )),
        }
    }
}

pub struct Batch {
    pub puts: Vec<(String, String)>,
    pub deletes: Vec<String>,
}

/// The keys of the store that a call names.
pub fn of<'w>(world: &'w World, input: &Input) -> ApiResult<&'w Keys> {
    Ok(store(world, input)?.1)
}

pub fn describe(world: &mut World, input: &Input) -> ApiResult<Value> {
    let (store, keys) = store(world, input)?;
    let mut output = json!({
        "KvsARN": store.arn,
        "Created": store.created,
        "LastModified": keys.written.unwrap_or(store.created),
        "Status": store.field(world, "Status").map(|status| status.text),
        "ETag": keys.etag,
    });
    merge(&mut output, keys.totals());
    Ok(output)
}

/// Applies all of a batch, or none of it.
pub fn write(world: &mut World, input: &Input, batch: Batch) -> ApiResult<Value> {
    let (store, keys) = store(world, input)?;
    let quiet_from = keys
        .written
        .map(|written| written.after(world.settings.number(&STORE_WRITE_CONFLICT)));
    if store.is_deploying(world.now) || Some(world.now) < quiet_from {
        return Err(ApiError::new(
            409,
            "ConflictException",
            "The Key-Value-Store is being changed. Try again.",
        ));
    }
    if input.text("IfMatch") != keys.etag {
        return Err(validation(
            "Pre-Condition failed during update of Key-Value-Store".into(),
        ));
    }
    let (arn, mut keys) = (store.arn.clone(), keys.clone());
    keys.apply(batch)?;
    (keys.etag, keys.written) = (new_etag(world), Some(world.now));
    let mut reply = keys.totals();
    reply["ETag"] = json!(keys.etag);
    world
        .cloudfront
        .edit(&arn, |store| store.attached.keys = Some(keys));
    if world.settings.flag(&KEYS_CHANGE_STORE_ETAG) {
        let etag = writes::new_etag(world);
        world.cloudfront.edit(&arn, |store| store.etag = etag);
    }
    world.became_live(&arn, "keys written", world.now);
    Ok(reply)
}

fn store<'w>(world: &'w World, input: &Input) -> ApiResult<(&'w Object, &'w Keys)> {
    let store = world.cloudfront.objects.get(input.text("KvsARN"));
    let store = store.filter(|store| store.account == input.caller.account);
    store
        .and_then(|store| Some((store, store.attached.keys.as_ref()?)))
        .ok_or_else(|| not_found("Key-Value-Store"))
}

fn new_etag(world: &mut World) -> String {
    format!("KV{}", world.ids.upper(13))
}

pub fn validation(message: String) -> ApiError {
    ApiError::new(400, "ValidationException", message)
}

pub fn not_found(noun: &str) -> ApiError {
    ApiError::new(
        404,
        "ResourceNotFoundException",
        format!("The {noun} was not found."),
    )
}
