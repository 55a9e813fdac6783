//! From a Rust signature to a C++ one.

use cuda_inline_compiler::Code;
use cuda_inline_syntax::{self as syntax, Unit};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, GenericArgument, GenericParam, PathArguments, Result, Type};

use super::parse::Function;
use crate::expand::Parameter;
use crate::imports::{Imported, is_same};
use crate::names::cpp_constant;
use crate::parcel::Answers;
use crate::reserved::is_keyword;
use crate::share::{self, Lookup, Stop};
use crate::source::qualified;
use crate::types::Passing;
use crate::types::builtin::{self, ungroup};
use crate::types::generics::Generic;

const FIXED_LAYOUT: &str = "pass a struct under `#[share]`";

/// The C++ name of the kernel.
pub fn cpp_name(function: &Ident) -> String {
    let name = function.unraw().to_string();
    if is_keyword(&name) { name + "_" } else { name }
}

/// Where the types and the constants of a signature are looked for.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    /// What the text before the kernel declares, once that has been read.
    pub unit: Option<&'a Unit>,
    pub answers: &'a Answers,
    pub imported: &'a Imported,
}

impl Known<'_> {
    fn is_shared(&self, name: &str) -> bool {
        self.imported.names().iter().any(|it| it.1 == name)
    }
}

#[derive(Default)]
pub struct Signature {
    pub generics: Vec<Generic>,
    pub parameters: Vec<Parameter>,
    /// `class T`, and so on.
    pub template: Vec<String>,
    /// The C++ parameters; a slice has two.
    pub declarations: Vec<String>,
    /// Statements that make a span of each slice.
    pub spans: String,
    pub headers: Vec<&'static str>,
    /// Each struct or enum from C++, with the index of the declaration that holds it.
    pub declared_types: Vec<(usize, syn::TypePath)>,
    /// The types and constants for which no C++ is known yet.
    pub missing: Vec<syn::Path>,
    /// Whether the text before the kernel may declare some of what it names.
    pub needs_unit: bool,
    /// The first `Ptr`.
    pub pointer: Option<proc_macro2::Span>,
    /// Proof that each built-in name means the type that it seems to.
    pub assertions: TokenStream,
}

impl Signature {
    pub fn of(function: &Function, known: Known) -> Result<Signature> {
        let mut signature = Signature::default();
        let generics = function.generics.params.iter();
        let mut errors =
            Vec::from_iter(generics.filter_map(|it| signature.add_generic(it, known).err()));
        for (name, ty) in &function.parameters {
            errors.extend(signature.add_parameter(name, ty, known).err());
        }
        let combined = errors.into_iter().reduce(|mut all, next| {
            all.combine(next);
            all
        });
        combined.map_or(Ok(signature), Err)
    }

    fn add_generic(&mut self, parameter: &GenericParam, known: Known) -> Result<()> {
        let message = "a kernel has no lifetime parameters; leave them out";
        let generic =
            Generic::from_rust(parameter).ok_or(Error::new_spanned(parameter, message))?;
        let cpp = match parameter {
            GenericParam::Const(it) => self.spell(&it.ty, known)?,
            _ => "class".to_owned(),
        };
        self.template.push(format!("{cpp} {}", generic.name));
        self.generics.push(generic);
        Ok(())
    }

    fn add_parameter(&mut self, ident: &Ident, ty: &Type, known: Known) -> Result<()> {
        let name = ident.unraw().to_string();
        if is_keyword(&name) {
            let message = format!("`{name}` is a keyword in C++; choose another name");
            return Err(Error::new(ident.span(), message));
        }
        let inner = optional(ty).filter(|it| matches!(ungroup(it), Type::Reference(_)));
        let passing = match ungroup(inner.unwrap_or(ty)) {
            Type::Reference(reference) => {
                self.add_slice(&name, reference, inner.is_some(), known)?
            }
            Type::Array(_) => {
                let message =
                    format!("C++ cannot take an array by value; use `&[T]`, or {FIXED_LAYOUT}");
                return Err(Error::new_spanned(ty, message));
            }
            _ => {
                let spelling = self.spell(ty, known)?;
                self.declarations.push(format!("{spelling} {name}"));
                Passing::Value(ty.to_token_stream())
            }
        };
        self.parameters.push(Parameter {
            name,
            passing,
            has_pointers: false,
        });
        Ok(())
    }

    fn add_slice(
        &mut self,
        name: &str,
        ty: &syn::TypeReference,
        is_optional: bool,
        known: Known,
    ) -> Result<Passing> {
        let Type::Slice(slice) = ungroup(&ty.elem) else {
            let message = "only a slice can be passed by reference; use `&[T]` or `&mut [T]`, or pass a small value by value";
            return Err(Error::new_spanned(ty, message));
        };
        let is_const = ty.mutability.is_none();
        let element = self.spell(&slice.elem, known)? + if is_const { " const" } else { "" };
        let size = format!("::__cuda_inline::__size_type {name}__size");
        (self.declarations).extend([format!("{element}* {name}__data"), size]);
        let span = if is_optional { "optional_span" } else { "span" };
        self.spans += &format!(
            " [[maybe_unused]] const ::__cuda_inline::{span}<{element}> {name}{{{name}__data, {name}__size, \"{name}\"}};"
        );
        let element = slice.elem.to_token_stream();
        Ok(Passing::Slice {
            element,
            is_const,
            is_optional,
        })
    }

    /// The C++ for a type that is plain data.
    fn spell(&mut self, ty: &Type, known: Known) -> Result<String> {
        let remedy = match ungroup(ty) {
            Type::Path(path) if path.qself.is_none() => return self.spell_path(path, known),
            Type::Array(array) => {
                let element = self.spell(&array.elem, known)?;
                let length = self.length(&array.len, known)?;
                return Ok(cuda_inline_model::shared::array(&element, length));
            }
            Type::Ptr(_) => "use `Ptr<T>`, or a slice",
            Type::Reference(_) | Type::Slice(_) => "flatten it into one `&[T]`, or use `&[Ptr<T>]`",
            Type::Tuple(_) => "use a vector type such as `float2`, or a struct under `#[share]`",
            _ => FIXED_LAYOUT,
        };
        let message = format!("this type has no meaning on the device; {remedy}");
        Err(Error::new_spanned(ty, message))
    }

    fn spell_path(&mut self, ty: &syn::TypePath, known: Known) -> Result<String> {
        let last = ty.path.segments.last().expect("a path has a segment");
        let name = last.ident.unraw().to_string();
        if self.generics.iter().any(|it| ty.path.is_ident(&it.name)) {
            return Ok(name);
        }
        if let Some((spelling, rust)) = self.builtin(&name) {
            self.assertions
                .extend(builtin::assert_same(&rust, &ty.to_token_stream()));
            return Ok(spelling);
        }
        if let Some(remedy) = host_only(&name) {
            let message = format!("`{name}` has no meaning on the device; {remedy}");
            return Err(Error::new_spanned(ty, message));
        }
        let mut arguments = Vec::new();
        if let PathArguments::AngleBracketed(given) = &last.arguments {
            for argument in &given.args {
                arguments.push(match argument {
                    GenericArgument::Type(ty) => self.spell(ty, known)?,
                    other => cpp_constant(other).replace(['{', '}'], ""),
                });
            }
        }
        if name == "Ptr" {
            self.pointer.get_or_insert(ty.span());
            return Ok(format!("{}*", arguments.concat()));
        }
        let name = self.declared_name(ty, name, known);
        Ok(match &arguments[..] {
            [] => name,
            _ => format!("{name}<{}>", arguments.join(", ")),
        })
    }

    /// Notes a type that C++ declares, and gives its name there.
    fn declared_name(&mut self, ty: &syn::TypePath, name: String, known: Known) -> String {
        let mut items = known.imported.items.iter();
        let item = items.find(|it| is_same(&it.path, &ty.path));
        // A constant among a template's arguments reads as a type.
        if let Some(value) = item.and_then(|it| it.subject.value.as_ref()) {
            return value.numbers[0].to_string();
        }
        let position = self.declarations.len();
        self.declared_types.push((position, ty.clone()));
        if let Some(item) = item {
            return item.spelling.clone();
        }
        // The Rust path says most about which namespace is meant.
        let shared_scopes = |it: &&syntax::Name| {
            let modules = ty.path.segments.iter().rev().skip(1);
            let pairs = it.scope.iter().rev().zip(modules);
            pairs.take_while(|(a, b)| b.ident.unraw() == a).count()
        };
        // A shared type that came along may be another one of this name.
        let has_name = |it: &&syntax::Name| {
            (it.identifier == name || qualified(it).replace("::", "_") == name)
                && !known.is_shared(&qualified(it))
        };
        let declared = known.unit.into_iter().flat_map(defined_types);
        let found = declared.filter(has_name).rev().max_by_key(shared_scopes);
        if name.starts_with("curandState") {
            self.headers.push("curand_kernel.h");
        } else if found.is_none() {
            self.needs_unit = true;
            self.missing.push(ty.path.clone());
        }
        format!("::{}", found.map_or(name, qualified))
    }

    /// The C++ spelling and the absolute Rust path of a built-in type.
    fn builtin(&mut self, name: &str) -> Option<(String, TokenStream)> {
        if name == "c_void" {
            return Some(("void".to_owned(), quote!(::core::ffi::c_void)));
        }
        let (ty, rust) = builtin::named(name)?;
        if let syntax::Type::Library(library) = &ty {
            self.headers.extend(library.header);
        }
        Some((Unit::default().spell(&ty), rust))
    }

    /// An array's length: as it is written if C++ can read that, or else by its shared constants.
    fn length(&mut self, length: &syn::Expr, known: Known) -> Result<String> {
        let written = cpp_constant(length);
        let code = Code::of(&written);
        let is_generic = |word: &&str| self.generics.iter().any(|it| it.name == word);
        let names = Vec::from_iter(code.words().filter(|it| !it.is_empty() && !is_generic(it)));
        self.needs_unit |= !names.is_empty();
        let Some(unit) = known.unit else {
            return Ok(written);
        };
        let texts = Vec::from_iter(unit.files.iter().map(|it| Code::of(&it.original)));
        let is_cpp = |name: &&str| {
            let mut words = texts.iter().flat_map(Code::words);
            unit.macros.tunable.iter().any(|it| it == name) || words.any(|it| it == *name)
        };
        if names.iter().all(|it| is_cpp(it) && !known.is_shared(it)) {
            return Ok(written);
        }
        let mut lookup = Lookup::new(known.answers);
        let worked_out = share::length(length, &mut lookup);
        self.missing.extend(lookup.missing);
        match worked_out {
            Ok(length) => Ok(length.to_string()),
            Err(Stop::Waiting) => Ok(written),
            Err(Stop::Refused(error)) => Err(error),
        }
    }
}

fn defined_types(unit: &Unit) -> impl DoubleEndedIterator<Item = &syntax::Name> {
    let records = unit
        .records
        .iter()
        .filter(|it| it.is_defined)
        .map(|it| &it.name);
    records.chain(unit.enums.iter().map(|it| &it.name))
}

/// The `T` of `Option<T>`.
fn optional(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = ungroup(ty) else {
        return None;
    };
    let last = path
        .path
        .segments
        .last()
        .filter(|it| it.ident == "Option")?;
    match &last.arguments {
        PathArguments::AngleBracketed(given) => match given.args.first()? {
            GenericArgument::Type(inner) => Some(inner),
            _ => None,
        },
        _ => None,
    }
}

/// What to use in place of a standard type that people reach for.
fn host_only(name: &str) -> Option<&'static str> {
    Some(match name {
        "String" | "str" | "CString" => "pass its bytes as `&[u8]`",
        "Vec" | "Box" | "VecDeque" | "CudaSlice" | "CudaView" | "CudaViewMut" => {
            "declare `&[T]` or `&mut [T]`, and pass a device buffer for it"
        }
        "Option" => {
            "only a slice can be optional, so pass a `bool` beside the value, or a null `Ptr<T>`"
        }
        "char" => "use `u32`, or `u8` for a byte",
        "TensorMap" => "a kernel that takes one is written in a `cuda!` block",
        "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" | "Rc" | "Arc" | "Result" | "Range" => {
            "use scalars and slices"
        }
        _ => return None,
    })
}
