//! `import`, against the pictures that each tool's own replayer takes.

use crate::harness::{Display, Shell};

fn record_with_gfxreconstruct(shell: &Shell, variables: &str) {
    let layer = "VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct GFXRECON_CAPTURE_FILE_TIMESTAMP=false";
    shell.succeed(&format!("{layer} GFXRECON_CAPTURE_FILE=cube.gfxr {variables} vkcube --c 8"));
}

#[test]
fn a_gfxreconstruct_file_keeps_its_frames() {
    let shell = Shell::new();
    let display = Display::x11(&shell);
    record_with_gfxreconstruct(&display.shell, "");
    record_with_gfxreconstruct(&display.shell, "GFXRECON_CAPTURE_FRAMES=5-7");
    display.shell.succeed("gfxrecon-replay --sync --screenshot-all cube.gfxr");
    shell.succeed("mv cube_frames_5_through_7.gfxr './-a $part.gfxr'");
    for (arguments, file, before, frames) in
        [("cube.gfxr", "cube.flens", 0, 8), ("-o part.flens './-a $part.gfxr' -- -m rebind", "part.flens", 4, 3)]
    {
        let report = display.shell.succeed(&format!("framelens import --json {arguments}")).json();
        assert_eq!((report["path"].as_str(), shell.frames(file)), (Some(file), (1, frames)));
        assert_eq!(shell.verify(&format!("{file} --screenshots shots")), frames);
        for frame in 1..=frames {
            let own = shell.picture(&format!("screenshot_frame_{}.bmp", before + frame));
            shell.screenshot("shots", frame).expect_same(&own);
        }
    }
    let before = shell.read("cube.flens");
    shell.run("framelens import cube.gfxr").expect_status(3).expect_message("could not replay");
    assert!(shell.read("cube.flens") == before);
    shell.expect_only_captures(&["cube.flens", "part.flens"]);
}

#[test]
fn an_apitrace_file_keeps_its_frames() {
    let shell = Shell::new();
    let display = Display::x11(&shell);
    for (api, program) in [("gl", "glmark2"), ("egl", "glmark2-es2")] {
        let trace = format!("apitrace trace --api {api} -o {api}.trace {program} -s 64x64 -b build:nframes=4");
        display.shell.succeed(&format!("{trace} && apitrace replay --snapshot-prefix {api}- {api}.trace"));
        display.shell.succeed(&format!("framelens import {api}.trace"));
        assert_eq!(shell.info(&format!("{api}.flens"))["api"], "gl");
        assert_eq!(shell.verify(&format!("{api}.flens --screenshots shots")), 4);
        let mut own = shell.files_named(".png");
        own.retain(|name| name.starts_with(api));
        assert_eq!(own.len(), 4);
        (1..).zip(own).for_each(|(frame, own)| shell.screenshot("shots", frame).expect_same(&shell.picture(&own)));
    }
}

#[test]
fn other_files_are_refused() {
    let shell = Shell::new();
    shell.capture("stops");
    shell.write("notes.txt", "some words");
    shell.write("empty.trace", "");
    shell.write("cut.trace", "at");
    shell.write("short.gfxr", "GFXR");
    let causes = [
        ("run.flens", "already"),
        ("notes.txt", "neither"),
        ("empty.trace", "neither"),
        ("cut.trace", "no graphics calls"),
        ("short.gfxr", "GFXReconstruct cannot read it"),
        ("missing.gfxr", "No such file"),
        (".", "not a regular file"),
    ];
    for (file, cause) in causes {
        shell.run(&format!("framelens import {file}")).expect_status(2).expect_message(cause);
    }
    let without_tools = "program=$(command -v framelens); PATH=/nowhere \"$program\" import short.gfxr";
    shell.run(without_tools).expect_status(3).expect_message("install GFXReconstruct");
    shell.expect_only_captures(&["run.flens"]);
}
