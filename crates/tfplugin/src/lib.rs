//! The Terraform plugin protocol, version 5.

pub mod proto;
pub mod transport;
