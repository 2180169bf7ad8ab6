"""`enforce_iam`, and the least policy for a run."""

import json

import pytest
from cloudfront import config, lambdas
from simulator import ACCOUNT, Simulator, policy, refused, zipped

FUNCTION = f"arn:aws:lambda:us-east-1:{ACCOUNT}:function:fn"
CODE = zipped({"index.js": "exports.handler = async () => 1"})


def as_role(sim, document, name="deploy", **session):
    """The access key of a session of a new role that has this policy."""
    iam = sim.client("iam")
    trust = policy(Action="sts:AssumeRole", Principal={"AWS": ACCOUNT})
    role = iam.create_role(RoleName=name, AssumeRolePolicyDocument=trust)["Role"]
    iam.put_role_policy(RoleName=name, PolicyName="p", PolicyDocument=document)
    sim.advance(8)
    sim.set(enforce_iam="true")
    assumed = sim.client("sts").assume_role(
        RoleArn=role["Arn"], RoleSessionName="ci", **session
    )
    return assumed["Credentials"]["AccessKeyId"]


def allowing(*statements):
    listed = [{"Effect": "Allow", "Resource": "*", **it} for it in statements]
    return json.dumps({"Version": "2012-10-17", "Statement": listed})


def deploy(sim, key):
    """A stack with something of each service, each of its objects tagged."""
    iam, lam, s3, logs, cf = (
        sim.client(name, key=key)
        for name in ("iam", "lambda", "s3", "logs", "cloudfront")
    )
    tags = [{"Key": "team", "Value": "edge"}]
    services = ["lambda.amazonaws.com", "edgelambda.amazonaws.com"]
    trust = policy(Action="sts:AssumeRole", Principal={"Service": services})
    role = iam.create_role(
        RoleName="fn", Path="/edge/", AssumeRolePolicyDocument=trust, Tags=tags
    )["Role"]["Arn"]
    sim.advance(8)
    logs.create_log_group(logGroupName="/aws/lambda/fn", tags={"team": "edge"})
    s3.create_bucket(Bucket="code")
    s3.put_object(Bucket="code", Key="fn.zip", Body=CODE)
    lam.create_function(
        FunctionName="fn",
        Role=role,
        Runtime="nodejs20.x",
        Handler="index.handler",
        Code={"S3Bucket": "code", "S3Key": "fn.zip"},
        Publish=True,
        Tags={"team": "edge"},
    )
    sim.advance(2)
    assert lam.get_function(FunctionName="fn")["Tags"] == {"team": "edge"}
    site = config(lambdas(origin_request=f"{FUNCTION}:1"))
    made = cf.create_distribution_with_tags(
        DistributionConfigWithTags={"DistributionConfig": site, "Tags": {"Items": tags}}
    )
    cf.get_distribution(Id=made["Distribution"]["Id"])


def test_the_least_policy_allows_another_run_and_has_nothing_to_spare(sim):
    deploy(sim, "test")
    least = sim.control("GET", "policy")
    granted = {
        action: it["Resource"] for it in least["Statement"] for action in it["Action"]
    }
    role = f"arn:aws:iam::{ACCOUNT}:role/edge/fn"
    group = f"arn:aws:logs:us-east-1:{ACCOUNT}:log-group:/aws/lambda/fn"
    distributions = f"arn:aws:cloudfront::{ACCOUNT}:distribution/*"
    assert granted == {
        "cloudfront:CreateDistribution": ["*"],
        "cloudfront:GetDistribution": [distributions],
        "cloudfront:TagResource": [distributions],
        "iam:CreateRole": [role],
        "iam:PassRole": [role],
        "iam:TagRole": [role],
        "lambda:CreateFunction": [FUNCTION],
        "lambda:EnableReplication*": [f"{FUNCTION}:*"],
        "lambda:GetFunction": [FUNCTION, f"{FUNCTION}:*"],
        "lambda:ListTags": [FUNCTION],
        "lambda:TagResource": [FUNCTION],
        "logs:CreateLogGroup": [f"{group}:*"],
        "logs:TagResource": [group],
        "s3:CreateBucket": ["arn:aws:s3:::code"],
        "s3:GetObject": ["arn:aws:s3:::code/*"],
        "s3:PutObject": ["arn:aws:s3:::code/*"],
    }
    with Simulator("--seed", "7") as other:
        deploy(other, as_role(other, json.dumps(least)))
    sim.control("DELETE", "calls")
    assert sim.control("GET", "policy")["Statement"] == []


@pytest.mark.parametrize(
    ("action", "code"),
    [
        ("iam:TagRole", "AccessDenied"),
        ("iam:PassRole", "AccessDeniedException"),
        ("s3:GetObject", "AccessDeniedException"),
        ("lambda:EnableReplication*", "AccessDenied"),
    ],
)
def test_a_call_takes_the_actions_that_go_with_it(sim, action, code):
    key = as_role(sim, allowing({"NotAction": action}))
    with refused(code, f"deploy/ci is not authorized to perform: {action} on"):
        deploy(sim, key)


def test_a_functions_arn_covers_neither_its_versions_nor_its_tags(sim):
    sim.function("", Publish=True, Tags={"team": "edge"})
    key = as_role(sim, allowing({"Action": "lambda:GetFunction", "Resource": FUNCTION}))
    lam = sim.client("lambda", key=key)
    found = lam.get_function(FunctionName="fn")
    assert ("Tags" in found, "TagsError" in found) == (False, True)
    with refused("AccessDeniedException", f"{FUNCTION}:1"):
        lam.get_function(FunctionName="fn", Qualifier="1")
    sim.set(enforce_iam="false")
    lam.get_function(FunctionName="fn", Qualifier="1")


def test_conditions_see_the_tags_of_the_request_and_of_the_resource(sim):
    sim.client("logs").create_log_group(logGroupName="theirs", tags={"team": "data"})
    own_keys = {"ForAllValues:StringEquals": {"aws:TagKeys": ["team", "stage"]}}
    document = allowing(
        *(
            {
                "Action": "logs:*",
                "Condition": {"StringEquals": {f"aws:{tag}/team": "edge"}, **own_keys},
            }
            for tag in ("RequestTag", "ResourceTag")
        )
    )
    logs = sim.client("logs", key=as_role(sim, document))
    for tags in ({"stage": "a"}, {"team": "data"}, {"team": "edge", "cost": "1"}):
        with refused("AccessDeniedException"):
            logs.create_log_group(logGroupName="ours", tags=tags)
    logs.create_log_group(logGroupName="ours", tags={"team": "edge", "stage": "a"})
    arn = f"arn:aws:logs:us-east-1:{ACCOUNT}:log-group:ours"
    logs.untag_resource(resourceArn=arn, tagKeys=["stage"])
    with refused("AccessDeniedException"):
        logs.untag_resource(resourceArn=arn, tagKeys=["cost"])
    with refused("AccessDeniedException"):
        logs.delete_log_group(logGroupName="theirs")
    logs.delete_log_group(logGroupName="ours")


def test_a_sessions_policy_narrows_its_role(sim):
    key = as_role(sim, allowing({"Action": "*"}), Policy=allowing({"Action": "iam:*"}))
    sim.client("iam", key=key).list_roles()
    assert sim.client("sts", key=key).get_caller_identity()["Account"] == ACCOUNT
    with refused("AccessDeniedException", "no session policy allows"):
        sim.client("lambda", key=key).list_functions()
