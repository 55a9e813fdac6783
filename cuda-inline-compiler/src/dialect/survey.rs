//! What a request's texts, taken together, mention and declare.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use cuda_inline_model::macros::{self, Macro};
use cuda_inline_model::{Dialect, integers, listed};

use super::attribute_syntax;
use super::text::{Text, is_word};
use crate::{Request, Version};

/// The words after which a name is used rather than declared.
const BEFORE_OPERANDS: &str = "return case else do sizeof and or not xor bitand bitor compl throw";

pub(super) struct Survey<'t, 'a> {
    pub texts: &'t [Text<'a>],
    pub request: &'t Request,
    pub dialect: &'t Dialect,
    /// nvcc's macros that the text mentions or that a flag sets aside, by name.
    pub predefined: BTreeMap<String, Macro>,
    /// The macros that stand for attributes.
    pub attribute_macros: HashSet<&'a str>,
    /// Whether a macro puts an attribute after its argument.
    pub appends_attributes: bool,
    /// Those of nvcc's macros that the text makes both an enumerator and a macro, as glibc does.
    /// They cannot be defined before that, but code that comes before it may use them.
    pub enumerated: Vec<Macro>,
    nvrtc: Version,
    mentioned: HashSet<&'a str>,
    declared: HashSet<&'a str>,
    tested: HashSet<&'a str>,
}

impl<'t, 'a> Survey<'t, 'a> {
    pub fn new(
        texts: &'t [Text<'a>],
        request: &'t Request,
        dialect: &'t Dialect,
        nvrtc: Version,
    ) -> Self {
        let attribute_macros = attribute_syntax::macros(texts);
        let mut survey = Survey {
            texts,
            request,
            dialect,
            predefined: BTreeMap::new(),
            appends_attributes: texts
                .iter()
                .any(|it| attribute_syntax::are_appended(it, &attribute_macros)),
            attribute_macros,
            enumerated: Vec::new(),
            nvrtc,
            mentioned: HashSet::new(),
            declared: HashSet::new(),
            tested: HashSet::new(),
        };
        texts.iter().for_each(|text| survey.add(text));
        let (wanted, mut others): (Vec<_>, Vec<_>) = dialect
            .predefined()
            .into_iter()
            .partition(|it| survey.wants(it));
        others.retain(|it| {
            survey.mentions(it.name()) && texts.iter().any(|text| enumerates(text, it.name()))
        });
        survey.enumerated = others;
        let wanted = wanted.into_iter();
        survey.predefined = wanted.map(|it| (it.name().to_owned(), it)).collect();
        survey
    }

    fn add(&mut self, text: &Text<'a>) {
        for (at, word) in text.words() {
            self.mentioned.insert(word);
            match text.directive_name(at) {
                "" if is_declared(text, at) => self.declared.insert(word),
                "if" | "ifdef" | "ifndef" | "elif" => self.tested.insert(word),
                _ => false,
            };
        }
    }

    /// Code written for NVRTC may have a constant `M_PI` or an enumerator `EOF`.
    fn wants(&self, definition: &Macro) -> bool {
        let name = definition.name();
        self.tested.contains(name) || self.uses(name)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.mentioned.contains(name)
    }

    /// The words of the text that start with `prefix`, in order.
    pub fn words_with_prefix(&self, prefix: &str) -> BTreeSet<&'a str> {
        let words = self.mentioned.iter().copied();
        words.filter(|it| it.starts_with(prefix)).collect()
    }

    /// Whether the text mentions `name`, and has no declaration of its own for it.
    pub fn uses(&self, name: &str) -> bool {
        self.mentions(name) && !self.declared.contains(name)
    }

    /// Whether it is a macro that the text must see as under nvcc, and the toolkit's headers as
    /// under NVRTC.
    pub fn is_host_macro(&self, name: &str) -> bool {
        // The libcu++ of earlier releases defines these again, as `double`s that are not constant.
        let is_spoilt = self.nvrtc < Version::new(12, 9) && matches!(name, "INFINITY" | "NAN");
        (name.starts_with('_') || is_spoilt)
            && (self.predefined.contains_key(name) || macros::is_nvrtcs_own(name))
    }

    pub fn names_int64(&self) -> bool {
        let names = self.request.names.iter().map(String::as_str);
        self.mentioned.iter().copied().chain(names).any(|word| {
            let integer = integers::named(word, self.dialect.abi);
            integer.is_some_and(|it| it.bits == 64)
                || ["int64", "INT64", "INTMAX", "INTPTR"]
                    .iter()
                    .any(|it| word.contains(it))
        })
    }
}

/// Whether the text has `name =`, with `#define name` on the next line.
fn enumerates(text: &Text, name: &str) -> bool {
    text.directives().any(|it| {
        let around = [
            it.start.wrapping_sub(2),
            it.start.wrapping_sub(1),
            it.start + 1,
            it.start + 2,
        ];
        around.map(|at| text.at(at)) == [name, "=", "define", name]
    })
}

/// Whether the name at `at` follows a type, gets a value, or is an enumerator.
pub(super) fn is_declared(text: &Text, at: usize) -> bool {
    let before = text.before(at, 1);
    let is_enumerator = || {
        let open = text.parent(at).filter(|_| matches!(before, "{" | ","));
        open.and_then(|open| attribute_syntax::class_key(text, open))
            .is_some_and(|key| text.at(key) == "enum" || text.before(key, 1) == "enum")
    };
    follows_name(text, at) || text.after(at, 1) == "=" || is_enumerator()
}

/// Whether the token at `at` follows a word that is neither an operator nor the name in a `#define`.
pub(super) fn follows_name(text: &Text, at: usize) -> bool {
    let before = text.before(at, 1);
    is_word(before) && !listed(BEFORE_OPERANDS, before) && text.before(at, 2) != "define"
}
