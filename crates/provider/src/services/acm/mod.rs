//! Certificate Manager.

pub mod api;
mod certificate;
mod deferral;
pub mod issuance;
mod lookup;
mod pem;
mod publication;
mod remote;
mod renewal;
mod request;
mod upload;
mod validation;

use engine::registry::Registry;

pub use certificate::Certificate;
pub use remote::{covers, describe};

pub fn register(registry: &mut Registry) {
    registry.resource::<Certificate>();
    registry.resource::<validation::Validation>();
    registry.data_source::<lookup::CertificateLookup>();
}
