//! The key value store's data plane: a JSON service with ETags of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::object::Object;
use super::settings::{KEYS_CHANGE_STORE_ETAG, STORE_ACCEPTS_SIGV4, STORE_WRITE_CONFLICT};
use super::writes;
use crate::api::{Handler, Operation, Reply, Request, Service};
use crate::clock::Time;
use crate::error::{ApiError, ApiResult};
use crate::js;
use crate::world::World;

const MAX_KEY: usize = 512;
const MAX_VALUE: usize = 1024;
const MAX_STORE: usize = 5 << 20;
const MAX_BATCH: usize = 50;
const MAX_REQUEST: usize = 3 << 20;

#[derive(Clone)]
pub struct Keys {
    pub items: Arc<BTreeMap<String, String>>,
    etag: String,
    written: Option<Time>,
}

pub fn route(request: &Request) -> ApiResult<Operation> {
    let segments = request.segments();
    let segments: Vec<_> = segments.iter().map(String::as_str).collect();
    let (name, handler): (_, fn(&mut World, &Request) -> _) =
        match (request.method.as_str(), &segments[..]) {
            ("GET", ["key-value-stores", _]) => ("DescribeKeyValueStore", describe),
            ("GET", ["key-value-stores", _, "keys"]) => ("ListKeys", list),
            ("POST", ["key-value-stores", _, "keys"]) => ("UpdateKeys", update),
            ("GET", ["key-value-stores", _, "keys", _]) => ("GetKey", get),
            ("PUT", ["key-value-stores", _, "keys", _]) => ("PutKey", put),
            ("DELETE", ["key-value-stores", _, "keys", _]) => ("DeleteKey", delete),
            _ => {
                return Err(ApiError::not_simulated(&format!(
                    "{} {}",
                    request.method, request.path
                )));
            }
        };
    Ok(Operation {
        name,
        write: request.method != http::Method::GET,
        handler: Handler::Locked(handler),
    })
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
        let file: File =
            serde_json::from_slice(file).map_err(|error| validation(error.to_string()))?;
        self.apply(Batch {
            puts: file.data,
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

    fn totals(&self) -> Value {
        json!({"ItemCount": self.items.len(), "TotalSizeInBytes": self.size()})
    }

    fn apply(&mut self, batch: Batch) -> ApiResult<()> {
        let mut seen = BTreeSet::new();
        let mut keys = batch
            .puts
            .iter()
            .map(|put| &put.key)
            .chain(batch.deletes.iter().map(|delete| &delete.key));
        if !keys.all(|key| (1..=MAX_KEY).contains(&key.len()) && seen.insert(key)) {
            return Err(validation(format!(
                "Each key must have 1 to {MAX_KEY} bytes, and be given once."
            )));
        }
        if batch.puts.iter().any(|put| put.value.len() > MAX_VALUE) {
            return Err(validation(format!(
                "A value may have at most {MAX_VALUE} bytes."
            )));
        }
        let items = Arc::make_mut(&mut self.items);
        items.extend(batch.puts.into_iter().map(|put| (put.key, put.value)));
        for delete in batch.deletes {
            items.remove(&delete.key);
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Batch {
    puts: Vec<Put>,
    deletes: Vec<Delete>,
}

#[derive(Deserialize)]
struct Put {
    #[serde(alias = "Key", default)]
    key: String,
    #[serde(alias = "Value")]
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Delete {
    key: String,
}

fn describe(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let (store, keys) = store(world, request)?;
    let mut body = keys.totals();
    body["KvsARN"] = json!(store.arn);
    body["Created"] = json!(store.created);
    body["LastModified"] = json!(keys.written.unwrap_or(store.created));
    body["Status"] = json!(store.field(world, "Status").map(|status| status.text));
    Ok(Reply::json(200, &body).header("etag", &keys.etag))
}

fn get(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let (keys, key) = (store(world, request)?.1, segment(request, 3));
    let mut body = keys.totals();
    body["Value"] = json!(keys.items.get(&key).ok_or_else(|| not_found("key"))?);
    body["Key"] = json!(key);
    Ok(Reply::json(200, &body))
}

fn list(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let size = request
        .param("MaxResults")
        .map_or(Some(10), |text| text.parse().ok());
    let size = size.filter(|size| (1..=MAX_BATCH).contains(size));
    let size =
        size.ok_or_else(|| validation(format!("MaxResults must be between 1 and {MAX_BATCH}.")))?;
    let first = hex::decode(request.param("NextToken").unwrap_or_default())
        .ok()
        .and_then(|bytes| String::from_utf8(bytes).ok());
    let first = first.ok_or_else(|| validation("NextToken is not valid.".into()))?;
    let mut rest = store(world, request)?.1.items.range(first..);
    let page: Vec<_> = rest
        .by_ref()
        .take(size)
        .map(|(key, value)| json!({"Key": key, "Value": value}))
        .collect();
    let mut body = json!({ "Items": page });
    if let Some((next, _)) = rest.next() {
        body["NextToken"] = json!(hex::encode(next));
    }
    Ok(Reply::json(200, &body))
}

fn put(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let put = Put {
        key: segment(request, 3),
        ..body(request)?
    };
    write(
        world,
        request,
        Batch {
            puts: vec![put],
            ..Batch::default()
        },
    )
}

fn delete(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let delete = Delete {
        key: segment(request, 3),
    };
    write(
        world,
        request,
        Batch {
            deletes: vec![delete],
            ..Batch::default()
        },
    )
}

fn update(world: &mut World, request: &Request) -> ApiResult<Reply> {
    let batch: Batch = body(request)?;
    if !(1..=MAX_BATCH).contains(&(batch.puts.len() + batch.deletes.len())) {
        return Err(validation(format!(
            "UpdateKeys takes 1 to {MAX_BATCH} keys."
        )));
    }
    write(world, request, batch)
}

/// Applies all of a batch, or none of it.
fn write(world: &mut World, request: &Request, batch: Batch) -> ApiResult<Reply> {
    let (store, keys) = store(world, request)?;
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
    if request.header("if-match") != Some(&keys.etag) {
        return Err(validation(
            "Pre-Condition failed during update of Key-Value-Store".into(),
        ));
    }
    let (arn, mut keys) = (store.arn.clone(), keys.clone());
    keys.apply(batch)?;
    (keys.etag, keys.written) = (new_etag(world), Some(world.now));
    let reply = Reply::json(200, &keys.totals()).header("etag", &keys.etag);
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

fn store<'w>(world: &'w World, request: &Request) -> ApiResult<(&'w Object, &'w Keys)> {
    let is_plain = request
        .header("authorization")
        .is_some_and(|header| header.starts_with("AWS4-HMAC-SHA256"));
    if is_plain && !world.settings.flag(&STORE_ACCEPTS_SIGV4) {
        return Err(ApiError::denied(
            Service::KeyValueStore,
            "Authentication failed. This service needs Signature Version 4A.",
        ));
    }
    let store = world.cloudfront.objects.get(&segment(request, 1));
    let store = store.filter(|store| store.account == request.caller.account);
    store
        .and_then(|store| Some((store, store.attached.keys.as_ref()?)))
        .ok_or_else(|| not_found("Key-Value-Store"))
}

fn segment(request: &Request, at: usize) -> String {
    request.segments().into_iter().nth(at).unwrap_or_default()
}

fn body<T: DeserializeOwned>(request: &Request) -> ApiResult<T> {
    if request.body.len() > MAX_REQUEST {
        return Err(validation(format!(
            "A request may have at most {MAX_REQUEST} bytes."
        )));
    }
    serde_json::from_slice(&request.body)
        .map_err(|error| validation(format!("The body is not valid: {error}")))
}

fn new_etag(world: &mut World) -> String {
    format!("KV{}", world.ids.upper(13))
}

fn validation(message: String) -> ApiError {
    ApiError::new(400, "ValidationException", message)
}

fn not_found(noun: &str) -> ApiError {
    ApiError::new(
        404,
        "ResourceNotFoundException",
        format!("The {noun} was not found."),
    )
}
