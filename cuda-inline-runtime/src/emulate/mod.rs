//! Running a kernel's PTX on the CPU.

mod argument;
mod bytes;
mod variable;

use std::iter;

use argument::HostMemory;
pub use argument::{HostArgs, HostArgument, HostLowered};
use cuda_inline_compiler::{Arch, Goal};
use cuda_inline_emulator as emulator;
use cuda_inline_model::limits::MAX_SHARED_BYTES;

use crate::argument::ABSENT_LEN;
use crate::argument::bytes::check_size;
use crate::base::Cause;
use crate::base::error::from_emulator;
use crate::block::BlockState;
use crate::grid::geometry::{Demands, Geometry};
use crate::kernel::Definition;
use crate::module::{Module, Purpose, bounds};
use crate::{Compiled, Config, Error, Grid, Kernel, Result};

impl BlockState {
    /// sm_80 has every number type, and is the last whose headers need nothing that the emulator
    /// lacks. A block that asks for a later one gets that.
    fn emulated_purpose(&self) -> Purpose {
        let block = self.description();
        let ampere = Arch::of_device(8, 0);
        let oldest = block.archs.iter().copied().min();
        let arch = block.arch_for(ampere).or(oldest).unwrap_or(ampere);
        Purpose::without_gpu(arch, Goal::Ptx)
    }
}

impl Module {
    fn emulated(&self) -> Result<&emulator::Module> {
        let parse = || emulator::Module::parse(&self.artifact.ptx).map_err(from_emulator);
        self.decoded.get_or_try_init(parse)
    }
}

impl Kernel {
    /// Emulates with arguments of the kernel's types.
    #[doc(hidden)]
    pub fn emulate_lowered(
        &self,
        config: impl Config,
        arguments: &mut [HostLowered<'_>],
    ) -> Result<()> {
        self.emulate(&config.grid(), arguments)
            .map_err(|error| self.name_in(error))
    }

    fn emulate(&self, grid: &Grid, arguments: &mut [HostLowered<'_>]) -> Result<()> {
        let Definition::Block(block, ..) = self.definition else {
            unreachable!("only generated handles have `emulate`")
        };
        if grid.is_empty() {
            return Ok(());
        }
        let compile = || self.compiled(block.emulated_purpose());
        let compiled = self.emulated.get_or_try_make((), compile)?;
        let module = &compiled.module;
        let decoded = module.emulated()?;
        let launch = describe_launch(compiled, grid)?;
        let mut copies: Vec<_> = arguments.iter().map(Copied::of).collect::<Result<_>>()?;
        for answer in &compiled.symbol.unseen {
            let bytes = &mut copies[answer.position].bytes;
            check_size(answer, bytes.len(), || self.parameters())?;
            bytes.resize(answer.size, 0);
        }
        let names = self.parameters();
        let mut passed = pass(arguments, &mut copies, names.iter().map(String::as_str));
        let ran = variable::with_instance(block, module, |instance, memory| {
            let ran = decoded.launch(&launch, instance, &mut passed, memory, None);
            take_bad_index(instance, memory).and(ran.map_err(from_emulator))
        });
        for (argument, copy) in iter::zip(arguments, &mut copies) {
            if let HostMemory::Write(elements) = &mut argument.memory {
                elements.load(&mut copy.bytes)?;
            }
        }
        ran
    }
}

fn describe_launch<'a>(compiled: &'a Compiled, grid: &Grid) -> Result<emulator::Launch<'a>> {
    let lowered = compiled.lowered_name();
    let demands = Demands {
        max_threads: compiled.module.emulated()?.max_threads(lowered),
        block: compiled.module.artifact.fixed_block(lowered),
        cluster: None,
        shared_bytes: compiled.symbol.shared_bytes.unwrap_or(0) as usize,
    };
    let geometry = Geometry::new(grid, &demands)?;
    if geometry.cluster.is_some_and(|cluster| cluster != [1; 3]) {
        return Err(Error::unsupported("the emulator has no clusters".into()));
    }
    if geometry.shared_bytes > MAX_SHARED_BYTES as usize {
        return Err(Cause::EmulatedSharedBytes(geometry.shared_bytes, MAX_SHARED_BYTES).into());
    }
    Ok(emulator::Launch {
        shared_bytes: geometry.shared_bytes as u32,
        step_limit: grid.step_limit.unwrap_or(emulator::DEFAULT_STEP_LIMIT),
        allow_races: grid.allows_races,
        cooperative: grid.cooperative,
        ..emulator::Launch::new(lowered, geometry.blocks, geometry.block)
    })
}

/// Reports and clears the record of a `#[kernel]` that checks its bounds.
fn take_bad_index(instance: &emulator::Instance, memory: &mut emulator::Memory) -> Result<()> {
    let Some((address, len)) = instance.variable(bounds::RECORD_NAME) else {
        return Ok(());
    };
    let mut record = vec![0; len];
    memory.read(address, &mut record).map_err(from_emulator)?;
    memory.fill(address, len, &[0]).map_err(from_emulator)?;
    bounds::decode(&record).map_or(Ok(()), Err)
}

/// An argument in the emulator's hands.
struct Copied {
    bytes: Vec<u8>,
    len: [u8; 8],
}

impl Copied {
    fn of(argument: &HostLowered<'_>) -> Result<Copied> {
        let bytes = match argument.memory {
            HostMemory::Value(value) => value.bytes()?,
            _ => argument
                .elements()
                .map_or(Ok(vec![0; 8]), |it| it.store())?,
        };
        let len = argument
            .elements()
            .map_or(ABSENT_LEN, |it| it.count() as u64);
        let len = len.to_le_bytes();
        Ok(Copied { bytes, len })
    }
}

fn pass<'a>(
    arguments: &[HostLowered<'_>],
    copies: &'a mut [Copied],
    mut names: impl Iterator<Item = &'a str>,
) -> Vec<emulator::Argument<'a>> {
    let mut passed = Vec::new();
    for (argument, Copied { bytes, len }) in iter::zip(arguments, copies) {
        let name = names.next().unwrap_or_default();
        passed.push(match argument.memory {
            HostMemory::Value(_) | HostMemory::Null => emulator::Argument::Value(bytes),
            HostMemory::Read(_) => emulator::Argument::Read { name, bytes },
            HostMemory::Write(_) => emulator::Argument::Write { name, bytes },
        });
        if argument.is_slice {
            names.next();
            passed.push(emulator::Argument::Value(len));
        }
    }
    passed
}
