//! How records are written and read.

use std::collections::BTreeSet;

use awsedge_rig::{Cloud, eventually, watching};

use super::{CHANGE, ZONE, count_calls, held, record, write_by_hand, zone_id};

/// TF#43500
#[test]
fn a_new_type_name_or_routing_is_one_step() {
    let cloud = Cloud::with(&["route53_rates=old", "route53_page_size=2"]);
    let stack = cloud.stack();
    let weighted = "set_identifier = \"a\"\n weighted_routing_policy { weight = 1 }";
    let latency = "set_identifier = \"a\"\n latency_routing_policy { region = \"eu-west-1\" }";
    let www = |name, kind, value, extra| ZONE.to_owned() + &record("www", name, kind, value, extra);
    stack.apply(&www("www", "CNAME", "old.example.net", ""));
    let seen = watching(
        || held(&cloud).join(", "),
        || {
            for (name, extra, fault) in [
                ("www", "", "drop_after"),
                ("www", weighted, "error_after"),
                ("www", latency, "drop_before"),
                ("web", "", "drop_after"),
            ] {
                cloud.inject(&format!("kind={fault}&operation={CHANGE}&count=1"));
                let run = stack.apply(&www(name, "A", "192.0.2.1", extra));
                run.says("0 added, 1 changed").never_says("Warning");
            }
        },
    );
    let seen = BTreeSet::from_iter(seen.into_iter().chain(held(&cloud)));
    let expected = [
        "web A 192.0.2.1",
        "www A 192.0.2.1",
        "www CNAME old.example.net",
    ];
    assert_eq!(Vec::from_iter(seen), expected);
    let id = stack.attribute("aws_route53_record.www.id");
    assert_eq!(id, format!("{}_web_A", zone_id(&stack)));
    stack.assert_settled();
}

/// TF#32460
#[test]
fn a_replacement_that_creates_first_keeps_the_record() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let extra = "allow_overwrite = true\n lifecycle { create_before_destroy = true }";
    for value in ["192.0.2.1", "192.0.2.1", "192.0.2.2"] {
        let config = ZONE.to_owned() + &record("www", "www", "A", value, extra);
        let run = stack.try_apply(&config, &["-replace=aws_route53_record.www"]);
        run.ok().never_says("Warning");
        assert_eq!(held(&cloud), [format!("www A {value}")]);
    }
}

#[test]
fn records_that_trade_places_change_together() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let pair = |one, other| {
        let one = record("one", one, "A", "192.0.2.1", "");
        ZONE.to_owned() + &one + &record("other", other, "A", "192.0.2.2", "")
    };
    stack.apply(&(pair("a", "b") + &record("old", "c", "CNAME", "example.net", "")));
    let config = pair("b", "a") + &record("new", "c", "AAAA", "2001:db8::1", "");
    let names = |lines: Vec<String>| lines.iter().filter(|it| it.contains(" A ")).count();
    let counts = watching(|| names(held(&cloud)), || stack.apply(&config));
    assert_eq!(BTreeSet::from_iter(counts), [2].into());
    let expected = ["a A 192.0.2.2", "b A 192.0.2.1", "c AAAA 2001:db8::1"];
    assert_eq!(held(&cloud), expected);
}

/// TF#5171, TF#48525
#[test]
fn many_records_go_in_batches_and_a_bad_one_fails_alone() {
    let cloud = Cloud::with(&["route53_busy_while_pending=true"]);
    let stack = cloud.stack();
    // Together they are far past a batch's 32,000 characters.
    let text = vec!["x".repeat(250); 8].join("\\\"\\\"");
    let good = ZONE.to_owned() + &record("many", "host-${count.index}", "TXT", &text, "count = 40");
    let bad = record("bad", "bad", "A", "not-an-address", "");
    let run = stack.try_apply(&(good.clone() + &bad), &["-parallelism=50"]);
    let run = run.failed();
    run.says("not-an-address");
    assert_eq!(run.stderr.matches("Error:").count(), 1, "{run}");
    assert_eq!(held(&cloud).len(), 40);
    let mut calls = cloud.calls();
    calls.retain(|call| call.operation == CHANGE && call.error.is_empty());
    assert!(calls.len() <= 20, "{} batches", calls.len());

    cloud.clear_calls();
    assert_eq!(stack.changes(&good), [""; 0]);
    assert_eq!(count_calls(&cloud, "ListResourceRecordSets"), 1);
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn a_small_stack_reads_little_of_a_large_zone_which_force_destroy_empties() {
    let cloud = Cloud::with(&["rate_limits=false"]);
    let stack = cloud.stack();
    let zone = ZONE
        .replace("name =", "\n force_destroy = true\n name =")
        .replace(" }", "\n}");
    stack.apply(&(zone + &record("few", "n-${count.index}00x", "A", "192.0.2.1", "count = 3")));
    let labels = (0..3000).map(|n| format!("n-{n}"));
    write_by_hand(&cloud, &zone_id(&stack), labels, "192.0.2.9");
    cloud.clear_calls();
    stack.assert_no_changes();
    assert_eq!(count_calls(&cloud, "ListResourceRecordSets"), 3);
    stack.destroy();
    cloud.assert_empty();
}

#[test]
fn an_apply_ends_when_the_change_is_in_sync_and_resumes_after_ctrl_c() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    stack.apply(ZONE);
    cloud.set("route53_sync=1000000");
    cloud.clear_calls();
    let config = ZONE.to_owned() + &record("www", "www", "A", "192.0.2.1", "");
    let mut running = stack.start_apply(&config);
    eventually("it polls", || count_calls(&cloud, "GetChange") > 2);
    running.interrupt().finish().failed();

    cloud.clear_calls();
    let mut running = stack.start_apply(&config);
    eventually("it polls again", || count_calls(&cloud, "GetChange") > 2);
    assert!(!running.has_ended());
    cloud.advance(1_000_000);
    running.finish().ok().says("0 added, 1 changed");
    stack.assert_no_changes();
}

/// TF#14941, TF#46922
#[test]
fn long_text_is_refused_by_the_plan_whose_advice_works() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let key = "k".repeat(400);
    let config = |value: &str| ZONE.to_owned() + &record("key", "key", "TXT", value, "");
    let advice = r#"join("\"\"", regexall(".{1,255}", TEXT))"#;
    stack
        .plan_fails(&config(&key))
        .says("one has 400")
        .says(advice);
    let split = advice.replace("TEXT", &format!("{key:?}"));
    stack.apply(&config(&format!("${{{split}}}")));
    let expected = format!("key TXT \"{}\"\"{}\"", &key[..255], &key[255..]);
    assert_eq!(held(&cloud), [expected]);
}
