static_assert(sizeof(CUtensorMap) == 128 && CUDA_VERSION >= 12000 && CUDART_VERSION >= 12000);
static_assert(same<cuda::std::uintptr_t, std::uintptr_t> && same<cuda::std::int_fast16_t, std::int_fast16_t>);

__global__ void narrow_floats(__half* h, __nv_bfloat16* b, __nv_fp8_e4m3* f, cuComplex* c) {
    h[0] = h[1] + std::max(h[2], h[3]);
    b[0] = __float2bfloat16(std::exp(float(f[0])));
    c[0] = cuCmulf(c[1], c[2]);
}

__global__ void tensor_cores(const __half* in, float* out) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, __half, row_major> a;
    fragment<matrix_b, 16, 16, 16, __half, col_major> b;
    fragment<accumulator, 16, 16, 16, float> c;
    fill_fragment(c, 0.f);
    load_matrix_sync(a, in, 16);
    load_matrix_sync(b, in, 16);
    mma_sync(c, a, b, c);
    store_matrix_sync(out, c, 16, mem_row_major);
}

__global__ void random_sum(curandState* states, float* out) {
    namespace cg = cooperative_groups;
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    float sum = cg::reduce(warp, curand_normal(&states[threadIdx.x]), cg::plus<float>());
    cuda::atomic_ref<float, cuda::thread_scope_device>(*out).fetch_add(sum);
}

__global__ void libcudacxx(float* x, int n) {
    auto [a, b] = cuda::std::make_tuple(x[0], cuda::std::sqrt(float(n)));
    x[0] = cuda::std::abs(cuda::std::complex<float>(a, b)) + cuda::std::pow(a, 2.f);
#if CCCL_VERSION >= 2008000 // Before that, it takes no integer under NVRTC.
    x[0] += cuda::std::isnan(n);
#endif
}

#ifdef WITH_CUB
__global__ void primitives(int* data) {
    __shared__ union {
        cub::BlockLoad<int, 64, 2>::TempStorage load;
        cub::BlockRadixSort<int, 64, 2>::TempStorage sort;
        cub::BlockScan<int, 64>::TempStorage scan;
        cub::BlockReduce<int, 64>::TempStorage reduce;
        cub::WarpReduce<int>::TempStorage warp;
    } shared;
    int items[2];
    cub::BlockLoad<int, 64, 2>(shared.load).Load(data, items);
    cub::BlockRadixSort<int, 64, 2>(shared.sort).Sort(items);
    cub::BlockScan<int, 64>(shared.scan).InclusiveSum(items, items);
    data[0] = cub::BlockReduce<int, 64>(shared.reduce).Sum(items) + cub::WarpReduce<int>(shared.warp).Sum(items[0]);
}
#endif
