//! Each reason for which a call is refused, and its wording.

use std::fmt;

use cuda_inline_compiler::Arch;
use cudarc::driver::DriverError;

use super::Error;
use crate::base::device;

/// Declares each cause with its values and its message, under the variant of `Error` that it makes.
macro_rules! causes {
    ($($variant:ident {
        $($cause:ident $(($($value:ident: $ty:ty),+))? => $text:literal $(, $piece:expr)*;)+
    })+) => {
        #[cfg_attr(not(all(feature = "emulator", feature = "tuner")), allow(dead_code))]
        pub(crate) enum Cause<'a> {
            $($($cause $(($($ty),+))?,)+)+
        }

        #[doc(hidden)]
        impl From<Cause<'_>> for Error {
            #[cold]
            fn from(cause: Cause<'_>) -> Error {
                match cause {$($(
                    Cause::$cause $(($($value),+))? => Error::$variant { message: format!($text $(, $piece)*) },
                )+)+}
            }
        }
    };
}

const SHARING_REMEDY: &str = "list each template instance with `#![instance(\"…\")]`, and make a \
                              `define` a template parameter or a `-D` flag";

causes! {
    NoDevice {
        DriverDidNotStart(error: DriverError) =>
            "the NVIDIA driver did not start: {}; check `nvidia-smi` and CUDA_VISIBLE_DEVICES, or \
             run on the CPU with CUDA_INLINE_DEVICE=virtual", device::describe(error);
        NoSuchGpu(ordinal: usize, count: i32) => "there is no GPU {ordinal}: {} {count}, numbered from 0",
            if device::is_virtual() { "CUDA_INLINE_VIRTUAL_GPUS gives" } else { "the driver sees" };
    }
    Compile {
        CompiledOut(arch: Arch, guard: &'a Option<String>) =>
            "it is compiled out for {arch}: it needs `{}`", guard.as_deref().unwrap_or_default();
        Gap(reason: &'a str) => "it needs what NVRTC lacks: {reason}";
        OtherArch(archs: &'a [Arch], wanted: Arch) =>
            "its `#![arch]` is {}, which does not run on {wanted}", list(archs);
    }
    // Modules and their variables.
    Invalid {
        BytesSize(number: usize, name: &'a str, size: usize, given: usize, is_empty: bool) =>
            "its parameter {number}{} takes {size} bytes, but the argument has {given}; pass {}",
            if name.is_empty() { String::new() } else { format!(", `{name}`,") },
            if is_empty { "`()`, since it holds no data" } else { "`Bytes` of a value with its layout" };
        NulInOutput => "the compiler's output holds a NUL";
        VariableSize(name: &'a str, device: usize, rust: usize) =>
            "`{name}` takes {device} bytes on the device, but {rust} in Rust";
        VariableNotInPtx(name: &'a str, size: usize) => "the PTX has no `{name}` of {size} bytes";
        NoRoomForVariables => "the host has no room for its variables";
        SplitVariable(name: Option<&'a str>) =>
            "it reaches {}, and this variant would get a copy of its own; {SHARING_REMEDY}",
            name.map_or("a mutable `__device__` variable".into(), |it| format!("the mutable variable `{it}`"));
        SplitCode =>
            "it may exchange a function pointer or an object with virtual functions with a kernel \
             that was compiled apart, where that means nothing; {SHARING_REMEDY}";
    }
    // `define`.
    Invalid {
        DefineOverridden(name: &'a str, place: String) =>
            "`define(\"{name}\", …)` would be overridden at {place}; put that `#define` under `#ifndef {name}`";
        DefineTooLate(name: &'a str, place: String) =>
            "`define(\"{name}\", …)` cannot reach the macro call at {place}, which was expanded at \
             build because it also gives host code; give the host code a macro of its own";
        DefineWithoutDefault(name: &'a str) =>
            "`define(\"{name}\", …)` names no macro with a default; give it one with \
             `#![nvrtc(\"-D{name}=…\")]` or under `#ifndef {name}`";
        DefineInSignature(name: &'a str) =>
            "`define(\"{name}\", …)` would change the types of its parameters, which Rust has checked; \
             give that value as a generic argument";
        DefineOfSeveralLines(name: &'a str) => "the value of `define(\"{name}\", …)` must be one line of text";
        DefineInSafeCall =>
            "its conditions were stated without `define`, so this variant has no safe call; use `launch`";
    }
    // Grids.
    Invalid {
        NegativeGrid(size: [i64; 3]) => "the grid's size, {}, is negative", axes(size);
        GridTooLarge(blocks: [i64; 3], limit: [u32; 3]) =>
            "a grid of {} blocks exceeds CUDA's limit of {}; let each thread do more work", axes(blocks), axes(limit);
        EmptyBlock(threads: [i64; 3]) => "a block of {} threads is empty or negative", axes(threads);
        BlockTooLong(threads: [i64; 3], limit: [u32; 3]) =>
            "a block of {} threads exceeds CUDA's limit of {}", axes(threads), axes(limit);
        TooManyThreads(threads: i64, allowed: u32, by_cuda: u32) =>
            "a block of {threads} threads is too large: this kernel allows {allowed}{}; use a smaller \
             block, or let `Grid::covering` choose",
            if allowed < by_cuda { ", given its registers and launch bounds" } else { "" };
        OtherBlock(required: [u32; 3], asked: [i64; 3]) =>
            "its `__block_size__` is {}, but the launch asks for {}; give that, or let `Grid::covering` choose",
            axes(required), axes(asked);
        ClusterDoesNotFit(cluster: [u32; 3], threads: u32, shared_bytes: usize) =>
            "a cluster of {} blocks, each of {threads} threads with {shared_bytes} bytes of dynamic shared \
             memory, does not fit on this context's multiprocessors; use a smaller cluster", axes(cluster);
        NoClusterGiven => "its `__cluster_dims__` leaves the size to the launch; give one with `.cluster(…)`";
        ClusterSize(blocks: [i64; 3], limit: u32) => "a cluster has 1 to {limit} blocks, not {}", axes(blocks);
        OtherCluster(required: [u32; 3], asked: [u32; 3]) =>
            "its own cluster size is {}, from `__cluster_dims__` or `__block_size__`, but the launch asks for {}", axes(required), axes(asked);
        PartOfCluster(blocks: [u32; 3], cluster: [u32; 3]) =>
            "a grid of {} blocks is not a whole number of clusters of {}", axes(blocks), axes(cluster);
        NoClusters(cluster: [u32; 3], first: u32, device: Arch) =>
            "a cluster of {} blocks needs sm_{first} or later, and this GPU is {device}", axes(cluster);
        SharedBytes(dynamic: usize, fixed: usize, limit: usize, device: Arch) =>
            "{dynamic} bytes of dynamic and {fixed} of static shared memory exceed the {limit} that a \
             block can have on this GPU ({device})";
        EmulatedSharedBytes(bytes: usize, limit: u32) =>
            "{bytes} bytes of shared memory exceed the {limit} that a block can have";
        NotResident(blocks: u64, threads: u32, resident: u32, on_each: u32) =>
            "a cooperative launch runs all its {blocks} blocks at once, but only {resident} of {threads} \
             threads fit on this GPU ({on_each} on each multiprocessor); use fewer, and loop over the work";
    }
    // Streams and graphs.
    Invalid {
        NoStream => "no argument is a buffer, so there is no stream to run on; name one with `.on(&stream)`";
        OtherContextObject(position: usize) =>
            "argument {position} is a buffer from another `CudaContext` object and another stream, which \
             cudarc cannot order with this one; make the stream from the buffer's `context()`";
        OtherContext(position: usize, there: usize, here: usize) =>
            "argument {position} is a buffer on {}GPU {there}, but the launch is on GPU {here}; copy it \
             over, or pass a `Ptr` if peer access is on", if there == here { "another context of " } else { "" };
        OtherStreamInCapture =>
            "inside `Graph::capture` every launch runs on the captured stream, but `.on` names another";
        CaptureInCapture => "`Graph::capture` cannot be used inside another capture";
        ReplayInCapture => "a graph cannot be replayed inside `Graph::capture`";
        VariableInCapture => "it cannot be read or written inside a graph capture; do that between replays";
        FreeInCapture =>
            "a buffer from before the capture was dropped inside it, and a graph can free only what it \
             allocates; keep that buffer until the capture has ended";
        FreedElsewhereInCapture =>
            "a buffer that a captured launch or copy uses was dropped before the capture ended, so a replay \
             would use freed memory; keep that buffer for as long as the graph, or allocate it inside, \
             on the captured stream";
        AllocatedElsewhereInCapture =>
            "a buffer was allocated inside the capture, but on another stream, so no replay would clear or \
             fill it. `x.clone()` and `x.stream()` use the stream of `x`; allocate on the captured stream, \
             or before the capture";
        RanElsewhereInCapture =>
            "a copy, memset or launch inside the capture used one of the graph's buffers, but on another \
             stream, so it ran at once and no replay would repeat it. `x.stream()` is the stream of `x`; \
             queue the work on the captured stream, or before the capture";
        UnpinnedCopyInCapture =>
            "the capture has a copy to or from the host's ordinary memory, which may be gone when a replay \
             uses it; copy between replays, or use the slice of a `PinnedHostSlice`. With candle, run the \
             pass once beforehand under `enable_cuda_graph_htod_cache`, and keep that on for the capture";
        UnjoinedStream => "a stream that was forked inside the capture has work left; `join` it before the end";
        SpoiledCapture(is_default: bool) =>
            "the capture was spoiled by a call that cannot be recorded. {}Move any `synchronize` or wait \
             for an earlier event out of it, and copy pinned or unified memory through `as_slice`",
            if is_default {
                "On the default stream only cuda-inline's launches can be, so capture one from `new_stream` \
                 for cudarc's allocations, copies and libraries. "
            } else { "" };
        OtherSteps(before: usize, now: usize) =>
            "an update must queue the same kinds of launch, copy and allocation in the same order, but the \
             graph has {before} steps and the update {now}{}; capture a new graph",
            if before == now { ", which differ" } else { "" };
        UnifiedElsewhere =>
            "an argument is unified memory that is attached to another stream or to the host; launch on that \
             stream, or `attach` it with `CU_MEM_ATTACH_GLOBAL`";
    }
    // Timing and tuning.
    Invalid {
        TimeInCapture => "nothing runs inside a graph's capture, so there is nothing to time; time the replay";
        TimedElsewhere => "it runs in another context than the stream that is timed; give a stream of that one";
        NoCandidates => "it has no candidates";
        Tolerance(relative: f64, absolute: f64) =>
            "both parts of a tolerance must be 0 or more, not {relative} and {absolute}";
        TunePolicy(value: &'a str) => "CUDA_INLINE_TUNE is {value:?}; set it to `auto`, `again` or `off`";
        TuneInCapture =>
            "it has no result yet, and cannot try candidates inside a graph's capture; run it once before \
             the capture, or set CUDA_INLINE_TUNE=off";
        ReplayWhileTuning =>
            "a tuner cannot undo a graph's replay; make the launches themselves, and capture the winner";
        NoRoomToSave(place: &'a str, name: &'a str, bytes: usize) =>
            "the {place} has no room to save the {bytes} bytes of {name}, so tuning could not be undone; \
             tune with less in memory and keep the tuning file, or set CUDA_INLINE_TUNE=off";
        UnseenWrites(name: &'a str) =>
            "it may write through {name}, to memory that the tuner can neither check nor restore; pass \
             an argument as `Holding(value, &mut buffer)`";
        EndlessRehearsal(launches: usize) =>
            "the tuner has held back {launches} launches of one call, which may be waiting for their \
             result; return this error from the closure, and the tuning goes on";
        DroppedWhileTuning(name: &'a str) =>
            "the closure dropped {name}, which is from before the tuning and cannot be restored; replace \
             buffers after `run`, not inside it";
        OtherOutput(name: &'a str, element: Option<usize>, found: &'a str, expected: &'a str, reference: &'a str, is_float: bool) =>
            "{}{name} is {found}, but {expected} with the reference, {reference}. {}If it is only a \
             workspace, allocate it inside the closure",
            element.map_or(String::new(), |it| format!("element {it} of ")),
            if is_float { "If that is near enough, give a `.tolerance(…)`. " } else { "" };
        OtherKeptBuffers(reference: &'a str) =>
            "the buffers that it allocates and keeps differ in number or size from those of the reference, {reference}";
        AllDropped(reasons: &'a str) => "every candidate was dropped:{reasons}";
        OnlyReferenceLeft(first_reason: &'a str) =>
            "every candidate but the reference was dropped, the first because: {first_reason}";
        NothingToCheck =>
            "the reference changes no output on this data, so a wrong candidate could not be told from it; \
             it runs untuned until a call has other data";
    }
    // Programs.
    Invalid {
        KernelName(name: &'a str) =>
            "{name:?} is not a kernel name; use the form `name`, `ns::name` or `name<float, 4>`";
        UnreadableSignature(lowered: &'a str) => "its signature `{lowered}` cannot be read";
        ArgumentCount(taken: &'a [&'a str], given: usize) =>
            "it takes {} arguments ({}), but {given} were given", taken.len(), list(taken);
        ArgumentType(position: usize, given: &'a str, taken: &'a str, look_alike: bool) =>
            "argument {position} is `{given}`, but the kernel takes `{taken}`{}",
            if look_alike { ", with another layout or without `const`" } else { "" };
    }
    // Tensor maps.
    Invalid {
        NoTensorMaps(device: Arch) => "it needs sm_90 or later, and this GPU is {device}";
        TensorRank(tensor: usize, tile: usize, limit: usize) =>
            "the tensor and its tile must have the same 1 to {limit} axes, not {tensor} and {tile}";
        TensorSize(dims: &'a [usize]) => "each size of the tensor must be from 1 to 2^32, not {dims:?}";
        TileSize(tile: &'a [usize]) => "each size of the tile must be from 1 to 256, not {tile:?}";
        TileBytes(tile: &'a [usize], bytes: usize, limit: usize) =>
            "a tile of {tile:?} takes {bytes} bytes, but must fit in the {limit} of a multiprocessor's shared memory";
        TileRow(bytes: usize) => "a row of the tile must be a multiple of 16 bytes, not {bytes}";
        SwizzledRow(bytes: usize, limit: usize) =>
            "a row of the tile takes {bytes} bytes, but this swizzle allows {limit}";
        TensorAddress(address: u64) => "the buffer must start at a multiple of 16 bytes, not at {address:#x}";
        StrideCount(rank: usize, given: usize) => "{rank} axes need {} strides, not {given}", rank - 1;
        Stride(axis: usize, bytes: u128) =>
            "the stride of axis {axis} must be a multiple of 16 bytes below 2^40, not {bytes}; pad the \
             rows, and give `strides`";
        TensorBeyondBuffer(dims: &'a [usize], reach: u128, len: usize) =>
            "a tensor of {dims:?} spans {reach} elements, but the buffer has {len}";
    }
}

fn list(items: &[impl fmt::Display]) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join(", ")
}

/// `8`, or `8 x 4 x 1`.
fn axes(size: [impl Into<i64>; 3]) -> String {
    match size.map(Into::into) {
        [x, 1, 1] => x.to_string(),
        [x, y, z] => format!("{x} x {y} x {z}"),
    }
}
