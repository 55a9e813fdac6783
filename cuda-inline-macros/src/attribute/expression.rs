//! The Rust expressions in a safe call's grid and conditions.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::{BinOp, Error, Expr, Result, UnOp};

use crate::names::replace_name;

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

/// Writes out the usual tests of an optional slice: `bias.is_none_or(|it| it.len() == n)` becomes
/// `(bias.is_none() || bias.len() == n)`.
pub fn without_closures(tokens: TokenStream) -> TokenStream {
    let mut done: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            done.push(token);
            continue;
        };
        let (mut inside, mut span) = (without_closures(group.stream()), group.span());
        if let [.., TokenTree::Ident(slice), TokenTree::Punct(dot), method] = &done[..]
            && dot.as_char() == '.'
            && let Some(test) = written_out(slice, &method.to_string(), inside.clone())
        {
            done.truncate(done.len() - 3);
            // Parentheses of ours draw no lint where they are not needed.
            (inside, span) = (test, span.resolved_at(Span::call_site()));
        }
        let mut rewritten = Group::new(group.delimiter(), inside);
        rewritten.set_span(span);
        done.push(rewritten.into());
    }
    done.into_iter().collect()
}

fn written_out(slice: &Ident, method: &str, arguments: TokenStream) -> Option<TokenStream> {
    let mut tokens = Vec::from_iter(arguments);
    tokens.pop_if(|last| last.to_string() == ",");
    let words = Vec::from_iter(tokens.iter().map(TokenTree::to_string));
    let (passes_if_absent, name, start) =
        match (method, &Vec::from_iter(words.iter().map(|it| &**it))[..]) {
            ("is_none_or", ["|", name, "|", ..]) => (true, *name, 3),
            ("is_some_and", ["|", name, "|", ..]) => (false, *name, 3),
            ("map_or", [absent @ ("true" | "false"), ",", "|", name, "|", ..]) => {
                (*absent == "true", *name, 5)
            }
            ("map_or", ["0", ",", "|", name, "|", own, ".", "len", "()"]) if own == name => {
                return Some(quote!(#slice.len()));
            }
            _ => return None,
        };
    let test = replace_name(tokens[start..].iter().cloned().collect(), name, slice);
    Some(match passes_if_absent {
        true => quote!(#slice.is_none() || #test),
        false => quote!(#slice.is_some() && (#test)),
    })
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
        if inputs.iter().all(|it| quoted(it) != quoted(expression)) {
            inputs.push(expression.clone());
        }
        return;
    }
    let asks_if_empty = matches!(expression, Expr::MethodCall(it) if ["is_empty", "is_some", "is_none"].iter().any(|name| it.method == name));
    for part in parts(expression).unwrap_or_default() {
        // A slice itself has no value to show.
        if !(asks_if_empty && is_input(part, known)) {
            rewrite(part, known, inputs);
        }
    }

    if let Some(checked) = checked(expression) {
        *expression = Expr::Verbatim(quote!(::cuda_inline::__private::#checked?));
    }
}

/// The call that does an operator's arithmetic with a check.
fn checked(expression: &Expr) -> Option<TokenStream> {
    if let Expr::Unary(unary) = expression
        && matches!(unary.op, UnOp::Neg(_))
        && !matches!(*unary.expr, Expr::Lit(_))
    {
        let operand = bare(&unary.expr);
        return Some(quote!(Checked::neg(#operand)));
    }
    let Expr::Binary(binary) = expression else {
        return None;
    };
    let method = match binary.op {
        BinOp::Add(_) => quote!(Checked::add),
        BinOp::Sub(_) => quote!(Checked::sub),
        BinOp::Mul(_) => quote!(Checked::mul),
        BinOp::Div(_) => quote!(Checked::div),
        BinOp::Rem(_) => quote!(Checked::rem),
        BinOp::Shl(_) => quote!(CheckedShift::shl),
        BinOp::Shr(_) => quote!(CheckedShift::shr),
        _ => return None,
    };
    let [left, right] = [&binary.left, &binary.right].map(|it| bare(it));
    Some(quote!(#method(#left, #right)))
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
