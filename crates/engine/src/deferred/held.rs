//! A marked object that a stack holds or looks up, as after an import or a restored state.
//!
//! Its mark stays out of state's attributes, where it could be copied, or hidden by `ignore_changes`.

use tfplugin::Draft;

use super::Remote;
use super::kind::Kind;
use crate::context::Context;
use crate::error::Result;
use crate::mark::Mark;
use crate::note::Note;
use crate::run::Topic;
use crate::tags::Tags;

/// The mark that the last refresh saw on the object.
pub const MARKED: Note<Mark> = Note::new("marked");
/// The marks that no apply in this folder acts on. A plan and its apply are different processes.
const HELD: Topic<Mark> = Topic::of_folder("held");

/// For the read of a type that is marked by tag, and has no tags in its schema.
pub fn notice_tags(arn: &str, tags: &Tags, cx: &Context) {
    if let Some(mark) = Mark::in_tags(arn, tags) {
        cx.progress().sighted = Some(mark);
    }
}

/// For the read of a type that is marked in its comment. Gives the comment without the mark.
pub fn notice_comment(remote: &Remote, cx: &Context) -> String {
    let Some((original, mark)) = Mark::in_comment(&remote.id, &remote.comment) else {
        return remote.comment.clone();
    };
    cx.progress().sighted = Some(mark);
    original.to_owned()
}

/// After a resource's refresh.
pub fn record_sighting(cx: &Context) {
    let mark = hold_sighted(cx);
    cx.set_note(MARKED, mark);
}

/// After a data source's read.
pub fn warn_of_sighting(cx: &Context) {
    if let Some(mark) = hold_sighted(cx) {
        let detail = format!(
            "The stack that managed it deleted it at {}, and it goes once AWS lets go of it. To rely on it, \
             import it, or run `awsedge keep` with its name.",
            mark.since()
        );
        cx.warn(
            "This data source reads an object that is marked for deletion",
            detail,
        );
    }
}

/// For the plan of an object that stays.
pub fn plan_keeping(draft: &mut Draft<'_>, cx: &Context) {
    if let Some(mark) = cx.note(MARKED).filter(|_| !draft.prior.is_null()) {
        cx.session.run.notes.add(&HELD, &mark);
        draft.insist();
        cx.warn(
            "This object is marked for deletion",
            "The apply takes the mark off. Until then `awsedge sweep`, or the stack that marked it, may delete the object.",
        );
    }
}

/// Whether this run's stack holds the object, so that the run must not sweep it.
pub(super) async fn is_held(kind: &Kind, remote: &Remote, mark: &Mark, cx: &Context) -> bool {
    let run = &cx.session.run;
    // Under -target a provider never hears of the rest of the state.
    run.notes.has(&HELD, mark)
        || run.manages(kind.type_name, &remote.id).await
        || run.manages(kind.type_name, &remote.arn).await
}

/// The stack has no more interest in this mark.
pub(super) fn release(mark: &Mark, cx: &Context) {
    cx.session.run.notes.remove(&HELD, mark);
}

impl Kind {
    /// Takes the mark off an object that stays.
    pub(crate) async fn keep(&self, id: &str, cx: &Context) -> Result {
        let attempt = || async {
            let remote = self.inspect(id, cx).await?;
            if self.mark_on(&remote).is_some() {
                self.unmark(&remote, cx).await?;
            }
            Ok(remote)
        };
        (self.released)(&cx.until_current(attempt).await?, cx).await;
        Ok(())
    }
}

fn hold_sighted(cx: &Context) -> Option<Mark> {
    let mark = cx.progress().sighted.take()?;
    cx.session.run.notes.add(&HELD, &mark);
    Some(mark)
}
