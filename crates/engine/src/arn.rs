//! Amazon Resource Names, regions and partitions.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arn<'a> {
    pub partition: &'a str,
    pub service: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    pub resource: &'a str,
}

/// Completes a sentence about a text that is no ARN.
pub const FORM: &str = "must be an ARN, of the form arn:partition:service:region:account:resource";

/// A region's prefix, its partition, and that partition's domain.
const PARTITIONS: &[(&str, &str, &str)] = &[
    ("cn-", "aws-cn", "amazonaws.com.cn"),
    ("us-gov-", "aws-us-gov", "amazonaws.com"),
    ("us-iso-", "aws-iso", "c2s.ic.gov"),
    ("us-isob-", "aws-iso-b", "sc2s.sgov.gov"),
    ("eu-isoe-", "aws-iso-e", "cloud.adc-e.uk"),
    ("us-isof-", "aws-iso-f", "csp.hci.ic.gov"),
    ("eusc-", "aws-eusc", "amazonaws.eu"),
];

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.strip_prefix("arn:")?.splitn(5, ':');
        Some(Self {
            partition: parts.next()?,
            service: parts.next()?,
            region: parts.next()?,
            account: parts.next()?,
            resource: parts.next()?,
        })
    }

    /// What follows the last slash, such as a role's name without its path.
    pub fn name(&self) -> &'a str {
        self.resource.rsplit('/').next().unwrap_or(self.resource)
    }
}

impl fmt::Display for Arn<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            partition,
            service,
            region,
            account,
            resource,
        } = self;
        write!(
            out,
            "arn:{partition}:{service}:{region}:{account}:{resource}"
        )
    }
}

/// For `check = parses(arn::check)`.
pub fn check(text: &str) -> Result<(), String> {
    Arn::parse(text).map(drop).ok_or_else(|| FORM.to_owned())
}

pub fn partition(region: &str) -> &'static str {
    partition_of(region).1
}

pub fn dns_suffix(region: &str) -> &'static str {
    partition_of(region).2
}

/// Whether it has the form of a region's name, such as `eu-west-1`.
pub fn is_region(text: &str) -> bool {
    text.rsplit_once('-').is_some_and(|(area, number)| {
        let is_area = area.contains('-')
            && area
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        is_area && number.parse::<u8>().is_ok()
    })
}

fn partition_of(region: &str) -> (&'static str, &'static str, &'static str) {
    let special = PARTITIONS
        .iter()
        .find(|(prefix, ..)| region.starts_with(prefix));
    special.copied().unwrap_or(("", "aws", "amazonaws.com"))
}
