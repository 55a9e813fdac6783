//! The handle of a kernel whose use is a compile error.

use std::ops::Deref;

use crate::{Kernel, Result};

/// No value of it exists. It takes any call that a handle would, so that rustc reports why the
/// kernel cannot be used and nothing further.
#[derive(Clone, Copy, Debug)]
pub enum Unusable {}

#[allow(missing_docs, clippy::missing_safety_doc)]
impl Unusable {
    pub unsafe fn launch<C, A>(&self, _: C, _: A) -> Result<()> {
        match *self {}
    }

    pub fn emulate<C, A>(&self, _: C, _: A) -> Result<()> {
        match *self {}
    }

    pub fn define<V>(&self, _: &str, _: V) -> Self {
        *self
    }
}

impl Deref for Unusable {
    type Target = Kernel;

    fn deref(&self) -> &Kernel {
        match *self {}
    }
}
