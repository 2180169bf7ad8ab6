//! Keeps web pages away from the API, through which they could run code on this machine.

use std::net::IpAddr;

use crate::api::Request;

/// Refuses a call that a browser may have sent on a page's behalf.
pub fn check(request: &Request) -> Result<(), String> {
    // A page can make its own name resolve to this machine, but not an address or `localhost`.
    let host = request.host.as_str();
    if !(host == "localhost" || host.ends_with(".localhost") || host.parse::<IpAddr>().is_ok()) {
        return Err(format!(
            "No distribution or function URL has the name {host:?}. \
             For API calls, use the simulator's address or localhost."
        ));
    }
    // A site's page outlives its distribution, and its name would then lead to the API.
    if let Some(name) = host.strip_suffix(".localhost")
        && is_from_browser(request)
    {
        return Err(format!(
            "No distribution has the id or alias {name:?}. \
             The simulator refuses API and control calls from web pages."
        ));
    }
    let own = format!("http://{}", request.header("host").unwrap_or_default());
    let foreign_origin = request
        .headers
        .get_all("origin")
        .iter()
        .any(|origin| origin != own.as_str());
    let foreign_site = request
        .header("sec-fetch-site")
        .is_some_and(|site| !matches!(site, "none" | "same-origin"));
    if foreign_origin || foreign_site {
        return Err("The simulator refuses API and control calls from web pages.".into());
    }
    Ok(())
}

/// Browsers send `Sec-Fetch-Site` with every request to `localhost`, and no page can remove it.
pub fn is_from_browser(request: &Request) -> bool {
    (["sec-fetch-site", "origin", "referer"].iter()).any(|it| request.headers.contains_key(*it))
}

/// The name in a `Host` header: lower case, without the port or an IPv6 address's brackets.
pub fn host_name(header: &str) -> String {
    let name = match header.strip_prefix('[') {
        Some(rest) => rest.split(']').next(),
        None => header.split(':').next(),
    };
    let name = (name.unwrap_or_default().trim_end_matches('.')).to_ascii_lowercase();
    // SDKs put an account, or a bucket with dots, even before an address. No DNS name ends in a number.
    match name.strip_suffix(".127.0.0.1") {
        Some(front) => format!("{front}.localhost"),
        None => name,
    }
}
