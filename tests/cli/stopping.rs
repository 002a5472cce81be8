//! Checks that every long-running command stops at a time limit, at Ctrl-C and at a failing write, and that it leaves no
//! processes or temporary files behind.
//!
//! The bounds are generous: they test that a command stops, and not how fast.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::harness::*;

/// An input that never reaches EOF: the test writes some puzzles to this pipe and keeps it open.
const ENDLESS_INPUT: &str = "/dev/stdin";

/// The content of the output file before the run.
const EARLIER_OUTPUT: &str = "earlier output\n";

struct Case {
    /// The arguments of a command that would never end by itself. `{}` stands for the input.
    command: &'static str,
    /// The file that is piped to the command. The test of failing writes passes it by name instead.
    input: &'static str,
    /// The file that `-o` names, or that the command writes in the folder that `-o` names.
    output: &'static str,
    /// A command that exits with 0 only if the output holds finished work. `None` means that no work can finish,
    /// and the earlier output must survive.
    check: Option<&'static str>,
}

const fn case(
    command: &'static str,
    input: &'static str,
    output: &'static str,
    check: Option<&'static str>,
) -> Case {
    Case { command, input, output, check }
}

const CHECK_SUDOKUS: Option<&str> = Some("sudoku canon out.txt");

const CASES: &[Case] = &[
    case(
        "solve {} -o out.csv --external stalls=./stalls",
        "hard.csv",
        "out.csv",
        Some("verify hard.csv --answers out.csv"),
    ),
    case("solve {} -o out.rle --deepest", "hard.csv", "out.rle", Some("convert out.rle")),
    case("search --size 40 --densest -o out.rle", "", "out.rle", Some("convert out.rle")),
    case(
        "merge {} --from sub.csv -o out.csv",
        "hard.csv",
        "out.csv",
        Some("verify hard.csv --answers out.csv"),
    ),
    case(
        "prove {} -o proofs",
        "spoilt.txt",
        "proofs/notes",
        Some("verify spoilt.txt --certificate proofs"),
    ),
    case("verify {} --certificate proved", "spoilt.txt", "out.txt", None),
    case(
        "bench hard.csv --repeat 1000 --methods trivial --external stalls=./stalls -o bench",
        "hard.csv",
        "bench/notes",
        None,
    ),
    case("convert {} -o out.txt", "sudokus.txt", "out.txt", CHECK_SUDOKUS),
    case(
        "convert {} --with-solutions --per-page 6 -o out.pdf",
        "sudokus.txt",
        "out.pdf",
        Some("methods"),
    ),
    case("book book.toml -o out.pdf", "", "out.pdf", None),
    case(
        "generate sudoku --count 1000000000 --size 12 --rating medium -o out.txt",
        "",
        "out.txt",
        Some("convert out.txt"),
    ),
    case("encode {} --id 1 -o out.cnf", "sudokus.txt", "out.cnf", None),
    case("generate life --count 1000000000 -o out.csv", "", "out.csv", Some("convert out.csv")),
    case(
        "generate nonogram --size 8 --count 1000000000 -o out.xml",
        "",
        "out.xml",
        Some("convert out.xml"),
    ),
    case(
        "generate nonogram --size 8 --count 1000000000 --allow-ambiguous -o out.txt",
        "",
        "out.txt",
        Some("convert out.txt"),
    ),
    case("generate sudoku --count 1000000000 -o out.txt", "", "out.txt", CHECK_SUDOKUS),
    case(
        "generate sudoku --count 1000000000 --rating easy -o out.txt",
        "",
        "out.txt",
        CHECK_SUDOKUS,
    ),
    case(
        "generate sudoku --count 1000000000 --givens 0.5 -o out.txt",
        "",
        "out.txt",
        CHECK_SUDOKUS,
    ),
    case("sudoku canon {} -o out.txt", "sudokus.txt", "out.txt", CHECK_SUDOKUS),
    case("sudoku minimize {} -o out.txt", "sudokus.txt", "out.txt", CHECK_SUDOKUS),
    case("sudoku filter {} --distinct -o out.txt", "sudokus.txt", "out.txt", CHECK_SUDOKUS),
    case("sudoku rate {} --columns clues -o out.txt", "sudokus.txt", "out.txt", CHECK_SUDOKUS),
    case("sudoku explain {} -o out.txt", "sudokus.txt", "out.txt", Some("methods")),
    case(
        "sudoku neighbours {} --remove 2 --add 4 -o out.txt",
        "sudokus.txt",
        "out.txt",
        CHECK_SUDOKUS,
    ),
    case(
        "sudoku neighbours {} --remove 4 --add 4 -o out.txt",
        "sudokus.txt",
        "out.txt",
        Some("methods"),
    ),
    case(
        "sudoku evolve --goal most-clues --rater ./stalls -o out.txt",
        "",
        "out.txt",
        CHECK_SUDOKUS,
    ),
];

/// Commands that need no case, because they finish at once or after reading one file.
const QUICK_COMMANDS: [&str; 5] = ["decode", "methods", "completions", "man", "help"];

/// Creates the input files. Each run gets its own copy of them.
fn inputs() -> Folder {
    let folder = Folder::with_hard_boards();
    folder.run("solve hard.csv --methods trivial -o sub.csv").exits(0);
    folder.run("generate sudoku --count 30 --seed 1 -o sudokus.txt").exits(0);
    folder.run("generate sudoku --count 2 --spoil --seed 1 -o spoilt.txt").exits(0);
    folder.run("prove spoilt.txt -o proved").exits(0);
    let section = "heading = 'H'\ngenerate = 'sudoku'\nsize = 16\nrating = 'hard'\ncount = 5000";
    folder.write("book.toml", format!("title = 'T'\n[[section]]\n{section}"));
    folder
}

fn prepare(inputs: &Folder, case: &Case) -> Folder {
    let folder = Folder::with(case.output, EARLIER_OUTPUT);
    for (name, content) in inputs.snapshot() {
        folder.write(&name, content);
    }
    folder.write_script("stalls", "sleep 600 & wait");
    folder
}

fn start(folder: &Folder, case: &Case, flags: &str) -> Child {
    let command = format!("{}{flags}", case.command.replace("{}", ENDLESS_INPUT));
    let mut child = folder
        .command(&command)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    if !case.input.is_empty() {
        // Pad the input, because the reader looks ahead before it parses the first puzzle.
        let text = folder.read(case.input) + &"\n".repeat(3000);
        child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }
    child
}

/// Counts the processes whose working directory is `folder`.
fn processes_in(folder: &Folder) -> usize {
    let (folder, processes) =
        (folder.path("").canonicalize().unwrap(), std::fs::read_dir("/proc").unwrap().flatten());
    processes
        .filter(|process| process.path().join("cwd").read_link().is_ok_and(|cwd| cwd == folder))
        .count()
}

/// Waits until `child` has exited and its subprocesses and temporary files are gone. Returns its exit code, if any.
fn wait_until_clean(folder: &Folder, mut child: Child) -> Option<i32> {
    let status = wait_for(|| child.try_wait().unwrap());
    let is_temporary = |name: &String| name.contains("portfolio-") || name.contains(".tmp");
    wait_for(|| {
        (processes_in(folder) == 0 && !folder.listing().iter().any(is_temporary)).then_some(())
    });
    assert!(!folder.snapshot().keys().any(is_temporary));
    status.code()
}

/// Asserts that every case keeps its finished work when it is stopped, retrying with longer runs for slow machines.
/// `stop` must run the case, stop it after the given time, and wait for it to exit.
fn assert_stopping_keeps_finished_work(stop: impl Fn(&Folder, &Case, Duration)) {
    let inputs = inputs();
    for case in CASES {
        let has_kept_its_work = |seconds: f64| {
            let folder = prepare(&inputs, case);
            stop(&folder, case, Duration::from_secs_f64(seconds));
            let is_untouched = folder.snapshot()[case.output] == EARLIER_OUTPUT.as_bytes();
            match case.check {
                None => is_untouched,
                Some(check) => {
                    is_untouched == case.output.ends_with("notes") && folder.run(check).code == 0
                }
            }
        };
        assert!([0.5, 1.5, 4.0, 12.0].into_iter().any(has_kept_its_work), "{}", case.command);
    }
}

#[test]
fn every_long_running_subcommand_has_a_case() {
    for parent in ["", "sudoku ", "generate "] {
        let help = Folder::new().run(&format!("{parent}--help")).stdout;
        let listed = help
            .lines()
            .skip_while(|line| !["Commands:", "Puzzles:"].contains(line))
            .skip(1)
            .take_while(|line| !line.is_empty());
        let names = Vec::from_iter(
            listed
                .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
                .filter(|name| !name.is_empty()),
        );
        assert!(names.len() >= 3);
        for name in names.into_iter().filter(|name| !QUICK_COMMANDS.contains(name)) {
            assert!(
                CASES.iter().any(|case| case.command.starts_with(&format!("{parent}{name} "))),
                "{parent}{name}"
            );
        }
    }
}

#[test]
fn every_command_stops_at_its_time_limit() {
    assert_stopping_keeps_finished_work(|folder, case, time| {
        // The time limit of `bench` applies to each run separately, so give it only a few runs.
        let command = case.command.replace("hard.csv --repeat 1000", "hard.csv --shard 1/6").leak();
        let child =
            start(folder, &Case { command, ..*case }, &format!(" -t {}", time.as_secs_f64()));
        assert!(matches!(wait_until_clean(folder, child), Some(0 | 3)));
    });
}

#[test]
fn every_command_stops_at_ctrl_c() {
    assert_stopping_keeps_finished_work(|folder, case, time| {
        let child = start(folder, case, "");
        std::thread::sleep(time);
        kill_process(Pid::from_child(&child), Signal::INT).unwrap();
        // A command that has nothing to save is ended by the signal itself.
        assert!(matches!(wait_until_clean(folder, child), Some(130) | None));
    });
}

#[test]
fn every_command_keeps_earlier_output_when_it_is_killed() {
    let inputs = inputs();
    for case in CASES {
        let folder = prepare(&inputs, case);
        let mut child = start(&folder, case, "");
        std::thread::sleep(Duration::from_millis(300));
        child.kill().unwrap();
        wait_until_clean(&folder, child);
        assert_eq!(folder.read(case.output), EARLIER_OUTPUT, "{}", case.command);
    }
}

#[test]
fn every_command_reports_a_failing_write_and_keeps_earlier_output() {
    let inputs = inputs();
    for case in CASES {
        // `verify` has no output file, and its standard output is a pipe, which no size limit affects.
        let redirect = if case.command.starts_with("verify") { " > /dev/full" } else { "" };
        let has_failed = |seconds: u32| {
            let folder = prepare(&inputs, case);
            // A book is written only when it is complete.
            folder.write("book.toml", folder.read("book.toml").replace("5000", "1"));
            let run = folder.run_after(
                "ulimit -f 0",
                &format!("{} -t {seconds}{redirect}", case.command.replace("{}", case.input)),
            );
            assert_eq!(
                (folder.read(case.output).as_str(), processes_in(&folder)),
                (EARLIER_OUTPUT, 0),
                "{}",
                case.command
            );
            assert_eq!(
                folder.snapshot().keys().find(|name| name.contains("portfolio-")),
                None,
                "{}",
                case.command
            );
            run.code == 2 && run.stderr.contains("cannot write")
        };
        assert!([1, 4, 12].into_iter().any(has_failed), "{}", case.command);
    }
}

#[test]
fn killing_a_run_ends_its_external_solver_and_removes_the_formula() {
    for signal in [Signal::KILL, Signal::QUIT] {
        let folder = Folder::with("in.csv", two_boards());
        folder.write_script("stalls", "sleep 600 & test -s \"$1\" && touch started; wait");
        let child = folder
            .command("solve in.csv --methods stalls --external stalls=./stalls")
            .spawn()
            .unwrap();
        wait_for(|| folder.path("started").exists().then_some(()));
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(wait_until_clean(&folder, child), None);
    }
}

#[test]
fn large_instances_can_be_stopped_halfway() {
    let folder = Folder::new();
    for recipe in ["sudoku --size 16 --count 100000", "life --size 2048 --delta 1000 --count 9"] {
        // Finishing the instances that are under way would take more CPU time than this.
        folder.run_after("ulimit -t 5", &format!("generate {recipe} -t 0.2 -o out.txt")).exits(3);
    }
}

#[test]
fn a_blank_start_of_a_huge_board_is_verified_without_running_every_generation() {
    let folder = Folder::with("in.rle", "x = 6000, y = 6000, rule = B3/S23:T6000,6000\n3o$o$bo!\n");
    // Running it for as long as the verifier allows would take several seconds of CPU time.
    folder.run_after("ulimit -t 4", "solve in.rle --deepest --methods trivial -o out.rle").exits(0);
}

#[test]
fn convert_streams_its_input_and_limits_its_warnings() {
    let folder = Folder::with("many.txt", "1.....2..3.....4\n".repeat(1_500_000));
    folder.run_after("ulimit -d 150000", "convert many.txt -o out.sdm").exits(0);
    assert_eq!(folder.read("out.sdm"), folder.read("many.txt"));
    folder.run("convert many.txt -o out.pdf").exits(2).says("--shard");
    let run = folder
        .pipe("1...............\n".repeat(300), "convert --box 2x2 --with-solutions -o out.svg")
        .exits(0);
    assert_eq!(run.says("and 280 more").stderr.lines().count(), 21);
}

#[test]
fn a_huge_picture_needs_little_more_memory_than_its_pixels() {
    let folder = Folder::new();
    let picture = image::GrayImage::from_fn(12_000, 12_000, |x, y| {
        [if x < 4000 || y < 4000 { 0 } else { 255 }].into()
    });
    picture.save(folder.path("in.png")).unwrap();
    let generate = "generate nonogram --picture in.png --threads 1";
    assert!(folder.run_after("ulimit -v 800000", generate).exits(0).stdout.contains("width 3\n"));
    folder.run_after("ulimit -d 200000", generate).exits(2).says("too large");
}
