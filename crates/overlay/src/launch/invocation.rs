//! What a CLI's arguments ask of it.

use std::ffi::OsStr;
use std::path::PathBuf;

#[derive(Debug, PartialEq)]
pub enum Invocation {
    /// It may start the providers of the stack in this folder.
    WithProviders { stack: PathBuf },
    /// It must not see the override: it would drop the lock entry, or save the login elsewhere.
    Untouched,
}

impl Invocation {
    pub fn of<'a>(args: impl Iterator<Item = &'a OsStr>) -> Self {
        let mut stack = PathBuf::from(".");
        let mut words = Vec::new();
        for arg in args.map(OsStr::to_string_lossy) {
            match arg.strip_prefix("-chdir=") {
                Some(folder) if words.is_empty() => stack = folder.into(),
                _ if arg.starts_with('-') => {}
                _ => words.push(arg),
            }
        }
        match words.iter().map(AsRef::as_ref).collect::<Vec<&str>>()[..] {
            []
            | ["init" | "get" | "login" | "logout" | "fmt" | "version", ..]
            | ["providers", "lock" | "mirror", ..] => Self::Untouched,
            _ => Self::WithProviders { stack },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_that_install_providers_are_left_alone() {
        for (line, stack) in [
            ("init -upgrade", None),
            ("-chdir=site init", None),
            ("-no-color providers lock -platform=linux_arm64", None),
            ("providers mirror out", None),
            ("-version", None),
            ("providers schema -json", Some(".")),
            ("apply init", Some(".")),
            ("-chdir=init plan -var -chdir=other", Some("init")),
        ] {
            let expected = stack.map_or(Invocation::Untouched, |stack| Invocation::WithProviders {
                stack: stack.into(),
            });
            assert_eq!(
                Invocation::of(line.split(' ').map(OsStr::new)),
                expected,
                "{line}"
            );
        }
    }
}
