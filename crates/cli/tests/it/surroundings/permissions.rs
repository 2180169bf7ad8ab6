//! Credentials that allow no more than the official provider needs.

use awsedge_rig::Cloud;

use crate::configs::role;

#[test]
fn a_create_that_may_not_look_goes_ahead_and_adopts_nothing() {
    let cloud = Cloud::start();
    cloud.inject("kind=deny&operation=GetRole&count=1");
    cloud.stack().apply(&role());
    assert!(cloud.calls().iter().any(|call| call.status == 403));

    let rival = cloud.stack();
    cloud.inject("kind=deny&operation=GetRole&count=1");
    cloud.inject("kind=drop_before&operation=CreateRole&count=1");
    rival.apply_fails(&role()).says("already has the role");
    assert_eq!(rival.addresses(), [""; 0]);
}

#[test]
fn a_denial_is_met_once_in_a_run_whatever_its_processes() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let many = role().replace(r#"name = "fn""#, "count = 4\n name = \"fn-${count.index}\"");
    stack.apply(&many);
    cloud.inject("kind=deny&service=cloudfront");
    let attached = r#"
resource "aws_iam_role_policy_attachment" "logs" {
  count      = 4
  role       = aws_iam_role.fn[count.index].name
  policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"
}"#;
    stack.apply(&(many + attached));
    cloud.clear_calls();
    // The plan looks for distributions to warn of, and the apply for those that need the role.
    stack.destroy();
    let calls = cloud.calls().into_iter();
    assert_eq!(calls.filter(|call| call.status == 403).count(), 1);
    cloud.assert_empty();
}

#[test]
fn a_description_needs_only_its_own_permission() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(&role());
    cloud.clear_calls();
    stack.apply(&role().replace(r#"name = "fn""#, "name = \"fn\"\n description = \"new\""));
    assert_eq!(cloud.writes(), ["UpdateRoleDescription"]);
}
