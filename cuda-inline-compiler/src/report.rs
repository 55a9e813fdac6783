//! Showing what was compiled: `CUDA_INLINE_LOG`, the `log` facade and `CUDA_INLINE_DUMP_DIR`.

use crate::compile::describe_options;
use crate::dirs::env_path;
use crate::hash::{hex, sha256};
use crate::{Artifact, Error, Request, Version};
use std::fmt::Arguments;
use std::fs;
use std::io::{self, Write};
use std::path::{self, Path};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

const TARGET: &str = "cuda_inline";

static PRINTS: LazyLock<bool> = LazyLock::new(|| {
    let value = std::env::var("CUDA_INLINE_LOG").unwrap_or_default();
    !["", "0", "off", "false"].contains(&value.as_str())
});

/// Prints an event if `CUDA_INLINE_LOG` is set, and passes it to the `log` facade at debug level.
pub fn event(args: Arguments) {
    log::debug!(target: TARGET, "{args}");
    if *PRINTS {
        print(args);
    }
}

/// Whether anybody would see an event, for those that take work to describe.
pub(crate) fn enabled() -> bool {
    *PRINTS || log::log_enabled!(target: TARGET, log::Level::Debug)
}

/// Warns, through the application's logger if it has one, unless `warned` says that we have.
pub(crate) fn warn_once(warned: &AtomicBool, args: Arguments) {
    if warned.swap(true, Ordering::Relaxed) {
        return event(args);
    }
    log::warn!(target: TARGET, "{args}");
    if *PRINTS || log::max_level() == log::LevelFilter::Off {
        print(format_args!("warning: {args}"));
    }
}

fn print(args: Arguments) {
    // One write keeps the lines of several processes apart, and a closed stderr must not panic.
    let _ = io::stderr().write_all(format!("cuda-inline: {args}\n").as_bytes());
}

/// Writes a request and its result to a folder of their own in `CUDA_INLINE_DUMP_DIR`, if set.
pub fn dump(request: &Request, artifact: &Artifact) {
    dump_outcome(request, None, Ok(artifact));
}

pub(crate) fn dump_outcome(
    request: &Request,
    driver: Option<Version>,
    outcome: Result<&Artifact, &Error>,
) {
    static WARNED: AtomicBool = AtomicBool::new(false);
    let Some(root) = env_path("CUDA_INLINE_DUMP_DIR") else {
        return;
    };
    let dir = root.join(folder_name(request));
    match write_dump(&dir, request, &describe_options(request, driver), outcome) {
        Ok(()) => event(format_args!(
            "{}: dumped to {}",
            request.label,
            dir.display()
        )),
        Err(error) => warn_once(
            &WARNED,
            format_args!("cannot dump to {}: {error}", dir.display()),
        ),
    }
}

/// The end of the label, the architecture, and a hash that tells variants apart.
fn folder_name(request: &Request) -> String {
    let words = request
        .label
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let label = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    let hash = sha256(&[&crate::cache::encode_request(request)]);
    format!(
        "{}.{}.{}",
        &label[label.len().saturating_sub(100)..],
        request.arch,
        hex(&hash[..6])
    )
    .trim_start_matches(['.', '-'])
    .to_owned()
}

fn write_dump(
    dir: &Path,
    request: &Request,
    options: &str,
    outcome: Result<&Artifact, &Error>,
) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    let write = |name: &str, bytes: &[u8]| match bytes {
        [] => Ok(()),
        _ => fs::write(dir.join(name), bytes),
    };
    fs::write(dir.join("source.cu"), &request.source)?;
    fs::write(dir.join("flags.txt"), options)?;
    write(
        "names.txt",
        request
            .names
            .iter()
            .flat_map(|name| [name, "\n"])
            .collect::<String>()
            .as_bytes(),
    )?;
    for (name, text) in &request.headers {
        // Only the plain parts of a name are kept, so that no header lands outside the folder.
        let parts = Path::new(name)
            .components()
            .filter(|c| matches!(c, path::Component::Normal(_)));
        let path = dir.join("headers").join(parts.collect::<path::PathBuf>());
        fs::create_dir_all(path.parent().unwrap_or(dir))?;
        fs::write(path, text)?;
    }
    match outcome {
        Ok(artifact) => {
            fs::write(dir.join("log.txt"), &artifact.log)?;
            write("kernel.ptx", artifact.ptx.as_bytes())?;
            write("kernel.cubin", &artifact.cubin)
        }
        Err(error) => fs::write(dir.join("log.txt"), format!("{error}\n")),
    }
}
