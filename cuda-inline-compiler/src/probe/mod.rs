//! Asks the compiler questions through lowered names.
//!
//! NVRTC prints no types and no constants, but it tells the mangled name of any kernel instance,
//! even when it checks syntax only. So a question is an instance of an empty template kernel, and
//! the answer is read back from the template arguments in its name. Put [`PRELUDE`] in the source,
//! an expression in [`Request::names`](crate::Request::names), and give the matching entry of
//! [`Artifact::lowered`](crate::Artifact::lowered) to the reader.

mod itanium;
mod spelling;

use itanium::Reader;

/// C++ that declares the probes. It may appear twice, and instantiates nothing until asked.
pub const PRELUDE: &str = include_str!("prelude.cuh");

/// The spelling of a type whose mangled form we cannot read.
pub const UNREADABLE: &str = "<unreadable type>";

/// A kernel's parameter, as the compiler sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The whole type, with aliases resolved: `float const*`, `ns::Foo<float, 4>`, `unsigned long`.
    pub spelling: String,
    /// The size in bytes.
    pub size: u64,
    /// The alignment in bytes.
    pub align: u64,
    /// What it points to, if it is a pointer.
    pub pointee: Option<Pointee>,
}

/// What a pointer parameter points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pointee {
    /// The type without its qualifiers: `float`, `void`.
    pub spelling: String,
    /// Whether it is `const`.
    pub is_const: bool,
    /// The size in bytes; `None` for `void`, a function or an incomplete type.
    pub size: Option<u64>,
}

/// Asks for the value of the integer constant `cpp`, such as `sizeof(Smem<128, 256>)`.
pub fn value_expression(cpp: &str) -> String {
    format!("::__cuda_inline::__value<static_cast<unsigned long long>({cpp})>")
}

/// The answer to [`value_expression`], or `None` for any other name. A negative value wraps.
pub fn value(lowered: &str) -> Option<u64> {
    let number = lowered.strip_prefix("_ZN13__cuda_inline7__valueILy")?;
    number.strip_suffix("EEEvv")?.parse().ok()
}

/// Names the kernel `name`, or the template instance `name<float, 4>`, so that it is compiled and
/// its symbol is reported. It must not be overloaded with another function that returns `void`.
pub fn kernel_expression(name: &str) -> String {
    // A plain `&max` is ambiguous with the built-in functions of that name. None of them returns
    // `void`, so deduction picks the kernel.
    let address = address(name);
    format!("static_cast<decltype(::__cuda_inline::__address({address}))>({address})")
}

/// Asks for the parameters of the kernel `name`, which is as for [`kernel_expression`].
pub fn signature_expression(name: &str) -> String {
    let address = address(name);
    format!("::__cuda_inline::__signature<decltype(::__cuda_inline::__describe({address}))>")
}

fn address(name: &str) -> String {
    format!("&::{}", name.trim().trim_start_matches("::"))
}

/// The answer to [`signature_expression`], or `None` for any other name.
///
/// From the first type that cannot be read, spellings are [`UNREADABLE`], since the end of that
/// type is unknown. Every other field is still exact.
pub fn signature(lowered: &str) -> Option<Vec<Parameter>> {
    let rest = lowered.strip_prefix("_ZN13__cuda_inline11__signatureIPFvPNS_7__factsIJ")?;
    let (facts, types) = facts(rest)?;
    if facts.len() % 4 != 0 {
        return None;
    }
    let count = facts.len() / 4;

    // Later types may refer back to the parts of the name so far: the namespace, `__signature`,
    // `__facts`, its instance, and the pointer to that. No user's type is among them.
    let mut reader = Reader::after_substitutions(types, 5);
    let mut types = std::iter::from_fn(|| reader.ty()).fuse();
    let parameters = (0..count).map(|index| {
        let [size, align, access, target_size] = [0, 1, 2, 3].map(|row| facts[row * count + index]);
        let ty = types.next();
        let pointee = ty.as_ref().and_then(|ty| ty.pointee());
        Parameter {
            spelling: ty.as_ref().map_or(UNREADABLE.into(), ToString::to_string),
            size,
            align,
            pointee: (access != 0).then(|| Pointee {
                spelling: pointee.unwrap_or(UNREADABLE).to_owned(),
                is_const: access == 2,
                size: (target_size != 0).then_some(target_size),
            }),
        }
    });
    Some(parameters.collect())
}

/// Splits the arguments of `__facts` from what follows its name.
fn facts(mut rest: &str) -> Option<(Vec<u64>, &str)> {
    let mut facts = Vec::new();
    while let Some(literal) = rest.strip_prefix("Ly") {
        let (number, after) = literal.split_once('E')?;
        facts.push(number.parse().ok()?);
        rest = after;
    }
    Some((facts, rest.strip_prefix("EEE")?))
}

/// A symbol as C++ would spell it, for messages: `_Z5saxpyifPKfPf` is
/// `saxpy(int, float, float const*, float*)`. Parameters that cannot be read are shown as `...`.
/// `None` if the symbol is not mangled, or its name cannot be read.
pub fn demangle(symbol: &str) -> Option<String> {
    Reader::after_substitutions(symbol.strip_prefix("_Z")?, 0).encoding()
}
