//! `#[derive(Block)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{DeriveInput, Error, Expr, ExprLit, Ident, Lit, Meta, Token};

use crate::{fields, words};

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let (name, visibility) = (&input.ident, &input.vis);
    let (mut constants, mut declared, mut merged) = (Vec::new(), Vec::new(), Vec::new());
    let (mut parts, mut encoded, mut decoded) = (Vec::new(), Vec::new(), Vec::new());
    for (ident, field) in fields(input)? {
        let ty = &field.ty;
        let mut words = words(&field.attrs, "tf")?;
        if let Some(at) = words
            .iter()
            .position(|word| word.path().is_ident("flatten"))
        {
            words.remove(at);
            let calls = calls(&words, |sibling| {
                let name = sibling.unraw().to_string();
                quote!(#name)
            })?;
            merged.push(quote!(body.merge(<#ty as ::tfplugin::Block>::body() #calls);));
            parts.push(quote!(::tfplugin::Element::to_value(&self.#ident)));
            decoded.push(quote!(#ident: ::tfplugin::Element::from_value(value)));
            continue;
        }
        let roles = ["required", "optional", "computed", "block"];
        if !words
            .iter()
            .any(|word| roles.iter().any(|role| word.path().is_ident(role)))
        {
            let message = "add #[tf(…)] with required, optional, computed, block or flatten";
            return Err(Error::new_spanned(ident, message));
        }
        let (key, doc, constant) = (
            ident.unraw().to_string(),
            doc(&field.attrs),
            constant(ident),
        );
        let calls = calls(&words, |sibling| {
            let sibling = self::constant(sibling);
            quote!(Self::#sibling.name)
        })?;
        constants.push(quote! {
            #visibility const #constant: ::tfplugin::Field<Self, #ty> = ::tfplugin::Field::new(#key);
        });
        declared.push(quote!(body.add(::tfplugin::Attribute::of::<#ty>(#key, #doc) #calls);));
        encoded.push(quote!(object.set(#key, ::tfplugin::Attr::encode(&self.#ident));));
        decoded.push(quote!(#ident: ::tfplugin::Attr::decode(value.get(#key))));
    }
    let doc = doc(&input.attrs);
    let canonical = canonical(input)?;
    Ok(quote! {
        #[allow(dead_code)]
        impl #name {
            #(#constants)*
        }

        impl ::tfplugin::Block for #name {
            fn body() -> ::tfplugin::Body {
                #[allow(unused_imports)]
                use ::tfplugin::check::*;
                #[allow(unused_mut)]
                let mut body = ::tfplugin::Body::new(#doc, []) #canonical;
                #(#declared)*
                #(#merged)*
                body
            }
        }

        impl ::tfplugin::Element for #name {
            fn element_type() -> ::tfplugin::Type {
                ::tfplugin::Type::Object(<Self as ::tfplugin::Block>::body())
            }

            fn to_value(&self) -> ::tfplugin::Value {
                #[allow(unused_mut)]
                let mut object = ::tfplugin::Value::merged([#(#parts),*]);
                #(#encoded)*
                object
            }

            #[allow(unused_variables)]
            fn from_value(value: &::tfplugin::Value) -> Self {
                Self { #(#decoded),* }
            }
        }
    })
}

/// Turns each word into a method call.
fn calls(words: &[Meta], sibling: impl Fn(&Ident) -> TokenStream) -> syn::Result<TokenStream> {
    let call = |word: &Meta| {
        let method = word.path();
        Ok(match word {
            Meta::Path(_) => quote!(.#method()),
            Meta::NameValue(pair) if method.is_ident("void_if") => {
                let is_void = &pair.value;
                quote!(.void_if(|block| #is_void(&::tfplugin::Element::from_value(block))))
            }
            Meta::NameValue(pair) => {
                let value = &pair.value;
                quote!(.#method(#value))
            }
            Meta::List(list) => {
                let names =
                    list.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated)?;
                let names = names.iter().map(&sibling);
                quote!(.#method(&[#(#names),*]))
            }
        })
    };
    words.iter().map(call).collect()
}

fn canonical(input: &DeriveInput) -> syn::Result<TokenStream> {
    let call = |word: &Meta| match word {
        Meta::NameValue(pair) if pair.path.is_ident("canonical") => {
            let rewrite = &pair.value;
            Ok(quote!(.with_canonical(|value| {
                let mut block = <Self as ::tfplugin::Element>::from_value(value);
                #rewrite(&mut block);
                ::tfplugin::Element::to_value(&block)
            })))
        }
        _ => Err(Error::new_spanned(word, "expected canonical = function")),
    };
    words(&input.attrs, "tf")?.iter().map(call).collect()
}

fn constant(field: &Ident) -> Ident {
    format_ident!(
        "{}",
        field.unraw().to_string().to_uppercase(),
        span = field.span()
    )
}

/// The doc comment, with each paragraph on one line.
fn doc(attributes: &[syn::Attribute]) -> String {
    let docs = attributes.iter().filter(|each| each.path().is_ident("doc"));
    let lines = docs.filter_map(|each| match &each.meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(line),
            ..
        }) => Some(line.value().trim().to_owned()),
        _ => None,
    });
    let lines: Vec<_> = lines.collect();
    let paragraphs = lines.split(String::is_empty).map(|lines| lines.join(" "));
    paragraphs.collect::<Vec<_>>().join("\n\n")
}
