//! The function of a kernel or a variable that Rust cannot use.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::items::Items;
use crate::types::generics::Generic;

/// A function whose every use is an error that gives `reason`.
pub struct Unusable {
    pub scope: Vec<String>,
    pub function: Ident,
    pub generics: Vec<Generic>,
    pub reason: String,
}

impl Unusable {
    pub fn add_to(&self, items: &mut Items, is_silent: bool) {
        for item in self.items(&items.visibility, is_silent) {
            items.push(&self.scope, item);
        }
    }

    /// With `is_silent` a use is no error, for a block that has reported the cause already.
    pub fn items(&self, visibility: &syn::Visibility, is_silent: bool) -> [TokenStream; 2] {
        let function = &self.function;
        let message = format!("`{function}` cannot be used from Rust: {}", self.reason);
        let escaped = message.replace('{', "{{").replace('}', "}}");
        let usable = format_ident!("Usable_{}", function, span = proc_macro2::Span::call_site());
        let bound = (!is_silent).then(|| quote!(for<'a> &'a (): #usable));
        let generics = self.generics.iter().map(Generic::declaration);
        [
            quote! {
                #[doc(hidden)]
                #[diagnostic::on_unimplemented(message = #escaped, label = "used here")]
                #visibility trait #usable {}
            },
            quote! {
                #[doc = #message]
                #visibility fn #function<#(#generics),*>() -> ::cuda_inline::__private::Unusable where #bound {
                    ::core::unreachable!()
                }
            },
        ]
    }
}
