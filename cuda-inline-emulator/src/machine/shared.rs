//! A block's shared memory, and the record of who touched it that races are found in.
//!
//! Each 4-byte word has a history, which splits into one for each byte at the first narrower
//! access. A history holds the last plain write, and two each of the reads and of the volatile or
//! atomic writes since. Keeping two and not all can miss a race, but cannot invent one.

use std::ops::Range;
use std::slice;

use super::order::Order;
use super::report::Fault;
use super::undefined::Origin;
use crate::address::{MAX_SHARED_ARRAYS, Region};
use crate::launch::MAX_SHARED_BYTES;
use crate::program::WARP_SIZE;
use crate::source_map::Site;

const WORD: usize = 4;

#[derive(Default)]
pub(super) struct SharedMemory {
    pub bytes: Vec<u8>,
    arrays: Vec<Array>,
    words: Vec<Word>,
}

pub(super) struct Array {
    /// `None` for the dynamic memory, which every `extern __shared__` array names.
    pub variable: Option<usize>,
    pub range: Range<usize>,
}

/// One access to shared memory. The default is one from before any block started.
#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    pub time: u64,
    pub site: Site,
    pub thread: u16,
    pub writes: bool,
    pub strong: bool,
}

#[derive(Clone)]
enum Word {
    Whole(History),
    Bytes(Box<[History; WORD]>),
}

#[derive(Clone, Copy, Default)]
struct History {
    write: Touch,
    strong_writes: [Touch; 2],
    reads: [Touch; 2],
    /// Set if what was last written was itself undefined.
    undefined: Option<Origin>,
}

impl SharedMemory {
    /// The shared address of a variable, which gets its memory when it is first asked for.
    pub fn address(&mut self, variable: Option<usize>, size: usize) -> Result<u64, Fault> {
        let known = self
            .arrays
            .iter()
            .position(|array| array.variable == variable);
        let index = known.unwrap_or(self.arrays.len());
        if known.is_none() {
            let total = size
                + self
                    .arrays
                    .iter()
                    .map(|array| array.range.len())
                    .sum::<usize>();
            if total > MAX_SHARED_BYTES || index == MAX_SHARED_ARRAYS {
                return Err(Fault::TooMuchShared);
            }
            let start = self.bytes.len();
            self.arrays.push(Array {
                variable,
                range: start..start + size,
            });
            self.bytes.resize(start + size.next_multiple_of(WORD), 0);
            self.words
                .resize(self.bytes.len() / WORD, Word::Whole(History::default()));
        }
        // Index 0 stays unused, so that a small integer is no valid address.
        Ok(u64::from(Region::Shared.address(index + 1) as u32))
    }

    pub fn array(&self, index: usize) -> Option<&Array> {
        self.arrays.get(index.checked_sub(1)?)
    }

    /// Records a read, and says whether any of it is defined. An `Err` is the access it races with.
    #[inline(always)]
    pub fn read(
        &mut self,
        range: Range<usize>,
        touch: Touch,
        order: &Order,
    ) -> Result<bool, Touch> {
        let mut defined = false;
        for word in self.words(&range) {
            for history in word.histories(&range) {
                first_conflict(slice::from_ref(&history.write), touch, order)?;
                first_conflict(&history.strong_writes, touch, order)?;
                remember(&mut history.reads, touch, order);
                defined |= history.is_written(order) && history.undefined.is_none();
            }
        }
        Ok(defined)
    }

    /// The origin of an undefined value that was stored here. `None` if nothing was.
    pub fn stored_origin(&mut self, range: Range<usize>, order: &Order) -> Option<Origin> {
        let history = self.words(&range).first_mut()?.histories(&range).first()?;
        history.undefined.filter(|_| history.is_written(order))
    }

    /// Records a write. An `Err` is the access that it races with.
    #[inline(always)]
    pub fn write(
        &mut self,
        range: Range<usize>,
        touch: Touch,
        unchanged: bool,
        undefined: Option<Origin>,
        order: &Order,
    ) -> Result<(), Touch> {
        for word in self.words(&range) {
            for history in word.histories(&range) {
                history.record_write(touch, unchanged, order)?;
                history.undefined = undefined;
            }
        }
        Ok(())
    }

    #[inline]
    fn words(&mut self, range: &Range<usize>) -> &mut [Word] {
        &mut self.words[range.start / WORD..range.end.div_ceil(WORD)]
    }
}

impl Word {
    /// The histories that an aligned access covers in this word.
    #[inline(always)]
    fn histories(&mut self, access: &Range<usize>) -> &mut [History] {
        if let (Word::Whole(history), true) = (&*self, access.len() < WORD) {
            *self = Word::Bytes(Box::new([*history; WORD]));
        }
        match self {
            Word::Whole(history) => slice::from_mut(history),
            Word::Bytes(bytes) => &mut bytes[access.start % WORD..][..access.len().min(WORD)],
        }
    }
}

impl History {
    #[inline]
    fn is_written(&self, order: &Order) -> bool {
        order.is_in_this_block(&self.write) || order.is_in_this_block(&self.strong_writes[0])
    }

    #[inline]
    fn record_write(&mut self, touch: Touch, unchanged: bool, order: &Order) -> Result<(), Touch> {
        // Many threads storing one value, as in `found = true`, get the same outcome in any order.
        let repeats = unchanged && !touch.strong && !order.precedes(&self.write, touch.thread);
        if !repeats {
            first_conflict(slice::from_ref(&self.write), touch, order)?;
            first_conflict(&self.reads, touch, order)?;
        }
        first_conflict(&self.strong_writes, touch, order)?;
        if touch.strong {
            remember(&mut self.strong_writes, touch, order);
        } else {
            self.write = touch;
        }
        Ok(())
    }
}

#[inline(always)]
fn first_conflict(earlier: &[Touch], touch: Touch, order: &Order) -> Result<(), Touch> {
    let conflicts = |earlier: &&Touch| {
        !(order.precedes(earlier, touch.thread) || (earlier.strong && touch.strong))
    };
    earlier
        .iter()
        .find(conflicts)
        .map_or(Ok(()), |earlier| Err(*earlier))
}

/// Keeps the two accesses that a later one is least likely to be ordered after.
#[inline(always)]
fn remember(kept: &mut [Touch; 2], touch: Touch, order: &Order) {
    let warp = |touch: &Touch| usize::from(touch.thread) / WARP_SIZE;
    if order.precedes(&kept[0], touch.thread) {
        kept[0] = touch;
    } else if order.precedes(&kept[1], touch.thread) || warp(&kept[0]) == warp(&kept[1]) {
        kept[1] = touch;
    }
}
