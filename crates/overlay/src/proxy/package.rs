//! The official provider as `init` installed it. Under an override the CLI no longer checks it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use aws_lc_rs::digest::{self, SHA256};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::cli_config::data_folder;
use crate::folder::{PROGRAM, Post};
use crate::lock::{self, Locked};
use crate::platform;

#[derive(Clone)]
pub struct Package {
    pub locked: Locked,
    folder: PathBuf,
    /// Holds the package's hash once a process of this command has worked it out.
    note: PathBuf,
}

/// A package that matches the lock file.
pub struct Verified {
    pub program: PathBuf,
    pub hash: String,
}

impl Package {
    /// The CLI starts plugins in the stack's folder, also under `-chdir`.
    pub fn find(post: &Post) -> Result<Self> {
        let address = lock::address(&post.host);
        let mut entries = Locked::all_in(Path::new("."))?.into_iter();
        let locked = entries.find(|entry| entry.host == post.host);
        let locked =
            locked.with_context(|| format!("{} lacks {address}: run `init`", lock::FILE))?;
        let folder = data_folder()
            .join("providers")
            .join(&address)
            .join(&locked.version)
            .join(platform::name());
        ensure!(
            folder.is_dir(),
            "hashicorp/aws {} is not installed in {}: run `init`",
            locked.version,
            folder.display()
        );
        let note = post.folder.join("hash");
        Ok(Self {
            locked,
            folder,
            note,
        })
    }

    /// Reads the whole package, once for each command as the CLI would.
    pub fn verify(&self) -> Result<Verified> {
        let place = self.folder.display();
        let hash = self
            .noted_hash()
            .with_context(|| format!("cannot check {place}"))?;
        let allowed = &self.locked.hashes;
        ensure!(
            allowed.is_empty() || allowed.contains(&hash),
            "the package in {place} matches none of the checksums in {}, so it was not started: \
             delete that folder and run `init`",
            lock::FILE
        );
        let is_program = |name: &String| {
            let rest = name
                .strip_prefix(PROGRAM)
                .filter(|rest| !rest.contains('/'));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '.']))
        };
        let name = file_names(&self.folder)?.into_iter().find(is_program);
        let name =
            name.with_context(|| format!("{place} holds no {PROGRAM}: delete it and run `init`"))?;
        let program = self.folder.join(name);
        Ok(Verified { program, hash })
    }

    fn noted_hash(&self) -> io::Result<String> {
        let mut note = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(&self.note)?;
        note.lock()?;
        let mut hash = io::read_to_string(&note)?;
        if hash.is_empty() {
            hash = hash_of_folder(&self.folder)?;
            note.write_all(hash.as_bytes())?;
        }
        Ok(hash)
    }
}

/// The lock file's `h1` scheme: the SHA-256 of what `sha256sum` prints for the sorted files.
fn hash_of_folder(folder: &Path) -> io::Result<String> {
    let mut listing = String::new();
    let mut buffer = vec![0; 1 << 18];
    for name in file_names(folder)? {
        let mut file = File::open(folder.join(&name))?;
        let mut digest = digest::Context::new(&SHA256);
        while let length @ 1.. = file.read(&mut buffer)? {
            digest.update(&buffer[..length]);
        }
        listing += &format!("{}  {name}\n", hex::encode(digest.finish()));
    }
    Ok(format!(
        "h1:{}",
        STANDARD.encode(digest::digest(&SHA256, listing.as_bytes()))
    ))
}

/// Every file at any depth, relative to `folder`, sorted.
fn file_names(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            names.extend(
                file_names(&entry.path())?
                    .iter()
                    .map(|inner| format!("{name}/{inner}")),
            );
        } else {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}
