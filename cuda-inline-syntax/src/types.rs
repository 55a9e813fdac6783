//! C++ types, with every alias resolved.

pub use cuda_inline_model::library::{LibraryKind, LibraryType};

/// The reason that a pointer to a function has, as a [`Type::Unknown`].
pub(crate) const FUNCTION_POINTER: &str = "it is a pointer to a function";

/// A resolved type without its top-level qualifiers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `void`.
    Void,
    /// An arithmetic type.
    Scalar(Scalar),
    /// A type that CUDA's own headers declare.
    Library(LibraryType),
    /// A pointer. The qualifiers are the pointee's.
    Pointer(Box<Type>, Qualifiers),
    /// An array. Its length is an [`Argument::Value`] or an [`Argument::Parameter`].
    Array(Box<Type>, Box<Argument>),
    /// An index into [`Unit::records`](crate::Unit::records), with every template argument,
    /// defaults filled in.
    Record(usize, Vec<Argument>),
    /// An index into [`Unit::enums`](crate::Unit::enums).
    Enum(usize),
    /// A type parameter of the enclosing template, by position.
    Parameter(usize),
    /// A type that the front end cannot see into.
    Unknown {
        /// How to name it from the global scope, with `$0`, `$1`, … for the enclosing template's
        /// parameters.
        spelling: String,
        /// Why, as a lower-case clause for an error message.
        reason: String,
    },
}

impl Type {
    /// Whether `test` holds for the type or for any within it. A value parameter counts as the
    /// [`Type::Parameter`] of its position.
    pub fn any_part(&self, test: &mut impl FnMut(&Type) -> bool) -> bool {
        test(self)
            || match self {
                Type::Pointer(pointee, _) => pointee.any_part(test),
                Type::Array(element, length) => element.any_part(test) || length.any_part(test),
                Type::Record(_, arguments) => arguments.iter().any(|it| it.any_part(test)),
                _ => false,
            }
    }

    /// Whether it involves a parameter of the enclosing template.
    pub fn is_dependent(&self) -> bool {
        self.any_part(&mut |part| match part {
            Type::Unknown { spelling, .. } => spelling.contains('$'),
            _ => matches!(part, Type::Parameter(_)),
        })
    }

    /// Whether it is a pointer to a function, which counts as [`Type::Unknown`].
    pub fn is_function_pointer(&self) -> bool {
        matches!(self, Type::Unknown { reason, .. } if reason == FUNCTION_POINTER)
    }

    pub(crate) fn is_known(&self) -> bool {
        !self.any_part(&mut |part| matches!(part, Type::Unknown { .. }))
    }

    pub(crate) fn unknown(spelling: impl Into<String>, reason: impl Into<String>) -> Type {
        Type::Unknown {
            spelling: spelling.into(),
            reason: reason.into(),
        }
    }

    pub(crate) fn array(element: Type, length: i128) -> Type {
        Type::Array(Box::new(element), Box::new(Argument::Value(length)))
    }
}

impl Argument {
    fn any_part(&self, test: &mut impl FnMut(&Type) -> bool) -> bool {
        match self {
            Argument::Type(ty) => ty.any_part(test),
            Argument::Value(_) => false,
            Argument::Parameter(position) => test(&Type::Parameter(*position)),
        }
    }
}

/// The qualifiers of a pointee.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers {
    /// `const`.
    pub is_const: bool,
    /// `volatile`.
    pub is_volatile: bool,
    /// `__restrict__`, on a pointee that is itself a pointer.
    pub is_restrict: bool,
}

/// An arithmetic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    /// `int64_t`, and the other types of `<stdint.h>` that have 64 bits.
    Int64,
    UnsignedInt64,
    /// Rust's `i64`, in the signature of a `#[kernel]`.
    RustI64,
    RustU64,
    Int128,
    UnsignedInt128,
    /// `size_t`.
    Size,
    /// `ptrdiff_t` and `ssize_t`.
    PtrDiff,
    Float,
    Double,
}

/// A template argument or an array length.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Argument {
    /// A type.
    Type(Type),
    /// An integer, a `bool` or an enumerator, by value.
    Value(i128),
    /// A value parameter of the enclosing template, by position.
    Parameter(usize),
}

/// One parameter of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateParameter {
    /// Its name, if it has one.
    pub name: Option<String>,
    /// What it takes.
    pub kind: TemplateParameterKind,
}

/// What a template parameter takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplateParameterKind {
    /// A type.
    Type,
    /// A value of an integer, `bool` or enum type.
    Value(Type),
    /// Anything else, such as a pack or a function pointer, with the reason as a lower-case clause.
    Other(String),
}

/// Where the bytes of a type without template parameters lie.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// `sizeof`.
    pub size: u64,
    /// `alignof`.
    pub align: u64,
    /// Whether it, or a part of it, has a copy operation or a destructor for the device.
    pub has_own_copying: bool,
    /// A record's fields, inherited ones first, each with its offset and with template arguments
    /// substituted. `None` for other types, and for a record whose fields cannot all be named
    /// from outside: a union, or one with bit-fields, anonymous or private members, a function
    /// pointer or a `std::array`.
    pub fields: Option<Vec<(Field, u64)>>,
}

/// A data member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Its doc comment.
    pub doc: String,
}
