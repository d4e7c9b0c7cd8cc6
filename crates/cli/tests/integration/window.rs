//! `replay --window`, judged by the X server's own screen.

use crate::harness::{Display, Shell};

#[test]
fn the_window_shows_the_picture() {
    let shell = Shell::new();
    shell.capture("stops");
    let (picture, display) = (shell.own_picture("stops --frames 4"), Display::x11(&shell));
    assert!(!display.screen().contains(&picture));
    let mut replay = display.shell.start("framelens replay run.flens --frames 4-4 --window --loop");
    shell.wait_until("the screen shows frame 4", || {
        replay.expect_running();
        display.screen().contains(&picture)
    });
}

#[test]
fn a_window_without_a_display_is_status_3() {
    let shell = Shell::new();
    shell.capture("stops");
    shell.run("framelens replay run.flens --window").expect_status(3).expect_message("display");
}
