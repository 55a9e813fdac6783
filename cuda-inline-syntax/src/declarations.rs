//! What the front end finds in a block.

use std::path::PathBuf;

pub use cuda_inline_model::block::{
    Chunk, Dropped, Extent, Macros, Mention, Position, Reach, Slicing,
};

use crate::{Argument, Field, Scalar, TemplateParameter, Type};

/// One text of a block.
#[derive(Clone, Debug, Default)]
pub struct File {
    /// Where it was read from; `None` for the root text.
    pub path: Option<PathBuf>,
    /// The name by which the other files now include it: an absolute path under a root that does
    /// not exist, the same in any checkout.
    pub name: String,
    /// The text as its author wrote it: decoded, without a BOM, with `\n` line ends.
    pub original: String,
    /// `original` with host code blanked or cut down to stand-ins, local includes renamed and GNU's
    /// keywords respelled. Whatever remains is on its original line, and at its original byte column
    /// unless an include, a stand-in or a macro call before it on that line was rewritten.
    pub text: String,
    /// The kernels in the branches that only a guess about the toolkit kept the reader out of.
    pub guessed_away: Vec<(String, Position)>,
}

/// A fault in the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Where it is.
    pub position: Position,
    /// The rule and the remedy, in lower case.
    pub message: String,
}

/// What every declaration has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// The enclosing named namespaces and records, outermost first.
    pub scope: Vec<String>,
    /// The identifier. For `typedef struct { … } T`, it is `T`.
    pub identifier: String,
    /// Where the identifier, or the macro call that produced it, stands.
    pub position: Position,
    /// The doc comment above it, without its comment marks.
    pub doc: String,
}

/// The condition under which a declaration exists, when that depends on the GPU or the toolkit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guard {
    /// An `#if` expression that uses only the compiler's and the toolkit's own macros, such as
    /// `__CUDA_ARCH__ >= 800`.
    pub condition: String,
    /// An architecture on which it holds: `sm_90` if that is one, else the nearest, such as
    /// `sm_90a`, `sm_100` or `sm_75`.
    pub example_arch: String,
}

/// A `__global__` function.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name.
    pub name: Name,
    /// Its template parameters, less trailing ones that have a default and only constrain the
    /// others. `None` if it is no template.
    pub template: Option<Vec<TemplateParameter>>,
    /// Its parameters, arrays decayed to pointers.
    pub parameters: Vec<Parameter>,
    /// When it exists.
    pub guard: Option<Guard>,
    /// The chunks that hold its prototypes, definitions and specialisations.
    pub chunks: Vec<usize>,
    /// What it can reach.
    pub reaches: Reach,
    /// The namespace of a library that it uses and that is left out, so that it cannot compile.
    pub host_library: Option<String>,
    /// Whether it is `__tile_global__`.
    pub is_tile: bool,
}

/// A parameter of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// Its type. A reference is given as the pointer that is passed for it.
    pub ty: Type,
    /// Whether it is a reference.
    pub is_reference: bool,
}

/// One overload of a kernel, with its template arguments.
#[derive(Clone, Debug)]
pub struct Instance {
    /// An index into [`Unit::kernels`](crate::Unit::kernels).
    pub kernel: usize,
    /// The template arguments, defaults filled in; `None` if some are not types or integers.
    pub arguments: Option<Vec<Argument>>,
    /// The first arguments as they were written, if we may have misread them; else empty.
    pub written_arguments: Vec<String>,
    /// The instance as named from the global scope, without a parameter list.
    pub spelling: String,
    /// The parameters with the arguments substituted, packs expanded, dependent types resolved.
    pub parameters: Vec<Parameter>,
}

/// A variable in device memory.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: Name,
    /// Its type. An array's missing length is taken from its initialiser.
    pub ty: Type,
    /// Whether it is `__constant__` rather than `__device__` or `__managed__`.
    pub in_constant_memory: bool,
    /// Whether it is `__managed__`.
    pub is_managed: bool,
    /// Whether it is `const` or `constexpr`, which lets the compiler fold it away.
    pub is_const: bool,
    /// When it exists.
    pub guard: Option<Guard>,
    /// The chunks that declare it.
    pub chunks: Vec<usize>,
}

/// A struct, class or union.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its name.
    pub name: Name,
    /// Its template parameters; empty if it is no template.
    pub template: Vec<TemplateParameter>,
    /// Its fields, inherited ones first, if they lie where C would put them for any template
    /// arguments, given `align`. Otherwise only [`Unit::layout`](crate::Unit::layout) describes it.
    pub plain_fields: Option<Vec<Field>>,
    /// The alignment that an attribute on the record asks for.
    pub align: Option<u64>,
    /// Whether it has a body, or a specialisation has.
    pub is_defined: bool,
    /// Whether [`File::text`] still holds it, so that a template can be given it.
    pub is_kept: bool,
}

/// A scoped or unscoped enum.
#[derive(Clone, Debug)]
pub struct Enum {
    /// Its name.
    pub name: Name,
    /// The stated underlying type; otherwise `Int`, or the first wider type that holds every value.
    pub underlying: Scalar,
    /// The enumerators whose values are known.
    pub enumerators: Vec<Enumerator>,
    /// Whether [`File::text`] still holds it.
    pub is_kept: bool,
}

/// One constant of an enum.
#[derive(Clone, Debug)]
pub struct Enumerator {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: i128,
    /// Its doc comment.
    pub doc: String,
}

/// A constant that Rust is to have a copy of.
#[derive(Clone, Debug)]
pub struct Export {
    /// The namespaces that its name begins with.
    pub namespace: Vec<String>,
    /// Its type, a scalar or an enum, and its value, if those could be worked out.
    pub value: Option<(Type, Number)>,
    /// Why it cannot be exported and what to do, if so.
    pub refusal: Option<String>,
}

/// The value of an [`Export`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Number {
    Integer(i128),
    Real(f64),
}
