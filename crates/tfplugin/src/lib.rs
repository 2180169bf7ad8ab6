//! The Terraform plugin protocol, version 5. Knows nothing of any cloud.
//!
//! A provider declares each type as a struct that derives [`Block`], and hands a [`Catalog`] of them
//! to a [`Server`]. Validation, planning and the encoding of values follow from the declarations.

extern crate self as tfplugin;

pub mod check;
mod codec;
mod diagnostic;
mod plan;
mod private;
pub mod proto;
mod schema;
mod server;
pub mod transport;
mod typed;
mod value;
mod view;

pub use awsedge_derive::Block;
pub use codec::CodecError;
pub use diagnostic::{Diagnostic, Path, Report, Severity};
pub use plan::{Draft, Moment, Plan};
pub use private::Private;
pub use schema::{Attribute, Body, Effect, Schema, Type, TypeSystem, plan_nulls, plans_nulls};
pub use server::{
    ActionType, Call, Catalog, Change, Function, ImportKey, ListQuery, ListType, Listed, Object,
    Progress, ProviderType, QueryType, ResourceType, Server, shielded,
};
pub use typed::{Attr, Block, Element, Field, Single};
pub use value::Value;
pub use view::View;
