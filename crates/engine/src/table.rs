//! Locks that are made when first asked for by name.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use tokio::sync::Mutex;

#[derive(Default)]
pub struct Table<T>(std::sync::Mutex<HashMap<String, Arc<Mutex<T>>>>);

impl<T: Default> Table<T> {
    pub fn entry(&self, key: &str) -> Arc<Mutex<T>> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(entries.entry(key.to_owned()).or_default())
    }
}
