"""What a viewer gets: behaviors, forwarding, the cache, policies and error pages."""

import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cloudfront import (
    ALL_METHODS,
    ALL_VIEWER,
    CACHING_OPTIMIZED,
    CERTIFICATE,
    DEPLOY,
    PEM,
    Site,
    behavior,
    config,
    counted,
    functions,
    legacy,
    origin,
    publish,
)
from simulator import Simulator, refused

CACHED = {"CachePolicyId": CACHING_OPTIMIZED}
INVALIDATION = 30
# Of the canned policy for https://files.example.com/a?b=c, until the year 2100.
SIGNATURE = (
    "lNmb2hDSQYak9NAyuTSgq5m7BEHFGZ5ma0uU2UEDF36qMV-PNRFyh3nhOMd6Fck5XxDQw6WbXyCaSzydJ8ZIwu"
    "sGS7P~yUmwXmr4JyjOgjxx6ES41bAGazWy-eREi0KxXC6j2m4viKI3vIuzzFhXzi0wpgnjJ1P3AIgEUa-n2YG-"
    "FUM0Hv~HrQ4pVdYLzixXfX7tbgD1mu6crFMOhz-l9ePGBvRuvyWnNWqU2I6QIfW18daIE8jMDNfIDsb15HeAns"
    "XuRgMV5BVtIwBbILYf-la8enqASK9Jys06Be8PN8w-Uub~LW2-CM6EV1ZzgZ4EgqflX-MLYyS~vSnMsqWTpQ__"
)


class Origin(BaseHTTPRequestHandler):
    """Answers /404 with that status, and any other path with 200. The body is the path."""

    def do_GET(self):
        self.send_response(int(self.path[1:]) if self.path[1:].isdigit() else 200)
        self.send_header("Cache-Control", "max-age=5")
        self.send_header("Content-Length", str(len(self.path)))
        self.send_header("ETag", '"1"')
        self.send_header("X-Frame-Options", "DENY")
        self.end_headers()
        self.wfile.write(self.path.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def mapped():
    """A simulator in which app.example.com is a real server, and down.example.com refuses connections."""
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), Origin) as server,
        socket.socket() as closed,
    ):
        closed.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        ports = {"app": server.server_port, "down": closed.getsockname()[1]}
        with Simulator(
            *(
                f"--origin={name}.example.com=http://127.0.0.1:{port}"
                for name, port in ports.items()
            )
        ) as sim:
            yield sim
        server.shutdown()


def outcome(reply):
    return reply.headers["x-cache"].removesuffix(" from cloudfront")


def whitelist(kind, *names):
    return {
        f"{kind}sConfig": {f"{kind}Behavior": "whitelist", f"{kind}s": counted(*names)}
    }


def test_only_the_deployed_configuration_serves(sim, cf):
    assert (
        sim.view(
            cf.create_distribution(DistributionConfig=config())["Distribution"][
                "DomainName"
            ]
        ).status
        == 403
    )
    site = Site(sim, DefaultRootObject="one")
    site.update(DefaultRootObject="two")
    sim.advance(100)
    site.update(Enabled=False)
    for wait, expected in [(DEPLOY - 101, "/one"), (1, "/two")]:
        sim.advance(wait)
        assert site.get().json()["path"] == expected
    sim.advance(100)
    assert site.get().status == 403


def test_an_exact_alias_beats_a_wildcard_and_none_captures_the_api(sim):
    for alias in ("*.example.com", "a.example.com", "*.0.localhost"):
        Site(
            sim,
            Aliases=counted(alias),
            ViewerCertificate=CERTIFICATE,
            DefaultRootObject=alias,
        )
    assert [sim.view(f"{name}.example.com").json()["path"] for name in "ab"] == [
        "/a.example.com",
        "/*.example.com",
    ]
    assert "speed" in sim.view("1.0.localhost", "/_sim/clock").json()


def test_the_first_matching_behavior_decides_origin_and_methods(sim):
    secret = counted({"HeaderName": "X-Secret", "HeaderValue": "s"})
    site = Site(
        sim,
        Origins=counted(
            origin(), origin("api", OriginPath="/v1", CustomHeaders=secret)
        ),
        CacheBehaviors=counted(
            behavior(PathPattern="*.png"),
            behavior(
                PathPattern="/api/*",
                TargetOriginId="api",
                AllowedMethods=counted(*ALL_METHODS),
            ),
        ),
    )
    echo = site.send("POST", "/api/a", b"hello", x_secret="forged").json()
    assert (
        echo["origin"],
        echo["path"],
        echo["body"],
        echo["headers"]["x-secret"],
    ) == ("api.example.com", "/v1/api/a", "hello", "s")
    assert (
        site.get("/api/a.png").json()["origin"],
        site.send("POST", "/api/a.png").status,
    ) == ("app.example.com", 403)


def test_policies_decide_what_is_forwarded_and_what_splits_the_cache(sim, cf):
    key = {
        "EnableAcceptEncodingGzip": False,
        **whitelist("Header", "X-A"),
        **whitelist("Cookie", "a"),
        **whitelist("QueryString", "a"),
    }
    cache = cf.create_cache_policy(
        CachePolicyConfig={
            "Name": "a",
            "MinTTL": 1,
            "ParametersInCacheKeyAndForwardedToOrigin": key,
        }
    )
    more = {
        "Name": "a",
        **whitelist("Header", "CloudFront-Viewer-Country"),
        **whitelist("Cookie", "b"),
        **whitelist("QueryString", "b"),
    }
    forward = cf.create_origin_request_policy(OriginRequestPolicyConfig=more)
    site = Site(
        sim,
        {
            "CachePolicyId": cache["CachePolicy"]["Id"],
            "OriginRequestPolicyId": forward["OriginRequestPolicy"]["Id"],
        },
    )
    echo = site.get(
        "/?a=1&b=2&c=3",
        x_a="1",
        x_b="2",
        cookie="a=1; b=2; c=3",
        cloudfront_viewer_country="XX",
    ).json()
    assert (echo["query"], echo["headers"]["cookie"], "x-b" in echo["headers"]) == (
        "a=1&b=2",
        "a=1; b=2",
        False,
    )
    expected = {
        "x-a": "1",
        "host": "app.example.com",
        "user-agent": "Amazon CloudFront",
        "cloudfront-viewer-country": "US",
    }
    assert expected.items() <= echo["headers"].items()
    for query, header, cookie, result in [
        ("a=1&b=9", "1", "a=1; b=9", "Hit"),
        ("a=9", "1", "a=1", "Miss"),
        ("a=1", "9", "a=1", "Miss"),
        ("a=1", "1", "a=9", "Miss"),
    ]:
        assert outcome(site.get(f"/?{query}", x_a=header, cookie=cookie)) == result


def test_legacy_settings_and_the_all_viewer_policy(sim):
    sent = {"x_a": "1", "referer": "r", "cookie": "a=1"}
    echo = Site(sim, legacy(QueryString=True)).get("/?a=1", **sent).json()
    assert (echo["query"], {"x-a", "referer", "cookie"} & set(echo["headers"])) == (
        "a=1",
        {"x-a"},
    )
    site = Site(sim, {"OriginRequestPolicyId": ALL_VIEWER})
    assert {"host": site.host, "referer": "r", "cookie": "a=1"}.items() <= site.get(
        **sent
    ).json()["headers"].items()


def test_the_cache_follows_the_origin_and_the_clock(mapped):
    site = Site(mapped, CACHED)
    assert (
        outcome(site.get("/a")),
        site.send("HEAD", "/a").headers["content-length"],
    ) == ("Miss", "2")
    mapped.advance(4)
    hit = site.get("/a")
    assert (outcome(hit), hit.headers["age"], hit.body) == ("Hit", "4", b"/a")
    assert site.get("/a", if_none_match='"1"').status == 304
    mapped.advance(1)
    assert outcome(site.get("/a")) == "Miss"


def test_an_invalidation_empties_what_it_names_once_completed(sim, cf):
    site, paths = Site(sim, CACHED), ["/a", "/ab", "/b/c"]
    request = {
        "DistributionId": site.id,
        "InvalidationBatch": {"CallerReference": "1", "Paths": counted("/a", "/b/*")},
    }
    made = cf.create_invalidation(**request)["Invalidation"]
    assert cf.create_invalidation(**request)["Invalidation"] == made
    for expected in ("Miss", "Hit"):
        assert [outcome(site.get(path)) for path in paths] == [expected] * 3
    assert (made["Status"], site.read()["InProgressInvalidationBatches"]) == (
        "InProgress",
        1,
    )
    sim.advance(INVALIDATION)
    cf.get_waiter("invalidation_completed").wait(
        DistributionId=site.id, Id=made["Id"], WaiterConfig={"MaxAttempts": 1}
    )
    assert [outcome(site.get(path)) for path in paths] == ["Miss", "Hit", "Miss"]
    assert (
        cf.list_invalidations(DistributionId=site.id)["InvalidationList"]["Quantity"]
        == 1
    )
    sim.set(rate_limits="true")
    for wrong, code in [
        (["a"], "InvalidArgument"),
        (["/a"] * 3001, "BatchTooLarge"),
        (["/*"] * 16, "TooManyInvalidationsInProgress"),
    ]:
        with refused(code):
            cf.create_invalidation(
                DistributionId=site.id,
                InvalidationBatch={"CallerReference": "2", "Paths": counted(*wrong)},
            )


def test_an_invalidation_can_name_a_cache_tag(mapped):
    site = Site(mapped, CACHED, CacheTagConfig={"HeaderName": "X-Frame-Options"})
    mapped.set(invalidation=0)
    site.get()
    for tag, expected in [("#other", "Hit"), ("#deny", "Miss")]:
        site.cf.create_invalidation(
            DistributionId=site.id,
            InvalidationBatch={"CallerReference": tag, "Paths": counted(tag)},
        )
        assert outcome(site.get()) == expected


def test_a_response_headers_policy_adds_overrides_and_removes(mapped):
    cf = mapped.client("cloudfront")
    cors = {
        "AccessControlAllowOrigins": counted("*.example.org"),
        "AccessControlAllowHeaders": counted("*"),
        "AccessControlAllowMethods": counted("GET"),
        "AccessControlAllowCredentials": False,
        "OriginOverride": True,
    }
    settings = {
        "Name": "a",
        "CorsConfig": cors,
        "SecurityHeadersConfig": {
            "FrameOptions": {"Override": False, "FrameOption": "SAMEORIGIN"},
            "ContentTypeOptions": {"Override": False},
        },
        "CustomHeadersConfig": counted(
            {"Header": "Cache-Control", "Value": "private", "Override": True}
        ),
        "RemoveHeadersConfig": counted({"Header": "ETag"}),
    }
    policy = cf.create_response_headers_policy(ResponseHeadersPolicyConfig=settings)[
        "ResponseHeadersPolicy"
    ]
    site = Site(mapped, {"ResponseHeadersPolicyId": policy["Id"]})
    headers = site.get(origin="https://a.example.org").headers
    assert {
        "x-frame-options": "DENY",
        "x-content-type-options": "nosniff",
        "cache-control": "private",
    }.items() <= headers.items()
    assert (headers["access-control-allow-origin"], "etag" in headers) == (
        "https://a.example.org",
        False,
    )
    assert (
        "access-control-allow-origin"
        not in site.get(origin="https://example.net").headers
    )


def test_errors_get_custom_pages_and_skip_viewer_response_functions(mapped):
    stamp = "function handler(e) { e.response.headers.stamp = { value: '1' }; return e.response; }"
    site = Site(
        mapped,
        functions(viewer_response=publish(mapped.client("cloudfront"), stamp)),
        CustomErrorResponses=counted(
            {"ErrorCode": 404, "ResponseCode": "200", "ResponsePagePath": "/index.html"}
        ),
    )
    for path, expected in [
        ("/a", (200, b"/a", "Miss", True)),
        ("/404", (200, b"/index.html", "Error", False)),
        ("/500", (500, b"/500", "Error", False)),
    ]:
        reply = site.get(path)
        assert (
            reply.status,
            reply.body,
            outcome(reply),
            "stamp" in reply.headers,
        ) == expected


def test_an_origin_that_is_down_gives_502_unless_its_group_fails_over(mapped):
    members = counted({"OriginId": "down"}, {"OriginId": "app"})
    site = Site(
        mapped,
        {"TargetOriginId": "down"},
        Origins=counted(origin(), origin("down")),
        OriginGroups=counted(
            {
                "Id": "both",
                "FailoverCriteria": {"StatusCodes": counted(502)},
                "Members": members,
            }
        ),
        CacheBehaviors=counted(behavior(PathPattern="/safe", TargetOriginId="both")),
    )
    assert (site.get().status, site.get("/safe").body) == (502, b"/safe")


def test_geo_restrictions(sim):
    site = Site(
        sim, Restrictions={"GeoRestriction": counted("DE", RestrictionType="whitelist")}
    )
    assert (site.get().status, site.get(x_sim_country="DE").status) == (403, 200)


def test_trusted_key_groups_demand_a_signature(sim, cf):
    key = cf.create_public_key(
        PublicKeyConfig={"CallerReference": "a", "Name": "a", "EncodedKey": PEM}
    )["PublicKey"]["Id"]
    group = cf.create_key_group(KeyGroupConfig={"Name": "a", "Items": [key]})[
        "KeyGroup"
    ]["Id"]
    Site(
        sim,
        {
            "TrustedKeyGroups": counted(group, Enabled=True),
            "OriginRequestPolicyId": ALL_VIEWER,
        },
        Aliases=counted("files.example.com"),
        ViewerCertificate=CERTIFICATE,
    )
    signed = f"Expires=4102444800&Key-Pair-Id={key}&Signature={SIGNATURE}"
    paths = [f"/a?b=c&{signed}", f"/other?b=c&{signed}", "/a?b=c"]
    assert [sim.view("files.example.com", path).status for path in paths] == [
        200,
        403,
        403,
    ]
    assert sim.view("files.example.com", paths[0]).json()["query"] == "b=c"
    for _ in range(3):
        sim.advance(1e9)
    assert sim.view("files.example.com", paths[0]).status == 403


def test_each_request_prints_one_line(sim, cf):
    arn = publish(cf, r"function handler(e) { console.log('a\nb'); return e.request; }")
    site = Site(sim, {**CACHED, **functions(viewer_request=arn)})
    for _ in range(2):
        site.get("/a?token=secret")
    deadline = time.monotonic() + 30
    while len(sim.lines) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    start = f"GET {site.host}/a 200 | behavior default | viewer-request fn | log: a\\nb | cache"
    assert sim.lines == [f"{start} miss | origin app.example.com\n", f"{start} hit\n"]
