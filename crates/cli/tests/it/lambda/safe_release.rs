//! `examples/safe-release`.

use awsedge_rig::{Cli, Cloud, zip};

#[test]
fn only_a_version_that_passes_its_test_reaches_viewers() {
    let cloud = Cloud::start();
    let stack = cloud.stack_with(Cli::terraform());
    stack.copy_example("safe-release", ".");
    let code = stack.read("src/index.mjs");
    let package = |release: &str, status: &str| {
        let code = code
            .replace("\"1\"", &format!("{release:?}"))
            .replace("200", status);
        stack.write("function.zip", zip(&[("index.mjs", code)]));
    };
    let apply = |extra: &[&str]| stack.run(&[&["apply", "-auto-approve"], extra].concat());
    let serving = || cloud.view(&stack.output("domain_name")).ok().body;
    apply(&[]).ok();
    assert_eq!(serving(), "1");

    package("bad", "500");
    apply(&[]).failed().says("failed its smoke test");
    assert_eq!(
        stack.attribute("aws_lambda_alias.live.function_version"),
        "1"
    );

    // The first answer is cached by now, so these also show that the cache is cleared.
    package("good", "200");
    apply(&[]).ok();
    assert_eq!(serving(), "good");
    stack.assert_no_changes();
    apply(&["-var", "roll_back_to=1"]).ok();
    assert_eq!(serving(), "1");

    stack.destroy();
    cloud.assert_empty();
}
