//! The names that device code can use without declaring them, and where they come from.

use cuda_inline_model::macros::library;
use cuda_inline_model::{has_prefix, listed, math, std_names};

use super::types;

const TYPE_TRAITS: &str = "integral_constant bool_constant true_type false_type conditional \
    enable_if void common_type decay make_signed make_unsigned underlying_type remove_cv \
    remove_const remove_volatile remove_reference remove_pointer remove_cvref remove_extent \
    add_const add_volatile add_cv add_lvalue_reference add_rvalue_reference \
    remove_all_extents rank extent type_identity invoke_result add_pointer alignment_of \
    aligned_storage conjunction disjunction negation has_virtual_destructor";

/// The traits that start with `is_`.
const TYPE_TESTS: &str = "abstract aggregate arithmetic array assignable base_of class compound \
    const constructible convertible copy_assignable copy_constructible default_constructible \
    destructible empty enum final floating_point function fundamental integral invocable \
    lvalue_reference member_pointer move_assignable move_constructible nothrow_constructible \
    nothrow_copy_constructible nothrow_default_constructible nothrow_move_constructible \
    nothrow_copy_assignable nothrow_move_assignable nothrow_destructible \
    null_pointer object pod pointer polymorphic reference rvalue_reference same scalar signed \
    standard_layout trivial trivially_constructible trivially_copy_assignable \
    trivially_copy_constructible trivially_copyable trivially_default_constructible \
    trivially_destructible trivially_move_assignable trivially_move_constructible union unsigned \
    void volatile";

const OPERATOR_OBJECTS: &str = "negate bit_not logical_not plus minus multiplies divides modulus \
    bit_and bit_or bit_xor logical_and logical_or equal_to not_equal_to less less_equal greater \
    greater_equal";

/// The standard header that a global name, in use under nvcc without an include, comes from.
pub fn header_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "uint" | "ushort" | "ulong" | "ssize_t" => "stdlib.h",
        _ if name.starts_with("u_") => return types::named(name).map(|_| "stdlib.h"),
        _ if name.starts_with("cufft") => return types::named(name).map(|_| "cufft.h"),
        "cudaGridDependencySynchronize"
        | "cudaTriggerProgrammaticLaunchCompletion"
        | "cudaGraphSetConditional" => "cuda-inline-device-runtime.h",
        "offsetof" | "nullptr_t" => "stddef.h",
        _ if name.ends_with("_t") && (name.starts_with("int") || name.starts_with("uint")) => {
            return types::named(name).map(|_| "stdint.h");
        }
        _ => library::find(name)?.0,
    })
}

/// The header that gives device code `std::name`, if one does.
pub fn header_of_std(name: &str) -> Option<&'static str> {
    let trait_name = name
        .strip_suffix("_t")
        .or(name.strip_suffix("_v"))
        .unwrap_or(name);
    let is_type_test = trait_name
        .strip_prefix("is_")
        .is_some_and(|it| listed(TYPE_TESTS, it));
    Some(match name {
        "size_t" | "ptrdiff_t" | "nullptr_t" | "byte" | "to_integer" | "max_align_t" => "cstddef",
        "min" | "max" | "clamp" => "algorithm",
        "numeric_limits" | "float_round_style" | "round_to_nearest" | "round_toward_zero" => {
            "limits"
        }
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
        | "as_const"
        | "make_index_sequence"
        | "make_integer_sequence" => "utility",
        "array" | "get" | "begin" | "end" | "data" | "size" | "empty" => "array",
        _ if matches!(trait_name, "tuple_size" | "tuple_element") => "utility",
        "initializer_list" => "initializer_list",
        "printf" => "cstdio",
        "memcpy" | "memset" => "cstring",
        "malloc" | "free" | "labs" | "llabs" => "cstdlib",
        _ if is_type_test || listed(TYPE_TRAITS, trait_name) => "type_traits",
        _ if listed(OPERATOR_OBJECTS, name) => "functional",
        _ if is_math_function(name) => "cmath",
        _ if name.ends_with("_t") && header_of(name) == Some("stdint.h") => "cstdint",
        _ => return None,
    })
}

/// Whether device code has `std::name`.
pub fn is_in_std(name: &str) -> bool {
    header_of_std(name).is_some() || std_names::borrowed_from(name).is_some()
}

/// Whether it is a function such as `sqrt`, as opposed to `sqrtf`.
pub fn is_overloaded_math(name: &str) -> bool {
    math::is_overloaded(name)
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
        .is_some_and(|rest| has_prefix(families, rest))
}
