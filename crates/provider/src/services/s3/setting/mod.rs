//! A bucket's settings, each a resource of its own.
//!
//! A setting is a struct with its own arguments, an `impl Part` with its calls, an `impl Standalone`, and a
//! line in [`register`]. [`OnBucket`] adds the bucket to it and gives it its life.

mod access_block;
pub mod acl;
pub mod cors;
pub mod encryption;
pub mod lifecycle;
pub mod logging;
mod notification;
mod obstacle;
mod ownership;
pub mod part;
pub mod policy;
pub mod remote;
mod standalone;
pub mod tag_list;
pub mod versioning;
pub mod website;

use engine::registry::Registry;

use standalone::OnBucket;

/// What nearly every setting's module needs.
pub mod prelude {
    pub use aws_sdk_s3::types as aws;

    pub use super::part::Part;
    pub(crate) use super::remote::call;
    pub use super::remote::{Absent, Remote};
    pub use super::standalone::{Standalone, spec};
    pub use super::tag_list;
    pub use crate::services::prelude::*;
}

pub fn register(registry: &mut Registry) {
    registry.listable::<OnBucket<access_block::AccessBlock>>();
    registry.listable::<OnBucket<acl::Acl>>();
    registry.resource::<OnBucket<cors::Cors>>();
    registry.listable::<OnBucket<encryption::Encryption>>();
    registry.listable::<OnBucket<lifecycle::Lifecycle>>();
    registry.listable::<OnBucket<logging::Logging>>();
    registry.resource::<OnBucket<notification::Notification>>();
    registry.listable::<OnBucket<ownership::Ownership>>();
    registry.listable::<OnBucket<policy::Policy>>();
    registry.listable::<OnBucket<versioning::Versioning>>();
    registry.resource::<OnBucket<website::Website>>();
}
