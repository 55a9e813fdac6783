//! Short ways to read a text and to say what was found.

use cuda_inline_syntax::{Input, Kernel, Layout, Parameter, Type, Unit};

pub fn input(text: &str) -> Input {
    Input {
        text: text.into(),
        ..Input::default()
    }
}

pub fn read(text: &str) -> Unit {
    cuda_inline_syntax::read(&input(text))
}

/// Reads `input` with these files in its folder.
pub fn read_with<T: AsRef<[u8]>>(mut input: Input, files: &[(&str, T)]) -> Unit {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    input.root_dirs = vec![folder.path().into()];
    input.include_dirs = input
        .include_dirs
        .iter()
        .map(|name| folder.path().join(name))
        .collect();
    cuda_inline_syntax::read(&input)
}

/// Reads `text` as an included file, which is `files[1]`.
pub fn read_file(text: &str) -> Unit {
    read_with(input("#include \"k.cu\""), &[("k.cu", text)])
}

pub fn types(unit: &Unit, parameters: &[Parameter]) -> String {
    parameters
        .iter()
        .map(|parameter| unit.spell(&parameter.ty))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Each kernel as `scope::name(types)`.
pub fn signatures(unit: &Unit) -> Vec<String> {
    let signature = |kernel: &Kernel| {
        let scope: String = kernel
            .name
            .scope
            .iter()
            .flat_map(|name| [name, "::"])
            .collect();
        format!(
            "{scope}{}({})",
            kernel.name.identifier,
            types(unit, &kernel.parameters)
        )
    };
    unit.kernels.iter().map(signature).collect()
}

pub fn record(unit: &Unit, name: &str) -> usize {
    unit.records
        .iter()
        .position(|record| record.name.identifier == name)
        .unwrap()
}

pub fn layout(unit: &Unit, name: &str) -> Result<Layout, String> {
    unit.layout(&Type::Record(record(unit, name), Vec::new()))
}

/// SplitMix64, so that a seed gives the same case on any machine.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
