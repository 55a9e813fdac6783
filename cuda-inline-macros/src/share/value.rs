//! A constant's value in C++, and what has each compiler confirm it.

use cuda_inline_model::literal;
use cuda_inline_syntax::{LibraryKind, LibraryType, Scalar};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::number::{self, Number};
use crate::parcel::{Part, Shape, Value};
use crate::types::builtin;

pub use number::shape_of as scalar_shape;

/// One step into an array or a struct.
#[derive(Clone)]
pub enum Step {
    Index(u64),
    Field(String),
}

/// The elements or the fields of a type; none for a number or an enum.
pub fn members(shape: &Shape, parts: &[Part]) -> Vec<(Step, Shape)> {
    if let Some(&Some(length)) = shape.layers.first() {
        let element = shape.element();
        return Vec::from_iter((0..length).map(|at| (Step::Index(at), element.clone())));
    }
    let part = parts.iter().find(|it| it.spelling() == shape.base);
    let fields = part.map_or_else(|| components(&shape.base), |it| it.fields.clone());
    let fields = fields.into_iter().filter(|_| shape.layers.is_empty());
    fields
        .map(|(name, shape)| (Step::Field(name), shape))
        .collect()
}

/// Those of a vector type.
fn components(spelling: &str) -> Vec<(String, Shape)> {
    let name = spelling.trim_start_matches("::");
    let is_vector = LibraryType::named(name).is_some_and(|it| it.kind == LibraryKind::Vector);
    let Some(at) = name.find(char::is_numeric).filter(|_| is_vector) else {
        return Vec::new();
    };
    let element = match &name[..at] {
        "char" => "i8".to_owned(),
        "dim" => "u32".to_owned(),
        element => format!("c_{element}"),
    };
    let shape = number::named(&element)
        .map(number::shape_of)
        .unwrap_or_default();
    let names = "xyzw".chars().take(name[at..=at].parse().unwrap_or(0));
    names.map(|it| (it.to_string(), shape.clone())).collect()
}

/// The way to each of a type's numbers, with the type of that number.
pub fn leaves(shape: &Shape, parts: &[Part]) -> Vec<(Vec<Step>, Shape)> {
    let members = members(shape, parts);
    if members.is_empty() {
        return vec![(Vec::new(), shape.clone())];
    }
    let within = |(step, shape): (Step, Shape)| {
        let inner = leaves(&shape, parts).into_iter();
        inner.map(move |(steps, leaf)| ([vec![step.clone()], steps].concat(), leaf))
    };
    members.into_iter().flat_map(within).collect()
}

/// The declaration, with `@` for its name.
pub fn declaration(value: &Value, parts: &[Part]) -> String {
    let initialiser = initialiser(&value.shape, parts, &mut value.numbers.iter().copied());
    // An array can be indexed at run time only if it is in the device's memory.
    let space = if initialiser.starts_with('{') {
        "__device__ "
    } else {
        ""
    };
    let declaration = value.shape.declare("@");
    format!("__attribute__((unused)) {space}constexpr {declaration} = {initialiser};")
}

fn initialiser(shape: &Shape, parts: &[Part], numbers: &mut impl Iterator<Item = i128>) -> String {
    let members = members(shape, parts);
    if members.is_empty() {
        return in_cpp(shape, numbers.next().unwrap_or_default());
    }
    let members = Vec::from_iter(members.iter().map(|it| initialiser(&it.1, parts, numbers)));
    format!("{{{}}}", members.join(", "))
}

fn in_cpp(shape: &Shape, bits: i128) -> String {
    match number::scalar_of(shape) {
        Some(Scalar::Float) => literal::float(f32::from_bits(bits as u32)),
        Some(Scalar::Double) => literal::double(f64::from_bits(bits as u64)),
        Some(Scalar::Bool) => (bits != 0).to_string(),
        _ => format!(
            "static_cast<{}>({})",
            shape.base,
            number::integer_in_cpp(bits)
        ),
    }
}

/// The `static_assert`s that the constant `@` has this value.
pub fn assertions_in_cpp(value: &Value, parts: &[Part]) -> String {
    let assertion = |((steps, shape), &bits): (&(Vec<Step>, Shape), &i128)| {
        let step = |step: &Step| match step {
            Step::Index(at) => format!("[{at}]"),
            Step::Field(name) => format!(".{name}"),
        };
        let place = format!("(@){}", String::from_iter(steps.iter().map(step)));
        let (test, shown) = match number::scalar_of(shape) {
            Some(scalar) => (
                test_number(&place, shape, scalar, bits),
                Number { scalar, bits }.to_string(),
            ),
            None => (
                format!("{place} == {}", in_cpp(shape, bits)),
                bits.to_string(),
            ),
        };
        let name = place.replace("(@)", "@");
        format!(
            "static_assert({test}, \"Rust's copy of {name} is {shown}, and it has another value or type here\");\n"
        )
    };
    leaves(&value.shape, parts)
        .iter()
        .zip(&value.numbers)
        .map(assertion)
        .collect()
}

/// An enumerator has a type of its own, so types are compared by how they behave.
fn test_number(place: &str, shape: &Shape, scalar: Scalar, bits: i128) -> String {
    let (size, value) = (scalar.size(), in_cpp(shape, bits));
    match scalar {
        Scalar::Float | Scalar::Double => {
            let integer = if size == 4 {
                "unsigned"
            } else {
                "unsigned long long"
            };
            // Before CUDA 12.3 a constant's bits cannot be read, which matters only for a zero's sign.
            format!(
                "sizeof({place}) == {size} &&\n#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203\n\
                 __builtin_bit_cast({integer}, {place}) == {bits:#x}ull\n#else\n{place} == {value}\n#endif\n"
            )
        }
        _ => format!(
            "sizeof({place}) == {size} && static_cast<{}>({place}) == {value} && double({place}) == double({value})",
            shape.base
        ),
    }
}

/// The offset and the size of each of a type's numbers.
fn places(shape: &Shape, parts: &[Part], start: u64) -> Vec<(u64, u64)> {
    let members = members(shape, parts);
    if members.is_empty() {
        return vec![(start, shape.size())];
    }
    let part = parts.iter().find(|it| it.spelling() == shape.base);
    let offsets = part
        .filter(|_| shape.layers.is_empty())
        .map(|it| &it.offsets);
    let within = |(at, (_, member)): (usize, &(Step, Shape))| {
        let offset = offsets.and_then(|it| it.get(at).copied());
        places(
            member,
            parts,
            start + offset.unwrap_or(at as u64 * member.size()),
        )
    };
    members.iter().enumerate().flat_map(within).collect()
}

/// Has rustc confirm that the constant at `path` has this value, or else say `message`. It goes by
/// bytes, since a struct's fields may be private.
pub fn confirmation(
    value: &Value,
    parts: &[Part],
    path: &TokenStream,
    message: &str,
) -> TokenStream {
    let numbers = places(&value.shape, parts, 0)
        .into_iter()
        .zip(&value.numbers);
    let numbers = numbers.map(|((offset, size), bits)| quote!((#offset, #size, #bits)));
    let ty = number::scalar_of(&value.shape)
        .map(builtin::scalar)
        .into_iter();
    let size = value.shape.size();
    let holds = quote!(unsafe { ::cuda_inline::__private::has_numbers #(::<#ty>)* (&#path, #size, &[#(#numbers),*]) });
    let assertion = quote_spanned!(path.span()=> ::core::assert!(__HOLDS, #message));
    let name = quote_spanned!(path.span()=> __HOLDS);
    quote!(const _: () = { const #name: ::core::primitive::bool = #holds; #assertion };)
}
