//! Rust types that have a C++ counterpart, and what they can say about it.

pub mod narrow;
mod outline;
pub mod packed;
mod shared;
pub mod vector;

use std::marker::PhantomData;

use cuda_inline_model::Abi;
use cuda_inline_model::block::{Claim, EnumeratorClaim, FieldClaim, Instance};
use cudarc::driver::{DeviceRepr, ValidAsZeroBits};
pub use outline::{Difference, Outline};
pub use shared::{ByValue, OnCycle, Part, has_numbers};

/// A generated type's default. Beside a `mem::zeroed` of its own, rustc would look for a fault along
/// every path to every field, and nested structs have twice as many paths at each level.
#[inline]
pub fn zeroed<T: ValidAsZeroBits>() -> T {
    // SAFETY: that is what the trait says.
    unsafe { std::mem::zeroed() }
}

/// Plain data that C++ knows by name, and that can therefore be a template argument.
///
/// It is implemented for scalars, vector and half types, [`Ptr`](crate::Ptr), arrays of these, the structs
/// and enums that `cuda!` generates, and the structs under `#[share]` that hold no Rust enum.
///
/// ```
/// # use cuda_inline::{DeviceType, Grid, Result, cuda, cudarc::driver::CudaSlice};
/// cuda! {
///     #![instance("fill<float>")]
///     template <class T> __global__ void fill(T value, T* x) { x[threadIdx.x] = value; }
/// }
///
/// fn fill_all<T: DeviceType>(value: T, x: &mut CudaSlice<T>) -> Result<()> {
///     // SAFETY: there is one thread for each element.
///     unsafe { fill::<T>().launch(Grid::new(1, x.len()), (value, x)) }
/// }
/// # fn main() {}
/// ```
///
/// # Safety
///
/// Use it as a bound. It is not for implementing by hand: its methods are hidden and may change.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no meaning on the device",
    note = "use a scalar, a vector or half type, `Ptr<T>`, a struct from a `cuda!` block, or one under `#[share]` that holds no Rust enum"
)]
pub unsafe trait DeviceType:
    DeviceRepr + ValidAsZeroBits + Copy + Send + Sync + 'static
{
    /// Lets `#![map]` compare two types at build.
    #[doc(hidden)]
    const OUTLINE: &'static Outline;

    /// Describes every byte of the type.
    #[doc(hidden)]
    fn describe() -> TypeInfo;
}

/// A Rust type, in C++ terms.
pub struct TypeInfo {
    /// The C++ type.
    pub spelling: String,
    pub(crate) size: usize,
    pub(crate) align: usize,
    pub(crate) contents: Contents,
    /// What `$0`, `$1`, … stand for in the types of its fields.
    template: Instance,
}

/// What the bytes of a type hold.
pub enum Contents {
    /// A number that C++ has a keyword for.
    Scalar,
    /// 0 or 1.
    Bool,
    /// A named type that any bytes are valid for.
    Opaque,
    /// A type of the user's own, of which nothing is known.
    Foreign,
    /// A device address.
    Pointer(fn() -> TypeInfo),
    /// Elements without gaps.
    Array(Box<TypeInfo>),
    /// Fields and padding.
    Record(Vec<Field>),
    /// An integer with these named values.
    Enum(&'static [(&'static str, i128)]),
}

/// A field of a generated struct: its name, its C++ type, its offset and its Rust type.
pub struct Field(pub &'static str, pub &'static str, pub usize, pub TypeInfo);

impl TypeInfo {
    /// Describes `T`, which C++ spells `spelling`.
    pub fn new<T>(spelling: &str, contents: Contents) -> TypeInfo {
        TypeInfo::generic::<T>(spelling, Vec::new(), contents)
    }

    /// Describes `T`, an instance of a template with these arguments.
    pub fn generic<T>(pattern: &str, arguments: Vec<String>, contents: Contents) -> TypeInfo {
        let template = Instance {
            arguments,
            claims: Vec::new(),
        };
        let spelling = template.substitute(pattern);
        TypeInfo {
            spelling,
            size: size_of::<T>(),
            align: align_of::<T>(),
            contents,
            template,
        }
    }

    /// Describes a field that points to what `pointee` describes. It does not call `pointee`,
    /// which may be the struct that holds the field.
    pub fn pointer(pointee: fn() -> TypeInfo) -> TypeInfo {
        TypeInfo::new::<u64>("void*", Contents::Pointer(pointee))
    }

    /// Describes a field of type `T`, an array of `element`.
    pub fn array<T>(element: TypeInfo) -> TypeInfo {
        let length = size_of::<T>() / element.size.max(1);
        let spelling = cuda_inline_model::shared::array(&element.spelling, length);
        TypeInfo::new::<T>(&spelling, Contents::Array(Box::new(element)))
    }

    /// Adds a claim for this type and for each type that it holds or points to.
    pub(crate) fn add_claims(&self, claims: &mut Vec<Claim>) {
        let (fields, enumerators) = match &self.contents {
            Contents::Scalar | Contents::Bool | Contents::Foreign => return,
            Contents::Pointer(pointee) => return pointee().add_claims(claims),
            Contents::Array(element) => return element.add_claims(claims),
            Contents::Opaque => (&[][..], &[][..]),
            Contents::Enum(enumerators) => (&[][..], *enumerators),
            Contents::Record(fields) => (&fields[..], &[][..]),
        };
        let field = |Field(name, spelling, offset, _): &Field| FieldClaim {
            name: name.to_string(),
            spelling: self.template.substitute(spelling),
            offset: *offset as u64,
        };
        let claim = Claim {
            spelling: self.spelling.clone(),
            size: self.size as u64,
            align: Some(self.align as u64),
            fields: fields.iter().map(field).collect(),
            enumerators: enumerators
                .iter()
                .map(|&(name, value)| EnumeratorClaim {
                    name: name.to_owned(),
                    value,
                })
                .collect(),
        };
        if !claims.contains(&claim) {
            claims.push(claim);
            fields
                .iter()
                .for_each(|Field(.., ty)| ty.add_claims(claims));
        }
    }
}

/// Asks about a type from `#![map]`, which may or may not be [`ByValue`]: the inherent items
/// answer if it is, and those of [`Foreign`] if not.
pub struct Probe<T>(PhantomData<T>);

#[allow(missing_docs)]
impl<T: ByValue> Probe<T> {
    pub const OUTLINE: &'static Outline = T::VALUE_OUTLINE;

    pub fn describe() -> TypeInfo {
        T::describe_value()
    }
}

/// The answers of a [`Probe`] for any other type.
#[allow(missing_docs)]
pub trait Foreign {
    const OUTLINE: &'static Outline = &Outline::Any;

    fn describe() -> TypeInfo;
}

impl<T> Foreign for Probe<T> {
    fn describe() -> TypeInfo {
        TypeInfo::new::<T>(std::any::type_name::<T>(), Contents::Foreign)
    }
}

/// Implements [`DeviceType`] for types without parts.
macro_rules! device_types {
    ($contents:ident: $($ty:ty = $spelling:expr),+ $(,)?) => {$(
        // SAFETY: the type has no padding, and its contents say which bytes are valid.
        unsafe impl $crate::DeviceType for $ty {
            const OUTLINE: &'static $crate::types::Outline = &$crate::types::Outline::Named($spelling);

            fn describe() -> $crate::types::TypeInfo {
                $crate::types::TypeInfo::new::<Self>($spelling, $crate::types::Contents::$contents)
            }
        }
    )+};
}
use device_types;

/// The docs of a struct that mirrors one of the toolkit's.
macro_rules! toolkit_type_doc {
    ($name:ident) => {
        concat!(
            "CUDA's `",
            stringify!($name),
            "`. Pass one by value, or a buffer of them for a pointer.\n\n",
            "```no_run\n",
            "# let stream = cuda_inline::context(0)?.default_stream();\n",
            "let value = cuda_inline::",
            stringify!($name),
            "::default();\n",
            "let buffer = stream.clone_htod(&[value; 256])?;\n",
            "assert_eq!(stream.clone_dtoh(&buffer)?[0], value);\n",
            "# Ok::<(), cuda_inline::Error>(())\n",
            "```",
        )
    };
}
use toolkit_type_doc;

device_types!(Bool: bool = "bool");
device_types! {
    Scalar:
    i8 = "signed char",
    u8 = "unsigned char",
    i16 = "short",
    u16 = "unsigned short",
    i32 = "int",
    u32 = "unsigned int",
    i64 = "long long",
    u64 = "unsigned long long",
    i128 = "__int128",
    u128 = "unsigned __int128",
    isize = Abi::NATIVE.ptrdiff_type(),
    usize = Abi::NATIVE.size_type(),
    f32 = "float",
    f64 = "double",
}

// SAFETY: an array is its elements and nothing else.
unsafe impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    const OUTLINE: &'static Outline = &Outline::Array(N, T::OUTLINE);

    fn describe() -> TypeInfo {
        TypeInfo::array::<Self>(T::describe())
    }
}
