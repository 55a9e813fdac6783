//! Writing what was compiled to `CUDA_INLINE_DUMP_DIR`.

use crate::compile::describe_options;
use crate::folders::env_path;
use crate::hash::{hex, sha256};
use crate::report::{event, warn_once};
use crate::{Artifact, Error, Header, Request, Version};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::{fs, io};

/// Writes a request and its result to a folder of their own in `CUDA_INLINE_DUMP_DIR`, if set.
pub fn dump(request: &Request, artifact: &Artifact) {
    dump_outcome(request, None, Ok(artifact));
}

/// The folder that [`dump`] writes to, if any.
pub fn dump_dir() -> Option<PathBuf> {
    env_path("CUDA_INLINE_DUMP_DIR")
}

pub(crate) fn dump_outcome(
    request: &Request,
    driver: Option<Version>,
    outcome: Result<&Artifact, &Error>,
) {
    static WARNED: AtomicBool = AtomicBool::new(false);
    let Some(root) = dump_dir() else {
        return;
    };
    let dir = root.join(folder_name(request));
    let written = write_request(&dir, request, driver).and_then(|()| write_outcome(&dir, outcome));
    let dir = dir.display();
    match written {
        Ok(()) => event(format_args!("{}: dumped to {dir}", request.label)),
        Err(error) => warn_once(&WARNED, format_args!("cannot dump to {dir}: {error}")),
    }
}

/// The end of the label, the architecture, and a hash that tells variants apart.
fn folder_name(request: &Request) -> String {
    let is_gap = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let words = request.label.split(is_gap).filter(|word| !word.is_empty());
    let label = words.collect::<Vec<_>>().join("-");
    let end = &label[label.len().saturating_sub(100)..];
    let hash = hex(&sha256(&[&request.encode()])[..6]);
    let name = format!("{end}.{}.{hash}", request.arch);
    name.trim_start_matches(['.', '-']).to_owned()
}

fn write_request(dir: &Path, request: &Request, driver: Option<Version>) -> io::Result<()> {
    fs::create_dir_all(dir)?;
    fs::write(dir.join("source.cu"), &request.source)?;
    fs::write(dir.join("flags.txt"), describe_options(request, driver))?;
    let names: String = request.names.iter().flat_map(|name| [name, "\n"]).collect();
    write_unless_empty(dir.join("names.txt"), names.as_bytes())?;
    for Header { name, text } in &request.headers {
        // Only the plain parts of a name are kept, so that no header lands outside the folder.
        let parts = Path::new(name).components();
        let parts = parts.filter(|part| matches!(part, Component::Normal(_)));
        let path = dir.join("headers").join(parts.collect::<PathBuf>());
        fs::create_dir_all(path.parent().unwrap_or(dir))?;
        fs::write(path, text)?;
    }
    Ok(())
}

fn write_outcome(dir: &Path, outcome: Result<&Artifact, &Error>) -> io::Result<()> {
    match outcome {
        Ok(artifact) => {
            fs::write(dir.join("log.txt"), &artifact.log)?;
            write_unless_empty(dir.join("kernel.ptx"), artifact.ptx.as_bytes())?;
            write_unless_empty(dir.join("kernel.cubin"), &artifact.cubin)
        }
        Err(error) => fs::write(dir.join("log.txt"), format!("{error}\n")),
    }
}

fn write_unless_empty(path: PathBuf, bytes: &[u8]) -> io::Result<()> {
    if bytes.is_empty() {
        Ok(())
    } else {
        fs::write(path, bytes)
    }
}
