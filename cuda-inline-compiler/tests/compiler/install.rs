//! Toolkits in each install layout: links to the real one, or empty files with the right names.

use crate::toolkit;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

pub fn link(target: &Path, at: &Path) {
    fs::create_dir_all(at.parent().unwrap()).unwrap();
    symlink(target, at).unwrap();
}

/// Links NVRTC into `dir`. Installers add a chain of links that ends in the full version.
pub fn nvrtc(dir: &Path, chain: bool) {
    let (real, version) = (toolkit().nvrtc_path().to_owned(), toolkit().version());
    let builtins = format!("libnvrtc-builtins.so.{version}");
    link(&real.with_file_name(&builtins), &dir.join(builtins));
    let name = dir.join(real.file_name().unwrap());
    let full = PathBuf::from(format!("libnvrtc.so.{version}.77"));
    if chain {
        link(&full, &name);
    }
    link(&real, &if chain { dir.join(full) } else { name });
}

/// Links a part of the toolkit into `dir`, if it has that part.
pub fn file(real: Option<&Path>, dir: &Path) {
    if let Some(real) = real {
        link(real, &dir.join(real.file_name().unwrap()));
    }
}

/// The word that has a child use the linker, and cudadevrt too if the toolkit has it.
pub fn linking() -> &'static str {
    toolkit()
        .device_runtime_path()
        .map_or("flag=-rdc=true", |_| "cudadevrt=1")
}

/// Links all the headers into `dir`.
pub fn headers(dir: &Path) {
    let toolkit = toolkit();
    let dirs = toolkit
        .include_dirs()
        .iter()
        .filter(|dir| !dir.ends_with("cccl"));
    for entry in dirs
        .flat_map(|dir| fs::read_dir(dir).unwrap())
        .map(Result::unwrap)
    {
        if !dir.join(entry.file_name()).exists() {
            link(&entry.path(), &dir.join(entry.file_name()));
        }
    }
}

/// A whole toolkit, with its libraries in one folder and its headers in another.
pub fn whole(root: &Path, lib: &str, include: &str, chain: bool) {
    nvrtc(&root.join(lib), chain);
    file(toolkit().linker_path(), &root.join(lib));
    file(toolkit().device_runtime_path(), &root.join(lib));
    headers(&root.join(include));
}

/// A toolkit that can be found and chosen, but not loaded.
pub fn fake(prefix: &Path, version: &str, with_headers: bool) {
    let major = version.split('.').next().unwrap();
    let cccl = if major == "12" {
        "include"
    } else {
        "include/cccl"
    };
    let mut names = vec![
        format!("lib/libnvrtc.so.{major}"),
        format!("lib/libnvrtc-builtins.so.{version}"),
    ];
    if with_headers {
        names
            .extend(["include/cuda_runtime_api.h", "include/crt/host_config.h"].map(str::to_owned));
        names.push(format!("{cccl}/cuda/std/__cccl/version.h"));
    }
    for path in names.iter().map(|name| prefix.join(name)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
}
