//! Derives schemas and AWS mappings from one declaration.
