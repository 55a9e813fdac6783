//! A stand-in for `python3 -m pip`. It logs its arguments, and acts as `MOCK_PIP` says.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;
use std::{env, fs, process, thread};

fn main() -> io::Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let Some(at) = arguments.iter().position(|it| it == "--target") else {
        return Ok(());
    };
    let target = Path::new(&arguments[at + 1]);
    let variable = |name| env::var(name).unwrap();
    let mut log = fs::File::options().append(true).create(true).open(variable("MOCK_PIP_LOG"))?;
    log.write_all((arguments.join(" ") + "\n").as_bytes())?;
    fs::create_dir(target)?;
    println!("  Downloading https://example.invalid/a/nvidia_cuda_nvrtc-1.2.3-py3-none-any.whl (90.2 MB)");
    match &*variable("MOCK_PIP") {
        "install" => link_all(Path::new(&variable("MOCK_TOOLKIT")), target),
        "fail" => {
            eprintln!("ERROR: No matching distribution found");
            process::exit(1)
        }
        // Until nobody listens.
        "hang" => loop {
            writeln!(io::stdout())?;
            thread::sleep(Duration::from_millis(10));
        },
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn link_all(from: &Path, to: &Path) -> io::Result<()> {
    fs::remove_dir(to)?;
    std::os::unix::fs::symlink(from, to)
}

/// A symbolic link takes a privilege there.
#[cfg(windows)]
fn link_all(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        return fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop));
    }
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        link_all(&from.join(&name), &to.join(&name))
    })
}
