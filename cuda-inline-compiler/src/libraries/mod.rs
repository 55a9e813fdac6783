//! Paying less for the toolkit's large libraries, each of which takes a second or more to parse.
//!
//! There are two savings. A library that the text cannot tell from its absence is left out. And the
//! includes with which a text begins are read ahead of all else, so that a worker can keep them
//! parsed for the next text that begins alike.
//!
//! The rules here need only exclude a change that still compiles. Whatever else goes wrong is an
//! error, after which the text is compiled as it was written.

mod leading;
mod names;
#[cfg(test)]
mod tests;
mod unit;
mod unused;
mod whole_cub;
mod words;

use cuda_inline_model::MacroFlag;
use cuda_inline_model::flags::{DEFINE, UNDEFINE};

use crate::dialect::{Adapted, PRELUDE_NAME};
use crate::flags::Flags;
use crate::{Error, Header, Request, Toolkit, sha256};
use leading::Leading;
use names::Library;
use unit::Unit;
use words::Words;

/// The source that decides what NVRTC gets, for the cache key.
pub(crate) const SOURCES: &[(&str, &str)] = &[
    ("leading", include_str!("leading.rs")),
    ("mod", include_str!("mod.rs")),
    ("names", include_str!("names.rs")),
    ("unit", include_str!("unit.rs")),
    ("unused", include_str!("unused.rs")),
    ("whole_cub", include_str!("whole_cub.rs")),
    ("words", include_str!("words.rs")),
];

/// The header that holds the includes that are read ahead.
const START_NAME: &str = "/cuda-inline/start";

/// One way to give a text to NVRTC.
pub(crate) struct Arrangement {
    pub source: String,
    pub headers: Vec<Header>,
    /// A digest of the texts that are read ahead, if any are. The source then includes the
    /// dialect's prelude itself, after them.
    pub start: Option<[u8; 32]>,
    /// Whether it has every library.
    is_whole: bool,
}

impl Arrangement {
    /// The ways that may be faster than [`Arrangement::as_written`], the fastest first.
    pub fn shortcuts<'a>(
        request: &'a Request,
        adapted: &'a Adapted,
        flags: &'a Flags,
        toolkit: &'a Toolkit,
    ) -> impl Iterator<Item = Arrangement> + 'a {
        Unit::new(request, adapted, flags)
            .into_iter()
            .flat_map(move |unit| {
                let (mut leading, words) = (Leading::of(&unit), Words::of(&unit));
                let unused = unused::libraries(&unit, &words, &leading, toolkit);
                whole_cub::widen(&mut leading, &unit, &words, toolkit);
                let lean = Some(unused).filter(|it| !it.is_empty());
                lean.into_iter()
                    .chain([Vec::new()])
                    .filter_map(move |left_out| {
                        let mut way = Arrangement::as_written(adapted);
                        if !left_out.is_empty() {
                            way.leave_out(&unit, &left_out);
                        }
                        way.read_ahead(request, adapted, &leading.without(&left_out));
                        (!way.is_whole || way.start.is_some()).then_some(way)
                    })
            })
    }

    pub fn as_written(adapted: &Adapted) -> Arrangement {
        Arrangement {
            source: adapted.source.clone(),
            headers: adapted.headers.clone(),
            start: None,
            is_whole: true,
        }
    }

    fn leave_out(&mut self, unit: &Unit, unused: &[Library]) {
        let headers = self.headers.iter_mut().map(|it| &mut it.text);
        let texts = [&mut self.source].into_iter().chain(headers);
        for (text, file) in texts.zip(&unit.files) {
            *text = unused::without(unit, file, unused);
        }
        self.is_whole = false;
    }

    fn read_ahead(&mut self, request: &Request, adapted: &Adapted, leading: &Leading) {
        let Some(includes) = leading.includes_to_share() else {
            return;
        };
        let start = format!("{}{includes}", adapted.before_headers);
        // A header that the request names by a relative path may stand in for the toolkit's.
        let (own, ours) = self.headers.split_at(request.headers.len());
        let ours = ours
            .iter()
            .filter(|it| !it.name.starts_with("cuda-inline-std/"));
        let reachable = own
            .iter()
            .chain(ours)
            .filter(|it| !it.name.starts_with('/'));
        let texts = reachable
            .flat_map(|it| [&it.name, &it.text])
            .chain([&start]);
        self.start = Some(sha256(&Vec::from_iter(texts.map(String::as_bytes))));

        let prelude = self.headers.iter().find(|it| it.name == PRELUDE_NAME);
        let reclaimed = prelude.map_or(String::new(), |it| reclaim_macros(&it.text));
        // NVRTC precompiles what comes before the first declaration.
        self.source = format!(
            "#include \"{START_NAME}\"\nnamespace __cuda_inline {{}}\n\
             {reclaimed}#include \"{PRELUDE_NAME}\"\n#line 1\n{}",
            self.source.trim_start_matches('\u{feff}')
        );
        self.headers.push(Header::new(START_NAME, start));
    }

    /// Whether NVRTC must not get `option`, since that would set a variant's macro before the
    /// headers that all variants share. The dialect's prelude sets it after them.
    pub fn defers(&self, option: &str) -> bool {
        let flag = match option.split_once('=') {
            Some((DEFINE, text)) => MacroFlag::Define(text.to_owned()),
            Some((UNDEFINE, name)) => MacroFlag::Undefine(name.to_owned()),
            _ => return false,
        };
        self.start.is_some() && leading::is_inert_flag(&flag)
    }

    /// Whether the text would have failed in the same way as it was written. A typo would, and
    /// should not cost a second compile.
    pub fn is_blameless(&self, error: &Error, toolkit: &Toolkit) -> bool {
        let Error::Failed { diagnostics, .. } = error else {
            return self.is_whole;
        };
        let is_users = |file: &String| {
            let mut folders = toolkit.include_dirs().iter();
            let is_toolkits = folders.any(|it| file.starts_with(&*it.to_string_lossy()));
            let is_ours = self
                .headers
                .iter()
                .any(|it| it.name == *file && !file.starts_with('/'));
            !is_toolkits && !is_ours && file != PRELUDE_NAME && file != START_NAME
        };
        let first = diagnostics.iter().find(|it| it.is_error());
        self.is_whole
            && first.is_some_and(|it| {
                let is_typo =
                    it.message.ends_with("is undefined") || it.message.starts_with("expected a \"");
                is_typo && it.file.as_ref().is_some_and(is_users)
            })
    }
}

/// Undefines the C library's macros that `prelude` supplies. It leaves alone those that are defined
/// already, and libcu++ has values of its own for some.
fn reclaim_macros(prelude: &str) -> String {
    let supplied = prelude.lines().filter_map(|it| it.strip_prefix("#ifndef "));
    let shared = supplied.filter(|it| names::is_c_macro(it));
    String::from_iter(shared.map(|it| format!("#undef {it}\n")))
}
