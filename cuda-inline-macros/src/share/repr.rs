//! What an item's `#[repr]` attributes say.

use proc_macro2::Ident;
use syn::{Attribute, LitInt, Result};

#[derive(Default)]
pub struct Repr {
    /// `C`, `u8` and the like.
    pub words: Vec<Ident>,
    pub align: Option<(Ident, u64)>,
    pub packed: Option<u64>,
}

impl Repr {
    pub fn of(attributes: &[Attribute]) -> Result<Repr> {
        let mut repr = Repr::default();
        for attribute in attributes.iter().filter(|it| it.path().is_ident("repr")) {
            attribute.parse_nested_meta(|meta| {
                let word = meta.path.require_ident()?.clone();
                let mut bytes = 1;
                if meta.input.peek(syn::token::Paren) {
                    let content;
                    syn::parenthesized!(content in meta.input);
                    bytes = content.parse::<LitInt>()?.base10_parse()?;
                }
                match &*word.to_string() {
                    "align" => repr.align = Some((word, bytes.max(repr.least_alignment()))),
                    "packed" => repr.packed = Some(bytes),
                    _ => repr.words.push(word),
                }
                Ok(())
            })?;
        }
        Ok(repr)
    }

    pub fn least_alignment(&self) -> u64 {
        self.align.as_ref().map_or(1, |it| it.1)
    }
}
