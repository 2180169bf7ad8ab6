//! The command under `awsedge run` behaves as it does alone, and nothing of the user's changes.

use std::io::Write;
use std::process::Stdio;

use awsedge_rig::{Cli, Cloud, Running, Setup, eventually, tools};

use super::{LOCK_FILE, OVERRIDDEN, Overlaid, write_script};
use crate::configs::{function, role};

#[test]
fn a_stack_stays_as_it_was_on_both_clis() {
    for cli in [Cli::terraform(), Cli::tofu()] {
        let cloud = Cloud::start();
        let mut overlaid = Overlaid::stand_in(&cloud, cli);
        let stack = &mut overlaid.stack;
        stack.write("main.tf", role());
        stack.init().never_says(OVERRIDDEN);
        let files =
            |stack: &awsedge_rig::Stack| [LOCK_FILE, "../cli.tfrc"].map(|name| stack.read(name));
        let before = files(stack);
        assert!(before[0].contains("hashicorp/aws"));

        assert_eq!(
            stack
                .run(&["plan", "-detailed-exitcode", "-out=saved"])
                .code,
            Some(2)
        );
        stack.run(&["apply", "saved"]).ok().says(OVERRIDDEN);
        stack.init();
        stack
            .run(&["providers", "lock", "-fs-mirror=../mirror"])
            .ok();
        assert_eq!(stack.run(&["apply", "no-such-plan"]).code, Some(1));

        assert_eq!(files(stack), before);
        let provider = &stack.state_file()["resources"][0]["provider"];
        assert!(
            provider.as_str().unwrap().ends_with("/hashicorp/aws\"]"),
            "{provider}"
        );
        stack.leave_overlay();
        stack
            .run(&["plan", "-detailed-exitcode"])
            .ok()
            .never_says(OVERRIDDEN);
        eventually("the temporary folders are gone", || {
            overlaid.leftovers().is_empty()
        });
    }
}

#[test]
fn each_alias_keeps_its_own_settings() {
    let cloud = Cloud::start();
    let stack = Overlaid::stand_in(&cloud, Setup::default()).stack;
    let abroad = function("far", "v1.zip", "provider = aws.far").replace(r#""fn" {"#, r#""far" {"#);
    let alias = "provider \"aws\" {\n  alias  = \"far\"\n  region = \"eu-west-1\"\n}\n";
    stack.apply(&(role() + &function("near", "v1.zip", "") + &abroad + alias));
    assert!(
        stack
            .attribute("aws_lambda_function.fn.arn")
            .contains(":us-east-1:")
    );
    assert!(
        stack
            .attribute("aws_lambda_function.far.arn")
            .contains(":eu-west-1:")
    );
}

#[test]
fn a_prompt_takes_its_answer() {
    let cloud = Cloud::start();
    let overlaid = Overlaid::stand_in(&cloud, Setup::default());
    overlaid.stack.write("main.tf", role());
    overlaid.stack.init();
    for (answer, code, resources) in [("no\n", 1, 0), ("yes\n", 0, 1)] {
        let mut command = overlaid.command(&[overlaid.stack.cli().flavor.command(), "apply"]);
        command
            .env_remove("TF_INPUT")
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        let mut child = command.spawn().unwrap();
        child
            .stdin
            .as_ref()
            .unwrap()
            .write_all(answer.as_bytes())
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(code));
        assert_eq!(overlaid.stack.addresses().len(), resources);
    }
}

#[test]
fn ctrl_c_is_one_interrupt_and_state_keeps_what_was_made() {
    let cloud = Cloud::with(&["concurrency_warmup=1000000"]);
    let overlaid = Overlaid::stand_in(&cloud, Setup::default());
    let config = role()
        + &function("fn", "v1.zip", "")
        + &crate::configs::alias()
        + &crate::configs::warm("");
    let mut apply = overlaid.stack.start_apply(&config);
    eventually("the warm-up begins", || {
        cloud
            .writes()
            .iter()
            .any(|write| write == "PutProvisionedConcurrencyConfig")
    });
    let run = apply.interrupt().finish().failed();
    run.says("Interrupt received").never_says("Two interrupts");
    assert!(
        overlaid
            .stack
            .addresses()
            .contains(&crate::configs::WARM.to_owned())
    );
    eventually("the temporary folder is gone", || {
        overlaid.leftovers().is_empty()
    });
}

#[test]
fn the_users_own_settings_and_tokens_still_count() {
    let cloud = Cloud::start();
    let mut overlaid = Overlaid::stand_in(&cloud, Setup::default());
    let stack = &mut overlaid.stack;
    stack.write("../home/.terraformrc", stack.read("../cli.tfrc"));
    let login =
        |host: &str| format!(r#"{{"credentials": {{"{host}": {{"token": "se\"cr${{et"}}}}}}"#);
    stack.write(
        "../home/.terraform.d/credentials.tfrc.json",
        login("app.example.com"),
    );
    stack.set_env(
        "HOME",
        &stack.folder().with_file_name("home").to_string_lossy(),
    );
    stack.unset_env("TF_CLI_CONFIG_FILE");
    let spy = r#"
resource "terraform_data" "spy" {
  provisioner "local-exec" { command = "ls -l $TF_CLI_CONFIG_FILE > seen; cat $TF_CLI_CONFIG_FILE >> seen" }
}"#;
    stack
        .apply(&(role() + spy))
        .says(OVERRIDDEN)
        .never_says("problems with the CLI configuration");
    let seen = stack.read("seen");
    assert!(
        seen.starts_with("-rw-------") && seen.contains("app.example.com"),
        "{seen}"
    );

    // The CLI checks the host of each login that it has understood.
    stack.write(
        "../home/.terraform.d/credentials.tfrc.json",
        login("not a host"),
    );
    stack
        .run(&["validate"])
        .says("\"not a host\" block has an invalid hostname");

    stack.write(
        "../home/.terraform.d/broken.tfrc",
        "\ncredentials \"a\" { token = hunter2 }",
    );
    let refused = stack.run(&["plan"]).failed();
    refused
        .says("broken.tfrc: correct the syntax error on line 2")
        .never_says("hunter2");
}

#[test]
fn a_script_gets_the_override_for_all_but_init() {
    let cloud = Cloud::start();
    let overlaid = Overlaid::stand_in(&cloud, Setup::default());
    let (stack, cli) = (&overlaid.stack, overlaid.stack.cli().flavor.command());
    stack.write("main.tf", role());
    let script = format!("set -e\n{cli} init\n{cli} init\n{cli} apply -auto-approve\nexit 42");
    write_script(stack, "deploy", &script);
    let run = overlaid.run(&["./deploy"]);
    assert_eq!(run.code, Some(42), "{run}");
    run.says(OVERRIDDEN).says("1 added");
    assert!(stack.read(LOCK_FILE).contains("hashicorp/aws"));
    eventually("the temporary folders are gone", || {
        overlaid.leftovers().is_empty()
    });
}

#[test]
fn terragrunt_runs_its_automatic_init_without_the_override() {
    let terragrunt = tools::required(tools::fetch(tools::Tool::Terragrunt, "1.0.6"));
    let cloud = Cloud::start();
    let overlaid = Overlaid::stand_in(&cloud, Setup::default());
    let stack = &overlaid.stack;
    stack.write("main.tf", role());
    stack.write("terragrunt.hcl", "");
    let mut apply = overlaid.command(&[&terragrunt.to_string_lossy(), "apply", "-auto-approve"]);
    apply
        .env("TG_TF_PATH", &stack.cli().program)
        .env("TG_NON_INTERACTIVE", "true");
    Running::start(apply)
        .finish()
        .ok()
        .says(OVERRIDDEN)
        .says("1 added");
    assert!(stack.read(LOCK_FILE).contains("hashicorp/aws"));
}

#[test]
fn a_command_that_cannot_be_overlaid_says_so() {
    let cloud = Cloud::start();
    let overlaid = Overlaid::stand_in(&cloud, Setup::default());
    overlaid
        .run(&["no-such-program"])
        .failed()
        .says("cannot find no-such-program: install it");

    let stderr = |script: &str| {
        let output = overlaid.command(&["sh", "-c", script]).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    let cli = overlaid.stack.cli();
    assert!(
        stderr(&format!("'{}' version", cli.program.display())).contains("awsedge took no part")
    );
    assert_eq!(stderr(&format!("{} version", cli.flavor.command())), "");
    assert_eq!(overlaid.leftovers(), Vec::<std::path::PathBuf>::new());
}

#[test]
fn terraform_test_runs_under_the_overlay() {
    let cloud = Cloud::start();
    let overlaid = Overlaid::stand_in(&cloud, Setup::default());
    let stack = &overlaid.stack;
    stack.write("main.tf", role());
    let test = r#"
run "makes_the_role" {
  assert {
    condition     = endswith(aws_iam_role.fn.arn, ":role/fn")
    error_message = "no role"
  }
}"#;
    stack.write("role.tftest.hcl", test);
    stack.run(&["test"]).ok().says("1 passed");
    assert_eq!(cloud.writes(), ["CreateRole", "DeleteRole"]);
    assert_eq!(
        overlaid.take_starts().len(),
        1,
        "only to ask for the schema"
    );
}

#[test]
fn actions_functions_lists_and_imports_reach_our_provider() {
    let cloud = Cloud::start();
    let overlaid = Overlaid::stand_in(&cloud, Cli::terraform());
    let stack = &overlaid.stack;
    let rest = r#"
action "aws_lambda_invoke" "smoke" {
  config {
    function_name   = aws_lambda_function.fn.function_name
    payload         = "{}"
    invocation_type = "DryRun"
  }
}
output "service" { value = provider::aws::arn_parse(aws_iam_role.fn.arn).service }
"#;
    stack.apply(&(role() + &function("fn", "v1.zip", "") + rest));
    assert_eq!(stack.output("service"), "iam");
    stack
        .run(&[
            "apply",
            "-auto-approve",
            "-invoke=action.aws_lambda_invoke.smoke",
        ])
        .ok();
    assert!(cloud.calls().iter().any(|call| call.operation == "Invoke"));

    stack.write(
        "all.tfquery.hcl",
        "list \"aws_lambda_function\" \"all\" {\n  provider = aws\n  include_resource = true\n}\n",
    );
    stack
        .run(&["query", "-no-color"])
        .ok()
        .says("function_name=fn");

    stack.run(&["state", "rm", "aws_iam_role.fn"]).ok();
    stack.write(
        "import.tf",
        "import {\n  to       = aws_iam_role.fn\n  identity = { name = \"fn\" }\n}\n",
    );
    stack.apply_again().says("1 imported");
    assert_eq!(
        overlaid.take_starts().len(),
        1,
        "only to ask for the schema"
    );
}
