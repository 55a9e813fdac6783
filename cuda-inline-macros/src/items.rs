//! A block's items, sorted into a module for each namespace.

use std::collections::{BTreeMap, HashSet};

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Visibility, parse_quote};

use crate::names::ident;
use crate::parcel::{Offer, Reach, Subject};

pub struct Items {
    /// Keeps this block's hidden names apart from those of its neighbours.
    pub tag: String,
    /// That of each item within its module.
    pub visibility: Visibility,
    /// That with which the block shows them.
    pub shown: Visibility,
    /// Whether the items stand where the block does, rather than in a hidden module.
    pub is_flat: bool,
    /// The block's text, which the macro of each type hands over, and its identity.
    text: (Offer, String),
    root: Module,
}

#[derive(Default)]
struct Module {
    items: Vec<TokenStream>,
    types: HashSet<String>,
    children: BTreeMap<String, Module>,
}

impl Items {
    pub fn new(tag: String, shown: Visibility, is_flat: bool, text: (Offer, String)) -> Items {
        Items {
            tag,
            visibility: if is_flat {
                shown.clone()
            } else {
                parse_quote!(pub)
            },
            shown,
            is_flat,
            text,
            root: Module::default(),
        }
    }

    /// A path that was written beside the block, as it is written among the items.
    pub fn outside(&self, path: TokenStream) -> TokenStream {
        let mut rest = path.clone().into_iter();
        match rest.next().map(|first| first.to_string()).as_deref() {
            Some("super") if !self.is_flat => quote!(super::#path),
            Some("self") if !self.is_flat => quote!(super #(#rest)*),
            _ => path,
        }
    }

    fn module(&mut self, path: &[String]) -> &mut Module {
        path.iter().fold(&mut self.root, |module, name| {
            module.children.entry(name.clone()).or_default()
        })
    }

    /// Adds an item. If `tokens` holds several, only the first is spared the lints.
    pub fn push(&mut self, path: &[String], tokens: TokenStream) {
        let allow = allow_lints();
        self.module(path).items.push(quote!(#allow #tokens));
    }

    /// Adds a type, and the macro by which it is imported.
    pub fn push_type(
        &mut self,
        path: &[String],
        name: &Ident,
        subject: Subject,
        tokens: TokenStream,
    ) {
        self.push(path, tokens);
        let (offer, id) = self.text.clone();
        let subject = Subject {
            id,
            name: name.unraw().to_string(),
            is_generated: true,
            ..subject
        };
        self.push_macro(path, name, &offer, subject);
    }

    pub fn push_macro(
        &mut self,
        path: &[String],
        name: &Ident,
        offer: &Offer,
        mut subject: Subject,
    ) {
        subject.reach = Reach::of(&self.visibility);
        let visibility = match self.is_flat || Reach::of(&self.shown).is_public {
            true => self.visibility.clone(),
            false => parse_quote!(pub(crate)),
        };
        let offer = offer.of(&subject, name, &visibility);
        self.module(path).items.push(offer);
    }

    /// A type name that is free in the module: `name`, with `_`s added if need be.
    pub fn reserve_type(&mut self, path: &[String], mut name: String) -> Ident {
        let module = self.module(path);
        while !module.types.insert(name.clone()) {
            name.push('_');
        }
        ident(&name)
    }

    pub fn into_tokens(self) -> TokenStream {
        self.root.into_tokens()
    }
}

impl Module {
    fn into_tokens(self) -> TokenStream {
        let children = self.children.into_iter().map(|(name, module)| {
            let doc = format!("The C++ namespace `{name}`.");
            let name = ident(&name);
            let items = module.into_tokens();
            quote!(#[doc = #doc] pub mod #name { #items })
        });
        self.items.into_iter().chain(children).collect()
    }
}

/// A `#[doc]` from a C++ comment, or from `otherwise` if there is none.
pub fn doc(comment: &str, otherwise: &str) -> TokenStream {
    if comment.trim().is_empty() {
        return quote!(#[doc = #otherwise]);
    }
    // rustdoc would run a block of C++ or a diagram as a Rust test.
    let mut is_fenced = false;
    let lines = comment.lines().map(|line| {
        let text = line.trim_start();
        if text.starts_with("```") || text.starts_with("~~~") {
            is_fenced = !is_fenced;
            return if is_fenced { "```text" } else { "```" };
        }
        if is_fenced { line } else { text }
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    quote!(#[doc = #text])
}

/// What C++ names and comments would otherwise draw from rustc, clippy and rustdoc.
pub fn allow_lints() -> TokenStream {
    quote!(#[allow(dead_code, nonstandard_style, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction, rustdoc::all)])
}
