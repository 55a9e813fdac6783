//! The handle of a kernel whose use is a compile error.

use std::convert::Infallible;
use std::ops::Deref;

use crate::{Kernel, Result};

/// No value of it exists. It takes any call that a handle would, so that rustc reports why the
/// kernel cannot be used and nothing further. The private field keeps it from calling the code
/// after such a call unreachable.
#[derive(Clone, Copy, Debug)]
pub struct Unusable(Infallible);

#[allow(missing_docs, clippy::missing_safety_doc)]
impl Unusable {
    pub unsafe fn launch<C, A>(&self, _: C, _: A) -> Result<()> {
        match self.0 {}
    }

    pub fn emulate<C, A>(&self, _: C, _: A) -> Result<()> {
        match self.0 {}
    }

    pub fn call<A>(&self, _: A) -> Result<()> {
        match self.0 {}
    }

    pub fn call_on<S, A>(&self, _: S, _: A) -> Result<()> {
        match self.0 {}
    }

    pub fn emulate_call<A>(&self, _: A) -> Result<()> {
        match self.0 {}
    }

    pub fn define<V>(&self, _: &str, _: V) -> Self {
        *self
    }
}

impl Deref for Unusable {
    type Target = Kernel;

    fn deref(&self) -> &Kernel {
        match self.0 {}
    }
}
