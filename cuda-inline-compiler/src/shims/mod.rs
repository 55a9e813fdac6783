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

macro_rules! headers {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("include/", $name)))),*]
    };
}

/// Each header's name, as written in an `#include`, and its text.
pub(crate) const HEADERS: &[(&str, &str)] = headers! {
    "assert.h" "cassert"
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
    "algorithm"
    "array"
    "functional"
    "initializer_list"
    "limits"
    "type_traits"
    "utility"
    "cub/cub.cuh"
    "cufft.h"
    "cuda-inline-device-runtime.h"
    "cuda-inline-gnu.h"
};
