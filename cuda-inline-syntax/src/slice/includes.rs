//! The `#include`s whose header a macro chooses.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::edit::{Edits, operand};
use crate::reading::Reading;
use crate::source::Sources;
use crate::token::Offset;

/// Stands for a header that is left out, where a directive must name one.
const EMPTY_HEADER: &str = "<stdbool.h>";

/// Gives a macro of ours to each that names different headers for different targets, and returns
/// the directives that define those.
pub fn choose_by_target(sources: &Sources, readings: &[Reading], edits: &mut Edits) -> String {
    let mut choices = BTreeMap::<Offset, Vec<_>>::new();
    for reading in readings {
        for (at, header) in &reading.computed_includes {
            let name = operand(sources, header).unwrap_or_else(|| EMPTY_HEADER.into());
            choices
                .entry(*at)
                .or_default()
                .push((reading.condition(), name));
        }
    }
    choices.retain(|_, names| names.iter().any(|it| it.1 != names[0].1));
    let mut definitions = String::new();
    for (number, (at, names)) in choices.into_iter().enumerate() {
        let ours = format!("__CUDA_INLINE_HEADER_{number}");
        for (condition, name) in names {
            let _ = writeln!(
                definitions,
                "#if {condition}\n#define {ours} {name}\n#endif"
            );
        }
        edits.operands.insert(at, ours);
    }
    definitions
}

/// For each file, whether some compile can include it.
pub fn reachable(sources: &Sources, readings: &[Reading]) -> Vec<bool> {
    let computed = readings.iter().flat_map(|it| &it.computed_includes);
    sources.reachable(computed.filter_map(|it| it.1.local()))
}
