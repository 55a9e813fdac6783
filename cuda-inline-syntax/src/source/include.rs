//! Finding what an `#include` names.

use std::path::{Path, PathBuf};

use cuda_inline_model::headers;

use super::{SourceFile, Sources, decode};
use crate::limits::{MAX_FILE_BYTES, MAX_TOTAL_BYTES};
use crate::symbol::sym;
use crate::token::{Kind, Offset, Token};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Header {
    /// One of the user's files.
    Local(usize),
    /// A shim or a toolkit header, by name.
    Device(String),
    /// A header that is left out, as written.
    Host(String),
    /// What to report if the directive is ever obeyed.
    Unusable(String),
}

impl Header {
    pub fn local(&self) -> Option<usize> {
        match self {
            Header::Local(file) => Some(*file),
            _ => None,
        }
    }
}

/// The name at the start of `text`, with its quotes or angle brackets.
pub fn header_name(text: &str) -> Option<&str> {
    let closer = match text.as_bytes().first()? {
        b'"' => '"',
        b'<' => '>',
        _ => return None,
    };
    Some(&text[..text[1..].find(closer)? + 2])
}

/// Whether an `-I` folder is the toolkit's, whose headers must match NVRTC and are not embedded.
pub fn is_toolkit_folder(folder: &Path) -> bool {
    ["cuda_device_runtime_api.h", "nv/target"]
        .iter()
        .any(|landmark| folder.join(landmark).is_file())
}

/// The header that a `__has_include` at the start of `tokens` asks for, and where its `)` is.
fn has_include_call(file: &SourceFile, tokens: &[Token]) -> Option<(String, usize)> {
    let [name, open, first, ..] = tokens else {
        return None;
    };
    if (name.symbol, open.symbol) != (sym::HAS_INCLUDE, sym::OPEN_PAREN) {
        return None;
    }
    let close = (tokens.iter().take(64)).position(|it| it.symbol == sym::CLOSE_PAREN)?;
    let name = header_name(file.text_at(first.start..tokens[close].end))?;
    Some((name.into(), close))
}

fn not_found(written: &str, folders: &[PathBuf]) -> String {
    let places = Vec::from_iter(folders.iter().map(|it| format!("`{}`", it.display()))).join(", ");
    let places = if places.is_empty() {
        "no folder"
    } else {
        &places
    };
    format!(
        "cannot find {written}; looked in {places}; correct the path, or add its folder with `-I`"
    )
}

impl Sources {
    /// Resolves the includes of every file added so far and of the files that they name, in every
    /// branch: a run-time define may take one that no reading does.
    pub fn load_includes(&mut self) {
        while self.scanned < self.files.len() {
            let file = self.scanned;
            self.scanned += 1;
            for index in 0..self.files[file].directives.len() {
                let source = &self.files[file];
                let directive = &source.directives[index];
                match (directive.name, directive.operands(&source.tokens)) {
                    (sym::INCLUDE, [first, ..]) => {
                        let name = header_name(source.text_at(first.start..directive.extent.end));
                        let at = first.start;
                        let header = name.map(String::from).map(|name| self.find(at, &name));
                        self.files[file].directives[index].header = header;
                    }
                    (sym::IF | sym::ELIF | sym::DEFINE, _) => self.answer_has_include(file, index),
                    _ => {}
                }
            }
        }
    }

    /// Replaces each `__has_include(…)` by its answer, since NVRTC would look in the wrong places.
    fn answer_has_include(&mut self, file: usize, directive: usize) {
        let span = self.files[file].directives[directive].tokens;
        for at in span.start..span.end {
            let source = &self.files[file];
            let rest = &source.tokens[at..span.end];
            let Some((name, close)) = has_include_call(source, rest) else {
                continue;
            };
            let extent = rest[0].start..rest[close].end;
            let exists = self.exists(extent.start, &name);
            // What these folders hold depends on the release, so the compiler has the last word.
            let is_guess = matches!(self.find(extent.start, &name), Header::Device(it) if name == format!("<{it}>") && it.contains('/'));
            // The call becomes `+ + … + 1`, which keeps every token's index.
            let source = &mut self.files[file];
            let tokens = &mut std::rc::Rc::make_mut(&mut source.tokens)[at..=at + close];
            for token in tokens.iter_mut() {
                (token.kind, token.symbol) = (Kind::Punctuation, sym::PLUS);
            }
            tokens[close].kind = Kind::Number;
            tokens[close].symbol = Token::truth(exists).symbol;
            match is_guess {
                true => source.directives[directive].is_guessed = true,
                false => source.answers.push((extent, exists)),
            }
        }
    }

    /// Whether nvcc would find the header, even if we leave it out.
    fn exists(&mut self, at: Offset, written: &str) -> bool {
        match self.find(at, written) {
            Header::Local(_) | Header::Device(_) => true,
            Header::Host(_) => headers::nvcc_finds(&written[1..written.len() - 1], self.abi.system),
            Header::Unusable(_) => false,
        }
    }

    /// Looks up a name, with its quotes or angle brackets, that is included from the place `at`.
    pub fn find(&mut self, at: Offset, written: &str) -> Header {
        let name = written[1..written.len() - 1].replace('\\', "/");
        let is_quoted = written.starts_with('"');
        let mut folders: Vec<PathBuf> = match &self.files[self.file_at(at)].path {
            _ if !is_quoted => Vec::new(),
            Some(path) => path.parent().map(Path::to_path_buf).into_iter().collect(),
            None => self.root_dirs_at(at).to_vec(),
        };
        folders.extend_from_slice(&self.include_dirs);
        let absolute = Some(PathBuf::from(&name)).filter(|path| path.is_absolute());
        let candidates = folders.iter().map(|folder| folder.join(&name));
        let mut tried = candidates.chain(absolute).inspect(|path| {
            self.tried_paths.insert(path.clone());
        });
        if let Some(path) = tried.find(|path| path.is_file()) {
            return self.load(path).map_or_else(
                |why| Header::Unusable(format!("cannot include {written}: {why}")),
                Header::Local,
            );
        }
        // CUDA 13 keeps libcu++ and CUB in this folder, and has that on the path too.
        let name = name
            .strip_prefix("cccl/")
            .map_or(name.clone(), String::from);
        if headers::is_device_header(&name) {
            return Header::Device(name);
        }
        if !is_quoted || headers::is_host_header(&name) {
            return Header::Host(written.into());
        }
        Header::Unusable(not_found(written, &folders))
    }

    fn root_dirs_at(&self, at: Offset) -> &[PathBuf] {
        let line = self.position(at).line as usize;
        let borrowed = self.borrowed_dirs.iter().find(|it| it.0.contains(&line));
        borrowed.map_or(&self.root_dirs, |it| &it.1)
    }

    fn load(&mut self, path: PathBuf) -> Result<usize, String> {
        let describe = |error: std::io::Error| error.to_string().to_lowercase();
        let identity = path.canonicalize().map_err(describe)?;
        if let Some(&known) = self.by_identity.get(&identity) {
            return Ok(known);
        }
        let size = path.metadata().map_err(describe)?.len();
        if size > MAX_FILE_BYTES as u64 {
            let most = MAX_FILE_BYTES >> 20;
            return Err(format!("it is over the limit of {most} MiB; split it"));
        }
        if self.next_base() as u64 + size > MAX_TOTAL_BYTES as u64 {
            let most = MAX_TOTAL_BYTES >> 20;
            return Err(format!(
                "the block's files are over the limit of {most} MiB; split the block"
            ));
        }
        let text = decode::decode(&std::fs::read(&path).map_err(describe)?);
        self.by_identity.insert(identity, self.files.len());
        self.add(Some(path), &text);
        Ok(self.files.len() - 1)
    }
}
