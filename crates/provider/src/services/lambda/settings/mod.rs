//! The settings of a function that have calls, and so resources, of their own.

pub mod async_invocation;
pub mod recursion;
pub mod runtime_updates;
