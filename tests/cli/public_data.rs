//! Checks on the contests' own files, where `PORTFOLIO_DATA` names the folder that holds them.

use serde_json::json;

use crate::harness::*;

fn folder_with_contests() -> Option<Folder> {
    let Some(data) = std::env::var_os("PORTFOLIO_DATA") else {
        eprintln!("skipped: PORTFOLIO_DATA is not set");
        return None;
    };
    let (folder, contests) = (Folder::new(), std::path::Path::new(&data).join("life/kaggle"));
    std::os::unix::fs::symlink(contests.canonicalize().unwrap(), folder.path("kaggle")).unwrap();
    Some(folder)
}

#[test]
fn the_starts_published_in_2013_are_exact_by_our_rule() {
    let Some(folder) = folder_with_contests() else { return };
    let run =
        folder.run("verify kaggle/2013-train-100.csv --answers kaggle/2013-train-100.csv --json");
    assert_eq!(run.exits(0).field("exact"), json!([100]));
}

#[test]
fn every_contest_board_gets_an_answer_that_verifies() {
    let Some(folder) = folder_with_contests() else { return };
    for (file, boards) in
        [("2020-test-1000", 1000), ("2013-test-100", 100), ("2013-train-100", 100)]
    {
        let solve =
            format!("solve kaggle/{file}.csv --instance-time-limit 0.005 --json -o out.csv");
        let records = folder.run(&solve).exits(0).records();
        assert!(records.iter().all(|record| record["status"] != "unsolvable"));
        let errors: u64 = records.iter().map(|record| record["errors"].as_u64().unwrap()).sum();
        let score =
            folder.run(&format!("verify kaggle/{file}.csv --answers out.csv --json")).exits(0);
        assert_eq!(
            (score.field("boards"), score.field("errors")),
            (json!([boards]), json!([errors]))
        );
    }
}
