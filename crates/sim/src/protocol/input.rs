//! A request that fits its shape, and paging.

use std::ops::Index;

use bytes::Bytes;
use serde_json::Value;

use super::{Xml, strings};
use crate::api::{Caller, Request};
use crate::error::{ApiError, ApiResult};

#[derive(Clone, Default)]
pub struct Input {
    pub operation: &'static str,
    pub caller: Caller,
    /// The simulator's URL, as this client reaches it.
    pub endpoint: String,
    pub path: String,
    pub request_id: String,
    /// Such as `AWS4-HMAC-SHA256`. Empty, if no header signs the request.
    pub signing_algorithm: String,
    /// Under the model's names. A time in XML or in a header is the text that was sent.
    pub fields: Value,
    /// The fields that are in the path, in order.
    pub labels: Vec<String>,
    /// The body, for an operation that takes a blob or a checksum.
    pub payload: Bytes,
    /// The body, if it is XML.
    pub document: Option<Xml>,
    /// The actions that would add to the answer, and that the caller is denied.
    pub withheld: Vec<String>,
}

/// How a service pages its lists.
pub struct Paging {
    pub marker: &'static str,
    pub limit: &'static str,
    /// The most that a page holds, whatever the request asks for.
    pub most: usize,
    /// The error code for a marker that the service did not give out.
    pub bad_marker: &'static str,
}

pub struct Page {
    pub items: Vec<Value>,
    pub next: Option<String>,
}

impl Input {
    pub(super) fn new(operation: &'static str, request: &Request) -> Self {
        let signature = request.header("authorization").unwrap_or_default();
        Self {
            operation,
            request_id: request.id.clone(),
            caller: request.caller.clone(),
            endpoint: format!("http://{}", request.header("host").unwrap_or_default()),
            path: request.path.clone(),
            signing_algorithm: signature.split(' ').next().unwrap_or_default().into(),
            ..Self::default()
        }
    }

    /// A string field; empty if it is absent.
    pub fn text(&self, name: &str) -> &str {
        self.optional(name).unwrap_or_default()
    }

    pub fn optional(&self, name: &str) -> Option<&str> {
        self[name].as_str()
    }

    pub fn has(&self, name: &str) -> bool {
        !self[name].is_null()
    }

    pub fn flag(&self, name: &str) -> bool {
        self[name] == true
    }

    pub fn strings(&self, name: &str) -> impl Iterator<Item = &str> {
        strings(&self[name])
    }

    /// Whether `value` passes the filter `name`. An absent filter passes everything.
    pub fn selects(&self, name: &str, value: &Value) -> bool {
        !self.has(name) || super::one_or_many(value).contains(&self[name])
    }

    /// The request without the named fields.
    pub fn without(&self, names: &[&str]) -> Value {
        let fields = self.fields.as_object().into_iter().flatten();
        let kept = fields.filter(|(name, _)| !names.contains(&name.as_str()));
        kept.map(|(name, value)| (name, value.clone())).collect()
    }

    /// Refuses fields that AWS has and the simulator would otherwise drop.
    pub fn refuse(&self, names: &[&str]) -> ApiResult<()> {
        match names.iter().find(|name| self.has(name)) {
            Some(name) => Err(ApiError::not_simulated(&format!(
                "the request field {name}"
            ))),
            None => Ok(()),
        }
    }

    /// One page of `items`, in the order of their keys. A marker names the last key given out,
    /// so that deleting objects between pages skips none.
    pub fn page(
        &self,
        paging: &Paging,
        items: impl IntoIterator<Item = (String, Value)>,
    ) -> ApiResult<Page> {
        let after = hex::decode(self.text(paging.marker))
            .map_err(|_| ApiError::new(400, paging.bad_marker, "The marker is not valid."))?;
        let limit = self[paging.limit].as_u64().unwrap_or(u64::MAX);
        let limit = limit.clamp(1, paging.most as u64) as usize;
        let mut items: Vec<_> = (items.into_iter())
            .filter(|(key, _)| key.as_bytes() > after.as_slice())
            .collect();
        items.sort_by(|a, b| a.0.cmp(&b.0));
        let next = (items.len() > limit).then(|| hex::encode(&items[limit - 1].0));
        let items = items.into_iter().take(limit).map(|(_, item)| item);
        Ok(Page {
            items: items.collect(),
            next,
        })
    }
}

impl Index<&str> for Input {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        &self.fields[name]
    }
}
