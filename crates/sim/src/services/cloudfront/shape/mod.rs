//! How CloudFront rewrites a configuration that fits its API model, before storing it.

mod notes;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use crate::error::{ApiError, ApiResult};
use crate::protocol::{Flaw, FlawKind, Kind, Model, Xml};
use crate::services::SERVICES;
use notes::{NOTES, Note};

/// The name of a stored element, and of its shape in the model.
#[derive(Clone, Copy)]
pub struct Form(pub &'static str, pub &'static str);

/// How sure it is that an update must carry a field which a create may leave out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    Recorded,
    Likely,
}

pub fn invalid(message: impl Into<String>) -> ApiError {
    ApiError::new(400, "InvalidArgument", message)
}

pub fn refusal(flaw: Flaw) -> ApiError {
    let code = match flaw.kind {
        FlawKind::NoBody => "MissingBody",
        FlawKind::Syntax | FlawKind::Truncated => "MalformedInput",
        FlawKind::OutOfBounds if flaw.path.contains("Tags") => "InvalidTagging",
        FlawKind::OutOfBounds => "InvalidArgument",
        _ => "MalformedXML",
    };
    flaw.coded(code)
}

impl Form {
    pub const fn of(shape: &'static str) -> Self {
        Self(shape, shape)
    }

    /// Checks an element, and fills in its defaults. Unknown elements are kept, after the known.
    pub fn conform(self, element: Xml, seed: u64) -> ApiResult<Xml> {
        conform(self.1, &[], element.renamed(self.0), seed)
    }
}

/// The first field that an element of this shape lacks although an update demands it.
pub fn lacking(shape_name: &str, element: &Xml, up_to: Demand) -> Option<&'static str> {
    let shape = model().shape(shape_name);
    if shape.kind == Kind::List {
        return (element.children.iter()).find_map(|item| lacking(&shape.member, item, up_to));
    }
    let is_demanded = |note: &Note| matches!(note, Note::Demanded(demand) if *demand <= up_to);
    (shape.members.iter()).find_map(|member| match element.get(&member.name) {
        Some(child) => lacking(&member.shape, child, up_to),
        None => (notes(shape_name, &member.name).iter().any(is_demanded)).then_some(&*member.name),
    })
}

fn model() -> &'static Model {
    let service = SERVICES.iter().find(|it| it.name() == "cloudfront");
    &service.expect("CloudFront is in the registry").model
}

/// The notes on one shape's member come before those on every shape's.
fn notes(shape: &str, member: &str) -> Vec<Note> {
    static BY_FIELD: LazyLock<HashMap<&str, Vec<Note>>> = LazyLock::new(|| {
        let mut by_field = HashMap::<_, Vec<_>>::new();
        for (note, fields) in NOTES {
            (fields.split_whitespace()).for_each(|it| by_field.entry(it).or_default().push(*note));
        }
        by_field
    });
    let found = [&*format!("{shape}.{member}"), member].map(|field| BY_FIELD.get(field));
    found.into_iter().flatten().flatten().copied().collect()
}

fn conform(shape_name: &str, own: &[Note], mut given: Xml, seed: u64) -> ApiResult<Xml> {
    let (shape, mut element) = (model().shape(shape_name), Xml::new(&given.name));
    match shape.kind {
        Kind::Structure => {}
        Kind::List => {
            check_bounds(&given.name, own, given.children.len() as f64, "members")?;
            let of_items = notes(shape_name, shape.item());
            for item in given.children {
                element = element.with(conform(&shape.member, &of_items, item, seed)?);
            }
            if own.contains(&Note::Unordered) {
                element.children.sort_by_cached_key(|member| {
                    let mut hasher = DefaultHasher::new();
                    (seed, member).hash(&mut hasher);
                    hasher.finish()
                });
            }
            return Ok(element);
        }
        kind => return Ok(Xml::leaf(&given.name, scalar(kind, own, &given)?)),
    }
    // The notes on a `Quantity` with its `Items` are about the items.
    let list = shape.field("Quantity").and(shape.field("Items"));
    if let Some(list) = list {
        let items = given.take("Items").unwrap_or_default().renamed(&given.name);
        if given
            .take("Quantity")
            .unwrap_or_default()
            .text
            .trim()
            .parse()
            != Ok(items.children.len())
        {
            let name = &given.name;
            let message =
                format!("The value of Quantity and the size of Items don't match in {name}.");
            return Err(ApiError::new(400, "InconsistentQuantities", message));
        }
        element = Xml::counted(
            &given.name,
            conform(&list.shape, own, items, seed)?.children,
        );
    }
    for member in &shape.members {
        let (name, notes) = (&member.name, notes(shape_name, &member.name));
        let is_blank = |child: &Xml| notes.contains(&Note::Reference) && child.text.is_empty();
        let child = given.take(name).filter(|child| !is_blank(child));
        match child.or_else(|| default(name, &member.shape, &notes)) {
            Some(child) => element = element.with(conform(&member.shape, &notes, child, seed)?),
            None if notes.contains(&Note::Required) => return Err(malformed(name, "not be null")),
            None => {}
        }
    }
    Ok(element.with_all(given.children))
}

fn default(name: &str, shape: &str, notes: &[Note]) -> Option<Xml> {
    let text = notes.iter().find_map(|note| match note {
        Note::Or(text) => Some(text),
        _ => None,
    })?;
    Some(match model().shape(shape).field("Items") {
        Some(list) => Xml::texts(
            name,
            model().shape(&list.shape).item(),
            text.split_whitespace(),
        ),
        None => Xml::leaf(name, text),
    })
}

/// The text in its plain spelling.
fn scalar(kind: Kind, notes: &[Note], given: &Xml) -> ApiResult<String> {
    let (name, trimmed) = (&given.name, given.text.trim());
    for note in notes {
        if let Note::OneOf(choices) = note
            && !choices.contains(&trimmed)
        {
            let rule = format!("satisfy enum value set: [{}]", choices.join(", "));
            return Err(malformed(name, &rule));
        }
    }
    let number: f64 = trimmed.parse().unwrap_or_default();
    match kind {
        Kind::Boolean => Ok(trimmed.to_lowercase()),
        Kind::Integer => check_bounds(name, notes, number, "as its value").map(|()| trimmed.into()),
        Kind::Double => {
            check_bounds(name, notes, number, "as its value").map(|()| number.to_string())
        }
        _ => check_bounds(name, notes, given.text.chars().count() as f64, "characters")
            .map(|()| given.text.clone()),
    }
}

fn check_bounds(name: &str, notes: &[Note], value: f64, unit: &str) -> ApiResult<()> {
    let bounds = notes.iter().find_map(|note| match *note {
        Note::Between(least, most) => Some((least, most, "InvalidArgument")),
        Note::Quota(least, most, code) => Some((least, most, code)),
        _ => None,
    });
    let (least, most, code) = bounds.unwrap_or((0, i64::MAX, "InvalidArgument"));
    let message = if value > most as f64 {
        format!("The parameter {name} is too big. It may have at most {most} {unit}.")
    } else if value < least as f64 {
        format!("The parameter {name} is too small. It must have at least {least} {unit}.")
    } else {
        return Ok(());
    };
    Err(ApiError::new(400, code, message))
}

fn malformed(name: &str, rule: &str) -> ApiError {
    let message = format!(
        "1 validation error detected: Value at '{name}' failed to satisfy constraint: Member must {rule}"
    );
    ApiError::new(400, "MalformedXML", message)
}
