"""Functions' code, run in real node and python3 processes."""

import base64
import json

import pytest
from simulator import Simulator, policy, refused, zipped

FN = {"FunctionName": "fn"}


def call(lam, event=None, **more):
    reply = lam.invoke(**FN, Payload=json.dumps(event), **more)
    return reply.get("FunctionError"), json.load(reply["Payload"])


@pytest.mark.parametrize(
    ("file", "source"),
    [
        (
            "index.js",
            "exports.handler = async (event, context) => [event, context.functionName]",
        ),
        (
            "index.js",
            "exports.handler = (e, c, callback) => { setTimeout(callback, 1, null, [e, c.functionName]) }",
        ),
        (
            "index.mjs",
            "await null; export const handler = async (event, context) => [event, context.functionName]",
        ),
        (
            "index.py",
            "def handler(event, context): return [event, context.function_name]",
        ),
    ],
)
def test_each_style_of_handler(sim, lam, file, source):
    runtime = "python3.12" if file.endswith(".py") else "nodejs20.x"
    sim.function("", Runtime=runtime, Code={"ZipFile": zipped({file: source})})
    for event in [{"text": "é\n\u2028😀"}, "x" * 1_000_000]:
        assert call(lam, event) == (None, [event, "fn"])


def test_a_function_survives_its_own_faults(sim, lam):
    sim.function(
        """let calls = 0;
        exports.handler = async (fault) => {
          calls += 1;
          if (fault === 'throw') throw new RangeError('too far');
          if (fault === 'exit') process.exit(1);
          if (fault === 'flood') return 'x'.repeat(7e6);
          if (fault === 'stall') await new Promise(() => {});
          while (fault === 'spin');
          return calls;
        }""",
        Timeout=3,
    )
    error, thrown = call(lam, "throw")
    assert (error, thrown["errorType"], thrown["errorMessage"]) == (
        "Unhandled",
        "RangeError",
        "too far",
    )
    assert call(lam, "stall") == (None, None)
    assert call(lam) == (None, 3)
    for fault, kind in [
        ("exit", "Runtime.ExitError"),
        ("flood", "Function.ResponseSizeTooLarge"),
        ("spin", "Sandbox.Timedout"),
    ]:
        assert call(lam, fault)[1]["errorType"] == kind
        assert call(lam) == (None, 1)


def test_a_layer_works_even_once_deleted(sim, lam):
    content = {
        "ZipFile": zipped({"nodejs/node_modules/shared.js": "module.exports = 'layer'"})
    }
    layer = lam.publish_layer_version(LayerName="shared", Content=content)
    sim.function(
        "exports.handler = async () => require('shared')",
        Layers=[layer["LayerVersionArn"]],
    )
    lam.delete_layer_version(LayerName="shared", VersionNumber=1)
    assert call(lam) == (None, "layer")
    with refused("InvalidParameterValueException", "does not exist"):
        sim.function("", "other", Layers=[layer["LayerVersionArn"]])


def test_a_public_layer_is_taken_on_trust(sim, lam):
    public = "arn:aws:lambda:us-east-1:111122223333:layer:tools:7"
    created = sim.function("exports.handler = async () => 1", Layers=[public])
    assert (created["Layers"], call(lam)) == (
        [{"Arn": public, "CodeSize": 0}],
        (None, 1),
    )


def test_logs_need_the_role_s_permission(sim, lam, iam):
    sim.function("exports.handler = async (event) => { console.error('saw', event) }")
    logs, group = sim.client("logs"), {"logGroupName": "/aws/lambda/fn"}
    tail = lam.invoke(**FN, Payload="1", LogType="Tail")["LogResult"]
    assert b"\tERROR\tsaw 1\n" in base64.b64decode(tail)
    assert logs.describe_log_groups()["logGroups"] == []
    iam.put_role_policy(
        RoleName="fn",
        PolicyName="p",
        PolicyDocument=policy(Action="logs:*", Resource="*"),
    )
    sim.advance(8)
    call(lam, 2)
    call(lam, 3)
    lam.delete_function(**FN)
    pages = logs.get_paginator("filter_log_events").paginate(**group, limit=1)
    lines = list(pages.search("events[].message"))
    assert [line[-6:] for line in lines[1::4]] == ["saw 2\n", "saw 3\n"]
    [stream] = logs.describe_log_streams(**group)["logStreams"]
    [last] = logs.get_log_events(
        **group, logStreamName=stream["logStreamName"], limit=1
    )["events"]
    assert last["message"] == lines[-1]


def test_what_invoke_refuses(sim, lam, iam):
    sim.function("", Runtime="java21")
    assert lam.invoke(**FN, InvocationType="DryRun")["StatusCode"] == 204
    assert lam.invoke(**FN, InvocationType="Event")["StatusCode"] == 202
    with refused("NotImplemented", "running java21 functions"):
        call(lam)
    with refused("InvalidRequestContentException"):
        lam.invoke(**FN, Payload="{")
    with refused("RequestTooLargeException"):
        call(lam, "x" * 6_291_456)
    iam.delete_role(RoleName="fn")
    with refused("AccessDeniedException", "cannot be assumed by Lambda"):
        call(lam)


def test_a_durable_function_has_no_executions(sim, lam):
    created = sim.function("", DurableConfig={"ExecutionTimeout": 60})
    assert created["DurableConfig"] == {
        "ExecutionTimeout": 60,
        "RetentionPeriodInDays": 14,
    }
    with refused("NotImplemented", "running durable functions"):
        call(lam)
    assert (
        lam.list_durable_executions_by_function(**FN, Statuses=["RUNNING"])[
            "DurableExecutions"
        ]
        == []
    )


def test_a_missing_runtime_says_what_to_install(tmp_path):
    with Simulator(env={"PATH": str(tmp_path)}) as sim:
        sim.function("")
        with refused("InvalidRuntimeException", "Install Node.js"):
            call(sim.client("lambda"))


def test_a_public_url_needs_both_statements(sim, lam):
    sim.function(
        """exports.handler = async (event) => ({
          statusCode: 201, cookies: ['a=1'], body: event.rawPath + event.queryStringParameters.q })"""
    )
    url = lam.create_function_url_config(
        **FN, AuthType="NONE", Cors={"AllowOrigins": ["*"]}
    )["FunctionUrl"]
    host = url.split("/")[2]
    public = {**FN, "Principal": "*"}
    lam.add_permission(
        **public,
        StatementId="url",
        Action="lambda:InvokeFunctionUrl",
        FunctionUrlAuthType="NONE",
    )
    assert sim.view(host, "/p?q=1").status == 403
    lam.add_permission(
        **public,
        StatementId="call",
        Action="lambda:InvokeFunction",
        InvokedViaFunctionUrl=True,
    )
    reply = sim.view(host, "/p?q=1&q=2", Origin="https://example.com")
    assert (reply.status, reply.body, reply.headers["set-cookie"]) == (
        201,
        b"/p1,2",
        "a=1",
    )
    assert reply.headers["access-control-allow-origin"] == "*"
    assert sim.view(host, "/throws").status == 502
    lam.update_function_url_config(**FN, AuthType="AWS_IAM")
    assert sim.view(host, "/p?q=1").status == 403
