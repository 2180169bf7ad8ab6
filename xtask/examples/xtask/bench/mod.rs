//! `cargo xtask bench`: us beside the official provider, in one run, on the same configurations.
//!
//! `docs/guides/performance.md` gives the method.

mod everyday;
mod folder;
mod keys;
mod overlay;
mod scale;
mod simulator;
mod site;
mod stacks;
mod table;
mod usage;
mod waits;

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use awsedge_rig::{Cli, Cloud, Install, Provider, Run, Setup, Simulator, Stack};
use clap::ValueEnum;

use crate::cargo::{self, Profile};
use table::{Row, Table};

#[derive(clap::Args)]
pub struct Options {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// How many times each quick command runs
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Leave out the official provider, and with it the overlay
    #[arg(long)]
    ours_only: bool,
    /// The build to measure
    #[arg(long, default_value = "release")]
    profile: Profile,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// Plans, validate, the first apply, memory, API calls and size on disk
    Everyday,
    /// Plans of examples/static-site
    Site,
    /// `awsedge run`, on our types alone and on a mixed stack
    Overlay,
    /// How soon a wait ends, and Ctrl-C
    Waits,
    /// AWS's usual durations and rate limits, in real time (five minutes, in the background)
    Realistic,
    /// What each added object costs, and large zips
    Scale,
    /// `aws_s3_folder`, beside `aws s3 sync` and beside `aws_s3_object`
    Folder,
    /// 200 functions, beside core alone and the official provider (which takes 20 minutes)
    Large,
    /// The simulator's start and idle memory
    Simulator,
}

/// What every part measures with.
struct Bench {
    cli: Cli,
    programs: PathBuf,
    repeats: u32,
    /// `None` under `--ours-only`.
    official: Option<Provider>,
}

pub fn run(options: &Options) -> Result<()> {
    let bench = Bench {
        programs: cargo::build(options.profile)?,
        cli: Cli::find()?,
        repeats: options.repeats,
        official: (!options.ours_only).then_some(Provider::Official),
    };
    let started = Instant::now();
    let wanted = |part| options.parts.is_empty() || options.parts.contains(&part);
    let mut table = Table::default();
    thread::scope(|scope| {
        let deploying = wanted(Part::Realistic).then(|| waits::Deploying::start(&bench));
        let background = deploying.map(|deploying| scope.spawn(|| deploying.finish()));
        let parts: [(Part, Measure); _] = [
            (Part::Everyday, everyday::measure),
            (Part::Site, site::measure),
            (Part::Overlay, overlay::measure),
            (Part::Waits, waits::measure),
            (Part::Realistic, waits::measure_rate_limited),
            (Part::Scale, scale::measure),
            (Part::Folder, folder::measure),
            (Part::Large, scale::measure_large),
            (Part::Simulator, simulator::measure),
        ];
        for (_, measure) in parts.into_iter().filter(|(part, _)| wanted(*part)) {
            measure(&bench, &mut table);
        }
        if let Some(background) = background {
            let rows: Vec<Row> = background.join().expect("the realistic apply succeeds");
            rows.into_iter().for_each(|row| table.add(row));
        }
    });
    println!("{table}");
    println!(
        "{} on {}, {} cores, medians of {}; the run took {} s.",
        bench.cli_version(),
        awsedge_rig::tools::platform(),
        thread::available_parallelism()?,
        bench.repeats,
        started.elapsed().as_secs()
    );
    Ok(())
}

impl Bench {
    /// A simulator in which nothing takes time, and no rate is limited.
    fn instant_cloud(&self) -> Cloud {
        self.simulator(1_000_000)
            .set(&["rate_limits=false"])
            .start()
    }

    fn simulator(&self, speed: u32) -> Simulator {
        Simulator {
            speed,
            programs: self.programs.clone(),
            ..Simulator::default()
        }
    }

    fn setup(&self, provider: Provider) -> Setup {
        Setup {
            cli: self.cli.clone(),
            provider,
            install: Install::Program,
        }
    }

    /// An initialized stack, in an instant simulator of its own.
    fn stack(&self, provider: Provider, config: &str) -> Stack {
        let stack = self.instant_cloud().stack_with(self.setup(provider));
        stack.write("main.tf", config);
        stack.init();
        stack
    }

    /// A stack that names no provider, with as many resources as `functions` come to.
    fn floor_stack(&self, functions: usize) -> Stack {
        self.bare_stack(&stacks::floor(functions))
    }

    fn bare_stack(&self, config: &str) -> Stack {
        let stack = self.stack(Provider::Ours, config);
        stack.remove("versions.tf");
        stack.remove(".terraform.lock.hcl");
        stack.init();
        stack
    }

    /// The median of a measurement.
    fn median(&self, mut measure: impl FnMut() -> f64) -> f64 {
        let mut figures: Vec<_> = (0..self.repeats).map(|_| measure()).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    }

    /// The median seconds of a plan, which must be empty.
    fn plan_time(&self, stack: &Stack) -> f64 {
        self.median(|| seconds(stack, PLAN))
    }

    fn cli_version(&self) -> String {
        let version = self.stack(Provider::Ours, "").run(&["version"]).ok();
        version.stdout.lines().next().unwrap_or_default().to_owned()
    }
}

const PLAN: &[&str] = &["plan", "-detailed-exitcode"];
const APPLY: &[&str] = &["apply", "-auto-approve"];

fn seconds(stack: &Stack, args: &[&str]) -> f64 {
    run_plainly(stack, args).elapsed.as_secs_f64()
}

/// Runs a command that must succeed, without the log that the tests turn on.
fn run_plainly(stack: &Stack, args: &[&str]) -> Run {
    // The official provider takes longer over 200 functions than any test may.
    let patience = Duration::from_hours(1);
    stack.start_unchecked(args).finish_within(patience).ok()
}

type Measure = fn(&Bench, &mut Table);
