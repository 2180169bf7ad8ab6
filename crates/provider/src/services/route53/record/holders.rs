//! Who else holds a record set. Route 53 keeps no owner, so this goes by the state and by notes.

use std::fs::File;
use std::sync::{LazyLock, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use engine::run::{self, Topic};
use tfplugin::Private;
use tokio::time::Instant;

use super::super::name;
use super::super::set::Key;
use super::super::writer::WRITTEN;
use super::Record;
use crate::services::prelude::*;

/// A set's zone and key.
pub type Place = (String, Key);

/// The set was there before this stack wanted it, so it stays when the stack lets go.
pub const BORROWED: Note<()> = Note::new("borrowed");

const BORROWED_NOW: Topic<Place> = Topic::of_run("records-borrowed");
/// How many resources shared a set before any left. Another alias may read the state only after that.
const SHARERS: Topic<(Place, usize)> = Topic::of_run("records-shared");
/// One for each that has left, with a number to tell them apart.
const DEPARTURES: Topic<(Place, u64)> = Topic::of_run("records-left");
/// Sets that this folder may have written, and that no state holds.
const UNSTATED: Topic<Place> = Topic::of_folder("records");

/// The resources that held a set when the state was read.
#[derive(Clone, Copy, Default)]
pub struct Holders {
    count: usize,
    borrowers: usize,
}

/// A locked note that a set is being written. One that is unlocked was left by a write that died.
pub struct Attempt<'a> {
    place: &'a Place,
    lock: Option<File>,
    pub is_inherited: bool,
}

impl Holders {
    pub async fn of(place: &Place, cx: &Context) -> Self {
        static FIRST_USE: LazyLock<Instant> = LazyLock::new(Instant::now);
        let count = async {
            let mut all = BTreeMap::<Place, Self>::new();
            for instance in run::instances(Record::SPEC.name).await {
                let text = |name: &str| instance["attributes"][name].as_str().unwrap_or_default();
                let key = Key {
                    name: name::stored(text("fqdn")),
                    kind: text("type").to_owned(),
                    identifier: text("set_identifier").to_owned(),
                };
                let private =
                    BASE64_STANDARD.decode(instance["private"].as_str().unwrap_or_default());
                let private = Private::from_bytes(&private.unwrap_or_default());
                let holders = all.entry((name::id(text("zone_id")), key)).or_default();
                holders.count += 1;
                holders.borrowers += usize::from(BORROWED.read(&private).is_some());
            }
            Ok(all)
        };
        let all = cx.shared("records in state", *FIRST_USE, count).await;
        (all.ok().and_then(|all| all.get(place).copied())).unwrap_or_default()
    }

    pub fn any(self) -> bool {
        self.count > 0
    }

    /// Whether none of them made the set. `None` if there are none.
    pub fn all_borrow(self) -> Option<bool> {
        self.any().then_some(self.borrowers == self.count)
    }

    /// Counts one of them out, and says whether any remains.
    pub fn outlast_one(self, place: &Place, cx: &Context) -> bool {
        let notes = &cx.session.run.notes;
        if self.count > 1 {
            notes.add(&SHARERS, &(place.clone(), self.count));
        }
        let counts = notes.all(&SHARERS).into_iter().filter(|it| it.0 == *place);
        let Some(count) = counts.map(|it| it.1).max() else {
            return false;
        };
        notes.add(&DEPARTURES, &(place.clone(), fastrand::u64(..)));
        let departures = notes.all(&DEPARTURES);
        departures.iter().filter(|it| it.0 == *place).count() < count
    }
}

impl<'a> Attempt<'a> {
    pub fn begin(place: &'a Place, cx: &Context) -> Self {
        // A new note is unlocked for an instant.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        let (_turn, notes) = (ONE_AT_A_TIME.lock(), &cx.session.run.notes);
        let inherited = notes.lock(&UNSTATED, place);
        Self {
            place,
            is_inherited: inherited.is_some(),
            lock: inherited.or_else(|| notes.add_locked(&UNSTATED, place)),
        }
    }

    /// Once state has the set, or it is known not to be ours.
    pub fn end(self, cx: &Context) {
        if self.lock.is_some() {
            cx.session.run.notes.remove(&UNSTATED, self.place);
        }
    }
}

/// Leaves a set that state is about to drop for the create that follows.
pub fn hand_on(place: &Place, cx: &Context) {
    cx.session.run.notes.add(&UNSTATED, place);
}

pub fn is_written(place: &Place, cx: &Context) -> bool {
    cx.session.run.notes.has(&WRITTEN, place)
}

/// `terraform test` is one run of several applies, and a refresh begins the next.
pub fn forget_write(place: &Place, cx: &Context) {
    cx.session.run.notes.remove(&WRITTEN, place);
}

/// For a proof that is there already: whether it is another stack's.
pub async fn borrows(place: &Place, cx: &Context) -> bool {
    let notes = &cx.session.run.notes;
    let is_foreign = match is_written(place, cx) {
        true => notes.has(&BORROWED_NOW, place),
        false => Holders::of(place, cx).await.all_borrow().unwrap_or(true),
    };
    if is_foreign {
        notes.add(&BORROWED_NOW, place);
    }
    is_foreign
}
