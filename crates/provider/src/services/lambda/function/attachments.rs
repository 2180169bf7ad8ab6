//! What hangs on a function, and would have gone with it had AWS let it be deleted.
//!
//! A URL that is a distribution's origin always stays, with all that it needs.

use aws_sdk_lambda::types as aws;
use engine::deferred;

use super::{Function, versions};
use crate::services::cloudfront::usage;
use crate::services::lambda::event_source::Mapping;
use crate::services::lambda::listed;
use crate::services::lambda::policy::{FunctionPolicy, Statement};
use crate::services::lambda::reference::{FunctionRef, LATEST};
use crate::services::lambda::rollout::route::Target;
use crate::services::lambda::settings::{recursion::Recursion, runtime_updates::RuntimeUpdates};
use crate::services::prelude::*;

/// Who reads a version to make its replicas.
const REPLICATORS: [&str; 2] = [
    "replicator.lambda.amazonaws.com",
    "edgelambda.amazonaws.com",
];

/// Each goes by its qualifier, with `$LATEST` for the function itself.
pub struct Attachments<'a> {
    arn: &'a str,
    /// With the distributions that each is an origin of.
    urls: BTreeMap<String, Vec<String>>,
    aliases: Vec<aws::AliasConfiguration>,
    versions: Vec<String>,
}

/// The distributions that have one of the function's URLs as an origin.
pub async fn origin_users(arn: &str, cx: &Context) -> Result<Vec<String>> {
    Ok(urls(arn, cx).await?.into_values().flatten().collect())
}

pub async fn aliases(arn: &str, cx: &Context) -> Result<Vec<aws::AliasConfiguration>> {
    listed!(cx, cx.lambda().list_aliases().function_name(arn), aliases)
}

impl<'a> Attachments<'a> {
    pub async fn of(arn: &'a str, cx: &Context) -> Result<Self> {
        let versions = versions::all(arn, cx).await?.into_iter();
        let versions = versions.filter_map(|each| each.version);
        Ok(Self {
            arn,
            urls: urls(arn, cx).await?,
            aliases: aliases(arn, cx).await?,
            versions: versions.filter(|each| each != LATEST).collect(),
        })
    }

    /// Shuts the public out.
    pub async fn close(&self, cx: &Context) -> Result {
        self.delete_urls(cx).await?;
        let aliases = self.aliases.iter().filter_map(|each| each.name());
        let versions = self.versions.iter().map(String::as_str);
        for qualifier in Vec::from_iter([LATEST].into_iter().chain(aliases).chain(versions)) {
            self.revoke(qualifier, Statement::is_public, cx).await?;
        }
        Ok(())
    }

    /// Removes all that can go. Gives the versions that cannot.
    pub async fn strip(&self, cx: &Context) -> Result<Vec<String>> {
        let (lambda, function) = (cx.lambda(), self.arn);
        self.delete_urls(cx).await?;
        self.revoke(LATEST, |_| true, cx).await?;
        // A mapping outlives a real delete, so a replacement leaves it to the stack that has it.
        if !deferred::marked_by_run::<Function>(cx)
            .iter()
            .any(|own| own == function)
        {
            Mapping::delete_all_of(function, cx).await?;
        }
        let request = lambda
            .list_provisioned_concurrency_configs()
            .function_name(function);
        for warm in listed!(cx, request, provisioned_concurrency_configs)? {
            let qualifier = qualifier_in(warm.function_arn());
            if !self.is_served(qualifier) {
                Target {
                    function,
                    qualifier,
                }
                .release(cx)
                .await
                .found()?;
            }
        }
        let request = lambda
            .list_function_event_invoke_configs()
            .function_name(function);
        for config in listed!(cx, request, function_event_invoke_configs)? {
            let request = lambda
                .delete_function_event_invoke_config()
                .function_name(function);
            let request = request.qualifier(qualifier_in(config.function_arn()));
            cx.call(|| request.clone().send()).await.found()?;
        }
        <Recursion as Setting>::import(function)?.reset(cx).await?;
        <RuntimeUpdates as Setting>::import(function)?
            .reset(cx)
            .await?;
        for name in Vec::from_iter(self.aliases.iter().filter_map(|each| each.name())) {
            if !self.is_served(name) {
                let request = lambda.delete_alias().function_name(function).name(name);
                cx.call(|| request.clone().send()).await.found()?;
            }
        }
        let mut kept = Vec::new();
        for version in &self.versions {
            if self.is_served(version) || !self.delete_version(version, cx).await? {
                let is_spare = |each: &Statement| !REPLICATORS.contains(&each.principal().as_str());
                self.revoke(version, is_spare, cx).await?;
                kept.push(version.clone());
            }
        }
        Ok(kept)
    }

    /// Says no if it has replicas.
    async fn delete_version(&self, version: &str, cx: &Context) -> Result<bool> {
        let request = cx.lambda().delete_function().function_name(self.arn);
        let request = request.qualifier(version);
        match cx.call(|| request.clone().send()).await.found() {
            Err(error) if error.is_in_use() => Ok(false),
            outcome => outcome.map(|_| true),
        }
    }

    async fn delete_urls(&self, cx: &Context) -> Result {
        for (qualifier, users) in &self.urls {
            let request = cx
                .lambda()
                .delete_function_url_config()
                .function_name(self.arn);
            let request = request.set_qualifier((qualifier != LATEST).then(|| qualifier.clone()));
            if users.is_empty() {
                cx.call(|| request.clone().send()).await.found()?;
            }
        }
        Ok(())
    }

    async fn revoke(&self, qualifier: &str, goes: fn(&Statement) -> bool, cx: &Context) -> Result {
        if self.is_origin(qualifier) {
            return Ok(());
        }
        let policy = FunctionPolicy {
            function: self.arn,
            qualifier: Some(qualifier).filter(|qualifier| *qualifier != LATEST),
        };
        for statement in policy.statements(cx).await?.iter() {
            if goes(statement) {
                policy.remove(statement.id(), cx).await.found()?;
            }
        }
        Ok(())
    }

    fn is_origin(&self, qualifier: &str) -> bool {
        self.urls
            .get(qualifier)
            .is_some_and(|users| !users.is_empty())
    }

    /// Whether it is an origin, or a version that one leads to.
    fn is_served(&self, qualifier: &str) -> bool {
        let leads_there = |alias: &aws::AliasConfiguration| {
            let weights = alias
                .routing_config()
                .and_then(|all| all.additional_version_weights());
            alias.function_version() == Some(qualifier)
                || weights.is_some_and(|weights| weights.contains_key(qualifier))
        };
        self.is_origin(qualifier)
            || (self.aliases.iter())
                .any(|each| self.is_origin(each.name().unwrap_or_default()) && leads_there(each))
    }
}

async fn urls(arn: &str, cx: &Context) -> Result<BTreeMap<String, Vec<String>>> {
    let (request, mut urls) = (cx.lambda().list_function_url_configs(), BTreeMap::new());
    for url in listed!(cx, request.function_name(arn), function_url_configs)? {
        let host = url.function_url.split('/').nth(2).unwrap_or_default();
        let users = usage::users(vec![host.to_owned()], cx).await?;
        urls.insert(qualifier_in(Some(&url.function_arn)).to_owned(), users);
    }
    Ok(urls)
}

fn qualifier_in(arn: Option<&str>) -> &str {
    (arn.and_then(|arn| FunctionRef::parse(arn).qualifier)).unwrap_or(LATEST)
}
