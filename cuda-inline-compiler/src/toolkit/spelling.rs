//! Spelling a folder so that NVRTC can open the files in it.
//!
//! On Windows it reads a path in the system's code page, which lacks most letters, and adds to it
//! with forward slashes. So a user's name can put every header out of its reach.

use std::path::{Path, PathBuf};

#[cfg(not(windows))]
pub(super) fn for_nvrtc(folder: &Path) -> PathBuf {
    folder.to_owned()
}

/// Without `\\?\`, and with the short name of whatever is not ASCII, if the volume keeps those.
#[cfg(windows)]
pub(super) fn for_nvrtc(folder: &Path) -> PathBuf {
    let text = folder.to_string_lossy();
    let folder = match (text.strip_prefix(r"\\?\UNC\"), text.strip_prefix(r"\\?\")) {
        (Some(share), _) => PathBuf::from(format!(r"\\{share}")),
        (_, Some(plain)) if Path::new(plain).is_absolute() => plain.into(),
        _ => folder.to_owned(),
    };
    let is_foreign = |it: &&Path| it.file_name().is_some_and(|name| !name.is_ascii());
    let shorten = |start| Some(short_path(start)?.join(folder.strip_prefix(start).ok()?));
    let shortened = folder.ancestors().find(is_foreign).and_then(shorten);
    shortened.unwrap_or(folder)
}

#[cfg(windows)]
fn short_path(path: &Path) -> Option<PathBuf> {
    use std::os::windows::ffi::OsStrExt;
    use windows_sys::Win32::Storage::FileSystem::GetShortPathNameW;

    let long = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
    // A short name can be the longer, at 12 characters for 1.
    let mut short = vec![0; 12 * long.len()];
    // SAFETY: the path ends in a NUL, and the buffer is as long as we say.
    let length =
        unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), short.len() as u32) };
    let short = String::from_utf16(short.get(..length as usize)?).ok()?;
    (!short.is_empty()).then(|| short.into())
}

/// What to tell a user whose header was not found, if the spelling of `folders` may be why.
pub(super) fn hint(folders: &[PathBuf]) -> Option<String> {
    let is_foreign = |it: &&PathBuf| cfg!(windows) && !it.as_os_str().is_ascii();
    let folder = folders.iter().find(is_foreign)?.display();
    Some(format!(
        "NVRTC may be unable to read {folder}, which has no name in ASCII; run `cargo \
         cuda-inline setup --dir C:\\nvrtc`, and set CUDA_INLINE_TOOLKIT to that folder"
    ))
}
