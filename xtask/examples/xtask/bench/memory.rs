//! The memory of one process, from Linux's `/proc`. Elsewhere these figures stay empty.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use awsedge_rig::Stack;

pub fn resident(pid: i32) -> Option<f64> {
    status_bytes(&pid.to_string(), "VmRSS:")
}

/// The peak resident bytes of the largest plugin process that the command starts.
pub fn plugin_peak(stack: &Stack, args: &[&str]) -> Option<f64> {
    let mut running = stack.start_unchecked(args);
    let core = running.pid();
    let ended = AtomicBool::new(false);
    thread::scope(|scope| {
        let sampler = scope.spawn(|| {
            let mut peak: Option<f64> = None;
            while !ended.load(Ordering::Relaxed) {
                let peaks = plugins_of(core).filter_map(|pid| status_bytes(&pid, "VmHWM:"));
                peak = peaks.chain(peak).reduce(f64::max);
                thread::sleep(Duration::from_millis(2));
            }
            peak
        });
        let run = running.finish();
        ended.store(true, Ordering::Relaxed);
        run.ok();
        sampler.join().expect("sampling does not panic")
    })
}

fn plugins_of(core: i32) -> impl Iterator<Item = String> {
    // The kernel cuts a process's name at 15 bytes. Its state and its parent follow.
    let is_plugin = move |stat: String| {
        let after_name = stat.split_once("(terraform-provi) ");
        after_name.is_some_and(|(_, rest)| rest.split(' ').nth(1) == Some(&core.to_string()))
    };
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    processes
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.parse::<u32>().is_ok())
        .filter(move |pid| fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(is_plugin))
}

fn status_bytes(pid: &str, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    let kibibytes: f64 = line.trim().strip_suffix(" kB")?.parse().ok()?;
    Some(kibibytes * 1024.0)
}
