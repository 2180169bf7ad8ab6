//! Splits JavaScript into just enough tokens to tell code from strings, comments and regular expressions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    Literal,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
}

/// Never fails: what is malformed is left for the engine to report.
pub fn tokens(code: &str) -> Vec<Token<'_>> {
    let bytes = code.as_bytes();
    let mut tokens: Vec<Token> = Vec::new();
    // For each open brace, whether it began a substitution in a template.
    let mut braces = Vec::new();
    let mut start = 0;
    while let Some(rest) = code.get(start..).filter(|rest| !rest.is_empty()) {
        let first = bytes[start];
        let (class, length) = if first.is_ascii_whitespace() {
            (None, 1)
        } else if rest.starts_with(BYTE_ORDER_MARK) {
            (None, BYTE_ORDER_MARK.len_utf8())
        } else if rest.starts_with("//") {
            (None, rest.find('\n').unwrap_or(rest.len()))
        } else if let Some(comment) = rest.strip_prefix("/*") {
            (None, comment.find("*/").map_or(rest.len(), |end| end + 4))
        } else if first == b'`' || (first == b'}' && braces.pop() == Some(true)) {
            let length = delimited(rest, b'`');
            if rest.as_bytes()[..length].ends_with(b"${") {
                braces.push(true);
            }
            (Some(Class::Literal), length)
        } else if matches!(first, b'"' | b'\'') || (first == b'/' && awaits_value(tokens.last())) {
            (Some(Class::Literal), delimited(rest, first))
        } else if is_word(first) {
            let length = rest.bytes().take_while(|byte| is_word(*byte)).count();
            (Some(Class::Word), length)
        } else {
            if first == b'{' {
                braces.push(false);
            }
            let long = ["...", "=>", "?.", "++", "--"];
            let long = long.iter().find(|text| rest.starts_with(**text));
            (Some(Class::Punctuation), long.map_or(1, |text| text.len()))
        };
        if let (Some(class), Some(text)) = (class, rest.get(..length)) {
            tokens.push(Token { class, text, start });
        }
        start += length;
    }
    tokens
}

/// Whether an expression would begin after `previous`, rather than go on.
pub fn awaits_value(previous: Option<&Token>) -> bool {
    const KEYWORDS: &str = "return typeof case in of void delete throw new else do await instanceof if while for switch catch";
    previous.is_none_or(|token| match token.class {
        Class::Word => KEYWORDS.split(' ').any(|keyword| keyword == token.text),
        Class::Literal => token.text.ends_with("${"),
        Class::Punctuation => !matches!(token.text, ")" | "]" | "++" | "--"),
    })
}

const BYTE_ORDER_MARK: char = '\u{feff}';

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of the string, regular expression or piece of a template that `text` begins with.
fn delimited(text: &str, end: u8) -> usize {
    let bytes = text.as_bytes();
    let mut in_class = false;
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 1,
            b'[' | b']' if end == b'/' => in_class = byte == b'[',
            b'$' if end == b'`' && bytes.get(at + 1) == Some(&b'{') => return at + 2,
            b'\n' if end != b'`' => return at,
            _ if byte == end && !in_class => return at + 1,
            _ => {}
        }
        at += 1;
    }
    bytes.len()
}
