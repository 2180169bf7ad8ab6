"""What Lambda was recorded to refuse, to answer, and to give a function's code."""

import base64
import json
import re
from pathlib import Path

import boto3
import pytest
from simulator import ACCOUNT, Simulator, policy, refused, zipped

FN = {"FunctionName": "fn"}
INVALID = "InvalidParameterValueException"
QUEUE = f"arn:aws:sqs:us-east-1:{ACCOUNT}:jobs"
STREAM = f"arn:aws:kinesis:us-east-1:{ACCOUNT}:stream/clicks"
TABLE = f"arn:aws:dynamodb:us-east-1:{ACCOUNT}:table/t/stream/2026-01-01T00:00:00.000"
KAFKA = {
    "Topics": ["jobs"],
    "SelfManagedEventSource": {"Endpoints": {"KAFKA_BOOTSTRAP_SERVERS": ["a.test:1"]}},
}
SECRET = f"arn:aws:secretsmanager:us-east-1:{ACCOUNT}:secret:kafka"
LOGIN = {"SourceAccessConfigurations": [{"Type": "BASIC_AUTH", "URI": SECRET}]}


def returning(expression):
    return f"exports.handler = async (event, context) => ({expression})"


def call(lam, **more):
    return json.load(lam.invoke(**FN, **more)["Payload"])


def layer(lam, files, name="shared"):
    made = lam.publish_layer_version(LayerName=name, Content={"ZipFile": zipped(files)})
    return made["LayerVersionArn"]


def filtered(pattern):
    return {"FilterCriteria": {"Filters": [{"Pattern": pattern}]}}


def allow(sim, action):
    document = policy(Action=action, Resource="*")
    sim.client("iam").put_role_policy(
        RoleName="fn", PolicyName="p", PolicyDocument=document
    )
    sim.advance(8)


def test_a_zip_over_50_mib_must_come_from_s3(sim, lam):
    sim.function(returning("1"))
    big = zipped({"bulk": "x" * 52_428_800})
    too_large = ("RequestEntityTooLargeException", "smaller than 52428800 bytes")
    with refused(*too_large):
        lam.update_function_code(**FN, ZipFile=big)
    with refused(*too_large):
        lam.publish_layer_version(LayerName="big", Content={"ZipFile": big})


def test_a_retired_runtime_is_refused_but_keeps_its_functions(sim, lam):
    role = sim.function(returning("1"), Runtime="nodejs16.x")["Role"]
    for runtime in ["nodejs14.x", "python3.7", "java8", "go1.x", "ruby2.7", "provided"]:
        with refused(INVALID, f"{runtime} is no longer supported"):
            sim.function("", "other", Runtime=runtime, Role=role)
        with refused(INVALID, f"{runtime} is no longer supported"):
            lam.update_function_configuration(**FN, Runtime=runtime)
    sim.set(retired_runtimes="allowed")
    sim.function("", "old", Runtime="nodejs14.x", Role=role)
    sim.set(retired_runtimes="refused")
    lam.update_function_configuration(FunctionName="old", Timeout=5)


def test_layers_must_differ_and_be_in_the_region(sim, lam):
    sim.function(returning("1"))
    first, second = layer(lam, {"a": "1"}), layer(lam, {"a": "2"})
    far = layer(sim.client("lambda", "eu-west-1"), {"a": "1"})
    public = "arn:aws:lambda:eu-west-1:111122223333:layer:tools:7"
    for layers, words in [
        ([first, second], "versions of the same layer"),
        ([far], "not in the same region"),
        ([public], "not in the same region"),
    ]:
        with refused(INVALID, words):
            lam.update_function_configuration(**FN, Layers=layers)


def test_a_mapping_takes_only_what_its_source_can_use(sim, lam):
    sim.function(returning("1"))
    queue = {"EventSourceArn": QUEUE}
    stream = {"EventSourceArn": STREAM, "StartingPosition": "LATEST"}
    when = {"StartingPosition": "AT_TIMESTAMP", "StartingPositionTimestamp": 1}
    changes = [
        ({"BatchSize": 11}, "batch window in seconds must be greater than 0"),
        (filtered("new jobs"), "Invalid filter pattern"),
        (filtered('["body"]'), "Invalid filter pattern"),
        (filtered('{"body": {"kind": "a"}}'), "Invalid filter pattern"),
        (filtered('{"body": []}'), "Invalid filter pattern"),
        ({"DestinationConfig": {"OnFailure": {"Destination": QUEUE}}}, "Unsupported"),
        ({"ParallelizationFactor": 2}, "Unsupported ParallelizationFactor"),
        ({"MaximumRetryAttempts": 2}, "Unsupported MaximumRetryAttempts"),
    ]
    for fields, words in [
        *((queue | change, words) for change, words in changes),
        ({"EventSourceArn": TABLE} | when, "Unsupported starting position"),
        (stream | {"StartingPosition": "AT_TIMESTAMP"}, "StartingPositionTimestamp"),
        (stream | {"ScalingConfig": {"MaximumConcurrency": 2}}, "Unsupported"),
        (stream | {"DestinationConfig": {"OnSuccess": {"Destination": QUEUE}}}, "Uns"),
        ({"EventSourceArn": QUEUE + ".fifo", "BatchSize": 11}, "FIFO"),
        (KAFKA, "sourceAccessConfigurations"),
    ]:
        with refused(INVALID, words):
            lam.create_event_source_mapping(**FN, **fields)

    pattern = '{"body": {"n": [{"numeric": [">", 1]}]}, "$or": [{"a": [1]}]}'
    made = lam.create_event_source_mapping(**FN, **queue, **filtered(pattern))
    sim.advance(2)
    for change, words in changes:
        with refused(INVALID, words):
            lam.update_event_source_mapping(UUID=made["UUID"], **change)
    own = lam.create_event_source_mapping(**FN, **KAFKA, **LOGIN)
    assert own["StartingPosition"] == "TRIM_HORIZON"


def test_tags_change_the_revision(sim, lam):
    arn = sim.function(returning("1"))["FunctionArn"]
    revisions = {lam.get_function_configuration(**FN)["RevisionId"]}
    lam.tag_resource(Resource=arn, Tags={"team": "web"})
    revisions.add(lam.get_function_configuration(**FN)["RevisionId"])
    lam.untag_resource(Resource=arn, TagKeys=["team"])
    revisions.add(lam.get_function_configuration(**FN)["RevisionId"])
    assert len(revisions) == 3


def test_provisioned_concurrency_is_kept_for_its_version(sim, lam):
    sim.function(returning("process.env.AWS_LAMBDA_INITIALIZATION_TYPE"), Publish=True)
    lam.put_provisioned_concurrency_config(
        **FN, Qualifier="1", ProvisionedConcurrentExecutions=1
    )
    sim.advance(120)
    assert call(lam) == "on-demand"
    lam.put_function_concurrency(**FN, ReservedConcurrentExecutions=1)
    assert call(lam, Qualifier="1") == "provisioned-concurrency"
    with refused("TooManyRequestsException", "Rate Exceeded"):
        call(lam)
    assert lam.invoke(**FN, InvocationType="Event")["StatusCode"] == 202


def test_a_function_has_lambda_s_variables():
    with Simulator(env={"SystemRoot": "windows", "PRIVATE": "1"}) as sim:
        sim.function(returning("[process.env, context.awsRequestId]"))
        reply = sim.client("lambda").invoke(**FN)
        env, request = json.load(reply["Payload"])
    assert request == reply["ResponseMetadata"]["RequestId"]
    assert re.fullmatch(
        r"Root=1-\w{8}-\w{24};Parent=\w{16};Sampled=0", env["_X_AMZN_TRACE_ID"]
    )
    assert {"LAMBDA_RUNTIME_DIR", "AWS_LAMBDA_RUNTIME_API"} <= env.keys()
    assert (env["SystemRoot"], env.get("PRIVATE")) == ("windows", None)


@pytest.mark.parametrize(
    ("runtime", "file", "source", "folder"),
    [
        ("nodejs22.x", "index.js", returning("require('a').n"), "nodejs/node22"),
        (
            "python3.12",
            "index.py",
            "import a\ndef handler(e, c): return a.n",
            "python/lib/python3.12",
        ),
    ],
)
def test_a_layer_may_be_for_one_version(sim, lam, runtime, file, source, folder):
    files = {
        f"{folder}/node_modules/a.js": "exports.n = 42",
        f"{folder}/site-packages/a.py": "n = 42",
    }
    code = {"ZipFile": zipped({file: source})}
    sim.function("", Runtime=runtime, Code=code, Layers=[layer(lam, files)])
    assert call(lam) == 42


def test_an_sdk_in_the_zip_calls_the_simulator_as_the_role(sim, lam):
    packages = Path(boto3.__file__).parents[1]
    source = f"""
import sys
sys.path.append({str(packages)!r})
import boto3
def handler(event, context):
    page = boto3.client("s3").get_object(Bucket="site", Key="page")["Body"].read()
    return [page.decode(), boto3.client("sts").get_caller_identity()["Arn"]]
"""
    s3 = sim.client("s3")
    s3.create_bucket(Bucket="site")
    s3.put_object(Bucket="site", Key="page", Body=b"hello")
    code = {"ZipFile": zipped({"index.py": source})}
    sim.function("", Runtime="python3.12", Code=code, Timeout=120)
    allow(sim, "s3:GetObject")
    assert call(lam) == ["hello", f"arn:aws:sts::{ACCOUNT}:assumed-role/fn/fn"]


def test_each_call_is_framed_in_the_log(sim, lam):
    sim.function(
        """console.log('loading');
        exports.handler = async (event) => {
          console.warn('a\\nb');
          process.stdout.write('raw\\n');
          if (event) throw new Error('no');
        }"""
    )
    allow(sim, "logs:*")
    replies = [lam.invoke(**FN, Payload=it, LogType="Tail") for it in ["0", "1"]]
    first, second = (it["ResponseMetadata"]["RequestId"] for it in replies)
    time = r"\d{4}-\d\d-\d\dT[\d:.]{12}Z"
    report = (
        r"\tDuration: [\d.]+ ms\tBilled Duration: \d+ ms"
        r"\tMemory Size: 128 MB\tMax Memory Used: \d+ MB\t"
    )

    def lines(request, *more):
        return [
            rf"START RequestId: {request} Version: \$LATEST",
            rf"{time}\t{request}\tWARN\ta\nb",
            "raw",
            *more,
            rf"END RequestId: {request}",
            rf"REPORT RequestId: {request}{report}",
        ]

    cold = lines(first)
    cold[-1] += r"Init Duration: [\d.]+ ms\t"
    error = rf'{time}\t{second}\tERROR\tInvoke Error \t.*"errorType":"Error".*'
    loading = ["INIT_START Runtime Version: .*", rf"{time}\tundefined\tINFO\tloading"]
    expected = loading + cold + lines(second, error)
    events = sim.client("logs").filter_log_events(logGroupName="/aws/lambda/fn")
    logged = [event["message"] for event in events["events"]]
    assert len(logged) == len(expected), logged
    for pattern, line in zip(expected, logged, strict=True):
        assert re.fullmatch(pattern + "\n", line), line
    assert base64.b64decode(replies[1]["LogResult"]).decode() == "".join(logged[7:])


def test_a_url_passes_what_is_not_text_in_base64(sim, lam):
    sim.function(returning("[event.isBase64Encoded, event.body]"))
    url = lam.create_function_url_config(**FN, AuthType="AWS_IAM")["FunctionUrl"]
    headers = {"Host": url.split("/")[2], "Authorization": "AWS4-HMAC-SHA256"}
    for kind, is_encoded in [
        ("text/plain", False),
        ("application/json; charset=utf-8", False),
        ("application/x-www-form-urlencoded", True),
        ("multipart/form-data; boundary=cut", True),
    ]:
        reply = sim.request("POST", "/", headers | {"Content-Type": kind}, b"a=1")
        assert reply.json() == [is_encoded, "YT0x" if is_encoded else "a=1"], kind


def test_json_logs_are_filtered_by_level(sim, lam):
    source = (
        "import logging\ndef handler(e, c): logging.warning('a'); logging.error('b')"
    )
    sim.function(
        "",
        Runtime="python3.12",
        Code={"ZipFile": zipped({"index.py": source})},
        LoggingConfig={"LogFormat": "JSON", "ApplicationLogLevel": "ERROR"},
    )
    tail = base64.b64decode(lam.invoke(**FN, LogType="Tail")["LogResult"])
    events = [json.loads(line) for line in tail.splitlines()]
    kinds = [event.get("type") or event["message"] for event in events]
    assert kinds == ["platform.initStart", "platform.start", "b", "platform.report"]
    assert events[-1]["record"]["metrics"]["maxMemoryUsedMB"] > 0


def test_a_passing_error_hits_only_the_calls_that_can_meet_it(sim, lam):
    sim.function(returning("1"))
    sim.control("POST", "faults", kind="passing", error="function_pending", count=1)
    lam.put_function_concurrency(**FN, ReservedConcurrentExecutions=1)
    with refused("ResourceConflictException", "following state: 'Pending'"):
        lam.publish_version(**FN)
    assert lam.publish_version(**FN)["Version"] == "1"
    for error in sim.control("GET", "passing"):
        for operation in error["operations"]:
            fault = {"error": error["name"], "operation": operation}
            sim.control("POST", "faults", kind="passing", **fault)
    for query in ["", "&error=x", "&error=role_unseen&operation=GetFunction"]:
        reply = sim.request("POST", f"/_sim/faults?kind=passing{query}")
        assert (reply.status, b"/_sim/passing" in reply.body) == (400, True)
