"""Distributions: lifecycle, defaults, refusals, lists, tags and continuous deployment."""

import pytest
from cloudfront import (
    CERTIFICATE,
    DEPLOY,
    Site,
    behavior,
    config,
    counted,
    legacy,
    origin,
)
from simulator import Simulator, refused

API = "/2020-05-31"


def test_a_distribution_deploys_on_the_clock_and_keeps_its_etag(sim, cf):
    made = cf.create_distribution(DistributionConfig=config())
    name = {"Id": made["Distribution"]["Id"]}
    assert made["Location"].endswith(f"/distribution/{name['Id']}")
    sim.advance(DEPLOY - 1)
    assert cf.get_distribution(**name)["Distribution"]["Status"] == "InProgress"
    sim.advance(100)
    cf.get_waiter("distribution_deployed").wait(**name, WaiterConfig={"MaxAttempts": 1})
    cf.tag_resource(
        Resource=made["Distribution"]["ARN"],
        Tags={"Items": [{"Key": "a", "Value": "b"}]},
    )
    assert cf.get_distribution(**name)["ETag"] == made["ETag"]
    [change] = sim.control("GET", "changes")
    assert (change["arn"], change["event"]) == (made["Distribution"]["ARN"], "deployed")
    assert change["time"] == pytest.approx(
        made["Distribution"]["LastModifiedTime"].timestamp() + DEPLOY, abs=0.01
    )


def test_defaults_are_filled_in_and_some_settings_rewritten(sim):
    stored = Site(
        sim,
        legacy(),
        Logging={
            "Enabled": False,
            "IncludeCookies": False,
            "Bucket": "b",
            "Prefix": "p",
        },
        ViewerCertificate={
            "CloudFrontDefaultCertificate": True,
            "MinimumProtocolVersion": "TLSv1.2_2021",
        },
    ).read()["DistributionConfig"]
    top = {
        "PriceClass": "PriceClass_All",
        "HttpVersion": "http2",
        "IsIPV6Enabled": True,
        "Aliases": {"Quantity": 0},
    }
    assert top.items() <= stored.items()
    assert (
        stored["Logging"]["Bucket"],
        stored["ViewerCertificate"]["MinimumProtocolVersion"],
    ) == ("", "TLSv1")
    assert {
        "DefaultTTL": 86400,
        "MaxTTL": 31536000,
        "Compress": False,
    }.items() <= stored["DefaultCacheBehavior"].items()
    [app] = stored["Origins"]["Items"]
    assert (
        app["ConnectionAttempts"],
        app["CustomOriginConfig"]["OriginReadTimeout"],
    ) == (3, 30)


def test_the_seed_permutes_origins_but_not_behaviors():
    names, orders = ["app", *"bcdefg"], set()
    for seed in "12":
        with Simulator("--seed", seed) as sim:
            paths = counted(*(behavior(PathPattern=name) for name in names))
            stored = Site(
                sim, Origins=counted(*map(origin, names)), CacheBehaviors=paths
            ).read()["DistributionConfig"]
        assert [
            item["PathPattern"] for item in stored["CacheBehaviors"]["Items"]
        ] == names
        orders.add(tuple(item["Id"] for item in stored["Origins"]["Items"]))
    assert len(orders | {tuple(names)}) == 3


def test_what_is_refused_on_create(cf):
    elsewhere = {
        **CERTIFICATE,
        "ACMCertificateArn": "arn:aws:acm:eu-west-1:123456789012:certificate/1",
    }
    for wrong, code, message in [
        (
            config(Aliases={"Quantity": 2, "Items": ["a.example.com"]}),
            "InconsistentQuantities",
            "",
        ),
        (config(Comment="x" * 129), "InvalidArgument", "Comment"),
        (config(HttpVersion="http9"), "MalformedXML", "enum value set"),
        (
            config({"CachePolicyId": None}),
            "InvalidArgument",
            "ForwardedValues is required",
        ),
        (
            config({"ForwardedValues": legacy()["ForwardedValues"]}),
            "InvalidArgument",
            "cannot be used when",
        ),
        (config({**legacy(), "DefaultTTL": 9, "MaxTTL": 1}), "InvalidTTLOrder", ""),
        (
            config({"AllowedMethods": counted("GET", "PUT")}),
            "InvalidArgument",
            "AllowedMethods",
        ),
        (config({"TargetOriginId": "other"}), "NoSuchOrigin", ""),
        (config({"CachePolicyId": "none"}), "NoSuchCachePolicy", ""),
        (config({"OriginRequestPolicyId": "none"}), "NoSuchOriginRequestPolicy", ""),
        (
            config({"ResponseHeadersPolicyId": "none"}),
            "NoSuchResponseHeadersPolicy",
            "",
        ),
        (
            config({"TrustedKeyGroups": counted("none", Enabled=True)}),
            "TrustedKeyGroupDoesNotExist",
            "",
        ),
        (
            config(Origins=counted(origin(OriginAccessControlId="none"))),
            "InvalidOriginAccessControl",
            "",
        ),
        (
            config(Origins=counted(origin(), *(origin(f"o{n}") for n in range(100)))),
            "TooManyOrigins",
            "",
        ),
        (
            config(Aliases=counted(*(f"a{n}.example.com" for n in range(101)))),
            "TooManyDistributionCNAMEs",
            "",
        ),
        (
            config(
                CacheBehaviors=counted(
                    *(behavior(PathPattern=f"/{n}") for n in range(76))
                )
            ),
            "TooManyCacheBehaviors",
            "",
        ),
        (
            config(WebACLId="arn:aws:wafv2:eu-west-1:123456789012:regional/webacl/a/1"),
            "InvalidWebACLId",
            "",
        ),
        (
            config(Aliases=counted("a.example.com")),
            "InvalidViewerCertificate",
            "trusted certificate",
        ),
        (
            config(ViewerCertificate=elsewhere),
            "InvalidViewerCertificate",
            "isn't in us-east-1",
        ),
        (
            config(Aliases=counted("a.invalid"), ViewerCertificate=CERTIFICATE),
            "InvalidViewerCertificate",
            "cover",
        ),
    ]:
        with refused(code, message):
            cf.create_distribution(DistributionConfig=wrong)
    assert cf.list_distributions()["DistributionList"]["Quantity"] == 0


def test_a_repeated_create_is_refused_by_its_aliases_first(sim, cf):
    plain, aliased = (
        config(),
        config(Aliases=counted("a.example.com"), ViewerCertificate=CERTIFICATE),
    )
    for same, code in [
        (plain, "DistributionAlreadyExists"),
        (aliased, "CNAMEAlreadyExists"),
    ]:
        cf.create_distribution(DistributionConfig=same)
        with refused(code):
            cf.create_distribution(DistributionConfig=same)
    with refused("CNAMEAlreadyExists", "different resource"):
        sim.client("cloudfront", key="222222222222").create_distribution(
            DistributionConfig=aliased
        )


def test_a_new_certificate_and_a_stray_dns_record_are_switches(sim):
    sim.set(certificate_propagation=10, alias_dns_conflict="true")
    for code, message in [
        ("InvalidViewerCertificate", "doesn't exist"),
        ("CNAMEAlreadyExists", "DNS record"),
    ]:
        with refused(code, message):
            Site(sim, Aliases=counted("a.example.com"), ViewerCertificate=CERTIFICATE)
        sim.advance(10)


def test_an_update_needs_the_etag_and_the_fields_that_create_filled_in(sim, cf):
    site = Site(sim)
    first, stored = site.etag(), site.read()["DistributionConfig"]
    assert site.update()["ETag"] != first
    for etag, code in [
        ({"IfMatch": first}, "PreconditionFailed"),
        ({}, "InvalidIfMatchVersion"),
    ]:
        with refused(code):
            cf.update_distribution(Id=site.id, DistributionConfig=stored, **etag)
    for change, message in [
        ({"WebACLId": None}, "WebACLId is missing"),
        ({"PriceClass": None}, "Price class is missing"),
        ({"Logging": None}, "Logging is missing"),
        ({"default": {"FieldLevelEncryptionId": None}}, "FieldLevelEncryptionId"),
        ({"CallerReference": "other"}, "You cannot update Origin or CallerReference."),
    ]:
        with refused("IllegalUpdate", message):
            site.update(**change)
    sim.set(update_demands="recorded", noop_update_deploys="false")
    assert site.etag() == site.update(Logging=None)["ETag"]
    with refused("IllegalUpdate", "OriginReadTimeout is required for updates."):
        site.update(Origins=counted(origin()))


@pytest.mark.parametrize("omitted", ["reset", "kept"])
def test_an_unknown_element_is_stored_until_an_update_leaves_it_out(sim, omitted):
    sim.set(omitted_fields=omitted)
    site, novelty = Site(sim), b"<Novelty><On>a &amp; b</On></Novelty>"
    path = f"{API}/distribution/{site.id}/config"
    body = sim.request("GET", path).body.replace(b"<Comment>", novelty + b"<Comment>")
    assert sim.request("PUT", path, {"If-Match": site.etag()}, body).status == 200
    read = sim.request("GET", path)
    assert novelty in read.body
    sim.request(
        "PUT", path, {"If-Match": read.headers["etag"]}, read.body.replace(novelty, b"")
    )
    assert (novelty in sim.request("GET", path).body) == (omitted == "kept")


def test_a_delete_waits_for_the_disabling_to_deploy(sim):
    sim.set(disable_lag=5, delete_lag=5)
    site = Site(sim)
    for step in (
        lambda: site.update(Enabled=False),
        lambda: sim.advance(DEPLOY),
        lambda: sim.advance(5),
    ):
        with refused("DistributionNotDisabled"):
            site.delete()
        step()
    site.delete()
    assert site.read()["Id"] == site.id
    sim.advance(5)
    with refused("NoSuchDistribution"):
        site.read()
    assert sim.control("GET", "state") == {}


def test_a_lagging_read_shows_the_old_configuration_as_deployed(sim):
    site = Site(sim, Comment="old")
    sim.set(read_lag=3)
    site.update(Comment="new")
    for expected in [("old", "Deployed"), ("new", "InProgress")]:
        assert (
            site.read()["DistributionConfig"]["Comment"],
            site.read()["Status"],
        ) == expected
        sim.advance(3)


def test_lists_are_paged_and_private_to_an_account(sim, cf):
    sim.set(cloudfront_page_size=2)
    ids = {Site(sim, Comment='<&"]]>🙂').id for _ in range(5)}
    pages = [
        page["DistributionList"]
        for page in cf.get_paginator("list_distributions").paginate()
    ]
    assert [page["Quantity"] for page in pages] == [2, 2, 1]
    assert {
        (item["Id"], item["Comment"]) for page in pages for item in page["Items"]
    } == {(one, '<&"]]>🙂') for one in ids}
    assert (
        sim.client("cloudfront", key="222222222222").list_distributions()[
            "DistributionList"
        ]["Quantity"]
        == 0
    )


def test_tags(cf):
    tagged = {
        "DistributionConfig": config(),
        "Tags": {"Items": [{"Key": "a", "Value": "é 1"}]},
    }
    target = {
        "Resource": cf.create_distribution_with_tags(DistributionConfigWithTags=tagged)[
            "Distribution"
        ]["ARN"]
    }
    assert cf.list_tags_for_resource(**target)["Tags"] == tagged["Tags"]
    for items in ([{"Key": "b", "Value": "{}"}], [{"Key": f"k{n}"} for n in range(50)]):
        with refused("InvalidTagging"):
            cf.tag_resource(**target, Tags={"Items": items})
    cf.untag_resource(**target, TagKeys={"Items": ["a"]})
    assert cf.list_tags_for_resource(**target)["Tags"] == {"Items": []}


def test_an_alias_moves_without_a_gap(sim, cf):
    source = Site(sim, Aliases=counted("a.example.com"), ViewerCertificate=CERTIFICATE)
    target = Site(
        sim,
        ViewerCertificate=CERTIFICATE,
        Origins=counted(origin(DomainName="new.example.com")),
    )
    conflicts = cf.list_conflicting_aliases(
        DistributionId=target.id, Alias="*.example.com"
    )["ConflictingAliasesList"]
    assert [item["Alias"] for item in conflicts["Items"]] == ["a.example.com"]
    cf.associate_alias(TargetDistributionId=target.id, Alias="a.example.com")
    assert source.read()["DistributionConfig"]["Aliases"] == {"Quantity": 0}
    for expected in ("app.example.com", "new.example.com"):
        assert sim.view("a.example.com").json()["origin"] == expected
        sim.advance(DEPLOY)


def test_web_acls_and_monitoring(sim, cf):
    site, acl = Site(sim), "arn:aws:wafv2:us-east-1:123456789012:global/webacl/a/1"
    etag = cf.associate_distribution_web_acl(
        Id=site.id, WebACLArn=acl, IfMatch=site.etag()
    )["ETag"]
    assert (
        cf.list_distributions_by_web_acl_id(WebACLId=acl)["DistributionList"][
            "Quantity"
        ]
        == 1
    )
    cf.disassociate_distribution_web_acl(Id=site.id, IfMatch=etag)
    assert (
        cf.list_distributions_by_web_acl_id(WebACLId=acl)["DistributionList"][
            "Quantity"
        ]
        == 0
    )
    subscription = {
        "RealtimeMetricsSubscriptionConfig": {
            "RealtimeMetricsSubscriptionStatus": "Enabled"
        }
    }
    cf.create_monitoring_subscription(
        DistributionId=site.id, MonitoringSubscription=subscription
    )
    assert (
        cf.get_monitoring_subscription(DistributionId=site.id)["MonitoringSubscription"]
        == subscription
    )
    cf.delete_monitoring_subscription(DistributionId=site.id)
    with refused("NoSuchMonitoringSubscription"):
        cf.get_monitoring_subscription(DistributionId=site.id)


def test_continuous_deployment_from_attachment_to_promotion(sim, cf):
    primary = Site(sim)
    staging = Site(
        sim, Staging=True, Origins=counted(origin(DomainName="next.example.com"))
    )
    traffic = {
        "Type": "SingleHeader",
        "SingleHeaderConfig": {"Header": "aws-cf-cd-next", "Value": "1"},
    }
    settings = {
        "StagingDistributionDnsNames": counted(staging.host),
        "Enabled": True,
        "TrafficConfig": traffic,
    }
    made = cf.create_continuous_deployment_policy(
        ContinuousDeploymentPolicyConfig=settings
    )
    policy = made["ContinuousDeploymentPolicy"]["Id"]
    with refused("InvalidArgument", "while creating"):
        Site(sim, ContinuousDeploymentPolicyId=policy)
    primary.update(ContinuousDeploymentPolicyId=policy)
    sim.advance(DEPLOY)
    assert (
        staging.read()["DistributionConfig"]["ContinuousDeploymentPolicyId"] == policy
    )
    assert primary.get().json()["origin"] == "app.example.com"
    assert primary.get(aws_cf_cd_next="1").json()["origin"] == "next.example.com"
    for change, code, message in [
        (
            {"ContinuousDeploymentPolicyId": None},
            "IllegalUpdate",
            "Origin or CallerReference",
        ),
        (
            {"PriceClass": "PriceClass_100"},
            "IllegalUpdate",
            "not supported for continuous deployment",
        ),
        ({"Enabled": False}, "StagingDistributionInUse", ""),
    ]:
        with refused(code, message):
            staging.update(**change)
    with refused("ContinuousDeploymentPolicyInUse"):
        cf.delete_continuous_deployment_policy(Id=policy, IfMatch=made["ETag"])

    etags = f"{primary.etag()}, {staging.etag()}"
    cf.update_distribution_with_staging_config(
        Id=primary.id, StagingDistributionId=staging.id, IfMatch=etags
    )
    sim.advance(DEPLOY)
    assert primary.get().json()["origin"] == "next.example.com"
    after = cf.get_continuous_deployment_policy_config(Id=policy)
    assert after["ContinuousDeploymentPolicyConfig"]["Enabled"] is False
    primary.destroy()
    cf.delete_continuous_deployment_policy(Id=policy, IfMatch=after["ETag"])
    staging.destroy()


def test_a_weight_sends_its_share_to_staging(sim, cf):
    primary, staging = Site(sim), Site(sim, Staging=True, DefaultRootObject="next")

    def create(weight):
        traffic = {"Type": "SingleWeight", "SingleWeightConfig": {"Weight": weight}}
        settings = {
            "StagingDistributionDnsNames": counted(staging.host),
            "Enabled": True,
            "TrafficConfig": traffic,
        }
        return cf.create_continuous_deployment_policy(
            ContinuousDeploymentPolicyConfig=settings
        )

    with refused("InvalidArgument", "Weight"):
        create(0.16)
    primary.update(
        ContinuousDeploymentPolicyId=create(0.15)["ContinuousDeploymentPolicy"]["Id"]
    )
    sim.advance(DEPLOY)
    assert 15 < [primary.get().json()["path"] for _ in range(200)].count("/next") < 45


def test_a_copy_is_a_staging_distribution_without_aliases(sim, cf):
    site = Site(sim, Aliases=counted("a.example.com"), ViewerCertificate=CERTIFICATE)
    copy = cf.copy_distribution(
        PrimaryDistributionId=site.id,
        Staging=True,
        IfMatch=site.etag(),
        CallerReference="c",
    )
    assert {"Staging": True, "Aliases": {"Quantity": 0}}.items() <= copy[
        "Distribution"
    ]["DistributionConfig"].items()


def test_rates_follow_the_simulated_clock(sim, cf):
    sim.set(rate_limits="true", cloudfront_burst=1, cloudfront_write_rate=0.1)
    for _ in range(2):
        cf.create_distribution(DistributionConfig=config())
        sim.advance(9)
        with refused("Throttling", "Rate exceeded"):
            cf.create_distribution(DistributionConfig=config())
        sim.advance(1.1)


def test_bad_bodies_get_a_client_error(sim):
    bomb = b'<!DOCTYPE a [<!ENTITY b "bbbbbbbb"><!ENTITY c "&b;&b;&b;">]><a>&c;</a>'
    for body, status, code in [
        (b"", 400, b"MissingBody"),
        (b"<DistributionConfig>", 400, b"MalformedInput"),
        (b"\xff\xfe<\0a\0/\0>\0", 400, b"MalformedInput"),
        (b"<a>" * 200_000, 400, b"MalformedInput"),
        (b"<a>" + b"<b/>" * 400_000 + b"</a>", 400, b"MalformedInput"),
        (bomb, 400, b"MalformedInput"),
        (b"<DistributionConfig/>", 400, b"MalformedXML"),
        (b"<a>" + b"x" * (3 << 20) + b"</a>", 413, b"RequestEntityTooLarge"),
    ]:
        reply = sim.request("POST", f"{API}/distribution", body=body)
        assert (reply.status, code in reply.body) == (status, True), body[:40]


def test_every_operation_of_the_model_is_known_by_its_name(sim, cf):
    model = cf.meta.service_model
    for name in model.operation_names:
        http = model.operation_model(name).http
        reply = sim.request(
            http["method"], http["requestUri"].replace("{", "").replace("}", "")
        )
        assert reply.status < 500, name
    assert [
        call["operation"] for call in sim.control("GET", "calls")
    ] == model.operation_names
    with refused("NotImplemented", "ListStreamingDistributions"):
        cf.list_streaming_distributions()
