//! What a user does after `kill -9`: applies again, and imports what an error says to import.

use awsedge_rig::{Run, Running, Stack, eventually};
use regex_lite::Regex;

/// Starts a command that will be killed. With one change at a time, core is not writing state just then.
pub fn start_doomed(stack: &Stack, command: &[&str]) -> Running {
    stack.start(&[command, &["-parallelism=1"]].concat())
}

/// Waits until AWS has taken the call whose reply a fault holds back, or the command has ended.
pub fn await_held_call(stack: &Stack, running: &mut Running) {
    let is_held = || stack.cloud().calls().iter().any(|it| it.fault == "slow");
    eventually("the call is made", || is_held() || running.has_ended());
}

/// Runs `command`, and once more if it names an object to import.
pub fn recover(stack: &Stack, command: &[&str]) -> Run {
    let run = stack.run(command);
    let address = Regex::new(r"\n  with (\S+),\n").unwrap();
    match (address.captures(&run.stderr), import_id(&run.stderr)) {
        (Some(address), Some(id)) => {
            stack.import(&address[1], &id);
            stack.run(command)
        }
        _ => run,
    }
}

/// The id that a diagnostic says to import.
pub fn import_id(said: &str) -> Option<String> {
    let unwrapped = Vec::from_iter(said.split_whitespace()).join(" ");
    let advice = r#"import it with the id "([^"]+)"|terraform import \S+ (\S+)"#;
    let found = Regex::new(advice).unwrap().captures(&unwrapped)?;
    Some(found.get(1).or(found.get(2))?.as_str().to_owned())
}
