//! `aws_lambda_alias`, and its data source.

use aws_sdk_lambda::operation::create_alias::CreateAliasOutput;

use super::capacity::Warmth;
use super::route::{Route, Shown, Target, Weights};
use crate::services::lambda::reference::{self, FunctionRef};
use crate::services::lambda::retention;
use crate::services::prelude::*;

/// A name for a version of a function.
///
/// Moving an alias that has provisioned concurrency waits, for up to 15 minutes, until the new version
/// is warm. If that version cannot start, the alias goes back.
///
/// Import it as `function/alias`, or by its ARN.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Alias {
    /// The function's name, partial ARN or ARN.
    #[tf(required, replace, spelling = reference::spelling, check = parses(reference::check))]
    function_name: String,
    /// The alias's name.
    #[tf(required, replace)]
    name: String,
    /// The version that it leads to: a number, or `$LATEST`.
    #[tf(required)]
    function_version: String,
    /// What the alias is for.
    #[tf(optional, check = length(0..=256))]
    description: String,
    /// Sends a share of the traffic to a second version.
    #[tf(block, void_if = Routing::is_empty)]
    routing_config: Option<Routing>,
    /// The alias's ARN.
    #[tf(computed)]
    arn: String,
    /// The address at which API Gateway invokes the alias.
    #[tf(computed)]
    invoke_arn: String,
    /// The alias's ARN.
    #[tf(optional, computed, resume)]
    id: String,
}

#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct Routing {
    /// The second version, and its share.
    #[tf(optional, check = range(0..=1))]
    additional_version_weights: Weights,
}

/// Looks up an alias of a function.
#[derive(Block, Default)]
pub struct AliasLookup {
    /// The function's name, partial ARN or ARN.
    #[tf(required, check = parses(reference::check))]
    function_name: String,
    /// The alias's name.
    #[tf(required)]
    name: String,
    #[tf(flatten, computed, except(function_name, name, routing_config, id))]
    alias: Alias,
    /// The alias's ARN.
    #[tf(optional, computed)]
    id: String,
}

impl Resource for Alias {
    const SPEC: Spec = Spec::legacy("aws_lambda_alias")
        .regional()
        .addressed_by(reference::ADDRESS)
        .minutes(15);

    fn check(config: &View<Self>, report: &Report) {
        let Some(routing) = config.get(Self::ROUTING_CONFIG).block() else {
            return;
        };
        let weights = routing.get(Routing::ADDITIONAL_VERSION_WEIGHTS);
        let weighted = weights.known().unwrap_or_default();
        let problem = match config.get(Self::FUNCTION_VERSION).known() {
            _ if weighted.is_empty() => return,
            _ if weighted.len() > 1 => "An alias leads to two versions at most. Keep one weight.",
            Some(version) if version == "$LATEST" => {
                "A weighted alias needs two published versions. Set function_version to a number."
            }
            Some(version) if weighted.contains_key(&version) => {
                "The weight is for the version that function_version names. Remove it, or give it to another version."
            }
            _ => return,
        };
        report.add(weights.error("Invalid additional_version_weights", problem));
    }

    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let alias = plan.planned().partial();
        let weighted =
            (alias.routing_config.iter()).flat_map(|it| it.additional_version_weights.keys());
        for version in weighted.chain([&alias.function_version]) {
            retention::spare(&alias.function_name, Some(version), cx);
        }
        Ok(())
    }

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let (target, route) = (self.target(), self.route());
        let request = (cx.lambda().create_alias())
            .function_name(&self.function_name)
            .name(&self.name)
            .function_version(&route.version)
            .description(&route.description)
            .routing_config(route.routing());
        let was_free = self.is_known_to_be_free(cx).await?;
        let recover = || async {
            let Shown { arn, route: held } = target.alias(cx).await?;
            Ok((was_free && held == route)
                .then(|| CreateAliasOutput::builder().alias_arn(arn).build()))
        };
        let _writing = target.lock(cx).await?;
        let created = match cx.create(|| request.clone().send(), recover).await {
            Err(error) if error.says("ResourceConflictException", "already exists") => {
                let id = format!(
                    "{}/{}",
                    FunctionRef::parse(&self.function_name).name,
                    self.name
                );
                Err(Error::taken(format!("an alias {target}"), id).at(Self::NAME))
            }
            outcome => outcome,
        }?;
        let arn = created
            .alias_arn
            .ok_or_else(|| Error::incomplete("the alias's ARN"))?;
        self.take_in(Shown { arn, route });
        Ok(Written::Shown)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let target = self.target();
        let mut shown = target.alias(cx).await?;
        let (stored, held_back) = (self.route(), shown.route.held_back());
        // A move that state has not seen may be a killed apply's.
        let has_moved = !self.arn.is_empty() && shown.route.versions() != stored.versions();
        if held_back.is_some() || has_moved {
            let capacity = target.visible_capacity(cx).await?;
            let warmth = capacity.map(|capacity| capacity.warmth);
            if has_moved && warmth == Some(Warmth::Warming) {
                cx.needs_apply();
            }
            match (held_back, warmth) {
                (None, _) => {}
                (Some(serving), Some(Warmth::Failed { .. })) => {
                    shown.route = serving;
                    cx.needs_apply();
                }
                _ if shown.route.weights == stored.weights => {}
                (_, Some(Warmth::Warming)) => shown.route.weights.clear(),
                _ if cx.is_resuming() => shown.route.weights.clear(),
                // The warm-up may have ended between the two calls.
                (_, Some(Warmth::Ready)) => shown = target.alias(cx).await?,
                (_, None) => {}
            }
        }
        self.take_in(shown);
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.target().shift(&self.route(), cx).await?;
        Ok(Written::Shown)
    }

    async fn delete(&self, cx: &Context) -> Result {
        let request = cx
            .lambda()
            .delete_alias()
            .function_name(&self.function_name)
            .name(&self.name);
        let delete = || async {
            let _writing = self.target().lock(cx).await?;
            cx.call(|| request.clone().send()).await.map(drop)
        };
        match delete().await {
            // Provisioned concurrency cannot outlive its alias in any case.
            Err(error) if error.says("ResourceConflictException", "Provisioned Concurrency") => {
                self.target().release(cx).await?;
                delete().await
            }
            outcome => outcome,
        }
    }

    fn import(id: &str) -> Result<Self> {
        let by_arn = FunctionRef::parse(id);
        let parts = id
            .rsplit_once('/')
            .or(by_arn.qualifier.map(|name| (by_arn.unqualified, name)));
        let (function, name) = parts
            .filter(|(function, name)| reference::check(function).is_ok() && !name.is_empty())
            .ok_or_else(|| Error::bad_import_id(id, "function/alias"))?;
        Ok(Self {
            function_name: function.to_owned(),
            name: name.to_owned(),
            ..Self::default()
        })
    }
}

impl DataSource for AliasLookup {
    const SPEC: Spec = Spec::legacy("aws_lambda_alias").regional();

    async fn read(&mut self, cx: &Context) -> Result {
        let target = Target {
            function: &self.function_name,
            qualifier: &self.name,
        };
        self.alias.take_in(target.alias(cx).await?);
        self.id = self.alias.arn.clone();
        Ok(())
    }
}

impl Alias {
    fn target(&self) -> Target<'_> {
        Target {
            function: &self.function_name,
            qualifier: &self.name,
        }
    }

    fn route(&self) -> Route {
        let routing = self.routing_config.clone().unwrap_or_default();
        Route {
            version: self.function_version.clone(),
            weights: routing.additional_version_weights,
            description: self.description.clone(),
        }
    }

    fn take_in(&mut self, Shown { arn, route }: Shown) {
        let routing = Routing {
            additional_version_weights: route.weights,
        };
        self.routing_config = (!routing.is_empty()).then_some(routing);
        self.function_version = route.version;
        self.description = route.description;
        self.invoke_arn = reference::invoke_arn(&arn);
        self.id = arn.clone();
        self.arn = arn;
    }

    /// A function that this process made has no aliases yet, which spares a call.
    async fn is_known_to_be_free(&self, cx: &Context) -> Result<bool> {
        if FunctionRef::parse(&self.function_name).is_new(cx).await {
            return Ok(true);
        }
        let seen = cx.optional_if_absent(self.target().alias(cx)).await;
        Ok(matches!(seen.found().permitted()?, Some(None)))
    }
}

impl Routing {
    fn is_empty(&self) -> bool {
        self.additional_version_weights.is_empty()
    }
}
