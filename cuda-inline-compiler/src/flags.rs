//! The user's flags: checked, and sorted into what NVRTC gets and what we act on.

use cuda_inline_model::flags::{self, ASSEMBLER_OPTION, DEFINE, Flag, HOST_OPTION, UNDEFINE};
use cuda_inline_model::{Dialect, MacroFlag, has_prefix, is_identifier};

use crate::{Define, Error, Goal, Request, cross};

/// nvcc's flags for host code, or for what NVRTC always does. The dialect has their macros.
const IGNORED: &[&str] = &[
    "--compiler-bindir",
    "--compiler-options",
    "--debug",
    "--default-stream",
    "--device-w",
    "--expt-extended-lambda",
    "--expt-relaxed-constexpr",
    "--extended-lambda",
    "--forward-unknown-to-host-compiler",
    "--m64",
    "--optimize",
    "--resource-usage",
    "--Wno-deprecated-gpu-targets",
];

/// A request's flags and defines as NVRTC gets them, each `--long-name` or `--long-name=value`.
#[derive(Debug)]
pub(crate) struct Flags {
    /// All but those that ask for linking.
    pub list: Vec<String>,
    /// Whether the code may refer to other modules.
    pub relocatable: bool,
    /// Whether to optimise across modules.
    pub lto: bool,
    /// Whether to hide warnings. NVRTC's own `-w` would also hide those that we make errors of.
    pub is_quiet: bool,
    /// The language that the flags ask for.
    pub dialect: Dialect,
}

impl Flags {
    pub fn of(request: &Request) -> Result<Flags, Error> {
        let given = flags::parse(&request.flags)
            .map_err(|it| Error::Invalid(it.describe(&request.flags)))?;
        let mut flags = Flags {
            list: Vec::from_iter(cross::option(request)?),
            relocatable: request.device_runtime || !request.libraries.is_empty(),
            lto: false,
            is_quiet: false,
            dialect: Dialect::new(request.abi, &given),
        };
        for flag in &given {
            if let Some(why) = refusal(&flag.name, flag.value.as_deref()) {
                let argument = &request.flags[flag.arguments.start];
                return Err(Error::Invalid(format!("the flag `{argument}` {why}")));
            }
            flags.add(flag);
        }
        for Define { name, value } in &request.defines {
            flags.define(name, value)?;
        }
        if flags.relocatable {
            flags.dialect.make_relocatable();
        }
        flags
            .list
            .extend(flags.dialect.macro_flags.iter().map(|flag| match flag {
                MacroFlag::Define(text) => format!("{DEFINE}={text}"),
                MacroFlag::Undefine(name) => format!("{UNDEFINE}={name}"),
            }));
        Ok(flags)
    }

    /// Whether reaching `goal` takes the linker.
    pub fn links(&self, goal: Goal) -> bool {
        goal == Goal::Cubin && self.relocatable
    }

    /// Whether the flag with this long name is there, with any value.
    pub fn has(&self, name: &str) -> bool {
        self.values(name).next().is_some()
    }

    /// The value of each flag with this long name; empty where it has none.
    pub fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        let pairs = self
            .list
            .iter()
            .map(|flag| flag.split_once('=').unwrap_or((flag, "")));
        pairs.filter_map(move |(given, value)| (given == name).then_some(value))
    }

    fn add(&mut self, flag: &Flag) {
        match (flag.name.as_str(), flag.value.as_deref()) {
            ("--device-c", None) | ("--relocatable-device-code", Some("true")) => {
                self.relocatable = true;
            }
            ("--relocatable-device-code", Some("false")) => {}
            ("--dlink-time-opt", None) => (self.relocatable, self.lto) = (true, true),
            ("--disable-warnings", None) => self.is_quiet = true,
            ("--O0" | "--O1" | "--O2" | "--O3", None) => {}
            (ASSEMBLER_OPTION, Some("-v" | "--verbose")) | (DEFINE | UNDEFINE, _) => {}
            (name, _) if IGNORED.contains(&name) => {}
            // NVRTC 12.0 refuses a repeated flag.
            (name, _) if name != ASSEMBLER_OPTION && self.list.contains(&flag.to_string()) => {}
            _ => self.list.push(flag.to_string()),
        }
    }

    fn define(&mut self, name: &str, value: &str) -> Result<(), Error> {
        if !is_identifier(name) {
            let message = format!("cannot define `{name}`: a macro's name must be an identifier");
            return Err(Error::Invalid(message));
        }
        if value.contains(['\n', '\r']) {
            let message = format!("cannot define `{name}`: its value must be one line");
            return Err(Error::Invalid(message));
        }
        let flags = &mut self.dialect.macro_flags;
        flags.retain(|flag| flag.name() != name);
        flags.push(MacroFlag::Define(format!("{name}={value}")));
        Ok(())
    }
}

/// The host compiler's options that nvcc carries over to device code, and NVRTC cannot take.
fn changes_device_code(host_option: &str) -> bool {
    let options = "-funsigned-char -fno-signed-char -fshort-enums -fshort-wchar -fpack-struct \
        -include -imacros";
    has_prefix(options, host_option)
}

/// Why a flag is forbidden, and what to do instead.
fn refusal(name: &str, value: Option<&str>) -> Option<&'static str> {
    let reads_options =
        |options: &str| options.contains("-optf") || options.contains("-options-file");
    if name == HOST_OPTION && value.is_some_and(changes_device_code) {
        return Some(
            "has an option that changes device code under nvcc, and that NVRTC lacks: say it in \
             the source instead",
        );
    }
    Some(match name.trim_start_matches('-') {
        "include-path" | "system-include" => {
            "would read headers that the cache cannot track: pass each header's text instead, or \
             use `-I` in a `cuda!` block's `#![nvrtc]`, where the headers are embedded"
        }
        "pre-include" => "would read a file that the cache cannot track: use `#include` instead",
        "gpu-architecture" | "gpu-code" | "generate-code" => {
            "is not allowed, because code is compiled for the GPU that runs it: to name targets, \
             use `#![arch(sm_90a)]`"
        }
        name if name.contains("pch") => {
            "is not allowed, because precompiled headers can be stale: remove it; the disk cache \
             keeps whole results"
        }
        "options-file" | "optf" => "would read a file that the cache cannot track: list its flags",
        "ptxas-options" if value.is_some_and(reads_options) => {
            "would read a file that the cache cannot track: list its flags"
        }
        "fdevice-time-trace" | "time" => {
            "would write a file only when the cache misses: remove it; CUDA_INLINE_LOG=1 shows \
             compile times"
        }
        "fdevice-syntax-only" | "optix-ir" => "would leave no code to run: remove it",
        "no-source-include" => "breaks the toolkit's own headers: remove it",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Arch;

    fn flags(given: &[&str], defines: &[(&str, &str)]) -> Result<Flags, Error> {
        let mut request = Request::new("", Arch::of_device(9, 0), "");
        request.flags = given.iter().map(|flag| (*flag).to_owned()).collect();
        request.defines = defines
            .iter()
            .map(|&(n, v)| Define {
                name: n.to_owned(),
                value: v.to_owned(),
            })
            .collect();
        Flags::of(&request)
    }

    #[test]
    fn a_define_replaces_every_spelling_of_its_macro() {
        let given = [
            "-DT=1",
            "-D",
            "T",
            "--define-macro=T=2",
            "-UT",
            "-DT(x)=x",
            "-DTT=3",
        ];
        let list = flags(&given, &[("T", "8"), ("T", "9")]).unwrap().list;
        assert_eq!(list, ["--define-macro=TT=3", "--define-macro=T=9"]);
    }

    #[test]
    fn bad_defines_are_refused() {
        for define in [("", "1"), ("1a", "1"), ("a=b", "1"), ("a", "1\n2")] {
            assert!(
                matches!(flags(&[], &[define]), Err(Error::Invalid(_))),
                "{define:?}"
            );
        }
    }

    #[test]
    fn host_flags_are_dropped_with_their_values() {
        let given = [
            "-O3",
            "-Xcompiler",
            "-fPIC",
            "--expt-relaxed-constexpr",
            "-std",
            "c++20",
        ];
        assert_eq!(flags(&given, &[]).unwrap().list, ["--std=c++20"]);
    }

    #[test]
    fn flags_that_escape_the_key_are_refused() {
        for flag in [
            "-Ikernels",
            " -I kernels",
            "--include-path=x",
            "-include",
            "--pre-include=x",
            "-arch=sm_80",
            "--gpu-architecture sm_80",
            "-gencode",
            "-pch",
            "--use-pch=x",
            "-Xptxas=-optf=x",
            "kernel.cu",
            "",
            "-D",
        ] {
            let error = flags(&[flag], &[]).unwrap_err().to_string();
            assert!(error.starts_with(&format!("the flag `{flag}`")), "{error}");
        }
    }
}
