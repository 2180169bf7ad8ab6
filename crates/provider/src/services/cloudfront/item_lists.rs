//! Blocks that only wrap a list, as many of CloudFront's settings do.

/// Maps a block whose one attribute is `items` to CloudFront's shapes of a `Quantity` and `Items`.
macro_rules! items_block {
    ($block:ty: $($shape:ty),+) => {$(
        impl ToAws<$shape> for $block {
            fn to_aws(&self) -> $crate::wire::Built<Option<$shape>> {
                let shape = <$shape>::builder().quantity(self.items.len() as i32);
                Ok(Some(shape.set_items(self.items.to_aws()?).build()?))
            }
        }

        impl FromAws<$shape> for $block {
            fn from_aws(aws: Option<&$shape>) -> Self {
                Self { items: FromAws::from_aws(aws.map(|shape| shape.items().to_vec()).as_ref()) }
            }
        }
    )+};
}

pub(crate) use items_block;

/// For `void_if`.
pub fn is_empty<T: Default + PartialEq>(block: &T) -> bool {
    *block == T::default()
}

/// For `#[wire(with)]`: a block that holds nothing is neither sent nor read.
pub mod unless_void {
    use crate::wire::{Built, FromAws, ToAws};

    pub fn to_aws<A, T: ToAws<A> + Default + PartialEq>(block: &Option<T>) -> Built<Option<A>> {
        block
            .as_ref()
            .filter(|block| !super::is_empty(*block))
            .map_or(Ok(None), T::to_aws)
    }

    pub fn from_aws<A, T: FromAws<A> + Default + PartialEq>(aws: Option<&A>) -> Option<T> {
        Some(T::from_aws(aws)).filter(|block| !super::is_empty(block))
    }
}
