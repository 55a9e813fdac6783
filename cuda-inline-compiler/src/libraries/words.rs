//! The names through which a text could notice a header.

use std::collections::HashSet;

use super::names;
use super::unit::{self, Unit};
use crate::dialect::Text;

pub(super) struct Words<'a> {
    /// Those that the compiler may get to see. A macro that is never used brings none.
    pub all: HashSet<&'a str>,
    /// Those that a directive tests, or sets to some effect.
    pub in_directives: HashSet<&'a str>,
}

impl<'a> Words<'a> {
    pub fn of(unit: &Unit<'a>) -> Words<'a> {
        let (mut seen, mut tested, mut set) = (Vec::new(), Vec::new(), Vec::new());
        for (index, file) in unit.files.iter().enumerate() {
            let start = if index == 0 { unit.user_start } else { 0 };
            let idle = unit.idle_aliases(file);
            let is_read = |at: usize| {
                matches!(file.directive_name(at), "" | "pragma")
                    && !idle.iter().any(|it| it.contains(&at))
            };
            seen.extend(
                file.words()
                    .filter(|it| it.0 >= start && is_read(it.0))
                    .map(|it| it.1),
            );
            for directive in file.directives().filter(|it| it.start >= start) {
                tested.extend(unit::tested(file, &directive));
                if matches!(file.directive_name(directive.start), "define" | "undef") {
                    set.push(file.after(directive.start, 2));
                }
            }
        }
        for name in unit.names {
            seen.extend(Text::new(name).words().map(|it| it.1));
        }
        let all = unit.expand(seen.into_iter().chain(tested.clone()));
        // These may set up a header that comes later.
        let is_setting = |it: &str| it.starts_with('_') || it == "NDEBUG" || names::is_common(it);
        set.retain(|it| all.contains(it) || is_setting(it));
        let mut in_directives = unit.expand(tested);
        in_directives.extend(set);
        Words { all, in_directives }
    }
}
