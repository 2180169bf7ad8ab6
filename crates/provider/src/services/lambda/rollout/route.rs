//! Where an alias sends its traffic.

use aws_sdk_lambda::operation::get_alias::GetAliasOutput;
use aws_sdk_lambda::operation::update_alias::UpdateAliasOutput;
use aws_sdk_lambda::types as aws;

use crate::services::lambda::reference::FunctionRef;
use crate::services::prelude::*;

pub type Weights = BTreeMap<String, f64>;

/// A version or an alias of a function.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub function: &'a str,
    pub qualifier: &'a str,
}

/// What can be set on an alias.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    pub version: String,
    pub weights: Weights,
    pub description: String,
}

/// An alias as AWS shows it.
pub struct Shown {
    pub arn: String,
    pub route: Route,
}

impl Target<'_> {
    pub async fn alias(self, cx: &Context) -> Result<Shown> {
        let request = cx
            .lambda()
            .get_alias()
            .function_name(self.unqualified())
            .name(self.qualifier);
        Ok(cx.call(|| request.clone().send()).await?.into())
    }

    pub async fn point(self, route: &Route, cx: &Context) -> Result<Shown> {
        let request = (cx.lambda().update_alias())
            .function_name(self.unqualified())
            .name(self.qualifier)
            .function_version(&route.version)
            .description(&route.description)
            .routing_config(route.routing());
        Ok(cx.call(|| request.clone().send()).await?.into())
    }

    /// Hold it around writes, and never across a wait.
    pub async fn lock(self, cx: &Context) -> Result<impl Drop + use<>> {
        FunctionRef::parse(self.function).lock(cx).await
    }

    pub fn unqualified(&self) -> &str {
        FunctionRef::parse(self.function).unqualified
    }
}

impl std::fmt::Display for Target<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            out,
            "{}:{}",
            FunctionRef::parse(self.function).name,
            self.qualifier
        )
    }
}

impl Route {
    /// With no weights this clears them, where leaving it out would keep them.
    pub fn routing(&self) -> aws::AliasRoutingConfiguration {
        let weights = self.weights.clone().into_iter().collect();
        let routing = aws::AliasRoutingConfiguration::builder();
        routing
            .set_additional_version_weights(Some(weights))
            .build()
    }

    pub fn versions(&self) -> BTreeSet<&str> {
        let all = self.weights.keys().chain([&self.version]);
        all.map(String::as_str).collect()
    }

    pub fn unweighted(&self) -> Self {
        Self {
            weights: Weights::new(),
            ..self.clone()
        }
    }

    /// If a weight takes all the traffic, as AWS's own does: the route straight to that version.
    pub fn held_back(&self) -> Option<Self> {
        let (version, _) = self.weights.iter().find(|(_, share)| **share >= 1.0)?;
        Some(Self {
            version: version.clone(),
            ..self.unweighted()
        })
    }
}

macro_rules! shown_by {
    ($($reply:ty),*) => {$(
        impl From<$reply> for Shown {
            fn from(reply: $reply) -> Self {
                let weights = reply.routing_config.and_then(|routing| routing.additional_version_weights);
                Self {
                    arn: reply.alias_arn.unwrap_or_default(),
                    route: Route {
                        version: reply.function_version.unwrap_or_default(),
                        weights: Weights::from_aws(weights.as_ref()),
                        description: reply.description.unwrap_or_default(),
                    },
                }
            }
        }
    )*};
}

shown_by!(GetAliasOutput, UpdateAliasOutput);
