//! The types that CUDA's own headers declare, one row each.

use crate::Abi;
use crate::words::{has_prefix, listed};
use LibraryKind::{Complex, Handle, Narrow, Opaque, Packed, TensorMap, Vector};

/// A type that CUDA's own headers declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LibraryType {
    /// The name that aliases lead to: `__half` for `half`, `float2` for `cuFloatComplex`.
    pub name: &'static str,
    /// What Rust makes of it.
    pub kind: LibraryKind,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment in bytes.
    pub align: u64,
    /// The header that declares it, unless NVRTC has it built in.
    pub header: Option<&'static str>,
}

/// What Rust makes of a [`LibraryType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LibraryKind {
    /// A struct of the same name, such as `float4`.
    Vector,
    /// A float of 16 or 8 bits, or a pair of them, with its name in Rust.
    Narrow(&'static str),
    /// A struct of the same name with so many bytes, which is the same for all blocks.
    Packed,
    /// A complex number, with the name of the vector that Rust uses for it.
    Complex(&'static str),
    /// A `u64`.
    Handle,
    /// A `TensorMap`. Its alignment depends on the toolkit, and the larger is given.
    TensorMap,
    /// So many bytes, in a struct of each block's own.
    Opaque,
}

/// A type's name and then its aliases, its kind, its size and its alignment.
type Row = (&'static str, LibraryKind, u64, u64);

/// The rows under each header. The vectors of numbers follow from [`vectors`].
#[rustfmt::skip]
const TYPES: &[(Option<&str>, &[Row])] = &[
    (None, &[
        ("dim3", Vector, 12, 4),
        ("double4_16a", Vector, 32, 16), ("double4_32a", Vector, 32, 32),
        ("longlong4_16a", Vector, 32, 16), ("longlong4_32a", Vector, 32, 32),
        ("ulonglong4_16a", Vector, 32, 16), ("ulonglong4_32a", Vector, 32, 32),
        ("long4_32a", Vector, 32, 32), ("ulong4_32a", Vector, 32, 32),
        ("cudaTextureObject_t CUtexObject", Handle, 8, 8),
        ("cudaSurfaceObject_t CUsurfObject", Handle, 8, 8),
        ("cudaExtent", Opaque, 24, 8),
        ("cudaPos", Opaque, 24, 8),
        ("cudaPitchedPtr", Opaque, 32, 8),
    ]),
    (Some("cuda_fp16.h"), &[
        ("__half half __nv_half nv_half", Narrow("f16"), 2, 2),
        ("__half2 half2 __nv_half2 nv_half2", Narrow("half2"), 4, 4),
        ("__half_raw", Packed, 2, 2),
        ("__half2_raw", Packed, 4, 4),
    ]),
    (Some("cuda_bf16.h"), &[
        ("__nv_bfloat16 nv_bfloat16", Narrow("bf16"), 2, 2),
        ("__nv_bfloat162 nv_bfloat162", Narrow("bfloat162"), 4, 4),
        ("__nv_bfloat16_raw", Packed, 2, 2),
        ("__nv_bfloat162_raw", Packed, 4, 4),
    ]),
    (Some("cuda_fp8.h"), &[
        ("__nv_fp8_e4m3", Narrow("F8E4M3"), 1, 1),
        ("__nv_fp8_e5m2", Narrow("F8E5M2"), 1, 1),
        ("__nv_fp8_e8m0", Packed, 1, 1),
        ("__nv_fp8x2_e4m3", Packed, 2, 2),
        ("__nv_fp8x2_e5m2", Packed, 2, 2),
        ("__nv_fp8x4_e4m3", Packed, 4, 4),
        ("__nv_fp8x4_e5m2", Packed, 4, 4),
        ("__nv_fp8x2_e8m0", Packed, 2, 2),
        ("__nv_fp8x4_e8m0", Packed, 4, 4),
    ]),
    (Some("cuda_fp6.h"), &[
        ("__nv_fp6_e2m3", Packed, 1, 1), ("__nv_fp6x2_e2m3", Packed, 2, 2), ("__nv_fp6x4_e2m3", Packed, 4, 4),
        ("__nv_fp6_e3m2", Packed, 1, 1), ("__nv_fp6x2_e3m2", Packed, 2, 2), ("__nv_fp6x4_e3m2", Packed, 4, 4),
    ]),
    (Some("cuda_fp4.h"), &[
        ("__nv_fp4_e2m1", Packed, 1, 1), ("__nv_fp4x2_e2m1", Packed, 1, 1), ("__nv_fp4x4_e2m1", Packed, 2, 2),
    ]),
    (Some("cuda/std/complex"), &[
        ("cuda::std::complex<float>", Complex("float2"), 8, 8),
        ("cuda::std::complex<double>", Complex("double2"), 16, 16),
    ]),
    (Some("thrust/complex.h"), &[
        ("thrust::complex<float>", Complex("float2"), 8, 8),
        ("thrust::complex<double>", Complex("double2"), 16, 16),
    ]),
    (Some("cuda.h"), &[("CUtensorMap CUtensorMap_st", TensorMap, 128, 128)]),
    (Some("curand_kernel.h"), &[
        ("curandStateXORWOW curandState", Opaque, 48, 8),
        ("curandStatePhilox4_32_10", Opaque, 64, 16),
        ("curandStateMRG32k3a", Opaque, 48, 8),
        ("curandStateSobol32", Opaque, 140, 4),
        ("curandStateScrambledSobol32", Opaque, 140, 4),
        ("curandStateSobol64", Opaque, 536, 8),
        ("curandStateScrambledSobol64", Opaque, 536, 8),
        ("curandStateMtgp32", Opaque, 4112, 8),
    ]),
];

/// The vectors that `cuComplex.h` gives other names.
const COMPLEX: [(&str, &str); 2] = [
    ("float2", "cuComplex cuFloatComplex cufftComplex"),
    ("double2", "cuDoubleComplex cufftDoubleComplex"),
];

macro_rules! vectors {
    ($($of:literal $size:expr;)*) => {
        [$(([concat!($of, 1), concat!($of, 2), concat!($of, 3), concat!($of, 4)], $size)),*]
    };
}

/// The four vectors of each element type, and the size of an element.
fn vectors() -> [([&'static str; 4], u64); 12] {
    let long = Abi::target().long_size();
    vectors! {
        "char" 1; "uchar" 1; "short" 2; "ushort" 2; "int" 4; "uint" 4; "longlong" 8; "ulonglong" 8;
        "long" long; "ulong" long; "float" 4; "double" 8;
    }
}

/// These are laid out as `long4` is, whatever the size of `long`.
const LIKE_LONG4: [&str; 2] = ["long4_16a", "ulong4_16a"];

impl LibraryType {
    /// The type that has this name or alias in C++.
    pub fn named(name: &str) -> Option<LibraryType> {
        let state = name
            .strip_suffix("_t")
            .filter(|it| it.starts_with("curand"));
        let name = complex(name).or(state).unwrap_or(name);
        vector(name).or_else(|| find(|row| listed(row.0, name)))
    }

    /// Whether a pointer to it takes a buffer of any element. That is so for the types that 0.1.0
    /// did not know, since programs have passed their own.
    pub fn has_untyped_pointer(&self) -> bool {
        let endings = [
            "_16a", "_32a", "x2_e8m0", "x4_e8m0", "x4_e2m1", "e2m3", "e3m2", ">",
        ];
        endings.iter().any(|it| self.name.ends_with(it))
    }

    /// The narrow type that has this name in Rust.
    pub fn narrow(rust: &str) -> Option<LibraryType> {
        find(|row| matches!(row.1, Narrow(name) if name == rust))
    }
}

/// Whether a macro of this name changes what the headers of these types declare.
pub fn configures_headers(name: &str) -> bool {
    has_prefix("CUDA_NO_ __CUDA_NO_ __CUDA_FP __CUDA_BF16_", name)
}

/// Whether it is the header of one of these types.
pub fn is_header(header: &str) -> bool {
    TYPES.iter().any(|it| it.0 == Some(header))
}

/// The header that declares the type or the alias `name`.
pub fn header_of(name: &str) -> Option<&'static str> {
    LibraryType::named(name)?
        .header
        .or(complex(name).and(Some("cuComplex.h")))
}

fn complex(name: &str) -> Option<&'static str> {
    Some(COMPLEX.iter().find(|it| listed(it.1, name))?.0)
}

fn find(is_wanted: impl Fn(&Row) -> bool) -> Option<LibraryType> {
    TYPES.iter().find_map(|&(header, rows)| {
        let &(names, kind, size, align) = rows.iter().find(|row| is_wanted(row))?;
        let name = names.split(' ').next()?;
        Some(LibraryType {
            name,
            kind,
            size,
            align,
            header,
        })
    })
}

fn vector(name: &str) -> Option<LibraryType> {
    if let Some(name) = LIKE_LONG4.into_iter().find(|it| *it == name) {
        return vector("long4").map(|it| LibraryType { name, ..it });
    }
    let lanes = name.chars().last()?.to_digit(5)? as usize;
    let index = lanes.checked_sub(1)?;
    let (names, element) = vectors().into_iter().find(|it| it.0[index] == name)?;
    let size = element * lanes as u64;
    Some(LibraryType {
        name: names[index],
        kind: Vector,
        size,
        align: if lanes == 3 { element } else { size.min(16) },
        header: None,
    })
}
