//! The `static` behind a generated kernel function.

use std::any::TypeId;
use std::fmt::Display;

use cuda_inline_model::block::{Entry, Instance};
use cuda_inline_model::shared;

use super::{Definition, Kernel};
use crate::base::List;
use crate::block::{BlockState, Defines};
use crate::types::{DeviceType, TypeInfo};

/// One kernel of a block, with the instances of it that have been asked for.
pub struct Declared {
    block: &'static BlockState,
    index: usize,
    instances: List<TypeId, Kernel>,
}

/// The arguments of a template instance, as its Rust generics state them.
#[derive(Default)]
pub struct TemplateArguments(Instance);

impl Declared {
    /// Kernel number `index` of `block`.
    pub const fn new(block: &'static BlockState, index: usize) -> Declared {
        Declared {
            block,
            index,
            instances: List::new(),
        }
    }

    /// The kernel, which is no template.
    #[inline]
    pub fn plain(&'static self) -> &'static Kernel {
        self.instance(|_| {})
    }

    /// The instance that `describe` states. A `static` in a generic function is shared by all its
    /// instances, but a closure there has a type for each, which serves as the key.
    #[inline]
    pub fn instance<F: FnOnce(&mut TemplateArguments) + 'static>(
        &'static self,
        describe: F,
    ) -> &'static Kernel {
        self.instances.get_or_make(TypeId::of::<F>(), || {
            let mut arguments = TemplateArguments::default();
            describe(&mut arguments);
            let imported = &self.block.description().imported_types;
            let entry = Entry {
                kernel: self.index,
                instance: arguments.0.respelled(|it| shared::respelled(it, imported)),
            };
            Kernel::new(Definition::Block(self.block, entry, Defines::default()))
        })
    }
}

impl TemplateArguments {
    /// Adds a type argument.
    pub fn ty<T: DeviceType>(&mut self) {
        let info = T::describe();
        self.confirm(&info);
        self.0.arguments.push(info.spelling);
    }

    /// Adds a value argument.
    pub fn value(&mut self, value: impl Display) {
        self.0.arguments.push(value.to_string());
    }

    /// Has the compiler confirm the layout of a type that depends on the arguments.
    pub fn confirm(&mut self, info: &TypeInfo) {
        info.add_claims(&mut self.0.claims);
    }
}
