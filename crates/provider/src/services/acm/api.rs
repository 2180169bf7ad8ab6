//! How Certificate Manager is called.

use engine::calls::Pace;
use engine::service::{Meaning, Service, error};

use crate::session::client;

pub const ACM_POLLS: Pace = Pace::new("acm polls", 5.0, 3000);

#[rustfmt::skip]
pub static ACM: Service = Service {
    rate: 5.0,
    own_rates: &[("DescribeCertificate", 10.0), ("ImportCertificate", 1.0), ("ListCertificates", 1.0)],
    errors: &[
        error("ResourceInUseException").means(Meaning::InUse),
        error("ConflictException").passes_within(60),
        error("RequestInProgressException").passes_within(60),
        // A quota, such as of names or of certificates in a year.
        error("LimitExceededException").means(Meaning::Final),
    ],
    ..Service::new("acm", "ACM", &["acm"])
};

client!(Acm::acm, aws_sdk_acm, ACM);
