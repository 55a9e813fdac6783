//! Where the text or the flags of another block would get in the way of this one's.

use std::ops::Range;

use cuda_inline_compiler::Code;
use cuda_inline_model::flags::{self, DEFINE};
use cuda_inline_model::{is_word_char, leading_name};
use syn::LitStr;

use super::Item;
use crate::parcel::Part;
use crate::report::Report;

/// Another block's kernels are of no use here, so each makes way for a later one of its name. Only
/// their own declarations change, since a method or a device function may have that name too.
pub fn rename_kernels(parts: &mut [(Part, &Item)], own: &str) {
    let mut taken = Vec::from_iter(kernel_names(own).into_iter().map(|it| own[it].to_owned()));
    for (part, _) in parts.iter_mut().rev().filter(|it| it.0.block.is_some()) {
        let places = kernel_names(&part.text);
        let names = Vec::from_iter(places.iter().map(|it| part.text[it.clone()].to_owned()));
        for (place, name) in places.iter().zip(&names).rev() {
            if taken.contains(name) {
                part.text.insert_str(place.end, &format!("_{}", part.id));
            }
        }
        taken.extend(names);
    }
}

/// Where each `__global__` declaration has its name.
fn kernel_names(text: &str) -> Vec<Range<usize>> {
    let name = |start: usize| {
        let (mut at, mut depth) = (start, 0);
        for piece in text[start..].split_inclusive(['(', ')', '<', ';', '{']) {
            let head = piece.trim_end_matches(['(', ')', '<', ';', '{']).trim_end();
            let word = head
                .rsplit(|it| !is_word_char(it))
                .next()
                .unwrap_or_default();
            let is_name = depth == 0 && !word.is_empty() && !word.starts_with("__");
            match piece.as_bytes().last()? {
                b'(' | b'<' if is_name => {
                    return Some(at + head.len() - word.len()..at + head.len());
                }
                b'(' => depth += 1,
                b')' => depth -= 1,
                b'<' => {}
                _ => break,
            }
            at += piece.len();
        }
        None
    };
    let code = Code::of(text);
    code.find_word("__global__").filter_map(name).collect()
}

/// Adds the other blocks' flags, unless an import would give one of this block's macros another value.
pub fn merge_flags(
    parts: &[(Part, &Item)],
    own: &str,
    flags: &mut Vec<LitStr>,
    report: &mut Report,
) {
    let mut known = definitions(own, &Vec::from_iter(flags.iter().map(LitStr::value)));
    for (part, item) in parts {
        let Some(block) = &part.block else { continue };
        let theirs = definitions(&part.text, &block.flags);
        let differs = |(name, _): &&(String, String)| {
            let [here, there] =
                [&known, &theirs].map(|all| Vec::from_iter(all.iter().filter(|it| it.0 == *name)));
            !here.is_empty() && here != there
        };
        if let Some((name, _)) = theirs.iter().find(differs).filter(|_| item.is_listed) {
            let message = format!(
                "this brings the text of its block, which gives the macro `{name}` another value than \
                 this block does; rename one of the two, or move the type to a block of its own"
            );
            report.error(item.span(), message);
        }
        let is_new = |it: &(String, String)| known.iter().all(|old| old.0 != it.0);
        known.extend(Vec::from_iter(theirs.into_iter().filter(is_new)));
        for flag in &block.flags {
            let is_standard = |it: &str| it.trim_start_matches('-').starts_with("std");
            let replaces =
                |it: &LitStr| it.value() == *flag || is_standard(flag) && is_standard(&it.value());
            if !flags.iter().any(replaces) {
                flags.push(LitStr::new(flag, item.span()));
            }
        }
    }
}

/// The name and the value of each macro that a text or its flags define.
fn definitions(text: &str, flags: &[String]) -> Vec<(String, String)> {
    let lines = text.lines().filter_map(|it| it.trim().strip_prefix('#'));
    let lines = lines.filter_map(|it| it.trim_start().strip_prefix("define").map(String::from));
    let flags = flags::parse(flags).unwrap_or_default().into_iter();
    let flags = flags
        .filter(|it| it.name == DEFINE)
        .filter_map(|it| it.value);
    let split = |text: String| {
        let code = text.split("//").next().unwrap_or_default().trim();
        let name = leading_name(code);
        let value = code[name.len()..]
            .trim_start_matches('=')
            .split_whitespace();
        (name.to_owned(), String::from_iter(value))
    };
    lines.chain(flags).map(split).collect()
}

/// Reports each flag that would replace a constant's name.
pub fn refuse_flags(constants: &[String], flags: &[LitStr], report: &mut Report) {
    for flag in flags {
        let defined = definitions("", &[flag.value()]);
        if let Some((name, _)) = defined.iter().find(|it| constants.contains(&it.0)) {
            let message = format!(
                "`{name}` comes from Rust, so a flag cannot set it; take the flag out, or import the \
                 constant under another name, with `as`"
            );
            report.error(flag.span(), message);
        }
    }
}
