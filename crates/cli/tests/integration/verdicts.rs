//! `replay --verify`, on a driver that is made to go wrong.

use crate::harness::Shell;
use serde_json::Value;

fn failed_verification(shell: &Shell, options: &str) -> Value {
    let report = shell.run(&format!("framelens replay run.flens --verify --json {options}")).expect_status(1).json();
    assert_eq!(report["verified"], false);
    report["verification"].clone()
}

#[test]
fn a_lost_draw_is_a_wrong_replay() {
    let shell = Shell::new();
    shell.with_fake_hardware().capture("stops");
    let faulty = shell.with_fault("drop-draw:1");
    let first_spoilt_frame = faulty.run("stops").expect_status(1).stderr;
    for (options, frame) in [("", 1), ("--frames 4-6", 4)] {
        let verification = failed_verification(&faulty, options);
        assert_eq!(verification["verdict"], "replay_differs");
        assert_eq!(verification["first_difference"]["frame"], frame);
    }
    assert!(first_spoilt_frame.contains("frame 1"), "{first_spoilt_frame}");
    let replay = faulty.run("framelens replay run.flens --verify").expect_status(1);
    assert!(replay.stdout.contains("frame 1 is the first to differ"), "{replay}");
}

#[test]
fn random_results_are_not_deterministic() {
    // drawstorm does not check its own pictures, so it runs to its end.
    let shell = Shell::new().with_fault("random-clear");
    shell.succeed("framelens capture -o run.flens -- drawstorm --frames 2 --draws 10 --mapped-mib 1 --picture own.ppm");
    assert_eq!(failed_verification(&shell, "")["verdict"], "not_deterministic");
}

#[test]
fn without_checksums_nothing_passes() {
    let shell = Shell::new();
    shell.succeed("framelens capture -o run.flens --no-checksums -- stops");
    let verification = failed_verification(&shell, "");
    assert_eq!(verification["verdict"], "nothing_to_compare");
    assert_eq!(verification["pictures"]["compared"], 0);
    shell.succeed("framelens replay run.flens --screenshots shots");
    shell.screenshot("shots", 6).expect_same(&shell.own_picture("stops"));
}
