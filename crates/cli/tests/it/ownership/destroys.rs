//! Nothing of ours stands in a destroy's way.

use awsedge_rig::Cloud;

use super::has_marks;
use crate::configs::edge_site;

#[test]
fn a_configuration_that_cannot_be_planned_can_be_destroyed() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&edge_site("edge", "v1.zip", ""));
    let too_slow = edge_site("edge", "v1.zip", "timeout = 60");
    stack.apply_fails(&too_slow).says("30 seconds");
    stack.plan_fails(&too_slow);
    stack.remove("v1.zip");
    stack.run(&["plan", "-destroy", "-out=saved"]).ok();
    stack.run(&["apply", "saved"]).ok();
    assert_eq!(stack.addresses(), [""; 0]);
}

#[test]
fn a_function_with_fifty_tags_can_be_marked() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let defaults = "provider \"aws\" {\n default_tags { tags = { team = \"web\" } }\n }";
    let tags = r#"tags = { for n in range(10, 59) : "k${n}" => n }"#;
    stack.apply(&(edge_site("edge", "v1.zip", tags) + defaults));
    stack.destroy().says(r#""k58" made room"#);
    assert!(has_marks(&cloud));
    cloud.drain_replicas();
    cloud.sweep();
    cloud.assert_empty();
}

#[test]
fn a_clean_destroy_says_only_how_to_finish() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let attachment = r#"
resource "aws_iam_role_policy_attachment" "logs" {
  role       = aws_iam_role.fn.name
  policy_arn = "arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"
}"#;
    stack.apply(&(edge_site("edge", "v1.zip", "") + attachment));
    let destroyed = stack.destroy();
    destroyed.says("`awsedge sweep --name 'edge' --wait`");
    assert_eq!(
        destroyed.text().matches("Warning:").count(),
        1,
        "{destroyed}"
    );
}
