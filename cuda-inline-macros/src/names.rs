//! Rust names for C++ ones.

use cuda_inline_model::{is_identifier, is_word_char, listed};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub ref \
    return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// Keywords become raw, and those that cannot get a trailing `_`.
pub fn ident(name: &str) -> Ident {
    let span = Span::call_site();
    if matches!(name, "self" | "Self" | "super" | "crate" | "_") {
        return Ident::new(&format!("{name}_"), span);
    }
    if listed(KEYWORDS, name) {
        return Ident::new_raw(name, span);
    }
    if is_identifier(name) {
        return Ident::new(name, span);
    }
    // C++ allows `$` and more of Unicode than Rust does.
    let escape = |c: char| {
        if c.is_ascii_alphanumeric() || c == '_' {
            c.to_string()
        } else {
            format!("_{:x}", c as u32)
        }
    };
    let is_rust = !name.contains('$') && syn::parse_str::<Ident>(name).is_ok();
    let name = if is_rust {
        name.to_owned()
    } else {
        format!("_{}", name.chars().map(escape).collect::<String>())
    };
    Ident::new(&name, span)
}

/// `saxpy_f32` becomes `SaxpyF32`.
pub fn upper_camel(name: &str) -> String {
    let words = name.split('_').map(|word| {
        let mut letters = word.chars();
        letters
            .next()
            .into_iter()
            .flat_map(char::to_uppercase)
            .chain(letters)
    });
    words.flatten().collect()
}

/// The name of the type that a kernel's function returns.
pub fn handle_name(function: &Ident) -> String {
    upper_camel(&function.unraw().to_string()) + "Kernel"
}

/// `text` with each unqualified word replaced that `replacement` knows.
pub fn replace_words(text: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let mut replaced = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|c| is_word_char(c) != is_word_char(first));
        let (run, after) = rest.split_at(end.unwrap_or(rest.len()));
        let new = replacement(run).filter(|_| !replaced.ends_with("::"));
        replaced += new.as_deref().unwrap_or(run);
        rest = after;
    }
    replaced
}

/// A constant expression, with `1_024` and `4usize` as C++ writes them.
pub fn cpp_constant(expression: impl ToTokens) -> String {
    replace_words(&expression.to_token_stream().to_string(), |word| {
        let is_number = word.starts_with(|first: char| first.is_ascii_digit());
        let number = is_number.then(|| syn::parse_str::<syn::LitInt>(word).ok())??;
        Some(number.base10_digits().to_owned())
    })
}

/// `tokens` with `new` in place of each name `old` that is no field or method.
pub fn replace_name(tokens: TokenStream, old: &str, new: &Ident) -> TokenStream {
    let mut follows_dot = false;
    let replace = |token: TokenTree| {
        let is_dot = matches!(&token, TokenTree::Punct(it) if it.as_char() == '.');
        match (std::mem::replace(&mut follows_dot, is_dot), token) {
            (false, TokenTree::Ident(it)) if it == old => new.clone().into(),
            (_, TokenTree::Group(it)) => {
                let mut group = Group::new(it.delimiter(), replace_name(it.stream(), old, new));
                group.set_span(it.span());
                group.into()
            }
            (_, other) => other,
        }
    };
    tokens.into_iter().map(replace).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cpp_name_has_a_rust_one() {
        for (cpp, rust) in [
            ("x", "x"),
            ("type", "r#type"),
            ("self", "self_"),
            ("_", "__"),
            ("a$b", "_a_24b"),
            ("größe", "größe"),
            ("2d", "_2d"),
        ] {
            assert_eq!(ident(cpp).to_string(), rust);
        }
    }
}
