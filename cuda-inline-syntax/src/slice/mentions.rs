//! The names that a declaration uses.

use std::collections::HashSet;

use crate::symbol::{Symbol, is_thrust_complex, is_type_keyword, sym};
use crate::token::{Kind, Token};

#[derive(Debug, Default)]
pub struct Mentions {
    /// The names in its expansion, other than after `.` or `->`.
    pub names: Vec<Symbol>,
    /// The names after `.` or `->`.
    pub members: Vec<Symbol>,
    /// The names in its expansion that may stand for an address: they are not called.
    pub operands: Vec<Symbol>,
    /// The further names in its text: macros, and whatever is in branches that were not taken.
    pub possible: Vec<Symbol>,
    /// The names after `std::`, and whether they are in its expansion.
    pub standard: Vec<(Symbol, bool)>,
    /// The names that start a path.
    pub qualifiers: Vec<Symbol>,
    /// Whether it launches a kernel or takes a `decltype`, the only uses that a kernel's name has.
    pub may_name_kernel: bool,
    pub launches: bool,
    pub has_mutable_static: bool,
    pub has_const_static: bool,
    /// Whether it spells the type of a pointer to a function.
    pub has_function_pointer: bool,
}

/// Lists each name once for each declaration.
pub struct Scanner {
    /// For each symbol, the last declaration that listed it.
    listed_by: Box<[u32]>,
    listed_as_operand_by: Box<[u32]>,
    declaration: u32,
}

impl Scanner {
    pub fn new(symbols: usize) -> Scanner {
        Scanner {
            listed_by: vec![0; symbols].into(),
            listed_as_operand_by: vec![0; symbols].into(),
            declaration: 0,
        }
    }

    pub fn start(&mut self) -> Mentions {
        self.declaration += 1;
        Mentions::default()
    }

    pub fn scan(&mut self, tokens: &[Token], is_expansion: bool, mentions: &mut Mentions) {
        let mut is_in_body = false;
        for (at, token) in tokens.iter().enumerate() {
            match token.symbol {
                sym::OPEN_BRACE => is_in_body = true,
                sym::OPEN_PAREN if before(tokens, at) == sym::CLOSE_PAREN => {
                    mentions.has_function_pointer |= ends_with_pointer(&tokens[..at - 1])
                }
                sym::LAUNCH => (mentions.launches, mentions.may_name_kernel) = (true, true),
                sym::DECLTYPE => mentions.may_name_kernel = true,
                sym::STATIC if is_in_body => {
                    match is_mutable_static(tokens, at) && !is_lookup_table(tokens, at) {
                        true => mentions.has_mutable_static = true,
                        false => mentions.has_const_static = true,
                    }
                }
                sym::SCOPE if starts_path(tokens, at) => match before(tokens, at) {
                    sym::STD => (mentions.standard).push((tokens[at + 1].symbol, is_expansion)),
                    qualifier if is_thrust_complex(qualifier, tokens[at + 1].symbol) => {}
                    qualifier if is_expansion => mentions.qualifiers.push(qualifier),
                    _ => {}
                },
                sym::FINAL.. if matches!(token.kind, Kind::Word) => {
                    self.name(tokens, at, is_expansion, mentions)
                }
                _ => {}
            }
        }
    }

    fn name(&mut self, tokens: &[Token], at: usize, is_expansion: bool, mentions: &mut Mentions) {
        let symbol = tokens[at].symbol;
        let listed_as_operand_by = &mut self.listed_as_operand_by[symbol as usize];
        if is_expansion && *listed_as_operand_by != self.declaration && is_operand(tokens, at) {
            *listed_as_operand_by = self.declaration;
            mentions.operands.push(symbol);
        }
        let listed_by = &mut self.listed_by[symbol as usize];
        if *listed_by == self.declaration {
            return;
        }
        if is_member(tokens, at) {
            return mentions.members.push(symbol);
        }
        *listed_by = self.declaration;
        match is_expansion {
            true => mentions.names.push(symbol),
            false => mentions.possible.push(symbol),
        }
    }
}

fn before(tokens: &[Token], at: usize) -> Symbol {
    at.checked_sub(1).map_or(sym::END, |it| tokens[it].symbol)
}

/// Whether the `::` at `at` follows the first name of a path.
fn starts_path(tokens: &[Token], at: usize) -> bool {
    let is_inner = at > 2
        && tokens[at - 2].symbol == sym::SCOPE
        && (tokens[at - 3].is_name() || tokens[at - 3].symbol == sym::GREATER);
    at > 0 && at + 1 < tokens.len() && tokens[at - 1].is_name() && !is_inner
}

fn is_member(tokens: &[Token], at: usize) -> bool {
    match before(tokens, at) {
        sym::ARROW => at < 2 || !is_before_result(&tokens[at - 2]),
        other => other == sym::DOT,
    }
}

/// Whether the name at `at` is neither called, nor a member, nor a type before a name.
fn is_operand(tokens: &[Token], at: usize) -> bool {
    let before = before(tokens, at);
    at + 1 < tokens.len()
        && !matches!(before, sym::DOT | sym::ARROW)
        && match tokens[at + 1].symbol {
            sym::LESS => before == sym::AMPERSAND,
            sym::CLOSE_PAREN..=sym::COLON | sym::GREATER | sym::EQUAL | sym::NOT_EQUAL => true,
            _ => false,
        }
}

/// Whether the tokens end inside `(*`, `(*name`, `(*name[2]` or `(Class::*name`.
fn ends_with_pointer(tokens: &[Token]) -> bool {
    let is_declarator = |token: &&Token| {
        matches!(token.kind, Kind::Word | Kind::Number)
            || matches!(token.symbol, sym::OPEN_BRACKET | sym::CLOSE_BRACKET)
    };
    let mut rest = tokens.iter().rev().take(8).skip_while(is_declarator);
    rest.next().is_some_and(|it| it.symbol == sym::STAR)
        && rest
            .next()
            .is_some_and(|it| matches!(it.symbol, sym::OPEN_PAREN | sym::SCOPE))
}

/// Whether an `->` after this token may introduce a function's result type.
fn is_before_result(token: &Token) -> bool {
    matches!(
        token.symbol,
        sym::CLOSE_PAREN
            | sym::CLOSE_BRACKET
            | sym::CONST
            | sym::NOEXCEPT
            | sym::MUTABLE
            | sym::DEVICE
            | sym::AMPERSAND
    )
}

/// Whether the `static` at `at` declares a variable that outlives a launch and can change.
fn is_mutable_static(tokens: &[Token], at: usize) -> bool {
    let ends_head = |token: &&Token| {
        matches!(
            token.symbol,
            sym::SEMICOLON | sym::ASSIGN | sym::OPEN_BRACE | sym::CLOSE_BRACE
        )
    };
    let head = tokens[at..]
        .iter()
        .take(64)
        .take_while(|token| !ends_head(token));
    let (mut is_const, mut depth) = (false, 0);
    for token in tokens[at.saturating_sub(3)..at]
        .iter()
        .rev()
        .take_while(|token| !ends_head(token))
        .chain(head)
    {
        match token.symbol {
            // A `const` among template arguments or in a bound says nothing of the variable.
            sym::LESS | sym::OPEN_PAREN | sym::OPEN_BRACKET => depth += 1,
            sym::GREATER | sym::CLOSE_PAREN | sym::CLOSE_BRACKET => depth -= 1,
            _ if depth > 0 => {}
            sym::CONSTEXPR | sym::SHARED | sym::CONSTANT | sym::INLINE | sym::FORCE_INLINE => {
                return false;
            }
            sym::CONST => is_const = true,
            sym::STAR => is_const = false,
            _ => {}
        }
    }
    !is_const
}

/// Whether the `static` at `at` declares an array of texts, of which its function only ever returns a
/// copy of an element. Such a table often lacks its second `const`.
fn is_lookup_table(tokens: &[Token], at: usize) -> bool {
    let symbols = Vec::from_iter(tokens[at + 1..].iter().take(5).map(|it| it.symbol));
    let ([sym::CHAR, sym::CONST, sym::STAR, name, sym::OPEN_BRACKET]
    | [sym::CONST, sym::CHAR, sym::STAR, name, sym::OPEN_BRACKET]) = symbols[..]
    else {
        return false;
    };
    let is_indirect = |it: &Token| {
        matches!(
            it.symbol,
            sym::AMPERSAND | sym::AND | sym::AUTO | sym::DECLTYPE
        )
    };
    let is_returned = |index: usize| {
        let mut rest = tokens[index + 1..]
            .iter()
            .take_while(|it| it.symbol != sym::SEMICOLON);
        let changes =
            |it: &Token| matches!(it.symbol, sym::INCREMENT | sym::DECREMENT | sym::ASSIGN);
        let is_element = rest
            .clone()
            .next()
            .is_some_and(|it| it.symbol == sym::OPEN_BRACKET)
            && rest
                .clone()
                .last()
                .is_some_and(|it| it.symbol == sym::CLOSE_BRACKET)
            && rest
                .clone()
                .filter(|it| it.symbol == sym::OPEN_BRACKET)
                .count()
                == 1;
        tokens[index - 1].symbol == sym::RETURN && is_element && !rest.any(changes)
    };
    let mut uses = (at + 5..tokens.len()).filter(|&index| tokens[index].symbol == name);
    !tokens[..at].iter().any(is_indirect) && uses.all(is_returned)
}

/// How a declaration uses its names, which tells a local `n` from a host variable `n`.
#[derive(Debug, Default)]
pub struct Usage {
    /// The names that come straight after a type.
    pub declared: HashSet<Symbol>,
    /// Those, and the names that come where a declared one could.
    pub perhaps_declared: HashSet<Symbol>,
    /// The names that are called, other than in `sizeof`, `decltype` or `noexcept`.
    pub called: HashSet<Symbol>,
    /// The names that appear other than before `::`.
    pub unqualifying: HashSet<Symbol>,
}

impl Usage {
    pub fn of(tokens: &[Token], is_type: impl Fn(Symbol) -> bool) -> Usage {
        let mut usage = Usage::default();
        let mut unevaluated_until = 0;
        for (at, name) in tokens.iter().enumerate() {
            if matches!(name.symbol, sym::SIZEOF | sym::DECLTYPE | sym::NOEXCEPT)
                && at >= unevaluated_until
            {
                unevaluated_until = at + 1 + bracketed_length(&tokens[at + 1..]);
            }
            if !name.is_name() {
                continue;
            }
            let after = tokens.get(at + 1).map_or(sym::END, |it| it.symbol);
            let is_declared = is_declared(tokens, at, &is_type);
            let is_called = matches!(after, sym::OPEN_PAREN | sym::LESS);
            if is_declared && after != sym::SCOPE {
                usage.declared.insert(name.symbol);
            }
            let may_be_declarator = matches!(
                before(tokens, at),
                sym::STAR | sym::AMPERSAND | sym::GREATER | sym::COMMA | sym::OPEN_BRACKET
            );
            if is_declared || (may_be_declarator && !is_called) {
                usage.perhaps_declared.insert(name.symbol);
            }
            if is_called && at >= unevaluated_until {
                usage.called.insert(name.symbol);
            }
            if after != sym::SCOPE {
                usage.unqualifying.insert(name.symbol);
            }
        }
        usage
    }
}

/// Whether the name at `at` follows a type, or is that of a template parameter or an alias.
fn is_declared(tokens: &[Token], at: usize, is_type: impl Fn(Symbol) -> bool) -> bool {
    let token = |at: usize| tokens.get(at).unwrap_or(&Token::END);
    let (before, after) = (token(at.wrapping_sub(1)), token(at + 1).symbol);
    let is_modifier = |it: &&Token| {
        matches!(
            it.symbol,
            sym::STAR | sym::AMPERSAND | sym::AND | sym::CONST..=sym::RESTRICT_SHORT
        )
    };
    let last = tokens[..at].iter().rfind(|it| !is_modifier(it));
    let ends_type = |it: &Token| is_type_keyword(it.symbol) || (it.is_name() && is_type(it.symbol));
    let is_parameter = matches!(before.symbol, sym::TYPENAME | sym::CLASS)
        && matches!(after, sym::COMMA | sym::GREATER | sym::ASSIGN);
    let is_alias = before.symbol == sym::USING
        && after == sym::ASSIGN
        && token(at + 2).symbol != tokens[at].symbol;
    let is_pack = before.symbol == sym::ELLIPSIS;
    before.is_name() || is_pack || last.is_some_and(ends_type) || is_parameter || is_alias
}

/// How many tokens the parentheses at the start take, if there are any.
fn bracketed_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let is_last = |token: &Token| {
        depth += i32::from(token.symbol == sym::OPEN_PAREN);
        depth -= i32::from(token.symbol == sym::CLOSE_PAREN);
        depth <= 0
    };
    tokens.iter().position(is_last).unwrap_or(tokens.len())
}
