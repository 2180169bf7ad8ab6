//! Deleting a certificate that is in use.
//!
//! ACM names its users, and goes on naming one for a while after it has let go. So each distribution is asked.

use std::time::Duration;

use engine::arn::{self, Arn};
use engine::deferred::{self, Deferrable, Remote, Tagger};
use engine::run;

use super::api::ACM_POLLS;
use super::{Certificate, remote};
use crate::services::cloudfront::certificates::{self, Grip};
use crate::services::prelude::*;
use crate::services::tagging;

const LETS_GO_WITHIN: Duration = Duration::from_mins(2);
/// For another service's user, where nothing suggests that this run has moved or deleted it.
const GRACE: Duration = Duration::from_secs(10);

static MARKS: Tagger = Tagger {
    actions: &["acm:AddTagsToCertificate", "acm:RemoveTagsFromCertificate"],
    read: |certificate, cx| Box::pin(remote::tags(&certificate.arn, cx)),
    change: |certificate, tags, cx| Box::pin(remote::retag(&certificate.arn, tags, cx)),
    narrow: Some(|candidates, cx| Box::pin(tagging::narrow_to("acm", candidates, cx))),
};

impl Deferrable for Certificate {
    type Holders = Distributions;

    const TYPE_NAME: &str = "aws_acm_certificate";
    const NOUN: &str = "certificate";
    const MARKING: Marking = Marking::Tag(&MARKS);
    const LINGERING: &str = "No distribution names it, but ACM still counts it as in use.";
    const LETS_GO_WITHIN: Option<Duration> = Some(LETS_GO_WITHIN);

    fn key(&self) -> &str {
        &self.arn
    }

    /// Credentials for sweeping the edge's objects need not be able to list certificates.
    async fn candidates(cx: &Context) -> Result<Vec<Remote>> {
        let mut regions = BTreeSet::from([cx.region()]);
        regions.extend((arn::partition(cx.region()) == "aws").then_some(certificates::REGION));
        let mut all = Vec::new();
        for region in regions {
            let listed = remote::list_all(&cx.in_region(region)).await.permitted()?;
            let listed = listed.iter().flatten();
            all.extend(
                listed.filter_map(|it| Some(named(it.certificate_arn()?, it.domain_name()))),
            );
        }
        Ok(all)
    }

    async fn look(arn: &str, cx: &Context) -> Result<Remote> {
        Ok(named(arn, remote::describe(arn, cx).await?.domain_name()))
    }

    async fn remove(certificate: &Remote, cx: &Context) -> Result {
        let (arn, cx) = (&certificate.arn, remote::beside(&certificate.arn, cx));
        let request = cx.acm().delete_certificate().certificate_arn(arn);
        cx.call(|| request.clone().send()).await.map(drop)
    }

    async fn users(certificate: &Remote, cx: &Context) -> Result<Vec<String>> {
        let grips = grips(&certificate.arn, cx).await?.into_iter();
        let naming = grips.filter(|(_, grip)| *grip == Some(Grip::Names));
        let id = |(user, _): (String, _)| Some(Arn::parse(&user)?.name().to_owned());
        Ok(naming.filter_map(id).collect())
    }

    async fn is_lingering(certificate: &Remote, cx: &Context) -> Result<bool> {
        let held = remote::describe(&certificate.arn, cx).await?;
        Ok(!held.in_use_by().is_empty())
    }

    async fn is_letting_go(certificate: &Remote, cx: &Context) -> Result<bool> {
        let grips = grips(&certificate.id, cx).await?;
        Ok(grips.iter().all(|(_, grip)| *grip == Some(Grip::Released)))
    }
}

/// Defers for distributions alone: nothing would finish a delete that waits for another service.
pub async fn delete(arn: &str, cx: &Context) -> Result {
    let strangers = || async {
        let mut users = remote::describe(arn, cx)
            .await?
            .in_use_by
            .unwrap_or_default();
        users.retain(|user| !certificates::is_own_user(user, arn));
        Ok::<_, Error>(users)
    };
    let may_have_moved = run::is_destroy() || !cx.session.run.notes.all(&remote::MADE).is_empty();
    let patience = if may_have_moved {
        LETS_GO_WITHIN
    } else {
        GRACE
    };
    let poll = || async {
        Ok(match strangers().await?.first() {
            Some(user) => Status::waiting(format!("used by {user}")),
            None => Status::Done(()),
        })
    };
    let what = "ACM to let go of the certificate";
    let users = match cx.within(patience).wait(ACM_POLLS, what, poll).await {
        Err(error) if error.is_timeout() => strangers().await?,
        waited => waited.map(|()| Vec::new())?,
    };
    if users.is_empty() {
        return deferred::delete::<Certificate>(arn, cx).await;
    }
    Err(Error::new(
        "The certificate is in use",
        format!(
            "ACM refuses to delete {arn} while these use it: {}. Give them another certificate first: to do that \
             in one apply, add `lifecycle {{ create_before_destroy = true }}` to this resource. If they have \
             just let go, apply again later, since ACM can take over 15 minutes to notice.",
            users.join(", ")
        ),
    ))
}

/// Each user's ARN, with `None` for one that is not a distribution or a tenant of this account.
async fn grips(arn: &str, cx: &Context) -> Result<Vec<(String, Option<Grip>)>> {
    let mut grips = Vec::new();
    for user in remote::describe(arn, cx)
        .await?
        .in_use_by
        .unwrap_or_default()
    {
        let grip = match certificates::is_own_user(&user, arn) {
            true => Some(cx.vital(certificates::grip(&user, arn, cx)).await?),
            false => None,
        };
        grips.push((user, grip));
    }
    Ok(grips)
}

fn named(arn: &str, domain_name: Option<&str>) -> Remote {
    Remote {
        id: arn.to_owned(),
        arn: arn.to_owned(),
        name: domain_name.unwrap_or_default().to_owned(),
        ..Remote::default()
    }
}
