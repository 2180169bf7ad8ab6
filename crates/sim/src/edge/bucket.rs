//! Asks a bucket that the simulator holds, as whoever the origin signs as.

use super::Failure;
use super::site::Site;
use crate::api::{Reply, Request};
use crate::protocol::Xml;
use crate::services::World;
use crate::services::cloudfront::origin_access::IDENTITY;
use crate::services::s3::{self, Endpoint, Fetch, Reader};

/// The reply, and why it is a refusal. `signer` is the distribution, if an access control signs.
pub fn fetch(
    world: &World,
    site: &Site,
    (origin, endpoint): (&Xml, &Endpoint),
    request: &Request,
    signer: Option<&str>,
) -> Result<(Reply, Option<String>), Failure> {
    // Every viewer counts as having come over HTTPS, which `match-viewer` then uses.
    let is_secure = origin.text("CustomOriginConfig/OriginProtocolPolicy") != "http-only";
    if endpoint.is_website && is_secure {
        let cause =
            "a bucket's website has no HTTPS, so the origin's protocol policy must be http-only";
        return Err(Failure::unreachable(504, cause.into()));
    }
    let path = origin.text("S3OriginConfig/OriginAccessIdentity");
    let id = path.rsplit('/').next().unwrap_or(path);
    let reader = match (
        signer,
        world.cloudfront.at_edge(&IDENTITY, &site.account, id),
    ) {
        _ if endpoint.is_website => Reader::Anonymous,
        (Some(arn), _) => Reader::Distribution { arn: arn.into() },
        (None, Some(identity)) => Reader::Identity {
            id: identity.id.clone(),
            canonical_id: identity.assigned.text("S3CanonicalUserId").into(),
        },
        (None, None) => Reader::Anonymous,
    };
    let fetch = Fetch {
        endpoint,
        request,
        reader,
        is_secure,
    };
    Ok(s3::serve(world, &fetch))
}
