//! The text of a tuning file: a line that gives the format, and then one line for each result.

use std::fmt;

use super::fingerprint::Fingerprint;

const FORMAT_LINE: &str = "# cuda-inline tuning results, format ";
const FORMAT: u32 = 1;
const COLUMNS: &str = "# tuner | key | winner | GPU | toolkit | reference kernel | hashes";

/// What a tuner knows before it calls its closure.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Question {
    pub tuner: String,
    pub key: String,
    pub gpu: String,
    /// A hash of the candidates and the tolerance.
    pub candidates: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Record {
    pub question: Question,
    /// The name of the reference's first kernel, which keeps a generic tuner's types apart.
    pub reference: String,
    /// Of the winner's first kernel.
    pub first: Fingerprint,
    /// See [`of_all`](super::fingerprint::of_all).
    pub sources: String,
    pub winner: String,
}

/// Why a file cannot be read whole.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Flaw {
    NoFormatLine,
    NewerFormat(u32),
    Line(usize),
}

/// A file's results, and its comments, which are a person's to keep.
#[derive(Debug, Default)]
pub(super) struct Contents {
    pub records: Vec<Record>,
    comments: Vec<String>,
    pub flaw: Option<Flaw>,
}

/// `text` with nothing in it that could be taken for a separator, a comment or a line's end.
pub(super) fn field(text: &str) -> String {
    let last = text.len().saturating_sub(1);
    let escaped = text.char_indices().map(|(at, it)| match it {
        '|' | '%' | '\0'..='\x1f' => format!("%{:02X}", it as u8),
        '#' | ' ' if at == 0 || at == last => format!("%{:02X}", it as u8),
        _ => it.to_string(),
    });
    escaped.collect()
}

impl Record {
    /// Whether one makes the other out of date.
    fn replaces(&self, other: &Record) -> bool {
        let topic = |it: &Self| {
            (
                it.question.clone(),
                it.reference.clone(),
                it.first.toolkit.clone(),
            )
        };
        topic(self) == topic(other)
    }

    fn parse(line: &str) -> Option<Record> {
        let fields = Vec::from_iter(
            line.split('|')
                .map(|it| it.trim_matches([' ', '\t']).to_owned()),
        );
        let [tuner, key, winner, gpu, toolkit, reference, hashes] = fields.try_into().ok()?;
        let hashes = Vec::from_iter(hashes.split_whitespace().map(str::to_owned));
        let is_hash =
            |it: &String| it == "-" || it.len() == 12 && u64::from_str_radix(it, 16).is_ok();
        let [candidates, hash, sources] = Some(hashes)
            .filter(|it| it.iter().all(is_hash))?
            .try_into()
            .ok()?;
        Some(Record {
            question: Question {
                tuner,
                key,
                gpu,
                candidates,
            },
            reference,
            first: Fingerprint { toolkit, hash },
            sources,
            winner,
        })
    }
}

impl fmt::Display for Record {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Record {
            question,
            reference,
            first,
            sources,
            winner,
        } = self;
        let Question {
            tuner,
            key,
            gpu,
            candidates,
        } = question;
        let Fingerprint { toolkit, hash } = first;
        write!(
            formatter,
            "{tuner} | {key} | {winner} | {gpu} | {toolkit} | {reference} | "
        )?;
        write!(formatter, "{candidates} {hash} {sources}")
    }
}

impl Contents {
    /// A damaged line costs only itself.
    pub fn parse(text: &str) -> Contents {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let mut lines = (1..).zip(lines).filter(|it| !it.1.is_empty());
        let format = |line: &str| line.strip_prefix(FORMAT_LINE)?.parse().ok();
        let flaw = lines.next().and_then(|(_, line)| match format(line) {
            Some(FORMAT) => None,
            Some(newer @ FORMAT..) => Some(Flaw::NewerFormat(newer)),
            _ => Some(Flaw::NoFormatLine),
        });
        let mut contents = Contents {
            flaw,
            ..Contents::default()
        };
        if contents.flaw.is_none() {
            lines.for_each(|(number, line)| contents.add_line(number, line));
        }
        contents
    }

    fn add_line(&mut self, number: usize, line: &str) {
        // Two files that were joined have the first two lines twice.
        if line == COLUMNS || line == format!("{FORMAT_LINE}{FORMAT}") {
            return;
        }
        match Record::parse(line) {
            _ if line.starts_with('#') && !line.starts_with(FORMAT_LINE) => {
                self.comments.push(line.to_owned())
            }
            Some(record) => self.records.push(record),
            None => _ = self.flaw.get_or_insert(Flaw::Line(number)),
        }
    }

    pub fn insert(&mut self, record: Record) {
        self.records.retain(|it| !record.replaces(it));
        self.records.push(record);
        self.records.sort();
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{FORMAT_LINE}{FORMAT}\n{COLUMNS}")?;
        (self.comments.iter()).try_for_each(|it| writeln!(formatter, "{it}"))?;
        (self.records.iter()).try_for_each(|it| writeln!(formatter, "{it}"))
    }
}

impl fmt::Display for Flaw {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Flaw::NoFormatLine => write!(
                formatter,
                "it does not begin with `{FORMAT_LINE}{FORMAT}`; mend it, or name another file"
            ),
            Flaw::NewerFormat(format) => write!(
                formatter,
                "its format, {format}, is from a newer cuda-inline; update this one, or name another file"
            ),
            Flaw::Line(number) => write!(
                formatter,
                "line {number} is damaged; mend or delete that line"
            ),
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// Never edit this file: every later release must read it whole.
    pub const FORMAT_1: &str = include_str!("format-1.txt");

    #[test]
    fn format_1_is_read_whole_however_it_was_saved() {
        let windows = format!("\u{feff}{}", FORMAT_1.replace('\n', " \r\n"));
        for text in [FORMAT_1, &windows, FORMAT_1.trim_end()] {
            let contents = Contents::parse(text);
            assert_eq!((contents.records.len(), &contents.flaw), (3, &None));
            assert_eq!(contents.to_string(), FORMAT_1);
        }
    }

    #[test]
    fn any_text_survives_as_a_field() {
        let mut contents = Contents::parse(FORMAT_1);
        let mut record = contents.records[0].clone();
        record.question.tuner = field("# a | b\r\n% ");
        record.winner = field("");
        contents.insert(record);
        assert_eq!(
            Contents::parse(&contents.to_string()).records,
            contents.records
        );
        assert_ne!(field("a|b"), field("a%7Cb"));
    }

    #[test]
    fn each_flaw_is_told_apart() {
        let read = |text: &str| {
            let contents = Contents::parse(text);
            (contents.flaw, contents.records.len())
        };
        assert_eq!(read(""), (None, 0));
        assert_eq!(
            read(&FORMAT_1.replace("format 1", "format 2")),
            (Some(Flaw::NewerFormat(2)), 0)
        );
        assert_eq!(read("[package]"), (Some(Flaw::NoFormatLine), 0));
        assert_eq!(
            read(&format!("{FORMAT_1}<<<<<<< HEAD\n")),
            (Some(Flaw::Line(7)), 3)
        );
        assert_eq!(
            read(&FORMAT_1[..FORMAT_1.len() - 5]),
            (Some(Flaw::Line(6)), 2)
        );
    }
}
