use cuda_inline_emulator::ErrorKind::{BarrierDivergence, InactiveLane, StepLimit};

use crate::harness::{Kernel, kernel};

#[test]
fn barrier_in_a_branch() {
    let kernel = kernel(
        "
        if (in[t] < 16) {
            __syncthreads();
        }
        out[i] = 1;
        __syncthreads();",
    );
    kernel.gives(16, |_| 1);
    kernel.reports(
        64,
        BarrierDivergence,
        &[
            "barrier at /src/body.cu:2",
            "barrier at /src/body.cu:5",
            "thread (16,",
        ],
    );
}

#[test]
fn exited_threads_are_not_awaited() {
    let body = "
        __shared__ int s[128];
        if (t >= 50) return;
        s[t] = t;
        int count = __syncthreads_count(t % 2);
        out[i] = s[49 - t] + 100 * count;";
    Kernel {
        blocks: 2,
        ..kernel(body)
    }
    .gives(128, |i| if i % 128 < 50 { 2549 - i % 128 } else { 0 });
}

#[test]
fn barrier_that_counts_on_too_many_threads() {
    kernel(r#"if (t < 32) asm volatile("bar.sync 1, 64;");"#).reports(
        128,
        BarrierDivergence,
        &["body.cu:1"],
    );
    kernel(r#"asm volatile("bar.sync %0;" :: "r"(in[16]));"#).reports(
        32,
        BarrierDivergence,
        &["invalid barrier 16"],
    );
}

#[test]
fn mask_that_names_lanes_which_are_elsewhere() {
    let body = "if (t < 16) out[i] = __shfl_xor_sync(~0u, t, 1);\n__syncthreads();";
    kernel(body).reports(
        32,
        BarrierDivergence,
        &[
            "mask 0xffffffff at /src/body.cu:1",
            "barrier at /src/body.cu:2",
        ],
    );
}

#[test]
fn mask_that_leaves_out_its_own_lane() {
    kernel("out[i] = __ballot_sync(0xffff, t);").reports(
        32,
        BarrierDivergence,
        &["lane 16", "0x0000ffff"],
    );
}

#[test]
fn shuffle_from_a_missing_lane_matters_only_if_used() {
    let shuffle = "int next = __shfl_down_sync(~0u, t, 1);";
    kernel(&format!("{shuffle} out[i] = t < 19 ? next : 0;")).gives(20, |t| (t + 1) % 20);
    kernel(&format!("{shuffle} out[i] = next;")).reports(
        20,
        InactiveLane,
        &["lane 20", "thread (19,"],
    );
}

#[test]
fn warp_operations_meet_across_branches() {
    let body = "
        if (in[t] % 2) { out[i] = 1000; out[i] += __shfl_xor_sync(~0u, 2 * t, 1); }
        else out[i] = __shfl_xor_sync(~0u, -t, 1);";
    kernel(body).gives(64, |t| {
        if t % 2 == 1 {
            1000 - (t - 1)
        } else {
            2 * (t + 1)
        }
    });
}

#[test]
fn activemask_follows_divergence_and_reconvergence() {
    let body = "
        int inside = 0;
        if (in[t] % 4 == 0) inside = __popc(__activemask());
        out[i] = 100 * inside + __popc(__activemask());";
    kernel(body).gives(32, |t| if t % 4 == 0 { 832 } else { 32 });
}

#[test]
fn votes_matches_and_reductions() {
    kernel("out[i] = __ballot_sync(~0u, t % 8 == 0);")
        .gives(40, |t| if t < 32 { 0x0101_0101 } else { 1 });
    kernel("out[i] = __match_any_sync(~0u, t / 4);").gives(32, |t| 0xf << (t / 4 * 4));
    kernel("out[i] = __reduce_min_sync(~0u, 5 - t) + __all_sync(~0u, t < 40);")
        .gives(64, |t| if t < 32 { -25 } else { -58 });
}

#[test]
fn spinning_threads_let_the_others_run() {
    let body = "
        __shared__ volatile int turn;
        if (t == 0) turn = blockDim.x - 1;
        __syncthreads();
        while (turn != t) {}
        out[i] = t;
        turn = t - 1;";
    kernel(body).gives(128, |t| t);
    let two_flags = "
        volatile int* flags = out;
        if (t == 0) while (flags[1] + flags[40] != 41) {}
        flags[t] = t;";
    kernel(two_flags).gives(64, |t| t);
}

#[test]
fn endless_loops() {
    for repeated in [
        "atomicAdd(out, 1);",
        "__syncthreads();",
        "__syncwarp();",
        "out[i] += in[t];",
        "__nanosleep(9);",
    ] {
        let kernel = kernel(&format!(
            "\n\nwhile (((volatile const int*)in)[1]) {{ {repeated} }}"
        ));
        Kernel {
            step_limit: 100_000,
            ..kernel
        }
        .reports(1024, StepLimit, &["100000 instructions", "body.cu:2"]);
    }
}

#[test]
fn threads_that_never_wait_each_get_the_whole_limit() {
    Kernel {
        step_limit: 50,
        blocks: 4,
        ..kernel("out[i] = in[i];")
    }
    .gives(1024, |i| i);
}
