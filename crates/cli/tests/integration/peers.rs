//! Agreement with RenderDoc on the same frame of programs that others wrote. tests/peers records and asks it.

use crate::harness::{Display, Driver, Inspection, Shell, repository, subjects_folder};
use crate::views::{list, number, numbers};
use serde_json::{Value, json};

/// Of eight bits. RenderDoc has the driver decode sRGB, which is not exact.
const UNDER_A_STEP: f64 = 0.003;

#[test]
#[ignore = "needs RenderDoc's Python module"]
fn vkcube() {
    agree("vkcube");
}

#[test]
#[ignore = "needs RenderDoc's Python module and the large programs"]
fn wgpu() {
    agree("wgpu");
}

#[test]
#[ignore = "needs RenderDoc's Python module and the large programs"]
fn supertuxkart() {
    agree("supertuxkart");
}

/// RenderDoc has no pixel history for OpenGL, and no action for an upload.
#[test]
#[ignore = "needs RenderDoc's Python module and the large programs"]
fn godot() {
    let (frame, theirs) = ask_both(Driver::SystemLavapipe, "godot");
    assert!(expect_same_work(&frame, &theirs).len() > 2000);
}

fn ask_both(driver: Driver, program: &str) -> (Inspection, Value) {
    let shell = Shell::on(driver).with("PEERS", repository().join("tests/peers"));
    shell.with("FRAMELENS_SUBJECTS", subjects_folder()).succeed(&format!("\"$PEERS/record_twice\" {program}"));
    // RenderDoc replays OpenGL only on a display.
    let display = (driver == Driver::SystemLavapipe).then(|| Display::x11(&shell));
    let theirs = display.as_ref().map_or(&shell, |display| &display.shell);
    theirs.succeed("/usr/bin/python3 \"$PEERS/ask_renderdoc.py\" answers frame.rdc answers.json");
    let theirs: Value = serde_json::from_slice(&shell.read("answers.json")).unwrap();
    (shell.inspect("frame.flens", shell.frames("frame.flens").0), theirs)
}

/// Compares the actions, and the target after some draws. Gives the ids of all draws.
fn expect_same_work<'a>(frame: &'a Inspection, theirs: &Value) -> Vec<&'a Value> {
    let draws: Vec<_> = frame.actions().filter(|event| event["kind"] == "draw").map(|event| &event["id"]).collect();
    let (our_actions, their_actions) = (actions(frame), list(&theirs["actions"]));
    for (index, (ours, theirs)) in our_actions.iter().zip(their_actions).enumerate() {
        assert_eq!(ours, theirs, "action {index}");
    }
    assert_eq!(our_actions.len(), their_actions.len());
    let mut compared = 0;
    for draw in list(&theirs["targets"]) {
        let (saved, mut ours) =
            frame.fetch(json!({"view": "save", "at": draws[number(draw) as usize], "format": "raw"}));
        let (format, height) = (saved["image"]["format"].as_str().unwrap(), number(&saved["image"]["height"]));
        // For OpenGL, RenderDoc packs depth its own way, and gives the bottom row first.
        if format.starts_with("GL_DEPTH") {
            continue;
        } else if format.starts_with("GL_") {
            ours = ours.rchunks(ours.len() / height as usize).flatten().copied().collect();
        }
        assert!(ours == frame.shell.read(&format!("draw-{draw}.raw")), "the target differs after draw {draw}");
        compared += 1;
    }
    assert!(compared > 0);
    draws
}

/// RenderDoc 1.24 crashes lavapipe 22.3.
fn agree(program: &str) {
    let (frame, theirs) = ask_both(Driver::Lavapipe26, program);
    let (draws, mut fragments) = (expect_same_work(&frame, &theirs), 0);
    for pixel in list(&theirs["pixels"]) {
        let at = draws[number(&pixel["draw"]) as usize];
        let ours = frame.ask(json!({"view": "pixel", "at": at, "x": pixel["x"], "y": pixel["y"]}));
        fragments += expect_same_history(&draws, &ours, list(&pixel["history"]));
    }
    assert!(fragments >= 10, "the pixels are too empty to show anything");
}

fn actions(frame: &Inspection) -> Vec<Value> {
    let describe = |event: &Value| match (event["kind"].as_str().unwrap(), event["name"].as_str().unwrap()) {
        ("present", _) => None,
        ("draw", _) => Some(json!({"kind": "draw", "draw": event["draw"]})),
        ("dispatch", _) => Some(json!({"kind": "dispatch", "groups": event["groups"]})),
        // RenderDoc counts a blit as a resolve.
        (_, "vkCmdBlitImage" | "glBlitFramebuffer") => Some(json!({"kind": "resolve"})),
        (kind, _) => Some(json!({"kind": kind})),
    };
    frame.actions().filter_map(describe).collect()
}

fn near(ours: &[f64], theirs: &[f64], allowed: f64) -> bool {
    ours.iter().zip(theirs).all(|(ours, theirs)| (ours - theirs).abs() <= allowed)
}

/// Gives the number of fragments that were compared.
fn expect_same_history(draws: &[&Value], ours: &Value, theirs: &[Value]) -> usize {
    let context = format!("({}, {})\nours: {}\ntheirs: {}", ours["x"], ours["y"], ours["history"], json!(theirs));
    // RenderDoc gives an sRGB target's values as linear light.
    let is_srgb = ours["image"]["format"].as_str().unwrap().contains("SRGB");
    let decode = |(channel, value): (usize, f64)| match value {
        _ if !is_srgb || channel == 3 => value,
        ..=0.04045 => value / 12.92,
        _ => ((value + 0.055) / 1.055).powf(2.4),
    };
    let linear = |value: &Value| numbers(value).into_iter().enumerate().map(decode).collect::<Vec<_>>();

    let by_event: Vec<_> = theirs.chunk_by(|a, b| !a["draw"].is_null() && a["draw"] == b["draw"]).collect();
    assert_eq!(list(&ours["history"]).len(), by_event.len(), "{context}");
    let mut compared = 0;
    for (entry, changes) in list(&ours["history"]).iter().zip(by_event) {
        let last = changes.last().unwrap();
        assert_eq!(json!(draws.iter().position(|id| **id == entry["event"])), last["draw"], "{context}");
        let picked = numbers(&last["picked"]);
        assert!(near(&linear(&entry["after"]), &picked, UNDER_A_STEP), "after {} at {context}", entry["event"]);
        // In and after the draws of an indirect call, RenderDoc 1.24's history can contradict its own picture. Then
        // its values are wrong, and so are the depth tests of a draw's several fragments.
        let is_sound = near(&numbers(&last["after"]), &picked, UNDER_A_STEP);
        let trusts_tests = is_sound || changes.len() == 1;
        assert!(!trusts_tests || entry["passed"] == changes.iter().any(|change| change["passed"] == true), "{context}");
        if last["draw"].is_null() {
            continue;
        }
        // RenderDoc lists no fragment that is culled or scissored, and gives only the reason if no other is left.
        let is_shaded =
            |fragment: &&Value| fragment["rejected_by"] != "culling" && fragment["rejected_by"] != "scissor";
        let fragments: Vec<_> = list(&entry["fragments"]).iter().filter(is_shaded).collect();
        if fragments.is_empty() {
            assert!(list(&last["rejected_by"]).contains(&entry["rejected_by"]), "{context}");
            continue;
        }
        assert_eq!(fragments.len(), changes.len(), "the fragments of {} at {context}", entry["event"]);
        for (fragment, change) in fragments.into_iter().zip(changes) {
            let verdicts = [&fragment["rejected_by"], &change["rejected_by"][0]];
            let is_doubtful = |verdict: &Value| !trusts_tests && (verdict.is_null() || verdict == "depth");
            // RenderDoc has no depth or output for a discarded fragment.
            let same_output = || {
                near(&[number(&fragment["z"])], &[number(&change["z"])], 2e-5)
                    && near(&numbers(&fragment["output"]), &numbers(&change["output"]), 1e-5)
            };
            let agreed = fragment["primitive"] == change["primitive"]
                && (verdicts[0] == verdicts[1] || verdicts.into_iter().all(is_doubtful))
                && (verdicts[1] == "discard" || same_output())
                && (!is_sound || near(&linear(&fragment["after"]), &numbers(&change["after"]), UNDER_A_STEP));
            assert!(agreed, "{fragment} and {change} at {context}");
            compared += 1;
        }
    }
    compared
}
