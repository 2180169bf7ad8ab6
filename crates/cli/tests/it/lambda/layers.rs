//! Layer versions.

use awsedge_rig::Cloud;

const LAYER: &str = r#"
resource "aws_lambda_layer_version" "shared" {
  layer_name   = "shared"
  filename     = "layer.zip"
  skip_destroy = true
}
"#;

#[test]
fn a_zip_is_needed_only_to_publish_and_a_silent_change_to_it_is_reported() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.write("layer.zip", "not a zip");
    stack.plan_fails(LAYER).says("The zip is corrupt");
    stack.zip("layer.zip", "one");
    stack.apply(LAYER);

    stack.zip("layer.zip", "two");
    stack
        .plan(LAYER)
        .says("will not be published")
        .says("source_code_hash")
        .says("No changes");
    stack.remove("layer.zip");
    stack.plan(LAYER).never_says("Warning").says("No changes");

    let arn = stack.attribute("aws_lambda_layer_version.shared.arn");
    stack.destroy();
    assert!(cloud.objects().contains_key(&arn));
}

#[test]
fn each_permission_on_a_version_reads_its_own_statement() {
    let stack = Cloud::start().stack();
    stack.zip("layer.zip", "one");
    let permissions = r#"
resource "aws_lambda_layer_version_permission" "each" {
  count          = 2
  layer_name     = aws_lambda_layer_version.shared.layer_arn
  version_number = aws_lambda_layer_version.shared.version
  statement_id   = "account-${count.index}"
  action         = "lambda:GetLayerVersion"
  principal      = "21098765432${count.index}"
}
"#;
    stack.apply(&(LAYER.to_owned() + permissions));
    let second = "aws_lambda_layer_version_permission.each[1]";
    stack.run(&["state", "rm", second]).ok();
    stack.import(second, "shared,1,account-1");
    stack.assert_no_changes();
}
