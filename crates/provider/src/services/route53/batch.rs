//! What one batch does for some records' edits, given what the zone holds. It makes no call.

use aws_sdk_route53::types::{self as aws, ChangeAction};

use super::listing::Names;
use super::set::{self, Key, Set, answers_alike, clash};
use crate::services::prelude::*;

/// One resource's create, update or delete. All of it happens at one instant, or none.
#[derive(Clone, Default)]
pub struct Edit {
    /// A set to delete, as state holds it.
    pub old: Option<Set>,
    pub new: Option<Set>,
    /// What `new` may replace under its own key.
    pub over: Vec<Set>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// With the old set, if that is left alone for holding other values by now.
    Goes(Option<Box<Set>>),
    /// This set is in the way.
    Blocked(Box<Set>),
}

pub struct Batch {
    /// For each edit.
    pub verdicts: Vec<Verdict>,
    pub changes: Vec<aws::Change>,
}

impl Batch {
    /// No two of `edits` write one key.
    pub fn of(edits: &[Edit], names: &Names) -> Result<Self> {
        let at = |key: &Key| names.get(&key.name).into_iter().flatten();
        let held = |set: &Set| {
            let key = Key::of(set);
            at(&key).find(|it| Key::of(it) == key)
        };
        // An update in place cannot change the kind of routing.
        let deleted_by = |edit: &Edit| {
            let old =
                (edit.old.as_ref()).and_then(|old| held(old).filter(|it| answers_alike(it, old)));
            let rerouted = (edit.new.as_ref())
                .and_then(|new| held(new).filter(|it| edit.may_replace(it) && clash(it, new)));
            old.into_iter().chain(rerouted)
        };
        let mut verdicts = Vec::from_iter(edits.iter().map(|edit| {
            let changed = |old: &Set| held(old).filter(|it| !answers_alike(it, old));
            Verdict::Goes(edit.old.as_ref().and_then(changed).cloned().map(Box::new))
        }));

        // An edit that is blocked deletes nothing, which may block another.
        let deleted = loop {
            let deleted: BTreeMap<_, _> = (going(edits, &verdicts).flat_map(deleted_by))
                .map(|set| (Key::of(set), set))
                .collect();
            let blocker = |edit: &Edit| {
                let new = edit.new.as_ref()?;
                let key = Key::of(new);
                let mut staying = at(&key).filter(|it| !deleted.contains_key(&Key::of(it)));
                staying.find(|it| match Key::of(it) == key {
                    true => !edit.may_replace(it),
                    false => clash(it, new),
                })
            };
            let mut is_settled = true;
            for (edit, verdict) in edits.iter().zip(&mut verdicts) {
                if let (Verdict::Goes(_), Some(set)) = (&*verdict, blocker(edit)) {
                    (*verdict, is_settled) = (Verdict::Blocked(Box::new(set.clone())), false);
                }
            }
            if is_settled {
                break deleted;
            }
        };

        let mut written = Vec::from_iter(going(edits, &verdicts).flat_map(|edit| &edit.new));
        // A target comes before its alias.
        written.sort_by_key(|set| set.alias_target.is_some());
        let deletes = (deleted.values()).map(|set| set::change(ChangeAction::Delete, set));
        let writes = written.into_iter().map(|new| {
            match held(new).is_some() && !deleted.contains_key(&Key::of(new)) {
                true => set::change(ChangeAction::Upsert, new),
                false => set::change(ChangeAction::Create, new),
            }
        });
        let changes = deletes.chain(writes).collect::<Result<_>>()?;
        Ok(Self { verdicts, changes })
    }
}

impl Edit {
    fn may_replace(&self, held: &Set) -> bool {
        self.over.iter().any(|known| answers_alike(known, held))
    }
}

fn going<'a>(edits: &'a [Edit], verdicts: &[Verdict]) -> impl Iterator<Item = &'a Edit> {
    let judged = edits.iter().zip(verdicts);
    judged.filter_map(|(edit, verdict)| matches!(verdict, Verdict::Goes(_)).then_some(edit))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From `name type value`.
    fn set(text: &str) -> Set {
        let words = Vec::from_iter(text.split(' '));
        let value = aws::ResourceRecord::builder().value(words[2]).build();
        let set = Set::builder().name(words[0]).r#type(words[1].into());
        set.resource_records(value.unwrap()).build().unwrap()
    }

    /// The changes for edits that are written as `old>new`, then what blocks any.
    fn outcome(held: &[&str], edits: &[&str]) -> String {
        let mut names = Names::new();
        for set in held.iter().map(|text| set(text)) {
            names.entry(set.name.clone()).or_default().push(set);
        }
        let edits = Vec::from_iter(edits.iter().map(|text| {
            let (old, new) = text.split_once('>').unwrap();
            let [old, new] = [old, new].map(|it| (!it.is_empty()).then(|| set(it)));
            let over = Vec::new();
            Edit { old, new, over }
        }));
        let batch = Batch::of(&edits, &names).unwrap();
        let changes = batch.changes.iter().map(|it| {
            let name = it.resource_record_set().unwrap().name();
            format!("{} {name}", it.action)
        });
        let others = batch.verdicts.iter().filter_map(|it| match it {
            Verdict::Goes(left) => Some(format!("leaves {}", left.as_ref()?.name)),
            Verdict::Blocked(set) => Some(format!("blocked by {}", set.name)),
        });
        Vec::from_iter(changes.chain(others)).join(", ")
    }

    #[test]
    fn an_edit_happens_whole_or_not_at_all() {
        let held = ["a A 1", "b A 2", "c CNAME x"];
        for (edits, expected) in [
            (
                &["a A 1>b A 1", "b A 2>a A 2"][..],
                "DELETE a, DELETE b, CREATE b, CREATE a",
            ),
            (
                &[">c A 1", ">c AAAA 1", "c CNAME x>"],
                "DELETE c, CREATE c, CREATE c",
            ),
            (
                &["a A 1>b A 1", "b A 2>c A 2", ">d A 4"],
                "CREATE d, blocked by b, blocked by c",
            ),
            (&["a A 9>d A 9", "e A 5>"], "CREATE d, leaves a"),
            (&[">a A 1"], "blocked by a"),
        ] {
            assert_eq!(outcome(&held, edits), expected);
        }
    }
}
