//! `aws_cloudfront_realtime_log_config` and its data source.

use aws_sdk_cloudfront::types as aws;
use engine::arn;
use engine::deferred::{self, Deferrable, Remote};
use futures_util::TryFutureExt;

use super::creation::{self, Named};
use super::listing::list_all;
use crate::services::prelude::*;

/// Sends a record of requests to a Kinesis stream. It can hold no deletion mark, so removing or
/// renaming one that is in use needs `create_before_destroy`.
#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::RealtimeLogConfig)]
pub struct RealtimeLog {
    /// Its name, unique in the account.
    #[tf(required, replace)]
    name: String,
    /// The percentage of requests to record.
    #[tf(required, check = range(1..=100))]
    sampling_rate: i64,
    /// The fields of each record.
    #[tf(required)]
    fields: BTreeSet<String>,
    /// Where the records go.
    #[tf(block, min = 1, max = 1)]
    #[wire(name = end_points)]
    endpoint: Vec<Endpoint>,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// Its ARN.
    #[tf(optional, computed)]
    #[wire(skip)]
    id: String,
}

/// A real-time log configuration, by name.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct RealtimeLogLookup {
    /// Its name.
    #[tf(required)]
    name: String,
    /// Its ARN.
    #[tf(optional, computed)]
    id: String,
    #[tf(flatten, computed, except(name, id))]
    config: RealtimeLog,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::EndPoint)]
struct Endpoint {
    /// The kind of stream.
    #[tf(required, check = known(&["Kinesis"]))]
    stream_type: String,
    /// The stream.
    #[tf(block)]
    kinesis_stream_config: Stream,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::KinesisStreamConfig)]
struct Stream {
    /// The role that CloudFront writes as.
    #[tf(required, check = parses(arn::check))]
    role_arn: String,
    /// The stream's ARN.
    #[tf(required, check = parses(arn::check))]
    stream_arn: String,
}

impl Resource for RealtimeLog {
    const SPEC: Spec = Spec::legacy(Self::TYPE_NAME).identity(&["arn"]);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = cx
            .cloudfront()
            .create_realtime_log_config()
            .name(&self.name)
            .sampling_rate(self.sampling_rate)
            .set_fields(self.fields.to_aws()?)
            .set_end_points(self.endpoint.to_aws()?);
        let send = || {
            request
                .clone()
                .send()
                .map_ok(|reply| reply.realtime_log_config.map(|made| made.arn))
        };
        self.id = creation::create(self, send, cx).await?.id;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        *self = Self::get(
            if self.id.is_empty() {
                &self.arn
            } else {
                &self.id
            },
            cx,
        )
        .await?;
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        let request = cx
            .cloudfront()
            .update_realtime_log_config()
            .arn(&self.id)
            .sampling_rate(self.sampling_rate)
            .set_fields(self.fields.to_aws()?)
            .set_end_points(self.endpoint.to_aws()?);
        cx.call(|| request.clone().send()).await?;
        Ok(Written::Sent)
    }

    async fn delete(&self, cx: &Context) -> Result {
        deferred::delete::<Self>(&self.id, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: id.to_owned(),
            ..Self::default()
        })
    }
}

impl DataSource for RealtimeLogLookup {
    const SPEC: Spec = Spec::legacy(RealtimeLog::SPEC.name);

    async fn read(&mut self, cx: &Context) -> Result {
        self.config = RealtimeLog::get(&self.name, cx).await?;
        self.id.clone_from(&self.config.id);
        Ok(())
    }
}

impl Deferrable for RealtimeLog {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_realtime_log_config";
    const NOUN: &str = "real-time log configuration";
    const MARKING: Marking = Marking::Impossible;

    fn key(&self) -> &str {
        &self.id
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_realtime_log_configs(),
            reply.realtime_log_configs.items
        )?;
        Ok(listed
            .iter()
            .map(|each| Self::from_aws(Some(each)).into_remote())
            .collect())
    }

    async fn look(id: &str, cx: &Context) -> Result<Remote> {
        Ok(Self::get(id, cx).await?.into_remote())
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let request = cx
            .cloudfront()
            .delete_realtime_log_config()
            .arn(&remote.arn);
        cx.call(|| request.clone().send()).await.map(drop)
    }
}

impl Named for RealtimeLog {
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        Self::look(&self.name, cx).await.found()
    }
}

impl RealtimeLog {
    async fn get(name_or_arn: &str, cx: &Context) -> Result<Self> {
        let request = cx.cloudfront().get_realtime_log_config();
        let request = match name_or_arn.starts_with("arn:") {
            true => request.arn(name_or_arn),
            false => request.name(name_or_arn),
        };
        let config = cx
            .call(|| request.clone().send())
            .await?
            .realtime_log_config;
        let config = config.ok_or_else(|| Error::incomplete("the configuration"))?;
        Ok(Self {
            id: config.arn.clone(),
            ..Self::from_aws(Some(&config))
        })
    }

    fn into_remote(self) -> Remote {
        Remote {
            id: self.arn.clone(),
            name: self.name,
            arn: self.arn,
            ..Remote::default()
        }
    }
}
