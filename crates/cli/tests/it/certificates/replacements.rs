//! A certificate that is in use changes its names, or goes.

use awsedge_rig::{Cloud, watching};

use super::*;
use crate::configs::SITE;

const CREATE_FIRST: &str = "lifecycle { create_before_destroy = true }";

#[test]
fn a_name_is_added_in_one_apply_in_either_order_and_a_destroy_leaves_nothing() {
    // ACM holds on for three real seconds, so each delete is refused at first.
    let cloud = Cloud::with(&["certificate_release=900"]);
    let stack = cloud.stack();
    let config = |names: &[&str], extra| issued(names, extra) + &site(names, VALIDATED);
    stack.apply(&config(&[WWW], ""));
    for (names, extra) in [
        (&[WWW, SHOP][..], ""),
        (&[WWW, "example.com", "*.example.com"], CREATE_FIRST),
    ] {
        let old = stack.attribute(ARN);
        let seen = watching(
            || cloud.view(WWW).status,
            || stack.apply(&config(names, extra)),
        );
        assert!(seen.iter().all(|status| *status == 200), "{seen:?}");
        assert_eq!(cloud.view(names[1]).status, 200);
        assert_ne!(stack.attribute(ARN), old);
        assert_eq!(held(&cloud), [stack.attribute(ARN)]);
        stack.assert_no_changes();
    }
    // Renewal needs each record: that of www, and the one that the apex and its wildcard share.
    let first_end = stack.attribute(&format!("{CERTIFICATE}.not_after"));
    cloud.advance(160 * 86_400);
    stack.apply_again();
    assert!(stack.attribute(&format!("{CERTIFICATE}.not_after")) > first_end);

    stack.destroy().never_says("deleted later");
    cloud.assert_empty();
}

#[test]
fn a_certificate_that_another_stack_serves_stays_marked_and_is_no_longer_found() {
    let cloud = Cloud::start();
    let (ours, theirs) = (cloud.stack(), cloud.stack());
    let lookup = format!("data \"aws_acm_certificate\" \"site\" {{ domain = \"{WWW}\" }}");
    let their_site = lookup + &site(&[WWW], &format!("data.{ARN}"));
    ours.apply(&issued(&[WWW], ""));
    theirs.apply(&their_site);
    let (old, id) = (ours.attribute(ARN), theirs.attribute(&format!("{SITE}.id")));

    let run = ours.apply(&issued(&[WWW, SHOP], ""));
    run.says(&format!("The distribution {id} still uses it"));
    cloud.sweep().says("waiting").says(WWW);
    assert_eq!((held(&cloud).len(), cloud.view(WWW).status), (2, 200));

    theirs.apply(&their_site);
    assert_eq!(
        theirs.attribute(&format!("data.{ARN}")),
        ours.attribute(ARN)
    );
    assert!(held(&cloud).contains(&old), "their plan did not name it");
    let sweep = cloud.awsedge(&["sweep", "--name", WWW, "--wait", "--region", "eu-west-1"]);
    sweep.ok().says("deleted");
    assert_eq!(held(&cloud), [ours.attribute(ARN)]);

    ours.destroy().says("will be deleted later");
    theirs.plan(&their_site).says("marked for deletion");
    cloud.awsedge(&["keep", WWW]).ok();
    theirs.destroy();
    cloud.sweep().says("Nothing is marked");
    assert_eq!(held(&cloud).len(), 1);
}

#[test]
fn a_certificate_that_a_load_balancer_uses_is_renewed_early_and_its_delete_names_that() {
    let cloud = Cloud::with(&["certificate_balancer=true"]);
    let stack = cloud.stack();
    let config = |early: &str| {
        format!(
            r#"
resource "aws_acm_certificate" "site" {{
  domain_name               = "inner.example.com"
  certificate_authority_arn = "arn:aws:acm-pca:us-east-1:123456789012:certificate-authority/a"
  early_renewal_duration    = "{early}"
}}"#
        )
    };
    stack.apply(&config("P30D"));
    stack.assert_no_changes();
    let before = stack.state(CERTIFICATE);
    stack.apply(&config("P2Y"));
    let after = stack.state(CERTIFICATE);
    assert_eq!(after["renewal_summary"][0]["renewal_status"], "SUCCESS");
    assert!(after["not_after"].as_str() > before["not_after"].as_str());

    stack.apply_fails("").says("loadbalancer/app/simulated");
    assert_eq!(stack.addresses(), [CERTIFICATE]);
    cloud.sweep().says("Nothing is marked");
}
