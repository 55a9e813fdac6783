cuda_inline::cuda! {
    #![arch(sm_80)]
    __global__ void k() {
        asm("wgmma.fence.sync.aligned;");
    }
}

fn main() {}
