//! The lines of many log groups, merged in time order.

use futures_util::{StreamExt, stream};
use jiff::Timestamp;

use super::feed::{Feed, Line};
use super::log_groups::{self, LogGroup, Search};
use super::reason;
use crate::services::prelude::*;

const DISABLED: &str = "not enabled for this account";
const PARALLEL_CALLS: usize = 80;
/// Most regions have no group, and are asked only on every so many passes.
const PASSES_BETWEEN_SEARCHES: u64 = 3;

/// Each pass gives the lines that no earlier one gave, in batches. It holds at most a page for each group.
pub struct Tail {
    name: String,
    feeds: Vec<Feed>,
    is_known: bool,
    passes: u64,
    notes: Vec<String>,
    /// The groups that this pass could not read, by reason and region.
    unread: BTreeMap<(String, String), BTreeSet<String>>,
    told: BTreeSet<(LogGroup, String)>,
    /// The first error of this pass, or the first that was not about one region's permissions.
    error: Option<Error>,
    has_answer: bool,
    cx: Context,
}

impl Tail {
    pub(crate) async fn open(name: &str, since: Timestamp, cx: Context) -> Result<Self> {
        let search = Search::of(name, &cx).await?;
        let feeds = search.groups.into_iter();
        Ok(Self {
            name: name.to_owned(),
            feeds: feeds.map(|group| Feed::new(group, since)).collect(),
            is_known: search.is_known,
            passes: 0,
            notes: search.notes,
            unread: BTreeMap::new(),
            told: BTreeSet::new(),
            error: None,
            has_answer: false,
            cx,
        })
    }

    pub fn begin_pass(&mut self) {
        let is_searching = self.passes.is_multiple_of(PASSES_BETWEEN_SEARCHES);
        let feeds = self.feeds.iter_mut();
        (feeds.filter(|feed| feed.exists || is_searching)).for_each(Feed::begin);
        (self.passes, self.error, self.has_answer) = (self.passes + 1, None, false);
    }

    /// The next lines, which may be none, until the pass is over.
    pub async fn next_lines(&mut self) -> Option<Vec<Line>> {
        if self.feeds.iter().all(|feed| feed.pass.is_none()) {
            return None;
        }
        let cx = &self.cx;
        let due = self.feeds.iter_mut();
        let due = due.filter(|feed| feed.pass.is_some() && feed.lines.is_empty());
        let pages = stream::iter(due)
            .map(|feed| async move { (feed.read_page(cx).await, feed.group.clone()) })
            .buffer_unordered(PARALLEL_CALLS);
        for (outcome, group) in pages.collect::<Vec<_>>().await {
            match outcome {
                Ok(()) => self.has_answer = true,
                Err(error) => self.record(&group, error),
            }
        }
        let unfinished = self.feeds.iter().filter_map(|feed| feed.pass.as_ref());
        let complete_until = unfinished.map(|pass| pass.reached).min();
        let until = complete_until.unwrap_or(i64::MAX);
        let mut lines = Vec::from_iter(self.feeds.iter_mut().flat_map(|it| it.take_until(until)));
        lines.sort_by_key(|line| line.time);
        Some(lines)
    }

    /// After a pass: sentences on what could not be read. None is given twice.
    pub fn take_notes(&mut self) -> Vec<String> {
        let mut notes = std::mem::take(&mut self.notes);
        let mut alike = BTreeMap::<_, Vec<String>>::new();
        for ((why, region), groups) in std::mem::take(&mut self.unread) {
            let groups = match why == DISABLED {
                true => "logs".to_owned(),
                false => Vec::from_iter(groups).join(", "),
            };
            alike.entry((why, groups)).or_default().push(region);
        }
        notes.extend(alike.into_iter().map(|((why, groups), regions)| {
            format!("Could not read {groups} in {}: {why}.", regions.join(", "))
        }));
        notes
    }

    /// After a pass: whether another is of any use.
    pub fn check(&self) -> Result {
        let may_pass = |error: &Error| {
            error.is_transient() || error.failure().is_some_and(|it| it.code.is_empty())
        };
        let is_lasting = |error: &Error| self.passes == 1 || !may_pass(error);
        match &self.error {
            Some(error) if !self.has_answer && is_lasting(error) => Err(error.clone()),
            _ if !self.is_known && !self.has_group() && !self.is_incomplete() => {
                Err(log_groups::unknown(&self.name))
            }
            _ => Ok(()),
        }
    }

    /// Whether the last pass missed a region for another reason than its being denied or disabled.
    pub fn is_incomplete(&self) -> bool {
        self.error.as_ref().is_some_and(|it| closure(it).is_none())
    }

    /// Whether any of the log groups has been seen to exist.
    pub fn has_group(&self) -> bool {
        self.feeds.iter().any(|feed| feed.exists)
    }

    fn record(&mut self, group: &LogGroup, error: Error) {
        let closure = closure(&error);
        if closure.is_some() {
            // Each denial is a line in an audit log.
            self.feeds.retain(|feed| feed.group != *group);
        }
        // A request's id would make each error another.
        let code = error.failure().map_or("", |failure| &failure.code);
        let why = closure.clone().unwrap_or_else(|| match code {
            "" => reason(&error),
            code => format!("AWS answered {code}"),
        });
        if self.told.insert((group.clone(), code.to_owned())) {
            let groups = self.unread.entry((why, group.region.clone())).or_default();
            groups.insert(group.name.clone());
        }
        if closure.is_none() || self.error.is_none() {
            self.error = Some(error);
        }
    }
}

/// Why a region is closed to these credentials, if that is the error.
fn closure(error: &Error) -> Option<String> {
    match error.is("UnrecognizedClientException") {
        true => Some(DISABLED.to_owned()),
        false => error.is_denied().then(|| reason(error)),
    }
}
