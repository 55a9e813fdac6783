//! The outline of specifiers and declarators. What type they spell is the resolver's business.

use super::Parser;
use crate::model::{Entity, Template, Typed};
use crate::symbol::{Symbol, is_specifier, is_type_keyword, sym};
use crate::token::{Kind, Span};

#[derive(Clone, Default)]
pub struct Specifiers {
    pub span: Span,
    /// A bit for each one-word specifier.
    words: u64,
    pub has_type: bool,
    /// The record or enum that they define or declare.
    pub tag: Option<Entity>,
    /// Whether they hold a word too many: a typo, or a macro from a header that is not read.
    pub has_stray_word: bool,
}

impl Specifiers {
    pub fn has(&self, word: Symbol) -> bool {
        self.words >> (word - sym::CONST) & 1 == 1
    }

    pub fn has_any(&self, words: &[Symbol]) -> bool {
        words.iter().any(|&word| self.has(word))
    }

    pub fn with(&self, declarator: &Declarator) -> Typed {
        Typed {
            specifiers: self.span,
            declarator: declarator.span,
        }
    }

    fn add(&mut self, word: Symbol) {
        self.words |= 1 << (word - sym::CONST);
        match word {
            sym::TILE_GLOBAL => self.add(sym::GLOBAL),
            sym::TILE => self.add(sym::DEVICE),
            _ => {}
        }
    }
}

#[derive(Default)]
pub struct Declarator {
    pub span: Span,
    /// The index of its name, or of `operator`.
    pub name: Option<usize>,
    /// What comes before the name's last `::`.
    pub qualifier: Span,
    /// The name with its qualifier and its template arguments.
    pub path: Span,
    pub is_destructor: bool,
    /// For a function.
    pub parameters: Option<Span>,
    /// Whether what it declares is itself `const`.
    pub is_const: bool,
}

impl Parser<'_> {
    // specifiers = (specifier | attribute | type-keyword | record | enum | decltype | path)*
    pub(super) fn specifiers(
        &mut self,
        declaration: usize,
        template: &Option<Template>,
    ) -> Specifiers {
        let mut specifiers = Specifiers::default();
        let start = self.at;
        let mut has_type_name = false;
        loop {
            self.attributes(&mut specifiers);
            let stream = &self.model.stream;
            let has_tag = specifiers.tag.is_some();
            match self.peek(0) {
                // The `;` after a definition is missing.
                sym::GLOBAL | sym::TEMPLATE
                    if has_tag && stream.symbol(self.at - 1) == sym::CLOSE_BRACE =>
                {
                    break;
                }
                word if is_specifier(word) => self.specifier(word, &mut specifiers),
                word if is_type_keyword(word) && !has_tag => {
                    specifiers.has_stray_word |= std::mem::take(&mut has_type_name);
                    specifiers.has_type = true;
                    self.at += 1;
                }
                word @ sym::STRUCT..=sym::ENUM if !has_tag => {
                    specifiers.has_stray_word |= std::mem::replace(&mut specifiers.has_type, true);
                    specifiers.tag = match word {
                        sym::ENUM => self.enumeration(declaration, &specifiers),
                        _ => self.record(declaration, template, &specifiers),
                    };
                }
                sym::DECLTYPE if self.peek(1) == sym::OPEN_PAREN => {
                    self.at = stream.after_member(stream.after(self.at + 1));
                    specifiers.has_type = true;
                }
                _ => {
                    let Some(end) = self.name_in_specifiers(specifiers.has_type) else {
                        break;
                    };
                    specifiers.has_stray_word |= specifiers.has_type;
                    has_type_name |= !specifiers.has_type;
                    (specifiers.has_type, self.at) = (true, end);
                }
            }
        }
        specifiers.span = Span::new(start, self.at);
        specifiers
    }

    /// Skips attributes, among which `__attribute__((device))` is what `__device__` stands for.
    fn attributes(&mut self, specifiers: &mut Specifiers) {
        let span = self.skip_attributes();
        for at in (span.start + 3..span.end)
            .filter(|at| self.model.stream.symbol(at - 3) == sym::ATTRIBUTE)
        {
            match self.model.text(at) {
                "device" => specifiers.add(sym::DEVICE),
                "constant" => specifiers.add(sym::CONSTANT),
                "shared" => specifiers.add(sym::SHARED),
                _ => {}
            }
        }
    }

    fn specifier(&mut self, word: Symbol, specifiers: &mut Specifiers) {
        specifiers.add(word);
        self.at += 1;
        if (word == sym::EXTERN && self.model.stream.token(self.at).kind == Kind::String)
            || (word == sym::EXPLICIT && self.peek(0) == sym::OPEN_PAREN)
        {
            self.skip();
        }
    }

    /// Where the next name ends, if it is the type's or, after a type, an unknown macro's.
    fn name_in_specifiers(&self, has_type: bool) -> Option<usize> {
        let stream = &self.model.stream;
        let (_, end) = stream.path(self.at).filter(|_| self.at < self.end)?;
        let after = stream.after_parentheses(end);
        let is_call = after > end;
        if !has_type {
            let is_declarator =
                stream.symbol(end) == sym::SCOPE || (is_call && !self.opens_nested_declarator(end));
            return (!is_declarator).then_some(end);
        }
        let is_before_name = stream.token(after).is_name()
            && !matches!(stream.symbol(after), sym::FINAL..=sym::REQUIRES);
        (is_before_name && (!is_call || stream.symbol(after + 1) == sym::OPEN_PAREN))
            .then_some(after)
    }

    /// Whether the `(` at `at` groups a declarator, as in `(*f)(int)` or `(Class::*member)`.
    fn opens_nested_declarator(&self, at: usize) -> bool {
        let stream = &self.model.stream;
        let first = stream
            .path(at + 1)
            .filter(|path| stream.symbol(path.1) == sym::SCOPE)
            .map_or(at + 1, |path| path.1 + 1);
        matches!(stream.symbol(first), sym::STAR | sym::AMPERSAND | sym::AND)
    }

    // declarator = pointer* (name | "(" declarator ")")? ("[" … "]" | "(" parameters ")")*
    pub(super) fn declarator(&mut self, specifiers: &mut Specifiers) -> Declarator {
        let start = self.at;
        let mut declarator = Declarator {
            is_const: specifiers.has(sym::CONST),
            ..Declarator::default()
        };
        let (group_end, is_indirect) = self.pointers(specifiers, &mut declarator);
        let path_start = self.at;
        self.declarator_name(&mut declarator);
        declarator.path = Span::new(path_start, self.at);
        if let Some(end) = group_end {
            if self.peek(0) == sym::OPEN_PAREN {
                declarator.parameters = Some(self.model.stream.inside(self.at));
            }
            self.at = self.at.max(end);
        }
        loop {
            self.skip_attributes();
            match self.peek(0) {
                sym::OPEN_BRACKET => self.skip(),
                sym::OPEN_PAREN if is_indirect => self.skip(),
                sym::OPEN_PAREN
                    if declarator.parameters.is_none() && self.opens_parameters(specifiers) =>
                {
                    declarator.parameters = Some(self.parameters());
                    break;
                }
                _ => break,
            }
        }
        declarator.is_const |= specifiers.has(sym::CONSTEXPR);
        declarator.span = Span::new(start, self.at);
        declarator
    }

    /// Reads up to a declarator's name. Gives where the outermost parentheses around that end, and
    /// whether they hold a pointer.
    fn pointers(
        &mut self,
        specifiers: &mut Specifiers,
        declarator: &mut Declarator,
    ) -> (Option<usize>, bool) {
        let mut group_end = None;
        let mut is_indirect = false;
        loop {
            self.skip_attributes();
            let stream = &self.model.stream;
            let is_member_pointer =
                |end| (stream.symbol(end), stream.symbol(end + 1)) == (sym::SCOPE, sym::STAR);
            match self.peek(0) {
                sym::STAR => (declarator.is_const, is_indirect) = (false, group_end.is_some()),
                sym::AMPERSAND | sym::AND => is_indirect = group_end.is_some(),
                sym::CONST => declarator.is_const = true,
                word if is_specifier(word) => specifiers.add(word),
                sym::OPEN_PAREN if specifiers.has_type => {
                    group_end = group_end.or(Some(stream.after(self.at)));
                }
                _ => match stream.path(self.at) {
                    Some((_, end)) if is_member_pointer(end) => self.at = end,
                    _ => return (group_end, is_indirect),
                },
            }
            self.at += 1;
        }
    }

    /// Tells `int f(T)` from `dim3 block(16, 16)`, as far as it matters.
    fn opens_parameters(&self, specifiers: &Specifiers) -> bool {
        let first = self.model.stream.token(self.at + 1);
        let is_value = matches!(first.kind, Kind::Number | Kind::String | Kind::Character)
            || matches!(
                first.symbol,
                sym::MINUS | sym::TRUE | sym::FALSE | sym::SIZEOF
            )
            || (self.model.stream.values.has(first.symbol)
                && self.heads.is_empty()
                && specifiers.has_any(&[sym::CONST, sym::DEVICE, sym::MANAGED])
                && self.peek_after_group() == sym::SEMICOLON
                && self.records.is_empty());
        specifiers.has(sym::GLOBAL)
            || !specifiers.has_type
            || !(is_value || specifiers.has(sym::CONSTANT))
    }

    fn peek_after_group(&self) -> Symbol {
        self.model.stream.symbol(self.model.stream.after(self.at))
    }

    fn parameters(&mut self) -> Span {
        let stream = &self.model.stream;
        let open = self.at;
        if stream.after(open) > open + 1 {
            self.at = stream.after(open);
            return stream.inside(open);
        }
        // The `)` is missing.
        self.skip_to(&[sym::OPEN_BRACE, sym::SEMICOLON]);
        Span::new(open + 1, self.at)
    }

    // name = (path "::")? (identifier arguments? | "~" identifier | "operator" …)
    fn declarator_name(&mut self, declarator: &mut Declarator) {
        let stream = &self.model.stream;
        let start = self.at;
        if let Some((last, end)) = stream.path(start).filter(|_| start < self.end) {
            if stream.symbol(end) != sym::SCOPE {
                (declarator.name, declarator.qualifier) =
                    (Some(last), Span::new(start, last.saturating_sub(1)));
                self.at = end;
                return;
            }
            (declarator.qualifier, self.at) = (Span::new(start, end), end + 1);
        }
        match self.peek(0) {
            sym::TILDE => {
                (declarator.name, declarator.is_destructor, self.at) =
                    (Some(self.at + 1), true, self.at + 2)
            }
            sym::OPERATOR => {
                declarator.name = Some(self.at);
                self.at = stream.after(self.at + 1);
                self.skip_to(&[sym::OPEN_PAREN, sym::SEMICOLON]);
            }
            _ => {}
        }
    }
}
