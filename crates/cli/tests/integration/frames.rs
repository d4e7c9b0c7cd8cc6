//! Where frames end in a program that neither presents nor marks them.

use crate::harness::Shell;
use serde_json::json;

const DRAWSTORM: &str = "drawstorm --draws 50 --mapped-mib 1";
/// drawstorm's submits before its first frame.
const UPLOADS: u64 = 64;

#[test]
fn a_run_with_no_frame_ends_is_one_frame() {
    let shell = Shell::new();
    shell.capture(&format!("{DRAWSTORM} --frames 5"));
    assert_eq!(shell.info("run.flens")["frames"], json!({"first": 1, "last": 1}));
    assert_eq!(shell.events(1, "draw").len(), 5 * 50);
    assert_eq!(shell.verify("run.flens --screenshots shots"), 1);
    shell.screenshot("shots", 1).expect_same(&shell.own_picture(&format!("{DRAWSTORM} --frames 5")));
}

#[test]
fn each_submit_can_end_a_frame() {
    let shell = Shell::new();
    shell.succeed(&format!("framelens capture -o run.flens --frame-end submit -- {DRAWSTORM} --frames 5"));
    assert_eq!(shell.info("run.flens")["frames"], json!({"first": 1, "last": UPLOADS + 5}));
    assert_eq!(shell.verify(&format!("run.flens --frames {}-{} --screenshots shots", UPLOADS + 1, UPLOADS + 5)), 5);
    for frame in [1, 5] {
        assert_eq!(shell.events(UPLOADS + frame, "draw").len(), 50);
        let reference = shell.own_picture(&format!("{DRAWSTORM} --frames {frame}"));
        shell.screenshot("shots", UPLOADS + frame).expect_same(&reference);
    }
}

#[test]
fn frames_that_do_not_exist_are_refused() {
    let shell = Shell::new();
    shell.capture("stops");
    for command in ["events --frame 7", "calls --frame 7", "replay --frames 5-7"] {
        shell.run(&format!("framelens {command} run.flens")).expect_status(2).expect_message("holds frames 1-6");
    }
}
