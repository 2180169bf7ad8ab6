//! Where each service's calls would go. Every call is stopped before it is signed.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use tfplugin::{Element, Schema};

use super::account::sts;
use super::block::ProviderBlock;
use super::connect::connect_as;
use crate::services::prelude::*;

macro_rules! url {
    ($request:expr) => {{
        let seen = Arc::new(Mutex::new(String::new()));
        let url = Arc::clone(&seen);
        let stop = move |request: HttpRequest| {
            *url.lock().unwrap() = request.uri().to_owned();
            Err::<HttpRequest, _>(std::fmt::Error)
        };
        assert!($request.customize().map_request(stop).send().await.is_err());
        seen.lock().unwrap().split('?').next().unwrap().to_owned()
    }};
}

async fn context(region: &str, block: ProviderBlock) -> Context {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "[default]\nignore_configured_endpoint_urls = true").unwrap();
    let files = vec![file.path().to_str().unwrap().to_owned()];
    let block = ProviderBlock {
        region: Some(region.to_owned()),
        access_key: Some("test".to_owned()),
        secret_key: Some("test".to_owned()),
        profile: Some("default".to_owned()),
        shared_config_files: files.clone(),
        shared_credentials_files: files,
        skip_metadata_api_check: Some("true".to_owned()),
        skip_credentials_validation: true,
        skip_requesting_account_id: true,
        ..block
    };
    let (schema, block) = (Schema::plain(ProviderBlock::body()), block.to_value());
    let session = connect_as(
        &View::new(schema.ty(), &block),
        crate::services::ALL,
        None,
        Default::default(),
        &Report::default(),
    )
    .await;
    Context::new(session.unwrap(), Default::default(), Duration::ZERO)
}

#[tokio::test]
async fn each_partition_has_its_own_hosts() {
    for (region, iam) in [
        ("eu-west-1", "https://iam.amazonaws.com/"),
        ("cn-northwest-1", "https://iam.cn-north-1.amazonaws.com.cn/"),
        ("us-gov-east-1", "https://iam.us-gov.amazonaws.com/"),
    ] {
        let cx = context(region, ProviderBlock::default()).await;
        assert_eq!(url!(cx.iam().list_roles()), iam);
    }
}

#[tokio::test]
async fn fips_and_dual_stack_choose_other_hosts() {
    let fips = ProviderBlock {
        use_fips_endpoint: true,
        ..ProviderBlock::default()
    };
    let cx = context("us-west-2", fips).await;
    assert_eq!(
        url!(sts(&cx).get_caller_identity()),
        "https://sts-fips.us-west-2.amazonaws.com/"
    );

    let dual = ProviderBlock {
        use_dualstack_endpoint: true,
        ..ProviderBlock::default()
    };
    let cx = context("us-west-2", dual).await;
    assert_eq!(
        url!(cx.lambda().list_functions()),
        "https://lambda.us-west-2.api.aws/2015-03-31/functions"
    );
}

#[tokio::test]
async fn sts_and_s3_have_settings_of_their_own() {
    let cx = context("us-east-1", ProviderBlock::default()).await;
    assert_eq!(
        url!(cx.s3().head_object().bucket("site").key("a")),
        "https://site.s3.us-east-1.amazonaws.com/a"
    );

    let block = ProviderBlock {
        sts_region: Some("eu-west-1".to_owned()),
        s3_use_path_style: true,
        s3_us_east_1_regional_endpoint: Some("legacy".to_owned()),
        ..ProviderBlock::default()
    };
    let cx = context("us-east-1", block).await;
    assert_eq!(
        url!(sts(&cx).get_caller_identity()),
        "https://sts.eu-west-1.amazonaws.com/"
    );
    assert_eq!(
        url!(cx.s3().head_object().bucket("site").key("a")),
        "https://s3.amazonaws.com/site/a"
    );
}
