//! The demo's planted faults and its glitch, on both APIs.

use crate::harness::{Display, Shell};
use crate::subjects::with_demo;
use serde_json::Value;

/// The fault, its pass and its innermost group, and the kind and part of the name of its first cause.
const FAULTS: [(&str, [&str; 2], &str, &str); 14] = [
    ("uniform", ["lighting", "jade moon"], "uniform", "gloss"),
    ("blend", ["lighting", "amber pane"], "state", "blends[0]"),
    ("texture", ["lighting", "upper step"], "texture", ""),
    ("texels", ["lighting", "pillar 1"], "texture", ""),
    ("shader", ["post-processing", "tone mapping"], "shader", ""),
    ("missing-draw", ["lighting", "pillar 3"], "missing", ""),
    ("extra-draw", ["lighting", "blue pane"], "missing", ""),
    ("order", ["lighting", "blue pane"], "order", ""),
    ("depth", ["lighting", "embers"], "state", "depth"),
    ("culling", ["shadows", "pillar 1"], "state", "cull"),
    ("sampler", ["lighting", "floor"], "sampler", ""),
    ("vertices", ["shadows", "golden ring"], "vertices", ""),
    ("dispatch", ["ember simulation", "ember simulation"], "argument", "groups"),
    ("nan", ["lighting", "coral moon"], "uniform", "emission"),
];

fn record(shell: &Shell, name: &str, frames: &str, options: &str) {
    shell.succeed(&format!("framelens capture --frames {frames} -o {name}.flens -- \"$DEMO\" --size 160x90 {options}"));
}

fn ends(list: &Value) -> [&str; 2] {
    let list = list.as_array().unwrap();
    [&list[0], &list[list.len() - 1]].map(|label| label.as_str().unwrap())
}

fn each_fault_is_named(backend: &str) {
    let display = Display::x11(&with_demo(&Shell::new()));
    let (shell, options) = (&display.shell, format!("--backend {backend} --frames 4"));
    record(shell, "good", "2-3", &options);
    record(shell, "again", "1-4", &options);
    shell.succeed("framelens diff good.flens again.flens && framelens diff good.flens again.flens --frame 3");
    for (fault, groups, kind, name) in FAULTS {
        record(shell, "bad", "3", &format!("{options} --fault {fault}"));
        let first =
            &shell.run("framelens diff good.flens bad.flens --json").expect_status(1).json()["first_difference"];
        let causes = first["causes"].as_array().unwrap();
        // On GL, wgpu closes a group around passes where it means to close its command buffer's.
        let outer = if backend == "gl" && groups[0] == "post-processing" { "frame commands" } else { groups[0] };
        assert_eq!(ends(&first["groups"]), [outer, groups[1]], "{fault}");
        assert!(causes.iter().all(|cause| cause["kind"] == kind), "{fault}: {first}");
        assert!(causes[0]["name"].as_str().unwrap().contains(name), "{fault}: {first}");
    }
    let advice = shell.succeed("framelens advise bad.flens --rounds 0 --json").json();
    let first = shell.run("framelens diff good.flens bad.flens --json").json()["first_difference"]["b"].take();
    assert_eq!((advice["findings"][0]["kind"].as_str(), &advice["findings"][0]["events"][0]), (Some("nan"), &first));
}

fn the_glitch_stands_out(backend: &str) {
    let display = Display::x11(&with_demo(&Shell::new()));
    record(&display.shell, "run", "36-44", &format!("--backend {backend} --frames 45"));
    for frame in 36..44 {
        let line = format!("framelens diff run.flens --frame {frame} --against {} --json", frame + 1);
        let first = &display.shell.run(&line).expect_status(1).json()["first_difference"];
        assert_eq!(first["routine"], ![39, 41].contains(&frame), "{first}");
        if first["routine"] == false {
            let unusual: Vec<_> =
                first["causes"].as_array().unwrap().iter().filter(|cause| cause["routine"] == false).collect();
            assert_eq!(ends(&first["groups"]), ["lighting", "golden ring"]);
            assert!(matches!(unusual[..], [only] if only["name"].as_str().unwrap().ends_with("tint")), "{first}");
        }
    }
}

#[test]
#[ignore = "long, and needs the demo"]
fn on_vulkan() {
    each_fault_is_named("vulkan");
    the_glitch_stands_out("vulkan");
}

#[test]
#[ignore = "long, and needs the demo"]
fn on_gl() {
    each_fault_is_named("gl");
    the_glitch_stands_out("gl");
}
