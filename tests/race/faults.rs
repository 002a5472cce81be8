//! A method that misbehaves cannot spoil a result.

use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};

use portfolio::race::{IncidentKind, Options, Race, Status};

use crate::toy::*;

fn assert_harmless(villain: AnyMethod, options: Options, kind: IncidentKind) {
    let log = run(vec![villain, plodder()], options, &[7]);
    let outcome = &log.outcomes[0];
    assert_eq!((outcome.status, outcome.method), (Status::Solved, Some("plodder")));
    assert_eq!(answer(outcome), Some(7));
    assert_eq!(log.incidents, [("villain", kind)]);
}

/// Ignores every stop until the sender is dropped.
fn sleeper(before: impl Fn() + Send + Sync + 'static) -> (AnyMethod, Sender<()>) {
    let (release, released) = channel();
    let released = Mutex::new(released);
    let method = jobs(complete("villain"), move |_| {
        before();
        let _ = released.lock().unwrap().recv();
    });
    (method, release)
}

#[test]
fn a_wrong_answer_is_rejected() {
    assert_harmless(
        jobs(incomplete("villain"), |job| job.offer(0)),
        threads(1),
        IncidentKind::Rejected,
    );
}

#[test]
fn a_wrong_answer_in_the_first_pass_is_rejected() {
    assert_harmless(
        first_pass("villain", |entrant| entrant.offer(0)),
        threads(1),
        IncidentKind::Rejected,
    );
}

#[test]
fn a_complete_method_that_errs_loses_its_verdict() {
    let villain = jobs(complete("villain"), |job| {
        job.offer(8);
        job.conclude(0);
    });
    assert_harmless(villain, threads(1), IncidentKind::Rejected);
}

#[test]
fn an_incomplete_method_may_not_say_unsolvable() {
    assert_harmless(
        jobs(incomplete("villain"), |job| job.conclude(0)),
        threads(1),
        IncidentKind::Rejected,
    );
}

#[test]
fn a_panic_in_a_turn_stays_local() {
    let villain = jobs(complete("villain"), |job| {
        let _held = job.hint();
        panic!("on purpose");
    });
    assert_harmless(villain, threads(1), IncidentKind::Panicked);
}

#[test]
fn a_panic_in_the_first_pass_stays_local() {
    assert_harmless(
        first_pass("villain", |_| panic!("on purpose")),
        threads(1),
        IncidentKind::Panicked,
    );
}

#[test]
fn a_failure_stays_local() {
    let villain = turns(complete("villain").with_patience(BLINK), |_| Err("its child died".into()));
    assert_harmless(villain, threads(1), IncidentKind::Failed);
}

#[test]
fn a_method_that_keeps_failing_is_dropped() {
    let villain = turns(complete("villain"), |_| Err("broken".into()));
    let log = run(vec![villain], threads(1), &[2, 3, 4, 5, 6, 7]);
    let kinds: Vec<IncidentKind> = log.incidents.iter().map(|&(_, kind)| kind).collect();
    assert_eq!(kinds, [[IncidentKind::Failed; 3].as_slice(), &[IncidentKind::Dropped]].concat());
    assert!(log.outcomes.iter().all(|outcome| outcome.status == Status::Unknown));
    assert_eq!(log.outcomes.len(), 6);
}

#[test]
fn a_result_does_not_wait_for_a_method_that_will_not_stop() {
    let (asleep, fell_asleep) = channel();
    let (villain, _release) = sleeper(move || asleep.send(()).unwrap());
    let fell_asleep = Mutex::new(fell_asleep);
    let solver = jobs(complete("solver"), move |job| {
        fell_asleep.lock().unwrap().recv().unwrap();
        job.offer(14);
    });
    let log = run(vec![villain, solver], threads(2), &[7]);
    assert_eq!(answer(&log.outcomes[0]), Some(14));
}

#[test]
fn the_only_thread_is_replaced_if_a_method_will_not_give_it_back() {
    let (villain, _release) = sleeper(|| ());
    assert_harmless(villain, threads(1), IncidentKind::Overdue);
}

#[test]
fn each_time_limit_holds_against_a_method_that_will_not_stop() {
    let (mut whole, mut each) = (threads(1), threads(1));
    whole.time_limit = Some(500 * BLINK);
    each.instance_time_limit = Some(20 * BLINK);
    for options in [whole, each] {
        let (villain, _release) = sleeper(|| ());
        let race = Race::new([villain, first_pass("guess", |entrant| entrant.offer(9))], options);
        let outcome = race.solve(vec![7]).unwrap().remove(0);
        assert_eq!((outcome.status, answer(&outcome)), (Status::Approximate, Some(9)));
    }
}

#[test]
fn a_verified_solution_overrules_a_false_verdict() {
    let mut options = threads(1);
    options.time_limit = Some(600_000 * BLINK);
    let guess = first_pass("guess", |entrant| entrant.offer(9));
    let log = run(
        vec![guess, jobs(complete("villain"), |job| job.conclude(0)), plodder()],
        options,
        &[7],
    );
    assert_eq!(log.outcomes[0].status, Status::Solved);
    assert_eq!(log.incidents, [("villain", IncidentKind::Contradicted)]);
}

#[test]
fn a_total_above_the_solutions_offered_is_not_believed() {
    let mut options = threads(1);
    options.solutions = 10.try_into().unwrap();
    let villain = jobs(complete("villain"), |job| {
        job.offer(7);
        job.conclude(5);
    });
    let log = run(vec![villain], options, &[7]);
    assert_eq!((log.outcomes[0].solutions, log.outcomes[0].exhausted), (1, false));
    assert_eq!(log.incidents, [("villain", IncidentKind::Contradicted)]);
}
