cuda_inline::cuda! {
    struct Point { float x, y; };
    struct Line { float slope; };
}

cuda_inline::cuda! {
    #![import(Point)]
    __global__ void project(const Line* onto, Point* point) {}
}

fn main() {}
