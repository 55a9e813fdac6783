//! The releases of the toolkit, and the versions of the libraries that come with each.

use crate::Version;

/// The newest release that is known to work.
pub const NEWEST: Version = Version::of_driver(RELEASES[RELEASES.len() - 1].cuda);

/// The first release whose NVRTC addresses shared memory with 32 bits, as nvcc does. Earlier ones
/// take 64, which costs registers, and no flag changes that.
pub const FIRST_AS_FAST_AS_NVCC: Version = Version::new(13, 1);

/// One release.
#[derive(Clone, Copy, Debug)]
pub struct Release {
    /// As `CUDA_VERSION` gives it.
    pub cuda: u32,
    /// CUB, Thrust and libcu++, as `CUB_VERSION` gives it.
    cccl: u32,
}

const fn release(cuda: u32, cccl: u32) -> Release {
    Release { cuda, cccl }
}

/// Every release, oldest first. The last stands for all later ones.
#[rustfmt::skip]
pub const RELEASES: [Release; 15] = [
    release(12000, 200001), release(12010, 200001), release(12020, 200200), release(12030, 200200),
    release(12040, 200302), release(12050, 200400), release(12060, 200500), release(12080, 200700),
    release(12090, 200802), release(13000, 300001), release(13010, 300104), release(13020, 300200),
    release(13030, 300304), release(13040, 300403), release(13050, 300500),
];

/// A macro whose value the release decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VersionMacro {
    /// A version of the toolkit itself.
    Cuda(Part),
    /// A version of CUB or Thrust.
    Cub(Part),
    /// A version of libcu++ or of the three together, which has more digits.
    Cccl(Part),
}

/// What a [`VersionMacro`] gives of its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Part {
    Whole,
    Major,
    Minor,
    Patch,
}

impl VersionMacro {
    /// The macro of this name.
    pub fn named(name: &str) -> Option<VersionMacro> {
        use {Part::*, VersionMacro::*};
        Some(match name {
            "CUDA_VERSION" | "CUDART_VERSION" | "__CUDART_API_VERSION" => Cuda(Whole),
            "__CUDACC_VER_MAJOR__" | "__CUDA_API_VER_MAJOR__" => Cuda(Major),
            "__CUDACC_VER_MINOR__" | "__CUDA_API_VER_MINOR__" => Cuda(Minor),
            "CUB_VERSION" | "THRUST_VERSION" => Cub(Whole),
            "CUB_MAJOR_VERSION" | "THRUST_MAJOR_VERSION" => Cub(Major),
            "CUB_MINOR_VERSION" | "THRUST_MINOR_VERSION" => Cub(Minor),
            "CUB_SUBMINOR_VERSION" | "THRUST_SUBMINOR_VERSION" => Cub(Patch),
            "CCCL_VERSION" | "_LIBCUDACXX_CUDA_API_VERSION" => Cccl(Whole),
            "CCCL_MAJOR_VERSION" | "_LIBCUDACXX_CUDA_API_VERSION_MAJOR" => Cccl(Major),
            "CCCL_MINOR_VERSION" | "_LIBCUDACXX_CUDA_API_VERSION_MINOR" => Cccl(Minor),
            "CCCL_PATCH_VERSION" | "_LIBCUDACXX_CUDA_API_VERSION_PATCH" => Cccl(Patch),
            _ => return None,
        })
    }
}

impl Release {
    /// The macro's value in this release.
    pub fn value(self, name: VersionMacro) -> u32 {
        use {Part::*, VersionMacro::*};
        let [major, minor, patch] = [self.cccl / 100_000, self.cccl / 100 % 1000, self.cccl % 100];
        match name {
            Cuda(Whole) => self.cuda,
            Cuda(Major) => self.cuda / 1000,
            Cuda(Minor) => self.cuda % 1000 / 10,
            Cuda(Patch) => 0,
            Cub(Whole) => self.cccl,
            Cccl(Whole) => major * 1_000_000 + minor * 1000 + patch,
            Cub(Major) | Cccl(Major) => major,
            Cub(Minor) | Cccl(Minor) => minor,
            Cub(Patch) | Cccl(Patch) => patch,
        }
    }
}

/// The header that defines the macro `name`, if including `header` brings that one in.
pub fn version_header(header: &str, name: &str) -> Option<&'static str> {
    let is_library = |folder: &str| header.starts_with(folder);
    match VersionMacro::named(name)? {
        VersionMacro::Cub(_) if name.starts_with("CUB") => {
            is_library("cub/").then_some("cub/version.cuh")
        }
        VersionMacro::Cub(_) => is_library("thrust/").then_some("thrust/version.h"),
        VersionMacro::Cccl(_) => ["cub/", "thrust/", "cuda/", "cooperative_groups"]
            .into_iter()
            .any(is_library)
            .then_some("cuda/std/version"),
        VersionMacro::Cuda(_) => None,
    }
}
