//! Where Terraform and OpenTofu keep the user's own settings.

use std::env;
use std::path::{Path, PathBuf};

use glob::Pattern;

use crate::hcl::Body;

/// The two CLIs, which look in slightly different places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flavor {
    Terraform,
    OpenTofu,
}

impl Flavor {
    pub const ALL: [Self; 2] = [Self::Terraform, Self::OpenTofu];

    /// Goes by the program's name, which may go on with a version: `terraform`, `tofu-1.9`.
    pub fn of(program: &Path) -> Option<Self> {
        let name = program.file_name()?.to_str()?.to_lowercase();
        let name = name.trim_start_matches("open").trim_end_matches(".exe");
        Self::ALL.into_iter().find(|flavor| {
            name.strip_prefix(flavor.command()).is_some_and(|rest| {
                let version = rest.trim_start_matches(['-', '_', '@', 'v']);
                rest.is_empty() || version.starts_with(|first: char| first.is_ascii_digit())
            })
        })
    }

    pub fn command(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::OpenTofu => "tofu",
        }
    }

    /// The files that the CLI would read, in its order. Naming one in the environment hides the rest.
    pub fn config_files(self) -> Vec<PathBuf> {
        if let Some(named) = named_config_file() {
            return Vec::from_iter(named.is_file().then_some(named));
        }
        let entries = self.folder().and_then(|folder| folder.read_dir().ok());
        let mut fragments: Vec<PathBuf> = (entries.into_iter().flatten().flatten())
            .map(|entry| entry.path())
            .filter(|path| {
                let name = path.to_string_lossy();
                name.ends_with(".tfrc") || name.ends_with(".tfrc.json")
            })
            .collect();
        fragments.sort();
        self.main_file().into_iter().chain(fragments).collect()
    }

    /// The folder of login tokens, configuration fragments and plugins.
    pub fn folder(self) -> Option<PathBuf> {
        let usual = home()?.join(if cfg!(windows) {
            "terraform.d"
        } else {
            ".terraform.d"
        });
        match self.xdg_folder() {
            Some(xdg) if !usual.exists() => Some(xdg),
            _ => Some(usual),
        }
    }

    fn main_file(self) -> Option<PathBuf> {
        let home = home()?;
        let file = |name| {
            home.join(if cfg!(windows) {
                format!("{name}.rc")
            } else {
                format!(".{name}rc")
            })
        };
        let candidates = [
            (self == Self::OpenTofu).then(|| file("tofu")),
            Some(file("terraform")),
            self.xdg_folder().map(|folder| folder.join("tofurc")),
        ];
        candidates.into_iter().flatten().find(|path| path.is_file())
    }

    fn xdg_folder(self) -> Option<PathBuf> {
        let applies = self == Self::OpenTofu && cfg!(unix);
        Some(
            path_variable("XDG_CONFIG_HOME")
                .filter(|_| applies)?
                .join("opentofu"),
        )
    }
}

/// If a file has a `provider_installation` block, the filesystem mirrors in it that may give all of `sources`.
pub fn explicit_mirrors(file: &Path, sources: &[&str]) -> Option<Vec<PathBuf>> {
    let body = Body::read(file).ok()?;
    let installation = body.all("provider_installation").next()?;
    let mirrors = installation.all("filesystem_mirror").filter(|mirror| {
        let globs = mirror.texts("include");
        let globs = Vec::from_iter(globs.iter().flat_map(|glob| Pattern::new(glob)));
        let is_included = |source: &&str| globs.iter().any(|glob| glob.matches(source));
        globs.is_empty() || sources.iter().all(is_included)
    });
    let paths = mirrors.flat_map(|mirror| mirror.texts("path"));
    Some(paths.map(PathBuf::from).collect())
}

/// An environment variable that holds a path. Empty counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

/// Where `init` puts a stack's modules and providers.
pub fn data_folder() -> PathBuf {
    path_variable("TF_DATA_DIR").unwrap_or_else(|| ".terraform".into())
}

pub fn home() -> Option<PathBuf> {
    if cfg!(windows) {
        path_variable("APPDATA")
    } else {
        env::home_dir()
    }
}

fn named_config_file() -> Option<PathBuf> {
    path_variable("TF_CLI_CONFIG_FILE").or_else(|| path_variable("TERRAFORM_CONFIG"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cli_is_known_by_its_name() {
        for (program, flavor) in [
            ("/usr/bin/terraform", Some(Flavor::Terraform)),
            ("Terraform.exe", Some(Flavor::Terraform)),
            ("terraform_v1.5.7", Some(Flavor::Terraform)),
            ("tofu-1.9", Some(Flavor::OpenTofu)),
            ("opentofu", Some(Flavor::OpenTofu)),
            ("terragrunt", None),
            ("./terraform-apply.sh", None),
            ("tofuenv", None),
        ] {
            assert_eq!(Flavor::of(Path::new(program)), flavor, "{program}");
        }
    }
}
