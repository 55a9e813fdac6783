//! Where a block's items stand, and who can see them.

use cuda_inline_compiler::hex;
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse_quote;

use crate::items::{Items, allow_lints};
use crate::parcel::{Offer, Part};
use crate::settings::Settings;
use crate::source::Source;
use crate::text::Place;

pub fn empty(source: &Source, settings: &Settings, parts: &Vec<Part>, hash: &[u8]) -> Items {
    let line = Place::of(Span::call_site()).start.0;
    let id = hex(&hash[..6]);
    let shown = settings.visibility.clone().unwrap_or(parse_quote!(pub));
    let is_flat = is_flat(source, settings);
    Items::new(
        format!("{id}_{line}"),
        shown,
        is_flat,
        (Offer::new(parts), id),
    )
}

/// Whether the items stand where the block does, rather than in a hidden module.
///
/// The module lets two blocks generate a struct of one name, and lets namespaces inside a function
/// see each other. But it cannot see a mapped or imported type that is local to a function.
fn is_flat(source: &Source, settings: &Settings) -> bool {
    let unit = &source.unit;
    let names = (unit.kernels.iter().map(|it| &it.name))
        .chain(unit.variables.iter().map(|it| &it.name))
        .chain(unit.type_names());
    let mut own = names.filter(|name| !source.is_borrowed(name.position));
    may_name_local_types(settings) && own.all(|name| name.scope.is_empty())
}

fn may_name_local_types(settings: &Settings) -> bool {
    let is_relative = |path: &syn::Path| {
        let first = &path.segments[0].ident;
        path.leading_colon.is_none() && !["crate", "self", "super"].iter().any(|it| first == it)
    };
    !settings.maps.is_empty() || settings.imported.types().any(|it| is_relative(&it.path))
}

pub fn wrap(items: Items, settings: &Settings) -> TokenStream {
    if items.is_flat {
        return items.into_tokens();
    }
    let allow = allow_lints();
    let module = format_ident!("__cuda_inline_{}", items.tag);
    let visibility = items.shown.clone();
    let outer = may_name_local_types(settings).then(|| quote! { use super::*; });
    let items = items.into_tokens();
    quote! {
        #allow
        mod #module { #outer #items }
        #allow
        #visibility use #module::*;
    }
}
