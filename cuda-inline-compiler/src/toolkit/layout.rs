//! Recognising a toolkit in a folder.
//!
//! There are two shapes. Most installs have one prefix with `lib` and `include` below it: NVIDIA's
//! installers, distributions, conda, and from CUDA 13 the wheels, in `nvidia/cu13`. CUDA 12's
//! wheels have a prefix for each package, side by side in `nvidia`.
//!
//! Every warm start runs this, so it asks for files by name, and lists only small folders.

use super::places::Place;
use super::platform::Platform;
use super::{Part, Toolkit};
use crate::Version;
use crate::folders::names_in;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The majors to ask for by name. Others are found by listing the folder.
const LIKELY_MAJORS: [u32; 3] = [13, 12, 14];

/// CCCL's version moved to the first file when its three libraries merged. The wheels before 12.3
/// have neither, nor anything else of libcu++.
const CCCL_MARKERS: [&str; 2] = ["cuda/std/__cccl/version.h", "cuda/std/detail/__config"];

/// The toolkits in `place`, newest first.
pub(super) fn toolkits_in(place: &Place, platform: Platform) -> Vec<Toolkit> {
    let root = &place.root;
    let at = |prefix: &Path, dirs: &[&str]| Prefix::new(prefix, platform).toolkit(place, dirs);
    let dirs = platform.library_dirs();
    // The likeliest folder goes before the check that saves trying the rest.
    if let Some(toolkit) = at(root, &dirs[..1]) {
        return vec![toolkit];
    } else if !root.is_dir() {
        return Vec::new();
    } else if let Some(toolkit) = at(root, &dirs[1..]) {
        return vec![toolkit];
    }
    let nvidia = if root.ends_with("nvidia") {
        root.clone()
    } else {
        root.join("nvidia")
    };
    let wheels = names_in(&nvidia).filter(|name| is_wheel_prefix(name));
    let mut found: Vec<_> = wheels
        .filter_map(|name| at(&nvidia.join(name), &dirs[1..]))
        .collect();
    found.sort_by_key(|toolkit| std::cmp::Reverse(toolkit.version));
    found
}

fn is_wheel_prefix(name: &str) -> bool {
    name == "cuda_nvrtc"
        || name
            .strip_prefix("cu")
            .is_some_and(|n| n.parse::<u32>().is_ok())
}

/// A folder that may have NVRTC below it.
struct Prefix<'a> {
    path: &'a Path,
    platform: Platform,
    is_wheel: bool,
}

impl<'a> Prefix<'a> {
    fn new(path: &'a Path, platform: Platform) -> Prefix<'a> {
        let is_wheel = path
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(is_wheel_prefix);
        Prefix {
            path,
            platform,
            is_wheel,
        }
    }

    fn toolkit(&self, place: &Place, library_dirs: &[&str]) -> Option<Toolkit> {
        let platform = self.platform;
        let (dir, version, nvrtc) = library_dirs.iter().find_map(|dir| {
            let libraries = self.path.join(dir);
            let version = self
                .version_in(&libraries)
                .filter(|version| *version >= Version::OLDEST)?;
            Some((
                dir,
                version,
                Part::at(libraries.join(platform.nvrtc(version.major)))?,
            ))
        })?;
        let mut toolkit = Toolkit {
            version,
            root: place.root.clone(),
            found_by: place.found_by,
            nvrtc,
            builtins: self.path.join(dir).join(platform.builtins(version)),
            include_dirs: Vec::new(),
            headers: Vec::new(),
            missing_headers: Vec::new(),
            bundled_headers: None,
            linker_path: self
                .package("nvjitlink")
                .join(dir)
                .join(platform.linker(version.major)),
            runtime_prefix: self.package("cuda_runtime"),
            platform,
            linker: OnceLock::new(),
            device_runtime: OnceLock::new(),
            architectures: OnceLock::new(),
        };
        self.find_headers(&mut toolkit);
        toolkit.fall_back_on_bundled_headers();
        Some(toolkit)
    }

    /// The version of the NVRTC in a folder of libraries.
    fn version_in(&self, dir: &Path) -> Option<Version> {
        let listed = || names_in(dir).filter_map(|name| self.platform.version_of_builtins(&name));
        if self.is_wheel || self.platform == Platform::Windows {
            return listed().max();
        }
        for major in LIKELY_MAJORS {
            // Installers link `libnvrtc.so.13` to `libnvrtc.so.13.0.88`.
            let target = match fs::read_link(dir.join(self.platform.nvrtc(major))) {
                Ok(target) => target,
                Err(error) if error.kind() == ErrorKind::InvalidInput => PathBuf::new(),
                Err(_) => continue,
            };
            let name = target.file_name().and_then(|name| name.to_str());
            let linked = name.and_then(|name| Version::parse(name.strip_prefix("libnvrtc.so.")?));
            return linked.or_else(|| listed().filter(|version| version.major == major).max());
        }
        dir.join("libnvrtc.so").exists().then(|| listed().max())?
    }

    /// The prefix of another package of the same install.
    fn package(&self, wheel: &str) -> PathBuf {
        match self.path.ends_with("cuda_nvrtc") {
            true => self.path.with_file_name(wheel),
            false => self.path.to_owned(),
        }
    }

    fn find_headers(&self, toolkit: &mut Toolkit) {
        let [plain, conda] = self.platform.include_dirs();
        let runtime = self.package("cuda_runtime");
        let found = toolkit.add_headers(&runtime.join(plain), "cuda_runtime_api.h");
        let include = if found { plain } else { conda };
        if !found && !toolkit.add_headers(&runtime.join(conda), "cuda_runtime_api.h") {
            toolkit.missing_headers.push("cudart");
        }

        let include = if toolkit.headers.is_empty() {
            plain
        } else {
            include
        };
        let mut cccl = self.package("cuda_cccl").join(include);
        if toolkit.version.major >= 13 {
            cccl.push("cccl");
        }
        if !CCCL_MARKERS.iter().any(|it| toolkit.add_headers(&cccl, it)) {
            toolkit.missing_headers.push("cccl");
        }

        // Only as wheels are these installed and upgraded apart from the rest.
        if self.is_wheel {
            if !toolkit.add_headers(&self.package("cuda_nvcc").join(plain), "crt/host_config.h") {
                toolkit.missing_headers.push("crt");
            }
            toolkit.add_headers(&self.package("curand").join(plain), "curand.h");
        }
    }
}

impl Toolkit {
    /// Adds the folder `dir` if it has the file `marker`, which then stands for its version.
    fn add_headers(&mut self, dir: &Path, marker: &str) -> bool {
        let Some(part) = Part::at(dir.join(marker)) else {
            return false;
        };
        self.headers.push(part);
        let dir = super::spelling::for_nvrtc(dir);
        if !self.include_dirs.contains(&dir) {
            self.include_dirs.push(dir);
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_names_are_known() {
        for (version, nvrtc, builtins, linker, runtime) in [
            (
                "12.6",
                "bin/nvrtc64_120_0.dll",
                "nvrtc-builtins64_126.dll",
                "bin/nvJitLink_120_0.dll",
                ".",
            ),
            (
                "13.0",
                "bin/x64/nvrtc64_130_0.dll",
                "nvrtc-builtins64_130.dll",
                "bin/x64/nvJitLink_130_0.dll",
                ".",
            ),
            (
                "13.10",
                "nvidia/cu13/bin/x86_64/nvrtc64_130_0.dll",
                "nvrtc-builtins64_1310.dll",
                "nvidia/cu13/bin/x86_64/nvJitLink_130_0.dll",
                "nvidia/cu13",
            ),
            (
                "12.9",
                "nvidia/cuda_nvrtc/bin/nvrtc64_120_0.dll",
                "nvrtc-builtins64_129.dll",
                "nvidia/nvjitlink/bin/nvJitLink_120_0.dll",
                "nvidia/cuda_runtime",
            ),
        ] {
            let dir = tempfile::tempdir().unwrap();
            let root = dir.path().to_owned();
            let (nvrtc, linker, runtime) =
                (root.join(nvrtc), root.join(linker), root.join(runtime));
            let (builtins, archive) = (
                nvrtc.with_file_name(builtins),
                runtime.join("lib/x64/cudadevrt.lib"),
            );
            for file in [
                &nvrtc,
                &builtins,
                &linker,
                &archive,
                &runtime.join("include/cuda_runtime_api.h"),
            ] {
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(file, "").unwrap();
            }
            let found = toolkits_in(&Place { root, found_by: "" }, Platform::Windows);
            let [toolkit] = &found[..] else {
                panic!("{version}: {found:?}")
            };
            assert_eq!(toolkit.version().to_string(), version);
            assert_eq!(
                (toolkit.nvrtc_path(), &toolkit.builtins),
                (&*nvrtc, &builtins)
            );
            assert_eq!(toolkit.include_dirs()[0], runtime.join("include"));
            assert_eq!(toolkit.linker_path(), Some(&*linker));
            assert_eq!(toolkit.device_runtime_path(), Some(&*archive));
        }
    }
}
