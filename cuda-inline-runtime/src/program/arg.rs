//! An argument that carries its type, to be checked at launch.

use std::any::TypeId;
use std::fmt;

use cuda_inline_compiler::probe::Parameter;

use crate::argument::Lowered;
use crate::argument::parameter::Tensor;
use crate::error::invalid;
use crate::types::{Shape, TypeInfo};
use crate::{Buffer, BufferMut, DeviceType, Null, ReadOnly, Result, TensorMap};

/// One argument of a [`ProgramKernel`](crate::ProgramKernel).
pub struct Arg<'a> {
    pub(super) lowered: Lowered<'a>,
    pub(super) ty: Type,
}

#[derive(Clone, Copy)]
pub(super) struct Type {
    /// Tells types apart without describing them.
    pub id: TypeId,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Value(fn() -> TypeInfo),
    Pointer {
        element: fn() -> TypeInfo,
        is_const: bool,
    },
    Null,
    Tensor,
}

impl<'a> Arg<'a> {
    /// A scalar, a struct or a [`Ptr`](crate::Ptr).
    pub fn value<T: DeviceType>(value: &'a T) -> Self {
        Arg {
            lowered: Lowered::value(value),
            ty: Type::new::<T>(Kind::Value(T::describe)),
        }
    }

    /// A buffer for a `const T*`.
    pub fn read<T: DeviceType>(buffer: &'a impl Buffer<Element = T>) -> Self {
        let kind = Kind::Pointer {
            element: T::describe,
            is_const: true,
        };
        Arg {
            lowered: Lowered::read(buffer),
            ty: Type::new::<&T>(kind),
        }
    }

    /// A buffer for a `T*`.
    pub fn write<T: DeviceType>(buffer: &'a mut impl BufferMut<Element = T>) -> Self {
        let kind = Kind::Pointer {
            element: T::describe,
            is_const: false,
        };
        Arg {
            lowered: Lowered::write(buffer),
            ty: Type::new::<&mut T>(kind),
        }
    }

    /// A buffer for a `T*` that the kernel only reads.
    pub fn read_only<T: DeviceType>(buffer: &'a impl Buffer<Element = T>) -> Self {
        let kind = Kind::Pointer {
            element: T::describe,
            is_const: false,
        };
        Arg {
            lowered: Lowered::read(buffer),
            ty: Type::new::<ReadOnly<T>>(kind),
        }
    }

    /// A tensor map that the kernel loads through.
    pub fn read_tensor(map: &'a TensorMap<impl Buffer>) -> Self {
        Arg {
            lowered: map.lower_read(),
            ty: Type::new::<Tensor>(Kind::Tensor),
        }
    }

    /// A tensor map that the kernel stores through.
    pub fn write_tensor(map: &'a mut TensorMap<impl BufferMut>) -> Self {
        Arg {
            lowered: map.lower_write(),
            ty: Type::new::<Tensor>(Kind::Tensor),
        }
    }

    /// A null pointer.
    pub fn null() -> Self {
        Arg {
            lowered: Lowered::address(0),
            ty: Type::null(),
        }
    }
}

impl fmt::Debug for Arg<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Arg")
            .field(&self.ty.spelling())
            .finish()
    }
}

impl Type {
    fn new<Key: 'static>(kind: Kind) -> Type {
        Type {
            id: TypeId::of::<Key>(),
            kind,
        }
    }

    pub fn null() -> Type {
        Type::new::<Null>(Kind::Null)
    }

    fn spelling(&self) -> String {
        let spelling = match self.kind {
            Kind::Value(ty) => ty().spelling,
            Kind::Pointer {
                element,
                is_const: true,
            } => element().spelling + " const*",
            Kind::Pointer {
                element,
                is_const: false,
            } => element().spelling + "*",
            Kind::Null => "nullptr".to_owned(),
            Kind::Tensor => "CUtensorMap".to_owned(),
        };
        spelling.trim_start_matches("::").to_owned()
    }

    pub fn check(&self, position: usize, parameter: &Parameter) -> Result<()> {
        let kind = match self.kind {
            Kind::Value(ty) => match ty().shape {
                Shape::Pointer(element) => Kind::Pointer {
                    element,
                    is_const: false,
                },
                _ => self.kind,
            },
            kind => kind,
        };
        let fits = match (kind, &parameter.pointee) {
            (Kind::Null, Some(_)) => true,
            (Kind::Tensor, None) => parameter.spelling == "CUtensorMap_st",
            (Kind::Value(ty), None) => {
                is_same(&ty(), &parameter.spelling, Some(parameter.size))
                    && ty().align as u64 == parameter.align
            }
            (Kind::Pointer { element, is_const }, Some(pointee)) => {
                (pointee.is_const || !is_const)
                    && (pointee.spelling == "void"
                        || is_same(&element(), &pointee.spelling, pointee.size))
            }
            _ => false,
        };
        if fits {
            return Ok(());
        }
        let (given, taken) = (self.spelling(), &parameter.spelling);
        let hint = if words(&given) == words(taken) {
            ", with another layout or without `const`"
        } else {
            ""
        };
        Err(invalid!(
            "argument {position} is `{given}`, but the kernel takes `{taken}`{hint}"
        ))
    }
}

fn is_same(rust: &TypeInfo, spelling: &str, size: Option<u64>) -> bool {
    words(&rust.spelling) == words(spelling) && size.is_none_or(|size| size == rust.size as u64)
}

/// A spelling without what Rust does not tell apart: qualifiers, the two 64-bit integers of each
/// sign, and the two signed `char`s. Sizes are compared separately.
fn words(spelling: &str) -> Vec<&str> {
    let pieces = spelling.split_inclusive('*').flat_map(|piece| {
        let words = piece.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'));
        words.chain(piece.ends_with('*').then_some("*"))
    });
    let mut words: Vec<_> = pieces
        .filter(|word| !["", "const", "volatile", "signed"].contains(word))
        .collect();
    words.dedup_by(|a, b| (*a, *b) == ("long", "long"));
    words
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn spellings_of_one_rust_type_are_equal() {
        assert_eq!(words("unsigned long long"), words("unsigned long"));
        assert_eq!(
            words("::ns::Pair<signed char, 4>"),
            words("ns::Pair<char, 4>")
        );
        assert_eq!(words("float const*"), words("float*"));
        assert_ne!(words("float*"), words("float**"));
        assert_ne!(words("unsigned int"), words("int"));
    }
}
