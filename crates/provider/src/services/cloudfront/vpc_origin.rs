//! `aws_cloudfront_vpc_origin`.

use aws_sdk_cloudfront::types as aws;
use engine::arn;
use engine::deferred::{Deferrable, Remote};
use futures_util::TryFutureExt;

use super::creation::{self, Named};
use super::listing::list_all;
use super::provisioning::{self, Probe, Provisioned};
use super::tags;
use crate::services::prelude::*;

/// A load balancer or an instance in a private subnet, made reachable as an origin.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct VpcOrigin {
    /// What CloudFront connects to, and how. It cannot change while a distribution uses the origin.
    #[tf(block)]
    vpc_origin_endpoint_config: Endpoint,
    /// Every tag, with the provider's defaults.
    #[tf(computed, label)]
    tags_all: Tags,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// The version of its configuration.
    #[tf(computed, volatile)]
    etag: String,
    /// Its id.
    #[tf(computed)]
    id: String,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::VpcOriginEndpointConfig)]
struct Endpoint {
    /// The origin's name, unique in the account.
    #[tf(required)]
    name: String,
    /// The ARN of the load balancer or the instance.
    #[tf(required, check = parses(arn::check))]
    arn: String,
    /// Its port for HTTP.
    #[tf(required, check = range(1..=65_535))]
    http_port: i32,
    /// Its port for HTTPS.
    #[tf(required, check = range(1..=65_535))]
    https_port: i32,
    /// Which of the two CloudFront uses.
    #[tf(required, check = known(aws::OriginProtocolPolicy::values()))]
    origin_protocol_policy: String,
    /// The versions of TLS that CloudFront may use.
    #[tf(block)]
    origin_ssl_protocols: Protocols,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::OriginSslProtocols)]
struct Protocols {
    /// The versions.
    #[tf(required, check = known(aws::SslProtocol::values()))]
    items: BTreeSet<String>,
    /// How many there are.
    #[tf(required)]
    quantity: i32,
}

impl Resource for VpcOrigin {
    const SPEC: Spec = Spec::exact(Self::TYPE_NAME)
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(45);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = cx
            .cloudfront()
            .create_vpc_origin()
            .set_vpc_origin_endpoint_config(self.vpc_origin_endpoint_config.to_aws()?)
            .set_tags(tags::for_create(&self.tags_all)?);
        let send = || {
            request
                .clone()
                .send()
                .map_ok(|reply| reply.vpc_origin.map(|made| made.id))
        };
        let made = creation::create(self, send, cx).await?;
        self.id.clone_from(&made.id);
        cx.commit();
        made.retag(&self.tags_all, cx).await?;
        provisioning::until_ready::<Self>(&self.id, None, cx).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let (origin, etag) = get(&self.id, cx).await?;
        self.vpc_origin_endpoint_config = FromAws::from_aws(origin.vpc_origin_endpoint_config());
        self.tags_all = tags::read(&origin.arn, cx).await?;
        (self.arn, self.etag) = (origin.arn, etag);
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        let mut superseded = None;
        if cx.changed(Self::VPC_ORIGIN_ENDPOINT_CONFIG) {
            superseded = Some(cx.until_current(|| self.reconfigure(cx)).await?);
        }
        cx.commit();
        provisioning::until_ready::<Self>(&self.id, superseded.as_deref(), cx).await?;
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        provisioning::delete::<Self>(&self.id, cx).await
    }

    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: id.to_owned(),
            ..Self::default()
        })
    }
}

impl VpcOrigin {
    /// Gives the ETag that it replaced.
    async fn reconfigure(&self, cx: &Context) -> Result<String> {
        let current = provisioning::until_idle::<Self>(&self.id, cx).await?;
        let request = cx
            .cloudfront()
            .update_vpc_origin()
            .id(&self.id)
            .if_match(&current.etag)
            .set_vpc_origin_endpoint_config(self.vpc_origin_endpoint_config.to_aws()?);
        match cx.call(|| request.clone().send()).await {
            Err(error) if error.is("CannotUpdateEntityWhileInUse") => Err(error.advise(
                "Give it another name, and apply with -replace: a new origin is made, the \
                 distribution moves to it, and this one is deleted.",
            )),
            outcome => outcome.map(|_| current.etag),
        }
    }
}

impl Provisioned for VpcOrigin {
    const READY: &str = "Deployed";

    async fn probe(id: &str, cx: &Context) -> Result<Probe> {
        let (origin, etag) = get(id, cx).await?;
        let name = origin
            .vpc_origin_endpoint_config
            .map(|config| config.name)
            .unwrap_or_default();
        let remote = Remote {
            id: origin.id,
            name,
            arn: origin.arn,
            etag,
            ..Remote::default()
        };
        Ok(Probe {
            remote,
            status: origin.status,
            reason: None,
        })
    }
}

impl Deferrable for VpcOrigin {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_vpc_origin";
    const NOUN: &str = "VPC origin";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);

    fn key(&self) -> &str {
        &self.id
    }

    async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
        let current = Endpoint::from_aws(get(&marked.id, cx).await?.0.vpc_origin_endpoint_config());
        Ok(match current == self.vpc_origin_endpoint_config {
            true => Fit::Same,
            false => Fit::Impossible("A VPC origin cannot change while it is in use."),
        })
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_vpc_origins(),
            reply.vpc_origin_list.items
        )?;
        let remotes = listed.into_iter().map(|each| Remote {
            id: each.id,
            name: each.name,
            arn: each.arn,
            ..Remote::default()
        });
        Ok(remotes.collect())
    }

    async fn look(id: &str, cx: &Context) -> Result<Remote> {
        Ok(Self::probe(id, cx).await?.remote)
    }

    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let request = cx
            .cloudfront()
            .delete_vpc_origin()
            .id(&remote.id)
            .if_match(&remote.etag);
        cx.call(|| request.clone().send()).await.map(drop)
    }
}

impl Named for VpcOrigin {
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        creation::listed_as::<Self>(&self.vpc_origin_endpoint_config.name, cx).await
    }
}

/// With its ETag.
async fn get(id: &str, cx: &Context) -> Result<(aws::VpcOrigin, String)> {
    let reply = cx
        .call(|| cx.cloudfront().get_vpc_origin().id(id).send())
        .await?;
    let object = reply
        .vpc_origin
        .ok_or_else(|| Error::incomplete("the VPC origin"))?;
    Ok((object, reply.e_tag.unwrap_or_default()))
}
