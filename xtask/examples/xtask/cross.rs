//! Compiles for other platforms. zig is the C compiler and the linker, and the standard library is
//! built from source, since conda-forge lacks it for some of them.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use awsedge_rig::{repository, tools};

use crate::cargo::{self, Profile};

#[derive(Clone, Copy)]
pub struct Platform {
    /// As Terraform spells it.
    pub name: &'static str,
    target: &'static str,
    /// Whether CI type-checks it.
    is_checked: bool,
}

pub const PLATFORMS: [Platform; 5] = [
    Platform::new("darwin_amd64", "x86_64-apple-darwin", false),
    Platform::new("darwin_arm64", "aarch64-apple-darwin", true),
    Platform::new("linux_amd64", "x86_64-unknown-linux-gnu", false),
    Platform::new("linux_arm64", "aarch64-unknown-linux-gnu", true),
    Platform::new("windows_amd64", "x86_64-pc-windows-gnu", true),
];

/// `cargo xtask platforms`.
pub fn check() -> Result<()> {
    let mut check = zig_cargo("check")?;
    for platform in PLATFORMS.iter().filter(|platform| platform.is_checked) {
        check.args(["--target", platform.target]);
    }
    cargo::succeed(check.args(["--workspace", "--keep-going"]))
}

impl Platform {
    const fn new(name: &'static str, target: &'static str, is_checked: bool) -> Self {
        Self {
            name,
            target,
            is_checked,
        }
    }

    /// What this machine lacks to link for it.
    pub fn lack(self) -> Option<&'static str> {
        let has_sdk = cfg!(target_os = "macos") || env::var_os("SDKROOT").is_some();
        (self.name.starts_with("darwin") && !has_sdk)
            .then_some("it links Apple's frameworks, so it needs a Mac or the macOS SDK in SDKROOT")
    }

    /// Builds both programs, and returns their folder.
    pub fn build(self, profile: Profile) -> Result<PathBuf> {
        if self.name == tools::platform() {
            return cargo::build(profile);
        }
        let (name, folder) = profile.names();
        let mut build = zig_cargo("zigbuild")?;
        cargo::succeed(build.args(["--workspace", "--profile", name, "--target", self.target]))?;
        Ok(output().join(self.target).join(folder))
    }
}

fn zig_cargo(subcommand: &str) -> Result<Command> {
    let rust = tools::rust_with_source(concat!(env!("CARGO_PKG_RUST_VERSION"), ".0"))?;
    let python = tools::python_with(&repository().join("xtask/requirements.txt"))?;
    let mut command = cargo::in_workspace(&python.with_file_name("cargo-zigbuild"));
    command
        .args([subcommand, "--locked", "-Zbuild-std"])
        .env("PATH", tools::path_with(&python))
        .envs([("CARGO", "cargo"), ("RUSTC", "rustc")].map(|(name, it)| (name, rust.join(it))))
        // Under rustup these name its own compiler library, which has no source beside it.
        .env_remove("LD_LIBRARY_PATH")
        .env_remove("DYLD_FALLBACK_LIBRARY_PATH")
        .env("CARGO_TARGET_DIR", output())
        .env("XDG_CACHE_HOME", output().join("cache"))
        .env("RUSTC_BOOTSTRAP", "1")
        // The TLS library would otherwise need an assembler for Windows.
        .env("AWS_LC_SYS_PREBUILT_NASM", "1");
    Ok(command)
}

/// Apart from this machine's builds, which another compiler would make stale.
fn output() -> PathBuf {
    awsedge_rig::programs().with_file_name("cross")
}
