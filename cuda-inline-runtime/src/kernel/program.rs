//! The modules of a [`Program`](crate::Program).

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, Weak};
use std::time::Instant;
use std::{fmt, mem};

use cuda_inline_compiler::block::Symbol;
use cuda_inline_compiler::{Arch, Code, Goal, Header, Request, probe, sha256};
use cudarc::driver::CudaContext;

use crate::base::error::from_compiler;
use crate::base::{List, lock};
use crate::module::{Manifest, Module, Purpose};
use crate::order::pause;
use crate::{Compiled, Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    pub source: String,
    pub headers: Vec<Header>,
    pub flags: Vec<String>,
}

/// What a program's kernels have in common. Dropping it unloads their modules.
pub(crate) struct ProgramState {
    pub text: Text,
    /// Every name asked for so far, so that one compile serves them all.
    pub names: Mutex<BTreeSet<String>>,
    modules: Mutex<Vec<Built>>,
    /// Where its kernels may still be running.
    running_in: List<usize, Weak<CudaContext>>,
}

struct Built {
    purpose: Purpose,
    names: Vec<String>,
    module: Arc<Module>,
}

pub(crate) struct Found {
    pub compiled: Compiled,
    /// A lowered name that spells out the kernel's parameters.
    pub signature: String,
}

impl Text {
    pub fn hash(&self) -> [u8; 32] {
        let flags = self.flags.join("\n");
        let headers = self.headers.iter().flat_map(|it| [&it.name, &it.text]);
        let parts = [&self.source, &flags].into_iter().chain(headers);
        sha256(&Vec::from_iter(parts.map(String::as_bytes)))
    }

    fn request(&self, names: &[String], arch: Arch) -> Request {
        let line = "#line 1 \"/cuda-inline/program.cu\"";
        let source = format!("{}\n{line}\n{}\n\n", probe::PRELUDE, self.source);
        let mut request = Request::new(format!("program: {}", names.join(", ")), arch, source);
        request.headers.clone_from(&self.headers);
        request.flags.clone_from(&self.flags);
        let headers = self.headers.iter().map(|it| &it.text);
        let mut texts = headers.chain([&self.source]);
        request.device_runtime = texts.any(|text| Code::of(text).launches_kernel());
        for name in names {
            request.names.push(probe::kernel_expression(name));
            request.names.push(probe::signature_expression(name));
        }
        request
    }
}

impl Built {
    fn find(&self, name: &str) -> Option<Found> {
        let index = self.names.iter().position(|it| it == name)?;
        let pairs = self.module.artifact.lowered.as_chunks().0;
        let [lowered, signature] = pairs.get(index)?.clone();
        let symbol = Symbol {
            unseen: Vec::new(),
            lowered,
            shared_bytes: None,
        };
        let compiled = Compiled::new(&self.module, symbol);
        Some(Found {
            compiled,
            signature,
        })
    }
}

impl ProgramState {
    pub fn new(text: Text) -> ProgramState {
        ProgramState {
            text,
            names: Mutex::default(),
            modules: Mutex::default(),
            running_in: List::new(),
        }
    }

    pub fn note_launch_in(&self, context: &Arc<CudaContext>) {
        let key = Arc::as_ptr(context).addr();
        self.running_in.get_or_make(key, || Arc::downgrade(context));
    }

    /// The kernel of this name, which is compiled if no module has it yet.
    pub fn find(&self, name: &str, purpose: Purpose) -> Result<Found> {
        let found_in = |built: &Built| built.find(name).expect("it was just compiled");
        // A module that will not run is not kept, so that `compile` reports the cache. Nor does it
        // need the lock, which a forked child would find taken.
        if purpose.driver.is_none() {
            return Ok(found_in(&self.build_with(name, purpose)?));
        }
        let mut modules = lock(&self.modules);
        let mut fitting = modules.iter().filter(|built| built.purpose == purpose);
        if let Some(found) = fitting.find_map(|built| built.find(name)) {
            return Ok(found);
        }
        let built = self.build_with(name, purpose)?;
        let found = found_in(&built);
        modules.push(built);
        Ok(found)
    }

    /// A module with `name` and every other kernel that was asked for. One wrong name must not part
    /// the others, which share variables.
    fn build_with(&self, name: &str, purpose: Purpose) -> Result<Built> {
        let mut names = Vec::from_iter(lock(&self.names).iter().cloned());
        match self.build(names.clone(), purpose) {
            Err(Error::Compile { .. }) if names.len() > 1 => {}
            built => return built,
        }
        let goal = Goal::Syntax;
        let check = |name: &str| self.build(vec![name.to_owned()], Purpose { goal, ..purpose });
        check(name)?;
        names.retain(|name| check(name).is_ok());
        self.build(names, purpose)
    }

    fn build(&self, names: Vec<String>, purpose: Purpose) -> Result<Built> {
        let request = self.text.request(&names, purpose.arch);
        let began = Instant::now();
        let (artifact, origin) = purpose.fetch(request).map_err(from_compiler)?;
        let manifest = Manifest {
            fetched_in: began.elapsed(),
            ..Manifest::default()
        };
        Ok(Built {
            purpose,
            names,
            module: Arc::new(Module::new(artifact, origin, manifest)),
        })
    }
}

impl Drop for ProgramState {
    fn drop(&mut self) {
        let contexts: Vec<_> = self.running_in.values().filter_map(Weak::upgrade).collect();
        if !contexts.is_empty() {
            pause::drop_when_idle(contexts, mem::take(&mut *lock(&self.modules)));
        }
    }
}

impl fmt::Debug for ProgramState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ProgramState")
            .finish_non_exhaustive()
    }
}
