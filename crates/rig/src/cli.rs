//! Which Terraform or OpenTofu runs a stack.

use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::tools::{self, Tool};

#[derive(Clone, Debug)]
pub struct Cli {
    pub flavor: Flavor,
    pub program: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavor {
    Terraform,
    Tofu,
}

impl Cli {
    /// The one that `AWSEDGE_CLI` names (`terraform`, `tofu` or `terraform=1.5.7`), else the one on
    /// `PATH`, else a fetched OpenTofu.
    pub fn find() -> Result<Self> {
        if let Ok(choice) = std::env::var("AWSEDGE_CLI") {
            let (name, version) = match choice.split_once('=') {
                Some((name, version)) => (name, Some(version)),
                None => (choice.as_str(), None),
            };
            let Some(flavor) = Flavor::ALL
                .into_iter()
                .find(|flavor| flavor.command() == name)
            else {
                bail!(
                    "AWSEDGE_CLI is {choice:?}; set it to terraform, tofu, or one of them with =VERSION"
                );
            };
            return Self::fetch(flavor, version.unwrap_or(flavor.newest()));
        }
        let installed = Flavor::ALL.into_iter().find_map(|flavor| {
            let program = tools::on_path(flavor.command())?;
            Some(Self { flavor, program })
        });
        installed.map_or_else(|| Self::fetch(Flavor::Tofu, Flavor::Tofu.newest()), Ok)
    }

    /// The newest tested Terraform, for what OpenTofu lacks.
    #[track_caller]
    pub fn terraform() -> Self {
        Self::release(Flavor::Terraform, Flavor::Terraform.newest())
    }

    /// The newest tested OpenTofu.
    #[track_caller]
    pub fn tofu() -> Self {
        Self::release(Flavor::Tofu, Flavor::Tofu.newest())
    }

    #[track_caller]
    pub fn release(flavor: Flavor, version: &str) -> Self {
        tools::required(Self::fetch(flavor, version))
    }

    fn fetch(flavor: Flavor, version: &str) -> Result<Self> {
        let tool = match flavor {
            Flavor::Terraform => Tool::Terraform,
            Flavor::Tofu => Tool::Tofu,
        };
        let program = tools::fetch(tool, version)?;
        Ok(Self { flavor, program })
    }
}

impl Flavor {
    const ALL: [Self; 2] = [Self::Terraform, Self::Tofu];

    pub fn command(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::Tofu => "tofu",
        }
    }

    fn newest(self) -> &'static str {
        match self {
            Self::Terraform => "1.15.5",
            Self::Tofu => "1.11.5",
        }
    }
}
