//! What `diff` finds and passes over in `findings`.

use super::{draw_numbered, record};
use crate::harness::Shell;
use serde_json::{Value, json};

fn diff(shell: &Shell, arguments: &str, status: i32) -> Value {
    let report = shell.run(&format!("framelens diff {arguments} --json")).expect_status(status).json();
    assert_eq!(report["first_difference"].is_null(), status == 0);
    report
}

#[test]
fn only_what_changes_an_output_counts() {
    let shell = Shell::new();
    for plant in ["nothing", "swapped", "spare", "covered"] {
        record(&shell, plant, &format!("findings --plant {plant}"));
    }
    let moved = diff(&shell, "nothing.flens swapped.flens --frame 3", 0);
    assert_eq!((&moved["unlike"], &moved["alignment"][0]["relation"]), (&json!(2), &json!("moved")));
    assert_eq!(diff(&shell, "nothing.flens spare.flens --frame 3", 0)["unlike"], 48);

    let covered = diff(&shell, "nothing.flens covered.flens --frame 3", 1);
    let first = &covered["first_difference"];
    assert_eq!((&first["b"], &covered["picture"]), (&draw_numbered(&shell, "covered", 5), &Value::Null));
    let cause = json!({"kind": "uniform", "name": "colour", "a": [0.125, 0.0, 0.5, 1.0], "b": [0.125, 1.0, 0.5, 1.0]});
    assert!(cause.as_object().unwrap().iter().all(|(name, value)| first["causes"][0][name] == *value), "{first}");
    diff(&shell, "nothing.flens covered.flens --frame 3 --tolerance 1", 0);
    // Among more changes of one kind than are looked at one by one.
    assert_eq!(diff(&shell, "spare.flens nothing.flens", 0)["frames"]["a"], json!({"first": 1, "last": 4}));
}

#[test]
fn opengl_is_compared_too() {
    let shell = Shell::new();
    for (name, plant) in [("good", "nothing"), ("again", "nothing"), ("minified", "minified")] {
        record(&shell, name, &format!("gl_findings --plant {plant}"));
    }
    diff(&shell, "good.flens again.flens", 0);
    record(&shell, "idle", "gl_findings --plant idle");
    let first = &diff(&shell, "good.flens idle.flens --frame 3", 1)["first_difference"];
    assert_eq!((&first["b"], &first["causes"][0]["name"]), (&draw_numbered(&shell, "idle", 102), &json!("place")));
    // The atlas has one colour, so reading more of it changes no output.
    assert_eq!(diff(&shell, "good.flens minified.flens --frame 3", 0)["unlike"], 1);
}

#[test]
fn events_are_paired_although_a_pass_is_added() {
    let shell = Shell::new();
    record(&shell, "unread", "findings --plant unread");
    record(&shell, "tint", "findings --plant tint");
    let first = &diff(&shell, "unread.flens tint.flens --frame 3 -o sides.png", 1)["first_difference"];
    assert_eq!(
        [&first["a"], &first["b"]],
        [&draw_numbered(&shell, "unread", 101), &draw_numbered(&shell, "tint", 101)]
    );
    assert_ne!(first["a"], first["b"]);
    // The atlas is 0x40c080, and the plant takes its red away in the first cell.
    let pixels = shell.picture("sides.png").pixels;
    assert_eq!(
        [pixels[0], pixels[64], pixels[128], pixels[128 + 16]],
        [[0x40, 0xc0, 0x80], [0, 0xc0, 0x80], [255; 3], [0; 3]]
    );
    assert_eq!(diff(&shell, "unread.flens tint.flens", 1)["frames"]["b"], json!({"first": 1, "last": 1}));
}

#[test]
fn leftovers_in_a_target_neither_hide_a_draw_nor_blame_one() {
    let shell = Shell::new();
    record(&shell, "one", "findings --leftover 1");
    record(&shell, "other", "findings --leftover 200");
    record(&shell, "tint", "findings --leftover 200 --plant tint");
    let first = &diff(&shell, "one.flens other.flens --frame 3", 1)["first_difference"];
    assert_eq!(
        (&first["causes"][0]["name"], &first["output"]["different"]),
        (&json!("picture before the frame"), &json!(64 * 16))
    );
    // The scene is still, so the draw leaves each pixel as the frame before did.
    let first = &diff(&shell, "other.flens tint.flens --frame 3", 1)["first_difference"];
    assert_eq!(first["b"], draw_numbered(&shell, "tint", 101));
}

/// The second driver leaves a draw out, though it is given the same calls.
#[test]
fn a_fault_of_a_driver_is_narrowed_down_to_its_draw() {
    let shell = Shell::new().with_fake_hardware();
    record(&shell, "run", "findings");
    let binary = shell.succeed("command -v framelens").stdout;
    let side = |environment: &str| {
        let (name, script) =
            (format!("side{}", environment.len()), format!("#!/bin/sh\n{environment} exec {} \"$@\"\n", binary.trim()));
        shell.write(&name, script);
        shell.succeed(&format!("chmod +x {name}"));
        let replayer = framelens_client::Replayer::default().run_by(shell.path(&name));
        framelens_client::Capture::open_with(shell.path("run.flens"), replayer).unwrap()
    };
    let exported = |shell: &Shell| shell.succeed("env | grep '^VK_\\|^FAKE_\\|^LD_' | tr '\\n' ' '").stdout;
    let (mut sound, mut faulty) = (side(&exported(&shell)), side(&exported(&shell.with_fault("drop-draw:27"))));
    let options = framelens_client::diff::Options { frame: Some(3), ..Default::default() };
    let first =
        framelens_client::diff::compare(&mut sound, &mut faulty, options).unwrap().diff.first_difference.unwrap();
    assert_eq!((json!(first.b), first.causes), (draw_numbered(&shell, "run", 27), Vec::new()));
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let shell = Shell::new();
    record(&shell, "run", "findings");
    shell.run("framelens diff run.flens").expect_status(2).expect_message("nothing to compare it with");
    shell.run("framelens diff run.flens --against 9").expect_status(2).expect_message("no frame 9 in run.flens");
    shell.run("framelens diff run.flens run.flens --tolerance nan").expect_status(2).expect_message("tolerance");
    shell.run("framelens diff run.flens --device-b none-such --frame 2").expect_message("none-such");
    shell.with("VK_ICD_FILENAMES", "/none").run("framelens diff run.flens run.flens --frame 2").expect_status(3);
}

#[test]
#[ignore = "needs SwiftShader beside lavapipe"]
fn two_drivers_agree_within_a_tolerance() {
    let shell = Shell::new();
    record(&shell, "run", "findings");
    let drivers = shell.succeed("echo -n $VK_ICD_FILENAMES:/usr/lib/chromium/vk_swiftshader_icd.json").stdout;
    let both = shell.with("VK_ICD_FILENAMES", drivers);
    diff(&both, "run.flens --frame 3 --device llvmpipe --device-b swiftshader --tolerance 0.02", 0);
}
