use crate::{Machine, Run, assert_has};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// A package made of the files in `fixture`. It outlives the run, so that its dependencies are
/// built only once.
static PACKAGE: LazyLock<PathBuf> = LazyLock::new(|| {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let manifest = format!(
        "package = {{ name = \"fixture\", edition = \"2024\" }}\n\
         dependencies.cuda-inline.path = {:?}\n\
         features.broken = []\n\
         [workspace]\n",
        workspace.join("cuda-inline")
    );
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fixture");
    for (path, text) in [
        ("Cargo.toml", manifest.as_str()),
        (
            "Cargo.lock",
            &fs::read_to_string(workspace.join("Cargo.lock")).unwrap(),
        ),
        ("src/lib.rs", include_str!("fixture/lib.rs")),
        ("kernels/zähler.cu", include_str!("fixture/count.cu")),
        ("examples/demo.rs", include_str!("fixture/example.rs")),
    ] {
        let path = package.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    package
});

impl Machine {
    fn inspect(&self, arguments: &[&str]) -> Command {
        let mut command = self.tool(arguments);
        command
            .arg("--manifest-path")
            .arg(PACKAGE.join("Cargo.toml"));
        command.env("CARGO_TARGET_DIR", PACKAGE.join("target"));
        command
    }
}

/// The four figures of the row for `kernel`.
#[track_caller]
fn figures<'a>(table: &'a str, kernel: &str) -> Vec<&'a str> {
    let row = table
        .lines()
        .find(|row| row.contains(&format!(" {kernel}(")));
    row.expect(table).split_whitespace().take(4).collect()
}

/// The code under the comments that quote `source`.
fn code_of(listing: &str, source: &str) -> String {
    let runs = listing
        .split("\n// ")
        .filter_map(|run| run.split_once('\n'));
    runs.filter(|(comment, _)| comment.ends_with(source))
        .map(|(_, code)| code)
        .collect()
}

#[test]
#[cfg_attr(cross_built, ignore = "needs the target's own cargo")]
fn list_shows_signatures_and_resources_on_every_run() {
    let machine = Machine::new();
    let table = machine.inspect(&["list"]).succeeds();
    assert_has(
        &table,
        &[
            "src/lib.rs, for sm_80",
            "saxpy(int n, float a, ",
            "for sm_90a",
        ],
    );
    assert_has(
        &table,
        &["[no listed instance]", "recent(int* out)  [compiled out]"],
    );
    assert!(figures(&table, "saxpy")[0].parse::<u32>().unwrap() > 0);
    assert_eq!(
        figures(&table, "ns::stage<float, 256>")[1..],
        ["0", "0", "1024"]
    );
    assert_eq!(figures(&table, "apply<T0>"), ["-"; 4]);
    assert!(
        !table.contains("only_in_example") && !table.contains("broken"),
        "{table}"
    );
    assert_eq!(
        machine.inspect(&["list", "-p", "fixture"]).succeeds(),
        table
    );
}

#[test]
#[cfg_attr(cross_built, ignore = "needs the target's own cargo")]
fn list_follows_the_gpu_and_cargos_options() {
    let machine = Machine::new();
    let table = machine
        .inspect(&["list", "--example", "demo"])
        .env("MOCK_DRIVER", "99000 0 90")
        .succeeds();
    assert_has(&table, &["examples/demo.rs, for sm_90", "only_in_example"]);
    assert_ne!(figures(&table, "recent")[0], "-");

    let output = machine
        .inspect(&["list", "--features", "broken", "--arch", "sm_86"])
        .fails();
    assert_has(
        &output,
        &[
            "broken(int* out)",
            "\"misspelt\" is undefined",
            "for sm_90a, not sm_86",
        ],
    );
    assert_ne!(figures(&output, "saxpy")[0], "-");
}

#[test]
#[cfg_attr(cross_built, ignore = "needs the target's own cargo")]
fn ptx_has_each_source_line_above_its_code() {
    let machine = Machine::new();
    let ptx = machine
        .inspect(&["ptx", "saxpy", "--arch", "sm_89"])
        .succeeds();
    assert_has(&ptx, &[".target sm_89", "// src/lib.rs:6  if (i < n)"]);
    assert_has(&code_of(&ptx, "y[i] += a * x[i];"), &["fma.rn.f32"]);
    assert_eq!(
        (ptx.matches(".entry").count(), ptx.matches(".loc").count()),
        (1, 0)
    );

    let ptx = machine.inspect(&["ptx", "count"]).succeeds();
    assert_has(&ptx, &["kernels/zähler.cu:4  atomicAdd(&total, n);"]);
    assert_has(
        &machine.inspect(&["ptx", "hopper", "--raw"]).succeeds(),
        &[".target sm_90a", ".loc"],
    );
}

#[test]
#[cfg_attr(cross_built, ignore = "needs the target's own cargo")]
fn a_rust_first_kernel_is_shown_as_it_was_written() {
    let machine = Machine::new();
    let table = machine.inspect(&["list", "--arch", "sm_80"]).succeeds();
    let last = table.rsplit("\n\n").next().unwrap();
    assert_has(last, &["negate(float* y, size_t y_size)", "clear("]);

    let ptx = machine.inspect(&["ptx", "negate"]).succeeds();
    assert_has(&code_of(&ptx, "= -y[threadIdx.x]; }"), &["neg.f32"]);
    assert!(!ptx.contains("__cuda_inline::"), "{ptx}");
}

#[test]
#[cfg_attr(cross_built, ignore = "needs the target's own cargo")]
fn any_instance_of_a_template_can_be_shown() {
    let machine = Machine::new();
    for (kernel, code) in [
        ("stage", "tile[1024]"),
        ("ns::stage<__half,64>", "tile[128]"),
        ("apply<Square>", "mul.f32"),
    ] {
        assert_has(&machine.inspect(&["ptx", kernel]).succeeds(), &[code]);
    }
}

#[test]
#[cfg_attr(cross_built, ignore = "needs the target's own cargo")]
fn sass_has_each_source_line_above_its_code() {
    let sass = Machine::new()
        .inspect(&["sass", "saxpy", "--arch", "sm_90"])
        .succeeds();
    assert_has(&sass, &["// src/lib.rs:6  if (i < n)"]);
    assert_has(&code_of(&sass, "y[i] += a * x[i];"), &["FFMA"]);

    let sass = Machine::new().inspect(&["sass", "count"]).succeeds();
    assert_has(&sass, &["// kernels/zähler.cu:4  atomicAdd(&total, n);"]);
}

#[test]
#[cfg_attr(cross_built, ignore = "needs the target's own cargo")]
fn mistakes_get_their_remedy() {
    let machine = Machine::new();
    for (arguments, message) in [
        (
            &["ptx", "sax"][..],
            "no kernel `sax`; the package has: saxpy, ",
        ),
        (&["ptx", "apply"], "give its arguments"),
        (
            &["ptx", "stage<float>"],
            "takes 2 template arguments, not 1",
        ),
        (&["ptx", "stage<flaot, 1>"], "\"flaot\" is undefined"),
        (&["ptx", "recent"], "compiled out for sm_80"),
        (
            &["sass", "hopper", "--arch", "sm_80"],
            "for sm_90a, not sm_80",
        ),
        (&["list", "--arch", "90"], "write it like `sm_80`"),
        (&["list", "--example", "absent"], "`cargo check` failed"),
    ] {
        assert_has(&machine.inspect(arguments).fails(), &[message]);
    }
    assert_has(&machine.tool(&["list"]).fails(), &["pass --manifest-path"]);
}
