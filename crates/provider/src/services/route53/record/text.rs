//! The values of TXT and SPF records, which are quoted strings in Route 53 and lack the outer quotes here.

const LONGEST_STRING: usize = 255;
const LONGEST_VALUE: usize = 4000;

pub fn quoted(kind: &str, value: &str) -> String {
    match is_text(kind) {
        true => format!("\"{value}\""),
        false => value.to_owned(),
    }
}

pub fn unquoted(kind: &str, value: &str) -> String {
    let inner = value.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inner.filter(|_| is_text(kind)).unwrap_or(value).to_owned()
}

/// Why Route 53 would refuse the value for its length.
pub fn check(kind: &str, value: &str) -> Result<(), String> {
    let (whole, string) = (quoted(kind, value).chars().count(), longest_string(value));
    if whole > LONGEST_VALUE {
        return Err(format!(
            "A value has {whole} characters, and Route 53 takes {LONGEST_VALUE}. Shorten it."
        ));
    }
    if is_text(kind) && string > LONGEST_STRING {
        return Err(format!(
            "A string in a {kind} record holds at most {LONGEST_STRING} bytes, and one has {string}. Split it \
             with \\\"\\\", which readers join again: join(\"\\\"\\\"\", regexall(\".{{1,255}}\", TEXT))"
        ));
    }
    Ok(())
}

fn is_text(kind: &str) -> bool {
    ["TXT", "SPF"].contains(&kind)
}

/// In bytes, of which an escape is one.
fn longest_string(value: &str) -> usize {
    let (mut rest, mut length, mut longest) = (value.as_bytes(), 0, 0);
    loop {
        (rest, length) = match rest {
            [] => return longest,
            [b'"', rest @ ..] => (rest, 0),
            [b'\\', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', rest @ ..]
            | [b'\\', _, rest @ ..]
            | [_, rest @ ..] => (rest, length + 1),
        };
        longest = longest.max(length);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_string_past_the_limit_is_refused() {
        let full = "a".repeat(255);
        for (value, is_taken) in [
            (full.clone(), true),
            (format!("{full}a"), false),
            (format!("{full}\"\"{full}\" \"a"), true),
            (format!("{full}\\\"a"), false),
            ("\\052".repeat(255), true),
            ("é".repeat(128), false),
            ([full.as_str(); 16].join("\"\""), false),
        ] {
            assert_eq!(super::check("TXT", &value).is_ok(), is_taken, "{value}");
        }
    }
}
