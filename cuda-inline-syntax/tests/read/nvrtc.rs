//! Compiles a unit as the macro would.

use std::collections::BTreeSet;
use std::fmt::Write;

use cuda_inline_compiler::{Goal, Header, Request, compile};
use cuda_inline_syntax::{Parameter, Type, Unit};

const PRELUDE: &str = "
#ifndef CUDA_VERSION
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#endif
namespace __cuda_inline {
template <class T> using __identity = T;
template <class T, size_t N> using __array = T[N];
template <class, class> constexpr bool __same = false;
template <class T> constexpr bool __same<T, T> = true;
}
";

/// A request for the chunks that `wanted` leads to, or for all of them.
pub fn request(unit: &Unit, wanted: Option<&[usize]>, arch: &str) -> Request {
    let mut pending = wanted.map_or_else(
        || (0..unit.slicing.chunks.len()).collect(),
        <[usize]>::to_vec,
    );
    pending.extend(&unit.slicing.always_needed);
    let mut needed = BTreeSet::new();
    while let Some(chunk) = pending.pop() {
        if needed.insert(chunk) {
            pending.extend(&unit.slicing.chunks[chunk].needs);
        }
    }
    let mut texts: Vec<Vec<u8>> = unit
        .files
        .iter()
        .map(|file| file.text.clone().into())
        .collect();
    let unwanted = unit
        .slicing
        .chunks
        .iter()
        .enumerate()
        .filter(|(index, _)| !needed.contains(index));
    for cuda_inline_syntax::Extent { file, range } in unwanted.flat_map(|(_, chunk)| &chunk.extents)
    {
        texts[*file][range.clone()]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }
    let includes: String = unit
        .slicing
        .implied_headers
        .iter()
        .flat_map(|header| ["#include <", header, ">\n"])
        .collect();
    let (preamble, root) = (&unit.slicing.preamble, &unit.files[0].name);
    let source = format!("{PRELUDE}{includes}{preamble}#include \"{root}\"\n");
    let mut request = Request::new("test", arch.parse().unwrap(), source);

    request.goal = Goal::Ptx;
    request.headers = unit
        .files
        .iter()
        .zip(texts)
        .map(|(file, text)| Header::new(&file.name, String::from_utf8(text).unwrap()))
        .collect();
    request
}

pub fn run(request: &Request) -> Result<(), String> {
    compile(request)
        .map(drop)
        .map_err(|error| error.to_string())
}

fn selector(unit: &Unit, name: &str, parameters: &[Parameter]) -> String {
    let types: Vec<String> = parameters
        .iter()
        .map(|parameter| unit.spell(&parameter.ty))
        .collect();
    format!("static_cast<void(*)({})>(&{name})", types.join(", "))
}

/// An expression that compiles only if a kernel has the signature that was read.
pub fn kernel_selector(unit: &Unit, kernel: usize) -> String {
    let kernel = &unit.kernels[kernel];
    let path: String = kernel
        .name
        .scope
        .iter()
        .chain([&kernel.name.identifier])
        .flat_map(|name| ["::", name])
        .collect();
    selector(unit, &path, &kernel.parameters)
}

/// Assertions that hold only if a type has the layout that was worked out.
pub fn layout_assertions(unit: &Unit, ty: &Type) -> String {
    let (layout, name) = (unit.layout(ty).unwrap(), unit.spell(ty));
    let mut text = format!(
        "static_assert(sizeof({name}) == {} && alignof({name}) == {});\n",
        layout.size, layout.align
    );
    for (field, offset) in layout.fields.iter().flatten() {
        let (member, spelled) = (&field.name, unit.spell(&field.ty));
        writeln!(
            text,
            "static_assert((size_t)__INTADDR__(&(({name}*)0)->{member}) == {offset});"
        )
        .unwrap();
        writeln!(text, "static_assert(__cuda_inline::__same<decltype((({name}*)0)->{member}) const, {spelled} const>);").unwrap();
    }
    text
}

/// Has NVRTC confirm all that the unit says, with every chunk in.
#[track_caller]
pub fn confirm(unit: &Unit) {
    assert_eq!(unit.errors, []);
    let mut request = request(unit, None, "sm_90");
    let exists = |index: &usize| {
        unit.kernels[*index]
            .guard
            .as_ref()
            .is_none_or(|guard| guard.example_arch == "sm_90")
    };
    let plain = (0..unit.kernels.len())
        .filter(exists)
        .filter(|&index| unit.kernels[index].template.is_none());
    request.names = plain.map(|index| kernel_selector(unit, index)).collect();
    let mut types: Vec<Type> = Vec::new();
    for instance in unit.instances.iter().flatten() {
        request
            .names
            .push(selector(unit, &instance.spelling, &instance.parameters));
        types.extend(
            instance
                .parameters
                .iter()
                .map(|parameter| parameter.ty.clone()),
        );
    }
    types.extend(
        unit.kernels
            .iter()
            .flat_map(|kernel| &kernel.parameters)
            .map(|parameter| parameter.ty.clone()),
    );
    types.extend(
        (0..unit.records.len())
            .filter(|&index| unit.records[index].is_kept && unit.records[index].template.is_empty())
            .map(|index| Type::Record(index, Vec::new())),
    );
    types.retain(|ty| {
        matches!(ty, Type::Record(..) | Type::Enum(_) | Type::Library(_)) && unit.layout(ty).is_ok()
    });
    request
        .source
        .extend(types.iter().map(|ty| layout_assertions(unit, ty)));
    if let Err(log) = run(&request) {
        panic!("{log}\nin\n{}", unit.files[unit.files.len() - 1].text);
    }
}

/// Compiles each kernel that is no template by itself, to machine code.
#[track_caller]
pub fn confirm_slices(unit: &Unit, arch: &str, flags: &[&str]) {
    for (index, kernel) in unit
        .kernels
        .iter()
        .enumerate()
        .filter(|(_, kernel)| kernel.template.is_none())
    {
        let mut request = request(unit, Some(&kernel.chunks), arch);
        request.goal = Goal::Cubin;
        request.names = vec![kernel_selector(unit, index)];
        request.flags = flags.iter().map(|flag| flag.to_string()).collect();
        if let Err(log) = run(&request) {
            panic!("{}: {log}", kernel.name.identifier);
        }
    }
}
