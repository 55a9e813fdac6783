//! Which toolkit to use, and for which target.
//!
//! A cubin loads on any driver of its toolkit's major or a later one. PTX loads only on a driver at
//! least as new as its toolkit, but on any later GPU.

use super::{SETUP, Toolkit, search};
use crate::{Arch, Error, Version};
use cuda_inline_model::chips::{self, CHIPS, FIRST_WITH_FAMILIES};
use cuda_inline_model::toolkits::{NEWEST, RELEASES};
use std::sync::Arc;

/// What a request asks of a toolkit.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    pub arch: Arch,
    /// The driver that will load the result, if `arch` is that of a real GPU.
    pub driver: Option<Version>,
    pub linker: bool,
    pub device_runtime: bool,
}

/// What a toolkit compiles for, to meet a [`Need`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    /// The architecture that was asked for.
    Exact(Arch),
    /// An older one, whose PTX the driver compiles for the GPU.
    OlderPtx(Arch),
}

impl Fit {
    pub fn arch(self) -> Arch {
        match self {
            Fit::Exact(arch) | Fit::OlderPtx(arch) => arch,
        }
    }
}

impl Need {
    /// The first toolkit with no drawback, or else the first with the mildest ones.
    pub fn choose(&self) -> Result<Arc<Toolkit>, Error> {
        let (mut usable, mut unusable) = (Vec::new(), Vec::new());
        for toolkit in search::toolkits() {
            let Some(target) = self.reach(toolkit.version, &self.expected(toolkit.version)) else {
                unusable.push(toolkit);
                continue;
            };
            let drawbacks = (
                self.missing_part(&toolkit).is_some(),
                matches!(target, Fit::OlderPtx(_)),
                toolkit.missing_headers.len(),
            );
            if drawbacks == (false, false, 0) {
                return Ok(toolkit);
            }
            usable.push((drawbacks, toolkit));
        }
        match usable.into_iter().min_by_key(|(drawbacks, _)| *drawbacks) {
            Some((_, best)) => self
                .missing_part(&best)
                .map_or(Ok(best.clone()), |part| Err(best.lacks(part))),
            None if unusable.is_empty() => Err(search::not_found()),
            None => {
                Err(self.unsupported(unusable.iter().map(|t| (&**t, self.expected(t.version)))))
            }
        }
    }

    /// The target, given the architectures that the loaded library says it has.
    pub fn fit(&self, toolkit: &Toolkit, architectures: &[u32]) -> Result<Fit, Error> {
        let target = self.reach(toolkit.version, architectures);
        target.ok_or_else(|| self.unsupported([(toolkit, architectures.to_vec())].into_iter()))
    }

    /// The architectures that a version should have. One newer than the table is presumed to have
    /// gained any later GPU; if it has not, `fit` finds out.
    fn expected(&self, version: Version) -> Vec<u32> {
        let mut numbers = chips::numbers_in(version);
        if version > NEWEST && self.arch.number() > 101 {
            numbers.push(self.arch.number());
        }
        numbers
    }

    fn reach(&self, version: Version, architectures: &[u32]) -> Option<Fit> {
        let number = self.arch.number();
        if self
            .driver
            .is_some_and(|driver| driver.major < version.major)
        {
            return None;
        }
        if architectures.contains(&number) {
            let too_old = self.arch.is_family() && version < FIRST_WITH_FAMILIES;
            return (!too_old).then_some(Fit::Exact(self.arch));
        }
        // The linker makes only machine code, and `a` and `f` code has no older equivalent.
        if self.driver? < version || self.linker || !self.arch.is_portable() {
            return None;
        }
        let older = architectures
            .iter()
            .filter(|known| **known < number)
            .max()?;
        Some(Fit::OlderPtx(Arch::portable(*older)))
    }

    fn missing_part(&self, toolkit: &Toolkit) -> Option<&'static str> {
        if self.linker && toolkit.linker().is_none() {
            return Some("nvJitLink");
        }
        (self.device_runtime && toolkit.device_runtime().is_none()).then_some("cudadevrt")
    }

    fn unsupported<'a>(&self, toolkits: impl Iterator<Item = (&'a Toolkit, Vec<u32>)>) -> Error {
        let arch = self.arch;
        let mut message = match self.driver {
            Some(driver) => format!("no toolkit compiles for {arch} and a CUDA {driver} driver:\n"),
            None => format!("no toolkit compiles for {arch}:\n"),
        };
        for (toolkit, numbers) in toolkits {
            let major = toolkit.version.major;
            message += &if self.driver.is_some_and(|driver| driver.major < major) {
                format!("  {toolkit} needs a driver for CUDA {major} or later\n")
            } else if numbers.contains(&arch.number()) {
                format!("  {toolkit} has no `f` targets\n")
            } else {
                let names: Vec<_> = numbers
                    .iter()
                    .map(|number| format!("sm_{number}"))
                    .collect();
                format!("  {toolkit} has only {}\n", names.join(", "))
            };
        }
        Error::Unsupported(message + &self.remedy())
    }

    fn remedy(&self) -> String {
        let suits = |&version: &Version| {
            self.reach(version, &chips::numbers_in(version)) == Some(Fit::Exact(self.arch))
        };
        let releases = RELEASES.iter().map(|it| Version::of_driver(it.cuda));
        let known = CHIPS.iter().any(|chip| chip.number == self.arch.number());
        match releases.filter(suits).max() {
            Some(version) => format!("install CUDA {version} with `{SETUP} --cuda {version}`"),
            None if known => "update the NVIDIA driver".to_owned(),
            None if self.arch.number() < 50 => "CUDA 12 and later need sm_50 or newer".to_owned(),
            None => {
                "check the architecture's name, or install a CUDA toolkit that has it".to_owned()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_real_library() {
        let arch = Arch::of_device(9, 0);
        let need = Need {
            arch,
            driver: None,
            linker: false,
            device_runtime: false,
        };
        let toolkit = need.choose().unwrap();
        let mut real = toolkit.architectures().unwrap();
        let expected = need.expected(toolkit.version);
        real.retain(|number| toolkit.version <= NEWEST || expected.contains(number));
        assert_eq!(real, expected);
    }
}
