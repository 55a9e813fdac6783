//! What a diagnostic and its notes mean, so that no other crate need know NVRTC's wording.

use cuda_inline_model::block::ROOT_NAME;

use super::Diagnostic;

/// The folder of the texts that we write, which does not exist.
const OURS: &str = "/cuda-inline/";
/// What a block's request has before the user's text.
pub(crate) const PRELUDE: &str = "/cuda-inline/prelude";
/// The assertions about each kernel and variable stand in a file of this name and a number.
pub(crate) const ASSERTIONS: &str = "/cuda-inline/confirm/";
/// The file in which NVRTC puts the name expressions.
pub(super) const NAME_MAP: &str = "__nv_name_map";

/// How the tools word the use of a function without a body, a variable without a value, or a class
/// without members.
const NO_DEFINITION: [&str; 7] = [
    "Unresolved extern",
    "Undefined reference",
    "has no definition",
    "not defined",
    "undefined function",
    "incomplete",
    "constant value",
];

/// The kinds of mistake that callers tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause<'a> {
    /// Nothing declares this name. What stands before a `::` is not quoted, and so is `None`.
    UnknownName(Option<&'a str>),
    /// `std` lacks a name.
    NotInStd,
    /// Something is assigned to that cannot be.
    NotAssignable,
    /// A kernel was read as a variable, as `k(flaot* x)` is.
    KernelReadAsVariable,
    /// One of the request's names could not be lowered.
    NameExpression,
    /// Anything else.
    Other,
}

/// One of a diagnostic's notes.
#[derive(Clone, Copy, Debug)]
pub struct Note<'a> {
    /// What it is about.
    pub kind: NoteKind<'a>,
    /// What it says, less any place in a text of ours.
    pub text: &'a str,
    /// What it says, less any place.
    pub subject: &'a str,
    /// The file and the line that it ends with.
    pub place: Option<(&'a str, u32)>,
}

/// What a [`Note`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind<'a> {
    /// An overload that was tried, and is built in or ours.
    OwnCandidate,
    /// A signature that we wrote, with its template arguments if it has any.
    OwnSignature(Option<&'a str>),
    /// Anything else.
    Other,
}

impl Diagnostic {
    /// The kind of mistake.
    pub fn cause(&self) -> Cause<'_> {
        let says = |part| self.message.contains(part);
        if self.message.to_lowercase().contains("name expression") {
            Cause::NameExpression
        } else if says("is undefined") {
            Cause::UnknownName(self.message.split('"').nth(1))
        } else if says("must be a class or namespace name") {
            Cause::UnknownName(None)
        } else if says("namespace \"std\" has no member") {
            Cause::NotInStd
        } else if says("modifiable lvalue") || says("no operator \"=\"") {
            Cause::NotAssignable
        } else if says("\"__global__\" does not apply here") {
            Cause::KernelReadAsVariable
        } else {
            Cause::Other
        }
    }

    /// Whether it, or a note, tells of something that is declared and not defined.
    pub(crate) fn lacks_definition(&self) -> bool {
        NO_DEFINITION.iter().any(|it| self.mentions(it))
    }

    /// Whether it or a note has `name` in it.
    pub fn mentions(&self, name: &str) -> bool {
        self.message.contains(name) || self.notes.iter().any(|it| it.contains(name))
    }

    /// The names in quotes in its message, without any parameters.
    pub fn quoted_names(&self) -> impl Iterator<Item = &str> {
        let quoted = self.message.split(['\'', '"', '`']).skip(1).step_by(2);
        quoted.filter_map(|name| name.split('(').next())
    }

    /// Its file and line, unless they are in a text of ours.
    pub fn real_place(&self) -> Option<(&str, u32)> {
        self.file
            .as_deref()
            .filter(|it| !it.starts_with(OURS))
            .zip(self.line)
    }

    /// Its notes, taken apart.
    pub fn parsed_notes(&self) -> impl Iterator<Item = Note<'_>> {
        self.notes.iter().map(|note| Note::parse(note))
    }
}

impl<'a> Note<'a> {
    /// note = subject [" at line " number [" of " file]]
    fn parse(note: &'a str) -> Note<'a> {
        let (subject, place) = note.rsplit_once(" at line ").unwrap_or((note, ""));
        let (line, file) = place.split_once(" of ").unwrap_or((place, ROOT_NAME));
        let is_in_ours = note.contains(OURS) || note.contains(NAME_MAP);
        let kind = if note.contains("built-in operator") || note.starts_with(PRELUDE) {
            NoteKind::OwnCandidate
        } else if note.contains("__cuda_inline::__size_type") {
            let arguments = note
                .split_once("[with ")
                .and_then(|it| it.1.split_once(']'));
            NoteKind::OwnSignature(arguments.map(|it| it.0))
        } else {
            NoteKind::Other
        };
        Note {
            kind,
            text: if is_in_ours { subject } else { note },
            subject,
            place: line.trim().parse().ok().map(|line| (file.trim(), line)),
        }
    }
}
