//! What is deployed, and what is only warned about.

use aws_sdk_lambda::primitives::Blob;
use awsedge_rig::{Cloud, Stack, check_each, deflated_zip, zip};

use crate::aws;
use crate::configs::{FUNCTION, alias, function, role};

const HASHED: &str = r#"source_code_hash = filebase64sha256("v1.zip")"#;

fn deployed(stack: &Stack) -> String {
    let configuration = super::live(stack.cloud(), "fn").configuration;
    configuration.unwrap().code_sha256.unwrap()
}

fn stored(stack: &Stack, attribute: &str) -> String {
    stack.attribute(&format!("{FUNCTION}.{attribute}"))
}

pub fn ship_elsewhere(cloud: &Cloud) {
    let code = Blob::new(zip(&[(
        "index.js",
        "exports.handler = async () => 'elsewhere';",
    )]));
    aws::call(
        aws::lambda(cloud)
            .update_function_code()
            .function_name("fn")
            .zip_file(code)
            .send(),
    );
    cloud.advance(60);
}

#[test]
fn a_failed_update_is_not_saved_as_applied() {
    let stack = Cloud::start().stack();
    stack.apply(&(role() + &function("fn", "v1.zip", r#"source_code_hash = "first""#)));
    let first = deployed(&stack);
    let second = role() + &function("fn", "late.zip", r#"source_code_hash = "second""#);
    stack.apply_fails(&second).says("Cannot read late.zip");
    assert_eq!(stored(&stack, "source_code_hash"), "first");

    stack.zip("late.zip", "exports.handler = async () => 2;");
    stack.cloud().set("lambda_failing=updates");
    stack.apply_fails(&second).says("AWS failed the update");
    assert_eq!(stored(&stack, "source_code_hash"), "first");

    stack.cloud().set("lambda_failing=nothing");
    stack.apply(&second);
    assert_ne!(deployed(&stack), first);
    assert_eq!(
        stack.cloud().invoke(&stored(&stack, "qualified_arn")).body,
        "2"
    );
    stack.assert_settled();
}

#[test]
fn going_back_after_a_failure_does_not_publish_the_code_that_failed() {
    let faults = [
        "kind=deny&operation=PublishVersion",
        "kind=deny&operation=GetFunction&path=:fn&nth=2&count=100",
        "kind=error_after&operation=UpdateFunctionCode",
    ];
    check_each(&faults, |fault| {
        let stack = Cloud::start().stack();
        let cloud = stack.cloud();
        let config = |zip| role() + &function("fn", zip, "") + &alias();
        stack.apply(&config("v1.zip"));
        let (good, answer) = (deployed(&stack), cloud.invoke("fn:live").body);
        cloud.inject(fault);
        stack.apply_fails(&config("v2.zip"));
        cloud.clear_faults();
        assert_ne!(deployed(&stack), good);

        stack.apply(&config("v1.zip"));
        assert_eq!(deployed(&stack), good);
        assert_eq!(cloud.invoke("fn:live").body, answer);
        stack.assert_settled();
    });
}

#[test]
fn a_refused_upload_leaves_code_shipped_elsewhere_as_it_is() {
    check_each(&["kind=deny", "kind=error"], |fault| {
        let stack = Cloud::start().stack();
        let cloud = stack.cloud();
        let config =
            |zip| role() + &function("fn", zip, "") + "provider \"aws\" { max_retries = 1 }";
        stack.apply(&config("v1.zip"));
        cloud.inject(&format!("{fault}&operation=UpdateFunctionCode"));
        stack.apply_fails(&config("v2.zip"));
        cloud.clear_faults();
        ship_elsewhere(cloud);
        let shipped = deployed(&stack);
        stack.apply(&config("v1.zip"));
        assert_eq!(deployed(&stack), shipped);
        assert_eq!(stored(&stack, "version"), "1");
    });
}

#[test]
fn code_shipped_elsewhere_is_reverted_only_on_request() {
    let stack = Cloud::start().stack();
    let (placeholder, owned) = (
        role() + &function("fn", "v1.zip", ""),
        role() + &function("fn", "v1.zip", HASHED),
    );
    stack.apply(&owned);
    let ours = deployed(&stack);
    ship_elsewhere(stack.cloud());
    stack
        .plan(&owned)
        .says("changed outside Terraform")
        .says("code_sha256");
    stack.assert_no_changes();
    stack.plan(&placeholder).never_says("Warning");

    stack.apply(&(role() + &function("fn", "v1.zip", "timeout = 9")));
    assert_ne!(deployed(&stack), ours);
    stack.apply(
        &(role()
            + &function(
                "fn",
                "v1.zip",
                r#"code_sha256 = filebase64sha256("v1.zip")"#,
            )),
    );
    assert_eq!(deployed(&stack), ours);
    stack.assert_settled();
}

#[test]
fn a_changed_zip_with_no_hash_is_reported_and_an_absent_one_is_not_needed() {
    let stack = Cloud::start().stack();
    let config = role() + &function("fn", "v1.zip", "");
    stack.apply(&config);
    stack.zip("v1.zip", "exports.handler = async () => 2;");
    stack
        .plan(&config)
        .says("will not be deployed")
        .says("source_code_hash");
    stack.assert_no_changes();

    stack.remove("v1.zip");
    stack
        .apply(&(role() + &function("fn", "v1.zip", "timeout = 9")))
        .never_says("Warning");
    stack.assert_settled();
}

#[test]
fn bulk_moves_between_the_code_and_a_layer() {
    let stack = Cloud::start().stack();
    stack.write(
        "bulk.zip",
        deflated_zip(&[("index.js", vec![0; 132_000_000])]),
    );
    let layer = "resource \"aws_lambda_layer_version\" \"bulk\" {\n layer_name = \"bulk\"\n filename = \"bulk.zip\"\n }";
    let layers = || {
        super::live(stack.cloud(), "fn")
            .configuration
            .unwrap()
            .layers()
            .len()
    };
    stack.apply(&(role() + layer + &function("fn", "bulk.zip", "")));
    stack.apply(
        &(role()
            + layer
            + &function(
                "fn",
                "v1.zip",
                "layers = [aws_lambda_layer_version.bulk.arn]",
            )),
    );
    assert_eq!(layers(), 1);
    stack.apply(&(role() + layer + &function("fn", "bulk.zip", "")));
    assert_eq!(layers(), 0);
}

#[test]
fn a_new_zip_under_the_same_key_is_reported_for_a_function_and_a_layer() {
    let stack = Cloud::start().stack();
    stack.cloud().call("s3", "PUT", "/builds", "").ok();
    let source = "s3_bucket = aws_s3_object.zip.bucket\n s3_key = aws_s3_object.zip.key";
    let config = role()
        + &function("fn", "v1.zip", "").replace(r#"filename      = "v1.zip""#, source)
        + &format!(
            "resource \"aws_lambda_layer_version\" \"zip\" {{\n layer_name = \"zip\"\n {source}\n }}"
        )
        + r#"
resource "aws_s3_object" "zip" {
  bucket = "builds"
  key    = "fn.zip"
  source = "v1.zip"
  etag   = filemd5("v1.zip")
}"#;
    stack.apply(&config);
    stack.zip("v1.zip", "exports.handler = async () => 2;");
    stack.apply(&config).never_says("Warning");
    let plan = stack.run(&["plan", "-json"]).ok();
    let warning = r#""summary":"The zip at s3://builds/fn.zip has changed"#;
    assert_eq!(plan.text().matches(warning).count(), 2);
}

#[test]
fn the_same_zip_under_another_name_publishes_nothing() {
    let stack = Cloud::with(&["noop_update_publishes=true"]).stack();
    stack.apply(&(role() + &function("fn", "v1.zip", "")));
    let version = stored(&stack, "version");
    let name = "a zip, ünï 🎉.zip";
    stack.write(name, std::fs::read(stack.folder().join("v1.zip")).unwrap());
    stack.apply(&(role() + &function("fn", name, "")));
    assert_eq!(stored(&stack, "version"), version);
}

#[test]
fn a_zip_in_the_home_folder_is_found() {
    let mut stack = Cloud::start().stack();
    let folder = stack.folder();
    stack.init();
    stack.set_env("HOME", folder.to_str().unwrap());
    stack.apply(&(role() + &function("fn", "~/v1.zip", "")));
    assert_eq!(stack.cloud().functions(), ["fn"]);
}

#[test]
fn a_zip_that_lambda_would_refuse_is_refused_at_plan() {
    let stack = Cloud::start().stack();
    stack.write("corrupt.zip", "not a zip");
    stack.write("huge.zip", "");
    let huge = std::fs::File::options()
        .write(true)
        .open(stack.folder().join("huge.zip"));
    huge.unwrap().set_len(52_428_801).unwrap();
    stack.write("folder/index.js", "");
    for (name, complaint) in [
        ("corrupt.zip", "is corrupt"),
        ("huge.zip", "s3_bucket"),
        ("folder", "is a folder"),
    ] {
        stack
            .plan_fails(&(role() + &function("fn", name, "")))
            .says(name)
            .says(complaint);
    }
    assert_eq!(stack.cloud().writes(), [""; 0]);
}

#[test]
fn a_version_published_elsewhere_shows_in_state_and_in_the_data_source() {
    let stack = Cloud::start().stack();
    let cloud = stack.cloud();
    stack.apply(&(role() + &function("fn", "v1.zip", "")));
    let lookup = role()
        + &function("fn", "v1.zip", "")
        + r#"data "aws_lambda_function" "fn" { function_name = "fn" }"#;
    // The second round has too many versions for one page.
    for releases in [1, 55] {
        let mut newest = String::new();
        for release in 0..releases {
            let lambda = aws::lambda(cloud);
            let describe = lambda
                .update_function_configuration()
                .function_name("fn")
                .description(format!("{releases}-{release}"));
            aws::call(describe.send());
            cloud.advance(60);
            newest = aws::call(lambda.publish_version().function_name("fn").send())
                .function_arn
                .unwrap();
        }
        stack.write("main.tf", &lookup);
        stack.run(&["apply", "-auto-approve", "-refresh-only"]).ok();
        assert_eq!(stored(&stack, "qualified_arn"), newest);
        assert_eq!(
            stack.attribute("data.aws_lambda_function.fn.qualified_arn"),
            newest
        );
    }
}
