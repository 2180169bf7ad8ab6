//! The record that proves a name to ACM. Several resources write the same one, and renewal needs it to stay.

use std::collections::BTreeSet;

use awsedge_rig::{Cloud, watching};

use super::{ZONE, as_guest, held, record};

const HELD: &str = "_1a CNAME _2b.xyz.acm-validations.aws.";

/// A resource for each of `names`. As with a certificate, the record is unknown while `release` changes.
fn proofs(names: &[&str], release: u32, extra: &str) -> String {
    let source = format!(
        "resource \"terraform_data\" \"certificate\" {{\n input = \"_1a.example.com.\"\n triggers_replace = {release}\n}}\n"
    );
    let extra = format!("for_each = toset({names:?})\n{extra}");
    let name = "${terraform_data.certificate.output}";
    source
        + &record(
            "proof",
            name,
            "CNAME",
            "_2b.xyz.acm-validations.aws.",
            &extra,
        )
}

/// TF#32460, TF#7918, TF#13653
#[test]
fn it_outlasts_replacements_and_all_but_the_last_of_its_sharers() {
    for extra in ["", "lifecycle { create_before_destroy = true }"] {
        let cloud = Cloud::start();
        let stack = cloud.stack();
        let config = |names: &[&str], release| ZONE.to_owned() + &proofs(names, release, extra);
        stack.apply(&config(&["apex", "wildcard"], 1));
        let seen = watching(
            || held(&cloud),
            || {
                stack.apply(&config(&["apex", "wildcard"], 2));
                // A saved plan's apply has no notes from the plan.
                stack.write("main.tf", config(&["apex"], 2));
                stack.run(&["plan", "-out=saved"]).ok();
                stack.run(&["apply", "saved"]).ok().says("1 destroyed");
                let replace = r#"-replace=aws_route53_record.proof["apex"]"#;
                stack.try_apply(&config(&["apex"], 2), &[replace]).ok();
                stack.apply(&config(&["apex", "other"], 2));
            },
        );
        assert_eq!(BTreeSet::from_iter(seen), [vec![HELD.to_owned()]].into());
        stack.apply(ZONE).never_says("Warning");
        assert_eq!(held(&cloud), [""; 0]);
    }
}

/// TF#13653
#[test]
fn a_stack_that_found_it_there_leaves_it_there() {
    let cloud = Cloud::start();
    let (owner, guest) = (cloud.stack(), cloud.stack());
    owner.apply(&(ZONE.to_owned() + &proofs(&["apex"], 1, "")));
    guest.apply(&as_guest(&proofs(&["apex", "wildcard"], 1, "")));
    guest.destroy().says("_1a.example.com stays in the zone");
    assert_eq!(held(&cloud), [HELD]);

    // Unless the zone goes too.
    let record = proofs(&["apex"], 1, "");
    owner.run(&["state", "rm", "aws_route53_record.proof"]).ok();
    owner.apply(&(ZONE.to_owned() + &record));
    owner.destroy();
    cloud.assert_empty();
}
