//! The language that nvcc compiles, given its flags.

use crate::flags::{DEFINE, Flag, HOST_OPTION, UNDEFINE};
use crate::macros::{self, Macro};
use crate::words::{has_prefix, leading_name};
use crate::{Abi, Standard};

/// A macro set from the command line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroFlag {
    /// What follows `-D`: `NAME`, `NAME=value` or `NAME(x)=value`.
    Define(String),
    /// What follows `-U`.
    Undefine(String),
}

impl MacroFlag {
    /// The macro's name.
    pub fn name(&self) -> &str {
        let (MacroFlag::Define(text) | MacroFlag::Undefine(text)) = self;
        leading_name(text.trim_start())
    }

    /// The macro that it defines.
    pub fn definition(&self) -> Option<Macro> {
        let MacroFlag::Define(text) = self else {
            return None;
        };
        let (name, value) = text.split_once('=').unwrap_or((text, "1"));
        Some(Macro::new(format!("{name} {value}")))
    }
}

/// Each flag that sets a macro, as nvcc's or as the host compiler's, with the macro.
#[rustfmt::skip]
const SET_BY_FLAGS: &[(&str, &str)] = &[
    ("--device-debug", "__CUDACC_DEBUG__ 1"),
    ("--device-c --relocatable-device-code=true --dlink-time-opt", "__CUDACC_RDC__ 1"),
    ("--default-stream=per-thread", "CUDA_API_PER_THREAD_DEFAULT_STREAM 1"),
    ("--extensible-whole-program", "__CUDACC_EWP__ 1"),
    ("--expt-relaxed-constexpr", "__CUDACC_RELAXED_CONSTEXPR__ 1"),
    ("--expt-extended-lambda --extended-lambda", "__CUDACC_EXTENDED_LAMBDA__ 1"),
    ("--O1 --O2 --O3 --optimize=1 --optimize=2 --optimize=3 -O -O1 -O2 -O3 -Os -Ofast", "__OPTIMIZE__ 1"),
    ("-fopenmp", "_OPENMP 201511"),
    ("-fopenmp -pthread", "_REENTRANT 1"),
    ("-ffast-math -Ofast", "__FAST_MATH__ 1"),
    ("-ffast-math -Ofast -ffinite-math-only", "__FINITE_MATH_ONLY__ 1"),
    ("-ffast-math -Ofast -fno-math-errno", "__NO_MATH_ERRNO__ 1"),
    ("-ffast-math -Ofast -fno-signed-zeros -funsafe-math-optimizations", "__NO_SIGNED_ZEROS__ 1"),
    ("-ffast-math -Ofast -fno-trapping-math -funsafe-math-optimizations", "__NO_TRAPPING_MATH__ 1"),
    ("-ffast-math -Ofast -freciprocal-math -funsafe-math-optimizations", "__RECIPROCAL_MATH__ 1"),
    ("-ffast-math -Ofast -funsafe-math-optimizations", "__ASSOCIATIVE_MATH__ 1"),
];

/// The host compiler's flags for x86's vector instructions, of which each implies those before it.
#[rustfmt::skip]
const VECTOR_FLAGS: [(&str, &[&str]); 7] = [
    ("-msse3", &["__SSE3__ 1"]),
    ("-mssse3", &["__SSSE3__ 1"]),
    ("-msse4.1", &["__SSE4_1__ 1"]),
    ("-msse4.2", &["__SSE4_2__ 1", "__POPCNT__ 1"]),
    ("-mavx", &["__AVX__ 1"]),
    ("-mavx2", &["__AVX2__ 1"]),
    ("-mavx512f", &["__AVX512F__ 1"]),
];

/// The starts of the macros that tell what the host's processor can do.
const PROCESSOR_MACROS: &str = "__SSE3 __SSSE3 __SSE4 __AVX __FMA __F16C __BMI __POPCNT __LZCNT \
    __AES __PCLMUL __SHA __AMX __ARM_FEATURE_";

/// The platform, the edition of C++ and the macros that a text is compiled with.
#[derive(Clone, Debug, Default)]
pub struct Dialect {
    /// The platform.
    pub abi: Abi,
    /// The edition that a flag asks for. With none, GNU's extensions are on.
    pub requested_standard: Option<Standard>,
    /// The `-D` and `-U` flags, in the order in which the preprocessor gets them.
    pub macro_flags: Vec<MacroFlag>,
    /// What other flags define.
    set_by_flags: Vec<&'static str>,
    /// A flag for the host's processor whose macros we do not know, such as `-march=native`.
    processor_flag: Option<String>,
}

impl Dialect {
    /// What nvcc makes of `flags`.
    pub fn new(abi: Abi, flags: &[Flag]) -> Dialect {
        // Most blocks have none, and every cache hit comes by here.
        if flags.is_empty() {
            return Dialect {
                abi,
                ..Dialect::default()
            };
        }
        let with_name = |name: &'static str| flags.iter().filter(move |flag| flag.name == name);
        let host: Vec<_> = with_name(HOST_OPTION)
            .filter_map(|it| it.value.as_deref())
            .collect();
        let written: Vec<_> = flags.iter().map(Flag::to_string).collect();
        let is_given = |name: &str| host.contains(&name) || written.iter().any(|it| it == name);
        let set = SET_BY_FLAGS
            .iter()
            .filter(|it| it.0.split(' ').any(is_given));
        let standard = with_name("--std")
            .next_back()
            .and_then(|it| it.value.as_deref());
        let is_listed = |flag: &str| VECTOR_FLAGS.iter().any(|it| it.0 == flag);
        let is_unknown = |flag: &&str| flag.starts_with("-m") && !is_listed(flag);
        Dialect {
            abi,
            requested_standard: standard.and_then(Standard::named),
            macro_flags: host_macro_flags(&host)
                .chain(flags.iter().filter_map(macro_flag))
                .collect(),
            set_by_flags: set.map(|it| it.1).chain(vector_macros(&host)).collect(),
            processor_flag: host.iter().copied().find(is_unknown).map(String::from),
        }
    }

    /// Notes that the code is linked with other modules, as after `-rdc=true`.
    pub fn make_relocatable(&mut self) {
        self.set_by_flags.push("__CUDACC_RDC__ 1");
    }

    /// The edition of C++.
    pub fn standard(&self) -> Standard {
        self.requested_standard.unwrap_or_default()
    }

    /// Whether a `-D` or a `-U` says what the macro `name` is.
    pub fn decides(&self, name: &str) -> bool {
        self.macro_flags.iter().any(|flag| flag.name() == name)
    }

    /// The flag that may define the macro `name`, although [`Dialect::predefined`] lacks it.
    pub fn flag_that_may_define(&self, name: &str) -> Option<&str> {
        let flag = self.processor_flag.as_deref();
        flag.filter(|_| has_prefix(PROCESSOR_MACROS, name))
    }

    /// Every macro that a text finds defined before its first line, other than by `-D` and other
    /// than those of the toolkit and the GPU. Of two with one name, the later holds.
    pub fn predefined(&self) -> Vec<Macro> {
        let mut all = macros::compiler::all(self.abi);
        all.extend(self.standard().feature_macros());
        all.extend(self.set_by_flags.iter().map(|it| Macro::new(*it)));
        if self.abi.is_linux() {
            let is_optimised = self.set_by_flags.contains(&"__OPTIMIZE__ 1");
            all.extend((!is_optimised).then(|| Macro::new("__NO_INLINE__ 1")));
            all.extend(macros::table(match self.requested_standard {
                Some(_) => "__STRICT_ANSI__ 1",
                None => "linux 1; unix 1",
            }));
        }
        all.extend(macros::library::unasked(self.abi));
        all
    }
}

fn vector_macros(options: &[&str]) -> impl Iterator<Item = &'static str> {
    let newest = VECTOR_FLAGS.iter().rposition(|it| options.contains(&it.0));
    let implied = &VECTOR_FLAGS[..newest.map_or(0, |it| it + 1)];
    implied.iter().flat_map(|it| it.1).copied()
}

fn macro_flag(flag: &Flag) -> Option<MacroFlag> {
    match flag.name.as_str() {
        DEFINE => flag.value.clone().map(MacroFlag::Define),
        UNDEFINE => flag.value.clone().map(MacroFlag::Undefine),
        _ => None,
    }
}

/// nvcc preprocesses device code with the host compiler, so that one's `-D` and `-U` count too.
fn host_macro_flags<'a>(options: &'a [&str]) -> impl Iterator<Item = MacroFlag> + 'a {
    options.iter().enumerate().filter_map(|(at, option)| {
        let (kind, attached) = option.split_at_checked(2)?;
        let text = if attached.is_empty() {
            options.get(at + 1)?
        } else {
            attached
        };
        match kind {
            "-D" | "/D" => Some(MacroFlag::Define(text.to_owned())),
            "-U" | "/U" => Some(MacroFlag::Undefine(text.to_owned())),
            _ => None,
        }
    })
}
