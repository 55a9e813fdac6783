//! The preprocessor: the tokens that one target's compiler would see.
//!
//! Its output is only ever read, never compiled. Every token that a macro call gives is stamped
//! with the place of the outermost call, so that declarations map back to the user's own text.

mod condition;
mod definition;
mod directive;
mod doubt;
mod expand;
mod has_include;
mod predefined;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use cuda_inline_model::Dialect;

pub use condition::Fork;
use definition::Macro;
use doubt::UnknownMacro;
use expand::{Frame, MacroState, next_macro};
use predefined::{Definers, Saved};

use crate::Input;
use crate::lex::lex;
use crate::limits::MAX_EXPANDED_TOKENS;
use crate::source::{Header, SourceFile, Sources};
use crate::symbol::{BySymbol, Symbol, is_specifier, sym};
use crate::target::{Target, Targets};
use crate::token::{Offset, Token};

/// What all the readings of a block have found out about its directives.
#[derive(Debug, Default)]
pub struct Findings {
    pub tunable: BTreeSet<Symbol>,
    /// Each tunable macro whose default is one word or number, with that default.
    pub tunable_words: BTreeSet<(Symbol, Symbol)>,
    /// What was pasted from such a default and a fixed part: the result, that part, and whether it
    /// came first.
    pub tunable_pastes: BTreeSet<(Symbol, Symbol, bool)>,
    pub fixed: BTreeMap<Symbol, Offset>,
    pub skipped_includes: Vec<String>,
    /// The headers whose macros conditions use.
    pub implied_headers: BTreeSet<&'static str>,
    /// The conditions that a header which is left out may decide.
    pub doubts: BTreeSet<UnknownMacro>,
    /// The macros that some branch defines as `__device__`, perhaps with other specifiers.
    pub device_marks: BySymbol<bool>,
    /// Where a macro call starts that the compiler must get expanded: it holds `__COUNTER__`, which
    /// NVRTC lacks, or hides a call that is rewritten.
    pub opaque_calls: BTreeSet<Offset>,
    /// How many have begun.
    readings: usize,
    /// The targets on which each condition holds.
    conditions: HashMap<Vec<Symbol>, Targets>,
    definers: BySymbol<Definers>,
    /// The macros that some branch defines or undefines.
    is_ever_set: BySymbol<bool>,
}

impl Findings {
    pub fn new(sources: &Sources) -> Findings {
        let mut findings = Findings::default();
        for tokens in sources.definitions() {
            if let [name, body @ ..] = tokens
                && body.iter().all(|token| is_specifier(token.symbol))
            {
                *findings.device_marks.entry(name.symbol) |=
                    body.iter().any(|token| token.symbol == sym::DEVICE);
            }
        }
        findings.note_settings(&sources.files);
        findings
    }

    fn note_settings(&mut self, files: &[SourceFile]) {
        for file in files {
            let setting = file
                .directives
                .iter()
                .filter(|it| matches!(it.name, sym::DEFINE | sym::UNDEF));
            for name in setting.filter_map(|it| it.operands(&file.tokens).first()) {
                *self.is_ever_set.entry(name.symbol) = true;
            }
        }
    }
}

/// The result of preprocessing for one target.
#[derive(Debug)]
pub struct Expansion {
    pub tokens: Vec<Token>,
    pub forks: Vec<Fork>,
    /// Each `#pragma pack`, after how many tokens.
    pub pack_pragmas: Vec<(usize, String)>,
    /// What each `#include` with a macro for its operand named.
    pub computed_includes: Vec<ComputedInclude>,
    /// The first `#error`.
    pub refusal: Option<Refusal>,
    /// The input's `instances`, `types`, `exports` and then `mentions`, as if they followed the text.
    pub trailers: Vec<Vec<Token>>,
    /// Whether a limit cut it short.
    pub has_stopped: bool,
    /// The work that it took, in tokens.
    pub cost: usize,
}

/// Where an `#include` starts, and the header that its macro names.
pub type ComputedInclude = (Offset, Header);

#[derive(Debug)]
pub struct Refusal {
    pub at: Offset,
    pub message: String,
    /// How many forks came before it.
    pub forks: usize,
}

/// A file being read.
struct Cursor {
    file: usize,
    tokens: Rc<[Token]>,
    at: usize,
    /// The next directive.
    directive: usize,
    /// The directive that began each open conditional, and whether a branch of it has been taken.
    conditionals: Vec<(usize, bool)>,
}

struct Preprocessor<'a> {
    sources: &'a mut Sources,
    findings: &'a mut Findings,
    dialect: &'a Dialect,
    target: Target,
    /// The targets that the block is for.
    served: Targets,
    imported_constants: Vec<Symbol>,
    macros: BySymbol<Option<Rc<Macro>>>,
    states: BySymbol<MacroState>,

    is_tunable_default: BySymbol<bool>,
    cursors: Vec<Cursor>,
    frames: Vec<Frame>,
    floors: Vec<usize>,
    included_once: BTreeSet<usize>,
    device_headers: BTreeSet<String>,
    /// The headers left out so far, without their quotes or brackets.
    host_headers: Vec<String>,
    /// The standard headers' macros, which only conditions expand.
    library_macros: Vec<(Symbol, Rc<Macro>)>,
    /// What `#pragma push_macro` has saved.
    pushed: HashMap<Symbol, Vec<Saved>>,
    /// Where the directive or outermost macro call in hand starts.
    site: Offset,
    /// How many tokens have come out.
    emitted: usize,
    counter: u32,
    cost: usize,
    has_stopped: bool,
    forks: Vec<Fork>,
    pack_pragmas: Vec<(usize, String)>,
    computed_includes: Vec<ComputedInclude>,
    refusal: Option<Refusal>,
}

pub fn preprocess(
    input: &Input,
    target: Target,
    sources: &mut Sources,
    findings: &mut Findings,
) -> Expansion {
    findings.readings += 1;
    let imported = input.imported_constants.iter();
    let mut preprocessor = Preprocessor {
        served: Targets::serving(&input.archs),
        imported_constants: imported.filter_map(|it| sources.symbols.find(it)).collect(),
        sources,
        findings,
        dialect: &input.dialect,
        target,
        macros: BySymbol::default(),
        states: BySymbol::default(),

        is_tunable_default: BySymbol::default(),
        cursors: Vec::new(),
        frames: Vec::new(),
        floors: Vec::new(),
        included_once: BTreeSet::new(),
        device_headers: BTreeSet::new(),
        host_headers: Vec::new(),
        library_macros: Vec::new(),
        pushed: HashMap::new(),
        site: 0,
        emitted: 0,
        counter: 0,
        cost: 0,
        has_stopped: false,
        forks: Vec::new(),
        pack_pragmas: Vec::new(),
        computed_includes: Vec::new(),
        refusal: None,
    };
    preprocessor.predefine();
    let tokens = preprocessor.run();
    let texts = [
        &input.instances,
        &input.types,
        &input.exports,
        &input.mentions,
    ];
    let trailers = texts.into_iter().flatten().map(|text| {
        let tokens = lex(text, 0, &mut preprocessor.sources.symbols).tokens;
        preprocessor.expand_alone(&tokens)
    });
    Expansion {
        tokens,
        trailers: trailers.collect(),
        forks: preprocessor.forks,
        pack_pragmas: preprocessor.pack_pragmas,
        computed_includes: preprocessor.computed_includes,
        refusal: preprocessor.refusal,
        has_stopped: preprocessor.has_stopped,
        cost: preprocessor.cost,
    }
}

impl Preprocessor<'_> {
    fn enter(&mut self, file: usize) {
        for (at, fault) in std::mem::take(&mut self.sources.files[file].faults) {
            self.sources.report(at, fault);
        }
        let tokens = self.sources.files[file].tokens.clone();
        self.cursors.push(Cursor {
            file,
            tokens,
            at: 0,
            directive: 0,
            conditionals: Vec::new(),
        });
    }

    fn run(&mut self) -> Vec<Token> {
        let mut output = Vec::new();
        self.enter(0);
        while let Some(text_end) = self.text_end().filter(|_| !self.has_stopped) {
            let top = self.cursors.len() - 1;
            let cursor = &mut self.cursors[top];
            let start = cursor.at;
            let length = cursor.tokens.len();
            let end = next_macro(self.states.as_slice(), &cursor.tokens, start, text_end);
            output.extend_from_slice(&cursor.tokens[start..end]);
            (cursor.at, self.emitted) = (end, output.len());
            if end < text_end {
                self.expand_in_file(top, &mut output);
            } else if end < length {
                self.directive();
            } else {
                self.cursors.pop();
            }
            self.spend(end - start);
        }
        output
    }

    /// Where the innermost file's next directive is, or its end.
    fn text_end(&self) -> Option<usize> {
        let cursor = self.cursors.last()?;
        let next = self.sources.files[cursor.file]
            .directives
            .get(cursor.directive);
        Some(next.map_or(cursor.tokens.len(), |directive| directive.tokens.start))
    }

    /// Expands the macro whose name the file has come to, and stamps what it gives.
    fn expand_in_file(&mut self, top: usize, output: &mut Vec<Token>) {
        let cursor = &mut self.cursors[top];
        let name = cursor.tokens[cursor.at];
        cursor.at += 1;
        self.site = name.start;
        let mark = output.len();
        self.invoke(name, output);
        self.drain(output);
        if self.has_stopped {
            return output.truncate(mark);
        }
        let end = self.cursors[top].tokens[self.cursors[top].at - 1].end;
        let given = &mut output[mark..];
        let mut at = 0;
        while at < given.len() {
            let token = &mut given[at];
            (token.start, token.end, token.starts_line) =
                (name.start, end, at == 0 && name.starts_line);
            at += 1;
        }
    }

    /// The next token of a macro's arguments, which directives may interrupt.
    fn next_in_file(&mut self) -> Option<Token> {
        while !self.has_stopped {
            let text_end = self.text_end()?;
            let cursor = self.cursors.last_mut()?;
            let token = *cursor.tokens.get(cursor.at)?;
            if cursor.at < text_end {
                cursor.at += 1;
                return Some(token);
            }
            let site = self.site;
            let depth = self.cursors.len();
            self.directive();
            // An `#include` is not allowed here.
            self.cursors.truncate(depth);
            self.site = site;
        }
        None
    }

    fn spend(&mut self, tokens: usize) {
        self.cost += tokens;
        if self.cost > MAX_EXPANDED_TOKENS {
            self.stop(format!(
                "preprocessing goes past the limit of {MAX_EXPANDED_TOKENS} tokens here; \
                 look for a runaway macro or include, or split the block"
            ));
        }
    }

    fn stop(&mut self, message: String) {
        if !std::mem::replace(&mut self.has_stopped, true) {
            self.sources.report(self.site, message);
        }
    }
}
