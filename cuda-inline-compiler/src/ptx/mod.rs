//! What the kernels in some PTX use. The compiler has had its say by then, so this holds whatever
//! our front end made of the text.

mod join;

pub(crate) use join::join;
use std::collections::{HashMap, HashSet};

/// A function or a variable at the top level.
#[derive(Default)]
pub(crate) struct Item<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub is_extern: bool,
    /// Its lines, each with its number from 1. A function's prototype counts too.
    lines: Vec<(usize, &'a str)>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Kind {
    #[default]
    Kernel,
    Function,
    Global,
    Constant,
}

/// An item that a kernel can reach.
pub(crate) struct Use<'a> {
    pub item: &'a Item<'a>,
    /// The line that first names it.
    pub line: usize,
}

pub(crate) struct Outline<'a> {
    items: Vec<Item<'a>>,
    by_name: HashMap<&'a str, usize>,
}

impl<'a> Outline<'a> {
    pub fn of(ptx: &'a str) -> Outline<'a> {
        let mut items: Vec<Item> = Vec::new();
        let mut by_name = HashMap::new();
        let mut current = None;
        for (number, line) in (1..).zip(ptx.lines()) {
            if let Some(item) = header(line) {
                let index = *by_name.entry(item.name).or_insert(items.len());
                items.extend((index == items.len()).then_some(item));
                current = Some(index);
            } else if line.trim_start().starts_with(".section") {
                break;
            }
            let code = line.split("//").next().unwrap_or_default();
            current
                .into_iter()
                .for_each(|it| items[it].lines.push((number, code)));
        }
        Outline { items, by_name }
    }

    /// The kernels, and all that they lead to.
    pub fn uses(&self) -> Vec<Use<'_>> {
        let kernels = self.items.iter().filter(|it| it.kind == Kind::Kernel);
        let mut uses: Vec<_> = kernels
            .map(|item| Use {
                item,
                line: item.lines[0].0,
            })
            .collect();
        let mut seen: HashSet<&str> = uses.iter().map(|it| it.item.name).collect();
        let mut next = 0;
        while let Some(&Use { item, .. }) = uses.get(next) {
            for &(line, code) in &item.lines {
                let named = words(code).filter_map(|word| self.named(word));
                uses.extend(
                    named
                        .filter(|it| seen.insert(it.name))
                        .map(|item| Use { item, line }),
                );
            }
            next += 1;
        }
        uses
    }

    fn named(&self, word: &str) -> Option<&Item<'a>> {
        Some(&self.items[*self.by_name.get(word)?])
    }

    /// Whether a function stores the address of a function, or of a table of them, where another
    /// kernel could load it.
    pub fn stores_code_address(&self, function: &Item) -> bool {
        let mut holders = HashSet::new();
        for (opcode, operands) in function.instructions() {
            let (target, sources) = operands.split_once(',').unwrap_or_default();
            if opcode.starts_with("call")
                || !words(sources).any(|it| holders.contains(it) || self.is_code(it))
            {
                continue;
            }
            if !opcode.starts_with("st.") {
                holders.extend(words(target));
            } else if opcode.contains(".global")
                || function.kind == Kind::Kernel && is_generic(opcode)
            {
                // Any destructor resets its object's table by a generic store, wherever that lies.
                return true;
            }
        }
        false
    }

    fn is_code(&self, word: &str) -> bool {
        let is_function = |word| self.named(word).is_some_and(|it| it.kind == Kind::Function);
        self.named(word).is_some_and(|item| match item.kind {
            Kind::Kernel => false,
            Kind::Function => true,
            Kind::Global | Kind::Constant => words(item.lines[0].1).any(is_function),
        })
    }
}

impl Item<'_> {
    pub fn calls_indirectly(&self) -> bool {
        self.lines
            .iter()
            .any(|(_, code)| code.contains(".callprototype"))
    }

    fn instructions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.lines.iter().filter_map(|(_, code)| {
            let code = code.trim_start();
            let unguarded = code.strip_prefix('@').and_then(|it| it.split_once(' '));
            unguarded
                .map_or(code, |(_, rest)| rest)
                .split_once([' ', '\t'])
        })
    }
}

fn is_generic(opcode: &str) -> bool {
    ![".local", ".shared", ".param"]
        .iter()
        .any(|space| opcode.contains(space))
}

/// The item that starts on this line, as in `.extern .func (.param .b32 out) name(`.
fn header(line: &str) -> Option<Item<'_>> {
    let kinds = [
        (".entry ", Kind::Kernel),
        (".func ", Kind::Function),
        (".global ", Kind::Global),
        (".const ", Kind::Constant),
    ];
    let line = Some(line).filter(|it| it.starts_with('.'))?;
    let (rest, kind) = kinds
        .iter()
        .find_map(|&(word, kind)| Some((line.split_once(word)?.1, kind)))?;
    let result = rest
        .trim_start()
        .strip_prefix('(')
        .and_then(|it| it.split_once(')'));
    let mut parts = result.map_or(rest, |(_, rest)| rest).split_whitespace();
    let name = parts.find(|it| !it.starts_with(|c: char| c == '.' || c.is_ascii_digit()))?;
    Some(Item {
        name: words(name).next()?,
        kind,
        is_extern: line.starts_with(".extern"),
        lines: Vec::new(),
    })
}

/// The symbols and registers in some code. Opcodes and directives hold a dot, and so match none.
fn words(code: &str) -> impl Iterator<Item = &str> {
    let is_part = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '%' | '.');
    code.split(move |c| !is_part(c)).filter(|it| !it.is_empty())
}
