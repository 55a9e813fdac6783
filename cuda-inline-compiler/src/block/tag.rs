//! Gives a variant's kernels symbols of their own, so that a profiler can tell variants apart.
//!
//! An ABI tag changes a function's symbol and nothing else, and shows as `gemm[abi:TILE_16]`.

use cuda_inline_model::block::{Block, Define, Plan};

use crate::Code;

const KEYWORD: &str = "__global__";

/// The tag comes through a macro, so that every variant has the same text.
const MACRO: &str = "CUDA_INLINE_VARIANT_TAG";

/// A specialization takes its template's tag, and NVRTC warns of a second.
pub(super) const PRELUDE: &str = "#pragma nv_diag_suppress 2651\n";

const LONGEST_TAG: usize = 120;

/// The macro that [`insert`] needs, if the plan's kernels are to be tagged. A check keeps its columns,
/// and a library may know a kernel by its symbol.
pub(super) fn define(block: &Block, plan: &Plan) -> Option<Define> {
    if plan.defines.is_empty() || plan.is_check || !block.libraries.is_empty() {
        return None;
    }
    let label = Define::label(&plan.defines).replace('-', "m");
    let words = label.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let mut tag = Vec::from_iter(words.filter(|it| !it.is_empty())).join("_");
    tag.truncate(LONGEST_TAG);
    Some(Define {
        name: MACRO.to_owned(),
        value: format!("__attribute__((abi_tag(\"{tag}\")))"),
    })
}

/// `text` with the macro after each `__global__` that marks a kernel.
pub(super) fn insert(text: &str) -> String {
    let code = Code::of(text);
    let (mut tagged, mut copied) = (String::new(), 0);
    for start in code.find_word(KEYWORD) {
        // In these it is a macro that is tested or replaced, or a macro's argument.
        let (before, end) = (
            code.text()[..start].trim_end_matches([' ', '\t']),
            start + KEYWORD.len(),
        );
        let is_no_mark = ["def", "define", "defined", "(", "#"]
            .iter()
            .any(|it| before.ends_with(it));
        if !is_no_mark && !text[end..].trim_start().starts_with("##") {
            tagged.extend([&text[copied..end], " ", MACRO]);
            copied = end;
        }
    }
    tagged + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_mark_is_tagged() {
        let others =
            "#ifndef __global__\n#define __global__\n#if defined(__global__) // __global__\n";
        let text = format!("{others}#define K __global__ void\n__global__ void a__global__();");
        let expected = format!(
            "{others}#define K __global__ {MACRO} void\n__global__ {MACRO} void a__global__();"
        );
        assert_eq!(insert(&text), expected);
        for before in ["// #####\n", "// must be defined\n", "#ifdef with_def\n"] {
            assert!(insert(&format!("{before}__global__ void k();")).contains(MACRO));
        }
    }
}
