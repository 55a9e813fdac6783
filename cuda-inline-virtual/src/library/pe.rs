//! Writes a DLL for x86-64 whose functions only jump, each through a slot of its own.
//!
//! A DLL can export only addresses within itself, and ours differ from run to run. With the slots
//! filled once it is loaded, the file is the same every time. It has a page of headers, a section
//! with the slots, and one with the jumps and the export tables. Each is where it will be in memory.

/// The export under which the slots are found. They are in the order of the functions.
pub(super) const SLOTS: &str = "slots";

const PAGE: usize = 0x1000;
const JUMP_BYTES: usize = 16;
const DIRECTORY_BYTES: usize = 40;
const DIRECTORIES: usize = 16;

const EXECUTABLE_LARGE_DLL: usize = 0x2022;
const MOVABLE_WITH_NO_EXECUTE: usize = 0x0160;
const READABLE_CODE: usize = 0x6000_0020;
const WRITABLE_DATA: usize = 0xc000_0040;

#[derive(Default)]
struct Image(Vec<u8>);

impl Image {
    /// Appends numbers of so many bytes each.
    fn put(&mut self, bytes: usize, numbers: impl IntoIterator<Item = usize>) {
        for number in numbers {
            self.0.extend(&(number as u64).to_le_bytes()[..bytes]);
        }
    }

    fn pad_to(&mut self, offset: usize) {
        self.0.resize(offset, 0);
    }
}

/// Where the parts after the headers begin. The slots come first, as their size is known at once.
struct Layout {
    slots: usize,
    jumps: usize,
    exports: usize,
}

/// A DLL called `name` that exports `functions`.
pub(super) fn build(name: &str, functions: &[&str]) -> Vec<u8> {
    let jumps = PAGE + (8 * functions.len()).next_multiple_of(PAGE);
    let layout = Layout {
        slots: PAGE,
        jumps,
        exports: jumps + JUMP_BYTES * functions.len(),
    };
    let tables = export_tables(name, functions, &layout);
    let end = (layout.exports + tables.len()).next_multiple_of(PAGE);
    let mut image = headers(&layout, tables.len(), end);
    image.pad_to(layout.jumps);
    for index in 0..functions.len() {
        jump(&mut image, layout.slots + 8 * index);
    }
    image.0.extend(tables);
    image.pad_to(end);
    image.0
}

/// A thread that comes before the slot is filled waits for that.
fn jump(image: &mut Image, slot: usize) {
    let start = image.0.len();
    // again: mov rax, [rip + slot]
    image.0.extend([0x48, 0x8b, 0x05]);
    image.put(4, [slot.wrapping_sub(start + 7)]);
    // test rax, rax; jz again; jmp rax
    image.0.extend([0x48, 0x85, 0xc0, 0x74, 0xf4, 0xff, 0xe0]);
    image.pad_to(start + JUMP_BYTES);
}

fn export_tables(name: &str, functions: &[&str], layout: &Layout) -> Vec<u8> {
    let jumps = (layout.jumps..).step_by(JUMP_BYTES);
    let mut exports = Vec::from_iter(functions.iter().copied().zip(jumps));
    exports.push((SLOTS, layout.slots));
    // The loader bisects them.
    exports.sort();
    let count = exports.len();
    let addresses = layout.exports + DIRECTORY_BYTES;
    let (names, ordinals) = (addresses + 4 * count, addresses + 8 * count);
    let mut texts = Vec::new();
    let mut add_text = |text: &str| {
        let address = ordinals + 2 * count + texts.len();
        texts.extend(text.bytes().chain([0]));
        address
    };

    let mut tables = Image::default();
    let first_ordinal = 1;
    tables.put(4, [0, 0, 0, add_text(name), first_ordinal, count, count]);
    tables.put(4, [addresses, names, ordinals]);
    tables.put(4, exports.iter().map(|it| it.1));
    tables.put(4, exports.iter().map(|it| add_text(it.0)));
    tables.put(2, 0..count);
    [tables.0, texts].concat()
}

fn headers(layout: &Layout, export_bytes: usize, end: usize) -> Image {
    let (data_bytes, code_bytes) = (layout.jumps - layout.slots, end - layout.jumps);
    let mut image = Image(b"MZ".to_vec());
    image.pad_to(0x3c);
    image.put(4, [0x40]);
    image.0.extend(b"PE\0\0");
    // The machine and the number of sections; no date or symbols; the size of the next header.
    image.put(2, [0x8664, 2]);
    image.put(4, [0; 3]);
    image.put(2, [112 + 8 * DIRECTORIES, EXECUTABLE_LARGE_DLL]);
    // It has 64 bits and no entry point.
    image.put(2, [0x20b, 0]);
    image.put(4, [code_bytes, data_bytes, 0, 0, layout.jumps]);
    // The preferred address; the alignment in memory and in the file.
    image.put(4, [0x8000_0000, 1, PAGE, PAGE]);
    // The versions of the system, the image and the subsystem; the sizes; no checksum.
    image.put(2, [6, 0, 0, 0, 6, 0]);
    image.put(4, [0, end, PAGE, 0]);
    // The console's subsystem; a stack and a heap, which a DLL does not use.
    image.put(2, [3, MOVABLE_WITH_NO_EXECUTE]);
    image.put(8, [1 << 20, PAGE, 1 << 20, PAGE]);
    image.put(4, [0, DIRECTORIES, layout.exports, export_bytes]);
    image.put(8, [0; DIRECTORIES - 1]);
    for (name, start, bytes, kind) in [
        (b".data\0\0\0", layout.slots, data_bytes, WRITABLE_DATA),
        (b".text\0\0\0", layout.jumps, code_bytes, READABLE_CODE),
    ] {
        image.0.extend(name);
        image.put(4, [bytes, start, bytes, start, 0, 0, 0, kind]);
    }
    image
}
