//! Runs users' code: CloudFront Functions in QuickJS, and Lambda functions in child processes.

pub mod js;
pub mod sandbox;
