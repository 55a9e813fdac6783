//! The large libraries, and the names by which a text could notice each.
//!
//! In the lists, `*` is any text. The tests below hold them against the installed toolkit.

/// A library that takes long to parse. Each of the others includes a part of libcu++.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Library {
    Cub,
    CooperativeGroups,
    Libcudacxx,
    Curand,
}

/// Each library with its headers, and with the macros and global names that only it has.
#[rustfmt::skip]
const LIBRARIES: [(Library, &str, &str); 4] = [
    (Library::Cub, "cub/*", "cub thrust CUB_* _CUB_* __CUB_* CubDebug* _CubLog THRUST_* __THRUST_*"),
    (Library::CooperativeGroups, "cooperative_groups.h cooperative_groups/*",
        "cooperative_groups nvcuda _CG_* _COOPERATIVE_GROUPS_* __mbarrier_* __pipeline_*"),
    (Library::Libcudacxx, "cuda/*", "cooperative_groups CUtensorMap*"),
    (Library::Curand, "curand_kernel.h",
        "curand* curnand* _curand* __curand* CURAND* __cr_* CR_CUDART_* EXTRA_FLAG_* MRG32K3A_* \
         mrg32k3a* MTGP* mtgp32* PHILOX_* Philox_* _philox* PRECALC_* precalc_* SKIPAHEAD_* \
         skipahead* _skipahead* SOBOL* __get_* normal_args_* mulhilo32 para_rec temper \
         temper_single GCC_UNUSED_PARAMETER KNUTH_FLOAT_CONST LARGE_SIZE MAGIC_DOUBLE_CONST \
         MAX_LAMBDA MAX_XOR_N MEXP MIN_GAUSS_LAMBDA QUALIFIERS TBL_SIZE THREAD_NUM"),
];

/// What any of them may bring: libcu++'s names, and a count that their macros advance.
const COMMON: &str = "cuda nv __COUNTER__ CCCL_* _CCC* __CCCL* __cccl* *LIBCUDA* __MDSPAN_* _CUDA_* \
    __CUDA_* __cuda_* NV_* _NV_* __NV_* IF_DEVICE_OR_* __ATOMIC_* ATOMIC_*_LOCK_FREE \
    ATOMIC_*_INIT _Concept _GNUC_VER __check_builtin __cowchild_cast __has_declspec_attribute \
    __has_keyword _ALIGNAS* _NOEXCEPT*";

/// The names like those that are the compiler's, or ours.
const NOT_COMMON: &str = "__CUDA_ARCH* __CUDA_INLINE* __cuda_inline* CUDA_INLINE_*";

/// Stands for any name that a macro may paste together.
pub(super) const PASTED: &str = "#";

/// The C library's macros and types that they may bring. A text that uses one gets it from our
/// stand-ins, so only a directive that asks for it can notice.
const C_MACROS: &str = "CHAR_BIT CHAR_M* SCHAR_M* UCHAR_MAX SHRT_M* USHRT_MAX INT_M* UINT_MAX \
    LONG_M* ULONG_MAX LLONG_M* ULLONG_MAX INT*_C UINT*_C INT*_MAX INT*_MIN UINT*_MAX PTRDIFF_M* \
    SIZE_MAX FLT_* DBL_* DECIMAL_DIG TIME_UTC FP_* INFINITY NAN";
const C_OTHERS: &str = "offsetof __alignof __CHAR_* __DBL_* __FLT_* __ELF__ __STDCPP_THREADS__ \
    __builtin_huge_val* __builtin_nan* int*_t uint*_t time_t timespec";

/// The narrow floats' headers, which they may include, each with the names that tell of it.
const NARROW_FLOATS: [(&str, &str); 5] = [
    ("cuda_fp4.h", "*fp4* *FP4*"),
    ("cuda_fp6.h", "*fp6* *FP6*"),
    (
        "cuda_fp8.h",
        "*fp8* *FP8* __nv_cvt_* __nv_saturation_t *e8m0*",
    ),
    ("cuda_bf16.h", "*bfloat16* *bf16* *BFLOAT16* *_BF16"),
    (
        "cuda_fp16.h",
        "__*half* make_half* nv_half* half2 __HALF* *_FP16 __h* __low2* __lowhigh* __internal_* h2* \
         hceil hcos hexp* hfloor hlog* hrcp hrint hrsqrt hsin hsqrt htanh* htrunc",
    ),
];

/// The macros that their headers test or set, beside those above.
const SETTINGS: &str = "NDEBUG DEBUG NULL DLPACK_* DOXYGEN_* LDBL_* CG_DEBUG CUDART_VERSION CUDA_* HOST_HAVE_* LOAD_ENVREG NVTX* \
    QUALIFIERS_STATIC WINAPI_* ARM64 X86_64 LINUX QNX CLANG GCC MSVC NVCC NVHPC NVRTC";

/// The macros of the toolkit's other headers, such as `cuda.h` and `math_constants.h`.
const SMALL_HEADERS_MACROS: &str = "CUDA* CU_* cu* RESOURCE_ABI_* EXCLUDE_FROM_RTC __*_H__";

/// The functions in `cub` that a call without `cub::` could find by an argument's type.
const CUB_FUNCTIONS: &str = "*LoadDirect* StoreDirect* ThreadLoad* ThreadStore* ThreadReduce \
    Unrolled* Shuffle* MergePath SerialMerge StableOddEvenSort MidPoint Swap";

/// The words that a number can replace without an error.
const VALUES: &str = "true false nullptr this warpSize constexpr defined";

impl Library {
    pub fn of_header(header: &str) -> Option<Library> {
        let row = LIBRARIES.iter().find(|row| fits(row.1, header))?;
        Some(row.0)
    }

    /// Whether `name` is one of this library's own.
    pub fn has(self, name: &str) -> bool {
        LIBRARIES
            .iter()
            .any(|row| row.0 == self && fits(row.2, name))
    }
}

pub(super) fn is_common(name: &str) -> bool {
    fits(COMMON, name) && !fits(NOT_COMMON, name)
}

pub(super) fn is_cub_function(name: &str) -> bool {
    fits(CUB_FUNCTIONS, name)
}

pub(super) fn is_small_headers_macro(name: &str) -> bool {
    fits(SMALL_HEADERS_MACROS, name) && !fits(NOT_COMMON, name)
}

pub(super) fn is_c_macro(name: &str) -> bool {
    fits(C_MACROS, name)
}

/// The header of the narrow float that `name` belongs to.
pub(super) fn narrow_header(name: &str) -> Option<&'static str> {
    let row = NARROW_FLOATS.iter().find(|row| fits(row.1, name))?;
    (!name.starts_with("__has_") && name != "__host__").then_some(row.0)
}

/// Whether some library may declare or define it.
pub(super) fn may_be_declared(name: &str) -> bool {
    name == PASTED
        || LIBRARIES.iter().any(|row| row.0.has(name))
        || is_common(name)
        || is_c_macro(name)
        || fits(C_OTHERS, name)
        || narrow_header(name).is_some()
}

/// Whether the libraries' headers read the same with and without a macro of this name, unless it
/// breaks them. One in lower case may be meant to replace a keyword or a function in them.
pub(super) fn is_inert(name: &str, is_number: bool) -> bool {
    let is_plain =
        !name.contains(|it: char| it.is_ascii_lowercase()) || (is_number && !fits(VALUES, name));
    let is_setting = fits(SETTINGS, name) && !fits(NOT_COMMON, name);
    is_plain && !name.starts_with('_') && !may_be_declared(name) && !is_setting
}

fn fits(patterns: &str, name: &str) -> bool {
    patterns
        .split(' ')
        .any(|pattern| fits_one(pattern.as_bytes(), name.as_bytes()))
}

fn fits_one(pattern: &[u8], name: &[u8]) -> bool {
    match (pattern, name) {
        ([b'*', rest @ ..], _) => (0..=name.len()).rev().any(|at| fits_one(rest, &name[at..])),
        ([wanted, pattern @ ..], [found, name @ ..]) => wanted == found && fits_one(pattern, name),
        _ => pattern.is_empty() && name.is_empty(),
    }
}

#[cfg(test)]
mod tests;
