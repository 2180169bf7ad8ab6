//! A record's blocks.

use aws_sdk_route53::types as aws;

use super::super::name;
use crate::services::prelude::*;
use crate::wire::Built;

/// Another of AWS's objects, or another record of the zone, whose addresses the record answers with.
#[derive(Block, Wire, Default, Clone, PartialEq)]
#[wire(aws::AliasTarget)]
pub struct Alias {
    /// The target's domain name.
    #[tf(required, spelling = name::stored, layout = name::stored, check = length(1..=1024))]
    #[wire(name = dns_name)]
    pub name: String,
    /// The target's zone, such as a distribution's `hosted_zone_id`.
    #[tf(required, check = length(1..=32))]
    #[wire(name = hosted_zone_id)]
    zone_id: String,
    /// Whether the record counts as unhealthy when its target does. CloudFront takes only `false`.
    #[tf(required)]
    evaluate_target_health: bool,
}

/// Answers resolvers whose addresses are in one location of a CIDR collection.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::CidrRoutingConfig)]
pub struct Cidr {
    /// The collection's id.
    #[tf(required)]
    collection_id: String,
    /// The location's name, or `*` for all other addresses.
    #[tf(required)]
    location_name: String,
}

/// Answers with the secondary record while the primary is unhealthy.
#[derive(Block, Default, Clone)]
pub struct Failover {
    /// Which of the two this is.
    #[tf(required, check = known(aws::ResourceRecordSetFailover::values()))]
    pub r#type: String,
}

/// Answers those who ask from one part of the world.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::GeoLocation)]
pub struct Geolocation {
    /// A continent's code, such as `EU`.
    #[tf(optional)]
    #[wire(name = continent_code)]
    continent: Option<String>,
    /// A country's code, or `*` for everywhere else.
    #[tf(optional)]
    #[wire(name = country_code)]
    country: Option<String>,
    /// The code of a state of that country.
    #[tf(optional)]
    #[wire(name = subdivision_code)]
    subdivision: Option<String>,
}

/// Answers those to whom this record's place is the nearest.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::GeoProximityLocation)]
pub struct Geoproximity {
    /// The place, as a region.
    #[tf(optional)]
    aws_region: Option<String>,
    /// The place, as a group of Local Zones.
    #[tf(optional)]
    local_zone_group: Option<String>,
    /// The place, as a point.
    #[tf(block, set)]
    #[wire(with = only_point)]
    pub coordinates: Vec<Coordinates>,
    /// Widens the area that it serves, or below 0 narrows it.
    #[tf(optional, check = range(-99..=99))]
    #[wire(or = 0)]
    bias: Option<i32>,
}

/// A point on the globe.
#[derive(Block, Wire, Default, Clone)]
#[wire(aws::Coordinates)]
pub struct Coordinates {
    /// Degrees north, to two decimals.
    #[tf(required)]
    latitude: String,
    /// Degrees east, to two decimals.
    #[tf(required)]
    longitude: String,
}

/// Answers those who reach this record's region the soonest.
#[derive(Block, Default, Clone)]
pub struct Latency {
    /// The region.
    #[tf(required)]
    pub region: String,
}

/// Answers a share of all who ask.
#[derive(Block, Default, Clone)]
pub struct Weighted {
    /// Its share, against the sum for all records of this name and type.
    #[tf(required, check = range(0..=255))]
    pub weight: i64,
}

/// A set of blocks here, and one point in AWS.
mod only_point {
    use super::{Built, Coordinates, FromAws, ToAws, aws};

    pub fn to_aws(points: &[Coordinates]) -> Built<Option<aws::Coordinates>> {
        points.first().map_or(Ok(None), |point| point.to_aws())
    }

    pub fn from_aws(point: Option<&aws::Coordinates>) -> Vec<Coordinates> {
        Vec::from_iter(point.map(|point| Coordinates::from_aws(Some(point))))
    }
}
