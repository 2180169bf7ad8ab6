//! This machine, in the words of provider packages.

use std::env::consts::{ARCH, OS};

/// Such as `linux_amd64`.
pub fn name() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{os}_{arch}")
}
