//! Compiling for another platform than the one that NVRTC runs on.

use crate::{assert_has, request};
use cuda_inline_compiler::{Cache, Error, Request, compile};
use cuda_inline_model::{Abi, Cpu, System};

const WIDEN: &str = "__global__ void widen(const char* text, int* out) { *out = *text; }";

fn for_platform(system: System, cpu: Cpu, source: &str) -> Request {
    Abi::new(system, cpu).as_target(|| request(source))
}

#[track_caller]
fn assert_refused(request: &Request, part: &str) {
    match compile(request) {
        Err(Error::Unsupported(why)) => assert_has(&why, part),
        other => panic!("expected a refusal, got {:?}", other.map(|it| it.ptx)),
    }
}

#[test]
#[cfg_attr(windows, ignore = "`char` is signed on every Windows")]
fn char_has_the_targets_sign_although_the_cache_is_shared() {
    let dir = tempfile::tempdir().unwrap();
    let cache = Cache::at(dir.path().to_owned());
    for (cpu, load) in [(Cpu::X86, "ld.global.s8"), (Cpu::Arm, "ld.global.u8")] {
        let request = for_platform(System::Linux, cpu, WIDEN);
        assert_has(&cache.fetch(&request, None).unwrap().0.ptx, load);
    }
}

#[test]
fn another_system_is_refused() {
    let other = match Abi::NATIVE.system {
        System::Linux => System::Windows,
        System::Windows => System::Linux,
    };
    let request = for_platform(other, Abi::NATIVE.cpu, WIDEN);
    assert_refused(&request, "gives `long` another size: build on ");
}
