//! Errors, and the way to the driver.

pub mod device;
pub mod driver;
pub mod error;
pub mod held_back;
mod list;
pub mod recording;

pub(crate) use error::Cause;
pub(crate) use list::{List, lock};
