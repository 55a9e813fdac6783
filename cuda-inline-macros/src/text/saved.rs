//! Where a directive ends in an editor: where it does in the package's saved files.

use std::cell::OnceCell;
use std::fs;

use cuda_inline_model::is_word_char;

use super::directive::{Extent, UP_TO_NAME};
use super::leaf::Leaf;
use super::written::Written;
use crate::{editor, environment};

/// The package's Rust files, read when they are first needed.
#[derive(Default)]
pub struct Saved(OnceCell<Vec<Written>>);

impl Saved {
    /// The extent of the directive that `leaves` start with, if it is saved and its copies agree.
    pub fn extent(&self, leaves: &[Leaf]) -> Option<Extent> {
        let mut found = self.0.get_or_init(read_all).iter().flat_map(|file| {
            let hashes = file.text.match_indices('#');
            hashes.filter_map(move |(at, _)| extent_at(leaves, file, at))
        });
        let first = found.next()?;
        found.all(|it| it == first).then_some(first)
    }
}

fn read_all() -> Vec<Written> {
    let paths = environment::package_root().map(|root| editor::rust_files(&root));
    let texts = paths.into_iter().flatten().flat_map(fs::read_to_string);
    texts.map(|text| Written::new("".into(), text)).collect()
}

/// The extent of the line at `at`, if `leaves` start with it and with what follows it.
fn extent_at(leaves: &[Leaf], file: &Written, mut at: usize) -> Option<Extent> {
    let mut extent = Extent::of_length(0);
    while let Some(leaf) = leaves.get(extent.length) {
        let start = file.skip_blanks(at);
        let rest = &file.text[start..];
        if extent.length == UP_TO_NAME {
            extent.has_space_after_name = Some(start > at || rest.starts_with('\n'));
        }
        if rest.starts_with('\n') {
            return goes_on_with(&leaves[extent.length..], file, start).then_some(extent);
        }
        let (bytes, taken) = match rest.strip_prefix('$') {
            Some(name) => (1 + name.find(|c| !is_word_char(c))?, leaf.tree_length),
            None => rest
                .starts_with(&leaf.text)
                .then_some((leaf.text.len(), 1))?,
        };
        at = start + bytes;
        extent.length += taken;
    }
    Some(extent)
}

/// Without this, a line would pass for one that has since grown longer.
fn goes_on_with(leaves: &[Leaf], file: &Written, mut at: usize) -> bool {
    while file.text[at..].starts_with('\n') {
        at = file.skip_blanks(at + 1);
    }
    let rest = &file.text[at..];
    let next = leaves.iter().find(|it| !it.is_comment());
    rest.starts_with('$') || next.is_none_or(|it| rest.starts_with(&it.text))
}

#[cfg(test)]
mod tests {
    use super::super::leaf::flatten;
    use super::*;

    fn extent_of(typed: &str, saved: &[&str]) -> Option<(usize, Option<bool>)> {
        let mut leaves = Vec::new();
        flatten(typed.parse().unwrap(), &mut leaves);
        let files = saved.iter().map(|it| Written::new("".into(), (*it).into()));
        let extent = Saved(Vec::from_iter(files).into()).extent(&leaves)?;
        Some((extent.length, extent.has_space_after_name))
    }

    #[test]
    fn only_a_line_that_is_saved_as_it_stands_counts() {
        let typed = "#define F(x) long long int n;";
        let saved = "#define F(x) long long // Wide.\r\n\n int n;";
        assert_eq!(extent_of(typed, &[saved]), Some((8, Some(false))));
        let in_macro = "#define $name (x) long $t\n int n;";
        assert_eq!(extent_of(typed, &[in_macro]), Some((8, Some(true))));
        assert_eq!(extent_of(typed, &["#define F(x) long\n int n;"]), None);
        assert_eq!(extent_of(typed, &[saved, in_macro]), None);
    }
}
