//! Our types as the SDK's, and back. `#[derive(Wire)]` builds on this.
//!
//! Both directions speak in `Option`, as the SDK's setters and getters do:
//! `request.set_runtime(self.runtime.to_aws()?)` and `FromAws::from_aws(reply.runtime())`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;
use aws_smithy_types::error::operation::BuildError;

pub type Built<T> = Result<T, BuildError>;

pub trait ToAws<A> {
    fn to_aws(&self) -> Built<Option<A>>;
}

pub trait FromAws<A: ?Sized> {
    fn from_aws(aws: Option<&A>) -> Self;
}

/// Sets our fields on the builder `B`.
pub trait Fill<B> {
    fn fill(&self, builder: B) -> Built<B>;
}

/// Sets on the builder `B` of an update those of our fields that `changes` names.
pub trait Patch<B> {
    fn patch(&self, builder: B, changes: &[&str]) -> Built<B>;
}

/// Overwrites those of our fields that the shape `A` has.
pub trait Absorb<A> {
    fn absorb(&mut self, shape: &A);
}

/// What `build()` gives, which is a `Result` only for a shape that has required members.
pub trait Finished<A> {
    fn finished(self) -> Built<A>;
}

/// A shape's member, which may or may not be optional. The builder's getter tells the compiler its type.
pub fn member<'a, A>(_of_builder: &Option<A>, member: impl Into<Option<&'a A>>) -> Option<&'a A> {
    member.into()
}

/// For `#[wire(with = unless_empty)]`: a list that is left out when it has nothing in it.
pub mod unless_empty {
    use super::{Built, FromAws, ToAws};

    pub fn to_aws<A>(items: &impl ToAws<Vec<A>>) -> Built<Option<Vec<A>>> {
        Ok(items.to_aws()?.filter(|items| !items.is_empty()))
    }

    pub fn from_aws<A, T: FromAws<Vec<A>>>(items: Option<&Vec<A>>) -> T {
        T::from_aws(items)
    }
}

/// For `#[wire(with = at_most_one)]`: a list in AWS, and an optional block here.
pub mod at_most_one {
    use super::{Built, FromAws, ToAws};

    pub fn to_aws<A>(block: &impl ToAws<A>) -> Built<Option<Vec<A>>> {
        Ok(block.to_aws()?.map(|one| vec![one]))
    }

    pub fn from_aws<A, T: FromAws<A>>(items: Option<&Vec<A>>) -> T {
        T::from_aws(items.and_then(|items| items.first()))
    }
}

/// In RFC 3339, to the second.
pub fn timestamp(time: Option<&DateTime>) -> String {
    let whole = time.map(|time| DateTime::from_secs(time.secs()));
    whole
        .and_then(|time| time.fmt(Format::DateTime).ok())
        .unwrap_or_default()
}

impl<A> Finished<A> for A {
    fn finished(self) -> Built<A> {
        Ok(self)
    }
}

impl<A> Finished<A> for Built<A> {
    fn finished(self) -> Self {
        self
    }
}

/// Strings, and the SDK's enums, which keep a value that they do not know.
impl<A: for<'a> From<&'a str>> ToAws<A> for String {
    fn to_aws(&self) -> Built<Option<A>> {
        Ok(Some(self.as_str().into()))
    }
}

impl<A: AsRef<str> + ?Sized> FromAws<A> for String {
    fn from_aws(aws: Option<&A>) -> Self {
        aws.map(|text| text.as_ref().to_owned()).unwrap_or_default()
    }
}

macro_rules! as_they_are {
    ($($plain:ty),*) => {$(
        impl ToAws<$plain> for $plain {
            fn to_aws(&self) -> Built<Option<$plain>> {
                Ok(Some(*self))
            }
        }

        impl FromAws<$plain> for $plain {
            fn from_aws(aws: Option<&$plain>) -> Self {
                aws.copied().unwrap_or_default()
            }
        }
    )*};
}

as_they_are!(bool, i32, i64, f64);

impl<A, T: ToAws<A>> ToAws<A> for Option<T> {
    fn to_aws(&self) -> Built<Option<A>> {
        self.as_ref().map_or(Ok(None), T::to_aws)
    }
}

impl<A: ?Sized, T: FromAws<A>> FromAws<A> for Option<T> {
    fn from_aws(aws: Option<&A>) -> Self {
        aws.is_some().then(|| T::from_aws(aws))
    }
}

macro_rules! as_lists {
    ($($collection:ident $(: $bound:ident)?),*) => {$(
        impl<A, T: ToAws<A>> ToAws<Vec<A>> for $collection<T> {
            fn to_aws(&self) -> Built<Option<Vec<A>>> {
                let items = self.iter().filter_map(|item| item.to_aws().transpose());
                items.collect::<Built<_>>().map(Some)
            }
        }

        impl<A, T: FromAws<A> $(+ $bound)?> FromAws<Vec<A>> for $collection<T> {
            fn from_aws(aws: Option<&Vec<A>>) -> Self {
                aws.into_iter().flatten().map(|item| T::from_aws(Some(item))).collect()
            }
        }
    )*};
}

as_lists!(Vec, BTreeSet: Ord);

impl<T: Clone> ToAws<HashMap<String, T>> for BTreeMap<String, T> {
    fn to_aws(&self) -> Built<Option<HashMap<String, T>>> {
        Ok(Some(self.clone().into_iter().collect()))
    }
}

impl<T: Clone> FromAws<HashMap<String, T>> for BTreeMap<String, T> {
    fn from_aws(aws: Option<&HashMap<String, T>>) -> Self {
        aws.cloned().into_iter().flatten().collect()
    }
}

/// Maps `Vec` and `BTreeSet` to CloudFront's shapes of a `Quantity` and `Items`: `counted!(aws::Aliases: String);`
macro_rules! counted {
    ($($shape:ty: $item:ty),* $(,)?) => {$(
        $crate::wire::counted!(@one $shape, $item, Vec);
        $crate::wire::counted!(@one $shape, $item, std::collections::BTreeSet, Ord);
    )*};
    (@one $shape:ty, $item:ty, $($collection:ident)::+ $(, $bound:ident)?) => {
        impl<T: $crate::wire::ToAws<$item>> $crate::wire::ToAws<$shape> for $($collection)::+<T> {
            fn to_aws(&self) -> $crate::wire::Built<Option<$shape>> {
                let items: Option<Vec<$item>> = $crate::wire::ToAws::to_aws(self)?;
                let quantity = items.as_ref().map_or(0, Vec::len) as i32;
                let shape = <$shape>::builder().quantity(quantity).set_items(items).build();
                $crate::wire::Finished::<$shape>::finished(shape).map(Some)
            }
        }

        impl<T: $crate::wire::FromAws<$item> $(+ $bound)?> $crate::wire::FromAws<$shape> for $($collection)::+<T> {
            fn from_aws(aws: Option<&$shape>) -> Self {
                let items = aws.into_iter().flat_map(|shape| shape.items());
                items.map(|item| T::from_aws(Some(item))).collect()
            }
        }
    };
}

pub(crate) use counted;
