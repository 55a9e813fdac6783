//! What a declaration's own text says about whether it compiles for the device.

use std::collections::HashSet;

use super::node::{Node, Nodes, own_spans};
use super::vocabulary::{Cause, Doubt, Grade, Vocabulary};
use crate::library::{host, names};
use crate::model::Entity;
use crate::parse::ItemKind;
use crate::symbol::{Symbol, is_attribute, is_thrust_complex, sym};
use crate::token::Span;

pub struct Evidence<'a> {
    nodes: &'a Nodes<'a>,
    pub words: Vocabulary<'a>,
    /// The included files that have host functions and no device code.
    library_files: HashSet<usize>,
}

impl<'a> Evidence<'a> {
    pub fn new(nodes: &'a Nodes<'a>, has_host_headers: bool) -> Evidence<'a> {
        Evidence {
            nodes,
            words: Vocabulary::new(nodes, has_host_headers),
            library_files: match has_host_headers {
                true => library_files(nodes),
                false => HashSet::new(),
            },
        }
    }

    /// Whether it stands in a header of a library that knows nothing of CUDA.
    pub fn is_in_library(&self, node: usize) -> bool {
        self.library_files.contains(&self.nodes.list[node].file)
    }

    /// With no host header, an unknown name in the root text is a typo for the compiler to find.
    pub fn expects_host_code(&self, node: usize) -> bool {
        self.words.has_host_headers || self.nodes.list[node].file != 0
    }

    pub fn against(&self, index: usize) -> Option<Doubt> {
        let node = &self.nodes.list[index];
        let unsure = |cause| Some(Doubt::new(Grade::Unsure, cause));
        match node.item.kind {
            ItemKind::Kernel | ItemKind::Open | ItemKind::Close => None,
            ItemKind::Unparsed if node.file == 0 => None,
            ItemKind::Unparsed => unsure(Cause::Unreadable),
            ItemKind::HostFunction | ItemKind::HostVariable | ItemKind::Instantiation
                if !self.nodes.is_exported(node.item) =>
            {
                unsure(Cause::HostCode)
            }
            _ => {
                let is_library = self.is_in_library(index) && self.is_library_code(node);
                let doubts = [
                    self.foreign_template(index),
                    self.lacking(index),
                    self.unknown_name(index),
                    is_library.then(|| unsure(Cause::HostLibrary)).flatten(),
                    self.host_hierarchy(node),
                ];
                doubts.into_iter().flatten().rev().max_by_key(|it| it.grade)
            }
        }
    }

    /// What it uses of `std`, of the C library or of a library that is left out.
    pub fn lacking(&self, index: usize) -> Option<Doubt> {
        let (words, mentions) = (&self.words, &self.nodes.list[index].mentions);
        let is_local = |name: &Symbol| self.nodes.usage(index).perhaps_declared.contains(name);
        let standard = mentions.standard.iter().filter(|(_, is_seen)| *is_seen);
        let qualifiers = mentions
            .qualifiers
            .iter()
            .filter(|_| self.expects_host_code(index));
        let is_path = |name: &Symbol| !self.nodes.usage(index).unqualifying.contains(name);
        let is_hosts = |name: Symbol| host::is_host_name(self.nodes.text(name));
        let hosts = mentions
            .names
            .iter()
            .filter(|&&it| !words.is_declared(it) && is_hosts(it));

        let doubt = (standard.filter_map(|&(name, _)| words.standard(name)))
            .chain(qualifiers.filter_map(|it| words.qualifier(*it).filter(|_| is_path(it))))
            .chain(
                hosts
                    .filter(|it| !is_local(it))
                    .map(|&it| words.stranger(it)),
            )
            .next()?;
        // The compiler reads no template's body until it is used, and perhaps not all of it then.
        let is_deferred = self.nodes.item(index).function().is_some()
            && self.nodes.is_templated(index)
            && !self.in_head(index).any(Doubt::is_certain);
        Some(doubt.at_most(if is_deferred {
            Grade::Unsure
        } else {
            Grade::Certain
        }))
    }

    fn in_head(&self, index: usize) -> impl Iterator<Item = Doubt> {
        let locals = self.words.locals(index);
        let spans = self.words.head_spans(index).into_iter();
        spans
            .flat_map(|span| span.start..span.end)
            .filter_map(move |at| self.words.in_head(at, &locals))
    }

    /// Whether it specialises a template that the user does not declare.
    pub fn specialises_library(&self, index: usize) -> bool {
        let (nodes, item) = (self.nodes, self.nodes.item(index));
        let is_general = |&other: &usize| nodes.item(other).specialises().is_none();
        item.specialises().is_some()
            && nodes.list[index].owner.is_none()
            && !nodes.namesakes(index).iter().any(is_general)
    }

    /// The doubt about a library's template that it specialises. Without that template nothing can
    /// select the specialisation.
    pub fn foreign_template(&self, index: usize) -> Option<Doubt> {
        let (nodes, stream) = (self.nodes, &self.nodes.model.stream);
        let path = nodes.item(index).specialises();
        let path = path.filter(|_| self.specialises_library(index))?;
        let first = path.start + usize::from(stream.symbol(path.start) == sym::SCOPE);
        let qualifier = (stream.symbol(first + 1) == sym::SCOPE).then(|| stream.symbol(first));
        let name = stream.symbol(stream.path(path.start)?.0);
        match nodes.list[index].namespace.or(qualifier)? {
            sym::STD => self.words.standard(name),
            namespace if names::is_device_namespace(nodes.text(namespace)) => None,
            namespace => Some(Doubt::new(Grade::Certain, Cause::Name(namespace)))
                .filter(|_| self.words.has_host_headers),
        }
    }

    /// The gravest doubt about a name outside any function. Functions call builtins that are too
    /// many to list.
    fn unknown_name(&self, index: usize) -> Option<Doubt> {
        let item = self.nodes.item(index);
        let is_code = matches!(
            item.kind,
            ItemKind::DeviceFunction | ItemKind::ConstexprFunction(_)
        );
        if is_code || !self.expects_host_code(index) {
            return None;
        }
        let spans = own_spans(item).into_iter();
        let unknown = spans.flat_map(|span| self.unknown_names(index, span));
        unknown
            .map(|it| self.words.stranger(it))
            .max_by_key(|it| it.grade)
    }

    fn unknown_names(&self, index: usize, span: Span) -> Vec<Symbol> {
        let stream = &self.nodes.model.stream;
        let mut unknown = Vec::new();
        let mut at = span.start;
        while at < span.end {
            let name = stream.symbol(at);
            if is_attribute(name) || name == sym::OPEN_BRACKET {
                at = stream.after_attributes(at).max(at + 1);
                continue;
            }
            let is_exempt = matches!(
                stream.symbol(at.wrapping_sub(1)),
                sym::SCOPE | sym::DOT | sym::ARROW | sym::ELLIPSIS
            );
            if stream.token(at).is_name()
                && !is_exempt
                && !matches!(name, sym::FINAL..=sym::CONCEPT)
                && self.words.is_unknown(name)
                && !self.is_librarys_own(index, name)
                && !is_thrust_complex(name, stream.symbol(at + 2))
                && !self.nodes.usage(index).declared.contains(&name)
                && (stream.symbol(at + 1) != sym::SCOPE || self.words.qualifier(name).is_some())
            {
                unknown.push(name);
            }
            at += 1;
        }
        unknown
    }

    /// Whether the declaration stands in a device library's namespace, which may have this name.
    fn is_librarys_own(&self, index: usize, name: Symbol) -> bool {
        match self.nodes.list[index].namespace {
            Some(sym::STD) => self.words.standard(name).is_none(),
            Some(namespace) => names::is_device_namespace(self.nodes.text(namespace)),
            None => false,
        }
    }

    /// Whether a function's body is sure to compile for the device, and to touch no state: it
    /// names only its own variables, fields, constants, types, device functions and mathematics.
    pub fn is_self_contained(&self, index: usize, is_doubted: impl Fn(Symbol) -> bool) -> bool {
        let (nodes, item) = (self.nodes, self.nodes.item(index));
        let Some(function) = item.function().filter(|it| it.has_body) else {
            return false;
        };
        let is_for_host = |symbol: Symbol| {
            matches!(
                symbol,
                sym::THROW | sym::TRY | sym::LAUNCH | sym::STATIC | sym::THREAD_LOCAL
            ) || matches!(symbol, sym::NEW | sym::DELETE | sym::ASM | sym::GNU_ASM)
        };
        let body = nodes.model.stream.slice(function.ending);
        let mentions = &nodes.list[index].mentions;
        let is_plain = |&name: &Symbol| {
            item.names.contains(&name) || (self.is_plain(index, name) && !is_doubted(name))
        };
        !body.iter().any(|token| is_for_host(token.symbol))
            && mentions.standard.is_empty()
            && self.in_head(index).next().is_none()
            && mentions.names.iter().all(is_plain)
            && mentions
                .members
                .iter()
                .all(|&name| self.is_device_only(name))
    }

    fn is_plain(&self, user: usize, name: Symbol) -> bool {
        let text = self.nodes.text(name);
        if self.words.is_declared(name) {
            return self.is_device_only(name);
        }
        matches!(name, sym::FINAL | sym::OVERRIDE)
            || names::is_overloaded_math(text.strip_suffix('f').unwrap_or(text))
            || names::is_overloaded_math(text)
            || (names::is_device_name(text) && !text.starts_with("__builtin"))
            || self.nodes.usage(user).declared.contains(&name)
                && !self.nodes.usage(user).called.contains(&name)
    }

    /// Whether no variable and no host function has this name, other than a constructor.
    fn is_device_only(&self, name: Symbol) -> bool {
        let nodes = self.nodes;
        let mut declarations = nodes.named.all(name).iter().chain(nodes.members.all(name));
        declarations.all(|&node| match nodes.kind(node) {
            ItemKind::HostFunction => nodes.item(node).function().is_some_and(|it| it.is_special),
            ItemKind::HostVariable | ItemKind::DeviceVariable | ItemKind::Unparsed => false,
            _ => true,
        })
    }

    /// Whether it is `using ns::X;` or `using X = X;`, which gives a record's name no new meaning.
    pub fn passes_on_record(&self, index: usize) -> bool {
        let item = self.nodes.item(index);
        let (ItemKind::Alias, &[name]) = (item.kind, &item.names[..]) else {
            return false;
        };
        let is_passed_on = match self.nodes.model.stream.slice(item.span) {
            [first, .., before, last, _] if (first.symbol, last.symbol) == (sym::USING, name) => {
                matches!(before.symbol, sym::SCOPE | sym::ASSIGN)
            }
            _ => false,
        };
        is_passed_on && self.nodes.kind(self.nodes.named.all(name)[0]) == ItemKind::Record
    }

    /// What a declaration makes of `name` in its own scope.
    pub fn entity(&self, index: usize, name: Symbol) -> Option<&'a Entity> {
        let item = self.nodes.item(index);
        let entries = self.nodes.model.entries.get(&(item.scope, name))?;
        let is_own = |since: usize| item.span.start <= since && since <= item.span.end;
        Some(&entries.iter().find(|it| is_own(it.since))?.entity)
    }

    /// Whether it is more than plain data. A library's templates and `constexpr` classes lean on
    /// the standard library in ways that their names do not show.
    fn is_library_code(&self, node: &Node) -> bool {
        let first = self.nodes.model.stream.symbol(node.item.span.start);
        let mut kinds = node.item.members.iter().map(|member| member.kind);
        node.owner.is_none()
            && match node.item.kind {
                ItemKind::Record => {
                    first == sym::TEMPLATE
                        || kinds.any(|kind| matches!(kind, ItemKind::ConstexprFunction(_)))
                }
                _ => first == sym::STATIC_ASSERT,
            }
    }

    /// A class hierarchy with host methods is the host's, until a kernel uses it.
    fn host_hierarchy(&self, node: &Node) -> Option<Doubt> {
        let mut kinds = node.item.members.iter().map(|member| member.kind);
        let is_hosts = kinds.any(|kind| kind == ItemKind::HostFunction)
            && self
                .nodes
                .model
                .stream
                .contains(node.item.span, sym::VIRTUAL);
        is_hosts.then_some(Doubt::new(Grade::Slight, Cause::HostCode))
    }
}

fn library_files(nodes: &Nodes) -> HashSet<usize> {
    let files_with = |kinds: &[ItemKind]| -> HashSet<usize> {
        let matching = nodes.list.iter().filter(|it| kinds.contains(&it.item.kind));
        matching.map(|node| node.file).collect()
    };
    let device_code = [
        ItemKind::Kernel,
        ItemKind::DeviceFunction,
        ItemKind::DeviceVariable,
    ];
    let mut files = &files_with(&[ItemKind::HostFunction]) - &files_with(&device_code);
    files.remove(&0);
    files
}
