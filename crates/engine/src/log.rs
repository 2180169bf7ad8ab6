//! Lines for `TF_LOG`. Core reads the level from the prefix. Never log a request or AWS's message.

use std::fmt::Display;
use std::io::Write;

pub fn info(message: impl Display) {
    line("INFO", &message);
}

pub fn debug(message: impl Display) {
    line("DEBUG", &message);
}

fn line(level: &str, message: &dyn Display) {
    if tfplugin::transport::launched_by_cli() || std::env::var_os("TF_LOG").is_some() {
        _ = std::io::stderr().write_all(format!("[{level}] awsedge: {message}\n").as_bytes());
    }
}
