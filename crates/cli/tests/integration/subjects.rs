//! Programs that others wrote, and the demo, on each driver that runs them.

use crate::harness::{Display, Driver, Running, Shell, repository, subjects_folder};

/// Records a program on a display and with no network, as NAME.flens and so on, and gives those files.
pub fn record(shell: &Shell, name: &str, options: &str, program: &str) -> Vec<String> {
    let offline = "unshare --map-root-user --net sh -c 'ip link set lo up && exec \"$@\"' sh";
    shell.succeed(&format!("{offline} framelens capture -o {name}.flens {options} -- {program}"));
    let mut files = shell.files_named(".flens");
    files.retain(|file| file.starts_with(name));
    files
}

/// Verifies each file with no display. Gives the largest number of pictures in one file, and that file.
pub fn verify_all(shell: &Shell, files: Vec<String>) -> (u64, String) {
    let pictures = files.into_iter().map(|file| {
        assert_eq!(shell.info(&file)["unrecorded"], serde_json::json!([]));
        (shell.verify(&file), file)
    });
    pictures.max().unwrap()
}

/// Verifies a whole run, some of its middle frames after `trim`, and the same frames of a second run, from a
/// keyframe. Gives the largest number of pictures in one file of the whole run.
pub fn record_and_verify(shell: &Shell, program: &str) -> u64 {
    record_and_verify_with(shell, "", program)
}

fn record_and_verify_with(shell: &Shell, options: &str, program: &str) -> u64 {
    let display = Display::x11(shell);
    let (pictures, whole) = verify_all(shell, record(&display.shell, "run", options, program));
    let frames = shell.frames(&whole).1;
    // Before the middle, since some subjects run for a time rather than for a number of frames.
    let first = frames.div_ceil(3);
    let last = frames.min(first + 2);
    let range = format!("--frames {first}-{last}");

    shell.succeed(&format!("framelens trim {whole} {range} -o cut.flens"));
    assert_eq!(shell.frames("cut.flens"), (first, last));
    assert_eq!(shell.verify("cut.flens"), last - first + 1);
    assert_eq!(shell.ids_and_targets("cut.flens", last), shell.ids_and_targets(&whole, last));

    let (late_pictures, late) =
        verify_all(shell, record(&display.shell, "late", &format!("{options} {range}"), program));
    assert_eq!((shell.frames(&late), late_pictures), ((first, last), last - first + 1));
    pictures
}

pub fn with_subjects(shell: &Shell) -> Shell {
    shell.with("SUBJECTS", repository().join("tests/subjects"))
}

fn vkcube(shell: &Shell) {
    assert_eq!(record_and_verify(shell, "vkcube --c 100"), 100);
}

fn vkd3d_gears(shell: &Shell) {
    // It runs until Escape.
    let script =
        "vkd3d-gears & xdotool search --sync --onlyvisible --name Gears sleep 5 mousemove 100 100 key Escape; wait $!";
    assert!(record_and_verify(shell, &format!("sh -c '{script}'")) > 0);
}

pub const MPV: &str = "mpv --no-config --no-audio --untimed --framedrop=no --geometry=320x180 --frames=60";
pub const MPV_VIDEO: &str = "av://lavfi:testsrc2=s=320x180";

pub fn mpv_line() -> String {
    let device = "\"--vulkan-device=$(vulkaninfo --summary | sed -n 's/.*deviceName *= //p')\"";
    format!("{MPV} --vo=gpu-next --gpu-api=vulkan {device} {MPV_VIDEO}")
}

fn mpv(shell: &Shell) {
    assert!(record_and_verify(shell, &mpv_line()) >= 60);
}

/// It never presents, so its run is one frame.
pub fn prepare_wgpu(shell: &Shell) -> (Shell, &'static str) {
    let shell = with_subjects(shell).with("WGPU_BACKEND_TYPE", "Vulkan").with("VENV", subjects_folder().join("venv"));
    (shell, "\"$VENV/bin/python\" \"$SUBJECTS/boxes.py\" 10")
}

fn wgpu(shell: &Shell) {
    let (shell, program) = prepare_wgpu(shell);
    assert_eq!(record_and_verify(&shell, program), 1);
    // Only its submits give it a middle to start from.
    verify_all(&shell, record(&shell, "submits", "--frame-end submit", program));
    let last = shell.frames("submits.flens").1;
    let range = format!("--frames {}-{last}", last / 2);
    shell.succeed(&format!("framelens trim submits.flens {range} -o trimmed-half.flens"));
    assert!(shell.verify("trimmed-half.flens") > 0);
    assert!(verify_all(&shell, record(&shell, "half", &format!("--frame-end submit {range}"), program)).0 > 0);
}

pub fn prepare_supertuxkart(shell: &Shell) -> String {
    // Without an answer it asks whether it may use the internet, and waits.
    let settings = r#"<?xml version="1.0"?><stkconfig version="8"><enable_internet value="2"/></stkconfig>"#;
    shell.write(".config/supertuxkart/config-0.10/config.xml", settings);
    let race = "--seed=1 --track=hacienda --numkarts=2 --profile-time=1 --race-now";
    format!("supertuxkart --no-sound --windowed --screensize=320x240 {race} --render-driver=vulkan")
}

fn supertuxkart(shell: &Shell) {
    assert!(record_and_verify(shell, &prepare_supertuxkart(shell)) > 10);
}

const ZINK: &str = "env MESA_LOADER_DRIVER_OVERRIDE=zink GALLIUM_DRIVER=zink LIBGL_ALWAYS_SOFTWARE=1";

fn zink(shell: &Shell) {
    let program = format!("{ZINK} glmark2 -s 64x64 -b ideas:nframes=500:duration=1000");
    assert!(record_and_verify_with(shell, "--api vulkan", &program) >= 500);
    assert_eq!(shell.info("run.flens")["api"], "vulkan");
}

/// By default the calls are the program's own, and not its driver's.
fn zink_from_above(shell: &Shell) {
    let program = format!("{ZINK} glmark2 -s 64x64 -b build:nframes=20:duration=1000");
    let [file] = record(&Display::x11(shell).shell, "run", "", &program).try_into().unwrap();
    let info = shell.info(&file);
    assert!(info["api"] == "gl" && info["devices"].to_string().contains("zink"), "{info}");
    shell.succeed("framelens replay run.flens --screenshots shots");
    assert!(shell.screenshot("shots", 20).pixels.iter().any(|pixel| *pixel != [0; 3]));
}

fn chromium(backend: &str) -> String {
    let options = "--no-sandbox --no-first-run --disable-background-networking --ignore-gpu-blocklist";
    format!("chromium {options} --use-angle={backend} \"--app=file://$SUBJECTS/webgl.html\"")
}

fn angle(shell: &Shell) {
    assert!(record_and_verify_with(&with_subjects(shell), "--api vulkan", &chromium("vulkan")) > 10);
}

/// The page closes the browser only once it has drawn all its frames.
fn angle_by_default(shell: &Shell) {
    let display = Display::x11(&with_subjects(shell));
    for backend in ["vulkan", "gl"] {
        let files = record(&display.shell, backend, "", &chromium(backend));
        assert!(verify_all(shell, files).0 > 10);
    }
}

pub fn with_demo(shell: &Shell) -> Shell {
    shell.with("DEMO", repository().join("demo/target/debug/framelens-demo"))
}

fn demo(shell: &Shell) {
    let shell = with_demo(shell);
    assert_eq!(record_and_verify(&shell, "\"$DEMO\""), 60);
    expect_glitch(&shell, "vulkan");
}

fn demo_glitch_after_it_has_passed(shell: &Shell) {
    let shell = with_demo(shell);
    let display = Display::x11(&shell);
    let mut running =
        Running::start(&display.shell, "framelens capture -o run.flens --last 300 --", "\"$DEMO\" --frames 1000000");
    running.wait_for_frames(50);
    shell.succeed("framelens trigger");
    running.end();
    assert!(shell.verify("run.flens") > 0);
    expect_glitch(&shell, "vulkan");
}

fn demo_asks_through_wgpu(shell: &Shell) {
    let shell = with_demo(shell);
    let display = Display::x11(&shell);
    for (name, options) in [("window", ""), ("offscreen", "--offscreen")] {
        let program = format!("\"$DEMO\" {options} --frames 42 --capture-frame 40");
        let [file] = record(&display.shell, name, "--on-request", &program).try_into().unwrap();
        assert_eq!(shell.verify(&format!("{file} --screenshots {name}")), 1);
    }
    assert_eq!(shell.frames("window.flens"), (40, 40));
    shell.succeed("\"$DEMO\" --offscreen --frames 40 --picture own.png");
    shell.screenshot("window", 40).expect_same(&shell.picture("own.png"));
    shell.screenshot("offscreen", shell.frames("offscreen.flens").0).expect_same(&shell.picture("own.png"));
}

/// Expects run.flens to show the demo's glitch in frames 40 and 41, and not in the frames beside them.
pub fn expect_glitch(shell: &Shell, backend: &str) {
    shell.succeed("framelens replay run.flens --frames 39-42 --screenshots shots");
    for (frame, glitches) in [(39, false), (40, true), (41, true), (42, false)] {
        shell.succeed(&format!(
            "\"$DEMO\" --backend {backend} --offscreen --no-glitch --frames {frame} --picture sound.png"
        ));
        let differs = shell.screenshot("shots", frame).pixels != shell.picture("sound.png").pixels;
        assert_eq!(differs, glitches, "frame {frame}");
    }
}

fn vkcube_as_gfxreconstruct_sees_it(shell: &Shell) {
    let display = Display::x11(shell);
    let variables = "GFXRECON_CAPTURE_FILE=cube.gfxr GFXRECON_CAPTURE_FILE_TIMESTAMP=false";
    display.shell.succeed(&format!("VK_INSTANCE_LAYERS=VK_LAYER_LUNARG_gfxreconstruct {variables} vkcube --c 20"));
    display.shell.succeed("gfxrecon-replay --sync --screenshot-all cube.gfxr");
    display.shell.capture("vkcube --c 20");
    shell.succeed("framelens replay run.flens --screenshots shots");
    for frame in 1..=20 {
        shell.screenshot("shots", frame).expect_same(&shell.picture(&format!("screenshot_frame_{frame}.bmp")));
    }
}

macro_rules! on_drivers {
    ($($module:ident ($driver:ident): $($subject:ident),*;)*) => {
        $(mod $module {
            $(#[test]
            #[ignore = "long, and needs the large programs"]
            fn $subject() {
                super::$subject(&super::Shell::on(super::Driver::$driver));
            })*
        })*
    };
}

// On lavapipe 22.3, SuperTuxKart sometimes stalls for minutes even without framelens.
on_drivers! {
    system_lavapipe (SystemLavapipe):
        vkcube, vkd3d_gears, mpv, wgpu, zink, zink_from_above, demo, demo_glitch_after_it_has_passed, demo_asks_through_wgpu,
        vkcube_as_gfxreconstruct_sees_it;
    lavapipe_26 (Lavapipe26): vkcube, vkd3d_gears, mpv, wgpu, supertuxkart, zink, zink_from_above, angle, angle_by_default, demo,
        demo_glitch_after_it_has_passed, demo_asks_through_wgpu;
    swiftshader (SwiftShader): vkcube;
}
