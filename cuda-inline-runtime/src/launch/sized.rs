//! A launch with arguments whose sizes only the compiled kernel can confirm.

use std::sync::Arc;

use cudarc::driver::CudaContext;

use super::Launch;
use crate::argument::Lowered;
use crate::argument::bytes::check_size;
use crate::{Config, Kernel, Result};

impl Kernel {
    /// As [`Kernel::launch_lowered`], for a kernel that takes a [`Bytes`](crate::Bytes).
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch_lowered`].
    #[doc(hidden)]
    pub unsafe fn launch_sized<const N: usize>(
        &self,
        config: impl Config,
        arguments: [Lowered<'_>; N],
    ) -> Result<()> {
        let grid = config.grid();
        // SAFETY: it is dropped before the config and the arguments are used again.
        let launch = unsafe { Launch::new(self, &grid, config.named_stream(), &arguments) }?;
        if let Some(launch) = launch {
            let checked = self.check_sizes(launch.stream().context(), &arguments);
            checked.map_err(|error| self.name_in(error))?;
        }
        // SAFETY: the caller's promise, and each value is as long as its parameter.
        unsafe { self.launch_lowered(config, arguments) }
    }

    fn check_sizes(&self, context: &Arc<CudaContext>, arguments: &[Lowered<'_>]) -> Result<()> {
        let mut answers = self.function(context)?.unseen.iter();
        answers
            .try_for_each(|it| check_size(it, arguments[it.position].size(), || self.parameters()))
    }
}
