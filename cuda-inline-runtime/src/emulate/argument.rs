//! What `emulate` accepts for each kind of parameter: host slices in place of buffers.

#![allow(missing_docs)]

use super::bytes;
use crate::argument::parameter::{
    Admits, Const, Exactly, Maybe, Mut, Nothing, Optional, Slice, SliceMut, Unseen, Value,
};
use crate::argument::{Extent, OptionalExtent, impl_for_tuples};
use crate::types::ByValue;
use crate::{Bytes, DeviceType, Null, ReadOnly, Result};

/// One argument without its type.
pub struct HostLowered<'a> {
    pub(super) memory: HostMemory<'a>,
    /// Whether the length is passed too.
    pub(super) is_slice: bool,
}

pub(super) enum HostMemory<'a> {
    Value(&'a dyn Stored),
    Read(&'a dyn Elements),
    Write(&'a mut dyn Elements),
    Null,
}

impl HostLowered<'_> {
    fn new(memory: HostMemory<'_>) -> HostLowered<'_> {
        let is_slice = false;
        HostLowered { memory, is_slice }
    }

    pub(super) fn elements(&self) -> Option<&dyn Elements> {
        match &self.memory {
            HostMemory::Read(elements) => Some(*elements),
            HostMemory::Write(elements) => Some(*elements),
            HostMemory::Value(_) | HostMemory::Null => None,
        }
    }

    /// The length of its slice, or 0.
    pub fn extent(&self) -> Extent {
        Extent(self.elements().map_or(0, Elements::count))
    }

    /// The length of its slice, if it has one.
    pub fn optional_extent(&self) -> OptionalExtent {
        OptionalExtent(self.elements().map(Elements::count))
    }
}

/// A value of any type.
pub(super) trait Stored {
    fn bytes(&self) -> Result<Vec<u8>>;
}

impl<T: ByValue> Stored for T {
    fn bytes(&self) -> Result<Vec<u8>> {
        bytes::store(std::slice::from_ref(self))
    }
}

/// Host memory: a slice, an array or a `Vec`, also through references.
pub trait Host {
    type Element: DeviceType;
    fn elements(&self) -> &[Self::Element];
    /// `None` behind a shared reference.
    fn elements_mut(&mut self) -> Option<&mut [Self::Element]>;
}

/// Host memory whose `elements_mut` is `Some`.
pub trait HostMut: Host {}

macro_rules! hosts {
    ($([$($generics:tt)*] $host:ty),+) => {$(
        impl<T: DeviceType, $($generics)*> HostMut for $host {}
        impl<T: DeviceType, $($generics)*> Host for $host {
            type Element = T;

            fn elements(&self) -> &[T] {
                self
            }

            fn elements_mut(&mut self) -> Option<&mut [T]> {
                Some(self)
            }
        }
    )+};
}

hosts!([] [T], [] Vec<T>, [] Box<[T]>, [const N: usize] [T; N]);

impl<H: Host + ?Sized> Host for &H {
    type Element = H::Element;

    fn elements(&self) -> &[H::Element] {
        H::elements(self)
    }

    fn elements_mut(&mut self) -> Option<&mut [H::Element]> {
        None
    }
}

impl<H: HostMut + ?Sized> HostMut for &mut H {}
impl<H: Host + ?Sized> Host for &mut H {
    type Element = H::Element;

    fn elements(&self) -> &[H::Element] {
        H::elements(self)
    }

    fn elements_mut(&mut self) -> Option<&mut [H::Element]> {
        H::elements_mut(self)
    }
}

/// [`Host`] memory of any element type.
pub(super) trait Elements {
    fn count(&self) -> usize;
    fn store(&self) -> Result<Vec<u8>>;
    fn load(&mut self, bytes: &mut [u8]) -> Result<()>;
}

impl<H: Host> Elements for H {
    fn count(&self) -> usize {
        self.elements().len()
    }

    fn store(&self) -> Result<Vec<u8>> {
        bytes::store(self.elements())
    }

    fn load(&mut self, bytes: &mut [u8]) -> Result<()> {
        self.elements_mut()
            .map_or(Ok(()), |elements| bytes::load(bytes, elements))
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be emulated as read-only memory of `{T}`",
    label = "expected `&[{T}]`, or `&` an array or a `Vec` of `{T}`"
)]
pub trait HostSlice<T, Match> {
    fn slice(&mut self) -> HostLowered<'_>;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be emulated as writable memory of `{T}`",
    label = "expected `&mut [{T}]`, or `&mut` an array or a `Vec` of `{T}`"
)]
pub trait HostSliceMut<T, Match> {
    fn slice(&mut self) -> HostLowered<'_>;
}

/// Says that a trait accepts these holders of host memory `H`.
macro_rules! accept_hosts {
    ($($accepts:ident: $holder:ty, $host:ident, |$it:ident| $memory:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, Match: Admits<T, H::Element>, H: $host + ?Sized> $accepts<T, Match> for $holder {
            fn slice(&mut self) -> HostLowered<'_> {
                let $it = self;
                HostLowered::new($memory)
            }
        }
    )+};
}

accept_hosts! {
    HostSlice: &H, Host, |it| HostMemory::Read(it);
    HostSlice: &mut H, Host, |it| HostMemory::Read(it);
    HostSlice: ReadOnly<&H>, Host, |it| HostMemory::Read(&it.0);
    HostSliceMut: &mut H, HostMut, |it| HostMemory::Write(it);
    HostSliceMut: ReadOnly<&H>, Host, |it| HostMemory::Read(&it.0);
}

/// What only a pointer can be, a slice cannot, under `emulate` as under `launch`.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot be passed for a slice; pass a reference")]
pub trait Reference {}
impl<T: ?Sized> Reference for &T {}
impl<T: ?Sized> Reference for &mut T {}
impl Reference for Nothing {}

pub trait HostArgument<P> {
    fn lower(&mut self) -> HostLowered<'_>;
}

pub trait HostArgs<P, const N: usize> {
    fn lower(&mut self) -> [HostLowered<'_>; N];
}

impl_for_tuples!(HostArgs, HostArgument, HostLowered);

macro_rules! host_parameters {
    ($pointer:ident, $slice:ident, $accepts:ident) => {
        impl<T, Match, A: $accepts<T, Match>> HostArgument<$pointer<T, Match>> for A {
            fn lower(&mut self) -> HostLowered<'_> {
                self.slice()
            }
        }

        impl<T, A: $accepts<T, Exactly> + Reference> HostArgument<$slice<T>> for A {
            fn lower(&mut self) -> HostLowered<'_> {
                HostLowered {
                    is_slice: true,
                    ..self.slice()
                }
            }
        }

        // With no impl of this trait to suggest, rustc would list those for every tuple.
        impl<T, Match> $accepts<T, Match> for Null {
            fn slice(&mut self) -> HostLowered<'_> {
                HostLowered::new(HostMemory::Null)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, Match> $accepts<T, Match> for Nothing {
            fn slice(&mut self) -> HostLowered<'_> {
                match *self {}
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, Match, A: $accepts<T, Match>> $accepts<T, Match> for Option<A> {
            fn slice(&mut self) -> HostLowered<'_> {
                self.as_mut()
                    .map_or(HostLowered::new(HostMemory::Null), A::slice)
            }
        }
    };
}

host_parameters!(Const, Slice, HostSlice);
host_parameters!(Mut, SliceMut, HostSliceMut);

impl<S, A: Maybe<Present: HostArgument<S>>> HostArgument<Optional<S>> for A {
    fn lower(&mut self) -> HostLowered<'_> {
        let absent = || HostLowered {
            memory: HostMemory::Null,
            is_slice: true,
        };
        self.present().map_or_else(absent, HostArgument::lower)
    }
}

impl<T: ByValue> HostArgument<Value<T>> for T {
    fn lower(&mut self) -> HostLowered<'_> {
        HostLowered::new(HostMemory::Value(self))
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be emulated as a parameter whose type only the C++ compiler knows",
    label = "expected `Bytes` of a `DeviceType`, or `()` if the parameter holds no data"
)]
pub trait HostUnseen {
    fn bytes(&self) -> HostLowered<'_>;
}

impl HostUnseen for () {
    fn bytes(&self) -> HostLowered<'_> {
        HostLowered::new(HostMemory::Value(&[0_u8; 0]))
    }
}

impl<T: DeviceType> HostUnseen for Bytes<T> {
    fn bytes(&self) -> HostLowered<'_> {
        HostLowered::new(HostMemory::Value(&self.0))
    }
}

impl<A: HostUnseen> HostArgument<Unseen> for A {
    fn lower(&mut self) -> HostLowered<'_> {
        self.bytes()
    }
}
