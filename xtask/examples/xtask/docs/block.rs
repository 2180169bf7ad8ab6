//! A block's arguments and attributes, and those of the blocks within it, as Markdown.

use serde_json::Value;

pub fn describe(block: &Value) -> String {
    let (arguments, attributes) = (arguments(block, ""), attributes(block));
    let mut nested = Vec::new();
    collect_nested(block, "", &mut nested);
    let section = |title: &str, body: &str| match body {
        "" => String::new(),
        _ => format!("\n## {title}\n\n{body}"),
    };
    section("Arguments", &arguments)
        + &section("Attributes", &attributes)
        + &section("Blocks", &nested.join("\n"))
}

pub fn item(names: &str, notes: &[&str], description: &str) -> String {
    let description = description.replace('\n', "\n  ");
    let line = format!("- {names} ({}) {description}", notes.join(", "));
    line.lines()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}

pub fn type_name(kind: &Value) -> String {
    match (kind.as_str(), text(&kind[0])) {
        (Some(scalar), _) => scalar.to_owned(),
        (_, "object") => {
            let fields: Vec<_> = entries(&kind[1])
                .map(|(name, kind)| format!("{name}: {}", type_name(kind)))
                .collect();
            format!("{{{}}}", fields.join(", "))
        }
        (_, collection) => format!("{collection} of {}", type_name(&kind[1])),
    }
}

pub fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default().trim()
}

/// The required ones first.
fn arguments(block: &Value, path: &str) -> String {
    let marked = |mark: &'static str| {
        entries(&block["attributes"]).filter(move |(_, attribute)| attribute[mark] == true)
    };
    let blocks = entries(&block["block_types"]).map(|(name, nested)| {
        let link = format!("[`{name}`](#{})", format!("{path}{name}").replace('.', ""));
        item(
            &link,
            &[&count(nested)],
            text(&nested["block"]["description"]),
        )
    });
    list(marked("required")) + &list(marked("optional")) + &blocks.collect::<String>()
}

fn attributes(block: &Value) -> String {
    let read_only = |(_, attribute): &(_, &Value)| {
        attribute["required"] != true && attribute["optional"] != true
    };
    list(entries(&block["attributes"]).filter(read_only))
}

/// Attributes that differ only in name, such as the hundreds in `endpoints`, share an item.
fn list<'a>(attributes: impl Iterator<Item = (&'a String, &'a Value)>) -> String {
    let mut groups: Vec<(Vec<String>, &Value)> = Vec::new();
    for (name, attribute) in attributes {
        let name = format!("`{name}`");
        match groups.iter_mut().find(|(_, first)| *first == attribute) {
            Some((names, _)) => names.push(name),
            None => groups.push((vec![name], attribute)),
        }
    }
    let items = groups.into_iter().map(|(names, attribute)| {
        let kind = type_name(&attribute["type"]);
        let marks = ["required", "sensitive", "write_only", "deprecated"];
        let marks = marks
            .into_iter()
            .filter(|mark| attribute[mark] == true)
            .map(|mark| mark.replace('_', "-"));
        let notes: Vec<_> = [kind].into_iter().chain(marks).collect();
        let notes: Vec<_> = notes.iter().map(String::as_str).collect();
        item(&names.join(", "), &notes, text(&attribute["description"]))
    });
    items.collect()
}

fn count(nested: &Value) -> String {
    let single = ["single", "group"].contains(&text(&nested["nesting_mode"]));
    let most = nested["max_items"].as_u64().or(single.then_some(1));
    match (nested["min_items"].as_u64().unwrap_or_default(), most) {
        (0, Some(1)) => "block".to_owned(),
        (1, Some(1)) => "block, required".to_owned(),
        (0, None) => "blocks".to_owned(),
        (0, Some(most)) => format!("up to {most} blocks"),
        (least, None) => format!("{least} or more blocks"),
        (least, Some(most)) => format!("{least} to {most} blocks"),
    }
}

fn collect_nested(block: &Value, path: &str, sections: &mut Vec<String>) {
    for (name, nested) in entries(&block["block_types"]) {
        let (inner, within) = (&nested["block"], format!("{path}{name}."));
        let attributes = match attributes(inner) {
            lines if lines.is_empty() => lines,
            lines => format!("\nRead-only:\n\n{lines}"),
        };
        sections.push(format!(
            "### `{path}{name}`\n\n{}{attributes}",
            arguments(inner, &within)
        ));
        collect_nested(inner, &within, sections);
    }
}
