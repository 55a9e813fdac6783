//! The operator grammar that `#if` and C++ constant expressions share.

use crate::symbol::{Symbol, sym};
use crate::token::Token;
use crate::value::{Outcome, Value};

/// An expression being read. Where `live` is false the part is short-circuited: it is read but its
/// value does not matter.
pub trait Expression: Sized {
    /// The token `ahead` places on, or [`Token::END`].
    fn peek(&self, ahead: usize) -> Token;

    fn advance(&mut self, count: usize);

    /// Reads whatever has no prefix or infix operator, parentheses included.
    fn operand(&mut self, live: bool) -> Outcome<Value>;

    /// Runs `read` one level deeper, unless that is too deep.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Outcome<Value>) -> Outcome<Value>;

    /// Gives an operator's result the type that this language computes in.
    fn widen(value: Value) -> Value {
        value
    }

    // conditional = binary ("?" conditional ":" conditional)?
    fn conditional(&mut self, live: bool) -> Outcome<Value> {
        let test = self.binary(1, live)?;
        if self.peek(0).symbol != sym::QUESTION {
            return Ok(test);
        }
        self.advance(1);
        let yes = self.nested(|this| this.conditional(live && test.is_true()))?;
        if self.peek(0).symbol != sym::COLON {
            return Err("a `?` has no `:`".into());
        }
        self.advance(1);
        let no = self.nested(|this| this.conditional(live && !test.is_true()))?;
        let chosen = if test.is_true() { yes } else { no };
        Ok(if yes.ty == no.ty {
            chosen
        } else {
            chosen.to(yes.common_type(no))
        })
    }

    // binary = unary (operator unary)*
    fn binary(&mut self, loosest: u8, live: bool) -> Outcome<Value> {
        let mut left = self.unary(live)?;
        loop {
            let (operator, length) = match self.peek(0).symbol {
                sym::GREATER if self.peek(1).continues_shift() => (sym::SHIFT_RIGHT, 2),
                sym::AND_WORD => (sym::AND, 1),
                sym::OR_WORD => (sym::OR, 1),
                other => (other, 1),
            };
            if precedence(operator) < loosest {
                return Ok(left);
            }
            self.advance(length);
            let is_settled = operator == if left.is_true() { sym::OR } else { sym::AND };
            let right =
                self.nested(|this| this.binary(precedence(operator) + 1, live && !is_settled))?;
            left = match left.binary(operator, right) {
                Err(_) if !live => left,
                result => Self::widen(result?),
            };
        }
    }

    // unary = ("+" | "-" | "~" | "!") unary | operand
    fn unary(&mut self, live: bool) -> Outcome<Value> {
        match self.peek(0).symbol {
            operator @ (sym::PLUS | sym::MINUS | sym::TILDE | sym::NOT | sym::NOT_WORD) => {
                self.advance(1);
                Ok(Self::widen(
                    self.nested(|this| this.unary(live))?.unary(operator),
                ))
            }
            _ => self.operand(live).map(Self::widen),
        }
    }
}

/// How tightly an infix operator binds; 0 for any other token.
fn precedence(operator: Symbol) -> u8 {
    match operator {
        sym::OR => 1,
        sym::AND => 2,
        sym::PIPE => 3,
        sym::CARET => 4,
        sym::AMPERSAND => 5,
        sym::EQUAL | sym::NOT_EQUAL => 6,
        sym::LESS | sym::GREATER | sym::LESS_EQUAL | sym::GREATER_EQUAL => 7,
        sym::SHIFT_LEFT | sym::SHIFT_RIGHT => 8,
        sym::PLUS | sym::MINUS => 9,
        sym::STAR | sym::SLASH | sym::PERCENT => 10,
        _ => 0,
    }
}
