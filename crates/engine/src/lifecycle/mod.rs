//! What a type has to say, and the steps that all types share.

mod apply;
mod erased;
mod identity;
mod managed;
mod query;
mod setting;
mod spec;

use std::collections::BTreeSet;
use std::future::ready;
use std::sync::{Arc, OnceLock};

use tfplugin::{Block, Plan, Progress, Report, View};
use tokio_util::sync::CancellationToken;

pub use managed::Managed;
pub use query::{Invoker, Lister, Query};
pub use setting::Setting;
pub use spec::{Address, Phase, Place, Spec};

use crate::context::{Context, Session};
use crate::deferred::{Key, Kind};
use crate::error::{Error, Result};
use crate::tags::TagChange;

/// What the types share from before the provider is configured.
#[derive(Default)]
pub struct Shared {
    pub session: OnceLock<Arc<Session>>,
    pub stop: CancellationToken,
}

/// How far a create or an update has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Written {
    /// AWS took it, and reads will show the result.
    Sent,
    /// The object already holds all that `read` would give, from AWS's own reply.
    Shown,
}

/// A managed resource. `region` and `timeouts` are added as its [`Spec`] says.
///
/// A type with tags declares only `tags_all`, which holds every tag in AWS. `tags`, `default_tags`
/// and `ignore_tags` are dealt with here.
///
/// An attribute that is unknown in the plan arrives empty, unless it is volatile: then it has its prior value.
pub trait Resource: Block + Send + Sync + 'static {
    const SPEC: Spec;
    /// For a type whose delete AWS may refuse for now.
    const DEFERRAL: Option<Kind> = None;

    /// Rules that span attributes. It runs again whenever more is known, last of all just before the apply.
    fn check(_config: &View<Self>, _report: &Report) {}

    /// Plans what another resource's `for_each` may go by. It comes before `plan`, and unlike that also runs
    /// before a destroy, where core still expands the configuration.
    fn outline(_plan: &mut Plan<'_, '_, Self>) {}

    /// Adjusts the plan of a create or an update.
    fn plan(_plan: &mut Plan<'_, '_, Self>, _cx: &Context) -> impl Future<Output = Result> + Send {
        ready(Ok(()))
    }

    /// Warns about a planned destroy or replacement.
    fn plan_delete(&self, _cx: &Context) -> impl Future<Output = Result> + Send {
        ready(Ok(()))
    }

    /// Makes the object, and fills in what `read` needs. See [`Context::commit`].
    fn create(&mut self, cx: &Context) -> impl Future<Output = Result<Written>> + Send;

    /// Overwrites all that AWS tells. A "not found" from its first call means that the object is gone.
    /// It must work from what `import` gives, and from the identity's attributes alone.
    fn read(&mut self, cx: &Context) -> impl Future<Output = Result> + Send;

    /// Runs when more than tags changed, and when resuming, where nothing may have.
    fn update(
        &mut self,
        _prior: &Self,
        _cx: &Context,
    ) -> impl Future<Output = Result<Written>> + Send {
        ready(Err(unsupported::<Self>("be updated in place")))
    }

    /// Runs on the object as it was, before any update.
    fn retag(&self, _change: &TagChange, _cx: &Context) -> impl Future<Output = Result> + Send {
        ready(Err(unsupported::<Self>("be tagged")))
    }

    /// Waits until a create or an update is live. If it ends early, the next apply runs it again.
    fn wait(&mut self, _cx: &Context) -> impl Future<Output = Result> + Send {
        ready(Ok(()))
    }

    /// The deferrable objects that it uses. Its later changes finish the deletes of those that it lets go of.
    fn holds(&self) -> BTreeSet<Key> {
        BTreeSet::new()
    }

    /// A "not found" error counts as success, unless a read still shows the object.
    fn delete(&self, cx: &Context) -> impl Future<Output = Result> + Send;

    /// Enough of the object for `read`.
    fn import(id: &str) -> Result<Self>;

    /// Rewrites stored state. Attributes that came or went need no code.
    fn upgrade(_version: i64, _state: &mut serde_json::Value) {}
}

/// A resource that `terraform query` can list.
pub trait Listable: Resource {
    type Filter: Block + Send;

    /// A name to show for each object, and the attributes of its identity.
    fn list(
        filter: Self::Filter,
        cx: &Context,
    ) -> impl Future<Output = Result<Vec<(String, Self)>>> + Send;
}

/// A data source or an ephemeral resource.
pub trait DataSource: Block + Send + Sync + 'static {
    const SPEC: Spec;

    fn check(_config: &View<Self>, _report: &Report) {}

    /// Fills in the results, `tags` with all that AWS holds. Arguments that the configuration set are kept as written.
    fn read(&mut self, cx: &Context) -> impl Future<Output = Result> + Send;
}

pub trait Action: Block + Send + Sync + 'static {
    const SPEC: Spec;

    fn check(_config: &View<Self>, _report: &Report) {}

    fn invoke(&self, progress: &Progress, cx: &Context) -> impl Future<Output = Result> + Send;
}

fn unsupported<R: Resource>(what: &str) -> Error {
    let detail = format!(
        "{} cannot {what}. Apply with -replace, and please report this.",
        R::SPEC.name
    );
    Error::new("The provider planned what it cannot do", detail)
}
