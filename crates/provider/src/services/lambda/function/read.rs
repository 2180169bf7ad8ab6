//! Reading a function back.

use aws_sdk_lambda::operation::get_function::GetFunctionOutput;
use aws_sdk_lambda::types as aws;
use aws_sdk_lambda::types::{LastUpdateStatus, State};

use super::blocks::ImageConfig;
use super::schema::UNRESERVED;
use super::versions::{self, Survey};
use super::{DEPLOYED, Function};
use crate::services::lambda::listed;
use crate::services::lambda::reference::{FunctionRef, invoke_arn, streaming_invoke_arn};
use crate::services::prelude::*;

/// What GetFunction tells.
pub struct Live {
    pub configuration: aws::FunctionConfiguration,
    pub reply: GetFunctionOutput,
}

/// `function` may carry a qualifier.
pub async fn get(function: &str, cx: &Context) -> Result<Live> {
    let cx = cx.in_region(FunctionRef::parse(function).region.unwrap_or(cx.region()));
    let request = cx.lambda().get_function().function_name(function);
    let mut reply = cx.call(|| request.clone().send()).await?;
    let configuration = reply.configuration.take();
    Ok(Live {
        configuration: configuration.ok_or_else(|| Error::incomplete("the function"))?,
        reply,
    })
}

/// The region's functions, without their versions.
pub async fn all(cx: &Context) -> Result<Vec<aws::FunctionConfiguration>> {
    listed!(cx, cx.lambda().list_functions(), functions)
}

impl From<aws::FunctionConfiguration> for Live {
    fn from(configuration: aws::FunctionConfiguration) -> Self {
        Self {
            configuration,
            reply: GetFunctionOutput::builder().build(),
        }
    }
}

impl Live {
    pub fn arn(&self) -> &str {
        FunctionRef::parse(self.configuration.function_arn().unwrap_or_default()).unqualified
    }

    pub fn sha256(&self) -> &str {
        self.configuration.code_sha256().unwrap_or_default()
    }

    /// `None` where AWS withholds them, which must not pass for having none.
    pub fn tags(&self) -> Option<Tags> {
        (self.reply.tags_error().is_none()).then(|| Tags::from_aws(self.reply.tags()))
    }

    /// The change that is under way, in words.
    pub fn activity(&self) -> Option<String> {
        let config = &self.configuration;
        let state = match (config.state(), config.last_update_status()) {
            (Some(State::Pending), _) => "Pending",
            (_, Some(LastUpdateStatus::InProgress)) => "InProgress",
            _ => return None,
        };
        let reason = config.state_reason().or(config.last_update_status_reason());
        Some(format!("{state} ({})", reason.unwrap_or("no reason given")))
    }

    pub fn failure(&self) -> Option<Error> {
        let config = &self.configuration;
        let explain = |summary: &str, code: Option<&str>, reason: Option<&str>| {
            let (code, reason) = (
                code.unwrap_or("Failed"),
                reason.unwrap_or("no reason given"),
            );
            Error::new(summary, format!("{code}: {reason}"))
        };
        let error = if config.state() == Some(&State::Failed) {
            let code = config.state_reason_code().map(AsRef::as_ref);
            explain("The function failed to start", code, config.state_reason())
        } else if config.last_update_status() == Some(&LastUpdateStatus::Failed) {
            let code = config.last_update_status_reason_code().map(AsRef::as_ref);
            let reason = config.last_update_status_reason();
            explain("AWS failed the update", code, reason)
                .advise("Invocations still run the earlier code and settings.")
        } else {
            return None;
        };
        Some(error.advise("Correct the cause, then apply again."))
    }
}

impl Function {
    pub(super) async fn refresh(&mut self, cx: &Context) -> Result {
        let (before, live) = (self.clone(), get(self.name(), cx).await?);
        self.take_in(&live);
        self.warn_of_withheld(&live, cx);
        let is_unchanged = versions::is_unchanged(&live, cx);
        let survey = Survey::if_worthwhile(&self.version, cx).await?;
        let (version, signing) = tokio::join!(
            versions::newest_known(&live, &self.version, &survey, cx),
            self.signing_config(&survey, cx)
        );
        self.set_version(version?);
        self.code_signing_config_arn = signing?;
        // State from another provider: if the local zip is the deployed one, a later change to it can be told.
        if cx.note(DEPLOYED).is_none() && self.source_code_hash.is_empty() {
            let local = self.local_sha256().await.ok().flatten();
            cx.set_note(DEPLOYED, local.filter(|local| *local == self.code_sha256));
        }
        // After an import there is nothing to compare with.
        match is_unchanged || before.code_sha256.is_empty() {
            true => Ok(()),
            false => self.notice_unserved(&before, &live, cx).await,
        }
    }

    /// What AWS withholds stays as it is. An error would block the very apply that replaces a lost key.
    pub(super) fn take_in(&mut self, live: &Live) {
        let (config, code) = (&live.configuration, live.reply.code());
        let environment = self.environment.take();
        self.absorb(config);
        if config
            .environment()
            .is_some_and(|held| held.error.is_some())
        {
            self.environment = environment;
        }
        if self.package_type.is_empty() {
            self.package_type = aws::PackageType::Zip.to_string();
        }
        let image = (config.image_config_response()).and_then(|held| held.image_config());
        self.image_config = Option::from_aws(image).filter(|block| !ImageConfig::is_void(block));
        self.layers = Vec::from_iter(config.layers().iter().filter_map(|each| each.arn.clone()));
        self.image_uri = code.and_then(|code| code.image_uri.clone());
        self.source_kms_key_arn = code.and_then(|code| code.source_kms_key_arn.clone());
        self.take_in_shared(live);
        self.set_arn(live.arn());
    }

    /// What all versions share.
    pub(super) fn take_in_shared(&mut self, live: &Live) {
        let reserved =
            (live.reply.concurrency()).and_then(|all| all.reserved_concurrent_executions);
        self.reserved_concurrent_executions = reserved.unwrap_or(UNRESERVED);
        if let Some(tags) = live.tags() {
            self.tags_all = tags;
        }
    }

    pub(super) fn warn_of_withheld(&self, live: &Live, cx: &Context) {
        let warn = |what: &str, code: &str, advice: &str| {
            cx.warn(
                format!("Cannot read the {what} of {}", self.name()),
                format!("AWS refused ({code}), so changes made elsewhere do not show. {advice}"),
            );
        };
        if let Some(refusal) = (live.configuration.environment()).and_then(|held| held.error()) {
            let advice = "Check that its KMS key is enabled, and that the provider's credentials have kms:Decrypt.";
            warn(
                "environment",
                refusal.error_code().unwrap_or_default(),
                advice,
            );
        }
        if let Some(refusal) = live.reply.tags_error() {
            let advice = "Allow lambda:ListTags for the provider's credentials.";
            warn("tags", refusal.error_code(), advice);
        }
    }

    pub(super) fn set_arn(&mut self, arn: &str) {
        if self.id.is_empty() {
            self.id = self.name().to_owned();
        }
        self.arn = FunctionRef::parse(arn).unqualified.to_owned();
        self.invoke_arn = invoke_arn(&self.arn);
        self.response_streaming_invoke_arn = streaming_invoke_arn(&self.arn);
    }

    pub(super) fn set_version(&mut self, version: String) {
        self.qualified_arn = format!("{}:{version}", self.arn);
        self.qualified_invoke_arn = invoke_arn(&self.qualified_arn);
        self.version = version;
    }

    pub(super) async fn signing_config(
        &self,
        survey: &Survey,
        cx: &Context,
    ) -> Result<Option<String>> {
        let is_expected = self.code_signing_config_arn.is_some();
        if !self.is_zip() || (survey.has_no_signing && !is_expected) {
            return Ok(None);
        }
        let request = cx.lambda().get_function_code_signing_config();
        let request = request.function_name(self.name());
        // Regions that have no code signing deny the call.
        let is_absent = |error: &Error| error.is_denied() || error.is("UnknownOperationException");
        let reply = match cx.call(|| request.clone().send()).await.found() {
            Err(error) if !is_expected && is_absent(&error) => None,
            reply => reply?,
        };
        let arn = reply.map(|reply| reply.code_signing_config_arn);
        Ok(arn.filter(|arn| !arn.is_empty()))
    }
}
