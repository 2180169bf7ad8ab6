//! `aws_cloudwatch_log_delivery_destination_policy`.

use engine::run;

use super::ends::{self, End};
use crate::document;
use crate::services::prelude::*;

/// Which other accounts may deliver logs to a destination. It outlasts a replacement of the destination.
///
/// Import it by the destination's name.
#[derive(Block, Default)]
pub struct DestinationPolicy {
    /// The destination's name.
    #[tf(required, replace, check = ends::name())]
    delivery_destination_name: String,
    /// The policy, as JSON.
    #[tf(required, spelling = document::spelling, check = parses(document::check))]
    delivery_destination_policy: String,
}

impl Setting for DestinationPolicy {
    const SPEC: Spec = Spec::exact("aws_cloudwatch_log_delivery_destination_policy").regional();

    fn parent(&self) -> String {
        End::Destination(&self.delivery_destination_name).label()
    }

    async fn put(&mut self, cx: &Context) -> Result<Written> {
        let policy = document::to_aws(&self.delivery_destination_policy);
        send(&self.delivery_destination_name, &policy, cx).await?;
        Ok(Written::Sent)
    }

    async fn get(&mut self, cx: &Context) -> Result {
        self.delivery_destination_policy = fetch(&self.delivery_destination_name, cx).await?;
        Ok(())
    }

    async fn reset(&self, cx: &Context) -> Result {
        let request = cx.logs().delete_delivery_destination_policy();
        let request = request.delivery_destination_name(&self.delivery_destination_name);
        cx.call(|| request.clone().send()).await?;
        let name = &self.delivery_destination_name;
        cx.until_unseen(|| fetch(name, cx)).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            delivery_destination_name: ends::name_in(id, "the destination's name")?,
            ..Self::default()
        })
    }
}

/// Before a destination is deleted. A replacement keeps its name, so core plans no change for the policy that goes with it.
pub(super) async fn save(destination: &str, cx: &Context) {
    if !run::is_destroy()
        && let Ok(policy) = cx.optional(fetch(destination, cx)).await
    {
        cx.remember(&saved(destination, cx), policy).await;
    }
}

/// After a destination is created.
pub(super) async fn restore(destination: &str, cx: &Context) -> Result {
    match cx.recall::<String>(&saved(destination, cx)).await {
        Some(policy) => send(destination, &policy, cx).await,
        None => Ok(()),
    }
}

async fn send(destination: &str, policy: &str, cx: &Context) -> Result {
    let request = (cx.logs().put_delivery_destination_policy())
        .delivery_destination_name(destination)
        .delivery_destination_policy(policy);
    cx.call(|| request.clone().send()).await.map(drop)
}

async fn fetch(destination: &str, cx: &Context) -> Result<String> {
    let request = cx.logs().get_delivery_destination_policy();
    let request = request.delivery_destination_name(destination);
    let policy = cx.call(|| request.clone().send()).await?.policy;
    let text = policy.and_then(|it| it.delivery_destination_policy);
    let gone = || {
        Error::gone(format!(
            "policy on the {}",
            End::Destination(destination).label()
        ))
    };
    text.filter(|text| !text.is_empty()).ok_or_else(gone)
}

fn saved(destination: &str, cx: &Context) -> String {
    let label = End::Destination(destination).label();
    format!("policy of the {label} in {}", cx.region())
}
