//! Reading all of CUB for a text that includes a part of it.
//!
//! Nearly all of the time goes to what every part includes. So the whole costs a twentieth more,
//! and serves the next text whichever part that wants.

use super::leading::Leading;
use super::names::{self, Library};
use super::unit::{Included, Unit};
use super::words::Words;
use crate::{Toolkit, Version};

const WHOLE: &str = "cub/cub.cuh";
const WHOLE_TEXT: &str = include_str!("../shims/include/cub/cub.cuh");
const FIRST_TO_PRECOMPILE: Version = Version::new(12, 8);

/// Puts the whole in place of its parts, unless the text could tell.
pub(super) fn widen(leading: &mut Leading, unit: &Unit, words: &Words, toolkit: &Toolkit) {
    let is_part = |it: &str| it == WHOLE || WHOLE_TEXT.contains(&format!("<{it}>"));
    let Some(first) = leading.headers.iter().position(|it| is_part(it)) else {
        return;
    };
    if toolkit.version() >= FIRST_TO_PRECOMPILE
        && !could_tell(unit, words)
        && !includes_more_later(unit, leading)
    {
        leading.headers.retain(|it| !is_part(it));
        leading.headers.insert(first, WHOLE);
    }
}

/// The whole would bring some of such a header in front of what the text has before it.
fn includes_more_later(unit: &Unit, leading: &Leading) -> bool {
    unit.files.iter().any(|file| {
        let mut includes = file.directives().filter_map(|it| unit.included(file, &it));
        includes.any(|included| match included {
            Included::Library(Library::Cub | Library::Libcudacxx, name) => {
                !leading.headers.contains(&name)
            }
            Included::Unknown => true,
            _ => false,
        })
    })
}

fn could_tell(unit: &Unit, words: &Words) -> bool {
    let opens_namespace = unit.files.iter().any(|file| {
        let is_path = |at| file.after(at, 1) == "::" || file.directive_name(at) == "include";
        file.words()
            .any(|(at, word)| word == "cub" && (!is_path(at) || file.before(at, 1) == "namespace"))
    });
    opens_namespace
        || unit.replaces_part_of("cub/")
        || words
            .in_directives
            .iter()
            .any(|it| names::may_be_declared(it))
        || words.all.iter().any(|it| {
            // The whole also brings more of libcu++ and Thrust, with more overloads.
            names::is_cub_function(it) || names::is_common(it) || *it == "thrust"
        })
}
