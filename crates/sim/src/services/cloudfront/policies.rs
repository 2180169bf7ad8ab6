//! Cache, origin request and response headers policies.

use super::distribution::list_user_ids;
use super::kind::{Errors, Kind, Quota, View, Write};
use super::paging::{Listing, Paging};
use super::settings::POLICY_QUOTA;
use super::shape::{Form, invalid};
use super::{crud, managed_policies};
use crate::error::{ApiError, ApiResult};
use crate::protocol::Xml;

/// The three kinds spell their elements and errors alike.
macro_rules! policy {
    ($one:literal, $many:literal, $path:literal, $in_use:expr,  $row:expr) => {
        Kind {
            arn_type: $path,

            shape: Form::of(concat!($one, "Config")),
            named_at: &[(concat!($one, "Id"), "Id")],
            quota: Quota::Set(&POLICY_QUOTA),
            errors: Errors {
                missing: concat!("NoSuch", $one),
                exists: concat!($one, "AlreadyExists"),
                too_many: concat!("TooMany", $many),
                in_use: (409, concat!($one, "InUse")),
                in_use_message: $in_use,
                dangling: None,
                too_popular: Some(concat!("TooManyDistributionsAssociatedTo", $one)),
            },
            view: View($one, concat!("Id LastModifiedTime ", $one, "Config")),
            listing: Listing::new(
                concat!($one, "List"),
                Paging::Counted,
                View(concat!($one, "Summary"), concat!("Type ", $one)),
            )
            .filtered_by(&["Type"]),
            derive: |_, policy, name| (name == "Type").then(|| managed_policies::type_of(policy)),
            ..$row
        }
    };
}

pub static CACHE_POLICY: Kind = policy!(
    "CachePolicy",
    "CachePolicies",
    "cache-policy",
    Some(
        "The specified cache policy is currently associated with a cache behavior. Please disassociate the policy before deleting."
    ),
    Kind {
        name: "cloudfront_cache_policy",
        noun: "cache policy",
        routes: &[
            ("CreateCachePolicy", crud::create),
            ("ListCachePolicies", crud::list),
            ("GetCachePolicy", crud::get),
            ("GetCachePolicyConfig", crud::get_config),
            ("UpdateCachePolicy", crud::update),
            ("DeleteCachePolicy", crud::delete),
            ("ListDistributionsByCachePolicyId", list_user_ids)
        ],
        rules: cache_rules,
        ..Kind::PLAIN
    }
);

pub static ORIGIN_REQUEST_POLICY: Kind = policy!(
    "OriginRequestPolicy",
    "OriginRequestPolicies",
    "origin-request-policy",
    None,
    Kind {
        name: "cloudfront_origin_request_policy",
        noun: "origin request policy",
        routes: &[
            ("CreateOriginRequestPolicy", crud::create),
            ("ListOriginRequestPolicies", crud::list),
            ("GetOriginRequestPolicy", crud::get),
            ("GetOriginRequestPolicyConfig", crud::get_config),
            ("UpdateOriginRequestPolicy", crud::update),
            ("DeleteOriginRequestPolicy", crud::delete),
            ("ListDistributionsByOriginRequestPolicyId", list_user_ids)
        ],
        rules: |write| check_selections(write.config),
        ..Kind::PLAIN
    }
);

pub static RESPONSE_HEADERS_POLICY: Kind = policy!(
    "ResponseHeadersPolicy",
    "ResponseHeadersPolicies",
    "response-headers-policy",
    None,
    Kind {
        name: "cloudfront_response_headers_policy",
        noun: "response headers policy",
        routes: &[
            ("CreateResponseHeadersPolicy", crud::create),
            ("ListResponseHeadersPolicies", crud::list),
            ("GetResponseHeadersPolicy", crud::get),
            ("GetResponseHeadersPolicyConfig", crud::get_config),
            ("UpdateResponseHeadersPolicy", crud::update),
            ("DeleteResponseHeadersPolicy", crud::delete),
            ("ListDistributionsByResponseHeadersPolicyId", list_user_ids)
        ],
        rules: response_rules,
        ..Kind::PLAIN
    }
);

pub const CACHE_KEY: &str = "ParametersInCacheKeyAndForwardedToOrigin";

/// How a policy selects headers, cookies or query strings: the element, its behavior and its list.
pub const SELECTIONS: [(&str, &str, &str); 3] = [
    ("HeadersConfig", "HeaderBehavior", "Headers"),
    ("CookiesConfig", "CookieBehavior", "Cookies"),
    ("QueryStringsConfig", "QueryStringBehavior", "QueryStrings"),
];

/// Fills in the TTLs of a cache policy or a legacy behavior; `code` is the error for a wrong order.
pub fn fill_in_ttls(holder: &mut Xml, code: &'static str) -> ApiResult<()> {
    let least = holder.number("MinTTL").unwrap_or_default();
    let usual = holder.number("DefaultTTL").unwrap_or(least.max(86_400));
    let most = holder.number("MaxTTL").unwrap_or(usual.max(31_536_000));
    holder.set_default("DefaultTTL", usual);
    holder.set_default("MaxTTL", most);
    match least <= usual && usual <= most {
        true => Ok(()),
        false => Err(ApiError::new(
            400,
            code,
            "The MinTTL, MaxTTL and DefaultTTL should follow order MinTTL <= DefaultTTL <= MaxTTL.",
        )),
    }
}

/// Unlike most lists, those of what CORS allows have `Items` even when they are empty.
pub fn add_empty_items(cors: &mut Xml) {
    for list in cors
        .children
        .iter_mut()
        .filter(|list| list.name.starts_with("AccessControlAllow"))
    {
        if list.text("Quantity") == "0" {
            list.set_default("Items", "");
        }
    }
}

fn cache_rules(write: &mut Write) -> ApiResult<()> {
    fill_in_ttls(write.config, "InvalidArgument")?;
    let Some(key) = write.config.get(CACHE_KEY) else {
        return Ok(());
    };
    let mut settings = key
        .children
        .iter()
        .map(|child| child.children.first().unwrap_or(child));
    if write.config.number("MaxTTL") == Some(0)
        && let Some(setting) = settings.find(|setting| !matches!(&*setting.text, "none" | "false"))
    {
        return Err(invalid(format!(
            "The parameter {} is invalid for policy with caching disabled.",
            setting.name
        )));
    }
    check_selections(key)
}

fn check_selections(holder: &Xml) -> ApiResult<()> {
    for (element, behavior, list) in SELECTIONS {
        let chosen = holder.text(&format!("{element}/{behavior}"));
        let takes_names = !matches!(chosen, "none" | "all" | "allViewer");
        if takes_names == holder.items(&format!("{element}/{list}")).is_empty() {
            let rule = if takes_names {
                "must have items"
            } else {
                "cannot have items"
            };
            return Err(invalid(format!(
                "The parameter {list} {rule} when {behavior} is {chosen}."
            )));
        }
    }
    Ok(())
}

fn response_rules(write: &mut Write) -> ApiResult<()> {
    if let Some(cors) = write.config.get_mut("CorsConfig") {
        add_empty_items(cors);
    }
    let config = &*write.config;
    let mut names = config
        .all("*/Items/*/Header")
        .into_iter()
        .map(|header| &header.text);
    if let Some(name) = names.find(|name| http::HeaderName::try_from(*name).is_err()) {
        return Err(invalid(format!(
            "The parameter Header : {name} is not a header name."
        )));
    }
    let xss = "SecurityHeadersConfig/XSSProtection";
    if config.flag(&format!("{xss}/ModeBlock"))
        && !config.text(&format!("{xss}/ReportUri")).is_empty()
    {
        return Err(invalid(
            "The parameter ReportUri cannot be used when ModeBlock is true.",
        ));
    }
    Ok(())
}
