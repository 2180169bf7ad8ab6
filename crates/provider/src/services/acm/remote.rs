//! The calls that all of ACM's types share. One that names a certificate goes to the region in its ARN.

use std::time::Duration;

use aws_sdk_acm::types as aws;
use aws_smithy_types::DateTime;
use engine::arn::Arn;
use engine::run::Topic;
use jiff::Timestamp;

use crate::services::prelude::*;

/// How long a new certificate may be missing from reads.
pub const LONGEST_UNSEEN: Duration = Duration::from_secs(60);

/// The ARNs of the certificates that this run has requested or imported.
pub const MADE: Topic<String> = Topic::of_run("certificates");

pub fn beside(arn: &str, cx: &Context) -> Context {
    let region = Arn::parse(arn).map(|arn| arn.region);
    cx.in_region(region.filter(|it| !it.is_empty()).unwrap_or(cx.region()))
}

pub async fn describe(arn: &str, cx: &Context) -> Result<aws::CertificateDetail> {
    let cx = beside(arn, cx);
    let request = cx.acm().describe_certificate().certificate_arn(arn);
    let reply = cx.call(|| request.clone().send()).await?;
    (reply.certificate).ok_or_else(|| Error::incomplete("the certificate"))
}

/// The certificate and its chain, as PEM.
pub async fn download(arn: &str, cx: &Context) -> Result<(String, String)> {
    let cx = beside(arn, cx);
    let request = cx.acm().get_certificate().certificate_arn(arn);
    let reply = cx.call(|| request.clone().send()).await?;
    let chain = reply.certificate_chain.unwrap_or_default();
    Ok((reply.certificate.unwrap_or_default(), chain))
}

/// With no `key_types`, ACM lists only RSA keys of 1024 and 2048 bits.
pub async fn list(key_types: &[&str], cx: &Context) -> Result<Vec<aws::CertificateSummary>> {
    let keys = Vec::from_iter(key_types.iter().map(|it| aws::KeyAlgorithm::from(*it)));
    let filters =
        (!keys.is_empty()).then(|| aws::Filters::builder().set_key_types(Some(keys)).build());
    let request = &cx.acm().list_certificates().set_includes(filters);
    let page = |token| async move {
        let request = request.clone().set_next_token(token);
        let reply = cx.call(|| request.clone().send()).await?;
        let listed = reply.certificate_summary_list.unwrap_or_default();
        Ok((listed, reply.next_token))
    };
    cx.pages(page).await
}

pub async fn list_all(cx: &Context) -> Result<Vec<aws::CertificateSummary>> {
    list(aws::KeyAlgorithm::values(), cx).await
}

pub async fn tags(arn: &str, cx: &Context) -> Result<Tags> {
    let cx = beside(arn, cx);
    let request = cx.acm().list_tags_for_certificate().certificate_arn(arn);
    let tags = cx.call(|| request.clone().send()).await?.tags;
    let pair = |tag: aws::Tag| (tag.key, tag.value.unwrap_or_default());
    Ok(tags.into_iter().flatten().map(pair).collect())
}

pub async fn retag(arn: &str, change: &TagChange, cx: &Context) -> Result {
    let cx = beside(arn, cx);
    if !change.remove.is_empty() {
        let keys = (change.remove.iter()).map(|key| aws::Tag::builder().key(key).build());
        let request = (cx.acm().remove_tags_from_certificate())
            .certificate_arn(arn)
            .set_tags(Some(keys.collect::<Result<_, _>>()?));
        cx.call(|| request.clone().send()).await?;
    }
    if let Some(tags) = tag_list(&change.set)? {
        let request = cx.acm().add_tags_to_certificate().certificate_arn(arn);
        let request = request.set_tags(Some(tags));
        cx.call(|| request.clone().send()).await?;
    }
    Ok(())
}

/// ACM refuses an empty list.
pub fn tag_list(tags: &Tags) -> Result<Option<Vec<aws::Tag>>> {
    let list = (tags.iter()).map(|(key, value)| aws::Tag::builder().key(key).value(value).build());
    let list: Vec<_> = list.collect::<Result<_, _>>()?;
    Ok((!list.is_empty()).then_some(list))
}

/// A wildcard stands for one label, and not for none.
pub fn covers(certificate: &aws::CertificateDetail, host: &str) -> bool {
    let wildcard = host.split_once('.').map(|(_, rest)| format!("*.{rest}"));
    certificate.subject_alternative_names().iter().any(|name| {
        name.eq_ignore_ascii_case(host)
            || (wildcard.as_ref()).is_some_and(|it| name.eq_ignore_ascii_case(it))
    })
}

pub fn timestamp(time: &DateTime) -> Timestamp {
    Timestamp::new(time.secs(), time.subsec_nanos() as i32).unwrap_or_default()
}

/// In RFC 3339, to the second. Empty for none.
pub fn rfc_3339(time: Option<&DateTime>) -> String {
    let text = |time| timestamp(time).strftime("%FT%TZ").to_string();
    time.map(text).unwrap_or_default()
}

/// For `check = parses(…)`.
pub fn check_arn(text: &str) -> Result<(), String> {
    match Arn::parse(text) {
        Some(arn) if arn.service == "acm" && arn.resource.starts_with("certificate/") => Ok(()),
        _ => Err(format!("must be {ARN_FORM}")),
    }
}

pub fn imported_arn(id: &str) -> Result<String> {
    check_arn(id).map_err(|_| Error::bad_import_id(id, ARN_FORM))?;
    Ok(id.to_owned())
}

const ARN_FORM: &str = "a certificate's ARN, of the form arn:aws:acm:REGION:ACCOUNT:certificate/ID";
