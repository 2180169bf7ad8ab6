//! The calls that write a function.

use aws_sdk_lambda::types as aws;

use super::schema::UNRESERVED;
use super::{Function, read};
use crate::services::lambda::package::{self, Package};
use crate::services::prelude::*;

/// What the reply to a write tells.
pub struct Receipt {
    pub arn: String,
    /// A read that shows an earlier time lags behind the write.
    pub last_modified: String,
    pub version: String,
    pub is_active: bool,
}

/// Each write replies with a type of its own, with the same members.
macro_rules! receipt {
    ($reply:expr) => {{
        let reply = $reply;
        Receipt {
            arn: reply.function_arn.unwrap_or_default(),
            last_modified: reply.last_modified.unwrap_or_default(),
            version: reply.version.unwrap_or_default(),
            is_active: reply.state == Some(aws::State::Active),
        }
    }};
}

impl Function {
    /// After a lost reply, a function of this name counts as ours only if the name `was_free`.
    pub(super) async fn send_create(&self, was_free: bool, cx: &Context) -> Result<Receipt> {
        let package = self.package().await?;
        let code = aws::FunctionCode::builder().set_zip_file(Package::zip(&package));
        let request = cx.lambda().create_function().code(self.fill(code)?.build());
        let request = self.fill(request)?;
        let send = || async { request.clone().send().await.map(|reply| receipt!(reply)) };
        let recover = || async {
            let found = read::get(self.name(), cx).await.permitted()?;
            let ours = found.map(|live| live.configuration).filter(|found| {
                found.role() == Some(&self.role)
                    && found.description().unwrap_or_default() == self.description
            });
            Ok(ours.filter(|_| was_free).map(|found| receipt!(found)))
        };
        cx.create(send, recover).await
    }

    /// Sends the settings that `changes` names.
    pub(super) async fn send_settings(&self, changes: &[&str], cx: &Context) -> Result<Receipt> {
        let foreign = match self.is_zip() {
            true => Self::IMAGE_CONFIG.name,
            false => Self::LAYERS.name,
        };
        let mut changes = Vec::from_iter(changes.iter().copied().filter(|name| *name != foreign));
        // Variables stay under the old key unless they are sent again.
        if changes.contains(&Self::KMS_KEY_ARN.name) {
            changes.push(Self::ENVIRONMENT.name);
        }
        let request = cx.lambda().update_function_configuration();
        let request = (self.in_full()).patch(request.function_name(self.name()), &changes)?;
        Ok(receipt!(cx.call(|| request.clone().send()).await?))
    }

    pub(super) async fn send_code(&self, cx: &Context) -> Result<Receipt> {
        let package = self.package().await?;
        let request = (self.fill(cx.lambda().update_function_code())?)
            .function_name(self.name())
            .set_zip_file(Package::zip(&package))
            .set_architectures(self.in_full().architectures.to_aws()?);
        Ok(receipt!(cx.call(|| request.clone().send()).await?))
    }

    /// Safe to repeat: with nothing changed, Lambda answers with the version that it already has.
    pub(super) async fn send_publish(&self, live: &read::Live, cx: &Context) -> Result<Receipt> {
        let request = (cx.lambda().publish_version())
            .function_name(self.name())
            // Code that someone else deploys meanwhile must not go out as ours.
            .set_code_sha256(live.configuration.code_sha256.clone())
            .set_publish_to(self.publish_to.to_aws()?);
        Ok(receipt!(cx.call(|| request.clone().send()).await?))
    }

    pub(super) async fn send_reserved_concurrency(&self, cx: &Context) -> Result {
        let (lambda, name) = (cx.lambda(), self.name());
        let count = self.reserved_concurrent_executions;
        if count == UNRESERVED {
            let request = lambda.delete_function_concurrency().function_name(name);
            return cx.call(|| request.clone().send()).await.map(drop);
        }
        let request = lambda.put_function_concurrency().function_name(name);
        let request = request.reserved_concurrent_executions(count);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    pub(super) async fn send_signing_config(&self, cx: &Context) -> Result {
        let (lambda, name) = (cx.lambda(), self.name());
        let Some(arn) = &self.code_signing_config_arn else {
            let request = lambda.delete_function_code_signing_config();
            let request = request.function_name(name);
            return cx.call(|| request.clone().send()).await.map(drop);
        };
        let request = lambda.put_function_code_signing_config();
        let request = request.function_name(name).code_signing_config_arn(arn);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    pub(super) async fn local_sha256(&self) -> Result<Option<String>> {
        let Some(filename) = &self.filename else {
            return Ok(None);
        };
        let hash = package::sha256(filename).await;
        hash.map(Some).map_err(|error| error.at(Self::FILENAME))
    }

    async fn package(&self) -> Result<Option<Package>> {
        let loaded = package::load(self.filename.as_deref()).await;
        loaded.map_err(|error| error.at(Self::FILENAME))
    }
}
