//! `awsedge status` and `awsedge logs`.

mod logs;
mod status;

use awsedge_rig::Run;

/// What could steer a terminal: an escape, a bell, an 8-bit escape, DEL and a turn of direction.
const HOSTILE: &str = "\u{1b}[2J\u{7}\u{9b}31m\u{7f}\u{202e}";

#[track_caller]
fn assert_harmless(run: &Run) {
    let text = run.text();
    let steers = |letter: &char| (letter.is_control() && *letter != '\n') || *letter == '\u{202e}';
    assert_eq!(text.chars().find(steers), None, "{text:?}");
}
