//! The pipeline: check the request, choose a toolkit, run NVRTC, link.

use crate::dialect::{Adapted, Choices, PRELUDE_NAME};
use crate::flags::Flags;
use crate::libraries::Arrangement;
use crate::native::{Architectures, Compile, Output, Sources, Status};
use crate::sources::{c_flags, restore_names, tidy_log};
use crate::toolkit::{Fit, Need};
use crate::undefined::{self, MADE_UP_VARIABLE};
use crate::unit_file::{self, is_unit};
use crate::{
    Artifact, Error, Goal, LinkedFile, Request, Toolkit, Version, cross, hash, link, ptx, too_old,
    workers,
};
use cuda_inline_model::block::Plan;
use std::sync::Arc;

/// Compiles `request` with the first toolkit that knows its architecture. No cache is used.
pub fn compile(request: &Request) -> Result<Artifact, Error> {
    Job::plan(request, None)?.run()
}

/// A request with its flags checked and its toolkit chosen. Making one loads no library.
pub(crate) struct Job<'a> {
    pub request: &'a Request,
    pub flags: Flags,
    pub toolkit: Arc<Toolkit>,
    pub need: Need,
}

impl<'a> Job<'a> {
    pub fn plan(request: &'a Request, driver: Option<Version>) -> Result<Job<'a>, Error> {
        let flags = Flags::of(request)?;
        let need = Need {
            arch: request.arch,
            driver,
            linker: flags.links(request.goal),
            device_runtime: request.device_runtime && request.goal == Goal::Cubin,
        };
        let toolkit = need.choose()?;
        Ok(Job {
            request,
            flags,
            toolkit,
            need,
        })
    }

    pub fn run(&self) -> Result<Artifact, Error> {
        // A worker can start and load NVRTC while this thread prepares the text.
        let nvrtc = self.toolkit.nvrtc_paths();
        workers::warm_up(&Architectures { nvrtc });
        cross::confirm(self.request, &self.toolkit)?;
        self.toolkit.unpack_headers()?;
        self.attempt(&Choices::default())
            .map_err(|error| too_old::explain(error, self.request, &self.toolkit))
    }

    /// Compiles with `choices`, and again with others if the errors call for that.
    pub fn attempt(&self, choices: &Choices) -> Result<Artifact, Error> {
        let adapted = Adapted::new(self.request, &self.flags, choices, &self.toolkit);
        let fit = self
            .need
            .fit(&self.toolkit, &self.toolkit.architectures()?)?;
        self.attempt_each_way(&adapted, fit, choices)?
            .or_else(|error| {
                match choices.with_long_long(&self.flags.dialect, adapted.names_int64, &error) {
                    Some(choices) => self
                        .attempt(&choices)
                        .map_err(|second| Choices::more_telling(error, second)),
                    None => Err(error),
                }
            })
    }

    /// The verdict on the first arrangement that compiles, or that is not to blame for failing. The
    /// outer result is final.
    fn attempt_each_way(
        &self,
        adapted: &Adapted,
        fit: Fit,
        choices: &Choices,
    ) -> Result<Result<Artifact, Error>, Error> {
        let mut shortcuts =
            Arrangement::shortcuts(self.request, adapted, &self.flags, &self.toolkit);
        loop {
            let shortcut = shortcuts.next();
            let is_last = shortcut.is_none();
            let way = shortcut.unwrap_or_else(|| Arrangement::as_written(adapted));
            let output = self.run_nvrtc(&way, fit)?;
            if let Some(choices) = choices.mending(&output.log) {
                return self.attempt(&choices).map(Ok);
            }
            match self.finish(adapted, output, fit) {
                Err(error) if !is_last && !way.is_blameless(&error, &self.toolkit) => {}
                verdict => return Ok(verdict),
            }
        }
    }

    fn finish(&self, adapted: &Adapted, mut output: Output, fit: Fit) -> Result<Artifact, Error> {
        let verdict = adapted.judge(&output.log, &self.toolkit);
        output.log = verdict.log;
        if verdict.is_refused {
            output.status = Status::Failed("NVRTC_ERROR_COMPILATION".to_owned());
        }
        let lto_ir = std::mem::take(&mut output.lto_ir);
        let mut artifact = self.accept(output, fit)?;
        let units = self.compile_units()?;
        if self.need.linker {
            let (request, toolkit) = (self.request, &self.toolkit);
            link::link(
                request,
                &self.flags,
                toolkit,
                &lto_ir,
                &units,
                &mut artifact,
            )?;
        }
        if lto_ir.is_empty() && !units.is_empty() {
            let all = [&artifact].into_iter().chain(units.iter().map(|it| &it.1));
            artifact.ptx = ptx::join(&Vec::from_iter(all.map(|it| it.ptx.as_str())));
        } else if !lto_ir.is_empty() && !self.need.linker {
            artifact.cubin = lto_ir;
        }
        Ok(artifact)
    }

    /// The name and the code of each source file that the request links.
    fn compile_units(&self) -> Result<Vec<(&'a str, Artifact)>, Error> {
        let units = Vec::from_iter(self.request.libraries.iter().filter(|it| is_unit(it)));
        let compile = |unit: &&'a LinkedFile| Ok((unit.name.as_str(), self.compile_unit(unit)?));
        workers::on_every_core(&units, compile)
            .into_iter()
            .collect()
    }

    /// Its `cubin` is relocatable code, or LTO-IR.
    fn compile_unit(&self, unit: &LinkedFile) -> Result<Artifact, Error> {
        let damaged = || Error::Invalid(format!("cannot link `{}`: it is damaged", unit.name));
        let block = unit_file::block_of(unit).ok_or_else(damaged)?;
        let mut request = Request::of(&block, &Plan::default(), self.request.arch);
        request
            .flags
            .push("--relocatable-device-code=true".to_owned());
        request.defines.clone_from(&self.request.defines);
        (request.abi, request.goal) = (self.request.abi, self.request.goal);
        let unlinked = Job {
            request: &request,
            flags: Flags::of(&request)?,
            toolkit: Arc::clone(&self.toolkit),
            need: Need {
                linker: false,
                ..self.need
            },
        };
        unlinked.run()
    }

    pub fn run_nvrtc(&self, way: &Arrangement, fit: Fit) -> Result<Output, Error> {
        let sources = Sources::new(
            &way.source,
            &way.headers,
            &self.request.names,
            self.toolkit.version(),
        )?;
        let run = |option: &str| self.run_with(way, &sources, fit, option);
        if self.flags.relocatable {
            return run("");
        }
        let mut output = run(&format!("--diag-error={MADE_UP_VARIABLE}"))?;
        if undefined::makes_up_variable(&output.log) {
            // Only relocatable code shows which of the undefined variables a kernel uses.
            undefined::check(&restore_names(&run("--relocatable-device-code=true")?.ptx))?;
            output = run(&format!("--diag-suppress={MADE_UP_VARIABLE}"))?;
        }
        undefined::check(&restore_names(&output.ptx))?;
        Ok(output)
    }

    fn run_with(
        &self,
        way: &Arrangement,
        sources: &Sources,
        fit: Fit,
        option: &str,
    ) -> Result<Output, Error> {
        let mut options = self.options(fit);
        options.retain(|it| !way.defers(it));
        options.extend(
            way.start
                .is_none()
                .then(|| format!("--pre-include={PRELUDE_NAME}")),
        );
        options.extend((!option.is_empty()).then(|| option.to_owned()));
        let required = options.len();
        options.extend(self.optional_options(way.start));
        loop {
            let output = workers::call(&Compile {
                nvrtc: self.toolkit.nvrtc_paths(),
                sources: sources.clone(),
                options: c_flags(&options)?,
                shared_start: way
                    .start
                    .map_or(Vec::new(), |it| self.digest(&it, &options)),
            })?;
            // Asking beats a table of versions, and a refusal takes microseconds.
            let unknown = options[required..].iter().position(|option| {
                matches!(output.status, Status::BadOption) && output.log.contains(option.as_str())
            });
            match unknown {
                Some(index) => options.remove(required + index),
                None => return Ok(output),
            };
        }
    }

    /// Of all that goes into the parsed form of the headers that `start` stands for.
    fn digest(&self, start: &[u8], options: &[String]) -> Vec<u8> {
        let nvrtc = self.toolkit.nvrtc_path().as_os_str().as_encoded_bytes();
        let parts = [start, nvrtc]
            .into_iter()
            .chain(options.iter().map(String::as_bytes));
        hash::sha256(&Vec::from_iter(parts)).into()
    }

    /// The user's flags, and those of ours that every NVRTC has. None of ours changes numerics.
    fn options(&self, fit: Fit) -> Vec<String> {
        let flags = &self.flags;
        let mut options = flags.list.clone();
        let mut add = |option: &str| options.push(option.to_owned());
        if self.makes_cubin(fit) {
            add(&format!("--gpu-architecture={}", fit.arch()));
            add("--ptxas-options=-v");
        } else {
            add(&format!("--gpu-architecture={}", fit.arch().virtual_name()));
        }
        if flags.lto && self.request.goal == Goal::Cubin {
            add("--dlink-time-opt");
        }
        if flags.relocatable {
            add("--relocatable-device-code=true");
        }
        if !flags.has("--std") {
            add(&format!("--std={}", flags.dialect.standard().name()));
        }
        // With line information, NVRTC 12.0 recurses without end on code as plain as `half = 2`.
        let can_add_lines = self.toolkit.version() > Version::new(12, 0);
        if can_add_lines && !flags.has("--device-debug") && !flags.has("--generate-line-info") {
            add("--generate-line-info");
        }
        // `cuda.h` needs this, as do the unannotated `constexpr` functions that nvcc lets through.
        if !flags.has("--device-as-default-execution-space") {
            add("--device-as-default-execution-space");
        }
        for folder in self.toolkit.include_dirs() {
            add(&format!("--include-path={}", folder.display()));
        }
        options
    }

    /// Flags that only some versions of NVRTC have.
    fn optional_options(&self, start: Option<[u8; 32]>) -> Vec<String> {
        // Texts that share parsed headers share the names in them, unless they may be linked.
        let shared = start.filter(|_| !self.flags.relocatable);
        let seed = shared.unwrap_or_else(|| hash::sha256(&[self.request.source.as_bytes()]));
        let mut options = vec![
            // Otherwise NVRTC loads and initialises the driver, to use the driver's cache.
            "--no-cache".to_owned(),
            // Otherwise it lifts the stack limit of the whole process.
            "--modify-stack-limit=false".to_owned(),
            // Otherwise names in anonymous namespaces can hold the process id.
            format!("--frandom-seed=0x{}", hash::hex(&seed[..4])),
        ];
        if self.flags.dialect.abi.is_linux() {
            // nvcc always has `__int128` there.
            options.push("--device-int128".to_owned());
        }
        if self.request.goal == Goal::Syntax {
            options.push("--fdevice-syntax-only".to_owned());
        }
        options.retain(|option| !self.flags.has(option.split('=').next().unwrap_or(option)));
        options
    }

    fn makes_cubin(&self, fit: Fit) -> bool {
        self.request.goal == Goal::Cubin && matches!(fit, Fit::Exact(_))
    }

    /// Turns NVRTC's output into an artifact or an error.
    fn accept(&self, mut output: Output, fit: Fit) -> Result<Artifact, Error> {
        let log = tidy_log(&output.log);
        let ptx = restore_names(&output.ptx);
        self.check_status(&output.status, &log, &ptx)?;
        let found = |(lowered, name): (String, _)| {
            let summary = format!("`{name}` names no kernel or device variable");
            Some(lowered)
                .filter(|it| !it.is_empty())
                .ok_or_else(|| Error::failed(&log, &ptx, &summary))
        };
        let lowered = output.lowered.into_iter().zip(&self.request.names);
        if !self.makes_cubin(fit) {
            output.cubin.clear();
        }
        Ok(Artifact {
            lowered: lowered.map(found).collect::<Result<_, _>>()?,
            cubin: output.cubin,
            ptx,
            log,
        })
    }

    fn check_status(&self, status: &Status, log: &str, ptx: &str) -> Result<(), Error> {
        match status {
            Status::Compiled => Ok(()),
            Status::BadOption => Err(Error::Invalid(format!(
                "NVRTC refuses a flag: {}",
                log.replace("nvrtc: error: ", "").trim()
            ))),
            Status::Failed(name) => {
                let error = Error::failed(log, ptx, &format!("NVRTC failed with {name}"));
                Err(error.with_note(self.toolkit.missing_header_hint(log)))
            }
        }
    }
}

/// The options that `request` is compiled with, one to a line; with no toolkit, the user's own.
pub(crate) fn describe_options(request: &Request, driver: Option<Version>) -> String {
    let options = match Job::plan(request, driver) {
        Ok(job) => [
            job.options(Fit::Exact(request.arch)),
            job.optional_options(None),
        ]
        .concat(),
        Err(_) => Flags::of(request).map_or_else(|_| request.flags.clone(), |flags| flags.list),
    };
    options.iter().flat_map(|option| [option, "\n"]).collect()
}
