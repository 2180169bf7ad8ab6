//! Installs a tool from its maker's release archive.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use super::{Tool, platform, succeed};

pub fn install(tool: Tool, version: &str, folder: &Path) -> Result<()> {
    Release::of(tool, version).install(folder)
}

struct Release {
    url: String,
    archive: String,
    checksums: String,
}

impl Release {
    fn of(tool: Tool, version: &str) -> Self {
        let name = tool.program();
        let zipped = |url| Self {
            url,
            archive: format!("{name}_{version}_{}.zip", platform()),
            checksums: format!("{name}_{version}_SHA256SUMS"),
        };
        match tool {
            Tool::Tofu => zipped(format!(
                "https://github.com/opentofu/opentofu/releases/download/v{version}"
            )),
            Tool::Terraform | Tool::OfficialProvider => {
                zipped(format!("https://releases.hashicorp.com/{name}/{version}"))
            }
            Tool::Terragrunt => Self {
                url: format!(
                    "https://github.com/gruntwork-io/terragrunt/releases/download/v{version}"
                ),
                archive: format!("{name}_{}", platform()),
                checksums: "SHA256SUMS".to_owned(),
            },
            Tool::Node => {
                let platform = platform().replace('_', "-").replace("amd64", "x64");
                Self {
                    url: format!("https://nodejs.org/dist/v{version}"),
                    archive: format!("node-v{version}-{platform}.tar.gz"),
                    checksums: "SHASUMS256.txt".to_owned(),
                }
            }
        }
    }

    fn install(&self, folder: &Path) -> Result<()> {
        fs::create_dir_all(folder)?;
        let downloads = tempfile::tempdir_in(folder)?;
        let download = |name: &str| {
            let file = downloads.path().join(name);
            let mut curl = Command::new("curl");
            curl.args([
                "--fail",
                "--silent",
                "--show-error",
                "--location",
                "--output",
            ]);
            succeed(curl.arg(&file).arg(format!("{}/{name}", self.url))).map(|()| file)
        };
        let checksums = fs::read_to_string(download(&self.checksums)?)?;
        let archive = download(&self.archive)?;
        self.verify(&fs::read(&archive)?, &checksums)?;
        if self.archive.ends_with(".zip") {
            return Ok(zip::ZipArchive::new(File::open(archive)?)?.extract(folder)?);
        }
        // A release may be the bare program, as `<name>_<platform>`.
        if let Some(name) = self.archive.strip_suffix(&format!("_{}", platform())) {
            fs::set_permissions(&archive, fs::Permissions::from_mode(0o755))?;
            return Ok(fs::rename(archive, folder.join(name))?);
        }
        succeed(
            Command::new("tar")
                .arg("-xzf")
                .arg(archive)
                .arg("-C")
                .arg(folder),
        )
    }

    fn verify(&self, archive: &[u8], checksums: &str) -> Result<()> {
        let (expected, _) = checksums
            .lines()
            .filter_map(|line| line.split_once(' '))
            .find(|(_, name)| name.trim() == self.archive)
            .with_context(|| format!("{} does not list {}", self.checksums, self.archive))?;
        let actual = hex::encode(Sha256::digest(archive));
        ensure!(
            actual == expected,
            "{} has the checksum {actual}, not {expected}; try again",
            self.archive
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn install_with(checksum: impl FnOnce(&[u8]) -> String) -> (Result<()>, Option<String>) {
        let site = tempfile::tempdir().unwrap();
        let mut release = Release::of(Tool::Tofu, "1.2.3");
        release.url = format!("file://{}", site.path().display());
        let archive = crate::zip(&[("tofu", "the program")]);
        let checksums = format!(
            "00  other.zip\n{}  {}\n",
            checksum(&archive),
            release.archive
        );
        fs::write(site.path().join(&release.archive), archive).unwrap();
        fs::write(site.path().join(&release.checksums), checksums).unwrap();
        let folder = site.path().join("installed");
        (
            release.install(&folder),
            fs::read_to_string(folder.join("tofu")).ok(),
        )
    }

    #[test]
    fn a_verified_archive_is_unpacked() {
        let (result, program) = install_with(|archive| hex::encode(Sha256::digest(archive)));
        result.unwrap();
        assert_eq!(program.as_deref(), Some("the program"));
    }

    #[test]
    fn an_archive_with_another_checksum_is_not_unpacked() {
        let (result, program) = install_with(|_| hex::encode(Sha256::digest("something else")));
        assert!(result.unwrap_err().to_string().contains("has the checksum"));
        assert_eq!(program, None);
    }
}
