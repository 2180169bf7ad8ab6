//! The data source `aws_region`.

use engine::arn;

use crate::services::prelude::*;

const DESCRIPTIONS: &[(&str, &str)] = &[
    ("af-south-1", "Africa (Cape Town)"),
    ("ap-east-1", "Asia Pacific (Hong Kong)"),
    ("ap-east-2", "Asia Pacific (Taipei)"),
    ("ap-northeast-1", "Asia Pacific (Tokyo)"),
    ("ap-northeast-2", "Asia Pacific (Seoul)"),
    ("ap-northeast-3", "Asia Pacific (Osaka)"),
    ("ap-south-1", "Asia Pacific (Mumbai)"),
    ("ap-south-2", "Asia Pacific (Hyderabad)"),
    ("ap-southeast-1", "Asia Pacific (Singapore)"),
    ("ap-southeast-2", "Asia Pacific (Sydney)"),
    ("ap-southeast-3", "Asia Pacific (Jakarta)"),
    ("ap-southeast-4", "Asia Pacific (Melbourne)"),
    ("ap-southeast-5", "Asia Pacific (Malaysia)"),
    ("ap-southeast-6", "Asia Pacific (New Zealand)"),
    ("ap-southeast-7", "Asia Pacific (Thailand)"),
    ("ca-central-1", "Canada (Central)"),
    ("ca-west-1", "Canada West (Calgary)"),
    ("cn-north-1", "China (Beijing)"),
    ("cn-northwest-1", "China (Ningxia)"),
    ("eu-central-1", "Europe (Frankfurt)"),
    ("eu-central-2", "Europe (Zurich)"),
    ("eu-isoe-west-1", "EU ISOE West"),
    ("eu-north-1", "Europe (Stockholm)"),
    ("eu-south-1", "Europe (Milan)"),
    ("eu-south-2", "Europe (Spain)"),
    ("eu-west-1", "Europe (Ireland)"),
    ("eu-west-2", "Europe (London)"),
    ("eu-west-3", "Europe (Paris)"),
    ("eusc-de-east-1", "AWS European Sovereign Cloud (Germany)"),
    ("il-central-1", "Israel (Tel Aviv)"),
    ("me-central-1", "Middle East (UAE)"),
    ("me-south-1", "Middle East (Bahrain)"),
    ("mx-central-1", "Mexico (Central)"),
    ("sa-east-1", "South America (Sao Paulo)"),
    ("us-east-1", "US East (N. Virginia)"),
    ("us-east-2", "US East (Ohio)"),
    ("us-gov-east-1", "AWS GovCloud (US-East)"),
    ("us-gov-west-1", "AWS GovCloud (US-West)"),
    ("us-iso-east-1", "US ISO East"),
    ("us-iso-west-1", "US ISO WEST"),
    ("us-isob-east-1", "US ISOB East (Ohio)"),
    ("us-isob-west-1", "US ISOB West"),
    ("us-isof-east-1", "US ISOF EAST"),
    ("us-isof-south-1", "US ISOF SOUTH"),
    ("us-west-1", "US West (N. California)"),
    ("us-west-2", "US West (Oregon)"),
];

/// The regions that this release knows in the partition of `region`.
pub fn siblings(region: &str) -> impl Iterator<Item = &'static str> + use<> {
    let partition = arn::partition(region);
    let names = DESCRIPTIONS.iter().map(|(name, _)| *name);
    names.filter(move |name| arn::partition(name) == partition)
}

/// A region: the provider's, unless an argument names another.
#[derive(Block, Default)]
pub struct Region {
    /// The region's name.
    #[tf(optional, computed)]
    region: String,
    /// The region's name.
    #[tf(optional, computed, deprecated = "Use region.")]
    name: String,
    /// The host of EC2's endpoint in the region.
    #[tf(optional, computed)]
    endpoint: String,
    /// Such as `Europe (Ireland)`. It is empty for a region that is newer than this release.
    #[tf(computed)]
    description: String,
    /// The region's name.
    #[tf(optional, computed)]
    id: String,
}

impl DataSource for Region {
    const SPEC: Spec = Spec::exact("aws_region");

    async fn read(&mut self, cx: &Context) -> Result {
        let region = self.named()?.unwrap_or(cx.region()).to_owned();
        let description = DESCRIPTIONS.iter().find(|(name, _)| *name == region);
        *self = Self {
            endpoint: endpoint(&region),
            description: description.map_or("", |(_, text)| text).to_owned(),
            name: region.clone(),
            id: region.clone(),
            region,
        };
        Ok(())
    }
}

impl Region {
    /// The region that the arguments agree on.
    fn named(&self) -> Result<Option<&str>> {
        let of_endpoint = self
            .endpoint
            .split('.')
            .nth(1)
            .filter(|region| endpoint(region) == self.endpoint);
        let named = [
            self.region.as_str(),
            &self.name,
            of_endpoint.unwrap_or(&self.endpoint),
        ];
        let named = BTreeSet::from_iter(named.into_iter().filter(|name| !name.is_empty()));
        if let Some(odd) = named.iter().find(|name| !arn::is_region(name)) {
            let detail = format!(
                "{odd:?} names no region. Write it as in eu-west-1, or ec2.eu-west-1.amazonaws.com."
            );
            return Err(Error::new("No such region", detail));
        }
        if named.len() > 1 {
            return Err(Error::new(
                "Several regions match",
                "region, name and endpoint disagree. Set only region.",
            ));
        }
        Ok(named.first().copied())
    }
}

fn endpoint(region: &str) -> String {
    format!("ec2.{region}.{}", arn::dns_suffix(region))
}
