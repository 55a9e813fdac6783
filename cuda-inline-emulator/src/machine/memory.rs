//! Finds the bytes behind an address, or the reason why a thread may not have them.

use std::ops::Range;

use super::report::Fault;
use super::shared::SharedMemory;
use super::thread::LocalMemory;
use crate::address::{Address, MAX_OBJECTS, Region};
use crate::launch::Argument;
use crate::program::{MAX_ALIGNMENT, Program};
use crate::source_map::plain_name;
use crate::types::Space;
use crate::variables::Variables;

/// No GPU takes more parameters than fit in 32 KiB, and a pointer takes 8 bytes.
const BUFFERS_PER_LAUNCH: usize = 4096;

pub(super) struct Memory<'m, 'a> {
    arguments: &'m mut [Argument<'a>],
    /// The index that the first argument has as a buffer. It differs from launch to launch, so
    /// that a pointer saved in a variable does not lead into a later launch's slice.
    first_buffer: usize,
    parameters: Vec<Vec<u8>>,
    variables: &'m mut Variables,
    pub shared: SharedMemory,
}

/// What a thread wants of memory.
#[derive(Clone, Copy)]
pub(super) struct Request {
    /// A generic address.
    pub address: u64,
    pub size: usize,
    pub writes: bool,
}

/// The slice, variable or array that an address was derived from.
pub(super) struct Object {
    range: Range<usize>,
    writable: bool,
    /// From the object's start to the address.
    pub offset: i64,
}

impl Object {
    pub fn size(&self) -> usize {
        self.range.len()
    }
}

/// Memory that a request was granted.
pub(super) struct Place {
    pub region: Region,
    index: usize,
    /// Within the object, or for shared and local memory within the whole of it.
    pub range: Range<usize>,
}

impl<'m, 'a> Memory<'m, 'a> {
    pub fn new(arguments: &'m mut [Argument<'a>], variables: &'m mut Variables) -> Self {
        let first_buffer = variables.launches.wrapping_mul(BUFFERS_PER_LAUNCH) % MAX_OBJECTS;
        variables.launches = variables.launches.wrapping_add(1);
        let parameters = (first_buffer..)
            .zip(arguments.iter())
            .map(|(index, argument)| match argument {
                Argument::Value(bytes) => bytes.to_vec(),
                _ => Region::Buffer.address(index).to_le_bytes().to_vec(),
            });
        Memory {
            parameters: parameters.collect(),
            arguments,
            first_buffer,
            variables,
            shared: SharedMemory::default(),
        }
    }

    #[inline(always)]
    pub fn object(&self, address: Address, local: &LocalMemory) -> Option<Object> {
        let Address {
            region,
            index,
            offset,
        } = address;
        let (range, writable) = match region {
            Region::Buffer => match self.arguments.get(index.checked_sub(self.first_buffer)?)? {
                Argument::Read { bytes, .. } => (0..bytes.len(), false),
                Argument::Write { bytes, .. } => (0..bytes.len(), true),
                Argument::Value(_) => return None,
            },
            Region::Variable => {
                let variable = self.variables.declared.get(index)?;
                (0..variable.size, !variable.constant)
            }
            Region::Shared => (self.shared.array(index)?.range.clone(), true),
            Region::Local => (local.objects.get(index)?.clone(), true),
            Region::Parameter => (0..self.parameters.get(index)?.len(), false),
            Region::Function => return None,
        };
        let skew = if region == Region::Local {
            range.start % MAX_ALIGNMENT
        } else {
            0
        };
        Some(Object {
            range,
            writable,
            offset: offset - skew as i64,
        })
    }

    /// What reports call an object that exists.
    pub fn name(&self, address: Address, program: &Program) -> String {
        let Address { region, index, .. } = address;
        match region {
            Region::Buffer => match &self.arguments[index - self.first_buffer] {
                Argument::Read { name, .. } | Argument::Write { name, .. } => format!("`{name}`"),
                Argument::Value(_) => "an argument".to_owned(),
            },
            Region::Variable => format!("`{}`", plain_name(&self.variables.declared[index].name)),
            Region::Shared => match self.shared.array(index).and_then(|array| array.variable) {
                Some(variable) => {
                    format!("shared `{}`", plain_name(&program.shared[variable].name))
                }
                None => "dynamic shared memory".to_owned(),
            },
            Region::Local => "a local array".to_owned(),
            Region::Parameter => format!("parameter {}", index + 1),
            Region::Function => "a function".to_owned(),
        }
    }

    #[inline(always)]
    pub fn locate(
        &self,
        request: Request,
        space: Space,
        local: &LocalMemory,
    ) -> Result<Place, Fault> {
        let address =
            Address::split(request.address).filter(|address| admits(space, address.region));
        let address = address.ok_or(Fault::InvalidAddress(request))?;
        let object = self
            .object(address, local)
            .ok_or(Fault::InvalidAddress(request))?;
        if object.offset < 0 || object.offset + request.size as i64 > object.size() as i64 {
            return Err(Fault::OutOfBounds(request));
        }
        // Sizes are powers of two.
        if request.address as usize & (request.size - 1) != 0 {
            return Err(Fault::Misaligned(request));
        }
        if request.writes && !object.writable {
            return Err(Fault::ReadOnly(request));
        }
        let start = object.range.start + object.offset as usize;
        Ok(Place {
            region: address.region,
            index: address.index,
            range: start..start + request.size,
        })
    }

    #[inline]
    pub fn bytes<'s>(&'s self, place: &Place, local: &'s LocalMemory) -> &'s [u8] {
        let object: &[u8] = match place.region {
            Region::Buffer => match &self.arguments[place.index - self.first_buffer] {
                Argument::Read { bytes, .. } | Argument::Value(bytes) => bytes,
                Argument::Write { bytes, .. } => bytes,
            },
            Region::Variable => &self.variables.contents[place.index],
            Region::Shared => &self.shared.bytes,
            Region::Local => &local.bytes,
            Region::Parameter | Region::Function => &self.parameters[place.index],
        };
        &object[place.range.clone()]
    }

    /// The place must come from a request to write.
    #[inline]
    pub fn bytes_mut<'s>(&'s mut self, place: &Place, local: &'s mut LocalMemory) -> &'s mut [u8] {
        let object: &mut [u8] = match place.region {
            Region::Buffer => match &mut self.arguments[place.index - self.first_buffer] {
                Argument::Write { bytes, .. } => bytes,
                _ => unreachable!("`locate` grants no write to a read-only argument"),
            },
            Region::Variable => &mut self.variables.contents[place.index],
            Region::Shared => &mut self.shared.bytes,
            Region::Local => &mut local.bytes,
            Region::Parameter | Region::Function => {
                unreachable!("`locate` grants no write to a parameter")
            }
        };
        &mut object[place.range.clone()]
    }
}

/// Whether an instruction for one state space can reach a region.
#[inline]
fn admits(space: Space, region: Region) -> bool {
    match space {
        Space::Generic => true,
        Space::Global => matches!(region, Region::Buffer | Region::Variable),
        Space::Const => region == Region::Variable,
        Space::Shared => region == Region::Shared,
        Space::Local => region == Region::Local,
        Space::Param => matches!(region, Region::Parameter | Region::Local),
    }
}

/// `isspacep`. On a GPU, whatever lies in no other window counts as global.
pub(super) fn is_in_space(generic: u64, space: Space, program: &Program) -> bool {
    let is_constant = |index: usize| {
        program
            .variables
            .get(index)
            .is_some_and(|variable| variable.constant)
    };
    match (Address::split(generic), space) {
        (address, Space::Global) => {
            !address.is_some_and(|address| matches!(address.region, Region::Shared | Region::Local))
        }
        (Some(address), Space::Const) => {
            address.region == Region::Variable && is_constant(address.index)
        }
        (Some(address), Space::Param) => address.region == Region::Parameter,
        (Some(address), _) => admits(space, address.region),
        (None, _) => false,
    }
}
