use std::sync::Arc;

use crate::program::Variable;

/// The state of a module's `__device__` and `__constant__` variables, kept between launches.
#[derive(Clone)]
pub struct Variables {
    pub(crate) declared: Arc<[Variable]>,
    pub(crate) contents: Vec<Vec<u8>>,
    /// How many launches there have been, so that each gives its slices new addresses.
    pub(crate) launches: usize,
}

impl Variables {
    pub(crate) fn new(declared: Arc<[Variable]>) -> Variables {
        let initial = |variable: &Variable| {
            let mut bytes = vec![0; variable.size];
            bytes[..variable.initial.len()].copy_from_slice(&variable.initial);
            bytes
        };
        Variables {
            contents: declared.iter().map(initial).collect(),
            declared,
            launches: 0,
        }
    }

    /// The lowered names of the variables.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(|variable| variable.name.as_str())
    }

    /// The memory of a variable, to read or to set, if the module has one of that name.
    pub fn bytes(&mut self, lowered_name: &str) -> Option<&mut [u8]> {
        let index = self.names().position(|name| name == lowered_name)?;
        Some(&mut self.contents[index])
    }
}

impl std::fmt::Debug for Variables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}
