//! Keeps the settings of a distribution that we do not manage.
//!
//! An update replaces the whole configuration, so it would reset whatever our schema or the SDK does
//! not know. The SDK drops such elements as it reads, so they are carried from the XML of the read
//! into the XML of the write.

use std::sync::Arc;

use aws_sdk_cloudfront::config::interceptors::BeforeTransmitInterceptorContextMut;
use aws_sdk_cloudfront::config::{ConfigBag, Intercept, RuntimeComponents};
use aws_smithy_runtime_api::box_error::BoxError;
use roxmltree::{Document, Node};

const CONFIG: &str = "DistributionConfig";
/// Elements whose children are the items of a list.
const LISTS: &[&str] = &["Items", "ParameterDefinitions"];
/// An item is known by the first of these that it has.
const ITEM_KEYS: &[&str] = &[
    "PathPattern",
    "Id",
    "OriginId",
    "ErrorCode",
    "EventType",
    "HeaderName",
    "Name",
];

/// Adds to a request the elements of an earlier reply that it lacks.
#[derive(Clone)]
pub struct Carrier {
    held: Arc<str>,
    cleared: Vec<&'static str>,
}

impl Carrier {
    /// Elements named in `cleared` are left out on purpose, and are not carried.
    pub fn new(held: &str, cleared: &[&'static str]) -> Self {
        Self {
            held: held.into(),
            cleared: cleared.to_vec(),
        }
    }

    fn carry_into(&self, sent: &str) -> Result<String, BoxError> {
        // The parser's own message could quote a secret header.
        let unreadable = "cannot read the distribution's XML, so an update could lose settings";
        let held = Document::parse(&self.held).map_err(|_| unreadable)?;
        let request = Document::parse(sent).map_err(|_| unreadable)?;
        let config = held.descendants().find(|node| name(*node) == CONFIG);
        let mut whole = String::with_capacity(sent.len());
        self.merge(
            request.root_element(),
            config.ok_or(unreadable)?,
            &mut whole,
        );
        Ok(whole)
    }

    fn merge(&self, sent: Node, held: Node, out: &mut String) {
        let text = source(sent);
        // The SDK writes an empty element with a start tag and an end tag.
        let Some(end_tag) = text.rfind("</") else {
            return out.push_str(text);
        };
        let mut copied = 0;
        for child in elements(sent) {
            if let Some(counterpart) = counterpart(child, held) {
                out.push_str(&text[copied..child.range().start - sent.range().start]);
                self.merge(child, counterpart, out);
                copied = child.range().end - sent.range().start;
            }
        }
        out.push_str(&text[copied..end_tag]);
        let is_unmanaged = |child: &Node| {
            !LISTS.contains(&name(held))
                && !self.cleared.contains(&name(*child))
                && counterpart(*child, sent).is_none()
        };
        out.extend(elements(held).filter(is_unmanaged).map(source));
        out.push_str(&text[end_tag..]);
    }
}

impl Intercept for Carrier {
    fn name(&self) -> &'static str {
        "Carrier"
    }

    fn modify_before_retry_loop(
        &self,
        context: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        _: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let request = context.request_mut();
        let whole = self.carry_into(str::from_utf8(request.body().bytes().unwrap_or_default())?)?;
        let length = whole.len().to_string();
        request.headers_mut().insert("content-length", length);
        *request.body_mut() = whole.into();
        Ok(())
    }
}

/// The SDK needs this of an interceptor, and the XML holds secrets.
impl std::fmt::Debug for Carrier {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name())
    }
}

/// The child of `parent` that stands for the same thing as `element` does in the other document.
fn counterpart<'a, 'x>(element: Node, parent: Node<'a, 'x>) -> Option<Node<'a, 'x>> {
    let mut namesakes = elements(parent).filter(|child| name(*child) == name(element));
    if !LISTS.contains(&name(parent)) {
        return namesakes.next();
    }
    let wanted = key(element)?;
    namesakes.find(|item| key(*item) == Some(wanted))
}

fn key<'a>(item: Node<'a, '_>) -> Option<&'a str> {
    let text_of = |key: &&str| elements(item).find(|child| name(*child) == *key)?.text();
    ITEM_KEYS.iter().find_map(text_of)
}

fn elements<'a, 'x>(parent: Node<'a, 'x>) -> impl Iterator<Item = Node<'a, 'x>> {
    parent.children().filter(Node::is_element)
}

fn name<'x>(element: Node<'_, 'x>) -> &'x str {
    element.tag_name().name()
}

fn source<'x>(element: Node<'_, 'x>) -> &'x str {
    &element.document().input_text()[element.range()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn carried(held: &str, sent: &str) -> String {
        let wrap = |inner| format!("<{CONFIG} xmlns=\"n\">{inner}</{CONFIG}>");
        let held = format!("<Distribution><Id>E1</Id>{}</Distribution>", wrap(held));
        let whole = Carrier::new(&held, &["Ours"]).carry_into(&wrap(sent));
        let whole = whole.unwrap();
        whole[whole.find('>').unwrap() + 1..whole.rfind('<').unwrap()].to_owned()
    }

    #[test]
    fn what_is_not_ours_stays_and_what_is_ours_follows_the_request() {
        for (held, sent, expected) in [
            ("<A>1</A><Ours>x</Ours>", "<A>2</A>", "<A>2</A>"),
            ("<A>old</A>", "<A></A>", "<A></A>"),
            (
                "<New><B>é &amp; <![CDATA[<]]></B></New><A>1</A><Empty/>",
                "<A>&lt;/A></A>",
                "<A>&lt;/A></A><New><B>é &amp; <![CDATA[<]]></B></New><Empty/>",
            ),
            (
                "<Items><N>a</N><N>b</N></Items>",
                "<Items><N>b</N></Items>",
                "<Items><N>b</N></Items>",
            ),
        ] {
            assert_eq!(carried(held, sent), expected);
        }
    }

    #[test]
    fn an_item_keeps_its_own_settings_wherever_it_moves() {
        let held = "<Items><O><Id>a</Id><New>1</New></O><O><Id>b</Id><New>2</New></O></Items>";
        assert_eq!(
            carried(held, "<Items><O><Id>c</Id></O><O><Id>a</Id></O></Items>"),
            "<Items><O><Id>c</Id></O><O><Id>a</Id><New>1</New></O></Items>"
        );
    }

    #[test]
    fn an_unreadable_reply_stops_the_write() {
        assert!(Carrier::new("<Other/>", &[]).carry_into("<A/>").is_err());
    }
}
