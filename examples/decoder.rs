//! A transformer decoder with made-up weights: a tiny one on the virtual GPU, and one of 110 million
//! weights on a real one. It says how fast it decodes, and checks its logits against the CPU's.
//!
//! Start with `decoder/model.rs`. Its tests need no GPU: `cargo test --example decoder`.

mod common;
#[path = "decoder/config.rs"]
mod config;
#[path = "decoder/model.rs"]
mod model;
#[path = "decoder/reference.rs"]
mod reference;
#[path = "decoder/weights.rs"]
mod weights;

use std::time::Instant;

use common::{Outcome, Stream, Tolerance, check, gpu, random, size};
use config::{BATCH, CONTEXT, Config};
use cuda_inline::{Result, f16};
use model::{Decoder, Tokens};
use weights::Weights;

const PROMPT_LENGTH: usize = 4;
/// The reference is slow, so the timed model is compared for so many steps of two sequences.
const CHECKED_STEPS: usize = PROMPT_LENGTH + 2;

fn prompt(config: &Config) -> Vec<Tokens> {
    let token = |x: f32| (x * config.vocabulary as f32) as i32;
    let tokens = Vec::from_iter(random(0, PROMPT_LENGTH * BATCH).into_iter().map(token));
    tokens.as_chunks().0.to_vec()
}

/// Gives the logits of each step.
fn decode(decoder: &mut Decoder, steps: usize) -> Result<Vec<Vec<f32>>> {
    (0..steps)
        .map(|_| decoder.step().and_then(|()| decoder.logits()))
        .collect()
}

fn check_logits(
    config: &Config,
    weights: &Weights<Vec<f16>>,
    tokens: &[Tokens],
    logits: &[Vec<f32>],
    sequences: impl IntoIterator<Item = usize>,
) -> Outcome {
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    for sequence in sequences {
        let read = Vec::from_iter(tokens[..logits.len()].iter().map(|it| it[sequence]));
        let own = logits
            .iter()
            .flat_map(|it| it.chunks(config.vocabulary).nth(sequence));
        found.extend(own.flatten().copied());
        expected.extend(reference::logits(config, weights, &read).concat());
    }
    let tolerance = Tolerance::Absolute(0.02, "halves in the products; a logit is about 1");
    check(&found, &expected, tolerance)
}

/// Compares every logit of every sequence, in a model small enough for that.
fn check_tiny_model(stream: &Stream, steps: usize) -> Outcome {
    let config = Config::TINY;
    let weights = Weights::seeded(&config);
    let mut decoder = Decoder::new(stream, config, weights.upload(stream)?, &prompt(&config))?;
    let logits = decode(&mut decoder, steps)?;
    check_logits(&config, &weights, &decoder.tokens()?, &logits, 0..BATCH)
}

fn main() -> Outcome {
    let stream = gpu()?.context().new_stream()?;
    let config = if cuda_inline::is_virtual() {
        Config::TINY
    } else {
        Config::LARGE
    };
    let weights = Weights::seeded(&config);
    let on_gpu = weights.upload(&stream)?;
    stream.synchronize()?;

    let start = Instant::now();
    let mut decoder = Decoder::new(&stream, config, on_gpu, &prompt(&config))?;
    let mut logits = decode(&mut decoder, PROMPT_LENGTH)?;
    println!("the first token came after {:.1?}", start.elapsed());
    logits.extend(decode(&mut decoder, CHECKED_STEPS - PROMPT_LENGTH)?);

    let (start, steps) = (Instant::now(), size(2, CONTEXT - 1 - CHECKED_STEPS));
    (0..steps).try_for_each(|_| decoder.step())?;
    let tokens = decoder.tokens()?;
    let rate = (steps * BATCH) as f64 / start.elapsed().as_secs_f64();
    println!("then came {rate:.0} tokens a second, in {BATCH} sequences");
    check_logits(&config, &weights, &tokens, &logits, [0, BATCH - 1])?;
    check_tiny_model(&stream, size(2, CONTEXT - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each token that is drawn, its logits and itself.
    fn draws(temperature: f32, steps: usize) -> Result<Vec<(Vec<f32>, usize)>> {
        cuda_inline::use_virtual_gpu()?;
        let stream = gpu()?.context().new_stream()?;
        let config = Config {
            temperature,
            layers: 0,
            ..Config::TINY
        };
        let weights = Weights::seeded(&config).upload(&stream)?;
        let mut decoder = Decoder::new(&stream, config, weights, &prompt(&config))?;
        let logits = decode(&mut decoder, steps)?.concat();
        let tokens = decoder.tokens()?;
        assert_eq!(tokens[..PROMPT_LENGTH], prompt(&config));
        let all = logits
            .chunks(config.vocabulary)
            .zip(tokens[1..].as_flattened());
        let drawn = all.skip((PROMPT_LENGTH - 1) * BATCH);
        Ok(drawn
            .map(|(logits, &token)| (logits.to_vec(), token as usize))
            .collect())
    }

    #[test]
    fn every_logit_is_right_for_more_positions_than_a_warp_has_threads() -> Outcome {
        cuda_inline::use_virtual_gpu()?;
        check_tiny_model(&gpu()?.context().new_stream()?, 36)
    }

    #[test]
    fn the_likeliest_token_is_drawn_at_a_temperature_of_zero() -> Result<()> {
        for (logits, token) in draws(0.0, PROMPT_LENGTH + 1)? {
            assert!(logits.iter().all(|it| *it <= logits[token]));
        }
        Ok(())
    }

    #[test]
    fn draws_follow_the_softmax() -> Result<()> {
        const TEMPERATURE: f32 = 2.0;
        // By how much the drawn logits exceed their expected values, and the variance of that.
        let (mut excess, mut variance) = (0.0, 0.0);
        for (logits, token) in draws(TEMPERATURE, 60)? {
            let weighted = |power| {
                logits
                    .iter()
                    .map(|it| (it / TEMPERATURE).exp() * it.powi(power))
                    .sum()
            };
            let [total, sum, squares]: [f32; 3] = [0, 1, 2].map(weighted);
            excess += logits[token] - sum / total;
            variance += squares / total - (sum / total).powi(2);
        }
        assert!(
            excess.abs() < 4.0 * variance.sqrt(),
            "{excess}, of variance {variance}"
        );
        Ok(())
    }
}
