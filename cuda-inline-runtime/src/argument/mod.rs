//! From a tuple of typed arguments to what the driver takes.
//!
//! A generated `launch` asks that its tuple be [`Args`] for a tuple of [`parameter`] markers. Going
//! through an impl for the tuple, rather than bounding each element, is what makes rustc underline
//! the one wrong argument.

pub(crate) mod bytes;
mod holding;
pub mod parameter;
mod pointer;
mod tensor_map;

use std::marker::PhantomData;
use std::sync::Arc;

pub use bytes::Bytes;
use cudarc::driver::CudaStream;
pub(crate) use holding::Held;
pub use holding::Holding;
pub use pointer::{Null, Ptr, ReadOnly};
pub use tensor_map::{Swizzle, TensorElement, TensorMap, TensorMapBuilder};

use crate::buffer::{Buffer, BufferMut, Memory};

/// One argument without its type.
pub struct Lowered<'a> {
    pub(crate) memory: Option<Memory<'a>>,
    pub(crate) passed: Passed<'a>,
    /// The buffers of a [`Holding`].
    pub(crate) held: Option<&'a mut dyn Held>,
}

/// What the kernel receives.
#[derive(Clone, Copy)]
pub(crate) enum Passed<'a> {
    /// The bytes of a value.
    Bytes(*const (), Size<'a>),
    /// This address.
    Address(u64),
    /// The buffer's address.
    Buffer,
    /// The buffer's address and its length, as two parameters.
    Slice,
    /// In place of those, null and [`ABSENT_LEN`].
    NoSlice,
}

/// The length of an optional slice that is absent. An empty one may have a null address too.
pub(crate) const ABSENT_LEN: u64 = u64::MAX;

/// How many bytes a borrowed value takes.
#[derive(Clone, Copy)]
pub(crate) struct Size<'a>(usize, PhantomData<&'a ()>);

impl<'a> Lowered<'a> {
    #[inline]
    fn new(memory: Option<Memory<'a>>, passed: Passed<'a>) -> Self {
        let held = None;
        Lowered {
            memory,
            passed,
            held,
        }
    }

    pub(crate) fn value<T>(value: &'a T) -> Self {
        Lowered::bytes((&raw const *value).cast(), size_of::<T>())
    }

    #[inline]
    fn bytes(start: *const (), size: usize) -> Self {
        Lowered::new(None, Passed::Bytes(start, Size(size, PhantomData)))
    }

    #[inline]
    pub(crate) fn address(address: u64) -> Self {
        Lowered::new(None, Passed::Address(address))
    }

    pub(crate) fn read(buffer: &'a impl Buffer) -> Self {
        Lowered::new(Some(Memory::Read(buffer)), Passed::Buffer)
    }

    pub(crate) fn write(buffer: &'a mut impl BufferMut) -> Self {
        Lowered::new(Some(Memory::Write(buffer)), Passed::Buffer)
    }

    pub(crate) fn passing(self, passed: Passed<'a>) -> Self {
        Lowered { passed, ..self }
    }

    /// Shows the stream of each of its buffers, and whether that buffer is written.
    #[inline(always)]
    pub(crate) fn show_streams<'s>(&'s self, mut see: impl FnMut(&'s Arc<CudaStream>, bool)) {
        if let Some(memory) = &self.memory {
            see(memory.buffer().stream(), memory.is_written());
        }
        if let Some(held) = &self.held {
            held.show(&mut |buffer, is_written| see(buffer.stream(), is_written));
        }
    }

    #[inline]
    pub(crate) fn reborrow(&mut self) -> Lowered<'_> {
        let memory = self.memory.as_mut().map(|memory| match memory {
            Memory::Read(buffer) => Memory::Read(*buffer),
            Memory::Write(buffer) => Memory::Write(*buffer),
        });
        let held = self.held.as_mut().map(|held| &mut **held as _);
        Lowered {
            held,
            ..Lowered::new(memory, self.passed)
        }
    }

    /// The length of its buffer, or 0.
    #[inline]
    pub fn extent(&self) -> Extent {
        Extent(self.memory.as_ref().map_or(0, |it| it.buffer().len()))
    }

    /// The length of its buffer, if it has one.
    pub fn optional_extent(&self) -> OptionalExtent {
        OptionalExtent(self.memory.as_ref().map(|it| it.buffer().len()))
    }
}

/// What a safe call's condition sees of a slice.
#[derive(Clone, Copy)]
pub struct Extent(pub(crate) usize);

#[allow(missing_docs)]
impl Extent {
    pub fn len(&self) -> usize {
        self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0 == 0
    }
}

/// What a condition sees of an optional slice. One that is absent has no elements.
#[derive(Clone, Copy)]
pub struct OptionalExtent(pub(crate) Option<usize>);

#[allow(missing_docs)]
impl OptionalExtent {
    pub fn is_some(&self) -> bool {
        self.0.is_some()
    }

    pub fn is_none(&self) -> bool {
        self.0.is_none()
    }

    pub fn len(&self) -> usize {
        self.0.unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// What can be passed for the parameter that `P` marks.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not of this parameter's type",
    note = "a struct with pointers is passed as itself, or as `Holding(value, buffers)`"
)]
pub trait Argument<P> {
    /// Forgets the type.
    fn lower(&mut self) -> Lowered<'_>;
}

/// A tuple of `N` arguments for the parameters that `P` marks.
pub trait Args<P, const N: usize> {
    /// Forgets the types.
    fn lower(&mut self) -> [Lowered<'_>; N];
}

/// Implements `$args` for tuples of up to 32 `$argument`s. A longer kernel brings its own impl.
macro_rules! impl_for_tuples {
    ($args:ident, $argument:ident, $lowered:ident) => {
        impl_for_tuples!(@grow $args $argument $lowered []
            A0 P0 0 A1 P1 1 A2 P2 2 A3 P3 3 A4 P4 4 A5 P5 5 A6 P6 6 A7 P7 7
            A8 P8 8 A9 P9 9 A10 P10 10 A11 P11 11 A12 P12 12 A13 P13 13 A14 P14 14 A15 P15 15
            A16 P16 16 A17 P17 17 A18 P18 18 A19 P19 19 A20 P20 20 A21 P21 21 A22 P22 22
            A23 P23 23 A24 P24 24 A25 P25 25 A26 P26 26 A27 P27 27 A28 P28 28 A29 P29 29
            A30 P30 30 A31 P31 31 A32 P32 32
        );
    };
    (@grow $args:ident $argument:ident $lowered:ident [$($done:tt)*]) => {};
    (@grow $args:ident $argument:ident $lowered:ident [$($a:ident $p:ident $index:tt)*]
        $next_a:ident $next_p:ident $count:tt $($rest:tt)*
    ) => {
        impl<$($a: $argument<$p>, $p),*> $args<($($p,)*), $count> for ($($a,)*) {
            #[inline]
            fn lower(&mut self) -> [$lowered<'_>; $count] {
                [$(self.$index.lower()),*]
            }
        }
        impl_for_tuples!(@grow $args $argument $lowered
            [$($a $p $index)* $next_a $next_p $count] $($rest)*
        );
    };
}
#[cfg(feature = "emulator")]
pub(crate) use impl_for_tuples;

impl_for_tuples!(Args, Argument, Lowered);
