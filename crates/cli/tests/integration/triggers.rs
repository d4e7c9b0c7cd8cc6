//! Asking a running program for frames from outside.

use crate::harness::{Display, Running, Shell, endless, on_both_apis};
use serde_json::json;
use std::os::unix::fs::PermissionsExt;

fn on_request(shell: &Shell, dies: &str) -> Running {
    Running::start(shell, "framelens capture -o run.flens --on-request --", &endless(dies))
}

/// Gives the frames that the trigger says were saved.
#[track_caller]
fn trigger(shell: &Shell, options: &str) -> (u64, u64) {
    let report = shell.succeed(&format!("framelens trigger --wait --json {options}")).json();
    let frames = &report["saved"]["frames"];
    (frames["first"].as_u64().unwrap(), frames["last"].as_u64().unwrap())
}

fn targets_lists_a_program_while_it_runs(dies: &str) {
    let shell = Shell::new();
    let running = on_request(&shell, dies);
    let [target] = running.targets().try_into().unwrap();
    assert_eq!(target["pid"], running.pid);
    assert_eq!(target["command"], json!([dies, "--frames", "1000000"]));
    assert_eq!(target["mode"], "on_request");
    running.end();
    assert_eq!(shell.succeed("framelens targets --json").json(), json!({"targets": []}));
    shell.expect_only_captures(&[]);
}

#[test]
fn the_control_socket_is_its_users_alone() {
    let shell = Shell::new();
    let running = on_request(&shell, "dies");
    let mode = |name: &str| shell.path(name).metadata().unwrap().permissions().mode() & 0o777;
    let socket = format!("control/{}.socket", running.pid);
    assert_eq!((mode("control"), mode(&socket)), (0o700, 0o600));
    running.end();
    assert!(!shell.path(&socket).exists());
}

fn two_triggers_give_two_files(dies: &str) {
    let shell = Shell::new();
    let running = on_request(&shell, dies);
    let before = running.frames();
    let (one, three) = (trigger(&shell, ""), trigger(&shell, &format!("{} --count 3", running.pid)));
    running.end();
    assert!(before < one.0 && one.0 == one.1 && one.1 < three.0 && three.0 + 2 == three.1, "{one:?} and {three:?}");
    shell.expect_only_captures(&["run.2.flens", "run.flens"]);
    assert_eq!(shell.expect_part_of(dies, "run.flens"), one);
    assert_eq!(shell.expect_part_of(dies, "run.2.flens"), three);
}

fn a_trigger_after_a_delay(dies: &str) {
    let shell = Shell::new();
    let running = on_request(&shell, dies);
    let before = running.frames();
    let (first, last) = trigger(&shell, &format!("{dies} --after 0.2 --count 2"));
    running.end();
    assert!(first > before);
    assert_eq!(last, first + 1);
    assert_eq!(shell.expect_part_of(dies, "run.flens"), (first, last));
}

fn a_trigger_at_a_frame(dies: &str) {
    let shell = Shell::new();
    let mut running = on_request(&shell, dies);
    // Stopped, so that it cannot pass the frame before the trigger arrives.
    running.signal(libc::SIGSTOP);
    let frame = running.frames() + 100;
    shell.succeed(&format!("framelens trigger --frame {frame} --count 2"));
    running.signal(libc::SIGCONT);
    shell.wait_until("the capture is saved", || shell.path("run.flens").exists());
    running.end();
    assert_eq!(shell.expect_part_of(dies, "run.flens"), (frame, frame + 1));
}

fn the_hot_key(dies: &str) {
    let shell = Shell::new();
    let display = Display::x11(&shell);
    let running = on_request(&display.shell, dies);
    let before = running.frames();
    // Held until it has worked, so that a busy machine cannot miss it. It is still one press.
    display.shell.succeed("xdotool keydown F12");
    shell.wait_until("the capture is saved", || shell.path("run.flens").exists());
    display.shell.succeed("xdotool keyup F12");
    running.end();
    shell.expect_only_captures(&["run.flens"]);
    let (first, last) = shell.expect_part_of(dies, "run.flens");
    assert!(first > before && last == first, "frames {first}-{last}");
}

fn a_program_started_with_only_the_variables(dies: &str) {
    let shell = Shell::new();
    let variables = shell.succeed("framelens capture -o run.flens --on-request --print-env").stdout.replace('\n', " ");
    let running = Running::start(&shell, &format!("env {variables}"), &endless(dies));
    assert_eq!(running.targets()[0]["pid"], running.pid);
    let frames = trigger(&shell, "--count 2");
    running.end();
    assert_eq!(shell.expect_part_of(dies, "run.flens"), frames);
}

fn a_capture_after_a_delay(dies: &str) {
    let shell = Shell::new();
    let running = Running::start(&shell, "framelens capture -o run.flens --after 0.3 --count 4 --", &endless(dies));
    shell.wait_until("the capture is saved", || shell.path("run.flens").exists());
    running.end();
    let (first, last) = shell.expect_part_of(dies, "run.flens");
    assert_eq!(last, first + 3);
}

fn a_range_past_the_end_is_explained(dies: &str) {
    let shell = Shell::new();
    let capture = shell.run(&format!("framelens capture -o run.flens --frames 8-9 -- {dies} --picture end.ppm"));
    capture.expect_status(3).expect_message("the program ended after 6 frames, before frame 8");
    shell.picture("end.ppm").expect_same(&shell.own_picture(dies));
    shell.expect_only_captures(&[]);

    let capture = shell.succeed(&format!("framelens capture -o run.flens --frames 5-9 -- {dies}"));
    capture
        .expect_message("ended after 6 frames, before frame 9")
        .expect_message(&format!("run.flens ({dies}: frames 5-6, "));
    assert_eq!(shell.expect_part_of(dies, "run.flens"), (5, 6));
}

#[test]
fn a_trigger_with_no_target_is_explained() {
    let shell = Shell::new();
    shell.run("framelens trigger").expect_status(2).expect_message("there is no target");
    let mut running = on_request(&shell, "dies");
    shell.run("framelens trigger vkcube").expect_status(2).expect_message("no target is called vkcube");
    running.wait_for_frames(running.frames() + 1);
}

on_both_apis!(
    targets_lists_a_program_while_it_runs,
    two_triggers_give_two_files,
    a_trigger_after_a_delay,
    a_trigger_at_a_frame,
    the_hot_key,
    a_program_started_with_only_the_variables,
    a_capture_after_a_delay,
    a_range_past_the_end_is_explained
);
