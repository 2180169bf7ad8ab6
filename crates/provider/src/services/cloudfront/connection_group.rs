//! `aws_cloudfront_connection_group`, and its data source.

use aws_sdk_cloudfront::operation::update_connection_group::builders::UpdateConnectionGroupFluentBuilder as Update;
use aws_sdk_cloudfront::types as aws;
use aws_smithy_types::DateTime;
use engine::deferred::{self, Deferrable, Remote};
use engine::log;
use futures_util::TryFutureExt;

use super::creation::{self, Named};
use super::deployment::{Deployable, Version};
use super::listing::list_all;
use super::{tags, tenant};
use crate::services::prelude::*;
use crate::wire::timestamp;

type Snapshot = Version<aws::ConnectionGroup>;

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
    let marked = deferred::marked_by_run::<ConnectionGroup>(cx);
    if marked.iter().any(|marked| marked == id) {
        match disable_if_vacant(id, cx).await {
            Ok(()) => deferred::finish(cx).await,
            Err(error) => log::info(format_args!("the connection group {id} stays: {error}")),
        }
    }
}

impl Resource for ConnectionGroup {
    const SPEC: Spec = Spec::exact(Self::TYPE_NAME)
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(90);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = (cx.cloudfront().create_connection_group())
            .name(&self.name)
            .enabled(self.enabled)
            .ipv6_enabled(self.ipv6_enabled)
            .set_anycast_ip_list_id(self.anycast_ip_list_id.clone())
            .set_tags(tags::for_create(&self.tags_all)?);
        let send = || {
            request
                .clone()
                .send()
                .map_ok(|reply| reply.connection_group?.id)
        };
        let made = creation::create(self, send, cx).await?;
        self.id.clone_from(&made.id);
        cx.commit();
        let written = match made.revived {
            Some(_) => self.send_update(cx).await?,
            None => Snapshot::current(&self.id, cx).await?,
        };
        made.retag(&self.tags_all, cx).await?;
        self.go_live(written, cx).await
    }

    async fn read(&mut self, cx: &Context) -> Result {
        self.absorb(&aws::ConnectionGroup::get(&self.id, cx).await?);
        self.tags_all = tags::read(&self.arn, cx).await?;
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        let moves = cx.changed(Self::ANYCAST_IP_LIST_ID);
        let written = if moves || cx.changed(Self::ENABLED) || cx.changed(Self::IPV6_ENABLED) {
            self.send_update(cx).await?
        } else {
            Snapshot::current(&self.id, cx).await?
        };
        let live = self.go_live(written, cx).await?;
        if self.wait_for_deployment && moves && prior.anycast_ip_list_id.is_some() {
            deferred::finish(cx).await;
        }
        Ok(live)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        tags::change(&self.arn, change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        disable_if_vacant(&self.id, cx).await?;
        deferred::delete::<Self>(&self.id, cx).await?;
        if self.anycast_ip_list_id.is_some() {
            deferred::finish(cx).await;
        }
        Ok(())
    }

    /// AWS also finds a connection group by its name or ARN.
    fn import(id: &str) -> Result<Self> {
        Ok(Self {
            id: id.to_owned(),
            ..Self::default()
        })
    }
}

impl Named for ConnectionGroup {
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        Self::look(&self.name, cx).await.found()
    }
}

impl Deferrable for ConnectionGroup {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_connection_group";
    const NOUN: &str = "connection group";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);

    fn key(&self) -> &str {
        &self.id
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let groups = summaries(cx).await?.into_iter();
        let remote = |group: aws::ConnectionGroupSummary| Remote {
            id: group.id,
            name: group.name,
            arn: group.arn,
            ..Remote::default()
        };
        Ok(groups.map(remote).collect())
    }

    async fn look(id: &str, cx: &Context) -> Result<Remote> {
        let mut group = Self::default();
        group.absorb(&aws::ConnectionGroup::get(id, cx).await?);
        Ok(Remote {
            id: group.id,
            name: group.name,
            arn: group.arn,
            etag: group.etag,
            ..Remote::default()
        })
    }

    /// AWS may refuse until the disabling is deployed, which leaves the delete to the next sweep.
    async fn remove(remote: &Remote, cx: &Context) -> Result {
        let mut current = aws::ConnectionGroup::get(&remote.id, cx).await?;
        // A group that was revived meanwhile has another ETag, and so is left alone.
        current.etag.clone_from(&remote.etag);
        let request = cx.cloudfront().delete_connection_group().id(&remote.id);
        let request = request.if_match(disable(current, cx).await?.etag);
        cx.call(|| request.clone().send()).await.map(drop)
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
            (id, _) => aws::ConnectionGroup::get(id, cx).await?,
        };
        self.group.absorb(&found);
        self.id.clone_from(&self.group.id);
        self.routing_endpoint = self.group.routing_endpoint.clone();
        let all = tags::read(&self.group.arn, cx).await?;
        self.tags = all;
        Ok(())
    }
}

impl Deployable for aws::ConnectionGroup {
    const NOUN: &str = "connection group";

    async fn get(id: &str, cx: &Context) -> Result<Snapshot> {
        let request = cx.cloudfront().get_connection_group().identifier(id);
        let reply = cx.call(|| request.clone().send()).await?;
        Version::new(reply.connection_group, reply.e_tag)
    }

    fn id(&self) -> &str {
        self.id.as_deref().unwrap_or_default()
    }

    fn status(&self) -> &str {
        self.status.as_deref().unwrap_or_default()
    }

    fn modified(&self) -> Option<DateTime> {
        self.last_modified_time
    }
}

impl ConnectionGroup {
    async fn send_update(&self, cx: &Context) -> Result<Snapshot> {
        let attempt = || async {
            let current = Snapshot::current(&self.id, cx).await?;
            // AWS keeps what is left out, so only an empty id clears the list.
            let cleared = current.object.anycast_ip_list_id().map(|_| String::new());
            let request = (cx.cloudfront().update_connection_group())
                .enabled(self.enabled)
                .ipv6_enabled(self.ipv6_enabled)
                .set_anycast_ip_list_id(self.anycast_ip_list_id.clone().or(cleared));
            send(&current, request, cx).await
        };
        cx.until_current(attempt).await
    }

    async fn go_live(&mut self, written: Snapshot, cx: &Context) -> Result<Written> {
        self.absorb(&written);
        cx.commit();
        if self.wait_for_deployment {
            self.absorb(&written.deployed(cx).await?);
        }
        Ok(Written::Shown)
    }

    fn absorb(&mut self, snapshot: &Snapshot) {
        let held = &snapshot.object;
        self.id = FromAws::from_aws(held.id.as_ref());
        self.arn = FromAws::from_aws(held.arn());
        self.name = FromAws::from_aws(held.name());
        self.enabled = held.enabled.unwrap_or_default();
        self.ipv6_enabled = held.ipv6_enabled.unwrap_or_default();
        self.anycast_ip_list_id = held.anycast_ip_list_id.clone();
        self.routing_endpoint = FromAws::from_aws(held.routing_endpoint());
        self.is_default = held.is_default.unwrap_or_default();
        self.status = FromAws::from_aws(held.status.as_ref());
        self.last_modified_time = timestamp(held.last_modified_time());
        self.etag.clone_from(&snapshot.etag);
    }
}

/// Disables a group that no tenant uses, and waits until AWS would delete it.
async fn disable_if_vacant(id: &str, cx: &Context) -> Result {
    if tenants(id, cx).await?.is_empty() {
        let attempt = || async { disable(Snapshot::current(id, cx).await?, cx).await };
        cx.until_current(attempt).await?.deployed(cx).await?;
    }
    Ok(())
}

async fn disable(current: Snapshot, cx: &Context) -> Result<Snapshot> {
    if current.object.enabled == Some(false) {
        return Ok(current);
    }
    let request = cx.cloudfront().update_connection_group().enabled(false);
    send(&current, request, cx).await
}

async fn send(current: &Snapshot, update: Update, cx: &Context) -> Result<Snapshot> {
    let update = update.set_id(current.object.id.clone());
    let send = || update.clone().if_match(&current.etag).send();
    let reply = cx.call(send).await?;
    current.successor(reply.connection_group, reply.e_tag)
}

async fn tenants(id: &str, cx: &Context) -> Result<Vec<String>> {
    let filter = aws::DistributionTenantAssociationFilter::builder().connection_group_id(id);
    tenant::ids(filter.build(), cx).await
}

async fn summaries(cx: &Context) -> Result<Vec<aws::ConnectionGroupSummary>> {
    list_all!(
        cx,
        cx.cloudfront().list_connection_groups(),
        reply.connection_groups
    )
}
