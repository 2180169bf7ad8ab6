//! An added object should cost no more in a large stack than in a small one.

use awsedge_rig::{Provider, Stack, zip};

use super::everyday::FUNCTIONS;
use super::table::{Figure, MB, MIB, Row, Table, Target, Unit};
use super::{APPLY, Bench, PLAN, keys, seconds, stacks, usage};

const GROWTH: usize = 10;

pub fn measure(bench: &Bench, table: &mut Table) {
    grow(table, "function", FUNCTIONS, |count| {
        through_terraform(bench, &stacks::functions(count))
    });
    grow(table, "distribution of 25 behaviors", 5, |count| {
        through_terraform(bench, &stacks::distributions(count))
    });
    grow(table, "key, without Terraform", 500, |count| {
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

/// The target is what an object added between one and `count`, so no fixed cost counts in our favour.
fn grow(table: &mut Table, thing: &str, count: usize, measure: impl Fn(usize) -> Vec<Figure>) {
    let sizes = [1, count, GROWTH * count];
    let figures = sizes.map(measure);
    for (index, (name, unit, _)) in figures[0].iter().enumerate() {
        let added = |from: usize| {
            let more = figures[from + 1][index].2? - figures[from][index].2?;
            Some(more / (sizes[from + 1] - sizes[from]) as f64)
        };
        let work = format!("Each {thing}, from {count} to {}: {name}", sizes[2]);
        let row = Row::new(work, *unit, added(1));
        table.add(match added(0) {
            Some(small) => row.target(Target::AtMost(small)),
            None => row,
        });
    }
}

pub fn measure_large(bench: &Bench, table: &mut Table) {
    let count = GROWTH * FUNCTIONS;
    let times = |stack: Stack| [APPLY, PLAN].map(|command| seconds(&stack, command));
    let under = |provider| times(bench.stack(provider, &stacks::functions(count)));
    let floor = times(bench.bare_stack(&stacks::same_graph(count)));
    let (ours, official) = (under(Provider::Ours), bench.official.map(under));
    for (index, name) in ["first apply", "plan"].into_iter().enumerate() {
        let work = format!("{count} functions: {name}");
        table.add(
            Row::new(work, Unit::Seconds, ours[index])
                .official(official.map(|times| times[index]))
                .floor(floor[index])
                .target(Target::AtMost(2.0 * floor[index])),
        );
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
