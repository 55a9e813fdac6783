//! The Rust expressions in a safe call's grid and conditions.

use proc_macro2::Ident;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{BinOp, Error, Expr, Result, UnOp};

const FORMS: &str = "a grid or a condition is made of names, literals, operators and calls, so \
    that its arithmetic can be checked; for anything else, call a function of your own";

/// Takes only what [`rewrite`] can see into. That also keeps the language the same whether or not
/// another crate has turned on syn's `full`.
pub fn parse(input: ParseStream) -> Result<Expr> {
    fn check(expression: &mut Expr) -> Result<()> {
        let Some(parts) = parts(expression) else {
            return Err(Error::new_spanned(expression, FORMS));
        };
        parts.into_iter().try_for_each(check)
    }
    let refuse = |error: Error| Error::new(error.span(), FORMS);
    let mut expression = input.parse().map_err(refuse)?;
    check(&mut expression)?;
    Ok(expression)
}

/// The expressions directly inside it; `None` if it is of a form that is not allowed.
fn parts(expression: &mut Expr) -> Option<Vec<&mut Expr>> {
    Some(match expression {
        Expr::Lit(_) | Expr::Path(_) => Vec::new(),
        Expr::Binary(it) => vec![&mut it.left, &mut it.right],
        Expr::Call(it) => [&mut *it.func].into_iter().chain(&mut it.args).collect(),
        Expr::MethodCall(it) => [&mut *it.receiver]
            .into_iter()
            .chain(&mut it.args)
            .collect(),
        Expr::Tuple(it) => it.elems.iter_mut().collect(),
        Expr::Index(it) => vec![&mut it.expr, &mut it.index],
        Expr::Field(it) => vec![&mut it.base],
        Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Group(syn::ExprGroup { expr, .. })
        | Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. }) => vec![expr],
        _ => return None,
    })
}

/// Makes the arithmetic in `expression` checked, and collects the inputs that it reads: `n`,
/// `p.width` and `x.len()`, where the name is one of `known`.
pub fn rewrite(expression: &mut Expr, known: &[&Ident], inputs: &mut Vec<Expr>) {
    if is_input(expression, known) {
        if !inputs
            .iter()
            .any(|input| quoted(input) == quoted(expression))
        {
            inputs.push(expression.clone());
        }
        return;
    }
    let asks_if_empty = matches!(expression, Expr::MethodCall(it) if it.method == "is_empty");
    for part in parts(expression).unwrap_or_default() {
        // A slice itself has no value to show.
        if !(asks_if_empty && is_input(part, known)) {
            rewrite(part, known, inputs);
        }
    }

    if let Expr::Unary(syn::ExprUnary {
        op: UnOp::Neg(_),
        expr,
        ..
    }) = expression
        && !matches!(**expr, Expr::Lit(_))
    {
        let operand = bare(expr);
        *expression = Expr::Verbatim(quote!(::cuda_inline::__private::Checked::neg(#operand)?));
    }
    let Expr::Binary(syn::ExprBinary {
        left, op, right, ..
    }) = expression
    else {
        return;
    };
    let method = match op {
        BinOp::Add(_) => quote!(Checked::add),
        BinOp::Sub(_) => quote!(Checked::sub),
        BinOp::Mul(_) => quote!(Checked::mul),
        BinOp::Div(_) => quote!(Checked::div),
        BinOp::Rem(_) => quote!(Checked::rem),
        BinOp::Shl(_) => quote!(CheckedShift::shl),
        BinOp::Shr(_) => quote!(CheckedShift::shr),
        _ => return,
    };
    let (left, right) = (bare(left), bare(right));
    *expression = Expr::Verbatim(quote!(::cuda_inline::__private::#method(#left, #right)?));
}

/// Without the parentheses that an argument has no need of.
fn bare(operand: &Expr) -> &Expr {
    match operand {
        Expr::Paren(parenthesized) => &parenthesized.expr,
        _ => operand,
    }
}

fn is_input(expression: &Expr, known: &[&Ident]) -> bool {
    match expression {
        Expr::Path(it) => known.iter().any(|name| it.path.is_ident(*name)),
        Expr::Field(it) => is_input(&it.base, known),
        Expr::MethodCall(it) => it.method == "len" && is_input(&it.receiver, known),
        _ => false,
    }
}

/// An expression on one line, spaced as people write it.
pub fn quoted(expression: &Expr) -> String {
    let text = expression.to_token_stream().to_string();
    let mut text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for (loose, tight) in [
        (" .", "."),
        (". ", "."),
        (" ::", "::"),
        (":: ", "::"),
        (" ()", "()"),
        (" ,", ","),
        ("! ", "!"),
    ] {
        text = text.replace(loose, tight);
    }
    text
}
