//! Arguments for the parameters whose types only the C++ compiler can work out.

use cuda_inline_compiler::block::Unseen as Answer;
use cudarc::driver::DeviceRepr;

use super::parameter::Unseen;
use super::{Argument, Held, Holding, Lowered, Passed};
use crate::Result;
use crate::base::Cause;

/// Passes the bytes of a value, for a parameter whose C++ type has no Rust type.
///
/// A template library computes such types in ways that only a C++ compiler can follow. The launch
/// is refused unless the value has the size that the compiler gives the parameter. That its fields
/// are the same, and in the same places, is up to you.
///
/// ```
/// # use cuda_inline_runtime::Bytes;
/// # let (m, n, k) = (512, 512, 64);
/// // For a `cute::tuple<int, int, int>`.
/// let shape = Bytes([m, n, k]);
/// ```
///
/// If such a parameter holds no data, as a tag or a static layout does not, pass `()`.
#[derive(Clone, Copy, Debug)]
pub struct Bytes<T>(pub T);

/// What the kernel gets for `()`. An empty class takes a byte for each base of one type.
pub(crate) static NO_DATA: [u8; 256] = [0; 256];

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be passed for a parameter whose type only the C++ compiler knows",
    label = "expected `Bytes(value)`, or `()` if the parameter holds no data"
)]
pub trait UnseenArgument {
    fn bytes(&mut self) -> Lowered<'_>;
}

impl<A: UnseenArgument> Argument<Unseen> for A {
    fn lower(&mut self) -> Lowered<'_> {
        self.bytes()
    }
}

impl UnseenArgument for () {
    fn bytes(&mut self) -> Lowered<'_> {
        Lowered::bytes(NO_DATA.as_ptr().cast(), 0)
    }
}

impl<T: DeviceRepr> UnseenArgument for Bytes<T> {
    fn bytes(&mut self) -> Lowered<'_> {
        match size_of::<T>() {
            0 => Lowered::bytes(NO_DATA.as_ptr().cast(), 0),
            _ => Lowered::value(&self.0),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: DeviceRepr, H: Held> UnseenArgument for Holding<Bytes<T>, H> {
    fn bytes(&mut self) -> Lowered<'_> {
        self.0.bytes().holding(&mut self.1)
    }
}

impl Lowered<'_> {
    /// The size of a value; 0 for any other argument.
    pub(crate) fn size(&self) -> usize {
        match self.passed {
            Passed::Bytes(_, size) => size.0,
            _ => 0,
        }
    }
}

#[cfg(feature = "tuner")]
impl Passed<'_> {
    /// The address that it is, or each part of its value that could be one.
    pub fn words(self) -> Vec<u64> {
        match self {
            Passed::Address(address) => vec![address],
            Passed::Bytes(start, size) => {
                // SAFETY: the value is borrowed, and that long. Its padding is read as the driver reads it.
                let word = |index| unsafe { start.cast::<[u8; 8]>().add(index).read_volatile() };
                (0..size.0 / 8).map(word).map(u64::from_ne_bytes).collect()
            }
            Passed::Buffer | Passed::Slice | Passed::NoSlice => Vec::new(),
        }
    }
}

/// Refuses an argument of `given` bytes that does not suit what the compiler says of its parameter.
pub(crate) fn check_size(
    answer: &Answer,
    given: usize,
    names: impl Fn() -> Vec<String>,
) -> Result<()> {
    let needs_none = answer.is_empty && answer.size <= NO_DATA.len();
    if given == answer.size || (given == 0 && needs_none) {
        return Ok(());
    }
    let name = names().swap_remove(answer.position);
    Err(Cause::BytesSize(answer.position + 1, &name, answer.size, given, needs_none).into())
}
