//! Making NVRTC read a text as nvcc would.
//!
//! nvcc preprocesses with the host compiler, includes much of the C library unasked, and has GNU's
//! extensions. NVRTC does none of that. So a request gets a prelude with what its text asks for,
//! and the few constructs that the two read differently are rewritten, each on its own line. Both
//! depend on nothing but the request.

mod attribute_syntax;
mod attributes;
mod borrowed;
mod builtins;
mod choices;
mod edits;
mod gnu;
mod host_macros;
mod ignored;
mod literals;
mod macro_stack;
mod math;
mod packing;
mod prelude;
mod survey;
mod text;
mod toolkit_headers;

pub(crate) use choices::{Choices, LOWERS_ALIGNMENT};
pub(crate) use text::{Text, is_word};

use crate::flags::Flags;
use crate::{Header, Request, Toolkit};
use edits::{EditedLines, Edits};
use macro_stack::MacroStacks;
use survey::Survey;

/// The source that decides what NVRTC gets, for the cache key.
macro_rules! sources {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!($name, ".rs")))),*] };
}
pub(crate) const SOURCES: &[(&str, &str)] = sources! {
    "attribute_syntax" "attributes" "borrowed" "builtins" "choices" "edits" "gnu" "host_macros"
    "ignored" "literals" "macro_stack" "math" "mod" "packing" "prelude" "survey" "text" "toolkit_headers"
    "../bare_names" "../code" "../flags" "../shims/mod"
};

/// The header to include before the source.
pub(crate) const PRELUDE_NAME: &str = "/cuda-inline/dialect";

/// A request's text, ready for NVRTC.
pub(crate) struct Adapted {
    /// The main source.
    pub source: String,
    /// The request's headers and then ours.
    pub headers: Vec<Header>,
    /// The part of the prelude that our stand-ins for the standard headers rely on.
    pub before_headers: String,
    /// Whether any of the text may depend on what `int64_t` is.
    pub names_int64: bool,
    /// Whether a macro puts an attribute after its argument, which may be a struct.
    appends_attributes: bool,
    /// Whether to keep warnings out of the log.
    is_quiet: bool,
    lines: EditedLines,
}

impl Adapted {
    pub fn new(request: &Request, flags: &Flags, choices: &Choices, toolkit: &Toolkit) -> Adapted {
        let dialect = &choices.apply(&flags.dialect);
        let flag_text = host_macros::flags_as_text(dialect);
        let headers = request.headers.iter().map(|header| &header.text);
        let all = [&flag_text, &request.source].into_iter().chain(headers);
        let texts: Vec<_> = all.map(|text| Text::new(text)).collect();
        let survey = Survey::new(&texts, request, dialect, toolkit.version());
        let own_pow = texts.iter().filter_map(math::own_pow).max();
        let stacks = MacroStacks::new(&texts, &survey);

        let mut lines = EditedLines::default();
        let mut edited = texts.iter().enumerate().map(|(file, text)| {
            let mut edits = Edits::new(text);
            host_macros::respell(&survey, &mut edits);
            attributes::adapt(&survey, choices, &mut edits);
            builtins::set_aside_redefinitions(dialect.abi, &mut edits);
            math::adapt_calls(&survey, own_pow, &mut edits);
            literals::respell_letters(&mut edits);
            packing::settle(&mut edits);
            stacks.replace_directives(file, &mut edits);
            edits.apply(&mut lines)
        });
        let flag_text = edited.next().unwrap_or_default();
        let source = edited.next().unwrap_or_default();
        let header = |(header, text): (&Header, _)| Header::new(&header.name, text);
        let mut headers: Vec<_> = request.headers.iter().zip(edited).map(header).collect();
        let prelude = prelude::write(&survey, dialect, &flag_text) + choices.pragmas();
        headers.push(Header::new(PRELUDE_NAME, prelude));
        headers.extend(stacks.headers());
        headers.extend(borrowed::headers(&survey));
        headers.extend(crate::shims::headers(dialect.abi));
        headers.extend(toolkit_headers::corrected_headers(
            toolkit,
            dialect.standard(),
        ));

        Adapted {
            source,
            headers,
            before_headers: prelude::before_headers(dialect),
            names_int64: survey.names_int64(),
            appends_attributes: survey.appends_attributes,
            is_quiet: flags.is_quiet,
            lines,
        }
    }
}
