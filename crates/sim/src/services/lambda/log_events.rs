//! A run as CloudWatch Logs shows it: what the code logged, between Lambda's own lines.

use std::time::Duration;

use serde_json::{Value, json};

use crate::clock::Time;
use crate::protocol::drop_nulls;
use crate::runtime::sandbox::{Failure, Line, Program, Run};

/// From the least to the most severe.
const LEVELS: [&str; 6] = ["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"];

struct Writer<'a> {
    program: &'a Program,
    time: String,
    events: Vec<String>,
}

/// `request` is `None` for a warm-up, which only loads the code.
pub fn of(program: &Program, run: &Run, request: Option<&str>, now: Time) -> Vec<String> {
    let mut log = Writer {
        program,
        time: now.iso(),
        events: Vec::new(),
    };
    if let Some(init) = &run.init {
        let runtime = program.deployment.text("Runtime");
        let text = format!("INIT_START Runtime Version: {runtime}");
        log.platform("initStart", text, json!({"runtimeVersion": runtime}));
        init.lines.iter().for_each(|line| log.line(line, None));
    }
    if let Some(id) = request {
        let version = &program.version;
        let text = format!("START RequestId: {id} Version: {version}");
        log.platform("start", text, json!({"requestId": id, "version": version}));
    }
    run.call
        .lines
        .iter()
        .for_each(|line| log.line(line, request));
    if let Err(failure) = &run.result {
        log.failure(failure, request);
    }
    if let Some(id) = request {
        log.report(run, id);
    }
    log.events
}

impl Writer<'_> {
    fn line(&mut self, line: &Line, request: Option<&str>) {
        let Line { level, text } = line;
        let time = &self.time;
        let event = match level.as_deref() {
            None => text.clone(),
            Some(level) if self.is_json() => {
                if self.hides(level, "ApplicationLogLevel") {
                    return;
                }
                json!({"timestamp": time, "level": level, "requestId": request, "message": text})
                    .to_string()
            }
            Some(level) if self.is_python() => {
                format!("[{level}]\t{time}\t{}\t{text}", request.unwrap_or_default())
            }
            Some(level) => format!(
                "{time}\t{}\t{level}\t{text}",
                request.unwrap_or("undefined")
            ),
        };
        self.events.push(event + "\n");
    }

    fn failure(&mut self, failure: &Failure, request: Option<&str>) {
        let (level, text) = match failure {
            Failure::Function(error) if !self.is_python() => {
                (Some("ERROR".into()), format!("Invoke Error \t{error}"))
            }
            other => (None, format!("[ERROR] {other}")),
        };
        self.line(&Line { level, text }, request);
    }

    fn report(&mut self, run: &Run, id: &str) {
        let millis = |time: Duration| (time.as_secs_f64() * 1e5).round() / 100.0;
        let init = run.init.as_ref().map(|init| millis(init.time));
        let (duration, used) = (millis(run.call.time), run.memory_used);
        let billed = (duration + init.unwrap_or_default()).ceil();
        let size = &self.program.deployment.settings["MemorySize"];
        let mut text = format!(
            "REPORT RequestId: {id}\tDuration: {duration:.2} ms\tBilled Duration: {billed} ms\t\
             Memory Size: {size} MB\tMax Memory Used: {used} MB\t"
        );
        text.extend(init.map(|init| format!("Init Duration: {init:.2} ms\t")));
        let metrics = json!({
            "durationMs": duration,
            "billedDurationMs": billed,
            "memorySizeMB": size,
            "maxMemoryUsedMB": used,
            "initDurationMs": init,
        });
        if !self.is_json() {
            self.events.push(format!("END RequestId: {id}\n"));
        }
        self.platform("report", text, json!({"requestId": id, "metrics": metrics}));
    }

    fn platform(&mut self, kind: &str, text: String, mut record: Value) {
        drop_nulls(&mut record);
        let event =
            json!({"time": self.time, "type": format!("platform.{kind}"), "record": record});
        match self.is_json() {
            true if self.hides("INFO", "SystemLogLevel") => {}
            true => self.events.push(format!("{event}\n")),
            false => self.events.push(text + "\n"),
        }
    }

    fn hides(&self, level: &str, setting: &str) -> bool {
        let least = self.logging()[setting].as_str().unwrap_or_default();
        // Python says WARNING and CRITICAL.
        let rank = |name: &str| LEVELS.iter().position(|it| name.starts_with(it));
        rank(level).is_some_and(|own| Some(own) < rank(least))
    }

    fn is_json(&self) -> bool {
        self.logging()["LogFormat"] == "JSON"
    }

    fn is_python(&self) -> bool {
        self.program
            .deployment
            .text("Runtime")
            .starts_with("python")
    }

    fn logging(&self) -> &Value {
        &self.program.deployment.settings["LoggingConfig"]
    }
}
