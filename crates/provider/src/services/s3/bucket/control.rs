//! S3 Control's three calls for tags.
//!
//! They are signed as S3's are, and are not worth another SDK in the plugin. So they go out as S3's calls for
//! a policy, which send and give a body as it is, each with its path and method changed.

use aws_sdk_s3::Client;
use aws_sdk_s3::config::Builder;
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use aws_smithy_runtime_api::http::HttpError;
use aws_smithy_xml::encode::XmlWriter;
use aws_types::SdkConfig;
use engine::arn;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::services::s3::api::{S3, S3_CONTROL};
use crate::services::s3::setting::prelude::*;
use crate::session::Clients;

const NAMESPACE: &str = "http://awss3control.amazonaws.com/doc/2018-08-20/";
/// Stands for the bucket in the path that the SDK makes.
const STAND_IN: &str = "stand-in";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// ListTagsForResource. `None` if it fails.
pub async fn tags(bucket: &Remote) -> Option<Tags> {
    let request = client(&bucket.cx)?.get_bucket_policy().bucket(STAND_IN);
    let send = || {
        request
            .clone()
            .customize()
            .map_request(aim("GET", "", bucket))
            .send()
    };
    let body = bucket.cx.call(send).await.ok()?.policy?;
    let document = roxmltree::Document::parse(&body).ok()?;
    let tags = document
        .descendants()
        .filter(|node| node.has_tag_name("Tag"));
    let text = |tag: roxmltree::Node, name: &str| {
        let child = tag.children().find(|child| child.has_tag_name(name));
        child
            .and_then(|it| it.text())
            .unwrap_or_default()
            .to_owned()
    };
    Some(
        tags.map(|tag| (text(tag, "Key"), text(tag, "Value")))
            .collect(),
    )
}

/// UntagResource and TagResource. Gives whether they succeeded.
pub async fn retag(change: &TagChange, bucket: &Remote) -> bool {
    let Some(client) = client(&bucket.cx) else {
        return false;
    };
    let keys = change
        .remove
        .iter()
        .map(|key| format!("tagKeys={}", encoded(key)));
    let query = format!("?{}", Vec::from_iter(keys).join("&"));
    let untag = client.delete_bucket_policy().bucket(STAND_IN);
    let untag = || {
        untag
            .clone()
            .customize()
            .map_request(aim("DELETE", &query, bucket))
            .send()
    };
    let tag = client
        .put_bucket_policy()
        .bucket(STAND_IN)
        .policy(document(&change.set));
    let tag = || {
        tag.clone()
            .customize()
            .map_request(aim("POST", "", bucket))
            .send()
    };
    (change.remove.is_empty() || bucket.cx.call(untag).await.is_ok())
        && (change.set.is_empty() || bucket.cx.call(tag).await.is_ok())
}

/// `None` without the account's id, and where S3 is not AWS's while S3 Control would be.
fn client(cx: &Context) -> Option<Client> {
    let (endpoints, account) = (&Clients::of(cx).endpoints, cx.session.account.as_ref()?);
    if endpoints.is_custom(S3.endpoint) && !endpoints.is_custom(S3_CONTROL.endpoint) {
        return None;
    }
    let region = cx.region();
    let make = |config: &SdkConfig| {
        let fips = if config.use_fips() == Some(true) {
            "-fips"
        } else {
            ""
        };
        let dual = if config.use_dual_stack() == Some(true) {
            ".dualstack"
        } else {
            ""
        };
        let usual = format!(
            "https://{account}.s3-control{fips}{dual}.{region}.{}",
            arn::dns_suffix(region)
        );
        let builder = Builder::from(config).endpoint_url(config.endpoint_url().unwrap_or(&usual));
        Client::from_conf(
            builder
                .use_fips(false)
                .use_dual_stack(false)
                .force_path_style(true)
                .build(),
        )
    };
    Some(Clients::get(&S3_CONTROL, region, make, cx))
}

fn aim(
    method: &'static str,
    query: &str,
    bucket: &Remote,
) -> impl Fn(HttpRequest) -> Result<HttpRequest, HttpError> + Send + Sync + 'static {
    let path = format!("v20180820/tags/{}{query}", encoded(&bucket.arn()));
    let account = bucket.cx.session.account.clone().unwrap_or_default();
    move |mut request| {
        let (endpoint, _) = request.uri().rsplit_once(STAND_IN).unwrap_or_default();
        let uri = format!("{endpoint}{path}");
        request.set_uri(uri)?;
        request.set_method(method)?;
        let headers = request.headers_mut();
        headers.try_insert("x-amz-account-id", account.clone())?;
        headers.try_insert("content-type", "application/xml")?;
        Ok(request)
    }
}

fn document(tags: &Tags) -> String {
    let mut text = String::new();
    let mut writer = XmlWriter::new(&mut text);
    let mut root = writer
        .start_el("TagResourceRequest")
        .write_ns(NAMESPACE, None)
        .finish();
    let mut list = root.start_el("Tags").finish();
    for (key, value) in tags {
        let mut tag = list.start_el("Tag").finish();
        tag.start_el("Key").finish().data(key);
        tag.start_el("Value").finish().data(value);
    }
    list.finish();
    root.finish();
    text
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}
