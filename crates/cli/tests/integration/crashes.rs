//! A driver that fails in a replay. The Nth draw of `stops` is the fake hardware's draw N.

use crate::harness::Shell;

fn check_fault(fault: &str) {
    for (style, draw) in [("pass", 3), ("secondary", 6), ("suspended", 8)] {
        let shell = Shell::new();
        shell.with_fake_hardware().capture(&format!("stops --style {style}"));
        let event = &shell.events(1, "draw")[draw - 1];
        let replay = shell.with_fault(&format!("{fault}:{draw}")).run("ulimit -c 0; framelens replay run.flens");
        replay.expect_status(3).expect_message(&format!("at event {event} (vkCmdDraw)"));
    }
}

#[test]
fn a_crash_names_the_event() {
    check_fault("crash-at-draw");
}

#[test]
fn a_lost_device_names_the_event() {
    check_fault("lose-device-at-draw");
}
