//! From a Rust signature to a C++ one.

use cuda_inline_syntax::{self as syntax, Unit};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, GenericArgument, GenericParam, PathArguments, Result, Type};

use super::parse::Function;
use crate::expand::Parameter;
use crate::names::cpp_constant;
use crate::source::qualified;
use crate::types::Passing;
use crate::types::builtin::{self, SCALARS};
use crate::types::generics::Generic;

/// What a Rust name cannot be in C++.
const CPP_KEYWORDS: &str = "alignas alignof and asm auto bitand bitor bool break case catch char class \
    compl const constexpr continue decltype default delete do double else enum explicit export extern false \
    float for friend goto if inline int long mutable namespace new noexcept not nullptr operator or private \
    protected public register return short signed sizeof static struct switch template this throw true try \
    typedef typeid typename union unsigned using virtual void volatile while xor";

const FIXED_LAYOUT: &str = "declare a struct in a `cuda!` block and pass that";

/// The C++ name of the kernel.
pub fn cpp_name(function: &Ident) -> String {
    let name = function.unraw().to_string();
    if is_cpp_keyword(&name) {
        name + "_"
    } else {
        name
    }
}

fn is_cpp_keyword(name: &str) -> bool {
    CPP_KEYWORDS.split(' ').any(|keyword| keyword == name)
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
    /// Those for which no C++ is known yet.
    pub unknown_types: Vec<syn::Path>,
    /// The first `Ptr`.
    pub pointer: Option<proc_macro2::Span>,
    /// Proof that each built-in name means the type that it seems to.
    pub assertions: TokenStream,
}

impl Signature {
    /// `unit` holds the C++ types that the function can use.
    pub fn of(function: &Function, unit: &Unit) -> Result<Signature> {
        let mut signature = Signature::default();
        let generics = function.generics.params.iter();
        let mut errors =
            Vec::from_iter(generics.filter_map(|it| signature.add_generic(it, unit).err()));
        for (name, ty) in &function.parameters {
            errors.extend(signature.add_parameter(name, ty, unit).err());
        }
        let combined = errors.into_iter().reduce(|mut all, next| {
            all.combine(next);
            all
        });
        combined.map_or(Ok(signature), Err)
    }

    fn add_generic(&mut self, parameter: &GenericParam, unit: &Unit) -> Result<()> {
        let message = "a kernel has no lifetime parameters; leave them out";
        let generic =
            Generic::from_rust(parameter).ok_or(Error::new_spanned(parameter, message))?;
        let cpp = match parameter {
            GenericParam::Const(it) => self.spell(&it.ty, unit)?,
            _ => "class".to_owned(),
        };
        self.template.push(format!("{cpp} {}", generic.name));
        self.generics.push(generic);
        Ok(())
    }

    fn add_parameter(&mut self, ident: &Ident, ty: &Type, unit: &Unit) -> Result<()> {
        let name = ident.unraw().to_string();
        if is_cpp_keyword(&name) {
            let message = format!("`{name}` is a keyword in C++; choose another name");
            return Err(Error::new(ident.span(), message));
        }
        let passing = match ungroup(ty) {
            Type::Reference(reference) => self.add_slice(&name, reference, unit)?,
            Type::Array(_) => {
                let message =
                    format!("C++ cannot take an array by value; use `&[T]`, or {FIXED_LAYOUT}");
                return Err(Error::new_spanned(ty, message));
            }
            _ => {
                let spelling = self.spell(ty, unit)?;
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

    fn add_slice(&mut self, name: &str, ty: &syn::TypeReference, unit: &Unit) -> Result<Passing> {
        let Type::Slice(slice) = ungroup(&ty.elem) else {
            let message = "only a slice can be passed by reference; use `&[T]` or `&mut [T]`, or pass a small value by value";
            return Err(Error::new_spanned(ty, message));
        };
        let is_const = ty.mutability.is_none();
        let element = self.spell(&slice.elem, unit)? + if is_const { " const" } else { "" };
        let size = format!("::__cuda_inline::__size_type {name}__size");
        (self.declarations).extend([format!("{element}* {name}__data"), size]);
        self.spans += &format!(
            " [[maybe_unused]] const ::__cuda_inline::span<{element}> {name}{{{name}__data, {name}__size, \"{name}\"}};"
        );
        let element = slice.elem.to_token_stream();
        Ok(Passing::Slice { element, is_const })
    }

    /// The C++ for a type that is plain data.
    fn spell(&mut self, ty: &Type, unit: &Unit) -> Result<String> {
        let remedy = match ungroup(ty) {
            Type::Path(path) if path.qself.is_none() => return self.spell_path(path, unit),
            Type::Array(array) => {
                let element = self.spell(&array.elem, unit)?;
                let length = cpp_constant(&array.len);
                return Ok(format!("::__cuda_inline::__array<{element}, {length}>"));
            }
            Type::Ptr(_) => "use `Ptr<T>`, or a slice",
            Type::Reference(_) | Type::Slice(_) => "flatten it into one `&[T]`, or use `&[Ptr<T>]`",
            Type::Tuple(_) => {
                "use a vector type such as `float2`, or declare a struct in a `cuda!` block"
            }
            _ => FIXED_LAYOUT,
        };
        let message = format!("this type has no meaning on the device; {remedy}");
        Err(Error::new_spanned(ty, message))
    }

    fn spell_path(&mut self, ty: &syn::TypePath, unit: &Unit) -> Result<String> {
        let last = ty.path.segments.last().expect("a path has a segment");
        let name = last.ident.unraw().to_string();
        if self.generics.iter().any(|it| ty.path.is_ident(&it.name)) {
            return Ok(name);
        }
        if let Some((spelling, rust)) = self.builtin(&name, unit) {
            self.assertions.extend(quote_spanned!(ty.span()=> const _: ::core::marker::PhantomData<#rust> = ::core::marker::PhantomData::<#ty>;));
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
                    GenericArgument::Type(ty) => self.spell(ty, unit)?,
                    other => cpp_constant(other).replace(['{', '}'], ""),
                });
            }
        }
        if name == "Ptr" {
            self.pointer.get_or_insert(ty.span());
            return Ok(format!("{}*", arguments.concat()));
        }
        let name = self.declared_name(ty, name, unit);
        Ok(match &arguments[..] {
            [] => format!("::{name}"),
            _ => format!("::{name}<{}>", arguments.join(", ")),
        })
    }

    /// Notes a type that C++ declares, and gives its name there.
    fn declared_name(&mut self, ty: &syn::TypePath, name: String, unit: &Unit) -> String {
        let position = self.declarations.len();
        self.declared_types.push((position, ty.clone()));
        // The Rust path says most about which namespace is meant.
        let shared_scopes = |it: &&syntax::Name| {
            let modules = ty.path.segments.iter().rev().skip(1);
            let pairs = it.scope.iter().rev().zip(modules);
            pairs.take_while(|(a, b)| b.ident.unraw() == a).count()
        };
        let has_name =
            |it: &&syntax::Name| it.identifier == name || qualified(it).replace("::", "_") == name;
        let found = (unit.type_names().filter(has_name).rev()).max_by_key(shared_scopes);
        if name.starts_with("curandState") {
            self.headers.push("curand_kernel.h");
        } else if found.is_none() {
            let mut path = ty.path.clone();
            for segment in &mut path.segments {
                segment.arguments = PathArguments::None;
            }
            self.unknown_types.push(path);
        }
        found.map_or(name, qualified)
    }

    /// The C++ spelling and the absolute Rust path of a built-in type.
    fn builtin(&mut self, name: &str, unit: &Unit) -> Option<(String, TokenStream)> {
        if let Some((_, scalar)) = SCALARS.iter().find(|(rust, _)| *rust == name) {
            return Some((
                unit.spell(&syntax::Type::Scalar(*scalar)),
                builtin::scalar(*scalar),
            ));
        }
        if name == "c_void" {
            return Some(("void".to_owned(), quote!(::core::ffi::c_void)));
        }
        let cpp = syntax::LibraryType::narrow(name).map_or(name, |narrow| narrow.name);
        let rust = builtin::library(cpp)?;
        self.headers.extend(syntax::LibraryType::named(cpp)?.header);
        Some((format!("::{cpp}"), rust))
    }
}

/// What to use in place of a standard type that people reach for.
fn host_only(name: &str) -> Option<&'static str> {
    Some(match name {
        "String" | "str" | "CString" => "pass its bytes as `&[u8]`",
        "Vec" | "Box" | "VecDeque" | "CudaSlice" | "CudaView" | "CudaViewMut" => {
            "declare `&[T]` or `&mut [T]`, and pass a device buffer for it"
        }
        "Option" => "pass an empty slice or a null `Ptr<T>` for none",
        "char" => "use `u32`, or `u8` for a byte",
        "TensorMap" => "a kernel that takes one is written in a `cuda!` block",
        "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" | "Rc" | "Arc" | "Result" | "Range" => {
            "use scalars and slices"
        }
        _ => return None,
    })
}

fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => {
            ungroup(elem)
        }
        other => other,
    }
}
