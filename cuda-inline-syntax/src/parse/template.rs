//! Template heads.

use std::iter;

use cuda_inline_model::std_names;

use super::{ItemKind, Parser};
use crate::model::{Entity, Takes, Template, TemplateParameterDeclaration};
use crate::symbol::{Symbol, is_specifier, sym};
use crate::token::{Span, Token};

impl Parser<'_> {
    // templated-declaration = ("template" "<" parameters ">" requires?)* (using | concept |
    //     simple-declaration)
    pub(super) fn templated_declaration(&mut self) {
        let start = self.at;
        if self.is_linkage_before(sym::TEMPLATE) {
            self.at += 2;
        }
        let mut template: Option<Template> = None;
        while self.peek(0) == sym::TEMPLATE && self.peek(1) == sym::LESS {
            let end = self.model.stream.after_angles(self.at + 1);
            let Some(end) = end.or_else(|| self.reread_head()) else {
                return self.finish(start, ItemKind::Unparsed, Vec::new());
            };
            let parameters = self.model.stream.split(Span::new(self.at + 2, end - 1));
            let parameters = parameters.into_iter().map(|it| self.template_parameter(it));
            template = Some(parameters.collect());
            self.at = end;
            self.skip_requires();
        }
        if template.is_some() {
            self.heads = Span::new(start, self.at);
        }
        match self.peek(0) {
            sym::USING => self.using(start, template.unwrap_or_default()),
            sym::CONCEPT if template.is_some() => self.concept(start, template.unwrap_or_default()),
            _ => self.simple_declaration(start, template),
        }
    }

    // concept = "concept" name "=" expression ";"
    fn concept(&mut self, start: usize, template: Template) {
        let (name, condition) = (self.peek(1), self.at + 3);
        self.finish(start, ItemKind::Alias, vec![name]);
        *self.model.stream.templates.entry(name) = true;
        let entity = Entity::Concept(template, Span::new(condition, self.at - 1));
        self.declare(self.scope, name, self.at, entity);
    }

    /// The concept that a template parameter starts with, which tells `Tile T` from `Mode M`.
    fn leading_concept(&self, parameter: Span) -> Option<Span> {
        let model = &*self.model;
        let (last, end) = model.stream.path(parameter.start)?;
        let name = model.stream.symbol(last);
        let is_concept = match model.stream.symbol(parameter.start) {
            sym::STD => std_names::borrowed_from(model.text(last)) == Some("concepts"),
            _ => {
                let qualifier = Span::new(parameter.start, last.saturating_sub(1));
                let entries = match qualifier.is_empty() {
                    true => iter::successors(Some(self.scope), |&it| model.scopes[it].parent)
                        .find_map(|it| model.entries_in(it, name, last)),
                    false => model.entries_in(
                        model.scope_of(model.find_path(self.scope, qualifier)?)?,
                        name,
                        last,
                    ),
                };
                matches!(entries?.1.last()?.entity, Entity::Concept(..))
            }
        };
        is_concept.then(|| Span::new(parameter.start, end))
    }

    /// Finds the end of a head that compares one of its own values, as in `enable_if_t<N < 4>`.
    fn reread_head(&mut self) -> Option<usize> {
        let stream = &mut self.model.stream;
        for at in self.at..self.end.min(self.at + 64) {
            if crate::symbol::is_type_keyword(stream.symbol(at)) && stream.token(at + 1).is_name() {
                *stream.values.entry(stream.symbol(at + 1)) = true;
            }
        }
        stream.after_angles(self.at + 1)
    }

    // parameter = (("typename" | "class") | template-head "class" | type) "..."? name? ("="
    //     default)?
    fn template_parameter(&mut self, whole: Span) -> TemplateParameterDeclaration {
        let stream = &self.model.stream;
        let (span, default) = stream.split_default(whole);
        let tokens = stream.slice(span);
        let concept = self.leading_concept(span);
        let takes = match (tokens.first().map(|it| it.symbol), tokens.len()) {
            _ if concept.is_some() => Takes::Type,
            (Some(sym::TEMPLATE), _) => Takes::Template,
            (Some(sym::TYPENAME | sym::CLASS), ..=3) => Takes::Type,
            _ => Takes::Value,
        };
        let name = parameter_name(tokens, takes);
        let is_pack = (tokens.iter().rev().take(2)).any(|it| it.symbol == sym::ELLIPSIS);
        match (name, takes) {
            (Some(name), Takes::Value) => *self.model.stream.values.entry(name) = true,
            (Some(name), Takes::Template) => *self.model.stream.templates.entry(name) = true,
            _ => {}
        }
        TemplateParameterDeclaration {
            name,
            span,
            takes,
            is_pack,
            concept,
            default,
        }
    }

    // requires = "requires" constraint (("&&" | "||") constraint)*
    // constraint = path | "(" … ")" | "requires" …
    pub(super) fn skip_requires(&mut self) {
        let mut goes_on = self.eat(sym::REQUIRES);
        while goes_on {
            if self.eat(sym::REQUIRES) {
                self.at = self.model.stream.after_parentheses(self.at);
            }
            let path = self.model.stream.path(self.at);
            self.at = path.map_or(self.model.stream.after(self.at), |path| path.1);
            goes_on = self.eat(sym::AND) || self.eat(sym::OR);
        }
    }
}

fn parameter_name(tokens: &[Token], takes: Takes) -> Option<Symbol> {
    match tokens {
        [.., before, last] if last.is_name() && before.symbol != sym::SCOPE => {
            let mut earlier = tokens[..tokens.len() - 1].iter();
            let is_type = takes == Takes::Value && earlier.all(|it| is_specifier(it.symbol));
            (!is_type).then_some(last.symbol)
        }
        // `int (*f)(int)`.
        _ => tokens.windows(4).find_map(|four| {
            let brackets = (four[0].symbol, four[3].symbol);
            (brackets == (sym::OPEN_PAREN, sym::CLOSE_PAREN) && four[2].is_name())
                .then_some(four[2].symbol)
        }),
    }
}
