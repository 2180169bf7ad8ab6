//! A part of a bucket's configuration, and reading it although S3's reads lag.
//!
//! A read may show what a write replaced, even after another has shown the new content. So a write notes a
//! digest of what it replaces, and a read that shows just that is made again.

use std::future::ready;
use std::time::Duration;

use engine::log;
use serde::{Deserialize, Serialize};
use tfplugin::{Body, Draft, Moment, Private, Schema, Value};
use tokio::time::Instant;

use super::remote::{Remote, is_unsupported};
use crate::services::prelude::*;

const REPLACED: Note<Vec<Replaced>> = Note::new("replaced_settings");
/// For how many seconds after a write its forerunner may still be read.
const HAUNTING: i64 = 900;
/// How long a write is given to show.
const LONGEST_LAG: Duration = Duration::from_secs(60);
/// How long reads must agree on something unexpected before they are believed.
const LONGEST_DOUBT: Duration = Duration::from_secs(4);

/// What S3 reads and writes whole.
pub trait Part: Block + Send + Sync + 'static {
    /// Completes "the bucket's …".
    const NAME: &'static str;

    /// `None` if the bucket has none.
    fn get(bucket: &Remote) -> impl Future<Output = Result<Option<Self>>> + Send;

    fn put(&self, bucket: &Remote) -> impl Future<Output = Result> + Send;

    /// Gives what was read the form of `known`, wherever that means the same or S3 does not tell.
    fn respell(&mut self, _known: &Self, _bucket: &Remote) -> impl Future<Output = ()> + Send {
        ready(())
    }

    /// Whether S3 holding `held` is all that this asks for.
    fn is_met_by(&self, held: &Self) -> bool {
        is_met(Self::body(), &self.to_value(), &held.to_value())
    }
}

/// What one read found.
pub struct Sighting<P> {
    pub held: Option<P>,
    /// Whether it is what was expected.
    pub is_met: bool,
    digest: u32,
}

#[derive(Serialize, Deserialize)]
struct Replaced {
    digest: u32,
    /// In seconds since 1970.
    at: i64,
}

impl Remote {
    /// One read.
    pub async fn look<P: Part>(&self, expected: &P) -> Result<Sighting<P>> {
        let mut held = Box::pin(P::get(self)).await.or_gone()?;
        let digest = digest(P::NAME, held.as_ref().map(P::to_value));
        if let Some(held) = &mut held {
            held.respell(expected, self).await;
        }
        Ok(Sighting {
            is_met: held.as_ref().is_some_and(|held| expected.is_met_by(held)),
            held,
            digest,
        })
    }

    /// The read before a write, which can do without it.
    pub async fn look_first<P: Part>(&self, wanted: &P) -> Result<Option<Sighting<P>>> {
        match self.look(wanted).await {
            Err(error) if is_unsupported(&error) => Ok(None),
            other => other.permitted(),
        }
    }

    /// Writes it over what `before` found.
    pub async fn write<P: Part>(&self, part: &P, before: Option<&Sighting<P>>) -> Result {
        Box::pin(part.put(self)).await?;
        if let Some(before) = before.filter(|before| !before.is_met) {
            self.note_digest(before.digest);
        }
        Ok(())
    }

    /// For a write that was made some other way.
    pub fn note_replaced<P: Part>(&self, held: &P) {
        self.note_digest(digest(P::NAME, Some(held.to_value())));
    }

    /// A refresh's read, where state holds `known`.
    pub async fn read<P: Part>(&self, known: &P) -> Result<Option<P>> {
        let started = Instant::now();
        loop {
            let seen = self.look(known).await?;
            if seen.is_met || !self.was_replaced(seen.digest) {
                return Ok(seen.held);
            }
            if started.elapsed() > LONGEST_DOUBT {
                self.forget(seen.digest);
                return Ok(seen.held);
            }
            self.pause(started, P::NAME).await?;
        }
    }

    /// Reads until a write shows, or until it is clear that S3 holds something else.
    pub async fn read_back<P: Part>(&self, written: &P) -> Result<Sighting<P>> {
        let started = Instant::now();
        let left = self.cx.deadline().saturating_duration_since(started);
        let lag = match self.cx.has_own_timeout() {
            true => left,
            false => LONGEST_LAG.min(left),
        };
        loop {
            let patience = match self.look(written).await {
                Ok(seen) if seen.is_met => return Ok(seen),
                Ok(seen) if self.was_replaced(seen.digest) => (lag, Ok(seen)),
                Ok(seen) => (LONGEST_DOUBT, Ok(seen)),
                // A new bucket comes and goes too.
                Err(error) if error.is_not_found() => (lag, Err(error)),
                Err(error) => return Err(error),
            };
            match patience {
                (limit, outcome) if started.elapsed() >= limit => return outcome,
                _ => self.pause(started, P::NAME).await?,
            }
        }
    }

    /// After a delete: reads for as long as `lingers` holds of what they show. It never fails.
    pub async fn until_reset<P: Part>(&self, lingers: fn(&P) -> bool) {
        let started = Instant::now();
        while matches!(Box::pin(P::get(self)).await, Ok(Some(held)) if lingers(&held))
            && started.elapsed() < LONGEST_LAG
            && self.pause(started, P::NAME).await.is_ok()
        {}
    }

    async fn pause(&self, started: Instant, part: &str) -> Result {
        let what = format!("S3 to show the {part} of the bucket {}", self.name);
        log::debug(format_args!("waiting for {what}"));
        let pause =
            (started.elapsed() / 3).clamp(Duration::from_millis(40), Duration::from_secs(2));
        self.cx.sleep(pause, &what).await
    }

    fn note_digest(&self, digest: u32) {
        let (mut replaced, at) = (self.replaced(), jiff::Timestamp::now().as_second());
        replaced.push(Replaced { digest, at });
        self.cx.set_note(REPLACED, Some(replaced));
    }

    fn replaced(&self) -> Vec<Replaced> {
        let now = jiff::Timestamp::now().as_second();
        let mut replaced = self.cx.note(REPLACED).unwrap_or_default();
        replaced.retain(|each| now - each.at < HAUNTING);
        replaced
    }

    fn was_replaced(&self, digest: u32) -> bool {
        self.replaced().iter().any(|each| each.digest == digest)
    }

    /// Someone has put it back.
    fn forget(&self, digest: u32) {
        let mut replaced = self.replaced();
        replaced.retain(|each| each.digest != digest);
        self.cx.set_note(REPLACED, Some(replaced));
    }
}

/// As JSON, without what is unset.
pub fn describe(part: &impl Block) -> String {
    without_zeros(&part.to_value()).to_json().to_string()
}

/// As the planner sees it: what `wanted` leaves to S3 may be anything.
fn is_met(body: Body, wanted: &Value, held: &Value) -> bool {
    let (schema, private) = (Schema::plain(body), Private::default());
    let planned = Draft::new(&schema, &Value::Null, wanted, &private).planned;
    schema.agrees(&planned, &schema.settle(Moment::Apply, &planned, held))
}

fn digest(part: &str, held: Option<Value>) -> u32 {
    let held = held.unwrap_or_default().to_json();
    crc32fast::hash(format!("{part}{held}").as_bytes())
}

fn without_zeros(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.iter().map(without_zeros).collect()),
        Value::Map(entries) => (entries.iter())
            .filter(|(_, entry)| !entry.is_zero())
            .map(|(name, entry)| (name, without_zeros(entry)))
            .collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_note_keeps_its_stored_form() {
        let (mut private, digest) = (Private::default(), digest("policy", None));
        REPLACED.write(&mut private, Some(vec![Replaced { digest, at: 7 }]));
        assert_eq!(digest, crc32fast::hash(b"policynull"));
        let stored: serde_json::Value = private.notes["replaced_settings"].parse().unwrap();
        assert_eq!(stored, serde_json::json!([{"digest": digest, "at": 7}]));
    }
}
