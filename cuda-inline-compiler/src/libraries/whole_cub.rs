//! Reading all of CUB for a text that includes a part of it.
//!
//! Nearly all of the time goes to what every part includes. So the whole costs a twentieth more,
//! and serves the next text whichever part that wants.

use super::leading::Leading;
use super::names;
use super::unit::Unit;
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
    if toolkit.version() >= FIRST_TO_PRECOMPILE && !could_tell(unit, words) {
        leading.headers.retain(|it| !is_part(it));
        leading.headers.insert(first, WHOLE);
    }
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
        || words
            .all
            .iter()
            .any(|it| names::is_cub_function(it) || *it == "__COUNTER__")
}
