//! The macros of NVRTC, as far as conditions need them.

use cuda_inline_model::listed;
use cuda_inline_model::macros::ATTRIBUTES;

/// Whether NVRTC defines it as a macro, while the parser wants to see it unexpanded.
pub fn is_builtin_macro(name: &str) -> bool {
    listed(
        "__global__ __device__ __host__ __shared__ __constant__ __managed__ __forceinline__ \
         __noinline__ __align__ __launch_bounds__ __grid_constant__ __cluster_dims__ NULL assert \
         offsetof \
         __has_include __has_attribute __has_cpp_attribute __has_builtin __has_feature __FILE__ \
         __LINE__ __COUNTER__ __DATE__ __TIME__",
        name,
    )
}

/// Whether `query(name)` holds under NVRTC, for `__has_feature` and its kin. Headers choose their
/// specifiers and attributes by these.
pub fn has(query: &str, name: &str) -> bool {
    match query {
        "__has_feature" => name.starts_with("cxx_"),
        "__has_cpp_attribute" => listed(
            "deprecated fallthrough maybe_unused nodiscard noreturn",
            name,
        ),
        "__has_attribute" => listed(ATTRIBUTES, name.trim_matches('_')),
        _ => false,
    }
}
