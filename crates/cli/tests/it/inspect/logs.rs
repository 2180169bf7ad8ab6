use std::process::Stdio;

use awsedge_rig::{Cloud, Run, Running, Stack, eventually};
use serde_json::{Value, json};

use super::{HOSTILE, assert_harmless};
use crate::configs::{DOMAIN, EDGE_ASSOCIATION, HEADERS_ASSOCIATION, SITE, function, role, site};

const HANDLER: &str = "exports.handler = async (event) => {
  const { request, response } = event.Records[0].cf;
  const text = decodeURIComponent(request.uri.slice(1));
  console.log('edge ' + text + ' in ' + process.env.AWS_REGION);
  return text == 'bad' ? { status: '99' } : response;
};";

const BESIDE: &str = r#"
resource "aws_iam_role_policy_attachment" "logs" {
  role       = aws_iam_role.fn.name
  policy_arn = "arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"
}

resource "aws_cloudfront_function" "headers" {
  name    = "headers"
  runtime = "cloudfront-js-2.0"
  code    = "function handler(e) { console.log('viewer ' + e.request.uri); return e.response; }"
}
"#;

struct Site {
    stack: Stack,
    domain: String,
}

impl Site {
    /// It runs the Lambda function `edge`, with `extra` among its arguments, and the CloudFront Function `headers`.
    fn start(cloud: &Cloud, extra: &str, beside: &str) -> Self {
        let stack = cloud.stack();
        stack.zip("logs.zip", HANDLER);
        let site = site(&format!("{EDGE_ASSOCIATION}{HEADERS_ASSOCIATION}"));
        stack.apply(&(role() + &function("edge", "logs.zip", extra) + BESIDE + &site + beside));
        cloud.advance(60);
        let domain = stack.attribute(DOMAIN);
        Self { stack, domain }
    }

    /// The function logs `edge TEXT in REGION`. For `bad` its result is invalid.
    fn view(&self, region: &str, text: &str) -> u16 {
        let path = String::from_iter(text.bytes().map(|byte| format!("%{byte:02X}")));
        let headers = [("Host", self.domain.as_str()), ("X-Sim-Region", region)];
        let cloud = self.stack.cloud();
        (cloud.request("GET", &format!("/{path}"), &headers, "")).status
    }
}

fn entries(run: &Run) -> Vec<Value> {
    let lines = run.stdout.lines();
    lines.map(|it| serde_json::from_str(it).unwrap()).collect()
}

/// What the handler logged, without Lambda's own columns.
fn messages(run: &Run) -> Vec<String> {
    let message = |entry: &Value| {
        let (_, own) = entry["message"].as_str()?.split_once("\tedge ")?;
        assert!(own.ends_with(entry["region"].as_str()?), "{entry}");
        Some(own.to_owned())
    };
    entries(run).iter().filter_map(message).collect()
}

#[test]
fn every_region_is_merged_in_time_order() {
    let cloud = Cloud::with(&["log_page_size=3"]);
    let site = Site::start(&cloud, "", "");
    let logs = |args: &[&str]| cloud.awsedge(&[&["logs"], args].concat());
    logs(&["edge"]).ok().says("no log group yet");
    logs(&["egde"]).failed().says("Nothing has that name");
    logs(&["edge", "--since", "soon"])
        .failed()
        .says("such as 10m");

    let quoted = r#"-"it's" {$.a} %x% ?"#;
    let visits = [
        ("eu-west-1", "one"),
        ("ap-northeast-1", quoted),
        ("eu-west-1", HOSTILE),
        ("us-east-1", "two\nlines"),
        ("sa-east-1", "last"),
    ];
    for (region, text) in visits {
        assert_eq!(site.view(region, text), 200);
    }
    cloud.clear_calls();
    let all = logs(&["edge", "--json", "--since", "3d"]).ok();
    let expected = visits.map(|(region, text)| format!("{text} in {region}"));
    assert_eq!(messages(&all), expected);
    assert!(entries(&all).is_sorted_by_key(|it| it["time"].to_string()));
    assert_eq!(entries(&all)[0]["log_group"], "/aws/lambda/us-east-1.edge");
    assert_harmless(&all);
    let filtered = logs(&["edge", "--json", "--filter", quoted]).ok();
    assert_eq!(
        (entries(&filtered).len(), messages(&filtered)),
        (1, vec![expected[1].clone()])
    );
    logs(&["edge", "--since", "2999-01-01T00:00:00Z"])
        .ok()
        .says("Found no lines");

    // A distribution has both functions' lines, and CloudFront's own.
    assert_eq!(site.view("us-west-2", "bad"), 502);
    let id = site.stack.attribute(&format!("{SITE}.id"));
    let text = logs(&[&id]).ok();
    text.says("us-east-1 edge | lines in us-east-1")
        .says(&format!(
            "us-west-2 {id} the function's result is not valid"
        ))
        .says("us-east-1 headers")
        .says(r"\u{1b}[2J");
    assert_harmless(&text);
    assert_eq!(logs(&[&site.domain]).ok().stdout, text.stdout);
    let viewer = entries(&logs(&["headers", "--json", "--filter", "viewer /"]).ok());
    assert_eq!(
        (viewer.len(), &viewer[0]["region"]),
        (5, &json!("us-east-1"))
    );
    assert_eq!(cloud.writes(), [""; 0]);

    let mut unread = cloud.command(&cloud.programs().join("awsedge"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let unread = unread.args(["logs", "edge", "--follow"]).stdout(writer);
    let ended = unread.stderr(Stdio::piped()).output().unwrap();
    assert_eq!(
        (ended.status.code(), &ended.stderr[..]),
        (Some(0), &b""[..])
    );

    cloud.inject("kind=deny&service=logs&region=eu-west-1");
    cloud.inject("kind=disabled&region=sa-east-1");
    cloud.inject("kind=throttle&service=logs&region=ap-northeast-1&count=3");
    cloud.inject("kind=deny&service=lambda");
    let partial = logs(&["edge", "--json"]).ok();
    assert_eq!(
        messages(&partial),
        [&expected[1], &expected[3], "bad in us-west-2"]
    );
    partial
        .says("in eu-west-1: logs:FilterLogEvents is denied")
        .says("in sa-east-1: not enabled")
        .says("lambda:ListVersionsByFunction is denied");
    cloud.inject("kind=deny&service=logs");
    logs(&["edge"]).failed().says("Allow logs:FilterLogEvents");
}

#[test]
fn following_a_shared_group_neither_repeats_nor_loses_a_late_line() {
    let cloud = Cloud::start();
    let shared = "logging_config {\n log_format = \"Text\"\n log_group = \"/shared\"\n }";
    let other = function("other", "v1.zip", shared).replace("\"fn\" {", "\"other\" {");
    let site = Site::start(&cloud, shared, &other);
    cloud.invoke("other").ok();
    site.view("eu-west-1", "first");
    cloud.set("log_delay=10000000");
    site.view("eu-west-1", "late");
    cloud.set("log_delay=0");
    cloud.inject("kind=deny&service=logs&region=us-west-1");

    let mut command = cloud.command(&cloud.programs().join("awsedge"));
    command.args(["logs", "edge", "--follow", "--json"]);
    let mut following = Running::start(command);
    following.wait_for("edge first");
    site.view("eu-west-1", "second");
    following.wait_for("edge second");
    cloud.advance(10_000_000);
    following.wait_for("edge late");
    site.view("ap-south-1", "elsewhere");
    following.wait_for("edge elsewhere");
    let denials = || cloud.control("GET", "faults", "").json()[0]["fired"].clone();
    eventually("each of its three groups is denied once", || denials() == 3);

    let run = following.interrupt().finish();
    let expected = ["first", "second", "late"].map(|text| format!("{text} in eu-west-1"));
    assert_eq!(messages(&run)[..3], expected);
    assert_eq!(messages(&run)[3..], ["elsewhere in ap-south-1"]);
    assert_eq!(run.stderr.matches("us-west-1").count(), 1, "{run}");
    assert!(!run.stdout.contains("other["), "{run}");
    cloud
        .awsedge(&["logs", "other", "--json"])
        .ok()
        .says("other[");
}
