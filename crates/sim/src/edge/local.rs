//! `http://NAME.localhost:PORT`, by which a browser reaches a site with no DNS and no TLS.
//!
//! The site sees its real name, and the browser sees local ones.

use super::{headers, site};
use crate::api::{Reply, Request};
use crate::services::World;
use crate::services::cloudfront::distribution::DISTRIBUTION;

const SUFFIX: &str = ".localhost";

/// A request's local name, and the name that it stands for.
pub struct Local {
    host: String,
    real: String,
    /// With its colon, or empty.
    port: String,
}

impl Local {
    pub fn of(world: &World, request: &Request) -> Option<Self> {
        let port = request.header("host")?.rsplit_once(':');
        Some(Self {
            real: real_name(world, &request.host)?,
            host: request.host.clone(),
            port: port.map(|(_, it)| format!(":{it}")).unwrap_or_default(),
        })
    }

    /// The request that a viewer of the real name would have sent.
    pub fn inward(&self, world: &World, mut request: Request) -> Request {
        request.host.clone_from(&self.real);
        headers::set(&mut request.headers, "host", &self.real);
        for name in ["origin", "referer"] {
            let real = request.header(name).and_then(|url| {
                let (authority, rest) = split(url)?;
                let host = real_name(world, authority.strip_suffix(&self.port)?)?;
                Some(format!("https://{host}{rest}"))
            });
            if let Some(url) = real {
                headers::set(&mut request.headers, name, &url);
            }
        }
        request
    }

    /// Points the reply's URLs that lead to any site here at that site's local name.
    pub fn outward(&self, world: &World, mut reply: Reply) -> Reply {
        for name in ["location", "access-control-allow-origin"] {
            let url = headers::values(&reply.headers, name).concat();
            if let Some((authority, rest)) = split(&url)
                && let Some(host) = self.local_name(world, authority)
            {
                reply = reply.header(name, &format!("http://{host}{}{rest}", self.port));
            }
        }
        reply
    }

    fn local_name(&self, world: &World, authority: &str) -> Option<String> {
        let host = authority.to_ascii_lowercase();
        let host = host.trim_end_matches(":443").trim_end_matches(":80");
        if host == self.real {
            return Some(self.host.clone());
        }
        let holder = site::holder(world, host)?;
        Some(match holder.assigned.text("DomainName") == host {
            true => holder.id.to_ascii_lowercase() + SUFFIX,
            false => format!("{host}{SUFFIX}"),
        })
    }
}

/// The alias in a local name, or the domain name of the distribution whose id is in it.
fn real_name(world: &World, host: &str) -> Option<String> {
    let name = host.strip_suffix(SUFFIX)?;
    let mut distributions = world.cloudfront.everyones(&DISTRIBUTION);
    match distributions.find(|it| it.id.eq_ignore_ascii_case(name)) {
        Some(distribution) => Some(distribution.assigned.text("DomainName").into()),
        None => site::holder(world, name).map(|_| name.into()),
    }
}

/// A URL's authority, and what follows it.
fn split(url: &str) -> Option<(&str, &str)> {
    let (scheme, rest) = url.split_once("//")?;
    let is_web = ["", "http:", "https:"]
        .iter()
        .any(|it| it.eq_ignore_ascii_case(scheme));
    is_web.then(|| rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())))
}
