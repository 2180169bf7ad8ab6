"""ACM: validation against public zones, imports, listings, and what CloudFront asks of a certificate."""

import subprocess

import pytest
from cloudfront import CERTIFICATE, DEPLOY, Site, counted
from simulator import refused
from test_route53 import VPC, Zone, record

DAY = 86400
WWW = "www.example.com"


class Certificate:
    def __init__(self, sim, *names, region="us-east-1", **more):
        self.sim, self.acm = sim, sim.client("acm", region)
        request = {"DomainName": names[0], "SubjectAlternativeNames": names}
        made = self.acm.request_certificate(ValidationMethod="DNS", **request, **more)
        self.key = {"CertificateArn": made["CertificateArn"]}

    def __getitem__(self, field):
        return self.acm.describe_certificate(**self.key)["Certificate"].get(field)

    def records(self):
        found = (it.get("ResourceRecord") for it in self["DomainValidationOptions"])
        return {it["Name"]: it["Value"] for it in found if it}

    def prove(self, zone):
        for name, value in self.records().items():
            zone.change(("UPSERT", record("", "CNAME", value, Name=name)))
        self.sim.advance(30)
        return self


def viewer(key):
    return {**CERTIFICATE, "ACMCertificateArn": key["CertificateArn"]}


def self_signed(key="ec -pkeyopt ec_paramgen_curve:P-256", name=WWW):
    command = (
        f"openssl req -x509 -nodes -days 2 -newkey {key} -keyout - -subj /CN={name}"
    )
    pem = subprocess.run(command.split(), check=True, capture_output=True).stdout
    key, begin, body = pem.partition(b"-----BEGIN CERTIFICATE")
    return {"Certificate": begin + body, "PrivateKey": key}


def test_only_the_right_record_in_a_public_zone_validates_a_name(sim):
    public, private = Zone(sim), Zone(sim, VPC=VPC)
    both = Certificate(sim, "example.com", "*.example.com")
    [name] = both.records()
    public.create(record("", "CNAME", "wrong.example.net", Name=name))
    assert (both.prove(private)["Status"], both["Serial"]) == (
        "PENDING_VALIDATION",
        None,
    )
    with refused("RequestInProgressException"):
        both.acm.get_certificate(**both.key)
    assert (both.prove(public)["Status"], both["KeyAlgorithm"]) == (
        "ISSUED",
        "RSA-2048",
    )
    pem = both.acm.get_certificate(**both.key)["Certificate"]
    command = ["openssl", "x509", "-noout", "-text"]
    shown = subprocess.run(command, input=pem.encode(), check=True, capture_output=True)
    assert b"DNS:example.com, DNS:*.example.com" in shown.stdout

    later = Certificate(sim, "example.com", region="eu-west-1")
    unproven = Certificate(sim, "example.com", WWW)
    sim.advance(3 * DAY)
    assert (later["Status"], unproven["Status"]) == ("ISSUED", "VALIDATION_TIMED_OUT")
    sim.advance(200 * DAY)
    assert later["Status"] == "EXPIRED"


@pytest.mark.parametrize(
    ("values", "name", "reason"),
    [
        (['0 issue "letsencrypt.org"'], WWW, "CAA_ERROR"),
        (['0 issue "letsencrypt.org"', '0 issue "amazontrust.com; a=b"'], WWW, None),
        (['0 iodef "mailto:a@example.com"', '0 issuewild ";"'], WWW, None),
        (['0 issue "amazon.com"', '0 issuewild ";"'], "*.example.com", "CAA_ERROR"),
    ],
)
def test_caa_records_must_allow_amazon(sim, values, name, reason):
    zone = Zone(sim)
    zone.create(record("", "CAA", *values))
    made = Certificate(sim, name).prove(zone)
    assert (made["FailureReason"], made["Status"] == "FAILED") == (reason, bool(reason))


def test_a_request_has_limits_and_a_token_that_lasts_an_hour(sim):
    first = Certificate(sim, WWW, IdempotencyToken="a")
    assert Certificate(sim, WWW, IdempotencyToken="a").key == first.key
    sim.advance(3600)
    assert Certificate(sim, WWW, IdempotencyToken="a").key != first.key
    for name in ("example.com.", "a.*.example.com", "a" * 60 + ".example.com"):
        with refused("ValidationException"):
            Certificate(sim, name)
    with refused("LimitExceededException"):
        Certificate(sim, *(f"{n}.example.com" for n in range(11)))
    with refused("ResourceNotFoundException"):
        sim.client("acm", "eu-west-1").describe_certificate(**first.key)
    sim.set(rate_limits="true", acm_burst=1)
    first.acm.list_certificates()
    with refused("ThrottlingException"):
        first.acm.list_certificates()


def test_what_is_unknown_of_a_new_certificate_is_a_switch(sim):
    usual = Certificate(sim, WWW).records()
    sim.set(certificate_unseen=5, certificate_record_lag=10)
    sim.set(validation_record_scope="certificate", transparency_opt_out="ignored")
    off = {"Options": {"CertificateTransparencyLoggingPreference": "DISABLED"}}
    made = Certificate(sim, WWW, "example.com", **off)
    with refused("ResourceNotFoundException"):
        made.records()
    counts = []
    for _ in range(3):
        sim.advance(7)
        counts.append(len(made.records()))
    assert (counts, usual.keys() & made.records().keys()) == ([0, 1, 2], set())
    assert made["Options"]["CertificateTransparencyLoggingPreference"] == "ENABLED"
    sim.set(transparency_opt_out="refused")
    with refused("ValidationException", "opt-out"):
        made.acm.update_certificate_options(**made.key, **off)


def test_a_tag_with_a_value_is_removed_only_if_it_has_that_value(sim):
    made = Certificate(sim, WWW, Tags=[{"Key": "a", "Value": "1"}, {"Key": "b"}])
    made.acm.add_tags_to_certificate(**made.key, Tags=[{"Key": "c", "Value": "3"}])
    gone = [{"Key": "a", "Value": "2"}, {"Key": "b"}, {"Key": "c", "Value": "3"}]
    made.acm.remove_tags_from_certificate(**made.key, Tags=gone)
    left = [{"Key": "a", "Value": "1"}]
    assert made.acm.list_tags_for_certificate(**made.key)["Tags"] == left
    found = sim.client("resourcegroupstaggingapi").get_resources(
        ResourceTypeFilters=["acm:certificate"]
    )
    assert [it["Tags"] for it in found["ResourceTagMappingList"]] == [left]


def test_an_import_needs_its_own_key_and_a_second_keeps_the_arn(sim):
    acm, first = sim.client("acm"), self_signed()
    second, rsa = self_signed(name="shop.example.com"), self_signed("rsa:2048")
    sim.advance(3600)
    for wrong, message in [
        ({"PrivateKey": second["PrivateKey"]}, "does not match"),
        ({"PrivateKey": first["Certificate"]}, "unencrypted"),
        ({"Certificate": first["Certificate"] * 2}, "more than one"),
    ]:
        with refused("ValidationException", message):
            acm.import_certificate(**{**first, **wrong})
    key = {"CertificateArn": acm.import_certificate(**first)["CertificateArn"]}
    with refused("ValidationException", "different from"):
        acm.import_certificate(**key, **rsa)
    with refused("ValidationException", "Tagging"):
        acm.import_certificate(**key, **second, Tags=[{"Key": "a"}])
    acm.import_certificate(**key, **second)
    assert acm.get_certificate(**key)["Certificate"] == second["Certificate"].decode()
    assert acm.list_certificates()["CertificateSummaryList"] == []
    listed = acm.list_certificates(Includes={"keyTypes": ["EC_prime256v1"]})
    [summary] = listed["CertificateSummaryList"]
    assert (summary["DomainName"], summary["Type"]) == ("shop.example.com", "IMPORTED")

    with refused("InvalidViewerCertificate", "trusted"):
        Site(sim, ViewerCertificate=viewer(key), Aliases=counted("shop.example.com"))
    Site(sim, ViewerCertificate=viewer(key))
    sim.advance(3 * DAY)
    with refused("ValidationException", "expired"):
        acm.import_certificate(**first)


def test_cloudfront_needs_an_issued_certificate_that_covers_each_alias(sim):
    zone = Zone(sim)
    wild = Certificate(sim, "*.example.com", KeyAlgorithm="EC_secp384r1")
    own = {"ViewerCertificate": viewer(wild.key)}
    with refused("InvalidViewerCertificate", "isn't valid"):
        Site(sim, **own)
    wild.prove(zone)
    for alias in ("example.com", "a.b.example.com"):
        with refused("InvalidViewerCertificate", "doesn't cover"):
            Site(sim, **own, Aliases=counted(WWW, alias))
    site = Site(sim, **own, Aliases=counted(WWW, "*.example.com"))
    with refused("InvalidArgument", "covers"):
        site.cf.associate_alias(TargetDistributionId=site.id, Alias="example.com")
    sim.set(certificate_keys="old", foreign_certificates="false")
    for certificate in (viewer(wild.key), CERTIFICATE):
        with refused("InvalidViewerCertificate", "isn't valid"):
            Site(sim, ViewerCertificate=certificate)


def test_a_certificate_is_renewed_while_in_use_and_held_a_while_longer(sim):
    zone = Zone(sim)
    old, new = (Certificate(sim, WWW).prove(zone) for _ in range(2))
    site = Site(sim, ViewerCertificate=viewer(old.key), Aliases=counted(WWW))
    ends = old["NotAfter"]
    sim.advance(160 * DAY)
    assert (old["NotAfter"] > ends, new["RenewalSummary"]) == (True, None)
    site.update(ViewerCertificate=viewer(new.key))
    sim.advance(DEPLOY + 59)
    assert old["InUseBy"] == new["InUseBy"] == [site.arn]
    with refused("ResourceInUseException", "is in use"):
        old.acm.delete_certificate(**old.key)
    sim.advance(1)
    old.acm.delete_certificate(**old.key)
    with refused("InvalidViewerCertificate", "doesn't exist"):
        site.update(ViewerCertificate=viewer(old.key))
