//! Conditions that a header which is left out, or a flag of the host compiler's, may decide.
//!
//! Most of them guard host code, where a wrong answer does no harm. The others are refused.

use std::ops::Range;

use cuda_inline_model::is_word_char;

use crate::File;
use crate::source::{SourceFile, Sources};
use crate::symbol::sym;
use crate::token::{Offset, Token};

/// A test of a macro that is undefined here, but may be defined under nvcc.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnknownMacro {
    /// Where the directive starts.
    pub at: Offset,
    pub name: String,
    /// What may define it, as a clause.
    pub cause: String,
}

impl UnknownMacro {
    /// Reports it if the answer decides anything in `compiled`, the files without their host code.
    pub fn settle(&self, sources: &mut Sources, compiled: &[File]) {
        let file = sources.files.partition_point(|it| it.base <= self.at) - 1;
        let conditional = Conditional::at(self.at, &sources.files[file], &compiled[file].text);
        if conditional.holds_device_code() || conditional.defines_what_is_used(compiled) {
            let UnknownMacro { name, cause, .. } = self;
            let message = format!(
                "device code depends on `{name}`, which {cause}; say what it is with \
                 `-D{name}=…` or `-U{name}`"
            );
            sources.report(self.at, message);
        }
    }
}

/// From a directive that opens a branch to the `#endif`.
struct Conditional<'a> {
    source: &'a SourceFile,
    compiled: &'a str,
    /// Indexes of directives.
    directives: Range<usize>,
    /// The directive that opens each branch.
    branches: Vec<usize>,
}

impl<'a> Conditional<'a> {
    fn at(offset: Offset, source: &'a SourceFile, compiled: &'a str) -> Conditional<'a> {
        let all = &source.directives;
        let first = all.partition_point(|it| it.extent.start < offset);
        let opens = |index: &usize| all.get(*index).is_some_and(|it| it.opens_branch());
        let next = |&index: &usize| Some(all[index].branch_end).filter(opens);
        let branches: Vec<_> = std::iter::successors(Some(first).filter(opens), next).collect();
        let end = branches.last().map_or(first, |&last| all[last].branch_end);
        Conditional {
            source,
            compiled,
            directives: first..end,
            branches,
        }
    }

    fn holds_device_code(&self) -> bool {
        self.branches.iter().any(|&index| {
            let branch = &self.source.directives[index];
            let end = self.source.directives.get(branch.branch_end);
            let tokens =
                branch.tokens.end..end.map_or(self.source.tokens.len(), |it| it.tokens.start);
            let mut code = self.code(tokens.clone());
            code.any(|token| match token.symbol {
                sym::GLOBAL | sym::DEVICE | sym::CONSTANT | sym::SHARED => true,
                _ if branch.was_taken => self.is_compiled(token),
                _ => false,
            }) || (self.code(tokens).next().is_some() && self.is_in_compiled_body(index))
        })
    }

    /// The tokens that are not part of a directive.
    fn code(&self, tokens: Range<usize>) -> impl DoubleEndedIterator<Item = &'a Token> {
        let SourceFile {
            directives,
            tokens: all,
            ..
        } = self.source;
        let is_code = move |&at: &usize| {
            let next = directives.get(directives.partition_point(|it| it.tokens.end <= at));
            next.is_none_or(|it| at < it.tokens.start)
        };
        tokens.filter(is_code).map(move |at| &all[at])
    }

    fn is_in_compiled_body(&self, directive: usize) -> bool {
        let mut earlier = self
            .code(0..self.source.directives[directive].tokens.start)
            .rev();
        let mut depth = 0;
        let open = earlier.find(|token| {
            depth += i32::from(token.symbol == sym::CLOSE_BRACE)
                - i32::from(token.symbol == sym::OPEN_BRACE);
            depth < 0
        });
        let is_scope = earlier
            .take(2)
            .any(|it| matches!(it.symbol, sym::NAMESPACE | sym::EXTERN));
        open.is_some_and(|open| !is_scope && self.is_compiled(open))
    }

    /// What is compiled keeps its line.
    fn is_compiled(&self, token: &Token) -> bool {
        let line = self.source.line_of(token.start);
        let text = self.compiled.lines().nth(line).unwrap_or_default();
        text.contains(self.source.text_at(token.start..token.end))
    }

    fn defines_what_is_used(&self, compiled: &[File]) -> bool {
        let directives = self.source.directives[self.directives.clone()].iter();
        let defines = directives.filter(|it| matches!(it.name, sym::DEFINE | sym::UNDEF));
        let mut names = defines.filter_map(|it| it.operands(&self.source.tokens).first());
        names.any(|name| {
            let name = self.source.text_at(name.start..name.end);
            compiled
                .iter()
                .flat_map(|file| file.text.lines())
                .any(|line| uses(line, name))
        })
    }
}

/// Whether the line mentions the macro, other than to define it or to ask whether it must.
fn uses(line: &str, name: &str) -> bool {
    let mut words = line.split(|c| !is_word_char(c)).filter(|it| !it.is_empty());
    let sets = line.trim_start().starts_with('#')
        && matches!(words.clone().next(), Some("define" | "undef" | "ifndef"));
    words
        .by_ref()
        .skip(if sets { 2 } else { 0 })
        .any(|word| word == name)
}
