//! Captures that are replayed on a driver other than the one that recorded them.

use crate::harness::{Display, Driver, Picture, Shell, with_steady_clock};
use crate::subjects::{prepare_supertuxkart, prepare_wgpu, record, with_demo};
use crate::views::sweep;
use serde_json::{Value, json};

fn swiftshader(shell: &Shell) -> Shell {
    shell.moved_to(Driver::SwiftShader)
}

fn fake_hardware(shell: &Shell) -> Shell {
    shell.with_fake_hardware().with("FAKE_HARDWARE_QUEUES", "1")
}

#[track_caller]
fn verification(shell: &Shell, arguments: &str, status: i32) -> Value {
    let replay = shell.run(&format!("framelens replay {arguments} --verify --json")).expect_status(status);
    replay.expect_message("so results may differ").expect_valid().json()["verification"].clone()
}

/// A whole run, a late start and a trim, each against what the program itself draws on the second driver.
fn expect_portable(from: &Shell, to: &Shell, program: &str) {
    from.capture(program);
    from.succeed(&format!("framelens capture -o late.flens --frames 4-6 -- {program}"));
    to.succeed("framelens trim run.flens --frames 4-6 -o cut.flens").expect_valid();
    let own = to.own_picture(program);
    for (shell, file) in [(to, "run"), (to, "late"), (to, "cut"), (from, "cut")] {
        let verification = verification(shell, &format!("{file}.flens --screenshots {file}"), 0);
        assert_eq!(verification["verdict"], "matches", "{file}: {verification}");
        shell.screenshot(file, 6).expect_same(&own);
    }
}

fn expect_views(shell: &Shell, file: &str, frame: u64) {
    let frame = shell.inspect(file, frame);
    sweep::ask_everything(&frame);
    frame.close().expect_valid();
}

#[test]
fn lavapipes_choices_replay_on_swiftshader() {
    let shell = Shell::on(Driver::SystemLavapipe);
    let other = swiftshader(&shell).with_validation();
    expect_portable(&shell, &other, "drivers_choices");
    other.succeed("framelens replay late.flens").expect_message("so VK_FORMAT_D32_SFLOAT_S8_UINT stands in");
    let frame = other.inspect("late.flens", 5);
    let at = &frame.events().last().unwrap()["id"];
    let depth = frame.resources().iter().find(|one| one.to_string().contains("_S8_UINT") && one["kind"] == "image");
    let texel =
        frame.ask(json!({"view": "texel", "at": at, "x": 3, "y": 3, "part": {"resource": depth.unwrap()["id"]}}));
    assert!((texel["value"][0].as_f64().unwrap() - 0.5).abs() < 1e-6, "{texel}");
    frame.close().expect_valid();
}

#[test]
fn a_software_drivers_choices_replay_on_hardware() {
    let shell = Shell::on(Driver::SystemLavapipe);
    let hardware = fake_hardware(&shell);
    expect_portable(&shell, &hardware, "drivers_choices");
    expect_views(&hardware, "run.flens", 3);
}

#[test]
fn hardwares_choices_replay_on_a_software_driver() {
    let shell = Shell::on(Driver::SystemLavapipe);
    let hardware = fake_hardware(&shell);
    expect_portable(&hardware, &shell.with_validation(), "drivers_choices");
    assert!(shell.succeed("framelens calls run.flens --frame 2 --json").stdout.contains("\"srcQueueFamilyIndex\":1"));
}

#[test]
fn aliases_addresses_and_late_signals_hold_on_hardware() {
    for program in ["aliasing", "unnamed_use", "pending_synchronisation"] {
        let shell = Shell::on(Driver::SystemLavapipe);
        expect_portable(&shell, &fake_hardware(&shell), program);
    }
}

#[test]
fn what_is_used_and_lacking_is_named_before_the_first_frame() {
    let shell = Shell::on(Driver::SystemLavapipe);
    let cases: [(_, &[_]); 3] = [
        ("drivers_choices --logic-op 1", &["logicOp"]),
        ("transform_feedback", &["VK_EXT_transform_feedback"]),
        ("vertex_stages", &["geometryShader", "tessellationShader", "drawIndirectCount"]),
    ];
    for (program, names) in cases {
        shell.capture(program);
        let refusal = swiftshader(&shell).run("framelens replay run.flens --screenshots shots").expect_status(3);
        let refusal = names
            .iter()
            .fold(refusal.expect_message("lacks what the capture uses"), |all, one| all.expect_message(one));
        assert!(!refusal.stderr.contains("wideLines") && !refusal.stderr.contains("in frame"), "{refusal}");
        assert!(!shell.path("shots/frame-000001.png").exists());
    }
}

#[test]
fn a_lost_draw_is_beyond_the_tolerance() {
    let shell = Shell::on(Driver::SystemLavapipe);
    shell.capture("stops");
    let verification = verification(&shell.with_fault("drop-draw:1"), "run.flens", 1);
    assert_eq!(verification["verdict"], "replay_differs");
    assert!(verification["tolerance"]["largest"].as_u64() > verification["tolerance"]["allowed"].as_u64());
}

/// Few pixels may be far apart, and all must be near on average.
#[track_caller]
fn expect_close(picture: &Picture, own: &Picture) {
    assert_eq!(picture.pixels.len(), own.pixels.len());
    let apart = |(one, other): (&[u8; 3], &[u8; 3])| (0..3).map(|at| usize::from(one[at].abs_diff(other[at]))).max();
    let distances: Vec<usize> = picture.pixels.iter().zip(&own.pixels).filter_map(apart).collect();
    let (all, far) = (distances.len(), distances.iter().filter(|&&distance| distance > 32).count());
    assert!(far * 100 <= all && distances.iter().sum::<usize>() <= 2 * all, "{} is unlike {}", picture.name, own.name);
}

/// Records on each driver, and replays the first's capture on the second.
fn expect_like_its_own(from: &Shell, to: &Shell, program: &str) {
    let display = Display::x11(from);
    for (name, shell) in [("first", from), ("second", to)] {
        record(&shell.with("DISPLAY", display.shell.variable("DISPLAY")), name, "", program);
    }
    let last = from.frames("first.flens").1;
    let verification = verification(to, "first.flens --screenshots moved", 0);
    assert_eq!(verification["pictures"]["compared"], last, "{verification}");
    to.verify("second.flens --screenshots own");
    expect_close(&to.screenshot("moved", last), &to.screenshot("own", last));
}

#[test]
fn vkcube_replays_on_swiftshader_and_on_hardware() {
    let shell = Shell::on(Driver::SystemLavapipe);
    expect_like_its_own(&shell, &swiftshader(&shell), "vkcube --c 5");
    assert_eq!(verification(&swiftshader(&shell), "first.flens", 0)["verdict"], "close");
    assert_eq!(verification(&fake_hardware(&shell), "first.flens", 0)["verdict"], "matches");
}

#[test]
fn drawstorm_from_hardware_replays_on_a_software_driver() {
    let shell = Shell::on(Driver::SystemLavapipe);
    let program = "drawstorm --window 1 --frames 3 --draws 200 --mapped-mib 1";
    expect_like_its_own(&fake_hardware(&shell), &shell, program);
}

/// Mesa's other software driver rounds and filters in its own way, and has only OpenGL 3.3.
fn softpipe(shell: &Shell) -> Shell {
    shell.with("GALLIUM_DRIVER", "softpipe")
}

#[test]
fn opengl_replays_on_another_driver_within_the_tolerance() {
    let shell = Shell::on(Driver::SystemLavapipe);
    let program = with_steady_clock("glmark2 -s 128x128 -b texture:nframes=3:texture-filter=mipmap");
    expect_like_its_own(&shell, &softpipe(&shell), &program);
    assert_eq!(verification(&softpipe(&shell), "first.flens", 0)["verdict"], "close");
    softpipe(&shell).succeed("framelens trim first.flens --frames 2-3 -o cut.flens");
    assert_eq!(verification(&softpipe(&shell), "cut.flens", 0)["verdict"], "close");
    verification(&shell, "cut.flens", 0);
}

#[test]
fn missing_versions_and_extensions_of_opengl_are_named_before_the_first_frame() {
    let shell = Shell::on(Driver::SystemLavapipe);
    shell.capture("gl_mappings");
    let older =
        shell.with("MESA_GL_VERSION_OVERRIDE", "3.3").with("MESA_EXTENSION_OVERRIDE", "-GL_ARB_direct_state_access");
    let refusal = older.run("framelens replay run.flens --screenshots shots").expect_status(3);
    refusal.expect_message("lacks what the capture uses").expect_message("or GL_ARB_direct_state_access");
    assert!(!shell.path("shots/frame-000001.png").exists());
}

#[test]
#[ignore = "long, and needs the large programs"]
fn wgpu_and_the_demo_replay_elsewhere() {
    for is_demo in [false, true] {
        for direction in 0..3 {
            let shell = Shell::on(Driver::SystemLavapipe);
            let (shell, program) =
                if is_demo { (with_demo(&shell), "\"$DEMO\" --frames 5") } else { prepare_wgpu(&shell) };
            let (hardware, other) = (fake_hardware(&shell), swiftshader(&shell));
            let (from, to) = [(&shell, &other), (&shell, &hardware), (&hardware, &shell)][direction];
            if is_demo && direction == 0 {
                // SwiftShader has no Xlib windows, so the demo has no picture of its own there.
                record(&Display::x11(from).shell, "first", "", program);
                assert_eq!(verification(to, "first.flens", 0)["verdict"], "close");
            } else {
                expect_like_its_own(from, to, program);
            }
            expect_views(to, "first.flens", 1);
        }
    }
}

/// It never draws the same twice, so only its signatures can be the reference.
#[test]
#[ignore = "long, and needs the large programs"]
fn supertuxkart_replays_elsewhere() {
    let shell = Shell::on(Driver::Lavapipe26);
    record(&Display::x11(&shell).shell, "run", "", &prepare_supertuxkart(&shell));
    assert_eq!(verification(&fake_hardware(&shell), "run.flens", 0)["verdict"], "matches");
    swiftshader(&shell).run("framelens replay run.flens").expect_status(3).expect_message("shaderDrawParameters");
}

#[test]
#[ignore = "long"]
fn every_program_replays_to_and_from_hardware() {
    // Debian's validation layer cannot bear the first, and the others need a display.
    let is_plain = |line: &&&str| !["ignored_members", "--window", "--system"].iter().any(|word| line.contains(word));
    for program in crate::programs::PROGRAMS.iter().filter(is_plain) {
        let shell = Shell::on(Driver::SystemLavapipe);
        let hardware = shell.with_fake_hardware();
        expect_portable(&hardware, &shell, program);
        expect_portable(&shell, &hardware, program);
        expect_views(&hardware, "late.flens", 5);
    }
}
