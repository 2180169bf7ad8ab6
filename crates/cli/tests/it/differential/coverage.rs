//! Each argument of each resource and data source is set by some group, or a group says why it is not.

use std::collections::BTreeSet;

use regex_lite::Regex;
use tfplugin::{Body, Type};

use super::GROUPS;
use super::group::Group;

/// One piece of code serves these for every type, so one type stands for all.
const SHARED: [&str; 3] = ["region", "tags_all", "timeouts"];

#[test]
fn every_argument_is_set_by_a_group() {
    let catalog = awsedge_provider::catalog();
    let mut arguments = BTreeSet::new();
    for (name, resource) in &catalog.resources {
        collect(name, resource.schema().body(), &mut arguments);
    }
    for (name, source) in &catalog.data_sources {
        let name = format!("data.{name}");
        collect(&name, source.schema().body(), &mut arguments);
    }
    let groups = Vec::from_iter(GROUPS.iter().map(|name| Group::load(name)));
    for stage in ["min", "full", "changed"] {
        for group in &groups {
            let set = set_in(&group.config(stage));
            arguments.retain(|argument| !set.contains(argument));
        }
    }
    let mut problems = Vec::new();
    for excuse in groups.iter().flat_map(|group| group.directives("unset")) {
        let (kind, names) = excuse.split_once(' ').unwrap();
        for path in names.split(' ').map(|name| format!("{kind}.{name}")) {
            let count = arguments.len();
            arguments.retain(|it| *it != path && !it.starts_with(&format!("{path}.")));
            if arguments.len() == count {
                problems.push(format!("{path} needs no `#! unset`"));
            }
        }
    }
    problems.extend(arguments.iter().map(|it| format!("no group sets {it}")));
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

fn collect(path: &str, body: &Body, arguments: &mut BTreeSet<String>) {
    let is_top = !path.trim_start_matches("data.").contains('.');
    for attribute in body.attributes().iter().filter(|it| it.is_argument()) {
        // The official provider's SDK makes every `id` optional.
        if is_top && (SHARED.contains(&attribute.name) || attribute.name == "id") {
            continue;
        }
        let path = format!("{path}.{}", attribute.name);
        let element = match attribute.ty() {
            Type::List(element) | Type::Set(element) => element,
            other => other,
        };
        if let Type::Object(inner) = element {
            collect(&path, inner, arguments);
        }
        arguments.insert(path);
    }
}

/// The path of each argument and block, such as `data.aws_region.name`.
fn set_in(config: &str) -> BTreeSet<String> {
    let token = Regex::new(
        r#"(?x) \#.* | "(?:\\.|[^"\\])*"
            | (resource|data)\ "(\w+)"\ "[^"]+"\ \{
            | (?:dynamic\ "(\w+)"|(\w+)(?:\ +=)?)\ \[?\{
            | (\w+)\ +=\ (null)?
            | [{}]"#,
    );
    let (mut open, mut paths) = (Vec::new(), BTreeSet::new());
    for found in token.unwrap().captures_iter(config) {
        let part = |index| found.get(index).map(|it| it.as_str());
        let name = match (part(1), part(2)) {
            (Some("data"), Some(kind)) => format!("data.{kind}"),
            _ => (2..6).find_map(part).unwrap_or_default().to_owned(),
        };
        let is_opening = found[0].ends_with('{') && !found[0].starts_with('#');
        let is_dynamic_body = is_opening && name == "content";
        open.push(if is_dynamic_body { String::new() } else { name });
        if part(6).is_none() {
            let named = open.iter().filter(|name| !name.is_empty());
            paths.insert(Vec::from_iter(named.map(String::as_str)).join("."));
        }
        if !is_opening {
            open.pop();
        }
        if &found[0] == "}" {
            open.pop();
        }
    }
    paths
}

#[test]
fn blocks_objects_and_dynamic_blocks_are_read() {
    let config = r#"
data "t" "n" {
  a = "{ b = 1 }" # c = 2
  dynamic "d" {
    content { e = [{ f = 1, g = null }] }
  }
  content = 1
}"#;
    let paths = Vec::from_iter(set_in(config))
        .join(" ")
        .replace("data.t", "");
    assert_eq!(paths, " .a .content .d .d.e .d.e.f");
}
