//! A capture brings its own definitions, which may be anything.

use crate::seeded;
use framelens_schema::{Arena, Definition, Element, First, KeepIds, Length, MAX_DEPTH, Member, Schema, Shape};
use framelens_schema::{decode, view};
use framelens_vulkan_api::{VulkanNames, schema};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use std::cell::Cell;
use std::time::{Duration, Instant};

fn member(name: &str, element: Element, shape: Shape) -> Member {
    Member { name: name.into(), element, shape, optional: false, output: false, rule: None }
}

fn structure(name: &str, members: Vec<Member>) -> Definition {
    Definition { name: name.into(), members, ..Definition::default() }
}

fn pointer(length: Length) -> Shape {
    Shape::Pointer { length, stride: None }
}

fn header() -> Vec<Member> {
    vec![member("tag", Element::Tag, Shape::One), member("next", Element::Chain, Shape::One)]
}

/// There are few names, so that references often find something.
fn any_name() -> impl Strategy<Value = String> {
    prop::sample::select(&["a", "b", "c"][..]).prop_map(String::from)
}

fn any_member() -> impl Strategy<Value = Member> {
    use Element::*;
    let plain = vec![Byte, Char, U16, U32, U32, U64, I32, I64, F32, Word, Address, Text, Tag, Chain];
    let naming: Vec<fn(String) -> Element> = vec![Enum, Flags, Flags64, Handle, AnyHandle, Struct, Struct, Struct];
    let element = prop_oneof![
        2 => prop::sample::select(plain),
        1 => (prop::sample::select(naming), any_name()).prop_map(|(element, name)| element(name)),
    ];
    let size = || prop_oneof![6 => 0..4u32, 1 => 0..70_000u32, 1 => Just(u32::MAX)];
    let length = prop_oneof![
        size().prop_map(Length::Constant),
        any_name().prop_map(Length::Member),
        any_name().prop_map(Length::Bits),
        (any_name(), any_name()).prop_map(|(outer, inner)| Length::Field(outer, inner)),
        Just(Length::Rule),
    ];
    let other = || option::weighted(0.2, any_name());
    let shape = prop_oneof![
        3 => Just(Shape::One),
        1 => (size(), other()).prop_map(|(capacity, used)| Shape::Array { capacity, used }),
        2 => (length, other()).prop_map(|(length, stride)| Shape::Pointer { length, stride }),
    ];
    (any_name(), element, shape, any::<[bool; 2]>(), other()).prop_map(
        |(name, element, shape, [optional, output], rule)| Member { name, element, shape, optional, output, rule },
    )
}

fn any_definition() -> impl Strategy<Value = Definition> {
    let parts = (any_name(), option::of(any::<u16>()), option::of(0..3u32), prop::bool::weighted(0.7));
    (parts, vec(any_member(), 0..4)).prop_map(|((name, command, tag, has_header), members)| {
        let members = [if has_header { header() } else { Vec::new() }, members].concat();
        Definition { name, command, tag, returns: None, members }
    })
}

#[test]
fn any_definitions_are_refused_or_harmless() {
    let bytes = vec(prop_oneof![6 => 0..4u8, 1 => any::<u8>()], 0..60);
    let (refused, shown) = (Cell::new(0), Cell::new(0));
    let outcome = TestRunner::new(seeded(1000)).run(&(vec(any_definition(), 1..12), bytes), |(definitions, bytes)| {
        let mut theirs = Schema::default();
        definitions.into_iter().for_each(|one| refused.update(|count| count + theirs.add(one).map_or(1, |_| 0)));
        for layout in theirs.layouts() {
            prop_assert!(theirs.reads_same_bytes(layout, &theirs, layout));
            prop_assert!(!schema().reads_same_bytes(schema().named("vkCreateImage").unwrap(), &theirs, layout));
            for first in [First::Included, First::Omitted] {
                if let Ok(arguments) = view(&theirs, layout, &bytes, first, &VulkanNames) {
                    prop_assert!(serde_json::to_string(&arguments).unwrap().len() < 1 << 20);
                    shown.update(|count| count + 1);
                }
            }
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(refused.get() > 500 && shown.get() > 500, "{refused:?} refused and {shown:?} shown prove too little");
}

#[test]
fn definitions_that_cannot_be_laid_out_are_refused_with_the_cause() {
    let one = |element, shape| structure("S", vec![member("m", element, shape)]);
    let long = "n".repeat(1 << 20);
    for (definition, cause) in [
        (structure("S", Vec::new()), "1 to 256 members"),
        (one(Element::Struct("S".into()), pointer(Length::Constant(1))), "which is not defined"),
        (one(Element::U64, Shape::Array { capacity: u32::MAX, used: None }), "is larger than"),
        (one(Element::Address, pointer(Length::Rule)), "makes an array"),
        (one(Element::U32, pointer(Length::Member("m".into()))), "takes a length from the array"),
        (Definition { tag: Some(1), ..one(Element::U32, Shape::One) }, "a tag and a chain"),
        // A view repeats a name for each element, so a few bytes would become gigabytes.
        (structure("S", vec![member(&long, Element::U32, Shape::One)]), "name longer than"),
        (structure(&long, header()), "name longer than"),
    ] {
        let refusal = Schema::default().add(definition).map(|layout| layout.size).unwrap_err().0;
        assert!(refusal.contains(cause) && refusal.len() < 300, "{refusal:.300}");
    }
}

#[test]
fn endless_elements_that_take_no_bytes_are_refused() {
    let mut schema = Schema::default();
    schema.add(structure("Nothing", vec![member("m", Element::Address, Shape::One)])).unwrap();
    schema.add(structure("call", vec![member("m", Element::Struct("Nothing".into()), pointer(Length::Rule))])).unwrap();
    let shown = view(&schema, &schema.layouts()[1], &[0xff, 0xff, 0xff, 0xff, 0x7f], First::Included, &VulkanNames);
    assert_eq!(shown.unwrap_err().0, "the call has too many values");
}

#[test]
fn nesting_past_the_limit_is_refused_quickly() {
    let mut schema = Schema::default();
    schema.add(structure("Holder", header())).unwrap();
    let holder = vec![member("inner", Element::Struct("Holder".into()), Shape::One)];
    schema.add(Definition { tag: Some(0), ..structure("Link", [header(), holder].concat()) }).unwrap();
    // Each link holds a chain of its own, which is two levels further down.
    let causes = |links: usize| {
        let (call, bytes) = (&schema.layouts()[0], [vec![1; links], vec![0; links + 1]].concat());
        let decoded = decode(&schema, call, &bytes, First::Included, &mut KeepIds, &Arena::new());
        [decoded.err(), view(&schema, call, &bytes, First::Included, &VulkanNames).err()]
    };
    assert_eq!(causes(MAX_DEPTH / 2), [None, None]);
    let started = Instant::now();
    for cause in [causes(MAX_DEPTH / 2 + 1), causes(1 << 20)].concat() {
        assert!(cause.unwrap().0.ends_with("structures nest deeper than 16"));
    }
    assert!(started.elapsed() < Duration::from_secs(5));
}
