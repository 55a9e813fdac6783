//! Finding toolkits in the folders that Windows has for them.

use std::fs;
use std::path::Path;

use crate::child::{Home, run};
use crate::{assert_has, toolkit};

/// A toolkit that can be found and chosen, but not loaded.
fn fake(libraries: &Path, version: &str) {
    let (major, minor) = version.split_once('.').unwrap();
    fs::create_dir_all(libraries).unwrap();
    for name in [
        format!("nvrtc64_{major}0_0.dll"),
        format!("nvrtc-builtins64_{major}{minor}.dll"),
    ] {
        fs::write(libraries.join(name), "").unwrap();
    }
}

#[test]
fn places_are_searched_in_order() {
    let home = Home::new();
    let mut child = home.child("toolkits");
    child.env_remove("CUDA_INLINE_TOOLKIT");
    let variables = "CUDA_PATH ProgramFiles CONDA_PREFIX VIRTUAL_ENV APPDATA".split(' ');
    child.envs(variables.map(|name| (name, home.path(name))));
    child.env("PATH", home.path("other/bin"));
    let installed = "ProgramFiles/NVIDIA GPU Computing Toolkit/CUDA";
    let mut expected = Vec::new();
    #[rustfmt::skip]
    let places = [
        ("12.1", "CUDA_PATH", "CUDA_PATH", "bin"),
        ("13.10", "system", &format!("{installed}/v13.10"), "bin/x64"),
        ("12.9", "system", &format!("{installed}/v12.9"), "bin"),
        ("12.3", "conda", "CONDA_PREFIX/Library", "bin"),
        ("12.4", "PATH", "other", "bin"),
        ("12.6", "pip", "VIRTUAL_ENV/Lib/site-packages", "nvidia/cuda_nvrtc/bin"),
        ("13.5", "cargo cuda-inline setup", "cuda-inline/toolkits/13.5", "nvidia/cu13/bin/x86_64"),
        ("13.1", "pip", "APPDATA/Python/Python312/site-packages", "nvidia/cu13/bin/x86_64"),
    ];
    for (version, found_by, root, below) in places {
        fake(&home.path(root).join(below), version);
        expected.push(format!(
            "{version} {found_by} {}",
            home.path(root).display()
        ));
    }
    fs::write(home.path("other/bin/nvcc.exe"), "").unwrap();
    let mut found = run(&mut child).lines;
    found.retain(|line| line.contains(home.path("").to_str().unwrap()));
    assert_eq!(found, expected);
}

#[test]
fn a_broken_toolkit_is_an_error_that_names_the_file() {
    let home = Home::new();
    fake(&home.path("cuda/bin"), "13.0");
    let report = run(home.child("").env("CUDA_INLINE_TOOLKIT", home.path("cuda")));
    assert_has(
        &report.stderr,
        &format!("cannot load {}", home.path("cuda/bin").display()),
    );
}

/// `canonicalize` gives such a path, in which a forward slash is no separator.
#[test]
fn a_toolkit_can_be_named_by_its_canonical_path() {
    let home = Home::new();
    let mut child = home.child("header=#include<cuda/std/cstdint>");
    child.env(
        "CUDA_INLINE_TOOLKIT",
        toolkit().root().canonicalize().unwrap(),
    );
    assert_eq!(run(&mut child).origin(), "Compiled");
}

#[test]
fn nvrtc_alone_can_unpack_its_headers_in_a_home_of_any_name() {
    let (home, toolkit) = (Home::new(), toolkit());
    fs::create_dir_all(home.path("cuda/bin")).unwrap();
    for entry in fs::read_dir(toolkit.nvrtc_path().parent().unwrap())
        .unwrap()
        .flatten()
    {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with("nvrtc") {
            fs::copy(entry.path(), home.path("cuda/bin").join(name)).unwrap();
        }
    }
    let mut child = home.child("header=#include<cuda_fp16.h>");
    let report = run(child.env("CUDA_INLINE_TOOLKIT", home.path("cuda")));
    match toolkit.version() < cuda_inline_compiler::Version::new(13, 3) {
        true => assert_has(&report.stderr, "only NVRTC 13.3 and later carry"),
        false => assert_eq!(report.origin(), "Compiled"),
    }
}
