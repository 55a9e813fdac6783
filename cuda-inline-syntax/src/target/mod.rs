//! The GPUs and toolkits that a text may be compiled for, which are not known when it is read.

mod guard;

use std::sync::LazyLock;

use cuda_inline_model::chips::{CHIPS, Chip, FIRST_WITH_FAMILIES, has_feature_macro};
use cuda_inline_model::toolkits::{RELEASES, VersionMacro};
use cuda_inline_model::{Arch, Version};

/// Every target of every chip, nearest to `sm_90` first.
static ARCHITECTURES: LazyLock<Vec<(Arch, &Chip)>> = LazyLock::new(|| {
    let archs = |chip: &'static Chip| chip.archs().map(move |arch| (arch, chip));
    CHIPS.iter().flat_map(archs).collect()
});

/// Indexes into [`RELEASES`], best tested first.
const VERSION_PREFERENCE: [usize; 15] = [9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 10, 11, 12, 13, 14];

/// One architecture under one toolkit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    architecture: usize,
    version: usize,
}

/// A macro whose value the target decides.
#[derive(Clone, Copy, Debug)]
pub enum TargetMacro {
    Architecture,
    Feature(u32),
    Specific,
    FamilySpecific,
    Version(VersionMacro),
}

impl TargetMacro {
    pub fn named(name: &str) -> Option<TargetMacro> {
        if let Some(version) = VersionMacro::named(name) {
            return Some(TargetMacro::Version(version));
        }
        Some(match name {
            "__CUDA_ARCH__" | "__CUDA_ARCH_LIST__" => TargetMacro::Architecture,
            "__CUDA_ARCH_SPECIFIC__" => TargetMacro::Specific,
            "__CUDA_ARCH_FAMILY_SPECIFIC__" => TargetMacro::FamilySpecific,
            _ => TargetMacro::Feature(
                name.strip_prefix("__CUDA_ARCH_FEAT_SM")?
                    .strip_suffix("_ALL")?
                    .parse()
                    .ok()?,
            ),
        })
    }

    pub fn depends_on_toolkit(self) -> bool {
        !matches!(self, TargetMacro::Architecture | TargetMacro::Feature(_))
    }
}

impl Target {
    /// The macro's value here, if it is defined.
    pub fn value(self, name: TargetMacro) -> Option<u32> {
        let (arch, _) = ARCHITECTURES[self.architecture];
        let number = arch.number();
        let has_families = self.release() >= FIRST_WITH_FAMILIES;
        match name {
            TargetMacro::Architecture => Some(number * 10),
            TargetMacro::Feature(wanted) => {
                (number == wanted && arch.is_specific() && has_feature_macro(number)).then_some(1)
            }
            TargetMacro::Specific => (arch.is_specific() && has_families).then_some(number * 10),
            TargetMacro::FamilySpecific => {
                (!arch.is_portable() && has_families).then_some(number * 10)
            }
            TargetMacro::Version(name) => Some(RELEASES[self.version].value(name)),
        }
    }

    fn exists(self) -> bool {
        let (arch, chip) = ARCHITECTURES[self.architecture];
        chip.is_in(self.release()) && (!arch.is_family() || self.release() >= FIRST_WITH_FAMILIES)
    }

    fn release(self) -> Version {
        Version::of_driver(RELEASES[self.version].cuda)
    }
}

/// A set of targets: for each toolkit, a bit for each architecture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Targets([u64; RELEASES.len()]);

impl Targets {
    /// Every pair that a toolkit supports.
    pub fn all() -> Targets {
        static ALL: LazyLock<Targets> = LazyLock::new(|| Targets::matching(true, Target::exists));
        *ALL
    }

    /// Those that a block for `archs` can be compiled for: all, if there are none.
    pub fn serving(archs: &[Arch]) -> Targets {
        let serves = |wanted: &Arch, arch: Arch| match wanted.is_portable() {
            true => arch.is_portable() && arch.number() >= wanted.number(),
            false => arch == *wanted,
        };
        Targets::all().and(Targets::matching(false, |target| {
            let (arch, _) = ARCHITECTURES[target.architecture];
            archs.is_empty() || archs.iter().any(|it| serves(it, arch))
        }))
    }

    /// The targets that pass `test`, which is tried under one toolkit only unless `by_toolkit`.
    pub fn matching(by_toolkit: bool, mut test: impl FnMut(Target) -> bool) -> Targets {
        let mut under = |version| {
            (0..ARCHITECTURES.len()).fold(0, |bits, architecture| {
                bits | u64::from(test(Target {
                    architecture,
                    version,
                })) << architecture
            })
        };
        Targets(if by_toolkit {
            std::array::from_fn(under)
        } else {
            [under(0); RELEASES.len()]
        })
    }

    pub fn contains(&self, target: Target) -> bool {
        self.0[target.version] >> target.architecture & 1 == 1
    }

    pub fn and(self, other: Targets) -> Targets {
        Targets(std::array::from_fn(|version| {
            self.0[version] & other.0[version]
        }))
    }

    pub fn or(self, other: Targets) -> Targets {
        Targets(std::array::from_fn(|version| {
            self.0[version] | other.0[version]
        }))
    }

    pub fn without(self, other: Targets) -> Targets {
        Targets(std::array::from_fn(|version| {
            self.0[version] & !other.0[version]
        }))
    }

    /// The member nearest to `sm_90` under CUDA 13.0.
    pub fn preferred(&self) -> Option<Target> {
        (0..ARCHITECTURES.len())
            .flat_map(|architecture| {
                VERSION_PREFERENCE.map(|version| Target {
                    architecture,
                    version,
                })
            })
            .find(|&target| self.contains(target))
    }
}
