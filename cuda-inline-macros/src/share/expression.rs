//! The Rust expressions that a shared constant can be. syn reads these only with a feature that would
//! double its build time.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, ExprPath, Lit, Member, Path, Result, Token, Type, token};

/// The infix operators, loosest first. Of two that start alike, the longer is tried first.
const OPERATORS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub struct Expression {
    pub kind: Box<Kind>,
    /// The token to blame.
    pub span: Span,
}

pub enum Kind {
    Literal(Lit),
    Path(Path),
    Unary(char, Expression),
    Binary(Expression, &'static str, Expression),
    Cast(Expression, Type),
    Call(Path, Vec<Expression>),
    Method(Expression, Ident, Vec<Expression>),
    Field(Expression, Member),
    Index(Expression, Expression),
    Array(Vec<Expression>),
    Repeat(Expression, Expression),
    /// The fields, and what follows `..`.
    Struct(Path, Vec<(Member, Expression)>, Option<Expression>),
    If(Expression, Expression, Expression),
}

pub fn unknown(span: Span) -> Error {
    let message = "this cannot be worked out at build; a shared value is made of literals, operators, \
        casts, `if`, other shared constants, and the standard constants and `const` methods of numbers";
    Error::new(span, message)
}

impl Kind {
    fn at(self, span: Span) -> Expression {
        let kind = Box::new(self);
        Expression { kind, span }
    }
}

impl Expression {
    pub fn parse(tokens: TokenStream) -> Result<Expression> {
        whole.parse2(tokens).map_err(|it| unknown(it.span()))
    }

    /// Whether its type is for its surroundings to decide, as that of `1 + 2` is.
    pub fn is_untyped(&self) -> bool {
        match &*self.kind {
            Kind::Literal(Lit::Int(it)) => it.suffix().is_empty(),
            Kind::Literal(Lit::Float(it)) => it.suffix().is_empty(),
            Kind::Unary(_, operand) | Kind::Binary(operand, "<<" | ">>", _) => operand.is_untyped(),
            Kind::Binary(_, operator, _) if is_comparison(operator) => false,
            Kind::Binary(left, _, right) | Kind::If(_, left, right) => {
                left.is_untyped() && right.is_untyped()
            }
            _ => false,
        }
    }

    /// Whether it is a literal, perhaps under signs, and so takes the type that it is cast to.
    pub fn is_literal(&self) -> bool {
        match &*self.kind {
            Kind::Unary(_, operand) => operand.is_literal(),
            kind => matches!(kind, Kind::Literal(_)),
        }
    }
}

pub fn is_comparison(operator: &str) -> bool {
    OPERATORS[2].contains(&operator)
}

fn whole(input: ParseStream) -> Result<Expression> {
    binary(input, 0, true)
}

// binary = cast (operator cast)*
// A condition has no struct literals, since its block would look like one.
fn binary(input: ParseStream, loosest: usize, has_structs: bool) -> Result<Expression> {
    let mut left = unary(input, has_structs)?;
    while let Some(keyword) = input.parse::<Option<Token![as]>>()? {
        left = Kind::Cast(left, input.call(Type::without_plus)?).at(keyword.span);
    }
    while let Some((level, operator)) = next_operator(input).filter(|it| it.0 >= loosest) {
        let span = input.span();
        for _ in 0..operator.len() {
            input.parse::<TokenTree>()?;
        }
        left = Kind::Binary(left, operator, binary(input, level + 1, has_structs)?).at(span);
    }
    Ok(left)
}

fn next_operator(input: ParseStream) -> Option<(usize, &'static str)> {
    let (first, rest) = input.cursor().punct()?;
    let second = rest
        .punct()
        .filter(|_| first.spacing() == proc_macro2::Spacing::Joint);
    let text = String::from_iter(
        [first]
            .into_iter()
            .chain(second.map(|it| it.0))
            .map(|it| it.as_char()),
    );
    let all = (0..)
        .zip(OPERATORS)
        .flat_map(|(level, row)| row.iter().map(move |it| (level, *it)));
    all.filter(|it| text.starts_with(it.1))
        .max_by_key(|it| it.1.len())
}

// unary = ("-" | "!") unary | operand ("." name arguments? | "[" expression "]")*
fn unary(input: ParseStream, has_structs: bool) -> Result<Expression> {
    if !input.peek(token::Group) && (input.peek(Token![-]) || input.peek(Token![!])) {
        let sign: proc_macro2::Punct = input.parse()?;
        return Ok(Kind::Unary(sign.as_char(), unary(input, has_structs)?).at(sign.span()));
    }
    let mut operand = operand(input, has_structs)?;
    loop {
        let span = input.span();
        operand = if input.peek(token::Bracket) {
            Kind::Index(operand, inside(input, whole)?).at(span)
        } else if input.parse::<Option<Token![.]>>()?.is_some() {
            let span = input.span();
            // Rust's lexer takes the `0.1` of `pair.0.1` for a number.
            if let Some(both) = input.parse::<Option<syn::LitFloat>>()? {
                for position in both.base10_digits().split('.') {
                    operand = Kind::Field(operand, syn::parse_str(position)?).at(span);
                }
                continue;
            }
            match input.parse()? {
                Member::Named(name) if input.peek(token::Paren) => {
                    Kind::Method(operand, name, inside(input, list)?).at(span)
                }
                member => Kind::Field(operand, member).at(span),
            }
        } else {
            return Ok(operand);
        };
    }
}

// operand = literal | "(" expression ")" | block | array | if | path (arguments | fields)?
fn operand(input: ParseStream, has_structs: bool) -> Result<Expression> {
    let span = input.span();
    let delimiter = input.cursor().any_group().map(|it| it.1);
    let kind = match delimiter {
        Some(Delimiter::Bracket) => inside(input, array)?,
        Some(_) => return inside(input, whole),
        None if input.peek(Lit) => Kind::Literal(input.parse()?),
        None if input.parse::<Option<Token![if]>>()?.is_some() => {
            let (test, yes) = (binary(input, 0, false)?, inside(input, whole)?);
            input.parse::<Token![else]>()?;
            Kind::If(test, yes, operand(input, has_structs)?)
        }
        None => return named(input, has_structs),
    };
    Ok(kind.at(span))
}

fn named(input: ParseStream, has_structs: bool) -> Result<Expression> {
    let ExprPath {
        mut qself,
        mut path,
        ..
    } = input.parse()?;
    // A `macro_rules!` writes `<$ty>::MAX`.
    if let Some(own) = qself.take_if(|it| it.position == 0) {
        let ty = own.ty;
        path = syn::parse2(quote!(#ty #path))?;
    }
    let span = path
        .segments
        .last()
        .map_or(path.span(), |it| it.ident.span());
    let kind = if qself.is_some() || input.peek(Token![!]) && !input.peek(Token![!=]) {
        return Err(unknown(span));
    } else if input.peek(token::Paren) {
        Kind::Call(path, inside(input, list)?)
    } else if has_structs && input.peek(token::Brace) {
        let (fields, rest) = inside(input, fields)?;
        Kind::Struct(path, fields, rest)
    } else {
        Kind::Path(path)
    };
    Ok(kind.at(span))
}

fn inside<T>(input: ParseStream, read: fn(ParseStream) -> Result<T>) -> Result<T> {
    let group: Group = match input.parse()? {
        TokenTree::Group(group) => group,
        other => return Err(unknown(other.span())),
    };
    read.parse2(group.stream())
}

fn list(input: ParseStream) -> Result<Vec<Expression>> {
    let list = Punctuated::<_, Token![,]>::parse_terminated_with(input, whole)?;
    Ok(list.into_iter().collect())
}

// array = expression ";" expression | list
fn array(input: ParseStream) -> Result<Kind> {
    let first = whole(input)?;
    if input.parse::<Option<Token![;]>>()?.is_some() {
        return Ok(Kind::Repeat(first, whole(input)?));
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(Kind::Array(
        [first].into_iter().chain(list(input)?).collect(),
    ))
}

type Fields = (Vec<(Member, Expression)>, Option<Expression>);

// fields = (name ":" expression ","?)* (".." expression)?
fn fields(input: ParseStream) -> Result<Fields> {
    let mut fields = Vec::new();
    while !input.is_empty() {
        if input.parse::<Option<Token![..]>>()?.is_some() {
            return Ok((fields, Some(whole(input)?)));
        }
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        fields.push((name, whole(input)?));
        input.parse::<Option<Token![,]>>()?;
    }
    Ok((fields, None))
}
