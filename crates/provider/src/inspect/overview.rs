//! What each distribution serves, and what waits to be deleted.

use aws_sdk_cloudfront::types::DistributionSummary;
use aws_sdk_lambda::types::FunctionConfiguration;
use engine::arn::Arn;
use engine::deferred::{Fate, Marked, Purpose, Sweep};
use futures_util::{StreamExt, stream};
use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::distributions::{self, Associations};
use super::reason;
use crate::services::cloudfront::function::Publication;
use crate::services::cloudfront::usage;
use crate::services::lambda::EDGE_REGION;
use crate::services::lambda::reference::{FunctionRef, LATEST};
use crate::services::prelude::*;
use crate::wire;

const PARALLEL_LOOKUPS: usize = 8;
const EVENTS: [&str; 4] = [
    "viewer-request",
    "origin-request",
    "origin-response",
    "viewer-response",
];

pub struct Overview {
    pub distributions: Vec<Distribution>,
    pub pending_deletes: Vec<Marked>,
    /// A sentence for each detail that could not be read.
    pub notes: Vec<String>,
}

/// This and its parts are the JSON of `awsedge status`, which scripts read. What could not be read is `None`.
#[derive(Serialize)]
pub struct Distribution {
    pub id: String,
    pub arn: String,
    pub domain_name: String,
    pub aliases: Vec<String>,
    pub comment: String,
    pub enabled: bool,
    pub staging: bool,
    pub status: String,
    pub last_modified: String,
    /// `None` for CloudFront's own.
    pub certificate: Option<Certificate>,
    pub behaviors: Vec<Behavior>,
}

#[derive(Serialize)]
pub struct Certificate {
    /// Its ARN in ACM, or its id in IAM.
    pub id: String,
    pub status: Option<String>,
    #[serde(serialize_with = "as_text")]
    pub expires_at: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct Behavior {
    pub path: String,
    pub functions: Vec<EdgeFunction>,
}

#[derive(Default, Serialize)]
pub struct EdgeFunction {
    pub event: String,
    #[serde(rename = "type")]
    pub kind: FunctionKind,
    pub name: String,
    pub arn: String,
    /// A number, or `LIVE`.
    pub version: String,
    pub newest_version: Option<String>,
    pub has_newer_version: Option<bool>,
    pub has_unpublished_code: Option<bool>,
    /// Of a CloudFront Function's rollout.
    pub status: Option<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub enum FunctionKind {
    #[default]
    #[serde(rename = "lambda")]
    Lambda,
    #[serde(rename = "cloudfront_function")]
    CloudFront,
}

/// What the distributions name, each read once.
struct Details {
    lambda: Lookups<Vec<FunctionConfiguration>>,
    cloudfront: Lookups<Publication>,
    certificates: Lookups<Certificate>,
}

struct Lookups<T>(BTreeMap<String, Result<T>>);

impl Overview {
    pub(crate) async fn read(name: Option<&str>, cx: &Context) -> Result<Self> {
        let mut listed = usage::summaries(cx).await?;
        if let Some(name) = name {
            let found = distributions::find(listed, name).ok_or_else(|| {
                let detail = format!(
                    "None in this account has the id, domain name or alias {name:?}. `awsedge status` lists them all."
                );
                Error::new("No such distribution", detail)
            });
            listed = vec![found?];
        }
        listed.sort_by(|one, other| one.id.cmp(&other.id));
        let sweep = Sweep {
            purpose: Purpose::DryRun,
            names: None,
        };
        let (details, mut swept) = tokio::join!(Details::of(&listed, cx), sweep.run(cx));
        // Nothing in AWS says which distribution let go of an object, so only what others hold is left out.
        swept.marked.retain(|each| match &each.fate {
            Fate::Held { distributions, .. } if name.is_some() && !distributions.is_empty() => {
                listed.iter().any(|it| distributions.contains(&it.id))
            }
            _ => true,
        });
        let unsearched = swept.problems.iter();
        let notes = (details.lambda.notes("versions of the Lambda function"))
            .chain(
                details
                    .cloudfront
                    .notes("stages of the CloudFront Function"),
            )
            .chain(details.certificates.notes("certificate"))
            .chain(unsearched.map(|it| format!("Could not search for pending deletes of {it}")));
        Ok(Self {
            notes: notes.collect(),
            distributions: listed.iter().map(|it| details.describe(it)).collect(),
            pending_deletes: swept.marked,
        })
    }
}

impl Details {
    async fn of(listed: &[DistributionSummary], cx: &Context) -> Self {
        let behaviors = Vec::from_iter(listed.iter().flat_map(distributions::associations));
        let lambda = behaviors.iter().flat_map(|it| &it.lambda);
        let cloudfront = behaviors.iter().flat_map(|it| &it.cloudfront);
        let certificates = listed.iter().filter_map(|it| {
            let arn = it.viewer_certificate()?.acm_certificate_arn()?;
            (!arn.is_empty()).then_some(arn)
        });
        let edge = &cx.in_region(EDGE_REGION);
        let (lambda, cloudfront, certificates) = tokio::join!(
            Lookups::of(
                lambda.map(|(_, arn)| FunctionRef::parse(arn).name),
                |name| { distributions::versions(name, edge) }
            ),
            Lookups::of(cloudfront.map(|(_, arn)| last_part(arn)), |name| {
                Publication::of(name, cx)
            }),
            Lookups::of(certificates, |arn| certificate(arn, cx)),
        );
        Self {
            lambda,
            cloudfront,
            certificates,
        }
    }

    fn describe(&self, summary: &DistributionSummary) -> Distribution {
        let aliases = summary.aliases().into_iter().flat_map(|all| all.items());
        let mut aliases = Vec::from_iter(aliases.cloned());
        aliases.sort();
        let viewers = summary.viewer_certificate().into_iter();
        let ids = viewers.flat_map(|it| [it.acm_certificate_arn(), it.iam_certificate_id()]);
        let certificate = ids.flatten().find(|id| !id.is_empty()).map(|id| {
            let known = self.certificates.get(id);
            Certificate {
                id: id.to_owned(),
                status: known.and_then(|it| it.status.clone()),
                expires_at: known.and_then(|it| it.expires_at),
            }
        });
        let behaviors = distributions::associations(summary);
        Distribution {
            id: summary.id.clone(),
            arn: summary.arn.clone(),
            domain_name: summary.domain_name.clone(),
            aliases,
            comment: summary.comment.clone(),
            enabled: summary.enabled,
            staging: summary.staging,
            status: summary.status.clone(),
            last_modified: wire::timestamp(Some(&summary.last_modified_time)),
            certificate,
            behaviors: behaviors.iter().map(|it| self.behavior(it)).collect(),
        }
    }

    fn behavior(&self, associations: &Associations) -> Behavior {
        let lambda = associations.lambda.iter();
        let cloudfront = associations.cloudfront.iter();
        let mut functions = Vec::from_iter(
            (lambda.map(|(event, arn)| self.lambda_function(event, arn)))
                .chain(cloudfront.map(|(event, arn)| self.cloudfront_function(event, arn))),
        );
        functions.sort_by_key(|it| EVENTS.iter().position(|event| *event == it.event));
        Behavior {
            path: associations.path.to_owned(),
            functions,
        }
    }

    fn lambda_function(&self, event: &str, arn: &str) -> EdgeFunction {
        let function = FunctionRef::parse(arn);
        let version = function.qualifier.unwrap_or_default();
        let versions = self
            .lambda
            .get(function.name)
            .map_or(&[][..], Vec::as_slice);
        let numbered = versions.iter();
        let numbered = numbered.filter_map(|it| Some((it.version()?.parse::<u64>().ok()?, it)));
        let newest = numbered.max_by_key(|(number, _)| *number);
        let latest = versions.iter().find(|it| it.version() == Some(LATEST));
        EdgeFunction {
            event: event.to_owned(),
            name: function.name.to_owned(),
            arn: arn.to_owned(),
            version: version.to_owned(),
            newest_version: newest.map(|(number, _)| number.to_string()),
            has_newer_version: (newest.zip(version.parse::<u64>().ok()))
                .map(|((newest, _), running)| newest > running),
            has_unpublished_code: (newest.zip(latest))
                .map(|((_, newest), latest)| newest.code_sha256 != latest.code_sha256),
            ..EdgeFunction::default()
        }
    }

    fn cloudfront_function(&self, event: &str, arn: &str) -> EdgeFunction {
        let publication = self.cloudfront.get(last_part(arn));
        EdgeFunction {
            event: event.to_owned(),
            kind: FunctionKind::CloudFront,
            name: last_part(arn).to_owned(),
            arn: arn.to_owned(),
            version: "LIVE".to_owned(),
            has_unpublished_code: publication.map(|it| it.has_newer_draft),
            status: publication.map(|it| it.status.clone()),
            ..EdgeFunction::default()
        }
    }
}

impl<T> Lookups<T> {
    async fn of<'a, F: Future<Output = Result<T>>>(
        names: impl Iterator<Item = &'a str>,
        read: impl Fn(&'a str) -> F,
    ) -> Self {
        let read = &read;
        let lookups = stream::iter(BTreeSet::from_iter(names))
            .map(|name| async move { (name.to_owned(), read(name).await) });
        Self(lookups.buffer_unordered(PARALLEL_LOOKUPS).collect().await)
    }

    fn get(&self, name: &str) -> Option<&T> {
        self.0.get(name)?.as_ref().ok()
    }

    fn notes(&self, what: &'static str) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(move |(name, result)| {
            let why = reason(result.as_ref().err()?);
            Some(format!("Could not read the {what} {name}: {why}."))
        })
    }
}

async fn certificate(arn: &str, cx: &Context) -> Result<Certificate> {
    let cx = &cx.in_region(Arn::parse(arn).map_or(EDGE_REGION, |arn| arn.region));
    let request = cx.acm().describe_certificate().certificate_arn(arn);
    let described = cx.call(|| request.clone().send()).await?.certificate;
    let described = described.ok_or_else(|| Error::incomplete("the certificate"))?;
    Ok(Certificate {
        id: arn.to_owned(),
        status: FromAws::from_aws(described.status()),
        expires_at: (described.not_after).and_then(|it| Timestamp::from_second(it.secs()).ok()),
    })
}

fn last_part(arn: &str) -> &str {
    Arn::parse(arn).map_or(arn, |arn| arn.name())
}

fn as_text<S: Serializer>(time: &Option<Timestamp>, serializer: S) -> Result<S::Ok, S::Error> {
    time.map(|time| time.to_string()).serialize(serializer)
}
