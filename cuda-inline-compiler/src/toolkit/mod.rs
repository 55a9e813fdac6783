//! Finding CUDA toolkits and choosing among them, without loading any.

mod bundled;
mod choice;
mod identity;
mod layout;
mod places;
mod platform;
mod search;
mod spelling;

pub(crate) use choice::{Fit, Need};
pub(crate) use identity::Part;

use crate::native::{Architectures, NvrtcPaths};
use crate::{Arch, Error, Version, workers};
use bundled::FIRST_TO_BUNDLE;
use platform::Platform;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub(crate) const SETUP: &str = "cargo cuda-inline setup";
const FIRST_WHEEL_WITH_DEVICE_RUNTIME: Version = Version::new(12, 9);

/// One install of NVRTC, with the headers and the linker that came with it.
pub struct Toolkit {
    version: Version,
    root: PathBuf,
    found_by: &'static str,
    nvrtc: Part,
    builtins: PathBuf,
    include_dirs: Vec<PathBuf>,
    /// For each package of headers, a file that holds its version.
    headers: Vec<Part>,
    missing_headers: Vec<&'static str>,
    bundled_headers: Option<PathBuf>,
    platform: Platform,
    /// Where nvJitLink and cudadevrt would be. Few requests need them, so they are found on demand.
    linker_path: PathBuf,
    runtime_prefix: PathBuf,
    linker: OnceLock<Option<Part>>,
    device_runtime: OnceLock<Option<Part>>,
    architectures: OnceLock<Vec<u32>>,
}

impl Toolkit {
    /// The toolkit that compiles for `arch`, in a form that `driver` can load.
    ///
    /// With a driver, that may be one that only makes PTX for an older architecture.
    pub fn choose(arch: Arch, driver: Option<Version>) -> Result<Arc<Toolkit>, Error> {
        Need {
            arch,
            driver,
            linker: false,
            device_runtime: false,
        }
        .choose()
    }

    /// Every toolkit that can be found, in search order.
    pub fn all() -> Vec<Arc<Toolkit>> {
        search::toolkits().collect()
    }

    /// Whether the user has named the one toolkit to use.
    pub fn is_pinned() -> bool {
        places::is_pinned()
    }

    /// The CUDA version of its NVRTC.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The folder that it was found in: the value for `CUDA_INLINE_TOOLKIT`.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What led to it, such as `CUDA_HOME` or `pip`.
    pub fn found_by(&self) -> &str {
        self.found_by
    }

    /// The NVRTC library.
    pub fn nvrtc_path(&self) -> &Path {
        &self.nvrtc.path
    }

    /// The folders of its headers.
    pub fn include_dirs(&self) -> &[PathBuf] {
        &self.include_dirs
    }

    /// The packages of headers that it lacks, out of `cudart`, `cccl` and `crt`.
    pub fn missing_headers(&self) -> &[&'static str] {
        &self.missing_headers
    }

    /// The nvJitLink library, if it has one.
    pub fn linker_path(&self) -> Option<&Path> {
        self.linker().map(|part| part.path.as_path())
    }

    /// The cudadevrt archive, if it has one.
    pub fn device_runtime_path(&self) -> Option<&Path> {
        self.device_runtime().map(|part| part.path.as_path())
    }

    /// A program of this toolkit, such as `nvdisasm`, if it has it.
    pub fn program(&self, name: &str) -> Option<PathBuf> {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        let folders = self
            .nvrtc
            .path
            .ancestors()
            .take_while(|dir| dir.starts_with(&self.root));
        let folders = folders.flat_map(|dir| [dir.join("bin"), dir.join("cuda_nvcc/bin")]);
        folders
            .map(|dir| dir.join(&file))
            .find(|path| path.is_file())
    }

    /// The numbers of the architectures that it compiles for, such as 90. This loads NVRTC.
    pub fn architectures(&self) -> Result<Vec<u32>, Error> {
        if let Some(known) = self.architectures.get() {
            return Ok(known.clone());
        }
        let nvrtc = self.nvrtc_paths();
        let numbers = workers::call(&Architectures { nvrtc })?;
        Ok(self.architectures.get_or_init(|| numbers).clone())
    }

    /// The files that decide what this toolkit makes for `need`, each with its role.
    pub(crate) fn parts(&self, need: &Need) -> Vec<(&'static str, &Part)> {
        let mut parts = vec![("NVRTC", &self.nvrtc)];
        parts.extend(self.headers.iter().map(|part| ("toolkit headers", part)));
        let linker = need.linker.then(|| self.linker()).flatten();
        parts.extend(linker.map(|part| ("linker", part)));
        let device_runtime = need.device_runtime.then(|| self.device_runtime()).flatten();
        parts.extend(device_runtime.map(|part| ("cudadevrt", part)));
        parts
    }

    pub(crate) fn nvrtc_paths(&self) -> NvrtcPaths {
        NvrtcPaths {
            library: self.nvrtc.path.clone(),
            builtins: self.builtins.clone(),
        }
    }

    pub(crate) fn read_device_runtime(&self) -> Result<Vec<u8>, Error> {
        let path = self
            .device_runtime_path()
            .ok_or_else(|| self.lacks("cudadevrt"))?;
        std::fs::read(path)
            .map_err(|error| Error::NoToolkit(format!("cannot read {}: {error}", path.display())))
    }

    /// A note for a log that complains of a missing file, if this install may be the cause.
    pub(crate) fn missing_header_hint(&self, log: &str) -> Option<String> {
        if !log.contains("open source file") {
            return None;
        } else if self.missing_headers.is_empty() {
            return spelling::hint(&self.include_dirs);
        }
        let packages = self.missing_headers.join(", ");
        let carried = match self.folder_to_unpack() {
            Some(dir) => format!(
                ", and cannot write those that it carries to {}",
                dir.display()
            ),
            None if self.version < FIRST_TO_BUNDLE => {
                format!(", and only NVRTC {FIRST_TO_BUNDLE} and later carry the common ones")
            }
            None => ", and carries only the common ones".to_owned(),
        };
        Some(format!(
            "{self} lacks the headers of {packages}{carried}; for all of them, run `{SETUP}`"
        ))
    }

    fn linker(&self) -> Option<&Part> {
        self.linker
            .get_or_init(|| Part::at(self.linker_path.clone()))
            .as_ref()
    }

    fn device_runtime(&self) -> Option<&Part> {
        let find = || {
            self.platform
                .device_runtimes()
                .find_map(|below| Part::at(self.runtime_prefix.join(below)))
        };
        self.device_runtime.get_or_init(find).as_ref()
    }

    fn lacks(&self, what: &str) -> Error {
        let release = match what == "cudadevrt" && self.version < FIRST_WHEEL_WITH_DEVICE_RUNTIME {
            true => format!(
                " for CUDA {FIRST_WHEEL_WITH_DEVICE_RUNTIME} or later, whose wheels have it"
            ),
            false => String::new(),
        };
        Error::NoToolkit(format!(
            "device linking needs {what}, which {self} lacks: add it to that install, or run \
             `{SETUP}`{release}"
        ))
    }
}

impl fmt::Display for Toolkit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "NVRTC {} in {}", self.version, self.root.display())
    }
}

impl fmt::Debug for Toolkit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
