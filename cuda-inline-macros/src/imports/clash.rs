//! Where the text or the flags of another block would get in the way of this one's.

use cuda_inline_compiler::Code;
use cuda_inline_model::flags::{self, DEFINE};
use cuda_inline_model::leading_name;
use syn::LitStr;

use super::Item;
use crate::names::is_word;
use crate::parcel::Part;
use crate::report::Report;

/// Another block's kernels are of no use here, so each makes way for a later one of its name.
pub fn rename_kernels(parts: &mut [(Part, &Item)], own: &str) {
    let mut taken = kernel_names(own);
    for (part, _) in parts.iter_mut().rev().filter(|it| it.0.block.is_some()) {
        let names = kernel_names(&part.text);
        for name in names.iter().filter(|it| taken.contains(it)) {
            part.text = rename_function(&part.text, name, &format!("{name}_{}", part.id));
        }
        taken.extend(names);
    }
}

fn kernel_names(text: &str) -> Vec<String> {
    let name = |head: &str| {
        let callees = head
            .split_inclusive('(')
            .filter_map(|it| it.strip_suffix('('));
        let mut words = callees.filter_map(|it| it.trim_end().rsplit(|c| !is_word(c)).next());
        words
            .find(|it| !it.is_empty() && !it.starts_with("__"))
            .map(String::from)
    };
    text.split("__global__").skip(1).filter_map(name).collect()
}

fn rename_function(text: &str, old: &str, new: &str) -> String {
    let code = Code::of(text);
    let starts = Vec::from_iter(code.find_word(old));
    let mut text = text.to_owned();
    for start in starts.into_iter().rev() {
        if text[start + old.len()..]
            .trim_start()
            .starts_with(['(', '<'])
        {
            text.replace_range(start..start + old.len(), new);
        }
    }
    text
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
            if flags.iter().all(|it| it.value() != *flag) {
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
