//! The index, and a page for each type.

use serde_json::Value;

use super::Pages;
use super::block::{self, entries, text, type_name};

pub const INDEX: &str = "index.md";

pub struct Section {
    pub folder: &'static str,
    key: &'static str,
    title: &'static str,
}

pub const SECTIONS: [Section; 6] = [
    Section::new("resources", "resource_schemas", "Resource"),
    Section::new("data-sources", "data_source_schemas", "Data source"),
    Section::new(
        "ephemeral-resources",
        "ephemeral_resource_schemas",
        "Ephemeral resource",
    ),
    Section::new("actions", "action_schemas", "Action"),
    Section::new("list-resources", "list_resource_schemas", "List resource"),
    Section::new("functions", "functions", "Function"),
];

pub fn all(provider: &Value) -> Pages {
    let mut pages = Pages::new();
    let mut contents = String::new();
    for section in &SECTIONS {
        let mut rows = String::new();
        for (name, schema) in entries(&provider[section.key]) {
            let description = text(&schema.get("block").unwrap_or(schema)["description"]);
            let body = match section.folder {
                "functions" => signature(name, schema),
                "resources" => {
                    block::describe(&with_results_read_only(&schema["block"]))
                        + &identity(&provider["resource_identity_schemas"][name])
                }
                _ => block::describe(&schema["block"]),
            };
            let path = format!("{}/{name}.md", section.folder);
            rows += &format!(
                "| [`{name}`]({path}) | {} |\n",
                first_sentence(description).replace('|', "\\|")
            );
            let title = format!("{name} ({})", section.title);
            pages.insert(path, page(&title, subcategory(name), description, &body));
        }
        if !rows.is_empty() {
            contents += &format!(
                "\n## {}s\n\n| Name | What it is |\n|---|---|\n{rows}",
                section.title
            );
        }
    }
    let settings = block::describe(&provider["provider"]["block"]);
    let body = format!("{contents}\n# The provider block\n{settings}");
    pages.insert(INDEX.to_owned(), page("awsedge", "", INTRODUCTION, &body));
    pages
}

const INTRODUCTION: &str = "A provider for AWS Lambda and CloudFront, and the buckets, certificates and DNS names around them, with the type names, arguments and state of hashicorp/aws.\n\
    Start with [Adopting and leaving](guides/adopting.md), and see [how the two differ](guides/differences.md).";

impl Section {
    const fn new(folder: &'static str, key: &'static str, title: &'static str) -> Self {
        Self { folder, key, title }
    }
}

fn page(title: &str, subcategory: &str, description: &str, body: &str) -> String {
    let [quoted_title, subcategory, summary] =
        [title, subcategory, &first_sentence(description)].map(Value::from);
    format!(
        "---\n# Written by `cargo xtask docs`, from the descriptions in the provider's source.\n\
         page_title: {quoted_title}\nsubcategory: {subcategory}\ndescription: {summary}\n---\n\n\
         # {title}\n\n{description}\n{body}"
    )
}

fn first_sentence(description: &str) -> String {
    let line = description.split_whitespace().collect::<Vec<_>>().join(" ");
    line.split_inclusive(". ")
        .next()
        .unwrap_or_default()
        .trim()
        .to_owned()
}

fn subcategory(name: &str) -> &'static str {
    let services = [
        ("aws_lambda", "Lambda"),
        ("aws_cloudfront", "CloudFront"),
        ("aws_iam", "IAM"),
        ("aws_s3", "S3"),
        ("aws_acm", "ACM"),
        ("aws_route53", "Route 53"),
        ("aws_cloudwatch_log", "CloudWatch Logs"),
    ];
    let service = services.iter().find(|(prefix, _)| name.starts_with(prefix));
    service.map_or("Other", |(_, service)| service)
}

/// A resource's schema calls these optional only because the official one does.
fn with_results_read_only(block: &Value) -> Value {
    let mut block = block.clone();
    for name in ["id", "tags_all"] {
        if block["attributes"][name]["computed"] == true {
            block["attributes"][name]["optional"] = false.into();
        }
    }
    block
}

fn identity(schema: &Value) -> String {
    let line = |(name, attribute): (&String, &Value)| {
        let usage = if attribute["required_for_import"] == true {
            "required"
        } else {
            "optional"
        };
        format!("- `{name}` ({}, {usage})\n", type_name(&attribute["type"]))
    };
    match entries(&schema["attributes"]).map(line).collect::<String>() {
        lines if lines.is_empty() => lines,
        lines => format!(
            "\n## Identity\n\nAn `import` block can give these in place of an id.\n\n{lines}"
        ),
    }
}

fn signature(name: &str, function: &Value) -> String {
    let parameters = function["parameters"].as_array().into_iter().flatten();
    let (mut names, mut lines) = (Vec::new(), String::new());
    for parameter in parameters.chain(function.get("variadic_parameter")) {
        let name = text(&parameter["name"]);
        lines += &block::item(
            &format!("`{name}`"),
            &[&type_name(&parameter["type"])],
            text(&parameter["description"]),
        );
        names.push(name);
    }
    format!(
        "\n```text\nprovider::awsedge::{name}({}) -> {}\n```\n\n## Arguments\n\n{lines}",
        names.join(", "),
        type_name(&function["return_type"])
    )
}
