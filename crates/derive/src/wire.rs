//! `#[derive(Wire)]`. The code that it makes calls the provider's `wire` module.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{DeriveInput, Error, Expr, Field, Ident, Meta, Path, Token, parse_quote};

use crate::{fields, words};

const WORDS: [&str; 8] = [
    "skip", "flatten", "name", "with", "only", "not", "or", "cleared",
];

pub fn expand(input: &DeriveInput) -> syn::Result<TokenStream> {
    let members = fields(input)?.map(|(ident, field)| Member::new(ident, field));
    let members = members.collect::<syn::Result<Vec<_>>>()?;
    let mapping = |word: &Meta| {
        let (role, shape) = match word {
            Meta::Path(shape) => (None, Shape::new(shape.clone())),
            _ => (word.path().get_ident(), Shape::new(value(word)?)),
        };
        let role = role.map(Ident::to_string);
        let mut chosen = Vec::new();
        for member in &members {
            chosen.extend(member.takes(role.as_deref())?.then_some(member));
        }
        let (name, members) = (&input.ident, &chosen[..]);
        match role.as_deref() {
            None => Ok(TokenStream::from_iter([
                fill(name, &shape, members)?,
                absorb(name, &shape, members, false)?,
            ])),
            Some("read") => absorb(name, &shape, members, true),
            Some("update") => patch(name, &shape, members),
            Some(_) => fill(name, &shape, members),
        }
    };
    words(&input.attrs, "wire")?.iter().map(mapping).collect()
}

/// A type of the SDK's, or an operation with its request and its reply.
struct Shape {
    builder: Path,
    built: Path,
    is_operation: bool,
}

/// A field, and what its attributes say.
struct Member<'a> {
    ident: &'a Ident,
    field: &'a Field,
    tf: Vec<Meta>,
    wire: Vec<Meta>,
}

fn fill(name: &Ident, shape: &Shape, members: &[&Member]) -> syn::Result<TokenStream> {
    let (builder, built) = (&shape.builder, &shape.built);
    let mut steps = Vec::new();
    for member in members {
        let ident = member.ident;
        steps.push(if member.is_flattened(shape.is_operation) {
            quote!(builder = crate::wire::Fill::fill(&self.#ident, builder)?;)
        } else if shape.is_operation && member.is_collection() {
            let set = member.send(true, None)?;
            quote!(if !self.#ident.is_empty() { #set })
        } else {
            member.send(shape.is_operation, None)?
        });
    }
    let whole = (!shape.is_operation).then(|| {
        quote! {
            impl crate::wire::ToAws<#built> for #name {
                fn to_aws(&self) -> crate::wire::Built<Option<#built>> {
                    let builder = crate::wire::Fill::fill(self, #built::builder())?;
                    crate::wire::Finished::<#built>::finished(builder.build()).map(Some)
                }
            }
        }
    });
    Ok(quote! {
        #[allow(deprecated, unused_mut)]
        impl crate::wire::Fill<#builder> for #name {
            fn fill(&self, mut builder: #builder) -> crate::wire::Built<#builder> {
                #(#steps)*
                Ok(builder)
            }
        }
        #whole
    })
}

fn patch(name: &Ident, shape: &Shape, members: &[&Member]) -> syn::Result<TokenStream> {
    let (builder, mut steps, mut names) = (&shape.builder, Vec::new(), Vec::new());
    for member in members {
        let (ident, key) = (member.ident, member.ident.unraw().to_string());
        if member.is_flattened(true) {
            steps.push(
                quote!(builder = crate::wire::Patch::patch(&self.#ident, builder, changes)?;),
            );
        } else {
            let set = member.send(true, find(&member.wire, "cleared"))?;
            steps.push(quote!(if changes.contains(&#key) { #set }));
            names.push(key);
        }
    }
    Ok(quote! {
        #[allow(dead_code)]
        impl #name {
            /// The attributes that an update sends.
            pub const UPDATED: &'static [&'static str] = &[#(#names),*];
        }

        #[allow(deprecated)]
        impl crate::wire::Patch<#builder> for #name {
            fn patch(&self, mut builder: #builder, changes: &[&str]) -> crate::wire::Built<#builder> {
                #(#steps)*
                Ok(builder)
            }
        }
    })
}

fn absorb(
    name: &Ident,
    shape: &Shape,
    members: &[&Member],
    follows_schema: bool,
) -> syn::Result<TokenStream> {
    let (built, mut steps) = (&shape.built, Vec::new());
    for member in members {
        let ident = member.ident;
        if member.is_flattened(follows_schema) {
            steps.push(match follows_schema {
                true => quote!(crate::wire::Absorb::absorb(&mut self.#ident, shape);),
                false => quote!(self.#ident = crate::wire::FromAws::from_aws(Some(shape));),
            });
            continue;
        }
        let (theirs, from) = (member.name()?, member.converter("from_aws")?);
        let get = format_ident!("get_{}", theirs.unraw());
        steps.push(quote!(self.#ident = #from(crate::wire::member(blank.#get(), &shape.#theirs));));
        if let Some(is_void) = member.void_if()?.filter(|_| follows_schema) {
            steps.push(quote!(self.#ident.take_if(|block| #is_void(block));));
        }
    }
    Ok(quote! {
        #[allow(deprecated, unused_variables)]
        impl crate::wire::Absorb<#built> for #name {
            fn absorb(&mut self, shape: &#built) {
                let blank = #built::builder();
                #(#steps)*
            }
        }

        impl crate::wire::FromAws<#built> for #name {
            fn from_aws(shape: Option<&#built>) -> Self {
                let mut ours = Self::default();
                if let Some(shape) = shape {
                    crate::wire::Absorb::absorb(&mut ours, shape);
                }
                ours
            }
        }
    })
}

impl Shape {
    /// The SDK keeps the builder of `module::Shape` at `module::builders::ShapeBuilder`, and each
    /// operation in a module of its name.
    fn new(path: Path) -> Self {
        let mut module: Vec<_> = path.segments.iter().map(|each| &each.ident).collect();
        let name = module.pop().map(Ident::to_string).unwrap_or_default();
        match module[..] {
            [sdk] if sdk.to_string().starts_with("aws_sdk_") => {
                let words = name.chars().flat_map(|letter| {
                    let gap = letter.is_uppercase().then_some('_');
                    gap.into_iter().chain(letter.to_lowercase())
                });
                let snake = format_ident!("{}", words.skip(1).collect::<String>());
                let builder = format_ident!("{name}FluentBuilder");
                let output = format_ident!("{name}Output");
                Self {
                    builder: parse_quote!(#sdk::operation::#snake::builders::#builder),
                    built: parse_quote!(#sdk::operation::#snake::#output),
                    is_operation: true,
                }
            }
            _ => {
                let builder = format_ident!("{name}Builder");
                Self {
                    builder: parse_quote!(#(#module::)* builders::#builder),
                    built: path.clone(),
                    is_operation: false,
                }
            }
        }
    }
}

impl<'a> Member<'a> {
    fn new(ident: &'a Ident, field: &'a Field) -> syn::Result<Self> {
        let (tf, wire) = (words(&field.attrs, "tf")?, words(&field.attrs, "wire")?);
        let is_odd = |word: &&Meta| !WORDS.iter().any(|known| word.path().is_ident(known));
        match wire.iter().find(is_odd) {
            Some(odd) => Err(Error::new_spanned(
                odd,
                format!("expected one of {WORDS:?}"),
            )),
            None => Ok(Self {
                ident,
                field,
                tf,
                wire,
            }),
        }
    }

    /// Whether it has a part in the shape of this role. Unless it says so itself, the schema does.
    fn takes(&self, role: Option<&str>) -> syn::Result<bool> {
        let lists = |word: &str| -> syn::Result<Option<bool>> {
            let Some(list) = find(&self.wire, word) else {
                return Ok(None);
            };
            let roles = Punctuated::<Ident, Token![,]>::parse_terminated;
            let roles = list.require_list()?.parse_args_with(roles)?;
            Ok(Some(
                roles
                    .iter()
                    .any(|each| role.is_some_and(|role| each == role)),
            ))
        };
        if let Some(is_listed) = lists("only")? {
            return Ok(is_listed);
        }
        let is = |word| find(&self.tf, word).is_some();
        let is_remote = !is("local") && self.ident != "id";
        let is_argument = ["required", "optional", "block", "flatten"]
            .into_iter()
            .any(is);
        let by_schema = match role {
            None => true,
            Some("read") => is_remote,
            Some("create") => is_remote && is_argument,
            Some("update") => is_remote && is_argument && !is("replace"),
            Some(_) => false,
        };
        Ok(by_schema && find(&self.wire, "skip").is_none() && lists("not")? != Some(true))
    }

    /// The statement that sets it on `builder`.
    fn send(&self, follows_schema: bool, cleared: Option<&Meta>) -> syn::Result<TokenStream> {
        let (ident, to) = (self.ident, self.converter("to_aws")?);
        let mut ours = match self.void_if()?.filter(|_| follows_schema) {
            Some(is_void) => quote!(self.#ident.clone().filter(|block| !#is_void(block))),
            None => quote!(self.#ident),
        };
        let mut otherwise = None;
        match cleared.or(find(&self.wire, "or")) {
            Some(Meta::Path(_)) => ours = quote!(Some(#ours.clone().unwrap_or_default())),
            Some(word) => {
                let value: Expr = value(word)?;
                otherwise = Some(quote!(.or_else(|| Some(Into::into(#value)))));
            }
            None => {}
        }
        let set = format_ident!("set_{}", self.name()?.unraw());
        Ok(quote!(builder = builder.#set(#to(&#ours)? #otherwise);))
    }

    fn name(&self) -> syn::Result<Ident> {
        find(&self.wire, "name").map_or_else(|| Ok(self.ident.clone()), value)
    }

    fn converter(&self, direction: &str) -> syn::Result<TokenStream> {
        let function = format_ident!("{direction}");
        Ok(
            match find(&self.wire, "with").map(value::<Path>).transpose()? {
                Some(module) => quote!(#module::#function),
                None if direction == "to_aws" => quote!(crate::wire::ToAws::to_aws),
                None => quote!(crate::wire::FromAws::from_aws),
            },
        )
    }

    fn void_if(&self) -> syn::Result<Option<Expr>> {
        find(&self.tf, "void_if").map(value).transpose()
    }

    fn is_flattened(&self, follows_schema: bool) -> bool {
        find(&self.wire, "flatten")
            .or(find(&self.tf, "flatten").filter(|_| follows_schema))
            .is_some()
    }

    fn is_collection(&self) -> bool {
        let ty = self.field.ty.to_token_stream().to_string();
        ["Vec", "BTree", "Tags"]
            .iter()
            .any(|name| ty.starts_with(name))
    }
}

fn find<'a>(words: &'a [Meta], name: &str) -> Option<&'a Meta> {
    words.iter().find(|word| word.path().is_ident(name))
}

fn value<T: syn::parse::Parse>(word: &Meta) -> syn::Result<T> {
    syn::parse2(word.require_name_value()?.value.to_token_stream())
}
