//! The compile requests made from a block, and what their results say about it.
//!
//! The macro checks and embeds with these requests, and the runtime launches with them, so both
//! compile the same text under the same assertions.

mod answer;
mod claim;
mod dropped;
mod embedded;
mod holdings;
mod lent;
mod request;
mod tag;

pub use answer::{Subject, Symbol, Symbols, Unseen, signature_seen};
pub use dropped::dropped_notes;
pub use embedded::{Embedded, group_size, joins_groups};
pub use holdings::{Clash, Holdings, mutable_variables, uses_variable};
