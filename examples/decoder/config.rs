//! The model's shape, which the kernels, the host and the reference all take from here.

use cuda_inline::share;

/// So many sequences are decoded at once. They are the rows of one tensor-core tile.
#[share]
pub const BATCH: usize = 16;

/// The most tokens in a sequence.
#[share]
pub const CONTEXT: usize = 256;

#[share]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Config {
    /// The length of a token's vector. It, `hidden` and `vocabulary` are multiples of 16.
    pub width: usize,
    /// The length of the vector inside the feed-forward part of a layer.
    pub hidden: usize,
    pub vocabulary: usize,
    pub layers: usize,
    /// The heads divide `width` evenly, and each gets an even number of its elements.
    pub heads: usize,
    pub rotary_base: f32,
    pub epsilon: f32,
    /// At 0, the likeliest token is always chosen.
    pub temperature: f32,
}

impl Config {
    /// Small enough for the virtual GPU.
    pub const TINY: Config = Config {
        width: 32,
        hidden: 48,
        vocabulary: 64,
        layers: 2,
        heads: 2,
        ..Config::LARGE
    };

    /// 110 million weights.
    pub const LARGE: Config = Config {
        width: 768,
        hidden: 2048,
        vocabulary: 32_000,
        layers: 12,
        heads: 12,
        rotary_base: 10_000.0,
        epsilon: 1e-5,
        temperature: 1.0,
    };

    pub fn head_size(&self) -> usize {
        self.width / self.heads
    }
}
