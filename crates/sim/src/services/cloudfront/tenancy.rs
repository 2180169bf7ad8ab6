//! The tenants of multi-tenant distributions, and the connection groups that route to them.

use super::call::Call;
use super::distribution::{self, DEPLOYMENT, DISTRIBUTION, domains};
use super::kind::{IdForm, Kind, Quota, Tagging, View, Write};
use super::object::Object;
use super::paging::{Listing, Paging};
use super::shape::{Form, invalid};
use super::{crud, invalidation, writes};
use crate::error::{ApiError, ApiResult};
use crate::protocol::{Output, Xml};
use crate::services::World;

pub static CONNECTION_GROUP: Kind = Kind {
    name: "cloudfront_connection_group",
    noun: "connection group",
    arn_type: "connection-group",
    id: IdForm::Long("cg_"),
    routes: &[
        ("CreateConnectionGroup", crud::create),
        ("ListConnectionGroups", crud::list),
        ("GetConnectionGroup", crud::get),
        ("GetConnectionGroupByRoutingEndpoint", group_by_endpoint),
        ("UpdateConnectionGroup", crud::patch),
        ("DeleteConnectionGroup", crud::delete),
    ],
    shape: Form("ConnectionGroupConfig", "CreateConnectionGroupRequest"),
    also_known_by: &["Arn", "Name"],
    named_at: &[("ConnectionGroupId", "Id")],
    tagging: Tagging::Tagged,
    deployment: DEPLOYMENT,
    view: View(
        "ConnectionGroup",
        "Id Name Arn CreatedTime LastModifiedTime Tags Ipv6Enabled RoutingEndpoint AnycastIpListId Status Enabled IsDefault",
    ),
    listing: Listing::new(
        "ConnectionGroups",
        Paging::Bare,
        View(
            "ConnectionGroupSummary",
            "Id Name Arn RoutingEndpoint CreatedTime LastModifiedTime ETag AnycastIpListId Enabled Status IsDefault",
        ),
    )
    .filtered_by(&["AssociationFilter/AnycastIpListId"]),
    delete_rules: check_disabled,
    assign: |ids, group| {
        let endpoint = Xml::leaf("RoutingEndpoint", format!("d{}.cloudfront.net", ids.lower(13)));
        vec![endpoint, Xml::leaf("IsDefault", group.has("Name", DEFAULT_GROUP))]
    },
    ..Kind::PLAIN
};

pub static TENANT: Kind = Kind {
    name: "cloudfront_distribution_tenant",
    noun: "distribution tenant",
    arn_type: "distribution-tenant",
    id: IdForm::Long("dt_"),
    routes: &[
        ("CreateDistributionTenant", crud::create),
        ("ListDistributionTenants", crud::list),
        ("ListDistributionTenantsByCustomization", crud::list),
        ("GetDistributionTenant", crud::get),
        ("GetDistributionTenantByDomain", tenant_by_domain),
        ("GetManagedCertificateDetails", managed_certificate),
        ("UpdateDistributionTenant", crud::patch),
        ("DeleteDistributionTenant", crud::delete),
        ("AssociateDistributionTenantWebACL", distribution::associate_web_acl),
        ("DisassociateDistributionTenantWebACL", distribution::disassociate_web_acl),
        ("CreateInvalidationForDistributionTenant", invalidation::create),
        ("GetInvalidationForDistributionTenant", invalidation::get),
        ("ListInvalidationsForDistributionTenant", invalidation::list),
    ],
    shape: Form("DistributionTenantConfig", "CreateDistributionTenantRequest"),
    also_known_by: &["Arn", "Name"],
    tagging: Tagging::Tagged,
    quota: Quota::Fixed(10_000),
    deployment: DEPLOYMENT,
    view: View(
        "DistributionTenant",
        "Id DistributionId Name Arn Domains Tags Customizations Parameters ConnectionGroupId CreatedTime
         LastModifiedTime Enabled Status",
    ),
    listing: Listing::new(
        "DistributionTenantList",
        Paging::Bare,
        View(
            "DistributionTenantSummary",
            "Id DistributionId Name Arn Domains ConnectionGroupId Customizations CreatedTime LastModifiedTime ETag Enabled Status",
        ),
    )
    .filtered_by(&["AssociationFilter/DistributionId", "AssociationFilter/ConnectionGroupId", "WebACLArn", "CertificateArn"]),
    rules: tenant_rules,
    delete_rules: check_disabled,
    assign: |ids, tenant| {
        let arn = format!("arn:aws:acm:us-east-1:{}:certificate/{}", tenant.account, ids.uuid());
        vec![Xml::leaf("ManagedCertificateArn", arn)]
    },
    derive: tenant_field,
    ..Kind::PLAIN
};

/// A tenant's `Customizations`, with another web ACL or, for an empty ARN, none.
pub fn customized_with_web_acl(config: &Xml, arn: &str) -> Xml {
    let mut customizations = config
        .get("Customizations")
        .cloned()
        .unwrap_or_else(|| Xml::new("Customizations"));
    customizations.take("WebAcl");
    customizations.with_all((!arn.is_empty()).then(|| {
        Xml::new("WebAcl")
            .field("Action", "override")
            .field("Arn", arn)
    }))
}

/// The value of each parameter of a multi-tenant distribution for one tenant, if it has one.
pub fn parameters<'a>(
    distribution: &'a Xml,
    tenant: &'a Xml,
) -> impl Iterator<Item = (&'a Xml, Option<&'a str>)> {
    distribution
        .all("TenantConfig/ParameterDefinitions/member")
        .into_iter()
        .map(|definition| {
            let given = tenant
                .all("Parameters/member")
                .into_iter()
                .find(|one| one.text("Name") == definition.text("Name"));
            let value = given
                .and_then(|given| given.get("Value"))
                .or(definition.get("Definition/StringSchema/DefaultValue"));
            (definition, value.map(|value| value.text.as_str()))
        })
}

const DEFAULT_GROUP: &str = "CreatedByCloudFront";

fn tenant_rules(write: &mut Write) -> ApiResult<()> {
    write.forbid_change("Name")?;
    domains::check(write)?;
    super::certificates::check(write)?;
    let Ok(Some(distribution)) = write.named_at(&DISTRIBUTION, "DistributionId") else {
        return Err(ApiError::new(
            404,
            "EntityNotFound",
            DISTRIBUTION.missing().message,
        ));
    };
    if !distribution::is_multi_tenant(distribution.config()) {
        return Err(ApiError::new(
            409,
            "InvalidAssociation",
            "A tenant needs a multi-tenant distribution.",
        ));
    }
    for (definition, value) in parameters(distribution.config(), write.config) {
        if value.is_none() && definition.flag("Definition/StringSchema/Required") {
            return Err(invalid(format!(
                "The distribution requires the parameter {}.",
                definition.text("Name")
            )));
        }
    }
    let is_emptied = |child: &Xml| {
        matches!(&*child.name, "Customizations" | "Parameters") && child.children.is_empty()
    };
    write.config.children.retain(|child| !is_emptied(child));
    if write.config.get("ConnectionGroupId").is_none() {
        let id = default_group(write)?;
        write.config.set("ConnectionGroupId", id);
    }
    Ok(())
}

/// CloudFront makes an account's default group when a tenant first needs it.
fn default_group(write: &mut Write) -> ApiResult<String> {
    if let Some(group) =
        write
            .world
            .cloudfront
            .find(&CONNECTION_GROUP, &write.caller.account, DEFAULT_GROUP)
    {
        return Ok(group.id.clone());
    }
    let group = writes::draft(
        write.world,
        &CONNECTION_GROUP,
        write.caller,
        Xml::default().field("Name", DEFAULT_GROUP),
    )?;
    Ok(writes::commit(write.world, group).id)
}

fn tenant_field(_: &World, tenant: &Object, name: &str) -> Option<Xml> {
    match name {
        "Domains" => {
            let entry = |domain| {
                Xml::new("member")
                    .field("Domain", domain)
                    .field("Status", "active")
            };
            Some(Xml::new(name).with_all(domains::of(tenant.config()).map(entry)))
        }
        "WebACLArn" => tenant.config().get("Customizations/WebAcl/Arn").cloned(),
        "CertificateArn" => tenant
            .config()
            .get("Customizations/Certificate/Arn")
            .cloned(),
        _ => None,
    }
}

fn check_disabled(_: &World, object: &Object) -> ApiResult<()> {
    let message = format!(
        "The {} you are trying to delete has not been disabled.",
        object.kind.noun
    );
    match object.config().flag("Enabled") {
        true => Err(ApiError::new(409, "ResourceNotDisabled", message)),
        false => Ok(()),
    }
}

fn group_by_endpoint(world: &mut World, call: &Call) -> ApiResult<Output> {
    let endpoint = call.required("RoutingEndpoint")?;
    show_first(world, call, |group| group.has("RoutingEndpoint", &endpoint))
}

fn tenant_by_domain(world: &mut World, call: &Call) -> ApiResult<Output> {
    let domain = call.required("Domain")?;
    show_first(world, call, |tenant| {
        domains::of(tenant.config()).any(|held| held == domain)
    })
}

fn show_first(
    world: &World,
    call: &Call,
    is_wanted: impl Fn(&Object) -> bool,
) -> ApiResult<Output> {
    let found = world
        .cloudfront
        .owned(call.kind, call.account())
        .find(|object| is_wanted(object));
    Ok(found.ok_or_else(|| call.kind.missing())?.reply(world))
}

/// The certificate is issued once the tenant has first deployed.
fn managed_certificate(world: &mut World, call: &Call) -> ApiResult<Output> {
    let tenant = call.object(world)?;
    let missing = || {
        ApiError::new(
            404,
            "EntityNotFound",
            "The distribution tenant has no managed certificate.",
        )
    };
    let request = tenant
        .config()
        .get("ManagedCertificateRequest")
        .ok_or_else(missing)?;
    let details = Xml::new("ManagedCertificateDetails")
        .field(
            "CertificateArn",
            tenant.assigned.text("ManagedCertificateArn"),
        )
        .field(
            "CertificateStatus",
            if tenant.rollout.live.is_some() {
                "issued"
            } else {
                "pending-validation"
            },
        )
        .with_all(request.pick("ValidationTokenHost"));
    Ok(Output::document(details))
}
