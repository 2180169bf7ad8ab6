//! Link options for the plugin. Terraform hashes it at each command, and starts it three times.

use std::env;
use std::path::Path;

const PLUGIN: &str = "terraform-provider-awsedge";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    // Options that the user chose may mean another linker, or a static build.
    let is_stock =
        variable("CARGO_ENCODED_RUSTFLAGS").is_empty() && variable("RUSTC_LINKER").is_empty();
    let target = variable("TARGET");
    if !is_stock || !target.ends_with("-linux-gnu") {
        return;
    }
    // At a fixed address, as Go links the official provider, no start has to relocate the SDK's tables.
    println!("cargo::rustc-link-arg-bin={PLUGIN}=-no-pie");
    // The SDK repeats much code from one operation to the next. Only the toolchain's own lld is sure to fold it.
    let rustc = variable("RUSTC");
    let sysroot = std::process::Command::new(rustc)
        .args(["--print", "sysroot"])
        .output();
    let has_lld = sysroot.is_ok_and(|printed| {
        let sysroot = String::from_utf8_lossy(&printed.stdout);
        Path::new(sysroot.trim())
            .join(format!("lib/rustlib/{target}/bin/gcc-ld"))
            .is_dir()
    });
    if target.starts_with("x86_64") && has_lld {
        println!("cargo::rustc-link-arg-bin={PLUGIN}=-Wl,--icf=all");
    }
}
