//! Unpacks a deployment into a temporary folder, which no entry can write outside of.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Deployment;

pub fn deployment(deployment: &Deployment) -> io::Result<TempDir> {
    let folder = tempfile::Builder::new()
        .prefix("awsedge-function-")
        .tempdir()?;
    let root = folder.path().canonicalize()?;
    fs::create_dir(root.join("tmp"))?;
    let layers = deployment
        .layers
        .iter()
        .filter(|layer| !layer.zip.is_empty())
        .map(|layer| (layer, "opt"));
    let mut links = Vec::new();
    for (code, place) in layers.chain([(&deployment.code, "task")]) {
        extract(&code.zip, &root.join(place), &mut links)?;
    }
    // Links come last, so that no file is written through one.
    for (path, target) in links {
        if !path
            .parent()
            .unwrap_or(&path)
            .canonicalize()?
            .starts_with(&root)
        {
            return Err(io::Error::other("a link lies outside the archive"));
        }
        link(&target, &path)?;
    }
    Ok(folder)
}

#[cfg(unix)]
fn link(target: &str, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Windows must be told what a link leads to, and lets few users make one.
#[cfg(windows)]
fn link(target: &str, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let target = path.with_file_name("").join(target);
    match target.is_dir() {
        true => symlink_dir(target, path),
        false => symlink_file(&target, path).or_else(|_| fs::hard_link(&target, path)),
    }
}

/// The declared sizes were held to Lambda's limit at upload, so no entry may exceed its own.
fn extract(zip: &[u8], into: &Path, links: &mut Vec<(PathBuf, String)>) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(zip))?;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = (entry.enclosed_name())
            .ok_or_else(|| io::Error::other("an entry lies outside the archive"))?;
        let path = into.join(name);
        if entry.is_dir() {
            fs::create_dir_all(&path)?;
            continue;
        }
        fs::create_dir_all(path.parent().unwrap_or(into))?;
        let (size, is_link) = (entry.size(), entry.is_symlink());
        let mut content = (&mut entry).take(size);
        if is_link {
            links.push((path, io::read_to_string(content)?));
        } else {
            io::copy(&mut content, &mut create(&path)?)?;
        }
        if entry.read(&mut [0])? > 0 {
            return Err(io::Error::other("an entry is larger than it claims"));
        }
    }
    Ok(())
}

fn create(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
    options.write(true).create(true).truncate(true).open(path)
}
