//! Which headers a device compile has, and which macros they and NVRTC define.

use super::listed;

/// The C headers that have a shim, as have their `<c…>` twins.
const C_SHIMS: &str = "stdint stddef stdlib stdio string math float limits assert inttypes stdbool";

const OTHER_SHIMS: &str = "type_traits limits utility algorithm initializer_list array \
    cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h";

const TOOLKIT: &str = "cuda.h cuda_fp16.h cuda_bf16.h cuda_fp8.h cuda_fp6.h cuda_fp4.h \
    cooperative_groups.h mma.h curand_kernel.h cuComplex.h math_constants.h cuda_pipeline.h \
    cuda_pipeline_primitives.h cuda_awbarrier.h cuda_awbarrier_primitives.h";

const TOOLKIT_FOLDERS: &str = "cooperative_groups cuda cub nv";

/// The parts of those folders that only host code can use.
const HOST_PARTS: [&str; 5] = [
    "cub/device/",
    "cub/util_allocator",
    "cuda/memory_resource",
    "cuda/stream_ref",
    "cuda/experimental/",
];

const HOST: &str = "any atomic bit bitset cctype cerrno cfenv chrono clocale complex \
    condition_variable csetjmp csignal cstdarg ctime cwchar deque exception filesystem fstream \
    functional future iomanip ios iosfwd iostream istream iterator list locale map memory mutex \
    new numeric optional ostream queue random regex set span sstream stack stdexcept string \
    string_view thread tuple typeinfo unordered_map unordered_set variant vector \
    complex.h ctype.h dirent.h dlfcn.h errno.h fcntl.h fenv.h getopt.h locale.h malloc.h memory.h \
    pthread.h setjmp.h signal.h stdarg.h strings.h time.h unistd.h wchar.h windows.h Windows.h \
    omp.h mpi.h Python.h nccl.h nvml.h nvrtc.h nvToolsExt.h nvjpeg.h npp.h cufile.h \
    builtin_types.h channel_descriptor.h common_functions.h cudaTypedefs.h cudaProfiler.h \
    cuda_device_runtime_api.h cuda_fp16.hpp cuda_bf16.hpp cuda_gl_interop.h cuda_occupancy.h \
    cuda_profiler_api.h cuda_texture_types.h cuda_surface_types.h device_atomic_functions.h \
    device_functions.h device_types.h driver_functions.h driver_types.h host_defines.h \
    library_types.h math_functions.h surface_types.h texture_types.h texture_fetch_functions.h \
    vector_functions.h vector_types.h";

const HOST_PREFIXES: &str = "cublas cudnn cufft curand cusolver cusparse cutensor sm_2 sm_3 sm_6 \
    sys/ crt/ thrust/ torch/ ATen/ c10/ pybind11/ nvtx3/ GL/";

/// Whether a device compile has this header, as a shim or from the toolkit.
pub fn is_device_header(name: &str) -> bool {
    match name.split_once('/') {
        Some((folder, _)) => {
            listed(TOOLKIT_FOLDERS, folder) && !is_host_part(name) && !name.contains("..")
        }
        None => c_stem(name).is_some() || listed(OTHER_SHIMS, name) || listed(TOOLKIT, name),
    }
}

/// Whether it is a well-known header for host code, or one that NVRTC has built in.
pub fn is_host_header(name: &str) -> bool {
    listed(HOST, name)
        || is_host_part(name)
        || HOST_PREFIXES
            .split(' ')
            .any(|prefix| name.starts_with(prefix))
}

fn is_host_part(name: &str) -> bool {
    HOST_PARTS.iter().any(|part| name.starts_with(part))
}

/// `math` for both `math.h` and `cmath`.
pub fn c_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".h")
        .or(name.strip_prefix('c'))
        .filter(|stem| listed(C_SHIMS, stem))
}

/// What the user's text finds defined for every target, in the form that follows `#define`.
pub const PREDEFINED: &[&str] = &[
    "__cplusplus 201703L",
    "__CUDACC__ 1",
    "__CUDACC_RTC__ 1",
    "__CUDACC_VER_BUILD__ 0",
    "__EDG__ 1",
    "__NVCC__ 1",
    #[cfg(target_os = "linux")]
    "__linux__ 1",
    "__STDC__ 1",
    "__STDC_HOSTED__ 1",
    if cfg!(windows) {
        "_WIN64 1"
    } else {
        "__LP64__ 1"
    },
    "__CUDA_RUNTIME_H__",
    "__DRIVER_TYPES_H__",
    "__VECTOR_TYPES_H__",
    "__cpp_constexpr 201603L",
    "__cpp_if_constexpr 201606L",
    "__cpp_fold_expressions 201603L",
    "__cpp_inline_variables 201606L",
    "__cpp_variadic_templates 200704L",
    "__CUDA_ARCH_HAS_FEATURE__(x) __CUDA_ARCH_FEAT_##x",
];

/// Whether NVRTC defines it as a macro, while the parser wants to see it unexpanded.
pub fn is_builtin_macro(name: &str) -> bool {
    listed(
        "__global__ __device__ __host__ __shared__ __constant__ __managed__ __forceinline__ \
         __noinline__ __align__ __launch_bounds__ __grid_constant__ __cluster_dims__ NULL assert \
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
        "__has_attribute" => listed(
            "aligned always_inline deprecated noinline noreturn packed unused",
            name.trim_matches('_'),
        ),
        _ => false,
    }
}

/// Whether including `header` defines the macro `name`.
pub fn defines(header: &str, name: &str) -> bool {
    let fp16 = "__CUDA_FP16_H__ __CUDA_FP16_TYPES_EXIST__";
    let bf16 = "__CUDA_BF16_H__ __CUDA_BF16_TYPES_EXIST__";
    match header {
        "cuda_fp16.h" | "mma.h" => listed(fp16, name),
        "cuda_bf16.h" => listed(fp16, name) || listed(bf16, name),
        "cuda_fp8.h" => {
            defines("cuda_bf16.h", name) || listed("__CUDA_FP8_H__ __CUDA_FP8_TYPES_EXIST__", name)
        }
        "cuda.h" => name == "__cuda_cuda_h__",
        "cuComplex.h" => name == "CU_COMPLEX_H_",
        "curand_kernel.h" => name == "CURAND_KERNEL_H_",
        "cooperative_groups.h" => name == "_COOPERATIVE_GROUPS_H_",
        "math_constants.h" => name.starts_with("CUDART_") && name.ends_with("_F"),
        _ => {
            let is_macro = name.starts_with(|first: char| first.is_ascii_uppercase());
            is_macro
                && super::names::header_of(name).is_some_and(|home| c_stem(home) == c_stem(header))
        }
    }
}
