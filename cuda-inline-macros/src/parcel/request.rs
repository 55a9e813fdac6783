//! Asking for parcels, and going on once they have come.
//!
//! A macro that needs some expands to a call of the first item's macro, which calls the next. The last
//! calls `resume!`, with the first macro's input and the parcels.

use cuda_inline_model::wire::Wire;
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{LitByteStr, Path, PathArguments, Result, Token};

use super::{Parcel, earlier_uses, first_identity};
use crate::environment;

/// The macro that is asking.
#[derive(Clone, Copy, PartialEq)]
pub enum Caller {
    Block,
    Kernel,
    Share,
}

const CALLERS: [(Caller, &str); 3] = [
    (Caller::Block, "block"),
    (Caller::Kernel, "kernel"),
    (Caller::Share, "share"),
];

impl Caller {
    /// Its span is that of the user's call.
    fn word(self) -> Ident {
        Ident::new(CALLERS[self as usize].1, Span::call_site())
    }
}

/// The parcels that have come so far, each with the path that was asked for.
#[derive(Default)]
pub struct Answers {
    pub all: Vec<(Path, Parcel)>,
    encoded: TokenStream,
}

impl Answers {
    /// Generic arguments do not count.
    pub fn get(&self, path: &Path) -> Option<&Parcel> {
        let found = self.all.iter().find(|it| key(&it.0) == key(path));
        found.map(|it| &it.1)
    }

    /// What asks for those of `paths` that have no answer, and then expands `input` again. `None` if
    /// there are none.
    pub fn request<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p Path>,
        caller: Caller,
        input: &TokenStream,
    ) -> Option<TokenStream> {
        let mut wanted: Vec<Path> = Vec::new();
        for path in paths.into_iter().filter(|it| self.get(it).is_none()) {
            wanted.extend((wanted.iter().all(|it| key(it) != key(path))).then(|| bare(path)));
        }
        let aliases = Vec::from_iter(wanted.iter().map(alias));
        let (first, later) = aliases.split_first()?;
        let caller = caller.word();
        let asked = self.all.iter().map(|it| &it.0).chain(&wanted);
        let earlier = &self.encoded;
        Some(quote! {
            #(use #wanted as #aliases;)*
            #first! {
                #([#later])* [::cuda_inline::__private::resume]
                #caller { #input } (#(#asked),*) #earlier
            }
        })
    }
}

/// Nothing can tell whether an item has a macro, and if not, all that rustc says is "cannot find macro"
/// and the name. So the macro is called under a name that states the rule.
fn alias(path: &Path) -> Ident {
    let last = &path.segments.last().expect("a path has a segment").ident;
    let name = format!(
        "{}_must_be_marked_with_share_or_come_from_a_cuda_block",
        last.unraw()
    );
    let mark = match earlier_uses(&name) {
        _ if environment::is_rust_analyzer() => format!("_{}", first_identity(&[&key(path)])),
        0 => String::new(),
        count => format!("_{}", count + 1),
    };
    format_ident!(
        "{name}{mark}",
        span = last.span().resolved_at(Span::call_site())
    )
}

fn bare(path: &Path) -> Path {
    let mut path = path.clone();
    for segment in &mut path.segments {
        segment.arguments = PathArguments::None;
    }
    path
}

fn key(path: &Path) -> String {
    bare(path).to_token_stream().to_string().replace(' ', "")
}

/// Reads what the last item's macro passes on, and has `expand` go on with it.
pub fn resume(
    input: TokenStream,
    expand: impl FnOnce(Caller, Answers, TokenStream) -> TokenStream,
) -> TokenStream {
    let read = |stream: ParseStream| {
        if stream.parse::<Option<Token![@]>>()?.is_none() {
            let caller = stream.fork().parse::<Ident>()?;
            return Ok(call_from(caller.span(), stream.parse()?));
        }
        let caller: Ident = stream.parse()?;
        let known = CALLERS.iter().find(|it| caller == it.1);
        let (caller, _) = known.ok_or_else(|| stream.error("unknown caller"))?;
        let own = stream.parse::<Group>()?.stream();
        Ok(expand(*caller, answers(stream)?, own))
    };
    read.parse2(input)
        .unwrap_or_else(syn::Error::into_compile_error)
}

/// Has `resume!`, which knows the target, go on with `input`.
pub fn call_again(caller: Caller, input: TokenStream) -> TokenStream {
    let caller = caller.word();
    call_from(Span::call_site(), quote!(#caller { #input } ()))
}

/// Calls `resume!` once more, from where the user's macro was called. That is where it finds its text
/// and shows its errors, whereas this call stands in some item's macro.
fn call_from(site: Span, state: TokenStream) -> TokenStream {
    let mut group = Group::new(Delimiter::Brace, quote!(@ #state));
    group.set_span(site);
    quote_spanned!(site=> ::cuda_inline::__private::resume! #group)
}

fn answers(input: ParseStream) -> Result<Answers> {
    let asked;
    syn::parenthesized!(asked in input);
    let asked = Punctuated::<Path, Token![,]>::parse_terminated(&asked)?;
    let encoded = input.fork().parse()?;
    let answer = |path| {
        let (parts, subject) = (decoded(input)?, decoded(input)?);
        Ok((path, Parcel { parts, subject }))
    };
    let all = asked.into_iter().map(answer).collect::<Result<_>>()?;
    Ok(Answers { all, encoded })
}

fn decoded<T: Wire>(input: ParseStream) -> Result<T> {
    let literal: LitByteStr = input.parse()?;
    let message =
        "this item was made by another version of cuda-inline; use one version in all crates";
    T::take(&mut &literal.value()[..]).ok_or_else(|| syn::Error::new(Span::call_site(), message))
}
