//! `awsedge run`, beside the same stack without it.

use awsedge_rig::Stack;

use super::everyday::FUNCTIONS;
use super::table::{Row, Table, Target, Unit};
use super::{APPLY, Bench, run_plainly, seconds, stacks};

pub fn measure(bench: &Bench, table: &mut Table) {
    let Some(official) = bench.official else {
        return;
    };
    let our_types = stacks::functions(FUNCTIONS);
    let mixed = our_types.clone() + stacks::FOREIGN_RESOURCE;
    let overlaid = |config| {
        let mut stack = bench.stack(official, config);
        stack.enter_overlay();
        // The first run on a machine checks the official provider's hash and caches its schema.
        run_plainly(&stack, &["validate"]);
        stack
    };

    let mut stack = overlaid(&our_types);
    run_plainly(&stack, APPLY);
    table.add(
        plans(bench, "Overlay, our types alone: plan", &mut stack).target(Target::TimesAsFast(5.0)),
    );

    let mut stack = overlaid(&mixed);
    table.add(
        Row::new(
            "Overlay, mixed stack: first apply",
            Unit::Seconds,
            seconds(&stack, APPLY),
        )
        .official(seconds(&bench.stack(official, &mixed), APPLY))
        .target(Target::TimesAsFast(8.0)),
    );
    table.add(
        plans(bench, "Overlay, mixed stack: plan", &mut stack)
            .target(Target::TimesAsFast(1.0 / 1.1)),
    );
}

fn plans(bench: &Bench, work: &str, stack: &mut Stack) -> Row {
    let ours = bench.plan_time(stack);
    stack.leave_overlay();
    Row::new(work, Unit::Seconds, ours).official(bench.plan_time(stack))
}
