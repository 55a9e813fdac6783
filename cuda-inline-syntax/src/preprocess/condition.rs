//! `#if` expressions, and the targets on which they hold.

use cuda_inline_model::has_prefix;
use cuda_inline_model::headers::is_runtime_macro;

use super::Preprocessor;
use crate::Scalar;
use crate::expression::Expression;
use crate::library::{headers, names, types};
use crate::limits::MAX_NESTING;
use crate::symbol::{Symbol, sym};
use crate::target::{Target, TargetMacro, Targets};
use crate::token::{Kind, Token};
use crate::value::{Outcome, Value};

use super::expand::MacroState;

/// The starts of the macros that a toolkit header may define without our knowing.
const TOOLKIT_PREFIXES: &str = "_ cuda CUDA CUB_ CCCL CURAND CU_ NV THRUST LIBCU";

/// A condition that the target decided.
#[derive(Debug)]
pub struct Fork {
    /// How many tokens had come out before it.
    pub at: usize,
    /// The targets that decide it the same way.
    pub agreeing: Targets,
    /// Whether its branches hold more than code.
    pub has_effects: bool,
}

impl Fork {
    /// Whether some of these targets decide it one way, and some the other.
    pub fn splits(&self, targets: Targets) -> bool {
        let sides = [targets.and(self.agreeing), targets.without(self.agreeing)];
        !sides.contains(&Targets::default())
    }
}

impl Preprocessor<'_> {
    /// Reports a constant from Rust among the words of a directive. A condition would take it for 0
    /// and a macro would hide it, and in both cases the kernel would quietly have another value.
    pub(super) fn refuse_imported<'t>(&mut self, words: impl Iterator<Item = &'t Token>) -> bool {
        let mut words = words.map(|it| it.symbol);
        let Some(name) = words.find(|it| self.imported_constants.contains(it)) else {
            return false;
        };
        let message = format!(
            "`{}` comes from Rust as a `constexpr`, which a directive cannot test or define; use \
             `if constexpr`, take this directive out, or import it under another name with `as`",
            self.sources.symbols.text(name)
        );
        self.sources.report(self.site, message);
        true
    }

    /// What `defined name` comes to: a number, or itself if the target decides.
    pub(super) fn test_defined(&self, name: Token) -> Vec<Token> {
        let text = self.sources.symbols.text(name.symbol);
        let is_defined = matches!(self.macros.get(name.symbol), Some(Some(_)));
        if name.kind != Kind::Word || (!is_defined && self.target_macro(text).is_some()) {
            return vec![Token::new(Kind::Word, sym::DEFINED).inert(), name];
        }
        let mut included = self.device_headers.iter();
        let is_defined = is_defined
            || headers::is_builtin_macro(text)
            || (is_runtime_macro(text) && !self.findings.fixed.contains_key(&name.symbol))
            || included.any(|header| cuda_inline_model::headers::defines(header, text));
        vec![Token::truth(is_defined)]
    }

    /// Whether it is named like a macro of the runtime's, and only the compiler knows if it is one.
    pub(super) fn may_be_runtime_macro(&self, name: Token) -> bool {
        let text = self.sources.symbols.text(name.symbol);
        let rest = text.strip_prefix("cuda");
        rest.is_some_and(|it| it.starts_with(char::is_uppercase))
            && !is_runtime_macro(text)
            && !self.findings.is_ever_set.has(name.symbol)
            && !self.dialect.decides(text)
    }

    /// Whether the branch that a directive of this name opens is taken.
    pub(super) fn holds(
        &mut self,
        directive: Symbol,
        operands: &[Token],
        has_effects: bool,
    ) -> bool {
        if directive == sym::ELSE {
            return true;
        }
        let tokens = self.condition(directive, operands);
        if self.refuse_imported(operands.iter().chain(&tokens)) {
            return false;
        }
        self.note_doubts(operands.iter().chain(&tokens).copied());
        let outcome = self.terms(&tokens).and_then(|terms| {
            let holds = Condition::holds(&tokens, &terms, self.target)?;
            self.note_fork(&tokens, &terms, has_effects);
            Ok(holds)
        });
        let holds = match outcome {
            Ok(holds) => holds,
            Err(why) => return self.reject(&why),
        };
        for word in tokens.iter().filter(|token| token.is_name()) {
            let name = self.sources.symbols.text(word.symbol);
            let header = names::header_of(name).or_else(|| self.lost_version_header(name));
            self.findings.implied_headers.extend(header);
        }
        holds
    }

    /// Whether a condition that was just tested comes out the same for every target and `define`.
    /// There were `forks` forks before it.
    pub(super) fn is_settled(&self, operands: &[Token], forks: usize) -> bool {
        let is_fixed = |name: &Token| {
            let text = self.sources.symbols.text(name.symbol);
            let is_known =
                matches!(self.macros.get(name.symbol), Some(Some(_))) || text == "__CUDA_ARCH__";
            !self.findings.is_ever_set.has(name.symbol)
                && !self.dialect.decides(text)
                && (is_known || !has_prefix(TOOLKIT_PREFIXES, text))
        };
        // That the macro is defined holds for GPUs to come too, as no comparison with it need.
        let compares = operands.iter().any(|it| it.kind == Kind::Number);
        let holds_everywhere =
            |fork: &Fork| !compares && Targets::all().without(fork.agreeing) == Targets::default();
        self.forks[forks..].iter().all(holds_everywhere)
            && operands.iter().filter(|it| it.is_name()).all(is_fixed)
    }

    /// The expression that a directive tests, expanded.
    fn condition(&mut self, directive: Symbol, operands: &[Token]) -> Vec<Token> {
        let name = operands.first().copied().unwrap_or(Token::END);
        let not = Token::new(Kind::Punctuation, sym::NOT);
        match directive {
            sym::IFDEF | sym::ELIFDEF => self.test_defined(name),
            sym::IFNDEF | sym::ELIFNDEF => [vec![not], self.test_defined(name)].concat(),
            _ => {
                *self.states.entry(sym::DEFINED) = MacroState::Defined;
                let tokens = self.expand_alone(operands);
                *self.states.entry(sym::DEFINED) = MacroState::Undefined;
                self.check_has_include(&tokens);
                tokens
            }
        }
    }

    /// Notes which targets agree with this one, if the condition depends on the target.
    fn note_fork(&mut self, tokens: &[Token], terms: &[Term], has_effects: bool) {
        let by_toolkit = terms.iter().filter_map(|term| match term {
            Term::Target(name) => Some(name.depends_on_toolkit()),
            _ => None,
        });
        let Some(by_toolkit) = by_toolkit.max() else {
            return;
        };
        let key = tokens.iter().map(|token| token.symbol).collect();
        let mut tries = 0;
        let holding = *self.findings.conditions.entry(key).or_insert_with(|| {
            Targets::matching(by_toolkit, |target| {
                tries += 1;
                Condition::holds(tokens, terms, target) == Ok(true)
            })
        });
        let agreeing = match holding.contains(self.target) {
            true => holding,
            false => Targets::all().without(holding),
        };
        self.forks.push(Fork {
            at: self.emitted,
            agreeing,
            has_effects,
        });
        self.spend(tries * tokens.len());
    }

    fn reject(&mut self, why: &str) -> bool {
        if !self.has_stopped {
            let message = format!("this condition is not an integer expression: {why}");
            self.sources.report(self.site, message);
        }
        false
    }
}

/// What a token of a condition stands for, worked out once for all targets.
enum Term {
    Known(Value),
    Target(TargetMacro),
    Operator,
}

impl Preprocessor<'_> {
    fn terms(&self, tokens: &[Token]) -> Outcome<Vec<Term>> {
        let symbols = &self.sources.symbols;
        let term = |(at, token): (usize, &Token)| {
            let text = symbols.text(token.symbol);
            Ok(match token.kind {
                Kind::Number => {
                    let Value { number, .. } = Value::of_number(text)?;
                    let is_signed = !text.contains(['u', 'U']) && Scalar::LongLong.holds(number);
                    Term::Known(Value::new(number, widest(is_signed)))
                }
                Kind::Character => Term::Known(Value::of_character(text)?),
                Kind::Word if text.starts_with("__has_") => {
                    let feature = tokens.get(at + 2).map_or("", |it| symbols.text(it.symbol));
                    Term::Known(Value::truth(headers::has(text, feature)))
                }
                Kind::Word => match self.target_macro(text) {
                    Some(name) => Term::Target(name),
                    None => Term::Known(
                        types::limit(text).unwrap_or(Value::truth(token.symbol == sym::TRUE)),
                    ),
                },
                Kind::String | Kind::Punctuation => Term::Operator,
            })
        };
        tokens.iter().enumerate().map(term).collect()
    }
}

struct Condition<'a> {
    tokens: &'a [Token],
    terms: &'a [Term],
    at: usize,
    depth: usize,
    target: Target,
}

impl Condition<'_> {
    fn holds(tokens: &[Token], terms: &[Term], target: Target) -> Outcome<bool> {
        let mut condition = Condition {
            tokens,
            terms,
            at: 0,
            depth: 0,
            target,
        };
        let value = condition.conditional(true)?;
        if condition.at < tokens.len() {
            return Err("an operator is missing".into());
        }
        Ok(value.is_true())
    }

    /// Skips the arguments of `__has_attribute(…)` and its kin, or of a macro from a header that
    /// is not read.
    fn skip_arguments(&mut self) {
        let mut depth = 0;
        while self.at < self.tokens.len() && (depth > 0 || self.peek(0).symbol == sym::OPEN_PAREN) {
            depth += i32::from(self.peek(0).symbol == sym::OPEN_PAREN)
                - i32::from(self.peek(0).symbol == sym::CLOSE_PAREN);
            self.at += 1;
        }
    }
}

impl Expression for Condition<'_> {
    fn peek(&self, ahead: usize) -> Token {
        if self.at + ahead < self.tokens.len() {
            self.tokens[self.at + ahead]
        } else {
            Token::END
        }
    }

    fn advance(&mut self, count: usize) {
        self.at += count;
    }

    fn operand(&mut self, live: bool) -> Outcome<Value> {
        let token = self.peek(0);
        self.at += 1;
        match (token.symbol, self.terms.get(self.at - 1)) {
            (sym::OPEN_PAREN, _) => {
                let value = self.nested(|this| this.conditional(live))?;
                self.at += 1;
                match self.tokens.get(self.at - 1) {
                    Some(close) if close.symbol == sym::CLOSE_PAREN => Ok(value),
                    _ => Err("a `)` is missing".into()),
                }
            }
            (sym::DEFINED, _) => {
                self.at += 1;
                match self.terms.get(self.at - 1) {
                    Some(Term::Target(name)) => {
                        Ok(Value::truth(self.target.value(*name).is_some()))
                    }
                    _ => Err("a macro's name is missing".into()),
                }
            }
            (_, Some(Term::Known(value))) => {
                if token.is_name() {
                    self.skip_arguments();
                }
                Ok(*value)
            }
            (_, Some(Term::Target(name))) => Ok(Value::new(
                self.target.value(*name).unwrap_or(0).into(),
                Scalar::LongLong,
            )),
            _ => Err("an operand is missing".into()),
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Outcome<Value>) -> Outcome<Value> {
        if self.depth >= MAX_NESTING {
            return Err(format!("it nests more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn widen(value: Value) -> Value {
        let ty = widest(value.ty.is_signed() || value.ty.size() < 4);
        Value { ty, ..value }
    }
}

fn widest(is_signed: bool) -> Scalar {
    match is_signed {
        true => Scalar::LongLong,
        false => Scalar::UnsignedLongLong,
    }
}
