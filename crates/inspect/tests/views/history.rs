use crate::fake::{Fake, event, format, graphics, id, numbered};
use framelens_inspect::{DrawTouch, RawFragment, Stored, Touch};
use framelens_query::*;
use framelens_texel::Numeric;
use serde_json::{Value, json};

const START: Stored = Stored { colour: [0.25, 0.5, 1.0, 0.5], depth: Some(0.5), stencil: Some(0x13) };
const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];
const FRAGMENT: RawFragment = RawFragment {
    primitive: Some(0),
    front_facing: true,
    discarded: false,
    sample_mask: u32::MAX,
    output: Some(RED),
    alpha: 1.0,
    depth: 0.25,
};
const KEEP: StencilTest = StencilTest {
    compare: Compare::Always,
    reference: 0xa5,
    compare_mask: 0xff,
    write_mask: 0xff,
    on_fail: StencilOp::Keep,
    on_depth_fail: StencilOp::Keep,
    on_pass: StencilOp::Keep,
};

type Setting = fn(&mut DrawTouch);

fn draw(fragments: &[RawFragment], set: impl FnOnce(&mut DrawTouch)) -> DrawTouch {
    let (colour, fragments) = (Some((0, format(32, Numeric::Float))), Some(fragments.to_vec()));
    let mut draw = DrawTouch { graphics: graphics(), colour, early_tests: false, fragments };
    draw.graphics.depth = DepthTest { test: true, write: true, compare: Compare::Less, bounds: None };
    set(&mut draw);
    draw
}

fn history_in(mut fake: Fake, draw: Option<DrawTouch>, before: Stored, after: Stored) -> PixelHistory {
    let group = |label| event("begin", EventKind::BeginGroup, json!({"label": label}));
    let [pass, drawn] = [EventKind::BeginPass, EventKind::Draw].map(|kind| event("call", kind, Value::Null));
    fake.events = numbered([group("outer"), pass, group("inner"), drawn]);
    fake.touches =
        vec![Touch { event: id(4), role: Role::ColourTarget, before: Some(before), after, draw, note: None }];
    match fake.ask(View::Pixel { at: id(4), part: Part::default(), x: 3, y: 5 }) {
        Ok((Answer::Pixel(pixel), _)) => pixel,
        other => panic!("{other:?}"),
    }
}

fn history(draw: DrawTouch, before: Stored, after: Stored) -> PixelEvent {
    history_in(Fake::default(), Some(draw), before, after).history.remove(0)
}

#[test]
fn each_test_rejects() {
    let cases: &[(RawFragment, Setting, Test)] = &[
        (FRAGMENT, |draw| draw.fragments = Some(Vec::new()), Test::DepthClip),
        (FRAGMENT, |draw| draw.graphics.rasterizer.cull_front = true, Test::Culling),
        (
            RawFragment { front_facing: false, ..FRAGMENT },
            |draw| draw.graphics.rasterizer.cull_back = true,
            Test::Culling,
        ),
        (FRAGMENT, |draw| draw.graphics.scissors[0].height = 5, Test::Scissor),
        (FRAGMENT, |draw| draw.graphics.multisample.mask = 2, Test::SampleMask),
        (RawFragment { sample_mask: 2, ..FRAGMENT }, |_| {}, Test::SampleMask),
        (RawFragment { discarded: true, depth: 0.75, ..FRAGMENT }, |_| {}, Test::Discard),
        (RawFragment { discarded: true, depth: 0.75, ..FRAGMENT }, |draw| draw.early_tests = true, Test::Depth),
        (
            RawFragment { alpha: 0.0, ..FRAGMENT },
            |it| it.graphics.multisample.alpha_to_coverage = true,
            Test::AlphaToCoverage,
        ),
        (
            RawFragment { alpha: 0.5, ..FRAGMENT },
            |it| it.graphics.multisample.alpha_to_coverage = true,
            Test::AlphaToCoverage,
        ),
        (
            RawFragment { alpha: 0.25, depth: 0.75, ..FRAGMENT },
            |it| it.graphics.alpha_test = Some(AlphaTest { compare: Compare::Greater, reference: Number(0.25) }),
            Test::AlphaTest,
        ),
        (FRAGMENT, |draw| draw.graphics.depth.bounds = Some([0.0, 0.3].map(Number)), Test::DepthBounds),
        (
            FRAGMENT,
            |it| it.graphics.stencil = Some([StencilTest { compare: Compare::Less, ..KEEP }, KEEP]),
            Test::Stencil,
        ),
        (RawFragment { depth: 0.5, ..FRAGMENT }, |_| {}, Test::Depth),
    ];
    for (fragment, set, test) in cases {
        let event = history(draw(&[*fragment], set), START, START);
        assert_eq!((event.passed, event.rejected_by), (false, Some(*test)));
        assert!(event.fragments.iter().all(|fragment| fragment.rejected_by == Some(*test)));
    }
}

#[test]
fn tests_that_do_not_apply_pass() {
    let behind = RawFragment { depth: 0.75, ..FRAGMENT };
    let never: Setting = |draw| draw.graphics.stencil = Some([StencilTest { compare: Compare::Never, ..KEEP }; 2]);
    let masked = StencilTest { compare: Compare::Equal, compare_mask: 0x49, ..KEEP };
    let bare = Stored { depth: None, stencil: None, ..START };
    assert!(history(draw(&[behind], never), bare, bare).passed);
    assert!(history(draw(&[behind], |draw| draw.graphics.depth.test = false), START, START).passed);
    assert!(history(draw(&[FRAGMENT], |draw| draw.graphics.stencil = Some([masked; 2])), START, START).passed);
    let lines: Setting = |draw| (draw.graphics.topology, draw.graphics.rasterizer.cull_front) = (Topology::Lines, true);
    assert!(history(draw(&[FRAGMENT], lines), START, START).passed);
}

#[test]
fn fragments_meet_what_earlier_ones_left_and_the_gpu_has_the_last_word() {
    let fragments = [0.25, 0.375, 0.125, 0.25].map(|depth| RawFragment { depth, ..FRAGMENT });
    let truth = Stored { colour: [0.75; 4], depth: Some(0.125), ..START };
    let event = history(draw(&fragments, |_| {}), START, truth);
    let found: Vec<_> =
        event.fragments.iter().map(|it| (it.passed, it.change.after[0].0, it.change.depth.unwrap()[1].0)).collect();
    assert_eq!(found, [(true, 1.0, 0.25), (false, 1.0, 0.25), (true, 0.75, 0.125), (false, 0.75, 0.125)]);
    assert_eq!(event.fragments[2].change.before, Some(RED.map(Number)));
    assert_eq!((event.passed, event.rejected_by, event.note), (true, None, None));
    assert_eq!(event.groups, ["outer", "inner"]);
}

#[test]
fn a_change_that_no_fragment_explains_is_a_pass() {
    let (behind, changed) = (RawFragment { depth: 0.75, ..FRAGMENT }, Stored { colour: RED, ..START });
    let event = history(draw(&[behind, RawFragment { discarded: true, ..FRAGMENT }], |_| {}), START, changed);
    assert!(event.passed && event.fragments[0].passed && !event.fragments[1].passed && event.note.is_some());
    assert!(history(draw(&[], |draw| draw.fragments = None), START, changed).passed);
    assert!(!history(draw(&[], |draw| draw.fragments = None), START, START).passed);
    let early = draw(&[RawFragment { discarded: true, ..FRAGMENT }], |draw| draw.early_tests = true);
    let event = history(early, START, Stored { depth: Some(0.25), ..START });
    assert_eq!((event.passed, event.rejected_by), (false, Some(Test::Discard)));
}

#[test]
fn stencil_operations_write_through_their_mask() {
    use StencilOp::*;
    for (operation, before, write_mask, after) in [
        (Zero, 0x13, 0x0f, 0x10),
        (Replace, 0x13, 0xf0, 0xa3),
        (Invert, 0x13, 0xff, 0xec),
        (IncrementAndClamp, 255, 0xff, 255),
        (IncrementAndWrap, 255, 0xff, 0),
        (DecrementAndClamp, 0, 0xff, 0),
        (DecrementAndWrap, 0, 0xff, 255),
    ] {
        let keep = StencilTest { write_mask, ..KEEP };
        for (back, depth) in [
            (StencilTest { on_pass: operation, ..keep }, 0.25),
            (StencilTest { on_depth_fail: operation, ..keep }, 0.75),
            (StencilTest { on_fail: operation, compare: Compare::Never, ..keep }, 0.25),
        ] {
            let fragments =
                [RawFragment { front_facing: false, depth, ..FRAGMENT }, RawFragment { depth: 0.0, ..FRAGMENT }];
            let start = Stored { stencil: Some(before), ..START };
            let event = history(draw(&fragments, |draw| draw.graphics.stencil = Some([KEEP, back])), start, start);
            assert_eq!(event.fragments[0].change.stencil, Some([before, after]), "{back:?}");
        }
    }
}

/// What the first of two fragments leaves, which only arithmetic can know.
fn first_write(
    bits: u32,
    numeric: Numeric,
    stored: [f64; 4],
    output: [f64; 4],
    set: impl Fn(&mut Graphics),
) -> PixelEvent {
    let fragments = [RawFragment { output: Some(output), ..FRAGMENT }, RawFragment { depth: 0.0, ..FRAGMENT }];
    let mut draw = draw(&fragments, |draw| set(&mut draw.graphics));
    draw.colour = Some((0, format(bits, numeric)));
    history(draw, Stored { colour: stored, ..START }, START)
}

fn blending(words: &str) -> impl Fn(&mut Graphics) {
    move |graphics| {
        let words: Vec<_> = words.split(' ').map(String::from).collect();
        let [source, operation, destination] = words.try_into().expect("three words");
        let equation = Equation { source, operation, destination };
        graphics.blends[0] =
            Blend { enabled: true, colour: equation.clone(), alpha: equation, write_mask: "rgba".into() };
        graphics.blend_constants = [0.5, 2.0, 0.0, 0.25].map(Number);
    }
}

#[test]
fn floats_blend_by_every_factor() {
    for (words, expected) in [
        ("src_alpha add one_minus_src_alpha", [1.5625, 0.5, -0.5, 0.6875]),
        ("one subtract dst_color", [1.9375, 0.25, -2.0, 0.5]),
        ("src_color reverse_subtract one", [-3.75, 0.25, 0.0, -0.0625]),
        ("constant_color add one_minus_constant_alpha", [1.1875, 1.375, 0.75, 0.5625]),
        ("src_alpha_saturate add zero", [1.0, 0.25, -0.5, 0.75]),
        ("one_minus_dst_color add dst_alpha", [1.625, 0.5, 0.5, 0.625]),
        ("zero min zero", [0.25, 0.5, -1.0, 0.5]),
        ("zero max zero", [2.0, 0.5, 1.0, 0.75]),
    ] {
        let event = first_write(32, Numeric::Float, START.colour, [2.0, 0.5, -1.0, 0.75], blending(words));
        assert_eq!(event.fragments[0].change.after, expected.map(Number), "{words}");
    }
    for (words, note) in [("src1_color add one", "dual-source"), ("one multiply one", "not followed")] {
        assert!(first_write(32, Numeric::Float, RED, RED, blending(words)).note.unwrap().contains(note));
    }
}

#[test]
fn formats_clamp_round_and_encode() {
    let bytes = |event: PixelEvent| event.fragments[0].change.after.map(|value| (value.0 * 255.0 * 1e3).round() / 1e3);
    let unorm = first_write(8, Numeric::Unorm, [0.2; 4], [2.0, -1.0, 0.3, 0.4], blending("src_alpha add one"));
    assert_eq!(bytes(unorm), [153.0, 51.0, 82.0, 92.0]);
    // Half of white's light is 188 in sRGB, and half of 188's is 137.
    let stored = [1.0, 188.0 / 255.0, 0.0, 0.8];
    let srgb = first_write(8, Numeric::Srgb, stored, [0.0, 0.0, 1.0, 0.5], blending("src_alpha add src_alpha"));
    assert_eq!(bytes(srgb), [188.0, 137.0, 188.0, 166.0]);
    let masked = first_write(8, Numeric::Unorm, [0.2; 4], [1.0; 4], |it| it.blends[0].write_mask = "ga".into());
    assert_eq!(bytes(masked), [51.0, 255.0, 51.0, 255.0]);
}

#[test]
fn integers_take_logic_and_no_blending() {
    for (logic, expected) in [(None, 12), (Some("xor"), 6), (Some("and_reverse"), 4), (Some("or_inverted"), 0xfb)] {
        let event = first_write(8, Numeric::Uint, [10.0; 4], [12.0; 4], |graphics| {
            blending("one add one")(graphics);
            graphics.logic_op = logic.map(String::from);
        });
        assert_eq!(event.fragments[0].change.after, [Number(expected.into()); 4], "{logic:?}");
    }
}

#[test]
fn a_depth_image_shows_its_depth() {
    let (fake, at) = (Fake { aspect: Some(Aspect::Depth), samples: 4, ..Fake::default() }, |depth| Stored {
        colour: [depth, 0.0, 0.0, 0.0],
        depth: Some(depth),
        stencil: None,
    });
    let drawn = draw(&[FRAGMENT, RawFragment { depth: 0.125, ..FRAGMENT }], |draw| draw.colour = None);
    let pixel = history_in(fake, Some(drawn), at(0.5), at(0.125));
    assert_eq!(pixel.image.sample, Some(0));
    assert_eq!(pixel.history[0].fragments[0].change.after[0].0, 0.25);
}

#[test]
fn other_touches_pass_and_other_pixels_are_refused() {
    assert!(history_in(Fake::default(), None, START, START).history[0].passed);
    let refusal = Fake::default().ask(View::Pixel { at: id(1), part: Part::default(), x: 16, y: 0 }).unwrap_err();
    assert!(refusal.message.contains("(16, 0)") && refusal.message.contains("16x16"), "{refusal}");
}
