//! The `#![…]` attributes at the top of a block, which `#[kernel(…)]` takes as arguments.

use cuda_inline_compiler::Arch;
use cuda_inline_model::is_word_char;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Ident, Lit, LitStr, Result, Token, Type, Visibility};

use crate::alternatives::{self, Variant};
use crate::imports::{Import, Imported};
use crate::names::ident;
use crate::report::Report;

pub const NAMES: [&str; 11] = [
    "nvrtc",
    "arch",
    "embed",
    "instance",
    "variants",
    "import",
    "export",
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
    pub instances: Vec<InstanceSetting>,
    /// Whether there is an empty `instance()`.
    pub leaves_templates_unchecked: bool,
    pub variants: Vec<Variant>,
    pub imports: Vec<Import>,
    /// What those, and the types of a `#[kernel]`'s signature, turned out to be.
    pub imported: Imported,
    pub exports: Vec<ExportSetting>,
    pub maps: Vec<Named<Type>>,
    pub links: Vec<LitStr>,
    pub shared_bytes: Vec<Named<LitStr>>,
    pub visibility: Option<Visibility>,
}

pub struct InstanceSetting {
    /// The function of its own, if it has one.
    pub name: Option<Ident>,
    pub text: LitStr,
}

pub struct ExportSetting {
    /// Its C++ name, perhaps qualified.
    pub cpp: String,
    pub span: Span,
    /// Its Rust name: the last of those, unless it `is_renamed`.
    pub name: Ident,
    pub is_renamed: bool,
}

/// `name = value`, where the name is a C++ one, perhaps qualified or with template arguments.
pub struct Named<T> {
    pub name: String,
    pub span: Span,
    pub value: T,
}

impl Settings {
    /// Splits a block into its settings and its C++.
    pub fn split(block: TokenStream, report: &mut Report) -> (Settings, TokenStream) {
        let tokens: Vec<_> = block.into_iter().collect();
        let mut settings = Settings::default();
        let mut rest = &tokens[..];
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
        if let Some(error) = misplaced(rest) {
            report.push(error);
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
            "nvrtc" => self.flags.extend(list(input, flag)?),
            "arch" => self.archs.extend(list(input, arch)?),
            "embed" => self.embed.extend(list(input, arch)?),
            "instance" => {
                let listed = list(input, instances)?;
                self.leaves_templates_unchecked |= listed.is_empty();
                self.instances.extend(listed.into_iter().flatten());
            }
            "variants" => self.variants.extend(alternatives::variants(
                name.span(),
                list(input, alternatives::axis)?,
            )?),
            "import" => self.imports.extend(list(input, Import::parse)?),
            "export" => self.exports.extend(list(input, export)?),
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
    let items = Punctuated::<T, Token![,]>::parse_terminated_with(&content, item)?;
    Ok(items.into_iter().collect())
}

pub fn string(input: ParseStream) -> Result<LitStr> {
    input.parse()
}

/// A string, or a `concat!` of literals and `stringify!`s, with which a `macro_rules!` can make one.
fn concatenation(input: ParseStream) -> Result<LitStr> {
    fn piece(input: ParseStream) -> Result<String> {
        if !input.peek2(Token![!]) {
            return Ok(match input.parse()? {
                Lit::Str(text) => text.value(),
                Lit::Int(number) => number.base10_digits().to_owned(),
                Lit::Bool(truth) => truth.value.to_string(),
                other => return Err(Error::new(other.span(), "expected a string or an integer")),
            });
        }
        let (name, _): (Ident, Token![!]) = (input.parse()?, input.parse()?);
        match &*name.to_string() {
            "concat" => Ok(list(input, piece)?.concat()),
            "stringify" => Ok(input.parse::<Group>()?.stream().to_string()),
            _ => Err(Error::new(
                name.span(),
                "expected `concat!` or `stringify!`",
            )),
        }
    }
    let span = input.span();
    match input.peek2(Token![!]) {
        true => Ok(LitStr::new(&piece(input)?, span)),
        false => string(input),
    }
}

fn flag(input: ParseStream) -> Result<LitStr> {
    let flag = string(input)?;
    let text = flag.value();
    // What follows `-Xptxas` and the like is their value.
    let has_second = [" -D", " -I", " -U", " --"]
        .iter()
        .any(|it| text.contains(it));
    if has_second && !text.starts_with("-X") && !text.contains("-options") {
        let message = "each flag is a string of its own, as in `nvrtc(\"-DA=1\", \"-DB=2\")`";
        return Err(Error::new(flag.span(), message));
    }
    Ok(flag)
}

fn arch(input: ParseStream) -> Result<(Arch, Span)> {
    let message = "expected a name such as `sm_80`, without quotes";
    let name: Ident = input.parse().map_err(|it| Error::new(it.span(), message))?;
    let arch = name.to_string().parse();
    let arch = arch.map_err(|error| Error::new(name.span(), error))?;
    Ok((arch, name.span()))
}

/// `"text"` or `name = "text"`
fn instances(input: ParseStream) -> Result<Vec<InstanceSetting>> {
    let is_named = input.peek2(Token![=]);
    let name = is_named.then(|| input.parse()).transpose()?;
    if is_named {
        input.parse::<Token![=]>()?;
    }
    let message = "an instance is C++ in a string, such as `\"sum<float>\"`";
    let text = concatenation(input).map_err(|error| Error::new(error.span(), message))?;
    let texts = alternatives::instances(&text)?;
    if is_named && texts.len() > 1 {
        return Err(Error::new(
            text.span(),
            "a name is for one instance; take off the name or the braces",
        ));
    }
    let setting = |text| InstanceSetting {
        name: name.clone(),
        text,
    };
    Ok(texts.into_iter().map(setting).collect())
}

/// `name = value`
fn named<T: Parse>(input: ParseStream) -> Result<Named<T>> {
    let span = input.span();
    let mut name = String::new();
    while !input.is_empty() && !input.peek(Token![=]) {
        take_cpp_token(input, &mut name)?;
    }
    input.parse::<Token![=]>()?;
    Ok(Named {
        name,
        span,
        value: input.parse()?,
    })
}

fn take_cpp_token(input: ParseStream, text: &mut String) -> Result<()> {
    let token = input.parse::<TokenTree>()?.to_string();
    if text.ends_with(is_word_char) && token.starts_with(is_word_char) {
        text.push(' ');
    }
    *text += token.trim_start_matches("r#");
    Ok(())
}

/// `ns::name` or `Tile<16, 4>::name as NAME`
fn export(input: ParseStream) -> Result<ExportSetting> {
    let (span, mut cpp) = (input.span(), String::new());
    let is_open = |cpp: &str| cpp.matches('<').count() > cpp.matches('>').count();
    while !input.is_empty() && (is_open(&cpp) || !(input.peek(Token![,]) || input.peek(Token![as])))
    {
        take_cpp_token(input, &mut cpp)?;
    }
    let renamed = input.parse::<Option<Token![as]>>()?.map(|_| input.parse());
    let renamed: Option<Ident> = renamed.transpose()?;
    let last = cpp.rsplit("::").next().unwrap_or_default();
    let is_name =
        last.chars().all(is_word_char) && last.starts_with(|it: char| !it.is_ascii_digit());
    if cpp.is_empty() || cpp.contains('"') || (!is_name && renamed.is_none()) {
        let message = "expected the name of a C++ constant, without quotes, as in `THREADS` or `Tile<16>::ROWS as ROWS`";
        return Err(Error::new(span, message));
    }
    let mut own = ident(last);
    own.set_span(Span::call_site().located_at(span));
    Ok(ExportSetting {
        is_renamed: renamed.is_some(),
        name: renamed.unwrap_or(own),
        cpp,
        span,
    })
}

/// What is neither C++ nor a setting, but that people write in a block.
fn misplaced(body: &[TokenTree]) -> Option<Error> {
    let is = |token: &TokenTree, text: &str| match token {
        TokenTree::Group(_) => false,
        other => other.to_string() == text,
    };
    let is_setting = |token: &TokenTree| match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => {
            let first = group.stream().into_iter().next();
            first.is_some_and(|first| NAMES.iter().any(|name| is(&first, name)))
        }
        _ => false,
    };
    if let Some(setting) = body
        .windows(2)
        .find(|pair| (is(&pair[0], "#") || is(&pair[0], "!")) && is_setting(&pair[1]))
    {
        let message = "a setting is written `#![…]`, at the top of the block, before any C++ or `///` comment";
        return Some(Error::new(setting[1].span(), message));
    }
    let is_path = |token: &TokenTree| {
        let text = syn::parse2::<LitStr>(token.clone().into()).map(|it| it.value());
        text.is_ok_and(|text| {
            [".cu", ".cuh", ".h"].iter().any(|end| text.ends_with(end))
                && !text.contains(['#', '\n'])
        })
    };
    let token = match body {
        [first, bang, _] if is(first, "include_str") && is(bang, "!") => first,
        [only] if is_path(only) => only,
        _ => return None,
    };
    let message = "a file is read with `cuda! { #include \"path\" }`";
    Some(Error::new(token.span(), message))
}
