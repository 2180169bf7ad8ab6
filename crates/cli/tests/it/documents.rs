//! Every configuration in the README and the docs is part of an example, or is valid by itself.

use std::fs;
use std::path::{Path, PathBuf};

use awsedge_rig::{Cli, Cloud, OUR_SOURCE, repository};

use crate::overlay::Overlaid;

#[test]
fn every_configuration_in_the_docs_is_tested() {
    let examples: Vec<_> = files(&repository().join("examples"), "tf")
        .iter()
        .map(|file| words(&read(file)))
        .collect();
    let mut pages = [
        files(&repository().join("docs"), "md"),
        files(&repository().join("examples"), "md"),
    ]
    .concat();
    pages.push(repository().join("README.md"));
    let mut validated = 0;
    let mut problems = Vec::new();
    for page in pages {
        for snippet in snippets(&read(&page)) {
            if !examples
                .iter()
                .any(|example| example.contains(&words(&snippet)))
            {
                validated += 1;
                problems.extend(
                    problem(&snippet)
                        .map(|problem| format!("{}:\n{snippet}{problem}", page.display())),
                );
            }
        }
    }
    assert!(validated > 0, "the docs have configurations of their own");
    assert!(problems.is_empty(), "{}", problems.join("\n\n"));
}

#[test]
fn a_wrong_configuration_is_caught() {
    let page = "- Try:\n\n  ```hcl\n  resource \"aws_iam_role\" \"r\" { nmae = 1 }\n  ```\n```sh\nls\n```\n";
    let [snippet] = &snippets(page)[..] else {
        panic!("the page has one")
    };
    assert!(problem(snippet).unwrap().contains("nmae"));
    assert!(
        problem("provider_installation {\n  mirror {}\n}\n")
            .unwrap()
            .contains("Unknown provider installation method")
    );
}

/// What Terraform objects to. Our plugin answers for `hashicorp/aws` too.
fn problem(snippet: &str) -> Option<String> {
    let mut stack = Overlaid::stand_in(&Cloud::start(), Cli::terraform()).stack;
    stack.leave_overlay();
    if snippet.contains("provider_installation") {
        stack.init();
        stack.write("../cli.tfrc", snippet);
        return Some(stack.run(&["version"]).stderr).filter(|complaints| !complaints.is_empty());
    }
    let both = format!(
        "terraform {{\n  required_providers {{\n    awsedge = {{ source = \"{OUR_SOURCE}\" }}\n  }}\n}}\n"
    );
    stack.write(
        "versions.tf",
        if snippet.contains("required_providers") {
            ""
        } else {
            &both
        },
    );
    stack.write("function.zip", awsedge_rig::zip(&[("index.js", "")]));
    // An `init` that fails on the snippet is a finding, not a fault of the rig.
    stack.init();
    stack.write("main.tf", snippet);
    let runs = [
        stack.run(&["init", "-backend=false", "-get=false"]),
        stack.run(&["validate"]),
    ];
    runs.into_iter()
        .find(|run| run.code != Some(0))
        .map(|run| run.stderr)
}

fn snippets(page: &str) -> Vec<String> {
    let mut lines = page.lines();
    let mut found = Vec::new();
    while lines.any(|line| ["```hcl", "```terraform", "```tf"].contains(&line.trim())) {
        let inside = lines.by_ref().take_while(|line| line.trim() != "```");
        found.push(inside.map(|line| format!("{line}\n")).collect());
    }
    found
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let found = paths.flat_map(|path| match path.is_dir() {
        true => files(&path, extension),
        false => Vec::from_iter(
            path.extension()
                .is_some_and(|found| found == extension)
                .then_some(path),
        ),
    });
    found.collect()
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
