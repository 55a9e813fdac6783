//! The parameters and the template head of a function's stand-in.

use super::{Gap, MadeFrom, Replacement, Writer, number_of};
use crate::library::names;
use crate::parse::{Function, ItemKind};
use crate::symbol::sym;
use crate::token::{Kind, Span};

#[derive(Default)]
pub struct Parameters {
    pub changes: Vec<Replacement>,
    pub are_replaced: bool,
    /// Whether the stand-in takes calls that the original's constraints might have turned down.
    pub loses_constraint: bool,
    /// The template parameters that it gains.
    added: Vec<String>,
}

impl Writer<'_> {
    /// `None` if no call from device code can match them, and the function hides nothing.
    pub(super) fn parameters(&self, function: &Function) -> Option<Parameters> {
        let stream = &self.nodes.model.stream;
        let mut parameters = Parameters::default();
        for whole in stream.split(function.parameters) {
            let (declared, default) = stream.split_default(whole);
            let Some(gap) = self.gap(declared).or_else(|| self.value_in(declared)) else {
                let lost = default.filter(|&it| self.gap(it).is_some());
                let unknown = |it| Replacement::new(it, "::__cuda_inline::__absent_default()");
                parameters.changes.extend(lost.map(unknown));
                continue;
            };
            let ty = match stream.contains(declared, sym::AUTO) {
                true => {
                    parameters.loses_constraint = true;
                    "auto".into()
                }
                false if gap.may_be_number && self.can_deduce(function) => {
                    self.any_number(declared, &mut parameters)
                }
                false if default.is_none() && self.is_beyond_reach(gap) => return None,
                false => self.absent(self.type_of(declared), gap),
            };
            let default = default.map_or("", |_| " = ::__cuda_inline::__absent_default()");
            parameters
                .changes
                .push(Replacement::new(whole, ty + default));
            parameters.are_replaced = true;
        }
        Some(parameters)
    }

    fn is_beyond_reach(&self, gap: Gap) -> bool {
        self.nodes.is_global(self.node) && gap.source == MadeFrom::Nothing
    }

    /// `Grid grid(size)` reads like a function. Where a "parameter" is a value, it is none.
    fn value_in(&self, declared: Span) -> Option<Gap> {
        let stream = &self.nodes.model.stream;
        let is_constant = stream.path(declared.start).is_some_and(|(last, _)| {
            let name = self.symbol(last);
            let is_type = self.evidence.words.is_users_type(name) || self.locals.contains(&name);
            stream.values.has(name) && !is_type && self.symbol(last + 1) != sym::LESS
        });
        let mut at = declared.start;
        let mut has_operator = matches!(
            self.symbol(at),
            sym::STAR | sym::AMPERSAND | sym::NULLPTR | sym::NEW
        );
        while at < declared.end {
            let is_literal = !matches!(stream.token(at).kind, Kind::Word | Kind::Punctuation);
            has_operator |= is_literal
                || matches!(
                    self.symbol(at),
                    sym::DOT
                        | sym::ARROW
                        | sym::PLUS
                        | sym::MINUS
                        | sym::SLASH
                        | sym::OPEN_BRACE
                        | sym::TRUE
                        | sym::FALSE
                        | sym::SIZEOF
                );
            let is_call = self.symbol(at) == sym::OPEN_PAREN
                && stream.token(at - 1).is_name()
                && !matches!(self.symbol(at + 1), sym::STAR | sym::AMPERSAND);
            has_operator |= is_call;
            at = stream.after_term(stream.after_attributes(at));
        }
        (is_constant || has_operator).then_some(Gap {
            may_be_number: false,
            source: MadeFrom::Nothing,
        })
    }

    /// A parameter without its name, so that an override spells it as its base does.
    fn type_of(&self, declared: Span) -> Span {
        let is_named = self.locals.contains(&self.symbol(declared.end - 1));
        Span::new(declared.start, declared.end - usize::from(is_named))
    }

    pub(super) fn absent(&self, ty: Span, gap: Gap) -> String {
        let template = match gap.source {
            MadeFrom::Nothing => "__absent",
            MadeFrom::Text => "__absent_text",
            MadeFrom::Callable => "__absent_callable",
        };
        // A base and a derived class may qualify one type differently.
        let tokens = self.nodes.model.stream.slice(ty);
        let is_qualifier = |at: usize| {
            tokens[at].symbol == sym::SCOPE
                || tokens.get(at + 1).is_some_and(|it| it.symbol == sym::SCOPE)
        };
        let words = (0..tokens.len()).filter(|&at| !is_qualifier(at));
        let mut words: Vec<_> = words.map(|at| self.nodes.text(tokens[at].symbol)).collect();
        // A conversion to a class must still suit a parameter that refers to one.
        let before = words.first().copied().filter(|it| *it == "const");
        let after = words.last().copied().filter(|it| matches!(*it, "&" | "&&"));
        words.truncate(words.len() - usize::from(after.is_some()));
        let number = number_of(&words[usize::from(before.is_some())..].concat());
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        format!("{before} ::__cuda_inline::{template}<{number}>{after}")
    }

    /// Whether it can become a template, and whether a device function would take its calls if not.
    fn can_deduce(&self, function: &Function) -> bool {
        let (nodes, item) = (self.nodes, self.nodes.item(self.node));
        let is_for_device = |&other: &usize| {
            other != self.node
                && matches!(
                    nodes.kind(other),
                    ItemKind::DeviceFunction | ItemKind::ConstexprFunction(_)
                )
        };
        let name = self.symbol(function.name);
        let mut namesakes = nodes.named.all(name).iter().chain(nodes.members.all(name));
        let has_rival =
            namesakes.any(is_for_device) || names::is_builtin_function(nodes.text(name));
        let head = Span::new(item.span.start, function.path.start);
        has_rival
            && !self.is_virtual(function)
            && !nodes.model.stream.contains(head, sym::EXTERN)
            && !nodes.model.stream.contains(head, sym::FRIEND)
            && self.symbol(function.ending.start) != sym::ASSIGN
    }

    /// A type that is an exact match for any number, so that it takes each call that it might have.
    fn any_number(&self, declared: Span, parameters: &mut Parameters) -> String {
        let name = format!("__N{}", parameters.added.len());
        parameters.added.push(format!(
            "class {name} = int, ::__cuda_inline::__if_number<{name}> = 0"
        ));
        let is_pointer = self
            .nodes
            .model
            .stream
            .find(declared, &[sym::STAR, sym::OPEN_BRACKET]);
        name + is_pointer.map_or("", |_| "*")
    }

    pub(super) fn template_head(
        &self,
        function: &Function,
        parameters: &mut Parameters,
    ) -> Option<Replacement> {
        let (stream, head) = (
            &self.nodes.model.stream,
            self.nodes.item(self.node).template,
        );
        let has_gap = self.gap(head).is_some();
        parameters.loses_constraint |= has_gap;
        let leading = Span::new(head.end, function.path.start);
        // Templates that differed only in what is lost would now be one.
        let may_clash =
            parameters.loses_constraint || self.gap(leading).is_some() || parameters.are_replaced;
        if parameters.added.is_empty() && (head.is_empty() || !may_clash) {
            return None;
        }
        let open = stream.find(head, &[sym::LESS]);
        let end = open.and_then(|open| stream.after_angles(open));
        let own = open
            .zip(end)
            .map(|(open, end)| stream.split(Span::new(open + 1, end - 1)));
        let own = own
            .into_iter()
            .flatten()
            .map(|it| self.template_parameter(it, function));
        let mut all: Vec<String> = own.chain(parameters.added.drain(..)).collect();
        let whole = self.print(self.nodes.item(self.node).span);
        all.push(format!(
            "::__cuda_inline::__absent<{}>* = nullptr",
            number_of(&whole)
        ));

        let constraint = Span::new(end.unwrap_or(head.end), head.end);
        let constraint = if has_gap {
            String::new()
        } else {
            self.print(constraint)
        };
        let is_member = self.nodes.list[self.node].owner.is_some();
        let linkage = if is_member { "" } else { "extern \"C++\" " };
        Some(Replacement::new(
            head,
            format!("{linkage}template <{}> {constraint}", all.join(", ")),
        ))
    }

    fn template_parameter(&self, whole: Span, function: &Function) -> String {
        let stream = &self.nodes.model.stream;
        if self.gap(whole).is_none() {
            return self.print(whole);
        }
        let (declared, default) = stream.split_default(whole);
        let last = self.symbol(declared.end - 1);
        let name = if self.locals.contains(&last) {
            self.nodes.text(last)
        } else {
            ""
        };
        let pack = if stream.contains(declared, sym::ELLIPSIS) {
            "..."
        } else {
            ""
        };
        let is_type = match self.symbol(declared.start) {
            sym::CLASS | sym::TYPENAME => declared.end - declared.start <= 3,
            _ => !name.is_empty() && self.is_used_as_type(last, declared, function),
        };
        match (is_type, default) {
            (true, None) => format!("class{pack} {name}"),
            (true, Some(_)) => format!("class {name} = int"),
            (false, None) => format!("auto{pack} {name}"),
            (false, Some(_)) => format!("auto {name} = 0"),
        }
    }

    /// Tells `Concept T` from `Enum E`, when neither is known.
    fn is_used_as_type(
        &self,
        name: crate::symbol::Symbol,
        declared: Span,
        function: &Function,
    ) -> bool {
        let (model, stream) = (self.nodes.model, &self.nodes.model.stream);
        let kind = stream
            .path(declared.start)
            .map_or("", |(last, _)| model.text(last));
        let is_standard_concept = self.symbol(declared.start) == sym::STD && !kind.ends_with("_t");
        let mut parameters = stream.split(function.parameters).into_iter();
        let starts_with_it = |it: Span| {
            self.symbol(it.start + usize::from(self.symbol(it.start) == sym::CONST)) == name
        };
        is_standard_concept || parameters.any(starts_with_it)
    }
}
