//! The spellings of domain names and of zones' ids.

/// In lower case, and without the last dot unless that is all.
pub fn plain(name: &str) -> String {
    let bare = name.strip_suffix('.').filter(|bare| !bare.is_empty());
    bare.unwrap_or(name).to_lowercase()
}

/// As Route 53 lists it, but for the last dot: all beyond `a-z0-9-_` is an octal escape.
pub fn stored(name: &str) -> String {
    let name = plain(name);
    let (mut rest, mut stored) = (name.as_bytes(), String::new());
    loop {
        let (byte, width) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), 4)
            }
            [byte, ..] => (byte, 1),
            [] => return stored,
        };
        match byte.to_ascii_lowercase() {
            b'.' if width == 1 => stored.push('.'),
            byte @ (b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_') => stored.push(byte.into()),
            byte => stored += &format!("\\{byte:03o}"),
        }
        rest = &rest[width..];
    }
}

/// A stored name for people, whose wildcard is a star.
pub fn shown(name: &str) -> String {
    let name = stored(name);
    (name.strip_prefix("\\052.")).map_or_else(|| name.clone(), |rest| format!("*.{rest}"))
}

/// The stored name of a record, which may be given with or without its zone's.
pub fn within(name: &str, zone: &str) -> String {
    match (stored(name), stored(zone)) {
        (name, zone) if name.is_empty() => zone,
        (name, zone) if is_within(&name, &zone) => name,
        (name, zone) => format!("{name}.{zone}"),
    }
}

/// Of two stored names.
pub fn is_within(name: &str, zone: &str) -> bool {
    let rest = name.strip_suffix(zone);
    zone == "." || rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Without the `/hostedzone/` or `/delegationset/` that replies put before it.
pub fn id(id: &str) -> String {
    id.rsplit('/').next().unwrap_or(id).to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_is_completed_and_spelt_as_route_53_lists_it() {
        for (given, stored) in [
            ("", "example.com"),
            ("Example.COM.", "example.com"),
            ("WWW", "www.example.com"),
            ("www.example.com.", "www.example.com"),
            ("myexample.com", "myexample.com.example.com"),
            ("*", r"\052.example.com"),
            (r"\052.\101@\056", r"\052.a\100\056.example.com"),
        ] {
            assert_eq!(super::within(given, "example.com."), stored);
        }
    }
}
