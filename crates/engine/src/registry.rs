//! The types that the provider offers.

use std::sync::Arc;

use tfplugin::{Catalog, Function, ProviderType};

use crate::deferred::{Kind, Kinds};
use crate::lifecycle::{self, Action, DataSource, Listable, Resource, Shared};

pub struct Registry {
    catalog: Catalog,
    kinds: Vec<Kind>,
    shared: Arc<Shared>,
}

impl Registry {
    pub fn new(provider: Box<dyn ProviderType>, shared: Arc<Shared>) -> Self {
        let catalog = Catalog {
            provider,
            resources: Default::default(),
            data_sources: Default::default(),
            ephemerals: Default::default(),
            lists: Default::default(),
            actions: Default::default(),
            functions: Default::default(),
        };
        Self {
            catalog,
            kinds: Vec::new(),
            shared,
        }
    }

    pub fn finish(self) -> Catalog {
        Kinds::declare(self.kinds);
        self.catalog
    }

    pub fn resource<R: Resource>(&mut self) {
        self.kinds.extend(R::DEFERRAL);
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
