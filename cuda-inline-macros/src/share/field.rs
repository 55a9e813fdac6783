//! The type of a shared field or constant, in each form in which it is needed.

use cuda_inline_model::shared;
use cuda_inline_syntax::{self as syntax, Unit};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Error, GenericArgument, PathArguments, Type, TypePath};

use super::lookup::{self, Lookup, Stop};
use super::{evaluate, file, number};
use crate::environment;
use crate::names::{cpp_constant, replace_name};
use crate::parcel::{Reach, Shape};
use crate::types::BY_VALUE_ONLY;
use crate::types::builtin::{self, ungroup};

const POINTER: &str = "use an array, or a `Ptr<T>` to a device buffer";

#[derive(Default)]
pub struct FieldType {
    pub shape: Shape,
    /// As the reader would spell it.
    pub spelling: String,
    /// The Rust type that it is taken to be.
    rust: TokenStream,
    /// Expressions for its `Outline` and its `TypeInfo`.
    pub outline: TokenStream,
    pub info: TokenStream,
    pub layout: Option<(u64, u64)>,
    pub is_value_only: bool,
    pub headers: Vec<&'static str>,
    /// The shared or generated type at its core.
    pub named: Option<(TokenStream, Reach)>,
}

impl FieldType {
    /// The spelling of the struct that the field is in, which has no identity yet.
    pub const OWN: &str = "$own";

    fn new(spelling: &str, rust: TokenStream) -> FieldType {
        let probe = quote_spanned!(rust.span()=> <#rust as ::cuda_inline::__private::ByValue>);
        FieldType {
            shape: Shape::of(spelling, 0),
            spelling: spelling.to_owned(),
            outline: quote!(#probe::VALUE_OUTLINE),
            info: quote!(#probe::describe_value()),
            rust,
            ..FieldType::default()
        }
    }

    /// A struct that is only pointed to. Its outline would hold itself.
    fn declared(spelling: &str, rust: TokenStream) -> FieldType {
        FieldType {
            outline: quote!(&::cuda_inline::__private::Outline::Any),
            info: quote_spanned!(rust.span()=> <#rust as ::cuda_inline::DeviceType>::describe()),
            ..FieldType::new(spelling, rust)
        }
    }

    fn array(mut self, length: u64) -> FieldType {
        let FieldType { outline, info, .. } = self;
        let (element, count) = (self.rust, Literal::u64_unsuffixed(length));
        let rust = quote!([#element; #count]);
        self.shape.layers.insert(0, Some(length));
        FieldType {
            spelling: shared::array(&self.spelling, length),
            outline: quote!(&::cuda_inline::__private::Outline::Array(#count, #outline)),
            info: quote!(::cuda_inline::__private::TypeInfo::array::<#rust>(#info)),
            layout: (self.layout)
                .and_then(|(size, align)| Some((size.checked_mul(length)?, align))),
            rust,
            ..self
        }
    }

    fn pointer(mut self) -> FieldType {
        self.shape.layers.insert(0, None);
        let (FieldType { outline, info, .. }, pointee) = (&self, &self.rust);
        FieldType {
            spelling: format!("{}*", self.spelling),
            rust: quote!(::cuda_inline::Ptr<#pointee>),
            outline: quote!(&::cuda_inline::__private::Outline::Pointer(#outline)),
            info: quote!(::cuda_inline::__private::TypeInfo::pointer(|| #info)),
            layout: Some((8, 8)),
            ..self
        }
    }
}

pub struct Resolver<'l, 'a> {
    lookup: &'l mut Lookup<'a>,
    /// The struct that is being shared.
    own: Option<&'l Ident>,
    /// The spellings of the structs that were not waited for.
    pub pointees: Vec<String>,
    /// What has rustc confirm that each name means what it seems to.
    pub checks: TokenStream,
}

impl<'l, 'a> Resolver<'l, 'a> {
    pub fn new(lookup: &'l mut Lookup<'a>, own: Option<&'l Ident>) -> Self {
        Resolver {
            lookup,
            own,
            pointees: Vec::new(),
            checks: TokenStream::new(),
        }
    }

    pub fn resolve(&mut self, ty: &Type) -> Result<FieldType, Stop> {
        let resolved = self.within(ty, false)?;
        let rust = &resolved.rust;
        let written = self.own.map_or(ty.to_token_stream(), |own| {
            replace_name(ty.to_token_stream(), "Self", own)
        });
        self.checks.extend(builtin::assert_same(rust, &written));
        Ok(resolved)
    }

    fn within(&mut self, ty: &Type, is_pointee: bool) -> Result<FieldType, Stop> {
        let remedy = match ungroup(ty) {
            Type::Path(path) if path.qself.is_none() => return self.path(path, is_pointee),
            Type::Array(array) => {
                let element = self.within(&array.elem, is_pointee);
                let length = evaluate::length(&array.len, self.lookup)?;
                let message = "C++ has no arrays without elements; take this one out";
                let length = (length > 0).then_some(length);
                return Ok(element?.array(length.ok_or_else(|| Error::new_spanned(ty, message))?));
            }
            Type::Reference(_) | Type::Ptr(_) | Type::Slice(_) => POINTER,
            Type::Tuple(_) => "use an array, a vector type such as `float2`, or a shared struct",
            _ => "use a number, a vector or half type, an array, a `Ptr`, or a shared type",
        };
        let message = format!("this type has no meaning on the device; {remedy}");
        Err(Error::new_spanned(ty, message).into())
    }

    fn path(&mut self, ty: &TypePath, is_pointee: bool) -> Result<FieldType, Stop> {
        let last = ty.path.segments.last().expect("a path has a segment");
        let name = last.ident.unraw().to_string();
        let refuse = |message: String| Err(Error::new_spanned(ty, message).into());
        let arguments = match &last.arguments {
            PathArguments::AngleBracketed(given) => Vec::from_iter(&given.args),
            _ => Vec::new(),
        };
        if let ("Ptr", [GenericArgument::Type(pointee)]) = (&*name, &arguments[..]) {
            return match self.within(pointee, true)? {
                pointee if pointee.is_value_only => {
                    refuse(format!("what this points to {BY_VALUE_ONLY}"))
                }
                pointee => Ok(pointee.pointer()),
            };
        }
        match self.own {
            Some(own) if is_pointee && (name == "Self" || ty.path.is_ident(own)) => {
                Ok(FieldType::declared(FieldType::OWN, quote!(#own)))
            }
            Some(own) if name == "Self" || ty.path.is_ident(own) => {
                refuse("a struct cannot hold itself; use a `Ptr` to it".into())
            }
            _ if name == "c_void" && is_pointee => Ok(void()),
            _ => match (of_builtin(&name), host_only(&name)) {
                (Some(builtin), _) => Ok(builtin),
                (_, Some(remedy)) => {
                    refuse(format!("`{name}` has no meaning on the device; {remedy}"))
                }
                _ if is_pointee && self.leads_back(ty, &name) => Ok(self.declared(ty, &name)),
                _ => self.named(ty, &arguments),
            },
        }
    }

    /// An editor gives no file to look at, and checks no body that would need the pointee.
    fn leads_back(&self, ty: &TypePath, name: &str) -> bool {
        let leads_back = |own: &Ident| file::leads_back(name, &own.to_string());
        let is_plain = ty.path.segments.iter().all(|it| it.arguments.is_none());
        is_plain && (environment::is_rust_analyzer() || self.own.is_some_and(leads_back))
    }

    fn declared(&mut self, ty: &TypePath, name: &str) -> FieldType {
        let id = lookup::expected_identity(name);
        let spelling = shared::spelling(&id, name);
        let id = Literal::u64_unsuffixed(u64::from_str_radix(&id, 16).unwrap_or_default());
        if !environment::is_rust_analyzer() {
            self.checks.extend(quote_spanned! {ty.span()=>
                const _: () = {
                    const fn is_on_cycle<T: ::cuda_inline::__private::OnCycle<#id>>() {}
                    is_on_cycle::<#ty>()
                };
            });
        }
        self.pointees.push(spelling.clone());
        FieldType::declared(&spelling, ty.to_token_stream())
    }

    fn named(&mut self, ty: &TypePath, arguments: &[&GenericArgument]) -> Result<FieldType, Stop> {
        let subject = &self.lookup.parcel(&ty.path)?.subject;
        let mut named = FieldType {
            shape: subject.shape(),
            layout: subject.layout,
            is_value_only: subject.is_value_only,
            named: Some((ty.to_token_stream(), subject.reach)),
            ..FieldType::new(&subject.spelling, ty.to_token_stream())
        };
        // The macro that answered may not be that of the type which the path names.
        if !subject.is_value_only {
            named.outline = quote_spanned!(ty.span()=> <#ty as ::cuda_inline::DeviceType>::OUTLINE);
        }
        let arguments = lookup::all(arguments.iter().map(|it| self.argument(it)))?;
        if !arguments.is_empty() {
            let spellings = Vec::from_iter(arguments.iter().map(|it| &*it.spelling));
            named.spelling += &format!("<{}>", spellings.join(", "));
            named.shape.base = named.spelling.clone();
            named.headers = arguments.iter().flat_map(|it| it.headers.clone()).collect();
            named.named = named
                .named
                .filter(|_| arguments.iter().all(|it| it.named.is_none()));
        }
        Ok(named)
    }

    /// An argument of a struct that a block generated from a template.
    fn argument(&mut self, argument: &GenericArgument) -> Result<FieldType, Stop> {
        let number = |text: String| FieldType::new(&text, TokenStream::new());
        match argument {
            GenericArgument::Type(Type::Path(it))
                if it
                    .path
                    .segments
                    .last()
                    .is_some_and(|it| is_screaming(&it.ident))
                    && self.lookup.parcel(&it.path)?.subject.value.is_some() =>
            {
                Ok(number(evaluate::length(it, self.lookup)?.to_string()))
            }
            GenericArgument::Type(ty) => self.within(ty, false),
            GenericArgument::Const(syn::Expr::Lit(literal)) => Ok(number(cpp_constant(literal))),
            other => Ok(number(evaluate::length(other, self.lookup)?.to_string())),
        }
    }
}

/// Whether it is named as constants are.
fn is_screaming(name: &Ident) -> bool {
    let name = name.to_string();
    !name.contains(char::is_lowercase) && of_builtin(&name).is_none()
}

fn void() -> FieldType {
    let unknown = quote!(<::cuda_inline::__private::Probe<::core::ffi::c_void> as ::cuda_inline::__private::Foreign>);
    FieldType {
        info: quote!(#unknown::describe()),
        ..FieldType::declared("void", quote!(::core::ffi::c_void))
    }
}

/// The number, vector or half type that has this name in Rust.
fn of_builtin(name: &str) -> Option<FieldType> {
    let ((ty, rust), (shape, layout)) = (builtin::named(name)?, number::built_in(name)?);
    Some(FieldType {
        shape,
        layout: Some(layout),
        headers: match ty {
            syntax::Type::Library(library) => Vec::from_iter(library.header),
            _ => Vec::new(),
        },
        ..FieldType::new(&Unit::default().spell(&ty), rust)
    })
}

/// What to use in place of a standard type that people reach for.
fn host_only(name: &str) -> Option<&'static str> {
    Some(match name {
        "Vec" | "Box" | "VecDeque" | "Rc" | "Arc" | "Cow" | "CudaSlice" | "CudaView"
        | "CudaViewMut" | "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet" | "NonNull" => POINTER,
        "String" | "str" | "CString" | "PathBuf" => "use an array of `u8`, or a `Ptr<u8>`",
        "Option" => "use the value and a `bool`, or a `Ptr` that may be null",
        "char" => {
            "a kernel could store a number that is no character; use `u32`, or `u8` for a byte"
        }
        "PhantomData" | "c_void" => "C++ has no fields without bytes, so take this one out",
        _ if name.starts_with("NonZero") => "a kernel could store a zero; use the plain integer",
        _ if name.starts_with("AtomicU") || name.starts_with("AtomicI") => "use the plain integer",
        _ => return None,
    })
}
