//! The same decoder for one sequence, in plain single precision.

use cuda_inline::f16;

use crate::config::Config;
use crate::weights::Weights;

/// The logits after each of `tokens`.
pub fn logits(config: &Config, weights: &Weights<Vec<f16>>, tokens: &[i32]) -> Vec<Vec<f32>> {
    let width = config.width;
    let embedded = |&token: &i32| widened(&weights.embedding[token as usize * width..][..width]);
    let mut vectors = Vec::from_iter(tokens.iter().map(embedded));
    for layer in &weights.layers {
        let mut projected = times(
            &normalised(config, &vectors, &layer.attention_gain),
            &layer.attention_in,
        );
        for (position, vector) in projected.iter_mut().enumerate() {
            rotate(config, position, &mut vector[..2 * width]);
        }
        let attended =
            Vec::from_iter((1..=tokens.len()).map(|count| attend(config, &projected[..count])));
        add(&mut vectors, times(&attended, &layer.attention_out));

        let both = times(
            &normalised(config, &vectors, &layer.feed_gain),
            &layer.feed_in,
        );
        let gated = Vec::from_iter(both.iter().map(|it| gate(it)));
        add(&mut vectors, times(&gated, &layer.feed_out));
    }
    times(
        &normalised(config, &vectors, &weights.last_gain),
        &weights.embedding,
    )
}

fn widened(halves: &[f16]) -> Vec<f32> {
    halves.iter().map(|it| it.to_f32()).collect()
}

fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}

fn times(vectors: &[Vec<f32>], matrix: &[f16]) -> Vec<Vec<f32>> {
    let mut products = vec![Vec::new(); vectors.len()];
    for row in matrix.chunks(vectors[0].len()).map(widened) {
        for (product, vector) in products.iter_mut().zip(vectors) {
            product.push(dot(&row, vector));
        }
    }
    products
}

fn add(vectors: &mut [Vec<f32>], changes: Vec<Vec<f32>>) {
    for (number, change) in vectors
        .iter_mut()
        .flatten()
        .zip(changes.into_iter().flatten())
    {
        *number += change;
    }
}

fn normalised(config: &Config, vectors: &[Vec<f32>], gain: &[f16]) -> Vec<Vec<f32>> {
    let normalised = |x: &Vec<f32>| {
        let size = (dot(x, x) / x.len() as f32 + config.epsilon).sqrt();
        Vec::from_iter(x.iter().zip(gain).map(|(x, gain)| x / size * gain.to_f32()))
    };
    vectors.iter().map(normalised).collect()
}

fn rotate(config: &Config, position: usize, heads: &mut [f32]) {
    let size = config.head_size();
    for (index, pair) in heads.chunks_mut(2).enumerate() {
        let speed = config
            .rotary_base
            .powf(-((2 * index % size) as f32) / size as f32);
        let (sine, cosine) = (position as f32 * speed).sin_cos();
        (pair[0], pair[1]) = (
            pair[0] * cosine - pair[1] * sine,
            pair[0] * sine + pair[1] * cosine,
        );
    }
}

/// What the last of these positions takes from them all. Each has its queries, keys and values.
fn attend(config: &Config, projected: &[Vec<f32>]) -> Vec<f32> {
    let (width, size) = (config.width, config.head_size());
    let mut attended = Vec::new();
    for start in (0..width).step_by(size) {
        let query = &projected[projected.len() - 1][start..][..size];
        let weight =
            |it: &Vec<f32>| (dot(query, &it[width + start..]) / (size as f32).sqrt()).exp();
        let weights = Vec::from_iter(projected.iter().map(weight));
        for i in 2 * width + start..2 * width + start + size {
            let values = Vec::from_iter(projected.iter().map(|it| it[i]));
            attended.push(dot(&weights, &values) / weights.iter().sum::<f32>());
        }
    }
    attended
}

fn gate(both: &[f32]) -> Vec<f32> {
    let (gates, values) = both.split_at(both.len() / 2);
    let gated = |(gate, value): (&f32, &f32)| gate / (1.0 + (-gate).exp()) * value;
    gates.iter().zip(values).map(gated).collect()
}
