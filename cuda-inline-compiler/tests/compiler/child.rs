//! Real processes: this binary, run again so that it does only what `TEST_CHILD` says.

#[cfg(windows)]
use crate::windows::process::has_loaded_nvrtc;
use crate::{arch, define, request, strings, toolkit};
use cuda_inline_compiler::{
    Cache, Goal, Header, LinkedFile, Request, Toolkit, Version, compile, sha256,
};
use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

pub const ARGUMENTS: [&str; 4] = ["child::main", "--exact", "--ignored", "--nocapture"];

const SOURCE: &str = "#line 1 \"src/main.rs\"\n#include \"value.h\"\n\
    template <class T> __global__ void k(T* x) { *x = value(); }";

/// The child's request, changed by words such as `flag=-G`.
pub fn request_for(words: &str) -> Request {
    let mut request = request(SOURCE);
    request.headers = vec![Header::new("value.h", "inline int value() { return 1; }")];
    request.names = strings(&["k<int>"]);
    for (name, value) in words.split(' ').filter_map(|word| word.split_once('=')) {
        match name {
            "label" => request.label = value.to_owned(),
            "arch" => request.arch = arch(value),
            "source" => request.source += &format!("\n{value}"),
            "header" => request.headers[0].text += &format!("\n{}", value.replace('~', " ")),
            "flag" => request.flags.push(value.to_owned()),
            "define" => request.defines.push(define("TILE", value)),
            "instance" => request.names.push(value.to_owned()),
            "goal" => request.goal = Goal::Ptx,
            "cudadevrt" => request.device_runtime = true,
            "library" => request.libraries.push(LinkedFile {
                name: "a.ptx".to_owned(),
                bytes: format!(".version 8.0\n.target sm_90\n.address_size 64\n// {value}\n")
                    .into(),
            }),
            _ => {}
        }
    }
    request
}

pub fn digest(mut cubin: &[u8]) -> String {
    // NVRTC 12.0 has the process id in the names of some constants of its own.
    if cubin.windows(10).any(|it| it == b"2nv6target") {
        cubin = machine_code(cubin);
    }
    sha256(&[cubin])[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The first executable section.
fn machine_code(cubin: &[u8]) -> &[u8] {
    let number = |at: usize| usize::from_le_bytes(cubin[at..at + 8].try_into().unwrap());
    let mut rows = (number(0x28)..).step_by(64);
    let row = rows.find(|row| number(row + 8) & 4 != 0).unwrap();
    &cubin[number(row + 24)..][..number(row + 32)]
}

/// The digest of the cubin for the unchanged request, compiled here with no cache.
pub static RIGHT_CUBIN: LazyLock<String> =
    LazyLock::new(|| digest(&compile(&request_for("")).unwrap().cubin));

#[test]
#[ignore = "not a test: other tests run this as their child process"]
fn main() {
    let Ok(words) = env::var("TEST_CHILD") else {
        return;
    };
    let value = |name| words.split(' ').find_map(|word| word.strip_prefix(name));
    #[cfg(target_os = "linux")]
    {
        value("fault=")
            .into_iter()
            .for_each(crate::system_faults::inject);
        if let Some(role) = value("role=") {
            return crate::workers::play(role);
        } else if let Some(role) = value("reuse=") {
            return crate::reuse::play(role);
        } else if value("overlap").is_some() {
            return crate::process::compile_in_threads_and_check_the_process();
        }
    }
    #[cfg(windows)]
    if let Some(role) = value("role=") {
        return crate::windows::workers::play(role);
    }
    match words.as_str() {
        "toolkits" => Toolkit::all().iter().for_each(|t| {
            println!(
                "\n@ {} {} {}",
                t.version(),
                t.found_by(),
                t.root().display()
            )
        }),
        "twice" => ["define=1", "define=2"].into_iter().for_each(|words| {
            Cache::from_env().fetch(&request_for(words), None).unwrap();
        }),
        _ if value("choose").is_some() => {
            match Toolkit::choose(
                request_for(&words).arch,
                value("driver=").and_then(Version::parse),
            ) {
                Ok(toolkit) => println!("\n@ {}", toolkit.version()),
                Err(error) => eprintln!("{error}"),
            }
        }
        _ => match Cache::from_env().fetch(&request_for(&words), None) {
            Ok((artifact, fetched)) => {
                let loaded = has_loaded_nvrtc();
                println!("\n@ {fetched:?} {} nvrtc={loaded}", digest(&artifact.cubin));
            }
            Err(error) => eprintln!("{error}"),
        },
    }
}

/// Whether it is in this process, or a thread here keeps a worker.
#[cfg(target_os = "linux")]
fn has_loaded_nvrtc() -> bool {
    // A listing can pass over a thread if another ends meanwhile, as a lock's heartbeat does.
    let threads = (0..3).flat_map(|_| fs::read_dir("/proc/self/task").unwrap().flatten());
    let mut names = threads.flat_map(|it| fs::read_to_string(it.path().join("comm")));
    names.any(|it| it.starts_with("cuda-inline-kee"))
        || fs::read_to_string("/proc/self/maps")
            .unwrap()
            .contains("libnvrtc")
}

/// A temporary home for children, with a cache folder in it.
pub struct Home(tempfile::TempDir);

impl Home {
    pub fn new() -> Home {
        Home(tempfile::TempDir::with_prefix("Zoë 日本 ").unwrap())
    }

    pub fn path(&self, below: &str) -> PathBuf {
        self.0.path().join(below.replace('/', MAIN_SEPARATOR_STR))
    }

    pub fn cache(&self) -> PathBuf {
        self.path("cache")
    }

    /// A child whose environment has nothing but this home, its cache and the tests' toolkit.
    pub fn child(&self, words: &str) -> Command {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(ARGUMENTS).env_clear();
        // Without these, a program may not start on Windows or under QEMU.
        let needed = ["SystemRoot", "QEMU_LD_PREFIX"].into_iter();
        command.envs(needed.filter_map(|name| Some((name, env::var_os(name)?))));
        self.configure(&mut command, words);
        command
    }

    pub fn configure(&self, command: &mut Command, words: &str) {
        command.env("TEST_CHILD", words);
        command.envs(["HOME", "LOCALAPPDATA"].map(|name| (name, self.0.path())));
        command
            .env("CUDA_INLINE_CACHE_DIR", self.cache())
            .env("CUDA_INLINE_TOOLKIT", toolkit().root());
        command
            .current_dir(self.0.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
    }

    pub fn run(&self, words: &str) -> Report {
        run(&mut self.child(words))
    }

    /// The only entry in the cache.
    pub fn entry(&self) -> PathBuf {
        let [entry] = &files(&self.cache(), "entry")[..] else {
            panic!("not one entry")
        };
        entry.clone()
    }
}

/// The files with this extension in the `sm_90` folder of a cache.
pub fn files(cache: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(cache.join("sm_90"))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

/// What a child printed.
#[derive(Debug)]
pub struct Report {
    pub lines: Vec<String>,
    pub stderr: String,
}

pub fn run(command: &mut Command) -> Report {
    finish(command.spawn().unwrap())
}

pub fn finish(child: Child) -> Report {
    let output = child.wait_with_output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(
        output.status.success(),
        "{}\n{stdout}\n{stderr}",
        output.status
    );
    let lines = stdout
        .lines()
        .filter_map(|line| Some(line.split_once("@ ")?.1.to_owned()));
    Report {
        lines: lines.collect(),
        stderr,
    }
}

pub fn compiled() -> String {
    format!("Compiled {} nvrtc=true", *RIGHT_CUBIN)
}

pub fn hit() -> String {
    format!("Disk {} nvrtc=false", *RIGHT_CUBIN)
}

impl Report {
    /// Asserts that the child got the right cubin in this way, and printed so many warnings.
    #[track_caller]
    pub fn is(&self, outcome: fn() -> String, warnings: usize) -> &Report {
        assert_eq!(self.lines, [outcome()], "{}", self.stderr);
        assert_eq!(
            self.stderr.matches("warning:").count(),
            warnings,
            "{}",
            self.stderr
        );
        self
    }

    /// `Compiled` or `Disk`.
    #[track_caller]
    pub fn origin(&self) -> &str {
        let line = self
            .lines
            .first()
            .unwrap_or_else(|| panic!("{}", self.stderr));
        line.split(' ').next().unwrap()
    }
}
