//! What one of AWS's services declares about itself: its names, its rate limits, and what its errors mean.

use std::time::Duration;

#[derive(Debug)]
pub struct Service {
    /// Its SDK's crate, without `aws_sdk_`.
    pub sdk: &'static str,
    /// What its actions begin with in a policy.
    pub prefix: &'static str,
    pub endpoint: Endpoint,
    /// The calls a second that all its operations share.
    pub rate: f64,
    /// The operations that have a limit of their own.
    pub own_rates: &'static [(&'static str, f64)],
    /// The operations whose requests can be too large to arrive, side by side, before their signatures run out.
    pub uploads: &'static [&'static str],
    /// The first that matches counts.
    pub errors: &'static [Rule],
}

/// How a user points the service elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Endpoint {
    /// As `AWS_ENDPOINT_URL_<ID>` and a profile's `services` name it.
    pub id: &'static str,
    /// In the `endpoints` block.
    pub keys: &'static [&'static str],
    /// Variables that only Terraform ever knew.
    pub older_variables: &'static [&'static str],
}

/// An error of a service, and what it means.
#[derive(Debug)]
pub struct Rule {
    pattern: Pattern,
    pub meaning: Meaning,
}

#[derive(Debug)]
pub struct Pattern {
    code: &'static str,
    text: &'static str,
    operations: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// It passes by itself. Each rule has a budget of its own.
    Passing(Patience),
    /// An ETag or a revision id was out of date.
    Stale,
    /// A delete is refused for as long as something uses the object.
    InUse,
    /// Asking again cannot help, whatever the status says.
    Final,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Patience {
    Retries(u32),
    For(Duration),
    /// As long as a new role or policy takes to spread.
    Propagation,
    UntilTimeout,
}

/// An error code, or with a leading `*` every code that ends so.
pub const fn error(code: &'static str) -> Pattern {
    Pattern {
        code,
        text: "",
        operations: &[],
    }
}

impl Service {
    /// With the rate that suits a service which publishes none.
    pub const fn new(sdk: &'static str, id: &'static str, keys: &'static [&'static str]) -> Self {
        Self {
            sdk,
            prefix: sdk,
            endpoint: Endpoint {
                id,
                keys,
                older_variables: &[],
            },
            rate: 20.0,
            own_rates: &[],
            uploads: &[],
            errors: &[],
        }
    }

    pub const fn older_variables(mut self, variables: &'static [&'static str]) -> Self {
        self.endpoint.older_variables = variables;
        self
    }

    /// The name of the limit that an operation counts against, and its calls a second.
    pub fn limit(&self, operation: &str) -> (&'static str, f64) {
        let own = self.own_rates.iter().find(|(name, _)| *name == operation);
        own.copied().unwrap_or((self.sdk, self.rate))
    }

    /// The place in `errors` of the rule for this error.
    pub fn rule(&self, operation: &str, code: &str, message: &str) -> Option<usize> {
        self.errors.iter().position(|Rule { pattern, .. }| {
            let ending = pattern.code.strip_prefix('*');
            ending.map_or(code == pattern.code, |ending| code.ends_with(ending))
                && message.contains(pattern.text)
                && (pattern.operations.is_empty() || pattern.operations.contains(&operation))
        })
    }
}

impl Pattern {
    pub const fn saying(self, text: &'static str) -> Self {
        Self { text, ..self }
    }

    pub const fn of(self, operations: &'static [&'static str]) -> Self {
        Self { operations, ..self }
    }

    pub const fn means(self, meaning: Meaning) -> Rule {
        Rule {
            pattern: self,
            meaning,
        }
    }

    pub const fn passes(self, patience: Patience) -> Rule {
        self.means(Meaning::Passing(patience))
    }

    pub const fn passes_within(self, seconds: u64) -> Rule {
        self.passes(Patience::For(Duration::from_secs(seconds)))
    }
}
