//! Records and names that someone else has.

use awsedge_rig::{Cloud, eventually};

use super::{CHANGE, ZONE, as_guest, count_calls, held, record, write_by_hand, zone_id};
use crate::configs::{DOMAIN, NO_CACHING, SITE, site_with};
use crate::truth::recovery::start_doomed;

#[test]
fn another_stacks_record_is_taken_only_when_asked_and_never_in_silence() {
    let cloud = Cloud::start();
    let (owner, guest) = (cloud.stack(), cloud.stack());
    let www = |kind, value, extra| record("www", "www", kind, value, extra);
    owner.apply(&(ZONE.to_owned() + &www("A", "192.0.2.1", "")));
    (guest.apply_fails(&as_guest(&www("A", "192.0.2.1", ""))))
        .says(&format!("{}_www_A", zone_id(&owner)));
    let overwrite = "allow_overwrite = true";
    (guest.apply_fails(&as_guest(&www("CNAME", "example.net", overwrite))))
        .says("the A record www.example.com, which holds 192.0.2.1");
    assert_eq!(held(&cloud), ["www A 192.0.2.1"]);
    (guest.apply(&as_guest(&www("A", "192.0.2.2", overwrite))))
        .says("A record was overwritten")
        .says("which holds 192.0.2.1");
    let plan = owner.plan(ZONE);
    // Terraform 1.11 plans a removed resource's delete from what state held before the refresh.
    if plan.stdout.contains("192.0.2.2") {
        plan.says("holds values that this stack did not write");
    } else {
        (owner.apply(ZONE)).says("A record that changed was not deleted");
        assert_eq!(held(&cloud), ["www A 192.0.2.2"]);
    }
}

#[test]
fn a_saved_plan_leaves_what_was_written_after_it() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let kept = |value| ZONE.to_owned() + &record("a", "a", "A", value, "");
    stack.apply(&(kept("192.0.2.1") + &record("b", "b", "A", "192.0.2.1", "")));
    stack.write("main.tf", kept("192.0.2.2"));
    stack.run(&["plan", "-out=saved"]).ok();
    let labels = ["a", "b"].map(String::from).into_iter();
    write_by_hand(&cloud, &zone_id(&stack), labels, "192.0.2.9");
    (stack.run(&["apply", "saved"]).failed())
        .says("The record changed after the plan")
        .says("A record that changed was not deleted");
    assert_eq!(held(&cloud), ["a A 192.0.2.9", "b A 192.0.2.9"]);
    stack.apply_again();
    assert_eq!(held(&cloud), ["a A 192.0.2.2", "b A 192.0.2.9"]);
}

#[test]
fn after_a_kill_a_record_is_adopted_and_a_zone_only_named() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let config = ZONE.to_owned() + &record("www", "www", "A", "192.0.2.1", "");
    stack.write("main.tf", &config);
    let killed_after = |operation: &str| {
        cloud.inject(&format!("kind=slow&operation={operation}"));
        let mut running = start_doomed(&stack, &["apply", "-auto-approve"]);
        eventually("the call is made", || count_calls(&cloud, operation) > 0);
        running.kill().finish();
        cloud.clear_faults();
    };
    killed_after("CreateHostedZone");
    let orphan = cloud.objects().into_values().next().unwrap();
    let orphan = orphan["Id"].as_str().unwrap();
    stack
        .apply(ZONE)
        .says(&format!("This state lacks the zone {orphan}"));
    assert_ne!(zone_id(&stack), orphan);
    stack.write("main.tf", &config);
    killed_after(CHANGE);
    stack.apply(&config).says("1 added").never_says("Warning");
}

#[test]
fn a_refused_alias_names_the_distribution_or_the_record_that_holds_it() {
    let cloud = Cloud::start();
    let (owner, guest) = (cloud.stack(), cloud.stack());
    let site = |alias: &str| {
        let certificate = "acm_certificate_arn = \"arn:aws:acm:us-east-1:123456789012:certificate/1\"\n \
                           ssl_support_method = \"sni-only\"\n minimum_protocol_version = \"TLSv1.2_2021\"";
        site_with(NO_CACHING, &format!("aliases = [{alias:?}]")).replace(
            "cloudfront_default_certificate = true",
            &format!("\n{certificate}\n"),
        )
    };
    let target = format!("${{{DOMAIN}}}");
    let stray = record("stray", "*.shop", "CNAME", &target, "");
    owner.apply(&(ZONE.to_owned() + &site("www.example.com") + &stray));
    let id = owner.attribute(&format!("{SITE}.id"));
    (guest.apply_fails(&site("www.example.com")))
        .says(&format!("The distribution {id} has www.example.com."))
        .says("associate-alias");
    guest.apply(&site("free.example.com"));
    guest.apply_fails(&site("eu.shop.example.com")).says(&format!(
        "The CNAME record *.shop.example.com in the zone {} sends eu.shop.example.com to {}, the distribution {id}.",
        zone_id(&owner),
        owner.attribute(DOMAIN)
    ));
    cloud.inject("kind=deny&operation=ListDistributions");
    (guest.apply_fails(&site("www.example.com")))
        .says("CNAMEAlreadyExists")
        .says("list-conflicting-aliases");
}
