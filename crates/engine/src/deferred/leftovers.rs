//! What an object has let go of, kept in its private state so that its next change can finish those deletes.
//!
//! Only a refresh or the run that set it learns an entry's mark. So an apply deletes nothing that its plan
//! did not announce, however old the plan is.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::Key;
use super::delete::sweep_command;
use super::finish::{self, Owed};
use super::kind::Kinds;
use super::sweep::Fate;
use crate::context::{Context, SweepScope};
use crate::error::Found;
use crate::note::Note;

const LEFTOVERS: Note<Leftovers> = Note::new("leftovers");
/// How long a refresh retries the calls about one.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Leftovers {
    /// Not seen marked: under `create_before_destroy` the delete follows the change that let go.
    released: BTreeSet<Key>,
    marked: Vec<Owed>,
}

impl Leftovers {
    /// After a refresh. `released` is what the object let go of since state was written, as in a killed run.
    pub async fn review(mut released: BTreeSet<Key>, cx: &Context) {
        let known = cx.note(LEFTOVERS).unwrap_or_default();
        released.extend(known.released);
        let marked = BTreeSet::from_iter(known.marked.iter().map(|each| each.key.clone()));
        let patient = &cx.within(PATIENCE);
        let look = |key: Key| async move {
            let kind = Kinds::of(&key)?;
            let remote = cx.optional(kind.inspect(&key.id, patient)).await.found();
            Some((key, kind, remote))
        };
        let mut next = Self::default();
        let looks = join_all((&released | &marked).into_iter().map(look)).await;
        for (key, kind, remote) in looks.into_iter().flatten() {
            let before = known.marked.iter().find(|each| each.key == key);
            let seen = remote.map(|remote| remote.map(|it| (kind.mark_on(&it), it)));
            match (seen, before) {
                (Ok(None), _) => {}
                (Err(_), Some(before)) => next.marked.push(before.clone()),
                // Whoever took our mark off owns the object, and any later mark.
                (Ok(Some((mark, _))), Some(before)) => {
                    next.marked
                        .extend((mark.as_ref() == Some(&before.mark)).then(|| before.clone()));
                }
                (Ok(Some((Some(mark), remote))), None) => {
                    let name = remote.label().to_owned();
                    next.marked.push(Owed { key, name, mark });
                }
                (_, None) => drop(next.released.insert(key)),
            }
        }
        next.save(cx);
    }

    /// For a plan that changes or deletes the object.
    pub fn announce(cx: &Context) {
        // The CLI shows only the first of the warnings that share a summary.
        for Owed { key, name, .. } in Self::due(cx) {
            let noun = Kinds::of(&key).map_or("object", |kind| kind.noun);
            cx.warn(
                format!("The apply also deletes the {noun} \"{name}\""),
                "It is marked for deletion, and this resource has let go of it. It goes if AWS allows, unless \
                 this stack holds it again. To keep it, run `awsedge keep` with its name.",
            );
        }
    }

    /// Before an update or a delete, so that one which fails still knows. Gives the deletes to finish after it.
    pub fn begin(before: &BTreeSet<Key>, after: &BTreeSet<Key>, cx: &Context) -> Option<Vec<Owed>> {
        let due = Self::due(cx);
        let mut known = cx.note(LEFTOVERS).unwrap_or_default();
        // A run that was cut short may have let go of more than state shows.
        if !cx.is_resuming() {
            known.released.clear();
        }
        known.released.extend(before - after);
        // What it goes on using may itself let go, as a function's new version does of a role.
        let is_owing = !due.is_empty() || !known.released.is_empty() || !before.is_empty();
        if is_owing {
            known.adopt(cx);
        }
        known.save(cx);
        is_owing.then_some(due)
    }

    /// After the change is live. `is_last` says that the object is gone, and its list with it.
    pub async fn finish(due: Vec<Owed>, is_last: bool, cx: &Context) {
        let fates = finish::finish_with(due.clone(), cx).await;
        let mut known = cx.note(LEFTOVERS).unwrap_or_default();
        known.adopt(cx);
        for each in fates {
            let is_it =
                |owed: &Owed| owed.key.type_name == each.type_name && owed.key.id == each.id;
            match &each.fate {
                Fate::Deleted => known.marked.retain(|owed| !is_it(owed)),
                Fate::Held { why, .. } if is_last && due.iter().any(is_it) => cx.warn(
                    format!("The {} is still waiting to be deleted", each.title()),
                    format!(
                        "{why} No apply will finish this, so run {}.",
                        sweep_command(&each.name)
                    ),
                ),
                _ => {}
            }
        }
        known.save(cx);
    }

    fn due(cx: &Context) -> Vec<Owed> {
        let known = cx
            .note(LEFTOVERS)
            .filter(|_| cx.session.settings.sweep != SweepScope::Run);
        known.unwrap_or_default().marked
    }

    /// Takes on all that this run marked, since an object may hold others that wait for it.
    fn adopt(&mut self, cx: &Context) {
        for owed in finish::owed(cx) {
            self.released.remove(&owed.key);
            self.marked.retain(|each| each.key != owed.key);
            self.marked.push(owed);
        }
    }

    fn save(self, cx: &Context) {
        let is_empty = self.released.is_empty() && self.marked.is_empty();
        cx.set_note(LEFTOVERS, (!is_empty).then_some(self));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Users' state holds this text, so every later release must read it.
    #[test]
    fn the_stored_format_opens_whole() {
        let stored = r#"{"released":[{"type":"a","id":"1"}],"marked":[{"type":"b","id":"2","name":"n","mark":{"seconds":5,"subject":"s"}}]}"#;
        let opened: Leftovers = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&opened).unwrap(), stored);
    }
}
