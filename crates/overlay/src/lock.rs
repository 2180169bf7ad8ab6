//! What a stack's dependency lock file says about the official provider.

use std::path::Path;

use anyhow::{Context, Result};

use crate::hcl::Body;

pub const FILE: &str = ".terraform.lock.hcl";

#[derive(Clone, Debug, PartialEq)]
pub struct Locked {
    pub host: String,
    pub version: String,
    pub hashes: Vec<String>,
}

impl Locked {
    /// An entry for each registry that the stack takes `hashicorp/aws` from.
    pub fn all_in(stack: &Path) -> Result<Vec<Self>> {
        let path = stack.join(FILE);
        if !path.exists() {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        for provider in Body::read(&path)?.all("provider") {
            let Some(host) = HOSTS
                .iter()
                .find(|host| provider.label() == Some(address(host)))
            else {
                continue;
            };
            let version = provider.texts("version").pop();
            found.push(Self {
                host: (*host).to_owned(),
                version: version.with_context(|| {
                    format!(
                        "{} gives hashicorp/aws no version: run `init`",
                        path.display()
                    )
                })?,
                hashes: provider.texts("hashes"),
            });
        }
        Ok(found)
    }
}

pub fn address(host: &str) -> String {
    format!("{host}/hashicorp/aws")
}

const HOSTS: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_official_provider_is_picked_out() {
        let stack = tempfile::tempdir().unwrap();
        assert_eq!(Locked::all_in(stack.path()).unwrap(), []);
        let text = r#"
# provider "registry.terraform.io/hashicorp/aws" {}
provider "registry.terraform.io/hashicorp/awscc" { version = "1.0.0" }
provider "example.com/hashicorp/aws" { version = "2.0.0" }
provider "registry.opentofu.org/hashicorp/aws" {
  version     = "5.100.0"
  constraints = ">= 5.0.0"
  hashes = [
    "h1:abc=",
    "zh:0123",
  ]
}"#;
        std::fs::write(stack.path().join(FILE), text).unwrap();
        let expected = Locked {
            host: "registry.opentofu.org".to_owned(),
            version: "5.100.0".to_owned(),
            hashes: vec!["h1:abc=".to_owned(), "zh:0123".to_owned()],
        };
        assert_eq!(Locked::all_in(stack.path()).unwrap(), [expected]);
    }
}
