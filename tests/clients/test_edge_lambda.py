"""Lambda@Edge: the checks at association, and the four events."""

import pytest
from cloudfront import (
    ALL_METHODS,
    CACHING_OPTIMIZED,
    DEPLOY,
    Site,
    counted,
    functions,
    lambdas,
    origin,
    publish,
)
from simulator import refused, zipped

INVALID = "InvalidLambdaFunctionAssociation"


def edge(sim, body, name="fn", **settings):
    """The ARN of a published function whose code sees `cf`, `request` and `response`."""
    source = f"exports.handler = async (event) => {{ const cf = event.Records[0].cf, {{ request, response }} = cf; {body} }}"
    made = sim.function(source, name, Publish=True, **settings)
    return f"{made['FunctionArn'].removesuffix(':1')}:1"


def test_what_is_refused_at_association(sim, lam):
    good = edge(sim, "")
    layer = lam.publish_layer_version(
        LayerName="l", Content={"ZipFile": zipped({"a": ""})}
    )["LayerVersionArn"]
    arns = {
        "must reference a specific function version": good.replace(
            "us-east-1", "eu-west-1"
        ).replace("fn:1", "fn:$LATEST"),
        "must be in region 'us-east-1'": good.replace("us-east-1", "eu-west-1"),
        "same account": good.replace("123456789012", "222222222222"),
        "does not exist": good.replace("fn:1", "fn:2"),
    }
    for number, (message, settings) in enumerate(
        [
            (
                "assumable with edgelambda",
                {"Role": sim.role("plain", "lambda.amazonaws.com")},
            ),
            (
                "cannot have environment variables",
                {"Environment": {"Variables": {"AB": "1"}}},
            ),
            ("cannot have a layer", {"Layers": [layer]}),
            ("architecture of arm64", {"Architectures": ["arm64"]}),
            ("31 Max allowed: 30", {"Timeout": 31}),
            ("Node.js or Python", {"Runtime": "java21"}),
            ("ephemeral storage", {"EphemeralStorage": {"Size": 1024}}),
        ]
    ):
        arns[message] = edge(sim, "", f"fn{number}", **settings)
    for message, arn in arns.items():
        with refused(INVALID, message):
            Site(sim, lambdas(origin_request=arn))


def test_a_pending_version_is_refused_until_it_is_active(sim, lam):
    arn = edge(sim, "").removesuffix("1") + "2"
    lam.update_function_code(
        FunctionName="fn", ZipFile=zipped({"index.js": ""}), Publish=True
    )
    with refused(INVALID, f"The current state for function {arn} is Pending"):
        Site(sim, lambdas(origin_request=arn))
    sim.advance(2)
    Site(sim, lambdas(origin_request=arn))


def test_the_old_viewer_limits_and_rechecking_are_switches(sim):
    site = Site(sim, lambdas(viewer_request=edge(sim, "")))
    sim.set(edge_viewer_limits="old")
    with refused(INVALID, "30 Max allowed: 5"):
        site.update(Enabled=False)
    sim.set(recheck_associations="false")
    site.update(Enabled=False)


def test_the_rules_with_no_recorded_error_are_a_switch(sim):
    traced = edge(sim, "", "traced", TracingConfig={"Mode": "Active"})
    Site(sim, lambdas(origin_request=traced))
    sim.set(edge_unrecorded_rules="all")
    with refused(INVALID, "tracing"):
        Site(sim, lambdas(origin_request=traced))
    sim.set(edge_unrecorded_rules="none")
    Site(sim, lambdas(origin_request=edge(sim, "", Runtime="java21")))


def test_the_two_kinds_do_not_share_viewer_events(sim, cf):
    version, function = (
        edge(sim, ""),
        functions(viewer_request=publish(cf, "function handler() {}")),
    )
    with refused("InvalidArgument", "cannot be associated with two functions"):
        Site(sim, {**function, **lambdas(viewer_request=version)})
    with refused("InvalidFunctionAssociation"):
        Site(sim, {**function, **lambdas(viewer_response=version)})
    Site(sim, {**function, **lambdas(origin_response=version)})


def test_replicas_start_to_drain_when_the_removal_has_deployed(sim, lam):
    site = Site(sim, lambdas(origin_request=edge(sim, "")))
    site.update(lambdas())
    sim.advance(DEPLOY + 3599)
    with refused("InvalidParameterValueException", "replicated function"):
        lam.delete_function(FunctionName="fn")
    sim.advance(1)
    lam.delete_function(FunctionName="fn")


def test_origin_events_run_on_a_miss_and_viewer_events_always(sim):
    arn = edge(
        sim,
        """const name = cf.config.eventType;
        if (!response) return { ...request, uri: `${request.uri}/${name}:${Object.keys(request.origin ?? {})}` };
        response.headers[name] = [{ value: `${typeof response.status} ${cf.config.requestId}` }];
        return response;""",
    )
    events = dict.fromkeys(
        ["viewer_request", "origin_request", "origin_response", "viewer_response"], arn
    )
    site = Site(sim, {**lambdas(**events), "CachePolicyId": CACHING_OPTIMIZED})
    miss, hit = site.get("/a"), site.get("/a")
    assert miss.json()["path"] == "/a/viewer-request:/origin-request:custom"
    assert hit.headers["origin-response"] == f"string {miss.headers['x-amz-cf-id']}"
    assert hit.headers["viewer-response"] == f"string {hit.headers['x-amz-cf-id']}"


def test_a_function_replaces_the_body_and_the_origin(sim):
    arn = edge(
        sim,
        """const data = Buffer.from(request.body.data, 'base64').toString().toUpperCase() + '!';
        Object.assign(request.origin.custom, { domainName: 'other.example.com', path: '/x' });
        return { ...request, body: { action: 'replace', encoding: 'text', data } };""",
    )
    site = Site(
        sim,
        {
            **lambdas(include_body=True, origin_request=arn),
            "AllowedMethods": counted(*ALL_METHODS),
        },
    )
    echo = site.send("POST", "/a", b"hi").json()
    assert (echo["origin"], echo["path"], echo["body"]) == (
        "other.example.com",
        "/x/a",
        "HI!",
    )


def test_a_viewer_function_sees_only_the_start_of_a_long_body(sim):
    arn = edge(
        sim,
        """const seen = [request.body.inputTruncated, Buffer.from(request.body.data, 'base64').length];
        return { status: '200', body: JSON.stringify(seen) };""",
    )
    site = Site(
        sim,
        {
            **lambdas(include_body=True, viewer_request=arn),
            "AllowedMethods": counted(*ALL_METHODS),
        },
    )
    assert site.send("POST", "/", b"x" * 10).json() == [False, 10]
    assert site.send("POST", "/", b"x" * 50_000).json() == [True, 40 * 1024]


def test_failures_give_503_and_bad_results_502_and_a_log_line(sim):
    site = Site(
        sim,
        lambdas(
            viewer_request=edge(sim, "return eval(request.headers.code[0].value);")
        ),
    )
    for code, expected in [
        ("({ status: '302', body: 'aGk=', bodyEncoding: 'base64' })", 302),
        ("throw new Error('no')", 503),
        ("undefined", 502),
        ("({ ...request, uri: 'a' })", 502),
        ("({ ...request, querystring: 'a b' })", 502),
        ("({ ...request, headers: {} })", 502),
        ("({ status: '200', headers: { connection: [{ value: 'close' }] } })", 502),
        ("({ status: '200', headers: { a: 'b' } })", 502),
        ("({ status: '200', body: 'a'.repeat(41 * 1024) })", 502),
        ("({ status: '99' })", 502),
    ]:
        assert site.get(code=code).status == expected, code
    group = f"/aws/cloudfront/LambdaEdge/{site.id}"
    assert [
        one["logGroupName"]
        for one in sim.client("logs").describe_log_groups(logGroupNamePrefix=group)[
            "logGroups"
        ]
    ] == [group]


def test_a_function_whose_role_is_gone_gives_503(sim, iam):
    site = Site(sim, lambdas(viewer_request=edge(sim, "return request;")))
    assert site.get().status == 200
    iam.delete_role(RoleName="fn")
    reply = site.get()
    assert (reply.status, b"doesn't have the required permissions" in reply.body) == (
        503,
        True,
    )


@pytest.mark.parametrize(
    ("auth", "signs", "expected"),
    [("NONE", False, 200), ("AWS_IAM", False, 403), ("AWS_IAM", True, 200)],
)
def test_a_function_url_is_an_origin_until_it_is_deleted(
    sim, cf, lam, auth, signs, expected
):
    sim.function(
        "exports.handler = async (event) => ({ statusCode: 200, body: event.rawPath })"
    )
    url = lam.create_function_url_config(FunctionName="fn", AuthType=auth)[
        "FunctionUrl"
    ]
    grant = {
        "FunctionName": "fn",
        "Principal": "cloudfront.amazonaws.com" if signs else "*",
    }
    lam.add_permission(
        **grant,
        StatementId="url",
        Action="lambda:InvokeFunctionUrl",
        FunctionUrlAuthType=auth,
    )
    lam.add_permission(
        **grant,
        StatementId="invoke",
        Action="lambda:InvokeFunction",
        InvokedViaFunctionUrl=True,
    )
    settings = {
        "Name": "a",
        "SigningProtocol": "sigv4",
        "SigningBehavior": "always",
        "OriginAccessControlOriginType": "lambda",
    }
    control = cf.create_origin_access_control(OriginAccessControlConfig=settings)[
        "OriginAccessControl"
    ]["Id"]
    site = Site(
        sim,
        Origins=counted(
            origin(
                DomainName=url.split("/")[2],
                OriginAccessControlId=control if signs else "",
            )
        ),
    )
    assert site.get("/a").status == expected
    lam.delete_function_url_config(FunctionName="fn")
    assert site.get("/a").status == 502
