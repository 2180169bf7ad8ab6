"""A distribution's access logs: sources, destinations and deliveries."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from botocore.exceptions import ClientError
from cloudfront import Site
from simulator import ACCOUNT, policy, refused

CONFLICT, MISSING = "ConflictException", "ResourceNotFoundException"
FOLDER = "AWSLogs/{account-id}/CloudFront/"


@pytest.fixture
def logs(sim):
    return sim.client("logs")


def source(logs, site, name="site", **more):
    return logs.put_delivery_source(
        name=name, resourceArn=site.arn, logType="ACCESS_LOGS", **more
    )["deliverySource"]


def destination(logs, name="to", arn="arn:aws:s3:::logs", **more):
    return logs.put_delivery_destination(
        name=name,
        deliveryDestinationConfiguration={"destinationResourceArn": arn},
        **more,
    )["deliveryDestination"]


def deliver(logs, to, name="site", **more):
    return logs.create_delivery(
        deliverySourceName=name, deliveryDestinationArn=to["arn"], **more
    )["delivery"]


def test_the_puts_are_upserts_within_limits(sim, logs):
    site, other = Site(sim), Site(sim)
    with refused("ValidationException"):
        source(sim.client("logs", "eu-west-1"), site)
    with refused("ValidationException"):
        source(logs, site, "a.b")
    made = source(logs, site, tags={"a": "1"})
    assert source(logs, site) == made
    assert logs.list_tags_for_resource(resourceArn=made["arn"])["tags"] == {"a": "1"}
    with refused(CONFLICT, "Tags can only be provided"):
        source(logs, site, tags={"a": "1"})
    with refused(CONFLICT, "new ResourceId is not allowed"):
        source(logs, other)
    with refused(CONFLICT, "already been used in another Delivery Source"):
        source(logs, site, "second")

    assert "outputFormat" not in destination(logs)
    moved = destination(logs, arn="arn:aws:s3:::other")
    assert logs.describe_delivery_destinations()["deliveryDestinations"] == [moved]
    with refused("ValidationException"):
        destination(logs, outputFormat="json")
    sim.set(output_format_change="allowed")
    assert destination(logs, outputFormat="json")["outputFormat"] == "json"

    delivery = deliver(logs, moved, tags={"a": "1"})
    assert "tags" not in logs.get_delivery(id=delivery["id"])["delivery"]
    with refused(CONFLICT, "already exists"):
        deliver(logs, moved)
    with refused(CONFLICT):
        logs.delete_delivery_source(name="site")
    sim.set(delivery_in_use_error="validation")
    with refused("ValidationException"):
        logs.delete_delivery_destination(name="to")
    for delete, request in [
        (logs.delete_delivery, {"id": delivery["id"]}),
        (logs.delete_delivery_source, {"name": "site"}),
        (logs.delete_delivery_destination, {"name": "to"}),
    ]:
        delete(**request)
        with refused(MISSING):
            delete(**request)


def test_only_a_create_adds_the_folder_and_it_edits_the_policy(sim, logs):
    s3, made = sim.client("s3"), source(logs, Site(sim))
    s3.create_bucket(Bucket="logs")
    path = {"s3DeliveryConfiguration": {"suffixPath": "{yyyy}"}}
    delivery = deliver(logs, destination(logs), **path)
    assert (len(delivery["recordFields"]), delivery["fieldDelimiter"]) == (33, "\t")
    assert delivery["s3DeliveryConfiguration"]["suffixPath"] == FOLDER + "{yyyy}"
    logs.update_delivery_configuration(id=delivery["id"], **path)
    [updated] = logs.describe_deliveries()["deliveries"]
    assert updated["s3DeliveryConfiguration"]["suffixPath"] == "{yyyy}"

    def statements():
        return json.loads(s3.get_bucket_policy(Bucket="logs")["Policy"])["Statement"]

    assert statements() == [
        {
            "Sid": "AWSLogDeliveryWrite1",
            "Effect": "Allow",
            "Principal": {"Service": "delivery.logs.amazonaws.com"},
            "Action": "s3:PutObject",
            "Resource": f"arn:aws:s3:::logs/AWSLogs/{ACCOUNT}/CloudFront/*",
            "Condition": {
                "StringEquals": {
                    "aws:SourceAccount": ACCOUNT,
                    "s3:x-amz-acl": "bucket-owner-full-control",
                },
                "ArnLike": {"aws:SourceArn": made["arn"]},
            },
        }
    ]
    logs.delete_delivery(id=delivery["id"])
    deliver(logs, destination(logs))
    assert len(statements()) == 1
    inner = deliver(logs, destination(logs, "inner", "arn:aws:s3:::logs/a"), **path)
    assert inner["s3DeliveryConfiguration"]["suffixPath"] == "{yyyy}"
    assert statements()[1]["Resource"] == "arn:aws:s3:::logs/a/*"
    sim.set(delivery_grant_removed="true", delivery_without_grant="refused")
    logs.delete_delivery(id=inner["id"])
    assert len(statements()) == 1
    with refused("AccessDeniedException"):
        deliver(logs, destination(logs, "missing", "arn:aws:s3:::missing"))

    group = f"arn:aws:logs:us-east-1:{ACCOUNT}:log-group:access"
    deliver(logs, destination(logs, "group", group))
    [granted] = logs.describe_resource_policies()["resourcePolicies"]
    assert f"{group}:log-stream:*" in granted["policyDocument"]
    needed = json.dumps(sim.control("GET", "policy"))
    assert "cloudfront:AllowVendedLogDeliveryForResource" in needed
    assert "s3:PutBucketPolicy" in needed


def test_another_account_needs_the_destinations_policy(sim, logs):
    source(logs, Site(sim))
    theirs, name = sim.client("logs", key="222222222222"), "to"
    to = destination(theirs)
    with refused("AccessDeniedException"):
        deliver(logs, to)
    with refused(MISSING):
        theirs.get_delivery_destination_policy(deliveryDestinationName=name)
    theirs.put_delivery_destination_policy(
        deliveryDestinationName=name,
        deliveryDestinationPolicy=policy(
            Principal={"AWS": ACCOUNT}, Action="logs:CreateDelivery", Resource="*"
        ),
    )
    assert deliver(logs, to)["deliveryDestinationArn"] == to["arn"]


@pytest.mark.parametrize(
    ("pairs", "conflicts"), [("ax ay", 1), ("ax bx", 1), ("ax by", 0)]
)
def test_writes_that_share_an_end_collide(sim, logs, pairs, conflicts):
    sim.set(delivery_write_overlap_ms=1000)
    for name in "ab":
        source(logs, Site(sim), name)
    ends = {name: destination(logs, name) for name in "xy"}

    def collides(pair):
        try:
            deliver(logs, ends[pair[1]], pair[0])
        except ClientError as error:
            return "currently being updated" in str(error)
        return False

    with ThreadPoolExecutor() as pool:
        assert sum(pool.map(collides, pairs.split())) == conflicts


def test_what_a_deleted_distribution_does_to_its_source(sim, logs):
    site = Site(sim)
    source(logs, site)
    deliver(logs, destination(logs))
    sim.set(source_of_deleted_distribution="blocks")
    with refused("ResourceInUse"):
        site.destroy()
    sim.set(source_of_deleted_distribution="outlives")
    site.delete()
    [left] = logs.describe_delivery_sources()["deliverySources"]
    assert left["statusReason"] == "RESOURCE_DELETED"
    sim.set(source_of_deleted_distribution="goes")
    assert logs.describe_deliveries()["deliveries"] == []
