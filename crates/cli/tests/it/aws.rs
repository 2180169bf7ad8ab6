//! AWS calls of a test's own, as a colleague in the console or another tool would make them.

use std::sync::LazyLock;

use aws_sdk_lambda::config::{BehaviorVersion, Credentials, Region, SharedCredentialsProvider};
use aws_types::SdkConfig;
use awsedge_rig::Cloud;
use tokio::runtime::Runtime;

pub fn lambda(cloud: &Cloud) -> aws_sdk_lambda::Client {
    aws_sdk_lambda::Client::new(&config(cloud))
}

pub fn cloudfront(cloud: &Cloud) -> aws_sdk_cloudfront::Client {
    aws_sdk_cloudfront::Client::new(&config(cloud))
}

pub fn iam(cloud: &Cloud) -> aws_sdk_iam::Client {
    aws_sdk_iam::Client::new(&config(cloud))
}

/// Makes a call that must succeed: `call(lambda(&cloud).get_alias().name("live").send())`.
#[track_caller]
pub fn call<T, E: std::fmt::Debug>(request: impl Future<Output = Result<T, E>>) -> T {
    block_on(request).expect("the call succeeds")
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    RUNTIME.block_on(future)
}

pub fn config(cloud: &Cloud) -> SdkConfig {
    let credentials = Credentials::new("test", "test", None, None, "test");
    SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .endpoint_url(cloud.endpoint())
        .region(Region::from_static("us-east-1"))
        .credentials_provider(SharedCredentialsProvider::new(credentials))
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .build()
}
