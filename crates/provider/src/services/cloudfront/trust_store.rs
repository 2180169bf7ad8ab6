//! `aws_cloudfront_trust_store`.

use aws_sdk_cloudfront::types as aws;

use super::tags;
use crate::services::cloudfront::versioned::*;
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
    #[tf(flatten)]
    stamp: TaggedStamp,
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

impl Versioned for TrustStore {
    type Held = aws::TrustStore;

    const SPEC: Spec = Spec::exact("aws_cloudfront_trust_store")
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(30);
    const NOUN: &str = "trust store";
    const MARKING: Marking = Marking::Tag(&tags::MARKS);
    const ROLLOUT: Rollout = Rollout::Provisioned;

    fn head(held: &Self::Held) -> Head {
        Head::of(held.id())
            .name(held.name())
            .arn(held.arn())
            .status(held.status().map(|it| it.as_str()))
            .reason(held.reason())
    }

    calls! {
        list: list_trust_stores -> trust_store_list,
            |it| Head::of(it.id()).name(it.name()).arn(it.arn());
        get: get_trust_store.identifier -> trust_store;
        post: create_trust_store -> trust_store, |it|
            .name(&it.name)
            .ca_certificates_bundle_source(it.source()?)
            .set_tags(tags::for_create(&it.stamp.tags_all)?);
        put: update_trust_store.id -> trust_store, |it|
            .ca_certificates_bundle_source(it.source()?);
        remove: delete_trust_store.id;
    }

    fn absorb(&mut self, held: &Version<Self>, _: &Context) {
        self.number_of_ca_certificates = held.object.number_of_ca_certificates.unwrap_or_default();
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
}
