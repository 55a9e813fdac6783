//! The GPU architectures, one row each.

use crate::{Arch, Version};

/// The first release with `f` targets, and with the macros that tell `a` and `f` targets.
pub const FIRST_WITH_FAMILIES: Version = Version::new(12, 9);

/// An architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chip {
    /// 80 for `sm_80`.
    pub number: u32,
    /// The first release that compiles for it.
    pub since: Version,
    /// The last major release that does.
    last_major: u32,
    /// Its limits, if the virtual GPU can stand for it.
    pub multiprocessor: Option<Multiprocessor>,
}

/// What one multiprocessor holds at once, as the toolkit's occupancy calculator has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Multiprocessor {
    pub threads: u32,
    pub blocks: u32,
    pub shared_bytes: u32,
}

/// Every architecture, nearest to `sm_90` first, with the `CUDA_VERSION` that brought it.
#[rustfmt::skip]
pub const CHIPS: &[Chip] = &[
    chip(90, 12000).holding(2048, 32, 228),
    chip(89, 12000).holding(1536, 24, 100),
    chip(86, 12000).holding(1536, 16, 100),
    chip(80, 12000).holding(2048, 32, 164),
    chip(87, 12000).holding(1536, 16, 164),
    chip(100, 12080).holding(2048, 32, 228),
    chip(120, 12080).holding(1536, 24, 100),
    chip(75, 12000).holding(1024, 16, 64),
    chip(103, 12090).holding(2048, 32, 228),
    chip(121, 12090).holding(1536, 24, 100),
    chip(110, 13000).holding(1536, 24, 228),
    chip(88, 13000),
    chip(107, 13040),
    chip(101, 12080).until(12),
    chip(70, 12000).until(12), chip(72, 12000).until(12), chip(61, 12000).until(12),
    chip(60, 12000).until(12), chip(62, 12000).until(12), chip(53, 12000).until(12),
    chip(52, 12000).until(12), chip(50, 12000).until(12),
];

const fn chip(number: u32, since: u32) -> Chip {
    Chip {
        number,
        since: Version::of_driver(since),
        last_major: u32::MAX,
        multiprocessor: None,
    }
}

/// The numbers of the architectures that a release compiles for, in ascending order.
pub fn numbers_in(release: Version) -> Vec<u32> {
    let chips = CHIPS.iter().filter(|chip| chip.is_in(release));
    let mut numbers: Vec<_> = chips.map(|chip| chip.number).collect();
    numbers.sort_unstable();
    numbers
}

/// Whether NVRTC defines `__CUDA_ARCH_FEAT_SM…_ALL` for the `a` target of architecture `number`.
pub fn has_feature_macro(number: u32) -> bool {
    number != 121
}

/// What the system takes of each block's shared memory on architecture `number`.
pub fn reserved_shared_bytes(number: u32) -> u32 {
    if number >= 80 { 1024 } else { 0 }
}

impl Chip {
    const fn holding(mut self, threads: u32, blocks: u32, shared_kib: u32) -> Chip {
        self.multiprocessor = Some(Multiprocessor {
            threads,
            blocks,
            shared_bytes: shared_kib << 10,
        });
        self
    }

    const fn until(self, last_major: u32) -> Chip {
        Chip { last_major, ..self }
    }

    /// Whether `release` compiles for it.
    pub fn is_in(&self, release: Version) -> bool {
        self.since <= release && release.major <= self.last_major
    }

    /// Its plain target, then its `a` and `f` targets if it has them.
    pub fn archs(&self) -> impl Iterator<Item = Arch> {
        let name = |suffix| format!("sm_{}{suffix}", self.number).parse().ok();
        ["", "a", "f"].into_iter().filter_map(name)
    }
}
