//! Undoing what NVRTC on Windows does to a file's name in line information.
//!
//! It takes a path with no drive for a relative one, and puts the current folder before it. It also
//! reads the path's UTF-8 as if that were in the system's code page.

use std::{env, ptr};

use cuda_inline_model::ptx::unescape;
use windows_sys::Win32::Globalization::{CP_ACP, WC_NO_BEST_FIT_CHARS, WideCharToMultiByte};

/// The start of every folder that we make up.
const OUR_FOLDERS: &str = "/cuda-inline";

/// `text` is PTX, a log, or one path.
pub(crate) fn restore(text: &str) -> String {
    if !text.contains('\n') {
        return without_current_folder(text).to_owned();
    }
    let lines = text.split_inclusive('\n');
    String::from_iter(lines.map(|line| restore_directive(line).unwrap_or_else(|| line.to_owned())))
}

fn restore_directive(line: &str) -> Option<String> {
    let (head, rest) = line
        .split_once('"')
        .filter(|it| it.0.trim_start().starts_with(".file"))?;
    let (path, tail) = rest.rsplit_once('"')?;
    let path = without_current_folder(&unescape(path)).to_owned();
    let path = as_written(&path).unwrap_or(path);
    let escaped = String::from_iter(path.bytes().map(|byte| match byte {
        b'\\' | b'"' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    }));
    Some(format!("{head}\"{escaped}\"{tail}"))
}

/// That folder has only backslashes.
fn without_current_folder(path: &str) -> &str {
    let (folder, ours) = path.split_at(path.find('/').unwrap_or(0));
    // Any path from a build on Linux gets it too, but is told only by the folder that workers use.
    let is_workers = env::var_os("SystemRoot").is_some_and(|it| it.eq_ignore_ascii_case(folder));
    match is_workers || (folder.contains('\\') && ours.starts_with(OUR_FOLDERS)) {
        true => ours,
        false => path,
    }
}

/// The text whose UTF-8 gives `misread` in the system's code page, if there is one.
fn as_written(misread: &str) -> Option<String> {
    let wide = Vec::from_iter(misread.encode_utf16());
    let (mut bytes, mut is_lossy) = (vec![0; misread.len()], 0);
    // SAFETY: each buffer is as long as we say.
    let length = unsafe {
        WideCharToMultiByte(
            CP_ACP,
            WC_NO_BEST_FIT_CHARS,
            wide.as_ptr(),
            wide.len() as i32,
            bytes.as_mut_ptr(),
            bytes.len() as i32,
            ptr::null(),
            &mut is_lossy,
        )
    };
    bytes.truncate(length as usize);
    String::from_utf8(bytes)
        .ok()
        .filter(|_| length > 0 && is_lossy == 0)
}
