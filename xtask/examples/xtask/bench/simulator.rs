//! What the simulator costs before it is used.

use std::time::{Duration, Instant};

use super::table::{MIB, Row, Table, Target, Unit};
use super::{Bench, usage};

pub fn measure(bench: &Bench, table: &mut Table) {
    let start = bench.median(|| {
        let started = Instant::now();
        let cloud = bench.simulator(1).start();
        cloud.functions();
        started.elapsed().as_secs_f64()
    });
    table.add(
        Row::new(
            "Simulator: from start to its first reply",
            Unit::Seconds,
            start,
        )
        .target(Target::AtMost(0.05)),
    );

    let cloud = bench.simulator(1).start();
    cloud.functions();
    std::thread::sleep(Duration::from_secs(1));
    table.add(
        Row::new(
            "Simulator: idle memory",
            Unit::Memory,
            usage::resident(cloud.pid()),
        )
        .target(Target::AtMost(30.0 * MIB)),
    );
}
