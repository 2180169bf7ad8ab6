//! The zips of function and layer code.

use std::fs::File;
use std::io::{self, BufReader, Read};

use aws_lc_rs::digest;
use aws_smithy_types::Blob;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use engine::spelling;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::services::prelude::*;

const LARGEST_ZIP: u64 = 52_428_800;
const LARGEST_UNPACKED: u64 = 262_144_000;

/// The MiB of zips in memory at once. An upload needs a few times its zip's size.
static BUDGET: Semaphore = Semaphore::const_new(104);

/// A zip in memory. It counts against the budget until it is dropped.
pub struct Package {
    zip: Blob,
    _share: SemaphorePermit<'static>,
}

impl Package {
    pub fn zip(package: &Option<Self>) -> Option<Blob> {
        package.as_ref().map(|package| package.zip.clone())
    }
}

/// Reads a zip for upload, once there is room for it.
pub async fn load(filename: Option<&str>) -> Result<Option<Package>> {
    let Some(filename) = filename else {
        return Ok(None);
    };
    let size = on_file(filename, inspect).await?;
    let share = BUDGET.acquire_many((size >> 20) as u32).await;
    let zip = on_file(filename, |mut file, name| {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)
            .map_err(|cause| unreadable(name, &cause))?;
        Ok(Blob::new(bytes))
    });
    Ok(Some(Package {
        zip: zip.await?,
        _share: share.expect("the budget is never closed"),
    }))
}

/// For a plan: refuses a zip that Lambda would. One that is missing or empty may yet be built during the apply.
pub async fn check_if_built(filename: &str) -> Result {
    match std::fs::metadata(spelling::path(filename)) {
        Ok(found) if found.len() > 0 => on_file(filename, inspect).await.map(drop),
        _ => Ok(()),
    }
}

/// For a plan: warns if the zip under an S3 key was written after `deployed`, or is not of the deployed `size`.
pub async fn warn_of_newer_object(
    place: Option<(&String, &String)>,
    deployed: &str,
    size: Option<i64>,
    cx: &Context,
) {
    let Some((bucket, key)) = place else { return };
    let request = cx.s3().head_object().bucket(bucket).key(key);
    let Ok(object) = cx.optional(cx.call(|| request.clone().send())).await else {
        return;
    };
    let deployed = deployed.parse::<jiff::Timestamp>().ok();
    let times = object.last_modified.zip(deployed);
    if times.is_some_and(|(written, deployed)| written.secs() > deployed.as_second())
        || size
            .zip(object.content_length)
            .is_some_and(|(old, new)| old != new)
    {
        cx.warn(
            format!("The zip at s3://{bucket}/{key} has changed, and will not be deployed"),
            "Lambda keeps its own copy. To deploy each new one, set s3_object_version to the object's \
             version_id, or source_code_hash to a hash of the zip.",
        );
    }
}

/// The paths in a zip. Only its directory is read.
pub async fn file_names(filename: &str) -> Result<Vec<String>> {
    let list = |file: File, name: &str| {
        let archive = zip::ZipArchive::new(BufReader::new(file));
        let archive = archive.map_err(|cause| unreadable(name, &cause.into()))?;
        Ok(archive.file_names().map(str::to_owned).collect())
    };
    on_file(filename, list).await
}

/// In base64, as Lambda and `filebase64sha256` give it.
pub async fn sha256(filename: &str) -> Result<String> {
    let hash = |mut file: File, name: &str| {
        let (mut hash, mut chunk) = (digest::Context::new(&digest::SHA256), vec![0; 1 << 16]);
        loop {
            match file
                .read(&mut chunk)
                .map_err(|cause| unreadable(name, &cause))?
            {
                0 => return Ok(STANDARD.encode(hash.finish())),
                length => hash.update(&chunk[..length]),
            }
        }
    };
    on_file(filename, hash).await
}

async fn on_file<T: Send + 'static>(
    filename: &str,
    work: fn(File, &str) -> Result<T>,
) -> Result<T> {
    let name = filename.to_owned();
    let task = tokio::task::spawn_blocking(move || {
        let file = File::open(spelling::path(&name)).map_err(|cause| unreadable(&name, &cause))?;
        work(file, &name)
    });
    task.await
        .unwrap_or_else(|failed| std::panic::resume_unwind(failed.into_panic()))
}

/// Gives its size. Only the zip's directory is read.
fn inspect(file: File, name: &str) -> Result<u64> {
    let found = file.metadata().map_err(|cause| unreadable(name, &cause))?;
    if found.is_dir() {
        let detail = format!(
            "{name} is a folder. Zip what is in it, with the archive_file data source for one."
        );
        return Err(Error::new("Not a zip", detail));
    }
    if found.len() > LARGEST_ZIP {
        let detail = format!(
            "{name} has {} bytes, and Lambda takes {LARGEST_ZIP} in a direct upload. \
             Put it in S3, and set s3_bucket and s3_key instead.",
            found.len()
        );
        return Err(Error::new("The zip is too big", detail));
    }
    let corrupt = |cause| {
        Error::new(
            "The zip is corrupt",
            format!("Cannot open {name}: {cause}. Build it again."),
        )
    };
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(corrupt)?;
    if archive.is_empty() {
        return Err(Error::new(
            "The zip is empty",
            format!("{name} holds no file. Build it again."),
        ));
    }
    let sizes =
        (0..archive.len()).map(|index| Ok(archive.by_index_raw(index).map_err(corrupt)?.size()));
    let unpacked = sizes
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .fold(0, u64::saturating_add);
    if unpacked >= LARGEST_UNPACKED {
        let detail = format!(
            "{name} unpacks to {unpacked} bytes, and Lambda allows less than {LARGEST_UNPACKED}. \
             Make it smaller, or deploy a container image."
        );
        return Err(Error::new("The zip is too big", detail));
    }
    Ok(found.len())
}

fn unreadable(name: &str, cause: &io::Error) -> Error {
    let detail = format!(
        "Cannot read {name}: {cause}. Build the zip first, or correct filename. \
         A relative path starts in the folder where Terraform runs."
    );
    Error::new("Cannot read the zip", detail)
}
