//! Programs that ask for their own captures, as they would ask RenderDoc.

use crate::harness::{Display, Shell};

const ON_REQUEST: &str = "framelens capture -o run.flens --on-request --";

#[test]
fn renderdocs_api() {
    let shell = Shell::new();
    let (display, program) = (Display::x11(&shell), "drawstorm --window 1 --draws 200 --mapped-mib 1");
    display.shell.succeed(&format!("{ON_REQUEST} {program} --frames 6 --capture-frame 4"));
    assert_eq!(display.shell.expect_part_of(program, "run.flens"), (4, 4));
    assert_eq!(shell.events(4, "draw").len(), 200);
}

#[test]
fn renderdocs_api_with_no_frame_ends() {
    let (shell, program) = (Shell::new(), "drawstorm --draws 200 --mapped-mib 1");
    shell.succeed(&format!("{ON_REQUEST} {program} --frames 6 --capture-frame 4"));
    let (first, last) = shell.frames("run.flens");
    assert_eq!((last, shell.events(first, "draw").len()), (first, 200));
    assert_eq!(shell.verify("run.flens --screenshots shots"), 1);
    shell.screenshot("shots", first).expect_same(&shell.own_picture(&format!("{program} --frames 4")));
}

#[test]
fn capture_labels() {
    let shell = Shell::new();
    shell.succeed(&format!("{ON_REQUEST} capture_labels --begin 3 --end 4"));
    shell.expect_only_captures(&["run.flens"]);
    assert_eq!(shell.expect_part_of("capture_labels", "run.flens"), (3, 4));
}

#[test]
fn an_end_with_no_begin_is_explained() {
    let shell = Shell::new();
    let capture = shell.succeed(&format!("{ON_REQUEST} capture_labels --stray-end 2 --begin 4 --end 4"));
    capture.expect_message("ended a capture that it had not begun");
    shell.expect_only_captures(&["run.flens"]);
    assert_eq!(shell.expect_part_of("capture_labels", "run.flens"), (4, 4));
}
