//! The types that the provider offers.

use std::sync::Arc;

use tfplugin::{Catalog, Function};

use crate::lifecycle::{self, Action, DataSource, Listable, Resource};
use crate::session::{Provider, Shared};

pub struct Registry {
    pub catalog: Catalog,
    shared: Arc<Shared>,
}

impl Registry {
    pub fn new() -> Self {
        let shared = Arc::<Shared>::default();
        let catalog = Catalog {
            provider: Box::new(Provider::new(&shared)),
            resources: Default::default(),
            data_sources: Default::default(),
            ephemerals: Default::default(),
            lists: Default::default(),
            actions: Default::default(),
            functions: Default::default(),
        };
        Self { catalog, shared }
    }

    pub fn resource<R: Resource>(&mut self) {
        let managed = lifecycle::Managed::new::<R>(&self.shared);
        self.catalog
            .resources
            .insert(R::SPEC.name, Box::new(managed));
    }

    /// A resource that `terraform query` can also list.
    pub fn listable<R: Listable>(&mut self) {
        self.resource::<R>();
        let lister = lifecycle::Lister::new::<R>(&self.shared);
        self.catalog.lists.insert(R::SPEC.name, Box::new(lister));
    }

    pub fn data_source<D: DataSource>(&mut self) {
        let query = lifecycle::Query::new::<D>(&self.shared);
        self.catalog
            .data_sources
            .insert(D::SPEC.name, Box::new(query));
    }

    pub fn ephemeral<D: DataSource>(&mut self) {
        let query = lifecycle::Query::new::<D>(&self.shared);
        self.catalog
            .ephemerals
            .insert(D::SPEC.name, Box::new(query));
    }

    pub fn action<A: Action>(&mut self) {
        let invoker = lifecycle::Invoker::new::<A>(&self.shared);
        self.catalog.actions.insert(A::SPEC.name, Box::new(invoker));
    }

    pub fn function(&mut self, name: &'static str, function: Function) {
        self.catalog.functions.insert(name, function);
    }
}
