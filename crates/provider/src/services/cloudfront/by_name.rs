//! Data sources that find an object by its name. hashicorp/aws has none of them.

use super::key_group::KeyGroup;
use super::public_key::PublicKey;
use super::store::KeyValueStore;
use super::versioned::{Versioned, find};
use crate::services::prelude::*;

macro_rules! lookup {
    ($(#[$doc:meta])* $lookup:ident: $kind:ident) => {
        $(#[$doc])*
        #[derive(Block, Default, Clone, Debug, PartialEq)]
        pub struct $lookup {
            /// Its name.
            #[tf(required, check = length(1..=128))]
            name: String,
            #[tf(flatten, computed, except(name))]
            object: $kind,
        }

        impl DataSource for $lookup {
            const SPEC: Spec = Spec::exact(<$kind as Versioned>::SPEC.name);

            async fn read(&mut self, cx: &Context) -> Result {
                self.object = find("", &self.name, cx).await?;
                Ok(())
            }
        }
    };
}

lookup! {
    /// A key group, by name. hashicorp/aws has no such data source.
    KeyGroupLookup: KeyGroup
}

lookup! {
    /// A public key, by name. hashicorp/aws has no such data source.
    PublicKeyLookup: PublicKey
}

lookup! {
    /// A key value store, by name. hashicorp/aws has no such data source.
    StoreLookup: KeyValueStore
}
