//! The macro that goes with an item.

use cuda_inline_model::wire::Wire;
use cuda_inline_model::{listed, wire_structs};
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Visibility;

use super::{Part, Subject, new_identity};

/// An item of one of these names shares it with no macro, which would make the prelude's ambiguous.
const PRELUDE_MACROS: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd assert cfg \
    column concat cuda dbg derive env file format include kernel line matches panic print println share \
    test todo vec write";

wire_structs! {
    /// How far an item is visible.
    #[derive(Clone, Copy, Default)]
    pub struct Reach {
        pub is_public: bool,
        /// Whether all of its crate sees it.
        pub is_crate_wide: bool,
    }
}

impl Reach {
    pub fn of(visibility: &Visibility) -> Reach {
        let is_public = matches!(visibility, Visibility::Public(_));
        let is_crate =
            matches!(visibility, Visibility::Restricted(it) if it.path.is_ident("crate"));
        Reach {
            is_public,
            is_crate_wide: is_public || is_crate,
        }
    }

    /// Whether an item of this reach is sure to be seen wherever one with `visibility` that names it is.
    pub fn covers(self, visibility: &Visibility) -> bool {
        match visibility {
            Visibility::Public(_) => self.is_public,
            Visibility::Restricted(_) => self.is_crate_wide,
            Visibility::Inherited => true,
        }
    }
}

/// Parts that are ready to be handed over. All the types of a block have the same.
#[derive(Clone)]
pub struct Offer(Literal);

impl Offer {
    pub fn new(parts: &Vec<Part>) -> Offer {
        Offer(encoded(parts))
    }

    /// Whether an item of this name can have a macro.
    pub fn suits(name: &Ident) -> bool {
        !listed(PRELUDE_MACROS, &name.to_string())
    }

    /// The macro called `name`.
    pub fn of(&self, subject: &Subject, name: &Ident, visibility: &Visibility) -> TokenStream {
        let (parts, subject) = (&self.0, encoded(subject));
        let rule =
            quote!(([$($next:tt)*] $($state:tt)*) => { $($next)*! { $($state)* #parts #subject } });
        named_macro(rule, name, visibility)
    }
}

/// The macro of an item that was refused. Whoever asks for it gets nothing, rather than a second error.
pub fn refusal(name: &Ident, visibility: &Visibility) -> TokenStream {
    named_macro(quote!(($($state:tt)*) => {}), name, visibility)
}

fn named_macro(rule: TokenStream, name: &Ident, visibility: &Visibility) -> TokenStream {
    if !Offer::suits(name) {
        return TokenStream::new();
    }
    // Another crate can use only an exported macro, and those all stand at the root of theirs.
    let hidden = format_ident!("__cuda_inline_{}", new_identity(&[&name.to_string()]));
    let export = (Reach::of(visibility).is_public).then(|| quote!(#[macro_export]));
    // With the user's spans, an item that no one imports would draw their lints.
    let ours = |mut token: TokenTree| {
        token.set_span(Span::call_site());
        token
    };
    let import = TokenStream::from_iter(
        quote!(#visibility use #hidden as #name;)
            .into_iter()
            .map(ours),
    );
    quote! {
        #[doc(hidden)]
        #[allow(non_local_definitions)]
        #export
        macro_rules! #hidden { #rule; }
        #[doc(hidden)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        #import
    }
}

fn encoded(value: &impl Wire) -> Literal {
    let mut bytes = Vec::new();
    value.put(&mut bytes);
    Literal::byte_string(&bytes)
}
