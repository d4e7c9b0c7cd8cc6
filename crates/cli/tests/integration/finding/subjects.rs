//! Advice about programs that others wrote, and comparisons of them with themselves.

use crate::gl::subjects::prepare_godot;
use crate::harness::{Display, Driver, Shell};
use crate::subjects::{prepare_supertuxkart, record};

/// They have no faults, and still show their own pictures without the draws that are called waste.
fn check(shell: &Shell, frame: u32, program: &str) {
    let file = record(&Display::x11(shell).shell, "run", &format!("--frames {frame}"), program).remove(0);
    let advice = shell.succeed(&format!("framelens advise {file} --rounds 0 --json")).json();
    assert_eq!(advice["notes"], serde_json::json!([]));
    for finding in advice["findings"].as_array().unwrap() {
        assert!(finding["kind"] != "nan" && finding["kind"] != "unwritten_read", "{finding}");
        if let Some(events) = finding["edit"]["events"].as_array() {
            let events: Vec<_> = events.iter().map(|event| event.as_str().unwrap()).collect();
            assert_eq!(shell.verify(&format!("{file} --disable {}", events.join(","))), 1);
        }
    }
    assert_eq!(shell.succeed(&format!("framelens diff {file} {file} --json")).json()["unlike"], 0);
}

#[test]
#[ignore = "long, and needs the large programs"]
fn supertuxkart_on_vulkan() {
    let shell = Shell::on(Driver::Lavapipe26);
    check(&shell, 40, &prepare_supertuxkart(&shell));
}

#[test]
#[ignore = "long, and needs the large programs"]
fn supertuxkart_on_gl() {
    let shell = Shell::on(Driver::SystemLavapipe);
    check(&shell, 40, &prepare_supertuxkart(&shell).replace("=vulkan", "=gl --disable-dynamic-lights"));
}

#[test]
#[ignore = "long, and needs the large programs"]
fn godot() {
    let shell = Shell::on(Driver::SystemLavapipe).with("FRAMES", "8");
    check(&shell, 6, &prepare_godot(&shell, "GLES3"));
}
