//! Getting a certificate issued, and being told why it is not.

use awsedge_rig::{Cloud, Simulator, eventually};

use super::*;

#[test]
fn every_record_is_known_after_a_create_that_is_slow_to_show_and_loses_its_reply() {
    let cloud = Cloud::with(&[
        "certificate_unseen=150",
        "certificate_record_lag=300",
        "validation_record_scope=certificate",
        "certificate_propagation=300",
        "foreign_certificates=false",
    ]);
    let stack = cloud.stack();
    cloud.inject("kind=drop_after&operation=RequestCertificate&count=1");
    let names = ["WWW.example.com", SHOP, "example.com"];
    // Nothing orders the distribution or the validation after the records.
    let parts = [certificate(&names, ""), records(""), validation("")];
    stack.apply(&(ZONE.to_owned() + &parts.concat() + &site(&[WWW], ARN)));
    assert_eq!(held(&cloud), [stack.attribute(ARN)]);
    assert_eq!(cloud.view(WWW).status, 200);
    stack.assert_no_changes();

    stack.edit(
        "main.tf",
        &format!("[\"{WWW}\"]"),
        "[\"a.www.example.com\"]",
    );
    let run = stack.run(&["apply", "-auto-approve"]).failed();
    run.says("does not cover the alias a.www.example.com");
}

#[test]
fn a_name_that_is_unknown_at_plan_leaves_every_record_unknown() {
    let stack = Cloud::start().stack();
    let late = "resource \"terraform_data\" \"name\" { input = \"shop.example.com\" }";
    let config = late.to_owned() + &certificate(&[WWW, "${terraform_data.name.output}"], "");
    let with_records = config.clone() + ZONE + &records("");
    stack.plan_fails(&with_records).says("for_each");
    stack.apply(&config);
    let created = stack.changes(&with_records);
    assert_eq!(created.len(), 3, "{created:?}");
}

#[test]
fn a_record_that_cannot_validate_is_named_at_once() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let private = ZONE.replace("{ name", "{\n vpc { vpc_id = \"vpc-1\" }\n name");
    let private = private.replace("com\" }", "com\"\n}");
    let misplaced = private + &certificate(&[WWW], "") + &records("") + &validation(AFTER_RECORDS);
    let wrong =
        issued(&[WWW], "").replace("each.value.resource_record_value", "\"typo.example.net\"");
    // In a domain of its own, so that the two can wait side by side.
    let (other, wrong) = (cloud.stack(), wrong.replace("example.com", "example.org"));
    let mut beside = other.start_apply(&wrong);
    stack
        .apply_fails(&misplaced)
        .says("Only the private zone example.com");
    beside
        .finish()
        .failed()
        .says("wrong record there: CNAME typo.example.net");
}

#[test]
fn a_wait_that_times_out_gives_the_record_and_one_hosted_elsewhere_goes_on() {
    let cloud = Cloud::start();
    let (stack, host) = (cloud.stack(), cloud.stack());
    let brief = validation("timeouts { create = \"1s\" }");
    let run = stack.apply_fails(&(ZONE.to_owned() + &certificate(&[WWW], "") + &brief));
    let proof = stack.state(CERTIFICATE)["domain_validation_options"][0].clone();
    let name = proof["resource_record_name"].as_str().unwrap();
    run.says("has no validation record")
        .says(name.trim_end_matches('.'));
    let lacking = validation("validation_record_fqdns = [\"other.example.com\"]");
    let run = stack.apply_fails(&(certificate(&[WWW], "") + &lacking));
    run.says(&format!("the validation record of {WWW}"));

    cloud.clear_calls();
    let mut waiting = stack.start_apply(&(certificate(&[WWW], "") + &validation("")));
    eventually("it has looked for a zone", || {
        cloud
            .calls()
            .iter()
            .any(|it| it.operation == "ListHostedZones")
    });
    let record = format!(
        "\nresource \"aws_route53_record\" \"proof\" {{\n zone_id = aws_route53_zone.main.id\n name = \"{name}\"\n \
         type = \"CNAME\"\n ttl = 60\n records = [{}]\n}}",
        proof["resource_record_value"]
    );
    host.apply(&(ZONE.to_owned() + &record));
    waiting.finish().ok();
}

#[test]
fn a_request_that_failed_on_caa_or_timed_out_is_made_anew() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let caa = |issuer: &str| {
        format!(
            r#"
resource "aws_route53_record" "caa" {{
  zone_id = aws_route53_zone.main.id
  name    = "example.com"
  type    = "CAA"
  ttl     = 60
  records = ["0 issue \"{issuer}\""]
}}"#
        )
    };
    stack.apply(&(ZONE.to_owned() + &certificate(&[WWW], "") + &caa("letsencrypt.org")));
    cloud.advance(3 * 86_400);
    let run = stack.apply_fails(&(issued(&[WWW], "") + &caa("letsencrypt.org")));
    run.says("within 72 hours").says("CAA_ERROR");
    let run = stack
        .apply(&(issued(&[WWW], "depends_on = [aws_route53_record.caa]") + &caa("amazon.com")));
    run.says("is requested anew");
    assert_eq!(held(&cloud), [stack.attribute(ARN)]);
    stack.assert_no_changes();
}

#[test]
fn the_certificate_of_a_killed_create_is_the_next_ones() {
    // On the real clock, so that the token stays good.
    let slow = Simulator {
        speed: 1,
        ..Simulator::default()
    };
    let cloud = slow.set(&["certificate_record_lag=1000"]).start();
    let stack = cloud.stack();
    let mut doomed = stack.start_apply(&certificate(&[WWW], ""));
    eventually("it is requested", || !held(&cloud).is_empty());
    doomed.kill().finish();
    let orphan = held(&cloud);
    cloud.set("certificate_record_lag=0");
    stack.apply(&certificate(&[WWW], "count = 2"));
    let all = held(&cloud);
    assert!(all.len() == 2 && all.contains(&orphan[0]), "{all:?}");
    stack.destroy();
    cloud.assert_empty();
}
