use crate::{
    LIBRARY_PATH, MOCK_DRIVER, Machine, Run, assert_has, build_driver, build_mock, toolkit,
};
use cuda_inline_compiler::{Arch, Cache, Request};
use std::env;

#[test]
fn reports_gpus_toolkits_and_the_cache() {
    let machine = Machine::new();
    let report = machine
        .tool(&["doctor"])
        .env("MOCK_DRIVER", "99010 0 90 86")
        .succeeds();
    assert_has(
        &report,
        &[
            "CUDA      99.1",
            "GPU 1     Mock GPU, sm_86, 8.00 GiB",
            toolkit().nvrtc_path().to_str().unwrap(),
            &format!("sm_90     {}; it compiled", toolkit()),
            machine.path("cache").to_str().unwrap(),
            "no problems found",
        ],
    );
}

#[test]
fn having_no_gpu_is_no_problem() {
    let report = Machine::new().tool(&["doctor"]).succeeds();
    assert_has(
        &report,
        &["note: the driver sees no GPU", "no problems found"],
    );
}

#[test]
fn each_faulty_driver_gets_its_remedy() {
    let machine = Machine::new();
    for (driver, remedy) in [
        ("13000 34", "stub"),
        ("11080 0 80", "supports only CUDA 11.8"),
        ("13000 803", "reboot"),
        ("13000 999", "CUDA error 999"),
        ("13000 0 35", "no toolkit compiles for sm_35"),
    ] {
        assert_has(
            &machine.tool(&["doctor"]).env("MOCK_DRIVER", driver).fails(),
            &[remedy],
        );
    }
    let report = machine
        .tool(&["doctor"])
        .env(LIBRARY_PATH, build_driver("empty"))
        .fails();
    assert_has(&report, &["has no `cuDriverGetVersion`"]);
}

#[test]
fn a_missing_toolkit_lists_the_search_and_the_remedy() {
    let machine = Machine::new();
    let nowhere = machine.path("nowhere");
    let report = machine
        .tool(&["doctor"])
        .env("CUDA_INLINE_TOOLKIT", &nowhere)
        .fails();
    assert_has(
        &report,
        &[
            "problem: cannot find NVRTC",
            nowhere.to_str().unwrap(),
            "cuda-inline setup",
        ],
    );
}

#[test]
fn an_nvcc_that_cudarc_cannot_go_by_gets_its_remedy() {
    let machine = Machine::new();
    let name = format!("nvcc{}", env::consts::EXE_SUFFIX);
    let path =
        env::join_paths([&build_mock("nvcc", "whole", &name, "bin"), &*MOCK_DRIVER]).unwrap();
    let with = |command, nvcc| {
        let mut tool = machine.tool(&[command]);
        tool.env("PATH", &path)
            .env("MOCK_NVCC", nvcc)
            .env_remove("CUDARC_CUDA_VERSION");
        tool
    };
    for (nvcc, remedy) in [
        ("11.8", "12000"),
        ("12.0", ""),
        ("13.4", ""),
        ("13.5", "13000"),
        ("14.0", "13000"),
    ] {
        assert_eq!(with("cudarc-version", nvcc).succeeds().trim(), remedy);
    }
    assert_has(
        &with("doctor", "13.5").succeeds(),
        &["nvcc on PATH is 13.5", "set CUDARC_CUDA_VERSION=13000"],
    );
    assert_eq!(
        with("cudarc-version", "13.5")
            .env("CUDARC_CUDA_VERSION", "12090")
            .succeeds(),
        ""
    );
}

#[test]
fn an_unwritable_cache_is_noted() {
    let machine = Machine::new();
    std::fs::write(machine.path("cache"), "a file, not a folder").unwrap();
    assert_has(
        &machine.tool(&["doctor"]).succeeds(),
        &["note: cannot write to"],
    );
}

#[test]
fn questions_are_answered_by_the_exit_status_alone() {
    let machine = Machine::new();
    let has_gpu = || machine.tool(&["doctor", "--has-gpu"]);
    assert_eq!(has_gpu().env("MOCK_DRIVER", "13000 0 90").succeeds(), "");
    for driver in ["13000 100", "13000 34", "11080 0 80"] {
        assert_eq!(has_gpu().env("MOCK_DRIVER", driver).fails(), "");
    }
    let has_nvrtc = || machine.tool(&["doctor", "--has-nvrtc"]);
    assert_eq!(has_nvrtc().succeeds(), "");
    assert_eq!(
        has_nvrtc()
            .env("CUDA_INLINE_TOOLKIT", machine.path("nowhere"))
            .fails(),
        ""
    );
}

#[test]
fn a_toolkit_is_called_slow_just_if_its_shared_addresses_are_long() {
    let source = "__global__ void pick(float* out, int j) {
        __shared__ float tile[256];
        tile[threadIdx.x] = out[threadIdx.x];
        __syncthreads();
        out[threadIdx.x] = tile[j];
    }";
    let request = Request::new("pick", Arch::of_device(9, 0), source);
    let ptx = Cache::off().fetch(&request, None).unwrap().0.ptx;
    let load = ptx.lines().find(|it| it.contains("ld.shared")).unwrap();

    let machine = Machine::new();
    let mut doctor = machine.tool(&["doctor"]);
    let report = doctor.env("MOCK_DRIVER", "13000 0 90").succeeds();
    let is_called_slow = report.contains("slower than nvcc's build");
    assert_eq!(is_called_slow, load.contains("[%rd"), "{report}\n{load}");
}
