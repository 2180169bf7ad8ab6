//! Importing a certificate into ACM.

use std::time::Duration;

use aws_sdk_acm::operation::import_certificate::builders::ImportCertificateFluentBuilder;
use aws_sdk_acm::types as aws;
use aws_smithy_types::Blob;
use tfplugin::Field;

use super::api::ACM_POLLS;
use super::{Certificate, pem, remote};
use crate::services::prelude::*;

/// How long each look after a lost reply allows for the listing to lag.
const LISTING_LAG: Duration = Duration::from_secs(3);

/// The bare PEM blocks.
pub struct Upload {
    body: String,
    chain: String,
    key: String,
}

impl Upload {
    /// Without a `chain`, what follows the first certificate of `body` is the chain.
    pub fn parse(body: &str, chain: &str, key: &str) -> Result<Self> {
        let mut rest = pem::certificates(body).map_err(invalid(Certificate::CERTIFICATE_BODY))?;
        let body = rest.remove(0);
        if !chain.trim().is_empty() {
            rest = pem::certificates(chain).map_err(invalid(Certificate::CERTIFICATE_CHAIN))?;
        }
        Ok(Self {
            body,
            chain: rest.concat(),
            key: pem::key(key).map_err(invalid(Certificate::PRIVATE_KEY))?,
        })
    }

    /// Gives the new certificate's ARN. The call takes no token, so after a lost reply ours is the one that has
    /// this body and was not there before.
    pub async fn create(&self, tags: &Tags, cx: &Context) -> Result<String> {
        let request = self.request(cx).set_tags(remote::tag_list(tags)?);
        let send = || async { request.clone().send().await.map(|it| it.certificate_arn) };
        let _turn = cx.lock_regional("ACM's imports").await?;
        let arn = match cx.optional(imported(cx)).await {
            Ok(before) => cx.create(send, || self.find(&before, cx)).await?,
            Err(_) => cx.call_once(send).await.map_err(|error| {
                let advice = "ACM may hold the certificate all the same. If so, import it by its ARN. With \
                              acm:ListCertificates the provider looks by itself.";
                match error.is_transient() {
                    true => error.advise(advice),
                    false => error,
                }
            })?,
        };
        arn.ok_or_else(|| Error::incomplete("the certificate's ARN"))
    }

    pub async fn replace(&self, arn: &str, cx: &Context) -> Result {
        let request = self.request(cx).certificate_arn(arn);
        let sent = cx.call(|| request.clone().send()).await;
        sent.map(drop).map_err(
            |error| match error.says("ValidationException", "different from") {
                true => error.advise("For another type or size of key, apply with -replace."),
                false => error,
            },
        )
    }

    fn request(&self, cx: &Context) -> ImportCertificateFluentBuilder {
        let lines = self.key.lines().filter(|line| !line.starts_with('-'));
        cx.hide(lines.map(str::to_owned));
        let chain = (!self.chain.is_empty()).then(|| Blob::new(self.chain.as_str()));
        (cx.acm().import_certificate())
            .certificate(Blob::new(self.body.as_str()))
            .private_key(Blob::new(self.key.as_str()))
            .set_certificate_chain(chain)
    }

    async fn find(
        &self,
        before: &BTreeSet<String>,
        cx: &Context,
    ) -> Result<Option<Option<String>>> {
        let poll = || async {
            for arn in &imported(cx).await? - before {
                let held = remote::download(&arn, cx).await.found()?;
                if held.is_some_and(|(body, _)| pem::certificates_spelling(&body) == self.body) {
                    return Ok(Status::Done(Some(arn)));
                }
            }
            Ok(Status::waiting("not listed"))
        };
        let what = "the certificate whose reply was lost";
        match cx.within(LISTING_LAG).wait(ACM_POLLS, what, poll).await {
            Err(error) if error.is_timeout() => Ok(None),
            found => found.map(Some),
        }
    }
}

async fn imported(cx: &Context) -> Result<BTreeSet<String>> {
    let all = remote::list_all(cx).await?.into_iter();
    let imported = all.filter(|it| it.r#type == Some(aws::CertificateType::Imported));
    Ok(imported.filter_map(|it| it.certificate_arn).collect())
}

fn invalid(field: Field<Certificate, String>) -> impl Fn(&str) -> Error {
    let name = field.name;
    move |why| Error::new(format!("Invalid {name}"), format!("{name} {why}.")).at(field)
}
