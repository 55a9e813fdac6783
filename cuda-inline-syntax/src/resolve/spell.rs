//! Types as C++ text that means the same anywhere.

use cuda_inline_model::{Abi, integers, shared};

use super::{Binding, Context, Qualified, Resolver};
use crate::model::{Naming, ScopeId, TemplateParameterDeclaration};
use crate::symbol::sym;
use crate::token::{Kind, Span, Token};
use crate::{Argument, LibraryKind, Parameter, Qualifiers, Scalar, Type};

impl Resolver<'_> {
    pub fn spell(&mut self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Scalar(scalar) => keywords(*scalar).into(),
            Type::Library(library) if library.kind == LibraryKind::Handle => {
                "unsigned long long".into()
            }
            Type::Library(library) => format!("::{}", library.name),
            Type::Pointer(pointee, qualifiers) => self.spell_with(pointee, *qualifiers) + "*",
            Type::Array(element, length) => {
                self.spell_array(element, length, Qualifiers::default())
            }
            Type::Record(record, arguments) => self.spell_record(*record, arguments),
            Type::Enum(index) => {
                let declared = &self.model.enums[self.model.named_enums[*index]];
                let scope = self.spell_scope(self.model.outside(declared.scope), &[]);
                self.spell_naming(&scope, declared.naming)
            }
            Type::Parameter(position) => format!("${position}"),
            Type::Unknown { spelling, .. } => spelling.clone(),
        }
    }

    pub fn spell_parameter(&mut self, parameter: &Parameter) -> String {
        match &parameter.ty {
            Type::Pointer(referent, qualifiers) if parameter.is_reference => {
                self.spell_with(referent, *qualifiers) + "&"
            }
            ty => self.spell(ty),
        }
    }

    pub(super) fn spell_qualified(&mut self, Qualified(ty, qualifiers): &Qualified) -> String {
        self.spell_with(ty, *qualifiers)
    }

    fn spell_with(&mut self, ty: &Type, qualifiers: Qualifiers) -> String {
        match ty {
            // NVRTC lets an alias for an array be `const`, but not `__restrict__`.
            Type::Array(element, length) if qualifiers.is_restrict => {
                self.spell_array(element, length, qualifiers)
            }
            _ => self.spell(ty) + &suffix(qualifiers),
        }
    }

    fn spell_array(&mut self, element: &Type, length: &Argument, qualifiers: Qualifiers) -> String {
        let length = self.spell_binding(&self.binding_of(length), None);
        shared::array(&self.spell_with(element, qualifiers), length)
    }

    /// A scope, ready for `::name` to follow.
    pub(super) fn spell_scope(&mut self, scope: ScopeId, arguments: &[Argument]) -> String {
        match self.model.scopes[scope].record {
            Some(record) => self.spell_record(record, arguments),
            None => self.model.scopes[scope]
                .path
                .iter()
                .flat_map(|name| ["::", name])
                .collect(),
        }
    }

    fn spell_naming(&self, scope: &str, naming: Naming) -> String {
        match naming {
            Naming::Own(at) => format!("{scope}::{}", self.model.text(at)),
            Naming::TypeOf(at) => format!("decltype({scope}::{})", self.model.text(at)),
            Naming::Nameless(_) => format!("{scope}::(unnamed)"),
        }
    }

    fn spell_record(&mut self, record: usize, arguments: &[Argument]) -> String {
        let declared = &self.model.records[record];
        let (outer, own) = arguments.split_at(self.outer_argument_count(record, arguments));
        let scope = self.spell_scope(declared.scope, outer);
        let name = self.spell_naming(&scope, declared.naming);
        if declared.template.is_empty() {
            return name;
        }
        let own: Vec<Binding> = own.iter().map(|it| self.binding_of(it)).collect();
        let list = self.spell_arguments(&declared.template, &own, Context::new(declared.scope));
        format!("{name}<{list}>")
    }

    /// Template arguments, with values written as their parameters' types demand.
    pub(super) fn spell_arguments(
        &mut self,
        parameters: &[TemplateParameterDeclaration],
        arguments: &[Binding],
        mut context: Context,
    ) -> String {
        let mut spellings = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let parameter = parameters.get(index).or(parameters.last());
            let ty = parameter
                .filter(|_| matches!(argument, Binding::Value(_)))
                .and_then(|parameter| self.declared(parameter.span, &context).ok());
            spellings.push(self.spell_binding(argument, ty.as_ref().map(|(ty, _)| &ty.0)));
            context
                .bindings
                .extend(parameter.and_then(|parameter| Some((parameter.name?, argument.clone()))));
        }
        spellings.join(", ")
    }

    fn spell_binding(&mut self, binding: &Binding, ty: Option<&Type>) -> String {
        match (binding, ty) {
            (Binding::Type(ty), _) => self.spell_qualified(ty),
            (Binding::Value(value), Some(ty @ Type::Enum(_))) => {
                format!("static_cast<{}>({})", self.spell(ty), literal(value.number))
            }
            (Binding::Value(value), _)
                if value.ty == Scalar::Bool || ty == Some(&Type::Scalar(Scalar::Bool)) =>
            {
                value.is_true().to_string()
            }
            (Binding::Value(value), _) => literal(value.number),
            (Binding::Placeholder(position), _) => format!("${position}"),
            (Binding::Pack(pack), _) => pack
                .iter()
                .map(|element| self.spell_binding(element, None))
                .collect::<Vec<_>>()
                .join(", "),
            (Binding::Opaque(spelling), _) => spelling.clone(),
        }
    }

    /// Spells what could not be resolved, by qualifying each name in it.
    pub(super) fn spell_tokens(&mut self, span: Span, context: &Context) -> String {
        let stream = &self.model.stream;
        let mut text = String::new();
        for at in span.start..span.end {
            let token = stream.token(at);
            let before = stream.token(at.wrapping_sub(1));
            let is_member = at > span.start
                && [sym::SCOPE, sym::DOT, sym::ARROW, sym::TEMPLATE].contains(&before.symbol);
            let word = match context.binding(token.symbol) {
                _ if !token.is_name() || is_member || self.step().is_err() => {
                    self.model.text(at).into()
                }
                Some(binding) => self.spell_binding(binding, None),
                None => self.spell_name(at, context),
            };
            if at > span.start && needs_space(before, token) {
                text.push(' ');
            }
            text.push_str(&word);
        }
        text
    }

    /// Spells `span` for the global scope as it was written for `context`.
    pub(super) fn spell_as_written(
        &mut self,
        span: Span,
        context: &Context,
        global: &Context,
    ) -> String {
        let stream = &self.model.stream;
        let mut text = String::new();
        for at in span.start..span.end {
            let (token, before) = (stream.token(at), stream.token(at - 1));
            let is_member =
                [sym::SCOPE, sym::DOT, sym::ARROW, sym::TEMPLATE].contains(&before.symbol);
            let mut scope = |context| Some(self.lookup(token.symbol, at, context)?.1.scope);
            let is_moved = token.is_name() && !is_member && scope(context) != scope(global);
            if at > span.start && (token.follows_space || needs_space(before, token)) {
                text.push(' ');
            }
            match is_moved {
                true => text += &self.spell_name(at, context),
                false => text += self.model.text(at),
            }
        }
        text
    }

    fn spell_name(&mut self, at: usize, context: &Context) -> String {
        let name = self.model.text(at);
        match self.lookup(self.model.stream.symbol(at), at, context) {
            Some((_, found_in)) => format!(
                "{}::{name}",
                self.spell_scope(found_in.scope, &found_in.arguments)
            ),
            None if self.model.stream.symbol(at + 1) == sym::SCOPE => format!("::{name}"),
            None => name.into(),
        }
    }
}

fn needs_space(left: &Token, right: &Token) -> bool {
    use sym::*;
    let is_tight =
        |it: &Token| [LESS, GREATER, SCOPE, OPEN_PAREN, CLOSE_PAREN, STAR].contains(&it.symbol);
    let are_words = left.kind != Kind::Punctuation && right.kind != Kind::Punctuation;
    are_words
        || right.symbol != COMMA && (left.symbol == COMMA || !(is_tight(left) || is_tight(right)))
}

fn literal(number: i128) -> String {
    match number {
        _ if number > i64::MAX.into() => format!("{number}ULL"),
        _ if number == i64::MIN.into() => format!("({} - 1)", number + 1),
        _ => number.to_string(),
    }
}

fn suffix(qualifiers: Qualifiers) -> String {
    let words = [
        (qualifiers.is_const, " const"),
        (qualifiers.is_volatile, " volatile"),
        (qualifiers.is_restrict, " __restrict__"),
    ];
    words
        .iter()
        .filter(|(is_there, _)| *is_there)
        .map(|(_, word)| *word)
        .collect()
}

fn keywords(scalar: Scalar) -> &'static str {
    use Scalar::*;
    match scalar {
        Bool => "bool",
        Char => "char",
        SignedChar => "signed char",
        UnsignedChar => "unsigned char",
        Short => "short",
        UnsignedShort => "unsigned short",
        Int => "int",
        UnsignedInt => "unsigned int",
        PtrDiff => Abi::target().ptrdiff_type(),
        Size => Abi::target().size_type(),
        Long => "long",
        UnsignedLong => "unsigned long",
        Int64 => integers::INT64,
        UnsignedInt64 => integers::UINT64,
        RustI64 => integers::RUST_I64,
        RustU64 => integers::RUST_U64,
        LongLong => "long long",
        UnsignedLongLong => "unsigned long long",
        Int128 => "__int128",
        UnsignedInt128 => "unsigned __int128",
        Float => "float",
        Double => "double",
    }
}
