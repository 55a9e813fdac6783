//! Under NVRTC some of the toolkit's headers declare a part of the standard library for themselves.
//! A compile gets copies of those that agree with our stand-ins: `int64_t` and its kin come from
//! our `<stdint.h>`, as nvcc has them, `offsetof` stays a constant, and the traits of a `const`
//! tuple are defined only once.
//!
//! Where an install lacks the runtime's headers, those whose declarations NVRTC has built in are
//! empty, since nearly every file includes one.

use cuda_inline_model::headers::BUILT_IN;
use cuda_inline_model::macros::library;
use cuda_inline_model::{Abi, Standard, integers};

use crate::{Header, Toolkit};

/// Where such a header is in one release or another, and how it is included there.
const DECLARERS: [(&str, &str); 7] = [
    (
        "cuda/std/__cuda/cstddef_prelude.h",
        "cuda/std/__cuda/cstddef_prelude.h",
    ),
    (
        "cuda/std/detail/libcxx/include/__cuda/cstddef_prelude.h",
        "__cuda/cstddef_prelude.h",
    ),
    ("cuda/std/cstdint", "cuda/std/cstdint"),
    (
        "cuda/std/__cuda/cstdint_prelude.h",
        "cuda/std/__cuda/cstdint_prelude.h",
    ),
    (
        "cuda/std/detail/libcxx/include/__cuda/cstdint_prelude.h",
        "__cuda/cstdint_prelude.h",
    ),
    ("cuda_awbarrier_helpers.h", "cuda_awbarrier_helpers.h"),
    ("cuda_pipeline_helpers.h", "cuda_pipeline_helpers.h"),
];

/// The headers that define a trait of `const` tuples in `std`, each with the macro that our
/// `<utility>` sets for that.
const TUPLE_TRAITS: [(&str, &str); 2] = [
    (
        "cuda/std/__tuple_dir/tuple_size.h",
        "__CUDA_INLINE_CONST_TUPLE_SIZE",
    ),
    (
        "cuda/std/__tuple_dir/tuple_element.h",
        "__CUDA_INLINE_CONST_TUPLE_ELEMENT",
    ),
];

/// What those definitions stand under.
const FREESTANDING: &str = "#if _CCCL_FREESTANDING()";

/// Under NVRTC alone this header takes its traits from libcu++, which needs C++17.
const CURAND: &str = "curand_kernel.h";
const WITH_LIBCUDACXX: &str = "#define CURAND_DETAIL_USE_CUDA_STL";

/// Each, with its new text.
pub(super) fn corrected_headers(
    toolkit: &Toolkit,
    standard: Standard,
) -> impl Iterator<Item = Header> {
    let read = |path: &str| {
        let mut folders = toolkit.include_dirs().iter();
        folders.find_map(|folder| std::fs::read_to_string(folder.join(path)).ok())
    };
    let integers = DECLARERS.into_iter().filter_map(move |(path, name)| {
        let text = read(path).filter(|it| it.lines().any(|line| own_include(line).is_some()))?;
        Some(Header::new(name, correct(name, &text)))
    });
    let tuples = TUPLE_TRAITS.into_iter().filter_map(move |(path, guard)| {
        let text = read(path).filter(|it| it.contains(FREESTANDING))?;
        let once = format!("#ifndef {guard}\n#define {guard}");
        Some(Header::new(path, text.replace(FREESTANDING, &once)))
    });
    let curand = (standard < Standard::Cpp17).then(|| read(CURAND)).flatten();
    let curand = curand.map(|text| Header::new(CURAND, text.replace(WITH_LIBCUDACXX, "")));
    let lacks_runtime = toolkit.missing_headers().contains(&"cudart");
    let runtime = BUILT_IN.split(' ').filter(move |_| lacks_runtime);
    let runtime = runtime.map(|name| Header::new(name, ""));
    integers.chain(tuples).chain(curand).chain(runtime)
}

fn correct(name: &str, text: &str) -> String {
    let correct_line = |line: &str| {
        // A copy has no folder. Before CUDA 12.2, this one includes its neighbours by quoted names.
        let quoted = line
            .strip_prefix("#include \"")
            .filter(|_| name == "cuda/std/cstdint");
        match quoted.and_then(|it| it.split('"').next()) {
            Some(neighbour) => format!("#include <cuda/std/{neighbour}>\n"),
            None => format!("{}\n", own_include(line).unwrap_or(line)),
        }
    };
    text.lines().map(correct_line).collect()
}

/// The include of the stand-in that has what `line` declares.
fn own_include(line: &str) -> Option<&'static str> {
    match line.contains("define offsetof(") {
        true => Some("#include <stddef.h>"),
        false => is_declaration(line).then_some("#include <stdint.h>"),
    }
}

fn is_declaration(line: &str) -> bool {
    let is_type = |name: &str| integers::named(name, Abi::NATIVE).is_some();
    let words = line
        .split([' ', '\t', '#', '(', ';'])
        .filter(|it| !it.is_empty());
    match words.collect::<Vec<_>>()[..] {
        ["typedef", .., name] | ["using", name, "=", ..] => is_type(name),
        ["define", name, ..] => {
            library::find(name).is_some_and(|(header, _)| *header == "stdint.h")
        }
        // Declares the fast and least types of one width.
        ["_LIBCUDACXX_ADDITIONAL_INTS", _] => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Version;
    use crate::native::Sources;

    /// No wheel has the libcu++ of CUDA 12.0, so this is a likeness of its `<cuda/std/cstdint>`.
    #[test]
    fn the_oldest_libcudacxx_finds_the_copy_and_the_copy_its_neighbours() {
        let name = "cuda/std/cstdint";
        let copy = correct(name, "typedef long long int64_t;\n#include \"climits\"");
        assert_eq!(copy, "#include <stdint.h>\n#include <cuda/std/climits>\n");
        let headers = [Header::new("cstdint", ""), Header::new(name, copy)];
        let sources = Sources::new("", &headers, &[], Version::new(12, 0)).unwrap();
        assert_eq!(&*sources.header_names[0], c"cstdint");
        assert_eq!(
            sources.header_texts[0].to_string_lossy().trim(),
            "#include <cuda/std/cstdint>"
        );
    }
}
