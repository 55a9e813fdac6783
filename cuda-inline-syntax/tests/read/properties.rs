//! Seeded generators. A failure names its seed.

use cuda_inline_syntax::{Input, Type, Unit};

use crate::nvrtc::confirm;
use crate::random::Random;
use crate::support::{input, read};
use crate::{declarations, host_code, preprocessor, templates};

impl Random {
    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }
}

const SCALARS: [&str; 16] = [
    "char",
    "unsigned char",
    "short",
    "short unsigned int",
    "int",
    "unsigned",
    "long",
    "long long",
    "bool",
    "float",
    "double",
    "size_t",
    "uint16_t",
    "float2",
    "char3",
    "int4",
];

/// Checks what the unit promises of any text.
fn check_invariants(unit: &Unit) {
    let mut ranges: Vec<_> = unit
        .slicing
        .chunks
        .iter()
        .flat_map(|chunk| &chunk.extents)
        .map(|it| (it.file, &it.range))
        .collect();
    ranges.sort_by_key(|(file, range)| (*file, range.start));
    assert!(
        ranges
            .iter()
            .all(|(file, range)| unit.files[*file].text.get(range.start..range.end).is_some())
    );
    assert!(
        ranges
            .windows(2)
            .all(|pair| pair[0].0 != pair[1].0 || pair[0].1.end <= pair[1].1.start)
    );
    assert!(
        unit.slicing
            .chunks
            .iter()
            .flat_map(|chunk| &chunk.needs)
            .chain(&unit.slicing.always_needed)
            .all(|&chunk| chunk < unit.slicing.chunks.len())
    );
    let lines = |text: &str| text.trim_end_matches('\n').matches('\n').count();
    assert!(
        unit.files
            .iter()
            .all(|file| lines(&file.text) == lines(&file.original))
    );
    let records = (0..unit.records.len()).map(|index| Type::Record(index, Vec::new()));
    for ty in unit
        .kernels
        .iter()
        .flat_map(|kernel| &kernel.parameters)
        .map(|parameter| parameter.ty.clone())
        .chain(records)
    {
        unit.spell(&ty);
        assert!(
            unit.layout(&ty)
                .map_or(true, |layout| layout.size % layout.align == 0)
        );
    }
}

#[test]
fn mangled_text_never_panics() {
    let samples = [
        declarations::SPELLINGS,
        declarations::NAMESPACES,
        declarations::CONSTANTS,
        declarations::RECORDS,
        templates::TEMPLATES,
        preprocessor::MACROS,
        host_code::PROGRAM,
    ];
    let pieces = |text: &'static str| {
        text.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .flat_map(|piece| {
                let (word, mark) =
                    piece.split_at(piece.char_indices().last().map_or(0, |last| last.0));
                [word, mark]
            })
            .filter(|piece| !piece.is_empty())
            .collect::<Vec<_>>()
    };
    let samples = samples.map(pieces);
    let spice = [
        "\n#if __CUDA_ARCH__ > 800\n",
        "\n#else\n",
        "\n#endif\n",
        "\\\n",
        "é",
        "\"",
        "'",
        "/*",
        "##",
        "...",
        "::",
        "\n#define ",
        "\n#include ",
        "__has_include(",
        "R\"",
        "<<<",
    ];
    let all: Vec<&str> = samples.concat();
    for seed in 0..2000 {
        let mut random = Random(seed);
        let mut text = random.pick(&samples);
        for _ in 0..1 + random.below(30) {
            let at = random.below(text.len() + 1);
            let end = text.len().min(at + random.below(4));
            let new = [random.pick(&all), random.pick(&all), random.pick(&spice)];
            text.splice(at..end, new.into_iter().filter(|_| random.one_in(3)));
        }
        text.truncate(if random.one_in(4) {
            random.below(text.len() + 1)
        } else {
            usize::MAX
        });
        let instances = vec![
            "general<float, 2>".into(),
            "chosen<short>".into(),
            (0..6).map(|_| random.pick(&all)).collect(),
        ];
        let input = Input {
            instances,
            ..input(&text.concat())
        };
        let outcome =
            std::panic::catch_unwind(|| check_invariants(&cuda_inline_syntax::read(&input)));
        assert!(outcome.is_ok(), "seed {seed}");
    }
}

fn qualified(random: &mut Random, base: &str) -> String {
    match random.below(5) {
        0 => format!("const {base}"),
        1 => format!("{base} const"),
        2 => format!("volatile {base}"),
        _ => base.into(),
    }
}

/// Wraps `name` in pointers and arrays.
fn declarator(random: &mut Random, mut name: String) -> String {
    for _ in 0..random.below(4) {
        name = match random.below(5) {
            0 if name.starts_with('*') => format!("({name})[{}]", 1 + random.below(4)),
            0 => format!("{name}[{} * 2]", 1 + random.below(4)),
            1 => format!("* const {name}"),
            2 => format!("* __restrict__ {name}"),
            _ => format!("*{name}"),
        };
    }
    name
}

#[test]
fn generated_signatures_agree_with_nvrtc() {
    for seed in 0..12 {
        let mut random = Random(seed);
        let mut types: Vec<String> = SCALARS.map(String::from).into();
        let mut text = String::from(
            "template <class T, int N> struct Box { T* items[N]; using item = T; };\n",
        );
        for index in 0..60 {
            let base = random.pick(&types);
            let base = if types[..SCALARS.len()].contains(&base) {
                qualified(&mut random, &base)
            } else {
                base
            };
            let declaration = match random.below(5) {
                0 => format!("typedef {base} {};", declarator(&mut random, "T".into())),
                1 => format!(
                    "using T = {base} {};",
                    declarator(&mut random, String::new())
                ),
                2 => format!(
                    "using T = Box<{base}, {}>{};",
                    1 + random.below(3),
                    random.pick(&["", "::item"])
                ),
                3 => "enum class T : short {};".into(),
                _ => "typedef struct { int i; } T;".into(),
            };
            types.push(format!("n{index}::T"));
            let parameter = |position: usize| {
                let (base, name) = (
                    random.pick(&types),
                    if random.one_in(3) {
                        String::new()
                    } else {
                        format!("p{position}")
                    },
                );
                format!("{base} {}", declarator(&mut random, name))
            };
            let parameters: Vec<String> = (0..4).map(parameter).collect();
            text += &format!(
                "namespace n{index} {{ {declaration} __global__ void k({}) {{}} }}\n",
                parameters.join(", ")
            );
        }
        let unit = read(&text);
        assert_eq!(unit.kernels.len(), 60, "seed {seed}");
        confirm(&unit);
    }
}

fn member(random: &mut Random, name: &str, records: &[String]) -> String {
    let ty = if records.is_empty() || !random.one_in(4) {
        random.pick(&SCALARS).into()
    } else {
        random.pick(records)
    };
    let (integer, bits) = random.pick(&[
        ("char", 8),
        ("unsigned short", 16),
        ("int", 32),
        ("unsigned long long", 64),
    ]);
    match random.below(20) {
        0..=2 => format!("{integer} {name} : {};", 1 + random.below(bits)),
        3 => format!("{integer} : {};", random.below(3)),
        4 => format!("alignas({}) {integer} {name};", 8 << random.below(2)),
        5 if !cfg!(windows) => format!("{integer} {name} __attribute__((packed));"),
        6 => format!("union {{ {integer} {name}; char {name}_bytes[3]; }};"),
        7 => format!("{integer} {name} = 1;"),
        8 | 9 => format!("{ty} {name}[{}];", 1 + random.below(3)),
        10 => format!("{ty} *{name}, {name}_too;"),
        _ => format!("{ty} {name};"),
    }
}

#[test]
fn packed_bit_fields_are_laid_out_or_refused() {
    let unit = read("struct __attribute__((packed)) S { char a; int b : 3; short c; char d; };");
    match unit.layout(&Type::Record(0, Vec::new())) {
        Ok(_) => confirm(&unit),
        Err(reason) => assert!(cfg!(windows) && reason.contains("#pragma pack"), "{reason}"),
    }
}

#[test]
fn generated_layouts_agree_with_nvrtc() {
    for seed in 0..60 {
        let mut random = Random(seed);
        let (mut text, mut records) = (String::new(), Vec::new());
        for index in 0..40 {
            let name = format!("S{index}");
            let mut bases: Vec<String> = (0..random.below(3))
                .filter(|_| index > 0)
                .map(|_| random.pick(&records))
                .collect();
            bases.dedup();
            bases.truncate(random.below(3));
            let bases = if bases.is_empty() {
                String::new()
            } else {
                format!(": {}", bases.join(", "))
            };
            let attribute = random.pick(&[
                "",
                "",
                "",
                "",
                "",
                "alignas(32)",
                "__align__(8)",
                // In a packed struct, a base's tail padding counts from CUDA 13.1 on, and not before.
                // MSVC has no such attribute.
                if bases.is_empty() && !cfg!(windows) {
                    "__attribute__((packed))"
                } else {
                    ""
                },
            ]);
            let extra = random
                .pick(&[
                    "",
                    "",
                    "",
                    "__device__ NAME() {}",
                    "NAME() = default;",
                    "static constexpr int n = 1;",
                ])
                .replace("NAME", &name);
            let members: String = (0..random.below(5))
                .map(|position| member(&mut random, &format!("m{index}_{position}"), &records))
                .collect();
            let definition = format!("struct {attribute} {name} {bases} {{ {members} {extra} }};");
            text += &match random.one_in(6) && bases.is_empty() {
                true => format!(
                    "#pragma pack(push, {})\n{definition}\n#pragma pack(pop)\n",
                    1 << random.below(4)
                ),
                false => definition + "\n",
            };
            records.push(name);
        }
        let unit = read(&text);
        assert!(
            (0..unit.records.len())
                .all(|index| unit.layout(&Type::Record(index, Vec::new())).is_ok()),
            "seed {seed}"
        );
        confirm(&unit);
    }
}
