//! Reading and writing XML safely.

const MAX_DEPTH: usize = 48;
const MAX_NODES: u32 = 500_000;
const MAX_ATTRIBUTES: usize = 32;

/// Parses a request body. The error says what is wrong with it.
pub fn parse(body: &[u8]) -> Result<roxmltree::Document<'_>, String> {
    let text = std::str::from_utf8(body).map_err(|_| "the document is not UTF-8")?;
    check_bounds(text)?;
    let options = roxmltree::ParsingOptions {
        nodes_limit: MAX_NODES,
        ..Default::default()
    };
    roxmltree::Document::parse_with_options(text, options).map_err(|error| error.to_string())
}

/// Makes `text` safe as the content of an element or attribute.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\r' => escaped.push_str("&#xD;"),
            '\t' | '\n' => escaped.push(character),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => escaped.push('\u{fffd}'),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// `<name>text</name>`
pub fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escape(text))
}

/// The parser recurses on depth and is quadratic in attributes, so both are bounded first.
fn check_bounds(mut text: &str) -> Result<(), String> {
    const OPAQUE: [(&str, &str); 3] = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
    let mut depth = 0usize;
    while let Some((_, tag)) = text.split_once('<') {
        let opaque = OPAQUE
            .iter()
            .find_map(|(open, close)| Some((tag.strip_prefix(open)?, *close)));
        if let Some((inside, close)) = opaque {
            text = inside.split_once(close).map_or("", |(_, rest)| rest);
            continue;
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = tag.bytes().position(|byte| {
            if quote == Some(byte) {
                quote = None;
            } else if quote.is_none() && matches!(byte, b'"' | b'\'') {
                quote = Some(byte);
                attributes += 1;
            }
            quote.is_none() && byte == b'>'
        });
        let Some(end) = end else { break };
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag[..end].ends_with('/') {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Err(format!("elements nest more than {MAX_DEPTH} deep"));
        }
        if attributes > MAX_ATTRIBUTES {
            return Err(format!(
                "an element has more than {MAX_ATTRIBUTES} attributes"
            ));
        }
        text = &tag[end..];
    }
    Ok(())
}
