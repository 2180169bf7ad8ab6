//! State, private state and deletion marks that release 0.1.0 wrote still mean what they meant.
//!
//! The simulator keeps nothing between runs. So today's code applies a fixture's configuration, and the
//! release's state then takes the place of its own, with the ids that AWS made up this time.

mod fixture;
mod marks;

use awsedge_rig::{Cloud, Plan, check_each};
use serde_json::Value;

use crate::aws::{call, lambda};
use crate::configs::{FUNCTION, SITE};
use fixture::Fixture;

/// The groups that the release had, and the bucket that each needs.
const GROUPS: [(&str, &str); 5] = [
    ("cloudfront_parts", "bundles"),
    ("distribution", "unused"),
    ("function", "code"),
    ("lambda", "unused"),
    ("surroundings", "assets"),
];

#[test]
fn the_state_of_every_type_opens_whole_and_plans_nothing() {
    check_each(&GROUPS.map(|(group, _)| group), |group| {
        let cloud = Cloud::start();
        let (_, bucket) = GROUPS.iter().find(|(name, _)| name == group).unwrap();
        cloud.make_bucket(bucket);
        let stack = cloud.stack();
        // The second apply starts from the release's state too.
        for stage in ["min", "full"] {
            Fixture::load(&format!("{group}-{stage}")).open(&stack);
            cloud.advance(3600);
            let plan = stack.planned(&[]);
            assert_eq!(plan.explain_changes(), [""; 0], "the plan of {stage}");
            assert_eq!(forgotten(&plan), [""; 0], "lost from the state of {stage}");
        }
    });
}

/// Ctrl-C came while the new distribution deployed.
#[test]
fn a_pending_wait_is_finished() {
    let stack = Cloud::start().stack();
    Fixture::load("pending-wait").open(&stack);
    assert_eq!(stack.planned(&[]).changes(), [format!("update {SITE}")]);
    stack.apply_again();
    stack.assert_no_changes();
}

#[test]
fn a_function_remembers_its_code_and_what_was_configured() {
    let stack = Cloud::start().stack();
    Fixture::load("function-notes").open(&stack);
    stack.zip("v1.zip", "exports.handler = async () => 'edited';");
    let config = stack.read("main.tf");
    stack.plan(&config).says("will not be deployed");
    stack.apply(&config.replace("ephemeral_storage { size = 1024 }", ""));
    assert_eq!(stack.state(FUNCTION)["ephemeral_storage"][0]["size"], 512);
}

/// PublishVersion was denied.
#[test]
fn code_that_was_uploaded_and_not_published_is_published() {
    let cloud = Cloud::start();
    let stack = cloud.stack();
    let fixture = Fixture::load("unpublished-code");
    stack.apply(&fixture.config.replace("v2.zip", "v1.zip"));
    let zip = std::fs::read(stack.folder().join("v2.zip")).unwrap();
    let upload = lambda(&cloud).update_function_code().function_name("fn");
    call(upload.zip_file(zip.into()).send());
    fixture.replace_state(&stack);

    stack.apply(&fixture.config);
    let newest = stack.attribute(&format!("{FUNCTION}.qualified_arn"));
    assert!(newest.ends_with(":fn:2"), "{newest}");
    assert_eq!(cloud.invoke(&newest).json()["mark"], "two");
    stack.assert_no_changes();
}

/// The values that state held and the refresh dropped or changed, but for those that AWS moves by itself.
fn forgotten(plan: &Plan) -> Vec<String> {
    const MOVING: [&str; 11] = [
        "revision_id",
        "attachment_count",
        "etag",
        "time",
        "date",
        "modified",
        "status",
        "state",
        "caller_reference",
        "anycast_ips",
        "state_transition_reason",
    ];
    let mut lines = Vec::new();
    for drift in plan.0["resource_drift"].as_array().into_iter().flatten() {
        let (before, after) = (&drift["change"]["before"], &drift["change"]["after"]);
        for (name, old) in before.as_object().unwrap() {
            let moves = MOVING.iter().any(|end| name.ends_with(end));
            if !moves && !holds(&after[name], old) {
                let address = drift["address"].as_str().unwrap();
                lines.push(format!("{address}.{name}: {old} -> {}", after[name]));
            }
        }
    }
    lines
}

/// A null may be filled in, and a set that it is in may then sort otherwise.
fn holds(new: &Value, old: &Value) -> bool {
    match old {
        Value::Null => true,
        Value::Object(fields) => fields.iter().all(|(key, old)| holds(&new[key], old)),
        Value::Array(items) => items.iter().all(|old| {
            let mut candidates = new.as_array().into_iter().flatten();
            candidates.any(|new| holds(new, old))
        }),
        _ => new == old || (new.is_null() && old == ""),
    }
}
