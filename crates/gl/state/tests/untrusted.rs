//! Calls come from files that anyone may have written.

use framelens_gl_api::{COMMAND_COUNT, Call, Command, Value, added, call, show_arguments};
use framelens_gl_state::{Key, State};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn with_context() -> State {
    let (mut state, description) =
        (State::default(), added::to_json(&added::Context { group: 1, ..Default::default() }));
    state.apply(1, &call!(AddedContext(description.as_slice()))).expect("the context is valid");
    state
}

fn followed() -> Vec<Command> {
    (0..COMMAND_COUNT as u64).filter_map(Command::from_number).filter(|&command| State::follows(command)).collect()
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// Small bytes make small names, so that calls meet each other's objects.
    #[test]
    fn whatever_decodes_is_followed_shown_and_written_again(
        calls in prop::collection::vec((prop::sample::select(followed()), prop::collection::vec(0..8u8, 60)), 60)
    ) {
        let mut state = with_context();
        for call in calls.iter().filter_map(|(command, bytes)| Call::decode(*command, bytes).ok()) {
            let (_, mut log) = (state.apply(1, &call), Vec::new());
            prop_assert!(show_arguments(call.command.definition(), &call.values).len() <= call.values.len());
            call.append_to(&mut log);
            let again: Vec<Vec<Value>> = Call::all_in(&log).map(|call| call.unwrap().values.to_vec()).collect();
            prop_assert_eq!(again, [call.values.to_vec()]);
        }
        prop_assert!(state.objects.keys().all(|&key| Key::of_id(key.id()) == Some(key)));
    }
}

#[test]
fn reserving_lists_without_end_is_refused() {
    let mut state = with_context();
    let refusal =
        (0..1000).find_map(|index| state.apply(1, &call!(GenLists(i32::MAX)).returning(1 + index * 100_000)).err());
    assert!(refusal.unwrap().0.contains("objects"));
}

#[test]
fn a_count_is_read_as_the_driver_would_read_it() {
    let mut bytes = Vec::new();
    framelens_schema::wire::put_signed(&mut bytes, 100_000 - (1 << 32));
    bytes.push(0);
    assert_eq!(Call::decode(Command::GenTextures, &bytes).unwrap().values[0], Value::Word(100_000));
}
