"""A function's states, settings, versions, names, policy and tags."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from botocore.exceptions import ClientError, WaiterError
from simulator import ACCOUNT, Simulator, policy, refused, zipped

IPV, RCE, RNF = (
    "InvalidParameterValueException",
    "ResourceConflictException",
    "ResourceNotFoundException",
)
ARN = f"arn:aws:lambda:us-east-1:{ACCOUNT}:function:fn"
FN = {"FunctionName": "fn"}
CODE = zipped({"index.js": "exports.handler = async () => process.env.MARK"})
QUICKLY = {"WaiterConfig": {"Delay": 0.05, "MaxAttempts": 600}}


def create(lam, role, **settings):
    usual = {
        **FN,
        "Role": role,
        "Runtime": "nodejs20.x",
        "Handler": "index.handler",
        "Code": {"ZipFile": CODE},
    }
    return lam.create_function(**{**usual, **settings})


def mark(lam, value):
    return lam.update_function_configuration(
        **FN, Environment={"Variables": {"MARK": value}}
    )


def grant(lam, sid, **more):
    usual = {
        **FN,
        "StatementId": sid,
        "Action": "lambda:InvokeFunction",
        "Principal": "sns.amazonaws.com",
    }
    return lam.add_permission(**{**usual, **more})


@pytest.fixture
def role(sim):
    return sim.role()


@pytest.fixture
def function(sim, lam, role):
    create(lam, role, Timeout=30)
    sim.advance(2)


def test_a_new_function_is_pending_and_has_defaults(sim, lam, role):
    created = create(lam, role)
    assert (created["State"], created["StateReasonCode"]) == ("Pending", "Creating")
    assert not {"LastUpdateStatus", "Environment", "VpcConfig", "Layers"} & set(created)
    assert (created["Timeout"], created["MemorySize"], created["Description"]) == (
        3,
        128,
        "",
    )
    assert created["LoggingConfig"] == {
        "LogFormat": "Text",
        "LogGroup": "/aws/lambda/fn",
    }
    assert created["SnapStart"] == {"ApplyOn": "None", "OptimizationStatus": "Off"}
    for call in [lam.invoke, lam.publish_version, lam.update_function_configuration]:
        with refused(RCE, "following state: Pending"):
            call(**FN)
    with refused(RCE, "Function already exist: fn"):
        create(lam, role)
    sim.advance(2)
    got = lam.get_function(**FN)
    ready = got["Configuration"]
    assert (ready["State"], ready["LastUpdateStatus"], "StateReason" in ready) == (
        "Active",
        "Successful",
        False,
    )
    assert ready["RevisionId"] != created["RevisionId"]
    assert sim.request("GET", urlsplit(got["Code"]["Location"]).path).body == CODE


def test_the_waiters_follow_a_running_clock():
    with Simulator("--speed=20") as sim:
        lam = sim.client("lambda")
        create(lam, sim.role())
        lam.get_waiter("function_active_v2").wait(**FN, **QUICKLY)
        version = lam.update_function_code(**FN, ZipFile=CODE, Publish=True)["Version"]
        lam.get_waiter("published_version_active").wait(
            **FN, Qualifier=version, **QUICKLY
        )
        lam.get_waiter("function_updated_v2").wait(**FN, **QUICKLY)
        sim.set(lambda_failing="updates")
        mark(lam, "new")
        with pytest.raises(WaiterError, match="terminal failure"):
            lam.get_waiter("function_updated_v2").wait(**FN, **QUICKLY)


@pytest.mark.parametrize(
    ("failing", "status", "then"),
    [("nothing", "Successful", "new"), ("updates", "Failed", None)],
)
def test_the_old_settings_serve_until_an_update_succeeds(
    sim, lam, function, failing, status, then
):
    sim.set(lambda_failing=failing)
    updated = mark(lam, "new")
    assert (updated["State"], updated["LastUpdateStatus"]) == ("Active", "InProgress")
    assert json.load(lam.invoke(**FN)["Payload"]) is None
    with refused(RCE, "An update is in progress"):
        lam.publish_version(**FN)
    with refused(RCE, "An update is in progress"):
        lam.tag_resource(Resource=ARN, Tags={"a": "b"})
    sim.advance(2)
    assert lam.get_function_configuration(**FN)["LastUpdateStatus"] == status
    assert json.load(lam.invoke(**FN)["Payload"]) == then
    with refused("PreconditionFailedException"):
        lam.publish_version(**FN, RevisionId=updated["RevisionId"])


def test_a_failed_create_can_only_be_deleted(sim, lam, role):
    sim.set(lambda_failing="creates", delete_while_busy="refused")
    create(lam, role)
    with refused(RCE):
        lam.delete_function(**FN)
    sim.advance(2)
    with refused(RCE, "following state: Failed"):
        mark(lam, "new")
    lam.delete_function(**FN)


def test_an_idle_function_must_wake(sim, lam, function):
    sim.set(lambda_idle=1000)
    sim.advance(1000)
    assert lam.get_function_configuration(**FN)["State"] == "Inactive"
    with refused("ResourceNotReadyException"):
        lam.invoke(**FN)
    assert lam.get_function_configuration(**FN)["State"] == "Pending"
    sim.advance(2)
    assert lam.invoke(**FN)["StatusCode"] == 200


def test_empty_values_clear_settings(sim, lam, role):
    vpc = {"SubnetIds": ["subnet-1"], "SecurityGroupIds": ["sg-1"]}
    dead_letters = {"TargetArn": f"arn:aws:sqs:us-east-1:{ACCOUNT}:dead"}
    create(
        lam,
        role,
        VpcConfig=vpc,
        DeadLetterConfig=dead_letters,
        Environment={"Variables": {"AB": "c"}},
    )
    sim.advance(59)
    assert lam.get_function_configuration(**FN)["State"] == "Pending"
    sim.advance(1)
    cleared = lam.update_function_configuration(
        **FN,
        VpcConfig={"SubnetIds": [], "SecurityGroupIds": []},
        DeadLetterConfig={"TargetArn": ""},
        Environment={"Variables": {}},
    )
    assert not {"DeadLetterConfig", "Environment"} & set(cleared)
    assert (cleared["VpcConfig"]["SubnetIds"], cleared["VpcConfig"]["VpcId"]) == (
        [],
        "",
    )


def test_what_a_create_refuses(sim, lam, role):
    for settings, code, message in [
        ({"Environment": {"Variables": {"AWS_REGION": "x"}}}, IPV, "reserved keys"),
        (
            {"Environment": {"Variables": {"BIG": "x" * 4096}}},
            IPV,
            "exceeded the 4KB limit",
        ),
        ({"Timeout": 901}, "ValidationException", "less than or equal to 900"),
        ({"MemorySize": 10241}, "ValidationException", "less than or equal to 10240"),
        ({"FunctionName": "f" * 65}, "ValidationException", "less than or equal to 64"),
        ({"FunctionName": "a b"}, "ValidationException", "regular expression pattern"),
        ({"Runtime": "nodejs98.x"}, "ValidationException", "enum value set"),
        ({"Code": {"ZipFile": b"not a zip"}}, IPV, "Could not unzip"),
        ({"Code": {"ZipFile": zipped({})}}, IPV, "non-empty zip"),
        ({"PackageType": "Image"}, IPV, "provide ImageUri"),
        (
            {"Layers": [f"arn:aws:lambda:us-east-1:{ACCOUNT}:layer:none:1"]},
            IPV,
            "does not exist",
        ),
        (
            {"Role": "arn:aws:iam::111122223333:role/fn"},
            "AccessDeniedException",
            "Cross-account",
        ),
    ]:
        with refused(code, message):
            create(lam, role, **settings)
    sim.set(lambda_storage_limit=0)
    with refused("CodeStorageExceededException"):
        create(lam, role)
    assert lam.list_functions()["Functions"] == []


def test_a_role_needs_its_permissions_when_asked(sim, lam, iam, role):
    sim.set(role_permissions="true")
    vpc = {"SubnetIds": ["subnet-1"], "SecurityGroupIds": ["sg-1"]}
    iam.put_role_policy(
        RoleName="fn",
        PolicyName="p",
        PolicyDocument=policy(Action="ec2:*", Resource="*"),
    )
    with refused(IPV, "The provided execution role does not have permissions"):
        create(lam, role, VpcConfig=vpc)
    sim.advance(8)
    create(lam, role, VpcConfig=vpc)


def test_an_image_function(lam, role):
    image = f"{ACCOUNT}.dkr.ecr.us-east-1.amazonaws.com/app:1"
    lam.create_function(
        **FN,
        Role=role,
        PackageType="Image",
        Code={"ImageUri": image},
        ImageConfig={"Command": ["go"]},
    )
    got = lam.get_function(**FN)
    assert (got["Code"]["ImageUri"], got["Code"]["RepositoryType"]) == (image, "ECR")
    assert got["Configuration"]["ImageConfigResponse"] == {
        "ImageConfig": {"Command": ["go"]}
    }


def test_version_numbers_only_go_up(sim, lam, role, function):
    first = lam.publish_version(**FN, Description="first")
    assert (first["FunctionArn"], first["State"]) == (f"{ARN}:1", "Active")
    again = lam.publish_version(**FN)
    assert (again["Version"], again["RevisionId"], again["Description"]) == (
        "1",
        first["RevisionId"],
        "first",
    )
    with refused(IPV, "is different from current CodeSHA256"):
        lam.publish_version(**FN, CodeSha256="other")
    second = lam.update_function_code(**FN, ZipFile=zipped({"a": ""}), Publish=True)
    assert (second["FunctionArn"], second["State"]) == (f"{ARN}:2", "Pending")
    with refused(IPV, "$LATEST version cannot be deleted"):
        lam.delete_function(**FN, Qualifier="$LATEST")
    lam.delete_function(**FN)
    assert create(lam, role, Publish=True)["Version"] == "3"


@pytest.mark.parametrize(("switch", "version"), [("false", "1"), ("true", "2")])
def test_publishing_after_an_update_that_changes_nothing(
    sim, lam, function, switch, version
):
    sim.set(noop_update_publishes=switch)
    lam.publish_version(**FN)
    assert (
        lam.update_function_code(**FN, ZipFile=CODE, Publish=True)["Version"] == version
    )


def test_lists_hold_fifty_and_omit_the_state(sim, lam, function):
    sim.set(lambda_update=0, lambda_write_overlap_ms=0)
    for number in range(51):
        mark(lam, str(number))
        lam.publish_version(**FN)
    pages = list(
        lam.get_paginator("list_versions_by_function").paginate(**FN, MaxItems=10000)
    )
    assert [len(page["Versions"]) for page in pages] == [50, 2]
    versions = pages[0]["Versions"] + pages[1]["Versions"]
    assert [it["Version"] for it in versions] == ["$LATEST", *map(str, range(1, 52))]
    assert not {"State", "LastUpdateStatus", "RuntimeVersionConfig"} & set(versions[0])
    assert [it["FunctionArn"] for it in lam.list_functions()["Functions"]] == [ARN]
    with refused(IPV, "FunctionVersion=NULL is not supported"):
        lam.list_functions(MasterRegion="us-east-1")


def test_the_ways_to_name_a_function(sim, lam, function):
    lam.create_alias(
        **FN, Name="live", FunctionVersion=lam.publish_version(**FN)["Version"]
    )
    for name in ["fn", f"{ACCOUNT}:function:fn", ARN]:
        for suffix, version in [
            ("", "$LATEST"),
            (":$LATEST", "$LATEST"),
            (":live", "1"),
            (":1", "1"),
        ]:
            got = lam.get_function_configuration(FunctionName=name + suffix)
            assert (got["FunctionArn"], got["Version"]) == (ARN + suffix, version)
    with refused(IPV, "The derived qualifier"):
        lam.get_function(FunctionName="fn:live", Qualifier="1")
    with refused(RNF, f"Function not found: {ARN}:gone"):
        lam.get_function(**FN, Qualifier="gone")
    with refused(
        RNF, "Functions from 'us-east-1' are not reachable in this region ('eu-west-1')"
    ):
        sim.client("lambda", "eu-west-1").get_function(FunctionName=ARN)
    with refused("ValidationException", "at 'qualifier'"):
        lam.get_provisioned_concurrency_config(
            FunctionName="arn", Qualifier="aws:lambda:us-east-1"
        )


def test_a_policy_comes_and_goes_with_its_statements(lam, function):
    before = lam.get_function_configuration(**FN)["RevisionId"]
    grant(
        lam,
        "a",
        Principal=ACCOUNT,
        SourceArn="arn:aws:s3:::b",
        InvokedViaFunctionUrl=True,
    )
    got = lam.get_policy(**FN)
    assert (
        before
        != got["RevisionId"]
        == lam.get_function_configuration(**FN)["RevisionId"]
    )
    [statement] = json.loads(got["Policy"])["Statement"]
    assert statement["Principal"] == {"AWS": f"arn:aws:iam::{ACCOUNT}:root"}
    assert statement["Condition"] == {
        "ArnLike": {"AWS:SourceArn": "arn:aws:s3:::b"},
        "Bool": {"lambda:InvokedViaFunctionUrl": "true"},
    }
    with refused(RCE, "The statement id (a) provided already exists"):
        grant(lam, "a")
    with refused(IPV, "adding policies for $LATEST"):
        grant(lam, "b", Qualifier="$LATEST")
    with refused("PreconditionFailedException"):
        grant(lam, "b", RevisionId=before)
    with refused(RNF, "Statement b is not found"):
        lam.remove_permission(**FN, StatementId="b")
    lam.put_resource_policy(
        ResourceArn=ARN, Policy=policy(Sid="c", Action="*", Principal="*", Resource=ARN)
    )
    lam.remove_permission(**FN, StatementId="c")
    with refused(RNF, "The resource you requested does not exist."):
        lam.get_policy(**FN)
    with refused("PolicyLengthExceededException"):
        for number in range(20):
            grant(lam, str(number), Principal="arn:" + "x" * 2000)


def test_overlapping_writes_are_refused(sim, lam, function):
    def outcome(name):
        try:
            grant(lam, str(len(name)), FunctionName=name)
        except ClientError as error:
            return error.response["Error"]["Message"]
        return "Added."

    sim.set(lambda_write_overlap_ms=2000)
    with ThreadPoolExecutor() as pool:
        outcomes = sorted(pool.map(outcome, ["fn", ARN]))
    assert outcomes == [
        "Added.",
        "The function could not be updated due to a concurrent update operation.",
    ]


def test_tags(sim, lam, function):
    lam.tag_resource(Resource=ARN, Tags={"a": "1", "b c": "2", "d": "3"})
    lam.untag_resource(Resource=ARN, TagKeys=["b c", "d"])
    assert (
        lam.list_tags(Resource=ARN)["Tags"]
        == lam.get_function(**FN)["Tags"]
        == {"a": "1"}
    )
    assert "Tags" not in lam.get_function(**FN, Qualifier="$LATEST")
    with refused(IPV, "aliases and versions are not supported"):
        lam.tag_resource(Resource=f"{ARN}:1", Tags={"a": "b"})
    with refused(IPV, "exceeds resource tag limit"):
        lam.tag_resource(Resource=ARN, Tags={str(number): "" for number in range(50)})
    find = sim.client("resourcegroupstaggingapi").get_resources
    for filters, found in [
        (
            {"TagFilters": [{"Key": "a"}], "ResourceTypeFilters": ["lambda:function"]},
            [ARN],
        ),
        ({"TagFilters": [{"Key": "a", "Values": ["2"]}]}, []),
        ({"ResourceTypeFilters": ["cloudfront"]}, []),
    ]:
        assert [
            it["ResourceARN"] for it in find(**filters)["ResourceTagMappingList"]
        ] == found
    assert (
        sim.client("resourcegroupstaggingapi", "eu-west-1").get_resources()[
            "ResourceTagMappingList"
        ]
        == []
    )


def test_tags_are_hidden_from_a_caller_who_may_not_list_them(sim, lam, function):
    lam.tag_resource(Resource=ARN, Tags={"a": "1"})
    sim.control("POST", "faults", kind="deny", operation="ListTags")
    got = lam.get_function(**FN)
    assert ("Tags" in got, got["TagsError"]["ErrorCode"]) == (
        False,
        "AccessDeniedException",
    )


def test_a_role_that_is_too_new_gives_any_of_four_errors(sim, lam, iam):
    trust = policy(
        Action="sts:AssumeRole", Principal={"Service": "lambda.amazonaws.com"}
    )
    role = iam.create_role(RoleName="new", AssumeRolePolicyDocument=trust)["Role"][
        "Arn"
    ]
    for choice, message in [
        ("trust", "cannot be assumed by Lambda"),
        ("permissions", "does not have permissions"),
        ("ec2", "throttled by EC2"),
        ("kms", "invalid for CreateGrant"),
    ]:
        sim.set(propagation_error=choice)
        with refused(IPV, message):
            create(lam, role)
    sim.advance(8)
    create(lam, role)


def test_most_calls_share_fifteen_a_second(sim, lam, function):
    sim.set(rate_limits="true")
    for _ in range(15):
        lam.list_functions()
    with refused("TooManyRequestsException"):
        lam.get_function_configuration(**FN)
    lam.get_function(**FN)
    sim.advance(1)
    lam.get_function_configuration(**FN)
