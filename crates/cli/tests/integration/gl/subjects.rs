//! GL programs that others wrote, and the demo.

use crate::harness::{Display, Driver, Shell, repository, with_steady_clock};
use crate::subjects::{
    MPV, MPV_VIDEO, expect_glitch, prepare_supertuxkart, record, record_and_verify, verify_all, with_demo,
};

const SCENE_FRAMES: u64 = 6;

fn shell() -> Shell {
    Shell::on(Driver::SystemLavapipe)
}

/// Every scene that draws, and the options that take one down another path of calls.
fn glmark2_scenes(shell: &Shell, program: &str) -> Vec<String> {
    let listed = shell.succeed(&format!("{program} --list-scenes")).stdout;
    let scenes = listed.lines().filter_map(|line| line.strip_prefix("[Scene] "));
    let variants = [
        "build:use-vbo=false",
        "buffer:update-method=subdata:interleave=true",
        "desktop:effect=shadow",
        "texture:texture-filter=mipmap",
    ];
    let scenes: Vec<_> = scenes.chain(variants).collect();
    assert!(scenes.len() > 15, "{listed}");
    scenes.iter().map(|scene| format!("{program} -s 64x64 -b {scene}:nframes={SCENE_FRAMES}:duration=1000")).collect()
}

fn check_every_scene(program: &str) {
    let shell = shell();
    let display = Display::x11(&shell);
    for scene in glmark2_scenes(&display.shell, program) {
        eprintln!("{scene}");
        assert!(verify_all(&shell, record(&display.shell, "run", "", &scene)).0 >= SCENE_FRAMES);
        assert_eq!(verify_all(&shell, record(&display.shell, "late", "--frames 3-5", &scene)).0, 3);
    }
}

/// apitrace replays its own recording of another run.
fn expect_apitraces_frames(display: &Shell, replayer: &str, api: &str, program: &str, skipped: usize) {
    display.succeed("rm -rf theirs ours run.trace && mkdir theirs");
    display.succeed(&format!("apitrace trace --api {api} -o \"$PWD/run.trace\" {program}"));
    display.succeed(&format!("{replayer} --call-nos=false --snapshot-prefix theirs/ --snapshot frame run.trace"));
    record(display, "run", "", program);
    display.succeed("framelens replay run.flens --screenshots ours");
    let (theirs, frames) = (display.succeed("ls theirs/*.png").stdout, display.frames("run.flens").1);
    assert_eq!(theirs.lines().count() as u64, frames, "{program}");
    for (frame, name) in (1..).zip(theirs.lines()).skip(skipped) {
        display.screenshot("ours", frame).expect_same(&display.picture(name));
    }
}

fn compare_every_scene(program: &str, replayer: &str, api: &str) {
    let display = Display::x11(&shell());
    for scene in glmark2_scenes(&display.shell, program) {
        eprintln!("{scene}");
        expect_apitraces_frames(&display.shell, replayer, api, &with_steady_clock(&scene), 0);
    }
}

/// Godot writes into its project.
pub fn prepare_godot(shell: &Shell, driver: &str) -> String {
    shell.with("PROJECT", repository().join("tests/subjects/godot")).succeed("cp -r \"$PROJECT\" godot");
    format!("godot3 --path godot --audio-driver Dummy --video-driver {driver} --fixed-fps 60")
}

fn mpv_line() -> String {
    format!("{MPV} --vo=gpu --gpu-api=opengl --gpu-sw=yes --gpu-context=x11egl {MPV_VIDEO}")
}

fn sweep_frame(shell: &Shell, program: &str, number: u64) {
    eprintln!("{program}");
    record(&Display::x11(shell).shell, "one", &format!("--frames {number}"), program);
    let frame = shell.inspect("one.flens", number);
    crate::views::sweep::ask_everything(&frame);
    frame.close();
}

macro_rules! subjects {
    ($(fn $name:ident() $body:block)*) => {
        $(#[test]
        #[ignore = "long, and needs the large programs"]
        fn $name() $body)*
    };
}

subjects! {
    fn glmark2() {
        check_every_scene("glmark2");
    }

    fn glmark2_es2() {
        check_every_scene("glmark2-es2");
    }

    fn glmark2_as_apitrace_sees_it() {
        compare_every_scene("glmark2", "glretrace", "gl");
    }

    fn glmark2_es2_as_apitrace_sees_it() {
        compare_every_scene("glmark2-es2", "eglretrace", "egl");
    }

    fn godot() {
        for driver in ["GLES3", "GLES2"] {
            let shell = shell().with("FRAMES", "8");
            assert!(record_and_verify(&shell, &prepare_godot(&shell, driver)) >= 7);
        }
    }

    fn godot_as_apitrace_sees_it() {
        let display = Display::x11(&shell().with("FRAMES", "4"));
        // apitrace draws the splash screen before its window has the right size, and saves junk.
        expect_apitraces_frames(&display.shell, "glretrace", "gl", &prepare_godot(&display.shell, "GLES3"), 1);
    }

    fn mpv() {
        assert!(record_and_verify(&shell(), &mpv_line()) >= 60);
    }

    fn supertuxkart() {
        let shell = shell();
        let program = prepare_supertuxkart(&shell).replace("=vulkan", "=gl --disable-dynamic-lights");
        assert!(record_and_verify(&shell, &program) > 10);
    }

    fn views_of_glmark2() {
        let shell = shell();
        for program in ["glmark2", "glmark2-es2"] {
            let scenes = glmark2_scenes(&Display::x11(&shell).shell, program);
            scenes.iter().for_each(|scene| sweep_frame(&shell, scene, 3));
        }
    }

    fn views_of_godot() {
        let shell = shell().with("FRAMES", "6");
        sweep_frame(&shell, &prepare_godot(&shell, "GLES3"), 5);
    }

    fn views_of_mpv() {
        sweep_frame(&shell(), &mpv_line(), 10);
    }

    fn views_of_supertuxkart() {
        let shell = shell();
        sweep_frame(&shell, &prepare_supertuxkart(&shell).replace("=vulkan", "=gl --disable-dynamic-lights"), 45);
    }

    fn views_of_the_demo() {
        sweep_frame(&with_demo(&shell()), "\"$DEMO\" --backend gl --frames 6", 5);
    }

    fn demo() {
        let shell = with_demo(&shell());
        assert!(record_and_verify(&shell, "\"$DEMO\" --backend gl --frames 42") >= 42);
        assert_eq!(shell.frames("run.flens"), (1, 42));
        expect_glitch(&shell, "gl");
    }

    fn demo_asks_through_wgpu() {
        let shell = with_demo(&shell());
        let program = "\"$DEMO\" --backend gl --frames 5 --capture-frame 3";
        let files = record(&Display::x11(&shell).shell, "run", "--on-request", program);
        assert_eq!((verify_all(&shell, files).0, shell.frames("run.flens")), (1, (3, 3)));
    }
}
