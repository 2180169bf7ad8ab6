//! Where credentials come from, in the official provider's order.
//!
//! The first source that is set is the only one tried, so a broken profile never falls back to the
//! machine's own role.

use std::time::{Duration, SystemTime};

use aws_config::ecs::EcsCredentialsProvider;
use aws_config::imds::{self, credentials::ImdsCredentialsProvider};
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{self, ProvideCredentials, SharedCredentialsProvider, future};
use aws_types::SdkConfig;
use engine::failure::causes;
use engine::prelude::*;
use tokio::sync::Mutex;

use super::assume::WebIdentity;
use super::block::ProviderBlock;
use super::profiles::Profiles;
use super::settings::variable;

/// Long enough for an upload that is signed just before.
const RENEW_BEFORE: Duration = Duration::from_secs(300);

const HOW_TO_GIVE: &str = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile in \
    AWS_PROFILE or the provider block. A provider block inherits nothing from another.";

/// All that a source of credentials may draw on.
pub struct Sources<'a> {
    pub block: &'a ProviderBlock,
    pub profiles: &'a Profiles,
    pub metadata: Option<imds::Client>,
    /// For the SDK's own providers.
    pub sdk: ProviderConfig,
    /// For our calls to STS.
    pub sts: SdkConfig,
}

/// Credentials that are known to load, and are renewed when they run out.
pub struct Signer {
    pub provider: SharedCredentialsProvider,
    pub first: Credentials,
}

/// The SDK's cache cannot be filled in advance, and times out a helper that asks for a code.
#[derive(Debug)]
struct Renewing {
    source: SharedCredentialsProvider,
    current: Mutex<Lease>,
    /// What to do when the source gives no more.
    advice: String,
}

#[derive(Debug)]
struct Lease {
    credentials: Credentials,
    due: Option<SystemTime>,
}

impl Sources<'_> {
    /// The credentials after every `assume_role`.
    pub async fn signer(&self, report: &Report) -> Result<Signer> {
        let mut signer = self.first_signer().await?;
        for role in &self.block.assume_role {
            let Some(role_arn) = &role.session.role_arn else {
                let detail = "Its role_arn is empty, or not known until the apply. The provider goes on with the credentials that it has.";
                report.add(Diagnostic::warning(
                    "An assume_role block is skipped",
                    detail,
                ));
                continue;
            };
            let advice = "Check the role's trust policy, and the assume_role block.";
            let source = role.provider(signer.provider, &self.sts);
            signer = Signer::load(
                source,
                &format!("Cannot assume the role {role_arn}"),
                advice,
            )
            .await?;
        }
        Ok(signer)
    }

    async fn first_signer(&self) -> Result<Signer> {
        let block = self.block;
        if let Some(identity) = block.assume_role_with_web_identity.first() {
            return self.web_identity(identity).await;
        }
        let given = (
            block.access_key.clone(),
            block.secret_key.clone(),
            block.token.clone(),
        );
        if let Some(signer) = Signer::of_keys(given, "access_key and secret_key")? {
            return Ok(signer);
        }
        if block.profile.is_none() {
            let keys = (
                variable(&["AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY"]),
                variable(&["AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY"]),
                variable(&["AWS_SESSION_TOKEN"]),
            );
            let is_all = !self.profiles.has_credentials();
            match Signer::of_keys(keys, "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY") {
                Ok(Some(signer)) => return Ok(signer),
                Err(error) if is_all => return Err(error),
                Ok(None) | Err(_) => {}
            }
            if variable(&["AWS_WEB_IDENTITY_TOKEN_FILE"]).is_some() {
                return self.web_identity(&WebIdentity::default()).await;
            }
        }
        if self.profiles.has_credentials() {
            return self.profile().await;
        }
        self.machine().await
    }

    async fn web_identity(&self, identity: &WebIdentity) -> Result<Signer> {
        let advice = "Check the token, and the role's trust policy.";
        Signer::load(
            identity.provider(&self.sts)?,
            "Cannot assume a role with the web identity",
            advice,
        )
        .await
    }

    async fn profile(&self) -> Result<Signer> {
        let name = &self.profiles.name;
        let mut builder = ProfileFileCredentialsProvider::builder()
            .configure(&self.sdk)
            .profile_files(self.profiles.files_with_endpoints(self.block))
            .profile_name(name);
        builder = match self.instance() {
            Some(instance) => builder.with_custom_provider("Ec2InstanceMetadata", instance),
            None => builder.with_custom_provider("Ec2InstanceMetadata", TurnedOff),
        };
        let advice = self.profiles.renewal();
        Signer::load(
            builder.build(),
            &format!("No credentials from the profile \"{name}\""),
            &advice,
        )
        .await
    }

    async fn machine(&self) -> Result<Signer> {
        if variable(&[
            "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
        ])
        .is_some()
        {
            let container = EcsCredentialsProvider::builder()
                .configure(&self.sdk)
                .build();
            return Signer::load(
                container,
                "No credentials from the container's agent",
                HOW_TO_GIVE,
            )
            .await;
        }
        let summary = "No AWS credentials";
        let none = format!(
            "There are no credentials in the provider block, the environment or the profile \"{}\".",
            self.profiles.name
        );
        match self.instance() {
            Some(instance) => {
                Signer::load(
                    instance,
                    summary,
                    &format!("That was the EC2 metadata service, which needs IMDSv2, and a hop limit of 2 in a container. {none} {HOW_TO_GIVE}"),
                )
                .await
            }
            None => Err(Error::new(summary, format!("{none} {HOW_TO_GIVE}"))),
        }
    }

    fn instance(&self) -> Option<ImdsCredentialsProvider> {
        let builder = ImdsCredentialsProvider::builder().configure(&self.sdk);
        Some(builder.imds_client(self.metadata.clone()?).build())
    }
}

type Keys = (Option<String>, Option<String>, Option<String>);

impl Signer {
    fn of_keys(keys: Keys, names: &str) -> Result<Option<Self>> {
        match keys {
            (Some(id), Some(secret), token) => {
                let first = Credentials::new(id, secret, token, None, "awsedge");
                Ok(Some(Self {
                    provider: SharedCredentialsProvider::new(first.clone()),
                    first,
                }))
            }
            (None, None, _) => Ok(None),
            _ => Err(Error::new(
                "Incomplete AWS credentials",
                format!("Only one of {names} is set. Set both, or neither."),
            )),
        }
    }

    async fn load(
        source: impl ProvideCredentials + 'static,
        summary: &str,
        advice: &str,
    ) -> Result<Self> {
        let first = source.provide_credentials().await;
        let first = first.map_err(|error| Error::new(summary, why(&error)).advise(advice))?;
        let renewing = Renewing {
            source: SharedCredentialsProvider::new(source),
            current: Mutex::new(Lease::of(first.clone())),
            advice: advice.to_owned(),
        };
        Ok(Self {
            provider: SharedCredentialsProvider::new(renewing),
            first,
        })
    }
}

fn why(error: &CredentialsError) -> String {
    let why = Vec::from_iter(causes(error).skip(1).map(ToString::to_string)).join(": ");
    format!("{}.", why.trim_end_matches('.'))
}

impl Renewing {
    async fn current(&self) -> provider::Result {
        let mut current = self.current.lock().await;
        let has_come = |time: Option<SystemTime>| time.is_some_and(|at| at <= SystemTime::now());
        if has_come(current.due) {
            *current = Lease::of(match self.source.provide_credentials().await {
                Ok(renewed) => renewed,
                Err(error) if has_come(current.credentials.expiry()) => {
                    let (why, advice) = (why(&error), &self.advice);
                    let text = format!("the credentials have expired: {why} {advice}");
                    return Err(CredentialsError::provider_error(text));
                }
                Err(_) => current.credentials.clone(),
            });
        }
        Ok(current.credentials.clone())
    }
}

impl Lease {
    /// Short-lived credentials serve for half their time, since a helper may prompt at each run.
    fn of(credentials: Credentials) -> Self {
        let due = credentials.expiry().map(|end| {
            let left = end.duration_since(SystemTime::now()).unwrap_or_default();
            end - RENEW_BEFORE.min(left / 2)
        });
        Self { credentials, due }
    }
}

impl ProvideCredentials for Renewing {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::new(self.current())
    }
}

/// Stands in for the metadata service where a profile names it and the user has turned it off.
#[derive(Debug)]
struct TurnedOff;

impl ProvideCredentials for TurnedOff {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        let why =
            "skip_metadata_api_check or AWS_EC2_METADATA_DISABLED rules out its credential_source";
        future::ProvideCredentials::ready(Err(CredentialsError::not_loaded(why)))
    }
}
