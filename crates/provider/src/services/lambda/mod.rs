//! Lambda.

pub mod api;
mod capacity_provider;
mod code_signing;
pub mod edge_role;
mod event_source;
mod function;
mod invocation;
mod layer;
mod package;
mod permission;
mod policy;
pub mod reference;
mod rollout;
mod settings;
pub mod tags;
mod url;

pub use capacity_provider::CapacityProvider;
pub use code_signing::CodeSigning;
pub use function::{Function, retention};

use engine::registry::Registry;

/// The only region whose functions Lambda@Edge runs.
pub const EDGE_REGION: &str = "us-east-1";

/// Every page of a listing: `listed!(cx, request, the_replys_list)`.
macro_rules! listed {
    ($cx:expr, $request:expr, $items:ident) => {{
        let (cx, request) = ($cx, &$request);
        let page = |marker| async move {
            let request = request.clone().set_marker(marker);
            let reply = cx.call(|| request.clone().send()).await?;
            Ok((reply.$items().to_vec(), reply.next_marker))
        };
        cx.pages(page).await
    }};
}

pub(crate) use listed;

pub fn register(registry: &mut Registry) {
    registry.resource::<rollout::alias::Alias>();
    registry.data_source::<rollout::alias::AliasLookup>();
    registry.resource::<rollout::concurrency::ProvisionedConcurrency>();
    registry.listable::<permission::Permission>();
    registry.resource::<url::Url>();
    registry.data_source::<url::UrlLookup>();
    registry.resource::<settings::async_invocation::AsyncInvocation>();
    registry.resource::<settings::recursion::Recursion>();
    registry.resource::<settings::runtime_updates::RuntimeUpdates>();
    registry.listable::<layer::version::LayerVersion>();
    registry.data_source::<layer::lookup::LayerLookup>();
    registry.resource::<layer::permission::LayerPermission>();
    registry.listable::<event_source::Mapping>();
    registry.resource::<CodeSigning>();
    registry.data_source::<code_signing::CodeSigningLookup>();
    registry.listable::<CapacityProvider>();
    registry.resource::<invocation::resource::Invocation>();
    registry.data_source::<invocation::query::InvocationLookup>();
    registry.ephemeral::<invocation::query::EphemeralInvocation>();
    registry.action::<invocation::action::Invoke>();
    registry.listable::<Function>();
    registry.data_source::<function::FunctionData>();
    registry.data_source::<function::FunctionsData>();
}
