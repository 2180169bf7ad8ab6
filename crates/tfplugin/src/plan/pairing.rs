//! Which earlier block each block of a list or set continues.

use std::collections::{BTreeMap, VecDeque};

use crate::schema::{Attribute, Body, Type};
use crate::value::Value;

pub enum Partner<'a> {
    None,
    One(&'a Value),
    /// An unknown leaves it open: any of the earlier blocks, or none.
    Open,
}

/// A partner for each of `blocks`, from among `earlier`.
pub fn pair<'a>(
    attribute: &Attribute,
    body: &Body,
    blocks: &[Value],
    earlier: &'a [Value],
) -> Vec<Partner<'a>> {
    if is_positional(attribute, body) {
        let partner = |index| earlier.get(index).map_or(Partner::None, Partner::One);
        return (0..blocks.len()).map(partner).collect();
    }
    let mut unclaimed: BTreeMap<Value, VecDeque<&Value>> = BTreeMap::new();
    for block in earlier {
        let same = unclaimed.entry(identity(body, block)).or_default();
        same.push_back(block);
    }
    let partner = |block| match identity(body, block) {
        identity if !identity.is_known() => Partner::Open,
        identity => (unclaimed.get_mut(&identity).and_then(VecDeque::pop_front))
            .map_or(Partner::None, Partner::One),
    };
    blocks.iter().map(partner).collect()
}

/// Names a block in private state, in a way that lasts while its siblings come and go.
pub fn label(attribute: &Attribute, body: &Body, block: &Value, index: usize) -> String {
    if has_keys(body) {
        identity(body, block).to_json().to_string()
    } else if is_positional(attribute, body) {
        format!("[{index}]")
    } else {
        "[]".to_owned()
    }
}

fn is_positional(attribute: &Attribute, body: &Body) -> bool {
    let is_ordered = !matches!(attribute.ty, Type::Set(_)) && !attribute.unordered;
    attribute.max == Some(1) || (is_ordered && !has_keys(body))
}

fn has_keys(body: &Body) -> bool {
    body.attributes().iter().any(|attribute| attribute.key)
}

/// A block's keys or, if it declares none, all that only the user can set.
fn identity(body: &Body, block: &Value) -> Value {
    let keyed = has_keys(body);
    let attributes = body.attributes().iter();
    let telling = attributes.filter(|each| if keyed { each.key } else { !each.computed });
    let part = |attribute: &Attribute| match (attribute.nested(), block.get(attribute.name)) {
        (Some(inner), Value::List(blocks)) => {
            let mut identities: Vec<_> = blocks.iter().map(|x| identity(inner, x)).collect();
            identities.sort();
            Value::List(identities)
        }
        (_, value) => attribute.normal(value),
    };
    Value::List(telling.map(part).collect())
}
