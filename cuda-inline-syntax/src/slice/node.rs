//! The items of all readings as one list, each with what it mentions.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use cuda_inline_model::is_word_char;

use super::error_path;
use super::mentions::{Mentions, Scanner, Usage};
use crate::library::types;
use crate::model::Model;
use crate::parse::{Item, ItemKind};
use crate::reading::Reading;
use crate::source::Sources;
use crate::symbol::{BySymbol, Symbol, sym};
use crate::token::{Kind, Offset, Span, Token};

pub struct Node<'a> {
    pub item: &'a Item,
    /// For a member, its outermost record. Members directly follow that.
    pub owner: Option<usize>,
    pub file: usize,
    /// The outermost namespace that it stands in.
    pub namespace: Option<Symbol>,
    /// The first reading that has it.
    pub reading: usize,
    /// `None` if it ends in another file.
    pub extent: Option<Range<Offset>>,
    pub mentions: Mentions,
    /// Its [error paths](super::error_path), whose names are not among its mentions.
    pub error_paths: Vec<Span>,
    usage: OnceCell<Usage>,
}

/// The span of every item at namespace scope, in order, with its node.
#[derive(Default)]
pub struct Places(Vec<(Span, usize)>);

impl Places {
    pub fn node_at(&self, at: usize) -> Option<usize> {
        let (span, node) = self
            .0
            .get(self.0.partition_point(|(span, _)| span.end <= at))?;
        (span.start <= at).then_some(*node)
    }
}

pub struct Nodes<'a> {
    pub model: &'a Model,
    pub list: Vec<Node<'a>>,
    /// Every item of every reading that is not a member, with its node.
    pub items: Vec<(&'a Item, usize)>,
    pub places: Places,
    /// What is compiled after the text: instances, and expressions of the settings.
    pub trailers: Vec<Span>,
    /// The nodes at namespace scope that declare each name.
    pub named: BySymbol<Vec<usize>>,
    /// The members of each name.
    pub members: BySymbol<Vec<usize>>,
    /// The namespaces that a `using namespace` or a namespace alias names.
    opened: BySymbol<bool>,
    is_linked: bool,
    /// By symbol.
    is_type: Vec<OnceCell<bool>>,
}

impl<'a> Nodes<'a> {
    pub fn new(model: &'a Model, sources: &Sources, readings: &'a [Reading]) -> Nodes<'a> {
        let mut nodes = Nodes {
            model,
            list: Vec::new(),
            items: Vec::new(),
            places: Places::default(),
            trailers: readings
                .iter()
                .flat_map(|it| &it.trailers)
                .copied()
                .collect(),
            named: BySymbol::default(),
            members: BySymbol::default(),
            opened: BySymbol::default(),
            is_linked: sources.is_linked,
            is_type: vec![OnceCell::new(); model.symbols.count()],
        };
        let mut scanner = Scanner::new(model.symbols.count());
        let mut seen: HashMap<(Offset, usize, Option<Symbol>), usize> = HashMap::new();
        let mut open = Vec::new();
        for (reading, Reading { parsed, .. }) in readings.iter().enumerate() {
            for item in &parsed.items {
                let namespace = nodes.track_namespaces(item, &mut open);
                let new = nodes.list.len();
                let start = model.stream.token(item.span.start).start;
                let key = (
                    start,
                    item.span.end - item.span.start,
                    item.names.first().copied(),
                );
                let known = *seen.entry(key).or_insert(new);
                let is_repeat = readings.len() > 1 && known != new && nodes.is_same(known, item);
                nodes
                    .items
                    .push((item, if is_repeat { known } else { new }));
                let members = item.members.iter().map(|member| (member, Some(new)));
                for (item, owner) in [(item, None)]
                    .into_iter()
                    .chain(members)
                    .filter(|_| !is_repeat)
                {
                    nodes.add(item, owner, namespace, reading, sources, &mut scanner);
                }
            }
        }
        nodes.places = Places(Vec::from_iter(
            nodes.items.iter().map(|it| (it.0.span, it.1)),
        ));
        nodes
    }

    /// Gives the outermost namespace that an item stands in. `open` has it for each open brace.
    fn track_namespaces(&mut self, item: &Item, open: &mut Vec<Option<Symbol>>) -> Option<Symbol> {
        let stream = &self.model.stream;
        let namespace = open.last().copied().flatten();
        let has_keyword = |at: usize| stream.symbol(item.span.start + at) == sym::NAMESPACE;
        let name = item
            .names
            .first()
            .filter(|&&it| it != sym::END && has_keyword(0));
        match item.kind {
            ItemKind::Open => open.push(namespace.or(name.copied())),
            ItemKind::Close => drop(open.pop()),
            _ if has_keyword(0) || has_keyword(1) => {
                for token in stream.slice(item.span) {
                    *self.opened.entry(token.symbol) = true;
                }
            }
            _ => {}
        }
        namespace
    }

    fn is_same(&self, node: usize, item: &Item) -> bool {
        let known = self.item(node);
        let stream = &self.model.stream;
        known.kind == item.kind
            && known.members.len() == item.members.len()
            && is_same_text(stream.slice(known.span), stream.slice(item.span))
    }

    fn add(
        &mut self,
        item: &'a Item,
        owner: Option<usize>,
        namespace: Option<Symbol>,
        reading: usize,
        sources: &Sources,
        scanner: &mut Scanner,
    ) {
        let extent = self.model.stream.extent(item.span);
        let file = sources.file_at(extent.start);
        let extent =
            Some(extent).filter(|it| it.start < it.end && it.end <= sources.files[file].end());
        let mut node = Node {
            item,
            owner,
            file,
            namespace,
            reading,
            extent,
            mentions: scanner.start(),
            error_paths: error_path::find(self.model, item),
            usage: OnceCell::new(),
        };
        if item.kind != ItemKind::Instantiation || self.is_exported(item) {
            self.scan(&mut node, sources, scanner);
        }
        let index = owner.map_or(&mut self.named, |_| &mut self.members);
        for &name in item.names.iter().filter(|_| item.kind != ItemKind::Open) {
            if index.all(name).last() != Some(&self.list.len()) {
                index.entry(name).push(self.list.len());
            }
        }
        self.list.push(node);
    }

    /// Whether it is an explicit instantiation of device code that another unit may call.
    pub fn is_exported(&self, item: &Item) -> bool {
        let (stream, start) = (&self.model.stream, item.span.start);
        self.is_linked
            && item.kind == ItemKind::Instantiation
            && stream.symbol(start) == sym::TEMPLATE
            && (stream.contains(item.span, sym::DEVICE)
                || matches!(stream.symbol(start + 1), sym::STRUCT | sym::CLASS))
    }

    fn scan(&self, node: &mut Node, sources: &Sources, scanner: &mut Scanner) {
        let stream = &self.model.stream;
        let spans = match node.error_paths.is_empty() {
            true => own_spans(node.item),
            false => around(node.item.span, node.error_paths.iter().copied()),
        };
        node.mentions
            .names
            .extend(self.named_in_asm(node.item.span));
        for &span in &spans {
            scanner.scan(stream.slice(span), true, &mut node.mentions);
        }
        // What one macro call gives is kept or left out together, so one look at the call will do.
        let recent = self.list.iter().rev().take(16);
        let mut alike = recent.take_while(|other| other.extent == node.extent);
        let shares_text = alike.any(|it| it.item.kind == node.item.kind && it.owner == node.owner);
        for &span in spans
            .iter()
            .filter(|_| node.extent.is_some() && !shares_text)
        {
            for written in sources.files[node.file].live_tokens_in(&stream.extent(span)) {
                scanner.scan(written, false, &mut node.mentions);
            }
        }
    }

    /// The device variables that inline PTX names.
    fn named_in_asm(&self, span: Span) -> Vec<Symbol> {
        let (stream, symbols) = (&self.model.stream, &self.model.symbols);
        let is_asm = |it: &Token| matches!(it.symbol, sym::ASM..=sym::GNU_ASM_SHORT);
        let is_variable = |&node: &usize| self.kind(node) == ItemKind::DeviceVariable;
        let rest = stream.slice(span).iter().skip_while(|it| !is_asm(it));
        let texts = rest.filter(|it| it.kind == Kind::String);
        let words = texts.flat_map(|it| self.text(it.symbol).split(|c| !is_word_char(c)));
        let names = words.filter_map(|word| symbols.find(word));
        Vec::from_iter(names.filter(|&it| self.named.all(it).iter().any(is_variable)))
    }

    /// The tokens of each `_Pragma("pack(…)")` in `span`.
    pub fn pack_pragmas(&self, span: Span) -> impl Iterator<Item = &[Token]> {
        self.model.stream.slice(span).windows(4).filter(|it| {
            let text = || self.text(it[2].symbol).trim_start_matches(['"', ' ']);
            it[0].symbol == sym::PRAGMA_OPERATOR && text().starts_with("pack")
        })
    }

    pub fn kind(&self, node: usize) -> ItemKind {
        self.list[node].item.kind
    }

    pub fn text(&self, name: Symbol) -> &'a str {
        self.model.symbols.text(name)
    }

    pub fn item(&self, node: usize) -> &'a Item {
        self.list[node].item
    }

    /// Whether the compiler reads its body only once it is instantiated.
    pub fn is_templated(&self, node: usize) -> bool {
        let item = self.item(node);
        // `template <>` is three tokens.
        item.template.end > item.template.start + 3 || self.model.scopes[item.scope].is_templated
    }

    /// Whether it stands in no namespace and no record.
    pub fn is_global(&self, node: usize) -> bool {
        self.model.scopes[self.item(node).scope].parent.is_none()
    }

    /// The declarations, members or not as this one is, that have its first name. It is among them.
    pub fn namesakes(&self, node: usize) -> &[usize] {
        let index = match self.list[node].owner {
            Some(_) => &self.members,
            None => &self.named,
        };
        self.item(node)
            .names
            .first()
            .map_or(&[], |&it| index.all(it))
    }

    /// Whether a `using namespace` or a namespace alias names it.
    pub fn is_opened(&self, namespace: Symbol) -> bool {
        self.opened.has(namespace)
    }

    /// Whether `name` is declared only in a namespace that `user` cannot be looking into.
    pub fn is_hidden_from(&self, user: usize, name: Symbol) -> bool {
        const MOST_DECLARATIONS: usize = 16;
        let (user, declarations) = (&self.list[user], self.named.all(name));
        let is_hidden = |namespace: Symbol| {
            user.namespace != Some(namespace)
                && !self.opened.has(namespace)
                && !user.mentions.names.contains(&namespace)
        };
        declarations.len() <= MOST_DECLARATIONS
            && (declarations.iter()).all(|&node| self.list[node].namespace.is_some_and(is_hidden))
    }

    /// How a node, or the record that it is a member of, uses its names.
    pub fn usage(&self, node: usize) -> &Usage {
        let node = &self.list[self.list[node].owner.unwrap_or(node)];
        let is_type =
            |name: Symbol| *self.is_type[name as usize].get_or_init(|| self.names_type(name));
        node.usage
            .get_or_init(|| Usage::of(self.model.stream.slice(node.item.span), is_type))
    }

    fn names_type(&self, name: Symbol) -> bool {
        let text = self.text(name);
        let is_type = |&node: &usize| matches!(self.kind(node), ItemKind::Record | ItemKind::Alias);
        (self.named.all(name).first().is_some_and(is_type) && !self.model.stream.values.has(name))
            || text == "T"
            || text.ends_with("_t")
            || types::named(text).is_some()
    }

    /// Whether it only adds to a declaration elsewhere: a forward declaration, a specialisation of
    /// a record, or a member defined out of line.
    pub fn is_secondary(&self, node: usize) -> bool {
        let (item, stream) = (self.list[node].item, &self.model.stream);
        item.is_out_of_line
            || (item.kind == ItemKind::Record
                && (stream.find(item.span, &[sym::OPEN_BRACE]).is_none()
                    || item.specialises().is_some()))
    }
}

/// An item's tokens without its members'.
pub fn own_spans(item: &Item) -> Vec<Span> {
    around(item.span, item.members.iter().map(|member| member.span))
}

fn around(whole: Span, holes: impl Iterator<Item = Span> + Clone) -> Vec<Span> {
    let starts = [whole.start]
        .into_iter()
        .chain(holes.clone().map(|it| it.end));
    let ends = holes.map(|it| it.start).chain([whole.end]);
    starts
        .zip(ends)
        .map(|(start, end)| Span::new(start, end))
        .filter(|span| !span.is_empty())
        .collect()
}

fn is_same_text(left: &[Token], right: &[Token]) -> bool {
    let mut at = 0;
    while at < left.len() && at < right.len() && left[at].symbol == right[at].symbol {
        at += 1;
    }
    at == left.len() && at == right.len()
}
