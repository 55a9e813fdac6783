//! What has rustc confirm that each import is the item whose C++ the block got.

use proc_macro2::TokenStream;
use quote::ToTokens;

use crate::items::allow_lints;
use crate::settings::Settings;
use crate::share;
use crate::source::Source;
use crate::types::layout::{assert_mapped, assert_shared};

const HIDDEN: &str =
    "this constant hides a shared one of its name; mark it `#[share]`, or rename it";

pub fn confirm_imports(source: &Source, settings: &Settings) -> TokenStream {
    let (unit, imported) = (&source.unit, &settings.imported);
    let types = source.imported_types(settings).filter_map(|(item, ty)| {
        let ty = ty.filter(|_| !item.subject.is_template && item.is_listed)?;
        let assert = if item.subject.is_value_only {
            assert_shared
        } else {
            assert_mapped
        };
        let rust = item.path.to_token_stream();
        Some(assert(unit, ty, &unit.layout(ty).ok()?, &rust, item.span()))
    });
    let constants = imported.items.iter().filter_map(|item| {
        let (value, path) = (item.subject.value.as_ref()?, item.path.to_token_stream());
        Some(share::confirmation(value, &imported.parts, &path, HIDDEN))
    });
    let (allow, all) = (allow_lints(), types.chain(constants));
    quote::quote!(#(#allow #all)*)
}
