//! The Terraform plugin protocol, version 5.
