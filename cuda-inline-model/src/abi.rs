//! The platform whose host compiler nvcc would use. Device code takes its types from that.

use std::cell::Cell;
use std::fmt;

/// The largest alignment that `#pragma pack` takes. No field of a packed struct can ask for more.
pub const MOST_PACKED: u64 = 16;

/// An operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Linux, with GCC and glibc.
    Linux,
    /// Windows.
    Windows,
}

/// A host processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    /// x86-64.
    X86,
    /// AArch64.
    Arm,
}

/// What decides the sizes and the identities of C++'s types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    /// The operating system.
    pub system: System,
    /// The host's processor.
    pub cpu: Cpu,
    /// Whether `int64_t` is `long`, rather than `long long`.
    pub int64_is_long: bool,
}

thread_local! {
    static TARGET: Cell<Abi> = const { Cell::new(Abi::NATIVE) };
}

impl Default for Abi {
    fn default() -> Abi {
        Abi::target()
    }
}

impl fmt::Display for Abi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cpu = match self.cpu {
            Cpu::X86 => "x86-64",
            Cpu::Arm => "Arm",
        };
        write!(f, "{cpu} {:?}", self.system)
    }
}

impl Abi {
    /// The number of platforms.
    pub const PLATFORMS: usize = 4;

    /// That of the platform on which this code runs. In a macro, that is the build's host.
    pub const NATIVE: Abi = Abi::new(
        if cfg!(windows) {
            System::Windows
        } else {
            System::Linux
        },
        if cfg!(target_arch = "aarch64") {
            Cpu::Arm
        } else {
            Cpu::X86
        },
    );

    /// Whether [`Abi::NATIVE`] is this very platform's, rather than the nearest that we know.
    pub const IS_KNOWN: bool = cfg!(all(
        any(target_os = "linux", windows),
        any(target_arch = "x86_64", target_arch = "aarch64"),
        target_pointer_width = "64"
    ));

    /// nvcc's on a platform.
    pub const fn new(system: System, cpu: Cpu) -> Abi {
        let int64_is_long = matches!(system, System::Linux);
        Abi {
            system,
            cpu,
            int64_is_long,
        }
    }

    /// That of the platform on which the kernels will be launched: the native one, except within
    /// [`Abi::as_target`].
    pub fn target() -> Abi {
        TARGET.get()
    }

    /// Does `work` with this for the target. It holds for this thread alone, since an editor expands
    /// the macros of several targets in one process.
    pub fn as_target<T>(self, work: impl FnOnce() -> T) -> T {
        struct Restore(Abi);
        impl Drop for Restore {
            fn drop(&mut self) {
                TARGET.set(self.0);
            }
        }
        let _restore = Restore(TARGET.replace(self));
        work()
    }

    /// Its platform's number, which is below [`Abi::PLATFORMS`].
    pub const fn platform(self) -> usize {
        2 * self.system as usize + self.cpu as usize
    }

    /// Whether the host compiler is GCC.
    pub const fn is_linux(self) -> bool {
        matches!(self.system, System::Linux)
    }

    /// `sizeof(long)`.
    pub const fn long_size(self) -> u64 {
        if self.is_linux() { 8 } else { 4 }
    }

    /// Whether a plain `char` has negative values.
    pub const fn is_char_signed(self) -> bool {
        !(self.is_linux() && matches!(self.cpu, Cpu::Arm))
    }

    /// The keywords for `ptrdiff_t`.
    pub const fn ptrdiff_type(self) -> &'static str {
        if self.is_linux() { "long" } else { "long long" }
    }

    /// The keywords for `size_t`.
    pub const fn size_type(self) -> &'static str {
        if self.is_linux() {
            "unsigned long"
        } else {
            "unsigned long long"
        }
    }

    /// The keywords for `int64_t`.
    pub const fn int64_type(self) -> &'static str {
        if self.int64_is_long {
            "long"
        } else {
            "long long"
        }
    }
}
