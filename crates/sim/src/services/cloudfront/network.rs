//! VPC origins, Anycast IP lists and trust stores.

use super::call::Call;
use super::kind::{
    Deployment, IdForm, Kind, Progress, Quota, Tagging, View, Write, illegal_update,
};
use super::object::Object;
use super::paging::{Listing, Paging};
use super::settings::{NETWORK_DEPLOY, STORE_PROVISION};
use super::shape::{Form, invalid};
use super::{crud, distribution, writes};
use crate::api::Caller;
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::services::{World, s3};

pub static VPC_ORIGIN: Kind = Kind {
    name: "cloudfront_vpc_origin",
    noun: "VPC origin",
    arn_type: "vpcorigin",
    id: IdForm::Long("vo_"),
    routes: &[
        ("CreateVpcOrigin", crud::create),
        ("ListVpcOrigins", crud::list),
        ("GetVpcOrigin", crud::get),
        ("UpdateVpcOrigin", crud::update),
        ("DeleteVpcOrigin", delete_vpc_origin),
        (
            "ListDistributionsByVpcOriginId",
            distribution::list_user_ids,
        ),
    ],
    shape: Form::of("VpcOriginEndpointConfig"),
    named_at: &[("VpcOriginId", "Id")],
    tagging: Tagging::Tagged,
    quota: Quota::Fixed(25),
    deployment: NETWORK,
    view: View(
        "VpcOrigin",
        "Id Arn AccountId Status CreatedTime LastModifiedTime VpcOriginEndpointConfig",
    ),
    listing: Listing::new(
        "VpcOriginList",
        Paging::Marked,
        View(
            "VpcOriginSummary",
            "Id Name Status CreatedTime LastModifiedTime Arn AccountId OriginEndpointArn",
        ),
    ),
    rules: vpc_origin_rules,
    delete_rules: check_deployed,
    derive: |_, origin, name| {
        (name == "OriginEndpointArn").then(|| Xml::leaf(name, origin.config().text("Arn")))
    },
    ..Kind::PLAIN
};

pub static ANYCAST_IP_LIST: Kind = Kind {
    name: "cloudfront_anycast_ip_list",
    noun: "Anycast IP list",
    arn_type: "anycast-ip-list",
    id: IdForm::Long("aip_"),
    routes: &[
        ("CreateAnycastIpList", crud::create),
        ("ListAnycastIpLists", crud::list),
        ("GetAnycastIpList", crud::get),
        ("UpdateAnycastIpList", crud::patch),
        ("DeleteAnycastIpList", crud::delete),
        (
            "ListDistributionsByAnycastIpListId",
            distribution::list_users,
        ),
    ],
    shape: Form("AnycastIpListConfig", "CreateAnycastIpListRequest"),
    named_at: &[("AnycastIpListId", "Id")],
    tagging: Tagging::Tagged,
    deployment: NETWORK,
    view: View(
        "AnycastIpList",
        "Id Name Status Arn IpAddressType IpamConfig AnycastIps IpCount LastModifiedTime",
    ),
    listing: Listing::new(
        "AnycastIpListCollection",
        Paging::Marked,
        View(
            "AnycastIpListSummary",
            "Id Name Status Arn IpCount LastModifiedTime IpAddressType ETag IpamConfig",
        ),
    ),
    delete_rules: check_deployed,
    assign: |ids, list| {
        // From a range that is set aside for documentation.
        let first = ids.rng().i64(1..200);
        let hosts = first..first + list.config().number("IpCount").unwrap_or_default();
        vec![
            Xml::new("AnycastIps")
                .with_all(hosts.map(|host| Xml::leaf("AnycastIp", format!("198.51.100.{host}")))),
        ]
    },
    derive: |_, list, name| {
        let ranges = list
            .config()
            .get("IpamCidrConfigs")
            .filter(|_| name == "IpamConfig")?;
        Some(
            Xml::new(name)
                .field("Quantity", ranges.children.len())
                .with(ranges.clone()),
        )
    },
    ..Kind::PLAIN
};

pub static TRUST_STORE: Kind = Kind {
    name: "cloudfront_trust_store",
    noun: "trust store",
    arn_type: "trust-store",
    id: IdForm::Long("ts_"),
    routes: &[
        ("CreateTrustStore", crud::create),
        ("ListTrustStores", crud::list),
        ("GetTrustStore", crud::get),
        ("UpdateTrustStore", update_trust_store),
        ("DeleteTrustStore", crud::delete),
        ("ListDistributionsByTrustStore", distribution::list_users),
    ],
    shape: Form("TrustStoreSettings", "CreateTrustStoreRequest"),
    also_known_by: &["Arn", "Name"],
    named_at: &[("TrustStoreId", "Id")],
    tagging: Tagging::Tagged,
    deployment: Deployment::EachWrite(Progress {
        duration: &STORE_PROVISION,
        busy: "pending",
        done: "active",
    }),
    view: View(
        "TrustStore",
        "Id Arn Name Status NumberOfCaCertificates LastModifiedTime UseClientCertificateOCSPEndpoint",
    ),
    listing: Listing::new(
        "TrustStoreList",
        Paging::Bare,
        View(
            "TrustStoreSummary",
            "Id Arn Name Status NumberOfCaCertificates LastModifiedTime ETag",
        ),
    ),
    rules: count_certificates,
    ..Kind::PLAIN
};

const NETWORK: Deployment = Deployment::EachWrite(Progress {
    duration: &NETWORK_DEPLOY,
    busy: "Deploying",
    done: "Deployed",
});
const USE_OCSP: &str = "UseClientCertificateOCSPEndpoint";

fn vpc_origin_rules(write: &mut Write) -> ApiResult<()> {
    let Some(old) = write.old else { return Ok(()) };
    if write
        .world
        .cloudfront
        .accepted_users(&old.arn)
        .next()
        .is_some()
    {
        let message =
            "The specified VPC origin is currently associated with one or more distributions.";
        return Err(ApiError::new(409, "CannotUpdateEntityWhileInUse", message));
    }
    match old.is_deploying(write.world.now) {
        true => Err(illegal_update(
            "The VPC origin cannot be updated while it is Deploying.",
        )),
        false => Ok(()),
    }
}

fn check_deployed(world: &World, object: &Object) -> ApiResult<()> {
    let message = format!(
        "The {} cannot be deleted while it is Deploying.",
        object.kind.noun
    );
    match object.is_deploying(world.now) {
        true => Err(ApiError::new(400, "IllegalDelete", message)),
        false => Ok(()),
    }
}

fn delete_vpc_origin(world: &mut World, call: &Call) -> ApiResult<Output> {
    let origin = call.matched(world)?;
    writes::remove(world, &origin)?;
    Ok(origin.reply(world))
}

fn update_trust_store(world: &mut World, call: &Call) -> ApiResult<Output> {
    let ocsp = call.parameter(USE_OCSP).map(|it| Xml::leaf(USE_OCSP, it));
    let fields = Vec::from_iter(ocsp.into_iter().chain(call.input.document.clone()));
    let store = crud::merge(world, call, &call.matched(world)?, fields)?;
    Ok(store.reply(world))
}

fn count_certificates(write: &mut Write) -> ApiResult<()> {
    let location = write
        .config
        .get("CaCertificatesBundleSource/CaCertificatesBundleS3Location");
    let [bucket, key, region, version] = ["Bucket", "Key", "Region", "Version"]
        .map(|name| location.map_or("", |location| location.text(name)));
    let reader = Caller {
        region: region.into(),
        ..write.caller.clone()
    };
    let version = Some(version).filter(|version| !version.is_empty());
    let (bundle, _) = s3::fetch(write.world, &reader, bucket, key, version).map_err(|error| {
        invalid(format!(
            "The CA certificates bundle cannot be read: {}",
            error.message
        ))
    })?;
    match String::from_utf8_lossy(&bundle)
        .matches("-----BEGIN CERTIFICATE-----")
        .count()
    {
        0 => {
            return Err(invalid(
                "The CA certificates bundle holds no certificate in PEM form.",
            ));
        }
        count => write.config.set("NumberOfCaCertificates", count),
    }
    Ok(())
}
