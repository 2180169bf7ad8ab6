//! How S3 is called.

use aws_sdk_s3::Client;
use aws_sdk_s3::config::Builder;
use engine::context::Context;
use engine::error::Error;
use engine::service::{Patience, Service, error};

use crate::session::Clients;

pub static S3: Service = Service {
    // Each prefix takes this many, so a throttle must not slow a folder to the pace of bucket settings.
    own_rates: &[
        ("PutObject", 3500.0),
        ("DeleteObject", 3500.0),
        ("HeadObject", 5500.0),
    ],
    errors: &[
        // A name that was just deleted can take an hour to come free.
        error("OperationAborted")
            .of(&["CreateBucket"])
            .passes(Patience::UntilTimeout),
        error("OperationAborted").passes_within(60),
        error("ConditionalRequestConflict").passes_within(60),
    ],
    ..Service::new("s3", "S3", &["s3", "s3api"])
        .older_variables(&["TF_AWS_S3_ENDPOINT", "AWS_S3_ENDPOINT"])
};

/// Only its endpoint: `bucket/control.rs` makes its calls.
pub static S3_CONTROL: Service = Service::new("s3control", "S3 Control", &["s3control"]);

pub trait S3Client {
    fn s3(&self) -> Client;
}

impl S3Client for Context {
    fn s3(&self) -> Client {
        let clients = Clients::of(self);
        let is_global = clients.is_s3_global && !clients.endpoints.is_custom(S3.endpoint);
        let region = match self.region() {
            "us-east-1" if is_global => "aws-global",
            region => region,
        };
        let make = |config: &_| {
            // The SDK would put a name with dots before an IP address too.
            let in_path = clients.is_s3_path_style || clients.endpoints.is_address(S3.endpoint);
            let builder = Builder::from(config).force_path_style(in_path);
            Client::from_conf(builder.use_arn_region(true).build())
        };
        Clients::get(&S3, region, make, self)
    }
}

pub fn in_other_region(error: Error) -> Error {
    match error.is("PermanentRedirect") || error.is("IllegalLocationConstraintException") {
        true => error.advise("The bucket is in another region. Set region."),
        false => error,
    }
}
