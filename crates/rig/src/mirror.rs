//! A local mirror from which `init` installs providers.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::tools::{self, Tool};

pub const OUR_SOURCE: &str = "terraform.local/awsedge/awsedge";
pub const OFFICIAL_SOURCE: &str = "hashicorp/aws";
/// The release that we are a drop-in for.
pub const OFFICIAL_VERSION: &str = "6.46.0";

/// What the name `aws` means in a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Ours,
    Official,
    OfficialRelease(&'static str),
    /// The official provider, with ours beside it as `awsedge`.
    Both,
}

/// What the mirror holds for a provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Install {
    /// A script that executes the program. Core hashes a provider's files at every command, which
    /// for the program itself takes longer than most scenarios' work.
    Launcher,
    /// The program itself, as users have it.
    Program,
}

impl Provider {
    pub(crate) fn source(self) -> &'static str {
        match self {
            Self::Ours => OUR_SOURCE,
            Self::Official | Self::OfficialRelease(_) | Self::Both => OFFICIAL_SOURCE,
        }
    }

    /// The text of `versions.tf`.
    pub(crate) fn requirements(self) -> String {
        let version = self
            .official_version()
            .map(|version| format!(", version = \"{version}\""));
        let mut providers = format!(
            "    aws = {{ source = \"{}\"{} }}\n",
            self.source(),
            version.unwrap_or_default()
        );
        if self == Self::Both {
            providers += &format!("    awsedge = {{ source = \"{OUR_SOURCE}\" }}\n");
        }
        format!("terraform {{\n  required_providers {{\n{providers}  }}\n}}\n")
    }

    /// `AWS_ENDPOINT_URL` came in the course of 5.x.
    pub(crate) fn ignores_endpoint_variables(self) -> bool {
        self.official_version()
            .is_some_and(|version| version.starts_with(['3', '4']))
    }

    pub(crate) fn official_version(self) -> Option<&'static str> {
        match self {
            Self::Ours => None,
            Self::Official | Self::Both => Some(OFFICIAL_VERSION),
            Self::OfficialRelease(version) => Some(version),
        }
    }
}

/// A provider block that sends an old release's calls to `endpoint`.
pub(crate) fn endpoint_settings(endpoint: &str) -> String {
    let services = [
        "cloudfront",
        "cloudwatchlogs",
        "ec2",
        "iam",
        "lambda",
        "s3",
        "sts",
    ];
    let endpoints = services.map(|service| format!("    {service} = \"{endpoint}\"\n"));
    format!(
        "provider \"aws\" {{\n  max_retries = 2\n  skip_get_ec2_platforms = true\n  skip_metadata_api_check = true\n  endpoints {{\n{}  }}\n}}\n",
        endpoints.concat()
    )
}

pub(crate) struct Mirror {
    pub folder: PathBuf,
    pub install: Install,
}

impl Mirror {
    /// The CLI configuration that allows this mirror and nothing else.
    pub fn cli_config(&self) -> String {
        let path = serde_json::Value::from(self.folder.to_string_lossy());
        format!("provider_installation {{\n  filesystem_mirror {{\n    path = {path}\n  }}\n}}\n")
    }

    pub fn stock(&self, provider: Provider, programs: &Path) -> Result<()> {
        if matches!(provider, Provider::Ours | Provider::Both) {
            let program = programs.join("terraform-provider-awsedge");
            for source in [OUR_SOURCE, "terraform.local/awsedge/aws"] {
                self.add(source, env!("CARGO_PKG_VERSION"), &program)?;
            }
        }
        if let Some(version) = provider.official_version() {
            let program = tools::fetch(Tool::OfficialProvider, version)?;
            for registry in ["registry.terraform.io", "registry.opentofu.org"] {
                self.add(&format!("{registry}/{OFFICIAL_SOURCE}"), version, &program)?;
            }
        }
        Ok(())
    }

    fn add(&self, source: &str, version: &str, program: &Path) -> Result<()> {
        let package = self
            .folder
            .join(source)
            .join(version)
            .join(tools::platform());
        if package.exists() {
            return Ok(());
        }
        fs::create_dir_all(&package)?;
        let name = source.rsplit('/').next().unwrap_or(source);
        let file = package.join(format!("terraform-provider-{name}_v{version}"));
        match self.install {
            Install::Program => symlink(program, file)?,
            Install::Launcher => {
                let quoted = program.to_string_lossy().replace('\'', r"'\''");
                fs::write(&file, format!("#!/bin/sh\nexec '{quoted}' \"$@\"\n"))?;
                fs::set_permissions(file, fs::Permissions::from_mode(0o755))?;
            }
        }
        Ok(())
    }
}
