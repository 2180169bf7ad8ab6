//! The syntax that CloudFront's runtimes refuse although QuickJS has it.

use super::Runtime;
use super::lexer::{self, Class, Token};

/// The code as a plain script, or the error that CloudFront gives for it.
pub fn accept(code: &str, runtime: Runtime) -> Result<String, String> {
    let tokens = lexer::tokens(code);
    let mut script = String::new();
    let mut copied = 0;
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let place = Place {
            tokens: &tokens,
            at,
        };
        if let Some((name, module)) = place.import().filter(|_| runtime == Runtime::V2) {
            script += &code[copied..token.start];
            script += &format!("var {} = require({})", name.text, module.text);
            copied = module.start + module.text.len();
        } else if let Some(reason) = place.refusal(runtime, &open) {
            let line = 1 + code[..token.start].matches('\n').count();
            return Err(format!("SyntaxError: {reason} in {line}"));
        }
        match token.text {
            "(" | "[" | "{" => open.push(place.bracket()),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
    }
    Ok(script + code.get(copied..).unwrap_or_default())
}

#[derive(Clone, Copy, PartialEq)]
enum Bracket {
    ForHead,
    Parameters,
    Arguments,
    Body,
    Other,
}

struct Place<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
}

impl<'a> Place<'a> {
    fn token(&self, offset: isize) -> Option<&'a Token<'a>> {
        self.tokens.get(self.at.checked_add_signed(offset)?)
    }

    fn text(&self, offset: isize) -> &'a str {
        self.token(offset).map_or("", |token| token.text)
    }

    fn import(&self) -> Option<(&'a Token<'a>, &'a Token<'a>)> {
        let (name, module) = (self.token(1)?, self.token(3)?);
        let shaped = name.class == Class::Word && module.class == Class::Literal;
        (self.text(0) == "import" && self.text(2) == "from" && shaped).then_some((name, module))
    }

    fn refusal(&self, runtime: Runtime, open: &[Bracket]) -> Option<String> {
        let (before, text, after) = (self.text(-1), self.text(0), self.text(1));
        let is_key = matches!(before, "{" | ",") && after == ":";
        if before == "." || is_key {
            return None;
        }
        let inside = open.last().copied();
        let refused = match text {
            "class" | "yield" | "export" | "import" => true,
            "let" | "const" | "await" if runtime == Runtime::V1 => true,
            "async" if runtime == Runtime::V1 => after == "function" || self.precedes_arrow(),
            "await" => {
                let mut around = open.iter().rev().take_while(|b| **b != Bracket::Body);
                let in_call = around.any(|bracket| *bracket == Bracket::Arguments);
                return in_call.then(|| "await in arguments not supported".into());
            }
            "of" => {
                let declares = matches!(before, "var" | "let" | "const");
                inside == Some(Bracket::ForHead) && !declares && !self.begins_value()
            }
            "*" => before == "function",
            "..." => inside != Some(Bracket::Parameters),
            "?." => !after.starts_with(|first: char| first.is_ascii_digit()),
            "{" | "[" => {
                matches!(before, "var" | "let" | "const")
                    || (inside == Some(Bracket::Parameters) && matches!(before, "(" | ","))
            }
            _ => false,
        };
        refused.then(|| format!("Token \"{text}\" not supported in this version"))
    }

    fn begins_value(&self) -> bool {
        lexer::awaits_value(self.token(-1))
    }

    fn precedes_arrow(&self) -> bool {
        let next = Place {
            tokens: self.tokens,
            at: self.at + 1,
        };
        self.text(2) == "=>" || (self.text(1) == "(" && next.after_closing() == "=>")
    }

    fn bracket(&self) -> Bracket {
        match (self.text(-1), self.text(0)) {
            (")" | "=>", "{") => Bracket::Body,
            ("for", "(") => Bracket::ForHead,
            ("function", "(") => Bracket::Parameters,
            (_, "(") if self.text(-2) == "function" || self.after_closing() == "=>" => {
                Bracket::Parameters
            }
            (_, "(") if self.begins_value() => Bracket::Other,
            // A method in an object.
            (_, "(") if matches!(self.text(-2), "{" | ",") && self.after_closing() == "{" => {
                Bracket::Parameters
            }
            (_, "(") => Bracket::Arguments,
            _ => Bracket::Other,
        }
    }

    /// The token that follows the parenthesis which closes this one.
    fn after_closing(&self) -> &'a str {
        let mut depth = 0;
        let mut rest = self.tokens[self.at..].iter();
        let closed = rest.any(|token| {
            depth += i32::from(token.text == "(") - i32::from(token.text == ")");
            depth == 0
        });
        rest.next().filter(|_| closed).map_or("", |next| next.text)
    }
}
