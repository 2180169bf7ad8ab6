"""Buckets and their settings."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from botocore.exceptions import ClientError
from simulator import ACCOUNT, policy, refused

SITE = {"Bucket": "site"}
ARN = "arn:aws:s3:::site"
READ = {"Action": "s3:GetObject", "Resource": f"{ARN}/*"}
ENABLED = {"Status": "Enabled"}
OLD = {**ENABLED, "Filter": {"Prefix": ""}, "Expiration": {"Days": 1}}
KMS = {"ApplyServerSideEncryptionByDefault": {"SSEAlgorithm": "aws:kms"}}
INDEX = {"IndexDocument": {"Suffix": "index.html"}}


@pytest.fixture
def s3(sim):
    client = sim.client("s3")
    client.create_bucket(**SITE)
    return client


def fields(reply):
    return {name: it for name, it in reply.items() if name != "ResponseMetadata"}


def own(s3, ownership):
    rules = {"Rules": [{"ObjectOwnership": ownership}]}
    s3.put_bucket_ownership_controls(**SITE, OwnershipControls=rules)


def in_region(region):
    return {"CreateBucketConfiguration": {"LocationConstraint": region}}


def test_a_new_bucket_is_private_and_encrypted(s3):
    block = s3.get_public_access_block(**SITE)["PublicAccessBlockConfiguration"]
    assert list(block.values()) == [True] * 4
    controls = s3.get_bucket_ownership_controls(**SITE)["OwnershipControls"]
    assert controls["Rules"] == [{"ObjectOwnership": "BucketOwnerEnforced"}]
    [rule] = s3.get_bucket_encryption(**SITE)["ServerSideEncryptionConfiguration"][
        "Rules"
    ]
    assert rule["BlockedEncryptionTypes"] == {"EncryptionType": ["SSE-C"]}
    [grant] = s3.get_bucket_acl(**SITE)["Grants"]
    assert grant["Grantee"] == {"Type": "CanonicalUser", **s3.list_buckets()["Owner"]}
    for name in ["versioning", "logging", "accelerate_configuration"]:
        assert fields(getattr(s3, f"get_bucket_{name}")(**SITE)) == {}
    s3.delete_public_access_block(**SITE)
    s3.delete_bucket_ownership_controls(**SITE)
    for name, code in {
        "bucket_cors": "NoSuchCORSConfiguration",
        "bucket_lifecycle_configuration": "NoSuchLifecycleConfiguration",
        "bucket_ownership_controls": "OwnershipControlsNotFoundError",
        "bucket_policy": "NoSuchBucketPolicy",
        "bucket_replication": "ReplicationConfigurationNotFoundError",
        "bucket_tagging": "NoSuchTagSet",
        "bucket_website": "NoSuchWebsiteConfiguration",
        "object_lock_configuration": "ObjectLockConfigurationNotFoundError",
        "public_access_block": "NoSuchPublicAccessBlockConfiguration",
    }.items():
        with refused(code):
            getattr(s3, f"get_{name}")(**SITE)


def test_names_regions_and_repeated_creates(sim, s3):
    for name in ["-ab", "a..b", "10.0.0.1"]:
        with refused("InvalidBucketName"):
            s3.create_bucket(Bucket=name)
    s3.create_bucket(**SITE)
    tags = {"Tags": [{"Key": "a", "Value": "b"}]}
    with refused("BucketAlreadyOwnedByYou"):
        s3.create_bucket(**SITE, CreateBucketConfiguration=tags)
    with refused("BucketAlreadyExists"):
        sim.client("s3", key="2" * 12).create_bucket(**SITE)
    with refused("AccessDenied"):
        s3.get_bucket_acl(**SITE, ExpectedBucketOwner="2" * 12)
    with refused("InvalidLocationConstraint"):
        s3.create_bucket(Bucket="other", **in_region("us-east-1"))
    ireland = sim.client("s3", "eu-west-1")
    with refused("IllegalLocationConstraintException", "unspecified"):
        ireland.create_bucket(Bucket="other")
    s3.delete_bucket(**SITE)
    with refused("OperationAborted"):
        ireland.create_bucket(**SITE, **in_region("eu-west-1"))
    sim.advance(3600)
    ireland.create_bucket(**SITE, **in_region("eu-west-1"))
    assert s3.head_bucket(**SITE)["BucketRegion"] == "eu-west-1"


def test_each_setting_comes_back_as_it_was_sent(s3):
    s3.create_bucket(Bucket="copy", ObjectLockEnabledForBucket=True)
    transition = {"Date": datetime(2030, 1, 1, tzinfo=UTC), "StorageClass": "GLACIER"}
    redirect = {"Condition": {"KeyPrefixEquals": "a"}, "Redirect": {"HostName": "b"}}
    queue = {
        "Id": "q",
        "QueueArn": f"arn:aws:sqs:us-east-1:{ACCOUNT}:q",
        "Events": ["s3:ObjectCreated:*"],
        "Filter": {"Key": {"FilterRules": [{"Name": "Prefix", "Value": "<&>"}]}},
    }
    copy = {"Bucket": "arn:aws:s3:::copy"}
    documents = {
        "bucket_accelerate_configuration": {"AccelerateConfiguration": ENABLED},
        "bucket_cors": {
            "CORSConfiguration": {
                "CORSRules": [{"AllowedMethods": ["GET"], "AllowedOrigins": ["*"]}]
            }
        },
        "bucket_lifecycle_configuration": {
            "LifecycleConfiguration": {
                "Rules": [{**OLD, "ID": "a", "Transitions": [transition]}]
            }
        },
        "bucket_logging": {
            "BucketLoggingStatus": {
                "LoggingEnabled": {
                    "TargetBucket": "copy",
                    "TargetPrefix": "",
                    "TargetObjectKeyFormat": {"SimplePrefix": {}},
                }
            }
        },
        "bucket_notification_configuration": {
            "NotificationConfiguration": {
                "QueueConfigurations": [queue],
                "EventBridgeConfiguration": {},
            }
        },
        "bucket_request_payment": {
            "RequestPaymentConfiguration": {"Payer": "Requester"}
        },
        "bucket_tagging": {"Tagging": {"TagSet": [{"Key": "a", "Value": ""}]}},
        "bucket_versioning": {"VersioningConfiguration": ENABLED},
        "bucket_replication": {
            "ReplicationConfiguration": {
                "Role": f"arn:aws:iam::{ACCOUNT}:role/r",
                "Rules": [{**ENABLED, "ID": "a", "Prefix": "", "Destination": copy}],
            }
        },
        "bucket_website": {
            "WebsiteConfiguration": {**INDEX, "RoutingRules": [redirect]}
        },
        "object_lock_configuration": {
            "ObjectLockConfiguration": {
                "ObjectLockEnabled": "Enabled",
                "Rule": {"DefaultRetention": {"Mode": "GOVERNANCE", "Days": 1}},
            }
        },
    }
    for name, document in documents.items():
        getattr(s3, f"put_{name}")(**SITE, **document)
        reply = fields(getattr(s3, f"get_{name}")(**SITE))
        reply.pop("TransitionDefaultMinimumObjectSize", None)
        assert reply in [document, *document.values()], name
    with refused("InvalidBucketState"):
        s3.put_bucket_versioning(
            **SITE, VersioningConfiguration={"Status": "Suspended"}
        )
    s3.put_object(**SITE, Key="k")
    assert s3.head_object(**SITE, Key="k")["ObjectLockMode"] == "GOVERNANCE"


def test_lifecycle_website_and_logging_refuse_what_aws_refuses(s3):
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    for code, change in [
        ("MalformedXML", {"Prefix": "a"}),
        ("MalformedXML", {"Filter": {"Prefix": "a", "ObjectSizeLessThan": 1}}),
        (
            "MalformedXML",
            {"Expiration": {"Days": 1, "ExpiredObjectDeleteMarker": True}},
        ),
        ("InvalidArgument", {"Expiration": {"Date": noon}}),
    ]:
        with refused(code):
            s3.put_bucket_lifecycle_configuration(
                **SITE, LifecycleConfiguration={"Rules": [OLD | change]}
            )
    s3.put_bucket_lifecycle_configuration(
        **SITE, LifecycleConfiguration={"Rules": [OLD]}
    )
    kept = s3.get_bucket_lifecycle_configuration(**SITE)
    assert kept["Rules"][0]["ID"]
    assert kept["TransitionDefaultMinimumObjectSize"] == "all_storage_classes_128K"
    for website in [{}, {**INDEX, "RedirectAllRequestsTo": {"HostName": "a"}}]:
        with refused("InvalidArgument", "RedirectAllRequestsTo"):
            s3.put_bucket_website(**SITE, WebsiteConfiguration=website)
    s3.create_bucket(Bucket="far", **in_region("eu-west-1"))
    for target, code in [
        ("none", "InvalidTargetBucketForLogging"),
        ("far", "CrossLocationLoggingProhibitted"),
    ]:
        status = {"LoggingEnabled": {"TargetBucket": target, "TargetPrefix": ""}}
        with refused(code):
            s3.put_bucket_logging(**SITE, BucketLoggingStatus=status)


def test_default_encryption_applies_to_uploads_until_it_is_deleted(s3):
    md5 = f'"{hashlib.md5(b"a").hexdigest()}"'
    s3.put_bucket_encryption(**SITE, ServerSideEncryptionConfiguration={"Rules": [KMS]})
    assert s3.put_object(**SITE, Key="k", Body="a")["ETag"] != md5
    s3.delete_bucket_encryption(**SITE)
    assert s3.put_object(**SITE, Key="k", Body="a")["ETag"] == md5


def test_an_acl_needs_ownership_first_and_must_go_first(s3):
    with refused("AccessControlListNotSupported"):
        s3.put_bucket_acl(**SITE, ACL="private")
    with refused("AccessControlListNotSupported"):
        s3.put_object(**SITE, Key="k", ACL="public-read")
    own(s3, "BucketOwnerPreferred")
    with refused("AccessDenied", "BlockPublicAcls"):
        s3.put_bucket_acl(**SITE, ACL="public-read")
    s3.put_bucket_acl(**SITE, ACL="log-delivery-write")
    acl = fields(s3.get_bucket_acl(**SITE))
    with refused("InvalidBucketAclWithObjectOwnership"):
        own(s3, "BucketOwnerEnforced")
    del acl["Grants"][1:]
    s3.put_bucket_acl(**SITE, AccessControlPolicy=acl)
    assert fields(s3.get_bucket_acl(**SITE)) == acl
    own(s3, "BucketOwnerEnforced")


def test_a_public_policy_waits_for_the_access_block(sim, s3):
    def put(condition):
        s3.put_bucket_policy(
            **SITE, Policy=policy(**READ, Principal="*", Condition=condition)
        )

    put({"StringEquals": {"AWS:SourceAccount": ACCOUNT}})
    for condition in [
        {"StringEquals": {"aws:Referer": "secret"}},
        {"StringLike": {"aws:SourceVpc": "vpc-*"}},
        {"StringNotEquals": {"aws:SourceAccount": ACCOUNT}},
        {"IpAddress": {"aws:SourceIp": "0.0.0.0/0"}},
    ]:
        with refused("AccessDenied", "BlockPublicPolicy"):
            put(condition)
    sim.set(access_block_lag=5)
    s3.delete_public_access_block(**SITE)
    with refused("AccessDenied"):
        put({})
    sim.advance(5)
    put({})
    assert s3.get_bucket_policy_status(**SITE)["PolicyStatus"]["IsPublic"]


def test_a_policy_is_checked_and_rewritten(sim, s3, cf):
    root = {"Principal": {"AWS": [ACCOUNT]}}
    for text, message in [
        (" {}", "first byte"),
        ("{}", "Missing required field Statement"),
        (policy(**READ), "Missing required field Principal"),
        (policy(**READ | root | {"Resource": ARN}), "does not apply"),
        (policy(**READ | root | {"Resource": f"{ARN}2/*"}), "invalid resource"),
        (
            policy(**READ, Principal={"AWS": f"arn:aws:iam::{ACCOUNT}:role/none"}),
            "Invalid principal",
        ),
    ]:
        with refused("MalformedPolicy", message):
            s3.put_bucket_policy(**SITE, Policy=text)
    identity = cf.create_cloud_front_origin_access_identity(
        CloudFrontOriginAccessIdentityConfig={"CallerReference": "a", "Comment": ""}
    )["CloudFrontOriginAccessIdentity"]
    sent = {"AWS": [ACCOUNT], "CanonicalUser": identity["S3CanonicalUserId"]}
    sim.set(identity_propagation=5)
    with refused("MalformedPolicy", "Invalid principal"):
        s3.put_bucket_policy(**SITE, Policy=policy(**READ, Principal=sent))
    sim.advance(5)
    s3.put_bucket_policy(**SITE, Policy=policy(**READ, Principal=sent))

    def principal(**settings):
        sim.set(**settings)
        kept = json.loads(s3.get_bucket_policy(**SITE)["Policy"])
        return kept["Statement"][0]["Principal"]

    user = "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity "
    arns = [f"arn:aws:iam::{ACCOUNT}:root", user + identity["Id"]]
    assert principal(policy_rewrites="none") == sent
    assert principal(policy_rewrites="all") == {"AWS": arns[::-1]}
    assert principal(policy_rewrites="recorded") == {"AWS": arns}
    assert (
        arns[1].replace(" ", "_") in principal(identity_spelling="underscores")["AWS"]
    )


def test_settings_lag_and_collide(sim, s3):
    def write(status):
        try:
            s3.put_bucket_versioning(**SITE, VersioningConfiguration={"Status": status})
        except ClientError as error:
            return error.response["Error"]["Code"]
        return "written"

    sim.set(bucket_create_lag=2, bucket_setting_lag=5)
    assert write("Enabled") == "NoSuchBucket"
    sim.advance(2)
    sim.set(bucket_write_overlap_ms=1500)
    with ThreadPoolExecutor() as pool:
        assert set(pool.map(write, ["Enabled"] * 2)) == {"written", "OperationAborted"}
    assert "Status" not in s3.get_bucket_versioning(**SITE)
    sim.advance(5)
    assert s3.get_bucket_versioning(**SITE)["Status"] == "Enabled"


def test_s3_control_merges_tags(sim, s3):
    a, b = {"Key": "a", "Value": "1"}, {"Key": "b", "Value": "2"}
    s3.create_bucket(Bucket="tagged", CreateBucketConfiguration={"Tags": [a]})
    control = sim.client("s3control")

    def unprefixed(request, **_):
        request.url = request.url.replace(f"//{ACCOUNT}.", "//")

    control.meta.events.register("before-send", unprefixed)
    at = {"AccountId": ACCOUNT, "ResourceArn": "arn:aws:s3:::tagged"}
    control.tag_resource(**at, Tags=[b])
    assert s3.get_bucket_tagging(Bucket="tagged")["TagSet"] == [a, b]
    control.untag_resource(**at, TagKeys=["a", "b"])
    assert control.list_tags_for_resource(**at)["Tags"] == []
    with refused("InvalidTag"):
        control.tag_resource(**at, Tags=[{"Key": "aws:a", "Value": ""}])
    s3.delete_bucket(Bucket="tagged")
    with refused("NoSuchResource"):
        control.list_tags_for_resource(**at)
    needed = json.dumps(sim.control("GET", "policy"))
    assert '"s3:TagResource"' in needed
    assert '"s3:ListTagsForResource"' in needed
