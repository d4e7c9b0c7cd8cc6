//! Files that cannot be used are refused, with the cause.

use crate::harness::Shell;

const HEADER_BYTES: usize = 16;

#[track_caller]
fn expect_refusal(shell: &Shell, file: &str, cause: &str) {
    for command in ["info", "calls", "events --frame 1", "replay", "save --at 1:1 -o out.png"] {
        shell.run(&format!("framelens {command} {file}")).expect_status(2).expect_message(file).expect_message(cause);
    }
}

#[test]
fn damaged_bytes() {
    let shell = Shell::new();
    shell.capture("stops");
    let whole = shell.read("run.flens");
    for offset in (HEADER_BYTES..whole.len()).step_by(whole.len() / 12).chain([whole.len() - 1]) {
        let (file, mut bytes) = (format!("flipped-at-{offset}.flens"), whole.clone());
        bytes[offset] ^= 0x10;
        shell.write(&file, bytes);
        for command in ["info", "calls", "replay --verify"] {
            shell.run(&format!("framelens {command} {file}")).expect_status(2).expect_message("damaged at byte");
        }
    }
}

#[test]
fn a_file_of_another_kind() {
    let shell = Shell::new();
    for (bytes, cause) in [
        (b"a few lines of text\nand no more\n".as_slice(), "not a framelens capture"),
        (b"GFXR\0\0\0\0\0\0\0\0\0\0\0\0", "GFXReconstruct"),
        (b"", "empty"),
    ] {
        shell.write("other.flens", bytes);
        expect_refusal(&shell, "other.flens", cause);
    }
}

#[test]
fn a_newer_version() {
    let shell = Shell::new();
    shell.capture("stops");
    let mut bytes = shell.read("run.flens");
    bytes[12..HEADER_BYTES].copy_from_slice(&1000u32.to_le_bytes());
    shell.write("newer.flens", bytes);
    expect_refusal(&shell, "newer.flens", "format version 1000");
}

#[test]
fn no_file() {
    let shell = Shell::new();
    expect_refusal(&shell, "missing.flens", "No such file");
    shell.succeed("mkdir folder.flens");
    expect_refusal(&shell, "folder.flens", "not a regular file");
}
