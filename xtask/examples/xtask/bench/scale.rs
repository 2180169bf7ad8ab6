//! Ten times the work should cost at most ten times the time and memory.

use awsedge_rig::{Provider, zip};

use super::everyday::FUNCTIONS;
use super::table::{Figure, MB, MIB, Row, Table, Target, Unit};
use super::{APPLY, Bench, PLAN, keys, seconds, stacks, usage};

const GROWTH: usize = 10;

pub fn measure(bench: &Bench, table: &mut Table) {
    grow(table, "functions", FUNCTIONS, |count| {
        through_terraform(bench, &stacks::functions(count))
    });
    grow(table, "distributions of 25 behaviors", 5, |count| {
        through_terraform(bench, &stacks::distributions(count))
    });
    grow(table, "keys, without Terraform", 500, |count| {
        keys::measure(bench, count)
    });
    large_zips(bench, table);
}

fn through_terraform(bench: &Bench, config: &str) -> Vec<Figure> {
    let stack = bench.stack(Provider::Ours, config);
    let apply = seconds(&stack, APPLY);
    let calls = stack.cloud().calls().len() as f64;
    let plan = seconds(&stack, PLAN);
    // Sampling slows a command down, so it gets runs of its own.
    let applying = usage::of_plugin(&bench.stack(Provider::Ours, config), APPLY);
    let planning = usage::of_plugin(&stack, PLAN);
    vec![
        ("first apply", Unit::Seconds, Some(apply)),
        ("its API calls", Unit::Count, Some(calls)),
        (
            "its plugin's CPU time",
            Unit::Seconds,
            applying.map(|used| used.cpu),
        ),
        ("plan", Unit::Seconds, Some(plan)),
        (
            "its plugin's CPU time",
            Unit::Seconds,
            planning.map(|used| used.cpu),
        ),
        (
            "its plugin's memory",
            Unit::Memory,
            planning.map(|used| used.peak),
        ),
    ]
}

fn grow(table: &mut Table, things: &str, count: usize, measure: impl Fn(usize) -> Vec<Figure>) {
    let [small, large] = [count, GROWTH * count].map(measure);
    for ((.., small), (name, unit, large)) in small.into_iter().zip(large) {
        let row = Row::new(format!("{} {things}: {name}", GROWTH * count), unit, large);
        table.add(match small {
            Some(small) => row.target(Target::AtMost(GROWTH as f64 * small)),
            None => row,
        });
    }
}

fn large_zips(bench: &Bench, table: &mut Table) {
    const ZIPS: usize = 10;
    let config = stacks::bare_functions(ZIPS, "large-${count.index}.zip");
    let stack = bench.stack(Provider::Ours, &config);
    for index in 0..ZIPS {
        // Entries are stored, not compressed, so the zip is as large as its content.
        let content = vec![b'0' + index as u8; 50 * MB as usize];
        stack.write(&format!("large-{index}.zip"), zip(&[("index.js", content)]));
    }
    let started = std::time::Instant::now();
    let peak = usage::of_plugin(&stack, APPLY).map(|used| used.peak);
    table.add(Row::new(
        "Ten 50 MB zips: first apply",
        Unit::Seconds,
        started.elapsed().as_secs_f64(),
    ));
    table.add(
        Row::new("Ten 50 MB zips: its plugin's memory", Unit::Memory, peak)
            .target(Target::AtMost(400.0 * MIB)),
    );
}
