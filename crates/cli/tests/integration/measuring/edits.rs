//! Each edit gives the pictures that the program gives when it is changed in the same way.

use super::scene::Scene;
use super::*;
use crate::harness::Shell;
use crate::views::numbers;

/// Each line has the edits, and then the program's own changes.
macro_rules! cases {
    ($check:ident; $($name:ident: $edits:literal => $changes:literal;)*) => {
        $(#[test]
        fn $name() {
            Scene::new().$check($edits, $changes);
        })*
    };
}

cases! {
    expect_everywhere;
    tiny_textures: "--textures-2x2" => "--textures-2x2 all";
    clamped_mips: "--clamp-mip 2" => "--clamp-mip all --mip 2";
    a_mip_past_the_last: "--clamp-mip 9" => "--clamp-mip all --mip 9";
    flat_shaders: "--flat-shader" => "--flat-shader all";
    tiny_scissors: "--scissor-1x1" => "--scissor-1x1 all";
    half_precision: "--precision <edited_sums_frag>=half" => "--half all";
    flat_shaders_in_tiny_scissors: "--flat-shader --scissor-1x1" => "--flat-shader all --scissor-1x1 all";
    four_at_once: "--textures-2x2 --clamp-mip 1 --precision <edited_sums_frag>=half \
        --disable <1:second>,<2:second>,<3:second>"
        => "--textures-2x2 all --clamp-mip all --mip 1 --half all --disable second";
}

cases! {
    expect_in_frame_2;
    disabled_draws: "--disable <2:trail>,<2:combined>,<2:second>" => "--disable trail,combined,second";
    a_disabled_dispatch_copy_and_clear: "--disable <2:dispatch>,<2:copy>,<2:wipe>" => "--disable dispatch,copy,wipe";
    a_disabled_group_and_pass: "--disable <2:[arithmetic]>,<2:trail pass>"
        => "--disable plain,sums,discarded,counted,trail";
    a_disabled_range: "--disable <2:counted>-<2:first>" => "--disable counted,first";
    chosen_textures: "--textures-2x2 --only <2:separate>,<2:pushed>,<2:cube>" => "--textures-2x2 separate,pushed,cube";
    chosen_mips: "--clamp-mip 2 --only <2:combined>,<2:immutable>" => "--clamp-mip combined,immutable --mip 2";
    chosen_flat_shaders: "--flat-shader --only <2:[accumulate]>,<2:discarded>,<2:second>"
        => "--flat-shader trail,discarded,second";
    chosen_scissors: "--scissor-1x1 --only <2:trail>,<2:immutable>,<2:first>" => "--scissor-1x1 trail,immutable,first";
    chosen_precision: "--precision <edited_sums_frag>=half --only <2:main pass>" => "--half sums";
}

/// The pictures are the same however the program makes its frames.
fn check_way(options: &str, first_frame: u64) {
    let scene = Scene::record(options, first_frame);
    let cases = [
        (
            "--flat-shader --scissor-1x1 --only <2:trail>,<2:immutable>,<2:first>",
            "--flat-shader trail,immutable,first --scissor-1x1 trail,immutable,first",
        ),
        (
            "--textures-2x2 --clamp-mip 2 --precision <edited_sums_frag>=half --disable <2:second> \
             --only <2:separate>,<2:pushed>,<2:integers>-<2:third>",
            "--textures-2x2 separate,pushed --clamp-mip separate,pushed,integers --half sums --disable second",
        ),
    ];
    cases.into_iter().for_each(|(edits, changes)| scene.expect_in_frame_2(edits, changes));
    let own = scene.own_pictures(&format!("--textures-2x2 all --scissor-1x1 all --first-changed {first_frame}"));
    scene.expect_stream("--textures-2x2 --scissor-1x1", &own);
}

#[test]
fn with_a_dynamic_scissor_and_no_labels() {
    check_way("--dynamic-scissor 1 --labels 0", 1);
}

#[test]
fn in_secondaries_that_are_recorded_once() {
    check_way("--secondaries 1 --record-once 1 --dynamic-scissor 1", 1);
}

#[test]
fn in_commands_from_before_a_keyframe() {
    check_way("--record-once 1", 2);
}

#[test]
fn a_part_of_a_stream_starts_from_unedited_frames() {
    let scene = Scene::new();
    let own = scene.own_pictures("--scissor-1x1 all --first-changed 2");
    scene.succeed("replay", "--frames 2-3 --scissor-1x1 --screenshots part");
    (2..=3).for_each(|frame| scene.shell.screenshot("part", frame).expect_same(&own[frame as usize - 1]));
}

#[test]
fn the_later_precision_wins() {
    let scene = Scene::new();
    let edits = "--precision <edited_sums_frag>=half --precision <edited_sums_frag>=full";
    scene.expect_saved(3, edits, scene.unchanged(3));
}

/// Pixel (3, 3) of one of the images of pixel_tests.c, after a step.
fn pixel_after(frame: &Inspection, step: &str, image: &str, edits: &str) -> Vec<f64> {
    let options = format!("--at {} --resource {} 3 3 {edits} --json", frame.at(step), frame.id(image));
    let answer = frame.run("pixel", &options).expect_status(0).expect_valid().json();
    numbers(&list(&answer["history"]).last().unwrap()["after"])
}

#[test]
fn a_flat_shader_writes_every_target_and_a_resolve_can_be_disabled() {
    let shell = Shell::new();
    shell.capture("pixel_tests --frames 2");
    let frame = shell.with_validation().inspect("run.flens", 2);
    for image in ["colours", "srgb", "floats"] {
        assert_eq!(pixel_after(&frame, "base", image, "--flat-shader"), [1.0, 0.0, 1.0, 1.0], "{image}");
    }
    assert_eq!(pixel_after(&frame, "base", "integers", "--flat-shader")[0], 1.0);
    let unresolved = pixel_after(&frame, "resolve", "collage", &format!("--disable {}", frame.at("resolve")));
    assert_eq!(unresolved, pixel_after(&frame, "blit", "collage", ""));
    assert_ne!(unresolved, pixel_after(&frame, "resolve", "collage", ""));
}

#[test]
fn saved_edits_apply_on_request_and_leave_the_calls_alone() {
    let scene = Scene::new();
    let calls = scene.succeed("calls", "--json").stdout;
    let own = scene.own_pictures("--flat-shader plain --first-changed 3").pop().unwrap();
    scene.run("edits", "--flat-shader --only <3:plain>").expect_status(0);
    assert!(scene.run("calls", "--json").stdout == calls);
    assert_eq!(scene.shell.verify("run.flens"), 3);
    scene.run("save", "--at <3:third> --saved-edits -o edited.png").expect_status(0);
    scene.shell.picture("edited.png").expect_same(&own);
    scene.run("edits", "--clear").expect_status(0);
    scene.run("save", "--at <3:third> --saved-edits -o undone.png").expect_status(0);
    scene.shell.picture("undone.png").expect_same(scene.unchanged(3));
}

#[test]
fn a_mistaken_edit_is_refused_by_name() {
    let scene = Scene::new();
    scene.shell.write("rotating.frag", ROTATING);
    for (edits, message) in [
        ("--disable 3:99999", "3:99999"),
        ("--disable 77:1", "77:1"),
        ("--disable three", "FRAME:N"),
        ("--flat-shader --only 3:99999", "3:99999"),
        ("--only <3:plain>", "--only"),
        ("--clamp-mip -1", "-1"),
        ("--precision 99999=half", "99999"),
        ("--precision 1=half", "shader"),
        ("--precision <colour_frag>=double", "double"),
        ("--replace-shader 99999=rotating.frag", "99999"),
        ("--replace-shader <colour_frag>=missing.frag", "missing.frag"),
    ] {
        scene.run("save", &format!("--at <3:third> {edits} -o refused.png")).expect_status(2).expect_message(message);
    }
    assert_eq!(scene.shell.files_named("refused"), [""; 0]);
}

/// Without its dispatch, the call's arguments say that it draws nothing.
#[test]
fn a_split_indirect_call_follows_the_edits_before_it() {
    let shell = Shell::new();
    shell.capture("vertex_stages");
    let (dispatch, draws) = (shell.events(3, "dispatch").remove(0), shell.events(3, "draw"));
    let first = &draws[draws.len() - 3];
    let picture = |disabled: &str| {
        shell.succeed(&format!("framelens replay run.flens --frames 3-3 --screenshots shots --disable {disabled}"));
        shell.screenshot("shots", 3)
    };
    picture(&format!("{dispatch},{first}")).expect_same(&picture(&dispatch));
    assert!(picture(first).pixels != picture(&dispatch).pixels);
}
