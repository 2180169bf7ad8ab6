//! Derives a schema, and a mapping to AWS's shapes, from one struct.

mod block;
mod wire;

use proc_macro::TokenStream;
use syn::punctuated::Punctuated;
use syn::{Data, DeriveInput, Error, Field, Fields, Meta, Token, parse_macro_input};

/// Makes a struct a `tfplugin::Block`. Doc comments become descriptions.
///
/// On a field, each word of `#[tf(…)]` calls the method of that name on `tfplugin::Attribute`:
/// `word`, `word = value`, or `word(sibling, …)`. `void_if` takes a function of the typed block.
/// `#[tf(flatten)]` takes in the attributes of another block, and may add `computed` and `except(…)`.
///
/// On the struct, `#[tf(canonical = function)]` names a `fn(&mut Self)` that rewrites a block as the
/// remote system would. Blocks that it makes equal plan no change.
#[proc_macro_derive(Block, attributes(tf))]
pub fn derive_block(input: TokenStream) -> TokenStream {
    let expanded = block::expand(&parse_macro_input!(input as DeriveInput));
    expanded.unwrap_or_else(Error::into_compile_error).into()
}

/// Maps a struct to the SDK's shapes and operations, field by field.
///
/// | On the struct | Gives | With the fields that |
/// |---|---|---|
/// | `module::Shape` | `ToAws`, `FromAws` | it has |
/// | `create = X` | `Fill`, and `ToAws` for a shape | are arguments |
/// | `update = X` | `Patch`, and the list `UPDATED` | are arguments, and not `replace` |
/// | `read = X` | `Absorb`, `FromAws` | it has |
/// | `any_other_role = X` | as `create` | name that role |
///
/// `X` is a shape, or an operation written as `aws_sdk_service::Operation`. No role takes `id` or a `local`
/// field. A create sends no empty collection, and a block that is `void_if` counts as absent.
///
/// | On a field | |
/// |---|---|
/// | `skip`, `only(role, …)`, `not(role, …)` | Overrules the above. |
/// | `name = member` | AWS's name for it. |
/// | `with = module` | A module that has its own `to_aws` and `from_aws`. |
/// | `flatten` | Its fields are the shape's. In an operation, `#[tf(flatten)]` says so already. |
/// | `or = value` | Sent in place of nothing. |
/// | `cleared`, `cleared = value` | The same in an update, where AWS keeps what is left out. The default is an empty one. |
#[proc_macro_derive(Wire, attributes(wire))]
pub fn derive_wire(input: TokenStream) -> TokenStream {
    let expanded = wire::expand(&parse_macro_input!(input as DeriveInput));
    expanded.unwrap_or_else(Error::into_compile_error).into()
}

fn fields(input: &DeriveInput) -> syn::Result<impl Iterator<Item = (&syn::Ident, &Field)>> {
    match &input.data {
        Data::Struct(data) if matches!(data.fields, Fields::Named(_)) => Ok(data
            .fields
            .iter()
            .filter_map(|field| Some((field.ident.as_ref()?, field)))),
        _ => Err(Error::new_spanned(
            input,
            "expected a struct with named fields",
        )),
    }
}

/// The words of every `#[name(…)]`.
fn words(attributes: &[syn::Attribute], name: &str) -> syn::Result<Vec<Meta>> {
    let mut words = Vec::new();
    for attribute in attributes.iter().filter(|each| each.path().is_ident(name)) {
        words.extend(attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?);
    }
    Ok(words)
}
