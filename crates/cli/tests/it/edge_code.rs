//! Trying edge code before viewers get it.

use std::collections::BTreeSet;

use awsedge_rig::{Cloud, Run, Setup, Stack, watching, zip};

use crate::configs::{
    DOMAIN, HEADERS, HEADERS_ASSOCIATION, SITE, edge_site, function, headers_code,
    headers_function, role, site,
};
use crate::overlay::Overlaid;

const SETTING: &str = "AWSEDGE_EDGE_CODE_CHECK";
const THROWS: &str = r"function handler(e) { console.log('a' + String.fromCharCode(27) + '[2Jb'); throw new Error('no' + ' luck'); }";

fn running(code: &str) -> String {
    headers_function("x", "").replace(&headers_code("x"), code) + &site(HEADERS_ASSOCIATION)
}

fn mark(stack: &Stack) -> String {
    let reply = stack.cloud().view(&stack.attribute(DOMAIN));
    reply.header("x-mark").to_owned()
}

/// An apply that must fail, while a viewer gets nothing but `served`.
#[track_caller]
fn refused(stack: &Stack, config: &str, served: &str) -> Run {
    let (cloud, domain, mut run) = (stack.cloud(), stack.attribute(DOMAIN), None);
    let marks = watching(
        || cloud.view(&domain).header("x-mark").to_owned(),
        || run = Some(stack.apply_fails(config)),
    );
    cloud.advance(3600);
    assert_eq!(BTreeSet::from_iter(marks), [served.to_owned()].into());
    assert_eq!(mark(stack), served);
    run.unwrap()
}

fn count(cloud: &Cloud, operation: &str) -> usize {
    let calls = cloud.calls().into_iter();
    calls.filter(|call| call.operation == operation).count()
}

#[test]
fn a_failing_function_is_stopped_and_either_way_out_converges() {
    let stack = Cloud::start().stack();
    let good = running(&headers_code("one"));
    stack.apply(&good).never_says("Warning");

    let run = refused(&stack, &running(THROWS), "one");
    run.says("fails a viewer-response event")
        .says("no luck")
        .says("a\u{fffd}[2Jb");
    assert_eq!(stack.state(HEADERS)["code"], headers_code("one"));
    let changes = stack.changes(&running(THROWS));
    assert_eq!(changes, [format!("update {HEADERS}")]);
    stack.apply(&good).never_says("Warning");
    stack.assert_no_changes();

    let forbidden = headers_code("two").replace("x-mark", "x-cache");
    refused(&stack, &running(&forbidden), "one").says("adds the header x-cache");
    // Under a new name, the distribution's update is what would serve it.
    let renamed = |code: &str| running(code).replace(r#"= "headers""#, r#"= "renamed""#);
    refused(&stack, &renamed(THROWS), "one").says("\"renamed\" fails");
    stack.apply(&renamed(&headers_code("two")));
    assert_eq!(mark(&stack), "two");
    stack.assert_no_changes();
}

#[test]
fn each_behavior_and_event_that_uses_a_function_is_tried() {
    let stack = Cloud::start().stack();
    let api = format!(
        r#"ordered_cache_behavior {{
    path_pattern           = "/api/*"
    target_origin_id       = "app"
    viewer_protocol_policy = "allow-all"
    allowed_methods        = ["GET", "HEAD"]
    cached_methods         = ["GET", "HEAD"]
    cache_policy_id        = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
    {}
  }}
  restrictions {{"#,
        HEADERS_ASSOCIATION.replace("response", "request")
    );
    let config = |body: &str| {
        let code = format!("function handler(e) {{ {body} return e.response || e.request; }}");
        running(&code).replace("restrictions {", &api)
    };
    stack.apply(&config("")).never_says("Warning");
    stack
        .apply_fails(&config("e.request.uri = e.request.uri.slice(1);"))
        .says("fails a viewer-request event")
        .says(&format!("https://{}/api/,", stack.attribute(DOMAIN)));
}

#[test]
fn nothing_is_stopped_without_proof() {
    let cloud = Cloud::start();
    let mut stack = Overlaid::stand_in(&cloud, Setup::default()).stack;
    let first = stack.apply(&running(THROWS));
    first.says("no luck").says("no earlier code");
    let second = stack.apply(&running(&THROWS.replace("luck", "joy")));
    second.says("no joy").says("The old code fails it too");

    for (fault, mark) in [("deny", "one"), ("throttle", "two")] {
        cloud.inject(&format!("kind={fault}&operation=TestFunction"));
        cloud.clear_calls();
        let run = stack.apply(&running(&headers_code(mark)));
        run.says("was not tried");
        assert!(fault != "deny" || count(&cloud, "TestFunction") == 1);
        cloud.clear_faults();
    }

    stack.set_env(SETTING, "none");
    stack
        .plan_fails(&running(THROWS))
        .says("functions, all or off");
    stack.set_env(SETTING, "off");
    cloud.clear_calls();
    stack.apply(&running(THROWS));
    assert_eq!(count(&cloud, "TestFunction"), 0);
    assert_eq!(cloud.view(&stack.attribute(DOMAIN)).status, 503);
}

#[test]
fn lambda_at_edge_is_invoked_only_on_request() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let secret =
        "custom_header {\n name = \"X-Key\"\n value = \"hunter2\"\n }\n custom_origin_config {";
    let config = |zip: &str| edge_site("fn", zip, "").replace("custom_origin_config {", secret);
    let tried = |zip: &str| config(zip) + "provider \"aws\" { edge_code_check = \"all\" }";
    stack.apply(&config("v2.zip"));
    stack.apply(&config("v1.zip"));
    assert_eq!(count(&cloud, "Invoke"), 0);

    stack.zip(
        "throws.zip",
        "exports.handler = async (event) => {
           console.log('key', event.Records[0].cf.request.origin.custom.customHeaders['x-key'][0].value);
           throw new RangeError('no luck');
         };",
    );
    refused(&stack, &tried("throws.zip"), "one")
        .says("\"fn:3\" fails")
        .says("RangeError: no luck")
        .says("key (hidden)");
    let changes = stack.changes(&tried("throws.zip"));
    assert_eq!(changes, [format!("update {SITE}")]);
    stack.zip("mute.zip", "exports.handler = async () => {};");
    refused(&stack, &tried("mute.zip"), "one").says("neither a request nor a response");

    stack.apply(&tried("v2.zip")).never_says("Warning");
    assert_eq!(mark(&stack), "two");
    stack.assert_no_changes();
}

#[test]
fn a_plan_warns_of_a_zip_that_lacks_the_handlers_file() {
    let stack = Cloud::start().stack();
    let config = |zip: &str| role() + &function("fn", zip, "");
    stack.write("nested.zip", zip(&[("dist/index.js", "")]));
    (stack.plan(&config("nested.zip")))
        .says("nested.zip lacks the handler's file")
        .says("\"dist/index.js\"");
    stack.apply(&config("v1.zip")).never_says("Warning");
    let moved = config("v1.zip").replace("index.handler", "main.handler");
    stack.plan(&moved).says("needs main.js");
}
