//! The errors and warnings of one expansion.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

#[derive(Default)]
pub struct Report {
    errors: Vec<syn::Error>,
    /// Each with the lint attributes that go on it.
    warnings: Vec<(Span, String, TokenStream)>,
}

impl Report {
    pub fn error(&mut self, span: Span, message: impl Display) {
        self.push(syn::Error::new(span, message));
    }

    pub fn push(&mut self, error: syn::Error) {
        self.errors.push(error);
    }

    pub fn warning(&mut self, span: Span, message: impl Display) {
        self.warnings
            .push((span, message.to_string(), TokenStream::new()));
    }

    /// A warning about the machine and not the code, which `deny(warnings)` leaves a warning.
    pub fn notice(&mut self, span: Span, message: impl Display) {
        let level = quote!(#[warn(warnings, deprecated)]);
        self.warnings.push((span, message.to_string(), level));
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }
}

impl ToTokens for Report {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        // An editor keeps an expansion after the files that it read have changed, and may have given
        // too little to read the block by. Its `cargo check` reports all that is true.
        if crate::editor::is_rust_analyzer() {
            return;
        }
        tokens.extend(self.errors.iter().map(syn::Error::to_compile_error));
        // A stable macro cannot warn, but it can use a deprecated item at the right place.
        for (span, message, level) in &self.warnings {
            let used = quote_spanned!(*span=> cuda_warning);
            tokens.extend(quote! {
                #level
                const _: () = {
                    #[deprecated(note = #message)]
                    #[allow(non_upper_case_globals)]
                    const cuda_warning: () = ();
                    #used
                };
            });
        }
    }
}
