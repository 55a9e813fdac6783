//! A case is a `.cu` file with a kernel `k(double* out)`, which is run on 64 zeros. Comments of
//! these forms say more:
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// flags: -std=c++20 -DN=2` | Flags for both compilers |
//! | `// kernels: fill sum` | The kernels to run, in order, on the one buffer |
//! | `// threads: 32` | The size of the one block. Default: 1. |
//! | `// gives: 1.5, 7` | The first values, which both compilers must give |
//! | `// may be refused: words` | We may refuse it instead, with these words |
//! | `// must be refused: words` | We must, whatever nvcc does |
//! | `// needs CUDA: 12.6` | An older NVRTC may refuse it, in one error that names this release |
//! | `// wrong before CUDA: 12.3` | An older NVRTC has a fault of its own here, which the manual lists |
//! | `// without the check: words` | What a refusal or a fault says instead, if only the build-time check has the words above |
//! | `// nvcc refuses` | nvcc must refuse it, so `gives` alone says what is right |

use std::fs;
use std::path::{Path, PathBuf};

/// How many values a case can write.
pub const VALUES: usize = 64;

pub struct Case {
    pub path: PathBuf,
    pub text: String,
}

impl Case {
    pub fn read(path: &Path) -> Case {
        Case {
            path: path.canonicalize().unwrap(),
            text: fs::read_to_string(path).unwrap(),
        }
    }

    /// The case at `place`, or all of those below it.
    pub fn find(place: &Path) -> Vec<Case> {
        if !place.is_dir() {
            let is_case = place.extension().is_some_and(|it| it == "cu");
            return Vec::from_iter(is_case.then(|| Case::read(place)));
        }
        let entries = fs::read_dir(place).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.iter().flat_map(|path| Case::find(path)).collect()
    }

    /// What follows `// key` on a line of its own.
    pub fn says(&self, key: &str) -> Option<&str> {
        let mut comments = self.text.lines().filter_map(|it| it.strip_prefix("// "));
        comments.find_map(|it| it.strip_prefix(key)).map(str::trim)
    }

    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.says("flags:").unwrap_or_default().split_whitespace()
    }

    pub fn kernels(&self) -> impl Iterator<Item = &str> {
        self.says("kernels:").unwrap_or("k").split_whitespace()
    }

    pub fn threads(&self) -> u32 {
        self.says("threads:").map_or(1, |it| it.parse().unwrap())
    }

    pub fn gives(&self) -> Vec<f64> {
        let values = self.says("gives:").into_iter().flat_map(|it| it.split(','));
        values.map(|it| it.trim().parse().unwrap()).collect()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap()
    }
}

/// What came of one compiler's build of a case.
#[derive(Debug)]
pub enum Outcome {
    Values(Vec<f64>),
    /// An error at build or at the first use.
    Refusal(String),
    /// The emulator stopped it.
    Fault(String),
}
