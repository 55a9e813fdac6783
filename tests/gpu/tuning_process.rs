//! What a tuner remembers from one process to the next, and the variables that steer it.

use std::fs;
use std::path::PathBuf;

use cuda_inline::{Graph, Result, Tuner, cuda, is_virtual};

use crate::process::{child, output, play};
use crate::{add, new_stream, one, stream, turn};

cuda! {
    #![nvrtc("-DPAUSES=0")]
    #![variants(PAUSES = [8, 1, 4])]
    #![embed(sm_75, sm_80, sm_90, sm_100, sm_120)]
    __global__ void shipped(int* x) {
        for (int turn = 0; turn < PAUSES; turn++) __nanosleep(20000);
        *x += 1;
    }
}

mod before {
    cuda_inline::cuda! {
        #![nvrtc("-DPAUSES=0")]
        #![instance("idle<{1, 2}>")]
        template <int N> __global__ void idle() {}
        __global__ void step(int* x) {
            for (int turn = 0; turn < PAUSES; turn++) __nanosleep(20000);
            *x += 1;
        }
    }
}

mod after {
    cuda_inline::cuda! {
        #![nvrtc("-DPAUSES=0")]
        __global__ void step(int* x) {
            for (int turn = 0; turn < PAUSES; turn++) __nanosleep(20001);
            *x += 1;
        }
    }
}

/// Tunes the kernels that `KERNELS` names, for the key in `KEY`, and prints what happened.
fn tune_and_tell() -> Result<()> {
    let (stream, variable) = (new_stream(), |name| std::env::var(name).unwrap_or_default());
    let (kernels, key, mut calls) = (variable("KERNELS"), variable("KEY"), 0);
    let mut x = stream.clone_htod(&[0])?;
    let tuner = Tuner::new("step", [-1, 8, 1, 4]);
    if !variable("EMPTY_CALL").is_empty() {
        tuner.run(&stream, key.clone(), |_| Ok(()))?;
    }
    let launch = |&pauses: &i32| unsafe {
        calls += 1;
        let (grid, arguments) = (cuda_inline::Grid::new(1, pauses.signum()), (&mut x,));
        match (&*kernels, pauses) {
            ("shipped", _) => shipped()
                .define("PAUSES", pauses.max(1))
                .launch(grid, arguments),
            ("edited", _) | ("loser edited", 4) => after::step()
                .define("PAUSES", pauses)
                .launch(grid, arguments),
            ("two sources", 4) => shipped().define("PAUSES", 4).launch(grid, arguments),
            _ => before::step()
                .define("PAUSES", pauses)
                .launch(grid, arguments),
        }?;
        match &*kernels {
            "then one" => before::idle::<1>().launch(one().on(&stream), ()),
            "then another" => before::idle::<2>().launch(one().on(&stream), ()),
            _ => Ok(()),
        }
    };
    let run = || tuner.run(&stream, key.clone(), launch);
    let winner = match variable("CAPTURE").is_empty() {
        true => run()?,
        false => Graph::capture_with(&stream, run)
            .and_then(|it| unsafe { it.0.launch().and(Ok(it.1)) })?,
    };
    assert_eq!(stream.clone_dtoh(&x)?, [1]);
    println!(
        "winner {winner}, {} trials, {calls} calls",
        tuner.trials(&stream, key).len()
    );
    Ok(())
}

struct Machine(tempfile::TempDir);

impl Machine {
    fn new() -> Machine {
        play("tune", tune_and_tell);
        Machine(tempfile::tempdir().unwrap())
    }

    fn file(&self) -> PathBuf {
        self.0.path().join("tuning.txt")
    }

    fn run(&self, variables: &[(&str, &str)]) -> String {
        let variables = [
            &[("CUDA_INLINE_LOG", "1"), ("CUDA_INLINE_TUNING_FILE", "")],
            variables,
        ]
        .concat();
        output(child(&[], "tune", self.0.path(), &variables))
    }

    /// Leaves a stored result whose winner is 1. The virtual GPU only logs what it would store.
    fn tune(&self, variables: &[(&str, &str)]) {
        let printed = self.run(variables);
        if !is_virtual() {
            return assert_has(&printed, "winner 1, 4 trials");
        }
        assert!(!self.file().exists());
        assert_has(&printed, "winner 8, 4 trials");
        let mut lines = printed.lines();
        let line = lines
            .find_map(|it| it.strip_prefix("cuda-inline: tuned "))
            .unwrap();
        fs::write(
            self.file(),
            format!("# cuda-inline tuning results, format 1\n{line}\n"),
        )
        .unwrap();
    }
}

#[track_caller]
fn assert_has(printed: &str, part: &str) {
    assert!(printed.contains(part), "{printed}");
}

#[test]
fn a_second_process_compiles_and_launches_only_the_winner() {
    let _turn = turn();
    let machine = Machine::new();
    machine.tune(&[]);
    let text = fs::read_to_string(machine.file()).unwrap();
    let moved = machine.0.path().join("saved on Windows.txt");
    fs::write(&moved, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    let named = ("CUDA_INLINE_TUNING_FILE", moved.to_str().unwrap());
    for variables in [
        &[][..],
        &[named],
        &[("CAPTURE", "1")],
        &[("CUDA_INLINE_TUNE", "off")],
    ] {
        let printed = machine.run(variables);
        assert_has(&printed, " 0 trials, 1 calls");
        assert_eq!(
            printed.matches("cache hit").count() + printed.matches("cache miss").count(),
            1,
            "{printed}"
        );
    }
}

#[test]
fn another_key_or_source_is_tuned_anew() {
    let _turn = turn();
    let machine = Machine::new();
    machine.tune(&[]);
    assert_has(
        &machine.run(&[("KERNELS", "edited"), ("CAPTURE", "1")]),
        "once before the capture",
    );
    for change in [
        ("KEY", "other"),
        ("CUDA_INLINE_TUNE", "again"),
        ("KERNELS", "edited"),
    ] {
        assert_has(&machine.run(&[change]), " 4 trials");
    }
}

#[test]
fn another_instance_after_the_first_kernel_is_tuned_anew() {
    let _turn = turn();
    let machine = Machine::new();
    machine.tune(&[("KERNELS", "then one")]);
    assert_has(&machine.run(&[("KERNELS", "then one")]), " 0 trials");
    assert_has(&machine.run(&[("KERNELS", "then another")]), " 4 trials");
}

#[test]
fn a_call_that_launches_nothing_confirms_no_stored_result() {
    let _turn = turn();
    let machine = Machine::new();
    machine.tune(&[]);
    assert_has(&machine.run(&[("EMPTY_CALL", "1")]), " 0 trials");
    let edited = [("EMPTY_CALL", "1"), ("KERNELS", "edited")];
    assert_has(&machine.run(&edited), " 4 trials");
}

#[test]
fn an_edit_to_a_losers_source_counts() {
    let _turn = turn();
    let machine = Machine::new();
    machine.tune(&[("KERNELS", "two sources")]);
    assert_has(&machine.run(&[("KERNELS", "two sources")]), " 0 trials");
    assert_has(&machine.run(&[("KERNELS", "loser edited")]), " 4 trials");
}

#[test]
fn off_takes_the_first_that_launches_and_a_wrong_value_is_refused() {
    let _turn = turn();
    let machine = Machine::new();
    assert_has(
        &machine.run(&[("CUDA_INLINE_TUNE", "off")]),
        "winner 8, 0 trials, 2 calls",
    );
    assert_has(
        &machine.run(&[("CUDA_INLINE_TUNE", "no")]),
        "`auto`, `again` or `off`",
    );
    assert!(!machine.file().exists());
}

#[test]
fn a_damaged_or_newer_file_is_named_and_left_alone() {
    let _turn = turn();
    let machine = Machine::new();
    for (text, cause) in [
        (
            "# cuda-inline tuning results, format 1\nstep | oops\n",
            "line 2 is damaged",
        ),
        (
            "# cuda-inline tuning results, format 2\n",
            "newer cuda-inline",
        ),
    ] {
        fs::write(machine.file(), text).unwrap();
        let printed = machine.run(&[]);
        assert_has(&printed, cause);
        assert_has(&printed, " 4 trials");
        assert_eq!(fs::read_to_string(machine.file()).unwrap(), text);
    }
}

#[test]
fn a_tuned_program_with_embedded_variants_needs_no_nvrtc() {
    let _turn = turn();
    let machine = Machine::new();
    let shipped = [("KERNELS", "shipped"), ("CUDA_INLINE_TOOLKIT", "/nowhere")];
    machine.tune(&shipped);
    assert_has(&machine.run(&shipped), " 0 trials, 1 calls");
}

#[test]
#[ignore = "needs a real GPU, since the virtual one stores nothing"]
fn racing_processes_lose_no_result() {
    let _turn = turn();
    let machine = Machine::new();
    let keys = Vec::from_iter((0..8).map(|it| it.to_string()));
    let start = |key: &String| {
        child(
            &[],
            "tune",
            machine.0.path(),
            &[("KEY", key), ("CUDA_INLINE_TUNING_FILE", "")],
        )
    };
    for child in Vec::from_iter(keys.iter().map(start)) {
        assert_has(&output(child), " 4 trials");
    }
    let text = fs::read_to_string(machine.file()).unwrap();
    assert_eq!(
        text.lines().filter(|it| it.starts_with("step |")).count(),
        8,
        "{text}"
    );
}

#[test]
fn the_profile_counts_each_kernel_and_graph() {
    let _turn = turn();
    play("profile", || {
        let stream = stream();
        let mut x = stream.clone_htod(&[0])?;
        (0..3).try_for_each(|_| unsafe { add().launch(one(), (&mut x, 1)) })?;
        let variant = shipped().define("PAUSES", 4);
        unsafe { variant.launch(one(), (&mut x,)) }?;
        let graph = Graph::capture(&stream, || unsafe { variant.launch(one(), (&mut x,)) })?;
        (0..2).try_for_each(|_| unsafe { graph.launch() })
    });
    let cache = tempfile::tempdir().unwrap();
    let run = |value| {
        output(child(
            &[],
            "profile",
            cache.path(),
            &[("CUDA_INLINE_PROFILE", value)],
        ))
    };
    let printed = run("1");
    for (launches, end) in [
        ("3", "s  add"),
        ("1", "embedded  shipped[PAUSES=4]"),
        ("2", "a graph of 1 launch"),
    ] {
        let is_row =
            |line: &str| line.split_whitespace().next() == Some(launches) && line.ends_with(end);
        assert!(printed.lines().any(is_row), "{printed}");
    }
    assert!(!run("0").contains("GPU time"));
}
