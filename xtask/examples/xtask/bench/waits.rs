//! How close an apply comes to the least time that AWS allows.

use std::time::Instant;

use awsedge_rig::{Cloud, Provider, Run, Running, Stack, Story, eventually};
use serde_json::Value;

use super::everyday::FUNCTIONS;
use super::table::{Row, Table, Target, Unit};
use super::{Bench, run_plainly, stacks};

const APPLY_AS_JSON: &[&str] = &["apply", "-auto-approve", "-json"];

/// The types that wait, by service, and how late the end of a wait may come.
const SERVICES: [(&str, &str, f64); 2] = [
    ("Lambda", "aws_lambda_", 1.0),
    ("CloudFront", "aws_cloudfront_", 3.0),
];

pub fn measure(bench: &Bench, table: &mut Table) {
    let applied = |provider| {
        let stack = bench
            .instant_cloud()
            .stack_of_stories(bench.setup(provider));
        let run = run_plainly(&stack, APPLY_AS_JSON);
        Applied { stack, run }
    };
    let (ours, official) = (applied(Provider::Ours), bench.official.map(applied));
    for row in lateness_rows("no delays", &ours, official.as_ref()) {
        table.add(row);
    }

    let interrupt = bench.median(|| {
        let stack = bench
            .simulator(1)
            .start()
            .stack_with(bench.setup(Provider::Ours));
        stack.load(Story::CloudFrontFunction);
        let mut running = stack.start_unchecked(APPLY_AS_JSON);
        wait_for_distributions(stack.cloud(), 1);
        let pressed = Instant::now();
        running.interrupt().finish().failed();
        pressed.elapsed().as_secs_f64()
    });
    table.add(
        Row::new(
            "From Ctrl-C in a wait to the exit",
            Unit::Seconds,
            interrupt,
        )
        .target(Target::AtMost(2.0)),
    );
}

/// The 61 resources, in real time under Lambda's rate limits.
pub fn measure_rate_limited(bench: &Bench, table: &mut Table) {
    const WRITES_PER_SECOND: f64 = 15.0;
    let applied = |provider| {
        let cloud = bench.simulator(1).start();
        let stack = cloud.stack_with(bench.setup(provider));
        stack.write("main.tf", stacks::functions(FUNCTIONS));
        let run = run_plainly(&stack, APPLY_AS_JSON);
        (cloud, run.elapsed.as_secs_f64())
    };
    let (cloud, seconds) = applied(Provider::Ours);

    // Terraform makes ten at a time, and starts on their aliases and permissions once all are active.
    // A burst of writes is free.
    let activations = (FUNCTIONS as f64 / 10.0).ceil() * setting(&cloud, "lambda_update");
    let writes = (2.0 * FUNCTIONS as f64 - WRITES_PER_SECOND) / WRITES_PER_SECOND;
    let least = setting(&cloud, "role_propagation") + activations + writes;
    table.add(
        Row::new(
            "Usual durations: first apply, 61 resources",
            Unit::Seconds,
            seconds,
        )
        .official(bench.official.map(|official| applied(official).1))
        .floor(least),
    );
    let throttled = cloud.calls().into_iter().filter(|call| call.status == 429);
    let (polls, others): (Vec<_>, Vec<_>) =
        throttled.partition(|call| call.operation == "GetFunction");
    let row = |work, calls: Vec<_>| Row::new(work, Unit::Count, calls.len() as f64);
    table.add(row("Usual durations: its throttled polls", polls).target(Target::AtMost(0.0)));
    table.add(row("Usual durations: its other throttled calls", others));
}

/// The three examples, applied in real time by each provider. Both mostly sleep.
pub struct Deploying {
    ours: (Stack, Running),
    official: Option<(Stack, Running)>,
}

impl Deploying {
    /// Returns once only the wait for the distributions is left.
    pub fn start(bench: &Bench) -> Self {
        let start = |provider| {
            let stack = bench
                .simulator(1)
                .start()
                .stack_of_stories(bench.setup(provider));
            let running = stack.start_unchecked(APPLY_AS_JSON);
            wait_for_distributions(stack.cloud(), 2);
            (stack, running)
        };
        Self {
            official: bench.official.map(start),
            ours: start(Provider::Ours),
        }
    }

    pub fn finish(self) -> Vec<Row> {
        let finish = |(stack, mut running): (Stack, Running)| Applied {
            run: running.finish().ok(),
            stack,
        };
        let (ours, official) = (finish(self.ours), self.official.map(finish));
        let seconds = |applied: &Applied| applied.run.elapsed.as_secs_f64();
        let least = ["role_propagation", "lambda_update", "distribution_deploy"]
            .map(|key| setting(ours.stack.cloud(), key));
        let total = Row::new(
            "Usual durations: first apply, the three examples",
            Unit::Seconds,
            seconds(&ours),
        )
        .official(official.as_ref().map(seconds))
        .floor(least.iter().sum());
        let mut rows = vec![total];
        rows.extend(lateness_rows("usual durations", &ours, official.as_ref()));
        rows
    }
}

struct Applied {
    stack: Stack,
    run: Run,
}

impl Applied {
    /// Among the types with this prefix, the longest time from an object's being live in AWS to
    /// Terraform's saying that its creation is complete.
    fn lateness(&self, prefix: &str) -> Option<f64> {
        let changes = self.stack.cloud().control("GET", "changes", "").json();
        let instances = self.stack.instances();
        let messages = self
            .run
            .stdout
            .lines()
            .flat_map(serde_json::from_str::<Value>);
        let completions = messages.filter(|message| message["type"] == "apply_complete");
        let lateness = |message: Value| {
            let resource = &message["hook"]["resource"];
            let kind = resource["resource_type"].as_str()?;
            kind.strip_prefix(prefix)?;
            let arn = live_arn(
                kind,
                &instances.get(resource["addr"].as_str()?)?["attributes"],
            )?;
            let completed: jiff::Timestamp = message["@timestamp"].as_str()?.parse().ok()?;
            let completed = completed.as_microsecond() as f64 / 1e6;
            let own = changes.as_array()?.iter().filter(|change| {
                change["arn"]
                    .as_str()
                    .is_some_and(|live| live.starts_with(&arn))
            });
            let delays = own.filter_map(|change| Some(completed - change["real_time"].as_f64()?));
            delays.filter(|delay| *delay >= 0.0).reduce(f64::min)
        };
        completions.filter_map(lateness).reduce(f64::max)
    }
}

/// The start of the ARN under which the simulator records that the object became live.
fn live_arn(kind: &str, attributes: &Value) -> Option<String> {
    let text = |name: &str| attributes[name].as_str();
    match kind {
        "aws_lambda_function" | "aws_cloudfront_distribution" => text("arn").map(str::to_owned),
        "aws_lambda_provisioned_concurrency_config" => {
            Some(format!("{}:{}", text("function_name")?, text("qualifier")?))
        }
        _ => None,
    }
}

fn lateness_rows(conditions: &str, ours: &Applied, official: Option<&Applied>) -> [Row; 2] {
    SERVICES.map(|(service, prefix, limit)| {
        let work = format!("From live to the end of the wait, {service}, {conditions}");
        Row::new(work, Unit::Seconds, ours.lateness(prefix))
            .official(official.and_then(|official| official.lateness(prefix)))
            .target(Target::AtMost(limit))
    })
}

fn wait_for_distributions(cloud: &Cloud, count: usize) {
    eventually("the distributions are created", || {
        let created = cloud.calls().into_iter().filter(|call| {
            call.operation.starts_with("CreateDistribution") && call.error.is_empty()
        });
        created.count() >= count
    });
}

fn setting(cloud: &Cloud, key: &str) -> f64 {
    let settings = cloud.control("GET", "settings", "").json();
    let seconds = settings[key].as_str().and_then(|text| text.parse().ok());
    seconds.unwrap_or_else(|| panic!("the simulator has no duration named {key}"))
}
