//! The types and integer constants of CUDA's and the standard headers.

use std::sync::OnceLock;

use cuda_inline_model::macros::{Macro, library};
use cuda_inline_model::{Abi, Dialect, integers};

use crate::value::Value;
use crate::{LibraryType, Scalar, Type};

/// The type that a header declares under this name, in the global namespace or in `std`.
pub fn named(name: &str) -> Option<Type> {
    scalar(name)
        .map(Type::Scalar)
        .or_else(|| LibraryType::named(name).map(Type::Library))
}

fn scalar(name: &str) -> Option<Scalar> {
    use Scalar::*;
    Some(match name {
        "size_t" => Size,
        "ptrdiff_t" | "ssize_t" => PtrDiff,
        "__nv_fp8_storage_t" => UnsignedChar,
        "ushort" | "__nv_fp8x2_storage_t" => UnsignedShort,
        "uint" | "cuuint32_t" | "__nv_fp8x4_storage_t" => UnsignedInt,
        "u_char" | "u_int8_t" => UnsignedChar,
        "u_short" | "u_int16_t" => UnsignedShort,
        "u_int" | "u_int32_t" => UnsignedInt,
        "u_int64_t" | "cuuint64_t" => UnsignedInt64,
        "CUdeviceptr" | "cudaGraphConditionalHandle" => UnsignedLongLong,
        "cufftReal" => Float,
        "cufftDoubleReal" => Double,
        "clock_t" => Long,
        "ulong" | "u_long" => UnsignedLong,
        "__int128_t" => Int128,
        "__uint128_t" => UnsignedInt128,
        _ => return sized_integer(name),
    })
}

fn sized_integer(name: &str) -> Option<Scalar> {
    use Scalar::*;
    let pair = match integers::named(name, Abi::target())?.bits {
        8 => [SignedChar, UnsignedChar],
        16 => [Short, UnsignedShort],
        32 => [Int, UnsignedInt],
        _ => [Int64, UnsignedInt64],
    };
    Some(pair[usize::from(name.starts_with('u'))])
}

/// The value of a standard header's macro, if that is an integer.
pub fn limit(name: &str) -> Option<Value> {
    static UNASKED: [OnceLock<Vec<Macro>>; Abi::PLATFORMS] =
        [const { OnceLock::new() }; Abi::PLATFORMS];
    let unasked = || {
        let all = UNASKED[Abi::target().platform()].get_or_init(|| Dialect::default().predefined());
        all.iter().find(|it| it.name() == name)
    };
    let definition = library::find(name).map(|(_, it)| it).or_else(unasked)?;
    // Each is `n`, `(-n)` or `(-n - 1)`.
    let value = definition.text[name.len()..].trim_matches([' ', '(', ')']);
    let Some(negative) = value.strip_prefix('-') else {
        return Value::of_number(value).ok();
    };
    let literal = negative.strip_suffix(" - 1");
    let Value { number, ty } = Value::of_number(literal.unwrap_or(negative)).ok()?;
    Some(Value::new(-number - i128::from(literal.is_some()), ty))
}
