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
