//! Typed access to a value that may be partly unknown, as a configuration is before apply.

use std::marker::PhantomData;

use crate::diagnostic::{Diagnostic, Path};
use crate::schema::{Body, Type};
use crate::typed::{Attr, Block, Field};
use crate::value::Value;

/// A place in a configuration or a plan that holds a `T`.
pub struct View<'a, T> {
    value: &'a Value,
    ty: &'a Type,
    path: Path,
    holds: PhantomData<fn() -> T>,
}

impl<'a, T> View<'a, T> {
    /// `ty` is the type of the outermost block.
    pub fn new(ty: &'a Type, value: &'a Value) -> Self {
        Self::at(ty, value, Path::default())
    }

    /// Whether it is known to be given, though parts of it may be unknown. An empty value is not given.
    pub fn is_set(&self) -> bool {
        !self.value.is_unknown() && !self.value.is_zero()
    }

    /// Whether it is known to be absent or empty.
    pub fn is_unset(&self) -> bool {
        self.value.is_zero()
    }

    pub fn is_null(&self) -> bool {
        self.value.is_null()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn error(&self, summary: impl Into<String>, detail: impl Into<String>) -> Diagnostic {
        Diagnostic::error(summary, detail).at(&self.path)
    }

    pub fn warning(&self, summary: impl Into<String>, detail: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(summary, detail).at(&self.path)
    }

    fn at(ty: &'a Type, value: &'a Value, path: Path) -> Self {
        Self {
            value,
            ty,
            path,
            holds: PhantomData,
        }
    }

    fn blocks<B>(&self) -> impl Iterator<Item = View<'a, B>> + use<'a, T, B> {
        let (ty, path) = (self.ty, self.path.clone());
        let element = match ty {
            Type::List(element) | Type::Set(element) => element,
            _ => ty,
        };
        let indexed = self.value.items().iter().enumerate();
        indexed.map(move |(index, item)| View::at(element, item, path.element(ty, index)))
    }
}

impl<T: Attr> View<'_, T> {
    /// The value, once every part of it is known.
    pub fn known(&self) -> Option<T> {
        self.value.is_known().then(|| self.partial())
    }

    /// The value, with an empty one for each unknown part. Never conclude from it that something is absent.
    pub fn partial(&self) -> T {
        match (self.ty, T::COUNT.1) {
            // One block out of a list, where `T` expects the list.
            (Type::Object(_), Some(_)) => T::decode(&[self.value.clone()].into()),
            _ => T::decode(self.value),
        }
    }
}

impl<'a, B: Block> View<'a, B> {
    pub fn get<T>(&self, field: Field<B, T>) -> View<'a, T> {
        let (object, path) = match self.value {
            Value::List(one) => (one.first(), self.path.element(self.ty, 0)),
            object => (Some(object), self.path.clone()),
        };
        let attribute = self
            .ty
            .body()
            .and_then(|body: &Body| body.attribute(field.name));
        let ty = &attribute.expect("a field is in its block's schema").ty;
        let value = object.unwrap_or(&Value::Null).get(field.name);
        View::at(ty, value, path.attribute(field.name))
    }

    /// The same block, seen as one that is flattened into it.
    pub fn flattened<Part: Block>(&self) -> View<'a, Part> {
        View::at(self.ty, self.value, self.path.clone())
    }
}

impl<'a, B: Block> View<'a, Option<B>> {
    /// The block, if it is known to be there.
    pub fn block(&self) -> Option<View<'a, B>> {
        self.blocks().next()
    }
}

impl<'a, B: Block> View<'a, Vec<B>> {
    /// The blocks that are known to be there.
    pub fn each(&self) -> impl Iterator<Item = View<'a, B>> + use<'a, B> {
        self.blocks()
    }

    /// Whether [`Self::each`] gives all the blocks that there will be.
    pub fn is_complete(&self) -> bool {
        !self.value.is_unknown() && !self.value.items().iter().any(Value::is_unknown)
    }
}
