//! A folder of files, beside the two ways in which people upload one today. The column "Official" holds the
//! other way's figure.

use std::time::Instant;

use awsedge_rig::{Provider, Running, Stack, repository, tools};

use super::table::{MB, MIB, Row, Table, Target, Unit};
use super::{APPLY, Bench, PLAN, seconds, usage};

const FILES: usize = 1000;
const MANY: usize = 10_000;

const FOLDER: &str = r#"
resource "aws_s3_folder" "files" {
  bucket = "site"
  source = "public"
}"#;

const OBJECTS: &str = r#"
resource "aws_s3_object" "files" {
  for_each = fileset("public", "**")
  bucket   = "site"
  key      = each.key
  source   = "public/${each.key}"
  etag     = filemd5("public/${each.key}")
}"#;

pub fn measure(bench: &Bench, table: &mut Table) {
    let apply = |stack: &Stack| seconds(stack, APPLY);
    let ours = medians(bench, apply);
    let requirements = repository().join("tests/clients/requirements.txt");
    let python = tools::required(tools::python_with(&requirements));
    let synced = medians(bench, |stack| {
        let mut command = stack.command(&python);
        command.args("-m awscli s3 sync public s3://site --delete --quiet".split(' '));
        Running::start(command).finish().ok().elapsed.as_secs_f64()
    });
    // It takes too long to repeat.
    let objects = (bench.official)
        .map(|provider| upload_and_change(&site(bench, provider, OBJECTS, FILES), apply));
    for (at, work) in ["first upload", "one file changed"].into_iter().enumerate() {
        for (other, figure, times) in [
            ("`aws s3 sync`", Some(synced[at]), 2.0),
            ("`aws_s3_object`", objects.map(|both| both[at]), 50.0),
        ] {
            let work = format!("{FILES} files: {work}, beside {other}");
            let row = Row::new(work, Unit::Seconds, ours[at]).official(figure);
            table.add(row.target(Target::TimesAsFast(times)));
        }
    }
    many_files(bench, table);
}

fn many_files(bench: &Bench, table: &mut Table) {
    let stack = site(bench, Provider::Ours, FOLDER, MANY);
    let started = Instant::now();
    let applying = usage::of_plugin(&stack, APPLY);
    let apply = started.elapsed().as_secs_f64();
    stack.cloud().clear_calls();
    let plan = seconds(&stack, PLAN);
    let calls = stack.cloud().calls();
    let calls = calls.iter().filter(|call| call.service == "s3").count();
    let used = [applying, usage::of_plugin(&stack, PLAN)].into_iter();
    let peak = used.flatten().map(|used| used.peak).reduce(f64::max);
    let state = stack.read("terraform.tfstate").len() as f64;
    let row = |work, unit, figure| Row::new(format!("{MANY} files: {work}"), unit, figure);
    table.add(row("first upload", Unit::Seconds, Some(apply)));
    table.add(row("plan", Unit::Seconds, Some(plan)));
    table.add(row("its S3 calls", Unit::Count, Some(calls as f64)).target(Target::AtMost(19.0)));
    table.add(row("the plugin's memory", Unit::Memory, peak).target(Target::AtMost(100.0 * MIB)));
    table.add(row("state, in kB", Unit::Count, Some(state / 1e3)).target(Target::AtMost(MB / 1e3)));
}

fn medians(bench: &Bench, upload: impl Fn(&Stack) -> f64) -> [f64; 2] {
    let once = |_| upload_and_change(&site(bench, Provider::Ours, FOLDER, FILES), &upload);
    let runs = Vec::from_iter((0..bench.repeats).map(once));
    [0, 1].map(|at| {
        let mut figures = runs.iter().map(|both| both[at]);
        bench.median(|| figures.next().expect("there is a run for each repeat"))
    })
}

fn upload_and_change(stack: &Stack, upload: impl Fn(&Stack) -> f64) -> [f64; 2] {
    let uploads = || {
        let writes = stack.cloud().writes();
        stack.cloud().clear_calls();
        writes.iter().filter(|call| *call == "PutObject").count()
    };
    let first = upload(stack);
    assert_eq!(uploads(), FILES);
    stack.write(&path(0), "changed");
    let second = upload(stack);
    assert_eq!(uploads(), 1);
    [first, second]
}

/// Files of 4 kB, and an empty bucket.
fn site(bench: &Bench, provider: Provider, config: &str, files: usize) -> Stack {
    let stack = bench.stack(provider, config);
    stack.cloud().call("s3", "PUT", "/site", "").ok();
    for number in 0..files {
        stack.write(&path(number), format!("{number:>7}\n").repeat(500));
    }
    stack
}

fn path(number: usize) -> String {
    let extension = ["html", "js", "css", "png"][number % 4];
    format!("public/part-{}/file-{number}.{extension}", number % 50)
}
