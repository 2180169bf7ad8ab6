//! `examples/static-site`, with no delays.

use awsedge_rig::{Provider, Stack};

use super::table::{MIB, Row, Table, Target, Unit};
use super::{APPLY, Bench, PLAN, run_plainly, usage};

/// The nearest that the official provider comes to the example's folder.
const OBJECTS: &str = r#"
resource "aws_s3_object" "pages" {
  for_each = fileset("public", "**")
  bucket   = aws_s3_bucket.site.id
  key      = each.key
  source   = "public/${each.key}"
  etag     = filemd5("public/${each.key}")
}
"#;

pub fn measure(bench: &Bench, table: &mut Table) {
    let ours = site(bench, Provider::Ours);
    run_plainly(&ours, APPLY);
    let (mut overlaid, mut official) = (None, None);
    if let Some(provider) = bench.official {
        let mut stack = site(bench, provider);
        stack.write("content.tf", OBJECTS);
        stack.set_env("AWSEDGE_ALL", "true");
        stack.enter_overlay();
        run_plainly(&stack, APPLY);
        overlaid = Some(bench.plan_time(&stack));
        stack.leave_overlay();
        official = Some(bench.plan_time(&stack));
    }
    for (work, seconds, times) in [
        ("Static site: plan", Some(bench.plan_time(&ours)), 15.0),
        ("Static site: plan under `run --all`", overlaid, 3.0),
    ] {
        let row = Row::new(work, Unit::Seconds, seconds).official(official);
        table.add(row.target(Target::TimesAsFast(times)));
    }
    let peak = usage::of_plugin(&ours, PLAN).map(|used| used.peak);
    let row = Row::new("Static site: its plugin's memory", Unit::Memory, peak);
    table.add(row.target(Target::AtMost(30.0 * MIB)));
}

fn site(bench: &Bench, provider: Provider) -> Stack {
    let stack = bench.instant_cloud().stack_with(bench.setup(provider));
    stack.copy_example("static-site", ".");
    stack.init();
    stack
}
