//! The messages of plugin protocol 5.
//!
//! A call named `X` takes an `XRequest` and gives an `XResponse`, or a stream of `XEvent`.
//! Requests that have no fields have no type here.

mod action;
mod function;
mod provider;
mod query;
mod resource;
mod schema;
mod value;

pub use action::*;
pub use function::*;
pub use prost::Message;
pub use provider::*;
pub use query::*;
pub use resource::*;
pub use schema::*;
pub use value::*;
