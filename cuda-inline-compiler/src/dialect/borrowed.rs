//! The names of `std` that are libcu++'s, and Thrust's complex numbers.

use std::collections::BTreeSet;

use cuda_inline_model::listed;
use cuda_inline_model::std_names::{borrowed_from, borrowing_header};

use super::survey::{Survey, is_declared};
use super::text::Text;
use crate::Header;

const APPLY: &str = include_str!("apply.h");
const NUMBER_CONCEPTS: &str = include_str!("number-concepts.h");
const TUPLE: &str = include_str!("tuple.h");

/// What the prelude needs for the text's paths such as `std::gcd`.
pub(super) fn includes(survey: &Survey) -> String {
    let include = |name| format!("#include <{}>\n", borrowing_header(name));
    names(survey, "::").into_iter().map(include).collect()
}

/// The headers for those, and for the names that the text includes a header of ours for.
pub(super) fn headers(survey: &Survey) -> Vec<Header> {
    let header = |name| Some(Header::new(borrowing_header(name), declaration(name)?));
    let all = &names(survey, "::") | &names(survey, "/");
    all.into_iter()
        .filter_map(header)
        .chain(thrust_complex(survey))
        .collect()
}

fn declaration(name: &str) -> Option<String> {
    if listed(
        "floating_point integral signed_integral unsigned_integral",
        name,
    ) {
        return Some(format!(
            "#pragma once\n#if __cplusplus >= 202002L\n{NUMBER_CONCEPTS}\
             namespace std {{ using ::__cuda_inline::__concepts::{name}; }}\n#endif\n"
        ));
    }
    let from = borrowed_from(name)?;
    let more = match (from, name) {
        (_, "apply") => [TUPLE, APPLY].concat(),
        ("tuple", _) => TUPLE.to_owned(),
        _ => String::new(),
    };
    Some(format!(
        "#pragma once\n#include <cuda/std/{from}>\n\
         namespace std {{ using ::cuda::std::{name}; }}\n{more}"
    ))
}

/// Thrust's own header, with the host's headers that it asks for as empty ones. A text that includes
/// it only for host code gets nothing, and so does not depend on whether it compiles.
fn thrust_complex(survey: &Survey) -> Vec<Header> {
    let is_used = |text: &Text| {
        let mut names = text.words().filter(|it| it.1 == "thrust");
        names.any(|(at, _)| text.after(at, 1) != "/")
    };
    if !survey.texts.iter().any(is_used) {
        return vec![Header::new("thrust/complex.h", "")];
    }
    let absent = ["complex", "iterator", "sstream"].map(|name| Header::new(name, ""));
    let wrapper = Header::new("thrust/complex.h", include_str!("thrust-complex.h"));
    absent.into_iter().chain([wrapper]).collect()
}

/// The borrowed names that follow `std` and `separator`. Code written for NVRTC may have put its
/// own there.
fn names<'a>(survey: &Survey<'_, 'a>, separator: &str) -> BTreeSet<&'a str> {
    let mut found = BTreeSet::new();
    let mut own = BTreeSet::new();
    for text in survey.texts {
        for (at, _) in text.words().filter(|it| it.1 == "std") {
            if text.before(at, 1) == "namespace" && text.after(at, 1) == "{" {
                let inside = text
                    .children(at + 1)
                    .filter(|&it| is_declared_in_std(text, it));
                own.extend(inside.map(|it| text.at(it)));
            }
            if text.after(at, 1) == separator && !is_nested(text, at) {
                found.insert(text.after(at, 2));
            }
        }
    }
    found.retain(|name| borrowed_from(name).is_some() && !own.contains(name));
    found
}

fn is_declared_in_std(text: &Text, at: usize) -> bool {
    let is_brought_in = text.before(at, 1) == "::" && text.after(at, 1) == ";";
    is_brought_in || is_declared(text, at) || text.after(at, 1) == "("
}

fn is_nested(text: &Text, std: usize) -> bool {
    text.before(std, 2) == "cuda"
}
