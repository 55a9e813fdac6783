//! A block's variables under emulation. Each thread has its own, so tests do not disturb each other.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::{mem, ptr, slice};

use cuda_inline_emulator::Variables;

use super::bytes;
use crate::block::Block;
use crate::error::invalid;
use crate::module::Module;
use crate::{DeviceType, Result, Variable};

thread_local! {
    /// Emulated modules are never dropped, so an address identifies one.
    static MODULES: RefCell<HashMap<*const Module, Variables>> = RefCell::default();
    /// What was last written to each `__constant__`.
    static CONSTANTS: RefCell<HashMap<(*const Block, usize), Vec<u8>>> = RefCell::default();
}

/// Runs `work` on this thread's state of `module`, with the block's constants up to date.
pub(super) fn with_variables<T>(
    block: &Block,
    module: &Arc<Module>,
    work: impl FnOnce(&mut Variables) -> Result<T>,
) -> Result<T> {
    MODULES.with_borrow_mut(|modules| {
        let variables = match modules.entry(Arc::as_ptr(module)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(module.emulated()?.variables()),
        };
        CONSTANTS.with_borrow(|constants| {
            for &index in &module.plan.variables {
                if let Some(value) = constants.get(&(ptr::from_ref(block), index))
                    && let Some(lowered) = module.variable(index)
                {
                    bytes_of(variables, lowered, value.len())?.copy_from_slice(value);
                }
            }
            Ok::<_, crate::Error>(())
        })?;
        work(variables)
    })
}

fn bytes_of<'a>(variables: &'a mut Variables, lowered: &str, size: usize) -> Result<&'a mut [u8]> {
    let bytes = variables.bytes(lowered).filter(|bytes| bytes.len() == size);
    bytes.ok_or_else(|| invalid!("the PTX has no `{lowered}` of {size} bytes"))
}

impl<T: DeviceType> Variable<T> {
    /// Sets the value that `emulate` sees on this thread.
    pub fn write_emulated(&self, value: &T) -> Result<()> {
        let value = bytes::store(slice::from_ref(value)).map_err(|error| self.blame(error))?;
        if self.declaration().is_replicated {
            CONSTANTS
                .with_borrow_mut(|constants| constants.insert((self.block, self.index), value));
            return Ok(());
        }
        self.with_emulated_bytes(|bytes| {
            bytes.copy_from_slice(&value);
            Ok(())
        })
    }

    /// The value that `emulate` has left on this thread.
    pub fn read_emulated(&self) -> Result<T> {
        // SAFETY: a `DeviceType` is valid as zeros.
        let mut value = unsafe { mem::zeroed() };
        self.with_emulated_bytes(|bytes| {
            bytes::load(&mut bytes.to_vec(), slice::from_mut(&mut value))
        })?;
        Ok(value)
    }

    fn with_emulated_bytes(&self, work: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
        let access = || {
            let (home, lowered) = self.at_home(self.block.emulated_target())?;
            with_variables(self.block, &home, |variables| {
                work(bytes_of(variables, &lowered, size_of::<T>())?)
            })
        };
        access().map_err(|error| self.blame(error))
    }
}
