//! `save`, against programs that can leave out their later draws themselves.

use crate::harness::{Picture, Shell};

fn expect_draw_equals(shell: &Shell, event: &str, reference: &str) {
    shell.with_validation().succeed(&format!("framelens save run.flens --at {event} -o {event}.png")).expect_valid();
    shell.picture(&format!("{event}.png")).expect_same(&shell.own_picture(reference));
}

fn check_style(style: &str) {
    let (shell, program) = (Shell::new(), format!("stops --style {style}"));
    shell.capture(&program);
    let draws = shell.events(3, "draw");
    for count in 1..=8 {
        expect_draw_equals(&shell, &draws[count - 1], &format!("{program} --frames 3 --draws {count}"));
    }
}

#[test]
fn stops_in_a_render_pass() {
    check_style("pass");
}

#[test]
fn stops_in_subpasses() {
    check_style("subpasses");
}

#[test]
fn stops_in_secondary_command_buffers() {
    check_style("secondary");
}

#[test]
fn stops_in_dynamic_rendering() {
    check_style("dynamic");
}

#[test]
fn stops_in_suspended_rendering() {
    check_style("suspended");
}

#[test]
fn stops_in_a_multisampled_pass() {
    check_style("multisample");
}

#[test]
fn stops_in_the_work_of_several_threads() {
    let (shell, program) = (Shell::new(), "drawstorm --frames 3 --mapped-mib 1");
    shell.capture(&format!("{program} --draws 400 --threads 4"));
    let draws = shell.events(1, "draw");
    assert_eq!(draws.len(), 3 * 400);
    // Each thread records 100 draws.
    for count in [1, 100, 101, 257, 400] {
        expect_draw_equals(&shell, &draws[2 * 400 + count - 1], &format!("{program} --draws {count}"));
    }
}

#[test]
fn a_buffer_is_saved_as_it_was_at_the_event() {
    let shell = Shell::new();
    shell.capture("stops");
    let calls = shell.succeed("framelens calls run.flens --frame 3 --json").json();
    let copy = calls["calls"].as_array().unwrap().iter().find(|call| call["name"] == "vkCmdCopyImageToBuffer").unwrap();
    let buffer = copy["arguments"]["dstBuffer"].as_str().unwrap();
    // The buffer holds the picture of the frame before until the copy.
    for (event, frame) in [(&shell.events(3, "draw")[7], 2), (&shell.events(3, "copy")[0], 3)] {
        let save = format!("framelens save run.flens --at {event} --resource {buffer}");
        shell.with_validation().succeed(&format!("{save} -o buffer.bin")).expect_valid();
        let saved = Picture::from_bgra("buffer.bin", 64, &shell.read("buffer.bin"));
        saved.expect_same(&shell.own_picture(&format!("stops --frames {frame}")));
        shell.run(&format!("{save} -o buffer.png")).expect_status(2).expect_message("is a buffer");
    }
}

#[test]
fn a_refusal_names_what_is_unknown_and_keeps_the_output() {
    let shell = Shell::new();
    shell.capture("stops");
    shell.write("out.png", "earlier");
    for (options, message) in [
        ("--at 2:999 -o out.png", "no event 2:999"),
        ("--at 99:1 -o out.png", "holds frames 1-6, not frame 99"),
        ("--at second -o out.png", "second"),
        ("--at 2:8 --resource 9999 -o out.png", "no resource 9999"),
        ("--at 2:8 -o out.xyz", "out.xyz"),
    ] {
        shell.run(&format!("framelens save run.flens {options}")).expect_status(2).expect_message(message);
        assert_eq!(shell.files_named("out."), ["out.png"]);
        assert_eq!(shell.read("out.png"), b"earlier");
    }
}
