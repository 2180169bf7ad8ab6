//! Values to and from bytes, guided by their type.

mod json;
mod msgpack;
#[cfg(test)]
mod tests;

/// A value that does not fit its type. It never quotes the value, which may be secret.
#[derive(Debug, thiserror::Error)]
#[error("expected {expected}{}", self.place())]
pub struct CodecError {
    expected: &'static str,
    innermost_first: Vec<&'static str>,
}

impl CodecError {
    fn expected(expected: &'static str) -> Self {
        Self {
            expected,
            innermost_first: Vec::new(),
        }
    }

    fn within(mut self, attribute: &'static str) -> Self {
        self.innermost_first.push(attribute);
        self
    }

    fn place(&self) -> String {
        let names: Vec<_> = self.innermost_first.iter().rev().copied().collect();
        if names.is_empty() {
            return String::new();
        }
        format!(" at {}", names.join("."))
    }
}
