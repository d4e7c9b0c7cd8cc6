//! The views of OpenGL frames, held to what tests/programs/gl/views.c and formats.c set up.

use super::*;
use serde_json::json;

fn check(program: &str, options: &str, checks: &[fn(&Inspection)]) {
    let shell = Shell::new();
    record(&shell, options, program);
    let frame = shell.inspect("run.flens", FRAME);
    checks.iter().for_each(|check| check(&frame));
    assert_eq!(frame.close().stderr, "");
}

const CHECKS: [fn(&Inspection); 8] = [events, uses, messages, fixed_functions, stops, targets, shaders, storage];

#[test]
fn in_a_whole_run() {
    check("gl_views", "", &CHECKS);
}

#[test]
fn from_a_keyframe_in_the_other_order() {
    check("gl_views", &format!("--frames {FRAME}"), &Vec::from_iter(CHECKS.into_iter().rev()));
}

#[test]
fn formats_of_desktop_gl() {
    check("gl_formats", "", &[formats]);
}

#[test]
fn formats_of_es() {
    check("gl_formats --es 1", "", &[formats]);
}

fn state(frame: &Inspection, at: &Value) -> Value {
    frame.ask(json!({"view": "state", "at": at}))
}

fn texel(frame: &Inspection, at: &Value, part: Value, x: u32, y: u32) -> Value {
    frame.ask(json!({"view": "texel", "at": at, "part": part, "x": x, "y": y}))["value"].take()
}

fn cell(frame: &Inspection, at: &Value, cell: u32) -> u32 {
    colour(&texel(frame, at, json!({"resource": frame.id("window 1")}), cell % 4 * 16 + 8, cell / 4 * 16 + 8))
}

fn mesh(frame: &Inspection, at: &Value, instance: u32, names: &[&str]) -> Value {
    columns(&frame.ask(json!({"view": "mesh", "at": at, "instance": instance})), names)
}

fn events(frame: &Inspection) {
    let all = frame.events();
    expect_like(
        &all[0],
        json!({"id": "3:1", "kind": "begin_group", "label": "whole run", "end": all[all.len() - 1]["id"]}),
    );
    assert!(all.iter().all(|event| !event["name"].as_str().unwrap().starts_with("framelens")));
    let drawn = |label| frame.all_at(label).iter().map(|id| frame.event(id).clone()).collect::<Value>();
    let part = |index: u32, first: u32| json!({"draw_index": index, "draw": {"count": 4, "first": first}});
    expect_like(&drawn("multiple"), json!([part(0, 4), part(1, 8), part(2, 12)]));
    expect_like(&drawn("counted"), json!([part(0, 16), part(1, 20)]));
    expect_like(&drawn("list"), json!([part(0, 0), part(1, 0)]));
    expect_like(&drawn("immediate"), json!([{"name": "glEnd", "draw": {"count": 4}, "target": frame.id("window 1")}]));
    expect_like(
        &drawn("typed"),
        json!([{"draw": {"indexed": true, "count": 4, "first": 1, "base_vertex": 1, "instances": 2}}]),
    );
    expect_like(&drawn("resolve"), json!([{"kind": "resolve", "target": frame.id("colour")}]));
    expect_like(&drawn("compute"), json!([{"groups": [2, 1, 1]}]));
    assert_eq!(all.iter().filter(|event| event["kind"] == "draw").count(), 13);

    let passes: Value = all.iter().filter(|event| event["kind"] == "begin_pass").cloned().collect();
    assert_eq!(each(&passes, "target"), json!(["colour", "samples", "window 1"].map(|name| frame.id(name))));
    assert_eq!((frame.label_of(&passes[0]["id"]), &passes[0]["name"]), ("offscreen", &json!("glBindFramebuffer")));
    let group_around = |label| frame.event(&frame.event(&frame.at(label))["parent"]);
    assert_eq!(
        [&group_around("corner")["parent"], &group_around("client")["parent"]],
        [&passes[0]["id"], &passes[2]["id"]]
    );
    let call = frame.ask(json!({"view": "call", "at": frame.at("typed")}));
    expect_like(&call["arguments"], json!({"mode": "GL_TRIANGLE_STRIP", "type": "GL_UNSIGNED_SHORT", "indices": 2}));
}

/// A later call must not show, and a stop must not change what follows.
fn stops(frame: &Inspection) {
    let (multiple, list, last) =
        (frame.all_at("multiple"), frame.all_at("list"), &frame.events().last().unwrap()["id"]);
    for (done, at) in multiple.iter().enumerate().rev() {
        assert_eq!(
            [1, 2, 3].map(|place| cell(frame, at, place)),
            [1, 2, 3].map(|id| if id <= done as u32 + 1 { id } else { 0 })
        );
    }
    assert_eq!([4, 5, 6].map(|place| cell(frame, &frame.all_at("counted")[1], place)), [1, 2, 0]);
    assert_eq!([9, 10].map(|place| cell(frame, &list[0], place)), [0x00ffff, 0]);
    for vertex in frame.events().iter().filter(|event| event["name"] == "glVertex2f") {
        assert_eq!([11, 15].map(|place| cell(frame, &vertex["id"], place)), [0, 0], "at {vertex}");
        state(frame, &vertex["id"]);
    }
    assert_eq!(cell(frame, &frame.at("compiled too"), 11), 0xff00ff);
    let cells = [0, 3, 5, 8, 10, 11, 12, 15].map(|place| cell(frame, last, place));
    assert_eq!(cells, [0x00ff00, 3, 2, 0xff0000, 0xffff00, 0xff00ff, 0xff0000, 0]);
}

fn targets(frame: &Inspection) {
    let corner = frame.at("corner");
    assert_eq!(
        [(1, 0), (1, 1), (0, 7)].map(|(x, y)| colour(&texel(frame, &corner, json!({}), x, y))),
        [3 << 16, 0x102030, 0x102030]
    );
    let depths = [0, 1].map(|y| texel(frame, &corner, json!({"aspect": "depth"}), 0, y)[0].take());
    expect_like(&json!(depths), json!([0.5, 0.75]));
    expect_like(&texel(frame, &corner, json!({"aspect": "stencil"}), 0, 0)[0], json!(7));
    let graphics = &state(frame, &corner)["graphics"];
    expect_like(
        graphics,
        json!({"scissors": [{"x": 0, "y": 0, "width": 2, "height": 1}], "depth": {"test": true, "compare": "less"}}),
    );

    let sampled = |sample| colour(&texel(frame, &frame.at("one sample"), json!({"sample": sample}), 0, 0));
    assert_eq!([json!(0), json!(1), json!(null)].map(sampled), [0, 0xfcfcfc, 0x3f3f3f]);
    let resolve = state(frame, &frame.at("resolve"));
    expect_like(
        &resolve,
        json!({"targets": [{"resource": {"name": "colour"}}], "inputs": [{"resource": {"name": "samples"}}]}),
    );
    assert_eq!(each(&state(frame, &frame.at("clear"))["targets"], "resource").as_array().unwrap().len(), 2);
    // A texture that was never drawn to starts with the first row of its upload.
    assert_eq!(colour(&texel(frame, &corner, json!({"resource": frame.id("checker")}), 1, 0)), 0x00ff00);
}

fn shaders(frame: &Inspection) {
    let at = frame.at("typed");
    let state = state(frame, &at);
    let uniforms = |stage: usize| &state["shaders"][stage]["uniforms"];
    expect_like(uniforms(0), json!([{"name": "skew", "type": "mat2x3", "value": [[1, 2, 3], [4, 5, 6]]}]));
    expect_like(find(uniforms(1), "name", "weights"), json!({"members": [{"value": 0.5}, {"value": FRAME}]}));
    assert_eq!(find(uniforms(1), "name", "lit")["value"], true);
    let light = |at: u32| json!({"members": [{"name": "direction", "value": [at, at + 1, at + 2]}, {"value": at + 3}]});
    let values = json!([{"name": "lights", "members": [light(100), light(104)]}, {"name": "turn", "value": [[108, 112], [109, 113]]}]);
    let descriptors = json!([
        {"name": "swatch", "binding": 3, "image": {"resource": {"name": "checker"}},
            "sampler": {"resource": {"name": "mirror"}, "settings": {"GL_TEXTURE_WRAP_S": "GL_MIRRORED_REPEAT"}}},
        {"name": "Lighting", "binding": 2, "buffer": {"offset": 256, "bytes": 64}, "values": values},
    ]);
    expect_like(&state["shaders"][1]["descriptors"], descriptors);
    let attributes = json!([
        {"name": "position", "stride": 12}, {"name": "tint", "format": "4 x GL_UNSIGNED_BYTE, normalised"},
        {"name": "lift", "binding": 7, "offset": 4, "divisor": 1}, {"name": "constant", "buffer": null},
    ]);
    expect_like(&state["graphics"]["attributes"], attributes);
    let rows = mesh(frame, &at, 1, &["index", "position.x", "tint.x", "lift", "constant.z"]);
    expect_like(&rows, json!([[4, -0.5, 0.6, 6, 9], [3, -1, 0.4, 6, 9], [2, -0.5, 0.2, 6, 9], [1, -1, 0, 6, 9]]));
    let buffer = frame.ask(json!({"view": "buffer", "at": at, "resource": frame.id("vertices")}));
    expect_like(&columns(&buffer, &["position.y", "tint.x"])[3], json!([0.5, 0.4]));
    let text = frame.ask(json!({"view": "shader", "frame": FRAME, "id": state["shaders"][1]["id"]}));
    assert!(text["files"][0]["text"].as_str().unwrap().contains("texelFetch(swatch"), "{text}");
}

fn fixed_functions(frame: &Inspection) {
    let names = ["gl_Vertex.x", "gl_Color.x", "gl_Color.z"];
    expect_like(
        &mesh(frame, &frame.at("immediate"), 0, &names),
        json!([[-1, 0, 1], [-0.5, 1, 0], [-1, 1, 0], [-0.5, 1, 0]]),
    );
    let second = &frame.all_at("list")[1];
    expect_like(&state(frame, second)["graphics"]["more"]["GL_MODELVIEW_MATRIX"][3], json!([0.5, 0, 0, 1]));
    expect_like(&mesh(frame, second, 0, &names), json!([[-0.5, 0, 1], [0, 1, 0], [-0.5, 1, 0], [0, 1, 0]]));

    let client = frame.at("client");
    expect_like(&mesh(frame, &client, 0, &["index", "gl_Vertex.y"]), json!([[5, -1], [4, -1], [3, -0.5], [2, -0.5]]));
    let more = json!({
        "lighting": {"GL_LIGHT1": {"GL_DIFFUSE": [0.5, 0.25, 0, 1]}}, "fog": {"GL_FOG_MODE": "GL_LINEAR", "GL_FOG_END": 6},
        "GL_TEXTURE0": {"texture": "checker", "GL_TEXTURE_ENV_MODE": "GL_REPLACE"},
    });
    let graphics = json!({"fixed_stages": ["vertex", "fragment"], "topology": "triangle_strip", "more": more});
    expect_like(
        &state(frame, &client),
        json!({"shaders": [], "graphics": graphics, "inputs": [{"resource": {"name": "checker"}}]}),
    );
}

fn storage(frame: &Inspection) {
    let at = frame.at("compute");
    let items = frame.ask(json!({"view": "buffer", "at": at, "resource": frame.id("items")}));
    expect_like(&items["header"], json!([{"name": "step", "value": 10}]));
    expect_like(&items["rows"], json!([[10 * FRAME, 0, -1], [20 * FRAME, 1, -1]]));
    assert_eq!(colour(&texel(frame, &at, json!({}), 1, 0)), 0xffff00);
    expect_like(&state(frame, &at), json!({"graphics": null, "targets": [{"resource": {"name": "stored"}}]}));
}

fn uses(frame: &Inspection) {
    let uses = |name| frame.ask(json!({"view": "resource", "frame": FRAME, "id": frame.id(name)}))["uses"].take();
    let one = |label, role: &str, writes: bool| json!({"event": frame.at(label), "role": role, "writes": writes});
    assert_eq!(
        uses("colour"),
        json!([one("clear", "clear", true), one("corner", "colour_target", true), one("resolve", "resolve", true)])
    );
    assert_eq!(uses("checker"), json!([one("typed", "sampled", false), one("client", "sampled", false)]));
    assert_eq!(uses("indices"), json!([one("typed", "indices", false)]));
    let items = uses("items");
    expect_like(&items, json!([{"role": "copy", "writes": true}, one("compute", "storage", true)]));
    assert_eq!(frame.event(&items[0]["event"])["name"], "glUnmapNamedBuffer");
    expect_like(
        frame.resource("samples"),
        json!({"kind": "image", "bytes": 8 * 8 * 4 * 4, "image": {"format": "GL_RGBA8", "samples": 4}}),
    );
    expect_like(frame.resource("commands"), json!({"kind": "buffer", "bytes": 48, "reads": 2, "writes": 0}));
}

fn messages(frame: &Inspection) {
    let messages = frame.ask(json!({"view": "messages", "frame": FRAME}));
    let errors: Value = list(&messages["messages"]).iter().filter(|one| one["severity"] == "error").cloned().collect();
    let all = json!(frame.events());
    expect_like(&errors, json!([{"event": find(&all, "name", "glLineWidth")["id"], "rule": "GL_INVALID_VALUE"}]));
}

fn formats(frame: &Inspection) {
    let last = &frame.events().last().unwrap()["id"];
    let uploaded = |range: std::ops::Range<usize>| range.map(|place| (32 + 7 * place % 29) as u8).collect::<Vec<_>>();
    let raw = |name: &str, mut part: Value| {
        part["resource"] = frame.id(name);
        frame.fetch(json!({"view": "save", "at": last, "part": part, "format": "raw"})).1
    };
    #[rustfmt::skip]
    let sizes = [
        ("luminance", 1), ("luminance alpha", 2), ("rg8", 2), ("rgb8", 3), ("srgb8", 3), ("rgb565", 2), ("rgba8 snorm", 4),
        ("rgb10 a2", 4), ("r11f", 4), ("rgb16f", 6), ("rg16i", 4), ("rgb32ui", 12), ("depth16", 2), ("depth32f", 4), ("etc2", 1),
    ];
    for (name, bytes) in sizes {
        assert_eq!(raw(name, json!({})), uploaded(0..16 * bytes), "{name}");
        frame.fetch(json!({"view": "save", "at": last, "part": {"resource": frame.id(name)}, "format": "ktx2"}));
    }
    assert_eq!(raw("mips", json!({"mip": 1})), uploaded(0..192));
    for (name, layer) in ["array", "volume", "cube"].into_iter().flat_map(|name| (0..6).map(move |layer| (name, layer)))
    {
        assert_eq!(raw(name, json!({"layer": layer})), uploaded(192 * layer..192 * (layer + 1)), "{name} {layer}");
    }
    let both = uploaded(0..64);
    assert_eq!(raw("depth stencil", json!({"aspect": "stencil"})), Vec::from_iter(both.iter().copied().step_by(4)));
    assert_eq!(raw("depth stencil", json!({})), Vec::from_iter(both.chunks(4).flat_map(|it| [it[1], it[2], it[3], 0])));
    expect_like(
        &texel(frame, last, json!({"resource": frame.id("luminance alpha")}), 0, 0),
        json!([32, 32, 32, 39].map(|it| f64::from(it) / 255.0)),
    );
    let window = |aspect| {
        texel(frame, last, json!({"resource": frame.id("depth of window 1"), "aspect": aspect}), 9, 9)[0].take()
    };
    expect_like(&json!([window("depth"), window("stencil")]), json!([0.25, FRAME]));
}
