//! An XML element as a plain tree.
//!
//! Configurations are stored in this form, so they keep elements that we do not know.

use std::fmt::{Display, Write};

use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Xml {
    pub name: String,
    pub text: String,
    pub children: Vec<Xml>,
}

impl Xml {
    pub fn new(name: &str) -> Self {
        Self::leaf(name, "")
    }

    pub fn leaf(name: &str, text: impl Display) -> Self {
        Self {
            name: name.into(),
            text: text.to_string(),
            children: Vec::new(),
        }
    }

    /// CloudFront's usual list: a `Quantity`, and `Items` unless there are none.
    pub fn counted(name: &str, items: impl IntoIterator<Item = Xml>) -> Self {
        let items = Self::new("Items").with_all(items);
        let list = Self::new(name).field("Quantity", items.children.len());
        list.with_all(Some(items).filter(|items| !items.children.is_empty()))
    }

    /// A counted list of texts, each in an element named `member`.
    pub fn texts(name: &str, member: &str, texts: impl IntoIterator<Item: Display>) -> Self {
        Self::counted(name, texts.into_iter().map(|text| Self::leaf(member, text)))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let document = crate::xml::parse(bytes)?;
        if document
            .descendants()
            .filter(roxmltree::Node::is_element)
            .count()
            > MAX_ELEMENTS
        {
            return Err(format!("it has more than {MAX_ELEMENTS} elements"));
        }
        Ok(Self::from_node(document.root_element()))
    }

    pub fn with(mut self, child: Xml) -> Self {
        self.children.push(child);
        self
    }

    pub fn with_all(mut self, children: impl IntoIterator<Item = Xml>) -> Self {
        self.children.extend(children);
        self
    }

    pub fn field(self, name: &str, text: impl Display) -> Self {
        self.with(Self::leaf(name, text))
    }

    pub fn renamed(mut self, name: &str) -> Self {
        self.name = name.into();
        self
    }

    /// Copies of the children with these names, which are separated by spaces.
    pub fn pick(&self, names: &str) -> Vec<Xml> {
        let found = names.split_whitespace().filter_map(|name| self.get(name));
        found.cloned().collect()
    }

    /// The element at a path such as `Logging/Bucket`.
    pub fn get(&self, path: &str) -> Option<&Xml> {
        path.split('/').try_fold(self, |parent, name| {
            parent.children.iter().find(|child| child.name == name)
        })
    }

    pub fn get_mut(&mut self, path: &str) -> Option<&mut Xml> {
        path.split('/').try_fold(self, |parent, name| {
            parent.children.iter_mut().find(|child| child.name == name)
        })
    }

    /// Every element at a path, in which `*` stands for any name.
    pub fn all(&self, path: &str) -> Vec<&Xml> {
        path.split('/').fold(vec![self], |parents, name| {
            let children = parents.into_iter().flat_map(|parent| &parent.children);
            children
                .filter(|child| name == "*" || child.name == name)
                .collect()
        })
    }

    /// Every element at a path that starts at any depth.
    pub fn anywhere(&self, path: &str) -> Vec<&Xml> {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        let (mut found, mut parents) = (Vec::new(), vec![self]);
        while let Some(parent) = parents.pop() {
            for child in &parent.children {
                match (child.name == first, rest) {
                    (true, "") => found.push(child),
                    (true, _) => found.extend(child.all(rest)),
                    (false, _) => parents.push(child),
                }
            }
        }
        found
    }

    /// The text at a path, which is empty if there is no such element.
    pub fn text(&self, path: &str) -> &str {
        self.get(path).map_or("", |element| &element.text)
    }

    pub fn flag(&self, path: &str) -> bool {
        self.text(path) == "true"
    }

    pub fn number(&self, path: &str) -> Option<i64> {
        self.text(path).parse().ok()
    }

    /// The members of the counted list at a path.
    pub fn items(&self, path: &str) -> &[Xml] {
        let items = self.get(path).and_then(|list| list.get("Items"));
        items.map_or(&[], |items| &items.children)
    }

    pub fn items_mut(&mut self, path: &str) -> &mut [Xml] {
        let items = self.get_mut(path).and_then(|list| list.get_mut("Items"));
        items.map_or(&mut [], |items| &mut items.children)
    }

    pub fn item_texts(&self, path: &str) -> Vec<&str> {
        self.items(path).iter().map(|item| &*item.text).collect()
    }

    /// Replaces the child of the same name, or adds it.
    pub fn put(&mut self, child: Xml) {
        match self.get_mut(&child.name) {
            Some(old) => *old = child,
            None => self.children.push(child),
        }
    }

    pub fn set(&mut self, name: &str, text: impl Display) {
        self.put(Self::leaf(name, text));
    }

    /// Adds the child, unless there is one of that name.
    pub fn set_default(&mut self, name: &str, text: impl Display) {
        if self.get(name).is_none() {
            self.set(name, text);
        }
    }

    pub fn take(&mut self, name: &str) -> Option<Xml> {
        let at = self.children.iter().position(|child| child.name == name)?;
        Some(self.children.remove(at))
    }

    /// The element as the root of a reply.
    pub fn document(&self) -> String {
        let mut out = String::new();
        self.write(&mut out, NAMESPACE);
        out
    }

    pub fn to_json(&self) -> Value {
        let children = || self.children.iter();
        let Some(first) = self.children.first() else {
            return self.text.as_str().into();
        };
        let repeats = self.children.len() > 1 && children().all(|child| child.name == first.name);
        if repeats || self.name == "Items" || first.name == "member" {
            return children().map(Self::to_json).collect();
        }
        Value::Object(
            children()
                .map(|child| (child.name.clone(), child.to_json()))
                .collect(),
        )
    }

    fn from_node(node: roxmltree::Node) -> Self {
        let elements = node.children().filter(roxmltree::Node::is_element);
        let mut element = Self::new(node.tag_name().name()).with_all(elements.map(Self::from_node));
        if element.children.is_empty() {
            let texts = node.children().filter(roxmltree::Node::is_text);
            element.text = texts.filter_map(|child| child.text()).collect();
        }
        element
    }

    fn write(&self, out: &mut String, attributes: &str) {
        let _ = write!(out, "<{}{attributes}>", self.name);
        out.push_str(&crate::xml::escape(&self.text));
        for child in &self.children {
            child.write(out, "");
        }
        let _ = write!(out, "</{}>", self.name);
    }
}

/// Twice what a distribution at every quota needs.
const MAX_ELEMENTS: usize = 40_000;
const NAMESPACE: &str = " xmlns=\"http://cloudfront.amazonaws.com/doc/2020-05-31/\"";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_survives_a_round_trip() {
        let element = Xml::new("A")
            .field("B", " <&>\"\r\n]]> é ")
            .with(Xml::new("C"));
        assert_eq!(Xml::parse(element.document().as_bytes()), Ok(element));
    }

    #[test]
    fn deep_nesting_is_refused_however_it_is_disguised() {
        for level in [
            "<a>",
            "<a b='/>'>",
            "<a><!--</a>-->",
            "<a><![CDATA[</a>]]>",
            "<a><?p </a>?>",
        ] {
            let error = Xml::parse(level.repeat(50_000).as_bytes()).unwrap_err();
            assert!(error.contains("nest"), "{level}: {error}");
        }
    }
}
