//! Where nobody knows what AWS does, the simulator has a switch. The stories, or for their services the
//! static site, hold under each.
//!
//! `AWSEDGE_SWITCHES="a=1,b=2 c=3"` plays only those runs: here one with two settings, and one with one.

use awsedge_rig::{Cloud, Setup, check_each, watching};
use awsedge_sim::{Kind, Setting, Settings};

/// These ask for a failure, and no provider can make the stories hold under them.
const FAILURES: [&str; 4] = [
    "bucket_origins",
    "certificate_balancer",
    "lambda_failing",
    "lambda_idle",
];

/// What the static site lacks of the things that have switches.
const SETTINGS: &str = r#"
resource "aws_s3_bucket" "logs" {
  bucket = "logs"
}

resource "aws_s3_bucket_public_access_block" "logs" {
  bucket = aws_s3_bucket.logs.id
}

resource "aws_cloudfront_origin_access_identity" "logs" {}

resource "aws_s3_bucket_policy" "logs" {
  bucket = aws_s3_bucket.logs.id
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [for principal in [
      { AWS = "*" },
      { CanonicalUser = aws_cloudfront_origin_access_identity.logs.s3_canonical_user_id },
    ] : { Effect = "Allow", Principal = principal, Action = ["s3:GetObject"], Resource = ["arn:aws:s3:::logs/*"] }]
  })
}

resource "aws_s3_bucket_server_side_encryption_configuration" "logs" {
  bucket = aws_s3_bucket.logs.id
  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm = "aws:kms"
    }
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "logs" {
  bucket = aws_s3_bucket.logs.id
  rule {
    id     = "old"
    status = "Enabled"
    filter {}
    transition {
      days          = 30
      storage_class = "STANDARD_IA"
    }
    transition {
      days          = 90
      storage_class = "GLACIER"
    }
  }
}
"#;

#[test]
fn the_stories_hold_under_each_switch() {
    let settings = Settings::table().filter(|setting| !FAILURES.contains(&setting.key));
    let runs: Vec<_> = match std::env::var("AWSEDGE_SWITCHES") {
        Ok(chosen) => chosen.split_whitespace().map(str::to_owned).collect(),
        Err(_) => settings.flat_map(other_values).collect(),
    };
    check_each(&runs, |run| {
        let cloud = Cloud::with(&Vec::from_iter(run.split(',')));
        match is_of_a_site(run.split('=').next().unwrap()) {
            true => play_site(&cloud),
            false => play(&cloud),
        }
    });
}

fn is_of_a_site(key: &str) -> bool {
    let mut own = ["acm", "logs", "route53", "s3"]
        .into_iter()
        .flat_map(Settings::of);
    own.any(|it| it.key == key) || key.contains("certificate") || key.contains("bucket")
}

/// Each `KEY=VALUE` that changes what happens, and not merely how long it takes.
fn other_values(setting: &Setting) -> Vec<String> {
    let values = match setting.kind {
        Kind::Flag => &["true", "false"],
        Kind::Choice(choices) => choices,
        // A lag that is off by default. On the tests' clock this is a third of a second.
        Kind::Seconds if setting.default == "0" => &["100"][..],
        Kind::Seconds | Kind::Count | Kind::Rate => &[],
    };
    let others = values.iter().filter(|value| **value != setting.default);
    others
        .map(|value| format!("{}={value}", setting.key))
        .collect()
}

fn play(cloud: &Cloud) {
    let stack = cloud.stack_of_stories(Setup::default());
    let examples = stack.stories();
    let serving = || examples.map(|example| example.serving());
    stack.apply_again();
    assert_eq!(serving(), ["1"; 3]);

    let [headers, edge, warm] = examples;
    headers.release("2");
    edge.release("2");
    warm.break_on_load();
    stack.write("terraform.tfvars", r#"edge_name = "renamed""#);
    let broken = stack.run(&["apply", "-auto-approve"]).failed();
    broken.says("FUNCTION_ERROR_INIT_FAILURE");
    assert_eq!(serving(), ["2", "2", "1"], "after {broken}");

    warm.release("2");
    stack.apply_again();
    assert_eq!(serving(), ["2"; 3]);
    stack.assert_no_changes();

    stack.destroy();
    cloud.drain_replicas();
    cloud.sweep();
    cloud.assert_empty();
}

fn play_site(cloud: &Cloud) {
    let stack = cloud.stack();
    stack.copy_example("static-site", ".");
    stack.write("settings.tf", SETTINGS);
    stack.apply_again();
    assert!(cloud.view("example.com").ok().body.contains("Hello"));

    stack.write("public/index.html", "Second edition");
    stack.write("terraform.tfvars", r#"other_names = ["www.example.com"]"#);
    stack.edit("logs.tf", "json", "plain");
    let answers = watching(
        || cloud.view("example.com").status,
        || _ = stack.apply_again(),
    );
    assert!(answers.iter().all(|status| *status == 200), "{answers:?}");
    assert_eq!(cloud.view("www.example.com").body, "Second edition");
    stack.assert_no_changes();

    stack.destroy();
    cloud.assert_empty();
}
