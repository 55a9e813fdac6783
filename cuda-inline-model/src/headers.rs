//! Which headers a device compile has, and what the others might have defined.

use crate::abi::System;
use crate::words::{has_prefix, listed};

/// The C headers that have a stand-in, as have their `<c…>` forms.
const C_STAND_INS: &str =
    "stdint stddef stdlib stdio string math float limits assert inttypes stdbool errno";

/// The other standard headers that have one.
const OTHER_STAND_INS: &str =
    "type_traits limits utility algorithm initializer_list array endian.h";

/// NVRTC has built in what these declare for the device, and the toolkit's own files compile.
pub const BUILT_IN: &str = "cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h";

/// Each toolkit header that device code can include, with parts of the names that it declares, the
/// macros that it defines (`*` is any text), and the one of these that it includes.
#[rustfmt::skip]
const TOOLKIT: &[(&str, &str, &str, &str)] = &[
    ("cuda_bf16.h", "bfloat16", "__CUDA_BF16_H__ __CUDA_BF16_TYPES_EXIST__", "cuda_fp16.h"),
    ("cuda_fp8.h", "fp8", "__CUDA_FP8_H__ __CUDA_FP8_TYPES_EXIST__", "cuda_bf16.h"),
    ("cuda_fp16.h", "half", "__CUDA_FP16_H__ __CUDA_FP16_TYPES_EXIST__", ""),
    ("cuda_fp6.h", "", "", ""),
    ("cuda_fp4.h", "", "", ""),
    ("curand_kernel.h", "curand", "CURAND_KERNEL_H_", ""),
    ("cooperative_groups.h", "cooperative_groups", "_COOPERATIVE_GROUPS_H_", ""),
    ("mma.h", "nvcuda wmma", "", "cuda_fp16.h"),
    ("math_constants.h", "CUDART_", "CUDART_*_F", ""),
    ("cuComplex.h", "Complex", "CU_COMPLEX_H_", ""),
    ("cuda.h", "CUtensorMap", "__cuda_cuda_h__", ""),
    ("cuda_pipeline.h", "", "", ""),
    ("cuda_pipeline_primitives.h", "", "", ""),
    ("cuda_awbarrier.h", "", "", ""),
    ("cuda_awbarrier_primitives.h", "", "", ""),
];

/// The flags that the runtime's headers have as macros in every toolkit: a start, and its endings.
#[rustfmt::skip]
const RUNTIME_MACROS: &[(&str, &str)] = &[
    ("cuda", "CpuDeviceId InvalidDeviceId IpcMemLazyEnablePeerAccess PeerAccessDefault"),
    ("cudaArray", "ColorAttachment Cubemap Default DeferredMapping Layered Sparse SurfaceLoadStore TextureGather"),
    ("cudaDevice", "BlockingSync LmemResizeToMax MapHost Mask"),
    ("cudaDeviceSchedule", "Auto BlockingSync Mask Spin Yield"),
    ("cudaEvent", "BlockingSync Default DisableTiming Interprocess RecordDefault RecordExternal WaitDefault WaitExternal"),
    ("cudaHostAlloc", "Default Mapped Portable WriteCombined"),
    ("cudaHostRegister", "Default IoMemory Mapped Portable ReadOnly"),
    ("cudaMemAttach", "Global Host Single"),
    ("cudaOccupancy", "Default DisableCachingOverride"),
    ("cudaStream", "Default Legacy NonBlocking PerThread"),
    ("cudaSurfaceType", "1D 1DLayered 2D 2DLayered 3D Cubemap CubemapLayered"),
    ("cudaTextureType", "1D 1DLayered 2D 2DLayered 3D Cubemap CubemapLayered"),
];

const TOOLKIT_FOLDERS: &str = "cooperative_groups cuda cub nv";

/// The parts of those folders that only host code can use.
const HOST_PARTS: [&str; 5] = [
    "cub/device/",
    "cub/util_allocator",
    "cuda/memory_resource",
    "cuda/stream_ref",
    "cuda/experimental/",
];

/// The standard headers that are left out.
const STANDARD: &str = "any atomic barrier bit bitset cctype cfenv charconv chrono ciso646 \
    clocale codecvt compare complex concepts condition_variable coroutine csetjmp csignal cstdarg \
    ctime cuchar cwchar cwctype deque exception execution filesystem forward_list fstream \
    functional future iomanip ios iosfwd iostream istream iterator latch list locale map memory \
    memory_resource mutex new numbers numeric optional ostream queue random ranges ratio regex \
    scoped_allocator semaphore set shared_mutex source_location span sstream stack stdexcept \
    stop_token streambuf string string_view syncstream system_error thread tuple typeindex \
    typeinfo unordered_map unordered_set valarray variant vector version \
    complex.h ctype.h fcntl.h fenv.h locale.h malloc.h memory.h omp.h setjmp.h signal.h \
    stdarg.h time.h wchar.h wctype.h sys/stat.h sys/types.h";

const LINUX: &str = "alloca.h byteswap.h cxxabi.h dirent.h dlfcn.h execinfo.h features.h getopt.h \
    libgen.h poll.h pthread.h sched.h semaphore.h strings.h unistd.h sys/ioctl.h sys/mman.h \
    sys/param.h sys/resource.h sys/socket.h sys/syscall.h sys/sysinfo.h sys/time.h sys/wait.h";

const WINDOWS: &str = "windows.h Windows.h direct.h intrin.h io.h";

/// The toolkit's headers that are for the host, or that NVRTC has built in.
const HOST_TOOLKIT: &str = "nvml.h nvrtc.h nvJitLink.h nvFatbin.h nvPTXCompiler.h nvvm.h nvblas.h cupti.h nvjpeg.h npp.h cufile.h \
    builtin_types.h channel_descriptor.h common_functions.h cudaTypedefs.h cudaProfiler.h \
    cuda_device_runtime_api.h cuda_fp16.hpp cuda_bf16.hpp cuda_gl_interop.h cuda_occupancy.h \
    cuda_profiler_api.h cuda_texture_types.h cuda_surface_types.h device_atomic_functions.h \
    device_functions.h device_types.h driver_functions.h driver_types.h host_defines.h \
    library_types.h math_functions.h surface_types.h texture_types.h texture_fetch_functions.h \
    vector_functions.h vector_types.h";

const HOST_TOOLKIT_PREFIXES: &str =
    "cublas cufft curand cusolver cusparse sm_2 sm_3 sm_6 crt/ thrust/ nvtx3/";

/// The starts of the names of well-known headers that a machine with nvcc may lack.
const OPTIONAL_PREFIXES: &str =
    "mpi.h Python.h nccl.h nvToolsExt.h cudnn cutensor sys/ torch/ ATen/ c10/ pybind11/ GL/";

/// Headers that are left out, by the starts of their names, with the starts of their macros' names.
#[rustfmt::skip]
const MACRO_FAMILIES: &[(&str, &str)] = &[
    ("fenv.h cfenv", "FE_"),
    ("wchar.h cwchar", "WINT_ WEOF"),
    (WITH_STRING, "WINT_ WEOF LC_"),
    ("signal.h csignal", "SIGINT SIGTERM SIGSEGV SIGKILL SIGABRT SIGFPE SIG_"),
    ("locale.h clocale", "LC_"),
    ("fcntl.h", "O_RD O_WR O_CREAT O_DIRECT O_CLOEXEC O_NONBLOCK"),
    ("unistd.h", "_POSIX_ _POSIX2_ _XOPEN_ _SC_ STDIN_ STDOUT_ STDERR_"),
    ("sys/param.h", "NBBY MAXPATHLEN EXEC_PAGESIZE"),
    ("sys/user.h", "PAGE_"),
    ("sys/mman.h", "MAP_ANON MAP_HUGE MAP_SHARED MAP_PRIVATE PROT_ MADV_"),
    ("atomic stdatomic.h memory future", "ATOMIC_BOOL_ ATOMIC_CHAR ATOMIC_INT_ ATOMIC_LONG_ ATOMIC_LLONG_"),
    ("Python.h", "PY_ Py_"),
    ("torch/ ATen/ c10/", "TORCH_VERSION"),
    ("cublas", "CUBLAS_VER"),
    ("cudnn", "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL CUDNN_VERSION"),
    ("cufft", "CUFFT_VER"),
    ("curand", "CURAND_VER"),
    ("cusolver", "CUSOLVER_VER"),
    ("cusparse", "CUSPARSE_VER"),
    ("cutensor", "CUTENSOR_MAJOR CUTENSOR_MINOR CUTENSOR_PATCH CUTENSOR_VERSION"),
    ("nccl.h", "NCCL_MAJOR NCCL_MINOR NCCL_PATCH NCCL_VERSION"),
    ("mpi.h", "MPI_VERSION MPI_SUBVERSION OPEN_MPI OMPI_ MPICH"),
    ("linux/", "LINUX_VERSION KERNEL_VERSION"),
];

/// The toolkit's and the host's headers that include `<stdint.h>` under nvcc.
const WITH_STDINT: &str = "inttypes.h cinttypes cuda.h cuda/ cub/ thrust/ cooperative_groups \
    cuda_pipeline cuda_awbarrier torch/ ATen/ c10/ cublas cudnn atomic chrono complex fstream \
    iostream istream memory mutex ostream random sstream thread";

/// The standard headers that include `<string>`, and with it a good part of the C library.
const WITH_STRING: &str = "bitset complex condition_variable filesystem fstream future iomanip ios \
    istream locale mutex ostream random regex sstream stdexcept streambuf system_error";

/// Whether a device compile has this header, as a stand-in or from the toolkit.
pub fn is_device_header(name: &str) -> bool {
    match name.split_once('/') {
        Some(("thrust", file)) => file == "complex.h",
        Some((folder, _)) => {
            listed(TOOLKIT_FOLDERS, folder) && !is_host_part(name) && !name.contains("..")
        }
        None => {
            c_stem(name).is_some()
                || listed(OTHER_STAND_INS, name)
                || listed(BUILT_IN, name)
                || TOOLKIT.iter().any(|row| row.0 == name)
        }
    }
}

/// The toolkit's header that a name like this one comes from.
pub fn likely_header_of(name: &str) -> Option<&'static str> {
    let declares = |parts: &str| parts.split_whitespace().any(|part| name.contains(part));
    let found = TOOLKIT.iter().find(|row| declares(row.1));
    found
        .map(|row| row.0)
        .or((name == "cub").then_some("cub/cub.cuh"))
}

/// Whether including the toolkit's `header` defines the macro `name`.
pub fn defines(header: &str, name: &str) -> bool {
    let fits = |pattern: &str| match pattern.split_once('*') {
        Some((start, end)) => name.starts_with(start) && name.ends_with(end),
        None => name == pattern,
    };
    let mut rows = TOOLKIT.iter().filter(|row| row.0 == header);
    rows.any(|&(_, _, macros, included)| macros.split(' ').any(fits) || defines(included, name))
}

/// Whether it is a macro that `cuda_runtime.h` defines in every toolkit.
pub fn is_runtime_macro(name: &str) -> bool {
    let mut rows = RUNTIME_MACROS.iter();
    rows.any(|(start, endings)| {
        name.strip_prefix(start)
            .is_some_and(|it| listed(endings, it))
    })
}

/// Whether it is a well-known header for host code, or one that NVRTC has built in.
pub fn is_host_header(name: &str) -> bool {
    nvcc_finds(name, System::Linux) || listed(WINDOWS, name) || has_prefix(OPTIONAL_PREFIXES, name)
}

/// Whether this header, which is left out, comes with every nvcc and host compiler on `system`.
pub fn nvcc_finds(name: &str, system: System) -> bool {
    let systems = match system {
        System::Linux => LINUX,
        System::Windows => WINDOWS,
    };
    let lists = [STANDARD, systems, HOST_TOOLKIT];
    lists.iter().any(|list| listed(list, name))
        || is_host_part(name)
        || has_prefix(HOST_TOOLKIT_PREFIXES, name)
}

fn is_host_part(name: &str) -> bool {
    HOST_PARTS.iter().any(|part| name.starts_with(part))
}

/// `math` for both `math.h` and `cmath`.
pub fn c_stem(name: &str) -> Option<&str> {
    name.strip_suffix(".h")
        .or(name.strip_prefix('c'))
        .filter(|stem| listed(C_STAND_INS, stem))
}

/// Whether including `header` gives the macros of the C header `c_header`, under nvcc.
pub fn brings(header: &str, c_header: &str) -> bool {
    c_stem(header) == c_stem(c_header)
        || match c_header {
            "stdint.h" => {
                header == "string"
                    || [WITH_STDINT, WITH_STRING]
                        .iter()
                        .any(|it| has_prefix(it, header))
            }
            "errno.h" => header == "string" || has_prefix(WITH_STRING, header),
            "float.h" => has_prefix("cub/ thrust/ torch/ ATen/", header),
            _ => false,
        }
}

/// Whether `header`, which is left out, may define the macro `name`. A library that we do not know
/// is taken to name its macros after its folder or its file, as `<zlib.h>` has `ZLIB_VERSION`.
pub fn may_define(header: &str, name: &str) -> bool {
    if is_include_guard(header, name) {
        return true;
    }
    let mut families = MACRO_FAMILIES
        .iter()
        .filter(|it| has_prefix(it.0, header))
        .peekable();
    if families.peek().is_some() || is_host_header(header) {
        return families.any(|family| has_prefix(family.1, name));
    }
    let library = header.split(['/', '.', '_', '-']).next().unwrap_or(header);
    let prefix = name.trim_start_matches('_').split('_').next();
    library != "cuda" && prefix.is_some_and(|prefix| prefix.eq_ignore_ascii_case(library))
}

/// Whether `name` is the guard that glibc or libstdc++ gives `header`.
fn is_include_guard(header: &str, name: &str) -> bool {
    let is_named = |guarded: &str| guarded.eq_ignore_ascii_case(&header.replace(['/', '.'], "_"));
    let guarded = name.strip_prefix("_GLIBCXX_");
    let guarded = guarded.or(name.strip_prefix('_').filter(|it| it.ends_with("_H")));
    guarded.is_some_and(is_named) && nvcc_finds(header, System::Linux)
}
