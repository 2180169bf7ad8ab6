"""Lambda@Edge's replicas, and the schedules that delete a function once they are gone."""

import json

import pytest
from simulator import policy, refused

IPV = "InvalidParameterValueException"
FN = {"FunctionName": "fn"}
MANAGED_CACHE_POLICY = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"


@pytest.fixture
def release(sim):
    """Associates version 1 of `fn` with a distribution, and gives the means to end that."""
    arn = sim.function("", Publish=True)["FunctionArn"]
    cloudfront = sim.client("cloudfront")
    association = {"EventType": "viewer-request", "LambdaFunctionARN": f"{arn}:1"}
    origin = {
        "Id": "o",
        "DomainName": "b.s3.amazonaws.com",
        "S3OriginConfig": {"OriginAccessIdentity": ""},
    }
    created = cloudfront.create_distribution(
        DistributionConfig={
            "CallerReference": "r",
            "Comment": "",
            "Enabled": True,
            "Origins": {"Quantity": 1, "Items": [origin]},
            "DefaultCacheBehavior": {
                "TargetOriginId": "o",
                "ViewerProtocolPolicy": "allow-all",
                "CachePolicyId": MANAGED_CACHE_POLICY,
                "LambdaFunctionAssociations": {"Quantity": 1, "Items": [association]},
            },
        }
    )
    sim.advance(240)

    def let_go():
        config = created["Distribution"]["DistributionConfig"]
        config["DefaultCacheBehavior"]["LambdaFunctionAssociations"] = {"Quantity": 0}
        cloudfront.update_distribution(
            Id=created["Distribution"]["Id"],
            IfMatch=created["ETag"],
            DistributionConfig=config,
        )
        sim.advance(240)

    return let_go


def replicas(sim, region):
    return sim.client("lambda", region).list_functions(
        MasterRegion="ALL", FunctionVersion="ALL"
    )["Functions"]


def exists(lam):
    return bool(lam.list_functions()["Functions"])


def test_replicas_block_a_delete_until_they_drain(sim, lam, release):
    [replica] = replicas(sim, "eu-west-1")
    assert replica["FunctionArn"].endswith(
        ":eu-west-1:123456789012:function:us-east-1.fn:1"
    )
    assert replica["MasterArn"].endswith(":us-east-1:123456789012:function:fn:1")
    assert replicas(sim, "ca-central-1") == []
    there = sim.client("lambda", "eu-west-1")
    assert (
        there.get_function(FunctionName=replica["FunctionArn"])["Configuration"][
            "MasterArn"
        ]
        == replica["MasterArn"]
    )
    assert (
        "replicator.lambda.GetFunction" in lam.get_policy(**FN, Qualifier="1")["Policy"]
    )
    sim.advance(100_000)
    release()
    sim.advance(3599)
    for which in [{}, {"Qualifier": "1"}]:
        with refused(IPV, "function:fn:1 because it is a replicated function"):
            lam.delete_function(**FN, **which)
    sim.advance(1)
    assert replicas(sim, "eu-west-1") == []
    with refused("ResourceNotFoundException"):
        lam.get_policy(**FN, Qualifier="1")
    lam.delete_function(**FN)


def test_under_other_settings_nothing_shows_that_replicas_remain(
    sim, lam, iam, release
):
    sim.set(
        replica_unlisted=10_000,
        replicator_statement="while_associated",
        replica_without_role=1000,
    )
    sim.set(refused_delete_removes="unreplicated")
    lam.create_alias(**FN, Name="live", FunctionVersion="1")
    release()
    iam.delete_role(RoleName="fn")
    sim.advance(3600)
    assert replicas(sim, "us-east-1") == []
    with refused("ResourceNotFoundException"):
        lam.get_policy(**FN, Qualifier="1")
    with refused(IPV, "replicated function"):
        lam.delete_function(**FN)
    assert lam.list_aliases(**FN)["Aliases"] == []
    sim.advance(1000)
    lam.delete_function(**FN)


@pytest.fixture
def schedule(sim, iam):
    """A request for a schedule whose role can delete only marked functions."""
    role = sim.role("cleanup", "scheduler.amazonaws.com")
    marked = policy(
        Action="lambda:DeleteFunction",
        Resource="*",
        Condition={"Null": {"aws:ResourceTag/mark": "false"}},
    )
    iam.put_role_policy(RoleName="cleanup", PolicyName="p", PolicyDocument=marked)
    sim.advance(8)
    return {
        "Name": "cleanup",
        "ScheduleExpression": "rate(15 minutes)",
        "FlexibleTimeWindow": {"Mode": "OFF"},
        "ActionAfterCompletion": "DELETE",
        "EndDate": sim.control("GET", "clock")["time"] + 86400,
        "Target": {
            "Arn": "arn:aws:scheduler:::aws-sdk:lambda:deleteFunction",
            "RoleArn": role,
            "Input": json.dumps(FN),
        },
    }


@pytest.mark.parametrize(
    ("tags", "survives"), [({"mark": "fn"}, False), ({"other": ""}, True)]
)
def test_a_schedule_deletes_what_its_role_may_and_then_expires(
    sim, lam, release, schedule, tags, survives
):
    scheduler = sim.client("scheduler")
    lam.tag_resource(
        Resource=lam.get_function_configuration(**FN)["FunctionArn"], Tags=tags
    )
    release()
    scheduler.create_schedule(**schedule)
    sim.advance(3000)
    assert exists(lam)
    assert scheduler.get_schedule(Name="cleanup")["State"] == "ENABLED"
    assert [
        it["Name"] for it in scheduler.list_schedules(NamePrefix="clean")["Schedules"]
    ] == ["cleanup"]
    sim.advance(1_000_000_000)
    assert exists(lam) == survives
    assert scheduler.list_schedules()["Schedules"] == []


def test_a_schedule_that_ends_before_the_replicas_deletes_nothing(
    sim, lam, release, schedule
):
    lam.tag_resource(
        Resource=lam.get_function_configuration(**FN)["FunctionArn"],
        Tags={"mark": "fn"},
    )
    sim.set(replica_lifetime=100_000)
    release()
    sim.client("scheduler").create_schedule(**schedule)
    sim.advance(200_000)
    assert exists(lam)


def test_what_the_scheduler_refuses(sim, schedule):
    scheduler, target = sim.client("scheduler"), schedule["Target"]
    for change, code, message in [
        (
            {"ScheduleExpression": "rate(0 minutes)"},
            "ValidationException",
            "Invalid Schedule Expression",
        ),
        ({"ScheduleExpression": "cron(0 * * * ? *)"}, "NotImplemented", "cron"),
        (
            {"Target": {**target, "RoleArn": sim.role()}},
            "ValidationException",
            "assume the role",
        ),
        ({"Target": {**target, "Input": "{}"}}, "ValidationException", "FunctionName"),
        (
            {"Target": {**target, "Arn": "arn:aws:sqs:us-east-1:1:q"}},
            "NotImplemented",
            "target",
        ),
    ]:
        with refused(code, message):
            scheduler.create_schedule(**{**schedule, **change})
    scheduler.create_schedule(**schedule, ClientToken="same")
    scheduler.create_schedule(**schedule, ClientToken="same")
    with refused("ConflictException"):
        scheduler.create_schedule(**schedule)
    scheduler.update_schedule(**schedule, State="DISABLED")
    scheduler.delete_schedule(Name="cleanup")
    with refused("ResourceNotFoundException"):
        scheduler.get_schedule(Name="cleanup")
