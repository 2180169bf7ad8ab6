//! Zones.

use awsedge_rig::{Cli, Cloud};

use super::{THEIR_ZONE, ZONE, held, record, write_by_hand, zone_id};

#[test]
fn a_zone_with_anothers_record_is_not_destroyed_and_loses_nothing() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    cloud.inject("kind=drop_after&operation=CreateHostedZone&count=1");
    stack.apply(
        &ZONE
            .replace("{ name", "{\n enable_accelerated_recovery = true\n name")
            .replace(" }", "\n}"),
    );
    assert_eq!(cloud.objects().len(), 1);
    let labels = std::iter::once("mail".to_owned());
    write_by_hand(&cloud, &zone_id(&stack), labels, "192.0.2.9");
    (stack.run(&["destroy", "-auto-approve"]).failed())
        .says("the A record mail.example.com")
        .says("force_destroy");
    assert_eq!(held(&cloud), ["mail A 192.0.2.9"]);
    stack.assert_no_changes();
}

#[test]
fn zones_of_one_name_are_never_mistaken_for_each_other() {
    let cloud = Cloud::start();
    let [one, twin, reader] = [(); 3].map(|()| cloud.stack_with(Cli::terraform()));
    // Route 53 does not let go of a zone's own NS record, which must not hold up a destroy.
    let servers = record("ns", "", "NS", "ns.example.net", "allow_overwrite = true");
    one.apply(&(ZONE.to_owned() + &servers))
        .never_says("Warning");
    twin.apply(ZONE);
    (reader.plan_fails(THEIR_ZONE))
        .says(&zone_id(&one))
        .says(&zone_id(&twin));
    one.destroy();
    reader.apply(&THEIR_ZONE.replace("example.com", "Example.com."));
    let found = reader.state("data.aws_route53_zone.main");
    assert_eq!(found["id"], zone_id(&twin));
    assert_eq!(found["name"], "example.com");
}
