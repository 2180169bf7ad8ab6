//! Each way of getting the programs gives a pair that works outside the checkout.

use std::process::Command;

use awsedge_rig::{Cli, Cloud, OUR_SOURCE, Run, Running, Simulator, Stack, tools};

use super::*;
use crate::cargo;

fn run(stack: &Stack, program: &Path, args: &[&str]) -> Run {
    let mut command = stack.command(program);
    command.args(args);
    Running::start(command).finish().ok()
}

/// Installs the pair as a user would, and reads from the pair's own simulator.
fn assert_pair_works(programs: &Path) -> Stack {
    let simulator = Simulator {
        programs: programs.to_owned(),
        ..Simulator::default()
    };
    let mut stack = simulator.start().stack_with(Cli::terraform());
    stack.unset_env("TF_CLI_CONFIG_FILE");
    let awsedge = programs.join(COMMAND);
    run(&stack, &awsedge, &["--version"]).says(VERSION);
    run(&stack, &awsedge, &["install"]).says("Wrote");
    stack.apply(r#"data "aws_caller_identity" "me" {}"#);
    assert!(
        stack
            .attribute("data.aws_caller_identity.me.arn")
            .starts_with("arn:aws:")
    );
    stack
}

#[test]
fn the_archives_serve_people_and_mirrors_alike() {
    let scratch = tempfile::tempdir().unwrap();
    let windows = scratch.path().join("built/windows_arm64");
    fs::create_dir_all(&windows).unwrap();
    for name in [COMMAND, PLUGIN] {
        fs::write(windows.join(format!("{name}.exe")), name).unwrap();
    }
    let here = tools::platform();
    let mut builds = builds_in(&scratch.path().join("built")).unwrap();
    builds.push(Build {
        platform: here.clone(),
        programs: awsedge_rig::programs(),
    });
    let mirror = scratch.path().join("mirror");
    let out = mirror.join(OUR_SOURCE);
    assert_eq!(pack(&builds, &out).unwrap().len(), 11);

    let checker = Cloud::start().stack();
    for (product, files) in [(PACKAGES[0], 3), (PACKAGES[1], 3), (COMMAND, 2)] {
        let mut check = match tools::on_path("sha256sum") {
            Some(program) => checker.command(&program),
            None => checker.command("shasum".as_ref()),
        };
        check
            .current_dir(&out)
            .arg("-c")
            .arg(format!("{product}_{VERSION}_SHA256SUMS"));
        assert_eq!(
            Running::start(check)
                .finish()
                .ok()
                .stdout
                .matches(": OK")
                .count(),
            files
        );
    }

    let unpacked = scratch.path().join("unpacked here");
    let archive = File::open(out.join(format!("{COMMAND}_{VERSION}_{here}.zip"))).unwrap();
    zip::ZipArchive::new(archive)
        .unwrap()
        .extract(&unpacked)
        .unwrap();
    let stack = assert_pair_works(&unpacked);

    // A lock file made from the registry archives, for a team, accepts what `install` wrote.
    stack.remove(".terraform.lock.hcl");
    let from_mirror = format!("-fs-mirror={}", mirror.display());
    let platform = format!("-platform={here}");
    stack
        .run(&[
            "providers",
            "lock",
            &from_mirror,
            &platform,
            "-platform=windows_arm64",
        ])
        .ok();
    assert_eq!(
        stack.read(".terraform.lock.hcl").matches("\"h1:").count(),
        2
    );
    fs::remove_dir_all(stack.folder().join(".terraform")).unwrap();
    stack.run(&["init", "-lockfile=readonly"]).ok();
    stack.assert_no_changes();
}

#[test]
#[ignore = "compiles the programs again; the release workflow runs it"]
fn cargo_installs_the_pair_from_git() {
    let scratch = tempfile::tempdir().unwrap();
    let snapshot = scratch.path().join("awsedge");
    cargo::succeed(Command::new("git").args(["init", "--quiet"]).arg(&snapshot)).unwrap();
    for args in [
        &["add", "--all"][..],
        &["commit", "--quiet", "--no-gpg-sign", "--message=Snapshot"],
    ] {
        let mut git = Command::new("git");
        git.current_dir(repository())
            .env("GIT_DIR", snapshot.join(".git"))
            .env("GIT_WORK_TREE", ".");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        cargo::succeed(git.args(args)).unwrap();
    }

    let root = scratch.path().join("installed");
    let mut install = cargo::cargo("install");
    install
        .current_dir(scratch.path())
        .args(["--debug", "--root"])
        .arg(&root);
    install
        .arg("--git")
        .arg(format!("file://{}", snapshot.display()));
    // Shares the compiled dependencies, and leaves the programs of other tests alone.
    install.env(
        "CARGO_BUILD_BUILD_DIR",
        awsedge_rig::programs().parent().unwrap(),
    );
    // A wrapper at a new path makes cargo compile our own crates anew, from what git gave it.
    let wrapper = scratch.path().join("env");
    std::os::unix::fs::symlink(tools::on_path("env").unwrap(), &wrapper).unwrap();
    install
        .env("RUSTC_WORKSPACE_WRAPPER", wrapper)
        .env("CARGO_INCREMENTAL", "0");
    cargo::succeed(&mut install).unwrap();

    fs::remove_dir_all(snapshot).unwrap();
    assert_pair_works(&root.join("bin"));
}
