//! The memory and processor time of a process, from Linux's `/proc`. Elsewhere these figures stay empty.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use awsedge_rig::Stack;

pub fn resident(pid: i32) -> Option<f64> {
    status_bytes(&pid.to_string(), "VmRSS:")
}

/// What the plugin's processes used during one command.
#[derive(Clone, Copy)]
pub struct Usage {
    /// The resident bytes of the largest.
    pub peak: f64,
    /// The processor seconds of all.
    pub cpu: f64,
}

pub fn of_plugin(stack: &Stack, args: &[&str]) -> Option<Usage> {
    let mut running = stack.start_unchecked(args);
    let core = running.pid();
    let ended = AtomicBool::new(false);
    thread::scope(|scope| {
        let sampler = scope.spawn(|| {
            let (mut peak, mut by_thread) = (None, HashMap::new());
            while !ended.load(Ordering::Relaxed) {
                for pid in plugins_of(core) {
                    peak = status_bytes(&pid, "VmHWM:")
                        .into_iter()
                        .chain(peak)
                        .reduce(f64::max);
                    by_thread.extend(seconds_by_thread(&pid));
                }
                thread::sleep(Duration::from_millis(2));
            }
            let cpu = by_thread.values().sum();
            peak.map(|peak| Usage { peak, cpu })
        });
        let run = running.finish();
        ended.store(true, Ordering::Relaxed);
        run.ok();
        sampler.join().expect("sampling does not panic")
    })
}

/// The process's own count is in steps of 10 ms, which is too coarse for a short run.
fn seconds_by_thread(pid: &str) -> impl Iterator<Item = (PathBuf, f64)> + use<> {
    let threads = fs::read_dir(format!("/proc/{pid}/task"))
        .into_iter()
        .flatten();
    threads.flatten().filter_map(|thread| {
        let counts = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        let nanoseconds: f64 = counts.split(' ').next()?.parse().ok()?;
        Some((thread.path(), nanoseconds / 1e9))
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
