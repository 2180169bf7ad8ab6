//! Our schemas against the official provider's.
//!
//! The table of schema differences in `docs/guides/differences.md` is the one list of what may
//! differ. `AWSEDGE_TYPES=alias,data.aws_arn` checks only the types whose names hold one of those.

use std::collections::{BTreeMap, BTreeSet};

use awsedge_rig::{Cli, Cloud, OFFICIAL_VERSION, Provider, Setup};
use serde_json::Value;

/// The types around Lambda and CloudFront that an edge stack needs.
const COMPANIONS: &[&str] = &[
    "aws_iam_role",
    "aws_iam_role_policy",
    "aws_iam_role_policy_attachment",
    "aws_iam_policy",
    "aws_acm_certificate",
    "aws_acm_certificate_validation",
    "aws_cloudwatch_log_delivery",
    "aws_cloudwatch_log_delivery_destination",
    "aws_cloudwatch_log_delivery_destination_policy",
    "aws_cloudwatch_log_delivery_source",
    "aws_cloudwatch_log_group",
    "aws_route53_record",
    "aws_route53_zone",
    "aws_s3_object",
    "aws_s3_bucket",
    "aws_s3_bucket_acl",
    "aws_s3_bucket_cors_configuration",
    "aws_s3_bucket_lifecycle_configuration",
    "aws_s3_bucket_logging",
    "aws_s3_bucket_notification",
    "aws_s3_bucket_ownership_controls",
    "aws_s3_bucket_policy",
    "aws_s3_bucket_public_access_block",
    "aws_s3_bucket_server_side_encryption_configuration",
    "aws_s3_bucket_versioning",
    "aws_s3_bucket_website_configuration",
    "aws_canonical_user_id",
    "aws_service_principal",
    "aws_iam_policy_document",
    "aws_caller_identity",
    "aws_region",
    "aws_partition",
    "aws_arn",
];

const SECTIONS: [(&str, &str); 6] = [
    ("", "resource_schemas"),
    ("data.", "data_source_schemas"),
    ("ephemeral.", "ephemeral_resource_schemas"),
    ("action.", "action_schemas"),
    ("list.", "list_resource_schemas"),
    ("identity.", "resource_identity_schemas"),
];

/// The shape of each type, attribute and block, by a path such as `data.aws_arn.region`.
pub type Shapes = BTreeMap<String, String>;

/// A row of the documented table: types and attributes, in which `*` stands for any text.
/// As the attribute, it stands for the whole type.
pub struct Row {
    pattern: regex_lite::Regex,
    text: String,
}

#[test]
#[ignore = "needs the official provider"]
fn only_the_documented_differences_from_the_official_provider() {
    let filter = std::env::var("AWSEDGE_TYPES").ok();
    let wanted = |path: &str| {
        filter
            .as_ref()
            .is_none_or(|words| words.split(',').any(|word| path.contains(word)))
    };
    let (theirs, ours) = (official_shapes(), shapes(Provider::Ours));
    let rows = listed_differences();
    let mut used = BTreeSet::new();
    let mut problems = Vec::new();
    let paths: BTreeSet<_> = theirs.keys().chain(ours.keys()).collect();
    for path in paths
        .into_iter()
        .filter(|path| theirs.get(*path) != ours.get(*path))
    {
        if let Some(row) = rows.iter().find(|row| row.covers(path)) {
            used.insert(&row.text);
            continue;
        }
        let parent = path.rsplit_once('.').map_or("", |(parent, _)| parent);
        if wanted(path) && theirs.contains_key(parent) == ours.contains_key(parent) {
            let shape = |shapes: &Shapes| {
                shapes
                    .get(path)
                    .cloned()
                    .unwrap_or_else(|| "absent".to_owned())
            };
            problems.push(format!(
                "{path}: official [{}], ours [{}]",
                shape(&theirs),
                shape(&ours)
            ));
        }
    }
    if filter.is_none() {
        let stale = rows.iter().filter(|row| !used.contains(&row.text));
        problems.extend(stale.map(|row| format!("documented, but no difference: {}", row.text)));
    }
    assert!(
        theirs.keys().any(|path| wanted(path)),
        "AWSEDGE_TYPES matches no type"
    );
    assert!(
        problems.is_empty(),
        "not in docs/guides/differences.md:\n{}",
        problems.join("\n")
    );
}

pub fn listed_differences() -> Vec<Row> {
    let page =
        std::fs::read_to_string(awsedge_rig::repository().join("docs/guides/differences.md"))
            .unwrap();
    let section = page
        .split("\n## ")
        .find(|section| section.starts_with("Schema\n"))
        .expect("a section named Schema");
    let mut rows = Vec::new();
    for line in section.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<_> = line.split('|').collect();
        let quoted = |cell: &'_ str| {
            cell.split('`')
                .skip(1)
                .step_by(2)
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        for kind in quoted(cells[1]) {
            rows.extend(
                quoted(cells[2])
                    .iter()
                    .map(|attribute| match attribute.as_str() {
                        "*" => Row::new(kind.clone()),
                        _ => Row::new(format!("{kind}.{attribute}")),
                    }),
            );
        }
    }
    rows
}

impl Row {
    fn new(text: String) -> Self {
        let pattern = regex_lite::escape(&text).replace(r"\*", r"\w*");
        Self {
            pattern: regex_lite::Regex::new(&format!(r"^{pattern}(\.|$)")).unwrap(),
            text,
        }
    }

    /// Whether `path` is the row's attribute, or lies within it.
    pub fn covers(&self, path: &str) -> bool {
        self.pattern.is_match(path)
    }
}

pub fn shapes(provider: Provider) -> Shapes {
    let stack = Cloud::start().stack_with(Setup {
        provider,
        ..Cli::terraform().into()
    });
    let dump = stack.run(&["providers", "schema", "-json"]).ok().json();
    let schema = dump["provider_schemas"]
        .as_object()
        .unwrap()
        .values()
        .next()
        .unwrap();
    let mut shapes = Shapes::new();
    add_block(&mut shapes, "provider", &schema["provider"]["block"]);
    for (prefix, section) in SECTIONS {
        for (name, entry) in fields(&schema[section]) {
            let in_scope = name.starts_with("aws_lambda_")
                || name.starts_with("aws_cloudfront")
                || COMPANIONS.contains(&name.as_str());
            if in_scope || provider == Provider::Ours {
                let path = format!("{prefix}{name}");
                shapes.insert(
                    path.clone(),
                    format!("version {}", entry["version"].as_u64().unwrap_or_default()),
                );
                add_block(&mut shapes, &path, entry.get("block").unwrap_or(entry));
            }
        }
    }
    for (name, function) in fields(&schema["functions"]) {
        let parameters = function["parameters"].as_array().into_iter().flatten();
        let parameters: Vec<_> = parameters
            .map(|parameter| parameter["type"].to_string())
            .collect();
        shapes.insert(
            format!("function.{name}"),
            format!("({}) {}", parameters.join(", "), function["return_type"]),
        );
    }
    shapes
}

/// A release's schema never changes, and asking for it takes seconds.
fn official_shapes() -> Shapes {
    let key = format!(
        "official-{OFFICIAL_VERSION}-{:x}.json",
        fingerprint(include_str!("schema.rs"))
    );
    let cache = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(key);
    let cached = std::fs::read(&cache)
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok());
    cached.unwrap_or_else(|| {
        let shapes = shapes(Provider::Official);
        std::fs::write(cache, serde_json::to_vec(&shapes).unwrap()).unwrap();
        shapes
    })
}

fn fingerprint(text: &str) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}

fn add_block(shapes: &mut Shapes, path: &str, block: &Value) {
    for (name, attribute) in fields(&block["attributes"]) {
        let marks = [
            "required",
            "optional",
            "computed",
            "sensitive",
            "write_only",
            "deprecated",
            "required_for_import",
            "optional_for_import",
        ];
        let marks: Vec<_> = marks
            .into_iter()
            .filter(|mark| attribute[mark] == true)
            .collect();
        shapes.insert(
            format!("{path}.{name}"),
            format!("{} {}", attribute["type"], marks.join(" ")).replace('"', ""),
        );
    }
    for (name, nested) in fields(&block["block_types"]) {
        let bound = |key: &str| {
            nested[key]
                .as_u64()
                .map(|count| count.to_string())
                .unwrap_or_default()
        };
        let nesting = nested["nesting_mode"].as_str().unwrap();
        let path = format!("{path}.{name}");
        shapes.insert(
            path.clone(),
            format!(
                "block {nesting} {}..{}",
                bound("min_items"),
                bound("max_items")
            ),
        );
        add_block(shapes, &path, &nested["block"]);
    }
}

pub fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
