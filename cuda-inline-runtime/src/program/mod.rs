//! Kernels whose source is made at run time.

mod arg;
mod kernel;

use std::sync::{Arc, OnceLock};

pub use arg::Arg;
pub use kernel::ProgramKernel;

use cuda_inline_model::is_identifier;

use crate::Result;
use crate::base::{Cause, lock};
use crate::kernel::program::{ProgramState, Text};
use crate::kernel::{Definition, Kernel};

/// CUDA C++ that is known only at run time, such as a fused expression.
///
/// It shares the disk cache with `cuda!`. Nothing is cut from the text, so it holds no host code,
/// and includes the standard headers that it uses.
///
/// ```
/// # use cuda_inline::Program;
/// let expression = "x * x + 1";
/// let source = format!("__global__ void map(float* all) {{ float x = *all; *all = {expression}; }}");
/// let map = Program::new(source).flags(["--use_fast_math"]).kernel("map")?;
/// # cuda_inline::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Program {
    text: Text,
    state: OnceLock<Arc<ProgramState>>,
}

impl Program {
    /// A program with this main source.
    pub fn new(source: impl Into<String>) -> Program {
        Program::of(Text {
            source: source.into(),
            ..Text::default()
        })
    }

    fn of(text: Text) -> Program {
        let state = OnceLock::new();
        Program { text, state }
    }

    /// Adds a header that the source can include by exactly this name.
    pub fn header(mut self, name: impl Into<String>, text: impl Into<String>) -> Program {
        self.text
            .headers
            .push(cuda_inline_compiler::Header::new(name, text));
        Program::of(self.text)
    }

    /// Adds NVRTC flags.
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<String>>) -> Program {
        self.text.flags.extend(flags.into_iter().map(Into::into));
        Program::of(self.text)
    }

    /// The kernel of this name: `fused`, `ns::fused` or `fused<float, 4>`.
    ///
    /// Nothing is compiled yet. The kernels that are asked for before the first of them is used
    /// are compiled together, and share the program's `__device__` variables.
    ///
    /// # Errors
    ///
    /// If `name` is not the shape of a C++ name.
    pub fn kernel(&self, name: &str) -> Result<ProgramKernel> {
        if !is_kernel_name(name) {
            return Err(Cause::KernelName(name).into());
        }
        let make = || Arc::new(ProgramState::new(self.text.clone()));
        let state = self.state.get_or_init(make);
        lock(&state.names).insert(name.to_owned());
        let definition = Definition::Program(Arc::clone(state), name.to_owned());
        Ok(ProgramKernel::new(Kernel::new(definition)))
    }
}

/// The name goes into C++ that we write, so it must be nothing but a name.
fn is_kernel_name(name: &str) -> bool {
    let (path, arguments) = name.split_at(name.find('<').unwrap_or(name.len()));
    let depths = arguments.chars().scan(0, |depth, c| {
        *depth += i32::from(c == '<') - i32::from(c == '>');
        Some(*depth)
    });
    let closes_at_end = depths.take_while(|&depth| depth > 0).count() + 1 == arguments.len();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_<>:,*- ".contains(c);
    path.split("::").all(is_identifier)
        && arguments.chars().all(is_plain)
        && (arguments.is_empty() || closes_at_end)
}
