//! How Lambda is called.

use engine::calls::Pace;
use engine::service::Patience::{Propagation, UntilTimeout};
use engine::service::{Meaning, Service, error};

use crate::session::client;

/// For GetFunction, which has a limit of its own.
pub const FUNCTION_POLLS: Pace = Pace::new("function polls", 50.0, 600);
pub const LAMBDA_POLLS: Pace = Pace::new("lambda polls", 8.0, 700);

const IPV: &str = "InvalidParameterValueException";
const CONFLICT: &str = "ResourceConflictException";

#[rustfmt::skip]
pub static LAMBDA: Service = Service {
    rate: 14.5,
    own_rates: &[("GetFunction", 95.0), ("Invoke", 95.0), ("GetPolicy", 14.5)],
    uploads: &["CreateFunction", "UpdateFunctionCode", "PublishLayerVersion"],
    errors: &[
        error(CONFLICT).saying("An update is in progress").passes(UntilTimeout),
        error(CONFLICT).saying("following state: Pending").passes(UntilTimeout),
        error(CONFLICT).saying("following state: 'Pending'").passes(UntilTimeout),
        error(CONFLICT).saying("concurrent update operation").passes(UntilTimeout),
        error(CONFLICT).saying("Conflict due to concurrent requests").passes(UntilTimeout),
        error(CONFLICT).of(&["UpdateFunctionConfiguration"]).passes(UntilTimeout),
        error("ResourceNotFoundException").of(&["AddPermission"]).passes_within(300),
        error(IPV).saying("The provided principal was invalid").passes(Propagation),
        error(IPV).saying("security token included in the request is invalid").passes(Propagation),
        error(IPV).saying("The operator role is invalid").passes(Propagation),
        error(IPV).saying("cannot be assumed by Lambda").passes(Propagation),
        error(IPV).saying("does not have permissions").passes(Propagation),
        error(IPV).saying("ensure the role can perform").passes(Propagation),
        error(IPV).saying("KMS key is invalid for CreateGrant").passes(Propagation),
        error(IPV).saying("destination ARN").passes(Propagation),
        error(IPV).saying("throttled by EC2").passes(UntilTimeout),
        error("ResourceInUseException").passes(UntilTimeout),
        error("PreconditionFailedException").means(Meaning::Stale),
        error(IPV).saying("because it is a replicated function").means(Meaning::InUse),
        // There is no code for "in use", and these calls have no other conflict.
        error(CONFLICT).of(&["DeleteCodeSigningConfig", "DeleteCapacityProvider"]).means(Meaning::InUse),
    ],
    ..Service::new("lambda", "Lambda", &["lambda"])
};

client!(Lambda::lambda, aws_sdk_lambda, LAMBDA);
