//! The memory that one launch uses.

use std::sync::Arc;

use cuda_inline_compiler::block::{mutable_variables, uses_variable};
use cudarc::driver::CudaStream;

use super::layout::{Layout, Types, is_wide_integer, pointee};
use crate::Result;
use crate::argument::Passed;
use crate::base::{Cause, driver};
use crate::buffer::{AnyBuffer, unrecorded_event, wait_during_pause};
use crate::kernel::{Definition, Kernel};
use crate::module::Module;
use crate::observer::{Seen, Shown};

/// A buffer or a variable.
#[derive(Clone)]
pub(super) struct Region {
    pub address: u64,
    pub bytes: usize,
    /// Tells its allocation from an earlier or later one at the same address.
    pub allocation: u64,
    pub layout: Layout,
    /// For messages.
    pub name: String,
    pub is_written: bool,
    /// A buffer's own stream.
    pub stream: Option<Arc<CudaStream>>,
}

impl Region {
    /// Its context must be current.
    pub fn is_alive(&self) -> bool {
        driver::look_up(self.address).number == self.allocation
    }

    pub fn is_same(&self, other: &Region) -> bool {
        let place = |it: &Region| (it.address, it.bytes, it.allocation);
        place(self) == place(other)
    }
}

/// The launch's buffers. Its stream is ordered after all earlier work on them.
pub(super) fn buffers(launch: &Seen<'_>) -> Result<Vec<Region>> {
    let (types, parameters) = signature(launch.kernel);
    let mut regions = Vec::new();
    let mut parameters = parameters.iter();
    for (position, argument) in (1..).zip(launch.arguments) {
        let parameter = parameters.next();
        if let Passed::Slice | Passed::NoSlice = argument.passed {
            parameters.next();
        }
        let name = parameter.map(|it| &it.name).filter(|it| !it.is_empty());
        let name = name.map_or(format!("argument {position}"), |it| format!("`{it}`"));
        if argument.held.is_none() && may_write_unseen(argument, parameter, &types) {
            return Err(Cause::UnseenWrites(&name).into());
        }
        let declared = parameter.and_then(|it| pointee(it.spelling.as_deref()?));
        let declared = declared.map_or("", |it| it.0);
        let mut all = Vec::from_iter(
            argument
                .buffer
                .map(|(it, writes)| (it, writes, declared, name.clone())),
        );
        if let Some(held) = argument.held {
            held.show(&mut |it, writes| {
                all.push((it, writes, "", format!("a buffer behind {name}")))
            });
        }
        for (buffer, is_written, declared, name) in all {
            let (rust, size) = buffer.element();
            let layout = types.element(&[declared, types.cpp_name(rust)], size);
            regions.push(region(buffer, launch.stream, layout, name, is_written)?);
        }
    }
    regions.retain(|it| it.bytes > 0);
    Ok(regions)
}

fn region(
    buffer: &dyn AnyBuffer,
    stream: &CudaStream,
    layout: Layout,
    name: String,
    is_written: bool,
) -> Result<Region> {
    driver::make_current(stream.context())?;
    wait_during_pause(buffer, stream)?;
    let (address, guard) = buffer.acquire(stream);
    unrecorded_event(guard);
    Ok(Region {
        address,
        bytes: buffer.len() * layout.size,
        allocation: driver::look_up(address).number,
        layout,
        name,
        is_written,
        stream: Some(Arc::clone(buffer.stream())),
    })
}

/// The variables that the launch's kernel may write. This compiles it.
pub(super) fn variables(launch: &Seen<'_>) -> Result<Vec<Region>> {
    let module = &launch.kernel.function(launch.stream.context())?.module;
    refuse_pointers_in_variables(launch, module)?;
    let block = match &launch.kernel.definition {
        Definition::Block(block, entry, _) => match block.description() {
            block if block.is_shared(&block.kernels[entry.kernel]) => Some(block),
            _ => return Ok(Vec::new()),
        },
        Definition::Program(..) => None,
    };
    let types = Types(block.into_iter().flat_map(|it| &it.claims).collect());
    let declared = |symbol: &str| {
        let mut all = block?.variables.iter().enumerate();
        all.find(|(index, _)| module.variable(*index) == Some(symbol))
    };
    let region = |(symbol, name): (String, String)| {
        let (address, bytes) = module.loaded()?.variable(&symbol)?;
        let spelling = declared(&symbol).map_or("", |(_, it)| &it.spelling);
        Ok(Region {
            address,
            bytes,
            allocation: driver::look_up(address).number,
            layout: types.variable(spelling, bytes),
            name: format!("the variable `{name}`"),
            is_written: true,
            stream: None,
        })
    };
    let variables = mutable_variables(block, &module.artifact);
    variables.into_iter().map(region).collect()
}

/// Any `Holding` among the arguments is taken to hold what such a pointer leads to.
fn refuse_pointers_in_variables(launch: &Seen<'_>, module: &Module) -> Result<()> {
    let Definition::Block(block, ..) = &launch.kernel.definition else {
        return Ok(());
    };
    let (block, types) = (block.description(), signature(launch.kernel).0);
    let is_used = |index| {
        let symbol = module.variable(index);
        symbol.is_some_and(|it| uses_variable(&module.artifact, it))
    };
    let mut variables = block.variables.iter().enumerate();
    match variables.find(|(index, it)| types.leads_to_writes(&it.spelling) && is_used(*index)) {
        Some((_, variable)) if launch.arguments.iter().all(|it| it.held.is_none()) => {
            Err(Cause::UnseenWrites(&format!("the variable `{}`", variable.name)).into())
        }
        _ => Ok(()),
    }
}

struct Parameter {
    name: String,
    /// `None` if only the C++ compiler knows it.
    spelling: Option<String>,
}

/// A program's kernel has no parameters here.
fn signature(kernel: &Kernel) -> (Types<'_>, Vec<Parameter>) {
    let Definition::Block(block, entry, _) = &kernel.definition else {
        return Default::default();
    };
    let block = block.description();
    let claims = entry.instance.claims.iter().chain(&block.claims);
    let parameters = block.kernels[entry.kernel]
        .parameters
        .iter()
        .map(|it| Parameter {
            name: it.name.clone(),
            spelling: (!it.is_unseen).then(|| entry.instance.substitute(&it.spelling)),
        });
    (Types(claims.collect()), parameters.collect())
}

/// Whether the kernel can write through the argument to memory that is no buffer of the launch.
fn may_write_unseen(argument: &Shown<'_>, parameter: Option<&Parameter>, types: &Types) -> bool {
    let has_address = || argument.passed.words().into_iter().any(driver::has_memory);
    let Some(spelling) = parameter.and_then(|it| it.spelling.as_deref()) else {
        return has_address()
            || argument
                .buffer
                .is_some_and(|it| it.0.element().0.contains("::Ptr<"));
    };
    match argument.passed {
        Passed::Address(0) | Passed::NoSlice => false,
        Passed::Bytes(..) if is_wide_integer(spelling) => has_address(),
        Passed::Address(_) | Passed::Bytes(..) => types.leads_to_writes(spelling),
        Passed::Buffer | Passed::Slice => {
            pointee(spelling).is_some_and(|it| types.leads_to_writes(it.0))
        }
    }
}
