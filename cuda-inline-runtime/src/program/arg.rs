//! An argument that carries its type, to be checked at launch.

use std::any::TypeId;
use std::fmt;

use cuda_inline_compiler::probe::Parameter;
use cuda_inline_model::shared;

use crate::argument::Lowered;
use crate::argument::parameter::Tensor;
use crate::base::Cause;
use crate::types::{Contents, TypeInfo};
use crate::{Buffer, BufferMut, DeviceType, Null, ReadOnly, Result, TensorMap};

/// One argument of a [`ProgramKernel`](crate::ProgramKernel).
///
/// ```no_run
/// # use cuda_inline::{Arg, Grid, Program};
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let mut y = stream.alloc_zeros::<f32>(1)?;
/// let set = Program::new("__global__ void set(float a, float* y) { *y = a; }").kernel("set")?;
/// // SAFETY: `y` has an element.
/// unsafe { set.launch(Grid::new(1, 1), [Arg::value(&2.0f32), Arg::write(&mut y)]) }?;
/// # cuda_inline::Result::<()>::Ok(())
/// ```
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
    ConstPointer(fn() -> TypeInfo),
    Pointer(fn() -> TypeInfo),
    Null,
    Tensor,
}

impl<'a> Arg<'a> {
    fn new<Key: 'static>(lowered: Lowered<'a>, kind: Kind) -> Self {
        let id = TypeId::of::<Key>();
        let ty = Type { id, kind };
        Arg { lowered, ty }
    }

    /// A scalar, a struct or a [`Ptr`](crate::Ptr).
    pub fn value<T: DeviceType>(value: &'a T) -> Self {
        Arg::new::<T>(Lowered::value(value), Kind::Value(T::describe))
    }

    /// A buffer for a `const T*`.
    pub fn read<T: DeviceType>(buffer: &'a impl Buffer<Element = T>) -> Self {
        Arg::new::<&T>(Lowered::read(buffer), Kind::ConstPointer(T::describe))
    }

    /// A buffer for a `T*`.
    pub fn write<T: DeviceType>(buffer: &'a mut impl BufferMut<Element = T>) -> Self {
        Arg::new::<&mut T>(Lowered::write(buffer), Kind::Pointer(T::describe))
    }

    /// A buffer for a `T*` that the kernel only reads.
    pub fn read_only<T: DeviceType>(buffer: &'a impl Buffer<Element = T>) -> Self {
        Arg::new::<ReadOnly<T>>(Lowered::read(buffer), Kind::Pointer(T::describe))
    }

    /// A tensor map that the kernel loads through.
    pub fn read_tensor(map: &'a TensorMap<impl Buffer>) -> Self {
        Arg::new::<Tensor>(map.lower_read(), Kind::Tensor)
    }

    /// A tensor map that the kernel stores through.
    pub fn write_tensor(map: &'a mut TensorMap<impl BufferMut>) -> Self {
        Arg::new::<Tensor>(map.lower_write(), Kind::Tensor)
    }

    /// A null pointer.
    pub fn null() -> Self {
        Arg::new::<Null>(Lowered::address(0), Kind::Null)
    }
}

impl fmt::Debug for Arg<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelling = self.ty.spelling();
        formatter.debug_tuple("Arg").field(&spelling).finish()
    }
}

impl Type {
    fn spelling(&self) -> String {
        let spelling = match self.kind {
            Kind::Value(ty) => ty().spelling,
            Kind::ConstPointer(element) => element().spelling + " const*",
            Kind::Pointer(element) => element().spelling + "*",
            Kind::Null => "nullptr".to_owned(),
            Kind::Tensor => "CUtensorMap".to_owned(),
        };
        let spelling = shared::unqualified(&spelling);
        spelling.trim_start_matches("::").to_owned()
    }

    pub fn check(&self, position: usize, parameter: &Parameter) -> Result<()> {
        if self.kind.fits(parameter) {
            return Ok(());
        }
        let given = &self.spelling();
        let taken = &parameter.spelling;
        Err(Cause::ArgumentType(position, given, taken, words(given) == words(taken)).into())
    }
}

impl Kind {
    fn fits(self, parameter: &Parameter) -> bool {
        match (self, &parameter.pointee) {
            (Kind::Null, Some(_)) => true,
            (Kind::Tensor, None) => parameter.spelling == "CUtensorMap_st",
            (Kind::Value(ty), pointee) => match ty().contents {
                Contents::Pointer(element) => Kind::Pointer(element).fits(parameter),
                _ => {
                    pointee.is_none()
                        && is_same(&ty(), &parameter.spelling, Some(parameter.size))
                        && ty().align as u64 == parameter.align
                }
            },
            (Kind::ConstPointer(_), Some(pointee)) if !pointee.is_const => false,
            (Kind::ConstPointer(element) | Kind::Pointer(element), Some(pointee)) => {
                pointee.spelling == "void" || is_same(&element(), &pointee.spelling, pointee.size)
            }
            _ => false,
        }
    }
}

fn is_same(rust: &TypeInfo, spelling: &str, size: Option<u64>) -> bool {
    words(&shared::unqualified(&rust.spelling)) == words(spelling)
        && size.is_none_or(|size| size == rust.size as u64)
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
