//! The `#![…]` attributes at the top of a block, which `#[kernel(…)]` takes as arguments.

use cuda_inline_compiler::Arch;
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Ident, LitStr, Result, Token, Type, Visibility};

use crate::report::Report;

pub const NAMES: [&str; 8] = [
    "nvrtc",
    "arch",
    "embed",
    "instance",
    "map",
    "link",
    "shared_bytes",
    "vis",
];

#[derive(Default)]
pub struct Settings {
    pub flags: Vec<LitStr>,
    pub archs: Vec<(Arch, Span)>,
    pub embed: Vec<(Arch, Span)>,
    pub instances: Vec<Instance>,
    pub maps: Vec<Named<Type>>,
    pub links: Vec<LitStr>,
    pub shared_bytes: Vec<Named<LitStr>>,
    pub visibility: Option<Visibility>,
}

pub struct Instance {
    /// The function of its own, if it has one.
    pub name: Option<Ident>,
    pub text: LitStr,
}

/// `name = value`, where the name is a C++ one, perhaps qualified.
pub struct Named<T> {
    pub name: String,
    pub span: Span,
    pub value: T,
}

impl Settings {
    /// Splits a block into its settings and its C++.
    pub fn split(block: TokenStream, report: &mut Report) -> (Settings, TokenStream) {
        let tokens: Vec<_> = block.into_iter().collect();
        let (mut settings, mut rest) = (Settings::default(), &tokens[..]);
        while let [
            TokenTree::Punct(hash),
            TokenTree::Punct(bang),
            TokenTree::Group(brackets),
            after @ ..,
        ] = rest
            && (hash.as_char(), bang.as_char()) == ('#', '!')
        {
            let attribute = |input: ParseStream| {
                let name = input.call(Ident::parse_any)?;
                if name == "doc" {
                    return input.parse::<TokenStream>().map(drop);
                }
                settings.parse(&name, input)
            };
            if let Err(error) = attribute.parse2(brackets.stream()) {
                report.push(error);
            }
            rest = after;
        }
        (settings, rest.iter().cloned().collect())
    }

    /// The flag that `message` quotes, or else the whole block.
    pub fn flag_in(&self, message: &str) -> Span {
        let flag = self
            .flags
            .iter()
            .find(|flag| message.contains(&flag.value()));
        flag.map_or(Span::call_site(), LitStr::span)
    }

    /// Reads the parentheses after the name of a setting.
    pub fn parse(&mut self, name: &Ident, input: ParseStream) -> Result<()> {
        match name.to_string().as_str() {
            "nvrtc" => self.flags.extend(list(input, string)?),
            "arch" => self.archs.extend(list(input, arch)?),
            "embed" => self.embed.extend(list(input, arch)?),
            "instance" => self.instances.extend(list(input, instance)?),
            "map" => self.maps.extend(list(input, named)?),
            "link" => self.links.extend(list(input, string)?),
            "shared_bytes" => self.shared_bytes.extend(list(input, named)?),
            "vis" => {
                let content;
                syn::parenthesized!(content in input);
                self.visibility = Some(content.parse()?);
            }
            _ => {
                let message = format!(
                    "unknown setting `{name}`; the settings are {}",
                    NAMES.join(", ")
                );
                return Err(Error::new(name.span(), message));
            }
        }
        Ok(())
    }
}

/// `(item, item, …)`
pub fn list<T>(input: ParseStream, item: fn(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let content;
    syn::parenthesized!(content in input);
    Ok(
        Punctuated::<T, Token![,]>::parse_terminated_with(&content, item)?
            .into_iter()
            .collect(),
    )
}

pub fn string(input: ParseStream) -> Result<LitStr> {
    input.parse()
}

fn arch(input: ParseStream) -> Result<(Arch, Span)> {
    let name: Ident = input.parse()?;
    let arch = name
        .to_string()
        .parse()
        .map_err(|error| Error::new(name.span(), error))?;
    Ok((arch, name.span()))
}

/// `"text"` or `name = "text"`
fn instance(input: ParseStream) -> Result<Instance> {
    let name: Option<Ident> = input.parse()?;
    if name.is_some() {
        input.parse::<Token![=]>()?;
    }
    Ok(Instance {
        name,
        text: input.parse()?,
    })
}

fn named<T: syn::parse::Parse>(input: ParseStream) -> Result<Named<T>> {
    let span = input.span();
    let path =
        Punctuated::<Ident, Token![::]>::parse_separated_nonempty_with(input, Ident::parse_any)?;
    input.parse::<Token![=]>()?;
    let parts: Vec<_> = path.iter().map(|part| part.unraw().to_string()).collect();
    Ok(Named {
        name: parts.join("::"),
        span,
        value: input.parse()?,
    })
}
