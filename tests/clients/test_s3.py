"""S3 objects, and function code that comes from them."""

import base64
import hashlib
import io
import json
import zlib
from datetime import UTC, datetime, timedelta

import pytest
from simulator import refused, zipped

AT = {"Bucket": "code", "Key": "a b/ü+<&>.zip"}
SIGNED = "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/s3/aws4_request"


@pytest.fixture
def s3(sim):
    client = sim.client("s3")
    client.create_bucket(Bucket="code", ObjectOwnership="ObjectWriter")
    client.delete_public_access_block(Bucket="code")
    return client


def test_an_object_keeps_its_headers_tags_and_acl(s3):
    stored = {
        "CacheControl": "max-age=5",
        "ContentType": "text/html",
        "ContentEncoding": "br",
        "Metadata": {"owner": "edge"},
        "StorageClass": "STANDARD_IA",
        "WebsiteRedirectLocation": "/new",
    }
    s3.put_object(**AT, Body=b"hello", Tagging="a=b+c", ACL="public-read", **stored)
    head = s3.head_object(**AT)
    assert {name: head[name] for name in stored} == stored
    assert head["ETag"] == f'"{hashlib.md5(b"hello").hexdigest()}"'
    assert (head["ContentLength"], head["ServerSideEncryption"]) == (5, "AES256")
    assert s3.get_object(**AT, Range="bytes=1-2")["Body"].read() == b"el"
    assert s3.get_object_tagging(**AT)["TagSet"] == [{"Key": "a", "Value": "b c"}]
    s3.put_object_tagging(**AT, Tagging={"TagSet": [{"Key": "x", "Value": ""}]})
    assert s3.get_object_tagging(**AT)["TagSet"] == [{"Key": "x", "Value": ""}]
    assert len(s3.get_object_acl(**AT)["Grants"]) == 2
    s3.put_object_acl(**AT, ACL="private")
    assert len(s3.get_object_acl(**AT)["Grants"]) == 1
    with refused("PreconditionFailed"):
        s3.put_object(**AT, IfNoneMatch="*")
    with refused("BucketNotEmpty"):
        s3.delete_bucket(Bucket="code")
    s3.delete_object(**AT)
    with refused("NoSuchKey"):
        s3.get_object(**AT)
    s3.delete_bucket(Bucket="code")
    assert s3.list_buckets()["Buckets"] == []


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_a_bucket_with_dots_may_be_in_the_host(sim, s3, host):
    s3.create_bucket(Bucket="example.com")
    headers = {"Authorization": SIGNED, "Host": f"example.com.{host}"}
    from_page = headers | {"Sec-Fetch-Site": "same-origin"}
    assert sim.request("PUT", "/k", from_page, b"theirs").status == 403
    assert sim.request("PUT", "/k", headers, b"home").status == 200
    assert s3.get_object(Bucket="example.com", Key="k")["Body"].read() == b"home"


@pytest.mark.parametrize(
    ("algorithm", "check_value"),
    [
        ("crc32", "cbf43926"),
        ("crc32c", "e3069283"),
        ("crc64nvme", "ae8b14860a799888"),
        ("sha1", hashlib.sha1(b"123456789").hexdigest()),
        ("sha256", hashlib.sha256(b"123456789").hexdigest()),
    ],
)
def test_a_chunked_body_is_joined_and_checked(sim, s3, algorithm, check_value):
    checksum = base64.b64encode(bytes.fromhex(check_value)).decode()
    headers = {
        "Authorization": SIGNED,
        "Host": "code.localhost",
        "Content-Encoding": "aws-chunked",
        "x-amz-decoded-content-length": "9",
    }
    body = f"4;chunk-signature=0\r\n1234\r\n5\r\n56789\r\n0\r\nx-amz-checksum-{algorithm}:{checksum}\r\n\r\n".encode()
    assert (
        b"BadDigest"
        in sim.request("PUT", "/k", headers, body.replace(b"1234", b"4321")).body
    )
    assert b"IncompleteBody" in sim.request("PUT", "/k", headers, body[:26]).body
    assert sim.request("PUT", "/k", headers, body).status == 200
    head = s3.head_object(Bucket="code", Key="k", ChecksumMode="ENABLED")
    assert (head[f"Checksum{algorithm.upper()}"], "ContentEncoding" in head) == (
        checksum,
        False,
    )


def test_a_large_object_goes_up_in_parts(s3):
    content = bytes(range(256)) * 36_000
    s3.upload_fileobj(io.BytesIO(content), **AT)
    fetched = s3.get_object(**AT)
    assert fetched["ETag"].endswith('-2"')
    assert zlib.crc32(fetched["Body"].read()) == zlib.crc32(content)


def test_lists_page_and_fold(s3):
    for key in ["a/1", "a/2", "b", "c"]:
        s3.put_object(Bucket="code", Key=key)
    pages = s3.get_paginator("list_objects_v2").paginate(
        Bucket="code", Delimiter="/", MaxKeys=2
    )
    assert list(pages.search("[CommonPrefixes[].Prefix, Contents[].Key][]")) == [
        "a/",
        "b",
        "c",
    ]


@pytest.mark.parametrize("size", [1, 2, 3, 1000])
def test_every_list_gives_each_entry_once_at_any_page_size(s3, size):
    keys = ["a b+%", "a/", "a/1", "a/2/x", "a0", "b\x01é", "c/gone"]
    s3.put_object(Bucket="code", Key="a0")
    s3.put_bucket_versioning(
        Bucket="code", VersioningConfiguration={"Status": "Enabled"}
    )
    for key in keys * 2:
        s3.put_object(Bucket="code", Key=key)
    s3.delete_object(Bucket="code", Key="c/gone")

    def listed(operation, path, **filters):
        pages = s3.get_paginator(operation).paginate(
            Bucket="code", MaxKeys=size, **filters
        )
        return sorted(it for it in pages.search(path) if it)

    for operation in ["list_objects", "list_objects_v2"]:
        assert listed(operation, "Contents[].Key") == keys[:-1]
        assert listed(operation, "CommonPrefixes[].Prefix", Delimiter="/") == ["a/"]
        inside = {"Prefix": "a/", "Delimiter": "/"}
        assert listed(operation, "Contents[].Key", **inside) == ["a/", "a/1"]
    versions = "list_object_versions"
    assert listed(versions, "Versions[].Key") == sorted([*keys, *keys, "a0"])
    assert listed(versions, "Versions[?IsLatest].Key") == keys[:-1]
    assert listed(versions, "CommonPrefixes[].Prefix", Delimiter="/") == ["a/", "c/"]


def test_a_list_of_versions_goes_on_from_one_that_was_deleted(s3):
    s3.put_bucket_versioning(
        Bucket="code", VersioningConfiguration={"Status": "Enabled"}
    )
    for key in "aaaaabb":
        s3.put_object(Bucket="code", Key=key)
    pages = s3.get_paginator("list_object_versions").paginate(Bucket="code", MaxKeys=2)
    for page in pages:
        objects = [
            {"Key": it["Key"], "VersionId": it["VersionId"]} for it in page["Versions"]
        ]
        reply = s3.delete_objects(Bucket="code", Delete={"Objects": objects})
        assert reply["Deleted"] == objects
    for objects in [[], [{"Key": "k"}] * 1001]:
        with refused("MalformedXML"):
            s3.delete_objects(Bucket="code", Delete={"Objects": objects})
    s3.delete_bucket(Bucket="code")


def test_a_function_takes_the_version_that_it_names(sim, s3, lam):
    def put(mark):
        code = zipped({"index.js": f"exports.handler = async () => '{mark}'"})
        return s3.put_object(**AT, Body=code)["VersionId"]

    s3.put_bucket_versioning(
        Bucket="code", VersioningConfiguration={"Status": "Enabled"}
    )
    first, _ = put("one"), put("two")
    source = {"S3Bucket": "code", "S3Key": AT["Key"]}
    sim.function("", Code={**source, "S3ObjectVersion": first})
    assert json.load(lam.invoke(FunctionName="fn")["Payload"]) == "one"
    assert s3.delete_object(**AT)["DeleteMarker"]
    with refused("InvalidParameterValueException", "S3 Error Code: NoSuchKey"):
        lam.update_function_code(FunctionName="fn", **source)
    listed = s3.list_object_versions(Bucket="code")
    versions = listed["Versions"] + listed["DeleteMarkers"]
    assert [version["IsLatest"] for version in versions] == [False, False, True]
    s3.delete_objects(
        Bucket="code",
        Delete={
            "Objects": [
                {"Key": it["Key"], "VersionId": it["VersionId"]} for it in versions
            ]
        },
    )
    s3.delete_bucket(Bucket="code")


def test_a_locked_version_cannot_be_deleted(s3):
    with refused("InvalidRequest", "Object Lock"):
        s3.put_object(**AT, ObjectLockLegalHoldStatus="ON")
    s3.create_bucket(Bucket="vault", ObjectLockEnabledForBucket=True)
    at = {"Bucket": "vault", "Key": "k"}
    at["VersionId"] = s3.put_object(**at, ObjectLockLegalHoldStatus="ON")["VersionId"]
    until = datetime.now(UTC) + timedelta(days=1)
    s3.put_object_retention(
        **at, Retention={"Mode": "GOVERNANCE", "RetainUntilDate": until}
    )
    with refused("AccessDenied"):
        s3.delete_object(**at, BypassGovernanceRetention=True)
    s3.put_object_legal_hold(**at, LegalHold={"Status": "OFF"})
    with refused("AccessDenied"):
        s3.delete_object(**at)
    s3.delete_object(**at, BypassGovernanceRetention=True)


def test_a_retention_is_whole_and_in_the_future(s3):
    s3.create_bucket(Bucket="vault", ObjectLockEnabledForBucket=True)
    at = {"Bucket": "vault", "Key": "k"}
    past = datetime(2020, 1, 1, tzinfo=UTC)
    with refused("InvalidArgument", "must both be supplied"):
        s3.put_object(**at, ObjectLockMode="GOVERNANCE")
    with refused("InvalidArgument", "must be in the future"):
        s3.put_object(**at, ObjectLockMode="GOVERNANCE", ObjectLockRetainUntilDate=past)


def test_kms_names_its_key_and_gives_no_md5(s3):
    encrypted = {**AT, "Body": b"hello", "ServerSideEncryption": "aws:kms"}
    reply = s3.put_object(**encrypted)
    assert reply["SSEKMSKeyId"].startswith("arn:aws:kms:us-east-1:123456789012:key/")
    assert hashlib.md5(b"hello").hexdigest() not in reply["ETag"]
    elsewhere = reply["SSEKMSKeyId"].replace("us-east-1", "us-west-2")
    with refused("KMS.NotFoundException", "us-west-2"):
        s3.put_object(**encrypted, SSEKMSKeyId=elsewhere)


def test_what_is_not_simulated_is_refused_by_name(s3):
    with refused("NotImplemented", "s3:GetBucketAbac"):
        s3.get_bucket_abac(Bucket="code")
    with refused("NotImplemented", "s3:CopyObject"):
        s3.copy_object(**AT, CopySource="code/k")
