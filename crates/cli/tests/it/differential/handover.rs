//! Each provider takes a group through its stages in a simulator of its own. At each stage the other
//! must be able to take over, and both simulators must hold the same.

use std::collections::BTreeSet;

use awsedge_rig::{Cli, Cloud, Provider, Run, Setup, Stack};
use regex_lite::Regex;

use super::effect::Effect;
use super::findings::{Findings, blank_differences, differences};
use super::group::Group;
use super::lifecycle::{STAGES, pending_changes};
use super::permissions::{self, Needs};
use super::schema;

pub fn check(group: &Group) {
    let mut findings = Findings::excusing(group.directives("differs"));
    let ours = Side::new(group, Provider::Ours);
    let official = Side::new(group, Provider::Official);
    let (mut needs, mut applied) = (Needs::default(), Vec::new());
    for (step, stage) in STAGES.into_iter().enumerate() {
        let config = group.config(stage);
        let first_time = STAGES[..step].iter().all(|earlier| *earlier != stage);
        let name = if first_time { stage } else { "removed" };
        if !first_time && group.directives("no-removal").next().is_some() {
            break;
        }
        eprintln!("applying {name}");
        let we_replace = replaced(&ours.stack.apply(&config));
        let they_replace =
            replaced(&needs.noting(&official.stack, || official.stack.apply(&config)));
        applied.push(stage);
        findings.add(
            &format!("only we replace at {name}"),
            we_replace.difference(&they_replace).cloned(),
        );
        findings.add(
            &format!("effect of {name}"),
            Effect::of(&official.stack).differences(&Effect::of(&ours.stack)),
        );

        if matches!(name, "min" | "full") {
            findings.add(
                &format!("unset in {name}"),
                blank_differences(&official.stack, &ours.stack),
            );
        }

        let heir = official.hand_to(Provider::Ours);
        findings.add(&format!("we take over {name}"), pending_changes(&heir));
        // Each command of the official provider takes seconds.
        if matches!(name, "min" | "full") {
            findings.add(
                &format!("official takes over {name}"),
                pending_changes(&ours.hand_to(Provider::Official)),
            );
        }
        if name == "full" {
            findings.add("state of full", read_differently(&official.stack, &heir));
            findings.add("per resource", per_resource(&official, &config));
        }
    }
    // What either made, the other can destroy.
    official.hand_to(Provider::Ours).destroy();
    let heir = ours.hand_to(Provider::Official);
    ours.cloud.set("replica_lifetime=0");
    ours.cloud.drain_replicas();
    needs.noting(&heir, || heir.destroy());
    permissions::check(group, &applied, &needs, &mut findings);
    findings.assert_none();
}

/// One provider, and its own AWS.
struct Side {
    cloud: Cloud,
    stack: Stack,
    provider: Provider,
}

impl Side {
    fn new(group: &Group, provider: Provider) -> Self {
        let cloud = Cloud::start();
        group.prepare(&cloud);
        Self {
            stack: stack_on(&cloud, provider),
            cloud,
            provider,
        }
    }

    /// A copy of the stack, after `state replace-provider`.
    fn hand_to(&self, heir: Provider) -> Stack {
        let mut copy = stack_on(&self.cloud, self.provider);
        for file in ["main.tf", "terraform.tfstate"] {
            copy.write(file, self.stack.read(file));
        }
        copy.switch_to(heir);
        copy
    }
}

/// On Terraform, since OpenTofu has no resource identities.
fn stack_on(cloud: &Cloud, provider: Provider) -> Stack {
    cloud.stack_with(Setup {
        provider,
        ..Cli::terraform().into()
    })
}

fn replaced(apply: &Run) -> BTreeSet<String> {
    let lines = apply.stdout.lines();
    lines
        .filter_map(|line| {
            Some(
                line.trim()
                    .strip_prefix("# ")?
                    .strip_suffix(" must be replaced")?
                    .to_owned(),
            )
        })
        .collect()
}

/// Where the two providers give other values for the same objects, data sources included.
fn read_differently(official: &Stack, ours: &Stack) -> Vec<String> {
    let [theirs, ours] = [official, ours].map(|stack| {
        stack.run(&["apply", "-refresh-only", "-auto-approve"]).ok();
        stack.instances()
    });
    let listed = schema::listed_differences();
    let mut lines = Vec::new();
    for (address, instance) in &theirs {
        let Some(mine) = ours.get(address) else {
            lines.push(format!("{address} is gone"));
            continue;
        };
        let kind = address.rsplit_once('.').unwrap().0;
        let mut attributes = mine["attributes"].clone();
        attributes.as_object_mut().unwrap().retain(|name, _| {
            instance["attributes"].get(name).is_some()
                || !listed
                    .iter()
                    .any(|row| row.covers(&format!("{kind}.{name}")))
        });
        lines.extend(differences(address, &instance["attributes"], &attributes));
        lines.extend(differences(
            &format!("identity of {address}"),
            &instance["identity"],
            &mine["identity"],
        ));
    }
    lines
}

/// Gives each resource `provider = awsedge`, and every other one a new name with a `moved` block.
fn per_resource(official: &Side, config: &str) -> Vec<String> {
    let heading = Regex::new(r#"(?m)^resource "(aws_\w+)" "([\w-]+)" \{$"#).unwrap();
    let mut edited = heading
        .replace_all(config, "$0\n  provider = awsedge")
        .into_owned();
    let mut moves = String::new();
    for found in heading.captures_iter(config).step_by(2) {
        let (kind, name) = (&found[1], &found[2]);
        let reference = Regex::new(&format!(r"([^.\w]{kind}\.{name})\b")).unwrap();
        edited = reference.replace_all(&edited, "${1}_moved").replace(
            &found[0],
            &format!(r#"resource "{kind}" "{name}_moved" {{"#),
        );
        moves += &format!("moved {{\n  from = {kind}.{name}\n  to   = {kind}.{name}_moved\n}}\n");
    }
    let stack = stack_on(&official.cloud, Provider::Both);
    stack.write(
        "terraform.tfstate",
        official.stack.read("terraform.tfstate"),
    );
    stack.write("main.tf", edited + &moves);
    stack.planned(&[]).explain_changes()
}
