"""CloudFront Functions and key value stores."""

import json
from urllib.parse import quote, urlsplit

import botocore
import pytest
from cloudfront import ALL_VIEWER, DEPLOY, Site, counted, functions, origin, publish
from simulator import refused

PUBLISH = 60
PROVISION = 15
SETTINGS = {"Comment": "", "Runtime": "cloudfront-js-1.0"}


def says(mark):
    return f"function handler() {{ return {{ statusCode: 200, body: '{mark}' }}; }}"


def status(cf):
    return cf.describe_function(Name="fn")["FunctionSummary"]["Status"]


def delete(cf):
    cf.delete_function(Name="fn", IfMatch=cf.describe_function(Name="fn")["ETag"])


@pytest.fixture
def kvs(sim):
    """SDKs put the account id in front of the host; this undoes that, and needs no SigV4A library."""

    def redirect(request, **_):
        request.url = (
            urlsplit(request.url)._replace(netloc=urlsplit(sim.url).netloc).geturl()
        )

    client = sim.client("cloudfront-keyvaluestore", signature_version=botocore.UNSIGNED)
    client.meta.events.register("before-send", redirect)
    return client


@pytest.fixture
def store(sim, cf):
    arn = cf.create_key_value_store(Name="store")["KeyValueStore"]["ARN"]
    sim.advance(PROVISION)
    return {"KvsARN": arn}


def test_stages_have_their_own_code_and_etags(sim, cf):
    made = cf.create_function(Name="fn", FunctionConfig=SETTINGS, FunctionCode=b"one")
    assert (made["ETag"], status(cf)) == ("ETVPDKIKX0DER", "UNPUBLISHED")
    with refused("NoSuchFunctionExists"):
        cf.describe_function(Name="fn", Stage="LIVE")
    with refused("InvalidFunctionAssociation"):
        Site(
            sim,
            functions(
                viewer_request=made["FunctionSummary"]["FunctionMetadata"][
                    "FunctionARN"
                ]
            ),
        )
    cf.publish_function(Name="fn", IfMatch=made["ETag"])
    updated = cf.update_function(
        Name="fn", IfMatch=made["ETag"], FunctionConfig=SETTINGS, FunctionCode=b"two"
    )
    assert (updated["ETag"], status(cf)) == ("E3UN6WX5RRO2AG", "UNASSOCIATED")
    assert "etag" not in updated["ResponseMetadata"]["HTTPHeaders"]
    code = [
        cf.get_function(Name="fn", Stage=stage)["FunctionCode"].read()
        for stage in ("LIVE", "DEVELOPMENT")
    ]
    assert code == [b"one", b"two"]
    assert [
        item["FunctionMetadata"]["Stage"]
        for item in cf.list_functions()["FunctionList"]["Items"]
    ] == ["DEVELOPMENT", "LIVE"]
    sim.set(update_unpublishes="true")
    assert status(cf) == "UNPUBLISHED"


@pytest.mark.parametrize(
    ("mode", "expected"), [("counter", "ETVPDKIKX0DER"), ("copy", "E3UN6WX5RRO2AG")]
)
def test_the_live_etag_after_an_update_and_a_first_publish(sim, cf, mode, expected):
    sim.set(live_etag=mode)
    cf.create_function(Name="fn", FunctionConfig=SETTINGS, FunctionCode=b"one")
    publish(cf, says("two"))
    assert cf.describe_function(Name="fn", Stage="LIVE")["ETag"] == expected


def test_what_is_refused_on_create(sim, cf):
    sim.set(syntax_check="write")
    publish(cf, says(1))
    for name, code, error in [
        ("fn", says(1), "FunctionAlreadyExists"),
        ("a b", says(1), "InvalidArgument"),
        ("big", says("x" * 10240), "FunctionSizeLimitExceeded"),
        ("broken", "function handler( {", "InvalidArgument"),
    ]:
        with refused(error):
            cf.create_function(
                Name=name, FunctionConfig=SETTINGS, FunctionCode=code.encode()
            )


def test_the_old_code_serves_while_a_publish_is_in_progress(sim, cf):
    site = Site(sim, functions(viewer_request=publish(cf, says("one"))))
    etag = site.etag()
    publish(cf, says("two"))
    sim.advance(PUBLISH - 1)
    assert (status(cf), site.get().body, site.read()["Status"]) == (
        "IN_PROGRESS",
        b"one",
        "Deployed",
    )
    sim.advance(1)
    assert (status(cf), site.get().body, site.etag()) == ("DEPLOYED", b"two", etag)


@pytest.mark.parametrize("mode", ["status", "etag"])
def test_a_publish_may_redeploy_distributions(sim, cf, mode):
    site = Site(sim, functions(viewer_request=publish(cf, says("one"))))
    etag = site.etag()
    sim.set(publish_redeploys=mode, function_status_lag=2)
    publish(cf, says("two"))
    assert (status(cf), site.etag() == etag) == ("DEPLOYED", mode == "status")
    sim.advance(PUBLISH)
    assert (status(cf), site.read()["Status"], site.get().body) == (
        "DEPLOYED",
        "InProgress",
        b"one",
    )
    sim.advance(DEPLOY - PUBLISH)
    assert (site.read()["Status"], site.get().body) == ("Deployed", b"two")


def test_a_function_is_in_use_until_its_removal_deploys(sim, cf):
    site = Site(sim, functions(viewer_request=publish(cf, says("one"))))
    site.update(functions())
    with refused(
        "FunctionInUse", "Cannot delete function fn, it is in use by 1 distributions"
    ):
        delete(cf)
    sim.set(in_use_until="accepted")
    delete(cf)
    assert site.get().body == b"one"
    sim.advance(DEPLOY)
    assert site.get().json()["path"] == "/"


def test_testing_reports_output_logs_and_errors(cf):
    def run(body):
        publish(cf, f"function handler(event) {{ console.log('<a>'); {body} }}")
        etag = cf.describe_function(Name="fn")["ETag"]
        return cf.test_function(
            Name="fn", IfMatch=etag, EventObject=b'{"request": {"uri": "/a"}}'
        )["TestResult"]

    result = run("return event.request;")
    assert (json.loads(result["FunctionOutput"]), result["FunctionExecutionLogs"]) == (
        {"request": {"uri": "/a"}},
        ["<a>"],
    )
    assert "Error: no" in run("throw new Error('no');")["FunctionErrorMessage"]
    assert run("for (;;) {}")["ComputeUtilization"] == "100"


def test_a_function_sees_and_changes_a_request_and_a_response(sim, cf):
    code = """function handler(event) {
      const request = event.request, response = event.response;
      if (response) {
        response.headers['x-status'] = { value: typeof response.statusCode };
        response.cookies.id = { value: '1', attributes: 'Secure' };
        return response;
      }
      request.uri += request.querystring.a.multiValue[1].value + request.cookies.c.value;
      request.querystring.a.value = 'new';
      request.headers['x-id'] = { value: event.context.distributionId };
      delete request.cookies.d;
      return request;
    }"""
    arn = publish(cf, code)
    site = Site(
        sim,
        {
            **functions(viewer_request=arn, viewer_response=arn),
            "OriginRequestPolicyId": ALL_VIEWER,
        },
    )
    reply = site.get("/?a=1&a=2", cookie="c=3; d=4")
    echo = reply.json()
    assert (echo["path"], echo["query"], echo["headers"]["cookie"]) == (
        "/23",
        "a=new&a=2",
        "c=3",
    )
    assert (
        echo["headers"]["x-id"],
        reply.headers["x-status"],
        reply.headers["set-cookie"],
    ) == (site.id, "number", "id=1; Secure")


def test_a_function_chooses_the_origin(sim, cf):
    code = """import cf from 'cloudfront';
    function handler(event) {
      cf.selectRequestOriginById('api');
      cf.updateRequestOrigin({ originPath: '/v2', customHeaders: { a: 'b' } });
      return event.request;
    }"""
    site = Site(
        sim,
        functions(viewer_request=publish(cf, code)),
        Origins=counted(origin(), origin("api")),
    )
    echo = site.get("/a").json()
    assert (echo["origin"], echo["path"], echo["headers"]["a"]) == (
        "api.example.com",
        "/v2/a",
        "b",
    )


def test_failures_give_503_and_bad_results_502(sim, cf):
    site = Site(sim, functions(viewer_request=publish(cf, says("one"))))
    for body, expected in [
        ("throw 1", 503),
        ("setTimeout(handler)", 503),
        ("for (;;) {}", 503),
        ("return", 502),
        ("r.uri = 'a'", 502),
        ("r.headers.host.value = 'other'", 502),
        ("r.headers['x-cache'] = { value: 'a' }", 502),
        ("r.headers['X-A'] = { value: 'a' }", 502),
        ("r.headers.a = { value: 'a\\r\\nb: c' }", 502),
        ("r.headers.a = 'a'", 502),
        ("return { statusCode: '200' }", 502),
        ("return { statusCode: 200, body: 'a'.repeat(50000) }", 502),
        ("r.headers.a = { value: 'a' }", 200),
    ]:
        publish(
            cf,
            f"function handler(event) {{ var r = event.request; {body}; return r; }}",
        )
        sim.advance(PUBLISH)
        assert site.get().status == expected, body


def test_the_planes_of_a_store_have_separate_etags(cf, kvs, store):
    control = cf.describe_key_value_store(Name="store")
    assert control["KeyValueStore"]["Status"] == "READY"
    with refused("ValidationException", "Pre-Condition failed"):
        kvs.put_key(**store, Key="a", Value="1", IfMatch=control["ETag"])
    etag = kvs.put_key(
        **store,
        Key="a/b é",
        Value="<1>",
        IfMatch=kvs.describe_key_value_store(**store)["ETag"],
    )["ETag"]
    assert kvs.get_key(**store, Key="a/b é")["Value"] == "<1>"
    assert cf.describe_key_value_store(Name="store")["ETag"] == control["ETag"]
    assert kvs.delete_key(**store, Key="a/b é", IfMatch=etag)["ItemCount"] == 0
    with refused("ResourceNotFoundException"):
        kvs.get_key(**store, Key="a/b é")


def test_key_writes_may_conflict_and_change_the_stores_etag(sim, cf, kvs, store):
    sim.set(store_write_conflict=1, keys_change_store_etag="true")
    control = cf.describe_key_value_store(Name="store")["ETag"]
    key = {**store, "Key": "a", "Value": "1"}
    etag = kvs.put_key(**key, IfMatch=kvs.describe_key_value_store(**store)["ETag"])[
        "ETag"
    ]
    assert cf.describe_key_value_store(Name="store")["ETag"] != control
    with refused("ConflictException"):
        kvs.put_key(**key, IfMatch=etag)
    sim.advance(1)
    kvs.put_key(**key, IfMatch=etag)


def test_a_batch_is_atomic_and_keys_are_paged(kvs, store):
    etag = kvs.describe_key_value_store(**store)["ETag"]
    puts = [{"Key": f"k{number:02}", "Value": ""} for number in range(51)]
    for wrong in (puts, [puts[50], {"Key": "big", "Value": "x" * 1025}]):
        with refused("ValidationException"):
            kvs.update_keys(**store, IfMatch=etag, Puts=wrong)
    kvs.update_keys(**store, IfMatch=etag, Puts=puts[:25])
    pages = [page["Items"] for page in kvs.get_paginator("list_keys").paginate(**store)]
    assert pages == [puts[:10], puts[10:20], puts[20:25]]


def test_the_data_plane_wants_sigv4a(sim, store):
    for signature, expected in [
        ("AWS4-ECDSA-P256-SHA256 Credential=test/20260101", 200),
        ("AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1", 403),
    ]:
        headers = {
            "Host": "123456789012.localhost",
            "Authorization": f"{signature}/cloudfront-keyvaluestore/aws4_request",
        }
        assert (
            sim.request(
                "GET", f"/key-value-stores/{quote(store['KvsARN'], safe='')}", headers
            ).status
            == expected
        )


def test_a_function_reads_and_holds_a_store_imported_from_s3(sim, cf):
    s3 = sim.client("s3")
    s3.create_bucket(Bucket="data")
    s3.put_object(
        Bucket="data",
        Key="a/keys.json",
        Body=b'{"data": [{"key": "a", "value": "imported"}]}',
    )
    made = cf.create_key_value_store(
        Name="s",
        ImportSource={"SourceType": "S3", "SourceARN": "arn:aws:s3:::data/a/keys.json"},
    )
    assert cf.list_key_value_stores(Status="PROVISIONING")["KeyValueStoreList"][
        "Items"
    ] == [made["KeyValueStore"]]
    sim.advance(PROVISION)
    code = """import cf from 'cloudfront';
    async function handler() { const body = await cf.kvs().get('a'); return { statusCode: 200, body: body }; }"""
    arn = publish(
        cf,
        code,
        KeyValueStoreAssociations=counted(
            {"KeyValueStoreARN": made["KeyValueStore"]["ARN"]}
        ),
    )
    assert Site(sim, functions(viewer_request=arn)).get().body == b"imported"
    with refused("CannotDeleteEntityWhileInUse"):
        cf.delete_key_value_store(Name="s", IfMatch=made["ETag"])
