//! Finding the other items that an item names.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::{Error, Path};

use crate::environment;
use crate::parcel::{self, Answers, Parcel, Part};
use crate::text::Place;

/// Why there is no result.
pub enum Stop {
    /// Not until [`Lookup::missing`] have been asked for.
    Waiting,
    Refused(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Refused(error)
    }
}

pub struct Lookup<'a> {
    answers: &'a Answers,
    pub missing: Vec<Path>,
}

impl<'a> Lookup<'a> {
    pub fn new(answers: &'a Answers) -> Self {
        let missing = Vec::new();
        Lookup { answers, missing }
    }

    pub fn parcel(&mut self, path: &Path) -> Result<&'a Parcel, Stop> {
        self.answers.get(path).ok_or_else(|| {
            self.missing.push(path.clone());
            Stop::Waiting
        })
    }

    fn all(&self) -> impl Iterator<Item = &'a Part> + use<'a> {
        self.answers.all.iter().flat_map(|it| &it.1.parts)
    }

    /// Those of every answer, each once.
    pub(super) fn parts(&self) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        for part in self.all() {
            parts.extend(
                parts
                    .iter()
                    .all(|it| it.id != part.id)
                    .then(|| part.clone()),
            );
        }
        parts
    }
}

/// Every result, or else every error. Going on past a missing item lets all be asked for at once.
pub fn all<T>(results: impl IntoIterator<Item = Result<T, Stop>>) -> Result<Vec<T>, Stop> {
    let (mut values, mut stop) = (Vec::new(), None);
    for result in results {
        match (result, &mut stop) {
            (Ok(value), _) => values.push(value),
            (Err(Stop::Refused(next)), Some(Stop::Refused(errors))) => errors.combine(next),
            (Err(Stop::Waiting), Some(_)) => {}
            (Err(first), _) => stop = Some(first),
        }
    }
    stop.map_or(Ok(values), Err)
}

/// A part for the item `name`, which is written `item`.
pub fn new_part(name: &Ident, item: &TokenStream, lookup: &Lookup) -> Part {
    // An editor gives no file and counts nothing, so there an item is known by what it is made of.
    let made_of = || {
        lookup
            .all()
            .fold(item.to_string(), |all, part| all + &part.id)
    };
    let written = environment::is_rust_analyzer().then(made_of);
    let name = name.unraw().to_string();
    Part {
        id: parcel::new_identity(&[&written.unwrap_or_else(file), &name]),
        name,
        ..Part::default()
    }
}

/// The identity of the first item of this name in this file.
pub fn expected_identity(name: &str) -> String {
    parcel::first_identity(&[&file(), name])
}

/// The end of the file's path, which is the same in any checkout.
fn file() -> String {
    let file = Place::of(Span::call_site()).file;
    Vec::from_iter(file.rsplit(['/', '\\']).take(2)).join("/")
}
