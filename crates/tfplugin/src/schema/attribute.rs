//! One attribute or nested block. Each method is also a word of `#[tf(…)]`.

use super::{Body, Type};
use crate::check::Check;
use crate::value::Value;

#[derive(Clone)]
pub struct Attribute {
    pub name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) ty: Type,
    pub(crate) required: bool,
    pub(crate) optional: bool,
    pub(crate) computed: bool,
    pub(crate) block: bool,
    pub(crate) min: usize,
    pub(crate) max: Option<usize>,
    pub(crate) default: Value,
    pub(crate) implied: Option<fn(&Value) -> Value>,
    pub(crate) replace: bool,
    pub(crate) key: bool,
    pub(crate) effect: Effect,
    pub(crate) volatile: bool,
    pub(crate) resume: bool,
    pub(crate) secret: bool,
    pub(crate) sensitive: bool,
    pub(crate) strict: bool,
    pub(crate) nullable: bool,
    pub(crate) zeroed: bool,
    pub(crate) answered: bool,
    /// What state holds for no value.
    pub(crate) zero: Value,
    pub(crate) unordered: bool,
    pub(crate) reset: Option<Value>,
    pub(crate) spelling: Option<fn(&str) -> String>,
    pub(crate) layout: Option<fn(&str) -> String>,
    pub(crate) void_if: Option<fn(&Value) -> bool>,
    pub(crate) checks: Vec<Check>,
    pub(crate) conflicts: Vec<&'static str>,
    pub(crate) requires: Vec<&'static str>,
    pub(crate) deprecated: Option<&'static str>,
}

/// What a change to an attribute touches, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Only state.
    Local,
    /// The remote object's labels, which leaves its volatile attributes alone.
    Label,
    Remote,
}

impl Attribute {
    pub fn new(name: &'static str, doc: &'static str, ty: Type) -> Self {
        Self {
            name,
            doc,
            ty,
            required: false,
            optional: false,
            computed: false,
            block: false,
            min: 0,
            max: None,
            default: Value::Null,
            implied: None,
            replace: false,
            key: false,
            effect: Effect::Remote,
            volatile: false,
            resume: false,
            secret: false,
            sensitive: false,
            strict: false,
            nullable: false,
            zeroed: false,
            answered: false,
            zero: Value::Null,
            unordered: false,
            reset: None,
            spelling: None,
            layout: None,
            void_if: None,
            checks: Vec::new(),
            conflicts: Vec::new(),
            requires: Vec::new(),
            deprecated: None,
        }
    }

    pub fn required(mut self) -> Self {
        self.required = true;
        self
    }

    pub fn optional(mut self) -> Self {
        self.optional = true;
        self
    }

    /// The remote system supplies it wherever the configuration does not. A legacy block may be computed too.
    pub fn computed(mut self) -> Self {
        self.computed = true;
        self
    }

    /// A nested block: `B` for exactly one, `Option<B>` for at most one, `Vec<B>` for any number.
    pub fn block(mut self) -> Self {
        self.block = true;
        self
    }

    /// Makes a list a set.
    pub fn set(mut self) -> Self {
        if let Type::List(element) = self.ty {
            self.ty = Type::Set(element);
        }
        self
    }

    /// A list to Terraform, whose order the remote system does not keep.
    pub fn unordered(mut self) -> Self {
        self.unordered = true;
        self
    }

    pub fn min(mut self, blocks: usize) -> Self {
        self.min = blocks;
        self
    }

    pub fn max(mut self, blocks: usize) -> Self {
        self.max = Some(blocks);
        self
    }

    /// What null stands for. Outside the legacy type system the attribute must be computed too.
    pub fn default(mut self, value: impl Into<Value>) -> Self {
        self.default = value.into();
        self
    }

    /// What a computed attribute is planned as when it is left out, going by the rest of its block.
    pub fn implied(mut self, by_block: fn(&Value) -> Value) -> Self {
        self.implied = Some(by_block);
        self
    }

    /// A change replaces the resource.
    pub fn replace(mut self) -> Self {
        self.replace = true;
        self
    }

    /// Tells a block from its siblings, so that it keeps its own computed values when they move.
    pub fn key(mut self) -> Self {
        self.key = true;
        self
    }

    /// Steers the provider, and has no remote counterpart.
    pub fn local(mut self) -> Self {
        self.effect = Effect::Local;
        self
    }

    /// A change leaves volatile attributes as they are.
    pub fn label(mut self) -> Self {
        self.effect = Effect::Label;
        self
    }

    /// A computed attribute that any update may change.
    pub fn volatile(mut self) -> Self {
        self.volatile = true;
        self
    }

    /// Planned as unknown while a wait is pending, for a type with no volatile attribute.
    pub fn resume(mut self) -> Self {
        self.resume = true;
        self
    }

    /// Kept out of messages, though plans show it.
    pub fn secret(mut self) -> Self {
        self.secret = true;
        self
    }

    /// Kept out of messages and plans.
    pub fn sensitive(mut self) -> Self {
        self.sensitive = true;
        self.secret()
    }

    /// `0`, `false` and `""` mean something other than null.
    pub fn strict(mut self) -> Self {
        self.strict = true;
        self
    }

    /// With no value it is null in legacy state, and not `""`, `0` or `false`. So is whatever is `local`.
    pub fn nullable(mut self) -> Self {
        self.nullable = true;
        self
    }

    /// A data source's argument, or a `local` one, that state holds as a zero, and not as null, when it is left out.
    pub fn zeroed(mut self) -> Self {
        self.zeroed = true;
        self
    }

    /// A legacy data source's argument that state holds as the result has it, and not as it was written.
    pub fn answered(mut self) -> Self {
        self.answered = true;
        self
    }

    /// When a computed attribute is taken out of the configuration, the remote system chooses anew.
    /// In a legacy type, one that is not computed is then cleared, and until it is configured plans no change by itself.
    pub fn reset(self) -> Self {
        self.reset_to(Value::Unknown)
    }

    /// When a computed attribute is taken out of the configuration, it gets this value.
    pub fn reset_to(mut self, value: impl Into<Value>) -> Self {
        self.reset = Some(value.into());
        self
    }

    /// Texts that this maps to the same one are equal. In a collection it applies to each element.
    pub fn spelling(mut self, normal: fn(&str) -> String) -> Self {
        self.spelling = Some(normal);
        self
    }

    /// Which of its equal spellings legacy state holds of a new text.
    pub fn layout(mut self, lay_out: fn(&str) -> String) -> Self {
        self.layout = Some(lay_out);
        self
    }

    /// A block for which this holds says the same as no block.
    pub fn void_if(mut self, is_void: fn(&Value) -> bool) -> Self {
        self.void_if = Some(is_void);
        self
    }

    /// In a collection it applies to each element.
    pub fn check(mut self, check: Check) -> Self {
        self.checks.push(check);
        self
    }

    pub fn conflicts(mut self, siblings: &[&'static str]) -> Self {
        self.conflicts.extend(siblings);
        self
    }

    pub fn requires(mut self, siblings: &[&'static str]) -> Self {
        self.requires.extend(siblings);
        self
    }

    pub fn deprecated(mut self, advice: &'static str) -> Self {
        self.deprecated = Some(advice);
        self
    }

    pub fn is_required(&self) -> bool {
        self.required
    }

    /// Whether a configuration may set it.
    pub fn is_argument(&self) -> bool {
        self.required || self.optional || self.block
    }

    /// Whether it is an argument that changes more of the remote object than its labels.
    pub fn is_sent(&self) -> bool {
        self.is_argument() && self.effect == Effect::Remote
    }

    /// The most blocks that there may be.
    pub fn limit(&self) -> Option<usize> {
        self.max
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    pub(super) fn into_result(self) -> Self {
        let mut result = Self::new(self.name, self.doc, self.ty).computed();
        (result.secret, result.sensitive) = (self.secret, self.sensitive);
        result
    }

    /// The body of a nested block. An attribute that holds objects is planned as one value.
    pub(crate) fn nested(&self) -> Option<&Body> {
        self.ty.body().filter(|_| self.block)
    }

    /// What a configuration that omits it holds.
    pub(crate) fn nothing(&self) -> Value {
        match self.ty {
            Type::List(_) | Type::Set(_) if self.block => Value::List(Vec::new()),
            _ => Value::Null,
        }
    }

    pub(crate) fn is_omitted(&self, value: &Value) -> bool {
        value.is_null() || *value == self.nothing()
    }

    pub(crate) fn or_default<'a>(&'a self, value: &'a Value) -> &'a Value {
        if value.is_null() {
            &self.default
        } else {
            value
        }
    }
}
