//! Builds each example, and runs it with no tool, under RenderDoc and under framelens.

#![cfg(target_os = "linux")]
// Clippy's exception for tests does not reach their helpers.
#![allow(clippy::unwrap_used)]

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;
use tempfile::TempDir;

const UNATTACHED: &str = "attached: false\ncaptured: false\n";
const CAPTURED: &str = "attached: true\ncaptured: true\n";

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}; `./dev test` installs it"));
    let (out, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?}: {}\n{out}{errors}", output.status);
    out.into_owned()
}

fn target() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()
}

/// One run of an example, in an empty folder.
struct Example {
    words: Vec<OsString>,
    folder: TempDir,
}

impl Example {
    fn made_in() -> PathBuf {
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("app-examples")
    }

    fn new(words: Vec<OsString>) -> Self {
        Self { words, folder: TempDir::new().unwrap() }
    }

    fn cargo(name: &str) -> Self {
        Self::make("libscene.so");
        // `cargo test --test examples` does not build them.
        static BUILT: Once = Once::new();
        BUILT.call_once(|| {
            let build = ["build", "--package", env!("CARGO_PKG_NAME"), "--examples", "--target-dir"];
            output_of(Command::new(env!("CARGO")).args(build).arg(target()));
        });
        Self::new(vec![target().join("debug/examples").join(name).into()])
    }

    fn make(name: &str) -> Self {
        let out = Self::made_in();
        fs::create_dir_all(&out).unwrap();
        // A lock on a file, since each test may be a process of its own.
        let lock = File::create(out.join("lock")).unwrap();
        lock.lock().unwrap();
        let file = out.join(name);
        output_of(Command::new("make").args(["-C", "examples"]).arg(format!("OUT={}", out.display())).arg(&file));
        Self::new(if name.ends_with(".exe") { vec!["mono".into(), file.into()] } else { vec![file.into()] })
    }

    /// Runs the example under `launcher`, which may be empty.
    fn run(&self, launcher: &[&str]) -> String {
        let mut command = Command::new("env");
        command.args(launcher).args(&self.words).current_dir(&self.folder).env("LD_LIBRARY_PATH", Self::made_in());
        // RenderDoc keeps its settings and logs there.
        let home = TempDir::new().unwrap();
        output_of(command.env("HOME", home.path()).env("RENDERDOC_TEMP", home.path()))
    }

    fn run_under_renderdoc(&self) -> String {
        // RenderDoc listens on every interface, so it gets a network of its own where the system allows that.
        let unshare = ["unshare", "--map-root-user", "--net"];
        let allowed = Command::new("env").args(unshare).arg("true").output().unwrap().status.success();
        let template = self.folder.path().join("out");
        let capture = ["renderdoccmd", "capture", "--wait-for-exit", "-c", template.to_str().unwrap()];
        let printed = self.run(&[if allowed { &unshare[..] } else { &[] }, &capture].concat());
        printed.split_inclusive('\n').filter(|line| !line.starts_with("Launching")).collect()
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn only_file(folder: &Path, extension: &str) -> PathBuf {
    match &files_in(folder)[..] {
        [file] if file.extension().is_some_and(|found| found == extension) => file.clone(),
        files => panic!("expected one .{extension} file, and found {files:?}"),
    }
}

fn does_nothing(example: &Example) {
    assert_eq!(example.run(&[]), UNATTACHED);
    assert_eq!(files_in(example.folder.path()), [] as [PathBuf; 0]);
}

fn renderdoc_gets_the_green_submit(example: &Example) {
    assert_eq!(example.run_under_renderdoc(), CAPTURED);
    let capture = only_file(example.folder.path(), "rdc");
    let xml = capture.with_extension("xml");
    output_of(Command::new("renderdoccmd").args(["convert", "-c", "xml", "-f"]).arg(&capture).arg("-o").arg(&xml));
    let xml = fs::read_to_string(xml).unwrap();
    assert_eq!(xml.matches(r#"name="vkQueueSubmit""#).count(), 1);
    let (_, clear) = xml.split_once(r#"name="pClearValues""#).unwrap();
    let numbers = clear.split(['<', '>']).filter_map(|text| text.parse().ok());
    assert_eq!(numbers.take(3).collect::<Vec<f32>>(), [0.0, 1.0, 0.0]);
}

fn framelens_gets_the_green_submit(example: &Example) {
    let framelens = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("framelens");
    assert!(framelens.exists(), "run `cargo build --workspace` first");
    let printed = example.run(&[framelens.to_str().unwrap(), "capture", "--on-request", "-o", "out.flens", "--"]);
    assert!(printed.contains(CAPTURED), "{printed}");
    let capture = only_file(example.folder.path(), "flens");
    let shots = example.folder.path().join("shots");
    output_of(Command::new(framelens).arg("replay").arg(capture).args(["--verify", "--screenshots"]).arg(&shots));

    let file = BufReader::new(File::open(only_file(&shots, "png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let picture = reader.next_frame(&mut pixels).unwrap();
    let colour_at = |x: usize, y: usize| &pixels[y * picture.line_size + x * picture.color_type.samples()..][..3];
    assert_eq!([colour_at(0, 0), colour_at(32, 32)], [[0, 255, 0], [255, 255, 255]]);
}

macro_rules! test_examples {
    ($($name:ident: $example:expr,)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn with_no_tool() {
                does_nothing(&$example);
            }

            #[test]
            fn under_renderdoc() {
                renderdoc_gets_the_green_submit(&$example);
            }

            #[test]
            fn under_framelens() {
                framelens_gets_the_green_submit(&$example);
            }
        }
    )*};
}

test_examples! {
    c: Example::make("one_submit_c"),
    cpp: Example::make("one_submit_cpp"),
    csharp: Example::make("OneSubmit.exe"),
    rust: Example::cargo("one_submit"),
    renderdoc_crate: Example::cargo("renderdoc_crate"),
}

#[test]
fn builds_for_other_systems_ignore_a_tool() {
    for name in ["elsewhere_c", "Elsewhere.exe"] {
        assert_eq!(Example::make(name).run_under_renderdoc(), UNATTACHED, "{name}");
    }
}
