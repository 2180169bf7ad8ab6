//! What `awsedge status` and `awsedge logs` read. Nothing here writes to AWS.

mod distributions;
mod feed;
mod log_groups;
mod overview;
mod tail;

use engine::error::Error;

pub use feed::Line;
pub use overview::{Behavior, Certificate, Distribution, EdgeFunction, FunctionKind, Overview};
pub use tail::Tail;

/// Why a detail is missing, in few words.
fn reason(error: &Error) -> String {
    match error.failure() {
        Some(failure) if failure.is_denied() => format!("{} is denied", failure.operation),
        _ => error.to_string().trim_end_matches('.').to_owned(),
    }
}
