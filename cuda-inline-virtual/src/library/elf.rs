//! The smallest shared library that glibc takes: a name, and symbols with no code behind them.
//!
//! Each symbol is absolute, and holds the address of a function in this process. The file is one
//! segment, laid out as: the ELF header, the program headers, the dynamic section, the symbols,
//! their hash table, and the strings.

use super::Symbol;

const HEADER_BYTES: usize = 64;
const SEGMENT_BYTES: usize = 56;
const SEGMENTS: usize = 3;
const DYNAMIC_BYTES: usize = 7 * 16;
const SYMBOL_BYTES: usize = 24;

const DYNAMIC_AT: usize = HEADER_BYTES + SEGMENTS * SEGMENT_BYTES;
const SYMBOLS_AT: usize = DYNAMIC_AT + DYNAMIC_BYTES;

/// A multiple of any page size.
const SEGMENT_ALIGNMENT: usize = 1 << 16;

const ET_DYN: usize = 3;
const PT_LOAD: usize = 1;
const PT_DYNAMIC: usize = 2;
const PT_GNU_STACK: usize = 0x6474_e551;
const READ_WRITE: usize = 6;
const DT_NULL: usize = 0;
const DT_HASH: usize = 4;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_STRSZ: usize = 10;
const DT_SYMENT: usize = 11;
const DT_SONAME: usize = 14;
const GLOBAL_FUNCTION: usize = 0x12;
const SHN_ABS: usize = 0xfff1;

/// The library's bytes, for a little-endian 64-bit `machine`.
pub(super) fn build(machine: u16, soname: &str, symbols: &[Symbol]) -> Vec<u8> {
    let mut strings = Bytes(vec![0]);
    let soname_at = strings.text(soname);
    let table = symbol_table(symbols, &mut strings);
    let hash = hash_table(symbols.len());
    let hash_at = SYMBOLS_AT + table.0.len();
    let strings_at = hash_at + hash.0.len();

    let mut image = header(machine);
    image.segment(PT_LOAD, 0, strings_at + strings.0.len(), SEGMENT_ALIGNMENT);
    image.segment(PT_DYNAMIC, DYNAMIC_AT, DYNAMIC_BYTES, 8);
    // Without this one, loading would make every stack executable.
    image.segment(PT_GNU_STACK, 0, 0, 16);
    image.numbers(8, &[DT_SONAME, soname_at, DT_HASH, hash_at]);
    image.numbers(8, &[DT_SYMTAB, SYMBOLS_AT, DT_SYMENT, SYMBOL_BYTES]);
    image.numbers(8, &[DT_STRTAB, strings_at, DT_STRSZ, strings.0.len()]);
    image.numbers(8, &[DT_NULL, 0]);
    [image.0, table.0, hash.0, strings.0].concat()
}

fn header(machine: u16) -> Bytes {
    // 64 bits, little-endian, version 1.
    let mut header = Bytes(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec());
    header.numbers(2, &[ET_DYN, machine.into()]);
    // The version; no entry point, the program headers, no sections; no flags.
    header.numbers(4, &[1]);
    header.numbers(8, &[0, HEADER_BYTES, 0]);
    header.numbers(4, &[0]);
    header.numbers(2, &[HEADER_BYTES, SEGMENT_BYTES, SEGMENTS, 0, 0, 0]);
    header
}

fn symbol_table(symbols: &[Symbol], strings: &mut Bytes) -> Bytes {
    // Symbol 0 stands for none.
    let mut table = Bytes(vec![0; SYMBOL_BYTES]);
    for symbol in symbols {
        table.numbers(4, &[strings.text(symbol.name)]);
        table.numbers(1, &[GLOBAL_FUNCTION, 0]);
        table.numbers(2, &[SHN_ABS]);
        table.numbers(8, &[symbol.address, 0]);
    }
    table
}

/// One bucket, whose chain leads from the last symbol to the first. Each is looked up only once.
fn hash_table(symbols: usize) -> Bytes {
    let mut table = Bytes(Vec::new());
    table.numbers(4, &[1, symbols + 1, symbols, 0]);
    table.numbers(4, &Vec::from_iter(0..symbols));
    table
}

struct Bytes(Vec<u8>);

impl Bytes {
    fn numbers(&mut self, width: usize, numbers: &[usize]) {
        for &number in numbers {
            self.0.extend(&(number as u64).to_le_bytes()[..width]);
        }
    }

    /// Adds a C string, and gives its offset.
    fn text(&mut self, text: &str) -> usize {
        let start = self.0.len();
        self.0.extend(text.bytes().chain([0]));
        start
    }

    fn segment(&mut self, kind: usize, start: usize, len: usize, alignment: usize) {
        self.numbers(4, &[kind, READ_WRITE]);
        self.numbers(8, &[start, start, start, len, len, alignment]);
    }
}
