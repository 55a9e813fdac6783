//! A block's variables under emulation. Each thread has its own, so tests do not disturb each other.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::{mem, ptr, slice};

use cuda_inline_emulator::{Instance, Memory};

use super::bytes;
use crate::base::Cause;
use crate::base::error::from_emulator;
use crate::block::BlockState;
use crate::module::Module;
use crate::types::ByValue;
use crate::{DeviceType, Result, Variable};

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
}

/// All that lasts from one `emulate` to the next.
#[derive(Default)]
struct State {
    memory: Memory,
    /// Emulated modules are never dropped, so an address identifies one.
    instances: HashMap<*const Module, Instance>,
    /// What was last written to each `__constant__`.
    constants: HashMap<(*const BlockState, usize), Vec<u8>>,
}

/// Runs `work` on this thread's instance of `module`, with the block's constants up to date.
pub(super) fn with_instance<T>(
    block: &BlockState,
    module: &Arc<Module>,
    work: impl FnOnce(&Instance, &mut Memory) -> Result<T>,
) -> Result<T> {
    STATE.with_borrow_mut(|state| {
        let memory = &mut state.memory;
        let instance = match state.instances.entry(Arc::as_ptr(module)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let loaded = module.emulated()?.load(memory, 0);
                new.insert(loaded.ok_or(Cause::NoRoomForVariables)?)
            }
        };
        for &index in &module.manifest.plan.variables {
            if let Some(value) = state.constants.get(&(ptr::from_ref(block), index))
                && let Some(lowered) = module.variable(index)
            {
                let address = address_of(instance, lowered, value.len())?;
                memory.write(address, value).map_err(from_emulator)?;
            }
        }
        work(instance, memory)
    })
}

fn address_of(instance: &Instance, lowered: &str, size: usize) -> Result<u64> {
    match instance.variable(lowered) {
        Some((address, len)) if len == size => Ok(address),
        _ => Err(Cause::VariableNotInPtx(lowered, size).into()),
    }
}

impl<T: ByValue> Variable<T> {
    /// Sets the value that `emulate` sees on this thread.
    pub fn write_emulated(&self, value: &T) -> Result<()> {
        let value = bytes::store(slice::from_ref(value)).map_err(|error| self.name_in(error))?;
        if self.declaration().is_replicated {
            STATE.with_borrow_mut(|state| state.constants.insert((self.block, self.index), value));
            return Ok(());
        }
        self.at_emulated_address(|memory, address| memory.write(address, &value))
    }

    /// The value that `emulate` has left on this thread.
    pub fn read_emulated(&self) -> Result<T>
    where
        T: DeviceType,
    {
        let mut copy = vec![0; size_of::<T>()];
        self.at_emulated_address(|memory, address| memory.read(address, &mut copy))?;
        // SAFETY: a `DeviceType` is valid as zeros.
        let mut value = unsafe { mem::zeroed() };
        bytes::load(&mut copy, slice::from_mut(&mut value)).map_err(|error| self.name_in(error))?;
        Ok(value)
    }

    fn at_emulated_address(
        &self,
        work: impl FnOnce(&mut Memory, u64) -> Result<(), cuda_inline_emulator::Error>,
    ) -> Result<()> {
        let access = || {
            let (module, lowered) = self.in_shared_module(self.block.emulated_purpose())?;
            with_instance(self.block, &module, |instance, memory| {
                let address = address_of(instance, &lowered, size_of::<T>())?;
                work(memory, address).map_err(from_emulator)
            })
        };
        access().map_err(|error| self.name_in(error))
    }
}
