//! The table behind `--set`. Each service declares its own rows, next to the code that reads them.

use std::collections::BTreeMap;

pub(crate) const RATE_LIMITS: Setting = Setting::flag(
    "rate_limits",
    "true",
    "Whether calls above AWS's rates are throttled.",
);
pub(crate) const ENFORCE_IAM: Setting = Setting::flag(
    "enforce_iam",
    "false",
    "Whether a call made as a role must be allowed by its policies.",
);
pub(crate) const READ_LAG: Setting = Setting::seconds(
    "read_lag",
    "0",
    "How long reads of Lambda, CloudFront and IAM may still show what preceded a write.",
);
pub(crate) const READ_LAG_PERCENT: Setting = Setting::count(
    "read_lag_percent",
    "100",
    "The share of reads within `read_lag` that are stale.",
);

/// The settings that belong to no one service.
pub(crate) const SHARED: &[&Setting] = &[&RATE_LIMITS, &ENFORCE_IAM, &READ_LAG, &READ_LAG_PERCENT];

/// Declares a constant for each setting, with its comment as its help, and `SETTINGS` with them all.
macro_rules! table {
    ($(#[doc = $help:literal] $name:ident = $kind:ident($key:literal, $values:expr);)*) => {
        use crate::settings::Setting;
        $(pub const $name: Setting = Setting::$kind($key, $values, $help.trim_ascii_start());)*
        pub const SETTINGS: &[&Setting] = &[$(&$name),*];
    };
}
pub(crate) use table;

/// One row of the table.
#[derive(Debug)]
pub struct Setting {
    pub key: &'static str,
    pub kind: Kind,
    pub default: &'static str,
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Simulated seconds.
    Seconds,
    /// A whole number.
    Count,
    /// Calls per simulated second.
    Rate,
    Flag,
    Choice(&'static [&'static str]),
}

/// The values in force: the defaults, but for what was set.
#[derive(Clone, Debug, Default)]
pub struct Settings(BTreeMap<&'static str, String>);

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("there is no setting {key:?}. The settings are: {}", keys())]
    Unknown { key: String },
    #[error("the setting {key} takes {expected}, not {value:?}")]
    Value {
        key: &'static str,
        expected: Kind,
        value: String,
    },
}

impl Settings {
    pub fn set(&mut self, key: &str, value: &str) -> Result<(), SettingError> {
        let setting = Self::table()
            .find(|setting| setting.key == key)
            .ok_or_else(|| SettingError::Unknown { key: key.into() })?;
        if !setting.kind.accepts(value) {
            return Err(SettingError::Value {
                key: setting.key,
                expected: setting.kind,
                value: value.into(),
            });
        }
        self.0.insert(setting.key, value.into());
        Ok(())
    }

    pub fn text(&self, setting: &Setting) -> &str {
        self.0
            .get(setting.key)
            .map_or(setting.default, String::as_str)
    }

    pub(crate) fn number(&self, setting: &Setting) -> f64 {
        self.text(setting).parse().unwrap_or_default()
    }

    pub(crate) fn count(&self, setting: &Setting) -> usize {
        self.text(setting).parse().unwrap_or_default()
    }

    pub(crate) fn flag(&self, setting: &Setting) -> bool {
        self.text(setting) == "true"
    }
}

type Text = &'static str;

impl Setting {
    pub(crate) const fn seconds(key: Text, default: Text, help: Text) -> Self {
        Self::new(key, Kind::Seconds, default, help)
    }

    pub(crate) const fn count(key: Text, default: Text, help: Text) -> Self {
        Self::new(key, Kind::Count, default, help)
    }

    pub(crate) const fn rate(key: Text, default: Text, help: Text) -> Self {
        Self::new(key, Kind::Rate, default, help)
    }

    pub(crate) const fn flag(key: Text, default: Text, help: Text) -> Self {
        Self::new(key, Kind::Flag, default, help)
    }

    /// The first choice is the default.
    pub(crate) const fn choice(key: Text, choices: &'static [Text], help: Text) -> Self {
        Self::new(key, Kind::Choice(choices), choices[0], help)
    }

    const fn new(key: Text, kind: Kind, default: Text, help: Text) -> Self {
        Self {
            key,
            kind,
            default,
            help,
        }
    }
}

impl Kind {
    fn accepts(self, value: &str) -> bool {
        match self {
            Self::Seconds => value.parse().is_ok_and(|n: f64| (0.0..=1e9).contains(&n)),
            Self::Rate => value.parse().is_ok_and(|n: f64| n > 0.0 && n <= 1e9),
            Self::Count => value.parse::<u32>().is_ok(),
            Self::Flag => matches!(value, "true" | "false"),
            Self::Choice(choices) => choices.contains(&value),
        }
    }
}

impl std::fmt::Display for Kind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Seconds => f.write_str("seconds"),
            Self::Rate => f.write_str("calls per second"),
            Self::Count => f.write_str("a whole number"),
            Self::Flag => f.write_str("true or false"),
            Self::Choice(choices) => f.write_str(&choices.join(" or ")),
        }
    }
}

fn keys() -> String {
    Settings::table()
        .map(|setting| setting.key)
        .collect::<Vec<_>>()
        .join(", ")
}
