//! The user's flags: checked, and brought to one spelling.

use crate::{Error, Goal, Request};

/// The short names of the flags that we look at, and their long names.
const LONG_NAMES: &[(&str, &str)] = &[
    ("-G", "--device-debug"),
    ("-Xcompiler", "--compiler-options"),
    ("-Xptxas", "--ptxas-options"),
    ("-arch", "--gpu-architecture"),
    ("-ccbin", "--compiler-bindir"),
    ("-code", "--gpu-code"),
    ("-dc", "--device-c"),
    ("-default-device", "--device-as-default-execution-space"),
    ("-dlto", "--dlink-time-opt"),
    ("-dw", "--device-w"),
    ("-g", "--debug"),
    ("-gencode", "--generate-code"),
    ("-include", "--pre-include"),
    ("-isystem", "--system-include"),
    ("-lineinfo", "--generate-line-info"),
    ("-rdc", "--relocatable-device-code"),
    ("-res-usage", "--resource-usage"),
    ("-w", "--disable-warnings"),
];

/// The short names that run straight into their value, as in `-DTILE=32`.
const PREFIXES: &[(&str, &str)] = &[
    ("-D", "--define-macro"),
    ("-U", "--undefine-macro"),
    ("-I", "--include-path"),
];

/// Flags whose value nvcc also takes from the next argument.
const TAKE_A_VALUE: &[&str] = &[
    "--compiler-bindir",
    "--compiler-options",
    "--define-macro",
    "--diag-error",
    "--diag-suppress",
    "--diag-warn",
    "--maxrregcount",
    "--ptxas-options",
    "--relocatable-device-code",
    "--std",
    "--undefine-macro",
];

/// nvcc's flags for host code, or for what NVRTC always does.
const IGNORED: &[&str] = &[
    "--compiler-bindir",
    "--compiler-options",
    "--debug",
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
}

impl Flags {
    pub fn of(request: &Request) -> Result<Flags, Error> {
        let mut flags = Flags {
            list: Vec::new(),
            relocatable: request.device_runtime || !request.libraries.is_empty(),
            lto: false,
        };
        let mut arguments = request.flags.iter();
        while let Some(argument) = arguments.next() {
            let invalid = |why: &str| Error::Invalid(format!("the flag `{argument}` {why}"));
            let (name, mut value) =
                split(argument).ok_or_else(|| invalid("must start with `-`"))?;
            if value.is_none() && TAKE_A_VALUE.contains(&name.as_str()) {
                value = Some(arguments.next().ok_or_else(|| invalid("needs a value"))?);
            }
            if let Some(why) = refusal(&name, value) {
                return Err(invalid(why));
            }
            flags.add(&name, value);
        }
        for (name, value) in &request.defines {
            flags.define(name, value)?;
        }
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

    fn add(&mut self, name: &str, value: Option<&str>) {
        match (name, value) {
            ("--device-c", None) | ("--relocatable-device-code", Some("true")) => {
                self.relocatable = true;
            }
            ("--relocatable-device-code", Some("false")) => {}
            ("--dlink-time-opt", None) => (self.relocatable, self.lto) = (true, true),
            ("--O0" | "--O1" | "--O2" | "--O3", None) => {}
            _ if IGNORED.contains(&name) => {}
            // nvcc separates the assembler's options with commas.
            ("--ptxas-options", Some(options)) => {
                for option in options
                    .split(',')
                    .filter(|o| !["-v", "--verbose"].contains(o))
                {
                    self.list.push(format!("{name}={option}"));
                }
            }
            _ => {
                let flag = value.map_or(name.to_owned(), |value| format!("{name}={value}"));
                // NVRTC 12.0 refuses a repeated flag. For macros the order matters.
                if name.ends_with("-macro") || !self.list.contains(&flag) {
                    self.list.push(flag);
                }
            }
        }
    }

    fn define(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if !name.starts_with(|c: char| !c.is_ascii_digit()) || !name.chars().all(is_word) {
            let message = format!("cannot define `{name}`: a macro's name must be an identifier");
            return Err(Error::Invalid(message));
        }
        if value.contains(['\n', '\r']) {
            let message = format!("cannot define `{name}`: its value must be one line");
            return Err(Error::Invalid(message));
        }
        self.list.retain(|flag| match flag.split_once('=') {
            Some(("--define-macro" | "--undefine-macro", text)) => {
                text.split(|c| !is_word(c)).next() != Some(name)
            }
            _ => true,
        });
        self.list.push(format!("--define-macro={name}={value}"));
        Ok(())
    }
}

/// An argument's long name, and its value if that is in the same argument.
fn split(argument: &str) -> Option<(String, Option<&str>)> {
    let argument = argument.trim();
    for (short, long) in PREFIXES {
        if let Some(value) = argument.strip_prefix(short) {
            let value = value.trim_start_matches([' ', '=']);
            return Some(((*long).to_owned(), Some(value).filter(|v| !v.is_empty())));
        }
    }
    let (name, value) = match argument.split_once(['=', ' ']) {
        Some((name, value)) => (name, Some(value.trim_start())),
        None => (argument, None),
    };
    let name = match LONG_NAMES.iter().find(|(short, _)| *short == name) {
        Some((_, long)) => (*long).to_owned(),
        None if name == "-Ofc" => "--Ofast-compile".to_owned(),
        None if name.starts_with("--") => name.to_owned(),
        None if SAME_WHEN_LONG.contains(&name) => format!("-{name}"),
        None if name.starts_with('-') => name.to_owned(),
        None => return None,
    };
    Some((name, value))
}

/// The short names that we look at and whose long name is just one more dash.
const SAME_WHEN_LONG: &[&str] = &[
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-Wno-deprecated-gpu-targets",
    "-diag-error",
    "-diag-suppress",
    "-diag-warn",
    "-expt-extended-lambda",
    "-expt-relaxed-constexpr",
    "-extended-lambda",
    "-fmad",
    "-forward-unknown-to-host-compiler",
    "-frandom-seed",
    "-ftz",
    "-m64",
    "-maxrregcount",
    "-modify-stack-limit",
    "-no-cache",
    "-prec-div",
    "-prec-sqrt",
    "-std",
    "-use_fast_math",
];

/// Why a flag is forbidden, and what to do instead.
fn refusal(name: &str, value: Option<&str>) -> Option<&'static str> {
    let reads_options =
        |options: &str| options.contains("-optf") || options.contains("-options-file");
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
            .map(|&(n, v)| (n.to_owned(), v.to_owned()))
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
