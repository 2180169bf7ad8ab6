//! An XML element as a plain tree, and the one place where XML is read and written.

use std::fmt::Display;
use std::io;

use quick_xml::events::{BytesDecl, BytesText, Event};
use quick_xml::{Reader, Writer};
use serde_json::Value;

use super::{Flaw, FlawKind};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Xml {
    pub name: String,
    pub text: String,
    pub attributes: Vec<(String, String)>,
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
            ..Self::default()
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

    pub fn parse(bytes: &[u8]) -> Result<Self, Flaw> {
        read(bytes).map_err(|why| FlawKind::Syntax.of(format!("Could not parse the XML: {why}")))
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

    /// The element as a whole document, in a namespace unless that is empty.
    pub fn print(mut self, namespace: &str) -> Vec<u8> {
        (self.attributes)
            .extend((!namespace.is_empty()).then(|| ("xmlns".into(), namespace.into())));
        let mut writer = Writer::new(Vec::new());
        let declaration = Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None));
        // Writing to memory does not fail.
        let _ = (writer.write_event(declaration)).and_then(|()| self.write(&mut writer));
        writer.into_inner()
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

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        // XML has no way to spell these.
        let is_unwritable =
            |c| matches!(c, '\0'..' ' | '\u{fffe}' | '\u{ffff}') && !"\t\n\r".contains(c);
        let text = self.text.replace(is_unwritable, "\u{fffd}");
        let attributes = (self.attributes.iter()).map(|(name, value)| (&**name, &**value));
        let element = writer
            .create_element(&self.name)
            .with_attributes(attributes);
        element.write_inner_content(|writer| {
            writer.write_event(Event::Text(BytesText::new(&text)))?;
            (self.children.iter()).try_for_each(|child| child.write(writer))
        })?;
        Ok(())
    }
}

/// Room for an upload of 10,000 parts.
const MAX_NODES: usize = 60_000;
const MAX_DEPTH: usize = 48;

fn read(bytes: &[u8]) -> Result<Xml, Box<dyn std::error::Error>> {
    let mut reader = Reader::from_str(std::str::from_utf8(bytes)?);
    reader.config_mut().expand_empty_elements = true;
    let (mut current, mut parents, mut nodes) = (Xml::default(), Vec::new(), 0);
    loop {
        match reader.read_event()? {
            Event::Start(start) => {
                let element = Xml::new(start.local_name().as_ref());
                parents.push(std::mem::replace(&mut current, element));
                for attribute in start.attributes().with_checks(false).take(MAX_NODES) {
                    let attribute = attribute?;
                    if attribute.key.as_namespace_binding().is_none() {
                        let value = quick_xml::escape::unescape(&attribute.value)?;
                        (current.attributes).push((attribute.key.to_string(), value.into()));
                    }
                }
                nodes += 1 + current.attributes.len();
                if parents.len() > MAX_DEPTH {
                    return Err(format!("elements nest more than {MAX_DEPTH} deep").into());
                }
                if nodes > MAX_NODES {
                    return Err(format!("it has more than {MAX_NODES} elements").into());
                }
            }
            Event::End(_) => {
                if !current.children.is_empty() {
                    current.text.clear();
                }
                current = parents.pop().unwrap_or_default().with(current);
            }
            Event::Text(text) => current.text += &text.xml10_content(),
            Event::CData(text) => current.text += &text.xml10_content(),
            Event::GeneralRef(name) => {
                current.text += &quick_xml::escape::unescape(&format!("&{};", &*name))?;
            }
            Event::DocType(_) => return Err("it has a document type".into()),
            Event::Eof if parents.is_empty() && current.children.len() == 1 => {
                return Ok(current.children.remove(0));
            }
            Event::Eof => return Err("it is not one whole element".into()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_survives_a_round_trip() {
        let element = Xml::new("A")
            .field("B", " <&>\"\r\n]]> é ")
            .with(Xml::new("C"));
        assert_eq!(read(&element.clone().print("n")).unwrap(), element);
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
            let error = read(level.repeat(50_000).as_bytes())
                .unwrap_err()
                .to_string();
            assert!(error.contains("nest"), "{level}: {error}");
        }
    }
}
