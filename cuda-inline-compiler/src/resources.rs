//! A kernel's use of registers and memory, read from the assembler's and the linker's reports.

use crate::{Artifact, elf};

/// Hopper keeps this much shared memory of each block for itself, and only its linker counts it.
const HOPPER_RESERVED_BYTES: u32 = 1024;

/// What one kernel uses of the GPU, as the assembler reports it.
///
/// Registers and shared memory limit how many blocks fit on a multiprocessor at once. Stack and
/// spills live in local memory, which is as slow as global memory.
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
    /// Reads reports such as these. The linker's comes last and wins, as it counts the callees.
    ///
    /// ```text
    /// ptxas info    : Compiling entry function 'saxpy' for 'sm_90'
    /// ptxas info    : Function properties for saxpy
    /// ptxas         .     8 bytes stack frame, 4 bytes spill stores, 4 bytes spill loads
    /// ptxas info    : Used 32 registers, used 1 barriers, 40 bytes smem
    /// info    : Function properties for 'saxpy':
    /// info    : used 40 registers, used 1 barriers, 16 stack, 40 bytes smem, 0 bytes lmem
    /// ```
    pub(crate) fn of(artifact: &Artifact, kernel: &str) -> Option<Resources> {
        let mut found = Resources::default();
        let (mut in_kernel, mut is_kernel) = (false, false);
        let mut linked = false;
        for line in artifact.log.lines().filter(|line| is_report(line)) {
            if let Some((_, name)) = line.split_once("Function properties for ") {
                in_kernel = name.trim_matches(['\'', ':', ' ']) == kernel;
                linked |= in_kernel && line.starts_with("info");
            } else if in_kernel {
                for (unit, field) in [
                    (" registers", &mut found.registers),
                    (" bytes smem", &mut found.shared_bytes),
                    (" bytes spill stores", &mut found.spill_store_bytes),
                    (" bytes spill loads", &mut found.spill_load_bytes),
                ] {
                    *field = number_before(line, unit).unwrap_or(*field);
                }
                for unit in [" bytes stack frame", " bytes cumulative stack", " stack,"] {
                    let bytes = number_before(line, unit).unwrap_or(0);
                    found.local_bytes = found.local_bytes.max(bytes);
                }
                // A device function has a stack line, but no register line.
                is_kernel |= line.contains(" registers");
            }
        }
        if linked && artifact.log.contains("' for 'sm_90") {
            found.shared_bytes = found.shared_bytes.saturating_sub(HOPPER_RESERVED_BYTES);
        }
        // From Hopper on, the reports leave constants out.
        let constants = elf::section_size(&artifact.cubin, ".nv.constant3");
        found.constant_bytes = constants.unwrap_or(0) as u32;
        is_kernel.then_some(found)
    }
}

/// Whether a line of a log belongs to a resource report, and so is no diagnostic.
pub(crate) fn is_report(line: &str) -> bool {
    ["ptxas info ", "ptxas         .", "info    :"]
        .iter()
        .any(|start| line.starts_with(start))
        || line.starts_with("    ") && line.ends_with(" bytes spill loads")
}

fn number_before(line: &str, unit: &str) -> Option<u32> {
    let (before, _) = line.split_once(unit)?;
    before.rsplit(' ').next()?.parse().ok()
}
