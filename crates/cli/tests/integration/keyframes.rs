//! What a keyframe holds, and where long runs have them. programs.rs starts each program from one.

use crate::harness::{Shell, on_both_apis};

#[test]
fn what_no_frame_reaches_is_left_out() {
    // Random words, which no compression shrinks.
    const NOISE_BYTES: usize = 4 << 20;
    let shell = Shell::new();
    shell.capture("lasting_contents");
    assert!(shell.read("run.flens").len() > NOISE_BYTES);
    shell.succeed("framelens capture -o late.flens --frames 3-5 -- lasting_contents");
    shell.succeed("framelens trim run.flens --frames 3-5 -o cut.flens");
    for file in ["late.flens", "cut.flens"] {
        let bytes = shell.read(file).len();
        assert!(bytes < NOISE_BYTES / 4, "{file} takes {bytes} bytes");
    }
}

fn a_long_run_has_keyframes_that_verify(dies: &str) {
    // Keyframes are spaced by their own cost too, so the run is far longer than the interval.
    const FRAMES: u64 = 2000;
    let shell = Shell::new();
    shell.succeed(&format!("framelens capture -o run.flens --keyframe-interval 50 -- {dies} --frames {FRAMES}"));
    let keyframes: Vec<u64> = serde_json::from_value(shell.info("run.flens")["keyframes"].clone()).unwrap();
    assert!(keyframes.windows(2).all(|pair| pair[1] >= pair[0] + 50), "{keyframes:?}");
    assert!(keyframes.first().is_some_and(|&frame| frame < FRAMES - 2), "{keyframes:?}");
    assert_eq!(shell.verify(&format!("run.flens --frames {}-{FRAMES} --screenshots shots", FRAMES - 2)), 3);
    shell.screenshot("shots", FRAMES).expect_same(&shell.own_picture(&format!("{dies} --frames {FRAMES}")));

    let first = keyframes[0];
    let trim = format!("framelens trim run.flens --frames {first}-{} -o cut.flens", first + 2);
    shell.without_drivers().succeed(&trim);
    assert_eq!(shell.expect_part_of(dies, "cut.flens"), (first, first + 2));
}

#[test]
fn an_interval_of_zero_gives_none() {
    let shell = Shell::new();
    shell.succeed("framelens capture -o run.flens --keyframe-interval 0 -- dies --frames 300");
    assert_eq!(shell.info("run.flens")["keyframes"], serde_json::json!([]));
}

#[test]
fn a_late_capture_can_be_trimmed_again() {
    let shell = Shell::new();
    shell.succeed("framelens capture -o late.flens --frames 2-6 -- lasting_contents");
    shell.succeed("framelens trim late.flens --frames 4-5 -o cut.flens");
    assert_eq!(shell.expect_part_of("lasting_contents", "cut.flens"), (4, 5));
    shell.run("framelens trim cut.flens --frames 3-4 -o no.flens").expect_status(2).expect_message("holds frames 4-5");
    shell.expect_only_captures(&["cut.flens", "late.flens"]);
}

on_both_apis!(a_long_run_has_keyframes_that_verify);
