//! Writes random nested structs from a seed, and for each a kernel and a check of all its fields.
//!
//! The structs are this crate's. The kernels are in a macro, so that they stand in whatever crate calls it.

#[path = "../../cuda-inline-syntax/tests/read/random.rs"]
mod random;

use std::path::PathBuf;
use std::{env, fs};

use random::Random;

const SEED: &str = "SHARED_SEED";
const STRUCTS: usize = 24;
/// Each number has a value of its own, which must be exact in every type.
const MOST_NUMBERS: usize = 120;

const SCALARS: [&str; 16] = [
    "bool", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize", "isize", "f32", "f64",
    "f16", "bf16", "Ptr<u8>",
];
const VECTORS: [(&str, &str, usize); 8] = [
    ("uchar3", "u8", 3),
    ("short2", "i16", 2),
    ("int3", "i32", 3),
    ("float2", "f32", 2),
    ("float4", "f32", 4),
    ("double2", "f64", 2),
    ("ulonglong2", "u64", 2),
    ("half2", "f16", 2),
];

#[derive(Clone)]
struct Type {
    rust: String,
    /// The way to each number, which both languages write alike, and its type.
    numbers: Vec<(String, &'static str)>,
    /// rustc cannot pack what holds a `repr(align)`.
    is_aligned: bool,
}

impl Type {
    fn plain(rust: &str, numbers: Vec<(String, &'static str)>, is_aligned: bool) -> Type {
        let rust = rust.to_owned();
        Type {
            rust,
            numbers,
            is_aligned,
        }
    }

    fn numbers_under(&self, step: &str) -> Vec<(String, &'static str)> {
        Vec::from_iter(
            self.numbers
                .iter()
                .map(|(way, ty)| (format!("{step}{way}"), *ty)),
        )
    }
}

fn field_type(random: &mut Random, earlier: &[Type]) -> Type {
    match random.below(10) {
        0 | 1 => {
            let (element, length) = (field_type(random, earlier), 1 + random.below(3));
            let written = random
                .pick(&["N", "TWICE_N / 2", "crate::random::N"])
                .replace('N', &format!("N{length}"));
            let numbers = (0..length).flat_map(|at| element.numbers_under(&format!("[{at}]")));
            Type::plain(
                &format!("[{}; {written}]", element.rust),
                numbers.collect(),
                element.is_aligned,
            )
        }
        2..5 if !earlier.is_empty() => earlier[random.below(earlier.len())].clone(),
        5 => {
            let (name, element, lanes) = random.pick(&VECTORS);
            let numbers = "xyzw"
                .chars()
                .take(lanes)
                .map(|lane| (format!(".{lane}"), element));
            Type::plain(name, numbers.collect(), lanes != 3)
        }
        _ => {
            let name = random.pick(&SCALARS);
            Type::plain(name, vec![(String::new(), name)], false)
        }
    }
}

/// Each is in a module of its own, under one name, and is known outside by another.
fn structure(random: &mut Random, earlier: &[Type], text: &mut String) -> Type {
    let index = earlier.len();
    let mut own = Type::plain(&format!("Struct{index}"), Vec::new(), false);
    let mut fields = String::new();
    for position in 0..1 + random.below(6) {
        let ty = std::iter::repeat_with(|| field_type(random, earlier))
            .find(|it| own.numbers.len() + it.numbers.len() + 6 <= MOST_NUMBERS + position);
        let ty = ty.expect("the search has no end");
        fields += &format!("pub f{position}: {}, ", ty.rust);
        own.numbers
            .extend(ty.numbers_under(&format!(".f{position}")));
        own.is_aligned |= ty.is_aligned;
    }
    let repr = match random.below(5) {
        0 => format!("align({})", 1 << random.below(7)),
        1 | 2 if !own.is_aligned => format!("packed({})", 1 << random.below(3)),
        _ => String::new(),
    };
    own.is_aligned |= repr.starts_with("align");
    *text += &format!(
        "mod module{index} {{ #[allow(unused_imports)] use super::*; #[share] #[repr(C, {repr})] #[derive(Clone, Copy, Default)] \
         pub struct Record {{ {fields} }} }}\npub use module{index}::Record as Struct{index};\n"
    );
    own
}

/// A Rust value of type `ty` that stands for `number`.
fn rust_value(ty: &str, number: usize) -> String {
    match ty {
        "bool" => (number % 2 == 1).to_string(),
        "f16" | "bf16" => format!("cuda_inline::{ty}::from_f32({number}.0)"),
        "Ptr<u8>" => format!("cuda_inline::Ptr::from_address({number})"),
        _ => format!("{number}{ty}"),
    }
}

/// The kernel reads each number of a value and of a buffer, and stores their sum less the number.
fn round_trip(ty: &Type) -> String {
    let (mut fill, mut body, mut check) = (String::new(), String::new(), String::new());
    for (number, (way, scalar)) in (1..).zip(&ty.numbers) {
        fill += &format!("value{way} = {};\n", rust_value(scalar, number));
        body += &match *scalar {
            "bool" => format!("to[1]{way} = !value{way} && !from[1]{way};\n"),
            "Ptr<u8>" => format!(
                "to[1]{way} = value{way} + (size_t)from[1]{way} - {};\n",
                number - 1
            ),
            _ => format!(
                "to[1]{way} = float(value{way}) + float(from[1]{way}) - {};\n",
                number - 1
            ),
        };
        let expected = rust_value(scalar, number + 1);
        check += &format!(
            "assert_eq!({{ back[1]{way} }}, {expected}, \"{}{way}\");\n",
            ty.rust
        );
    }
    let name = &ty.rust;
    format!(
        "{{ use cuda_inline_test_model::random::{name};
        cuda_inline::cuda! {{
            #![import({name})]
            __global__ void advance({name} value, const {name}* from, {name}* to) {{\n{body}}}
        }}
        |stream| {{
            let mut value = {name}::default();
            {fill}
            let from = stream.clone_htod(&[{name}::default(), value])?;
            let mut to = stream.alloc_zeros::<{name}>(2)?;
            unsafe {{ advance().launch(cuda_inline::Grid::new(1, 1), (value, &from, &mut to)) }}?;
            let back = stream.clone_dtoh(&to)?;
            {check}
            Ok({})
        }} }},\n",
        ty.numbers.len()
    )
}

fn main() {
    println!("cargo::rerun-if-env-changed={SEED}");
    let seed = env::var(SEED).map_or(1, |it| it.parse().expect("the seed is a number"));
    let (mut random, mut types) = (Random(seed), Vec::new());
    let mut text = String::from("use cuda_inline::*;\n");
    for length in 1..4 {
        text += &format!(
            "#[share] pub const N{length}: usize = {length};\n#[share] pub const TWICE_N{length}: usize = N{length} << 1;\n"
        );
    }
    while types.len() < STRUCTS {
        types.push(structure(&mut random, &types, &mut text));
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    let checks = folder.join("checks.rs");
    text += &format!(
        "#[macro_export] macro_rules! round_trips {{ () => {{ include!({checks:?}) }} }}\n"
    );
    fs::write(folder.join("types.rs"), text).expect("the folder can be written");
    let text = format!("&[{}]", String::from_iter(types.iter().map(round_trip)));
    fs::write(checks, text).expect("the folder can be written");
}
