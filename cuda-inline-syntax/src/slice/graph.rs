//! What refers to what.
//!
//! References go by name alone, so a use of one overload keeps them all. Each name is a vertex of
//! its own between its users and its declarations, which keeps the edges linear in the text.

use super::host::{HostOnly, really_names};
use super::node::Nodes;
use crate::parse::ItemKind;
use crate::source::Sources;
use crate::symbol::{Symbol, sym};

/// The vertices are the nodes, then the symbols, then two more.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub edges: Vec<Vec<usize>>,
    node_count: usize,
}

impl Graph {
    pub fn name(&self, symbol: Symbol) -> usize {
        self.node_count + symbol as usize
    }

    pub fn is_node(&self, vertex: usize) -> bool {
        vertex < self.node_count
    }

    /// Leads to what any code may use without naming it.
    pub fn implicit(&self) -> usize {
        self.edges.len() - 2
    }

    /// Leads to the records that a template may be given.
    pub fn records(&self) -> usize {
        self.edges.len() - 1
    }

    pub fn new(nodes: &Nodes, host: &HostOnly, sources: &Sources) -> Graph {
        let node_count = nodes.list.len();
        let mut graph = Graph {
            edges: vec![Vec::new(); node_count + nodes.model.symbols.count() + 2],
            node_count,
        };
        for (index, node) in nodes.list.iter().enumerate() {
            let item = node.item;
            let is_device_code = matches!(
                item.kind,
                ItemKind::DeviceFunction | ItemKind::DeviceVariable
            );
            let has_host_class =
                item.is_out_of_line && item.names.iter().any(|&name| host.names.has(name));
            let is_wanted = !host.nodes[index] || (is_device_code && !has_host_class);
            let mut from = Vec::new();
            match node.owner {
                Some(owner) if is_wanted || item.kind == ItemKind::Unparsed => from.push(owner),
                None if is_wanted && !matches!(item.kind, ItemKind::Kernel | ItemKind::Open) => {
                    from.extend(item.names.iter().map(|&name| graph.name(name)));
                    from.extend((item.is_implicit && !host.nodes[index]).then(|| graph.implicit()));
                    from.extend((item.kind == ItemKind::Record).then(|| graph.records()));
                }
                _ => {}
            }
            from.into_iter()
                .for_each(|from| graph.edges[from].push(index));
            graph.link_uses(nodes, host, index);
        }
        graph.link_macros(sources);
        graph
    }

    fn link_uses(&mut self, nodes: &Nodes, host: &HostOnly, index: usize) {
        let node = &nodes.list[index];
        let mentions = &node.mentions;
        let mut edges: Vec<usize> = mentions
            .names
            .iter()
            .chain(&mentions.possible)
            .map(|&name| self.name(name))
            .collect();
        let is_function = matches!(
            node.item.kind,
            ItemKind::Kernel | ItemKind::DeviceFunction | ItemKind::Record
        );
        if mentions.may_name_kernel || !is_function {
            let named = mentions
                .names
                .iter()
                .chain(&mentions.possible)
                .filter(|name| !node.item.names.contains(name));
            edges.extend(
                named
                    .flat_map(|&name| nodes.named.all(name))
                    .filter(|&&target| nodes.kind(target) == ItemKind::Kernel),
            );
        }
        // Host code is kept where device code needs it, so that the compiler says what is wrong.
        for &name in mentions.names.iter().filter(|&&name| host.names.has(name)) {
            edges.extend(nodes.named.all(name).iter().filter(|&&target| {
                let (kind, target) = (nodes.kind(target), &nodes.list[target]);
                let is_host_code = matches!(kind, ItemKind::HostFunction | ItemKind::HostVariable);
                (!is_host_code || (target.file == 0 && !target.item.is_out_of_line))
                    && really_names(nodes, index, name, kind)
            }));
        }
        for &name in mentions.names.iter().chain(&mentions.members) {
            let members = nodes.members.all(name);
            if members.len() > MOST_NAMESAKES || !members.iter().all(|&member| host.nodes[member]) {
                continue;
            }
            edges.extend(members.iter().filter(|&&member| {
                let Some(owner) = nodes.list[member].owner else {
                    return false;
                };
                let knows_class = node.owner == Some(owner)
                    || index == owner
                    || nodes.list[owner]
                        .item
                        .names
                        .iter()
                        .take(2)
                        .any(|class| mentions.names.contains(class));
                match nodes.kind(member) {
                    ItemKind::HostFunction => {
                        let is_call = mentions.members.contains(&name)
                            && !nodes.list[owner].item.names.contains(&name);
                        nodes.list[member].file == 0 && knows_class && is_call
                    }
                    ItemKind::HostVariable => false,
                    _ => true,
                }
            }));
        }
        self.edges[index].append(&mut edges);
    }

    /// A macro leads to the names in all its definitions, since another target or a run-time define
    /// may choose another.
    fn link_macros(&mut self, sources: &Sources) {
        for file in &sources.files {
            for directive in file
                .directives
                .iter()
                .filter(|directive| directive.name == sym::DEFINE)
            {
                if let [name, body @ ..] = directive.operands(&file.tokens) {
                    let targets: Vec<usize> = body
                        .iter()
                        .filter(|token| token.is_name())
                        .map(|token| self.name(token.symbol))
                        .collect();
                    let from = self.name(name.symbol);
                    self.edges[from].extend(targets);
                }
            }
        }
    }

    pub fn reachable(&self, from: impl IntoIterator<Item = usize>) -> Vec<bool> {
        reachable(&self.edges, from)
    }

    /// The vertices from which one of `targets` can be reached.
    pub fn reaching(&self, targets: Vec<usize>) -> Vec<bool> {
        let mut reversed = vec![Vec::new(); self.edges.len()];
        for (from, edges) in self
            .edges
            .iter()
            .enumerate()
            .filter(|_| !targets.is_empty())
        {
            edges.iter().for_each(|&to| reversed[to].push(from));
        }
        reachable(&reversed, targets)
    }
}

/// How many host members of one name are worth telling apart for an error message's sake.
const MOST_NAMESAKES: usize = 16;

fn reachable(edges: &[Vec<usize>], from: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut reached = vec![false; edges.len()];
    let mut pending: Vec<usize> = from.into_iter().collect();
    while let Some(vertex) = pending.pop() {
        if !reached[vertex] {
            reached[vertex] = true;
            pending.extend_from_slice(&edges[vertex]);
        }
    }
    reached
}
