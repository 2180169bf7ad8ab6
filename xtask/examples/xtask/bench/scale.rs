//! Ten times the work should cost at most ten times the time and memory.

use awsedge_rig::{Provider, zip};

use super::everyday::FUNCTIONS;
use super::table::{MB, MIB, Row, Table, Target, Unit};
use super::{APPLY, Bench, PLAN, memory, seconds, stacks};

const GROWTH: usize = 10;

pub fn measure(bench: &Bench, table: &mut Table) {
    grow(bench, table, "functions", FUNCTIONS, stacks::functions);
    grow(
        bench,
        table,
        "distributions of 25 behaviors",
        5,
        stacks::distributions,
    );
    grow(bench, table, "keys in a store", 500, stacks::keys);
    large_zips(bench, table);
}

fn grow(bench: &Bench, table: &mut Table, things: &str, count: usize, config: fn(usize) -> String) {
    let [small, large] = [count, GROWTH * count].map(|count| {
        let stack = bench.stack(Provider::Ours, &config(count));
        let apply = seconds(&stack, APPLY);
        let calls = stack.cloud().calls().len() as f64;
        let plan = seconds(&stack, PLAN);
        [
            Some(apply),
            Some(calls),
            Some(plan),
            memory::plugin_peak(&stack, PLAN),
        ]
    });
    let figures = [
        ("first apply", Unit::Seconds),
        ("its API calls", Unit::Count),
        ("plan", Unit::Seconds),
        ("its plugin's memory", Unit::Memory),
    ];
    for ((name, unit), (small, large)) in figures.into_iter().zip(small.into_iter().zip(large)) {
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
    let peak = memory::plugin_peak(&stack, APPLY);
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
