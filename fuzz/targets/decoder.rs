//! Gives the input to what interprets a capture's records. Its first byte says to which part.
#![no_main]

#[path = "../../crates/vulkan/api/tests/decoder/generator.rs"]
mod generator;
#[path = "../../crates/vulkan/api/tests/decoder/promises.rs"]
mod promises;
#[path = "../../crates/vulkan/state/tests/untrusted/story.rs"]
mod story;

use framelens_schema::wire::Log;
use framelens_schema::{Arena, Definition, Element, First, KeepIds, Length, Member, Schema, Shape, decode, view};
use framelens_vulkan_api::{Call, Command, Level, VulkanNames, schema};
use framelens_vulkan_state::State;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((part, bytes)) = input.split_first() else { return };
    match part % 5 {
        0 => view_with_own_definitions(bytes),
        1 => follow_calls(bytes),
        2 => drop(State::default().end_recording(1, bytes, &Arena::new())),
        3 => follow_gl_calls(bytes),
        _ => _ = story::tell(bytes),
    }
});

fn view_with_own_definitions(mut bytes: &[u8]) {
    let mut theirs = Schema::default();
    while let Some(&[name, tag, count @ 0..8]) = bytes.split_off(..3) {
        let members = bytes.split_off(..4 * usize::from(count)).unwrap_or_default().as_chunks().0;
        let (tag, members) = ((tag < 4).then_some(tag.into()), members.iter().map(member).collect());
        let _ = theirs.add(Definition { name: short_name(name), tag, members, ..Definition::default() });
    }
    for layout in theirs.layouts().iter().rev().take(4) {
        for first in [First::Included, First::Omitted] {
            let _ = view(&theirs, layout, bytes, first, &VulkanNames);
        }
    }
}

/// There are few names, so that references often find something.
fn short_name(byte: u8) -> String {
    (byte % 8).to_string()
}

fn member(&[name, element, shape, number]: &[u8; 4]) -> Member {
    use Element::*;
    let (first, second) = (|| short_name(number), || short_name(number >> 3));
    let plain = [Byte, Char, U16, U32, U64, I32, I64, F32, Word, Address, Text, Tag, Chain];
    let naming = [Enum, Flags, Flags64, Handle, AnyHandle, Struct].map(|element| element(first()));
    let pointer = |length| Shape::Pointer { length, stride: (shape >= 128).then(second) };
    Member {
        name: short_name(name),
        element: plain.into_iter().chain(naming).cycle().nth(element.into()).expect("a cycle has no end"),
        shape: match shape % 8 {
            0 => Shape::Array { capacity: u32::from(number).pow(2), used: (shape >= 128).then(second) },
            1 => pointer(Length::Constant(number.into())),
            2 => pointer(Length::Member(second())),
            3 => pointer(Length::Field(first(), second())),
            4 => pointer(Length::Bits(second())),
            5 => pointer(Length::Rule),
            _ => Shape::One,
        },
        optional: name & 64 != 0,
        output: name & 128 != 0,
        rule: None,
    }
}

/// The bytes are calls of the built-in schema, each behind its length.
fn follow_calls(bytes: &[u8]) {
    let mut state = State::default();
    for (number, bytes) in Log::new(bytes).flatten() {
        let Some((command, layout)) = Command::from_number(number).zip(schema().command(number)) else { return };
        promises::check_flat(number as u16, bytes);
        let arena = Arena::new();
        let shown = view(schema(), layout, bytes, First::Included, &VulkanNames);
        let decoded = decode(schema(), layout, bytes, First::Included, &mut KeepIds, &arena);
        promises::check_memory(&arena, bytes.len());
        let Ok(decoded) = decoded else { return };
        shown.expect("a call that decodes can be shown");
        promises::check(layout, &decoded, &arena);
        let mut call = Call::decode(number as u16, bytes, First::Included, &mut KeepIds, &arena).expect("it decoded");
        // SAFETY: the call has just been decoded.
        unsafe {
            match command.level() {
                Level::Recorded => state.effects_of(&mut call, &mut Vec::new()),
                _ => drop(state.apply(&mut call, Some(0))),
            }
        }
    }
}

fn follow_gl_calls(bytes: &[u8]) {
    use framelens_gl_api::{Call, added, call, show_arguments};
    let mut state = framelens_gl_state::State::default();
    let description = added::to_json(&added::Context { group: 1, ..Default::default() });
    state.apply(1, &call!(AddedContext(description.as_slice()))).expect("the context is valid");
    for call in Call::all_in(bytes).flatten() {
        show_arguments(call.command.definition(), &call.values);
        let (_, mut log) = (state.apply(1, &call), Vec::new());
        call.append_to(&mut log);
        assert!(Call::all_in(&log).flatten().map(|again| again.values).eq([call.values]));
    }
}
