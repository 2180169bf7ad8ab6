//! `aws_cloudfront_realtime_log_config` and its data source.

use aws_sdk_cloudfront::types as aws;
use engine::arn;

use crate::services::cloudfront::versioned::*;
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

impl Versioned for RealtimeLog {
    type Held = aws::RealtimeLogConfig;

    const SPEC: Spec = Spec::legacy("aws_cloudfront_realtime_log_config").identity(&["arn"]);
    const NOUN: &str = "real-time log configuration";
    const MARKING: Marking = Marking::Impossible;
    const GETS_BY_NAME: bool = true;

    fn head(held: &Self::Held) -> Head {
        Head::of(held.arn()).name(held.name()).arn(held.arn())
    }

    calls! {
        list: list_realtime_log_configs -> realtime_log_configs.items, |it| Self::head(it);
    }

    async fn get(name_or_arn: &str, cx: &Context) -> Result<Version<Self>> {
        let request = cx.cloudfront().get_realtime_log_config();
        let request = match name_or_arn.starts_with("arn:") {
            true => request.arn(name_or_arn),
            false => request.name(name_or_arn),
        };
        let reply = cx.call(|| request.clone().send()).await?;
        Version::new(reply.realtime_log_config, None)
    }

    fn post(&self, cx: &Context) -> Result<impl Sending<Reply<Self>>> {
        let request = (cx.cloudfront().create_realtime_log_config())
            .name(&self.name)
            .sampling_rate(self.sampling_rate)
            .set_fields(self.fields.to_aws()?)
            .set_end_points(self.endpoint.to_aws()?);
        let sending = request.send();
        Ok(sending.map_ok(|reply| (reply.realtime_log_config, None)))
    }

    async fn put(&self, current: &Version<Self>, cx: &Context) -> Result<Version<Self>> {
        let request = (cx.cloudfront().update_realtime_log_config())
            .arn(&current.head.id)
            .sampling_rate(self.sampling_rate)
            .set_fields(self.fields.to_aws()?)
            .set_end_points(self.endpoint.to_aws()?);
        let reply = cx.call(|| request.clone().send()).await?;
        current.successor(reply.realtime_log_config, None)
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let request = cx.cloudfront().delete_realtime_log_config();
        let request = request.arn(&remote.arn);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        *self = Self::from_aws(Some(&held.object));
    }

    /// An import by identity has only the ARN.
    fn key(&self) -> String {
        if self.id.is_empty() {
            &self.arn
        } else {
            &self.id
        }
        .clone()
    }
}

impl DataSource for RealtimeLogLookup {
    const SPEC: Spec = Spec::legacy(RealtimeLog::SPEC.name);

    async fn read(&mut self, cx: &Context) -> Result {
        self.config = RealtimeLog::get(&self.name, cx).await?.typed(cx);
        self.id.clone_from(&self.config.id);
        Ok(())
    }
}
