//! A GL program that asks for its own captures.

use crate::harness::Shell;

/// Expects one file, and that the program counts it if it ended the capture itself.
#[track_caller]
fn ask(options: &str) -> Shell {
    let shell = Shell::new();
    let capture = shell.succeed(&format!("framelens capture -o run.flens --on-request -- gl_asks {options}"));
    assert!(!options.contains("--end") || capture.stdout == "1\n", "{capture}");
    shell.expect_only_captures(&["run.flens"]);
    assert_eq!(shell.info("run.flens")["api"], "gl");
    shell
}

#[track_caller]
fn expect_frames(options: &str, frames: (u64, u64)) {
    assert_eq!(ask(options).expect_part_of("gl_asks", "run.flens"), frames);
}

#[test]
fn begin_and_end() {
    expect_frames("--discard 1 --begin 3 --end 4", (3, 4));
}

/// A frame of OpenGL has begun as soon as the swap before it returns.
#[test]
fn a_trigger() {
    expect_frames("--trigger 4", (5, 5));
}

#[test]
fn a_begin_before_any_api() {
    expect_frames("--begin 0 --end 2", (1, 2));
}

#[test]
fn a_trigger_before_any_api() {
    expect_frames("--trigger 0 --vulkan probe", (1, 1));
}

#[test]
fn an_api_that_did_nothing_gives_no_file() {
    expect_frames("--vulkan probe --begin 0 --end 1", (1, 1));
    expect_frames("--vulkan probe --begin 3 --end 3", (3, 3));
}

#[test]
fn with_no_swaps() {
    let shell = ask("--swap 0 --begin 4 --end 4");
    let (first, last) = shell.frames("run.flens");
    assert_eq!((last, shell.verify("run.flens --screenshots shots")), (first, 1));
    shell.screenshot("shots", first).expect_same(&shell.own_picture("gl_asks --frames 4"));
}
