//! The site guide, played as it is written.

use awsedge_rig::{Cli, Cloud, Running, repository, tools};

on_both_clis!(each_command_of_the_guide_prints_what_it_shows);

/// A block of commands, and the lines that the guide shows them printing.
struct Step {
    script: String,
    shown: Vec<String>,
}

fn steps(guide: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for block in guide.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("sh", script) => steps.push(Step {
                script: script.to_owned(),
                shown: Vec::new(),
            }),
            ("text", lines) => {
                steps.last_mut().unwrap().shown = lines.lines().map(str::to_owned).collect();
            }
            _ => {}
        }
    }
    steps
}

fn each_command_of_the_guide_prints_what_it_shows(cli: Cli) {
    let guide = std::fs::read_to_string(repository().join("docs/guides/site.md")).unwrap();
    let cloud = Cloud::start();
    let guide = guide.replace("4566", &cloud.address().port().to_string());
    let (stack, neighbour) = (cloud.stack_with(cli.clone()), cloud.stack_with(cli));
    stack.copy_example("static-site", ".");
    neighbour.copy_example("static-site", ".");
    neighbour.write("terraform.tfvars", r#"domain = "example.org""#);
    neighbour.apply_again();

    let steps = steps(&guide);
    assert!(steps.len() > 5);
    for Step { script, shown } in steps {
        let mut shell = stack.command("sh".as_ref());
        shell
            .env("PATH", tools::path_with(&cloud.programs().join("awsedge")))
            .env("CLI", &stack.cli().program)
            .envs(
                ["apply", "destroy"]
                    .map(|it| (format!("TF_CLI_ARGS_{it}"), "-no-color -auto-approve")),
            )
            .args([
                "-ec",
                &format!("terraform() {{ \"$CLI\" \"$@\"; }}\n{script}"),
            ]);
        let run = Running::start(shell).finish();
        let run = match shown.iter().any(|line| line.starts_with("Error:")) {
            true => run.failed(),
            false => run.ok(),
        };
        shown.iter().for_each(|line| _ = run.says(line));
    }

    cloud.view("example.org").ok();
    assert_eq!(cloud.view("example.org/missing").status, 404);
    neighbour.assert_no_changes();
    neighbour.destroy();
    cloud.assert_empty();
}
