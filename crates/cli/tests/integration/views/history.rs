//! Pixel history, against the steps of tests/programs/pixel_steps.h.

use super::*;
use serde_json::json;

/// The primitive, its depth, the test that rejects it if any, its output, and the colour after it.
type Fragment = (u32, f64, &'static str, u32, u32);

const BASE: u32 = 0x400000;
const WRONG: u32 = 0xff00ff;

/// For pixel (3, 3): each draw's label, the depth and the stencil after it, and its fragments.
const DRAWS: &[(&str, f64, u8, &[Fragment])] = &[
    ("base", 0.5, 1, &[(0, 0.5, "", BASE, BASE)]),
    ("depth clip", 0.5, 1, &[]),
    ("culling", 0.5, 1, &[(0, 0.25, "culling", WRONG, BASE)]),
    ("scissor", 0.5, 1, &[(0, 0.25, "scissor", 3, BASE)]),
    ("sample mask", 0.5, 1, &[(0, 0.25, "sample_mask", WRONG, BASE)]),
    ("discard", 0.5, 1, &[(0, 0.25, "discard", WRONG, BASE)]),
    ("depth bounds", 0.5, 1, &[(0, 0.25, "depth_bounds", WRONG, BASE)]),
    ("stencil", 0.5, 2, &[(0, 0.25, "stencil", 4, BASE)]),
    ("depth", 0.5, 2, &[(0, 0.75, "depth", 5, BASE)]),
    ("some samples", 0.5, 2, &[(0, 0.25, "sample_mask", 0xc00000, BASE)]),
    (
        "overlapping",
        0.375,
        2,
        &[(0, 0.4375, "", 0x4000, 0x4000), (4, 0.625, "depth", WRONG, 0x4000), (8, 0.375, "", 0x8000, 0x8000)],
    ),
    (
        "instanced",
        0.28125,
        2,
        &[(0, 0.34375, "", 0x2000, 0x2000), (0, 0.3125, "", 0x2010, 0x2010), (0, 0.28125, "", 0x2020, 0x2020)],
    ),
    (
        "blended",
        0.28125,
        2,
        &[(0, 0.0, "", 0x100000, 0x102020), (4, 0.0, "", 0x200000, 0x302020), (8, 0.0, "", 0x400000, 0x702020)],
    ),
    ("shader depth", 0.25, 2, &[(0, 0.25, "", 0x505050, 0x505050), (4, 0.875, "depth", WRONG, 0x505050)]),
    ("prepass", 0.125, 2, &[(0, 0.125, "", 0, 0x505050)]),
    ("equal", 0.125, 2, &[(0, 0.125, "", 0x606060, 0x606060), (4, 0.0625, "depth", WRONG, 0x606060)]),
    ("counted", 0.125, 2, &[(0, 0.0, "", 0x686868, 0x686868), (2, 0.0, "", 0x707070, 0x707070)]),
    ("input attachment", 0.125, 2, &[(0, 0.0, "", 0x707170, 0x707170)]),
    ("uses count", 0.125, 2, &[(0, 0.0, "", 0x808082, 0x808082)]),
];

both_ways! {
    plain: "pixel_tests" => |frame| {
        every_test(frame, json!({}));
        neighbours(frame);
        other_targets(frame);
        transfers(frame);
    };
    dynamic: "pixel_tests --dynamic-state 1 --rendering 1 --secondaries 1" => |frame| every_test(frame, json!({}));
    subpass: "pixel_tests --subpass 1 --secondaries 1" => |frame| every_test(frame, json!({}));
    multisampled: "pixel_tests --multisample 1 --dynamic-state 1" => samples;
    layered: "pixel_tests --layers layered --rendering 1" => |frame| {
        every_test(frame, json!({"layer": 1}));
        assert_eq!(labels(frame, &history(frame, "colours", json!({"layer": 0}), 3, 3)), ["first pass"]);
    };
    multiview: "pixel_tests --layers multiview" => |frame| {
        every_test(frame, json!({"layer": 1}));
        let other_view = history(frame, "colours", json!({"layer": 0}), 3, 3);
        assert_eq!(labels(frame, &other_view), ["first pass", "clear attachments"]);
    };
    stages: "vertex_stages" => after_other_stages;
    rounds: "feeds_itself" => over_several_submits;
}

/// Over the whole frame.
pub fn history(frame: &Inspection, name: &str, mut part: Value, x: u32, y: u32) -> Value {
    part["resource"] = frame.id(name);
    let at = &frame.actions().last().unwrap()["id"];
    frame.ask(json!({"view": "pixel", "at": at, "part": part, "x": x, "y": y}))["history"].take()
}

fn labels<'a>(frame: &'a Inspection, history: &Value) -> Vec<&'a str> {
    list(history).iter().map(|entry| frame.label_of(&entry["event"])).collect()
}

fn entry<'a>(frame: &Inspection, history: &'a Value, label: &str) -> &'a Value {
    find(history, "event", frame.at(label).as_str().unwrap())
}

fn every_test(frame: &Inspection, part: Value) {
    let history = history(frame, "colours", part, 3, 3);
    let draws: Vec<_> = DRAWS.iter().filter(|draw| !frame.all_at(draw.0).is_empty()).collect();
    assert!(draws.len() >= DRAWS.len() - 3, "only three draws depend on the driver or an option");
    let expected = ["first pass", "clear attachments"].into_iter().chain(draws.iter().map(|draw| draw.0));
    assert_eq!(labels(frame, &history), expected.collect::<Vec<_>>());
    expect_like(&history[0], json!({"kind": "begin_pass", "role": "clear", "passed": true}));
    assert_eq!(
        [&history[0]["after"], &history[1]["before"], &history[1]["after"]].map(colour),
        [0x101010, 0x101010, 0x202020]
    );

    let mut before = (0x202020, 1.0, 0);
    for (&&(label, depth, stencil, fragments), entry) in draws.iter().zip(&list(&history)[2..]) {
        let after = fragments.last().map_or(before.0, |fragment| fragment.4);
        let passed = fragments.iter().any(|fragment| fragment.2.is_empty());
        let rejected_by = (!passed).then(|| fragments.first().map_or("depth_clip", |fragment| fragment.2));
        let groups = [if label == "uses count" { "second pass" } else { "first pass" }, label];
        expect_like(
            entry,
            json!({"kind": "draw", "groups": groups, "passed": passed, "rejected_by": rejected_by, "note": null}),
        );
        assert_eq!([&entry["before"], &entry["after"]].map(colour), [before.0, after], "{entry}");
        // The second subpass has no depth.
        if label != "input attachment" {
            expect_like(entry, json!({"depth": [before.1, depth], "stencil": [before.2, stencil]}));
        }
        assert_eq!(list(&entry["fragments"]).len(), fragments.len(), "{entry}");
        for (fragment, &(primitive, z, test, output, after)) in list(&entry["fragments"]).iter().zip(fragments) {
            let rejected_by = (!test.is_empty()).then_some(test);
            let front_facing = label != "culling" && (label, primitive) != ("overlapping", 8);
            let expected = json!({"primitive": primitive, "z": z, "passed": test.is_empty(), "rejected_by": rejected_by,
                "front_facing": front_facing});
            expect_like(fragment, expected);
            assert_eq!(colour(&fragment["after"]), after, "{entry}");
            let expected = (label != "prepass" && test != "discard").then_some(output);
            assert_eq!(Some(&fragment["output"]).filter(|output| !output.is_null()).map(colour), expected, "{entry}");
        }
        before = (after, depth, stencil);
    }
}

fn neighbours(frame: &Inspection) {
    let beside = |x, y| history(frame, "colours", json!({}), x, y);
    assert_eq!(labels(frame, &beside(31, 15)).last(), Some(&"depth"));
    assert_eq!(labels(frame, &beside(32, 15)), ["first pass", "culling"]);
    assert_eq!(labels(frame, &beside(16, 48)), ["first pass"]);
    let scissored = json!([{}, {"event": frame.at("scissor"), "passed": true, "fragments": [{"primitive": 5}]}]);
    expect_like(&beside(63, 15), scissored);

    let early = frame.run("pixel", &format!("--at {} 3 3 --json", frame.at("culling"))).expect_status(0).json();
    assert_eq!(each(&early["history"], "passed"), json!([true, true, true, false, false]));
    let text = frame.run("pixel", &format!("--at {} 3 3", frame.at("culling"))).expect_status(0).stdout;
    assert!(text.contains("base") && text.contains("cull"), "{text}");
}

fn other_targets(frame: &Inspection) {
    let integers = history(frame, "integers", json!({}), 3, 3);
    assert!(!labels(frame, &integers).contains(&"clear attachments"));
    let fragments = &entry(frame, &integers, "blended")["fragments"];
    for field in ["output", "after"] {
        let reds: Vec<_> = list(fragments).iter().map(|fragment| number(&fragment[field][0]) as u32).collect();
        assert_eq!(reds, [0x100000, 0x200000, 0x400000]);
    }
    // 0x40 / 255 is encoded as 0x89, and 0x80 / 255 as 0xbc.
    let srgb = history(frame, "srgb", json!({}), 3, 3);
    let fragments = &entry(frame, &srgb, "overlapping")["fragments"];
    assert_eq!(
        [&fragments[0]["output"], &fragments[0]["after"], &fragments[2]["after"]].map(colour),
        [0x4000, 0x8900, 0xbc00]
    );
    for (x, red) in [(35, "NaN"), (51, "inf")] {
        let value = json!([red, -2, 1000, 1]);
        let expected = json!([{}, {"after": value, "fragments": [{"output": value}]}]);
        expect_like(&history(frame, "floats", json!({}), x, 51), expected);
    }
    let by_aspect =
        json!({"view": "texel", "at": frame.at("shader depth"), "part": {"aspect": "depth"}, "x": 3, "y": 3});
    expect_like(&frame.ask(by_aspect)["value"][0], json!(0.25));
    let depth = history(frame, "depth", json!({}), 3, 3);
    for (label, passed, after) in
        [("base", true, 0.5), ("depth", false, 0.5), ("shader depth", true, 0.25), ("prepass", true, 0.125)]
    {
        let entry = entry(frame, &depth, label);
        assert_eq!((&entry["passed"], number(&entry["after"][0])), (&json!(passed), after), "{entry}");
    }
}

fn transfers(frame: &Inspection) {
    let collage = history(frame, "collage", json!({}), 3, 3);
    assert_eq!(labels(frame, &collage), ["image clear", "storage write", "copy", "blit", "resolve", "gather"]);
    assert_eq!(each(&collage, "role"), json!(["clear", "storage", "copy", "copy", "resolve", "copy"]));
    let colours = |field: &str| list(&collage).iter().map(|entry| colour(&entry[field])).collect::<Vec<_>>();
    assert_eq!(colours("after"), [0x010203, 0x040506, 0x070809, 0x0a0b0c, 0x0d0e0f, 0x808082]);
    assert_eq!(colours("before"), [0x808082, 0x010203, 0x040506, 0x070809, 0x0a0b0c, 0x0d0e0f]);
    let elsewhere = history(frame, "collage", json!({}), 16, 16);
    // Only its values tell whether a shader stored to a pixel.
    let mut labels = labels(frame, &elsewhere);
    labels.retain(|&label| label != "storage write");
    assert_eq!(labels, ["image clear", "copy elsewhere", "gather"]);
}

fn samples(frame: &Inspection) {
    every_test(frame, json!({"sample": 2}));
    let unmasked = history(frame, "colours", json!({"sample": 1}), 3, 3);
    let entry = entry(frame, &unmasked, "some samples");
    assert_eq!((&entry["passed"], colour(&entry["after"])), (&json!(true), 0xc00000));
    let texel = |part: Value| {
        colour(
            &frame.ask(json!({"view": "texel", "at": frame.at("some samples"), "part": part, "x": 3, "y": 3}))["value"],
        )
    };
    assert_eq!([0, 1, 2, 3].map(|sample| texel(json!({"sample": sample}))), [BASE, 0xc00000, BASE, 0xc00000]);
    assert_eq!(texel(json!({})), 0x800000);
    let resolved = history(frame, "resolved", json!({}), 3, 3);
    let last = list(&resolved).last().unwrap();
    assert_eq!((&last["role"], colour(&last["after"])), (&json!("resolve"), 0x808082));
}

fn after_other_stages(frame: &Inspection) {
    let second = &frame.all_at("indirect")[1];
    for (x, y, at, after) in [
        (34, 35, second, 0x102130),
        (34, 3, &frame.at("tessellated"), 0x112030),
        (50, 19, &frame.at("doubled"), 0x102130),
        (2, 51, &frame.at("instanced"), 0x102033),
    ] {
        let history = history(frame, "picture", json!({}), x, y);
        expect_like(&history, json!([{"role": "clear"}, {"event": at, "fragments": [{"passed": true}]}]));
        assert_eq!([&history[1]["after"], &history[1]["fragments"][0]["output"]].map(colour), [after; 2]);
    }
    // A restart does not start the count again.
    expect_like(&history(frame, "picture", json!({}), 30, 14)[1]["fragments"], json!([{"primitive": 3}]));
}

fn over_several_submits(frame: &Inspection) {
    let history = history(frame, "canvas", json!({}), 19, 3);
    assert_eq!(list(&each(&history, "event")), &frame.all_at("add")[1..]);
    let earlier = 2 * (FRAME as u32 - 1);
    let values = [&history[0]["before"], &history[0]["after"], &history[1]["fragments"][0]["after"]];
    assert_eq!(values.map(colour), [earlier, earlier + 1, earlier + 2]);
}
