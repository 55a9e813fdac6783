//! The little that we read from 64-bit little-endian ELF files: cubins and NVIDIA's libraries.
//!
//! Fields have the specification's names. The `object` crate would take longer to build than this
//! whole crate does.

use std::ffi::CStr;
use std::ops::Range;

const E_TYPE: Range<usize> = 16..18;
const E_MACHINE: Range<usize> = 18..20;
const E_SHSTRNDX: Range<usize> = 62..64;
const SH_NAME: Range<usize> = 0..4;
const SH_TYPE: Range<usize> = 4..8;
const SH_OFFSET: Range<usize> = 24..32;
const SH_SIZE: Range<usize> = 32..40;
const ST_NAME: Range<usize> = 0..4;
const ST_INFO: usize = 4;
const ST_SHNDX: Range<usize> = 6..8;
const ST_SIZE: Range<usize> = 16..24;
const SYMBOL_BYTES: usize = 24;

const ET_REL: u64 = 1;
const EM_CUDA: u64 = 190;
const SHT_NOTE: u64 = 7;
const STB_GLOBAL: u8 = 1;

/// The fields of the file's header that give a table's offset and its rows, and a row's bytes.
struct Table(Range<usize>, Range<usize>, usize);
const SEGMENTS: Table = Table(32..40, 56..58, 56);
const SECTIONS: Table = Table(40..48, 60..62, 64);

/// Whether the file holds code for a GPU.
pub(crate) fn is_cubin(file: &[u8]) -> bool {
    number(file, E_MACHINE) == Some(EM_CUDA)
}

/// Whether the file is input for a linker, as opposed to its output.
pub(crate) fn is_relocatable(file: &[u8]) -> bool {
    number(file, E_TYPE) == Some(ET_REL)
}

/// Whether the tables of segments and sections, which come last, are all there.
pub(crate) fn is_whole(file: &[u8]) -> bool {
    rows(file, SEGMENTS).is_some() && rows(file, SECTIONS).is_some()
}

/// The offset and size of the table of sections, given the start of the file.
pub(crate) fn section_table(head: &[u8]) -> Option<(u64, u64)> {
    let Table(offset, count, bytes) = SECTIONS;
    let is_elf = head.starts_with(b"\x7fELF");
    let size = number(head, count).filter(|_| is_elf)? * bytes as u64;
    Some((number(head, offset)?, size))
}

/// The offset and size of each note section in that table. The segments will not do: in CUDA 12's
/// wheels, they point to where the notes were before the library was patched.
pub(crate) fn notes(table: &[u8]) -> impl Iterator<Item = (u64, u64)> {
    let rows = table.chunks_exact(SECTIONS.2);
    let notes = rows.filter(|row| number(row, SH_TYPE) == Some(SHT_NOTE));
    notes.filter_map(|row| number(row, SH_OFFSET).zip(number(row, SH_SIZE)))
}

#[derive(Default)]
pub(crate) struct Section<'a> {
    index: u64,
    /// Its size in memory; shared memory has one, but no bytes in the file.
    pub size: u64,
    pub bytes: &'a [u8],
}

impl<'a> Section<'a> {
    pub fn named(file: &'a [u8], name: &str) -> Option<Section<'a>> {
        let read = |(index, row)| {
            let size = number(row, SH_SIZE)?;
            let rest = file.get(number(row, SH_OFFSET)? as usize..)?;
            let bytes = rest.get(..size as usize).unwrap_or_default();
            Some(Section { index, size, bytes })
        };
        let mut sections = (0..).zip(rows(file, SECTIONS)?);
        let names = read(sections.clone().nth(number(file, E_SHSTRNDX)? as usize)?)?;
        read(sections.find(|(_, row)| names.text_at(number(row, SH_NAME)) == Some(name))?)
    }

    fn text_at(&self, offset: Option<u64>) -> Option<&'a str> {
        let rest = self.bytes.get(offset? as usize..)?;
        CStr::from_bytes_until_nul(rest).ok()?.to_str().ok()
    }
}

pub(crate) struct Symbol<'a> {
    pub name: &'a str,
    pub size: u64,
    /// Whether the file needs it from another.
    pub is_needed: bool,
    section: Option<u64>,
}

/// The symbols, in their table's order.
pub(crate) fn symbols(file: &[u8]) -> impl Iterator<Item = Symbol<'_>> {
    let names = Section::named(file, ".strtab").unwrap_or_default();
    let table = Section::named(file, ".symtab").unwrap_or_default();
    table
        .bytes
        .chunks_exact(SYMBOL_BYTES)
        .map(move |row| Symbol {
            name: names.text_at(number(row, ST_NAME)).unwrap_or_default(),
            size: number(row, ST_SIZE).unwrap_or(0),
            is_needed: row[ST_INFO] >> 4 == STB_GLOBAL && number(row, ST_SHNDX) == Some(0),
            section: number(row, ST_SHNDX),
        })
}

/// The variables in a section.
pub(crate) fn variables<'a>(file: &'a [u8], section: &str) -> impl Iterator<Item = Symbol<'a>> {
    let index = Section::named(file, section).map(|it| it.index);
    symbols(file).filter(move |it| it.section == index && it.size > 0 && !it.name.is_empty())
}

fn rows(file: &[u8], table: Table) -> Option<impl Iterator<Item = &[u8]> + Clone> {
    let Table(offset, count, width) = table;
    file.strip_prefix(b"\x7fELF\x02\x01")?;
    let rest = file.get(number(file, offset)? as usize..)?;
    let bytes = rest.get(..number(file, count)? as usize * width)?;
    Some(bytes.chunks_exact(width))
}

/// The little-endian number in a field.
pub(crate) fn number(bytes: &[u8], field: Range<usize>) -> Option<u64> {
    let digits = bytes.get(field)?.iter();
    Some(digits.rfold(0, |number, byte| number << 8 | u64::from(*byte)))
}
