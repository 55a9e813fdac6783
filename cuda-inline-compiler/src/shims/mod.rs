//! Stand-ins for the standard headers, of which NVRTC has none.
//!
//! They hold what device code can use, and nothing for the host. None but `cub/cub.cuh` includes
//! libcu++, which is many times slower to compile than a small kernel. All must still agree with
//! it, because `cooperative_groups.h` and `curand_kernel.h` bring it in, before or after them.
//!
//! Every name of their own is a reserved one, since a flag such as `-DN=32` reaches them too.
//!
//! `cuda_runtime.h`, `cuda_runtime_api.h` and `device_launch_parameters.h` need no stand-in: NVRTC
//! has built in what they declare for the device, and the toolkit's own files compile.

use cuda_inline_model::macros::library;
use cuda_inline_model::{Abi, integers};

use crate::Header;

macro_rules! files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("include/", $name)))),*]
    };
}

/// Each header's name, as written in an `#include`, and its text but for the macros and the
/// integer types, which the reader must know too.
pub(crate) const FILES: &[(&str, &str)] = files! {
    "assert.h" "cassert"
    "errno.h" "cerrno"
    "float.h" "cfloat"
    "inttypes.h" "cinttypes"
    "limits.h" "climits"
    "math.h" "cmath"
    "stdbool.h" "cstdbool"
    "stddef.h" "cstddef"
    "stdint.h" "cstdint"
    "stdio.h" "cstdio"
    "stdlib.h" "cstdlib"
    "string.h" "cstring"
    "endian.h"
    "algorithm"
    "array"
    "functional"
    "initializer_list"
    "limits"
    "type_traits"
    "utility"
    "cub/cub.cuh"
    "cufft.h"
    "cuda-inline-builtins.h"
    "cuda-inline-device-runtime.h"
    "cuda-inline-helpers.h"
    "cuda-inline-libcudacxx-math.h"
    "cuda-inline-math.h"
};

/// Each header, with its whole text.
pub(crate) fn headers(abi: Abi) -> impl Iterator<Item = Header> {
    FILES.iter().map(move |&(name, text)| {
        let mut text = text.to_owned();
        let macros = library::of_header(name, abi).into_iter();
        // nvcc has read these before the text, so including one changes none of the text's macros.
        let is_read = library::UNASKED.contains(&name);
        text.extend(macros.map(|it| match is_read {
            true => format!("#ifndef {}\n#define {}\n#endif\n", it.name(), it.text),
            false => format!("#define {}\n", it.text),
        }));
        if name == "stdint.h" {
            text.extend(integers::sized(abi).map(|(middle, integer)| {
                let keywords = integer.keywords;
                format!("typedef signed {keywords} int{middle}_t;\ntypedef unsigned {keywords} uint{middle}_t;\n")
            }));
        }
        Header::new(name, text)
    })
}
