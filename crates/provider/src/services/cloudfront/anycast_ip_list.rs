//! `aws_cloudfront_anycast_ip_list`.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::{Deferrable, Remote};
use futures_util::TryFutureExt;

use super::creation::{self, Named};
use super::listing::list_all;
use super::provisioning::{self, Probe, Provisioned};
use super::tags;
use crate::services::prelude::*;

/// Fixed IP addresses for distributions to be reached at.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct AnycastIpList {
    /// Its name, unique in the account.
    #[tf(required, replace, check = length(1..=64))]
    name: String,
    /// How many addresses to take. CloudFront offers 3 or 21.
    #[tf(required, replace)]
    ip_count: i32,
    /// The addresses.
    #[tf(computed)]
    anycast_ips: Vec<String>,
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

impl Resource for AnycastIpList {
    const SPEC: Spec = Spec::exact(Self::TYPE_NAME)
        .timeouts(&[Phase::Create])
        .minutes(45);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = cx
            .cloudfront()
            .create_anycast_ip_list()
            .name(&self.name)
            .ip_count(self.ip_count)
            .set_tags(tags::for_create(&self.tags_all)?);
        let send = || {
            request
                .clone()
                .send()
                .map_ok(|reply| reply.anycast_ip_list.map(|made| made.id))
        };
        let made = creation::create(self, send, cx).await?;
        self.id.clone_from(&made.id);
        cx.commit();
        made.retag(&self.tags_all, cx).await?;
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let (list, etag) = get(&self.id, cx).await?;
        *self = Self {
            tags_all: tags::read(&list.arn, cx).await?,
            name: list.name,
            ip_count: list.ip_count,
            anycast_ips: list.anycast_ips,
            arn: list.arn,
            id: list.id,
            etag,
        };
        Ok(())
    }

    /// Every argument replaces it, so an update only resumes the wait.
    async fn update(&mut self, _prior: &Self, _cx: &Context) -> Result<Written> {
        Ok(Written::Sent)
    }

    async fn wait(&mut self, cx: &Context) -> Result {
        provisioning::until_ready::<Self>(&self.id, None, cx).await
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

impl Provisioned for AnycastIpList {
    const READY: &str = "Deployed";

    async fn probe(id: &str, cx: &Context) -> Result<Probe> {
        let (list, etag) = get(id, cx).await?;
        let remote = Remote {
            id: list.id,
            name: list.name,
            arn: list.arn,
            etag,
            ..Remote::default()
        };
        Ok(Probe {
            remote,
            status: list.status,
            reason: None,
        })
    }
}

impl Deferrable for AnycastIpList {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_anycast_ip_list";
    const NOUN: &str = "Anycast IP list";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);

    fn key(&self) -> &str {
        &self.id
    }

    async fn fit(&self, marked: &Remote, cx: &Context) -> Result<Fit> {
        Ok(
            match get(&marked.id, cx).await?.0.ip_count == self.ip_count {
                true => Fit::Same,
                false => Fit::Impossible("The number of its addresses cannot change."),
            },
        )
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_anycast_ip_lists(),
            reply.anycast_ip_lists.items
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
            .delete_anycast_ip_list()
            .id(&remote.id)
            .if_match(&remote.etag);
        cx.call(|| request.clone().send()).await.map(drop)
    }
}

impl Named for AnycastIpList {
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        creation::listed_as::<Self>(&self.name, cx).await
    }
}

/// With its ETag.
async fn get(id: &str, cx: &Context) -> Result<(aws::AnycastIpList, String)> {
    let reply = cx
        .call(|| cx.cloudfront().get_anycast_ip_list().id(id).send())
        .await?;
    let object = reply
        .anycast_ip_list
        .ok_or_else(|| Error::incomplete("the Anycast IP list"))?;
    Ok((object, reply.e_tag.unwrap_or_default()))
}
