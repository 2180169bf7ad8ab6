//! `#[derive(Wire)]`. The code that it makes calls the provider's `wire` module.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{DeriveInput, Error, Meta, Path};

use crate::{fields, words};

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let (mut sent, mut received) = (Vec::new(), Vec::new());
    for (ident, field) in fields(input)? {
        let words = words(&field.attrs, "wire")?;
        let known = ["skip", "flatten", "name", "with"];
        if let Some(odd) = words
            .iter()
            .find(|x| !known.iter().any(|k| x.path().is_ident(k)))
        {
            return Err(Error::new_spanned(
                odd,
                "expected skip, flatten, name or with",
            ));
        }
        let word = |name| words.iter().find(|word| word.path().is_ident(name));
        if word("skip").is_some() {
            received.push(quote!(#ident: Default::default()));
        } else if word("flatten").is_some() {
            sent.push(quote!(let builder = crate::wire::Fill::fill(&self.#ident, builder)?;));
            received.push(quote!(#ident: crate::wire::FromAws::from_aws(Some(shape))));
        } else {
            let member = word("name").map_or_else(|| Ok(ident.clone()), value)?;
            let (set, get) = (
                format_ident!("set_{}", member.unraw()),
                format_ident!("get_{}", member.unraw()),
            );
            let (to, from) = match word("with").map(value::<Path>).transpose()? {
                Some(module) => (quote!(#module::to_aws), quote!(#module::from_aws)),
                None => (
                    quote!(crate::wire::ToAws::to_aws),
                    quote!(crate::wire::FromAws::from_aws),
                ),
            };
            sent.push(quote!(let builder = builder.#set(#to(&self.#ident)?);));
            received.push(quote!(#ident: #from(crate::wire::member(blank.#get(), &shape.#member))));
        }
    }
    let name = &input.ident;
    let mapping = |word: &Meta| {
        let shape = word.require_path_only()?;
        let builder = builder_of(shape);
        Ok(quote! {
            #[allow(deprecated)]
            impl crate::wire::Fill<#builder> for #name {
                fn fill(&self, builder: #builder) -> crate::wire::Built<#builder> {
                    #(#sent)*
                    Ok(builder)
                }
            }

            impl crate::wire::ToAws<#shape> for #name {
                fn to_aws(&self) -> crate::wire::Built<Option<#shape>> {
                    let builder = crate::wire::Fill::fill(self, #shape::builder())?;
                    crate::wire::Finished::<#shape>::finished(builder.build()).map(Some)
                }
            }

            #[allow(deprecated, unused_variables)]
            impl crate::wire::FromAws<#shape> for #name {
                fn from_aws(shape: Option<&#shape>) -> Self {
                    let Some(shape) = shape else { return Self::default() };
                    let blank = #shape::builder();
                    Self { #(#received),* }
                }
            }
        })
    };
    words(&input.attrs, "wire")?.iter().map(mapping).collect()
}

fn value<T: syn::parse::Parse>(word: &Meta) -> syn::Result<T> {
    syn::parse2(word.require_name_value()?.value.to_token_stream())
}

/// The SDK keeps the builder of `module::Shape` at `module::builders::ShapeBuilder`.
fn builder_of(shape: &Path) -> Path {
    let mut path = shape.clone();
    if let Some(last) = path.segments.last_mut() {
        let name = std::mem::replace(&mut last.ident, format_ident!("builders"));
        path.segments.push(format_ident!("{name}Builder").into());
    }
    path
}
