//! Finding toolkits, and choosing among them.

use crate::child::{Home, compiled, run};
use crate::{assert_has, install, toolkit};
use cuda_inline_compiler::Version;
use std::fs;
use std::path::Path;

/// Compiles with the headers of each package, and links, with the toolkit in `root`
/// alone.
fn assert_complete(home: &Home, root: &Path) {
    let words = "header=#include<cuda_fp16.h> header=#include<cuda/std/cstdint> \
                 header=#include<crt/host_config.h>";
    let mut child = home.child(&format!("{} {words}", install::linking()));
    child
        .env("CUDA_INLINE_TOOLKIT", root)
        .env("CUDA_INLINE_DUMP_DIR", home.path("dump"));
    assert_eq!(run(&mut child).origin(), "Compiled");
    let dump = fs::read_dir(home.path("dump"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let flags = fs::read_to_string(dump.join("flags.txt")).unwrap();
    let mut includes = flags
        .lines()
        .filter_map(|flag| flag.strip_prefix("--include-path="));
    assert!(
        includes.all(|dir| Path::new(dir).starts_with(root)),
        "{flags}"
    );
}

#[test]
fn each_layout_with_one_prefix_works() {
    let arm = cfg!(target_arch = "aarch64");
    let (multiarch, conda) = match arm {
        true => ("lib/aarch64-linux-gnu", "targets/sbsa-linux/include"),
        false => ("lib/x86_64-linux-gnu", "targets/x86_64-linux/include"),
    };
    for (lib, include, chain) in [
        ("lib64", "include", true),
        (multiarch, "include", true),
        ("lib", conda, true),
        ("nvidia/cu13/lib", "nvidia/cu13/include", false),
    ] {
        let home = Home::new();
        install::whole(&home.path("cuda"), lib, include, chain);
        assert_complete(&home, &home.path("cuda"));
    }
}

#[test]
fn wheels_with_a_folder_each_work() {
    let home = Home::new();
    let wheel = |below: &str| home.path("site/nvidia").join(below);
    install::nvrtc(&wheel("cuda_nvrtc/lib"), false);
    install::file(toolkit().linker_path(), &wheel("nvjitlink/lib"));
    install::file(toolkit().device_runtime_path(), &wheel("cuda_runtime/lib"));
    install::headers(&wheel("cuda_runtime/include"));
    for (name, package) in [
        ("crt", "cuda_nvcc"),
        ("cccl", "cuda_cccl"),
        ("cuda", "cuda_cccl"),
        ("cub", "cuda_cccl"),
    ] {
        let (from, to) = (
            wheel("cuda_runtime/include").join(name),
            wheel(package).join("include"),
        );
        if from.exists() {
            fs::create_dir_all(&to).unwrap();
            fs::rename(from, to.join(name)).unwrap();
        }
    }
    assert_complete(&home, &home.path("site"));
}

#[test]
fn nvrtc_alone_compiles_plain_kernels_and_says_what_it_lacks() {
    let home = Home::new();
    install::nvrtc(&home.path("cuda/lib64"), true);
    let with = |words| {
        run(home
            .child(words)
            .env("CUDA_INLINE_TOOLKIT", home.path("cuda")))
    };
    with("").is(compiled, 0);
    assert_eq!(with("source=#include<cuda_runtime.h>").origin(), "Compiled");
    assert_has(
        &with("header=#include<curand_kernel.h>").stderr,
        "lacks the headers of cudart, cccl",
    );
    assert_has(&with("flag=-dlto").stderr, "device linking needs nvJitLink");
}

#[test]
fn nvrtc_alone_has_the_common_headers_or_names_the_release_that_does() {
    let home = Home::new();
    install::nvrtc(&home.path("site/nvidia/cu13/lib"), false);
    let with = |words, data: &str| {
        let mut child = home.child(words);
        child.env("XDG_DATA_HOME", home.path(data));
        run(child.env("CUDA_INLINE_TOOLKIT", home.path("site")))
    };
    let headers = "header=#include<cuda_fp16.h> header=#include<cuda/std/cstdint> \
                   header=static_assert(sizeof(__half2)==sizeof(cuda::std::int32_t));";
    if toolkit().version() < Version::new(13, 3) {
        return assert_has(
            &with(headers, "data").stderr,
            "only NVRTC 13.3 and later carry",
        );
    }
    fs::write(home.path("file"), "").unwrap();
    with("", "file").is(compiled, 0);
    assert_has(
        &with(headers, "file").stderr,
        "cannot write those that it carries",
    );
    assert_eq!(with(headers, "data").origin(), "Compiled");
    assert_has(&with(headers, "elsewhere").lines[0], "nvrtc=false");
    assert!(!home.path("elsewhere").exists());
}

#[test]
fn places_are_searched_in_order() {
    let home = Home::new();
    let mut child = home.child("toolkits");
    child
        .env_remove("CUDA_INLINE_TOOLKIT")
        .env("CUDA_HOME", home.path("a"))
        .env("CUDA_PATH", home.path("b"));
    child
        .env("CONDA_PREFIX", home.path("c"))
        .env("LD_LIBRARY_PATH", home.path("d/lib"));
    child
        .env("PATH", home.path("e/bin"))
        .env("VIRTUAL_ENV", home.path("f"))
        .env("PYTHONPATH", home.path("g"));
    let mut expected = Vec::new();
    for (version, found_by, root, below) in [
        ("12.1", "CUDA_HOME", "a", ""),
        ("14.2", "CUDA_PATH", "b", ""),
        ("12.3", "conda", "c", ""),
        ("12.4", "LD_LIBRARY_PATH", "d", ""),
        ("12.5", "PATH", "e", ""),
        (
            "27.0",
            "pip",
            "f/lib/python3.12/site-packages",
            "nvidia/cu27",
        ),
        (
            "12.6",
            "pip",
            "f/lib/python3.12/site-packages",
            "nvidia/cuda_nvrtc",
        ),
        ("13.1", "pip", "g", "nvidia/cu13"),
        (
            "13.10",
            "cargo cuda-inline setup",
            ".local/share/cuda-inline/toolkits/13.10",
            "nvidia/cu13",
        ),
        (
            "13.2",
            "cargo cuda-inline setup",
            ".local/share/cuda-inline/toolkits/13.2",
            "nvidia/cu13",
        ),
        (
            "12.8",
            "pip",
            ".local/lib/python3.9/site-packages",
            "nvidia/cuda_nvrtc",
        ),
    ] {
        install::fake(&home.path(root).join(below), version, true);
        expected.push(format!(
            "{version} {found_by} {}",
            home.path(root).display()
        ));
    }
    install::link(&home.path("e/lib/libnvrtc.so.12"), &home.path("e/bin/nvcc"));
    let mut found = run(&mut child).lines;
    found.retain(|line| line.contains(home.path("").to_str().unwrap()));
    assert_eq!(found, expected);
}

#[test]
fn the_choice_suits_the_gpu_and_the_driver() {
    let home = Home::new();
    install::fake(&home.path("site/nvidia/cu13"), "13.0", true);
    install::fake(&home.path("site/nvidia/cu12"), "12.4", true);
    let choose = |words: &str| {
        run(home
            .child(&format!("choose {words}"))
            .env("CUDA_INLINE_TOOLKIT", home.path("site")))
    };
    for (words, version) in [
        ("arch=sm_90", "13.0"),
        ("arch=sm_90 driver=12.2", "12.4"),
        ("arch=sm_70 driver=13.0", "12.4"),
        ("arch=sm_100f", "13.0"),
        ("arch=sm_120 driver=12.8", "12.4"),
        ("arch=sm_150 driver=14.0", "13.0"),
    ] {
        assert_eq!(choose(words).lines, [version], "{words}");
    }
    for (words, parts) in [
        (
            "arch=sm_120a driver=12.8",
            [
                "sm_120a and a CUDA 12.8 driver",
                "NVRTC 12.4",
                "install CUDA 12.9",
            ],
        ),
        (
            "arch=sm_80 driver=11.8",
            [
                "CUDA 11.8 driver",
                "needs a driver for CUDA 12",
                "update the NVIDIA driver",
            ],
        ),
        (
            "arch=sm_35",
            ["sm_35", "has only sm_50", "need sm_50 or newer"],
        ),
    ] {
        let report = choose(words);
        parts
            .iter()
            .for_each(|part| assert_has(&report.stderr, part));
    }
}

#[test]
fn a_toolkit_with_headers_is_preferred() {
    let home = Home::new();
    install::fake(&home.path("site/nvidia/cu13"), "13.0", false);
    install::fake(&home.path("site/nvidia/cu12"), "12.4", true);
    assert_eq!(
        run(home
            .child("choose")
            .env("CUDA_INLINE_TOOLKIT", home.path("site")))
        .lines,
        ["12.4"]
    );
}

#[test]
fn a_missing_or_broken_toolkit_is_an_error_with_the_remedy() {
    let home = Home::new();
    let error = || {
        let mut child = home.child("");
        run(child
            .env("CUDA_INLINE_TOOLKIT", home.path("cuda"))
            .env("CUDA_HOME", toolkit().root()))
        .stderr
    };
    install::fake(&home.path("cuda"), "11.8", true);
    assert_has(
        &error(),
        &format!("{} (CUDA_INLINE_TOOLKIT)", home.path("cuda").display()),
    );
    assert_has(&error(), "run `cargo cuda-inline setup`");
    assert_has(&error(), "cargo install --path cargo-cuda-inline");
    install::fake(&home.path("cuda"), "13.0", true);
    assert_has(
        &error(),
        &format!("cannot load {}", home.path("cuda/lib").display()),
    );
}
