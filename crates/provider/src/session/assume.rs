//! The blocks `assume_role` and `assume_role_with_web_identity`. The SDK's own providers lack several
//! of their arguments.

use std::fmt;
use std::time::SystemTime;

use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};
use aws_sdk_sts::types as aws;
use aws_types::SdkConfig;
use engine::arn;
use engine::calls::Sending;
use engine::failure::{Failure, Operation};
use engine::names;
use engine::prelude::*;
use engine::spelling;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::account::STS;
use super::settings::variable;
use crate::document;

/// A role to assume. Each further block assumes its role with the credentials of the one before.
#[derive(Block, Default, Clone)]
pub struct AssumeRole {
    #[tf(flatten)]
    pub session: RoleSession,
    /// A value that the role's trust policy asks for.
    #[tf(optional, secret)]
    external_id: Option<String>,
    /// Who is behind the session, for CloudTrail.
    #[tf(optional)]
    source_identity: Option<String>,
    /// The session's tags.
    #[tf(optional)]
    tags: Tags,
    /// The keys of the tags that pass on to the next role in a chain.
    #[tf(optional)]
    transitive_tag_keys: BTreeSet<String>,
}

/// A role to assume with an OpenID Connect token, before any `assume_role`. What it leaves out comes
/// from `AWS_ROLE_ARN`, `AWS_ROLE_SESSION_NAME` and `AWS_WEB_IDENTITY_TOKEN_FILE`.
#[derive(Block, Default, Clone)]
pub struct WebIdentity {
    #[tf(flatten)]
    session: RoleSession,
    /// The token. Also `TF_AWS_WEB_IDENTITY_TOKEN`.
    #[tf(optional, secret, conflicts(web_identity_token_file))]
    web_identity_token: Option<String>,
    /// A file that holds the token. It is read again for each renewal.
    #[tf(optional)]
    web_identity_token_file: Option<String>,
}

#[derive(Block, Default, Clone)]
pub struct RoleSession {
    /// The role's ARN.
    #[tf(optional, check = parses(arn::check))]
    pub role_arn: Option<String>,
    /// The session's name, for CloudTrail.
    #[tf(optional)]
    session_name: Option<String>,
    /// How long each session lasts, from `15m` to `12h`.
    #[tf(optional, check = parses(check_duration))]
    duration: Option<String>,
    /// A policy in JSON that narrows what the session may do.
    #[tf(optional, check = parses(spelling::check_json))]
    policy: Option<String>,
    /// Managed policies that narrow what the session may do.
    #[tf(optional, check = parses(arn::check))]
    policy_arns: BTreeSet<String>,
}

/// Starts a new session each time that it is asked.
pub struct Sessions(Box<dyn Fn() -> BoxFuture<'static, Result<Credentials>> + Send + Sync>);

/// Both requests have these members.
macro_rules! with_session {
    ($request:expr, $session:expr) => {{
        let session: &RoleSession = $session;
        let descriptor = |arn| aws::PolicyDescriptorType::builder().arn(arn).build();
        let duration = session
            .duration
            .as_deref()
            .and_then(|text| spelling::duration(text).ok());
        $request
            .set_role_arn(session.role_arn.clone())
            .role_session_name(
                session
                    .session_name
                    .clone()
                    .unwrap_or_else(|| names::unique("awsedge-")),
            )
            .set_duration_seconds(duration.map(|duration| duration.as_secs() as i32))
            .set_policy(session.policy.as_deref().map(document::to_aws))
            .set_policy_arns(unless_empty(
                session.policy_arns.iter().map(descriptor).collect(),
            ))
    }};
}

impl AssumeRole {
    pub fn provider(&self, caller: SharedCredentialsProvider, sts: &SdkConfig) -> Sessions {
        let client =
            aws_sdk_sts::Client::new(&sts.to_builder().credentials_provider(caller).build());
        let role = self.clone();
        Sessions(Box::new(move || {
            role.clone().assume(client.clone()).boxed()
        }))
    }

    async fn assume(self, client: aws_sdk_sts::Client) -> Result<Credentials> {
        let tags = self
            .tags
            .iter()
            .map(|(key, value)| aws::Tag::builder().key(key).value(value).build());
        let request = with_session!(client.assume_role(), &self.session)
            .set_external_id(self.external_id.clone())
            .set_source_identity(self.source_identity)
            .set_tags(unless_empty(tags.collect::<Result<_, _>>()?))
            .set_transitive_tag_keys(unless_empty(self.transitive_tag_keys.into_iter().collect()));
        credentials(answer(request.send(), self.external_id).await?.credentials)
    }
}

impl WebIdentity {
    pub fn provider(&self, sts: &SdkConfig) -> Result<Sessions> {
        let mut identity = self.clone();
        let fill = |argument: &mut Option<String>, name| {
            *argument = argument.take().or_else(|| variable(&[name]))
        };
        fill(&mut identity.session.role_arn, "AWS_ROLE_ARN");
        fill(&mut identity.session.session_name, "AWS_ROLE_SESSION_NAME");
        if identity.web_identity_token_file.is_none() {
            fill(
                &mut identity.web_identity_token,
                "TF_AWS_WEB_IDENTITY_TOKEN",
            );
        }
        fill(
            &mut identity.web_identity_token_file,
            "AWS_WEB_IDENTITY_TOKEN_FILE",
        );
        if identity.session.role_arn.is_none() {
            let detail = "Set role_arn in assume_role_with_web_identity, or AWS_ROLE_ARN.";
            return Err(Error::new("The web identity has no role", detail));
        }
        let client = aws_sdk_sts::Client::new(sts);
        Ok(Sessions(Box::new(move || {
            identity.clone().assume(client.clone()).boxed()
        })))
    }

    async fn assume(self, client: aws_sdk_sts::Client) -> Result<Credentials> {
        let token = self.token()?;
        let request = with_session!(client.assume_role_with_web_identity(), &self.session);
        let sending = request.web_identity_token(&token).send();
        credentials(answer(sending, Some(token)).await?.credentials)
    }

    fn token(&self) -> Result<String> {
        let text = match (&self.web_identity_token, &self.web_identity_token_file) {
            (Some(token), _) => token.clone(),
            (None, Some(path)) => {
                std::fs::read_to_string(spelling::path(path)).map_err(|error| {
                    Error::new(
                        format!("Cannot read the token in {path}"),
                        error.to_string(),
                    )
                })?
            }
            (None, None) => {
                return Err(Error::new(
                    "No token",
                    "Set web_identity_token or web_identity_token_file.",
                ));
            }
        };
        Ok(spelling::without_bom(&text).trim().to_owned())
    }
}

impl ProvideCredentials for Sessions {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::new(
            (self.0)().map(|session| session.map_err(CredentialsError::provider_error)),
        )
    }
}

impl fmt::Debug for Sessions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Sessions")
    }
}

/// The error is already without `secret`, since it travels through the SDK as text.
async fn answer<T, F: Sending<T>>(sending: F, secret: Option<String>) -> Result<T> {
    sending.await.map_err(|error| {
        let failure = Failure::new(Operation::of::<F::Refusal>(&[&STS]), &error);
        Error::from(failure).diagnostic(secret.as_slice()).into()
    })
}

fn credentials(session: Option<aws::Credentials>) -> Result<Credentials> {
    let session = session.ok_or_else(|| Error::incomplete("the session's credentials"))?;
    let expiry = SystemTime::try_from(session.expiration).ok();
    let token = Some(session.session_token);
    Ok(Credentials::new(
        session.access_key_id,
        session.secret_access_key,
        token,
        expiry,
        "awsedge",
    ))
}

fn check_duration(text: &str) -> Result<(), String> {
    let is_allowed = (900..=43_200).contains(&spelling::duration(text)?.as_secs());
    is_allowed
        .then_some(())
        .ok_or_else(|| "must be from 15m to 12h".to_owned())
}

fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
