//! Device linking: a request's own code, its libraries and cudadevrt become one cubin.

use crate::flags::Flags;
use crate::native::{self, InputKind, Link, Linked};
use crate::sources::{c_flags, c_string, restore_names, tidy_log};
use crate::unit_file::is_unit;
use crate::{Artifact, Error, Request, Toolkit, elf, library, workers};

struct LinkInput<'a> {
    name: &'a str,
    kind: InputKind,
    bytes: &'a [u8],
}

/// Replaces the relocatable code in `artifact`, or `lto_ir` if there is any, with linked code.
pub(crate) fn link(
    request: &Request,
    flags: &Flags,
    toolkit: &Toolkit,
    lto_ir: &[u8],
    units: &[(&str, Artifact)],
    artifact: &mut Artifact,
) -> Result<(), Error> {
    let input = |name, kind, bytes| LinkInput { name, kind, bytes };
    let mut inputs = vec![match lto_ir {
        [] => input("the source", InputKind::Cubin, &artifact.cubin),
        _ => input("the source", InputKind::LtoIr, lto_ir),
    }];
    let unit_kind = if flags.lto {
        InputKind::LtoIr
    } else {
        InputKind::Cubin
    };
    inputs.extend(
        units
            .iter()
            .map(|(name, unit)| input(name, unit_kind, &unit.cubin)),
    );
    for it in request.libraries.iter().filter(|it| !is_unit(it)) {
        inputs.push(input(&it.name, library::kind_of(it)?, &it.bytes));
    }
    let archive = request
        .device_runtime
        .then(|| toolkit.read_device_runtime());
    let archive = archive.transpose()?;
    inputs.extend(
        archive
            .as_deref()
            .map(|it| input("cudadevrt", InputKind::Archive, it)),
    );

    let mut options = vec![format!("-arch={}", request.arch)];
    options.extend(code_options(flags));
    if inputs.iter().any(|input| input.kind == InputKind::LtoIr) {
        options.extend(lto_options(flags));
    }
    let linked = run_linker(toolkit, &inputs, &options)?;
    artifact.log += &tidy_log(&linked.log);
    if !linked.failure.is_empty() {
        return Err(failure(artifact, &inputs, &linked.failure));
    }
    if !lto_ir.is_empty() {
        // NVRTC makes no PTX beside LTO-IR, and the linker makes it only out of LTO-IR alone.
        inputs.retain(|input| input.kind == InputKind::LtoIr);
        options.push("-ptx".to_owned());
        artifact.ptx = restore_names(&run_linker(toolkit, &inputs, &options)?.ptx);
    }
    artifact.cubin = linked.cubin;
    Ok(())
}

fn run_linker(
    toolkit: &Toolkit,
    inputs: &[LinkInput],
    options: &[String],
) -> Result<Linked, Error> {
    let prepare = |input: &LinkInput| {
        // PTX is read as a C string, whatever size is given.
        let end: &[u8] = if input.kind == InputKind::Ptx {
            b"\0"
        } else {
            b""
        };
        Ok(native::LinkInput {
            name: c_string(input.name, "a library's name")?,
            kind: input.kind as u32,
            bytes: [input.bytes, end].concat(),
        })
    };
    let linked = workers::call(&Link {
        library: toolkit.linker_path().unwrap_or(toolkit.root()).to_owned(),
        inputs: inputs.iter().map(prepare).collect::<Result<_, Error>>()?,
        options: c_flags(options)?,
    });
    // Some damaged LTO-IR makes the linker of 12.9 end its process.
    linked.map_err(|error| match error {
        Error::Failed { log, .. } => {
            let why = log.trim().trim_start_matches("error: ");
            Error::failed("", "", &format!("while linking {}: {why}", names(inputs)))
        }
        other => other,
    })
}

fn names(inputs: &[LinkInput]) -> String {
    Vec::from_iter(inputs.iter().map(|input| input.name)).join(", ")
}

/// The linker generates code for PTX and LTO-IR, so it gets the flags that bear on that.
fn code_options(flags: &Flags) -> impl Iterator<Item = String> {
    let is_debug = flags.has("--device-debug");
    // Not `-verbose`: before 12.9, the linker would print its report on stderr.
    let own = ["-Xptxas=-v", if is_debug { "-g" } else { "-lineinfo" }].map(String::from);
    let passed = |flag, option| flags.values(flag).map(move |it| format!("{option}={it}"));
    let registers = passed("--maxrregcount", "-maxrregcount");
    own.into_iter()
        .chain(registers)
        .chain(passed("--ptxas-options", "-Xptxas"))
}

/// LTO-IR does not carry these, and without them `--fmad=false` would silently fuse.
fn lto_options(flags: &Flags) -> [String; 5] {
    let is_fast = flags.has("--use_fast_math");
    let switch = |flag, option, default| {
        let is_on = flags.values(flag).last().map_or(default, |it| it == "true");
        format!("{option}={}", u8::from(is_on))
    };
    [
        "-lto".to_owned(),
        switch("--ftz", "-ftz", is_fast),
        switch("--prec-div", "-prec-div", !is_fast),
        switch("--prec-sqrt", "-prec-sqrt", !is_fast),
        switch("--fmad", "-fma", true),
    ]
}

/// The error for a failed link, with what the linker's own messages leave out.
fn failure(artifact: &Artifact, inputs: &[LinkInput], summary: &str) -> Error {
    let has_error = artifact.log.contains("error   : ") || artifact.log.contains("fatal   : ");
    // Beside a proper error, the linker's status lines are noise.
    let lines = artifact
        .log
        .lines()
        .filter(|line| !(has_error && line.starts_with("ERROR ")));
    let mut log: String = lines.flat_map(|line| [line, "\n"]).collect();
    let needed = elf::symbols(&artifact.cubin).filter(|it| it.is_needed);
    let needed: Vec<_> = needed.map(|it| format!("'{}'", it.name)).collect();
    if !has_error && !needed.is_empty() {
        // Before 12.9, an unresolved symbol is reported only on stderr.
        log += &format!(
            "error   : {summary}; the source needs {}\n",
            needed.join(", ")
        );
    }
    // Errors in PTX or LTO-IR do not say which library they are in.
    log += &format!("note: while linking {}\n", names(inputs));
    Error::failed(&log, "", summary)
}
