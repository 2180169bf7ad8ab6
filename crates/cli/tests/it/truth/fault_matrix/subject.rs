//! The configurations that the matrix takes through create, update and destroy.

use std::fmt;

use awsedge_rig::{Cli, Cloud, Example, Simulator, Stack, Story};

use crate::differential::GROUPS;
use crate::differential::group::Group;

/// Most waits end by the second poll.
pub const SPEED: u32 = 10_000;

#[derive(Clone, Copy)]
pub enum Subject {
    Story(Story),
    /// Any other folder of `examples/`.
    Example(&'static str),
    /// A group of the differential suite. Together they hold every type.
    Group(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Create,
    Update,
    Destroy,
}

impl Subject {
    pub fn examples() -> Vec<Self> {
        let others = ["cleanup-role", "safe-release", "static-site"].map(Self::Example);
        [&Story::ALL.map(Self::Story)[..], &others].concat()
    }

    pub fn groups() -> Vec<Self> {
        GROUPS.iter().copied().map(Self::Group).collect()
    }

    pub fn all() -> Vec<Self> {
        [Self::examples(), Self::groups()].concat()
    }

    /// An empty stack, in a simulator of its own.
    pub fn start(self) -> Stack {
        let simulator = Simulator {
            speed: SPEED,
            ..Simulator::default()
        };
        self.start_in(&simulator.start())
    }

    pub fn start_in(self, cloud: &Cloud) -> Stack {
        if let Self::Group(name) = self {
            Group::load(name).prepare(cloud);
        }
        // One example has an action, which OpenTofu lacks.
        cloud.stack_with(Cli::terraform())
    }

    /// Writes the phase's configuration. For a story, it returns that and what it should serve.
    pub fn configure(self, stack: &Stack, phase: Phase) -> Option<(Example<'_>, &'static str)> {
        match (self, phase) {
            (_, Phase::Destroy) => return None,
            (Self::Group(name), Phase::Create) => {
                stack.write("main.tf", Group::load(name).config("full"));
            }
            (Self::Group(name), Phase::Update) => {
                stack.write("main.tf", Group::load(name).config("changed"));
            }
            (Self::Example(name), Phase::Create) => stack.copy_example(name, "."),
            (Self::Example(_), Phase::Update) => {
                if stack.folder().join("public").exists() {
                    stack.edit("public/index.html", "Hello", "Hello again");
                    stack.write("terraform.tfvars", r#"other_names = ["www.example.com"]"#);
                }
                if stack.folder().join("src").exists() {
                    stack.edit("src/index.mjs", r#""1""#, r#""2""#);
                    stack.package(".");
                }
            }
            (Self::Story(story), Phase::Create) => return Some((stack.load(story), "1")),
            (Self::Story(story), Phase::Update) => {
                let example = stack.load(story);
                example.release("2");
                let variables = match story {
                    Story::CloudFrontFunction => r#"origin = "www.example.com""#,
                    Story::LambdaAtEdge => r#"name = "renamed""#,
                    Story::ProvisionedConcurrency => "concurrency = 3",
                };
                stack.write("terraform.tfvars", variables);
                return Some((example, "2"));
            }
        }
        None
    }
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Create, Self::Update, Self::Destroy];

    pub fn command(self) -> [&'static str; 2] {
        match self {
            Self::Create | Self::Update => ["apply", "-auto-approve"],
            Self::Destroy => ["destroy", "-auto-approve"],
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Story(story) => story.name(),
            Self::Example(name) | Self::Group(name) => name,
        })
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Destroy => "destroy",
        })
    }
}
