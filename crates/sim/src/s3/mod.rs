//! S3.

use bytes::Bytes;

use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::world::World;

/// An object's content and version, for Lambda.
pub fn fetch(
    _: &World,
    _: &Caller,
    _: &str,
    _: &str,
    _: Option<&str>,
) -> ApiResult<(Bytes, Option<String>)> {
    Err(ApiError::not_simulated("s3"))
}
