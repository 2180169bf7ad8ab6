"""Route 53: zones, batches of records, listings, rates, and what CloudFront sees of DNS."""

import uuid

import pytest
from botocore.exceptions import ClientError
from cloudfront import CERTIFICATE, config, counted
from simulator import refused

VPC = {"VPCId": "vpc-1", "VPCRegion": "us-east-1"}
CLOUDFRONT = "Z2FDTNDATAQYW2"


class Zone:
    def __init__(self, sim, name="example.com", **more):
        self.dns = sim.client("route53")
        self.made = self.dns.create_hosted_zone(
            Name=name, **{"CallerReference": str(uuid.uuid4()), **more}
        )
        self.id = self.made["HostedZone"]["Id"].removeprefix("/hostedzone/")

    def change(self, *changes):
        batch = [{"Action": action, "ResourceRecordSet": it} for action, it in changes]
        return self.dns.change_resource_record_sets(
            HostedZoneId=self.id, ChangeBatch={"Changes": batch}
        )["ChangeInfo"]

    def create(self, *sets):
        return self.change(*(("CREATE", it) for it in sets))

    def sets(self, **position):
        return self.dns.list_resource_record_sets(HostedZoneId=self.id, **position)[
            "ResourceRecordSets"
        ]


def record(label, kind="A", *values, **more):
    return {
        "Name": f"{label}.example.com.".lstrip("."),
        "Type": kind,
        "TTL": 60,
        "ResourceRecords": [{"Value": it} for it in values or ["192.0.2.1"]],
        **more,
    }


def alias(label, target, zone=CLOUDFRONT, health=False):
    fields = {"DNSName": target, "HostedZoneId": zone, "EvaluateTargetHealth": health}
    return {"Name": f"{label}.example.com.", "Type": "A", "AliasTarget": fields}


def test_a_zone_from_its_create_to_its_delete(sim):
    zone = Zone(sim, "Example.COM", CallerReference="once")
    dns = zone.dns
    assert len(zone.made["DelegationSet"]["NameServers"]) == 4
    assert [(it["Name"], it["Type"]) for it in zone.sets()] == [
        ("example.com.", "NS"),
        ("example.com.", "SOA"),
    ]
    with refused("HostedZoneAlreadyExists"):
        Zone(sim, CallerReference="once")
    twin, other = Zone(sim), Zone(sim, "example.net")
    page = dns.list_hosted_zones_by_name(DNSName="example.com", MaxItems="2")
    assert (len(page["HostedZones"]), page["NextHostedZoneId"]) == (2, other.id)
    pages = dns.get_paginator("list_hosted_zones").paginate(
        PaginationConfig={"PageSize": 1}
    )
    assert len(list(pages)) == 3
    with refused("NoSuchHostedZone"):
        sim.client("route53", key="222222222222").get_hosted_zone(Id=twin.id)

    tagged = {"ResourceType": "hostedzone", "ResourceId": zone.id}
    tags = [{"Key": key, "Value": "1"} for key in "ab"]
    dns.change_tags_for_resource(**tagged, AddTags=tags)
    dns.change_tags_for_resource(**tagged, RemoveTagKeys=["a"])
    assert dns.list_tags_for_resource(**tagged)["ResourceTagSet"]["Tags"] == tags[1:]

    zone.create(record("www"))
    dns.enable_hosted_zone_dnssec(HostedZoneId=zone.id)
    dns.update_hosted_zone_features(
        HostedZoneId=zone.id, EnableAcceleratedRecovery=True
    )
    with refused("HostedZoneNotEmpty", "record sets"):
        dns.delete_hosted_zone(Id=zone.id)
    zone.change(("DELETE", record("www")))
    with refused("HostedZoneNotEmpty", "DNSSEC"):
        dns.delete_hosted_zone(Id=zone.id)
    dns.disable_hosted_zone_dnssec(HostedZoneId=zone.id)
    dns.update_hosted_zone_features(
        HostedZoneId=zone.id, EnableAcceleratedRecovery=False
    )
    with refused("InvalidInput", "Accelerated"):
        dns.delete_hosted_zone(Id=zone.id)
    sim.advance(120)
    dns.delete_hosted_zone(Id=zone.id)
    with refused("NoSuchHostedZone"):
        dns.get_hosted_zone(Id=zone.id)


def test_a_private_zone_keeps_a_vpc(sim):
    zone, second = Zone(sim, VPC=VPC), {**VPC, "VPCId": "vpc-2"}
    with refused("ConflictingDomainExists"):
        Zone(sim, VPC=VPC)
    with refused("LastVPCAssociation"):
        zone.dns.disassociate_vpc_from_hosted_zone(HostedZoneId=zone.id, VPC=VPC)
    with refused("PublicZoneVPCAssociation"):
        zone.dns.associate_vpc_with_hosted_zone(HostedZoneId=Zone(sim).id, VPC=second)
    with refused("InvalidChangeBatch", "private zone"):
        zone.create(alias("www", "d1.cloudfront.net"))
    zone.dns.associate_vpc_with_hosted_zone(HostedZoneId=zone.id, VPC=second)
    zone.dns.disassociate_vpc_from_hosted_zone(HostedZoneId=zone.id, VPC=VPC)
    shown = zone.dns.get_hosted_zone(Id=zone.id)
    assert (shown["VPCs"], "DelegationSet" in shown) == ([second], False)


def test_a_batch_is_atomic_and_ordered_and_lists_every_fault(sim):
    zone, cname = Zone(sim), record("www", "CNAME", "old.example.net")
    weighted = record("mix", SetIdentifier="a", Weight=1)
    zone.create(cname, record("api"), weighted)
    before = zone.sets()
    for action, given, message in [
        ("CREATE", record("api"), "type='A'] but it already exists"),
        ("DELETE", record("api", TTL=5), "do not match the current values"),
        ("DELETE", record("none"), "but it was not found"),
        ("DELETE", before[0], "at least one NS"),
        ("UPSERT", record("fine"), "invalid set of changes"),
        ("CREATE", record("www"), "conflicting RRSet of type CNAME"),
        ("CREATE", record("api", "CNAME", "a.net"), "conflicts with other records"),
        ("CREATE", record("", "CNAME", "a.net"), "at apex"),
        ("CREATE", record("two", "CNAME", "a.net", "b.net"), "more than one"),
        ("CREATE", record("*", "NS", "a.net"), "wildcard"),
        ("CREATE", record("mix"), "routing policy"),
        ("CREATE", record("x", Name="notexample.com"), "not permitted in zone"),
        ("CREATE", record("x", "A", "300.0.0.1"), "IPv4"),
        ("CREATE", record("x", "TXT", "bare"), "quotation marks"),
        ("CREATE", record("x", "TXT", f'"{"a" * 256}"'), "CharacterStringTooLong"),
        ("CREATE", alias("x", "none.example.com", zone.id), "target was not found"),
        ("CREATE", alias("x", "d1.cloudfront.net", health=True), "TargetHealth"),
    ]:
        with refused("InvalidChangeBatch", message):
            zone.change(("CREATE", record("fine")), (action, given))
    with refused("InvalidChangeBatch", "already exists, Tried to create"):
        zone.create(cname, record("api"))
    with refused("InvalidInput", "SetIdentifier"):
        zone.create(record("x", Weight=1))
    with refused("InvalidChangeBatch", "limit of 1000"):
        zone.change(*(("UPSERT", record(n)) for n in range(501)))
    with refused("InvalidChangeBatch", "limit of 32000"):
        zone.create(*(record(n, "TXT", f'"{"a" * 255}"') for n in range(125)))
    assert zone.sets() == before
    zone.change(("DELETE", cname), ("CREATE", alias("www", "API.example.com", zone.id)))
    assert zone.sets()[-1] == alias("www", "api.example.com.", zone.id)


def test_a_listing_starts_at_a_position(sim):
    zone = Zone(sim)
    halves = [record("w", SetIdentifier=it, Weight=1) for it in "ab"]
    zone.create(*halves, *(record(it) for it in ["B", "a.b", "b-c", "*"]))
    sim.set(route53_page_size=1)
    pages = zone.dns.get_paginator("list_resource_record_sets").paginate(
        HostedZoneId=zone.id
    )
    names = [page["ResourceRecordSets"][0]["Name"] for page in pages]
    labels = [it.removesuffix("example.com.") for it in names]
    assert labels == ["", "", "\\052.", "b-c.", "b.", "a.b.", "w.", "w."]
    assert zone.sets(StartRecordName="c.example.com") == halves[:1]
    with refused("InvalidInput"):
        zone.sets(StartRecordType="A")


def test_a_change_is_listed_at_once_and_in_sync_later(sim):
    zone = Zone(sim)
    change = zone.create(record("www"))
    assert zone.sets()[-1] == record("www")
    assert zone.dns.get_change(Id=change["Id"])["ChangeInfo"]["Status"] == "PENDING"
    sim.set(route53_busy_while_pending="true", route53_checks_target="true")
    with refused("PriorRequestNotComplete"):
        zone.create(record("api"))
    sim.advance(30)
    assert zone.dns.get_change(Id=change["Id"])["ChangeInfo"]["Status"] == "INSYNC"
    with refused("InvalidChangeBatch", "target was not found"):
        zone.create(alias("cdn", "d1.cloudfront.net"))
    assert "route53:GetChange" in str(sim.control("GET", "policy"))


@pytest.mark.parametrize(("rates", "burst"), [("current", 50), ("old", 5)])
def test_calls_above_the_rate_are_throttled(sim, rates, burst):
    dns = sim.client("route53")
    sim.set(rate_limits="true", route53_rates=rates)
    for _ in range(burst):
        dns.list_hosted_zones()
    with refused("Throttling", "Rate exceeded"):
        dns.list_hosted_zones()


def test_record_changes_have_a_rate_of_their_own(sim):
    zone = Zone(sim)
    sim.set(rate_limits="true", route53_change_burst=3, route53_change_rate=1)
    zone.change(("UPSERT", record("a")))
    with refused("Throttling"):
        zone.change(("UPSERT", record("b")))
    sim.advance(2)
    zone.change(("UPSERT", record("b")))


def test_cloudfront_refuses_an_alias_whose_public_dns_points_at_another(sim, cf):
    def refusal(name):
        settings = config(Aliases=counted(name), ViewerCertificate=CERTIFICATE)
        try:
            cf.create_distribution(DistributionConfig=settings)
        except ClientError as error:
            return error.response["Error"]["Message"]
        return ""

    other = cf.create_distribution(DistributionConfig=config())["Distribution"]
    host = other["DomainName"]
    Zone(sim).create(
        record("cname", "CNAME", host.upper()),
        alias("alias", host),
        alias("*.wild", host),
        record("own.wild"),
    )
    Zone(sim, VPC=VPC).create(record("private", "CNAME", host))
    for label in ["cname", "alias", "any.wild"]:
        assert "DNS record" in refusal(f"{label}.example.com")
    for label in ["private", "own.wild"]:
        assert refusal(f"{label}.example.com") == ""
