//! Changing any one input misses, and the log says which.

use crate::child::{Home, compiled, hit, run};
use crate::{assert_has, install, toolkit};
use std::fs;
use std::path::Path;

#[test]
fn each_input_of_the_request_is_in_the_key() {
    for (before, after, why) in [
        ("", "source=//", "source changed"),
        ("", "header=//", "header `value.h` changed"),
        (
            "",
            "flag=--ftz=true",
            "flags changed from `` to `--ftz=true`",
        ),
        (
            "define=1",
            "define=2",
            "define `TILE` changed from `1` to `2`",
        ),
        (
            "",
            "instance=k<char>",
            "instances changed from `k<int>` to `k<int>, k<char>`",
        ),
        (
            "",
            "arch=sm_90a",
            "architecture changed from sm_90 to sm_90a",
        ),
        ("", "goal=ptx", "goal changed from Cubin to Ptx"),
        ("library=1", "library=2", "library `a.ptx` changed"),
        ("library=1", "library=1 cudadevrt=1", "cudadevrt was added"),
    ] {
        let home = Home::new();
        if after.contains("cudadevrt") && toolkit().device_runtime_path().is_none() {
            assert_has(&home.run(after).stderr, "CUDA 12.9 or later");
            continue;
        }
        let logged = |words| run(home.child(words).env("CUDA_INLINE_LOG", "1"));
        assert_has(&logged(before).stderr, "no recent entry has this name");
        let report = logged(after);
        assert_eq!(report.origin(), "Compiled");
        assert_has(&report.stderr, &format!(": {why}\n"));
        assert_has(&report.stderr, &format!(" ms, {}", toolkit()));
        assert_has(&logged(before).stderr, "test: k: cache hit for sm_90");
        assert_eq!(logged(after).origin(), "Disk");
    }
}

/// Replaces a link with a copy of its file, with one bit changed right after the first `marker`.
fn edit(path: &Path, marker: &[u8]) {
    let mut bytes = fs::read(path).unwrap();
    // SAFETY: both pointers are valid for their lengths. A loop in a debug build would take
    // seconds.
    let found = unsafe {
        libc::memmem(
            bytes.as_ptr().cast(),
            bytes.len(),
            marker.as_ptr().cast(),
            marker.len(),
        )
    };
    assert!(!found.is_null());
    let at = found.addr() - bytes.as_ptr().addr() + marker.len();
    bytes[at] ^= 1;
    fs::remove_file(path).unwrap();
    fs::write(path, bytes).unwrap();
}

#[test]
fn each_part_of_the_toolkit_counts_even_at_the_same_size() {
    const BUILD_ID: &[u8] = b"\x03\0\0\0GNU\0";
    let (home, major) = (Home::new(), toolkit().version().major);
    install::whole(&home.path("cuda"), "lib", "include", false);
    let fetch = || {
        let mut child = home.child(install::linking());
        run(child
            .env("CUDA_INLINE_TOOLKIT", home.path("cuda"))
            .env("CUDA_INLINE_LOG", "1"))
    };
    fetch();
    for (file, marker, why) in [
        (
            format!("lib/libnvrtc.so.{major}"),
            BUILD_ID,
            ": NVRTC changed from",
        ),
        (
            format!("lib/libnvJitLink.so.{major}"),
            BUILD_ID,
            ": linker changed from",
        ),
        (
            "lib/libcudadevrt.a".to_owned(),
            b"!<arch>\n/               ",
            ": cudadevrt changed from",
        ),
        (
            "include/cuda_runtime_api.h".to_owned(),
            b"#define CUDART_VERSION  1",
            ": toolkit headers changed from",
        ),
    ] {
        if why.contains("cudadevrt") && toolkit().device_runtime_path().is_none() {
            continue;
        }
        assert_eq!(fetch().origin(), "Disk");
        edit(&home.path("cuda").join(file), marker);
        let report = fetch();
        assert_eq!(report.origin(), "Compiled");
        assert_has(&report.stderr, why);
    }
}

#[test]
fn another_copy_of_the_same_toolkit_hits() {
    let home = Home::new();
    for root in ["a", "b"] {
        install::whole(&home.path(root), "lib64", "include", true);
    }
    let header = home.path("b/include/cuda_runtime_api.h");
    let text = fs::read(&header).unwrap();
    fs::remove_file(&header).unwrap();
    fs::write(&header, text).unwrap();
    run(home.child("").env("CUDA_INLINE_TOOLKIT", home.path("a"))).is(compiled, 0);
    run(home.child("").env("CUDA_INLINE_TOOLKIT", home.path("b"))).is(hit, 0);
}
