"""IAM and STS."""

import json

from simulator import ACCOUNT, policy, refused, zipped

BASIC = "arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"
LOGGING = policy(Action="logs:*", Resource="*")


def trusting(**principal):
    return policy(Action=["sts:AssumeRole"], Principal=principal)


def test_a_role_from_start_to_end(iam):
    name = {"RoleName": "edge"}
    iam.create_role(
        **name,
        Path="/team/",
        AssumeRolePolicyDocument=trusting(AWS=[ACCOUNT]),
        Description='<a> & "b"',
        PermissionsBoundary=BASIC,
        Tags=[{"Key": "a", "Value": ""}, {"Key": "b", "Value": "é"}],
    )
    iam.get_waiter("role_exists").wait(**name)
    with refused("EntityAlreadyExists"):
        iam.create_role(RoleName="EDGE", AssumeRolePolicyDocument=trusting(AWS="*"))
    iam.update_role(**name, MaxSessionDuration=7200)
    iam.untag_role(**name, TagKeys=["a"])
    role = iam.get_role(**name)["Role"]
    assert role["Arn"] == f"arn:aws:iam::{ACCOUNT}:role/team/edge"
    assert (role["Description"], role["MaxSessionDuration"]) == ('<a> & "b"', 7200)
    assert (
        role["Tags"]
        == iam.list_role_tags(**name)["Tags"]
        == [{"Key": "b", "Value": "é"}]
    )
    assert role["AssumeRolePolicyDocument"]["Statement"] == [
        {
            "Effect": "Allow",
            "Action": "sts:AssumeRole",
            "Principal": {"AWS": f"arn:aws:iam::{ACCOUNT}:root"},
        }
    ]
    iam.delete_role_permissions_boundary(**name)
    assert "PermissionsBoundary" not in iam.get_role(**name)["Role"]
    iam.put_role_policy(**name, PolicyName="logs", PolicyDocument=LOGGING)
    assert iam.get_role_policy(**name, PolicyName="logs")[
        "PolicyDocument"
    ] == json.loads(LOGGING)
    iam.attach_role_policy(**name, PolicyArn=BASIC)
    assert [
        it["PolicyArn"]
        for it in iam.list_attached_role_policies(**name)["AttachedPolicies"]
    ] == [BASIC]
    with refused("DeleteConflict", "detach all policies"):
        iam.delete_role(**name)
    iam.detach_role_policy(**name, PolicyArn=BASIC)
    with refused("DeleteConflict", "delete policies"):
        iam.delete_role(**name)
    iam.delete_role_policy(**name, PolicyName="logs")
    assert iam.list_instance_profiles_for_role(**name)["InstanceProfiles"] == []
    iam.delete_role(**name)
    with refused("NoSuchEntity", "The role with name edge cannot be found."):
        iam.get_role(**name)


def test_deleting_between_pages_skips_nothing(iam):
    for name in "abcde":
        iam.create_role(RoleName=name, AssumeRolePolicyDocument=trusting(AWS="*"))
    seen = ""
    for name in (
        iam.get_paginator("list_roles").paginate(MaxItems=2).search("Roles[].RoleName")
    ):
        iam.delete_role(RoleName=name)
        seen += name
    assert seen == "abcde"


def test_malformed_documents_are_refused(iam):
    for document in ["{", "[]", LOGGING, policy(Principal="*")]:
        with refused("MalformedPolicyDocument"):
            iam.create_role(RoleName="r", AssumeRolePolicyDocument=document)
    with refused("MalformedPolicyDocument"):
        iam.create_policy(PolicyName="p", PolicyDocument=trusting(AWS="*"))


def test_a_role_and_its_changes_take_time_to_reach_lambda(sim, iam, lam):
    def create():
        code = {"ZipFile": zipped({"a": ""})}
        lam.create_function(
            FunctionName="fn", Role=role, Runtime="nodejs20.x", Handler="a.b", Code=code
        )

    document = trusting(Service="ec2.amazonaws.com")
    role = iam.create_role(RoleName="r", AssumeRolePolicyDocument=document)["Role"][
        "Arn"
    ]
    sim.advance(8)
    iam.update_assume_role_policy(
        RoleName="r", PolicyDocument=trusting(Service="lambda.amazonaws.com")
    )
    sim.advance(7)
    with refused("InvalidParameterValueException", "cannot be assumed by Lambda"):
        create()
    sim.advance(1)
    create()


def test_a_managed_policy_has_at_most_five_versions(sim, iam):
    at = {
        "PolicyArn": iam.create_policy(PolicyName="p", PolicyDocument=LOGGING)[
            "Policy"
        ]["Arn"]
    }
    for number in range(2, 6):
        iam.create_policy_version(
            **at,
            PolicyDocument=policy(Action="*", Resource=str(number)),
            SetAsDefault=True,
        )
    with refused("LimitExceeded"):
        iam.create_policy_version(**at, PolicyDocument=LOGGING)
    newest = iam.list_policy_versions(**at)["Versions"][0]
    assert (newest["VersionId"], newest["IsDefaultVersion"]) == ("v5", True)
    assert iam.get_policy_version(**at, VersionId="v1")["PolicyVersion"][
        "Document"
    ] == json.loads(LOGGING)
    iam.set_default_policy_version(**at, VersionId="v1")
    with refused("DeleteConflict"):
        iam.delete_policy_version(**at, VersionId="v1")
    for number in range(2, 6):
        iam.delete_policy_version(**at, VersionId=f"v{number}")
    sim.role("user")
    iam.attach_role_policy(RoleName="user", **at)
    iam.tag_policy(**at, Tags=[{"Key": "k", "Value": "v"}])
    described = iam.get_policy(**at)["Policy"]
    assert (described["AttachmentCount"], described["Tags"]) == (
        1,
        iam.list_policy_tags(**at)["Tags"],
    )
    assert [
        it["RoleName"] for it in iam.list_entities_for_policy(**at)["PolicyRoles"]
    ] == ["user"]
    assert [
        it["PolicyName"] for it in iam.list_policies(OnlyAttached=True)["Policies"]
    ] == ["p"]
    with refused("DeleteConflict"):
        iam.delete_policy(**at)
    iam.detach_role_policy(RoleName="user", **at)
    iam.delete_policy(**at)
    with refused("AccessDenied"):
        iam.delete_policy(PolicyArn=BASIC)


def test_the_access_key_decides_the_account(sim):
    assert sim.client("sts").get_caller_identity()["Account"] == ACCOUNT
    assert (
        sim.client("sts", key="111122223333").get_caller_identity()["Account"]
        == "111122223333"
    )
    sim.role("mine")
    assert sim.client("iam", key="111122223333").list_roles()["Roles"] == []


def test_a_session_belongs_to_its_role(sim):
    sts = sim.client("sts")
    foreign = {
        "RoleArn": "arn:aws:iam::444455556666:role/ci/deploy",
        "RoleSessionName": "run",
    }
    for session in [
        sts.assume_role(**foreign),
        sts.assume_role_with_web_identity(**foreign, WebIdentityToken="token"),
    ]:
        identity = sim.client(
            "sts", key=session["Credentials"]["AccessKeyId"]
        ).get_caller_identity()
        assert identity["Arn"] == "arn:aws:sts::444455556666:assumed-role/deploy/run"
    assert "token" not in json.dumps(sim.control("GET", "sessions"))
    sim.set(unknown_roles="denied")
    with refused("AccessDenied"):
        sts.assume_role(**foreign)


def test_a_trust_policy_is_enforced(sim, iam):
    condition = {"StringEquals": {"sts:ExternalId": "open"}}
    document = policy(
        Action="sts:AssumeRole", Principal={"AWS": ACCOUNT}, Condition=condition
    )
    role = iam.create_role(RoleName="r", AssumeRolePolicyDocument=document)["Role"][
        "Arn"
    ]
    sim.advance(8)
    sts = sim.client("sts")
    sts.assume_role(RoleArn=role, RoleSessionName="run", ExternalId="open")
    with refused("AccessDenied"):
        sts.assume_role(RoleArn=role, RoleSessionName="run", ExternalId="other")
