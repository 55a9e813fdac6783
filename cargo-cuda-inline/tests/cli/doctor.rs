use crate::{Machine, Run, assert_has, build_driver, toolkit};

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
        .env("LD_LIBRARY_PATH", build_driver("empty"))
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
