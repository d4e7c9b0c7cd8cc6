//! What the commands say of a GL capture, and of a machine's GL.

use crate::harness::Shell;
use serde_json::Value;

#[test]
fn what_cannot_be_recorded_is_named() {
    const CALL: &str = "glEGLImageTargetTexture2DOES";
    let shell = Shell::new();
    for options in ["", "--frames 3-4"] {
        let capture = shell.succeed(&format!("framelens capture -o run.flens {options} -- gl_unrecordable"));
        assert_eq!(capture.expect_message("not recorded: ").stderr.matches(CALL).count(), 1);
        assert!(shell.succeed("framelens info run.flens").stdout.contains(CALL));
        shell.run("framelens replay run.flens --verify").expect_status(1).expect_message(CALL);
    }
}

#[test]
fn groups_and_labels_are_shown() {
    let shell = Shell::new();
    for options in ["", "--frames 3"] {
        shell.succeed(&format!("framelens capture -o run.flens {options} -- gl_labels"));
        let report = shell.succeed("framelens events run.flens --frame 3 --json").json();
        let events = report["events"].as_array().unwrap();
        let group_of = |event: &Value| events.iter().find(|group| group["id"] == event["parent"]);
        let path = |draw| {
            let groups = std::iter::successors(group_of(draw), |event| group_of(event));
            groups
                .filter(|event| event["kind"] == "begin_group")
                .map(|group| group["label"].as_str().unwrap())
                .collect()
        };
        let paths: Vec<Vec<&str>> = events.iter().filter(|event| event["kind"] == "draw").map(path).collect();
        let walls = vec!["Walls", "Scene", "Whole run"];
        assert_eq!(paths, [vec!["Scene", "Whole run"], walls.clone(), walls]);
        assert!(events.iter().any(|event| event["label"] == "Halfway"), "{report}");
        let resources = shell.succeed("framelens resources run.flens --frame 3").stdout;
        assert!(resources.contains("Brick") && !resources.contains("An earlier name"), "{resources}");
    }
}

#[test]
fn calls_are_the_programs_own() {
    let shell = Shell::new();
    shell.capture("gl_dies");
    let report = shell.without_drivers().succeed("framelens calls run.flens --frame 2 --json").json();
    let own = report["calls"].as_array().unwrap().iter().filter(|call| call["added"] != true);
    let names: Vec<_> = own.map(|call| call["name"].as_str().unwrap()).collect();
    let drawing = "glClearColor glClear glBufferSubData glUseProgram glGetUniformLocation glUniform1i glDrawArrays";
    assert_eq!(names.join(" "), format!("{drawing} glReadPixels glGetError eglSwapBuffers"));
}

#[test]
fn a_program_that_never_swaps() {
    let shell = Shell::new();
    shell.capture("gl_asks --swap 0");
    assert_eq!((shell.frames("run.flens"), shell.verify("run.flens --screenshots whole")), ((1, 1), 1));
    shell.screenshot("whole", 1).expect_same(&shell.own_picture("gl_asks"));
    shell.succeed("framelens capture -o run.flens --frame-end submit --frames 3-4 -- gl_asks --swap 0");
    assert_eq!(shell.expect_part_of("gl_asks", "run.flens"), (3, 4));
}

#[test]
fn doctor_is_content_with_either_api() {
    let shell = Shell::new();
    let passed = |shell: &Shell| {
        let report = shell.succeed("framelens doctor --json").json();
        let is_ok =
            |name| report["checks"].as_array().unwrap().iter().any(|one| one["name"] == name && one["ok"] == true);
        ["vulkan", "gl", "recording"].map(is_ok)
    };
    assert_eq!(passed(&shell), [true, true, true]);
    assert_eq!(passed(&shell.with("VK_ICD_FILENAMES", "none.json")), [false, true, true]);
    assert_eq!(passed(&shell.with("__EGL_VENDOR_LIBRARY_FILENAMES", "none.json")), [true, false, true]);
}
