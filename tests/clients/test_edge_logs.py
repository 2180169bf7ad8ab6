"""Where edge functions log."""

from cloudfront import Site, functions, lambdas, publish
from simulator import refused

LOGGING = "arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"


def test_lambda_logs_where_it_ran_and_a_cloudfront_function_in_us_east_1(sim, cf, iam):
    handler = "exports.handler = async (e) => (console.log(process.env.AWS_REGION), e.Records[0].cf.request)"
    edge = sim.function(handler, Publish=True)["FunctionArn"].removesuffix(":1") + ":1"
    iam.attach_role_policy(RoleName="fn", PolicyArn=LOGGING)
    code = "function handler(e) { if (e.request.uri != '/') console.log('hi'); return e.request; }"
    viewer = functions(viewer_request=publish(cf, code))
    site = Site(sim, {**viewer, **lambdas(origin_request=edge)})

    def groups(region):
        listed = sim.client("logs", region).describe_log_groups()["logGroups"]
        return [group["logGroupName"] for group in listed]

    def lines(region, group):
        events = sim.client("logs", region).filter_log_events(logGroupName=group)
        return [event["message"] for event in events["events"]]

    assert site.get(x_sim_region="mars-east-1").status == 400
    assert site.get(x_sim_region="eu-west-1").status == 200
    replica, viewer_group = "/aws/lambda/us-east-1.fn", "/aws/cloudfront/function/fn"
    assert (groups("us-east-1"), groups("eu-west-1")) == ([], [replica])
    assert any(line.endswith("\teu-west-1\n") for line in lines("eu-west-1", replica))

    sim.set(log_delay=60)
    request = site.get("/a", x_sim_region="eu-west-1").headers["x-amz-cf-id"]
    assert lines("us-east-1", viewer_group) == []
    sim.advance(60)
    assert lines("us-east-1", viewer_group) == [
        f"{request} {text}"
        for text in [f"START DistributionID: {site.id}", "hi", "END"]
    ]

    sim.control("POST", "faults", kind="disabled", region="eu-west-1")
    with refused("UnrecognizedClientException"):
        groups("eu-west-1")
    assert groups("us-east-1") == [viewer_group]
