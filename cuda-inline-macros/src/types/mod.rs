//! From C++ types to Rust ones. A struct or enum is generated the first time that it is needed.

pub mod builtin;
mod definition;
pub mod generics;
pub mod impls;
pub mod layout;
mod mapping;
mod outline;
mod record;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use cuda_inline_syntax::{Argument, LibraryKind, Name, Scalar, TemplateParameterKind, Type, Unit};
use generics::Generic;
use mapping::Mapping;
pub use mapping::{BY_VALUE_ONLY, is_value_only};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, quote};

use crate::imports::Imported;
use crate::items::Items;
use crate::names::ident;
use crate::parcel::Subject;
use crate::settings::Settings;
use crate::source::{Source, qualified};

/// Structs that point to ever new instances of themselves must end somewhere.
const DEEPEST: usize = 64;

pub struct Types<'a> {
    unit: &'a Unit,
    source: &'a Source,
    imported: &'a Imported,
    maps: Vec<Mapping>,
    pub items: Items,
    /// Where each generated type is. A generic struct's key has no arguments.
    paths: HashMap<Type, (Vec<String>, Ident)>,
    /// The scopes that are structs rather than namespaces.
    record_scopes: HashSet<String>,
    asserted: HashSet<Type>,
    /// What is known of [`Types::has_generic_form`] and [`Types::states_alignment`], each of which
    /// would otherwise take twice as long for each level of nested structs.
    generic_forms: RefCell<HashMap<usize, bool>>,
    stated_alignments: RefCell<HashMap<Type, bool>>,
    nesting: usize,
}

/// How an argument is passed, with the Rust type of the value or the element.
pub enum Passing {
    Value(TokenStream),
    /// Without an element type, any will do.
    Pointer {
        element: Option<TokenStream>,
        is_const: bool,
    },
    Slice {
        element: TokenStream,
        is_const: bool,
        is_optional: bool,
    },
    Tensor,
    /// As bytes, of which the compiler confirms the number.
    Unseen,
}

/// Where a type is being written.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    /// How many modules below the block's own.
    pub depth: usize,
    pub generics: &'a [Generic],
}

impl Scope<'_> {
    /// What leads back to the block's own module.
    pub fn root(self) -> TokenStream {
        (0..self.depth).map(|_| quote!(super::)).collect()
    }
}

impl<'a> Types<'a> {
    pub fn new(source: &'a Source, settings: &'a Settings, items: Items) -> Self {
        let unit = &source.unit;
        let record_scopes = unit
            .records
            .iter()
            .map(|record| qualified(&record.name))
            .collect();
        let mut types = Types {
            unit,
            source,
            imported: &settings.imported,
            maps: Vec::new(),
            items,
            paths: HashMap::new(),
            record_scopes,
            asserted: HashSet::new(),
            generic_forms: RefCell::default(),
            stated_alignments: RefCell::default(),
            nesting: 0,
        };
        types.map_all(settings);
        types
    }

    /// How a kernel parameter of this type is passed, or why it cannot be.
    pub fn passing(&mut self, ty: &Type, scope: Scope) -> Result<Passing, String> {
        match ty {
            Type::Library(library) if library.kind == LibraryKind::TensorMap => Ok(Passing::Tensor),
            Type::Pointer(pointee, qualifiers) => Ok(Passing::Pointer {
                element: self.pointee(pointee, scope)?,
                is_const: qualifiers.is_const,
            }),
            _ if self.unit.is_unseen(ty) => Ok(Passing::Unseen),
            _ => self.value(ty, scope).map(Passing::Value),
        }
    }

    /// The type of a parameter or a variable. Only there is a function's address a number: a struct
    /// that holds one is opaque.
    pub fn value(&mut self, ty: &Type, scope: Scope) -> Result<TokenStream, String> {
        match ty.is_function_pointer() {
            true => Ok(builtin::scalar(Scalar::RustU64)),
            false => self.rust(ty, scope),
        }
    }

    /// `None` stands for any element: the pointee is `void`, or a type that we cannot see into.
    fn pointee(&mut self, pointee: &Type, scope: Scope) -> Result<Option<TokenStream>, String> {
        let is_untyped = matches!(pointee, Type::Library(library) if library.has_untyped_pointer());
        if is_untyped && self.map_of(pointee).is_none() {
            return Ok(None);
        }
        // Rust would copy such elements behind their constructors' backs, so it is not asked to.
        if self.unit.layout(pointee).is_ok_and(|it| it.has_own_copying) {
            return Ok(None);
        }
        match self.rust(pointee, scope) {
            // Here the type is known once the arguments are, so accepting anything would hide errors.
            Err(reason) if pointee.is_dependent() => Err(reason),
            element => Ok(element.ok()),
        }
    }

    pub fn rust(&mut self, ty: &Type, scope: Scope) -> Result<TokenStream, String> {
        match ty {
            Type::Void => Err("it is `void`".to_owned()),
            Type::Unknown { reason, .. } => Err(reason.clone()),
            Type::Scalar(scalar) => Ok(builtin::scalar(*scalar)),
            Type::Parameter(position) => self.argument(&Argument::Parameter(*position), scope),
            Type::Pointer(pointee, _) => {
                let pointee = self
                    .pointee(pointee, scope)?
                    .unwrap_or(quote!(::core::ffi::c_void));
                Ok(quote!(::cuda_inline::Ptr<#pointee>))
            }
            Type::Array(element, length) => {
                let element = self.rust(element, scope)?;
                let length = self.argument(length, scope)?;
                Ok(quote!([#element; #length]))
            }
            Type::Library(library) if self.map_of(ty).is_none() => {
                match (library.kind, builtin::library(library.name)) {
                    (LibraryKind::Packed, Some(rust)) => Ok(self.bring_in(ty, rust)),
                    (_, Some(rust)) => Ok(rust),
                    (LibraryKind::Handle, _) => Ok(builtin::scalar(Scalar::UnsignedLongLong)),
                    _ => self.named(ty, scope),
                }
            }
            Type::Library(_) | Type::Record(..) | Type::Enum(_) => self.named(ty, scope),
        }
    }

    /// Gives one of the runtime's types its name among the block's items too, where programs look for it.
    fn bring_in(&mut self, ty: &Type, rust: TokenStream) -> TokenStream {
        if !self.paths.contains_key(ty) {
            let name = self.items.reserve_type(&[], self.name_of(ty).identifier);
            let visibility = &self.items.visibility;
            let item = quote!(#[doc(no_inline)] #visibility use #rust as #name;);
            self.items.push_type(&[], &name, self.subject(ty), item);
            self.paths.insert(ty.clone(), (Vec::new(), name));
        }
        rust
    }

    fn argument(&mut self, argument: &Argument, scope: Scope) -> Result<TokenStream, String> {
        match argument {
            Argument::Type(ty) => self.rust(ty, scope),
            Argument::Value(value) => Ok(Literal::i128_unsuffixed(*value).into_token_stream()),
            Argument::Parameter(position) => match scope.generics.get(*position) {
                Some(generic) => Ok(generic.name.to_token_stream()),
                None => Err("it depends on a template parameter that has no Rust generic".into()),
            },
        }
    }

    /// A struct, an enum or an opaque type: mapped, or generated.
    fn named(&mut self, ty: &Type, scope: Scope) -> Result<TokenStream, String> {
        self.check_imported(ty)?;
        let layout = (!ty.is_dependent())
            .then(|| self.unit.layout(ty))
            .transpose()?;
        let rust = self.path(ty, scope)?;
        if let Some(layout) = layout
            && self.asserted.insert(ty.clone())
        {
            let at_root = self.path(ty, Scope::default())?;
            let assertion = match self.map_of(ty).map(|index| &self.maps[index]) {
                Some(map) if map.is_confirmed => return Ok(rust),
                Some(map) if self.is_value_only(ty) => {
                    layout::assert_shared(self.unit, ty, &layout, &at_root, map.span)
                }
                Some(map) => layout::assert_mapped(self.unit, ty, &layout, &at_root, map.span),
                None => layout::assert_generated(&layout, &at_root),
            };
            self.items.push(&[], assertion);
        }
        Ok(rust)
    }

    fn path(&mut self, ty: &Type, scope: Scope) -> Result<TokenStream, String> {
        let root = scope.root();
        if let Some(index) = self.map_of(ty) {
            let alias = &self.maps[index].alias;
            return Ok(quote!(#root #alias));
        }
        let (key, arguments) = match ty {
            Type::Record(index, arguments) if self.is_generic(*index, arguments) => (
                Type::Record(*index, Vec::new()),
                self.generic_arguments(*index, arguments, scope)?,
            ),
            _ if ty.is_dependent() => {
                return Err(format!(
                    "the layout of `{}` depends on template arguments in a way that a Rust generic cannot",
                    qualified(&self.name_of(ty))
                ));
            }
            _ => (ty.clone(), Vec::new()),
        };
        let (modules, name) = self.generate(&key)?;
        let modules = modules.iter().map(|module| ident(module));
        let arguments = (!arguments.is_empty()).then(|| quote!(<#(#arguments),*>));
        Ok(quote!(#root #(#modules::)* #name #arguments))
    }

    fn generic_arguments(
        &mut self,
        record: usize,
        arguments: &[Argument],
        scope: Scope,
    ) -> Result<Vec<TokenStream>, String> {
        let template = &self.unit.records[record].template;
        let mut rust = Vec::new();
        for (parameter, argument) in template.iter().zip(arguments) {
            let is_bool =
                parameter.kind == TemplateParameterKind::Value(Type::Scalar(Scalar::Bool));
            rust.push(match argument {
                Argument::Value(value) if is_bool => (*value != 0).to_token_stream(),
                _ => self.argument(argument, scope)?,
            });
        }
        Ok(rust)
    }

    /// Generates the item for `key` unless that is done, and says where it is.
    fn generate(&mut self, key: &Type) -> Result<(Vec<String>, Ident), String> {
        if let Some(path) = self.paths.get(key) {
            return Ok(path.clone());
        }
        if self.nesting == DEEPEST {
            return Err(format!(
                "its type leads through more than {DEEPEST} structs"
            ));
        }
        let cpp = self.name_of(key);
        let (modules, name) = self.rust_name(key, &cpp);
        let name = self.items.reserve_type(modules, name);
        let path = (modules.to_vec(), name.clone());
        self.paths.insert(key.clone(), path.clone());

        self.nesting += 1;
        let item = self.define(key, &name, &cpp, modules.len());
        self.nesting -= 1;
        self.items
            .push_type(modules, &name, self.subject(key), item);
        Ok(path)
    }

    /// A struct cannot also be a module, so `ns::Outer::Inner<int>` is `Outer_Inner_int` in `ns`.
    fn rust_name<'n>(&self, key: &Type, cpp: &'n Name) -> (&'n [String], String) {
        let is_record = |end: &usize| self.record_scopes.contains(&cpp.scope[..=*end].join("::"));
        let first_record = (0..cpp.scope.len()).find(is_record);
        let (modules, outer) = cpp.scope.split_at(first_record.unwrap_or(cpp.scope.len()));
        let mut words: Vec<_> = outer.iter().chain([&cpp.identifier]).cloned().collect();
        if matches!(key, Type::Record(_, arguments) if !arguments.is_empty()) {
            let spelling = self.unit.spell(key);
            let arguments = spelling.split_once('<').map_or("", |it| it.1);
            let arguments = arguments.split(|c: char| !c.is_alphanumeric());
            words.extend(arguments.filter(|it| !it.is_empty()).map(str::to_owned));
        }
        (modules, words.join("_"))
    }

    /// Generates a struct or an enum that no signature names, if it can be.
    pub fn offer(&mut self, ty: &Type) {
        if self.map_of(ty).is_some() {
            return;
        }
        // What cannot be generated is simply not offered.
        let _ = match ty {
            Type::Record(index, _) if !self.unit.records[*index].template.is_empty() => {
                match self.has_generic_form(*index) {
                    true => self.generate(ty).map(drop),
                    false => Ok(()),
                }
            }
            _ => self.named(ty, Scope::default()).map(drop),
        };
    }

    fn name_of(&self, ty: &Type) -> Name {
        match ty {
            Type::Record(index, _) => self.unit.records[*index].name.clone(),
            Type::Enum(index) => self.unit.enums[*index].name.clone(),
            // Everyone knows cuRAND's default state by its short name.
            Type::Library(library) => Name {
                identifier: library.name.replace("curandStateXORWOW", "curandState"),
                ..Name::default()
            },
            _ => Name::default(),
        }
    }

    /// What whoever imports the generated type is told of it.
    fn subject(&self, key: &Type) -> Subject {
        let is_template = matches!(key, Type::Record(index, arguments) if arguments.is_empty() && !self.unit.records[*index].template.is_empty());
        let layout = self.unit.layout(key).ok().filter(|_| !is_template);
        let enumerators = match key {
            Type::Enum(index) => &self.unit.enums[*index].enumerators[..],
            _ => &[],
        };
        Subject {
            spelling: match is_template {
                true => format!("::{}", qualified(&self.name_of(key))),
                false => self.unit.spell(key),
            },
            is_template,
            is_value_only: self.is_value_only(key),
            layout: layout.map(|it| (it.size, it.align)),
            variants: enumerators
                .iter()
                .map(|it| (it.name.clone(), it.value))
                .collect(),
            ..Subject::default()
        }
    }
}

pub fn can_be_mapped(ty: &Type) -> bool {
    matches!(ty, Type::Record(..) | Type::Enum(_) | Type::Library(_))
}

/// What is left of a type without its pointers and array bounds.
pub fn innermost(ty: &Type) -> &Type {
    match ty {
        Type::Pointer(inner, _) | Type::Array(inner, _) => innermost(inner),
        other => other,
    }
}

/// Whether a value of this type is a pointer or a tensor map, or has one among its fields.
pub fn holds_pointer(unit: &Unit, ty: &Type) -> bool {
    parts_of(unit, ty, |_| true).iter().any(|part| match part {
        Type::Library(library) => library.kind == LibraryKind::TensorMap,
        _ => matches!(part, Type::Pointer(..)),
    })
}

/// The type and those that it holds by value, each once. It looks only into those that pass `opens`.
fn parts_of(unit: &Unit, ty: &Type, opens: impl Fn(&Type) -> bool) -> Vec<Type> {
    let mut parts = vec![ty.clone()];
    let mut seen = HashSet::new();
    let mut next = 0;
    while let Some(part) = parts.get(next) {
        let inner = match part {
            _ if !opens(part) => Vec::new(),
            Type::Array(element, _) => vec![(**element).clone()],
            Type::Record(..) => unit.fields(part).into_iter().map(|it| it.ty).collect(),
            _ => Vec::new(),
        };
        parts.extend(inner.into_iter().filter(|it| seen.insert(it.clone())));
        next += 1;
    }
    parts
}
