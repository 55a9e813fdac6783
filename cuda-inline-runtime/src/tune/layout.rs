//! Where the numbers in a buffer's elements are, and whether an argument leads to other memory.
//!
//! A buffer's Rust type need say nothing of itself, so this goes by names, and by the layouts that
//! the kernel's compile confirms.

use cuda_inline_model::Abi;
use cuda_inline_model::block::Claim;
use cuda_inline_model::library::LibraryType;

use super::number::Number;

/// One element, without its padding.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Layout {
    pub size: usize,
    /// Each with its offset.
    pub numbers: Vec<(usize, Number)>,
}

/// The structs that a kernel's signature leads to.
#[derive(Default)]
pub(super) struct Types<'a>(pub Vec<&'a Claim>);

impl Layout {
    fn of(number: Number) -> Layout {
        let (size, numbers) = (number.size(), vec![(0, number)]);
        Layout { size, numbers }
    }

    fn at(&self, start: usize) -> impl Iterator<Item = (usize, Number)> + use<> {
        let numbers = self.numbers.clone().into_iter();
        numbers.map(move |(offset, number)| (start + offset, number))
    }

    fn repeated(&self, count: usize) -> Layout {
        let numbers = (0..count).flat_map(|index| self.at(index * self.size));
        Layout {
            size: self.size * count,
            numbers: numbers.collect(),
        }
    }

    /// For a type of which only the size is known.
    pub fn bytes(size: usize) -> Layout {
        Layout::of(Number::Unsigned(1)).repeated(size)
    }
}

impl Types<'_> {
    /// The layout of elements of `size` bytes, by the first of these names that is known and fits.
    pub fn element(&self, names: &[&str], size: usize) -> Layout {
        let layouts = names.iter().filter_map(|name| self.layout(name));
        let mut fitting = layouts.filter(|it| it.size > 0 && size.is_multiple_of(it.size));
        fitting
            .next()
            .map_or(Layout::bytes(size), |it| it.repeated(size / it.size))
    }

    /// The elements of a variable, which for an array are its innermost ones.
    pub fn variable(&self, mut spelling: &str, size: usize) -> Layout {
        while let Some((element, _)) = array(unqualified(spelling).0) {
            spelling = element;
        }
        let fits = |it: &Layout| it.size > 0 && size.is_multiple_of(it.size);
        self.layout(spelling)
            .filter(fits)
            .unwrap_or(Layout::bytes(1))
    }

    /// The C++ name of a Rust type, or of its elements if it is an array.
    pub fn cpp_name<'n>(&'n self, rust: &'n str) -> &'n str {
        let element = rust
            .trim_start_matches('[')
            .split(';')
            .next()
            .unwrap_or(rust);
        let name = element.rsplit("::").next().unwrap_or(element);
        let is_named = |claim: &&&Claim| claim.spelling.rsplit("::").next() == Some(name);
        match (LibraryType::narrow(name), self.0.iter().find(is_named)) {
            (Some(narrow), _) => narrow.name,
            (None, Some(claim)) => &claim.spelling,
            (None, None) => name,
        }
    }

    fn layout(&self, spelling: &str) -> Option<Layout> {
        let spelling = unqualified(spelling).0;
        if let Some(number) = scalar(spelling) {
            return Some(Layout::of(number));
        }
        if let Some((element, count)) = array(spelling) {
            return Some(self.layout(element)?.repeated(count.parse().ok()?));
        }
        if let Some(library) = LibraryType::named(spelling.trim_start_matches("::")) {
            let component = Layout::of(Number::in_library_type(library.name));
            return Some(component.repeated(library.size as usize / component.size));
        }
        let claim = self.claim(spelling)?;
        if claim.fields.is_empty() {
            return Some(Layout::bytes(claim.size as usize));
        }
        let mut numbers = Vec::new();
        for field in &claim.fields {
            numbers.extend(self.layout(&field.spelling)?.at(field.offset as usize));
        }
        let size = claim.size as usize;
        Some(Layout { size, numbers })
    }

    fn claim(&self, spelling: &str) -> Option<&Claim> {
        self.0.iter().copied().find(|it| it.spelling == spelling)
    }

    /// Whether a kernel can write through a value of this type.
    pub fn leads_to_writes(&self, spelling: &str) -> bool {
        let (mut pending, mut seen) = (vec![spelling], Vec::new());
        while let Some(next) = pending.pop() {
            let next = unqualified(next).0;
            if seen.contains(&next) {
                continue;
            }
            seen.push(next);
            match pointee(next) {
                Some((_, false)) => return true,
                Some((pointee, true)) => pending.push(pointee),
                None => pending.extend(array(next).map(|it| it.0)),
            }
            let fields = self.claim(next).into_iter().flat_map(|it| &it.fields);
            pending.extend(fields.map(|it| it.spelling.as_str()));
        }
        false
    }
}

/// What a pointer type points to, and whether that is `const`.
pub(super) fn pointee(spelling: &str) -> Option<(&str, bool)> {
    unqualified(spelling).0.strip_suffix('*').map(unqualified)
}

/// Whether it is an integer that can hold an address.
pub(super) fn is_wide_integer(spelling: &str) -> bool {
    let number = scalar(unqualified(spelling).0);
    pointee(spelling).is_none() && matches!(number, Some(Number::Signed(8) | Number::Unsigned(8)))
}

/// The type without its outermost qualifiers, and whether `const` was among them.
fn unqualified(spelling: &str) -> (&str, bool) {
    match spelling.rsplit_once(' ') {
        Some((rest, "const")) => (unqualified(rest).0, true),
        Some((rest, "volatile" | "__restrict__")) => unqualified(rest),
        _ => (spelling, false),
    }
}

/// An array's element type and length.
fn array(spelling: &str) -> Option<(&str, &str)> {
    let name = spelling.strip_prefix("::__cuda_inline::")?;
    let arguments = name.trim_start_matches('_').strip_prefix("array<")?;
    arguments.strip_suffix('>')?.rsplit_once(", ")
}

/// A scalar of either language.
fn scalar(name: &str) -> Option<Number> {
    let bytes = match name.trim_start_matches("unsigned ") {
        "float" | "f32" => return Some(Number::F32),
        "double" | "f64" => return Some(Number::F64),
        "bool" | "char" | "signed char" | "i8" | "u8" => 1,
        "short" | "i16" | "u16" => 2,
        "int" | "i32" | "u32" => 4,
        "long" => Abi::NATIVE.long_size() as usize,
        "long long" | "i64" | "u64" | "isize" | "usize" => 8,
        "__int128" | "i128" | "u128" => 16,
        // Our own names for 64-bit integers, such as `size_t`.
        ours if ours.starts_with("::__cuda_inline::") && !ours.contains('<') => 8,
        pointer if pointer.ends_with('*') => 8,
        _ => return None,
    };
    Some(match name.starts_with('u') {
        true => Number::Unsigned(bytes),
        false => Number::Signed(bytes),
    })
}

#[cfg(test)]
mod tests {
    use cuda_inline_model::block::FieldClaim;

    use super::*;

    fn record(spelling: &str, size: u64, fields: &[(&str, u64)]) -> Claim {
        let field = |&(spelling, offset): &(&str, u64)| FieldClaim {
            name: String::new(),
            spelling: spelling.to_owned(),
            offset,
        };
        Claim {
            spelling: spelling.to_owned(),
            size,
            fields: fields.iter().map(field).collect(),
            ..Claim::default()
        }
    }

    #[test]
    fn a_struct_is_its_fields_without_the_padding() {
        let body = record(
            "::Body",
            24,
            &[("short", 0), ("::float2", 8), ("double", 16)],
        );
        let types = Types(vec![&body]);
        let layout = types.element(&["void", types.cpp_name("app::Body")], 24);
        let (short, float) = (Number::Signed(2), Number::F32);
        assert_eq!(
            layout.numbers,
            [(0, short), (8, float), (12, float), (16, Number::F64)]
        );
        assert_eq!(types.element(&["::Other"], 2), Layout::bytes(2));
    }

    #[test]
    fn only_a_pointer_to_mutable_data_leads_to_writes() {
        let list = record("::List", 16, &[("::List const*", 0), ("float const*", 8)]);
        let out = record(
            "::Out",
            16,
            &[("::List const*", 0), ("float* __restrict__", 8)],
        );
        let types = Types(vec![&list, &out]);
        for reads in ["float", "::List", "::List const*", "float const* const*"] {
            assert!(!types.leads_to_writes(reads), "{reads}");
        }
        for writes in ["void*", "::Out", "::Out const*", "float* const*"] {
            assert!(types.leads_to_writes(writes), "{writes}");
        }
    }
}
