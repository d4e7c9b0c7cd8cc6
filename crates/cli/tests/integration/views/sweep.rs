//! Asks every view of a frame about which nothing is known, and expects the answers to agree with each other.

use super::*;
use serde_json::json;

pub const OVERLAYS: [&str; 10] = [
    "highlight",
    "wireframe",
    "depth",
    "stencil",
    "backface",
    "viewport",
    "nan",
    "overdraw",
    "triangle_size",
    "shaders",
];

/// At most `most` items, evenly spread from the last.
pub fn some<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    items.iter().rev().step_by(items.len().div_ceil(most).max(1))
}

pub fn ask_everything(frame: &Inspection) {
    for event in some(frame.events(), 60) {
        frame.ask(json!({"view": "call", "at": event["id"]}));
        frame.ask(json!({"view": "state", "at": event["id"]}));
    }
    let last = &frame.events().last().unwrap()["id"];
    for resource in some(frame.resources(), 60) {
        let uses = &frame.ask(json!({"view": "resource", "frame": frame.number, "id": resource["id"]}))["uses"];
        let at = list(uses).last().map(|one| &one["event"]);
        match (resource["kind"].as_str().unwrap(), at) {
            ("image", Some(at)) => {
                answer_or_refuse(frame, json!({"view": "texture", "at": at, "part": {"resource": resource["id"]}}))
            }
            ("buffer", Some(at)) => answer_or_refuse(
                frame,
                json!({"view": "buffer", "at": at, "resource": resource["id"], "rows": {"count": 4}}),
            ),
            _ => {}
        }
    }
    let (draws, others): (Vec<_>, Vec<_>) = frame.actions().partition(|event| event["kind"] == "draw");
    for (turn, draw) in some(&draws, 5).enumerate() {
        about_draw(frame, draw, turn);
    }
    for event in some(&others, 4).filter(|event| !event["target"].is_null()) {
        expect_history_to_end_with_texel(frame, &event["id"], 0, 0);
    }
    answer_or_refuse(frame, json!({"view": "save", "at": last, "format": "png"}));
}

/// For what an event may rightly lack, or a driver be unable to give.
#[track_caller]
fn answer_or_refuse(frame: &Inspection, question: Value) {
    if let Some(error) = frame.reply(&question).get("error") {
        eprintln!("{question} is refused: {error}");
        assert!(error["kind"] == "bad_request" || error["kind"] == "unsupported");
        assert!(error["message"].as_str().unwrap().split(' ').count() > 3);
    }
}

fn about_draw(frame: &Inspection, draw: &Value, turn: usize) {
    let at = &draw["id"];
    let state = frame.ask(json!({"view": "state", "at": at}));
    let mut is_readable = true;
    for shader in list(&state["shaders"]) {
        let question = |form| json!({"view": "shader", "frame": frame.number, "id": shader["id"], "stage": shader["stage"], "form": form});
        // A shader object may be made from the driver's own binary.
        let is_text = frame.reply(&question("source"))["answer"]["forms"] == json!(["source"]);
        let has_code = frame.reply(&question("binary")).get("error").is_none();
        if is_text || has_code && frame.fetch(question("binary")).1.starts_with(&SPIRV_MAGIC) {
            assert_eq!(frame.ask(question("best"))["stage"], shader["stage"]);
        } else {
            is_readable = false;
        }
    }
    if state["graphics"]["fixed_stages"][0] == "vertex" {
        answer_or_refuse(frame, json!({"view": "mesh", "at": at, "rows": {"count": 4}}));
    }
    let outputs = json!({"view": "mesh", "at": at, "stage": "vertex", "rows": {"count": 0}});
    // As SwiftShader does.
    let lacks_feedback = || frame.reply(&outputs)["error"].to_string().contains("lacks VK_EXT_transform_feedback");
    if is_readable
        && state["shaders"][0]["stage"] == "vertex"
        && draw["draw"]["instances"].as_u64() > Some(0)
        && !lacks_feedback()
    {
        let rows = |stage| {
            frame.ask(json!({"view": "mesh", "at": at, "stage": stage, "rows": {"count": 4}}))["total_rows"].take()
        };
        assert_eq!([&rows("input"), &rows("vertex")], [&draw["draw"]["count"]; 2], "{draw}");
    }
    answer_or_refuse(frame, json!({"view": "mesh", "at": at, "stage": "output", "format": "glb"}));
    if draw["target"].is_null() || !is_readable {
        return answer_or_refuse(frame, json!({"view": "pixel", "at": at, "x": 0, "y": 0}));
    }

    let picture = |at: &Value| {
        frame.fetch(json!({"view": "save", "at": at, "part": {"resource": draw["target"]}, "format": "rgba8"}))
    };
    let (saved, after) = picture(at);
    let before = picture(&frame.events()[frame.events().iter().position(|event| event == draw).unwrap() - 1]["id"]).1;
    let changed = before.iter().zip(&after).position(|(before, after)| before != after).map(|byte| byte / 4);
    let (pixel, width) = (changed.unwrap_or(0), number(&saved["image"]["width"]) as usize);
    let entry = expect_history_to_end_with_texel(frame, at, pixel % width, pixel / width);
    if changed.is_some() {
        expect_like(&entry, json!({"event": at, "passed": true}));
        assert!(!list(&entry["fragments"]).is_empty() || entry["note"].is_string(), "{entry}");
    }
    // The first draw has them all, and the others take turns.
    for overlay in OVERLAYS.iter().skip(turn).step_by(if turn == 0 { 1 } else { 4 }) {
        answer_or_refuse(frame, json!({"view": "save", "at": at, "format": "rgba8", "overlay": overlay}));
    }
    assert!(picture(at).1 == after, "the picture at {at} has changed");
}

/// Gives the last entry.
#[track_caller]
fn expect_history_to_end_with_texel(frame: &Inspection, at: &Value, x: usize, y: usize) -> Value {
    let pixel = frame.ask(json!({"view": "pixel", "at": at, "x": x, "y": y}));
    let Some(entry) = list(&pixel["history"]).last() else { return Value::Null };
    let texel =
        frame.ask(json!({"view": "texel", "at": at, "part": {"sample": pixel["image"]["sample"]}, "x": x, "y": y}));
    assert_eq!(entry["after"], texel["value"], "({x}, {y}) at {at}: {pixel}");
    entry.clone()
}
