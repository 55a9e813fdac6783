//! Keeping headers in memory from hiding the toolkit's own.
//!
//! NVRTC takes a header in memory for every include that is spelled like it. The libcu++ of CUDA
//! 12.0 to 12.5 includes its neighbours as `"type_traits"` and the like, and would get our
//! stand-ins. With those releases such a header has only its absolute name, and the texts in memory
//! ask for it by that.

use crate::{Header, Version};
use std::borrow::Cow;

/// The names that only the texts in memory may see.
pub(crate) struct BareNames<'a>(Vec<&'a str>);

impl<'a> BareNames<'a> {
    pub fn among(headers: &'a [Header], nvrtc: Version) -> BareNames<'a> {
        let would_hide = nvrtc < Version::new(12, 6);
        let names = headers.iter().map(|it| it.name.as_str());
        let is_bare = |name: &&str| !name.contains(['.', '/', '\\']);
        BareNames(names.filter(|it| would_hide && is_bare(it)).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(&name)
    }

    /// The line with `root` before each of these names, if it is a directive that asks for one.
    pub fn redirect<'l>(&self, line: &'l str, root: &str) -> Cow<'l, str> {
        let mut line = Cow::Borrowed(line);
        if self.0.is_empty() || !line.trim_start().starts_with('#') {
            return line;
        }
        let openings = line.rmatch_indices(['<', '"']).map(|it| it.0);
        for at in Vec::from_iter(openings) {
            let name = line[at + 1..].split(['>', '"']).next().unwrap_or_default();
            if self.has(name) && starts_header_name(&line, at) {
                line.to_mut().insert_str(at + 1, root);
            }
        }
        line
    }
}

/// The header of libcu++'s that its neighbours mean by this bare name, if `headers` has a corrected
/// copy of it. They would otherwise find the one on disk.
pub(crate) fn corrected_neighbour<'a>(name: &str, headers: &'a [Header]) -> Option<&'a str> {
    let mut names = headers.iter().map(|it| it.name.as_str());
    names.find(|it| it.strip_prefix("cuda/std/") == Some(name))
}

/// Whether the `<` or `"` at `at` cannot start template arguments or a string.
fn starts_header_name(directive: &str, at: usize) -> bool {
    let before = directive[..at].trim_start()[1..].trim();
    let is_whole_macro = before.starts_with("define") && before.split_whitespace().count() == 2;
    before == "include"
        || before.replace(' ', "").ends_with("__has_include(")
        || directive[at..].starts_with('<') && (before.ends_with('(') || is_whole_macro)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_headers_name_is_redirected() {
        let headers = [Header::new("array", ""), Header::new("math.h", "")];
        let names = BareNames::among(&headers, Version::new(12, 4));
        for expected in [
            "#include <@array>",
            " # include \"@array\" // \"array\"",
            "#if __has_include (\"@array\") && HAS(<@array>)",
            "#define HEADER <@array>",
            "#define KIND \"array\"",
            "#define SIZE size<array>(\"array\")",
            "#include <cuda/std/array>",
            "#include <math.h>",
            "include<array>();",
        ] {
            assert_eq!(names.redirect(&expected.replace('@', ""), "@"), expected);
        }
        assert!(!BareNames::among(&headers, Version::new(12, 6)).has("array"));
    }
}
