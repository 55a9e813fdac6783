//! What only the item's file can tell, since no macro would answer. rustc confirms each guess.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use proc_macro2::{Span, TokenStream, TokenTree};

use crate::environment;
use crate::text::local_file;

fn tokens() -> TokenStream {
    let text = local_file(Span::call_site()).and_then(|it| fs::read_to_string(it).ok());
    let tokens = text.and_then(|it| it.trim_start_matches('\u{feff}').parse().ok());
    tokens.unwrap_or_default()
}

/// The floats, of `f32` and `f64`, from whose `consts` the file may take `name` with a `use`.
pub fn floats_with_constant(name: &str) -> Vec<&'static str> {
    let words = words(tokens());
    let has = |pair: [&str; 2]| words.windows(2).any(|it| it == pair);
    let is_used = |ty: &&str| environment::is_rust_analyzer() || has([ty, "consts"]);
    let floats = ["f32", "f64"].into_iter().filter(is_used);
    floats.filter(|_| !has(["const", name])).collect()
}

/// Whether the struct `pointee` of this file holds or points to `own`, however indirectly.
///
/// A struct's macro exists only once those of its fields' types have answered, so two such structs
/// would wait for ever. A pointer that leads back is therefore left as a declaration.
pub fn leads_back(pointee: &str, own: &str) -> bool {
    let mut structs = HashMap::new();
    collect(tokens(), &mut structs);
    let (mut pending, mut seen) = (vec![pointee], BTreeSet::new());
    while let Some(name) = pending.pop() {
        // Of two structs of one name, there is no telling which is meant.
        if let Some([words]) = structs.get(name).map(Vec::as_slice)
            && seen.insert(name)
        {
            pending.extend(words.iter().map(String::as_str));
        }
    }
    seen.contains(own)
}

/// Adds the words in the fields of each struct.
fn collect(tokens: TokenStream, structs: &mut HashMap<String, Vec<Vec<String>>>) {
    let tokens = Vec::from_iter(tokens);
    for (at, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else {
            continue;
        };
        match &tokens[..at] {
            [.., TokenTree::Ident(keyword), name] if keyword == "struct" => {
                let known = structs.entry(name.to_string()).or_default();
                known.push(words(group.stream()));
            }
            _ => collect(group.stream(), structs),
        }
    }
}

fn words(tokens: TokenStream) -> Vec<String> {
    let inner = |token| match token {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(inner).collect()
}
