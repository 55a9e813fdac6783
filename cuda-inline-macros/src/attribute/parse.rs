//! The syntax of `#[kernel(…)] fn …`.

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{
    Attribute, Error, Expr, Generics, Ident, LitBool, LitStr, Result, Token, Type, Visibility,
};

use super::expression;
use crate::names::cpp_constant;
use crate::settings::{self, Named, Settings, list};

const OWN_ARGUMENTS: &str = "launch_bounds, cluster_dims, include, helpers, check_bounds, unsafe";

pub struct Function {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub name: Ident,
    pub generics: Generics,
    pub parameters: Vec<(Ident, Type)>,
    /// What stands in its `cuda! { … }`, and the path by which that is named.
    pub body: TokenStream,
    pub body_macro: syn::Path,
    pub body_end: Span,
}

#[derive(Default)]
pub struct Arguments {
    pub settings: Settings,
    /// C++ attributes such as `__launch_bounds__(256)`.
    pub qualifiers: Vec<String>,
    pub includes: Vec<LitStr>,
    pub helpers: Vec<TokenStream>,
    /// `None` follows `debug_assertions`.
    pub check_bounds: Option<bool>,
    pub contract: Option<Contract>,
}

/// What stands in `unsafe(…)`.
pub struct Contract {
    pub grid: Expr,
    pub conditions: Vec<Expr>,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> Result<Function> {
        let attributes = input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        if input.peek(Token![unsafe]) {
            return Err(input.error(
                "`launch` is unsafe already; for a safe call, write `#[kernel(unsafe(grid = …))]`",
            ));
        }
        input
            .parse::<Token![fn]>()
            .map_err(|error| Error::new(error.span(), "`#[kernel]` goes on a plain `fn`"))?;
        let name = input.parse()?;
        let mut generics: Generics = input.parse()?;
        let parameters = list(input, parameter)?;
        if input.parse::<Option<Token![->]>>()?.is_some() {
            let message = "a kernel returns nothing; write the result to a `&mut [T]` parameter";
            return Err(Error::new_spanned(input.parse::<Type>()?, message));
        }
        generics.where_clause = input.parse()?;

        let body = body(input)?;
        Ok(Function {
            attributes,
            visibility,
            name,
            generics,
            parameters,
            body_end: body.delimiter.span().close(),
            body: body.tokens,
            body_macro: body.path,
        })
    }
}

/// `{ cuda! { … } }`
fn body(input: ParseStream) -> Result<syn::Macro> {
    let content;
    let braces = syn::braced!(content in input);
    let message = "the body of a kernel is C++, written `cuda! { … }`";
    let wrong_body = || Error::new(braces.span.join(), message);
    let body: syn::Macro = content.parse().map_err(|_| wrong_body())?;
    content.parse::<Option<Token![;]>>()?;
    let is_cuda = (body.path.segments.last()).is_some_and(|last| last.ident == "cuda");
    (content.is_empty() && is_cuda)
        .then_some(body)
        .ok_or_else(wrong_body)
}

/// `name: Type`
fn parameter(input: ParseStream) -> Result<(Ident, Type)> {
    input.parse::<Option<Token![mut]>>()?;
    let name = input.parse().map_err(|error| {
        Error::new(error.span(), "a kernel's parameter is written `name: Type`")
    })?;
    input.parse::<Token![:]>()?;
    Ok((name, input.parse()?))
}

impl Arguments {
    pub fn parse(input: ParseStream, kernel: &str) -> Result<Arguments> {
        let mut arguments = Arguments::default();
        while !input.is_empty() {
            arguments.parse_one(input, kernel)?;
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(arguments)
    }

    fn parse_one(&mut self, input: ParseStream, kernel: &str) -> Result<()> {
        let name = input.call(Ident::parse_any)?;
        let refuse = |message: &str| Err(Error::new(name.span(), message));
        let group = || Ok::<_, Error>(input.parse::<proc_macro2::Group>()?.stream());
        match name.to_string().as_str() {
            "launch_bounds" | "cluster_dims" => self
                .qualifiers
                .push(format!("__{name}__({})", cpp_constant(group()?))),
            "include" => self.includes.extend(list(input, settings::string)?),
            "helpers" => self.helpers.push(group()?),
            "check_bounds" => self.check_bounds = Some(syn::parse2::<LitBool>(group()?)?.value),
            "shared_bytes" => self.settings.shared_bytes.push(Named {
                name: kernel.to_owned(),
                span: name.span(),
                value: syn::parse2(group()?)?,
            }),
            "unsafe" => {
                let written = expression::without_closures(group()?);
                self.contract =
                    Some((|it: ParseStream| contract(it, name.span())).parse2(written)?);
            }
            "vis" => return refuse("write the visibility on the function itself"),
            "map" => {
                return refuse(
                    "the signature names the Rust types already, so there is nothing to map",
                );
            }
            "export" => {
                return refuse(
                    "a `#[kernel]` exports nothing; keep the constant in Rust under `#[share]`, and `import` it",
                );
            }
            known if settings::NAMES.contains(&known) => self.settings.parse(&name, input)?,
            _ => {
                return refuse(&format!(
                    "unknown argument `{name}`; the arguments are {OWN_ARGUMENTS}, import, nvrtc, arch, embed, instance, variants, link and shared_bytes"
                ));
            }
        }
        let mut names = self.settings.instances.iter().flat_map(|it| &it.name);
        let message = "an instance of a `#[kernel]` needs no name: Rust generics express them all";
        names.try_for_each(|name| Err(Error::new(name.span(), message)))
    }
}

/// `grid = expression, requires(condition, …)`
fn contract(content: ParseStream, span: Span) -> Result<Contract> {
    let mut grid = None;
    let mut conditions = Vec::new();
    while !content.is_empty() {
        let name: Ident = content.parse()?;
        match name.to_string().as_str() {
            "grid" => {
                content.parse::<Token![=]>()?;
                grid = Some(expression::parse(content)?);
            }
            "requires" => conditions.extend(list(content, expression::parse)?),
            _ => {
                let message = "expected `grid = …` or `requires(…)`";
                return Err(Error::new(name.span(), message));
            }
        }
        if !content.is_empty() {
            content.parse::<Token![,]>()?;
        }
    }
    let message = "a safe call must state its grid, as in `unsafe(grid = Grid::covering(y.len()))`";
    let grid = grid.ok_or_else(|| Error::new(span, message))?;
    Ok(Contract { grid, conditions })
}
