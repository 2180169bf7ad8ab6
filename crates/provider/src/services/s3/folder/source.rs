//! The directory's files, each with its name in the bucket, its headers and its digest.

use std::fmt::Display;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{Context as Hasher, Digest as Sha256, SHA256};
use engine::spelling;
use walkdir::WalkDir;

use super::globs::Glob;
use super::manifest::{Digest, digest};
use super::{Folder, Rule, bucket};
use crate::services::prelude::*;

/// What one PutObject takes.
const LARGEST: u64 = 5 << 30;

pub struct Source {
    /// By name: the path within the directory, with `/` on every system.
    pub files: BTreeMap<String, File>,
    pub hash: String,
}

pub struct File {
    pub path: PathBuf,
    pub size: u64,
    pub sha256: Sha256,
    pub content_type: String,
    pub cache_control: Option<String>,
    pub digest: Digest,
}

/// The error for files that are not as they were planned.
pub fn changed(path: impl Display) -> Error {
    let detail = format!(
        "{path} has changed since the plan was made. Plan and apply again. If the apply itself builds the \
         files, take source from an attribute of the resource that does, so that they are read after it."
    );
    Error::new("The files changed after the plan", detail).at(Folder::SOURCE)
}

impl Source {
    pub async fn scan(folder: &Folder) -> Result<Self> {
        let folder = folder.clone();
        let scanned = tokio::task::spawn_blocking(move || Self::read(&folder)).await;
        scanned.map_err(|error| Error::new("Cannot read the source", error.to_string()))?
    }

    pub fn read(folder: &Folder) -> Result<Self> {
        let parse = |glob: &str| {
            Glob::parse(glob).map_err(|why| Error::new("Invalid glob", format!("{glob} {why}.")))
        };
        let excluded = folder.exclude.iter().map(|glob| parse(glob));
        let rules = folder.rule.iter().map(|it| Ok((parse(&it.glob)?, it)));
        let rules = rules.collect::<Result<Vec<_>>>()?;
        let prefix = bucket::as_prefix(&folder.prefix);
        let (mut files, mut buffer) = (BTreeMap::new(), vec![0; 1 << 16]);
        for (name, path) in walk(&folder.source, &excluded.collect::<Result<Vec<_>>>()?)? {
            let checked = bucket::check_key(&format!("{prefix}{name}"));
            checked.map_err(|why| unusable(&path, format!("its key {why}")))?;
            let rules = rules.iter().filter(|(glob, _)| glob.matches(&name));
            let rules = Vec::from_iter(rules.map(|(_, rule)| *rule));
            let file = File::read(&name, &path, &rules, &mut buffer);
            files.insert(name, file.map_err(|error| unusable(&path, error))?);
        }
        if files.is_empty() {
            return Err(lacking(
                &folder.source,
                "it holds no file that exclude lets through",
            ));
        }
        let parts = (files.iter()).flat_map(|(name, file)| [name.as_bytes(), &file.digest]);
        let hash = hex::encode(digest::<16>([prefix.as_bytes()].into_iter().chain(parts)));
        Ok(Self { files, hash })
    }
}

impl File {
    fn read(name: &str, path: &Path, rules: &[&Rule], buffer: &mut [u8]) -> io::Result<Self> {
        let mut file = std::fs::File::open(path)?;
        if file.metadata()?.len() > LARGEST {
            return Err(io::Error::other("it has over 5 GiB"));
        }
        let (mut hasher, mut size) = (Hasher::new(&SHA256), 0);
        while let count @ 1.. = file.read(buffer)? {
            hasher.update(&buffer[..count]);
            size += count as u64;
        }
        let header = |of: fn(&Rule) -> &str| {
            let mut values = rules.iter().map(|rule| of(rule).trim());
            values.find(|value| !value.is_empty()).map(str::to_owned)
        };
        let content_type = header(|rule| &rule.content_type).unwrap_or_else(|| inferred(name));
        let cache_control = header(|rule| &rule.cache_control);
        let sha256 = hasher.finish();
        Ok(Self {
            digest: digest([
                sha256.as_ref(),
                content_type.as_bytes(),
                cache_control.as_deref().unwrap_or_default().as_bytes(),
            ]),
            path: path.to_owned(),
            size,
            sha256,
            content_type,
            cache_control,
        })
    }

    pub fn is_page(&self) -> bool {
        let kind = self.content_type.to_ascii_lowercase();
        kind.starts_with("text/html") || kind.starts_with("application/xhtml")
    }
}

fn inferred(name: &str) -> String {
    match mime_guess::from_path(name).first_raw() {
        Some(kind) if kind.starts_with("text/") => format!("{kind}; charset=utf-8"),
        kind => kind.unwrap_or("application/octet-stream").to_owned(),
    }
}

/// The name and path of each file. What is excluded may be anything, even a broken link.
fn walk(source: &str, excluded: &[Glob]) -> Result<Vec<(String, PathBuf)>> {
    let root = spelling::path(source);
    let real_root = root.canonicalize().map_err(|why| lacking(source, why))?;
    if !real_root.is_dir() {
        return Err(lacking(source, "it is not a directory"));
    }
    let is_excluded = |path: &Path| {
        let name = name_of(path.strip_prefix(&root).unwrap_or(path));
        // With the slash, `dir/**` covers the directory itself, which then need not be readable.
        let is_whole =
            |glob: &Glob| glob.matches(&format!("{name}/")) && glob.matches(&format!("{name}/a/b"));
        (excluded.iter()).any(|glob| glob.covers(&name) || (is_whole(glob) && path.is_dir()))
    };
    let walker = WalkDir::new(&root).min_depth(1).follow_links(true);
    let mut files = Vec::new();
    for entry in walker
        .into_iter()
        .filter_entry(|it| !is_excluded(it.path()))
    {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.depth() > 0 && error.path().is_some_and(is_excluded) => continue,
            Err(error) => {
                let why = error.io_error().map(ToString::to_string);
                let why = why.unwrap_or_else(|| "it links to a directory that it is in".to_owned());
                return Err(unusable(error.path().unwrap_or(&root), why));
            }
        };
        let path = entry.path();
        if entry.path_is_symlink() {
            let target = path.canonicalize().map_err(|why| unusable(path, why))?;
            if !target.starts_with(&real_root) {
                return Err(unusable(path, "it is a link that leaves the directory"));
            }
        }
        let within = path.strip_prefix(&root).unwrap_or(path);
        match entry.file_type() {
            kind if kind.is_dir() => {}
            kind if !kind.is_file() => return Err(unusable(path, "it is not a regular file")),
            _ if within.to_str().is_none() => {
                return Err(unusable(path, "its name is not Unicode"));
            }
            _ => files.push((name_of(within), path.to_owned())),
        }
    }
    Ok(files)
}

fn name_of(within: &Path) -> String {
    Vec::from_iter(within.iter().map(|part| part.to_string_lossy())).join("/")
}

fn lacking(source: &str, why: impl Display) -> Error {
    let detail = format!(
        "{source}: {why}. Build the files first, or correct source. To delete the objects, remove the resource."
    );
    Error::new("The source has no files", detail).at(Folder::SOURCE)
}

fn unusable(path: &Path, why: impl Display) -> Error {
    let path = path.display().to_string().replace(char::is_control, "?");
    let detail = format!("{path}: {why}. Correct that, or add it to exclude.");
    Error::new("Cannot upload a file", detail).at(Folder::SOURCE)
}
