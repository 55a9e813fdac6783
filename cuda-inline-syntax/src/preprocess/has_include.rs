//! A `__has_include` whose header a macro supplies.

use super::Preprocessor;
use crate::source::{Header, header_name};
use crate::symbol::sym;
use crate::token::{Token, print_as_written};

impl Preprocessor<'_> {
    /// Refuses each call in an expanded condition that asks for one of the user's files.
    ///
    /// A call that spells its header out has been replaced by its answer. These stay in the text,
    /// where NVRTC, which is given no folders, would answer that the file is absent.
    pub(super) fn check_has_include(&mut self, condition: &[Token]) {
        for call in condition.split(|it| it.symbol == sym::HAS_INCLUDE).skip(1) {
            let text = print_as_written(call.get(1..).unwrap_or_default(), &self.sources.symbols);
            if let Some(name) = header_name(text.trim_start())
                && let Header::Local(_) = self.sources.find(self.site, name)
            {
                self.sources.load_includes();
                let message = format!(
                    "`__has_include` cannot find a local file whose name comes from a macro; \
                     write `__has_include({name})`"
                );
                self.sources.report(self.site, message);
            }
        }
    }
}
