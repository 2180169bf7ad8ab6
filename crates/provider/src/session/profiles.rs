//! The shared configuration and credentials files, and the profile chosen from them.

use std::io::ErrorKind;

use aws_config::profile::{ProfileFileRegionProvider, ProfileSet};
use aws_runtime::env_config::file::{EnvConfigFileKind as Kind, EnvConfigFiles};
use aws_types::os_shim_internal::{Env, Fs};
use engine::failure::causes;
use engine::prelude::*;
use engine::spelling;

use super::account::STS;
use super::block::ProviderBlock;
use super::endpoints::{SSO, in_terraform};
use super::settings::variable;

/// A profile with none of these gives settings only.
const CREDENTIAL_KEYS: [&str; 6] = [
    "aws_access_key_id",
    "credential_process",
    "login_session",
    "role_arn",
    "sso_session",
    "sso_start_url",
];

const LONGEST_CHAIN: usize = 16;

pub struct Profiles {
    /// The chosen one, which need not exist if it is the default.
    pub name: String,
    /// Each file's text, in the order in which they override each other.
    texts: Vec<(Kind, String)>,
    parsed: ProfileSet,
}

impl Profiles {
    pub async fn load(block: &ProviderBlock, report: &Report) -> Result<Self> {
        let name = block
            .profile
            .clone()
            .or_else(|| variable(&["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]));
        let name = name.unwrap_or_else(|| "default".to_owned());
        let (mut texts, mut searched) = (Vec::new(), Vec::new());
        for (kind, given, setting, usual) in [
            (
                Kind::Config,
                &block.shared_config_files,
                "AWS_CONFIG_FILE",
                "~/.aws/config",
            ),
            (
                Kind::Credentials,
                &block.shared_credentials_files,
                "AWS_SHARED_CREDENTIALS_FILE",
                "~/.aws/credentials",
            ),
        ] {
            let fallback = [variable(&[setting]).unwrap_or_else(|| usual.to_owned())];
            for path in if given.is_empty() {
                &fallback[..]
            } else {
                given
            } {
                texts.push((kind, read(kind, path, report).await?));
                searched.push(path.clone());
            }
        }
        let parsed = parse(&texts, &name)
            .await
            .map_err(|why| unreadable(&searched.join(", "), &why))?;
        if name != "default" && parsed.get_profile(&name).is_none() {
            let detail = format!(
                "There is no profile \"{name}\" in {}. Correct the name, which may \
                 come from AWS_PROFILE, or add the profile with `aws configure`.",
                searched.join(" or ")
            );
            return Err(Error::new("No such profile", detail));
        }
        Ok(Self {
            name,
            texts,
            parsed,
        })
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.parsed
            .get(key)
            .filter(|value| !value.is_empty())
            .map(str::to_owned)
    }

    pub fn has_credentials(&self) -> bool {
        CREDENTIAL_KEYS.iter().any(|key| self.get(key).is_some())
    }

    /// The step that renews its credentials, which may come from a `source_profile`.
    pub fn renewal(&self) -> String {
        let has = |name: &str, key| self.parsed.get_profile(name)?.get(key);
        let chain = std::iter::successors(Some(&*self.name), |name| has(name, "source_profile"));
        // The chain may be a loop.
        let name = chain.take(LONGEST_CHAIN).last().unwrap_or(&self.name);
        let is_sso = has(name, "sso_session")
            .or(has(name, "sso_start_url"))
            .is_some();
        if has(name, "login_session").is_some() {
            format!("Sign in with `aws login --profile {name}`.")
        } else if is_sso {
            format!("Sign in with `aws sso login --profile {name}`.")
        } else if has(name, "credential_process").is_some() {
            // Its command line may hold a secret.
            format!(
                "Sign in to the program that gives them. `aws configure get credential_process \
                 --profile {name}` prints its command, which you can run by hand."
            )
        } else {
            "Correct the profile.".to_owned()
        }
    }

    /// The profile's region, or that of its `source_profile`.
    pub fn regions(&self) -> ProfileFileRegionProvider {
        ProfileFileRegionProvider::builder()
            .profile_files(self.files())
            .profile_name(&self.name)
            .build()
    }

    pub fn files(&self) -> EnvConfigFiles {
        files(&self.texts)
    }

    /// The SDK makes its own clients for a profile's role or SSO login. Only a file can point them elsewhere.
    pub fn files_with_endpoints(&self, block: &ProviderBlock) -> EnvConfigFiles {
        let entries = [("sso", SSO), ("sts", STS.endpoint)]
            .into_iter()
            .filter_map(|(key, service)| {
                let url = in_terraform(service, &block.endpoints)?;
                Some(format!("{key} =\n  endpoint_url = {url}\n"))
            });
        let (name, entries) = (&self.name, String::from_iter(entries));
        let section = self.get("services").unwrap_or_else(|| "awsedge".to_owned());
        let mut texts = self.texts.clone();
        if !entries.is_empty() {
            texts.push((
                Kind::Credentials,
                format!("[{name}]\nservices = {section}\n"),
            ));
            texts.push((Kind::Config, format!("[services {section}]\n{entries}")));
        }
        files(&texts)
    }
}

/// A file that cannot be opened is empty, as it is for AWS's own tools.
async fn read(kind: Kind, path: &str, report: &Report) -> Result<String> {
    let text = match std::fs::read(spelling::path(path)) {
        Ok(bytes) => unindented(spelling::without_bom(&String::from_utf8_lossy(&bytes))),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            String::new()
        }
        Err(error) => {
            let detail = format!("{path}: {error}. It counts as empty.");
            report.add(Diagnostic::warning(
                "Cannot read a file of AWS profiles",
                detail,
            ));
            String::new()
        }
    };
    // On its own, so that an error can name the file.
    let parsed = parse(&[(kind, text.clone())], "default").await;
    parsed.map(|_| text).map_err(|why| unreadable(path, &why))
}

/// The SDK takes an indented line as part of the one before. Other tools do so only under a key with no value.
fn unindented(text: &str) -> String {
    let mut parent = None;
    let lines = text.lines().map(|line| {
        let content = line.trim_start();
        let indent = line.len() - content.len();
        let is_entry = content.starts_with('[') || content.contains('=');
        if !is_entry
            || content.starts_with(['#', ';'])
            || parent.is_some_and(|above| indent > above)
        {
            return line;
        }
        let has_no_value = content
            .split_once('=')
            .is_some_and(|(_, value)| value.trim().is_empty());
        parent = has_no_value.then_some(indent);
        content
    });
    let lines = lines.map(|line| unquoted(line).unwrap_or_else(|| line.to_owned()));
    Vec::from_iter(lines).join("\n")
}

/// The official provider drops the quotes around a whole value, and the SDK does not.
fn unquoted(line: &str) -> Option<String> {
    let (key, value) = line.split_once('=')?;
    let value = value.trim();
    let quote = value.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let (inner, rest) = value[1..].split_once(quote)?;
    let is_whole = rest.is_empty() || rest.trim_start().starts_with(['#', ';']);
    // A shell needs them around a path with spaces.
    let is_program = key.trim() == "credential_process" && std::path::Path::new(inner).is_file();
    (is_whole && !is_program).then(|| format!("{key}= {inner}"))
}

async fn parse(texts: &[(Kind, String)], name: &str) -> Result<ProfileSet, String> {
    let (fs, env, files) = (Fs::real(), Env::real(), files(texts));
    let parsed = aws_config::profile::load(&fs, &env, &files, Some(name.to_owned().into())).await;
    parsed.map_err(|error| {
        causes(&error)
            .last()
            .map(ToString::to_string)
            .unwrap_or_default()
    })
}

fn files(texts: &[(Kind, String)]) -> EnvConfigFiles {
    let builder = EnvConfigFiles::builder();
    texts
        .iter()
        .fold(builder, |files, (kind, text)| {
            files.with_contents(*kind, text)
        })
        .build()
}

fn unreadable(path: &str, why: &str) -> Error {
    let detail = format!(
        "{path}: {why}. Correct the file, or name another in shared_config_files or shared_credentials_files."
    );
    Error::new("Cannot read the AWS profiles", detail)
}
