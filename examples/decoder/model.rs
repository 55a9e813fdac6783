//! The decoder on the GPU. One step is recorded as a graph, and each token is a replay of that.

use cuda_inline::cudarc::driver::CudaSlice;
use cuda_inline::{DeviceType, Graph, Grid, Result, Tuner, cuda, f16, preload_all};

use crate::common::Stream;
use crate::config::{BATCH, CONTEXT, Config};
use crate::weights::{Layer, Weights};

cuda! {
    #![import(Config, BATCH, CONTEXT)]
    #![export(WARP, THREADS, TILE)]
    #![instance("product<4>")]
    #include "kernels.cu"
}

/// One token of each sequence.
pub type Tokens = [i32; BATCH];

type Halves = CudaSlice<f16>;
type Floats = CudaSlice<f32>;

pub struct Decoder {
    graph: Graph,
    /// The graph borrows nothing, so this keeps its buffers alive.
    state: State,
    logits: Floats,
    steps: usize,
}

struct State {
    config: Config,
    stream: Stream,
    weights: Weights<Halves>,
    /// Each layer's keys and values, for every position so far.
    caches: Vec<[Halves; 2]>,
    /// A row for each position: the prompt, and then what is drawn.
    tokens: CudaSlice<i32>,
    prompt_length: i32,
    position: CudaSlice<i32>,
    /// Chooses how many warps share a tile, for each number of inputs and outputs of a product.
    tuner: Tuner<i32, (usize, usize)>,
}

impl Decoder {
    /// The weights must be for this `config`.
    pub fn new(
        stream: &Stream,
        config: Config,
        weights: Weights<Halves>,
        prompt: &[Tokens],
    ) -> Result<Decoder> {
        let has_whole_pairs = config.heads > 0 && config.width.is_multiple_of(2 * config.heads);
        assert!(
            has_whole_pairs,
            "`width` must be a multiple of twice `heads`"
        );
        let is_token = |&it: &i32| (0..config.vocabulary as i32).contains(&it);
        assert!(
            (1..CONTEXT).contains(&prompt.len()) && prompt.as_flattened().iter().all(is_token),
            "the prompt must have 1 to {} tokens, from the vocabulary",
            CONTEXT - 1
        );
        let mut state = State::new(stream, config, weights, prompt)?;
        preload_all(
            stream.context(),
            &[
                &embed(),
                &normalise(),
                &rotate_and_store(),
                &attend(),
                &gate(),
                &sample(),
                &advance(),
            ],
        )?;
        // A capture cannot tune, so one step is run and taken back.
        state.step()?;
        stream.memset_zeros(&mut state.position)?;
        let (graph, logits) = Graph::capture_with(stream, || state.step())?;
        Ok(Decoder {
            graph,
            state,
            logits,
            steps: 0,
        })
    }

    /// Queues the work that reads one token of each sequence and draws the next.
    pub fn step(&mut self) -> Result<()> {
        assert!(self.steps + 1 < CONTEXT, "the sequences are full");
        self.steps += 1;
        // SAFETY: `self` holds the buffers, and they have room for this position and the next.
        unsafe { self.graph.launch() }
    }

    /// Those of the last step, for one sequence after another.
    pub fn logits(&self) -> Result<Vec<f32>> {
        Ok(self.state.stream.clone_dtoh(&self.logits)?)
    }

    /// Those that have been read, and the one that comes next.
    pub fn tokens(&self) -> Result<Vec<Tokens>> {
        let known = self.state.tokens.slice(..(self.steps + 1) * BATCH);
        Ok(self.state.stream.clone_dtoh(&known)?.as_chunks().0.to_vec())
    }
}

impl State {
    fn new(
        stream: &Stream,
        config: Config,
        weights: Weights<Halves>,
        prompt: &[Tokens],
    ) -> Result<State> {
        let mut tokens = prompt.to_vec();
        tokens.resize(CONTEXT, [0; BATCH]);
        let cache = || stream.alloc_zeros(BATCH * CONTEXT * config.width);
        let caches = (0..config.layers).map(|_| Ok([cache()?, cache()?]));
        Ok(State {
            config,
            stream: stream.clone(),
            weights,
            caches: caches.collect::<Result<_>>()?,
            tokens: stream.clone_htod(tokens.as_flattened())?,
            prompt_length: prompt.len() as i32,
            position: stream.alloc_zeros(1)?,
            tuner: Tuner::new("decoder product", [4, 1, 2, 8, 16]),
        })
    }

    /// Gives the logits.
    fn step(&mut self) -> Result<Floats> {
        let (config, each_sequence) = (self.config, Grid::new(BATCH, THREADS));
        let mut x = self.vectors(config.width)?;
        // SAFETY: the position is below `CONTEXT`, and the table has a row for each token.
        unsafe {
            embed().launch(
                each_sequence,
                (
                    config,
                    &self.position,
                    &self.tokens,
                    &self.weights.embedding,
                    &mut x,
                ),
            )
        }?;
        for index in 0..config.layers {
            self.attention(index, &mut x)?;
            self.feed_forward(&self.weights.layers[index], &mut x)?;
        }
        let last = self.normalised(&x, &self.weights.last_gain)?;
        let logits = self.times(&last, &self.weights.embedding)?;
        // SAFETY: `tokens` has a row for the next position.
        unsafe {
            sample().launch(
                each_sequence,
                (
                    config,
                    &self.position,
                    self.prompt_length,
                    &logits,
                    &mut self.tokens,
                ),
            )?;
            advance().launch(Grid::new(1, 1), (&mut self.position,))?;
        }
        Ok(logits)
    }

    fn attention(&mut self, index: usize, x: &mut Floats) -> Result<()> {
        let (config, layer) = (self.config, &self.weights.layers[index]);
        let mut projected = self.times(
            &self.normalised(x, &layer.attention_gain)?,
            &layer.attention_in,
        )?;
        let mut attended = self.vectors(config.width)?;
        let each_head = Grid::new((config.heads, BATCH), THREADS);
        let [keys, values] = &mut self.caches[index];
        // SAFETY: the caches have a row for each position.
        unsafe {
            rotate_and_store().launch(
                each_head,
                (
                    config,
                    &self.position,
                    &mut projected,
                    &mut *keys,
                    &mut *values,
                ),
            )?;
            attend().launch(
                each_head,
                (
                    config,
                    &self.position,
                    &projected,
                    &*keys,
                    &*values,
                    &mut attended,
                ),
            )?;
        }
        self.multiply(&attended, &layer.attention_out, true, x)
    }

    fn feed_forward(&self, layer: &Layer<Halves>, x: &mut Floats) -> Result<()> {
        let both = self.times(&self.normalised(x, &layer.feed_gain)?, &layer.feed_in)?;
        let mut gated = self.vectors(self.config.hidden)?;
        let grid = Grid::covering((self.config.hidden, BATCH)).block(THREADS);
        // SAFETY: the vectors of `both` are twice as long as those of `gated`.
        unsafe { gate().launch(grid, (self.config, &both, &mut gated)) }?;
        self.multiply(&gated, &layer.feed_out, true, x)
    }

    fn normalised(&self, x: &Floats, gain: &Halves) -> Result<Halves> {
        let mut y = self.vectors(self.config.width)?;
        // SAFETY: all three have vectors of the model's width.
        unsafe { normalise().launch(Grid::new(BATCH, THREADS), (self.config, x, gain, &mut y)) }?;
        Ok(y)
    }

    fn times(&self, x: &Halves, matrix: &Halves) -> Result<Floats> {
        let mut y = self.vectors(matrix.len() * BATCH / x.len())?;
        self.multiply(x, matrix, false, &mut y)?;
        Ok(y)
    }

    fn multiply(&self, x: &Halves, matrix: &Halves, adds: bool, y: &mut Floats) -> Result<()> {
        let (inputs, outputs) = (x.len() / BATCH, y.len() / BATCH);
        assert!(matrix.len() == inputs * outputs && inputs % TILE == 0 && outputs % TILE == 0);
        self.tuner.run(&self.stream, (inputs, outputs), |&warps| {
            let (kernel, grid) = (
                product::<4>().define("WARPS", warps),
                Grid::new(outputs / TILE, warps * WARP),
            );
            // SAFETY: the sizes fit each other, and are whole tiles.
            unsafe { kernel.launch(grid, (inputs, adds, x, matrix, &mut *y)) }
        })?;
        Ok(())
    }

    /// Room for one vector of each sequence. In a graph it is the graph's own memory.
    fn vectors<T: DeviceType>(&self, len: usize) -> Result<CudaSlice<T>> {
        // SAFETY: a kernel fills each before another reads it.
        Ok(unsafe { self.stream.alloc(BATCH * len) }?)
    }
}
