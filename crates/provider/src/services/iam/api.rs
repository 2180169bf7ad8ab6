//! How IAM is called.

use engine::service::{Meaning, Patience::Propagation, Service, error};

use crate::session::client;

#[rustfmt::skip]
pub static IAM: Service = Service {
    errors: &[
        error("ConcurrentModification").passes_within(120),
        error("EntityTemporarilyUnmodifiable").passes_within(120),
        error("MalformedPolicyDocument").saying("Invalid principal").passes(Propagation),
        error("DeleteConflict").of(&["DeletePolicy"]).means(Meaning::InUse),
        error("DeleteConflict").passes_within(120),
    ],
    ..Service::new("iam", "IAM", &["iam"]).older_variables(&["TF_AWS_IAM_ENDPOINT", "AWS_IAM_ENDPOINT"])
};

client!(Iam::iam, aws_sdk_iam, IAM);
