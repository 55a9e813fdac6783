//! Launching a kernel whose signature only the compiler knows.

use std::any::TypeId;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use cuda_inline_compiler::probe::{self, Parameter};
use cudarc::driver::CudaContext;

use super::arg::{self, Arg};
use crate::argument::Lowered;
use crate::base::{Cause, List};
use crate::kernel::Definition;
use crate::launch::{Guard, Launch, NO_POINTERS};
use crate::module::Purpose;
use crate::{Config, Kernel, Result};

/// A kernel of a [`Program`](crate::Program). Its modules are unloaded once the program and all its kernels are
/// dropped.
///
/// ```no_run
/// # use cuda_inline::{Grid, Program};
/// let greet = Program::new(r#"__global__ void greet() { printf("hello\n"); }"#).kernel("greet")?;
/// # let stream = cuda_inline::context(0)?.default_stream();
/// // SAFETY: it touches no memory.
/// unsafe { greet.launch(Grid::new(1, 1).on(&stream), []) }?;
/// # cuda_inline::Result::<()>::Ok(())
/// ```
#[derive(Clone)]
pub struct ProgramKernel(Arc<Inner>);

struct Inner {
    kernel: Kernel,
    /// By device ordinal.
    signatures: List<usize, Signature>,
}

/// Each parameter, with the Rust types already accepted for it.
type Signature = Vec<(Parameter, List<TypeId, ()>)>;

impl ProgramKernel {
    pub(super) fn new(kernel: Kernel) -> Self {
        let signatures = List::new();
        ProgramKernel(Arc::new(Inner { kernel, signatures }))
    }

    /// Compiles on first use, checks the arguments against the signature that the compiler
    /// reports, and launches.
    ///
    /// # Safety
    ///
    /// The kernel must be sound for this grid and these arguments. Of a struct, only the name, size
    /// and alignment are checked.
    pub unsafe fn launch<'a>(
        &self,
        config: impl Config,
        mut arguments: impl AsMut<[Arg<'a>]>,
    ) -> Result<()> {
        let arguments = arguments.as_mut();
        let count = arguments.len();
        let mut types = Scratch::new(count, || Arg::null().ty);
        let mut lowered = Scratch::new(count, || Lowered::address(0));
        for (index, argument) in arguments.iter_mut().enumerate() {
            (types[index], lowered[index]) = (argument.ty, argument.lowered.reborrow());
        }
        let grid = config.grid();
        // SAFETY: the config and the arguments outlive the launch.
        let launch = unsafe { Launch::new(self, &grid, config.named_stream(), &lowered) }?;
        let Some(launch) = launch else {
            return Ok(());
        };
        self.check(&types, launch.stream().context())
            .map_err(|error| self.name_in(error))?;
        let words = &mut Scratch::new(count, || [0; 2]);
        let pointers = &mut Scratch::new(count, || NO_POINTERS);
        let guards = &mut Scratch::new(count, || Guard::NONE);
        // SAFETY: the types were just checked, and the rest is the caller's promise.
        unsafe { launch.run(&mut lowered, words, pointers, guards) }
    }

    fn check(&self, types: &[arg::Type], context: &Arc<CudaContext>) -> Result<()> {
        let Definition::Program(program, name) = &self.definition else {
            unreachable!("it was made by `Program::kernel`")
        };
        let read = || read_signature(&program.find(name, Purpose::of(context)?)?.signature);
        let signature = self.0.signatures.get_or_try_make(context.ordinal(), read)?;
        if signature.len() != types.len() {
            let taken = Vec::from_iter(signature.iter().map(|(it, _)| it.spelling.as_str()));
            return Err(Cause::ArgumentCount(&taken, types.len()).into());
        }
        for (position, ((parameter, accepted), ty)) in (1..).zip(signature.iter().zip(types)) {
            accepted.get_or_try_make(ty.id, || ty.check(position, parameter))?;
        }
        program.note_launch_in(context);
        Ok(())
    }
}

fn read_signature(lowered: &str) -> Result<Signature> {
    let parameters = probe::signature(lowered).ok_or(Cause::UnreadableSignature(lowered))?;
    Ok(parameters.into_iter().map(|it| (it, List::new())).collect())
}

impl Deref for ProgramKernel {
    type Target = Kernel;

    fn deref(&self) -> &Kernel {
        &self.0.kernel
    }
}

impl fmt::Debug for ProgramKernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.kernel.fmt(formatter)
    }
}

/// A slice that stays off the heap for any usual number of arguments.
enum Scratch<T> {
    Stack([T; 32], usize),
    Heap(Vec<T>),
}

impl<T> Scratch<T> {
    fn new(len: usize, fill: impl Fn() -> T) -> Self {
        match len {
            ..=32 => Scratch::Stack(std::array::from_fn(|_| fill()), len),
            _ => Scratch::Heap(std::iter::repeat_with(fill).take(len).collect()),
        }
    }
}

impl<T> Deref for Scratch<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        match self {
            Scratch::Stack(items, len) => &items[..*len],
            Scratch::Heap(items) => items,
        }
    }
}

impl<T> DerefMut for Scratch<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Scratch::Stack(items, len) => &mut items[..*len],
            Scratch::Heap(items) => items,
        }
    }
}
