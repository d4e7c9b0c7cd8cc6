//! Recordings that end badly keep their finished frames.

use crate::harness::{Shell, on_both_apis};

fn check_death(dies: &str, how: &str, status: i32, complete: bool) {
    let shell = Shell::new();
    shell.run(&format!("framelens capture -o run.flens -- {dies} --how {how}")).expect_status(status);
    expect_state(&shell, "run.flens", complete);
    shell.expect_frames_of(dies, "run.flens", 6);
}

#[track_caller]
fn expect_state(shell: &Shell, file: &str, complete: bool) {
    assert_eq!(shell.info(file)["complete"], complete);
    let info = shell.succeed(&format!("framelens info {file}"));
    assert_eq!(info.stdout.contains("incomplete"), !complete, "{info}");
}

fn a_killed_program(dies: &str) {
    check_death(dies, "kill", 128 + libc::SIGKILL, false);
}

fn an_aborted_program(dies: &str) {
    check_death(dies, "abort", 128 + libc::SIGABRT, false);
}

fn a_program_that_exits_without_cleanup(dies: &str) {
    check_death(dies, "exit-now", 0, true);
}

/// Each frame adds a page of random words, so the whole run takes more than a megabyte.
const LONG_RUN: &str = "dies --frames 400";

/// Gives the number of frames that are left.
#[track_caller]
fn expect_part_of_long_run(shell: &Shell, file: &str) -> u64 {
    expect_state(shell, file, false);
    let last = shell.info(file)["frames"]["last"].as_u64().unwrap();
    assert!((2..400).contains(&last), "{last} frames are left");
    // A picture's checksum is stored up to eight frames after it, and so may be lost with the rest of the file.
    assert!(shell.verify(&format!("{file} --screenshots shots")) + 8 >= last);
    shell.screenshot("shots", last).expect_same(&shell.own_picture(&format!("dies --frames {last}")));
    last
}

#[test]
fn a_file_size_limit() {
    let shell = Shell::new().with("MESA_SHADER_CACHE_DISABLE", "true");
    shell.capture(&format!("sh -c 'ulimit -f 1024; exec {LONG_RUN} --picture limited.ppm'"));
    shell.picture("limited.ppm").expect_same(&shell.own_picture(LONG_RUN));
    expect_part_of_long_run(&shell, "run.flens");
}

#[test]
#[ignore = "needs a mount namespace, which many containers refuse"]
fn a_full_disk() {
    let shell = Shell::new();
    let script = format!(
        "mkdir disk && mount -t tmpfs -o size=512k tmpfs disk \
         && framelens capture -o disk/run.flens -- {LONG_RUN} --picture limited.ppm && cp disk/run.flens ."
    );
    shell.succeed(&format!("unshare --map-root-user --mount sh -c '{script}'"));
    shell.picture("limited.ppm").expect_same(&shell.own_picture(LONG_RUN));
    expect_part_of_long_run(&shell, "run.flens");
}

#[test]
fn a_cut_file() {
    let shell = Shell::new();
    shell.capture(LONG_RUN);
    let whole = shell.read("run.flens");
    for quarters in 1..=3 {
        shell.write("cut.flens", &whole[..whole.len() * quarters / 4]);
        let left = expect_part_of_long_run(&shell, "cut.flens");
        // The frames are all of one size, and the set-up is smaller than ten of them.
        assert!(left + 10 >= 100 * quarters as u64, "{quarters} quarters of the file hold {left} frames of 400");
    }
    shell.write("cut.flens", &whole[..whole.len() - 1]);
    expect_state(&shell, "cut.flens", false);
    shell.expect_frames_of("dies", "cut.flens", 400);
}

on_both_apis!(a_killed_program, an_aborted_program, a_program_that_exits_without_cleanup);
