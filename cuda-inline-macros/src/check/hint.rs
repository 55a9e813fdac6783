//! The remedy for an NVRTC error whose cause is a common one.

/// A part of a name, and the header that declares such names.
const HEADERS: [(&str, &str); 10] = [
    ("bfloat16", "cuda_bf16.h"),
    ("fp8", "cuda_fp8.h"),
    ("half", "cuda_fp16.h"),
    ("curand", "curand_kernel.h"),
    ("cooperative_groups", "cooperative_groups.h"),
    ("nvcuda", "mma.h"),
    ("wmma", "mma.h"),
    ("CUDART_", "math_constants.h"),
    ("Complex", "cuComplex.h"),
    ("CUtensorMap", "cuda.h"),
];

/// `said` is the message with its notes, and `word` what it points at. `is_attribute` is whether the
/// text is a `#[kernel]`.
pub fn hint(said: &str, word: &str, is_attribute: bool) -> Option<String> {
    let says = |part: &str| said.contains(part);
    let is_unknown = says("is undefined") || says("must be a class or namespace name");
    // Within a macro's expansion the error points at the macro's name.
    let name = said
        .split('"')
        .nth(1)
        .filter(|_| says("is undefined"))
        .unwrap_or(word);
    if is_unknown && let Some(header) = header_of(name) {
        return Some(match is_attribute {
            true => format!("add `include(\"<{header}>\")` to the attribute"),
            false => format!("add `#include <{header}>`"),
        });
    }
    let hint = if says("namespace \"std\" has no member") {
        "device code has little of `std`; use `cuda::std`, from the headers <cuda/std/…>"
    } else if !is_attribute {
        return None;
    } else if says("modifiable lvalue") || says("no operator \"=\"") {
        "a `&[T]` cannot be written; to write a slice, declare it `&mut [T]`"
    } else if says("__cuda_inline::span<") {
        "in C++ a slice has `size()`, `data()` and `[]`"
    } else if is_unknown && !name.is_empty() && !name.contains(char::is_lowercase) {
        "C++ cannot see a Rust `const`; pass it as a const generic"
    } else {
        return None;
    };
    Some(hint.to_owned())
}

fn header_of(name: &str) -> Option<&'static str> {
    if name == "cub" {
        return Some("cub/cub.cuh");
    }
    let found = HEADERS.iter().find(|(part, _)| name.contains(part));
    found.map(|(_, header)| *header)
}
