//! A marker for each kind of kernel parameter, and what each accepts.
//!
//! Each kind has a trait of its own, so that its error can state its own rule. Their impls are
//! `do_not_recommend`, or rustc would explain an inner bound instead.

#![allow(missing_docs)]

use std::ffi::c_void;
use std::marker::PhantomData;

use super::{Argument, Held, Holding, Lowered, Passed};
use crate::{Buffer, BufferMut, Null, Ptr, ReadOnly, TensorMap};

/// `T`, by value.
pub struct Value<T>(PhantomData<T>);
/// `const T*`.
pub struct Const<T, Match = Exactly>(PhantomData<(T, Match)>);
/// `T*`.
pub struct Mut<T, Match = Exactly>(PhantomData<(T, Match)>);
/// A `#[kernel]`'s `&[T]`.
pub struct Slice<T>(PhantomData<T>);
/// A `#[kernel]`'s `&mut [T]`.
pub struct SliceMut<T>(PhantomData<T>);
/// A `#[kernel]`'s `Option` of the slice that `S` marks.
pub struct Optional<S>(PhantomData<S>);
/// `CUtensorMap`.
pub struct Tensor;
/// A class that only the C++ compiler can lay out, by value.
pub struct Unseen;

/// The elements must be of the pointer's type.
pub struct Exactly;
/// The elements may be of any type, as for `void*`.
pub struct Anything;

/// Whether a pointer to `T` takes elements of type `U`. With the rule as `Self`, rustc infers `U`.
pub trait Admits<T, U> {}
impl<T> Admits<T, T> for Exactly {}
impl<U> Admits<c_void, U> for Anything {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a pointer to const `{T}`",
    label = "expected `&` a device buffer of `{T}`",
    note = "host memory must be copied first, with `stream.clone_htod(…)`",
    note = "`Null`, an `Option` and a `Ptr` are accepted too"
)]
pub trait ConstPointer<T, Match> {
    fn pointer(&mut self) -> Lowered<'_>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a pointer to mutable `{T}`",
    label = "expected `&mut` a device buffer of `{T}`",
    note = "if the kernel only reads it, declare it `const`, or pass `ReadOnly(&buffer)`",
    note = "host memory must be copied first, with `stream.clone_htod(…)`"
)]
pub trait MutPointer<T, Match> {
    fn pointer(&mut self) -> Lowered<'_>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a device slice of `{T}`",
    label = "expected `&` a device buffer of `{T}`",
    note = "host memory must be copied first, with `stream.clone_htod(…)`"
)]
pub trait DeviceSlice<T, Match> {
    fn pointer(&mut self) -> Lowered<'_>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a mutable device slice of `{T}`",
    label = "expected `&mut` a device buffer of `{T}`",
    note = "host memory must be copied first, with `stream.clone_htod(…)`"
)]
pub trait DeviceSliceMut<T, Match> {
    fn pointer(&mut self) -> Lowered<'_>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a `CUtensorMap`",
    label = "expected `&` a `TensorMap`, or `&mut` one that the kernel stores through"
)]
pub trait TensorArgument {
    fn tensor(&mut self) -> Lowered<'_>;
}

/// Says that a trait accepts these holders of a buffer `B`.
macro_rules! accept_buffers {
    ($($accepts:ident: $holder:ty, $buffer:ident, |$it:ident| $lowered:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, Match: Admits<T, B::Element>, B: $buffer> $accepts<T, Match> for $holder {
            #[inline]
            fn pointer(&mut self) -> Lowered<'_> {
                let $it = self;
                $lowered
            }
        }
    )+};
}

accept_buffers! {
    ConstPointer: &B, Buffer, |it| Lowered::read(*it);
    ConstPointer: &mut B, Buffer, |it| Lowered::read(*it);
    ConstPointer: ReadOnly<&B>, Buffer, |it| Lowered::read(it.0);
    MutPointer: &mut B, BufferMut, |it| Lowered::write(*it);
    MutPointer: ReadOnly<&B>, Buffer, |it| Lowered::read(it.0);
    DeviceSlice: &B, Buffer, |it| Lowered::read(*it).passing(Passed::Slice);
    DeviceSlice: &mut B, Buffer, |it| Lowered::read(*it).passing(Passed::Slice);
    DeviceSliceMut: &mut B, BufferMut, |it| Lowered::write(*it).passing(Passed::Slice);
}

/// A pointer that is not a [`Holding`], since an argument has room for one set of buffers.
pub trait Bare {}
impl Bare for Null {}
impl<T> Bare for Ptr<T> {}
impl<B> Bare for &B {}
impl<B> Bare for &mut B {}
impl<B> Bare for ReadOnly<B> {}
impl<A: Bare> Bare for Option<A> {}

/// Says that `$marker` takes what `$accepts` does, and what any pointer does.
macro_rules! pointer_parameter {
    ($marker:ident, $accepts:ident) => {
        impl<T, Match, A: $accepts<T, Match>> Argument<$marker<T, Match>> for A {
            #[inline]
            fn lower(&mut self) -> Lowered<'_> {
                self.pointer()
            }
        }

        // With no impl of this trait to suggest, rustc would list those for every tuple.
        impl<T, Match> $accepts<T, Match> for Null {
            fn pointer(&mut self) -> Lowered<'_> {
                Lowered::address(0)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, Match: Admits<T, U>, U> $accepts<T, Match> for Ptr<U> {
            fn pointer(&mut self) -> Lowered<'_> {
                Lowered::address(self.address())
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, Match, A: $accepts<T, Match>> $accepts<T, Match> for Option<A> {
            fn pointer(&mut self) -> Lowered<'_> {
                self.as_mut().map_or(Lowered::address(0), A::pointer)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, Match, A: $accepts<T, Match> + Bare, H: Held> $accepts<T, Match> for Holding<A, H> {
            fn pointer(&mut self) -> Lowered<'_> {
                self.0.pointer().holding(&mut self.1)
            }
        }
    };
}

pointer_parameter!(Const, ConstPointer);
pointer_parameter!(Mut, MutPointer);

impl<T> Argument<Value<T>> for T {
    #[inline]
    fn lower(&mut self) -> Lowered<'_> {
        Lowered::value(self)
    }
}

impl<T, H: Held> Argument<Value<T>> for Holding<T, H> {
    #[inline]
    fn lower(&mut self) -> Lowered<'_> {
        Lowered::value(&self.0).holding(&mut self.1)
    }
}

impl<T, A: DeviceSlice<T, Exactly>> Argument<Slice<T>> for A {
    fn lower(&mut self) -> Lowered<'_> {
        self.pointer()
    }
}

impl<T, A: DeviceSliceMut<T, Exactly>> Argument<SliceMut<T>> for A {
    fn lower(&mut self) -> Lowered<'_> {
        self.pointer()
    }
}

/// An `Option`, or what stands for one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for an optional slice",
    label = "expected `Some` of a reference, or `Null`"
)]
pub trait Maybe {
    /// What is passed if there is anything.
    type Present;
    fn present(&mut self) -> Option<&mut Self::Present>;
}

/// What [`Null`] would hold, which suits any slice.
pub enum Nothing {}

impl Maybe for Null {
    type Present = Nothing;

    fn present(&mut self) -> Option<&mut Nothing> {
        None
    }
}

impl<A> Maybe for Option<A> {
    type Present = A;

    fn present(&mut self) -> Option<&mut A> {
        self.as_mut()
    }
}

impl<T, Match> DeviceSlice<T, Match> for Nothing {
    fn pointer(&mut self) -> Lowered<'_> {
        match *self {}
    }
}

impl<T, Match> DeviceSliceMut<T, Match> for Nothing {
    fn pointer(&mut self) -> Lowered<'_> {
        match *self {}
    }
}

impl<S, A: Maybe<Present: Argument<S>>> Argument<Optional<S>> for A {
    fn lower(&mut self) -> Lowered<'_> {
        let absent = || Lowered::address(0).passing(Passed::NoSlice);
        self.present().map_or_else(absent, Argument::lower)
    }
}

impl<A: TensorArgument> Argument<Tensor> for A {
    fn lower(&mut self) -> Lowered<'_> {
        self.tensor()
    }
}

#[diagnostic::do_not_recommend]
impl<B: Buffer> TensorArgument for &TensorMap<B> {
    fn tensor(&mut self) -> Lowered<'_> {
        self.lower_read()
    }
}

#[diagnostic::do_not_recommend]
impl<B: BufferMut> TensorArgument for &mut TensorMap<B> {
    fn tensor(&mut self) -> Lowered<'_> {
        self.lower_write()
    }
}
