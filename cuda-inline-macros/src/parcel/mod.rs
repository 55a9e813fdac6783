//! How one macro learns the C++ of an item that another has made.
//!
//! A macro cannot look at another's input. So each shared item, exported constant and generated type
//! comes with a `macro_rules!` of the same name, which whoever imports the one imports too. It adds
//! a [`Parcel`] to what it is given, and passes that on.

mod offer;
mod request;

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use cuda_inline_compiler::{hex, sha256};
use cuda_inline_model::wire_structs;
pub use offer::{Offer, Reach, refusal};
pub use request::{Answers, Caller, call_again, resume};

use crate::environment;

/// What an item's macro hands over.
#[derive(Clone)]
pub struct Parcel {
    /// The item's C++, after that of all that it depends on.
    pub parts: Vec<Part>,
    pub subject: Subject,
}

wire_structs! {
    /// The item that a parcel is about.
    #[derive(Clone, Default)]
    pub struct Subject {
        /// That of its part: its own, or the block's that generated it.
        pub id: String,
        /// Its name in Rust.
        pub name: String,
        /// How C++ names it. A template has no arguments here.
        pub spelling: String,
        pub is_generated: bool,
        pub is_template: bool,
        /// Whether it is or holds a Rust enum, and so must not be read back from the device.
        pub is_value_only: bool,
        pub reach: Reach,
        /// A type's size and alignment, where those are known.
        pub layout: Option<(u64, u64)>,
        /// An enum's variants.
        pub variants: Vec<(String, i128)>,
        pub value: Option<Value>,
    }

    /// The C++ of one shared item, or the text of one block.
    #[derive(Clone, Default)]
    pub struct Part {
        pub id: String,
        /// A shared item's name in Rust.
        pub name: String,
        /// In a shared item's, `@` stands for the name that it is given.
        pub text: String,
        /// For a constant, the `static_assert`s of its value, likewise.
        pub assertions: Option<String>,
        /// A struct's fields.
        pub fields: Vec<(String, Shape)>,
        /// Where each of those lies, if that is known.
        pub offsets: Vec<u64>,
        pub is_enum: bool,
        /// The spellings of the structs that it points to and that do not come with it.
        pub pointees: Vec<String>,
        /// For an export, its block's identity and its name there.
        pub exported_from: Option<(String, String)>,
        pub block: Option<BlockPart>,
    }

    /// What a block's text needs in order to read the same elsewhere.
    #[derive(Clone)]
    pub struct BlockPart {
        /// Its `-D`, `-U`, `-I` and `-std` flags.
        pub flags: Vec<String>,
        pub root_dirs: Vec<String>,
        /// The identity of each shared item that it mentions, with the name that it uses.
        pub names: Vec<(String, String)>,
    }

    /// A type, as C++ declares it.
    #[derive(Clone, Default, PartialEq)]
    pub struct Shape {
        pub base: String,
        /// The size of that, or 0 if it is not known.
        pub base_size: u64,
        /// Outermost first: an array's length, or `None` for a pointer.
        pub layers: Vec<Option<u64>>,
    }

    /// A constant.
    #[derive(Clone)]
    pub struct Value {
        pub shape: Shape,
        /// Its numbers in order, each an integer or the bits of a float.
        pub numbers: Vec<i128>,
    }
}

impl Subject {
    pub fn shape(&self) -> Shape {
        Shape::of(&self.spelling, self.layout.map_or(0, |it| it.0))
    }
}

impl Part {
    /// How C++ names a shared item before a block has chosen its name.
    pub fn spelling(&self) -> String {
        cuda_inline_model::shared::spelling(&self.id, &self.name)
    }
}

impl Shape {
    pub fn of(base: impl Into<String>, base_size: u64) -> Shape {
        Shape {
            base: base.into(),
            base_size,
            layers: Vec::new(),
        }
    }

    /// For one without pointers.
    pub fn size(&self) -> u64 {
        self.layers
            .iter()
            .flatten()
            .fold(self.base_size, |size, length| size.saturating_mul(*length))
    }

    /// The type of an array's elements.
    pub fn element(&self) -> Shape {
        let layers = self.layers.iter().skip(1).copied().collect();
        Shape {
            layers,
            ..self.clone()
        }
    }

    /// The declaration of `name` as one of this type.
    pub fn declare(&self, name: &str) -> String {
        let wrap = |inner: String, layer: &Option<u64>| match layer {
            Some(length) if inner.starts_with('*') => format!("({inner})[{length}]"),
            Some(length) => format!("{inner}[{length}]"),
            None => format!("*{inner}"),
        };
        let declarator = self.layers.iter().fold(name.to_owned(), wrap);
        format!("{} {declarator}", self.base)
    }
}

/// The identity of the first item that has these marks, in the crate that is being built.
pub fn first_identity(marks: &[&str]) -> String {
    let own = environment::crate_identity();
    let marks = Vec::from_iter(marks.iter().chain([&&*own]).map(|it| it.as_bytes()));
    hex(&sha256(&marks)[..6])
}

/// An identity that no other item has.
pub fn new_identity(marks: &[&str]) -> String {
    let first = first_identity(marks);
    match earlier_uses(&first) {
        0 => first,
        count => first_identity(&[&first, &count.to_string()]),
    }
}

/// How often this has been asked about `key`. A `macro_rules!` can stamp out items that nothing else
/// tells apart, and rustc expands a crate's macros in one order, in one process. An editor expands
/// them again at any time, and must get the same each time.
fn earlier_uses(key: &str) -> usize {
    static USES: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());
    if environment::is_rust_analyzer() {
        return 0;
    }
    let mut uses = USES.lock().unwrap_or_else(PoisonError::into_inner);
    let count = uses.entry(key.to_owned()).or_default();
    *count += 1;
    *count - 1
}
