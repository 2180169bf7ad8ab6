//! `aws_s3_bucket_website_configuration`.

use engine::arn;
use engine::spelling::{self, without_bom};
use serde::{Deserialize, Serialize};

use super::prelude::*;
use crate::wire::unless_empty;

/// The regions whose website endpoint has a dash before the region's name, where later ones have a dot.
const DASHED: &[&str] = &[
    "ap-northeast-1",
    "ap-southeast-1",
    "ap-southeast-2",
    "eu-west-1",
    "sa-east-1",
    "us-east-1",
    "us-gov-west-1",
    "us-west-1",
    "us-west-2",
];

/// Serves a bucket as a website: over HTTP, to everyone whom its policy lets read.
#[derive(Block, Default)]
pub struct Website {
    /// The page for a folder.
    #[tf(block)]
    pub index_document: Option<Index>,
    /// The page for an error.
    #[tf(block)]
    pub error_document: Option<ErrorPage>,
    /// Sends every request to another host.
    #[tf(
        block,
        conflicts(index_document, error_document, routing_rule, routing_rules)
    )]
    pub redirect_all_requests_to: Option<Elsewhere>,
    /// A redirect for some requests.
    #[tf(block, computed, reset, conflicts(routing_rules))]
    pub routing_rule: Vec<Rule>,
    /// The same rules in S3's JSON, which can also replace a prefix with nothing.
    #[tf(optional, computed, reset, spelling = rules_spelling, layout = spelling::json, check = parses(check_rules))]
    pub routing_rules: Option<String>,
    /// The domain that all websites of the region share, for an alias record.
    #[tf(computed)]
    pub website_domain: String,
    /// The website's host name.
    #[tf(computed)]
    pub website_endpoint: String,
}

#[derive(Block, Wire, Default)]
#[wire(aws::IndexDocument)]
pub struct Index {
    /// Such as `index.html`.
    #[tf(required)]
    pub suffix: String,
}

#[derive(Block, Wire, Default)]
#[wire(aws::ErrorDocument)]
pub struct ErrorPage {
    /// The object's key.
    #[tf(required)]
    pub key: String,
}

#[derive(Block, Wire, Default)]
#[wire(aws::RedirectAllRequestsTo)]
pub struct Elsewhere {
    /// The host.
    #[tf(required)]
    pub host_name: String,
    /// Defaults to the request's.
    #[tf(optional, check = known(aws::Protocol::values()))]
    pub protocol: Option<String>,
}

#[derive(Block, Wire, Default, Serialize, Deserialize)]
#[wire(aws::RoutingRule)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct Rule {
    /// Which requests. Defaults to all.
    #[tf(block)]
    condition: Option<Condition>,
    /// Where they go.
    #[tf(block)]
    redirect: Redirect,
}

#[derive(Block, Wire, Default, Serialize, Deserialize)]
#[wire(aws::Condition)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct Condition {
    /// The status that the request would get.
    #[tf(optional)]
    http_error_code_returned_equals: Option<String>,
    /// What its key begins with.
    #[tf(optional)]
    key_prefix_equals: Option<String>,
}

#[derive(Block, Wire, Default, Serialize, Deserialize)]
#[wire(aws::Redirect)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
struct Redirect {
    /// Defaults to the request's.
    #[tf(optional)]
    host_name: Option<String>,
    /// Defaults to 301.
    #[tf(optional)]
    http_redirect_code: Option<String>,
    /// Defaults to the request's.
    #[tf(optional, check = known(aws::Protocol::values()))]
    protocol: Option<String>,
    /// Takes the place of the condition's prefix.
    #[tf(optional)]
    replace_key_prefix_with: Option<String>,
    /// Takes the place of the whole key.
    #[tf(optional)]
    replace_key_with: Option<String>,
}

impl Part for Website {
    const NAME: &'static str = "website configuration";

    async fn get(bucket: &Remote) -> Result<Option<Self>> {
        let Some(reply) = call!(bucket, get_bucket_website).unless_absent()? else {
            return Ok(None);
        };
        let rules: Vec<Rule> = FromAws::from_aws(reply.routing_rules.as_ref());
        let domain = domain(bucket.cx.region());
        let held = Self {
            index_document: FromAws::from_aws(reply.index_document()),
            error_document: FromAws::from_aws(reply.error_document()),
            redirect_all_requests_to: FromAws::from_aws(reply.redirect_all_requests_to()),
            routing_rules: Some(as_json(&rules)),
            routing_rule: rules,
            website_endpoint: format!("{}.{domain}", bucket.name),
            website_domain: domain,
        };
        let is_one = held.index_document.is_some() || held.redirect_all_requests_to.is_some();
        Ok(is_one.then_some(held))
    }

    async fn put(&self, bucket: &Remote) -> Result {
        // Where both forms are known they say the same, and the JSON says it exactly.
        let rules = match self.routing_rules.as_deref().map(parse_rules) {
            Some(Ok(rules)) => unless_empty::to_aws(&rules)?,
            Some(Err(why)) => {
                return Err(Error::new(
                    "Invalid routing_rules",
                    format!("routing_rules {why}."),
                ));
            }
            None => unless_empty::to_aws(&self.routing_rule)?,
        };
        let website = aws::WebsiteConfiguration::builder()
            .set_index_document(self.index_document.to_aws()?)
            .set_error_document(self.error_document.to_aws()?)
            .set_redirect_all_requests_to(self.redirect_all_requests_to.to_aws()?)
            .set_routing_rules(rules);
        call!(bucket, put_bucket_website, .website_configuration(website.build())).map(drop)
    }

    /// No rules at all are a wish too, although both forms of them are computed.
    fn is_met_by(&self, held: &Self) -> bool {
        let gist = |it: &Self| {
            let rules = it.routing_rules.as_deref().map(rules_spelling);
            let host = it.redirect_all_requests_to.as_ref();
            (
                it.index_document.as_ref().map(|page| page.suffix.clone()),
                it.error_document.as_ref().map(|page| page.key.clone()),
                host.map(|it| (it.host_name.clone(), it.protocol.clone())),
                rules.unwrap_or_else(|| as_json(&it.routing_rule)),
            )
        };
        gist(self) == gist(held)
    }
}

impl Standalone for Website {
    const SPEC: Spec = spec("aws_s3_bucket_website_configuration").identity_version(1);

    fn plan(plan: &mut Plan<'_, '_, Self>) -> Result {
        let redirects_all = plan.changed(Self::REDIRECT_ALL_REQUESTS_TO);
        if redirects_all || plan.changed(Self::ROUTING_RULE) || plan.changed(Self::ROUTING_RULES) {
            plan.unknown(Self::ROUTING_RULE);
            plan.unknown(Self::ROUTING_RULES);
        }
        Ok(())
    }

    async fn remove(&self, bucket: &Remote) -> Result {
        call!(bucket, delete_bucket_website)?;
        bucket.until_reset::<Self>(|_| true).await;
        Ok(())
    }
}

pub fn check_rules(text: &str) -> Result<(), String> {
    parse_rules(text).map(drop)
}

pub fn rules_spelling(text: &str) -> String {
    parse_rules(text).map_or_else(|_| text.to_owned(), |rules| as_json(&rules))
}

fn parse_rules(text: &str) -> Result<Vec<Rule>, String> {
    serde_json::from_str(without_bom(text))
        .map_err(|error| format!("must be a JSON list of routing rules: {error}"))
}

/// Empty if there are none.
fn as_json(rules: &[Rule]) -> String {
    fn drop_nulls(json: &mut serde_json::Value) {
        if let Some(members) = json.as_object_mut() {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(drop_nulls);
        }
    }
    let mut rules = Vec::from_iter(rules.iter().flat_map(serde_json::to_value));
    rules.iter_mut().for_each(drop_nulls);
    match rules.is_empty() {
        true => String::new(),
        false => serde_json::Value::from(rules).to_string(),
    }
}

fn domain(region: &str) -> String {
    let joint = if DASHED.contains(&region) { '-' } else { '.' };
    format!("s3-website{joint}{region}.{}", arn::dns_suffix(region))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_regions_website_domain_goes_by_its_age() {
        assert_eq!(domain("eu-west-1"), "s3-website-eu-west-1.amazonaws.com");
        assert_eq!(
            domain("cn-north-1"),
            "s3-website.cn-north-1.amazonaws.com.cn"
        );
    }

    #[test]
    fn rules_keep_an_empty_replacement_however_they_were_saved() {
        let saved = "\u{feff}[{\"Redirect\": {\"ReplaceKeyPrefixWith\": \"\"},\r\n\"Condition\": null}]\r\n";
        assert_eq!(
            rules_spelling(saved),
            r#"[{"Redirect":{"ReplaceKeyPrefixWith":""}}]"#
        );
        assert!(
            check_rules(r#"[{"Redirect": {"Host": "a"}}]"#)
                .unwrap_err()
                .contains("HostName")
        );
    }
}
