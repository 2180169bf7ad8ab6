//! The data source `aws_acm_certificate`.

use std::time::Duration;

use aws_sdk_acm::types as aws;
use engine::mark::Mark;
use tokio::time::Instant;

use super::api::ACM_POLLS;
use super::remote;
use crate::services::prelude::*;

/// How long to look again for a certificate that another run may have made just now.
const LISTING_LAG: Duration = Duration::from_secs(3);

/// Looks up a certificate by its domain name or its tags. One that is marked for deletion counts only if no other matches.
#[derive(Block, Default)]
pub struct CertificateLookup {
    /// Its first name. Its other names do not count.
    #[tf(optional, computed)]
    domain: String,
    /// Tags that it must have. Without this, all its tags.
    #[tf(optional, computed)]
    tags: Tags,
    /// The statuses that it may have. The default is `ISSUED`.
    #[tf(optional, check = known(aws::CertificateStatus::values()))]
    statuses: Vec<String>,
    /// The types that it may have.
    #[tf(optional, check = known(aws::CertificateType::values()))]
    types: Vec<String>,
    /// The keys that it may have. The default is `RSA_1024` and `RSA_2048`.
    #[tf(optional, check = known(aws::KeyAlgorithm::values()))]
    key_types: BTreeSet<String>,
    /// Whether to take the newest of several, an issued one before any other. Without it, several are an error.
    #[tf(optional, default = false)]
    most_recent: bool,
    /// Its ARN.
    #[tf(computed)]
    arn: String,
    /// Its status.
    #[tf(computed)]
    status: String,
    /// The certificate as PEM, once it is issued.
    #[tf(computed)]
    certificate: String,
    /// The authorities above it, as PEM.
    #[tf(computed)]
    certificate_chain: String,
    /// Its ARN.
    #[tf(optional, computed)]
    id: String,
}

struct Match {
    arn: String,
    summary: aws::CertificateSummary,
    tags: Tags,
}

impl DataSource for CertificateLookup {
    const SPEC: Spec = Spec::legacy("aws_acm_certificate").regional();

    fn check(config: &View<Self>, report: &Report) {
        let domain = config.get(Self::DOMAIN);
        if domain.is_unset() && config.get(Self::TAGS).is_unset() {
            report.add(domain.error("Missing argument", "Set domain, tags or both."));
        }
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let lag = match cx.session.run.notes.all(&remote::MADE).is_empty() {
            true => LISTING_LAG,
            false => remote::LONGEST_UNSEEN,
        };
        let poll = || async {
            let matches = self.matches(cx).await?;
            Ok(match self.choose(matches)? {
                Some(found) => Status::Done(found),
                None => Status::waiting("not listed"),
            })
        };
        let found = match cx
            .within(lag)
            .wait(ACM_POLLS, "the certificate", poll)
            .await
        {
            Err(error) if error.is_timeout() => return Err(self.nothing(cx)),
            found => found?,
        };
        if found.is_issued() {
            (self.certificate, self.certificate_chain) = remote::download(&found.arn, cx).await?;
        }
        self.domain = FromAws::from_aws(found.summary.domain_name());
        self.status = FromAws::from_aws(found.summary.status());
        (self.id, self.arn, self.tags) = (found.arn.clone(), found.arn, found.tags);
        Ok(())
    }
}

impl CertificateLookup {
    async fn matches(&self, cx: &Context) -> Result<Vec<Match>> {
        // ACM allows one listing a second, so lookups that ask together share one.
        let keys = Vec::from_iter(self.key_types.iter().map(String::as_str));
        let key = format!("certificates of {keys:?} in {}", cx.region());
        let listed = cx
            .shared(&key, Instant::now(), remote::list(&keys, cx))
            .await?;
        let mut matches = Vec::new();
        for summary in listed.iter() {
            let Some(arn) = summary.certificate_arn().filter(|_| self.admits(summary)) else {
                continue;
            };
            let tags = remote::tags(arn, cx).await.found()?;
            let has_wanted =
                |tags: &Tags| self.tags.iter().all(|(key, it)| tags.get(key) == Some(it));
            matches.extend(tags.filter(has_wanted).map(|tags| Match {
                arn: arn.to_owned(),
                summary: summary.clone(),
                tags,
            }));
        }
        Ok(matches)
    }

    fn admits(&self, summary: &aws::CertificateSummary) -> bool {
        let domain = summary.domain_name().unwrap_or_default();
        let has_status = match self.statuses.is_empty() {
            true => summary.status == Some(aws::CertificateStatus::Issued),
            false => self.statuses.contains(&FromAws::from_aws(summary.status())),
        };
        has_status
            && (self.domain.is_empty() || domain.eq_ignore_ascii_case(&self.domain))
            && (self.types.is_empty() || self.types.contains(&FromAws::from_aws(summary.r#type())))
    }

    fn choose(&self, mut matches: Vec<Match>) -> Result<Option<Match>> {
        let is_wanted = |it: &Match| Mark::in_tags(&it.arn, &it.tags).is_none();
        if matches.iter().any(is_wanted) {
            matches.retain(is_wanted);
        }
        if matches.len() > 1 && !self.most_recent {
            let arns = Vec::from_iter(matches.iter().map(|it| it.arn.as_str())).join(", ");
            let detail = format!(
                "These match: {arns}. Set most_recent = true, or narrow it with types or tags."
            );
            return Err(Error::new("Several certificates match", detail));
        }
        Ok(matches.into_iter().max_by_key(|it| {
            let times = [it.summary.not_before(), it.summary.created_at()];
            (
                it.is_issued(),
                times.map(|time| time.map(remote::timestamp)),
            )
        }))
    }

    fn nothing(&self, cx: &Context) -> Error {
        let subject = match self.domain.as_str() {
            "" => "with these tags".to_owned(),
            domain => format!("for {domain}"),
        };
        Error::gone(format!("matching certificate {subject} in {}", cx.region())).advise(
            "Only an issued one counts unless statuses is set, and only an RSA key of 1024 or 2048 bits unless \
             key_types is. CloudFront's certificates are in us-east-1.",
        )
    }
}

impl Match {
    fn is_issued(&self) -> bool {
        self.summary.status == Some(aws::CertificateStatus::Issued)
    }
}
