//! Frames that have already gone by.

use crate::harness::{Running, Shell, endless, on_both_apis};
use std::time::Duration;

/// Expects a capture that was saved while `dies` ran to verify and to end with its picture. Gives the frames.
#[track_caller]
pub fn expect_saved_in_flight(shell: &Shell, dies: &str, file: &str) -> (u64, u64) {
    let (first, last) = shell.frames(file);
    // A picture's checksum is stored up to eight frames after it, so the newest may have none yet.
    assert!(shell.verify(&format!("{file} --screenshots shots")) + 8 > last - first);
    shell.screenshot("shots", last).expect_same(&shell.own_picture(&format!("{dies} --frames {last}")));
    (first, last)
}

fn check_end(dies: &str, how: &str, status: i32) {
    let shell = Shell::new();
    shell
        .run(&format!("framelens capture -o run.flens --last 10 -- {dies} --frames 300 --how {how}"))
        .expect_status(status);
    shell.expect_only_captures(&["run.flens"]);
    let (first, last) = shell.expect_part_of(dies, "run.flens");
    assert!((2..=291).contains(&first) && last == 300, "frames {first}-{last}");
}

fn saves_on_exit(dies: &str) {
    check_end(dies, "exit-now", 0);
}

fn saves_on_a_kill(dies: &str) {
    check_end(dies, "kill", 128 + libc::SIGKILL);
}

fn saves_on_an_abort(dies: &str) {
    check_end(dies, "abort", 128 + libc::SIGABRT);
}

#[test]
fn saves_all_of_a_short_run() {
    let shell = Shell::new();
    shell.succeed("framelens capture -o run.flens --last 10 -- lasting_contents");
    shell.expect_only_captures(&["run.flens"]);
    shell.expect_frames_of("lasting_contents", "run.flens", 6);
}

fn saves_on_a_trigger_and_goes_on(dies: &str) {
    let shell = Shell::new();
    let mut running = Running::start(&shell, "framelens capture -o run.flens --last 20 --", &endless(dies));
    running.wait_for_frames(200);
    let before = running.frames();
    shell.succeed("framelens trigger");
    let (first, last) = shell.frames("run.flens");
    assert!(last >= before && last - first + 1 >= 20, "frames {first}-{last}, asked for after {before}");
    running.wait_for_frames(last + 30);
    running.end();
    shell.expect_only_captures(&["run.2.flens", "run.flens"]);
    expect_saved_in_flight(&shell, dies, "run.flens");
    assert!(expect_saved_in_flight(&shell, dies, "run.2.flens").1 >= last + 30);
}

fn a_trigger_can_ask_for_fewer_frames(dies: &str) {
    let shell = Shell::new();
    let mut running = Running::start(&shell, "framelens capture -o run.flens --last 40 --", &endless(dies));
    running.wait_for_frames(100);
    shell.succeed("framelens trigger --count 12");
    running.end();
    let (first, last) = expect_saved_in_flight(&shell, dies, "run.flens");
    assert_eq!(last - first + 1, 12);
}

#[test]
fn saves_on_device_loss() {
    let shell = Shell::new();
    let line = "framelens capture -o run.flens --last 10 -- late_draw --frames 200 --at 100";
    shell.with_fault("lose-device-at-draw:1").run(line).expect_message("saved ");
    shell.expect_only_captures(&["run.flens"]);
    let (first, last) = shell.frames("run.flens");
    assert!(first <= 91 && (99..=100).contains(&last), "frames {first}-{last}");
    let sound = shell.with_fake_hardware();
    assert_eq!(sound.verify(&format!("run.flens --frames {first}-99 --screenshots shots")), 100 - first);
    shell.screenshot("shots", 99).expect_same(&shell.own_picture("late_draw --frames 99 --at 100"));
}

fn saves_a_slow_frame(dies: &str) {
    let shell = Shell::new();
    let mut running = Running::start(&shell, "framelens capture -o run.flens --slower-than 1500 --", &endless(dies));
    // A stop that falls inside a keyframe counts as ours, and not as the program's.
    let stop = |_| {
        let passed = running.frames();
        running.wait_for_frames(passed + 100);
        running.signal(libc::SIGSTOP);
        std::thread::sleep(Duration::from_secs(2));
        let slow = running.frames() + 1;
        running.signal(libc::SIGCONT);
        running.wait_for_frames(slow + 2);
        String::from_utf8_lossy(&shell.read("background.log")).contains(" took ").then_some(slow)
    };
    let slow = (0..8).find_map(stop).expect("no frame was found slow");
    shell.wait_until("the capture is saved", || shell.path("run.flens").exists());
    running.end();
    shell.expect_only_captures(&["run.flens"]);
    let (first, last) = expect_saved_in_flight(&shell, dies, "run.flens");
    assert!(first < slow && slow <= last, "frames {first}-{last}, and frame {slow} was slow");
}

#[test]
fn saves_nothing_when_no_frame_is_slow() {
    let shell = Shell::new();
    let capture = shell.run("framelens capture -o run.flens --slower-than 600000 -- dies --frames 100");
    capture.expect_status(3).expect_message("none took more than 600000 ms");
    shell.expect_only_captures(&[]);
}

on_both_apis!(
    saves_on_exit,
    saves_on_a_kill,
    saves_on_an_abort,
    saves_on_a_trigger_and_goes_on,
    a_trigger_can_ask_for_fewer_frames,
    saves_a_slow_frame
);
