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

/// `file` with its includes of these libraries replaced, and all else on its line.
pub(super) fn without<'a>(unit: &Unit<'a>, file: &Text<'a>, unused: &[Library]) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for directive in file.directives() {
        if let Some(Included::Library(library, name)) = unit.included(file, &directive)
            && unused.contains(&library)
        {
            let start = file.tokens[directive.start].bytes.start;
            let end = file.tokens[directive.end - 1].bytes.end;
            text += &file.source[copied..start];
            if headers::brings(name, "stdint.h") {
                text += "#include <stdint.h>";
            }
            text.extend(file.source[start..end].matches('\n'));
            copied = end;
        }
    }
    text + &file.source[copied..]
}
