//! `aws_cloudfront_monitoring_subscription`.

use aws_sdk_cloudfront::types as aws;

use super::distribution::imported_id;
use crate::services::prelude::*;

/// Has a distribution publish further metrics to CloudWatch, which costs extra.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct MonitoringSubscription {
    /// The distribution.
    #[tf(required, replace)]
    distribution_id: String,
    /// What it publishes.
    #[tf(block)]
    monitoring_subscription: Subscription,
    /// The distribution's id.
    #[tf(optional, computed)]
    id: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::MonitoringSubscription)]
pub struct Subscription {
    /// The further metrics.
    #[tf(block)]
    realtime_metrics_subscription_config: Metrics,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::RealtimeMetricsSubscriptionConfig)]
pub struct Metrics {
    /// Whether they are published.
    #[tf(required, check = known(aws::RealtimeMetricsSubscriptionStatus::values()))]
    realtime_metrics_subscription_status: String,
}

impl Resource for MonitoringSubscription {
    const SPEC: Spec = Spec::legacy("aws_cloudfront_monitoring_subscription");

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.id.clone_from(&self.distribution_id);
        let held = cx.optional_if_absent(self.held(cx)).await;
        let held = held.found().permitted()?.flatten();
        // One that is disabled may only be how AWS says that there is none.
        if held.is_some_and(|held| held.is_enabled() && held == self.monitoring_subscription) {
            let what = format!("a monitoring subscription for {}", self.id);
            return Err(Error::taken(what, &self.id));
        }
        self.subscribe(cx).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.monitoring_subscription = self.held(cx).await?;
        self.distribution_id.clone_from(&self.id);
        Ok(())
    }

    async fn update(&mut self, _: &Self, cx: &Context) -> Result<Written> {
        self.subscribe(cx).await?;
        Ok(Written::Sent)
    }

    async fn delete(&self, cx: &Context) -> Result {
        let request = cx.cloudfront().delete_monitoring_subscription();
        let send = || request.clone().distribution_id(&self.id).send();
        cx.call(send).await?;
        let enabled = || async {
            let held = Some(self.held(cx).await?).filter(Subscription::is_enabled);
            held.ok_or_else(|| Error::gone("such monitoring subscription"))
        };
        cx.until_unseen(enabled).await;
        Ok(())
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: imported_id(id)?,
            ..Self::default()
        })
    }
}

impl MonitoringSubscription {
    async fn held(&self, cx: &Context) -> Result<Subscription> {
        let request = cx.cloudfront().get_monitoring_subscription();
        let send = || request.clone().distribution_id(&self.id).send();
        let held = cx.call(send).await?.monitoring_subscription;
        let held = held.ok_or_else(|| Error::gone("such monitoring subscription"))?;
        Ok(Subscription::from_aws(Some(&held)))
    }

    /// AWS has no update: a create replaces the subscription.
    async fn subscribe(&self, cx: &Context) -> Result {
        let request = (cx.cloudfront().create_monitoring_subscription())
            .distribution_id(&self.id)
            .set_monitoring_subscription(self.monitoring_subscription.to_aws()?);
        match cx.call(|| request.clone().send()).await {
            // An earlier attempt went through, and its reply was lost.
            Err(error)
                if error.is("MonitoringSubscriptionAlreadyExists")
                    && self.held(cx).await? == self.monitoring_subscription =>
            {
                Ok(())
            }
            outcome => outcome.map(drop),
        }
    }
}

impl Subscription {
    fn is_enabled(&self) -> bool {
        let metrics = &self.realtime_metrics_subscription_config;
        metrics.realtime_metrics_subscription_status
            == aws::RealtimeMetricsSubscriptionStatus::Enabled.as_str()
    }
}
