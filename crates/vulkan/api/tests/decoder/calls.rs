//! Valid and invalid bytes for the commands of the built-in schema.

use crate::generator::Generator;
use crate::{promises, seeded};
use framelens_schema::wire::{Log, put};
use framelens_schema::{Arena, Decoded, First, KeepIds, Layout, Length, Malformed, Scope, Shape, Source, Span};
use framelens_schema::{decode, encode, view};
use framelens_vulkan_api::{Command, Level, Rule, VulkanNames, schema};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

fn commands() -> impl Iterator<Item = &'static Layout> {
    schema().layouts().iter().filter(|layout| layout.definition.command.is_some())
}

fn links() -> Vec<&'static Layout> {
    schema().layouts().iter().filter(|layout| layout.definition.tag.is_some()).collect()
}

/// Encodes a decoded call as it stands. It holds the lengths that the decoder measured.
struct AsDecoded<'a>(&'a [usize]);

impl Source for AsDecoded<'_> {
    fn id(&mut self, _kind: u16, handle: u64, _created: bool) -> u64 {
        handle
    }

    fn any_id(&mut self, _object_type: u32, handle: u64) -> u64 {
        handle
    }

    unsafe fn rule(&mut self, rule: u16, scope: &Scope, declared: Span) -> Span {
        let is_measured = scope.layout.definition.members.iter().any(|member| {
            member.rule.as_deref() == Some(Rule::NAMES[usize::from(rule)])
                && matches!(member.shape, Shape::Pointer { length: Length::Rule, .. })
        });
        if is_measured {
            Span { count: *self.0.split_off_first().expect("it was measured"), ..declared }
        } else {
            declared
        }
    }

    fn chained(&mut self, _layout: &Layout) {}

    fn unknown_tag(&mut self, tag: u32) {
        panic!("the decoder made a structure of the unknown type {tag}");
    }

    fn has_outputs(&self) -> bool {
        true
    }
}

/// Decodes and checks a call, and encodes it again.
fn round_trip(command: &Layout, bytes: &[u8], first: First) -> Result<Vec<u8>, Malformed> {
    let arena = Arena::new();
    let decoded = decode(schema(), command, bytes, first, &mut KeepIds, &arena);
    promises::check_memory(&arena, bytes.len());
    let shown = view(schema(), command, bytes, first, &VulkanNames);
    let decoded = decoded?;
    assert_eq!(shown.err(), None, "{} decodes but cannot be shown", command.definition.name);
    promises::check(command, &decoded, &arena);
    let (Decoded { arguments, measured, .. }, mut again) = (decoded, Vec::new());
    // SAFETY: the call's pointers have just been checked.
    unsafe { encode(schema(), command, arguments, first, &mut AsDecoded(&measured), &mut again) };
    Ok(again)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_command_encodes_to_the_bytes_that_it_was_decoded_from(tape in vec(any::<u8>(), 0..2000)) {
        let links = links();
        for (index, command) in commands().enumerate() {
            let number = command.definition.command.and_then(|number| Command::from_number(number.into()));
            let forms = if number.unwrap().level() == Level::Recorded { 2 } else { 1 };
            for (skipped, first) in [First::Included, First::Omitted].into_iter().enumerate().take(forms) {
                let bytes = Generator { tape: &tape[index.min(tape.len())..], links: &links }.call(command, skipped);
                prop_assert_eq!(round_trip(command, &bytes, first), Ok(bytes), "{}", command.definition.name);
            }
        }
    }

    #[test]
    fn flat_commands_decode_to_the_same(tape in vec(any::<u8>(), 0..2000)) {
        let (links, mut flat) = (links(), 0);
        for (index, layout) in commands().enumerate() {
            let number = layout.definition.command.unwrap();
            let Some(command) = Command::from_number(number.into()).filter(|one| one.level() == Level::Recorded) else {
                continue;
            };
            let (bytes, arena) = (Generator { tape: &tape[index.min(tape.len())..], links: &links }.call(layout, 1), Arena::new());
            let decoded = decode(schema(), layout, &bytes, First::Omitted, &mut KeepIds, &arena).unwrap();
            // SAFETY: the call has just been decoded.
            if let Some(log) = unsafe { command.flat_log(number, decoded.arguments) } {
                let again = Log::new(&log).flatten().map(|(own, bytes)| (own, round_trip(layout, bytes, First::Omitted)));
                prop_assert_eq!(again.collect::<Vec<_>>(), [(number.into(), Ok(bytes))]);
                flat += 1;
            }
        }
        prop_assert!(flat > 50);
    }

    #[test]
    fn the_flat_reader_takes_only_what_the_decoder_reads_the_same(
        tape in vec(any::<u8>(), 0..2000),
        (place, value) in (any::<Index>(), prop_oneof![0..4u8, any::<u8>()]),
    ) {
        let (links, mut taken) = (links(), 0);
        for (index, layout) in commands().enumerate() {
            let valid = Generator { tape: &tape[index.min(tape.len())..], links: &links }.call(layout, 1);
            let mut changed = valid.clone();
            changed.iter_mut().skip(place.index(valid.len() + 1)).take(1).for_each(|byte| *byte = value);
            for bytes in [&valid, &changed, &[&valid[..], &[value]].concat()] {
                taken += usize::from(promises::check_flat(layout.definition.command.unwrap(), bytes));
            }
        }
        prop_assert!(taken > 50);
    }

    #[test]
    fn a_call_that_is_cut_or_extended_is_refused(tape in vec(any::<u8>(), 0..500), cut: Index, extra: u8) {
        let links = links();
        for command in commands() {
            let bytes = Generator { tape: &tape, links: &links }.call(command, 0);
            for wrong in [&bytes[..cut.index(bytes.len())], &[&bytes[..], &[extra]].concat()] {
                prop_assert!(round_trip(command, wrong, First::Included).is_err(), "{}", command.definition.name);
            }
        }
    }

    #[test]
    fn changed_calls_keep_the_promises(
        tape in vec(any::<u8>(), 0..500),
        changes in vec((any::<Index>(), prop_oneof![0..4u64, 0..1u64 << 20, any::<u64>()]), 1..6),
    ) {
        let links = links();
        for command in commands() {
            let valid = Generator { tape: &tape, links: &links }.call(command, 0);
            let mut all_changed = valid.clone();
            for (place, value) in &changes {
                let (place, mut number, mut one_changed) = (place.index(valid.len()), Vec::new(), valid.clone());
                put(&mut number, *value);
                for bytes in [&mut one_changed, &mut all_changed] {
                    bytes.splice(place..=place, number.iter().copied());
                    let _ = round_trip(command, bytes, First::Included);
                }
            }
        }
    }

    #[test]
    fn random_bytes_keep_the_promises(bytes in vec(prop_oneof![4 => 0..3u8, 1 => any::<u8>()], 40)) {
        for command in commands() {
            for length in 0..bytes.len() {
                let _ = round_trip(command, &bytes[..length], First::Included);
            }
        }
    }
}

#[test]
fn a_huge_array_is_refused_before_it_is_allocated() {
    let mut bytes = Vec::new();
    [1, u32::MAX.into(), 1 << 32].into_iter().for_each(|number| put(&mut bytes, number));
    let cause = round_trip(schema().named("vkResetFences").unwrap(), &bytes, First::Included).unwrap_err();
    assert_eq!(cause.0, "vkResetFences.pFences: the call needs too much memory");
}

#[test]
fn a_null_string_in_a_list_is_refused() {
    let command = schema().named("vkCreateInstance").unwrap();
    let with_extension = |name: u8| [2, 0, 0, 0, 1, 0, 0, 2, name, 0];
    assert_eq!(round_trip(command, &with_extension(1), First::Included), Ok(with_extension(1).into()));
    let cause = round_trip(command, &with_extension(0), First::Included).unwrap_err();
    assert!(cause.0.ends_with("ppEnabledExtensionNames: a list holds a null string"), "{cause}");
}
