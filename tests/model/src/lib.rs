//! Shared items, as a library would offer them.

#![deny(warnings)]

use cuda_inline::{Ptr, cuda, f16, float4, share};

mod sizes {
    #[cuda_inline::share]
    pub const HEADS: usize = 2;
    #[cuda_inline::share]
    pub const MAX_SEQ: usize = HEADS * 3;
}
pub use sizes::MAX_SEQ;

mod parts {
    #[cuda_inline::share]
    #[repr(C)]
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Charge {
        pub sign: i8,
        pub amount: f64,
    }
}
use parts::Charge as Held;
pub use parts::Charge;

#[share]
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    pub at: float4,
    pub charge: Held,
    pub trail: [f16; MAX_SEQ],
    pub next: Ptr<Self>,
}

cuda! {
    #![nvrtc("-DSCALE=10")]
    #![export(SIDE)]
    #include "kernels/cell.cuh"
    constexpr unsigned SIDE = 12;
}

pub mod random {
    include!(concat!(env!("OUT_DIR"), "/types.rs"));
}
