"""What a viewer gets from a bucket behind a distribution."""

import time

import pytest
from buckets import LIST, PUBLIC, Bucket, rest_origin, website_origin
from cloudfront import ALL_VIEWER, DEPLOY, Site, counted, legacy
from simulator import refused

CLOUDFRONT = {"Principal": {"Service": "cloudfront.amazonaws.com"}}
INDEX = {"IndexDocument": {"Suffix": "index.html"}}


@pytest.fixture
def bucket(sim):
    return Bucket(sim, "index.html", "docs/index.html", "a b.html", "lost.html")


def controlled(sim, cf, signing="always", **more):
    control = cf.create_origin_access_control(
        OriginAccessControlConfig={
            "Name": signing,
            "SigningProtocol": "sigv4",
            "SigningBehavior": signing,
            "OriginAccessControlOriginType": "s3",
        }
    )["OriginAccessControl"]["Id"]
    return Site(sim, Origins=rest_origin(OriginAccessControlId=control), **more)


def when(operator, key, value):
    return {"Condition": {operator: {key: value}}}


def printed(sim, text):
    deadline = time.monotonic() + 30
    while text not in "".join(sim.lines) and time.monotonic() < deadline:
        time.sleep(0.01)
    return text in "".join(sim.lines)


def test_an_access_control_reads_what_the_policy_gives_its_distribution(
    sim, cf, bucket
):
    site, unsigned = controlled(sim, cf), controlled(sim, cf, "never")
    own = CLOUDFRONT | when("StringEquals", "AWS:SourceArn", site.arn)
    deny = PUBLIC | {"Effect": "Deny"}
    assert site.get("/index.html").status == 403
    assert printed(sim, "no bucket policy or ACL allows s3:GetObject to cloudfront")
    for status, statements in [
        (403, [CLOUDFRONT | when("StringEquals", "AWS:SourceArn", unsigned.arn)]),
        (403, [own | {"Resource": "arn:aws:s3:::site/docs/*"}]),
        (403, [own, deny | when("Bool", "aws:SecureTransport", "true")]),
        (403, [own, deny | when("NotIpAddress", "aws:SourceIp", "192.0.2.0/24")]),
        (200, [own, deny | when("IpAddress", "aws:SourceIp", "192.0.2.0/24")]),
        (200, [own, deny | when("Bool", "aws:SecureTransport", False)]),
        (200, [own, deny | when("NumericLessThan", "s3:TlsVersion", "1.2")]),
    ]:
        bucket.allow(*statements)
        assert site.get("/index.html").status == status, statements
    assert b"<Code>AccessDenied<" in unsigned.get("/index.html").body
    assert [site.get(path).status for path in ["/", "/docs/", "/none"]] == [403] * 3
    bucket.allow(own, own | LIST)
    assert b"<Code>NoSuchKey<" in site.get("/docs/").body
    assert b"<Key>docs/index.html<" in site.get("/").body


def test_an_object_comes_with_its_headers(sim, cf, bucket):
    site = controlled(sim, cf, DefaultRootObject="index.html")
    bucket.allow(CLOUDFRONT)
    bucket.put("app.css", "body{}", ContentType="text/css", CacheControl="max-age=9")
    headers = site.get("/app.css").headers
    assert (headers["content-type"], headers["cache-control"]) == (
        "text/css",
        "max-age=9",
    )
    assert site.send("HEAD", "/app.css").headers["content-length"] == "6"
    assert site.get("/app.css", if_none_match=headers["etag"]).status == 304
    assert site.get("/app.css", range="bytes=1-2").body == b"od"
    assert site.get("/").body == b"index.html"
    assert site.get("/a%20b.html").body == site.get("/a+b.html").body == b"a b.html"
    for key, status in [({}, 403), ({"SSEKMSKeyId": "alias/own"}, 200)]:
        bucket.put("secret", ServerSideEncryption="aws:kms", **key)
        assert site.get("/secret").status == status
    site.update({"OriginRequestPolicyId": ALL_VIEWER})
    sim.advance(DEPLOY)
    assert b"SignatureDoesNotMatch" in site.get("/").body


def test_an_identity_is_known_by_any_of_its_names(sim, cf, bucket):
    identity = cf.create_cloud_front_origin_access_identity(
        CloudFrontOriginAccessIdentityConfig={"CallerReference": "a", "Comment": ""}
    )["CloudFrontOriginAccessIdentity"]
    path = f"origin-access-identity/cloudfront/{identity['Id']}"
    site = Site(sim, Origins=rest_origin(path))
    arn = f"arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity {identity['Id']}"
    for status, principal in [
        (403, CLOUDFRONT["Principal"]),
        (200, {"AWS": arn}),
        (200, {"AWS": arn.replace(" ", "_")}),
        (200, {"CanonicalUser": identity["S3CanonicalUserId"]}),
    ]:
        bucket.allow({"Principal": principal})
        assert site.get("/index.html").status == status, principal


def test_the_access_block_overrides_what_is_public(sim, bucket):
    site = Site(sim, Origins=rest_origin())
    bucket.put("open", ACL="public-read")
    assert [site.get(path).status for path in ["/open", "/index.html"]] == [200, 403]
    bucket.block(IgnorePublicAcls=True)
    assert site.get("/open").status == 403
    bucket.allow(PUBLIC)
    assert site.get("/index.html").status == 200
    bucket.block(RestrictPublicBuckets=True)
    assert site.get("/index.html").status == 403


def test_a_website_has_indexes_errors_and_redirects(sim, bucket):
    site = Site(sim, Origins=website_origin())

    def seen(path):
        reply = site.get(path)
        return reply.status, reply.headers.get("location") or reply.body.decode()

    assert "NoSuchWebsiteConfiguration" in seen("/")[1]
    moved = {"HostName": "example.org", "Protocol": "https"}
    rules = [
        {
            "Condition": {"KeyPrefixEquals": "old/"},
            "Redirect": moved | {"ReplaceKeyPrefixWith": "new/"},
        },
        {
            "Condition": {
                "KeyPrefixEquals": "app/",
                "HttpErrorCodeReturnedEquals": "404",
            },
            "Redirect": moved | {"ReplaceKeyWith": "app", "HttpRedirectCode": "302"},
        },
    ]
    bucket.host(**INDEX, ErrorDocument={"Key": "lost.html"}, RoutingRules=rules)
    assert "<h1>403 Forbidden</h1>" in seen("/")[1]
    bucket.allow(PUBLIC)
    bucket.put("short", WebsiteRedirectLocation="/docs/")
    assert seen("/") == (200, "index.html")
    assert seen("/docs/") == (200, "docs/index.html")
    assert seen("/docs") == (302, "/docs/")
    assert seen("/short") == (301, "/docs/")
    assert seen("/old/a%20b") == (301, "https://example.org/new/a%20b")
    assert seen("/app/x") == (403, "lost.html")
    bucket.allow(PUBLIC, PUBLIC | LIST)
    assert seen("/none") == (404, "lost.html")
    assert seen("/app/y") == (302, "https://example.org/app")
    bucket.host(RedirectAllRequestsTo={"HostName": "example.org"})
    assert seen("/a") == (301, "http://example.org/a")
    assert Site(sim, Origins=website_origin("https-only")).get().status == 504


def test_cors_rules_answer_the_origins_that_they_name(sim, bucket):
    asked = "Origin", "Access-Control-Request-Method"
    methods = {"AllowedMethods": counted("GET", "HEAD", "OPTIONS")}
    site = Site(sim, legacy(Headers=counted(*asked)) | methods, Origins=rest_origin())
    bucket.allow(PUBLIC)
    rule = {"AllowedMethods": ["GET"], "AllowedOrigins": ["https://*.example.com"]}
    bucket.s3.put_bucket_cors(Bucket="site", CORSConfiguration={"CORSRules": [rule]})
    for page, is_allowed in [("https://a.example.com", True), ("https://b.org", False)]:
        headers = site.get("/index.html", origin=page).headers
        assert (headers.get("access-control-allow-origin") == page) == is_allowed
        preflight = site.send(
            "OPTIONS", "/index.html", origin=page, access_control_request_method="GET"
        )
        assert preflight.status == (200 if is_allowed else 403)


def test_a_buckets_name_must_lead_to_its_region(sim):
    def status(domain):
        return Site(sim, Origins=rest_origin(DomainName=domain)).get("/k").status

    s3 = sim.client("s3")
    for name, region in [("old", "eu-west-1"), ("new", "eu-south-1")]:
        where = {"LocationConstraint": region}
        s3.create_bucket(Bucket=name, CreateBucketConfiguration=where)
    sim.set(bucket_global_name_lag=DEPLOY + 1)
    assert [status("old.s3.amazonaws.com") for _ in range(2)] == [307, 403]
    assert status("new.s3.amazonaws.com") == 400
    assert status("old.s3.us-east-1.amazonaws.com") == 301


def test_a_bucket_that_was_never_made_here_echoes_unless_it_is_refused(sim):
    assert Site(sim, Origins=rest_origin()).get("/k").json()["path"] == "/k"
    sim.set(unknown_buckets="refused")
    with refused("InvalidArgument", "valid S3 bucket"):
        Site(sim, Origins=rest_origin())
    Bucket(sim)
    sim.set(bucket_origins="false")
    assert Site(sim, Origins=rest_origin()).get("/k").json()["path"] == "/k"


def test_legacy_logs_need_acls_and_add_a_grant(sim, bucket):
    def log_to(name):
        logging = {"Enabled": True, "IncludeCookies": False, "Prefix": ""}
        Site(sim, Logging=logging | {"Bucket": f"{name}.s3.amazonaws.com"})

    bucket.s3.create_bucket(Bucket="plain")
    with refused("InvalidArgument", "does not enable ACL access: plain.s3"):
        log_to("plain")
    log_to("site")
    log_to("site")
    [_, added] = bucket.s3.get_bucket_acl(Bucket="site")["Grants"]
    assert added["Grantee"]["ID"].startswith("c4c1ede6")


def test_a_function_must_accept_a_buckets_notifications(sim, lam, bucket):
    arn = sim.function("")["FunctionArn"]
    target = {"LambdaFunctionArn": arn, "Events": ["s3:ObjectCreated:*"]}
    request = {"NotificationConfiguration": {"LambdaFunctionConfigurations": [target]}}
    with refused("InvalidArgument", "Unable to validate"):
        bucket.s3.put_bucket_notification_configuration(Bucket="site", **request)
    lam.add_permission(
        FunctionName="fn",
        StatementId="s3",
        Action="lambda:InvokeFunction",
        Principal="s3.amazonaws.com",
        SourceArn="arn:aws:s3:::site",
    )
    bucket.s3.put_bucket_notification_configuration(Bucket="site", **request)
