//! What a user's program gives for each case, through `cuda!` and `emulate`.
//!
//! The cases become the modules of one program, `program.rs`. A refusal is often a build error, so
//! the modules that have one are taken out, and the rest is built again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use cuda_inline_compiler::Version;
use serde_json::Value;

use crate::case::{Case, Outcome, VALUES};

/// The front end treats a block's own text and an included file differently, so it gets both.
pub const FORMS: [&str; 2] = ["included", "inline"];

#[derive(Clone, Copy)]
pub struct Setting {
    pub nvrtc: Version,
    /// Whether the build-time check ran.
    pub is_checked: bool,
}

/// The built program.
pub struct Program {
    path: PathBuf,
    /// For each case, the name of its module in each form.
    cases: Vec<Vec<String>>,
    /// Those that are in the program, in its order.
    modules: Vec<String>,
    build_errors: BTreeMap<String, String>,
    is_checked: bool,
    /// Every build is of the same files.
    _lock: File,
}

impl Program {
    /// `for_any_toolkit` turns the build-time check off, so that NVRTC has no say until the program
    /// runs. One form is then enough, since the forms differ only before NVRTC.
    pub fn build(cases: &[Case], for_any_toolkit: bool) -> Program {
        let lock = File::create(crate::scratch().join("lock")).unwrap();
        lock.lock().unwrap();

        let forms = &FORMS[..if for_any_toolkit { 1 } else { FORMS.len() }];
        let write = |(number, case)| {
            Vec::from_iter(forms.iter().map(|form| {
                let name = format!("{form}{number}");
                let path = crate::scratch().join(&name).with_extension("rs");
                fs::write(path, module(case, form)).unwrap();
                name
            }))
        };
        let cases = Vec::from_iter(cases.iter().enumerate().map(write));
        let (mut modules, mut build_errors) = (cases.concat(), BTreeMap::new());
        let path = loop {
            match build(&modules, for_any_toolkit) {
                Ok(path) => break path,
                Err(errors) => build_errors.extend(errors),
            }
            modules.retain(|name| !build_errors.contains_key(name));
        };
        Program {
            path,
            cases,
            modules,
            build_errors,
            is_checked: !for_any_toolkit,
            _lock: lock,
        }
    }

    /// How it was run, and an outcome for each form of each case.
    pub fn run(&self, toolkit: Option<&Path>) -> (Setting, Vec<Vec<Outcome>>) {
        let (nvrtc, launched) = launch(&self.path, toolkit);
        let setting = Setting {
            nvrtc,
            is_checked: self.is_checked,
        };
        let mut outcomes = BTreeMap::from_iter(self.modules.iter().zip(launched));
        let refusals = self.build_errors.iter();
        outcomes.extend(refusals.map(|(name, why)| (name, Outcome::Refusal(why.clone()))));
        let take =
            |names: &Vec<_>| Vec::from_iter(names.iter().map(|it| outcomes.remove(it).unwrap()));
        (setting, self.cases.iter().map(take).collect())
    }
}

fn module(case: &Case, form: &str) -> String {
    let folder = format!("-I{}", case.folder().display());
    let flags: Vec<_> = case.flags().chain([&*folder]).collect();
    let flags = format!("{flags:?}");
    let text = match form {
        "included" => format!("#include {:?}", case.path),
        _ => format!("r########\"{}\"########", case.text),
    };
    let grid = format!("::cuda_inline::Grid::new(1, {})", case.threads());
    let launch = |kernel| format!("block::{kernel}().emulate({grid}, (&mut *out,))?;");
    // Inline text starts on the first line, so that `__LINE__` is as in the file.
    let gap = if form == "inline" { ' ' } else { '\n' };
    format!(
        "mod block {{ ::cuda_inline::cuda! {{ #![nvrtc({})]{gap}{text}\n}} }}
         pub fn run(out: &mut [f64]) -> ::cuda_inline::Result<()> {{ {} Ok(()) }}",
        &flags[1..flags.len() - 1],
        case.kernels().map(launch).collect::<String>(),
    )
}

/// The program, or else the errors of each module that has some.
fn build(modules: &[String], is_unchecked: bool) -> Result<PathBuf, BTreeMap<String, String>> {
    let each = |text: fn(&String) -> String| modules.iter().map(text).collect::<String>();
    let list = format!(
        "{} const VALUES: usize = {VALUES}; const CASES: &[Run] = &[{}];",
        each(|name| format!("mod {name};\n")),
        each(|name| format!("{name}::run,")),
    );
    fs::write(crate::scratch().join("cases.rs"), list).unwrap();

    // With `--workspace` the dependencies have the features that `scripts/test` built them with.
    let output = Command::new(env!("CARGO"))
        .args(["test", "--workspace", "--test=nvcc_program", "--no-run"])
        .arg("--message-format=json")
        .envs(is_unchecked.then_some(("CUDA_INLINE_CHECK", "off")))
        .current_dir(crate::ROOT)
        .output()
        .unwrap();
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let mut errors = BTreeMap::<String, String>::new();
    for message in messages.map(Result::<Value, _>::unwrap) {
        if let Some(program) = message["executable"].as_str()
            && message["target"]["name"] == "nvcc_program"
        {
            return Ok(program.into());
        }
        if let Some((module, error)) = error_in(&message["message"]) {
            assert!(modules.contains(&module), "{error}");
            *errors.entry(module).or_default() += &format!("{error}\n");
        }
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(!errors.is_empty(), "{complaint}");
    Err(errors)
}

/// The module and the text of one of rustc's messages, if that is an error.
fn error_in(message: &Value) -> Option<(String, &str)> {
    let file = PathBuf::from(message["spans"][0]["file_name"].as_str()?);
    let module = file.file_stem()?.to_str()?.to_owned();
    (message["level"] == "error").then_some((module, message["message"].as_str()?))
}

fn launch(program: &Path, toolkit: Option<&Path>) -> (Version, Vec<Outcome>) {
    let results = crate::scratch().join("results.json");
    let status = Command::new(program)
        .arg(&results)
        .env("CUDA_INLINE_CACHE_DIR", crate::scratch().join("cache"))
        .envs(toolkit.map(|it| ("CUDA_INLINE_TOOLKIT", it)))
        .status();
    assert!(status.unwrap().success());
    let (nvrtc, results): (String, Vec<Result<Vec<u64>, _>>) =
        serde_json::from_slice(&fs::read(results).unwrap()).unwrap();
    let outcome = |result: Result<Vec<u64>, _>| match result {
        Ok(bits) => Outcome::Values(bits.into_iter().map(f64::from_bits).collect()),
        Err((true, fault)) => Outcome::Fault(fault),
        Err((false, refusal)) => Outcome::Refusal(refusal),
    };
    (
        Version::parse(&nvrtc).unwrap(),
        results.into_iter().map(outcome).collect(),
    )
}
