//! Turns a provider block into a session.

use std::sync::Arc;
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::{BehaviorVersion, Region};
use aws_smithy_http_client::tls;
use tfplugin::{Block, Element, Schema};
use tokio_util::sync::CancellationToken;

use super::block::ProviderBlock;
use super::{Clients, Session, Settings};
use crate::prelude::*;
use crate::tags::Tagging;

/// A session outside Terraform, as for a provider block that sets only these.
pub async fn connect(profile: Option<String>, region: Option<String>) -> Result<Arc<Session>> {
    let schema = Schema::plain(ProviderBlock::body());
    let block = ProviderBlock {
        profile,
        region,
        ..ProviderBlock::default()
    };
    connect_as(
        &View::new(schema.ty(), &block.to_value()),
        Vec::new(),
        CancellationToken::new(),
    )
    .await
}

pub async fn connect_as(
    view: &View<'_, ProviderBlock>,
    secrets: Vec<String>,
    stop: CancellationToken,
) -> Result<Arc<Session>> {
    let block = view.partial();
    let tls = tls::Provider::Rustls(tls::rustls_provider::CryptoMode::AwsLc);
    let mut loader = aws_config::defaults(BehaviorVersion::latest())
        .http_client(
            aws_smithy_http_client::Builder::new()
                .tls_provider(tls)
                .build_https(),
        )
        // Our own policy retries, since it knows which calls are safe to repeat.
        .retry_config(RetryConfig::disabled());
    if let Some(profile) = &block.profile {
        loader = loader.profile_name(profile);
    }
    if let Some(region) = &block.region {
        loader = loader.region(Region::new(region.clone()));
    }
    let config = loader.load().await;
    let region = config.region().map(ToString::to_string).ok_or_else(|| {
        Error::new(
            "No region",
            "Set region in the provider block, or AWS_REGION.",
        )
    })?;
    let ignored = block.ignore_tags.iter();
    let tagging = Tagging {
        defaults: block
            .default_tags
            .iter()
            .flat_map(|each| each.tags.clone())
            .collect(),
        are_defaults_unknown: view.get(ProviderBlock::DEFAULT_TAGS).known().is_none(),
        ignored_keys: ignored.clone().flat_map(|each| each.keys.clone()).collect(),
        ignored_prefixes: ignored.flat_map(|each| each.key_prefixes.clone()).collect(),
    };
    let mut session = Arc::new(Session {
        region,
        is_region_unknown: view.get(ProviderBlock::REGION).known().is_none(),
        account: None,
        settings: Settings::of(&block)?,
        tagging,
        secrets,
        stop,
        pacing: Default::default(),
        locks: Default::default(),
        recent: Default::default(),
        ledger: Default::default(),
        clients: Clients::new(config),
    });
    let cx = Context::new(
        Arc::clone(&session),
        Default::default(),
        Duration::from_secs(60),
    );
    let account = cx
        .call(|| cx.sts().get_caller_identity().send())
        .await?
        .account;
    drop(cx);
    Arc::get_mut(&mut session)
        .expect("nothing else holds it yet")
        .account = account;
    Ok(session)
}
