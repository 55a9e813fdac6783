//! The instructions that only compute: pure functions from register bits to register bits.

mod atomic;
mod compare;
mod convert;
mod exact;
mod float;
mod format;
mod integer;
mod tensor;
mod video;

pub(crate) use atomic::AtomicOp;
pub(crate) use compare::{Comparison, Logic, Relation};
pub(crate) use convert::Conversion;
pub(crate) use exact::Rounding;
pub(crate) use float::{Clamp, Class, FloatMode, FloatOp, HOST_FUSES};
pub(crate) use integer::{IntOp, Part, PermuteMode};
pub(crate) use tensor::{Arithmetic, Element, Summation};
pub(crate) use video::{Merge, Selector, Video, VideoOp};
