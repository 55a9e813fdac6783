//! Spells C++ types, whose declarators wrap around the inner type: `float (*)[3]`.

use std::fmt;

/// A type's text, split where a declarator for it would go.
#[derive(Clone, Default)]
pub(super) struct Type {
    left: String,
    /// `left` without the outermost qualifiers.
    unqualified_left: String,
    right: String,
    pointee: Option<String>,
}

impl Type {
    pub fn named(name: impl Into<String>) -> Type {
        Type::new(name.into(), String::new())
    }

    fn new(left: String, right: String) -> Type {
        Type {
            unqualified_left: left.clone(),
            left,
            right,
            pointee: None,
        }
    }

    pub fn qualified(mut self, qualifiers: &str) -> Type {
        self.left += qualifiers;
        self
    }

    /// A pointer or a reference to this type; `sigil` is `*`, `&`, `&&` or ` Class::*`.
    pub fn behind(self, sigil: &str) -> Type {
        let Type { left, right, .. } = &self;
        let outer = if right.starts_with(['[', '(']) {
            let left = format!("{left} ({}", sigil.trim_start());
            Type::new(left, format!("){right}"))
        } else {
            Type::new(format!("{left}{sigil}"), right.clone())
        };
        Type {
            pointee: Some(format!("{}{right}", self.unqualified_left)),
            ..outer
        }
    }

    /// An array of this type, or a function that returns it; `suffix` is `[3]` or `(int)`.
    pub fn followed_by(mut self, suffix: &str) -> Type {
        self.right.insert_str(0, suffix);
        self.pointee = None;
        self
    }

    /// What a pointer points to, without qualifiers.
    pub fn pointee(&self) -> Option<&str> {
        self.pointee.as_deref()
    }

    pub fn len(&self) -> usize {
        self.left.len() + self.right.len()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.left, self.right)
    }
}

/// The mangled form and the spelling of each built-in type.
pub(super) const BUILT_IN: &[(&str, &str)] = &[
    ("v", "void"),
    ("b", "bool"),
    ("c", "char"),
    ("a", "signed char"),
    ("h", "unsigned char"),
    ("s", "short"),
    ("t", "unsigned short"),
    ("i", "int"),
    ("j", "unsigned int"),
    ("l", "long"),
    ("m", "unsigned long"),
    ("x", "long long"),
    ("y", "unsigned long long"),
    ("n", "__int128"),
    ("o", "unsigned __int128"),
    ("f", "float"),
    ("d", "double"),
    ("e", "long double"),
    ("g", "__float128"),
    ("w", "wchar_t"),
    ("z", "..."),
    ("Du", "char8_t"),
    ("Ds", "char16_t"),
    ("Di", "char32_t"),
    ("Dn", "decltype(nullptr)"),
    ("DF16_", "_Float16"),
];
