//! A domain name, as Route 53 stores it.

use std::fmt::{self, Display};

/// In lower case with a last dot, and with octal escapes for all but `a-z0-9-_`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(String);

impl Name {
    /// The name, or Route 53's word for what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        if text == "." {
            return Ok(Self(text.into()));
        }
        let (mut stored, mut length) = (String::new(), 1);
        for label in text.strip_suffix('.').unwrap_or(text).split('.') {
            let bytes = unescaped(label);
            match bytes.len() {
                0 => return Err("DomainLabelEmpty (Domain label is empty)"),
                64.. => return Err("DomainLabelTooLong (Domain label is too long)"),
                own => length += own + 1,
            }
            for byte in bytes.to_ascii_lowercase() {
                match byte {
                    b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => stored.push(byte.into()),
                    _ => stored += &format!("\\{byte:03o}"),
                }
            }
            stored.push('.');
        }
        match length {
            ..=255 => Ok(Self(stored)),
            _ => Err("DomainNameTooLong (Domain name is too long)"),
        }
    }

    /// Such as `com.example.www.`, by which listings are ordered.
    pub fn reversed(&self) -> String {
        let labels = self.0.rsplit('.').filter(|label| !label.is_empty());
        labels.flat_map(|label| [label, "."]).collect()
    }

    /// Whether this is `zone` or a name under it.
    pub fn is_within(&self, zone: &Self) -> bool {
        self.reversed().starts_with(&zone.reversed())
    }

    pub fn is_wildcard(&self) -> bool {
        self.0.starts_with("\\052.")
    }

    pub fn parent(&self) -> Option<Self> {
        let (_, rest) = self.0.split_once('.')?;
        (!rest.is_empty()).then(|| Self(rest.into()))
    }

    /// The wildcard that answers for the names under this one.
    pub fn wildcard(&self) -> Self {
        Self(format!("\\052.{self}"))
    }

    /// Without the last dot.
    pub fn bare(&self) -> &str {
        self.0.trim_end_matches('.')
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The bytes that a label or a TXT string stands for.
pub fn unescaped(text: &str) -> Vec<u8> {
    let (mut rest, mut bytes) = (text.as_bytes(), Vec::new());
    loop {
        let (byte, width) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), 4)
            }
            [b'\\', byte, ..] => (byte, 2),
            [byte, ..] => (byte, 1),
            [] => return bytes,
        };
        bytes.push(byte);
        rest = &rest[width..];
    }
}
