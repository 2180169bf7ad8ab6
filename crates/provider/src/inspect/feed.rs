//! Reading one log group, page by page and again and again, without repeating or losing a line.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::log_groups::LogGroup;
use crate::services::prelude::*;

/// How long after its own time a line may reach CloudWatch and still be shown.
const LATEST_MILLIS: i64 = 15 * 60 * 1000;
/// How far back a pass looks while the long look is dear, as it is on a busy log.
const SOON_MILLIS: i64 = 30 * 1000;
/// Long looks take at most one part in this many of the time.
const LONG_LOOK_SHARE: u32 = 10;
/// For the retries of one page.
const PATIENCE: Duration = Duration::from_secs(15);

pub struct Line {
    pub time: Timestamp,
    pub region: String,
    /// A function's name or a distribution's id.
    pub source: String,
    pub log_group: String,
    pub log_stream: String,
    pub message: String,
}

pub struct Feed {
    pub group: LogGroup,
    /// Oldest first.
    pub lines: Vec<Line>,
    pub pass: Option<Pass>,
    pub exists: bool,
    window: Window,
}

/// One reading of the group from some time on. Times are in milliseconds since 1970.
pub struct Pass {
    /// No later page has an earlier line.
    pub reached: i64,
    start: i64,
    began: i64,
    is_long: bool,
    token: Option<String>,
    /// In calls.
    spent: Duration,
}

/// CloudWatch finds lines by their own time and not by when they arrived, so passes overlap.
struct Window {
    /// Where the next long look starts, and the next short one.
    long_start: i64,
    short_start: i64,
    long_look_due: i64,
    /// The times of the lines that a later pass may meet again, by their ids.
    seen: HashMap<String, i64>,
}

impl Feed {
    pub fn new(group: LogGroup, since: Timestamp) -> Self {
        Self {
            group,
            lines: Vec::new(),
            pass: None,
            exists: false,
            window: Window::new(since.as_millisecond().max(0)),
        }
    }

    pub fn begin(&mut self) {
        self.pass = Some(self.window.begin(Timestamp::now().as_millisecond()));
    }

    /// An error ends the pass, and the next one covers its time again.
    pub async fn read_page(&mut self, cx: &Context) -> Result {
        let Some(mut pass) = self.pass.take() else {
            return Ok(());
        };
        let cx = &cx.in_region(&self.group.region).within(PATIENCE);
        let request = cx.logs().filter_log_events();
        let request = (request.log_group_name(&self.group.name))
            .start_time(pass.start)
            .set_next_token(pass.token.clone());
        let asked = Instant::now();
        let Some(page) = cx.call(|| request.clone().send()).await.found()? else {
            return Ok(());
        };
        pass.spent += asked.elapsed();
        self.exists = true;
        for event in page.events.into_iter().flatten() {
            let time = event.timestamp.unwrap_or_default();
            pass.reached = pass.reached.max(time);
            let stream = event.log_stream_name.unwrap_or_default();
            let id = event.event_id.unwrap_or_default();
            if self.group.wants(&stream) && self.window.admit(id, time, &pass) {
                self.lines.push(Line {
                    time: Timestamp::from_millisecond(time).unwrap_or_default(),
                    region: self.group.region.clone(),
                    source: self.group.source.clone(),
                    log_group: self.group.name.clone(),
                    log_stream: stream,
                    message: event.message.unwrap_or_default(),
                });
            }
        }
        self.window.forget_settled();
        match page.next_token.filter(|token| !token.is_empty()) {
            None => self.window.finish(&pass),
            token if token == pass.token => return Err(Error::incomplete("a new page marker")),
            token => self.pass = Some(Pass { token, ..pass }),
        }
        Ok(())
    }

    pub fn take_until(&mut self, time: i64) -> impl Iterator<Item = Line> {
        let count = (self.lines).partition_point(|line| line.time.as_millisecond() <= time);
        self.lines.drain(..count)
    }
}

impl Window {
    fn new(since: i64) -> Self {
        Self {
            long_start: since,
            short_start: since,
            long_look_due: 0,
            seen: HashMap::new(),
        }
    }

    fn begin(&self, now: i64) -> Pass {
        let is_long = now >= self.long_look_due;
        let start = match is_long {
            true => self.long_start,
            false => self.short_start.max(self.long_start),
        };
        Pass {
            reached: start,
            start,
            began: now,
            is_long,
            token: None,
            spent: Duration::ZERO,
        }
    }

    /// Whether the line is new.
    fn admit(&mut self, id: String, time: i64, pass: &Pass) -> bool {
        if pass.is_long {
            // Even if this pass fails, none goes back further. So a long history takes no memory.
            let settled = time.min(pass.began - LATEST_MILLIS);
            self.long_start = self.long_start.max(settled);
        }
        self.seen.insert(id, time).is_none()
    }

    fn finish(&mut self, pass: &Pass) {
        self.short_start = self.short_start.max(pass.began - SOON_MILLIS);
        if pass.is_long {
            let rest = (pass.spent * LONG_LOOK_SHARE).as_millis() as i64;
            self.long_look_due = pass.began + rest;
            self.long_start = self.long_start.max(pass.began - LATEST_MILLIS);
        }
    }

    fn forget_settled(&mut self) {
        self.seen.retain(|_, time| *time >= self.long_start);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An hour of history, then two hours of following, on a log that is dear or cheap to read.
    #[test]
    fn each_line_is_shown_once_however_late_it_arrives() {
        const HOUR: i64 = 3_600_000;
        for (seed, spent) in [(1, 0), (2, 5), (3, 200)] {
            let mut rng = fastrand::Rng::with_seed(seed);
            let times = (0..3 * HOUR).step_by(20_000);
            let log = Vec::from_iter(times.map(|time| (time, time + rng.i64(0..LATEST_MILLIS))));
            let (mut window, mut shown) = (Window::new(0), Vec::new());
            for now in (HOUR..5 * HOUR).step_by(7000) {
                let mut pass = window.begin(now);
                pass.spent = Duration::from_secs(spent);
                let found = log.iter().filter(|it| it.0 >= pass.start && it.1 <= now);
                let fails_after = (rng.u8(..5) == 0 || now == HOUR).then(|| rng.usize(..30));
                for (time, _) in found.take(fails_after.unwrap_or(usize::MAX)) {
                    if window.admit(time.to_string(), *time, &pass) {
                        shown.push(*time);
                    }
                }
                window.forget_settled();
                if fails_after.is_none() {
                    window.finish(&pass);
                }
            }
            shown.sort_unstable();
            assert_eq!(shown, Vec::from_iter(log.iter().map(|it| it.0)), "{seed}");
            assert!(window.seen.is_empty(), "old lines are forgotten");
        }
    }
}
