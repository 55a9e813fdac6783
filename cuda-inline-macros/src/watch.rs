//! Making cargo build again when a path would lead to another file than it does now.
//!
//! `include_bytes!` covers an edit to a file that was found. That leaves two changes:
//!
//! - A file appears where a search found none. The facade's build script explains how that is seen.
//! - A symbolic link is pointed elsewhere. Cargo sees only the date of what a link leads to, so it is
//!   made to watch the folder that holds the link. `include_str!` refuses a folder, and so it is
//!   given an empty file, which then becomes a link to the folder before cargo looks.
//!
//! Both need Unix. A failure here costs only the rebuild, so it is no error.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use cuda_inline_compiler::{hex, sha256};
use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;
use syn::parse::{ParseStream, Parser};

use crate::{environment, settings};

/// The call that has these paths watched, each of which a search has tried.
pub fn request(tried: &BTreeSet<PathBuf>) -> Option<TokenStream> {
    let root = environment::package_root()?;
    let mut links = BTreeSet::new();
    for path in tried {
        find_links(path, &root, &mut links);
    }
    let folders: BTreeSet<_> = links
        .iter()
        .filter_map(|it| it.parent()?.to_str())
        .collect();
    let absent = tried.iter().filter(|path| !path.exists());
    let absent: Vec<_> = absent.filter_map(|path| path.to_str()).collect();
    let is_needed = !absent.is_empty() || !folders.is_empty();
    is_needed
        .then(|| quote!(::cuda_inline::__cuda_inline_watch! { (#(#absent),*) (#(#folders),*) }))
}

/// Adds the links that `path` leads through, but for those that lead to the package itself.
fn find_links(path: &Path, package_root: &Path, links: &mut BTreeSet<PathBuf>) {
    for step in path
        .ancestors()
        .take_while(|it| !package_root.starts_with(it))
    {
        if let (Ok(target), Some(folder), Some(name)) =
            (step.read_link(), step.parent(), step.file_name())
            && let Ok(real_folder) = folder.canonicalize()
            && links.insert(real_folder.join(name))
        {
            find_links(&folder.join(target), package_root, links);
        }
    }
}

/// Expands `"the watched folder" ("an absent path", …) ("a folder with a link", …)`.
pub fn watch_in(input: TokenStream) -> syn::Result<TokenStream> {
    let watch = |input: ParseStream| {
        let watched = PathBuf::from(input.parse::<LitStr>()?.value());
        let absent = settings::list(input, settings::string)?;
        let folders = settings::list(input, settings::string)?;
        let _ = link_to_absent(&watched, &absent);
        let watches = folders.iter().filter_map(|it| watch_folder(&watched, it));
        Ok(watches.collect())
    };
    watch.parse2(input)
}

fn link_to_absent(watched: &Path, absent: &[LitStr]) -> io::Result<()> {
    for path in absent.iter().map(LitStr::value) {
        // It may be there from an earlier build.
        let _ = symlink(path.as_ref(), &watched.join(file_name(&path)));
    }
    File::open(watched)?.set_modified(SystemTime::UNIX_EPOCH)
}

fn watch_folder(watched: &Path, folder: &LitStr) -> Option<TokenStream> {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    // A tool that runs rustc only to list its inputs, as sccache does, would try to read the folder.
    environment::out_dir().filter(|_| cfg!(unix))?;
    // The name is this compile's alone, and the next compile of the same crate reuses it.
    let arguments: Vec<_> = std::env::args_os().collect();
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    let stand_in = watched.with_file_name(file_name(&format!("{arguments:?} {number}")));
    let _ = fs::remove_file(&stand_in);
    File::create_new(&stand_in).ok()?;
    let stand_in = stand_in.to_str()?;
    // `concat!` expands its arguments in order.
    Some(quote! {
        const _: &::core::primitive::str = ::core::concat!(
            ::core::include_str!(#stand_in),
            ::cuda_inline::__private::replace_with_link!(#stand_in #folder),
        );
    })
}

/// Expands `"a file" "the link's target"` to an empty string.
pub fn replace_with_link(input: TokenStream) -> syn::Result<TokenStream> {
    let replace = |input: ParseStream| {
        let file = settings::string(input)?.value();
        let target = settings::string(input)?.value();
        let _ = fs::remove_file(&file).and_then(|()| symlink(target.as_ref(), file.as_ref()));
        Ok(quote!(""))
    };
    replace.parse2(input)
}

fn file_name(text: &str) -> String {
    hex(&sha256(&[text.as_bytes()])[..16])
}

#[cfg(unix)]
fn symlink(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(not(unix))]
fn symlink(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
