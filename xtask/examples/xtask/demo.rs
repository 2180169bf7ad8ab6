//! `cargo xtask demo`: a whole site and the three promises, told while they are played.

use anyhow::{Result, ensure};
use awsedge_rig::{Cli, Example, Run, Simulator, Stack, Story, watching};

use crate::cargo::{self, Profile};

const SPEED: u32 = 60;

pub fn run() -> Result<()> {
    let programs = cargo::build(Profile::Debug)?;
    let cli = Cli::find()?;
    let simulator = Simulator {
        speed: SPEED,
        programs,
        ..Simulator::default()
    };
    let cloud = simulator.start();
    println!(
        "Running {} against a local AWS at {}, whose clock runs {SPEED} times as fast.",
        cli.program.display(),
        cloud.endpoint()
    );
    site(&cloud.stack_with(cli.clone()))?;
    publishing(&cloud.stack_with(cli.clone()))?;
    edge_function(&cloud.stack_with(cli.clone()))?;
    concurrency(&cloud.stack_with(cli))?;
    println!("\nEvery story held. examples/README.md tells how to play them by hand.");
    Ok(())
}

fn site(stack: &Stack) -> Result<()> {
    let port = stack.cloud().address().port();
    let expect_heading = |name: &str, heading: &str| {
        let host = format!("{name}.localhost:{port}");
        let page = stack.cloud().view(&host).ok().body;
        ensure!(page.contains(heading), "expected {heading} in {page}");
        observe(&format!("http://{host}/ shows  {heading}"));
        Ok(())
    };
    println!("\n== A whole site (examples/static-site) ==");
    stack.copy_example("static-site", ".");
    step("Create a bucket of pages, a zone, a certificate and a distribution.");
    terraform(stack, "apply").ok();
    expect_heading("example.com", "Hello from the edge")?;

    step(
        "Edit the home page, and add a name. One apply swaps the certificate and clears the cache.",
    );
    stack.edit("public/index.html", "Hello from the edge", "Second edition");
    stack.write("terraform.tfvars", r#"other_names = ["www.example.com"]"#);
    terraform(stack, "apply").ok();
    expect_heading("www.example.com", "Second edition")?;
    println!("  $ awsedge status");
    quote(stack.cloud().awsedge(&["status"]).ok().text().lines());
    terraform(stack, "destroy").ok();
    Ok(())
}

fn publishing(stack: &Stack) -> Result<()> {
    let example = begin(stack, Story::CloudFrontFunction, "1. Applied means live");
    step("Create a distribution with a CloudFront Function.");
    terraform(stack, "apply").ok();
    expect_header(&example, "1")?;

    step("Edit headers.js. The apply returns once viewers get the new code.");
    example.release("2");
    terraform(stack, "apply").ok();
    expect_header(&example, "2")?;
    stack.assert_settled();
    observe("The next plan shows neither a change nor drift.");
    terraform(stack, "destroy").ok();
    Ok(())
}

fn edge_function(stack: &Stack) -> Result<()> {
    let cloud = stack.cloud();
    let example = begin(stack, Story::LambdaAtEdge, "2. Destroy and rename finish");
    step("Create a distribution with a Lambda@Edge function.");
    terraform(stack, "apply").ok();
    expect_header(&example, "1")?;

    step(
        "Rename the function and its role. AWS refuses to delete the old one, which is replicated.",
    );
    example.release("2");
    stack.write("terraform.tfvars", r#"name = "renamed""#);
    let domain = example.address();
    let statuses = watching(
        || cloud.view(&domain).status,
        || terraform(stack, "apply").ok(),
    );
    let errors = statuses.iter().filter(|status| **status != 200).count();
    observe(&format!(
        "Meanwhile a viewer made {} requests, of which {errors} failed.",
        statuses.len()
    ));
    ensure!(errors == 0, "viewers saw errors during the rename");
    expect_header(&example, "2")?;

    step("Destroy the stack. The run does not sit out the replicas.");
    terraform(stack, "destroy").ok();
    observe(&format!("AWS still holds {:?}.", cloud.functions()));

    step("Move the clock until AWS lets go of the replicas. A sweep finishes the deletes.");
    cloud.drain_replicas();
    println!("  $ awsedge sweep");
    quote(cloud.sweep().text().lines());
    cloud.assert_empty();
    observe("The account is empty.");
    Ok(())
}

fn concurrency(stack: &Stack) -> Result<()> {
    let example = begin(
        stack,
        Story::ProvisionedConcurrency,
        "3. State tells the truth",
    );
    step("Create a function with provisioned concurrency, which names it by its ARN.");
    terraform(stack, "apply").ok();
    expect_answer(&example, "1")?;

    step("Release code that crashes when it is loaded.");
    example.break_on_load();
    terraform(stack, "apply").failed();
    expect_answer(&example, "1")?;
    let version = stack.attribute("aws_lambda_alias.live.function_version");
    observe(&format!(
        "State says that the alias is at version {version}."
    ));

    step("Fix the code. The next apply needs no repair by hand.");
    example.release("2");
    terraform(stack, "apply").ok();
    expect_answer(&example, "2")?;
    stack.assert_no_changes();
    terraform(stack, "destroy").ok();
    Ok(())
}

fn begin<'a>(stack: &'a Stack, story: Story, title: &str) -> Example<'a> {
    println!("\n== {title} (examples/{}) ==", story.name());
    stack.load(story)
}

/// Runs the subcommand, and shows what it did and its diagnostics, but not its plan.
fn terraform(stack: &Stack, subcommand: &str) -> Run {
    println!("  $ {} {subcommand}", stack.cli().flavor.command());
    let run = stack.run(&[subcommand, "-auto-approve"]);
    let after_plan = run
        .stdout
        .lines()
        .skip_while(|line| !line.contains(" complete after "));
    let outcome = after_plan.take_while(|line| *line != "Outputs:");
    quote(outcome.chain(run.stderr.lines()).filter(|line| {
        let is_progress = line.starts_with("aws_") && line.contains("...");
        let is_source = line.starts_with("  with ") || line.contains(" resource \"");
        !is_progress && !is_source
    }));
    run
}

fn expect_header(example: &Example<'_>, expected: &str) -> Result<()> {
    let release = example.serving();
    observe(&format!(
        "A viewer of {} gets  x-release: {release}",
        example.address()
    ));
    ensure!(release == expected, "expected release {expected}");
    Ok(())
}

fn expect_answer(example: &Example<'_>, expected: &str) -> Result<()> {
    let release = example.serving();
    observe(&format!("The alias answers with release {release}."));
    ensure!(release == expected, "expected release {expected}");
    Ok(())
}

fn step(text: &str) {
    println!("\n{text}");
}

fn observe(text: &str) {
    println!("  => {text}");
}

fn quote<'a>(lines: impl Iterator<Item = &'a str>) {
    for line in lines.filter(|line| !line.is_empty()) {
        println!("    {line}");
    }
}
