//! `aws_cloudfront_connection_group`, and its data source.

use aws_sdk_cloudfront::types as aws;
use engine::{deferred, log};

use super::anycast_ip_list::AnycastIpList;
use super::{tags, tenant};
use crate::services::cloudfront::versioned::*;
use crate::services::prelude::*;
use crate::wire::timestamp;

/// The endpoint through which viewers reach the tenants of multi-tenant distributions. While a
/// tenant uses it, its delete is deferred and it stays enabled.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct ConnectionGroup {
    /// A name that no other connection group in the account has.
    #[tf(required, replace)]
    name: String,
    /// Whether it answers viewers.
    #[tf(optional, computed, default = true)]
    enabled: bool,
    /// Whether it answers on IPv6.
    #[tf(optional, computed, default = false)]
    ipv6_enabled: bool,
    /// The Anycast IP list that it answers on.
    #[tf(optional)]
    anycast_ip_list_id: Option<String>,
    /// Whether an apply waits until the change is deployed.
    #[tf(optional, computed, default = true, local)]
    wait_for_deployment: bool,
    /// All its tags, the provider's defaults among them.
    #[tf(computed, label)]
    tags_all: Tags,
    /// Its id.
    #[tf(computed)]
    id: String,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// The name that tenants' domains point at.
    #[tf(computed)]
    routing_endpoint: String,
    /// Whether tenants that name no connection group get this one.
    #[tf(computed)]
    is_default: bool,
    /// The version of its settings.
    #[tf(computed, volatile)]
    etag: String,
    /// `InProgress` or `Deployed`.
    #[tf(computed, volatile)]
    status: String,
    /// When it last changed.
    #[tf(computed, volatile)]
    last_modified_time: String,
}

/// A connection group that exists already, by its `id` or its `routing_endpoint`.
#[derive(Block, Default)]
pub struct ConnectionGroupLookup {
    /// Its id, name or ARN.
    #[tf(optional, computed, conflicts(routing_endpoint))]
    id: String,
    /// The name that tenants' domains point at.
    #[tf(optional, computed)]
    routing_endpoint: String,
    #[tf(
        flatten,
        computed,
        except(id, routing_endpoint, tags_all, wait_for_deployment)
    )]
    group: ConnectionGroup,
    /// Its tags.
    #[tf(computed)]
    tags: Tags,
}

/// The group that AWS made for tenants that name none, if it has.
pub async fn default_id(cx: &Context) -> Result<Option<String>> {
    let mut groups = summaries(cx).await?.into_iter();
    let default = groups.find(|group| group.is_default == Some(true));
    Ok(default.map(|group| group.id))
}

/// For a tenant that has just left this group. A sweep cannot wait for the disabling, so this does.
pub async fn finish_deleting(id: &str, cx: &Context) {
    let finish = async {
        let marked = deferred::marked_by_run::<AsResource<ConnectionGroup>>(cx);
        if marked.iter().any(|marked| marked == id) && tenants(id, cx).await?.is_empty() {
            disable_and_wait(id, cx).await?;
            deferred::finish(cx).await;
        }
        Ok::<_, Error>(())
    };
    if let Err(error) = finish.await {
        log::info(format_args!("the connection group {id} stays: {error}"));
    }
}

impl Versioned for ConnectionGroup {
    type Held = aws::ConnectionGroup;

    const SPEC: Spec = Spec::exact("aws_cloudfront_connection_group")
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(90);
    const NOUN: &str = "connection group";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);
    const ROLLOUT: Rollout = Rollout::Deployed;
    const GETS_BY_NAME: bool = true;

    fn head(held: &Self::Held) -> Head {
        Head::of(held.id())
            .name(held.name())
            .arn(held.arn())
            .status(held.status())
            .modified(held.last_modified_time)
    }

    calls! {
        get: get_connection_group.identifier -> connection_group;
        post: create_connection_group -> connection_group, |it|
            .name(&it.name)
            .enabled(it.enabled)
            .ipv6_enabled(it.ipv6_enabled)
            .set_anycast_ip_list_id(it.anycast_ip_list_id.clone())
            .set_tags(tags::for_create(&it.tags_all)?);
    }

    async fn list(cx: &Context) -> Result<Vec<Head>> {
        let head =
            |it: &aws::ConnectionGroupSummary| Head::of(it.id()).name(it.name()).arn(it.arn());
        Ok(summaries(cx).await?.iter().map(head).collect())
    }

    async fn put(&self, current: &Version<Self>, cx: &Context) -> Result<Version<Self>> {
        // AWS keeps what is left out, so only an empty id clears the list.
        let cleared = current.object.anycast_ip_list_id().map(|_| String::new());
        let request = (cx.cloudfront().update_connection_group())
            .id(&current.head.id)
            .if_match(&current.etag)
            .enabled(self.enabled)
            .ipv6_enabled(self.ipv6_enabled)
            .set_anycast_ip_list_id(self.anycast_ip_list_id.clone().or(cleared));
        let reply = cx.call(|| request.clone().send()).await?;
        current.successor(reply.connection_group, reply.e_tag)
    }

    /// AWS may refuse until the disabling is deployed, which leaves the delete to the next sweep.
    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let mut current = Self::get(&remote.id, cx).await?;
        // A group that was revived meanwhile has another ETag, and so is left alone.
        current.etag.clone_from(&remote.etag);
        let request = cx.cloudfront().delete_connection_group().id(&remote.id);
        let request = request.if_match(disable(current, cx).await?.etag);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    fn absorb(&mut self, version: &Version<Self>, _: &Context) {
        let held = &version.object;
        self.enabled = held.enabled.unwrap_or_default();
        self.ipv6_enabled = held.ipv6_enabled.unwrap_or_default();
        self.anycast_ip_list_id = held.anycast_ip_list_id.clone();
        self.routing_endpoint = FromAws::from_aws(held.routing_endpoint());
        self.is_default = held.is_default.unwrap_or_default();
        self.last_modified_time = timestamp(held.last_modified_time());
    }

    async fn delete(&self, cx: &Context) -> Result {
        let id = &self.id;
        match tenant::ids_if_allowed(filter(id), cx).await? {
            Some(tenants) => {
                if tenants.is_empty() {
                    disable_and_wait(id, cx).await?;
                }
                deferred::delete::<AsResource<Self>>(id, cx).await?;
            }
            // As the official provider does, which never asks.
            None => delete_once_disabled(id, || disable_and_wait(id, cx), cx).await?,
        }
        if self.anycast_ip_list_id.is_some() {
            deferred::finish(cx).await;
        }
        Ok(())
    }

    fn holds(&self) -> BTreeSet<Key> {
        BTreeSet::from_iter(self.anycast_ip_list_id.iter().map(key_of::<AnycastIpList>))
    }

    async fn users(remote: &Remote, cx: &Context) -> Result<Vec<String>> {
        tenants(&remote.id, cx).await
    }

    /// AWS would let it be disabled, which takes its tenants offline.
    async fn is_needed(remote: &Remote, cx: &Context) -> Result<bool> {
        Ok(!tenants(&remote.id, cx).await?.is_empty())
    }
}

impl DataSource for ConnectionGroupLookup {
    const SPEC: Spec = Spec::exact("aws_cloudfront_connection_group");

    async fn read(&mut self, cx: &Context) -> Result {
        let found = match (self.id.as_str(), self.routing_endpoint.as_str()) {
            ("", "") => {
                let detail = "Set either id or routing_endpoint.";
                return Err(Error::new("No connection group is named", detail));
            }
            ("", endpoint) => {
                let request = cx.cloudfront().get_connection_group_by_routing_endpoint();
                let send = || request.clone().routing_endpoint(endpoint).send();
                let reply = cx.call(send).await?;
                Version::new(reply.connection_group, reply.e_tag)?
            }
            (id, _) => ConnectionGroup::get(id, cx).await?,
        };
        self.group = found.typed(cx);
        self.id.clone_from(&self.group.id);
        self.routing_endpoint = self.group.routing_endpoint.clone();
        self.tags = tags::read(&self.group.arn, cx).await?;
        Ok(())
    }
}

/// Until AWS would delete it.
async fn disable_and_wait(id: &str, cx: &Context) -> Result<Version<ConnectionGroup>> {
    let attempt = || async { disable(Version::current(id, cx).await?, cx).await };
    cx.until_current(attempt).await?.live(cx).await
}

async fn disable(
    current: Version<ConnectionGroup>,
    cx: &Context,
) -> Result<Version<ConnectionGroup>> {
    let mut group = current.typed(cx);
    match std::mem::take(&mut group.enabled) {
        true => group.put(&current, cx).await,
        false => Ok(current),
    }
}

async fn tenants(id: &str, cx: &Context) -> Result<Vec<String>> {
    tenant::ids(filter(id), cx).await
}

fn filter(id: &str) -> aws::DistributionTenantAssociationFilter {
    let filter = aws::DistributionTenantAssociationFilter::builder();
    filter.connection_group_id(id).build()
}

async fn summaries(cx: &Context) -> Result<Vec<aws::ConnectionGroupSummary>> {
    list_all!(
        cx,
        cx.cloudfront().list_connection_groups(),
        reply.connection_groups
    )
}
