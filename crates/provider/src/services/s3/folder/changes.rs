//! What a sync has to do, and how a plan says it.

use super::manifest::Manifest;
use super::source::Source;

const MOST_NAMED: usize = 5;

/// Names, in order.
#[derive(Default)]
pub struct Changes {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

impl Changes {
    pub fn between(manifest: &Manifest, source: &Source) -> Self {
        let mut changes = Self::default();
        for (name, file) in &source.files {
            match manifest.0.get(name) {
                Some(record) if record.is_intact() && record.digest == file.digest => {}
                Some(_) => changes.changed.push(name.clone()),
                None => changes.added.push(name.clone()),
            }
        }
        let gone = (manifest.0.keys()).filter(|name| !source.files.contains_key(*name));
        changes.removed.extend(gone.cloned());
        changes
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.changed.is_empty() && self.removed.is_empty()
    }

    pub fn names(&self) -> Vec<String> {
        [&self.added[..], &self.changed, &self.removed].concat()
    }

    /// It is numbered, since a plan hides an attribute that reads as it did before.
    pub fn summary(&self, earlier: &str) -> String {
        let number = (earlier.strip_prefix("sync "))
            .and_then(|rest| rest.split_once(':')?.0.parse::<u32>().ok());
        format!(
            "sync {}: {}, {}, {}",
            number.unwrap_or_default().saturating_add(1),
            counted(&self.added, "added"),
            counted(&self.changed, "changed"),
            counted(&self.removed, "removed"),
        )
    }
}

/// Such as `2 added (a.css, b.css)`.
pub fn counted(names: &[String], what: &str) -> String {
    match names.len() {
        0 => format!("0 {what}"),
        count @ ..=MOST_NAMED => format!("{count} {what} ({})", names.join(", ")),
        count => format!("{count} {what} ({}, …)", names[..MOST_NAMED].join(", ")),
    }
}
