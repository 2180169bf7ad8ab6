//! `aws_cloudfront_vpc_origin`.

use aws_sdk_cloudfront::types as aws;
use engine::arn;

use super::{tags, usage};
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;

const REPLACE: &str = "Give it another name, and apply with -replace: a new origin is made, the \
    distribution moves to it, and this one is deleted.";

/// A load balancer or an instance in a private subnet, made reachable as an origin.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct VpcOrigin {
    /// What CloudFront connects to, and how. It cannot change while a distribution uses the origin.
    #[tf(block)]
    vpc_origin_endpoint_config: Endpoint,
    #[tf(flatten)]
    stamp: TaggedStamp,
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

impl Versioned for VpcOrigin {
    type Held = aws::VpcOrigin;

    const SPEC: Spec = Spec::exact("aws_cloudfront_vpc_origin")
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(45);
    const NOUN: &str = "VPC origin";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);
    const ROLLOUT: Rollout = Rollout::Provisioned;
    const UNCHANGEABLE: Option<&str> = Some("A VPC origin cannot change while it is in use.");

    fn head(held: &Self::Held) -> Head {
        Head::of(held.id())
            .name(held.vpc_origin_endpoint_config().map(|it| it.name()))
            .arn(held.arn())
            .status(held.status())
    }

    calls! {
        get: get_vpc_origin.id -> vpc_origin;
        post: create_vpc_origin -> vpc_origin, |it|
            .set_vpc_origin_endpoint_config(it.vpc_origin_endpoint_config.to_aws()?)
            .set_tags(tags::for_create(&it.stamp.tags_all)?);
        remove: delete_vpc_origin.id;
    }

    /// Without those that other accounts share with this one.
    async fn list(cx: &Context) -> Result<Vec<Head>> {
        let request = cx.cloudfront().list_vpc_origins();
        let mut listed = list_all!(cx, request, reply.vpc_origin_list.items)?;
        if let Some(account) = &cx.session.account {
            listed.retain(|it| it.account_id().is_none_or(|owner| owner == account));
        }
        let head = |it: &aws::VpcOriginSummary| Head::of(it.id()).name(it.name()).arn(it.arn());
        Ok(listed.iter().map(head).collect())
    }

    async fn put(&self, current: &Version<Self>, cx: &Context) -> Result<Version<Self>> {
        let request = (cx.cloudfront().update_vpc_origin())
            .id(&current.head.id)
            .if_match(&current.etag)
            .set_vpc_origin_endpoint_config(self.vpc_origin_endpoint_config.to_aws()?);
        let reply = match cx.call(|| request.clone().send()).await {
            Err(error) if error.is_in_use() => return Err(error.advise(REPLACE)),
            reply => reply?,
        };
        current.successor(reply.vpc_origin, reply.e_tag)
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        self.vpc_origin_endpoint_config =
            FromAws::from_aws(held.object.vpc_origin_endpoint_config());
    }

    fn name(&self) -> String {
        self.vpc_origin_endpoint_config.name.clone()
    }

    /// Not an error, since core also plans an update on its way to a replacement.
    async fn plan(plan: &mut Plan<'_, '_, Self>, cx: &Context) -> Result {
        let field = Self::VPC_ORIGIN_ENDPOINT_CONFIG;
        if let Some(prior) = plan.prior().filter(|_| plan.changed(field)) {
            for user in usage::users_at_risk(&prior.key(), cx).await {
                let detail = format!(
                    "AWS refuses to change it in place while the distribution {user} uses it. {REPLACE}"
                );
                cx.report(
                    plan.config()
                        .get(field)
                        .warning("The VPC origin is in use", detail),
                );
            }
        }
        Ok(())
    }
}
