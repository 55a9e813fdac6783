//! A block's text, as whoever imports one of its types gets it.

use std::collections::HashSet;
use std::path::PathBuf;

use cuda_inline_compiler::{Code, hex};
use cuda_inline_model::flags::{self, DEFINE, INCLUDE_PATH, UNDEFINE};
use syn::LitStr;

use crate::parcel::{BlockPart, Part};
use crate::settings::Settings;
use crate::source::Source;

/// What the block imports, and then the block itself.
pub fn of(source: &Source, settings: &Settings, root_dirs: &[PathBuf], hash: &[u8]) -> Vec<Part> {
    let imported = &settings.imported;
    let own = source
        .text
        .text
        .split_inclusive('\n')
        .skip(imported.lines());
    let block = BlockPart {
        flags: reading_flags(settings, root_dirs),
        root_dirs: Vec::from_iter(root_dirs.iter().map(|dir| dir.display().to_string())),
        names: mentioned_names(source, settings),
    };
    let own = Part {
        id: hex(&hash[..6]),
        text: imported.renames.clone() + &String::from_iter(own),
        block: Some(block),
        ..Part::default()
    };
    imported.parts.iter().cloned().chain([own]).collect()
}

/// The flags that change how the text reads, with each folder as any crate can find it.
fn reading_flags(settings: &Settings, root_dirs: &[PathBuf]) -> Vec<String> {
    let arguments = Vec::from_iter(settings.flags.iter().map(LitStr::value));
    let flag = |flag: flags::Flag| {
        let value = match &*flag.name {
            DEFINE | UNDEFINE => flag.value?,
            // Text for an older standard reads the same under the default one.
            "--std" => flag.value.filter(|it| it.starts_with("c++2"))?,
            INCLUDE_PATH => {
                let folder = flag.value?.replace('\\', "/");
                let mut folders = root_dirs.iter().map(|dir| dir.join(&folder));
                folders.find(|it| it.is_dir())?.display().to_string()
            }
            _ => return None,
        };
        Some(format!("{}={}", flag.name, value.replace(',', "\\,")))
    };
    let flags = flags::parse(&arguments).unwrap_or_default();
    flags.into_iter().filter_map(flag).collect()
}

fn mentioned_names(source: &Source, settings: &Settings) -> Vec<(String, String)> {
    let imported = &settings.imported;
    if imported.names().is_empty() {
        return Vec::new();
    }
    let own = source
        .text
        .text
        .split_inclusive('\n')
        .skip(imported.lines());
    let included = source
        .unit
        .files
        .iter()
        .skip(1)
        .map(|it| Code::of(&it.original));
    let texts = Vec::from_iter(included.chain([Code::of(&String::from_iter(own))]));
    let words = HashSet::<_>::from_iter(texts.iter().flat_map(Code::words));
    let names = imported.names().iter();
    names.filter(|it| words.contains(&*it.1)).cloned().collect()
}
