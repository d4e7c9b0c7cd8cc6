//! Each program of tests/programs/gl checks its own pictures against arithmetic, and its head says what it tries to break.

use crate::harness::{Display, Driver, Shell, repository};
use crate::views::sweep;

/// The programs that fail on a driver because it lacks something.
const UNSUPPORTED: &[(Driver, &str)] = &[
    (Driver::Lavapipe26, "gl_es --version 2"),
    (Driver::Lavapipe26, "gl_es --version 3"),
    (Driver::Lavapipe26, "gl_window --system egl-wayland"),
];

/// A program, and a display for it alone. No replay has one.
struct Case {
    line: &'static str,
    shell: Shell,
    display: Option<Display>,
}

impl Case {
    fn new(line: &'static str, display: Option<fn(&Shell) -> Display>) -> Option<Self> {
        let shell = Shell::new();
        let case = Case { line, display: display.map(|start| start(&shell)), shell };
        if UNSUPPORTED.contains(&(case.shell.driver, line)) {
            case.program_shell().succeed(&format!("! {line}"));
            return None;
        }
        Some(case)
    }

    fn program_shell(&self) -> &Shell {
        self.display.as_ref().map_or(&self.shell, |display| &display.shell)
    }

    /// Records some frames of a run that ends with them, and keeps the program's last picture.
    #[track_caller]
    fn record(&self, shell: &Shell, options: &str) {
        let capture =
            shell.succeed(&format!("framelens capture -o run.flens {options} -- {} --picture own.ppm", self.line));
        assert_eq!(capture.stderr.matches("framelens:").count(), 1, "{capture}");
    }

    /// Expects a file to hold the frames from `first` to the program's last, and to show what the program saw.
    #[track_caller]
    fn expect_replay(&self, shell: &Shell, file: &str, first: u64) {
        let replay = shell.succeed(&format!("framelens replay {file} --verify --json --screenshots shots"));
        let verification = &replay.json()["verification"];
        assert_eq!(verification["verdict"], "matches", "{replay}");
        // Framebuffers that are deleted in the first frame are compared too.
        assert!(verification["pictures"]["compared"].as_u64() >= Some(7 - first), "{replay}");
        assert!(verification["readbacks"]["compared"].as_u64() > Some(0), "{replay}");
        assert!(!replay.stderr.contains("framelens:"), "{replay}");
        shell.screenshot("shots", 6).expect_same(&shell.picture("own.ppm"));
    }

    fn replays(self) {
        self.record(self.program_shell(), "");
        self.expect_replay(&self.shell, "run.flens", 1);
    }

    fn starts_late(self) {
        self.record(self.program_shell(), "--frames 3-6");
        self.expect_replay(&self.shell, "run.flens", 3);
    }

    fn survives_trimming(self) {
        self.record(self.program_shell(), "--track-memory compare");
        self.shell.succeed("framelens trim run.flens --frames 5-6 -o cut.flens");
        self.expect_replay(&self.shell, "cut.flens", 5);
        assert_eq!(self.shell.ids_and_targets("cut.flens", 5), self.shell.ids_and_targets("run.flens", 5));
    }

    /// Whole and from a keyframe, in both directions.
    fn replays_on_another_driver(self) {
        // These set uniforms in ways that the stand-in for another driver does not follow.
        if ["gl_old_objects", "gl_views"].iter().any(|program| self.line.starts_with(program)) {
            return eprintln!("left out: the other driver cannot run {}", self.line);
        }
        let other = self.shell.with_other_gl_driver();
        for (options, first) in [("", 1), ("--frames 3-6", 3)] {
            self.record(self.program_shell(), options);
            self.expect_replay(&other, "run.flens", first);
            self.record(&self.program_shell().with_other_gl_driver(), options);
            self.expect_replay(&self.shell, "run.flens", first);
        }
        other.succeed("framelens trim run.flens --frames 5-6 -o cut.flens");
        self.expect_replay(&self.shell, "cut.flens", 5);
    }

    fn has_views(self) {
        self.record(self.program_shell(), "--frames 5");
        let frame = self.shell.inspect("run.flens", 5);
        sweep::ask_everything(&frame);
        frame.close();
    }
}

macro_rules! cases {
    ($($name:ident: $line:literal $(on $display:ident)?,)*) => {
        const LINES: &[&str] = &[$($line),*];
        $(mod $name {
            use super::*;

            fn case() -> Option<Case> {
                Case::new($line, None$(.or(Some(Display::$display as _)))?)
            }

            cases!(@tests [] replays, starts_late);
            cases!(@tests [#[ignore = "long"]] survives_trimming, replays_on_another_driver, has_views);
        })*
    };
    (@tests $attributes:tt $($test:ident),*) => { $(cases!(@test $attributes $test);)* };
    (@test [$(#[$attribute:meta])*] $test:ident) => {
        #[test]
        $(#[$attribute])*
        fn $test() {
            case().into_iter().for_each(Case::$test);
        }
    };
}

cases! {
    asks: "gl_asks",
    client_arrays: "gl_client_arrays",
    dies: "gl_dies",
    display_lists: "gl_display_lists",
    errors: "gl_errors",
    errors_in_the_log: "gl_errors --log 1",
    es_2: "gl_es --version 2",
    es_3: "gl_es --version 3",
    formats: "gl_formats",
    formats_of_es: "gl_formats --es 1",
    immediate_mode: "gl_immediate_mode",
    labels: "gl_labels",
    loading_by_dlsym: "gl_loading --by dlsym",
    loading_by_plug_in: "gl_loading --by plug-in",
    loading_by_proc_address: "gl_loading --by proc-address",
    loading_by_reopening: "gl_loading --by reopening",
    mappings: "gl_mappings",
    names: "gl_names",
    old_objects: "gl_old_objects",
    old_objects_of_es: "gl_old_objects --api es",
    old_state: "gl_old_state",
    program_binaries: "gl_program_binaries",
    shared_contexts: "gl_shared_contexts",
    unpack_state: "gl_unpack_state",
    views: "gl_views",
    window_egl_wayland: "gl_window --system egl-wayland" on wayland,
    window_egl_x11: "gl_window --system egl-x11" on x11,
    window_glx: "gl_window --system glx" on x11,
    window_glx_core: "gl_window --system glx-core" on x11,
    window_surfaceless: "gl_window --system surfaceless",
}

#[test]
fn every_program_has_a_case() {
    for entry in std::fs::read_dir(repository().join("tests/programs/gl")).unwrap() {
        if let Some(name) = entry.unwrap().file_name().to_str().unwrap().strip_suffix(".c") {
            let is_run = |line: &&str| line.split(' ').next() == Some(&format!("gl_{name}"));
            let has_other_test = ["analyses", "as_android", "findings", "old_window", "unrecordable"].contains(&name);
            assert!(LINES.iter().any(is_run) || has_other_test, "{name} has no case");
        }
    }
}

#[test]
fn names_and_locations_may_differ_at_replay() {
    let case = Case::new("gl_names", None).unwrap();
    let [usual, other] = [case.shell.clone(), case.shell.with_other_gl_driver()].map(|shell| shell.succeed("gl_names"));
    let pairs = usual.stdout.split_whitespace().zip(other.stdout.split_whitespace());
    assert_eq!(pairs.filter(|(usual, other)| usual != other).count(), 5, "{usual}{other}");
    case.replays_on_another_driver();
}

/// Its first draw adds to a buffer whose storage no call may write.
#[test]
fn going_back_restores_what_shaders_wrote() {
    let shell = Shell::new();
    shell.capture("gl_old_objects");
    let texel = serde_json::json!({"view": "texel", "at": "3:2", "x": 40, "y": 40});
    let [first_run, later_run] = [false, true].map(|runs_whole_frame| {
        let frame = shell.inspect("run.flens", 3);
        runs_whole_frame.then(|| frame.resources());
        frame.ask(texel.clone())["value"].clone()
    });
    assert_eq!(first_run, later_run);
}

#[test]
fn a_replay_makes_keyframes_too() {
    Case::new("gl_immediate_mode", None).unwrap().survives_trimming();
}

#[test]
fn a_driver_that_refuses_binaries() {
    let case = Case::new("gl_program_binaries --cache binary", None).unwrap();
    let refusing = case.shell.with("MESA_SHADER_CACHE_DISABLE", "true");
    case.record(&case.shell, "");
    case.expect_replay(&refusing, "run.flens", 1);
    // The second run has no source to fall back on.
    assert_eq!(case.shell.succeed(case.line).stdout, "loaded\n");
    for (options, first) in [("", 1), ("--frames 3-6", 3)] {
        case.record(&case.shell, options);
        case.expect_replay(&case.shell, "run.flens", first);
    }
    refusing.run("framelens replay run.flens").expect_status(3).expect_message("shader cache cleared");
}

#[test]
fn an_old_window() {
    let case = Case::new("gl_old_window", Some(Display::x11)).unwrap();
    for (options, frames) in [("", 4), ("--frames 3-4", 2)] {
        case.program_shell().succeed(&format!("framelens capture -o run.flens {options} -- gl_old_window"));
        let replay = case.shell.succeed("framelens replay run.flens --verify --json");
        assert_eq!(replay.json()["verification"]["pictures"]["compared"], frames, "{replay}");
        assert_eq!(replay.stderr, "");
    }
}
