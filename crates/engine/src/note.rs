//! Typed facts in an object's private state.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tfplugin::Private;

/// The name and type of one fact. Users' state holds it, so neither may change.
///
/// A string is stored as it is, `()` as an empty string, and all else as JSON.
pub struct Note<T>(&'static str, PhantomData<fn() -> T>);

impl<T: Serialize + DeserializeOwned> Note<T> {
    pub const fn new(name: &'static str) -> Self {
        Self(name, PhantomData)
    }

    pub fn read(&self, private: &Private) -> Option<T> {
        let text = private.notes.get(self.0)?;
        let as_json = || serde_json::from_str(if text.is_empty() { "null" } else { text }).ok();
        (serde_json::from_value(text.as_str().into()).ok()).or_else(as_json)
    }

    pub fn write(&self, private: &mut Private, value: Option<T>) {
        let text = match value.and_then(|value| serde_json::to_value(value).ok()) {
            None => return drop(private.notes.remove(self.0)),
            Some(Json::String(text)) => text,
            Some(Json::Null) => String::new(),
            Some(json) => json.to_string(),
        };
        private.notes.insert(self.0.to_owned(), text);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_keeps_its_stored_spelling() {
        let (text, flag) = (Note::<String>::new("text"), Note::<()>::new("flag"));
        let list = Note::<Vec<u8>>::new("list");
        let mut private = Private::default();
        text.write(&mut private, Some("12".to_owned()));
        flag.write(&mut private, Some(()));
        list.write(&mut private, Some(vec![1, 2]));
        assert_eq!(Vec::from_iter(private.notes.values()), ["", "[1,2]", "12"]);
        assert_eq!(text.read(&private).as_deref(), Some("12"));
        assert_eq!(flag.read(&private), Some(()));
        assert_eq!(list.read(&private), Some(vec![1, 2]));
        flag.write(&mut private, None);
        assert_eq!(flag.read(&private), None);
    }
}
