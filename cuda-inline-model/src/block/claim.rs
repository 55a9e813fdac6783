//! What Rust assumes about a C++ type, for the C++ compiler to confirm.

use crate::wire_structs;

wire_structs! {
    /// The layout that the Rust counterpart of a C++ type has.
    #[derive(Clone, Debug, Default, PartialEq, Eq)]
    pub struct Claim {
        /// The C++ type.
        pub spelling: String,
        /// Its size.
        pub size: u64,
        /// Its alignment. `None` where it differs between toolkits.
        pub align: Option<u64>,
        /// Every field, unless the type is opaque.
        pub fields: Vec<FieldClaim>,
        /// Every enumerator.
        pub enumerators: Vec<EnumeratorClaim>,
    }

    /// One field of a [`Claim`].
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct FieldClaim {
        /// Its name.
        pub name: String,
        /// Its C++ type.
        pub spelling: String,
        /// Its offset.
        pub offset: u64,
    }

    /// One enumerator of a [`Claim`].
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct EnumeratorClaim {
        /// Its name.
        pub name: String,
        /// Its value.
        pub value: i128,
    }
}

impl Claim {
    pub(super) fn respelled(&self, respell: impl Fn(&str) -> String) -> Claim {
        let mut seen = self.clone();
        seen.spelling = respell(&self.spelling);
        for field in &mut seen.fields {
            field.spelling = respell(&field.spelling);
        }
        seen
    }
}
