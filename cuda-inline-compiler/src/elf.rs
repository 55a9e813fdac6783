//! The little that we read from 64-bit little-endian ELF files: cubins and NVIDIA's libraries.

/// Whether the file holds code for a GPU.
pub(crate) fn is_cubin(file: &[u8]) -> bool {
    number(file, 18, 2) == Some(190)
}

/// Whether the file is input for a linker, as opposed to its output.
pub(crate) fn is_relocatable(file: &[u8]) -> bool {
    number(file, 16, 2) == Some(1)
}

/// Whether the tables of segments and sections, which come last, are all there.
pub(crate) fn is_whole(file: &[u8]) -> bool {
    [(32, 56, 56), (40, 60, 64)]
        .into_iter()
        .all(|(offset_at, rows_at, width)| {
            let table = number(file, offset_at, 8).zip(number(file, rows_at, 2));
            table.is_some_and(|(offset, rows)| {
                offset.saturating_add(rows * width) <= file.len() as u64
            })
        })
}

/// The offset and size of each note segment, given the start of the file.
pub(crate) fn notes(head: &[u8]) -> Option<Vec<(u64, u64)>> {
    const NOTE: u64 = 4;
    let segments = table(head, number(head, 32, 8)?, number(head, 56, 2)?, 56)?;
    let notes = segments.filter(|segment| number(segment, 0, 4) == Some(NOTE));
    notes
        .map(|segment| Some((number(segment, 8, 8)?, number(segment, 32, 8)?)))
        .collect()
}

/// The size of the section with this name.
pub(crate) fn section_size(file: &[u8], name: &str) -> Option<u64> {
    let mut sections = table(file, number(file, 40, 8)?, number(file, 60, 2)?, 64)?;
    let names = sections.clone().nth(number(file, 62, 2)? as usize)?;
    let names = file.get(usize::try_from(number(names, 24, 8)?).ok()?..)?;
    let name_of = |section| {
        names
            .get(number(section, 0, 4)? as usize..)?
            .split(|b| *b == 0)
            .next()
    };
    number(
        sections.find(|section| name_of(section) == Some(name.as_bytes()))?,
        32,
        8,
    )
}

fn table(
    file: &[u8],
    offset: u64,
    rows: u64,
    width: usize,
) -> Option<impl Iterator<Item = &[u8]> + Clone> {
    file.strip_prefix(b"\x7fELF\x02\x01")?;
    Some(
        file.get(usize::try_from(offset).ok()?..)?
            .chunks_exact(width)
            .take(rows as usize),
    )
}

/// The little-endian number of `width` bytes at `offset`.
pub(crate) fn number(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    let bytes = bytes.get(offset..offset + width)?;
    Some(
        bytes
            .iter()
            .rfold(0, |number, byte| number << 8 | u64::from(*byte)),
    )
}
