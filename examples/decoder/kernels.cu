// One step of a decoder, for BATCH sequences. `Config`, `BATCH` and `CONTEXT` come from config.rs.
//
// The position is read from the GPU's memory, so that one graph serves every token. Sums are kept in
// single precision, and whatever a product reads is rounded to half.

#include <cuda_fp16.h>
#include <mma.h>

constexpr int WARP = 32;
/// The size of a block, for all but `product`.
constexpr int THREADS = 128;
/// The side of a tensor-core tile.
constexpr size_t TILE = 16;

/// Gives each thread of a block what `combine` makes of all their values.
template <class T, class Combine>
__device__ T across_block(T value, Combine combine) {
    __shared__ T of_warps[THREADS / WARP];
    for (int bit = WARP / 2; bit; bit /= 2) value = combine(value, __shfl_xor_sync(~0u, value, bit));
    if (threadIdx.x % WARP == 0) of_warps[threadIdx.x / WARP] = value;
    __syncthreads();
    value = of_warps[0];
    for (int warp = 1; warp < THREADS / WARP; warp++) value = combine(value, of_warps[warp]);
    // The next call must not overwrite what a slower warp has yet to read.
    __syncthreads();
    return value;
}

__device__ float block_sum(float value) {
    return across_block(value, [](float a, float b) { return a + b; });
}

__device__ float block_max(float value) {
    return across_block(value, [](float a, float b) { return fmaxf(a, b); });
}

/// Looks up the vector of each sequence's current token. A block has a sequence.
__global__ void embed(Config config, const int* position, const int* tokens, const __half* table, float* x) {
    const __half* row = table + tokens[*position * BATCH + blockIdx.x] * config.width;
    for (int i = threadIdx.x; i < config.width; i += THREADS) x[blockIdx.x * config.width + i] = row[i];
}

/// Scales each vector to a mean square of 1, and then each of its numbers by a gain.
__global__ void normalise(Config config, const float* x, const __half* gain, __half* y) {
    x += blockIdx.x * config.width;
    y += blockIdx.x * config.width;
    float squares = 0;
    for (int i = threadIdx.x; i < config.width; i += THREADS) squares += x[i] * x[i];
    float scale = rsqrtf(block_sum(squares) / config.width + config.epsilon);
    for (int i = threadIdx.x; i < config.width; i += THREADS) y[i] = x[i] * scale * float(gain[i]);
}

/// Multiplies each vector of `x` by a matrix, and stores the result or `adds` it. A block has TILE of
/// the outputs, and its warps each take a share of the inputs.
template <int WARPS>
__global__ void __launch_bounds__(WARPS * WARP)
product(size_t inputs, bool adds, const __half* x, const __half* matrix, float* y) {
    using namespace nvcuda::wmma;
    static_assert(BATCH == TILE);
    fragment<matrix_a, TILE, TILE, TILE, __half, row_major> vectors;
    fragment<matrix_b, TILE, TILE, TILE, __half, col_major> rows;
    fragment<accumulator, TILE, TILE, TILE, float> sums;
    fill_fragment(sums, 0.0f);

    int warp = threadIdx.x / WARP;
    matrix += blockIdx.x * TILE * inputs;
    #pragma unroll 4
    for (size_t first = warp * TILE; first < inputs; first += WARPS * TILE) {
        load_matrix_sync(vectors, x + first, inputs);
        load_matrix_sync(rows, matrix + first, inputs);
        mma_sync(sums, vectors, rows, sums);
    }

    __shared__ __align__(32) float shares[WARPS][TILE * TILE];
    store_matrix_sync(shares[warp], sums, TILE, mem_row_major);
    __syncthreads();
    for (int i = threadIdx.x; i < TILE * TILE; i += WARPS * WARP) {
        float& output = y[(i / TILE * gridDim.x + blockIdx.x) * TILE + i % TILE];
        float sum = adds ? output : 0.0f;
        for (int other = 0; other < WARPS; other++) sum += shares[other][i];
        output = sum;
    }
}

/// The head of one sequence that a block works on, in a grid of heads by sequences.
struct Head {
    int size;
    /// Where its query begins in a vector of queries, keys and values.
    size_t query;
    /// Where its rows begin in a cache, which has one for each position.
    size_t cached;

    __device__ Head(Config config)
        : size(config.width / config.heads),
          query(blockIdx.y * 3 * config.width + blockIdx.x * size),
          cached((blockIdx.y * config.heads + blockIdx.x) * CONTEXT * size) {}
};

/// Turns each pair of a query's and a key's numbers by an angle that grows with the position, and
/// adds the key and the value to the caches.
__global__ void rotate_and_store(Config config, const int* position, float* projected, __half* keys, __half* values) {
    Head head(config);
    float* query = projected + head.query;
    const float *key = query + config.width, *value = key + config.width;
    size_t row = head.cached + *position * head.size;
    for (int i = 2 * threadIdx.x; i < head.size; i += 2 * THREADS) {
        float sine, cosine, first = query[i], second = query[i + 1];
        sincosf(*position * powf(config.rotary_base, -float(i) / head.size), &sine, &cosine);
        query[i] = first * cosine - second * sine;
        query[i + 1] = first * sine + second * cosine;
        keys[row + i] = key[i] * cosine - key[i + 1] * sine;
        keys[row + i + 1] = key[i] * sine + key[i + 1] * cosine;
        values[row + i] = value[i];
        values[row + i + 1] = value[i + 1];
    }
}

/// Averages the cached values, each weighted by how well its key fits the query.
__global__ void attend(Config config, const int* position, const float* projected, const __half* keys,
                       const __half* values, __half* y) {
    __shared__ float weights[CONTEXT];
    Head head(config);
    const float* query = projected + head.query;
    int count = *position + 1;

    float peak = -INFINITY;
    for (int at = threadIdx.x; at < count; at += THREADS) {
        const __half2* key = (const __half2*)(keys + head.cached + at * head.size);
        float fit = 0;
        for (int i = 0; i < head.size / 2; i++) {
            float2 pair = __half22float2(key[i]);
            fit += query[2 * i] * pair.x + query[2 * i + 1] * pair.y;
        }
        weights[at] = fit * rsqrtf(head.size);
        peak = fmaxf(peak, weights[at]);
    }
    peak = block_max(peak);

    float total = 0;
    for (int at = threadIdx.x; at < count; at += THREADS) total += weights[at] = expf(weights[at] - peak);
    total = block_sum(total);

    for (int i = threadIdx.x; i < head.size; i += THREADS) {
        float sum = 0;
        for (int at = 0; at < count; at++) sum += weights[at] * float(values[head.cached + at * head.size + i]);
        y[blockIdx.y * config.width + blockIdx.x * head.size + i] = sum / total;
    }
}

/// Lets the second half of each vector through as far as the first half opens for it.
__global__ void gate(Config config, const float* both, __half* y) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= config.hidden) return;
    both += blockIdx.y * 2 * config.hidden;
    y[blockIdx.y * config.hidden + i] = both[i] / (1 + expf(-both[i])) * both[config.hidden + i];
}

/// A number between 0 and 1 that is a hash of `key`.
__device__ float uniform(unsigned key) {
    for (int round = 0; round < 3; round++) key = (key ^ key >> 16) * 0x9e3779b1u + round;
    return ((key >> 9) + 0.5f) / (1 << 23);
}

/// Draws each sequence's next token, unless the prompt has one. The largest of the logits, each with
/// Gumbel noise added, is a draw from their softmax.
__global__ void sample(Config config, const int* position, int prompt_length, const float* logits, int* tokens) {
    size_t next = (*position + 1) * BATCH + blockIdx.x;
    if (*position + 1 < prompt_length) return;

    float best = -INFINITY;
    int choice = 0;
    for (int token = threadIdx.x; token < config.vocabulary; token += THREADS) {
        float noise = -logf(-logf(uniform(next * config.vocabulary + token)));
        float score = logits[blockIdx.x * config.vocabulary + token] + config.temperature * noise;
        if (score > best) best = score, choice = token;
    }
    choice = best == block_max(best) ? choice : INT_MAX;
    choice = across_block(choice, [](int a, int b) { return min(a, b); });
    if (threadIdx.x == 0) tokens[next] = choice;
}

__global__ void advance(int* position) { ++*position; }
