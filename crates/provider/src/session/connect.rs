//! Turns a provider block into a session.

use std::sync::Arc;
use std::time::Duration;

use aws_config::identity::IdentityCache;
use aws_config::imds::{self, region::ImdsRegionProvider};
use aws_config::meta::region::ProvideRegion;
use aws_config::provider_config::ProviderConfig;
use aws_config::retry::RetryConfig;
use aws_config::stalled_stream_protection::StalledStreamProtectionConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use engine::arn;
use engine::context::Session;
use engine::prelude::*;
use engine::service::Service;
use tfplugin::{Block, Element, Schema};
use tokio_util::sync::CancellationToken;

use super::account::STS;
use super::block::ProviderBlock;
use super::credentials::Sources;
use super::endpoints::Endpoints;
use super::http::{Http, Network};
use super::profiles::Profiles;
use super::settings::{self, variable};
use super::{Clients, account, metadata};

/// Nothing can begin without credentials, so a wrong setting should not be retried for long.
const MOST_CREDENTIAL_RETRIES: u32 = 3;
/// Outside Terraform, where most of what is looked at is global.
const DEFAULT_REGION: &str = "us-east-1";
const PATIENCE: Duration = Duration::from_secs(60);
/// A dummy key such as "test" is no secret, and hiding it would garble messages.
const SHORTEST_SECRET: usize = 16;

/// A session outside Terraform, as for a provider block that sets only these.
pub async fn connect(
    profile: Option<String>,
    region: Option<String>,
    services: &[&'static Service],
) -> Result<Arc<Session>> {
    let (schema, report) = (Schema::plain(ProviderBlock::body()), Report::default());
    let mut block = ProviderBlock {
        profile,
        region,
        ..ProviderBlock::default()
    };
    let given = given_region(&block, &Profiles::load(&block, &report).await?).await;
    let region = given.unwrap_or_else(|| DEFAULT_REGION.to_owned());
    if !arn::is_region(&region) {
        let detail =
            format!("{region:?} is not a region's name. Give one such as us-east-1 with --region.");
        return Err(Error::new("Invalid region", detail));
    }
    block.region = Some(region);
    let block = block.to_value();
    connect_as(
        &View::new(schema.ty(), &block),
        services,
        None,
        CancellationToken::new(),
        &report,
    )
    .await
}

pub async fn connect_as(
    view: &View<'_, ProviderBlock>,
    services: &[&'static Service],
    cli_version: Option<&str>,
    stop: CancellationToken,
    report: &Report,
) -> Result<Arc<Session>> {
    let block = view.partial();
    let services = [services, &[&STS]].concat();
    let mut settings = settings::of(&block)?;
    settings.is_by_hand = cli_version.is_none();
    settings::warn_of_unhonoured(&block, report);
    let profiles = Profiles::load(&block, report).await?;
    let http = http(&block, &profiles, cli_version.unwrap_or_default())?;
    let sdk = ProviderConfig::without_region().with_http_client(http.clone());
    let metadata = metadata::client(&block, &profiles, &sdk)?;
    let region = region(&block, &profiles, metadata.clone()).await?;
    let config = sdk_config(&block, &profiles, &region, &http).await;
    let endpoints = Endpoints::of(&services, &block.endpoints, &config, report)?;

    let retries = RetryConfig::standard()
        .with_max_attempts(settings.max_retries.min(MOST_CREDENTIAL_RETRIES) + 1)
        .with_initial_backoff(Duration::from_millis(250));
    let sts_region = Region::new(block.sts_region.clone().unwrap_or_else(|| region.clone()));
    let sts = endpoints
        .aim(STS.endpoint, &config)
        .region(sts_region.clone())
        .retry_config(retries.clone())
        .build();
    let sdk = sdk.with_region(Some(sts_region)).with_retry_config(retries);
    let sdk = sdk
        .with_use_fips(sts.use_fips())
        .with_use_dual_stack(sts.use_dual_stack());
    let signer = Sources {
        block: &block,
        profiles: &profiles,
        metadata,
        sdk,
        sts,
    }
    .signer(report)
    .await?;

    let secrets = [signer.first.secret_access_key()]
        .into_iter()
        .chain(signer.first.session_token());
    let s3_endpoint = block.s3_us_east_1_regional_endpoint.clone();
    let s3_endpoint = s3_endpoint.or_else(|| variable(&["AWS_S3_US_EAST_1_REGIONAL_ENDPOINT"]));
    let session = Session {
        region,
        is_region_unknown: view.get(ProviderBlock::REGION).known().is_none(),
        account: None,
        caller: String::new(),
        settings,
        tagging: settings::tagging(view),
        secrets: secrets
            .filter(|secret| secret.len() >= SHORTEST_SECRET)
            .map(str::to_owned)
            .collect(),
        stop,
        services,
        run: Default::default(),
        memory: Default::default(),
        clients: Box::new(Clients {
            config: config
                .into_builder()
                .credentials_provider(signer.provider)
                .build(),
            http,
            endpoints,
            sts_region: block.sts_region.clone(),
            is_s3_path_style: block.s3_use_path_style,
            is_s3_global: s3_endpoint.as_deref() == Some("legacy"),
            made: Default::default(),
        }),
    };
    with_account(session, &block).await
}

async fn with_account(session: Session, block: &ProviderBlock) -> Result<Arc<Session>> {
    let mut session = Arc::new(session);
    let cx = Context::new(Arc::clone(&session), Default::default(), PATIENCE);
    let account = account::identify(block, &cx).await?;
    let principal = match account {
        Some(_) => account::principal(&cx).await?,
        None => None,
    };
    drop(cx);
    let filled = Arc::get_mut(&mut session).expect("nothing else holds it yet");
    filled.account = account;
    filled.caller = principal.unwrap_or_default();
    Ok(session)
}

fn http(block: &ProviderBlock, profiles: &Profiles, cli_version: &str) -> Result<Http> {
    let mut products = vec![format!("awsedge/{}", env!("CARGO_PKG_VERSION"))];
    products.extend((!cli_version.is_empty()).then(|| format!("Terraform/{cli_version}")));
    products.extend(
        block
            .user_agent
            .iter()
            .cloned()
            .chain(variable(&["TF_APPEND_USER_AGENT"])),
    );
    Ok(Http::new(Network::of(block, profiles)?).announcing(&products))
}

async fn given_region(block: &ProviderBlock, profiles: &Profiles) -> Option<String> {
    let named = block.region.clone();
    match named.or_else(|| variable(&["AWS_REGION", "AWS_DEFAULT_REGION"])) {
        None => Some(profiles.regions().region().await?.to_string()),
        named => named,
    }
}

async fn region(
    block: &ProviderBlock,
    profiles: &Profiles,
    metadata: Option<imds::Client>,
) -> Result<String> {
    let mut region = given_region(block, profiles).await;
    if region.is_none()
        && let Some(client) = metadata
    {
        let instance = ImdsRegionProvider::builder().imds_client(client).build();
        region = instance.region().await.map(|region| region.to_string());
    }
    match region {
        Some(region) if arn::is_region(&region) || block.skip_region_validation => Ok(region),
        Some(region) => Err(Error::new(
            "Invalid region",
            format!(
                "{region:?} is not a region's name, such as us-east-1. Correct it, or set skip_region_validation."
            ),
        )),
        None => Err(Error::new(
            "No region",
            "Set region in the provider block, in AWS_REGION, or in the profile. A provider block inherits nothing from another.",
        )),
    }
}

/// All that the clients share, but for credentials.
async fn sdk_config(
    block: &ProviderBlock,
    profiles: &Profiles,
    region: &str,
    http: &Http,
) -> SdkConfig {
    // An upload has a time limit of its own, in `Http`.
    let stalls = StalledStreamProtectionConfig::enabled()
        .upload_enabled(false)
        .grace_period(PATIENCE);
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .profile_files(profiles.files())
        .profile_name(&profiles.name)
        .region(Region::new(region.to_owned()))
        .http_client(http.clone())
        .stalled_stream_protection(stalls.build())
        .no_credentials()
        .identity_cache(IdentityCache::no_cache())
        // Our own policy retries, since it knows which calls are safe to repeat.
        .retry_config(RetryConfig::disabled());
    if block.use_fips_endpoint {
        loader = loader.use_fips(true);
    }
    if block.use_dualstack_endpoint {
        loader = loader.use_dual_stack(true);
    }
    loader.load().await
}
