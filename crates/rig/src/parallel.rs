//! Runs the many cases of one generated test side by side.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Checks every case, and then fails with all that panicked.
#[track_caller]
pub fn check_each<T: Display + Sync>(cases: &[T], check: impl Fn(&T) + Sync) {
    assert!(!cases.is_empty(), "there is no case to check");
    let next = AtomicUsize::new(0);
    let work = || {
        let mut failures = Vec::new();
        while let Some(case) = cases.get(next.fetch_add(1, Ordering::Relaxed)) {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(case))) {
                failures.push(format!("=== {case}\n{}", message(&*panic)));
            }
        }
        failures
    };
    // A case spends much of its time waiting.
    let workers = 2 * thread::available_parallelism().map_or(1, usize::from);
    let failures: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        let ended = workers.into_iter().map(|worker| worker.join());
        ended
            .flat_map(|failures| failures.expect("each panic was caught"))
            .collect()
    });
    assert!(
        failures.is_empty(),
        "{} of {} cases failed:\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or_else(|| panic.downcast_ref().copied())
        .unwrap_or_default()
}

#[test]
#[should_panic(expected = "1 of 3 cases failed:\n=== 2\nit is even")]
fn a_failing_case_is_named() {
    check_each(&[1, 2, 3], |number| assert!(number % 2 == 1, "it is even"));
}
