//! The host compiler's macros, for the user's text alone.
//!
//! The toolkit's headers choose their compiler by `__GNUC__` and the like, so those cannot simply
//! be defined. The text is given other names of the same length, and the prelude defines these.

use std::ops::Range;

use cuda_inline_model::{Dialect, MacroFlag, headers};

use super::edits::Edits;
use super::survey::Survey;
use super::text::Text;

/// The name by which the text knows a host macro, or the definition that starts with it.
pub(super) fn respelled(name: &str) -> String {
    match name.starts_with('_') {
        true => name.replacen('_', "H", 1),
        // `NAN` becomes `NqN`, which is nobody's name.
        false => format!("{}q{}", &name[..1], &name[2..]),
    }
}

/// Some tokens on one line and respelled, to be written somewhere else.
pub(super) fn copy(text: &Text, tokens: Range<usize>, survey: &Survey) -> String {
    let line = text.flatten(tokens);
    let text = Text::new(&line);
    let mut copied = line.clone();
    for (at, word) in text.words().filter(|(_, word)| survey.is_host_macro(word)) {
        copied.replace_range(text.tokens[at].bytes.clone(), &respelled(word));
    }
    copied
}

/// The `-D` and `-U` flags as directives, so that they are surveyed and edited like the rest.
pub(super) fn flags_as_text(dialect: &Dialect) -> String {
    let directive = |flag: &MacroFlag| match flag.definition() {
        Some(definition) => format!("#undef {}\n#define {}\n", flag.name(), definition.text),
        None => format!("#undef {}\n", flag.name()),
    };
    dialect.macro_flags.iter().map(directive).collect()
}

pub(super) fn respell(survey: &Survey, edits: &mut Edits) {
    let text = edits.text;
    let mut kept = Vec::new();
    for conditional in conditionals(text) {
        let mut tests = conditional.tests.iter().cloned().flatten();
        if !tests.any(|at| survey.is_host_macro(text.at(at))) {
            continue;
        }
        if conditional.has_else && has_statement_expression(text, &conditional.tokens) {
            kept.extend(
                conditional
                    .tests
                    .into_iter()
                    .flatten()
                    .filter(|&at| is_gcc(text.at(at))),
            );
        }
        drop_host_includes(survey, &conditional.tokens, edits);
    }
    for (at, word) in text.words() {
        if survey.is_host_macro(word) && !kept.contains(&at) {
            edits.replace(at..at + 1, respelled(word));
        }
    }
}

fn is_gcc(name: &str) -> bool {
    name.starts_with("__GNU")
}

/// NVRTC cannot compile `({ … })`, so a text that has a way without it is left to take that one.
fn has_statement_expression(text: &Text, tokens: &Range<usize>) -> bool {
    tokens.clone().any(|at| {
        let holds_statements = || text.children(at).any(|child| text.at(child) == ";");
        text.at(at) == "{" && text.before(at, 1) == "(" && holds_statements()
    })
}

/// What is included for one platform or host compiler only is for the host.
fn drop_host_includes(survey: &Survey, tokens: &Range<usize>, edits: &mut Edits) {
    let text = edits.text;
    for hash in tokens.clone().filter(|&at| text.at(at) == "#") {
        if (text.after(hash, 1), text.after(hash, 2)) != ("include", "<") {
            continue;
        }
        let length = (3..)
            .take_while(|&it| !text.after(hash, it).is_empty())
            .count();
        let end = hash + 3 + length;
        let name = text.flatten(hash + 3..end - 1);
        let is_own = survey.request.headers.iter().any(|own| own.name == name);
        if !is_own && !headers::is_device_header(&name) {
            edits.replace(hash..end, "");
        }
    }
}

/// From an `#if` to its `#endif`.
struct Conditional {
    tokens: Range<usize>,
    /// The `#if` and each `#elif`.
    tests: Vec<Range<usize>>,
    has_else: bool,
}

fn conditionals(text: &Text) -> Vec<Conditional> {
    let mut open: Vec<Conditional> = Vec::new();
    let mut closed = Vec::new();
    for directive in text.directives() {
        match (text.directive_name(directive.start), open.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => open.push(Conditional {
                tokens: directive.clone(),
                tests: vec![directive],
                has_else: false,
            }),
            ("elif", Some(last)) => last.tests.push(directive),
            ("else", Some(last)) => last.has_else = true,
            ("endif", Some(last)) => {
                last.tokens.end = directive.end;
                closed.extend(open.pop());
            }
            _ => {}
        }
    }
    closed
}
