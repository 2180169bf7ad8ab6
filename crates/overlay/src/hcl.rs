//! The first version of HCL, in which CLI configuration is written. Lock files fit it too.
//!
//! The published parsers read the second version, which refuses the quoted keys of `dev_overrides`.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde_json::Value as Json;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body(pub Vec<Item>);

/// `key = value`, or `key "label" { ... }`. Keys and literals keep their spelling.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    keys: Vec<String>,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Literal(String),
    List(Vec<Value>),
    Object(Body),
}

impl Body {
    /// Reads either syntax. Errors give a line and never its text, which may be a token.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(anyhow::Error::from);
        let body = bytes.and_then(|bytes| Self::parse(&String::from_utf8_lossy(&bytes)));
        body.with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        if text.trim_start().starts_with('{') {
            return Ok(Self::from_json(&serde_json::from_str(text)?));
        }
        let mut parser = Parser { rest: text };
        let body = parser.body(0).filter(|_| parser.rest.is_empty());
        body.ok_or_else(|| {
            let line = text[..text.len() - parser.rest.len()].split('\n').count();
            anyhow!("correct the syntax error on line {line}")
        })
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Item> {
        self.0.iter().filter(move |item| item.is(name))
    }

    fn from_json(object: &serde_json::Map<String, Json>) -> Self {
        let items = object.iter().flat_map(|(key, value)| {
            let values = match value {
                Json::Null => &[],
                Json::Array(blocks) if blocks.first().is_some_and(Json::is_object) => &blocks[..],
                other => std::slice::from_ref(other),
            };
            values.iter().map(|value| Item::new(key, value.into()))
        });
        Self(items.collect())
    }
}

impl Item {
    pub fn new(name: &str, value: Value) -> Self {
        Self {
            keys: vec![quote(name)],
            value,
        }
    }

    pub fn is(&self, name: &str) -> bool {
        self.keys.first().is_some_and(|key| unquote(key) == name)
    }

    pub fn label(&self) -> Option<String> {
        self.keys.get(1).map(|key| unquote(key))
    }

    /// The items called `name` inside this block.
    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Item> {
        let body = match &self.value {
            Value::Object(body) => Some(body),
            _ => None,
        };
        body.into_iter().flat_map(move |body| body.all(name))
    }

    /// The text of the attribute `name` inside this block, or of each element if it is a list.
    pub fn texts(&self, name: &str) -> Vec<String> {
        let values = self.all(name).flat_map(|item| match &item.value {
            Value::List(elements) => &elements[..],
            other => std::slice::from_ref(other),
        });
        let texts = values.filter_map(|value| match value {
            Value::Literal(literal) => Some(unquote(literal)),
            _ => None,
        });
        texts.collect()
    }
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Literal(quote(text))
    }
}

impl From<&Json> for Value {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::text(""),
            Json::String(text) => Self::text(text),
            Json::Array(elements) => Self::List(elements.iter().map(Self::from).collect()),
            Json::Object(object) => Self::Object(Body::from_json(object)),
            Json::Bool(_) | Json::Number(_) => Self::Literal(json.to_string()),
        }
    }
}

impl fmt::Display for Body {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|Item { keys, value }| {
            let sign = if matches!(value, Value::Object(_)) {
                ""
            } else {
                "= "
            };
            writeln!(out, "{} {sign}{value}", keys.join(" "))
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Literal(literal) => out.write_str(literal),
            Self::Object(body) => write!(out, "{{\n{body}}}"),
            Self::List(elements) => {
                let elements: Vec<_> = elements.iter().map(Self::to_string).collect();
                write!(out, "[{}]", elements.join(", "))
            }
        }
    }
}

/// Within `${`, HCL would read quotes and backslashes differently.
fn quote(text: &str) -> String {
    Json::from(text).to_string().replace("${", "\\u0024{")
}

fn unquote(spelling: &str) -> String {
    serde_json::from_str(spelling).unwrap_or_else(|_| spelling.trim_matches('"').to_owned())
}

/// Each step gives `None` at a syntax error, and leaves `rest` there.
struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    const DEEPEST: usize = 32;

    fn body(&mut self, depth: usize) -> Option<Body> {
        let mut items = Vec::new();
        loop {
            self.skip_blanks();
            if self.rest.is_empty() || self.rest.starts_with('}') {
                return Some(Body(items));
            }
            let mut keys = vec![self.word()?];
            while !self.rest.starts_with(['=', '{']) {
                keys.push(self.word()?);
            }
            if keys.len() == 1 {
                self.eat('=');
            }
            let value = self.value(depth)?;
            items.push(Item { keys, value });
            self.eat(',');
        }
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > Self::DEEPEST {
            return None;
        }
        if self.eat('{') {
            let body = self.body(depth + 1)?;
            return self.eat('}').then_some(Value::Object(body));
        }
        if self.eat('[') {
            let mut elements = Vec::new();
            while !self.eat(']') {
                elements.push(self.value(depth + 1)?);
                if !self.eat(',') && !self.rest.starts_with(']') {
                    return None;
                }
            }
            return Some(Value::List(elements));
        }
        if self.rest.starts_with("<<") {
            return self.heredoc().map(Value::Literal);
        }
        let starts_literal = |first: char| first.is_ascii_digit() || "\"-.".contains(first);
        let known = self.rest.starts_with(starts_literal)
            || ["true", "false"]
                .iter()
                .any(|word| self.rest.starts_with(word));
        known.then(|| self.word().map(Value::Literal))?
    }

    /// A name, a number or a string.
    fn word(&mut self) -> Option<String> {
        let length = if self.rest.starts_with('"') {
            self.string_length()?
        } else {
            let ends = |next: char| !next.is_alphanumeric() && !"_-.+".contains(next);
            self.rest.find(ends).unwrap_or(self.rest.len())
        };
        let word = (length > 0).then(|| self.take(length));
        self.skip_blanks();
        word
    }

    fn string_length(&self) -> Option<usize> {
        let mut braces = 0_usize;
        let mut characters = self.rest.char_indices().skip(1);
        loop {
            match characters.next()? {
                (at, '"') if braces == 0 => return Some(at + 1),
                (_, '\n') if braces == 0 => return None,
                (_, '\\') => {
                    let known =
                        |(_, next): &(usize, char)| "abfnrtv\\\"01234567xuU".contains(*next);
                    characters.next().filter(known)?;
                }
                (at, '{') if braces > 0 || self.rest[..at].ends_with('$') => braces += 1,
                (_, '}') => braces = braces.saturating_sub(1),
                _ => {}
            }
        }
    }

    fn heredoc(&mut self) -> Option<String> {
        let mut lines = self.rest.split_inclusive('\n');
        let opening = lines.next()?;
        let marker = opening.trim_start_matches(['<', '-']).trim();
        let mut length = opening.len();
        loop {
            let line = lines.next()?;
            length += line.len();
            if line.trim() == marker {
                return Some(self.take(length));
            }
        }
    }

    fn eat(&mut self, sign: char) -> bool {
        self.skip_blanks();
        let rest = self.rest.strip_prefix(sign);
        self.rest = rest.unwrap_or(self.rest);
        self.skip_blanks();
        rest.is_some()
    }

    fn take(&mut self, length: usize) -> String {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken.to_owned()
    }

    fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            let comment = self.rest.strip_prefix("/*");
            if let Some((_, rest)) = comment.and_then(|comment| comment.split_once("*/")) {
                self.rest = rest;
            } else if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
            } else {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = r#"# provider_installation {
plugin_cache_dir = "${HOME}/a \"b\" // c" // why
credentials "app.example.com" { token = "x}#y", retries = -1.5 }
/* } */ host "h" { services = { "modules.v1" = <<-END
  "}
  END
} }
credentials_helper "é" { args = ["a", /* none */ "b",] }
disable_checkpoint = true"#;

    #[test]
    fn what_is_written_reads_back_the_same() {
        for text in [
            SAMPLE,
            &SAMPLE.replace('\n', "\r\n"),
            &format!("\u{feff}{SAMPLE}"),
        ] {
            let body = Body::parse(text).unwrap();
            assert_eq!(body.0.len(), 5);
            let credentials = body.all("credentials").next().unwrap();
            assert_eq!(credentials.label().unwrap(), "app.example.com");
            assert_eq!(credentials.texts("token"), ["x}#y"]);
            assert_eq!(Body::parse(&body.to_string()).unwrap(), body);
        }
    }

    #[test]
    fn json_becomes_blocks_and_its_text_stays_text() {
        let body = Body::parse(r#"{"a": [{"b": "${\"\n"}, {"b": [1, true]}], "c": null}"#).unwrap();
        let written = "\"a\" {\n\"b\" = \"\\u0024{\\\"\\n\"\n}\n\"a\" {\n\"b\" = [1, true]\n}\n";
        assert_eq!(body.to_string(), written);
        assert_eq!(body.0[0].texts("b"), ["${\"\n"]);
    }

    #[test]
    fn a_syntax_error_gives_its_line_and_not_its_text() {
        for fault in [
            "token = secret",
            "token = \"secret",
            "a \"secret\" = 1",
            "}",
            "a {",
            "a = [1 2]",
            r#"a = "C:\secret""#,
            "/* secret",
        ] {
            let error = Body::parse(&format!("a = 1\n{fault}")).unwrap_err();
            assert_eq!(
                error.to_string(),
                "correct the syntax error on line 2",
                "{fault}"
            );
        }
        assert!(Body::parse(&format!("a = {}", "[".repeat(100_000))).is_err());
    }

    #[test]
    fn damaged_text_is_refused_or_survives_a_round_trip() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let mut characters: Vec<char> = SAMPLE.chars().collect();
            for _ in 0..random.usize(1..4) {
                characters.remove(random.usize(..characters.len()));
            }
            if let Ok(body) = Body::parse(&String::from_iter(characters)) {
                assert_eq!(Body::parse(&body.to_string()).unwrap(), body);
            }
        }
    }
}
