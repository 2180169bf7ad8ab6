//! The two ways in which CloudFront proves itself to an origin.

mod control;
mod identity;
mod lookup;

pub use control::OriginAccessControl;
pub use identity::OriginAccessIdentity;
pub use lookup::{ControlLookup, IdentitiesLookup, IdentityLookup};
