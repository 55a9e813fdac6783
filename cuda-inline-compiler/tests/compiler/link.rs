//! Device linking.

use crate::{assert_has, failure, request, strings, with_flags};
use cuda_inline_compiler::{Arch, Error, Goal, LinkedFile, Request, compile};

const CALLER: &str = r#"
    __device__ int g(int);
    extern "C" __global__ void k(int* x) {
        __shared__ int tile[64];
        tile[threadIdx.x] = *x;
        __syncthreads();
        *x = g(tile[2]);
    }"#;

fn ptx_library(arch: Arch) -> LinkedFile {
    let source = "__constant__ int table[8];
        __device__ int g(int i) {
            __shared__ int own[32];
            volatile int a[50];
            own[i] = a[i] = table[i];
            return a[3] + own[a[4]];
        }";
    let request = Request {
        arch,
        goal: Goal::Ptx,
        ..with_flags(source, &["-rdc=true"])
    };
    LinkedFile {
        name: "g.ptx".to_owned(),
        bytes: compile(&request).unwrap().ptx.into_bytes(),
    }
}

/// What `nvcc -rdc=true -cubin` would make, which this crate never hands out: its code is linked.
fn native_library(option: &str, getter: &str) -> LinkedFile {
    use std::ffi::{CString, c_char, c_int, c_void};
    use std::mem::ManuallyDrop;
    use std::ptr::{null, null_mut};
    type Program = *mut c_void;
    type Text = *const c_char;
    let toolkit = crate::toolkit();
    let cuda_inline_compiler::Version { major, minor } = toolkit.version();
    let builtins = match cfg!(windows) {
        true => format!("nvrtc-builtins64_{major}{minor}.dll"),
        false => format!("libnvrtc-builtins.so.{major}.{minor}"),
    };
    let option = CString::new(option).unwrap();
    let options = [c"-arch=sm_90".as_ptr(), option.as_ptr()];
    let source = c"__device__ int g(int i) { return i * 12345; }";
    // SAFETY: the types are those of `nvrtc.h`, and the buffer has the size that NVRTC asks for.
    unsafe {
        let open = |path| ManuallyDrop::new(libloading::Library::new(path).unwrap());
        open(toolkit.nvrtc_path().with_file_name(builtins));
        let nvrtc = open(toolkit.nvrtc_path().to_owned());
        type Create = unsafe extern "C" fn(
            *mut Program,
            Text,
            Text,
            c_int,
            *const Text,
            *const Text,
        ) -> c_int;
        type Compile = unsafe extern "C" fn(Program, c_int, *const Text) -> c_int;
        type Get = unsafe extern "C" fn(Program, *mut c_void) -> c_int;
        let (mut program, mut size) = (null_mut(), 0usize);
        nvrtc.get::<Create>("nvrtcCreateProgram").unwrap()(
            &mut program,
            source.as_ptr(),
            null(),
            0,
            null(),
            null(),
        );
        assert_eq!(
            nvrtc.get::<Compile>("nvrtcCompileProgram").unwrap()(program, 2, options.as_ptr()),
            0
        );
        nvrtc.get::<Get>(format!("{getter}Size").as_str()).unwrap()(
            program,
            (&raw mut size).cast(),
        );
        let mut bytes = vec![0u8; size];
        nvrtc.get::<Get>(getter).unwrap()(program, bytes.as_mut_ptr().cast());
        LinkedFile {
            name: "g.bin".to_owned(),
            bytes,
        }
    }
}

#[test]
fn resources_count_the_linked_callee() {
    let newest = *crate::toolkit().architectures().unwrap().last().unwrap();
    for (number, flag) in [(80, "-w"), (90, "-w"), (90, "-dlto"), (newest, "-w")] {
        let arch = Arch::of_device(number / 10, number % 10);
        let libraries = vec![ptx_library(arch)];
        let artifact = compile(&Request {
            arch,
            libraries,
            ..with_flags(CALLER, &[flag])
        })
        .unwrap();
        let resources = artifact.resources("k").unwrap();
        assert_eq!(
            (resources.shared_bytes, resources.constant_bytes),
            (256 + 128, 32),
            "{arch}"
        );
        assert!(
            resources.registers > 0 && resources.local_bytes >= 200,
            "{resources:?}"
        );
        assert_eq!(artifact.resources("_Z1gi"), None);
        assert_has(&artifact.ptx, ".entry k(");
    }
}

#[test]
fn cubins_and_lto_ir_are_told_by_content() {
    let cubin = native_library("-rdc=true", "nvrtcGetCUBIN");
    let lto_ir = native_library("-dlto", "nvrtcGetLTOIR");
    for (library, flag, inlined) in [
        (&cubin, "-w", false),
        (&cubin, "-dlto", false),
        (&lto_ir, "-w", false),
        (&lto_ir, "-dlto", true),
    ] {
        let request = Request {
            libraries: vec![library.clone()],
            ..with_flags(CALLER, &[flag])
        };
        let artifact = compile(&request).unwrap();
        assert!(artifact.resources("k").is_some());
        assert_eq!(artifact.ptx.contains("12345"), inlined);
    }
}

#[test]
fn a_kernel_can_launch_another_and_keeps_its_name() {
    let source = "template <int N> __global__ void inner(int* x) { *x = N; }\n\
                  static __global__ void outer(int* x) { inner<1><<<1, 1>>>(x); }";
    for flag in ["-w", "-dlto"] {
        let names = strings(&["outer", "inner<2>"]);
        let artifact = compile(&Request {
            device_runtime: true,
            names,
            ..with_flags(source, &[flag])
        })
        .unwrap();
        for name in &artifact.lowered {
            assert!(
                artifact.resources(name).is_some(),
                "{name} is not in\n{}",
                artifact.log
            );
            assert!(
                artifact
                    .cubin
                    .windows(name.len())
                    .any(|bytes| bytes == name.as_bytes())
            );
        }
        assert_eq!(artifact.warnings(), []);
    }
}

#[test]
fn an_archive_links_like_any_library() {
    let bytes = std::fs::read(crate::toolkit().device_runtime_path().unwrap()).unwrap();
    let source = "__global__ void inner() {} __global__ void outer() { inner<<<1, 1>>>(); }";
    assert_has(
        &failure(&with_flags(source, &["-rdc=true"])).0,
        "Undefined reference",
    );
    let libraries = vec![LinkedFile {
        name: "libown.a".to_owned(),
        bytes,
    }];
    let artifact = compile(&Request {
        libraries,
        ..request(source)
    })
    .unwrap();
    assert!(artifact.resources("_Z5outerv").is_some());
}

#[test]
fn an_unresolved_symbol_is_named() {
    for flag in ["-rdc=true", "-dlto"] {
        let (log, diagnostics) = failure(&with_flags(CALLER, &[flag]));
        assert_has(&log, "'g(int)'");
        assert_has(&diagnostics[0].message, "'g(int)'");
    }
}

#[test]
fn link_time_optimisation_obeys_the_numerics_flags() {
    let source = "__global__ void k(float* x) { x[0] = x[1] * x[2] + x[3]; x[4] /= x[5]; }";
    let ptx = |flag| compile(&with_flags(source, &["-dlto", flag])).unwrap().ptx;
    assert_has(&ptx("-w"), "div.rn.f32");
    assert_has(&ptx("-fmad=false"), "mul.rn.f32");
    assert_has(&ptx("--ftz=true"), "fma.rn.ftz.f32");
    assert_has(&ptx("--prec-div=false"), "div.full.f32");
}

#[test]
fn a_bad_library_is_named() {
    let with = |bytes: &[u8]| {
        let libraries = vec![LinkedFile {
            name: "lib/bad.bin".to_owned(),
            bytes: bytes.to_vec(),
        }];
        compile(&Request {
            libraries,
            ..request("__global__ void k() {}")
        })
        .map(|artifact| artifact.log)
        .unwrap_err()
    };
    assert!(matches!(with(b""), Error::Invalid(_)));
    let linked = compile(&request("__global__ void other() {}"))
        .unwrap()
        .cubin;
    for bytes in [
        b"hello",
        &b".version 8.0\nbogus"[..],
        &linked,
        b"\x50\xed\x55\xba\x01\0\x10\0",
    ] {
        assert_has(&with(bytes).to_string(), "lib/bad.bin");
    }
    let cubin = native_library("-rdc=true", "nvrtcGetCUBIN").bytes;
    let lto_ir = native_library("-dlto", "nvrtcGetLTOIR").bytes;
    let archive = crate::toolkit()
        .device_runtime_path()
        .map(|it| std::fs::read(it).unwrap());
    for bytes in [cubin, lto_ir].into_iter().chain(archive) {
        for length in [20, 70, 100, bytes.len() / 2, bytes.len() - 20] {
            assert_has(&with(&bytes[..length]).to_string(), "lib/bad.bin");
        }
    }
}
