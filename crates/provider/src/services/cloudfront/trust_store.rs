//! `aws_cloudfront_trust_store`.

use aws_sdk_cloudfront::types as aws;
use engine::deferred::{Deferrable, Remote};
use futures_util::TryFutureExt;

use super::creation::{self, Named};
use super::listing::list_all;
use super::provisioning::{self, Probe, Provisioned};
use super::tags;
use crate::services::prelude::*;

/// The authorities whose client certificates a distribution accepts.
#[derive(Block, Default, Clone, Debug, PartialEq)]
pub struct TrustStore {
    /// Its name, unique in the account.
    #[tf(required, replace)]
    name: String,
    /// Where the certificates are read from. CloudFront does not tell this back, so an import lacks it.
    #[tf(block)]
    ca_certificates_bundle_source: Option<Source>,
    /// How many certificates it holds.
    #[tf(computed, volatile)]
    number_of_ca_certificates: i32,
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

#[derive(Block, Default, Clone, Debug, PartialEq)]
struct Source {
    /// An S3 object that holds them in PEM.
    #[tf(block)]
    ca_certificates_bundle_s3_location: Location,
}

#[derive(Block, Wire, Default, Clone, Debug, PartialEq)]
#[wire(aws::CaCertificatesBundleS3Location)]
struct Location {
    /// The bucket's name.
    #[tf(required)]
    bucket: String,
    /// The object's key.
    #[tf(required)]
    key: String,
    /// The bucket's region.
    #[tf(required)]
    region: String,
    /// The object's version. A new one has CloudFront read the certificates again.
    #[tf(optional)]
    version: Option<String>,
}

impl Resource for TrustStore {
    const SPEC: Spec = Spec::exact(Self::TYPE_NAME)
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(30);
    const DEFERRAL: Option<Kind> = Some(Kind::of::<Self>());

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        let request = cx
            .cloudfront()
            .create_trust_store()
            .name(&self.name)
            .ca_certificates_bundle_source(self.source()?)
            .set_tags(tags::for_create(&self.tags_all)?);
        let send = || request.clone().send().map_ok(|reply| reply.trust_store?.id);
        let made = creation::create(self, send, cx).await?;
        self.id.clone_from(&made.id);
        cx.commit();
        made.retag(&self.tags_all, cx).await?;
        match made.revived {
            Some(_) => self.reload(cx).await?,
            None => provisioning::until_ready::<Self>(&self.id, None, cx).await?,
        }
        Ok(Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let (store, etag) = get(&self.id, cx).await?;
        self.id = store.id.unwrap_or_default();
        self.name = store.name.unwrap_or_default();
        self.arn = store.arn.unwrap_or_default();
        self.number_of_ca_certificates = store.number_of_ca_certificates.unwrap_or_default();
        self.etag = etag;
        self.tags_all = tags::read(&self.arn, cx).await?;
        Ok(())
    }

    async fn update(&mut self, _prior: &Self, cx: &Context) -> Result<Written> {
        self.reload(cx).await?;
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

impl TrustStore {
    fn source(&self) -> Result<aws::CaCertificatesBundleSource> {
        let location = self
            .ca_certificates_bundle_source
            .as_ref()
            .map(|source| source.ca_certificates_bundle_s3_location.clone());
        let location = location.to_aws()?.ok_or_else(|| {
            Error::new(
                "No certificates",
                "Add the block ca_certificates_bundle_source.",
            )
        })?;
        Ok(aws::CaCertificatesBundleSource::CaCertificatesBundleS3Location(location))
    }

    async fn reload(&self, cx: &Context) -> Result {
        let attempt = || async {
            let current = provisioning::until_idle::<Self>(&self.id, cx).await?;
            let request = cx
                .cloudfront()
                .update_trust_store()
                .id(&self.id)
                .if_match(&current.etag)
                .ca_certificates_bundle_source(self.source()?);
            cx.call(|| request.clone().send())
                .await
                .map(|_| current.etag)
        };
        let superseded = cx.until_current(attempt).await?;
        cx.commit();
        provisioning::until_ready::<Self>(&self.id, Some(&superseded), cx).await
    }
}

impl Provisioned for TrustStore {
    const READY: &str = "active";

    async fn probe(id: &str, cx: &Context) -> Result<Probe> {
        let (store, etag) = get(id, cx).await?;
        let status = String::from_aws(store.status());
        let [id, name, arn] = [store.id, store.name, store.arn].map(Option::unwrap_or_default);
        let remote = Remote {
            id,
            name,
            arn,
            etag,
            ..Remote::default()
        };
        Ok(Probe {
            remote,
            status,
            reason: store.reason,
        })
    }
}

impl Deferrable for TrustStore {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_cloudfront_trust_store";
    const NOUN: &str = "trust store";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);

    fn key(&self) -> &str {
        &self.id
    }

    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let listed = list_all!(
            cx,
            cx.cloudfront().list_trust_stores(),
            reply.trust_store_list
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
            .delete_trust_store()
            .id(&remote.id)
            .if_match(&remote.etag);
        cx.call(|| request.clone().send()).await.map(drop)
    }
}

impl Named for TrustStore {
    async fn namesake(&self, cx: &Context) -> Result<Option<Remote>> {
        creation::listed_as::<Self>(&self.name, cx).await
    }
}

/// With its ETag.
async fn get(id: &str, cx: &Context) -> Result<(aws::TrustStore, String)> {
    let reply = cx
        .call(|| cx.cloudfront().get_trust_store().identifier(id).send())
        .await?;
    let object = reply
        .trust_store
        .ok_or_else(|| Error::incomplete("the trust store"))?;
    Ok((object, reply.e_tag.unwrap_or_default()))
}
