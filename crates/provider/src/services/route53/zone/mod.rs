//! `aws_route53_zone`.

mod creation;
mod deletion;
pub mod lookup;
mod settings;

use aws_sdk_route53::operation::get_hosted_zone::GetHostedZoneOutput;
use aws_sdk_route53::types as aws;
use engine::arn;

use super::{listing, name};
use crate::services::prelude::*;

/// A hosted zone, which holds a domain's DNS records. With a `vpc` block it is private.
#[derive(Block, Default)]
pub struct Zone {
    /// The domain's name.
    #[tf(required, replace, spelling = name::stored, layout = name::plain, check = length(1..=1024))]
    name: String,
    /// A note for people.
    #[tf(optional, default = "Managed by Terraform", check = length(0..=256))]
    comment: String,
    /// A reusable delegation set, whose name servers the zone gets.
    #[tf(optional, replace, conflicts(vpc), check = length(0..=32))]
    delegation_set_id: Option<String>,
    /// Whether a public zone's records can still be changed while us-east-1 is down.
    #[tf(optional, computed, reset_to = false)]
    enable_accelerated_recovery: Option<bool>,
    /// Whether a destroy also deletes the records that this stack does not manage.
    #[tf(optional, default = false, local)]
    force_destroy: bool,
    #[tf(block, set)]
    vpc: Vec<Vpc>,
    /// The tags, with the provider's `default_tags`.
    #[tf(optional, computed, label)]
    tags_all: Tags,
    /// The zone's name servers, in alphabetical order.
    #[tf(computed)]
    name_servers: Vec<String>,
    /// The name server that the zone's SOA record names.
    #[tf(computed, resume)]
    primary_name_server: String,
    /// The zone's ARN.
    #[tf(computed)]
    arn: String,
    /// The zone's id.
    #[tf(computed)]
    zone_id: String,
    /// The zone's id.
    #[tf(optional, computed)]
    id: String,
}

/// A VPC in which a private zone answers.
#[derive(Block, Default, Clone, PartialEq)]
pub struct Vpc {
    /// The VPC's id.
    #[tf(required, key, check = length(1..=1024))]
    vpc_id: String,
    /// The VPC's region. Defaults to the provider's.
    #[tf(optional, computed)]
    vpc_region: String,
}

/// Narrows a listing of zones.
#[derive(Block, Default)]
pub struct Filter {
    /// Whether to list only private zones, or only public ones. Without it, both.
    #[tf(optional, strict)]
    private_zone: Option<bool>,
}

impl Resource for Zone {
    const SPEC: Spec = Spec::legacy("aws_route53_zone")
        .identity(&["zone_id"])
        .timeouts(&[Phase::Create, Phase::Update, Phase::Delete])
        .minutes(30);

    async fn create(&mut self, cx: &Context) -> Result<Written> {
        self.make(cx).await.map(|()| Written::Sent)
    }

    async fn read(&mut self, cx: &Context) -> Result {
        let (zone, rest) = get(self.key(), cx).await?;
        self.id = name::id(&zone.id);
        self.zone_id = self.id.clone();
        self.arn = arn_of(&self.id, cx);
        self.name = name::plain(&zone.name);
        self.comment = comment(&zone);
        self.enable_accelerated_recovery = has_recovery(&zone);
        self.delegation_set_id = (rest.delegation_set()).and_then(|it| it.id().map(name::id));
        self.vpc = rest.vpcs().iter().map(Vpc::of).collect();
        self.name_servers = name_servers(&zone, &rest, cx).await?;
        self.primary_name_server = self.name_servers.first().cloned().unwrap_or_default();
        self.name_servers.sort();
        self.tags_all = settings::tags(&self.id, cx).await?;
        Ok(())
    }

    async fn update(&mut self, prior: &Self, cx: &Context) -> Result<Written> {
        if cx.changed(Self::COMMENT) {
            let request = cx.route53().update_hosted_zone_comment().id(self.key());
            let request = request.comment(&self.comment);
            cx.call(|| request.clone().send()).await?;
        }
        self.move_vpcs(&prior.vpc, cx).await?;
        if cx.changed(Self::ENABLE_ACCELERATED_RECOVERY) {
            let is_wanted = self.enable_accelerated_recovery == Some(true);
            settings::set_recovery(self.key(), is_wanted, cx).await?;
        }
        Ok(Written::Sent)
    }

    async fn retag(&self, change: &TagChange, cx: &Context) -> Result {
        settings::retag(self.key(), change, cx).await
    }

    async fn delete(&self, cx: &Context) -> Result {
        self.remove(cx).await
    }

    fn import(id: &str) -> Result<Self> {
        match name::id(id) {
            id if !id.is_empty() && id.bytes().all(|it| it.is_ascii_alphanumeric()) => Ok(Self {
                zone_id: id,
                ..Self::default()
            }),
            _ => Err(Error::bad_import_id(
                id,
                "the zone's, such as Z1D633PJN98FT9",
            )),
        }
    }
}

impl Listable for Zone {
    type Filter = Filter;

    async fn list(filter: Filter, cx: &Context) -> Result<Vec<(String, Self)>> {
        let mut zones = all(cx).await?;
        zones.retain(|zone| filter.private_zone.is_none_or(|it| it == is_private(zone)));
        let listed =
            |zone: &aws::HostedZone| Ok((name::plain(&zone.name), Self::import(&zone.id)?));
        zones.iter().map(listed).collect()
    }
}

impl Zone {
    /// An identity has only `zone_id`.
    fn key(&self) -> &str {
        match self.zone_id.as_str() {
            "" => &self.id,
            id => id,
        }
    }
}

impl Vpc {
    fn of(vpc: &aws::Vpc) -> Self {
        Self {
            vpc_id: FromAws::from_aws(vpc.vpc_id()),
            vpc_region: FromAws::from_aws(vpc.vpc_region()),
        }
    }

    fn shape(&self, cx: &Context) -> aws::Vpc {
        let region = Some(self.vpc_region.as_str()).filter(|it| !it.is_empty());
        let vpc = aws::Vpc::builder().vpc_id(&self.vpc_id);
        vpc.vpc_region(region.unwrap_or(cx.region()).into()).build()
    }
}

/// The zone, and the rest of the reply.
pub async fn get(id: &str, cx: &Context) -> Result<(aws::HostedZone, GetHostedZoneOutput)> {
    let request = cx.route53().get_hosted_zone().id(id);
    let mut reply = cx.call(|| request.clone().send()).await?;
    let zone = reply.hosted_zone.take();
    Ok((zone.ok_or_else(|| Error::incomplete("the zone"))?, reply))
}

async fn all(cx: &Context) -> Result<Vec<aws::HostedZone>> {
    let page = |marker| async move {
        let request = cx.route53().list_hosted_zones().set_marker(marker);
        let page = cx.call(|| request.clone().send()).await?;
        Ok((page.hosted_zones, page.next_marker))
    };
    cx.pages(page).await
}

/// The primary comes first. A private zone has them only in its NS record.
async fn name_servers(
    zone: &aws::HostedZone,
    rest: &GetHostedZoneOutput,
    cx: &Context,
) -> Result<Vec<String>> {
    if let Some(set) = rest.delegation_set() {
        return Ok(set.name_servers.clone());
    }
    let sets = listing::named(&name::id(&zone.id), &name::stored(&zone.name), cx).await?;
    let own = sets.iter().filter(|set| set.r#type == aws::RrType::Ns);
    let values = own.flat_map(|set| set.resource_records());
    Ok(Vec::from_iter(BTreeSet::from_iter(
        values.map(|it| it.value.clone()),
    )))
}

fn arn_of(id: &str, cx: &Context) -> String {
    let partition = arn::partition(cx.region());
    format!("arn:{partition}:route53:::hostedzone/{id}")
}

fn comment(zone: &aws::HostedZone) -> String {
    FromAws::from_aws(zone.config().and_then(|it| it.comment()))
}

fn is_private(zone: &aws::HostedZone) -> bool {
    zone.config().is_some_and(|it| it.private_zone)
}

fn has_recovery(zone: &aws::HostedZone) -> Option<bool> {
    let status = zone.features()?.accelerated_recovery_status();
    Some(status == Some(&aws::AcceleratedRecoveryStatus::Enabled))
}
