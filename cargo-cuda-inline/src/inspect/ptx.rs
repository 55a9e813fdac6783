//! Turns PTX's debug directives into source lines.

use super::listing::Listing;
use std::collections::HashMap;
use std::io;

pub fn annotate(ptx: &str, listing: &mut Listing) -> io::Result<()> {
    let paths: HashMap<_, _> = ptx.lines().filter_map(file).collect();
    let mut lines = ptx.lines();
    while let Some(line) = lines.next() {
        // .loc FILE LINE COLUMN, ...
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [".loc", file, number, ..] => {
                if let (Some(path), Ok(number)) = (paths.get(file), number.parse()) {
                    listing.move_to(path, number);
                }
            }
            [".file", ..] => {}
            [".section", name, ..] if name.starts_with(".debug") => {
                if !line.ends_with('}') {
                    lines.find(|line| line.trim() == "}");
                }
            }
            _ => listing.write(line)?,
        }
    }
    Ok(())
}

/// `.file NUMBER "PATH"`
fn file(line: &str) -> Option<(&str, String)> {
    let (number, rest) = line.trim_start().strip_prefix(".file")?.split_once('"')?;
    let (path, _) = rest.rsplit_once('"')?;
    Some((number.trim(), unescape(path)))
}

/// Undoes the escapes that PTX has for a backslash, a quote, and each byte outside ASCII.
fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    loop {
        let byte;
        (byte, rest) = match rest {
            [
                b'\\',
                a @ b'0'..=b'3',
                b @ b'0'..=b'7',
                c @ b'0'..=b'7',
                rest @ ..,
            ] => ((a - b'0') * 64 + (b - b'0') * 8 + (c - b'0'), rest),
            [b'\\', byte, rest @ ..] | [byte, rest @ ..] => (*byte, rest),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_are_unescaped() {
        let line = r#"	.file	12 "src\\caf\303\251.rs", 0, 0"#;
        assert_eq!(super::file(line), Some(("12", r"src\café.rs".to_owned())));
    }
}
