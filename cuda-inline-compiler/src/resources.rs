//! A kernel's use of registers and memory, read from the assembler's report and from the cubin.

use cuda_inline_model::chips::reserved_shared_bytes;

use crate::elf::{self, Section};

/// The codes of two attributes in `.nv.info`, as `cuobjdump -elf` names them.
const EIATTR_MIN_STACK_SIZE: u8 = 0x12;
const EIATTR_REGCOUNT: u8 = 0x2f;

/// What one kernel uses of the GPU, as the assembler reports it.
///
/// Registers and shared memory limit how many blocks fit on a multiprocessor at once. Stack and
/// spills live in local memory, which is as slow as global memory.
///
/// ```
/// # use cuda_inline_compiler::Resources;
/// // For `kernel().compile("sm_90")?.resources()`.
/// fn is_lean(resources: Resources) -> bool {
///     resources.registers <= 64 && resources.spill_store_bytes == 0
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Resources {
    /// 32-bit registers per thread.
    pub registers: u32,
    /// Bytes of static `__shared__` memory per block. What a launch adds is not counted.
    pub shared_bytes: u32,
    /// Bytes of stack per thread: spills, arrays indexed at run time, and the frames of called
    /// functions. Recursion needs more than this at run time.
    pub local_bytes: u32,
    /// Bytes that the kernel's own code stores to the stack for want of registers. This counts
    /// each instruction once, however often it runs.
    pub spill_store_bytes: u32,
    /// Bytes that the kernel's own code loads back from spills, counted in the same way.
    pub spill_load_bytes: u32,
    /// Bytes of `__constant__` data in the kernel's module, which all its kernels share.
    /// Kernel parameters are not counted.
    pub constant_bytes: u32,
}

impl Resources {
    /// Only the report has the spills, and only the cubin counts the functions that were linked in.
    pub(crate) fn of(cubin: &[u8], log: &str, kernel: &str) -> Option<Resources> {
        let (mut found, arch) = Resources::reported(log, kernel)?;
        let size =
            |name: &str| Section::named(cubin, name).map_or(0, |section| section.size as u32);
        // From Hopper on, the section starts with the system's share.
        let reserved = if arch >= 90 {
            reserved_shared_bytes(arch)
        } else {
            0
        };
        let shared = size(&format!(".nv.shared.{kernel}")).saturating_sub(reserved);
        found.shared_bytes = found.shared_bytes.max(shared);
        found.constant_bytes = size(".nv.constant3");
        found.registers = attribute(cubin, kernel, EIATTR_REGCOUNT).unwrap_or(found.registers);
        // All ones stands for recursion.
        let stack =
            attribute(cubin, kernel, EIATTR_MIN_STACK_SIZE).filter(|bytes| *bytes != u32::MAX);
        found.local_bytes = found.local_bytes.max(stack.unwrap_or(0));
        Some(found)
    }

    /// Reads a report such as this, and gives the architecture's number too.
    ///
    /// ```text
    /// ptxas info    : Compiling entry function 'saxpy' for 'sm_90'
    /// ptxas info    : Function properties for saxpy
    /// ptxas         .     8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
    /// ptxas info    : Used 32 registers, used 1 barriers, 40 bytes smem
    /// ```
    fn reported(log: &str, kernel: &str) -> Option<(Resources, u32)> {
        let (_, report) =
            log.split_once(&format!("Compiling entry function '{kernel}' for 'sm_"))?;
        let arch = report
            .split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()?;
        let (_, report) = report.split_once(&format!("Function properties for {kernel}\n"))?;
        let number = |unit: &str| {
            let before = report
                .lines()
                .take(2)
                .find_map(|line| Some(line.split_once(unit)?.0));
            before
                .and_then(|text| text.rsplit(' ').next()?.parse().ok())
                .unwrap_or(0)
        };
        let found = Resources {
            registers: number(" registers"),
            shared_bytes: number(" bytes smem"),
            local_bytes: number(" bytes stack frame"),
            spill_store_bytes: number(" bytes spill stores"),
            spill_load_bytes: number(" bytes spill loads"),
            constant_bytes: 0,
        };
        Some((found, arch))
    }
}

/// Whether a line of a log belongs to a resource report, and so is no diagnostic.
pub(crate) fn is_report(line: &str) -> bool {
    line.starts_with("ptxas info ") || line.ends_with(" bytes spill loads")
}

/// An attribute of a function. `.nv.info` is a list of records: a format, a code and 16 bits, which
/// in format 4 are the size of a value that follows. Ours hold a symbol's index and a number.
fn attribute(cubin: &[u8], function: &str, wanted: u8) -> Option<u32> {
    let symbol = elf::symbols(cubin).position(|it| it.name == function)?;
    let mut records = Section::named(cubin, ".nv.info")?.bytes;
    while let &[format, code, low, high] = records.split_off(..4)? {
        let size = if format == 4 {
            u16::from_le_bytes([low, high])
        } else {
            0
        };
        let value = records.split_off(..usize::from(size))?;
        if code == wanted && elf::number(value, 0..4) == Some(symbol as u64) {
            return elf::number(value, 4..8).map(|number| number as u32);
        }
    }
    None
}
