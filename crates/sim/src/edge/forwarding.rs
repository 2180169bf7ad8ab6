//! Which parts of a request make its cache key, and which reach the origin.

use super::site::{Behavior, Site};
use super::{VIA, headers};
use crate::api::Request;
use crate::protocol::Xml;
use crate::services::cloudfront::cache::Key;
use crate::services::cloudfront::policies::{CACHE_KEY, SELECTIONS};
use crate::wildcard::matches;

/// Where the viewer is. The simulator has no map of addresses, so a request may say.
pub fn country(request: &Request) -> String {
    request
        .header("x-sim-country")
        .unwrap_or("US")
        .to_ascii_uppercase()
}

/// Adds the `CloudFront-…` headers that the behavior asks for by name.
pub fn describe_viewer(behavior: &Behavior, request: &mut Request, country: &str) {
    let agent = request.header("user-agent").unwrap_or_default();
    let has = |words: &[&str]| words.iter().any(|word| agent.contains(word));
    let (is_mobile, is_tablet, is_tv) = (
        has(&["Mobile", "Android", "iPad"]),
        has(&["iPad", "Tablet"]),
        has(&["SmartTV", "SMART-TV"]),
    );
    let facts = [
        ("cloudfront-forwarded-proto", "https".into()),
        ("cloudfront-viewer-country", country.into()),
        (
            "cloudfront-viewer-address",
            format!("{}:0", request.client_ip),
        ),
        ("cloudfront-viewer-http-version", "1.1".into()),
        (
            "cloudfront-is-desktop-viewer",
            (!is_mobile && !is_tablet && !is_tv).to_string(),
        ),
        ("cloudfront-is-mobile-viewer", is_mobile.to_string()),
        ("cloudfront-is-tablet-viewer", is_tablet.to_string()),
        ("cloudfront-is-smarttv-viewer", is_tv.to_string()),
        (
            "cloudfront-is-android-viewer",
            has(&["Android"]).to_string(),
        ),
        (
            "cloudfront-is-ios-viewer",
            has(&["iPhone", "iPad"]).to_string(),
        ),
    ];
    let choosers = [keyed(behavior), forwarded(behavior)];
    for (name, value) in facts {
        if choosers.iter().any(|[headers, ..]| headers.asks_for(name))
            && !request.headers.contains_key(name)
        {
            headers::set(&mut request.headers, name, &value);
        }
    }
}

pub fn cache_key(site: &Site, behavior: &Behavior, request: &Request) -> Key {
    let [header_names, cookies, query] = keyed(behavior);
    let names = request
        .headers
        .keys()
        .map(|name| name.as_str())
        .filter(|name| header_names.takes(name));
    let mut variant: Vec<_> = names
        .map(|name| format!("{name}: {:?}", headers::values(&request.headers, name)))
        .collect();
    variant.extend(
        headers::cookies(&request.headers)
            .into_iter()
            .filter(|pair| cookies.takes(name_of(pair))),
    );
    variant.sort();
    variant.push(accepted_encodings(behavior, request));
    variant.extend((request.method == http::Method::OPTIONS).then(|| request.method.to_string()));
    let query = filter_query(&request.query, |name| query.takes(name));
    let target = if query.is_empty() {
        request.path.clone()
    } else {
        format!("{}?{query}", request.path)
    };
    Key {
        owner: site.cache_owner.clone(),
        target,
        variant,
    }
}

/// The request as it leaves the cache, before the origin's own path and headers are added.
pub fn to_origin(behavior: &Behavior, origin: &Xml, viewer: &Request) -> Request {
    let choosers = [keyed(behavior), forwarded(behavior)];
    let takes = |part: usize, name: &str| choosers.iter().any(|chooser| chooser[part].takes(name));
    let is_cached = behavior.caches(&viewer.method);
    let mut sent = headers::filtered(&viewer.headers, |name| match name {
        "content-length" | "content-type" => true,
        "range" => !is_cached,
        _ if name.starts_with("if-") => !is_cached,
        "cookie" => false,
        _ => {
            takes(HEADERS, name)
                || (behavior.cache_policy.is_none() && passes_by_default(name, viewer))
        }
    });
    let mut cookies = headers::cookies(&viewer.headers);
    cookies.retain(|pair| {
        takes(COOKIES, name_of(pair)) || takes(HEADERS, "cookie") && behavior.cache_policy.is_none()
    });
    let extended = |name: &str, last: &str| {
        [headers::values(&viewer.headers, name), vec![last.into()]]
            .concat()
            .join(", ")
    };
    let own = |name: &str, value: &str| {
        if sent.contains_key(name) {
            String::new()
        } else {
            value.to_owned()
        }
    };
    let added = [
        ("cookie", cookies.join("; ")),
        ("accept-encoding", accepted_encodings(behavior, viewer)),
        (
            "x-forwarded-for",
            extended("x-forwarded-for", &viewer.client_ip),
        ),
        ("via", extended("via", VIA)),
        ("host", own("host", origin.text("DomainName"))),
        ("user-agent", own("user-agent", "Amazon CloudFront")),
    ];
    for (name, value) in added.iter().filter(|(_, value)| !value.is_empty()) {
        headers::set(&mut sent, name, value);
    }
    Request {
        headers: sent,
        query: filter_query(&viewer.query, |name| takes(QUERY, name)),
        ..viewer.clone()
    }
}

const HEADERS: usize = 0;
const COOKIES: usize = 1;
const QUERY: usize = 2;

/// Picks among headers, cookies or query parameters by name.
struct Chooser {
    behavior: String,
    names: Vec<String>,
}

impl Chooser {
    fn new(behavior: &str, names: Vec<&str>) -> Self {
        Self {
            behavior: behavior.into(),
            names: names.into_iter().map(Into::into).collect(),
        }
    }

    fn takes(&self, name: &str) -> bool {
        match self.behavior.as_str() {
            "whitelist" => self.lists(name),
            "allExcept" => !self.lists(name),
            other => other.starts_with("all"),
        }
    }

    /// Whether it takes one of CloudFront's own headers, which "all of the viewer's" leaves out.
    fn asks_for(&self, name: &str) -> bool {
        self.behavior != "allViewer" && self.lists(name) != (self.behavior == "allExcept")
    }

    fn lists(&self, name: &str) -> bool {
        self.names.iter().any(|pattern| matches(pattern, name))
    }
}

/// What counts toward the cache key.
fn keyed(behavior: &Behavior) -> [Chooser; 3] {
    let Some(legacy) = behavior.config.get("ForwardedValues") else {
        return of_policy(
            behavior
                .cache_policy
                .as_ref()
                .and_then(|policy| policy.get(CACHE_KEY)),
        );
    };
    let keys = legacy.item_texts("QueryStringCacheKeys");
    let query = match (legacy.flag("QueryString"), keys.is_empty()) {
        (false, _) => "none",
        (true, true) => "all",
        (true, false) => "whitelist",
    };
    with_lower_case_headers([
        Chooser::new("whitelist", legacy.item_texts("Headers")),
        Chooser::new(
            legacy.text("Cookies/Forward"),
            legacy.item_texts("Cookies/WhitelistedNames"),
        ),
        Chooser::new(query, keys),
    ])
}

/// What reaches the origin besides.
fn forwarded(behavior: &Behavior) -> [Chooser; 3] {
    let mut choosers = of_policy(behavior.origin_request_policy.as_ref());
    if behavior.config.flag("ForwardedValues/QueryString") {
        choosers[QUERY] = Chooser::new("all", Vec::new());
    }
    choosers
}

fn of_policy(policy: Option<&Xml>) -> [Chooser; 3] {
    with_lower_case_headers(SELECTIONS.map(|(element, behavior, list)| {
        match policy.and_then(|policy| policy.get(element)) {
            Some(selection) => Chooser::new(selection.text(behavior), selection.item_texts(list)),
            None => Chooser::new("none", Vec::new()),
        }
    }))
}

fn with_lower_case_headers(mut choosers: [Chooser; 3]) -> [Chooser; 3] {
    choosers[HEADERS]
        .names
        .iter_mut()
        .for_each(|name| name.make_ascii_lowercase());
    choosers
}

/// Without a cache policy, CloudFront forwards the headers that it has no rule for.
fn passes_by_default(name: &str, request: &Request) -> bool {
    match name {
        "authorization" => !request.method.is_safe(),
        "host" | "user-agent" | "referer" | "te" => false,
        _ => !name.starts_with("accept"),
    }
}

fn accepted_encodings(behavior: &Behavior, request: &Request) -> String {
    let accepted = request.header("accept-encoding").unwrap_or_default();
    let is_enabled = |field: &str| {
        behavior
            .cache_policy
            .as_ref()
            .is_some_and(|policy| policy.flag(&format!("{CACHE_KEY}/{field}")))
    };
    let encodings = [
        ("br", "EnableAcceptEncodingBrotli"),
        ("gzip", "EnableAcceptEncodingGzip"),
    ];
    let used = encodings
        .into_iter()
        .filter(|(name, field)| is_enabled(field) && accepted.contains(name));
    used.map(|(name, _)| name).collect::<Vec<_>>().join(",")
}

fn name_of(pair: &str) -> &str {
    pair.split_once('=').map_or(pair, |(name, _)| name)
}

fn filter_query(query: &str, takes: impl Fn(&str) -> bool) -> String {
    query
        .split('&')
        .filter(|pair| !pair.is_empty() && takes(name_of(pair)))
        .collect::<Vec<_>>()
        .join("&")
}
