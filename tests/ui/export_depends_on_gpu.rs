cuda_inline::cuda! {
    #![export(STAGES, ARCH, BYTES)]
    #if __CUDA_ARCH__ >= 800
    enum { STAGES = 3 };
    #else
    enum { STAGES = 1 };
    #endif
    #define ARCH __CUDA_ARCH__
    struct Tiles { float all[STAGES]; };
    constexpr int BYTES = sizeof(Tiles);
}

fn main() {}
