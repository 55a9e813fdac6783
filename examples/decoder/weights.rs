//! A model's weights, made up from seeds, and their copy on the GPU.

use cuda_inline::cudarc::driver::CudaSlice;
use cuda_inline::{Result, f16};

use crate::common::{Stream, random};
use crate::config::Config;

/// A matrix is stored by rows, with a row for each of its outputs.
pub struct Weights<T> {
    /// A row for each token. The same matrix turns the last vector into logits.
    pub embedding: T,
    pub layers: Vec<Layer<T>>,
    pub last_gain: T,
}

pub struct Layer<T> {
    pub attention_gain: T,
    /// The rows for the queries, then the keys, then the values.
    pub attention_in: T,
    pub attention_out: T,
    pub feed_gain: T,
    /// The rows for the gate, then those for what it lets through.
    pub feed_in: T,
    pub feed_out: T,
}

impl Weights<Vec<f16>> {
    pub fn seeded(config: &Config) -> Self {
        let Config { width, hidden, .. } = *config;
        let mut seed = 0;
        let mut spread = |len, middle: f32, reach: f32| {
            seed += 1;
            let weight = |x: f32| f16::from_f32(middle + reach * (2.0 * x - 1.0));
            Vec::from_iter(random(seed, len).into_iter().map(weight))
        };
        // With these, a product's outputs are about as large as its inputs.
        let [narrow, wide] = [width, hidden].map(|inputs| (3.0 / inputs as f32).sqrt());
        let layer = |_| Layer {
            attention_gain: spread(width, 1.0, 0.2),
            attention_in: spread(3 * width * width, 0.0, narrow),
            attention_out: spread(width * width, 0.0, narrow),
            feed_gain: spread(width, 1.0, 0.2),
            feed_in: spread(2 * hidden * width, 0.0, narrow),
            feed_out: spread(width * hidden, 0.0, wide),
        };
        Weights {
            layers: (0..config.layers).map(layer).collect(),
            embedding: spread(config.vocabulary * width, 0.0, narrow),
            last_gain: spread(width, 1.0, 0.2),
        }
    }

    pub fn upload(&self, stream: &Stream) -> Result<Weights<CudaSlice<f16>>> {
        let layer = |layer: &Layer<Vec<f16>>| {
            Ok(Layer {
                attention_gain: stream.clone_htod(&layer.attention_gain)?,
                attention_in: stream.clone_htod(&layer.attention_in)?,
                attention_out: stream.clone_htod(&layer.attention_out)?,
                feed_gain: stream.clone_htod(&layer.feed_gain)?,
                feed_in: stream.clone_htod(&layer.feed_in)?,
                feed_out: stream.clone_htod(&layer.feed_out)?,
            })
        };
        Ok(Weights {
            embedding: stream.clone_htod(&self.embedding)?,
            layers: self.layers.iter().map(layer).collect::<Result<_>>()?,
            last_gain: stream.clone_htod(&self.last_gain)?,
        })
    }
}
