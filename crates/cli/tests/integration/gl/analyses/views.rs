//! What making draws again finds out.

use super::*;
use crate::views::{list, number, numbers};

const RED: u32 = 0xff0000;
const GREEN: u32 = 0x00ff00;

pub fn check(scene: &Scene) {
    let picture = || scene.frame.fetch(json!({"view": "save", "at": scene.last(), "format": "raw"})).1;
    let before = picture();
    overlays(scene);
    history(scene);
    meshes(scene);
    counts(scene);
    // The question differs, so that the frame is read again.
    let again = scene.frame.fetch(json!({"view": "save", "at": scene.last(), "format": "raw", "part": {"mip": 0}})).1;
    assert!(again == before && picture() == before);
}

/// The pixels of each entry that has some, and the picture.
fn overlay(scene: &Scene, label: &str, kind: &str) -> (Vec<u64>, Picture) {
    let (answer, file) =
        scene.frame.fetch(json!({"view": "save", "at": scene.frame.at(label), "format": "png", "overlay": kind}));
    let counts = list(&answer["legend"]).iter().filter_map(|entry| entry["pixels"].as_u64()).filter(|&count| count > 0);
    (counts.collect(), Picture::decode("overlay.png", &file))
}

fn overlays(scene: &Scene) {
    for (label, kind, failed, passed) in
        [("hidden", "depth", 0, 1), ("culled", "backface", 2, 3), ("stencilled", "stencil", 7, 6)]
    {
        let (counts, picture) = overlay(scene, label, kind);
        assert_eq!((counts, cells(&picture)[failed], cells(&picture)[passed]), (vec![CELL; 2], RED, GREEN), "{kind}");
    }
    assert_eq!(cells(&overlay(scene, "scissored", "viewport").1)[4..6], [GREEN, RED]);
    for label in ["cutout", "culled", "scissored"] {
        assert_eq!(overlay(scene, label, "highlight").0, [2 * CELL], "{label}");
    }
    assert_eq!(overlay(scene, "culled", "triangle_size").0, [CELL]);
    // Cells 1, 3, 4, 7, 8 and 9 have one fragment, 6 and 10 have two, and 0 has four.
    assert_eq!(overlay(scene, "blended", "overdraw").0, [6 * CELL, 2 * CELL, CELL]);
    let shaders = if scene.is_fixed() { vec![8 * CELL, CELL] } else { vec![7 * CELL, CELL, CELL] };
    assert_eq!(overlay(scene, "tinted", "shaders").0, shaders);
    let (counts, picture) = overlay(scene, "blended", "wireframe");
    assert!((60..=110).contains(&counts[0]), "four sides and a diagonal of 16 have {counts:?} pixels");
    assert_eq!([picture.pixels[40 * 64 + 39], picture.pixels[36 * 64 + 36]], [[200, 255, 0], [0x66, 0x66, 0]]);
    match scene.dialect {
        "core" => assert_eq!(overlay(scene, "pipeline", "highlight").0, [2 * CELL]),
        "fixed" => assert_eq!(overlay(scene, "list", "depth").0, [CELL]),
        _ => {}
    }
}

fn touches(scene: &Scene, cell: usize) -> Vec<Value> {
    let (label, [x, y]) = (
        [("core", "pipeline"), ("fixed", "list")].iter().find(|it| it.0 == scene.dialect).map_or("tinted", |it| it.1),
        inside(cell),
    );
    list(&scene.frame.ask(json!({"view": "pixel", "at": scene.frame.at(label), "x": x, "y": y}))["history"]).to_vec()
}

fn bytes(colour: &Value) -> u32 {
    numbers(colour)[..3].iter().fold(0, |colour, channel| colour << 8 | (channel * 255.0).round() as u32)
}

fn history(scene: &Scene) {
    let cutout = if scene.is_fixed() { "alpha_test" } else { "discard" };
    for (cell, expected) in [
        (0, "stack passed, hidden depth".into()),
        (2, "culled culling".into()),
        (5, "scissored scissor".into()),
        (6, "marked passed, stencilled passed".into()),
        (7, "stencilled stencil".into()),
        (8, format!("cutout {cutout}")),
        (9, "cutout passed".into()),
    ] {
        let all = touches(scene, cell);
        let told = |one: &Value| {
            format!("{} {}", scene.frame.label_of(&one["event"]), one["rejected_by"].as_str().unwrap_or("passed"))
        };
        assert_eq!(all.iter().map(told).collect::<Vec<_>>().join(", "), format!("clear passed, {expected}"));
        assert!(all.iter().all(|one| one["note"].is_null()), "{all:?}");
    }
    let stack = touches(scene, 0).remove(1);
    let told = |one: &Value| {
        (bytes(&one["output"]), (number(&one["z"]) * 100.0).round(), one["passed"] == true, one["primitive"].as_u64())
    };
    let primitive = |number| Some(number).filter(|_| scene.dialect != "es2");
    let expected =
        [(RED, 50.0, true, primitive(0)), (GREEN, 75.0, false, primitive(2)), (0xff, 25.0, true, primitive(4))];
    assert_eq!(list(&stack["fragments"]).iter().map(told).collect::<Vec<_>>(), expected);
    assert_eq!((number(&stack["depth"][0]), (number(&stack["depth"][1]) * 100.0).round()), (1.0, 25.0));
    assert_eq!(touches(scene, 6)[2]["stencil"], json!([5, 6]));
    let blended = touches(scene, 10).remove(1);
    assert_eq!(
        list(&blended["fragments"]).iter().map(|one| bytes(&one["after"])).collect::<Vec<_>>(),
        [0x330000, 0x666600]
    );
    let extra = [("core", (14, 0x00ffff)), ("fixed", (15, 0x00ffff))]
        .into_iter()
        .filter(|it| it.0 == scene.dialect)
        .map(|it| it.1);
    for (cell, colour) in [(11, 0xffff00), (12, 0x6666ff)].into_iter().chain(extra) {
        assert_eq!(bytes(&touches(scene, cell)[1]["fragments"][0]["output"]), colour, "cell {cell}");
    }
}

fn meshes(scene: &Scene) {
    let mesh = |label, stage, instance| {
        scene.frame.ask(json!({"view": "mesh", "at": scene.frame.at(label), "stage": stage, "instance": instance}))
    };
    let stack = mesh("stack", "vertex", 0);
    assert_eq!((list(&stack["rows"]).len(), &numbers(&stack["rows"][7])[..5]), (18, &[7.0, -1.0, 0.5, 0.5, 1.0][..]));
    match scene.dialect {
        "fixed" => assert_eq!(numbers(&mesh("list", "output", 0)["rows"][2])[1..5], [1.0, -0.5, 0.0, 1.0]),
        _ => assert_eq!(numbers(&stack["rows"][7])[5..], [0.0, 1.0, 0.0, 1.0]),
    }
    if scene.dialect == "core" {
        assert_eq!(mesh("pipeline", "vertex", 1)["rows"], json!([[0, 14]]));
        let cell = mesh("pipeline", "output", 1);
        assert_eq!((&cell["primitives"], numbers(&cell["rows"][0])), (&json!(2), vec![0.0, 0.0, -0.5, 0.0, 1.0]));
    }
}

fn counts(scene: &Scene) {
    let profile = scene.frame.ask(json!({"view": "profile", "frame": FRAME, "repeats": 1}));
    let of = |label| list(&profile["events"]).iter().find(|event| event["id"] == scene.frame.at(label)).unwrap();
    let is_counted = scene.samples == 1 || !scene.dialect.starts_with("es");
    for (label, cells) in
        [("stack", 2), ("hidden", 1), ("culled", 1), ("scissored", 1), ("stencilled", 1), ("cutout", 1), ("blended", 2)]
    {
        assert_eq!(of(label)["samples_passed"].as_u64(), is_counted.then_some(cells * CELL * scene.samples), "{label}");
    }
    assert_eq!([&of("stack")["vertices"], &of("stack")["primitives"]], [18, 6]);
    assert!(number(&of("stack")["gpu_ns"]["median"]) > 0.0);
    let tinted =
        list(&profile["shaders"]).iter().find(|shader| shader["id"] == scene.fragment_shader("tinted")).unwrap();
    // One instruction on four components, or else a sum, a fraction and a product.
    assert_eq!(number(&tinted["cost"]["value"]), if scene.is_fixed() { 4.0 } else { 3.0 });
}
