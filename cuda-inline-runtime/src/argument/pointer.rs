//! What can be passed for a pointer besides a buffer.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::result::stream::StreamKind;
use cudarc::driver::{DeviceRepr, ValidAsZeroBits};

use crate::base::driver::PrivateStream;
use crate::buffer::{Buffer, unrecorded_event};
use crate::capture;
use crate::order::pause::Epoch;
use crate::types::{Contents, DeviceType, Outline, TypeInfo};

/// A null pointer. A bare `None` cannot be used, since Rust could not infer its type.
///
/// ```no_run
/// # use cuda_inline::{Grid, Null, cuda};
/// cuda! { __global__ void add(const float* bias, float* y) { *y += bias ? *bias : 1; } }
///
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let mut y = stream.alloc_zeros::<f32>(1)?;
/// // SAFETY: `y` has an element.
/// unsafe { add().launch(Grid::new(1, 1), (Null, &mut y)) }?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Null;

/// Passes a shared buffer for a `T*` that the kernel only reads: `ReadOnly(&x)`.
///
/// ```no_run
/// # use cuda_inline::{Grid, ReadOnly, cuda};
/// cuda! { __global__ void copy(float* from, float* to) { *to = *from; } }
///
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let (from, mut to) = (stream.alloc_zeros::<f32>(1)?, stream.alloc_zeros::<f32>(1)?);
/// // SAFETY: each has an element, and the kernel does not write to `from`.
/// unsafe { copy().launch(Grid::new(1, 1), (ReadOnly(&from), &mut to)) }?;
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct ReadOnly<B>(pub B);

/// A typed device address, for aliasing, for pointers in structs, and for `T**`.
///
/// It borrows nothing, and takes no part in choosing a stream or ordering work: whoever launches
/// with it must see that the memory is alive and that other streams are done with it.
/// [`Holding`](crate::Holding) does both.
///
/// ```no_run
/// # use cuda_inline::{Grid, Ptr, cuda};
/// cuda! { __global__ void square(const float* x, float* y) { *y = *x * *x; } }
///
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// let x = stream.clone_htod(&[3.0f32])?;
/// // SAFETY: `x` has an element, and stays alive and on this stream.
/// unsafe { square().launch(Grid::new(1, 1).on(&stream), (Ptr::of(&x), Ptr::of(&x))) }?;
/// # Ok(()) }
/// ```
#[repr(transparent)]
pub struct Ptr<T> {
    address: u64,
    pointee: PhantomData<fn() -> T>,
}

impl<T> Ptr<T> {
    /// The null pointer.
    pub const fn null() -> Self {
        Ptr::from_address(0)
    }

    /// The address of a buffer's first element.
    pub fn of<B: Buffer<Element = T>>(buffer: &B) -> Self {
        // Acquiring makes a stream wait, which one that any thread is capturing must not.
        let idle = capture::idle_stream();
        let may_spoil = idle.is_none() && !buffer.is_cudarc_slice() && Epoch::now().has_captures();
        let new_stream = || PrivateStream::new(buffer.stream().context(), StreamKind::NonBlocking);
        let own = may_spoil.then(new_stream).and_then(Result::ok);
        let idle = idle.or(own.as_ref().map(|it| Arc::clone(&it.0)));
        let (address, guard) = buffer.acquire(idle.as_ref().unwrap_or(buffer.stream()));
        unrecorded_event(guard);
        if let Some(idle) = idle {
            capture::forgive_idle_stream(&idle);
        }
        Ptr::from_address(address)
    }

    /// An address from elsewhere, such as another library's allocation.
    pub const fn from_address(address: u64) -> Self {
        Ptr {
            address,
            pointee: PhantomData,
        }
    }

    /// The address as a number.
    pub const fn address(self) -> u64 {
        self.address
    }

    /// The address `count` elements further on.
    pub const fn offset(self, count: isize) -> Self {
        let bytes = (count as i64).wrapping_mul(size_of::<T>() as i64);
        Ptr::from_address(self.address.wrapping_add_signed(bytes))
    }

    /// The same address with another type.
    pub const fn cast<U>(self) -> Ptr<U> {
        Ptr::from_address(self.address)
    }
}

// These are written out because a derive would ask the same of `T`.

impl<T> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Ptr<T> {}

impl<T> Default for Ptr<T> {
    fn default() -> Self {
        Ptr::null()
    }
}

impl<T> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<T> Eq for Ptr<T> {}

impl<T> Hash for Ptr<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.hash(state);
    }
}

impl<T> fmt::Debug for Ptr<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Ptr({:#x})", self.address)
    }
}

// SAFETY: it is one integer, of the size of a device pointer.
unsafe impl<T> DeviceRepr for Ptr<T> {}
// SAFETY: zero is the null pointer.
unsafe impl<T> ValidAsZeroBits for Ptr<T> {}

// SAFETY: it is one integer.
unsafe impl<T: DeviceType> DeviceType for Ptr<T> {
    const OUTLINE: &'static Outline = &Outline::Pointer(T::OUTLINE);

    fn describe() -> TypeInfo {
        let spelling = format!("{}*", T::describe().spelling);
        TypeInfo::new::<Self>(&spelling, Contents::Pointer(T::describe))
    }
}
