"""The types that distributions use. One row takes a type through its whole life."""

import json
from dataclasses import dataclass, field
from typing import Any

import pytest
from botocore import xform_name
from cloudfront import CACHING_OPTIMIZED, DEPLOY, PEM, Site, counted, origin
from simulator import refused

NETWORK_DEPLOY = 300
KINESIS = {
    "StreamType": "Kinesis",
    "KinesisStreamConfig": {"RoleARN": "arn:role", "StreamARN": "arn:stream"},
}
KEY = {"CallerReference": "a", "Name": "a", "EncodedKey": PEM}
NOTHING = {
    "CookiesConfig": {"CookieBehavior": "none"},
    "QueryStringsConfig": {"QueryStringBehavior": "none"},
}
BUNDLE = {
    "CaCertificatesBundleS3Location": {
        "Bucket": "roots",
        "Key": "ca.pem",
        "Region": "us-east-1",
    }
}


@dataclass
class Row:
    name: str
    plural: str
    config: dict[str, Any]
    in_use: str
    # What makes a distribution use the object with this id.
    use: Any
    change: dict[str, Any] = field(default_factory=lambda: {"Comment": "<new> & 🙂"})
    lookup: str = ""


def in_behavior(name):
    return lambda value: {"default": {name: value}}


def in_origin(**fields):
    return {"Origins": counted(origin(**fields))}


ROWS = [
    Row(
        "CachePolicy",
        "CachePolicies",
        {"Name": "a", "MinTTL": 1},
        "CachePolicyInUse",
        in_behavior("CachePolicyId"),
        lookup="CachePolicyId",
    ),
    Row(
        "OriginRequestPolicy",
        "OriginRequestPolicies",
        {"Name": "a", "HeadersConfig": {"HeaderBehavior": "allViewer"}, **NOTHING},
        "OriginRequestPolicyInUse",
        in_behavior("OriginRequestPolicyId"),
        lookup="OriginRequestPolicyId",
    ),
    Row(
        "ResponseHeadersPolicy",
        "ResponseHeadersPolicies",
        {
            "Name": "a",
            "ServerTimingHeadersConfig": {"Enabled": True, "SamplingRate": 0.5},
        },
        "ResponseHeadersPolicyInUse",
        in_behavior("ResponseHeadersPolicyId"),
        lookup="ResponseHeadersPolicyId",
    ),
    Row(
        "OriginAccessControl",
        "OriginAccessControls",
        {
            "Name": "a",
            "SigningProtocol": "sigv4",
            "SigningBehavior": "always",
            "OriginAccessControlOriginType": "s3",
        },
        "OriginAccessControlInUse",
        lambda value: in_origin(OriginAccessControlId=value),
        {"Description": "new"},
    ),
    Row(
        "CloudFrontOriginAccessIdentity",
        "CloudFrontOriginAccessIdentities",
        {"CallerReference": "a", "Comment": ""},
        "CloudFrontOriginAccessIdentityInUse",
        lambda value: in_origin(
            CustomOriginConfig=None,
            S3OriginConfig={
                "OriginAccessIdentity": f"origin-access-identity/cloudfront/{value}"
            },
        ),
    ),
]


def call(cf, operation, **request):
    return getattr(cf, xform_name(operation))(**request)


def public_key(cf):
    return cf.create_public_key(PublicKeyConfig=KEY)["PublicKey"]["Id"]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.name)
def test_a_whole_life(sim, cf, row):
    element, changed = f"{row.name}Config", {**row.config, **row.change}
    made = call(cf, f"Create{row.name}", **{element: row.config})
    name = {"Id": made[row.name]["Id"]}
    with refused(f"{row.name}AlreadyExists"):
        call(cf, f"Create{row.name}", **{element: changed})
    etag = call(
        cf, f"Update{row.name}", **name, IfMatch=made["ETag"], **{element: changed}
    )["ETag"]
    assert changed.items() <= call(cf, f"Get{element}", **name)[element].items()
    assert name["Id"] in str(call(cf, f"List{row.plural}"))

    site = Site(sim, **row.use(name["Id"]))
    if row.lookup:
        users = call(cf, f"ListDistributionsBy{row.lookup}", **{row.lookup: name["Id"]})
        assert users["DistributionIdList"]["Items"] == [site.id]
    for given, code in [(made["ETag"], "PreconditionFailed"), (etag, row.in_use)]:
        with refused(code):
            call(cf, f"Delete{row.name}", **name, IfMatch=given)
    site.destroy()
    call(cf, f"Delete{row.name}", **name, IfMatch=etag)
    with refused(f"NoSuch{row.name}"):
        call(cf, f"Get{row.name}", **name)


def test_managed_policies_are_listed_and_cannot_be_deleted(sim, cf):
    for row in ROWS[:3]:
        assert (
            call(cf, f"List{row.plural}", Type="managed")[f"{row.name}List"]["Quantity"]
            >= 5
        )
        assert (
            call(cf, f"List{row.plural}", Type="custom")[f"{row.name}List"]["Quantity"]
            == 0
        )
    with refused("IllegalDelete"):
        cf.delete_cache_policy(
            Id=CACHING_OPTIMIZED,
            IfMatch=cf.get_cache_policy(Id=CACHING_OPTIMIZED)["ETag"],
        )
    for number in range(20):
        cf.create_cache_policy(CachePolicyConfig={"Name": f"p{number}", "MinTTL": 0})
    with refused("TooManyCachePolicies"):
        cf.create_cache_policy(CachePolicyConfig={"Name": "last", "MinTTL": 0})


def test_the_same_identity_again_is_the_original(cf):
    request = {
        "CloudFrontOriginAccessIdentityConfig": {"CallerReference": "a", "Comment": ""}
    }
    first, second = (
        cf.create_cloud_front_origin_access_identity(**request) for _ in range(2)
    )
    assert (
        first["CloudFrontOriginAccessIdentity"]
        == second["CloudFrontOriginAccessIdentity"]
    )


def test_a_key_is_immutable_and_held_by_its_group(sim, cf):
    made = cf.create_public_key(
        PublicKeyConfig={**KEY, "EncodedKey": PEM.strip().replace("\n", "\r\n")}
    )
    key = {"Id": made["PublicKey"]["Id"], "IfMatch": made["ETag"]}
    assert cf.list_public_keys()["PublicKeyList"]["Items"][0]["EncodedKey"] == PEM
    with refused("CannotChangeImmutablePublicKeyFields"):
        cf.update_public_key(**key, PublicKeyConfig={**KEY, "Name": "b"})
    group = cf.create_key_group(KeyGroupConfig={"Name": "a", "Items": [key["Id"]]})
    site = Site(
        sim, {"TrustedKeyGroups": counted(group["KeyGroup"]["Id"], Enabled=True)}
    )
    assert site.read()["ActiveTrustedKeyGroups"]["Items"][0]["KeyPairIds"]["Items"] == [
        key["Id"]
    ]
    assert cf.list_key_groups()["KeyGroupList"]["Items"] == [
        {"KeyGroup": group["KeyGroup"]}
    ]
    with refused("PublicKeyInUse"):
        cf.delete_public_key(**key)
    with refused("ResourceInUse"):
        cf.delete_key_group(Id=group["KeyGroup"]["Id"], IfMatch=group["ETag"])


def test_field_level_encryption_is_a_chain(sim, cf):
    entity = {
        "PublicKeyId": public_key(cf),
        "ProviderId": "p",
        "FieldPatterns": counted("card*"),
    }
    profile = cf.create_field_level_encryption_profile(
        FieldLevelEncryptionProfileConfig={
            "Name": "a",
            "CallerReference": "a",
            "EncryptionEntities": counted(entity),
        }
    )
    profile_id = profile["FieldLevelEncryptionProfile"]["Id"]
    by_query = {
        "ForwardWhenQueryArgProfileIsUnknown": True,
        "QueryArgProfiles": counted({"QueryArg": "a", "ProfileId": profile_id}),
    }
    made = cf.create_field_level_encryption_config(
        FieldLevelEncryptionConfig={
            "CallerReference": "a",
            "QueryArgProfileConfig": by_query,
        }
    )
    Site(sim, {"FieldLevelEncryptionId": made["FieldLevelEncryption"]["Id"]})
    assert (
        cf.list_field_level_encryption_profiles()["FieldLevelEncryptionProfileList"][
            "Items"
        ][0]["Id"]
        == profile_id
    )
    assert (
        cf.list_field_level_encryption_configs()["FieldLevelEncryptionList"]["Quantity"]
        == 1
    )
    with refused("FieldLevelEncryptionProfileInUse"):
        cf.delete_field_level_encryption_profile(Id=profile_id, IfMatch=profile["ETag"])
    with refused("FieldLevelEncryptionConfigInUse"):
        cf.delete_field_level_encryption_config(
            Id=made["FieldLevelEncryption"]["Id"], IfMatch=made["ETag"]
        )


def test_a_realtime_log_config_goes_by_name_or_arn(sim, cf):
    made = cf.create_realtime_log_config(
        Name="a", SamplingRate=5, Fields=["c-ip"], EndPoints=[KINESIS]
    )
    arn = made["RealtimeLogConfig"]["ARN"]
    cf.update_realtime_log_config(ARN=arn, SamplingRate=7)
    expected = {**made["RealtimeLogConfig"], "SamplingRate": 7}
    assert cf.get_realtime_log_config(Name="a")["RealtimeLogConfig"] == expected
    assert cf.list_realtime_log_configs()["RealtimeLogConfigs"]["Items"] == [expected]
    site = Site(sim, {"RealtimeLogConfigArn": arn})
    assert (
        cf.list_distributions_by_realtime_log_config(RealtimeLogConfigName="a")[
            "DistributionList"
        ]["Quantity"]
        == 1
    )
    with refused("RealtimeLogConfigInUse"):
        cf.delete_realtime_log_config(Name="a")
    site.destroy()
    cf.delete_realtime_log_config(ARN=arn)


def test_a_vpc_origin_is_usable_once_deployed_and_frozen_while_used(sim, cf):
    endpoint = {
        "Name": "a",
        "Arn": "arn:alb",
        "HTTPPort": 80,
        "HTTPSPort": 443,
        "OriginProtocolPolicy": "http-only",
    }
    made = cf.create_vpc_origin(VpcOriginEndpointConfig=endpoint)
    name = {"Id": made["VpcOrigin"]["Id"], "IfMatch": made["ETag"]}
    use = in_origin(
        CustomOriginConfig=None, VpcOriginConfig={"VpcOriginId": name["Id"]}
    )
    with refused("InvalidArgument", "not deployed"):
        Site(sim, **use)
    sim.advance(NETWORK_DEPLOY)
    site = Site(sim, **use)
    [summary] = cf.list_vpc_origins()["VpcOriginList"]["Items"]
    assert (summary["Status"], summary["OriginEndpointArn"]) == ("Deployed", "arn:alb")
    assert (
        cf.list_distributions_by_owned_resource(ResourceArn=summary["Arn"])[
            "DistributionList"
        ]["Quantity"]
        == 1
    )
    with refused("CannotUpdateEntityWhileInUse"):
        cf.update_vpc_origin(**name, VpcOriginEndpointConfig=endpoint)
    with refused("CannotDeleteEntityWhileInUse"):
        cf.delete_vpc_origin(**name)
    site.destroy()
    cf.delete_vpc_origin(**name)


def test_a_connection_group_holds_its_anycast_list(sim, cf):
    made = cf.create_anycast_ip_list(Name="a", IpCount=3)
    ips = made["AnycastIpList"]
    assert (ips["Status"], len(set(ips["AnycastIps"]))) == ("Deploying", 3)
    group = cf.create_connection_group(Name="g", AnycastIpListId=ips["Id"])[
        "ConnectionGroup"
    ]
    cf.create_connection_group(Name="other")
    sim.advance(NETWORK_DEPLOY)
    assert (
        cf.list_anycast_ip_lists()["AnycastIpLists"]["Items"][0]["Status"] == "Deployed"
    )
    [found] = cf.list_connection_groups(
        AssociationFilter={"AnycastIpListId": ips["Id"]}
    )["ConnectionGroups"]
    assert (
        cf.get_connection_group_by_routing_endpoint(
            RoutingEndpoint=group["RoutingEndpoint"]
        )["ETag"]
        == found["ETag"]
    )
    with refused("CannotDeleteEntityWhileInUse"):
        cf.delete_anycast_ip_list(Id=ips["Id"], IfMatch=made["ETag"])
    with refused("ResourceNotDisabled"):
        cf.delete_connection_group(Id=group["Id"], IfMatch=found["ETag"])
    etag = cf.update_connection_group(
        Id=group["Id"], IfMatch=found["ETag"], Enabled=False
    )["ETag"]
    cf.delete_connection_group(Id=group["Id"], IfMatch=etag)
    cf.delete_anycast_ip_list(Id=ips["Id"], IfMatch=made["ETag"])


def test_a_trust_store_counts_its_bundle_and_a_connection_function_has_stages(sim, cf):
    s3 = sim.client("s3")
    s3.create_bucket(Bucket="roots")
    s3.put_object(
        Bucket="roots", Key="ca.pem", Body=b"-----BEGIN CERTIFICATE-----\n" * 2
    )
    store = cf.create_trust_store(Name="a", CaCertificatesBundleSource=BUNDLE)
    assert {"Status": "pending", "NumberOfCaCertificates": 2}.items() <= store[
        "TrustStore"
    ].items()
    code = b"function connectionHandler(connection) { connection.allow(); }"
    settings = {"Comment": "", "Runtime": "cloudfront-js-2.0"}
    made = cf.create_connection_function(
        Name="a", ConnectionFunctionConfig=settings, ConnectionFunctionCode=code
    )
    function = {"Id": made["ConnectionFunctionSummary"]["Id"], "IfMatch": made["ETag"]}
    with refused("InvalidArgument", "published"):
        Site(sim, ConnectionFunctionAssociation={"Id": function["Id"]})
    assert (
        cf.publish_connection_function(**function)["ConnectionFunctionSummary"][
            "Status"
        ]
        == "UNASSOCIATED"
    )
    assert (
        cf.get_connection_function(Identifier="a", Stage="LIVE")[
            "ConnectionFunctionCode"
        ].read()
        == code
    )
    mtls = {
        "Mode": "required",
        "TrustStoreConfig": {"TrustStoreId": store["TrustStore"]["Id"]},
    }
    Site(
        sim, ViewerMtlsConfig=mtls, ConnectionFunctionAssociation={"Id": function["Id"]}
    )
    assert [item["Status"] for item in cf.list_trust_stores()["TrustStoreList"]] == [
        "active"
    ]
    assert [
        item["Status"]
        for item in cf.list_connection_functions(Stage="LIVE")["ConnectionFunctions"]
    ] == ["DEPLOYED"]
    with refused("CannotDeleteEntityWhileInUse"):
        cf.delete_connection_function(**function)
    with refused("CannotDeleteEntityWhileInUse"):
        cf.delete_trust_store(Id=store["TrustStore"]["Id"], IfMatch=store["ETag"])


def test_a_tenant_is_served_with_its_parameters(sim, cf):
    definition = {"Name": "shop", "Definition": {"StringSchema": {"Required": True}}}
    template = Site(
        sim,
        ConnectionMode="tenant-only",
        TenantConfig={"ParameterDefinitions": [definition]},
        **in_origin(OriginPath="/{{shop}}"),
    )
    request = {
        "DistributionId": template.id,
        "Name": "first",
        "Domains": [{"Domain": "shop.example.com"}],
    }
    with refused("InvalidArgument", "shop"):
        cf.create_distribution_tenant(**request)
    with refused("InvalidAssociation"):
        cf.create_distribution_tenant(**{**request, "DistributionId": Site(sim).id})
    made = cf.create_distribution_tenant(
        **request, Parameters=[{"Name": "shop", "Value": "one"}]
    )
    tenant = made["DistributionTenant"]
    sim.advance(DEPLOY)
    assert (
        sim.view("shop.example.com", "/a").json()["path"],
        template.get().status,
    ) == ("/one/a", 403)
    assert cf.get_connection_group(Identifier=tenant["ConnectionGroupId"])[
        "ConnectionGroup"
    ]["IsDefault"]
    assert (
        cf.get_distribution_tenant_by_domain(Domain="shop.example.com")["ETag"]
        == made["ETag"]
    )
    [listed] = cf.list_distribution_tenants(
        AssociationFilter={"DistributionId": template.id}
    )["DistributionTenantList"]
    assert listed["Status"] == "Deployed"
    assert (
        cf.list_distributions_by_connection_mode(ConnectionMode="tenant-only")[
            "DistributionList"
        ]["Quantity"]
        == 1
    )
    with refused("ResourceInUse"):
        template.destroy()
    etag = cf.update_distribution_tenant(
        Id=tenant["Id"], IfMatch=made["ETag"], Enabled=False
    )["ETag"]
    cf.delete_distribution_tenant(Id=tenant["Id"], IfMatch=etag)
    template.delete()
    assert set(sim.control("GET", "state")) == {"cloudfront_distribution"}


def test_a_resource_policy_is_kept(sim, cf):
    target, document = {"ResourceArn": Site(sim).arn}, json.dumps({"Statement": []})
    cf.put_resource_policy(**target, PolicyDocument=document)
    assert cf.get_resource_policy(**target)["PolicyDocument"] == document
    cf.delete_resource_policy(**target)
    with refused("EntityNotFound"):
        cf.get_resource_policy(**target)
