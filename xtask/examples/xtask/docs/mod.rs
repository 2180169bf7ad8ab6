//! `cargo xtask docs`: the reference pages, in the layout of the provider registries.

mod block;
mod pages;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;
use awsedge_rig::{Cli, Cloud, OUR_SOURCE, repository};

use crate::cargo::{self, Profile};

pub fn run() -> Result<()> {
    cargo::build(Profile::Debug)?;
    let (docs, pages) = (repository().join("docs"), generate());
    for stale in on_disk()?.keys().filter(|name| !pages.contains_key(*name)) {
        fs::remove_file(docs.join(stale))?;
    }
    for (name, text) in &pages {
        let path = docs.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&docs))?;
        fs::write(path, text)?;
    }
    println!("Wrote {} pages in {}", pages.len(), docs.display());
    Ok(())
}

/// The text of each page, by its path within `docs/`.
type Pages = BTreeMap<String, String>;

fn generate() -> Pages {
    // Terraform prints the plugin's reply to `GetSchema`. OpenTofu leaves out actions and lists.
    let stack = Cloud::start().stack_with(Cli::terraform());
    let dump = stack.run(&["providers", "schema", "-json"]).ok().json();
    pages::all(&dump["provider_schemas"][OUR_SOURCE])
}

fn on_disk() -> Result<Pages> {
    let docs = repository().join("docs");
    let mut names = vec![pages::INDEX.to_owned()];
    for section in &pages::SECTIONS {
        for entry in fs::read_dir(docs.join(section.folder))
            .into_iter()
            .flatten()
        {
            names.push(format!(
                "{}/{}",
                section.folder,
                entry?.file_name().display()
            ));
        }
    }
    let present = names.into_iter().filter(|name| docs.join(name).exists());
    present
        .map(|name| Ok((name.clone(), fs::read_to_string(docs.join(name))?)))
        .collect()
}
