//! What a request's XML may hold, and how CloudFront rewrites it before storing it.

#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::error::{ApiError, ApiResult};
use crate::protocol::{Flaw, FlawKind, Xml};

/// One element of a request.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    form: Form,
    required: bool,
    default: Option<&'static str>,
    demand: Option<Demand>,
    /// Of a number's value, a text's characters or a list's members.
    bounds: (i64, i64),
    /// The error code for a value out of bounds.
    code: &'static str,
    order: Order,
    /// The elements inside, besides a list's members.
    fields: &'static [Field],
}

/// How sure it is that an update must carry a field which a create may leave out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    Recorded,
    Likely,
}

pub const fn text(name: &'static str) -> Field {
    Field::new(name, Form::Text)
}

/// Letters, digits, `-` and `_`.
pub const fn identifier(name: &'static str) -> Field {
    Field::new(name, Form::Identifier).required()
}

/// Names another object. An empty one is the same as none.
pub const fn reference(name: &'static str) -> Field {
    Field::new(name, Form::Reference)
}

pub const fn flag(name: &'static str) -> Field {
    Field::new(name, Form::Flag)
}

pub const fn integer(name: &'static str) -> Field {
    Field::new(name, Form::Integer)
}

pub const fn decimal(name: &'static str) -> Field {
    Field::new(name, Form::Decimal)
}

/// `choices` are separated by spaces.
pub const fn choice(name: &'static str, choices: &'static str) -> Field {
    Field::new(name, Form::Choice(choices))
}

pub const fn group(name: &'static str, fields: &'static [Field]) -> Field {
    Field::new(name, Form::Group).beside(fields)
}

/// A `Quantity` and `Items`.
pub const fn counted(name: &'static str, member: &'static Field) -> Field {
    Field::new(name, Form::Counted(member))
}

/// Members directly inside the element.
pub const fn list(name: &'static str, member: &'static Field) -> Field {
    Field::new(name, Form::List(member))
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

impl Field {
    pub const fn required(mut self) -> Self {
        self.required = true;
        self
    }

    /// What it holds when it, or if it is required its parent, is left out.
    pub const fn or(mut self, default: &'static str) -> Self {
        self.default = Some(default);
        self
    }

    /// When left out it comes back empty, or holding its own fields' defaults.
    pub const fn filled(self) -> Self {
        self.or("")
    }

    pub const fn demanded(mut self, demand: Demand) -> Self {
        self.demand = Some(demand);
        self
    }

    pub const fn between(mut self, least: i64, most: i64) -> Self {
        self.bounds = (least, most);
        self
    }

    pub const fn at_most(self, most: i64) -> Self {
        self.between(0, most)
    }

    pub const fn else_error(mut self, code: &'static str) -> Self {
        self.code = code;
        self
    }

    /// Its members come back in an order that depends on the seed alone.
    pub const fn unordered(mut self) -> Self {
        self.order = Order::BySeed;
        self
    }

    pub const fn beside(mut self, fields: &'static [Field]) -> Self {
        self.fields = fields;
        self
    }

    /// Checks an element, and fills in its defaults. Unknown elements are kept, after the known.
    pub fn conform(&self, element: Xml, seed: u64) -> ApiResult<Xml> {
        self.conform_at(element.renamed(self.name), seed, self.name)
    }

    /// The first field that `element` lacks although an update demands it.
    pub fn lacking(&self, element: &Xml, up_to: Demand) -> Option<&'static str> {
        let in_fields = self
            .fields
            .iter()
            .find_map(|field| match element.get(field.name) {
                Some(child) => field.lacking(child, up_to),
                None => field
                    .demand
                    .filter(|demand| *demand <= up_to)
                    .map(|_| field.name),
            });
        in_fields.or_else(|| match self.form {
            Form::Counted(member) => {
                let mut items = element.all("Items/*").into_iter();
                items.find_map(|item| member.lacking(item, up_to))
            }
            _ => None,
        })
    }
}

#[derive(Clone, Copy)]
enum Form {
    Text,
    Identifier,
    Reference,
    Flag,
    Integer,
    Decimal,
    Choice(&'static str),
    Group,
    Counted(&'static Field),
    List(&'static Field),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Kept,
    BySeed,
}

impl Field {
    const fn new(name: &'static str, form: Form) -> Self {
        Self {
            name,
            form,
            required: false,
            default: None,
            demand: None,
            bounds: (0, i64::MAX),
            code: "InvalidArgument",
            order: Order::Kept,
            fields: &[],
        }
    }

    fn conform_at(&self, mut given: Xml, seed: u64, path: &str) -> ApiResult<Xml> {
        let mut element = match self.form {
            Form::Group => Xml::new(self.name),
            Form::List(member) => {
                let members = self.members(member, given.children, seed, path)?;
                return Ok(Xml::new(self.name).with_all(members));
            }
            Form::Counted(member) => {
                let quantity = given.take("Quantity");
                let quantity = quantity.ok_or_else(|| absent(&format!("{path}.Quantity")))?;
                let items = given.take("Items").unwrap_or_default().children;
                if quantity.text.trim().parse() != Ok(items.len()) {
                    let message = format!(
                        "The value of Quantity and the size of Items don't match in {path}."
                    );
                    return Err(ApiError::new(400, "InconsistentQuantities", message));
                }
                Xml::counted(self.name, self.members(member, items, seed, path)?)
            }
            _ => return Ok(Xml::leaf(self.name, self.scalar(&given, path)?)),
        };
        for field in self.fields {
            let path = format!("{path}.{}", field.name);
            let child = given.take(field.name);
            match child.filter(|child| !field.is_blank(child)) {
                Some(child) => element.children.push(field.conform_at(child, seed, &path)?),
                None if field.required => return Err(absent(&path)),
                None => element.children.extend(field.default_element()),
            }
        }
        let known = |name: &str| self.fields.iter().any(|field| field.name == name);
        if let Some(repeated) = given.children.iter().find(|child| known(&child.name)) {
            return Err(unexpected(&repeated.name, path));
        }
        Ok(element.with_all(given.children))
    }

    fn members(
        &self,
        member: &Field,
        given: Vec<Xml>,
        seed: u64,
        path: &str,
    ) -> ApiResult<Vec<Xml>> {
        self.check_bounds(given.len() as i64, "members")?;
        let conform = |(at, item): (usize, Xml)| match item.name == member.name {
            true => member.conform_at(item, seed, &format!("{path}.{}", at + 1)),
            false => Err(unexpected(&item.name, path)),
        };
        let mut members: Vec<_> = given
            .into_iter()
            .enumerate()
            .map(conform)
            .collect::<Result<_, _>>()?;
        if self.order == Order::BySeed {
            members.sort_by_cached_key(|member| {
                let mut hasher = DefaultHasher::new();
                (seed, member).hash(&mut hasher);
                hasher.finish()
            });
        }
        Ok(members)
    }

    fn scalar(&self, given: &Xml, path: &str) -> ApiResult<String> {
        if let Some(child) = given.children.first() {
            return Err(unexpected(&child.name, path));
        }
        let text = given.text.as_str();
        let must = |rule: &str| violation(&format!("'{text}'"), path, rule);
        match self.form {
            Form::Flag => match text.trim() {
                value @ ("true" | "false") => Ok(value.into()),
                _ => Err(must("be true or false")),
            },
            Form::Integer => {
                let value = text.trim().parse().map_err(|_| must("be an integer"))?;
                self.check_bounds(value, "as its value")?;
                Ok(value.to_string())
            }
            Form::Decimal => {
                let value = text.trim().parse().ok().filter(|value: &f64| *value >= 0.0);
                let value = value.ok_or_else(|| must("be a number that is not negative"))?;
                self.check_bounds(value.ceil() as i64, "as its value")?;
                Ok(value.to_string())
            }
            Form::Choice(choices) if !choices.split_whitespace().any(|choice| choice == text) => {
                let choices: Vec<_> = choices.split_whitespace().collect();
                Err(must(&format!(
                    "satisfy enum value set: [{}]",
                    choices.join(", ")
                )))
            }
            Form::Identifier if !is_identifier(text) => Err(invalid(format!(
                "The parameter {} may hold only letters, digits, - and _.",
                self.name
            ))),
            _ => {
                self.check_bounds(text.chars().count() as i64, "characters")?;
                Ok(text.into())
            }
        }
    }

    fn check_bounds(&self, value: i64, unit: &str) -> ApiResult<()> {
        let (name, (least, most)) = (self.name, self.bounds);
        let message = if value > most {
            format!("The parameter {name} is too big. It may have at most {most} {unit}.")
        } else if value < least {
            format!("The parameter {name} is too small. It must have at least {least} {unit}.")
        } else {
            return Ok(());
        };
        Err(ApiError::new(400, self.code, message))
    }

    fn is_blank(&self, element: &Xml) -> bool {
        matches!(self.form, Form::Reference) && element.text.is_empty()
    }

    /// A counted list's default is its members' texts, separated by spaces.
    fn default_element(&self) -> Option<Xml> {
        let default = self.default?;
        let element = match self.form {
            Form::Counted(member) => Xml::texts(self.name, member.name, default.split_whitespace()),
            _ => Xml::leaf(self.name, default),
        };
        Some(element.with_all(self.fields.iter().filter_map(Self::default_element)))
    }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

fn absent(path: &str) -> ApiError {
    violation("null", path, "not be null")
}

fn violation(value: &str, path: &str, rule: &str) -> ApiError {
    let message = format!(
        "1 validation error detected: Value {value} at '{path}' failed to satisfy constraint: Member must {rule}"
    );
    ApiError::new(400, "MalformedXML", message)
}

fn unexpected(name: &str, path: &str) -> ApiError {
    ApiError::new(
        400,
        "MalformedInput",
        format!("Unexpected element {name} at '{path}'"),
    )
}
