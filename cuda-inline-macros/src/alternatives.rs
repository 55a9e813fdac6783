//! Settings that list every combination of some alternatives: `variants`, and braces in `instance`.

use cuda_inline_model::block::Define;
use cuda_inline_model::literal;
use proc_macro2::Span;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Error, Ident, Lit, LitStr, Result, Token};

/// Each is compiled at build, so more are likelier to be a mistake than to be wanted.
const MOST_COMBINATIONS: usize = 4096;

/// Values for `define`, to be checked and embedded.
pub struct Variant {
    /// Sorted by name.
    pub defines: Vec<Define>,
    pub span: Span,
}

/// A macro and its values in C++.
pub struct Axis(Ident, Vec<String>);

/// `NAME = [value, value, …]`
pub fn axis(input: ParseStream) -> Result<Axis> {
    let name = input.call(Ident::parse_any)?;
    let misshapen = |error: Error| {
        Error::new(
            error.span(),
            "write a macro's values as `TILE = [8, 16, 32]`",
        )
    };
    input.parse::<Token![=]>().map_err(misshapen)?;
    let values = bracketed(input).map_err(misshapen)?;
    let values = Punctuated::<String, Token![,]>::parse_terminated_with(&values, value)?;
    if values.is_empty() {
        return Err(Error::new(name.span(), "give it at least one value"));
    }
    Ok(Axis(name, values.into_iter().collect()))
}

fn bracketed<'a>(input: ParseStream<'a>) -> Result<syn::parse::ParseBuffer<'a>> {
    let content;
    syn::bracketed!(content in input);
    Ok(content)
}

/// The C++ that `define` gives the same Rust value.
fn value(input: ParseStream) -> Result<String> {
    let message = "a value is a number, a `bool`, or C++ in a string";
    let value: Lit = input.parse().map_err(|it| Error::new(it.span(), message))?;
    Ok(match &value {
        Lit::Int(it) if it.suffix() == "f32" => literal::float(it.base10_parse()?),
        Lit::Int(it) if it.suffix() == "f64" => literal::double(it.base10_parse()?),
        Lit::Int(it) => literal::integer(it.base10_parse()?),
        Lit::Float(it) if matches!(it.suffix(), "f32" | "f") => literal::float(it.base10_parse()?),
        Lit::Float(it) => literal::double(it.base10_parse()?),
        Lit::Bool(it) => it.value.to_string(),
        Lit::Str(it) if !it.value().contains(['\n', '\r', '\0']) => it.value(),
        _ => return Err(Error::new(value.span(), message)),
    })
}

/// Every combination of the macros' values.
pub fn variants(span: Span, mut axes: Vec<Axis>) -> Result<Vec<Variant>> {
    axes.sort_by_key(|it| it.0.unraw());
    if let Some([_, Axis(name, _)]) = axes.windows(2).find(|it| it[0].0 == it[1].0) {
        return Err(Error::new(
            name.span(),
            "give each macro once, with all its values",
        ));
    }
    let defines = |Axis(name, values): Axis| {
        let name = name.unraw().to_string();
        Vec::from_iter(values.into_iter().map(|value| Define {
            name: name.clone(),
            value,
        }))
    };
    let all = combinations(Vec::from_iter(axes.into_iter().map(defines)), span)?;
    let all = all.into_iter().filter(|it| !it.is_empty());
    Ok(all.map(|defines| Variant { defines, span }).collect())
}

/// The instances that a text such as `gemm<{float, double}, {16, 32}>` stands for.
pub fn instances(text: &LitStr) -> Result<Vec<LitStr>> {
    let (value, span) = (text.value(), text.span());
    let (mut pieces, mut rest) = (Vec::new(), value.as_str());
    // After a name, as in `Shape{2, 3}`, braces are C++'s own.
    let opens = |rest: &str| {
        let mut braces = rest.match_indices('{').map(|(at, _)| at);
        braces.find(|&at| rest[..at].trim_end().ends_with(['<', ',']))
    };
    while let Some(open) = opens(rest) {
        let malformed = || {
            Error::new(
                span,
                "braces hold alternatives with commas between them, as in `{16, 32}`",
            )
        };
        let (choices, after) = choices(&rest[open + 1..]).ok_or_else(malformed)?;
        pieces.extend([vec![&rest[..open]], choices]);
        rest = after;
    }
    pieces.push(vec![rest]);
    let all = combinations(pieces, span)?.into_iter();
    Ok(all
        .map(|pieces| LitStr::new(&pieces.concat(), span))
        .collect())
}

/// The alternatives up to the closing brace, and what follows that.
fn choices(text: &str) -> Option<(Vec<&str>, &str)> {
    let (mut choices, mut start, mut brackets, mut angles) = (Vec::new(), 0, 0, 0);
    for (at, character) in text.char_indices() {
        match character {
            ',' | '}' if brackets == 0 && (angles <= 0 || character == '}') => {
                choices.push(Some(text[start..at].trim()).filter(|it| !it.is_empty())?);
                if character == '}' {
                    return Some((choices, &text[at + 1..]));
                }
                (start, angles) = (at + 1, 0);
            }
            '(' | '[' | '{' => brackets += 1,
            ')' | ']' | '}' => brackets -= 1,
            '<' if brackets == 0
                && !text[..at].ends_with('<')
                && !text[at + 1..].starts_with('<') =>
            {
                angles += 1
            }
            '>' if brackets == 0 => angles -= 1,
            _ => {}
        }
    }
    None
}

fn combinations<T: Clone>(axes: Vec<Vec<T>>, span: Span) -> Result<Vec<Vec<T>>> {
    let count = axes
        .iter()
        .fold(1usize, |count, axis| count.saturating_mul(axis.len()));
    if count > MOST_COMBINATIONS {
        let message = format!("that makes {count} combinations; list at most {MOST_COMBINATIONS}");
        return Err(Error::new(span, message));
    }
    let extend = |heads: Vec<Vec<T>>, axis: &Vec<T>| {
        let longer = |head: &Vec<T>| {
            Vec::from_iter(
                axis.iter()
                    .map(|it| [&head[..], std::slice::from_ref(it)].concat()),
            )
        };
        heads.iter().flat_map(longer).collect()
    };
    Ok(axes.iter().fold(vec![Vec::new()], extend))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(text: &str) -> Option<Vec<String>> {
        let texts = instances(&LitStr::new(text, Span::call_site())).ok()?;
        Some(texts.iter().map(LitStr::value).collect())
    }

    #[test]
    fn only_braces_in_an_arguments_place_are_alternatives() {
        assert_eq!(
            expand("k<{Pair<int, int>, float}, {1 << 2, (3 > 2)}, Shape{2, 3}>").unwrap(),
            [
                "k<Pair<int, int>, 1 << 2, Shape{2, 3}>",
                "k<Pair<int, int>, (3 > 2), Shape{2, 3}>",
                "k<float, 1 << 2, Shape{2, 3}>",
                "k<float, (3 > 2), Shape{2, 3}>",
            ]
        );
        for malformed in ["k<{1, 2>", "k<{}>", "k<{1,, 2}>"] {
            assert_eq!(expand(malformed), None, "{malformed}");
        }
    }
}
