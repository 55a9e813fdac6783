//! What a block takes from Rust and from other blocks, as the C++ that goes before its own text.

mod clash;
mod naming;

use std::ops::Range;
use std::path::PathBuf;

use cuda_inline_model::headers::is_device_header;
use cuda_inline_model::shared;
use naming::Names;
use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Path, Token};

use crate::parcel::{Answers, Part, Subject};
use crate::report::Report;
use crate::text::Text;

/// `path` or `path as name`, in an `import(…)`.
pub struct Import {
    pub path: Path,
    name: Option<Ident>,
}

/// An item that was asked for.
pub struct Item {
    pub path: Path,
    /// The name that it was asked for under.
    name: Ident,
    /// Whether an `import` lists it, rather than a signature.
    pub is_listed: bool,
    pub subject: Subject,
    /// How this block's C++ names it.
    pub spelling: String,
}

#[derive(Default)]
pub struct Imported {
    pub items: Vec<Item>,
    pub parts: Vec<Part>,
    names: Names,
    /// The C++, with the token at which to show an error in each piece.
    pieces: Vec<(String, Span)>,
    /// The `using`s that give other blocks' types new names.
    pub renames: String,
    /// The lines of each other block, with the folders from which it includes.
    pub borrowed_dirs: Vec<(Range<usize>, Vec<PathBuf>)>,
    /// The constants that are declared here.
    pub constants: Vec<String>,
    pub assertions: String,
}

impl Parse for Import {
    fn parse(input: ParseStream) -> syn::Result<Import> {
        let message = "expected a path such as `crate::model::Body`, with no braces, `*` or generic arguments";
        let refuse = |span| syn::Error::new(span, message);
        let path = Path::parse_mod_style(input).map_err(|it| refuse(it.span()))?;
        let name = input.parse::<Option<Token![as]>>()?.map(|_| input.parse());
        let name = name.transpose()?;
        match input.is_empty() || input.peek(Token![,]) {
            true => Ok(Import { path, name }),
            false => Err(refuse(input.span())),
        }
    }
}

impl Imported {
    /// `own` is the block's text. Its `flags` gain those of the other blocks.
    pub fn new(
        answers: &Answers,
        listed: &[Import],
        own: &str,
        flags: &mut Vec<LitStr>,
        report: &mut Report,
    ) -> Imported {
        let items = items(answers, listed);
        let mut parts: Vec<(Part, &Item)> = Vec::new();
        for item in &items {
            for part in answers.get(&item.path).iter().flat_map(|it| &it.parts) {
                if parts.iter().all(|it| it.0.id != part.id) {
                    parts.push((part.clone(), item));
                }
            }
        }
        let mut imported = Imported {
            names: Names::choose(&items, &parts, report),
            parts: parts.iter().map(|it| it.0.clone()).collect(),
            ..Imported::default()
        };
        clash::rename_kernels(&mut parts, own);
        clash::merge_flags(&parts, own, flags, report);
        imported.declare_ahead(own);
        for (part, item) in &parts {
            imported.declare(part, item.name.span());
        }
        clash::refuse_flags(&imported.constants, flags, report);
        imported.items = items.into_iter().map(|it| imported.name(it)).collect();
        imported
    }

    /// A text that begins with what is imported.
    pub fn text(&self) -> Text {
        let mut text = Text::default();
        for (piece, span) in &self.pieces {
            text.push_generated(piece, *span);
        }
        text
    }

    /// How many lines that takes.
    pub fn lines(&self) -> usize {
        self.pieces.iter().map(|it| it.0.split('\n').count()).sum()
    }

    /// The items that are types.
    pub fn types(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|it| it.subject.value.is_none())
    }

    pub fn has_blocks(&self) -> bool {
        self.parts.iter().any(|it| it.block.is_some())
    }

    /// Each shared item's identity, with each name that it has here.
    pub fn names(&self) -> &[(String, String)] {
        &self.names.0
    }

    /// The spelling of each shared type, with the one that it has here.
    pub fn spellings(&self) -> Vec<(String, String)> {
        let is_type = |it: &&Part| it.block.is_none() && it.assertions.is_none();
        let pair = |it: &Part| (it.spelling(), format!("::{}", self.names.first(it)));
        self.parts.iter().filter(is_type).map(pair).collect()
    }

    /// Whether this is the name of one of Rust's enums.
    pub fn is_rust_enum(&self, name: &str) -> bool {
        let mut enums = self.parts.iter().filter(|it| it.is_enum);
        enums.any(|it| self.names.first(it) == name)
    }

    fn declare_ahead(&mut self, own: &str) {
        let mut lines = Vec::new();
        // The compiler reuses a parsed header only if no declaration comes before it.
        if !self.parts.is_empty() && !self.has_blocks() {
            lines.extend(leading_includes(own).map(String::from));
        }
        for pointee in self.parts.iter().flat_map(|it| &it.pointees) {
            let known = self.parts.iter().find(|it| it.spelling() == *pointee);
            lines.extend(match known {
                Some(part) => Some(format!("struct {};", self.names.first(part))),
                None => shared::split(pointee)
                    .map(|(namespace, name)| format!("namespace {namespace} {{ struct {name}; }}")),
            });
        }
        let pieces = lines.into_iter().map(|it| (it, Span::call_site()));
        self.pieces.extend(pieces);
    }

    fn declare(&mut self, part: &Part, span: Span) {
        if let Some(block) = &part.block {
            let start = self.lines() + 1;
            self.pieces.push((format!("{} ", part.text), span));
            let dirs = block.root_dirs.iter().map(PathBuf::from).collect();
            return self.borrowed_dirs.push((start..self.lines() + 1, dirs));
        }
        let (spellings, first) = (self.spellings(), self.names.first(part));
        let fill = |text: &str, name| shared::respelled(text, &spellings).replace('@', name);
        for name in self.names.all(part) {
            let Some(assertions) = &part.assertions else {
                let alias = || format!("using {name} = {first};");
                let text = (name == first).then(|| fill(&part.text, &first));
                self.pieces.push((text.unwrap_or_else(alias), span));
                continue;
            };
            self.assertions += &shared::respelled(assertions, &spellings).replace('@', &name);
            let is_in_its_block = (part.exported_from.as_ref()).is_some_and(|(block, own)| {
                *own == name && self.parts.iter().any(|it| it.id == *block)
            });
            if !is_in_its_block {
                let text = shared::respelled(&part.text, &spellings).replace('@', &name);
                self.pieces.push((text, span));
                self.constants.push(name);
            }
        }
    }

    fn name(&mut self, item: Item) -> Item {
        let Subject { spelling, .. } = &item.subject;
        let name = item.name.unraw().to_string();
        if item.subject.is_generated && !item.subject.is_template && name != item.subject.name {
            let rename = format!("using {name} = {spelling};");
            self.renames += &format!("{rename}\n");
            self.pieces.push((rename, item.name.span()));
        }
        let spelling = shared::respelled(spelling, &self.spellings());
        Item { spelling, ..item }
    }
}

impl Item {
    pub fn span(&self) -> Span {
        self.name.span()
    }
}

fn items(answers: &Answers, listed: &[Import]) -> Vec<Item> {
    let named = listed.iter().map(|it| (&it.path, it.name.as_ref(), true));
    let others = answers.all.iter().map(|it| (&it.0, None, false));
    let item = |(path, name, is_listed): (&Path, Option<&Ident>, _)| {
        Some(Item {
            path: path.clone(),
            name: name.unwrap_or(&path.segments.last()?.ident).clone(),
            is_listed,
            subject: answers.get(path)?.subject.clone(),
            spelling: String::new(),
        })
    };
    let is_other = |it: &(&Path, _, _)| !listed.iter().any(|import| is_same(&import.path, it.0));
    named
        .chain(others.filter(is_other))
        .filter_map(item)
        .collect()
}

/// Whether two paths are written alike, but for their generic arguments.
pub fn is_same(one: &Path, other: &Path) -> bool {
    let [left, right] = [one, other].map(|it| it.segments.iter().map(|it| &it.ident));
    left.eq(right)
}

/// The lines with which a text begins that include the toolkit's headers.
fn leading_includes(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().map(str::trim).filter(|it| !it.is_empty());
    lines.take_while(|line| {
        let header = line.strip_prefix("#include").map(str::trim_start);
        let header = header.and_then(|it| it.strip_prefix('<')?.strip_suffix('>'));
        header.is_some_and(is_device_header)
    })
}
