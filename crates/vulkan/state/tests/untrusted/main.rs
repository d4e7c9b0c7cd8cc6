//! The state follows whatever a capture says without panicking or hanging.

#[path = "../../../api/tests/decoder/generator.rs"]
mod generator;
mod story;

use framelens_schema::{Arena, wire};
use framelens_vulkan_api::Command;
use framelens_vulkan_state::State;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::cell::RefCell;
use std::time::Duration;

#[test]
fn random_calls_and_logs_neither_panic_nor_hang() {
    let config = Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let reaches = RefCell::new(Vec::new());
    let outcome = TestRunner::new(config).run(&vec(any::<u8>(), 0..20_000), |tape| {
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(story::tell(&tape)));
        reaches.borrow_mut().push(receiver.recv_timeout(Duration::from_secs(30))?);
        Ok(())
    });
    outcome.unwrap();
    let is_deep = |reach: &story::Reach| reach.recordings > 0 && reach.finished_writes > 0 && reach.ended_objects > 0;
    let deep = reaches.take().into_iter().filter(is_deep).count();
    assert!(deep >= 20, "only {deep} stories got as far as finished work");
}

/// How many times a command buffer can be recorded so that it runs `copies` of its last recording.
fn generations_accepted(copies: u64) -> usize {
    let mut log = Vec::new();
    wire::put_prefixed(&mut log, |log| {
        let head = [Command::CmdExecuteCommands.numbers()[0].into(), copies, copies + 1];
        head.into_iter().chain((0..copies).map(|_| 1)).for_each(|number| wire::put(log, number));
    });
    let (mut state, arena) = (State::default(), Arena::new());
    state.end_recording(1, &[], &arena).expect("an empty log is valid");
    (0..1000).take_while(|_| state.end_recording(1, &log, &arena).is_ok()).count()
}

#[test]
fn secondaries_that_nest_or_multiply_without_end_are_refused() {
    assert_eq!(generations_accepted(1), 64);
    assert_eq!(generations_accepted(2), 28);
}
