//! The libraries that a text includes and cannot tell from their absence.
//!
//! A header changes a text that compiles without it only through a name in that text: a macro that
//! replaces it or that a directive asks for, or an overload that competes for it.

use cuda_inline_model::headers;

use super::leading::Leading;
use super::names::{self, Library};
use super::unit::{Included, Unit};
use super::words::Words;
use crate::Toolkit;
use crate::dialect::Text;

pub(super) fn libraries(
    unit: &Unit,
    words: &Words,
    leading: &Leading,
    toolkit: &Toolkit,
) -> Vec<Library> {
    let Some(included) = included_libraries(unit, toolkit) else {
        return Vec::new();
    };
    let is_used = |library: &Library| words.all.iter().any(|word| library.has(word));
    let (used, unused): (Vec<_>, Vec<_>) = included.into_iter().partition(is_used);
    // What a library does for a narrow float depends on what was included before it.
    let has_own_header = |header| used.is_empty() && provides(leading, header);
    let needs_all = words.all.iter().any(|word| names::is_common(word))
        || words
            .all
            .iter()
            .filter_map(|it| names::narrow_header(it))
            .any(|it| !has_own_header(it))
        || (words.all.contains("half") && !used.is_empty())
        || words
            .in_directives
            .iter()
            .any(|it| names::may_be_declared(it) || *it == "NDEBUG");
    if needs_all { Vec::new() } else { unused }
}

/// `None` if a header is beyond our sight, or missing: that is for NVRTC to say.
fn included_libraries(unit: &Unit, toolkit: &Toolkit) -> Option<Vec<Library>> {
    let exists = |name| {
        unit.is_in_memory(name)
            || toolkit
                .include_dirs()
                .iter()
                .any(|it| it.join(name).is_file())
    };
    let mut libraries = Vec::new();
    for file in &unit.files {
        for included in file.directives().filter_map(|it| unit.included(file, &it)) {
            match included {
                Included::Unknown => return None,
                Included::Library(_, name) if !exists(name) => return None,
                Included::Library(it, _) if !libraries.contains(&it) => libraries.push(it),
                _ => {}
            }
        }
    }
    Some(libraries)
}

/// Whether the text itself includes `header`, before any code.
fn provides(leading: &Leading, header: &str) -> bool {
    // Each of these includes those after it.
    const NESTED: [&str; 5] = [
        "cuda_fp4.h",
        "cuda_fp6.h",
        "cuda_fp8.h",
        "cuda_bf16.h",
        "cuda_fp16.h",
    ];
    let outer = NESTED.iter().take_while(|it| **it != header);
    outer
        .chain([&header])
        .any(|it| leading.headers.contains(it))
}

/// `file` without its includes of these libraries and its aliases for them, and all else in place.
pub(super) fn without<'a>(unit: &Unit<'a>, file: &Text<'a>, unused: &[Library]) -> String {
    let replacement = |directive| match unit.included(file, &directive)? {
        Included::Library(library, name) if unused.contains(&library) => {
            let has_integers = headers::brings(name, "stdint.h");
            Some((
                directive,
                if has_integers {
                    "#include <stdint.h>"
                } else {
                    ""
                },
            ))
        }
        _ => None,
    };
    let mut edits = Vec::from_iter(file.directives().filter_map(replacement));
    for alias in unit.idle_aliases(file) {
        let place = edits.partition_point(|it| it.0.start < alias.start);
        edits.insert(place, (alias, ""));
    }

    let (mut text, mut copied) = (String::new(), 0);
    for (tokens, replacement) in edits {
        let bytes = file.tokens[tokens.start].bytes.start..file.tokens[tokens.end - 1].bytes.end;
        text.extend([
            &file.source[copied.min(bytes.start)..bytes.start],
            replacement,
        ]);
        copied = bytes.end;
        text.extend(
            file.source[bytes]
                .chars()
                .map(|it| if it == '\n' { it } else { ' ' }),
        );
    }
    text + &file.source[copied..]
}
