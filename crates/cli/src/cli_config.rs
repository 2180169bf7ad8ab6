//! Where Terraform and OpenTofu keep the user's own settings.

use std::env;
use std::path::PathBuf;

/// The two CLIs, which look in slightly different places.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flavor {
    Terraform,
    OpenTofu,
}

impl Flavor {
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

/// An environment variable that holds a path. Empty counts as unset.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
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
