//! What a block's prelude must make work on every NVRTC.

use cuda_inline_compiler::block::{Block, File, Plan};
use cuda_inline_compiler::{Arch, Goal, compile};

#[test]
fn cubs_primitives_compile_when_included_alone() {
    for header in [
        "block/block_reduce",
        "block/block_load",
        "block/block_radix_sort",
        "warp/warp_scan",
    ] {
        let text = format!("#include <cub/{header}.cuh>\nstatic_assert(CUDA_VERSION >= 12000);");
        let block = Block {
            files: vec![File {
                text,
                ..File::default()
            }],
            ..Block::default()
        };
        let mut request = block.request(&Plan::default(), Arch::of_device(9, 0));
        request.goal = Goal::Syntax;
        assert_eq!(
            compile(&request).err().map(|error| error.to_string()),
            None,
            "{header}"
        );
    }
}
