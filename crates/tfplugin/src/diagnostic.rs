//! Errors and warnings for the user.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::proto;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub summary: String,
    pub detail: String,
    pub path: Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A place in a configuration.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path(Vec<Step>);

/// Collects the diagnostics of one call. Clones share them.
#[derive(Clone, Default)]
pub struct Report(Arc<Mutex<Vec<Diagnostic>>>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Step {
    Attribute(&'static str),
    Index(usize),
    /// Of a set, which the protocol cannot point into.
    Member,
}

impl Diagnostic {
    pub fn error(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            summary: summary.into(),
            detail: detail.into(),
            path: Path::default(),
        }
    }

    pub fn warning(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(summary, detail)
        }
    }

    pub fn at(mut self, path: impl Into<Path>) -> Self {
        self.path = path.into();
        self
    }

    fn describe(self) -> proto::Diagnostic {
        let severity = match self.severity {
            Severity::Error => proto::Severity::Error,
            Severity::Warning => proto::Severity::Warning,
        };
        proto::Diagnostic {
            severity: severity as i32,
            attribute: (!self.path.0.is_empty()).then(|| self.path.describe()),
            summary: self.summary,
            detail: self.detail,
        }
    }
}

impl Path {
    pub fn attribute(&self, name: &'static str) -> Self {
        self.then(Step::Attribute(name))
    }

    pub(crate) fn index(&self, index: usize) -> Self {
        self.then(Step::Index(index))
    }

    pub(crate) fn member(&self) -> Self {
        self.then(Step::Member)
    }

    /// The innermost attribute.
    pub(crate) fn name(&self) -> &'static str {
        let name = self.0.iter().rev().find_map(|step| match step {
            Step::Attribute(name) => Some(*name),
            _ => None,
        });
        name.unwrap_or("value")
    }

    pub(crate) fn describe(&self) -> proto::AttributePath {
        let selectors = self.0.iter().map_while(|step| match step {
            Step::Attribute(name) => Some(proto::Selector::AttributeName((*name).to_owned())),
            Step::Index(index) => Some(proto::Selector::ElementKeyInt(*index as i64)),
            Step::Member => None,
        });
        let step = |selector| proto::AttributePathStep {
            selector: Some(selector),
        };
        proto::AttributePath {
            steps: selectors.map(step).collect(),
        }
    }

    fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

impl From<&Path> for Path {
    fn from(path: &Path) -> Self {
        path.clone()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Attribute(name) if position == 0 => write!(out, "{name}")?,
                Step::Attribute(name) => write!(out, ".{name}")?,
                Step::Index(index) => write!(out, "[{index}]")?,
                Step::Member => {}
            }
        }
        Ok(())
    }
}

impl Report {
    /// Adds a diagnostic, unless it is already there.
    pub fn add(&self, diagnostic: Diagnostic) {
        let mut all = self.all();
        if !all.contains(&diagnostic) {
            all.push(diagnostic);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.all().iter().any(|one| one.severity == Severity::Error)
    }

    pub fn take(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.all())
    }

    pub(crate) fn describe(&self) -> Vec<proto::Diagnostic> {
        self.take().into_iter().map(Diagnostic::describe).collect()
    }

    fn all(&self) -> MutexGuard<'_, Vec<Diagnostic>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
