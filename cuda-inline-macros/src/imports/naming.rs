//! What a block calls each shared item.

use proc_macro2::Span;
use syn::ext::IdentExt;

use super::Item;
use crate::parcel::Part;
use crate::report::Report;
use crate::reserved;

/// Pairs of an identity and a name.
#[derive(Default)]
pub struct Names(pub Vec<(String, String)>);

/// Of the items that want one name, it goes to the one that is first in this order, or on a tie to none.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Title {
    /// Some text relies on it.
    Imported,
    InSignature,
    CameAlong,
}

struct Wish {
    id: String,
    name: String,
    title: Title,
    span: Span,
}

impl Names {
    /// Each part comes with the item that brought it.
    pub fn choose(items: &[Item], parts: &[(Part, &Item)], report: &mut Report) -> Names {
        for item in items
            .iter()
            .filter(|it| it.is_listed && it.name.unraw() != it.subject.name)
        {
            if let Err(error) = reserved::check_item(&item.name) {
                report.push(error);
            }
        }
        let wishes = wishes(items, parts);
        let mut names = Vec::new();
        for (position, wish) in wishes.iter().enumerate() {
            let is_rival = |it: &&Wish| it.name == wish.name && it.id != wish.id;
            let is_beaten = wishes
                .iter()
                .filter(is_rival)
                .any(|it| it.title <= wish.title);
            let pair = (wish.id.clone(), wish.name.clone());
            if !is_beaten && !names.contains(&pair) {
                names.push(pair);
            }
            let mut earlier = wishes[..position].iter().filter(is_rival);
            if wish.title == Title::Imported && earlier.any(|it| it.title == Title::Imported) {
                let message = format!(
                    "two different items would be called `{}` in C++; import one under another name, with `as`",
                    wish.name
                );
                report.error(wish.span, message);
            }
        }
        Names(names)
    }

    /// It has at least one, though that may be of no use to people.
    pub fn all(&self, part: &Part) -> Vec<String> {
        let own = self.0.iter().filter(|it| it.0 == part.id);
        let mut all = Vec::from_iter(own.map(|it| it.1.clone()));
        all.extend(all.is_empty().then(|| format!("{}_{}", part.name, part.id)));
        all
    }

    /// The name that it is declared with.
    pub fn first(&self, part: &Part) -> String {
        self.all(part).swap_remove(0)
    }
}

fn wishes(items: &[Item], parts: &[(Part, &Item)]) -> Vec<Wish> {
    let wish = |id: &str, name: &str, title, item: &Item| Wish {
        id: id.to_owned(),
        name: name.to_owned(),
        title,
        span: item.span(),
    };
    let mut wishes = Vec::new();
    let has_name = |it: &&Item| it.is_listed || reserved::check_item(&it.name).is_ok();
    for item in items
        .iter()
        .filter(|it| !it.subject.is_generated)
        .filter(has_name)
    {
        let title = match item.is_listed {
            true => Title::Imported,
            false => Title::InSignature,
        };
        let name = item.name.unraw().to_string();
        wishes.push(wish(&item.subject.id, &name, title, item));
    }
    for (part, item) in parts {
        let mentioned = part.block.iter().flat_map(|it| &it.names);
        wishes.extend(mentioned.map(|(id, name)| wish(id, name, Title::Imported, item)));
    }
    for (part, item) in parts.iter().filter(|it| it.0.block.is_none()) {
        // A new name is there to free the old one.
        if wishes.iter().all(|it| it.id != part.id) {
            wishes.push(wish(&part.id, &part.name, Title::CameAlong, item));
        }
    }
    wishes
}
