//! Each program of tests/programs checks its own pictures against arithmetic, and its head says what it tries to break.

use crate::harness::{Display, Driver, Outcome, Shell, repository};
use crate::views::sweep;

const FRAMES: u64 = 6;

/// The programs that exit with status 77 on a driver because it lacks something. Any other such exit fails its test.
const UNSUPPORTED: &[(Driver, &str)] = &[(Driver::Lavapipe26, "swapchain --system wayland")];

/// Debian's validation layer (1.3.239) follows pointers that the specification ignores. The program leaves them valid
/// for it, but a replay makes them null.
const CRASHES_VALIDATION: &[(Driver, &str)] =
    &[(Driver::SystemLavapipe, "ignored_members"), (Driver::System, "ignored_members")];

enum Cut {
    WhileRecording,
    Afterwards,
}

struct Case {
    line: &'static str,
    display: Option<fn(&Shell) -> Display>,
}

impl Case {
    /// The shell that replays under the validation layer, where that layer survives.
    fn validating(&self, shell: &Shell) -> Shell {
        if CRASHES_VALIDATION.contains(&(shell.driver, self.line)) { shell.clone() } else { shell.with_validation() }
    }

    #[track_caller]
    fn expect_no_added_errors(&self, replay: &Outcome, program_shell: &Shell) {
        if !replay.validation_errors().is_empty() {
            let alone = program_shell.with_validation().run(self.line);
            let added = &replay.validation_errors() - &alone.validation_errors();
            assert!(added.is_empty(), "the replay adds the validation errors {added:?}: {replay}");
        }
    }

    /// Makes part.flens of frames 3-5 with `cut`, and expects it to be like those frames of a whole run.
    fn check_part(&self, shell: &Shell, replay_shell: &Shell, cut: Cut) {
        if UNSUPPORTED.contains(&(shell.driver, self.line)) {
            return;
        }
        let display = self.display.map(|start| start(shell));
        let program_shell = display.as_ref().map_or(shell, |display| &display.shell);
        program_shell.capture(self.line);
        shell.succeed("framelens replay run.flens --screenshots whole");
        match cut {
            Cut::WhileRecording => {
                program_shell.succeed(&format!("framelens capture -o part.flens --frames 3-5 -- {}", self.line));
            }
            Cut::Afterwards => {
                shell.succeed("framelens trim run.flens --frames 3-5 -o part.flens");
                for frame in 3..=5 {
                    assert_eq!(shell.ids_and_targets("part.flens", frame), shell.ids_and_targets("run.flens", frame));
                }
            }
        }
        assert_eq!(shell.frames("part.flens"), (3, 5));
        let replay = replay_shell.succeed("framelens replay part.flens --verify --json --screenshots part");
        let verification = &replay.json()["verification"];
        assert_eq!(verification["verdict"], "matches", "{replay}");
        assert_eq!(verification["pictures"]["compared"], 3, "{replay}");
        for frame in 3..=5 {
            shell.screenshot("part", frame).expect_same(&shell.screenshot("whole", frame));
        }
        self.expect_no_added_errors(&replay, program_shell);
    }

    fn check_views(&self, shell: &Shell) {
        if UNSUPPORTED.contains(&(shell.driver, self.line)) {
            return;
        }
        let display = self.display.map(|start| start(shell));
        let program_shell = display.as_ref().map_or(shell, |display| &display.shell);
        program_shell.succeed(&format!("framelens capture -o run.flens --frames 4 -- {}", self.line));
        let frame = self.validating(shell).inspect("run.flens", 4);
        sweep::ask_everything(&frame);
        self.expect_no_added_errors(&frame.close(), program_shell);
    }

    /// Records with each way of tracking memory, and expects the same pictures from both.
    fn check(&self, shell: &Shell, replay_shell: &Shell) {
        let display = self.display.map(|start| start(shell));
        let program_shell = display.as_ref().map_or(shell, |display| &display.shell);
        if UNSUPPORTED.contains(&(shell.driver, self.line)) {
            program_shell.run(self.line).expect_status(77);
            return;
        }
        for (tracking, replay_shell) in [("pages", replay_shell), ("compare", shell)] {
            let (line, file) = (self.line, format!("{tracking}.flens"));
            program_shell
                .succeed(&format!("framelens capture -o {file} --track-memory {tracking} -- {line} --picture own.ppm"));
            let replay =
                replay_shell.succeed(&format!("framelens replay {file} --verify --json --screenshots {tracking}"));
            let verification = &replay.json()["verification"];
            assert_eq!(verification["verdict"], "matches", "{replay}");
            assert_eq!(verification["pictures"]["compared"], FRAMES, "{replay}");
            assert!(verification["readbacks"]["compared"].as_u64() > Some(0), "{replay}");
            shell.screenshot(tracking, FRAMES).expect_same(&shell.picture("own.ppm"));
            self.expect_no_added_errors(&replay, program_shell);
        }
        for frame in 1..=FRAMES {
            shell.screenshot("pages", frame).expect_same(&shell.screenshot("compare", frame));
        }
    }
}

macro_rules! cases {
    ($list:ident, $attributes:tt, $shell:expr; $($name:ident: $line:literal $(on $display:ident)?,)*) => {
        pub const $list: &[&str] = &[$($line),*];
        $(cases!(@one $attributes $name, $shell, Case { line: $line, display: cases!(@display $($display)?) });)*
    };
    (@display) => { None };
    (@display $display:ident) => { Some(Display::$display) };
    (@one [$(#[$attribute:meta])*] $name:ident, $shell:expr, $case:expr) => {
        mod $name {
            use super::*;

            #[test]
            $(#[$attribute])*
            fn replays() {
                let shell = $shell;
                $case.check(&shell, &$case.validating(&shell));
            }

            #[test]
            $(#[$attribute])*
            fn replays_on_fake_hardware() {
                let shell = $shell.with_fake_hardware();
                $case.check(&shell, &shell);
            }

            #[test]
            $(#[$attribute])*
            fn starts_late() {
                let shell = $shell;
                $case.check_part(&shell, &$case.validating(&shell), Cut::WhileRecording);
            }

            #[test]
            $(#[$attribute])*
            fn starts_late_on_fake_hardware() {
                let shell = $shell.with_fake_hardware();
                $case.check_part(&shell, &shell, Cut::WhileRecording);
            }

            #[test]
            $(#[$attribute])*
            fn has_views() {
                $case.check_views(&$shell);
            }

            #[test]
            $(#[$attribute])*
            fn is_trimmed() {
                let shell = $shell;
                $case.check_part(&shell, &$case.validating(&shell), Cut::Afterwards);
            }
        }
    };
}

cases! {
    PROGRAMS, [], Shell::new();
    aliasing: "aliasing",
    aliasing_staged: "aliasing --staged 1",
    bottlenecks: "bottlenecks",
    capture_labels: "capture_labels",
    coherent_memory: "coherent_memory",
    conditional_rendering: "conditional_rendering",
    dead_dependencies: "dead_dependencies",
    dead_swapchains: "dead_dependencies --window 1" on x11,
    device_local_mapping: "device_local_mapping",
    dies: "dies",
    differing_results: "differing_results",
    drawstorm: "drawstorm --window 1 --frames 6 --draws 200 --threads 3 --mapped-mib 1" on x11,
    drivers_choices: "drivers_choices",
    edited: "edited",
    feeds_itself: "feeds_itself",
    handle_reuse: "handle_reuse",
    hard_to_isolate: "hard_to_isolate",
    ignored_members: "ignored_members",
    implicit_ends: "implicit_ends",
    imported_host_memory: "imported_host_memory",
    kernel_writes_mapping: "kernel_writes_mapping",
    lasting_contents: "lasting_contents",
    lasting_event: "lasting_event",
    late_draw: "late_draw",
    non_coherent_memory: "non_coherent_memory",
    own_signal_handler: "own_signal_handler",
    pending_synchronisation: "pending_synchronisation",
    pixel_tests: "pixel_tests --subpass 1",
    polled_memory: "polled_memory",
    recording_order: "recording_order",
    several_queues: "several_queues",
    shader_inputs: "shader_inputs",
    shared_pages: "shared_pages",
    static_and_dynamic_state: "static_and_dynamic_state",
    stops: "stops",
    swapchain_wayland: "swapchain --system wayland" on wayland,
    swapchain_xcb: "swapchain --system xcb" on x11,
    swapchain_xlib: "swapchain --system xlib" on x11,
    texture_formats: "texture_formats",
    transform_feedback: "transform_feedback",
    unnamed_use: "unnamed_use",
    update_templates: "update_templates",
    vertex_stages: "vertex_stages",
}

cases! {
    MODERN_PROGRAMS, [#[ignore = "needs lavapipe 26 and its headers"]], Shell::on(Driver::Lavapipe26);
    mesh_shaders: "mesh_shaders",
    multi_draw: "multi_draw",
    pipeline_libraries: "pipeline_libraries",
    shader_binary: "shader_objects --binary 1",
    shader_objects: "shader_objects",
    vulkan_1_4: "vulkan_1_4",
}

#[test]
fn every_program_has_a_case() {
    for (folder, lines) in [("tests/programs", PROGRAMS), ("tests/programs/modern", MODERN_PROGRAMS)] {
        for entry in std::fs::read_dir(repository().join(folder)).unwrap() {
            if let Some(program) = entry.unwrap().file_name().to_str().unwrap().strip_suffix(".c") {
                let is_run = |line: &&str| line.split(' ').next() == Some(program);
                // That one reads nothing back, and the tests of `diff` and `advise` run it.
                assert!(lines.iter().any(is_run) || program == "findings", "{program} has no case");
            }
        }
    }
}

/// The loader passes over a layer that it cannot find, which would leave the cases above checking less.
#[test]
fn the_checking_layers_reach_the_replay() {
    let shell = Shell::new().with("VK_LOADER_DEBUG", "layer");
    for (shell, name) in
        [(shell.with_validation(), "KHRONOS_validation"), (shell.with_fake_hardware(), "fake_hardware")]
    {
        shell.capture("stops");
        let replay = shell.succeed("framelens replay run.flens");
        let is_inserted = |line: &str| line.contains("Insert instance layer") && line.contains(name);
        assert!(replay.stderr.lines().any(is_inserted), "{name} is not loaded by {replay}");
    }
}
