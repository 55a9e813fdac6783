//! The macros that `define` sets, and the C++ for their Rust values.

use std::any::type_name;
use std::fmt::Display;
use std::io::{Cursor, Write};
use std::ops::Deref;

use cuda_inline_model::block::Block;
use cuda_inline_model::block::{Define, Entry, Mention};
use cuda_inline_model::{is_word_char, literal};

use crate::base::{Cause, List};
use crate::{Error, Result};

/// The types whose every value is a C++ `float`.
const FLOAT_TYPES: [&str; 5] = ["f32", "f16", "bf16", "F8E4M3", "F8E5M2"];

/// The types that display as the C++ for their values, unless those are negative.
const PLAIN_TYPES: [&str; 9] = [
    "usize", "i32", "u32", "bool", "u64", "i64", "u16", "u8", "isize",
];

/// One macro and its value.
#[derive(Clone, PartialEq)]
pub(crate) struct Setting {
    name: String,
    value: String,
    /// A float's bare digits, such as `4` for `4.0f`, for code that cannot take the float.
    digits: Option<String>,
}

impl Setting {
    pub fn new<T: Display>(name: &str, value: &T) -> Setting {
        let text = value.to_string();
        let float = float_literal(value, &text);
        let is_finite = || text.parse().is_ok_and(f64::is_finite);
        let digits = (float.as_ref().is_some_and(|it| *it != text) && is_finite()).then_some(&text);
        Setting {
            name: name.to_owned(),
            digits: digits.cloned(),
            value: float
                .or_else(|| integer_literal(value, &text))
                .unwrap_or(text),
        }
    }

    /// Looks up a macro whose value is a plain number, without allocating, as each launch of a variant
    /// would. `None` for any other value.
    #[inline]
    pub fn find_plain<'a, T: Display, V>(
        name: &str,
        value: &T,
        list: &'a List<Setting, V>,
    ) -> Option<&'a V> {
        if !PLAIN_TYPES.contains(&type_name::<T>().trim_start_matches('&')) {
            return None;
        }
        let mut text = Cursor::new([0; 24]);
        write!(text, "{value}").ok()?;
        let text = &text.get_ref()[..text.position() as usize];
        list.find(|it| it.value.as_bytes() == text && it.name == name && it.digits.is_none())
    }

    /// `entry` with this as a template argument, if it names a value parameter and no macro. `None`
    /// too if the kernel's signature would change, which [`check`] then refuses.
    pub fn as_argument(&self, block: &Block, entry: &Entry) -> Option<Entry> {
        let kernel = &block.kernels[entry.kernel];
        let mut parameters = kernel.value_parameters.iter();
        let position = parameters.position(|it| it.as_ref() == Some(&self.name))?;
        let mut changed = entry.clone();
        changed.instance.arguments[position] = self.value.clone();
        let is_same_call = kernel.signature(&changed.instance) == kernel.signature(&entry.instance);
        let is_macro = block.macros.tunable.contains(&self.name);
        (is_same_call && !is_macro && !has_line_end(&self.value)).then_some(changed)
    }
}

/// `None` unless `value`, which displays as `text`, is a floating-point number.
///
/// A `Display` need not be `'static`, so there is no `Any` to ask. But only a float takes a
/// precision for a count of decimals, and references, boxes and trait objects all pass one on.
fn float_literal<T: Display>(value: &T, text: &str) -> Option<String> {
    let number: f64 = text.parse().ok()?;
    let has_decimals = format!("{value:.1}") != format!("{value:.2}");
    if !is_number(value, text) || (number.is_finite() && !has_decimals) {
        return None;
    }
    let mut words = type_name::<T>().rsplit(|c| !is_word_char(c));
    let innermost = words.find(|word| !word.is_empty())?;
    Some(match FLOAT_TYPES.contains(&innermost) {
        true => literal::float(text.parse().ok()?),
        false => literal::double(number),
    })
}

fn integer_literal(value: &dyn Display, text: &str) -> Option<String> {
    let number: i128 = text.parse().ok()?;
    (number < 0 && is_number(value, text)).then(|| literal::integer(number))
}

/// A number is padded on its left, and a string on its right.
fn is_number(value: &dyn Display, text: &str) -> bool {
    format!("{value:0$}", text.len().min(u16::MAX as usize - 1) + 1).starts_with(' ')
}

/// A variant's macros, sorted by name. It dereferences to their names and values.
#[derive(Clone, Default)]
pub(crate) struct Defines {
    all: Vec<Setting>,
    pairs: Vec<Define>,
}

impl Defines {
    /// These and one more, which replaces any of its name.
    pub fn with(&self, define: Setting) -> Defines {
        let mut all = self.all.clone();
        all.retain(|earlier| earlier.name != define.name);
        all.push(define);
        all.sort_by(|a, b| a.name.cmp(&b.name));
        let pairs = all.iter().map(|it| Define {
            name: it.name.clone(),
            value: it.value.clone(),
        });
        Defines {
            pairs: pairs.collect(),
            all,
        }
    }

    /// What `compile` makes of these macros.
    ///
    /// A float may stand where C++ cannot take one, as in `#if` or an array's size. It is then given
    /// as its bare digits, while every float that can stay one does.
    pub fn compile<T>(&self, compile: impl Fn(&[Define]) -> Result<T>) -> Result<T> {
        let floats = (0..self.all.len()).filter_map(|at| Some((at, self.all[at].digits.as_ref()?)));
        let error = match compile(self) {
            Err(error @ Error::Compile { .. }) if floats.clone().next().is_some() => error,
            outcome => return outcome,
        };
        let mut pairs = self.pairs.clone();
        for (at, digits) in floats.clone() {
            pairs[at].value.clone_from(digits);
        }
        let mut compiled = compile(&pairs).map_err(|_| error)?;
        for (at, digits) in floats {
            pairs[at].value.clone_from(&self.all[at].value);
            match (pairs != self.pairs).then(|| compile(&pairs)) {
                Some(Ok(closer)) => compiled = closer,
                None | Some(Err(Error::Compile { .. })) => pairs[at].value.clone_from(digits),
                Some(Err(error)) => return Err(error),
            }
        }
        Ok(compiled)
    }
}

impl Deref for Defines {
    type Target = [Define];

    fn deref(&self) -> &Self::Target {
        &self.pairs
    }
}

/// Refuses a macro that would not have the effect that it seems to.
pub(super) fn check<'a>(
    block: &'a Block,
    entry: &Entry,
    defines: &'a [Define],
) -> Result<(), Cause<'a>> {
    let kernel = &block.kernels[entry.kernel];
    for Define { name, value } in defines {
        let find = |macros: &[Mention]| {
            Some(block.place(macros.iter().find(|it| it.name == *name)?.position))
        };
        let is_tunable = block.macros.tunable.contains(name);
        if let Some(place) = find(&block.macros.fixed) {
            return Err(Cause::DefineOverridden(name, place));
        } else if let Some(place) = find(&block.macros.frozen) {
            return Err(Cause::DefineTooLate(name, place));
        } else if has_line_end(value) {
            return Err(Cause::DefineOfSeveralLines(name));
        } else if !is_tunable
            && kernel
                .value_parameters
                .iter()
                .flatten()
                .any(|it| it == name)
        {
            return Err(Cause::DefineInSignature(name));
        } else if !is_tunable {
            return Err(Cause::DefineWithoutDefault(name));
        }
    }
    Ok(())
}

fn has_line_end(value: &str) -> bool {
    value.contains(['\n', '\r', '\0'])
}
