//! How `capture` treats the program, its children and the output file.

use crate::harness::Shell;

#[test]
fn status_and_streams_are_passed_on() {
    let script = "stops; cat; echo complaint >&2; exit 42";
    let capture = Shell::new().run(&format!("echo typed | framelens capture -o run.flens -- sh -c '{script}'"));
    assert_eq!(capture.expect_status(42).expect_message("complaint\n").stdout, "typed\n");
}

#[test]
fn success_with_nothing_recorded_is_status_3() {
    let shell = Shell::new();
    shell.run("framelens capture -- true").expect_status(3).expect_message("nothing was recorded");
    shell.run("framelens capture -- false").expect_status(1).expect_message("nothing was recorded");
    assert_eq!(shell.files_named(".flens"), [""; 0]);
}

#[test]
fn the_output_is_named_after_the_program() {
    let shell = Shell::new();
    shell.succeed("framelens capture -- stops");
    assert_eq!(shell.files_named(".flens"), ["stops.flens"]);
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let shell = Shell::new();
    shell
        .run("framelens capture -o missing/run.flens -- touch ran")
        .expect_status(2)
        .expect_message("missing/run.flens");
    assert!(!shell.path("ran").exists());
}

#[test]
fn an_existing_output_survives_a_failed_run() {
    let shell = Shell::new();
    shell.write("run.flens", "earlier");
    for (program, status) in [("no-such-program", 2), ("false", 1), ("true", 3), ("stops --no-such-option 1", 2)] {
        shell.run(&format!("framelens capture -o run.flens -- {program}")).expect_status(status);
        assert_eq!(shell.files_named(".flens"), ["run.flens"]);
        assert_eq!(shell.read("run.flens"), b"earlier");
    }
    // A run that fails after some frames has something to keep too.
    shell.run("framelens capture -o run.flens -- dies --how kill").expect_message("run.previous.flens");
    assert_eq!(shell.read("run.previous.flens"), b"earlier");
    assert_eq!(shell.info("run.flens")["frames"]["last"], 6);
}

#[test]
fn a_launcher_may_exit_before_its_child_starts() {
    let shell = Shell::new();
    shell.capture("sh -c '(while [ -d /proc/$$ ]; do sleep 0.05; done; exec stops) &'");
    assert_eq!(shell.info("run.flens")["complete"], true);
    shell.expect_frames_of("stops", "run.flens", 6);
}

#[test]
fn each_rendering_child_gives_a_file() {
    let shell = Shell::new();
    shell.capture("sh -c 'vulkaninfo --summary; stops --frames 3 & aliasing --frames 5; wait'");
    let mut files = shell.files_named(".flens");
    assert_eq!(files, ["run.2.flens", "run.flens"]);
    files.sort_by_key(|file| shell.info(file)["command"][0].to_string());
    shell.expect_frames_of("aliasing", &files[0], 5);
    shell.expect_frames_of("stops", &files[1], 3);
}
