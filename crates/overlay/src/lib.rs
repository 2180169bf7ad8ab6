//! Stands in for `hashicorp/aws` on an unedited stack. It has two halves, in different processes.
//!
//! [`launch`] starts the CLI with a `dev_overrides` entry that points at our plugin. In that plugin,
//! [`proxy`] shows the CLI the installed official schema, hands the calls for our types to our
//! provider, and forwards the rest to the official one. They share only a temporary folder.

pub mod cli_config;
mod folder;
mod hcl;
pub mod launch;
mod lock;
pub mod platform;
pub mod proxy;
mod selection;

pub use selection::Selection;
