//! Device linking: a request's own code, its libraries and cudadevrt become one cubin.

use crate::compile::{Job, tidy_log};
use crate::native::{InputKind, LinkInput};
use crate::{Artifact, Error, diagnostic, elf, library};

/// Replaces the relocatable code in `artifact`, or `lto_ir` if there is any, with linked code.
pub(crate) fn link(job: &Job, lto_ir: &[u8], artifact: &mut Artifact) -> Result<(), Error> {
    let (kind, bytes) = match lto_ir {
        [] => (InputKind::Cubin, artifact.cubin.as_slice()),
        _ => (InputKind::LtoIr, lto_ir),
    };
    let mut inputs = vec![LinkInput {
        name: "the source",
        kind,
        bytes,
    }];
    for library in &job.request.libraries {
        let (name, bytes) = (library.name.as_str(), library.bytes.as_slice());
        inputs.push(LinkInput {
            name,
            kind: library::kind_of(library)?,
            bytes,
        });
    }
    let device_runtime;
    if job.request.device_runtime {
        device_runtime = job.toolkit.read_device_runtime()?;
        let (name, bytes) = ("cudadevrt", device_runtime.as_slice());
        inputs.push(LinkInput {
            name,
            kind: InputKind::Archive,
            bytes,
        });
    }

    let linker = job.toolkit.load_linker()?;
    let mut options = options(
        job,
        inputs.iter().any(|input| input.kind == InputKind::LtoIr),
    );
    let linked = linker.link(&inputs, &options)?;
    artifact.log += &tidy_log(&linked.log);
    if let Some(summary) = linked.failure {
        return Err(failure(artifact, &inputs, &summary));
    }
    if !lto_ir.is_empty() {
        // NVRTC makes no PTX beside LTO-IR, and the linker makes it only out of LTO-IR alone.
        inputs.retain(|input| input.kind == InputKind::LtoIr);
        options.push("-ptx".to_owned());
        artifact.ptx = crate::sources::restore_names(&linker.link(&inputs, &options)?.ptx);
    }
    artifact.cubin = linked.cubin;
    Ok(())
}

/// The linker generates code for PTX and LTO-IR, so it gets the flags that bear on that.
fn options(job: &Job, lto: bool) -> Vec<String> {
    let flags = &job.flags;
    let mut options = vec![format!("-arch={}", job.request.arch)];
    // Not `-verbose`: before 12.9, the linker would print its report on stderr.
    options.push("-Xptxas=-v".to_owned());
    options.push(
        if flags.has("--device-debug") {
            "-g"
        } else {
            "-lineinfo"
        }
        .to_owned(),
    );
    options.extend(
        flags
            .values("--maxrregcount")
            .map(|n| format!("-maxrregcount={n}")),
    );
    options.extend(
        flags
            .values("--ptxas-options")
            .map(|option| format!("-Xptxas={option}")),
    );
    if lto {
        options.push("-lto".to_owned());
        // LTO-IR does not carry these, and without them `--fmad=false` would silently fuse.
        let fast = flags.has("--use_fast_math");
        for (flag, option, default) in [
            ("--ftz", "-ftz", fast),
            ("--prec-div", "-prec-div", !fast),
            ("--prec-sqrt", "-prec-sqrt", !fast),
            ("--fmad", "-fma", true),
        ] {
            let on = flags
                .values(flag)
                .last()
                .map_or(default, |value| value == "true");
            options.push(format!("{option}={}", u8::from(on)));
        }
    }
    options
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
    let needed = elf::symbols(&artifact.cubin).filter(|(_, is_needed)| *is_needed);
    let needed: Vec<_> = needed.map(|(name, _)| format!("'{name}'")).collect();
    if !has_error && !needed.is_empty() {
        // Before 12.9, an unresolved symbol is reported only on stderr.
        log += &format!(
            "error   : {summary}; the source needs {}\n",
            needed.join(", ")
        );
    }
    // Errors in PTX or LTO-IR do not say which library they are in.
    let names: Vec<_> = inputs.iter().map(|input| input.name).collect();
    log += &format!("note: while linking {}\n", names.join(", "));
    diagnostic::failure(&log, "", summary)
}
