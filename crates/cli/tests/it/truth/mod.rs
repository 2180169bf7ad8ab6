//! Generated tests of the promise that state tells the truth.

mod audit;
mod fault_matrix;
mod model;
pub mod recovery;

/// A number from the environment, with which a run by hand goes wider than the suite does.
fn setting<T: std::str::FromStr>(name: &str, default: T) -> T {
    let Ok(text) = std::env::var(name) else {
        return default;
    };
    let parsed = text.parse().ok();
    parsed.unwrap_or_else(|| panic!("{name} is {text:?}, not a number"))
}
