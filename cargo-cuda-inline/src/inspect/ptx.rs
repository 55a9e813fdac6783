//! Turns PTX's debug directives into source lines.

use super::listing::Listing;
use cuda_inline_compiler::ptx_file;
use std::collections::HashMap;
use std::io;

pub fn annotate(ptx: &str, listing: &mut Listing) -> io::Result<()> {
    let paths: HashMap<_, _> = ptx.lines().filter_map(ptx_file).collect();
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
