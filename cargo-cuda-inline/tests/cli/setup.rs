use crate::{MOCK_DRIVER, Machine, Run, assert_has, build_mock, toolkit};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

const TOOLKITS: &str = "data/cuda-inline/toolkits";

static MOCK_PYTHON: LazyLock<PathBuf> = LazyLock::new(|| {
    let name = format!("python3{}", env::consts::EXE_SUFFIX);
    build_mock("python", "whole", &name, "bin")
});

impl Machine {
    /// `setup`, with a pip that behaves as `pip` says.
    fn setup(&self, pip: &str, arguments: &[&str]) -> Command {
        let mut command = self.tool(&[&["setup"], arguments].concat());
        command
            .env(
                "PATH",
                env::join_paths([&*MOCK_PYTHON, &*MOCK_DRIVER]).unwrap(),
            )
            .env("MOCK_PIP", pip)
            .env("MOCK_PIP_LOG", self.path("pip.log"))
            .env("MOCK_TOOLKIT", toolkit().root());
        command
    }

    /// `setup` of the one version that the mock can install.
    fn setup_real_version(&self, pip: &str, arguments: &[&str]) -> Command {
        self.setup(pip, &[&["--cuda", &version()], arguments].concat())
    }

    fn pip_calls(&self) -> Vec<String> {
        let log = fs::read_to_string(self.path("pip.log")).unwrap_or_default();
        log.lines().map(str::to_owned).collect()
    }

    fn names_in(&self, dir: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(dir)).unwrap();
        entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect()
    }
}

fn version() -> String {
    toolkit().version().to_string()
}

#[test]
fn installs_once_and_prints_only_the_folder() {
    let machine = Machine::new();
    let expected = format!("{}\n", machine.path(TOOLKITS).join(version()).display());
    let first = machine.setup_real_version("install", &[]).output().unwrap();
    assert_has(
        &String::from_utf8_lossy(&first.stderr),
        &[
            "fetching nvidia_cuda_nvrtc 1.2.3 (90.2 MB)",
            "compiled a test kernel",
        ],
    );
    assert_eq!(first.stdout, expected.as_bytes());
    assert_eq!(machine.setup_real_version("fail", &[]).succeeds(), expected);
    assert_eq!(machine.names_in(TOOLKITS), [version()]);
}

#[test]
fn runs_at_the_same_time_download_once() {
    let machine = Machine::new();
    let start = |_| {
        machine
            .setup_real_version("install", &[])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in [(); 3].map(start) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(machine.pip_calls().len(), 1);
}

#[test]
fn failures_leave_nothing_behind() {
    let machine = Machine::new();
    assert_has(
        &machine.setup("fail", &[]).fails(),
        &["pip failed", "No matching distribution"],
    );
    assert_has(
        &machine.setup("install-nothing", &[]).fails(),
        &["nothing was installed", "cannot find NVRTC"],
    );
    assert_has(
        &machine.setup("install", &["--cuda", "77.1"]).fails(),
        &["not 77.1"],
    );
    assert_has(
        &machine
            .setup("install", &[])
            .env("PATH", machine.path("nowhere"))
            .fails(),
        &["cannot find pip"],
    );
    assert_eq!(machine.names_in(TOOLKITS), [""; 0]);
}

#[test]
fn a_killed_run_installs_nothing_and_the_next_tidies_up() {
    let machine = Machine::new();
    let mut hanging = machine.setup_real_version("hang", &[]);
    let mut hanging = hanging.stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(hanging.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().contains("fetching")));
    hanging.kill().unwrap();
    hanging.wait().unwrap();
    assert!(matches!(&machine.names_in(TOOLKITS)[..], [name] if name.contains("partial")));
    machine.setup_real_version("install", &[]).succeeds();
    assert_eq!(machine.names_in(TOOLKITS), [version()]);
}

#[test]
fn a_broken_install_is_replaced_but_a_users_folder_is_not() {
    let machine = Machine::new();
    let dir = machine.path(TOOLKITS).join(version());
    fs::create_dir_all(&dir).unwrap();
    fs::write(dir.join("notes"), "").unwrap();

    let refusal = machine
        .setup_real_version("install", &["--dir", dir.to_str().unwrap()])
        .fails();
    assert_has(&refusal, &["is not empty"]);
    assert!(dir.join("notes").exists());
    machine.setup_real_version("install", &[]).succeeds();
    assert!(!dir.join("notes").exists());
}

#[test]
fn dir_may_be_relative_and_new_or_empty() {
    let machine = Machine::new();
    fs::create_dir(machine.path("empty")).unwrap();
    for dir in ["empty", "a b/new"] {
        let printed = machine
            .setup_real_version("install", &["--dir", dir])
            .succeeds();
        assert!(
            Path::new(printed.trim()).is_absolute() && Path::new(printed.trim()).ends_with(dir),
            "{printed}"
        );
        machine
            .tool(&["doctor", "--has-nvrtc"])
            .env("CUDA_INLINE_TOOLKIT", printed.trim())
            .succeeds();
    }
}

#[test]
fn if_missing_downloads_only_what_would_help() {
    let machine = Machine::new();
    let found = format!("{}\n", toolkit().root().display());
    assert_eq!(machine.setup("fail", &["--if-missing"]).succeeds(), found);
    assert_eq!(
        machine
            .setup_real_version("fail", &["--if-missing"])
            .succeeds(),
        found
    );
    let pinned_wrongly = machine
        .setup("fail", &["--if-missing"])
        .env("CUDA_INLINE_TOOLKIT", machine.path("nowhere"))
        .fails();
    assert_has(&pinned_wrongly, &["CUDA_INLINE_TOOLKIT"]);
    assert_eq!(machine.pip_calls().len(), 0);

    machine
        .setup("fail", &["--if-missing", "--cuda", "77.1"])
        .fails();
    assert_eq!(machine.pip_calls().len(), 1);
}

#[test]
fn a_release_whose_wheel_lacks_libcudacxx_gets_a_later_one() {
    for (version, wheel) in [
        ("12.2", "nvidia-cuda-cccl-cu12==12.3.*"),
        ("12.3", "[cccl]==12.3.*"),
    ] {
        let machine = Machine::new();
        machine.setup("fail", &["--cuda", version]).fails();
        let call = &machine.pip_calls()[0];
        assert!(
            call.contains(wheel) && call.matches("cccl").count() == 1,
            "{call}"
        );
    }
}

#[test]
fn the_default_version_suits_the_driver_and_the_gpus() {
    let for_13 = [
        "crt,curand]==13.5.*",
        "nvidia-nvjitlink==13.5.*",
        "nvdisasm",
    ];
    let for_12 = [
        "nvcc,curand]==12.9.*",
        "nvidia-nvjitlink-cu12==12.9.*",
        "nvdisasm",
    ];
    for (driver, wheels) in [
        ("13020 0 90", for_13),
        ("13000 34", for_13),
        ("12020 0 90", for_12),
        ("13000 0 90 70", for_12),
    ] {
        let machine = Machine::new();
        machine
            .setup("fail", &[])
            .env("MOCK_DRIVER", driver)
            .fails();
        assert_has(&machine.pip_calls()[0], &wheels);
    }
}

#[test]
fn bad_versions_are_refused() {
    let machine = Machine::new();
    for version in ["13", "13.0.1", "latest", ""] {
        assert_has(
            &machine.setup("fail", &["--cuda", version]).fails(),
            &["write it like 12.9"],
        );
    }
    assert_has(
        &machine.setup("fail", &["--cuda", "11.8"]).fails(),
        &["12.0 or later"],
    );
}
