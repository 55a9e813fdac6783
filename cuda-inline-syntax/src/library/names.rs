//! The names that device code can use without declaring them, and where they come from.

use super::{listed, types};
use crate::Type;

const MATH_FUNCTIONS: &str = "abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos \
    cosh erf erfc exp exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb isfinite \
    isinf isnan ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan \
    nearbyint nextafter pow remainder remquo rint round scalbn signbit sin sinh sqrt tan tanh \
    tgamma trunc";

const TYPE_TRAITS: &str = "integral_constant bool_constant true_type false_type conditional \
    enable_if void common_type decay make_signed make_unsigned underlying_type remove_cv \
    remove_const remove_volatile remove_reference remove_pointer remove_cvref remove_extent \
    add_const add_volatile add_cv add_lvalue_reference add_rvalue_reference \
    remove_all_extents rank extent type_identity invoke_result add_pointer alignment_of \
    conjunction disjunction negation";

const OPERATOR_OBJECTS: &str = "negate bit_not logical_not plus minus multiplies divides modulus \
    bit_and bit_or bit_xor logical_and logical_or equal_to not_equal_to less less_equal greater \
    greater_equal";

/// What nvcc has from GCC, and a shim supplies.
const GNU_NAMES: &str = "__FLT_MAX__ __FLT_MIN__ __FLT_EPSILON__ __DBL_MAX__ __DBL_MIN__ \
    __DBL_EPSILON__ __INT_MAX__ __LONG_LONG_MAX__ __builtin_inff __builtin_inf __builtin_huge_valf \
    __builtin_huge_val __builtin_memcpy __builtin_memset";

/// The standard header that a global name, in use under nvcc without an include, comes from.
pub fn header_of(name: &str) -> Option<&'static str> {
    let is_sized = |name: &str| {
        name.contains(|letter: char| letter.is_ascii_digit())
            || ["PTR", "INTMAX", "SIZE"]
                .iter()
                .any(|part| name.contains(part))
    };
    Some(match name {
        "uint" | "ushort" | "ulong" | "ssize_t" | "RAND_MAX" | "EXIT_SUCCESS" | "EXIT_FAILURE" => {
            "stdlib.h"
        }
        _ if name.starts_with("u_") => return types::named(name).map(|_| "stdlib.h"),
        _ if name.starts_with("cufft") => return types::named(name).map(|_| "cufft.h"),
        _ if name.starts_with("__") => {
            return listed(GNU_NAMES, name).then_some("cuda-inline-gnu.h");
        }
        "cudaGridDependencySynchronize"
        | "cudaTriggerProgrammaticLaunchCompletion"
        | "cudaGraphSetConditional" => "cuda-inline-device-runtime.h",
        "offsetof" | "max_align_t" | "nullptr_t" => "stddef.h",
        "INFINITY" | "NAN" | "HUGE_VAL" | "HUGE_VALF" | "MAXFLOAT" | "M_E" | "M_LOG2E"
        | "M_LOG10E" | "M_LN2" | "M_LN10" | "M_PI" | "M_PI_2" | "M_PI_4" | "M_1_PI" | "M_2_PI"
        | "M_2_SQRTPI" | "M_SQRT2" | "M_SQRT1_2" => "math.h",
        "INT8_C" | "INT16_C" | "INT32_C" | "INT64_C" | "UINT8_C" | "UINT16_C" | "UINT32_C"
        | "UINT64_C" => "stdint.h",
        _ if name.starts_with("FLT_") || name.starts_with("DBL_") => {
            let known =
                "MAX MIN TRUE_MIN EPSILON DIG MANT_DIG RADIX MAX_EXP MIN_EXP MAX_10_EXP MIN_10_EXP";
            return listed(known, &name[4..]).then_some("float.h");
        }
        _ if name.ends_with("_t") && (name.starts_with("int") || name.starts_with("uint")) => {
            return types::named(name).map(|_| "stdint.h");
        }
        _ => types::limit(name).map(|_| {
            if is_sized(name) {
                "stdint.h"
            } else {
                "limits.h"
            }
        })?,
    })
}

/// The header that gives device code `std::name`, if one does.
pub fn header_of_std(name: &str) -> Option<&'static str> {
    let trait_name = name
        .strip_suffix("_t")
        .or(name.strip_suffix("_v"))
        .unwrap_or(name);
    Some(match name {
        "size_t" | "ptrdiff_t" | "nullptr_t" | "max_align_t" => "cstddef",
        "min" | "max" | "clamp" => "algorithm",
        "numeric_limits" => "limits",
        "move"
        | "forward"
        | "swap"
        | "declval"
        | "pair"
        | "make_pair"
        | "integer_sequence"
        | "index_sequence"
        | "index_sequence_for"
        | "exchange"
        | "make_index_sequence"
        | "make_integer_sequence" => "utility",
        "array" => "array",
        "initializer_list" => "initializer_list",
        "printf" => "cstdio",
        "memcpy" | "memset" => "cstring",
        "malloc" | "free" => "cstdlib",
        _ if name.starts_with("is_") || listed(TYPE_TRAITS, trait_name) => "type_traits",
        _ if listed(OPERATOR_OBJECTS, name) => "functional",
        _ if is_math_function(name) => "cmath",
        _ if header_of(name) == Some("stdint.h") => "cstdint",
        _ => return None,
    })
}

/// The toolkit header that declares this type. Host libraries' headers include it in passing.
pub fn toolkit_header_of(name: &str) -> Option<&'static str> {
    let Some(Type::Library(library)) = types::named(name) else {
        return None;
    };
    let homes = [
        ("__half", "cuda_fp16.h"),
        ("__nv_bfloat", "cuda_bf16.h"),
        ("__nv_fp8", "cuda_fp8.h"),
        ("CUtensorMap", "cuda.h"),
        ("curand", "curand_kernel.h"),
    ];
    let home = homes
        .iter()
        .find(|(prefix, _)| library.name.starts_with(prefix));
    home.map(|(_, header)| *header)
        .or(name.ends_with("Complex").then_some("cuComplex.h"))
}

/// Whether it is a function such as `sqrt`, as opposed to `sqrtf`.
pub fn is_overloaded_math(name: &str) -> bool {
    listed(MATH_FUNCTIONS, name)
}

fn is_math_function(name: &str) -> bool {
    is_overloaded_math(name) || name.strip_suffix('f').is_some_and(is_overloaded_math)
}

/// Whether device code has a function of this name whatever host code calls its own.
pub fn is_builtin_function(name: &str) -> bool {
    let others = "min max umin umax llmin llmax rsqrt rsqrtf sincos sincosf exp10 exp10f \
        norm normf \
        normcdf normcdff erfinv erfinvf saturate clock clock64 printf malloc free memcpy memset";
    is_math_function(name)
        || listed(others, name)
        || ["__", "make_", "atomic", "curand", "tex"]
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

/// Whether it is a namespace of the device headers, other than `std`.
pub fn is_device_namespace(name: &str) -> bool {
    matches!(
        name,
        "cuda" | "cub" | "nv" | "nvcuda" | "wmma" | "cooperative_groups" | "__cuda_inline"
    )
}

/// Whether it is the namespace of a well-known library whose headers are left out.
pub fn is_host_namespace(name: &str) -> bool {
    matches!(name, "at" | "c10" | "torch" | "thrust")
}

/// Whether a declaration outside any function may use this name on the device.
pub fn is_device_name(name: &str) -> bool {
    (types::named(name).is_some() || header_of(name).is_some() || is_device_namespace(name))
        && name != "offsetof"
        || listed(
            "std NULL final cudaStream_t cudaEvent_t cudaError_t cudaArray_t",
            name,
        )
        || (name.starts_with("__") && !name.starts_with("__m"))
        || name.starts_with("CUDART_")
}

/// Whether device code that calls it must be linked with the device runtime.
pub fn is_device_runtime(name: &str) -> bool {
    let families = "Launch GetParameterBuffer Device GetDevice Malloc Free Memcpy Memset \
        StreamCreate \
        StreamDestroy StreamWait EventCreate EventRecord EventDestroy GetLastError PeekAtLastError \
        GetError FuncGet Occupancy RuntimeGet GraphLaunch GraphSet GraphKernel GetCurrentGraph";
    name.strip_prefix("cuda")
        .is_some_and(|rest| families.split(' ').any(|family| rest.starts_with(family)))
}
