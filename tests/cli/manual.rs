//! Runs the commands shown in the README and the manual, and checks the help, man pages and shell completions.

use std::path::Path;
use std::process::Command;

use crate::harness::*;

/// A shell script that creates the input files used in the manual's examples.
const SETUP_SCRIPT: &str = r"
portfolio generate life --count 4 --seed 1 -o test.csv
portfolio solve test.csv --methods trivial -o theirs.csv
portfolio generate life --size 9 --noise 0.7 --seed 5 | portfolio convert -o board.rle
portfolio generate life --size 20 --noise 0.68 --boundary dead --seed 1 | portfolio convert -o eden.rle
printf 'x = 8, y = 3\n6bo$2o$bo3b3o!' > in.rle
portfolio generate sudoku --count 3 --seed 1 -o puzzles.txt
head -1 puzzles.txt | tee puzzle.txt | fold -w 9 > grid.ss
mkdir -p corpus/quick && cp puzzle.txt corpus/quick
printf '[[class]]\nname = %s\nsolve = %s\n' \'mine\' \'puzzles.txt\' > classes.toml
";

/// Returns the `portfolio` commands in a page's code blocks and tables, with each time limit cut to one second. Commands of other
/// programs are left out, because they install, build or need a cluster.
fn commands(page: &str) -> Vec<String> {
    let blocks = |opening| page.split(opening).skip(1).filter_map(|rest| rest.split("```").next());
    let prompted =
        blocks("```console\n").flat_map(str::lines).filter_map(|line| line.strip_prefix("$ "));
    let rows =
        page.lines().filter(|line| line.starts_with('|')).filter_map(|row| row.split('`').nth(1));
    let rows = rows.filter(|command| command.contains(" -o ") && !command.contains("PATH"));
    let lines = prompted.chain(rows).chain(blocks("```sh\n").flat_map(str::lines));
    let shortened = |line: &str| match line.split_once("--time-limit ") {
        Some((before, after)) => {
            // A hunt on a busy machine might have no puzzle yet after a second.
            let limit = if line.contains("evolve") { "--generations" } else { "--time-limit" };
            format!("{before}{limit} 1 {}", after.split_once(' ').unwrap_or_default().1)
        }
        None => line.replace(
            "portfolio sudoku neighbours best.txt",
            "head -1 best.txt | portfolio sudoku neighbours",
        ),
    };
    lines
        .filter(|line| ["portfolio ", "printf "].iter().any(|prefix| line.starts_with(prefix)))
        .map(shortened)
        .collect()
}

#[test]
fn the_commands_in_the_readme_and_the_manual_work() {
    let (root, program) =
        (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_BIN_EXE_portfolio")));
    let path =
        format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let folders =
        ["docs", "docs/tutorials"].map(|folder| std::fs::read_dir(root.join(folder)).unwrap());
    let pages = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in
        pages.filter(|page| page.extension() == Some("md".as_ref())).chain([root.join("README.md")])
    {
        let (folder, commands) = (Folder::new(), commands(&std::fs::read_to_string(page).unwrap()));
        let drawing = image::GrayImage::from_fn(60, 60, |x, y| {
            [if x.abs_diff(30) < y / 2 { 0 } else { 255 }].into()
        });
        drawing.save(folder.path("drawing.png")).unwrap();
        std::os::unix::fs::symlink(root.join("examples"), folder.path("examples")).unwrap();
        let mut shell = Command::new("bash");
        shell.args(["-euxo", "pipefail", "-c", &(SETUP_SCRIPT.to_owned() + &commands.join("\n"))]);
        Finished::from(shell.env("PATH", &path).current_dir(folder.path("")).output().unwrap())
            .exits(0);
        count += commands.len();
    }
    assert!(count > 55, "{count}");
}

#[test]
fn each_command_has_examples_a_man_page_and_completions() {
    let folder = Folder::new();
    folder.run("man -o pages").exits(0);
    assert_eq!(folder.run("man").exits(0).stdout.matches(".TH portfolio 1").count(), 1);
    let scripts = ["bash", "zsh", "fish"]
        .map(|shell| folder.run(&format!("completions {shell}")).exits(0).stdout);
    for command in [
        "solve", "prove", "verify", "bench", "merge", "generate", "encode", "decode", "convert",
        "book", "sudoku",
    ] {
        assert!(folder.run(&format!("{command} --help")).exits(0).stdout.contains("Examples:"));
        assert!(folder.read(&format!("pages/portfolio-{command}.1")).contains("Examples:"));
        assert!(scripts.iter().all(|script| script.contains(command)));
    }
}
