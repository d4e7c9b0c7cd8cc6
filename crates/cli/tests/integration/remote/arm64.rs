//! arm64 programs under qemu-user, with the arm64 layer and agent; and the code for Android.

use super::Machine;
use crate::harness::{Display, Driver, Shell, repository, subjects_folder};
use std::path::PathBuf;
use std::process::Command;

/// Runs a task with the toolchain that has the other targets, and gives what it prints.
fn xtask(words: &[&str]) -> String {
    let tools = subjects_folder().join("rust-cross/bin");
    let mut command = Command::new(std::path::Path::new(env!("CARGO_BIN_EXE_framelens")).with_file_name("xtask"));
    command.args(words).env("CARGO", tools.join("cargo")).env("RUSTC", tools.join("rustc"));
    command.env("CARGO_TARGET_DIR", repository().join("target/cross")).env("FRAMELENS_SKIP_LAYER_BUILD", "1");
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs the toolchain for Android"]
fn the_code_for_android_passes_cargo_check() {
    xtask(&["android", "--check"]);
}

/// It says that it is arm64, and runs arm64 programs. Its display is this machine's.
fn board(display: &Display) -> Machine {
    let agents = PathBuf::from(xtask(&["agents", "--processor", "aarch64", "--debug"]).trim());
    let root = subjects_folder().join("arm64");
    let driver = root.join("usr/share/vulkan/icd.d/lvp_icd.aarch64.json");
    let shell = display.shell.with("FRAMELENS_AGENTS", agents);
    let mut board = Machine::ssh(
        shell.with("QEMU_LD_PREFIX", &root).with("VK_ICD_FILENAMES", driver),
        &[&root, "/tmp/.X11-unix".as_ref()],
    );
    for (name, value) in Driver::SystemLavapipe.environment() {
        board.shell = board.shell.with(name, value);
    }
    board.shell = board.shell.with("ARM64", root);
    board
}

#[test]
#[ignore = "long, and needs the arm64 packages"]
fn vkcube_under_qemu() {
    let display = Display::x11(&Shell::on(Driver::SystemLavapipe));
    let board = board(&display);
    let shell = &board.shell;
    let vkcube = "vkcube --c 5 --width 96 --height 96";
    shell.succeed(&format!(
        "framelens capture --on $ON --env DISPLAY=$DISPLAY -o arm64.flens -- $ARM64/usr/bin/{vkcube}"
    ));
    let installed =
        shell.succeed("head -c 20 machine/root/home/tester/.cache/framelens/*/*.so | od -An -tu2 -j18").stdout;
    assert_eq!(installed.trim(), "183", "ELF's number for arm64");
    assert_eq!(shell.verify("arm64.flens --on $ON"), 5);
    shell.succeed("framelens trim arm64.flens --frames 4-5 -o part.flens --on $ON");
    assert_eq!(shell.verify("part.flens --on $ON"), 2);

    // On this processor, the capture draws what vkcube draws here.
    shell.capture(vkcube);
    shell.succeed("framelens replay run.flens --screenshots own && framelens replay arm64.flens --screenshots moved");
    shell.screenshot("moved", 5).expect_same(&shell.screenshot("own", 5));
}

#[test]
#[ignore = "long, and needs the arm64 packages"]
fn opengl_under_qemu() {
    let board = board(&Display::x11(&Shell::on(Driver::SystemLavapipe)));
    let shell = board.shell.with("SOURCES", repository().join("tests/programs"));
    let libraries = "-L$ARM64/usr/lib/aarch64-linux-gnu -Wl,--allow-shlib-undefined -l:libEGL.so.1 -l:libGLESv2.so.2";
    let headers = "-I\"$SOURCES\" -idirafter /usr/include";
    shell.succeed(&format!(
        "aarch64-linux-gnu-gcc -D_GNU_SOURCE {headers} \"$SOURCES/gl/es.c\" -o machine/root/home/tester/es {libraries}"
    ));
    shell.succeed("framelens capture --on $ON -o arm64.flens -- ./es --version 3 --frames 3");
    assert_eq!(shell.verify("arm64.flens --on $ON"), 3);
    shell.expect_frames_of("gl_es --version 3", "arm64.flens", 3);
}
