//! Direct3D programs under Wine, recorded at the Vulkan level. tests/direct3d/scene.h says what they draw.

use crate::harness::{Display, Shell, repository};
use crate::subjects::record;
use serde_json::json;

#[test]
#[ignore = "needs Wine and MinGW"]
fn versions_11_and_12_replay_and_can_be_looked_into() {
    let shell = Shell::new().with("WINE_D3D_CONFIG", "renderer=vulkan").with("WINEDLLOVERRIDES", "mscoree,mshtml=");
    let shell = shell.with("WINEPREFIX", shell.path("wine")).with("SOURCES", repository().join("tests/direct3d"));
    let display = Display::x11(&shell);
    for version in [11, 12] {
        let libraries = format!("-ld3d{version} -ldxgi -ld3dcompiler");
        shell.succeed(&format!("x86_64-w64-mingw32-gcc -Wall -Werror \"$SOURCES/direct3d{version}.c\" {libraries}"));
        for (name, options, first) in [("run", "", 1), ("late", "--frames 3-6", 3)] {
            // The next run's Wine must be its own, in its own network namespace.
            let [file] =
                record(&display.shell, name, options, "sh -c 'wine a.exe && wineserver --wait'").try_into().unwrap();
            assert_eq!(shell.frames(&file), (first, 6));
            assert_eq!(shell.verify(&format!("{file} --screenshots {name}")), 7 - first);
            for frame in first..=6 {
                let row = [[[40 * frame as u8, 128, 0]; 64], [[0, 0, 255]; 64]].concat();
                assert!(shell.screenshot(name, frame).pixels == row.repeat(128), "version {version}, frame {frame}");
            }
        }
        let [draw] = shell.events(5, "draw").try_into().unwrap();
        let pixel = shell.succeed(&format!("framelens pixel run.flens --at {draw} 10 10 --json")).json();
        let last = pixel["history"].as_array().unwrap().last().unwrap();
        assert_eq!([&last["event"], &last["passed"]], [&json!(draw), &json!(true)]);
        assert!((last["after"][0].as_f64().unwrap() * 255.0 - 200.0).abs() < 0.5, "{last}");
    }
}
