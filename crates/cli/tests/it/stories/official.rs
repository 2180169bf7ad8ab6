//! The official provider applies the examples, and then shows the faults that people report. So the
//! simulator is more than our own echo, and the stories' tests can fail.

use awsedge_rig::{Cloud, Provider, Story};

use super::concurrency::{WARM, warm_up};
use super::{FOREVER, set_arguments};

#[test]
#[ignore = "needs the official provider"]
fn it_returns_before_a_function_is_live_and_cannot_destroy_an_edge_function() {
    let cloud = Cloud::start();
    let stack = cloud.stack_of_stories(Provider::Official);
    let examples = stack.stories();
    // It would retry the delete for ten minutes.
    stack.write(
        "lambda-at-edge/impatient_override.tf",
        "resource \"aws_lambda_function\" \"edge\" {\n  timeouts { delete = \"5s\" }\n}\n",
    );
    stack.apply_again();
    assert_eq!(examples.map(|example| example.serving()), ["1"; 3]);
    stack.assert_no_changes();

    let [headers, ..] = examples;
    cloud.set(&format!("function_publish={FOREVER}"));
    headers.release("2");
    stack.apply_again();
    let state = stack.state("module.cloudfront-function.aws_cloudfront_function.headers");
    assert_eq!(state["status"], "IN_PROGRESS");
    assert_eq!(headers.serving(), "1");

    cloud.advance(FOREVER);
    stack
        .run(&["destroy", "-auto-approve"])
        .failed()
        .says("because it is a replicated function");
    assert_eq!(cloud.functions(), ["edge"]);
}

#[test]
#[ignore = "needs the official provider"]
fn an_old_release_wedges_on_an_arn_and_we_free_its_state() {
    let cloud = Cloud::start();
    let mut stack = cloud.stack_with(Provider::OfficialRelease("4.67.0"));
    stack.load(Story::ProvisionedConcurrency);
    // The newest runtime that this release knows.
    set_arguments(
        &stack,
        "aws_lambda_function.api",
        r#"runtime = "nodejs18.x""#,
    );
    for command in [
        &["apply", "-auto-approve"][..],
        &["plan"],
        &["destroy", "-auto-approve"],
    ] {
        stack.run(command).failed().says("ValidationException");
    }
    assert!(
        stack
            .attribute(&format!("{WARM}.id"))
            .ends_with(":function:api:live")
    );

    stack.switch_to(Provider::Ours);
    stack.apply_again();
    assert_eq!(warm_up(&cloud)["Status"], "READY");
    stack.assert_no_changes();
}
