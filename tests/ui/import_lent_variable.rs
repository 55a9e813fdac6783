cuda_inline::cuda! {
    struct Point { float x, y; };
    __constant__ float scale;
}

cuda_inline::cuda! {
    #![import(Point)]
    __global__ void grow(Point* point) { point->x *= scale; }
}

fn main() {}
