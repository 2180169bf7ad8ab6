//! What both programs say for themselves.

use std::process::Command;

use awsedge_rig::{Run, Running, programs};

use crate::configs::{function, role};

fn run(program: &str, args: &[&str]) -> Run {
    let mut command = Command::new(programs().join(program));
    command.env_clear().args(args);
    Running::start(command).finish()
}

#[test]
fn every_subcommand_has_help_with_an_example() {
    let help = run("awsedge", &["--help"]).ok().stdout;
    let listing = help.split("Commands:\n").nth(1).unwrap().lines();
    let names: Vec<_> = listing
        .map_while(|line| line.split_whitespace().next())
        .collect();
    assert!(names.contains(&"run"), "{help}");
    for name in names.into_iter().filter(|name| *name != "help") {
        run("awsedge", &[name, "--help"])
            .ok()
            .says("Example")
            .never_says("\x1b");
    }
}

#[test]
fn it_tells_its_version_and_completes_itself() {
    let version = run("awsedge", &["--version"]).ok().stdout;
    assert_eq!(version, format!("awsedge {}\n", env!("CARGO_PKG_VERSION")));

    let script = run("awsedge", &["completions", "bash"]).ok().stdout;
    let ask =
        "COMP_WORDS=(awsedge ins); COMP_CWORD=1; _awsedge awsedge ins awsedge; echo $COMPREPLY";
    let mut bash = Command::new("bash");
    bash.arg("-c").arg(format!("{script}\n{ask}"));
    assert_eq!(Running::start(bash).finish().ok().stdout, "install\n");
}

#[test]
fn errors_have_no_colour_off_a_terminal() {
    for args in [
        &["instal"][..],
        &["run"],
        &["run", "--", "/no/such/terraform"],
    ] {
        run("awsedge", args)
            .failed()
            .says("error:")
            .never_says("\x1b");
    }
}

#[test]
fn the_plugin_says_what_it_is_when_run_by_hand() {
    run("terraform-provider-awsedge", &[])
        .failed()
        .says("run `awsedge install`");
}

#[test]
fn tf_log_shows_each_call_and_each_wait() {
    let mut stack = awsedge_rig::Cloud::with(&["lambda_update=200"]).stack();
    stack.write("main.tf", role() + &function("fn", "v1.zip", ""));
    stack.init();
    stack.set_env("TF_LOG_PROVIDER", "DEBUG");
    (stack
        .start_unchecked(&["apply", "-auto-approve"])
        .finish()
        .ok())
    .says("CreateFunction: ok")
    .says("awsedge: waiting for");
}
