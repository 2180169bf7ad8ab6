//! Why something failed, and what the user can do about it.

use std::fmt::{self, Display};

use tfplugin::{Diagnostic, Path};

use crate::failure::{Failure, Reach};
use crate::service::Meaning;

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error(Box<Parts>);

/// Turns an error that may be expected into `None`.
pub trait Found<T> {
    /// For a call that the work can do without. See [`Error::is_unavailable`].
    fn permitted(self) -> Result<Option<T>>;

    /// For "no such object".
    fn found(self) -> Result<Option<T>>;

    /// For a read's own call that is not its first: "not found" means that the object is gone.
    fn or_gone(self) -> Result<T>;
}

#[derive(Clone, Debug)]
struct Parts {
    cause: Cause,
    summary: String,
    /// Paragraphs of our own, which quote no secret.
    detail: Vec<String>,
    path: Path,
}

#[derive(Clone, Debug)]
enum Cause {
    Call(Failure),
    Gone,
    Stale,
    Timeout,
    Stopped,
    Other,
}

impl Error {
    /// `detail` names the cause and the next step.
    pub fn new(summary: impl Into<String>, detail: impl Into<String>) -> Self {
        Self::because(Cause::Other, summary.into()).advise(detail)
    }

    /// The object does not exist, though AWS did not say so with an error.
    pub fn gone(what: impl Display) -> Self {
        Self::because(Cause::Gone, "Not found".into()).advise(format!("AWS has no {what}."))
    }

    /// A read showed that the ETag for a write is out of date.
    pub fn stale() -> Self {
        Self::because(Cause::Stale, "Changed by someone else".into())
            .advise("Run the command again.")
    }

    /// A create met an object that is not ours to take.
    pub fn taken(what: impl Display, import_id: impl Display) -> Self {
        let detail = format!(
            "AWS already has {what}. To manage it here, import it with the id \"{import_id}\". \
             Otherwise choose another name."
        );
        Self::new("It already exists", detail)
    }

    pub fn bad_import_id(id: &str, expected: &str) -> Self {
        Self::new(
            "Malformed import id",
            format!("Cannot read {id:?}. Write the id as {expected}."),
        )
    }

    /// AWS left out something that its API promises.
    pub fn incomplete(what: &str) -> Self {
        let detail =
            format!("The reply lacks {what}. Check the endpoint, then run the command again.");
        Self::new("Incomplete reply from AWS", detail)
    }

    pub fn timeout(detail: String) -> Self {
        Self::because(Cause::Timeout, "Timed out".into()).advise(detail)
    }

    pub fn stopped(detail: String) -> Self {
        Self::because(Cause::Stopped, "Interrupted".into()).advise(detail)
    }

    /// Adds a paragraph.
    pub fn advise(mut self, advice: impl Into<String>) -> Self {
        self.0.detail.push(advice.into());
        self
    }

    pub fn at(mut self, path: impl Into<Path>) -> Self {
        self.0.path = path.into();
        self
    }

    /// Whether AWS answered with this error code.
    pub fn is(&self, code: &str) -> bool {
        self.failure().is_some_and(|failure| failure.code == code)
    }

    /// Whether AWS answered with this code, and a message that holds `text`.
    pub fn says(&self, code: &str, text: &str) -> bool {
        self.failure()
            .is_some_and(|failure| failure.says(code, text))
    }

    /// Only AWS's own word counts: a bare 404 may come from a proxy.
    pub fn is_not_found(&self) -> bool {
        match &self.0.cause {
            Cause::Call(failure) => {
                failure.code.starts_with("NoSuch") || failure.code.contains("NotFound")
            }
            cause => matches!(cause, Cause::Gone),
        }
    }

    /// Whether the call was denied, or was optional and got no verdict.
    pub fn is_unavailable(&self) -> bool {
        self.failure().is_some_and(|failure| {
            let is_unanswered = failure.reach != Reach::Answered || failure.is_trouble();
            failure.is_denied() || (failure.is_optional && is_unanswered)
        })
    }

    pub fn is_denied(&self) -> bool {
        self.failure().is_some_and(Failure::is_denied)
    }

    /// Whether the object itself is not there. A later call of the same step may miss something else.
    pub fn is_gone(&self) -> bool {
        self.is_not_found() && !self.failure().is_some_and(|failure| failure.is_secondary)
    }

    /// Whether an ETag or a revision id was out of date.
    pub fn is_stale(&self) -> bool {
        matches!(self.0.cause, Cause::Stale) || self.means(Meaning::Stale)
    }

    /// Whether AWS refused a delete because something still uses the object.
    pub fn is_in_use(&self) -> bool {
        self.means(Meaning::InUse)
    }

    /// Whether the same call may well succeed, as after a throttle or a lost reply.
    pub fn is_transient(&self) -> bool {
        self.failure().is_some_and(Failure::is_trouble)
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self.0.cause, Cause::Timeout)
    }

    pub fn is_stop(&self) -> bool {
        matches!(self.0.cause, Cause::Stopped)
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.0.cause {
            Cause::Call(failure) => Some(failure),
            _ => None,
        }
    }

    /// The error for the user, without any of `secrets`.
    pub fn diagnostic(&self, secrets: &[String]) -> Diagnostic {
        let cause = self.failure().map(|failure| failure.explain(secrets));
        let paragraphs: Vec<_> = cause
            .into_iter()
            .chain(self.0.detail.iter().cloned())
            .collect();
        Diagnostic::error(&self.0.summary, paragraphs.join("\n\n")).at(&self.0.path)
    }

    fn means(&self, meaning: Meaning) -> bool {
        self.failure().and_then(Failure::meaning) == Some(meaning)
    }

    fn because(cause: Cause, summary: String) -> Self {
        Self(Box::new(Parts {
            cause,
            summary,
            detail: Vec::new(),
            path: Path::default(),
        }))
    }
}

impl<T> Found<T> for Result<T> {
    fn or_gone(mut self) -> Self {
        if let Err(Error(parts)) = &mut self
            && let Cause::Call(failure) = &mut parts.cause
        {
            failure.is_secondary = false;
        }
        self
    }

    fn permitted(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.is_unavailable() => Ok(None),
            other => other.map(Some),
        }
    }

    fn found(self) -> Result<Option<T>> {
        match self {
            Err(error) if error.is_not_found() => Ok(None),
            other => other.map(Some),
        }
    }
}

/// On one line. For calls that send no secret.
impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let diagnostic = self.diagnostic(&[]);
        write!(
            out,
            "{}: {}",
            diagnostic.summary,
            diagnostic.detail.replace("\n\n", " ")
        )
    }
}

impl std::error::Error for Error {}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let operation = failure.operation;
        let summary = match failure.reach {
            Reach::Unsent => format!("Cannot call {operation}"),
            Reach::Unreachable => format!("Cannot reach AWS for {operation}"),
            Reach::Lost | Reach::Answered => format!("{operation} failed"),
        };
        Self::because(Cause::Call(failure), summary)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::new(diagnostic.summary, diagnostic.detail).at(diagnostic.path)
    }
}

impl From<aws_smithy_types::error::operation::BuildError> for Error {
    fn from(error: aws_smithy_types::error::operation::BuildError) -> Self {
        Self::new(
            "Incomplete configuration",
            format!("{error}. Set that argument."),
        )
    }
}
