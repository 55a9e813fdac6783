//! Copies of all that the candidates' launches use, so that each run starts from the same values.
//!
//! A region is saved when a launch first shows it. One that launches write is kept on the GPU, and
//! put back before every run. One that they only read is kept on the host, until it is known whether
//! the closure writes it by other means, as by copying a result over it.

use std::sync::Arc;

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{CudaSlice, CudaStream, DriverError, result};

use super::compare::Tolerance;
use super::memory::Region;
use crate::base::device::stand_in;
use crate::base::{Cause, driver};
use crate::{Ptr, Result};

pub(super) struct Saved<'a> {
    pub stream: &'a Arc<CudaStream>,
    /// In the order in which they were seen.
    pub outputs: Vec<Output>,
    inputs: Vec<(Region, Vec<u8>)>,
    /// The bytes of the inputs that proved constant.
    pub constant_bytes: usize,
    /// The regions that the run in progress has allocated and written; at its end, in that order.
    pub fresh: Vec<Region>,
    /// The newest allocation before the tuning, and before the run in progress.
    newest_at_first: u64,
    newest: u64,
    /// Every stream that a run may have left work on.
    streams: Vec<Arc<CudaStream>>,
}

pub(super) struct Output {
    pub region: Region,
    original: CudaSlice<u8>,
    /// What the reference left there, if it is not the original.
    pub expected: Option<Vec<u8>>,
    /// A second, tighter test, where the usual one would let the original pass.
    pub within_update: Option<Tolerance>,
}

impl<'a> Saved<'a> {
    pub fn new(stream: &'a Arc<CudaStream>) -> Result<Saved<'a>> {
        let newest = newest_allocation(stream)?;
        Ok(Saved {
            stream,
            outputs: Vec::new(),
            inputs: Vec::new(),
            constant_bytes: 0,
            fresh: Vec::new(),
            newest_at_first: newest,
            newest,
            streams: vec![Arc::clone(stream)],
        })
    }

    /// Starts a run, whose own allocations need no saving.
    pub fn begin_run(&mut self) -> Result<()> {
        self.fresh.clear();
        self.newest = newest_allocation(self.stream)?;
        Ok(())
    }

    /// Saves a region that a launch on `stream` is about to use.
    pub fn add(&mut self, region: Region, stream: &Arc<CudaStream>) -> Result<()> {
        for stream in region.stream.iter().chain([stream]) {
            if !self.streams.contains(stream) {
                self.streams.push(Arc::clone(stream));
            }
        }
        if region.stream.is_some() && region.allocation > self.newest {
            let is_new = region.is_written && !self.fresh.iter().any(|it| it.is_same(&region));
            self.fresh.extend(is_new.then_some(region));
            return Ok(());
        }
        if self.outputs.iter().any(|it| it.region.is_same(&region)) {
            return Ok(());
        }
        let input = self.inputs.iter().position(|it| it.0.is_same(&region));
        if !region.is_written && input.is_some() {
            return Ok(());
        }
        self.finish()?;
        match input {
            Some(index) => self.promote(index),
            None if region.is_written => self.add_output(region.address, region),
            None => {
                let original = self.download(&region)?;
                self.inputs.push((region, original));
                Ok(())
            }
        }
    }

    /// `original` is the address of the bytes to keep.
    fn add_output(&mut self, original: u64, region: Region) -> Result<()> {
        // SAFETY: it is filled before it is read.
        let copy = match unsafe { self.stream.alloc(region.bytes) } {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => {
                return Err(Cause::NoRoomToSave("GPU", &region.name, region.bytes).into());
            }
            copy => copy?,
        };
        self.copy(Ptr::of(&copy).address(), original, region.bytes)?;
        driver::finish(self.stream)?;
        self.outputs.push(Output {
            region,
            original: copy,
            expected: None,
            within_update: None,
        });
        Ok(())
    }

    fn promote(&mut self, input: usize) -> Result<()> {
        let (region, original) = &self.inputs[input];
        self.add_output(original.as_ptr() as u64, region.clone())?;
        self.inputs.remove(input);
        Ok(())
    }

    /// Waits for a run, and forgets what it freed.
    pub fn end_run(&mut self) -> Result<()> {
        self.finish()?;
        self.fresh.retain(Region::is_alive);
        self.fresh.sort_by_key(|it| (it.allocation, it.address));
        let regions = self.outputs.iter().map(|it| &it.region);
        let regions = regions.chain(self.inputs.iter().map(|it| &it.0));
        let mut older = regions.filter(|it| it.allocation <= self.newest_at_first);
        let lost = older.find(|it| !it.is_alive()).map(|it| it.name.clone());
        self.outputs.retain(|it| it.region.is_alive());
        self.inputs.retain(|it| it.0.is_alive());
        lost.map_or(Ok(()), |name| Err(Cause::DroppedWhileTuning(&name).into()))
    }

    /// Takes each input that has changed for an output, and says whether there was one.
    pub fn look_at_inputs(&mut self) -> Result<bool> {
        let count = self.inputs.len();
        for index in (0..count).rev() {
            if self.download(&self.inputs[index].0)? != self.inputs[index].1 {
                self.promote(index)?;
            }
        }
        Ok(self.inputs.len() < count)
    }

    /// Takes the inputs that are left for constant.
    pub fn forget_inputs(&mut self) {
        self.constant_bytes += self.inputs.drain(..).map(|it| it.0.bytes).sum::<usize>();
    }

    /// Puts every output back, once the last run has ended.
    pub fn restore(&self) -> Result<()> {
        if self.outputs.is_empty() {
            return Ok(());
        }
        self.finish()?;
        // Where two overlap, the one that was seen first was saved before any write.
        for Output {
            region, original, ..
        } in self.outputs.iter().rev()
        {
            if region.is_alive() {
                self.copy(region.address, Ptr::of(original).address(), region.bytes)?;
            }
        }
        driver::finish(self.stream)
    }

    pub fn clear(&self, region: &Region) -> Result<()> {
        let stream = self.stream.cu_stream();
        // SAFETY: the region is alive, and saved.
        unsafe { result::memset_d8_async(region.address, 0, region.bytes, stream) }?;
        driver::finish(self.stream)
    }

    pub fn download(&self, region: &Region) -> Result<Vec<u8>> {
        self.download_from(region.address, region)
    }

    pub fn original(&self, output: &Output) -> Result<Vec<u8>> {
        self.download_from(Ptr::of(&output.original).address(), &output.region)
    }

    fn download_from(&self, address: u64, region: &Region) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let reserved = bytes.try_reserve_exact(region.bytes);
        reserved.map_err(|_| Cause::NoRoomToSave("host", &region.name, region.bytes))?;
        stand_in::with_unwritten_bytes(|| {
            self.copy(bytes.as_mut_ptr() as u64, address, region.bytes)
        })?;
        driver::finish(self.stream)?;
        // SAFETY: the copy has filled it.
        unsafe { bytes.set_len(region.bytes) };
        Ok(bytes)
    }

    fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        driver::make_current(self.stream.context())?;
        // SAFETY: each caller gives two live ranges, and waits for the copy.
        Ok(unsafe { sys::cuMemcpyAsync(to, from, bytes, self.stream.cu_stream()) }.result()?)
    }

    fn finish(&self) -> Result<()> {
        driver::make_current(self.stream.context())?;
        self.streams.iter().try_for_each(|it| driver::finish(it))
    }
}

/// After an error or a panic too.
impl Drop for Saved<'_> {
    fn drop(&mut self) {
        if !self.inputs.is_empty() {
            let _ = self.end_run();
            let _ = self.look_at_inputs();
        }
        let _ = self.restore();
    }
}

fn newest_allocation(stream: &Arc<CudaStream>) -> Result<u64> {
    // SAFETY: it is never read.
    match unsafe { stream.alloc::<u8>(1) } {
        // Nothing newer can be allocated either.
        Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(u64::MAX),
        byte => Ok(driver::look_up(Ptr::of(&byte?).address()).number),
    }
}
