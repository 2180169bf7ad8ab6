//! The commands that people run all day, against a simulator with no delays.

use std::path::PathBuf;

use awsedge_rig::tools::{self, Tool};
use awsedge_rig::{OFFICIAL_VERSION, Provider, Stack};

use super::table::{MB, MIB, Row, Table, Target, Unit};
use super::{APPLY, Bench, PLAN, run_plainly, seconds, stacks, usage};

/// With its alias and permission and one role, 61 resources.
pub const FUNCTIONS: usize = 20;

pub fn measure(bench: &Bench, table: &mut Table) {
    let small = Contest::apply(bench, 1);
    table.add(
        small
            .row(
                "Plan with no changes, 4 resources",
                Unit::Seconds,
                |stack| bench.plan_time(stack),
            )
            .target(Target::TimesAsFast(20.0)),
    );
    drop(small);

    let large = Contest::apply(bench, FUNCTIONS);
    let plans = |stack: &Stack| Plans::of(bench, stack);
    let (ours, floor) = (plans(&large.ours), plans(&large.floor));
    let official = large.official.as_ref().map(plans);
    let of_plans = |work, unit, figure: fn(&Plans) -> f64| {
        Row::new(work, unit, figure(&ours))
            .official(official.as_ref().map(figure))
            .floor(figure(&floor))
    };
    table.add(
        of_plans(
            "Plan with no changes, 61 resources",
            Unit::Seconds,
            |plans| plans.seconds,
        )
        .target(Target::TimesAsFast(15.0)),
    );
    table.add(
        of_plans("API calls in that plan", Unit::Count, |plans| plans.calls)
            .target(Target::AtMost(65.0)),
    );
    table.add(of_plans(
        "Its peak memory, largest process",
        Unit::Memory,
        |plans| plans.memory,
    ));
    let plugin_peak = |stack| usage::of_plugin(stack, PLAN).map(|used| used.peak);
    table.add(
        Row::new(
            "Its peak memory, plugin",
            Unit::Memory,
            plugin_peak(&large.ours),
        )
        .official(large.official.as_ref().and_then(plugin_peak))
        .target(Target::AtMost(30.0 * MIB)),
    );
    let validate = |stack: &Stack| bench.median(|| seconds(stack, &["validate"]));
    table.add(
        large
            .row("`validate`, 61 resources", Unit::Seconds, validate)
            .target(Target::TimesAsFast(25.0)),
    );

    let ours = bench.median(|| {
        let stack = bench.stack(Provider::Ours, &stacks::functions(FUNCTIONS));
        seconds(&stack, APPLY)
    });
    table.add(
        Row::new("First apply, 61 resources", Unit::Seconds, ours)
            .official(large.official_apply)
            .floor(bench.median(|| seconds(&bench.floor_stack(FUNCTIONS), APPLY)))
            .target(Target::TimesAsFast(40.0)),
    );

    let size = |program: PathBuf| Some(program.metadata().ok()?.len() as f64);
    let official = bench
        .official
        .and_then(|_| tools::fetch(Tool::OfficialProvider, OFFICIAL_VERSION).ok());
    table.add(
        Row::new(
            "Plugin on disk",
            Unit::Disk,
            size(bench.programs.join("terraform-provider-awsedge")),
        )
        .official(official.and_then(size))
        .target(Target::AtMost(40.0 * MB)),
    );
}

/// The same stack, applied by each provider.
struct Contest {
    ours: Stack,
    official: Option<Stack>,
    /// Seconds. It takes minutes, nearly all of them asleep, so it runs once.
    official_apply: Option<f64>,
    floor: Stack,
}

impl Contest {
    fn apply(bench: &Bench, functions: usize) -> Self {
        let applied = |provider, config: String| {
            let stack = bench.stack(provider, &config);
            let seconds = seconds(&stack, APPLY);
            (stack, seconds)
        };
        let (official, official_apply) = bench
            .official
            .map(|official| applied(official, stacks::functions(functions)))
            .unzip();
        let floor = bench.floor_stack(functions);
        run_plainly(&floor, APPLY);
        Self {
            ours: applied(Provider::Ours, stacks::functions(functions)).0,
            official,
            official_apply,
            floor,
        }
    }

    fn row(&self, work: &str, unit: Unit, measure: impl Fn(&Stack) -> f64) -> Row {
        Row::new(work, unit, measure(&self.ours))
            .official(self.official.as_ref().map(&measure))
            .floor(measure(&self.floor))
    }
}

/// Several figures from the same runs of `plan`.
struct Plans {
    seconds: f64,
    /// The most of any run.
    memory: f64,
    calls: f64,
}

impl Plans {
    fn of(bench: &Bench, stack: &Stack) -> Self {
        let (mut memory, mut calls) = (0, 0);
        let seconds = bench.median(|| {
            stack.cloud().clear_calls();
            let run = run_plainly(stack, PLAN);
            memory = memory.max(run.peak_memory);
            calls = calls.max(stack.cloud().calls().len());
            run.elapsed.as_secs_f64()
        });
        Self {
            seconds,
            memory: memory as f64,
            calls: calls as f64,
        }
    }
}
