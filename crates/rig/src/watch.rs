//! Looks at something again and again.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;
use std::time::Instant;

use crate::process::PATIENCE;

const PAUSE: Duration = Duration::from_millis(50);

/// What `look` saw from before `work` began until after it ended.
pub fn watching<T: Send, R>(
    mut look: impl FnMut() -> T + Send,
    work: impl FnOnce() -> R,
) -> Vec<T> {
    let mut seen = vec![look()];
    thread::scope(|scope| {
        // Dropping the sender ends the watch, also when `work` panics.
        let (working, ended) = mpsc::channel::<()>();
        let (seen, look) = (&mut seen, &mut look);
        scope.spawn(move || {
            while ended.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout) {
                seen.push(look());
            }
        });
        work();
        drop(working);
    });
    seen.push(look());
    seen
}

/// Waits until `holds`, which `what` describes.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(PAUSE);
    }
}
