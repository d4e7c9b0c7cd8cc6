//! Captures in each released format, which every later version must open whole. They are never recorded again.

use crate::harness::{Shell, repository};

/// Both hold frames 3 to 6 of a test program, from a keyframe, with one note.
fn opens_whole(file: &str, api: &str, program: &str) {
    let shell = Shell::new();
    shell.write("run.flens", std::fs::read(repository().join("tests/captures").join(file)).unwrap());
    let info = shell.info("run.flens");
    assert_eq!(
        [&info["api"], &info["format_version"], &info["complete"]],
        [&api.into(), &1.into(), &serde_json::json!(true)]
    );
    assert_eq!(shell.frames("run.flens"), (3, 6));
    assert!(shell.succeed("framelens notes run.flens").stdout.contains("saved in format 1"));
    assert!(!shell.events(4, "draw").is_empty());
    shell.succeed("framelens calls run.flens --json");
    // The driver may no longer be the one that recorded it.
    let replay = shell.succeed("framelens replay run.flens --verify --json --screenshots shots").json();
    assert_eq!(replay["verification"]["pictures"]["compared"], 4);
    shell.screenshot("shots", 6).expect_same(&shell.own_picture(&format!("{program} --frames 6")));
}

#[test]
fn vulkan_in_format_1() {
    opens_whole("format-1-vulkan.flens", "vulkan", "dies");
}

#[test]
fn opengl_in_format_1() {
    opens_whole("format-1-gl.flens", "gl", "gl_client_arrays");
}
