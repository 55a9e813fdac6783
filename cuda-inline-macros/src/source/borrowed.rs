//! Telling what a block imports from what it declares itself.

use std::collections::{HashMap, HashSet};

use cuda_inline_syntax::{Position, Type, Unit, Variable};

use super::Source;
use crate::imports::Item;
use crate::settings::Settings;

#[derive(Default)]
pub struct Borrowed {
    /// How many lines at the top of the text.
    lines: usize,
    /// The files that only those lines lead to.
    files: HashSet<usize>,
}

impl Borrowed {
    pub fn of(unit: &Unit, settings: &Settings) -> Borrowed {
        let lines = settings.imported.lines();
        if !settings.imported.has_blocks() {
            let files = HashSet::new();
            return Borrowed { lines, files };
        }
        let by_name =
            HashMap::<_, _>::from_iter((0..).zip(&unit.files).map(|it| (&*it.1.name, it.0)));
        let mut files = HashSet::from_iter(1..unit.files.len());
        let mut pending = vec![(0, lines)];
        while let Some((file, skipped)) = pending.pop() {
            let includes = unit.files[file]
                .text
                .lines()
                .skip(skipped)
                .filter(|it| it.contains("include"));
            let included = includes.filter_map(|line| by_name.get(line.split('"').nth(1)?));
            pending.extend(included.filter(|it| files.remove(*it)).map(|&it| (it, 0)));
        }
        Borrowed { lines, files }
    }
}

impl Source {
    pub fn is_borrowed(&self, position: Position) -> bool {
        match position.file {
            0 => position.line as usize <= self.borrowed.lines,
            file => self.borrowed.files.contains(&file),
        }
    }

    /// The byte of the compiler's text at which the block's own begins.
    pub fn own_start(&self) -> usize {
        let lines = self.unit.files[0].text.split_inclusive('\n');
        lines.take(self.borrowed.lines).map(str::len).sum()
    }

    /// Each imported type, with what the reader makes of it.
    pub fn imported_types<'a>(
        &'a self,
        settings: &'a Settings,
    ) -> impl Iterator<Item = (&'a Item, Option<&'a Type>)> {
        let read = self.unit.types.iter().skip(settings.maps.len());
        settings
            .imported
            .types()
            .zip(read.map(|it| it.as_ref().ok()))
    }

    /// Refuses a kernel that uses a variable of another block's. It would get a second copy, which
    /// that block's writes never reach.
    pub fn check_variables(
        &self,
        kernel: usize,
        is_foreign: impl Fn(&Variable) -> bool,
    ) -> Result<(), String> {
        let reached = self.unit.variables_reached(kernel).into_iter();
        let mut reached = reached.map(|variable| &self.unit.variables[variable]);
        let Some(variable) = reached.find(|it| !it.is_const && is_foreign(it)) else {
            return Ok(());
        };
        Err(format!(
            "this kernel would get a copy of its own of the variable `{}`; write it in the `cuda!` block that declares that, or rename what has its name here",
            super::qualified(&variable.name)
        ))
    }
}
