//! What a provider offers, in terms that know no protobuf.

use std::collections::BTreeMap;

use futures_util::future::BoxFuture;

use crate::diagnostic::Report;
use crate::plan::Draft;
use crate::private::Private;
use crate::schema::{Schema, Type};
use crate::value::Value;

pub struct Catalog {
    pub provider: Box<dyn ProviderType>,
    pub resources: BTreeMap<&'static str, Box<dyn ResourceType>>,
    pub data_sources: BTreeMap<&'static str, Box<dyn QueryType>>,
    pub ephemerals: BTreeMap<&'static str, Box<dyn QueryType>>,
    /// Each is named after the resource type that it lists.
    pub lists: BTreeMap<&'static str, Box<dyn ListType>>,
    pub actions: BTreeMap<&'static str, Box<dyn ActionType>>,
    pub functions: BTreeMap<&'static str, Function>,
}

/// What comes with each call.
#[derive(Clone, Default)]
pub struct Call {
    pub report: Report,
    /// The calling module's `provider_meta` block.
    pub meta: Value,
}

/// One managed object. Its value is null when it does not exist.
#[derive(Clone, Default)]
pub struct Object {
    pub value: Value,
    pub private: Private,
    pub identity: Value,
}

pub struct Change {
    /// Null for a create.
    pub prior: Object,
    /// Null for a destroy.
    pub planned: Value,
}

pub enum ImportKey {
    Id(String),
    Identity(Value),
}

pub struct Listed {
    pub name: String,
    /// Without a value, unless the query asked for values.
    pub object: Object,
}

pub trait ProviderType: Send + Sync {
    fn schema(&self) -> &Schema;
    fn meta_schema(&self) -> &Schema;
    fn check(&self, config: &Value, report: &Report);
    fn configure<'a>(
        &'a self,
        config: Value,
        cli_version: String,
        call: &'a Call,
    ) -> BoxFuture<'a, ()>;
    /// The user interrupted the run.
    fn stop(&self);
}

pub trait ResourceType: Send + Sync {
    fn schema(&self) -> &Schema;
    fn identity_schema(&self) -> Option<&Schema>;
    fn check(&self, config: &Value, report: &Report);
    /// Rewrites stored state of the given schema version as the current one.
    fn upgrade(&self, version: i64, state: &mut serde_json::Value);
    fn read<'a>(&'a self, object: Object, call: &'a Call) -> BoxFuture<'a, Object>;
    fn plan<'a>(&'a self, draft: &'a mut Draft<'_>, call: &'a Call) -> BoxFuture<'a, ()>;
    /// Gives what exists afterwards, even on an error.
    fn apply<'a>(&'a self, change: Change, call: &'a Call) -> BoxFuture<'a, Object>;
    /// Gives enough of the object for a read.
    fn import<'a>(&'a self, key: ImportKey, call: &'a Call) -> BoxFuture<'a, Object>;
}

/// A data source or an ephemeral resource.
pub trait QueryType: Send + Sync {
    fn schema(&self) -> &Schema;
    fn check(&self, config: &Value, report: &Report);
    fn read<'a>(&'a self, config: Value, call: &'a Call) -> BoxFuture<'a, Value>;
}

pub trait ListType: Send + Sync {
    fn schema(&self) -> &Schema;
    fn list<'a>(&'a self, query: ListQuery, call: &'a Call) -> BoxFuture<'a, Vec<Listed>>;
}

pub struct ListQuery {
    pub config: Value,
    pub limit: usize,
    pub wants_values: bool,
}

pub trait ActionType: Send + Sync {
    fn schema(&self) -> &Schema;
    fn check(&self, config: &Value, report: &Report);
    fn invoke<'a>(&'a self, config: Value, progress: Progress, call: &'a Call)
    -> BoxFuture<'a, ()>;
}

/// Shows the user a line while an action runs.
pub type Progress = Box<dyn Fn(String) + Send + Sync>;

/// A provider-defined function of strings.
pub struct Function {
    pub doc: &'static str,
    /// Names and descriptions.
    pub parameters: &'static [(&'static str, &'static str)],
    pub result: fn() -> Type,
    pub call: fn(&[&str]) -> Result<Value, String>,
}
