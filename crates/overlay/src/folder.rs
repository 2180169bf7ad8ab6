//! The temporary folder of one CLI command under the overlay:
//!
//! ```text
//! awsedge-overlay-*/cli.tfrc                        the user's CLI configuration, with the override
//! awsedge-overlay-*/HOST/terraform-provider-aws     our plugin, for HOST/hashicorp/aws
//! awsedge-overlay-*/HOST/*                          notes that the plugin's processes leave each other
//! ```

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// What the CLI expects the program of `hashicorp/aws` to be called, up to its version.
pub const PROGRAM: &str = "terraform-provider-aws";

/// Where our plugin stands in for one registry's `hashicorp/aws`.
#[derive(Clone)]
pub struct Post {
    pub host: String,
    pub folder: PathBuf,
}

impl Post {
    pub fn create(root: &TempDir, host: &str, plugin: &Path) -> io::Result<Self> {
        let folder = root.path().join(host);
        fs::create_dir(&folder)?;
        link(plugin, &folder.join(format!("{PROGRAM}{EXE_SUFFIX}")))?;
        Ok(Self {
            host: host.to_owned(),
            folder,
        })
    }

    /// The post that this process was started from, if any.
    pub fn of_this_process() -> Option<Self> {
        let program = PathBuf::from(std::env::args_os().next()?);
        let folder = program.parent()?;
        let ours = program.file_stem()? == PROGRAM && is_named(folder.parent()?, OVERLAY_PREFIX);
        let host = folder.file_name()?.to_str()?;
        ours.then(|| Self {
            host: host.to_owned(),
            folder: folder.to_owned(),
        })
    }

    /// True for the first process of the command that asks about `topic`.
    pub fn is_first_to_mention(&self, topic: &str) -> bool {
        let note = fs::File::create_new(self.folder.join(format!("mentioned-{topic}")));
        !note.is_err_and(|error| error.kind() == io::ErrorKind::AlreadyExists)
    }
}

pub const OVERLAY_PREFIX: &str = "awsedge-overlay-";
pub const SHIMS_PREFIX: &str = "awsedge-shims-";

/// A temporary folder that only this user can enter.
pub fn private(prefix: &str) -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(prefix).tempdir()
}

pub fn is_named(folder: &Path, prefix: &str) -> bool {
    let name = folder.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name.starts_with(prefix))
}

#[cfg(unix)]
pub fn link(program: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(program, name)
}

/// On Windows a symbolic link takes a privilege, and a hard link cannot be removed while the program runs.
#[cfg(not(unix))]
pub fn link(program: &Path, name: &Path) -> io::Result<()> {
    fs::copy(program, name).map(drop)
}
