//! Holds a configuration to its declarations. Whatever is unknown passes for now.

use super::{Attribute, Body, Schema, Type};
use crate::diagnostic::{Diagnostic, Path, Report};
use crate::value::Value;

impl Schema {
    pub fn validate(&self, config: &Value, report: &Report) {
        self.body().validate(config, &Path::default(), report);
    }
}

impl Body {
    fn validate(&self, object: &Value, path: &Path, report: &Report) {
        if !matches!(object, Value::Map(_)) {
            return;
        }
        for attribute in &self.attributes {
            let value = object.get(attribute.name);
            let is_absent = value.is_null() && !attribute.block;
            if value.is_unknown() || (is_absent && !attribute.required) {
                continue;
            }
            let path = path.attribute(attribute.name);
            // Core only sees to it that a required argument is written.
            if is_absent {
                let detail = format!("{path} is required, and its value is null. Give it a value.");
                report.add(Diagnostic::error("Missing required argument", detail).at(&path));
                continue;
            }
            if !value.is_zero() {
                attribute.validate_siblings(object, &path, report);
            }
            match attribute.nested() {
                Some(body) => attribute.validate_blocks(body, value, &path, report),
                None => attribute.validate_as(&attribute.ty, value, &path, report),
            }
        }
    }
}

impl Attribute {
    fn validate_siblings(&self, object: &Value, path: &Path, report: &Report) {
        let name = self.name;
        if let Some(advice) = self.deprecated {
            report.add(Diagnostic::warning(format!("{name} is deprecated"), advice).at(path));
        }
        let is_set = |other: &&&str| !object.get(other).is_zero() && object.get(other).is_known();
        for other in self.conflicts.iter().filter(is_set) {
            let detail = format!("{name} and {other} cannot both be set. Remove one of them.");
            report.add(Diagnostic::error("Conflicting arguments", detail).at(path));
        }
        for other in self.requires.iter().filter(|x| object.get(x).is_zero()) {
            let detail = format!("{name} needs {other}. Set {other}, or remove {name}.");
            report.add(Diagnostic::error("Missing argument", detail).at(path));
        }
    }

    fn validate_blocks(&self, body: &Body, value: &Value, path: &Path, report: &Report) {
        let blocks = self.ty.objects(value);
        let (name, count) = (self.name, blocks.len());
        if count < self.min {
            let detail = format!("Add a {name} block: there must be at least {}.", self.min);
            report.add(Diagnostic::error("Missing block", detail).at(path));
        }
        // Unknown members of a set may turn out to be one.
        if let Some(max) = self.max.filter(|max| count > *max && value.is_known()) {
            let detail = format!("There are {count} {name} blocks. Keep at most {max}.");
            report.add(Diagnostic::error("Too many blocks", detail).at(path));
        }
        for (index, block) in blocks.iter().enumerate() {
            body.validate(block, &path.element(&self.ty, index), report);
        }
    }

    fn validate_as(&self, ty: &Type, value: &Value, path: &Path, report: &Report) {
        match (ty, value) {
            (_, Value::Null | Value::Unknown) | (Type::Object(_), _) => {}
            (Type::List(element) | Type::Set(element), Value::List(items)) => {
                let each = |item| self.validate_as(element, item, path, report);
                items.iter().for_each(each);
            }
            (Type::Map(element), Value::Map(entries)) => {
                let each = |item| self.validate_as(element, item, path, report);
                entries.values().for_each(each);
            }
            (Type::Int, Value::Fraction(_)) => {
                let detail = format!("{path} must be a whole number.");
                report.add(Diagnostic::error(format!("Invalid {}", self.name), detail).at(path));
            }
            // Modules and generated configurations write a zero to leave an argument unset.
            _ if self.optional && !self.strict && self.default.is_null() && value.is_zero() => {}
            _ => {
                let findings = self
                    .checks
                    .iter()
                    .filter_map(|check| check.run(path, value));
                findings.for_each(|finding| report.add(finding));
            }
        }
    }
}
