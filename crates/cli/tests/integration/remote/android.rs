//! A real adb and adbd, with stand-ins for Android's own commands. The device's agent and layer are Linux's.

use super::{ENDLESS, Machine};
use crate::harness::{Display, Shell, repository, subjects_folder};
use serde_json::json;

const APP: &str = "com.example.game";
const APP_USER: u32 = 10_001;
/// As the user had them.
const SETTINGS: &str = "enable_gpu_debug_layers=0 gpu_debug_app=org.other.app gpu_debug_layers=VK_LAYER_a:VK_LAYER_b ";

fn install(device: &Machine, package: &str, program: &str, user: u32, is_debuggable: bool) {
    let mark = if is_debuggable { "debuggable" } else { "release" };
    let app = format!("mkdir -p /data/app/{package}; cd /data/app/{package}; echo {program} >program; touch {mark}");
    device.shell.succeed(&format!("inside sh -ec '{app}; install -d -m 700 -o {user} -g {user} /data/data/{package}'"));
}

fn device_with(shell: Shell, program: &str) -> Machine {
    let mut device = Machine::start(shell, "adb", &subjects_folder().join("adb"), &[]);
    let agents = format!("agents/{}-linux-android", std::env::consts::ARCH);
    device.shell.succeed(&format!("mkdir agents; f=$(command -v framelens); ln -s \"${{f%/*}}\" {agents}"));
    device.shell = device.shell.with("FRAMELENS_AGENTS", "agents");
    install(&device, APP, program, APP_USER, true);
    for setting in SETTINGS.split_whitespace() {
        device.shell.succeed(&format!("adb shell settings put global {}", setting.replace('=', " ")));
    }
    device
}

fn settings(device: &Machine) -> String {
    let line = r#"inside sh -c 'cd /data/system; for f in global.*; do printf "%s=%s " ${f#*.} $(cat $f); done'"#;
    device.shell.succeed(line).stdout
}

#[test]
#[ignore = "needs adbd"]
fn devices_and_packages_are_listed_with_what_is_wrong() {
    let device = device_with(Shell::new(), "dies");
    let shell = &device.shell;
    install(&device, "com.example.store", "dies", 10_002, false);
    assert_eq!(shell.succeed("framelens packages --json").json(), json!({"packages": [APP]}));
    assert!(device.json("devices")["devices"][0]["name"].as_str().unwrap().contains("llvmpipe"));
    assert_eq!(device.json("doctor")["ok"], true);

    // One asks for a key for ever, and one never answers.
    let script = repository().join("tests/remote/unready_devices.py");
    let _unready = shell.with("SCRIPT", script).start(r#"inside /usr/bin/python3 -c "$(cat "$SCRIPT")""#);
    shell.wait_until("adb sees them", || {
        shell
            .run("adb connect 127.0.0.1:6001; timeout 1 adb connect 127.0.0.1:6002; adb devices | grep unauthorized")
            .stdout
            .contains("unauthorized")
    });
    let listed = shell.succeed("framelens devices --json").json()["android"].take();
    let state =
        |on: &str| listed.as_array().unwrap().iter().find(|one| one["on"] == on).map(|one| one["state"].clone());
    assert_eq!(state("adb:emulator-5554"), Some(json!("device")));
    assert_eq!(state("adb:127.0.0.1:6001"), Some(json!("unauthorized")));
    assert_eq!(state("adb:127.0.0.1:6002"), Some(json!("offline")));

    for (line, status, part) in [
        ("packages --on adb:127.0.0.1:6001", 3, "allow USB debugging"),
        ("packages --on adb:127.0.0.1:6002", 3, "it is offline"),
        ("packages --on adb:absent", 3, "adb does not see it"),
        ("packages", 3, "more than one"),
        ("capture --on $ON -- com.example.store", 2, "not debuggable"),
        ("capture --on $ON -- com.example.absent", 2, "unknown package"),
        ("capture --on $ON -- /system/bin/ls", 2, "PACKAGE/ACTIVITY"),
        ("capture --on $ON -- com.example.game/.Absent", 2, "does not exist"),
        ("capture --on $ON --env A=b -- com.example.game", 2, "no variables"),
    ] {
        shell.run(&format!("framelens {line}")).expect_status(status).expect_message(part);
    }
    assert_eq!(settings(&device), SETTINGS);
    shell
        .run("FRAMELENS_AGENTS=none framelens packages --on $ON")
        .expect_status(3)
        .expect_message("cargo xtask android");
    shell.succeed("adb -s emulator-5554 shell 'echo 28 >/data/system/sdk'");
    shell.run("framelens packages --on $ON").expect_status(3).expect_message("needs Android 10");
}

#[test]
#[ignore = "needs adbd"]
fn an_app_is_recorded_replayed_and_profiled_there() {
    let device = device_with(Shell::new(), "dies");
    let (shell, word) = (&device.shell, r#"it's "$HOME" `id` *"#);
    shell
        .with("WORD", word)
        .succeed(&format!(r#"framelens capture --on $ON -- {APP} --ei frames 4 --es title "$WORD""#));
    let intent = shell.succeed("adb shell cat /data/system/last-intent").stdout;
    assert_eq!(intent.split_terminator('\0').collect::<Vec<_>>(), ["--ei", "frames", "4", "--es", "title", word]);
    assert_eq!(settings(&device), SETTINGS);
    let file = format!("{APP}.flens");
    shell.expect_frames_of("dies", &file, 4);
    assert_eq!(shell.verify(&format!("{file} --on $ON")), 4);
    device.expect_views_as_here(&file);
}

#[test]
#[ignore = "needs adbd"]
fn an_app_is_recorded_through_the_gles_layer() {
    let device = device_with(Shell::new(), "gl_as_android");
    let shell = &device.shell;
    shell.succeed(&format!("framelens capture --on $ON -o run.flens -- {APP}"));
    assert_eq!(shell.info("run.flens")["api"], "gl");
    shell.expect_frames_of("gl_as_android", "run.flens", 6);
    assert_eq!(shell.verify("run.flens --on $ON"), 6);
    shell
        .run(&format!("framelens capture --on $ON --api vulkan -- {APP}"))
        .expect_status(3)
        .expect_message("did not use Vulkan");
    assert_eq!(settings(&device), SETTINGS);
}

#[test]
#[ignore = "needs adbd"]
fn every_trigger_works() {
    let display = Display::x11(&Shell::new());
    let device = device_with(display.shell.clone(), "dies");
    let shell = &device.shell;
    let capture = |options: &str, extras: &str| {
        shell.succeed(&format!("framelens capture --on $ON -o run.flens {options} -- {APP} {extras}"));
        shell.frames("run.flens")
    };
    capture("--frames 3-4", "");
    assert_eq!(shell.expect_part_of("dies", "run.flens"), (3, 4));
    assert_eq!(capture("--last 5", "--ei frames 40").1, 40);

    let start =
        |options: &str| shell.start(&format!("framelens capture --on $ON {options} -- {APP} --ei frames {ENDLESS}"));
    for (options, name) in [("--after 0.5 --count 2", "after.flens"), ("--slower-than 0.001", "slow.flens")] {
        let mut host = start(&format!("{options} -o {name}"));
        shell.wait_until("the capture is here", || shell.path(name).exists());
        assert_eq!(host.end_with(libc::SIGINT), Some(0));
        assert!(shell.verify(name) >= 2);
    }

    let mut host = start("--on-request -o asked.flens");
    device.wait_for_frames(1);
    let (frames, path) = device.trigger("--count 3");
    assert_eq!(shell.expect_part_of("dies", &path), frames);
    shell.succeed("xdotool keydown F12");
    shell.wait_until("the key's capture is here", || shell.path("asked.2.flens").exists());
    assert_eq!(host.end_with(libc::SIGTERM), Some(0));
    assert!(shell.expect_part_of("dies", "asked.2.flens").0 > frames.1);
    assert_eq!(settings(&device), SETTINGS);
    shell.run(&format!("adb shell pidof {APP}")).expect_status(1);

    install(&device, APP, "capture_labels", APP_USER, true);
    assert_eq!(capture("--on-request", "--ei begin 2 --ei end 3"), (2, 3));
}

#[test]
#[ignore = "needs adbd"]
fn only_adbs_user_reaches_a_running_app() {
    let device = device_with(Shell::new(), "dies");
    let (shell, before) = (&device.shell, device.open_ports());
    let _host = shell.start(&format!("framelens capture --on $ON --on-request -- {APP} --ei frames {ENDLESS}"));
    let socket = format!("/data/data/{APP}/framelens/control/{}.socket", device.wait_for_frames(1)["pid"]);
    assert_eq!(device.open_ports(), before);
    let sockets = shell.succeed("inside cat /proc/net/unix").stdout;
    assert!(sockets.contains("framelens/control") && !sockets.contains("@framelens"), "{sockets}");
    let ask = format!(
        r#"import socket; s = socket.socket(socket.AF_UNIX); s.connect('{socket}'); s.send(b'"Status"\n'); print(s.recv(9))"#
    );
    let as_user = |user: u32| {
        shell
            .with("ASK", &ask)
            .run(&format!(
                "inside setpriv --reuid {user} --regid {user} --clear-groups /usr/bin/python3 -c \"$ASK\" 2>&1"
            ))
            .stdout
    };
    assert!(as_user(APP_USER).contains("Target"), "`run-as` makes adb's user this one");
    assert!(as_user(APP_USER + 1).contains("Permission denied"));
    // Root passes the folders, and is then turned away.
    assert!(!as_user(0).contains("Target"));
}

#[test]
#[ignore = "needs adbd"]
fn settings_are_restored_after_a_crash_and_captures_wait() {
    let device = device_with(Shell::new(), "dies");
    let shell = &device.shell;
    let line = format!("framelens capture --on $ON -o run.flens --on-request -- {APP} --ei frames {ENDLESS}");
    let mut host = shell.start(&line);
    device.wait_for_frames(1);
    assert!(settings(&device).contains(&format!("layers=1 gpu_debug_app={APP} ")), "another link leaves them");
    host.end_with(libc::SIGKILL);
    shell.wait_until("the device restores them", || settings(&device) == SETTINGS);
    let (frames, _) = device.trigger("");
    assert_eq!((device.waiting(), shell.files_named(".flens").len()), (1, 0));

    // As when the battery runs out.
    let mut host = shell.start(&line);
    shell.wait_until("the app starts again", || settings(&device).contains("layers=1"));
    device.wait_for_frames(1);
    host.signal(libc::SIGSTOP);
    shell.succeed(&format!("inside sh -c 'kill -KILL $(pidof framelens-agent {APP})'"));
    host.end_with(libc::SIGKILL);
    assert_ne!(settings(&device), SETTINGS);
    // Android cannot leave out a layer that has nowhere to record, so the app must run under it.
    shell.succeed(&format!(
        "adb shell 'run-as {APP} rm libVkLayer_framelens.settings; am start -n {APP}/.Main --ei frames {ENDLESS}'"
    ));
    shell.wait_until("it runs", || {
        shell.succeed("adb shell cat /data/system/log").stdout.contains("not being recorded")
    });
    shell.succeed("framelens fetch --on $ON");
    assert_eq!(settings(&device), SETTINGS);
    assert_eq!(shell.expect_part_of("dies", "run.flens"), frames);
    shell.succeed(&format!("adb shell pidof {APP}"));
}

#[test]
#[ignore = "needs adbd"]
fn transfers_go_on_from_where_a_link_dropped() {
    device_with(Shell::new(), "lasting_contents").expect_transfers_to_resume(APP, "lasting_contents");
}
