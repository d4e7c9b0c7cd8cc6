//! Overlays, pixel history, meshes, counts and edits, held to the scene of tests/programs/gl/analyses.c.

mod edits;
mod views;

use crate::harness::{Inspection, Picture, Shell};
use serde_json::{Value, json};

const FRAME: u64 = 2;
/// The pixels of a cell.
const CELL: u64 = 256;

struct Scene {
    frame: Inspection,
    dialect: &'static str,
    samples: u64,
}

impl Scene {
    /// With no samples it draws to the window.
    fn new(shell: &Shell, dialect: &'static str, samples: u64) -> Scene {
        let offscreen = if samples > 0 { format!("--samples {samples}") } else { String::new() };
        shell.succeed(&format!(
            "framelens capture -o run.flens -- gl_analyses --frames 3 --dialect {dialect} {offscreen}"
        ));
        Scene { frame: shell.inspect("run.flens", FRAME), dialect, samples: samples.max(1) }
    }

    fn is_fixed(&self) -> bool {
        self.dialect == "fixed"
    }

    fn last(&self) -> Value {
        self.frame.actions().last().unwrap()["id"].clone()
    }

    fn fragment_shader(&self, label: &str) -> String {
        let state = self.frame.ask(json!({"view": "state", "at": self.frame.at(label)}));
        state["shaders"].as_array().unwrap().last().unwrap()["id"].as_str().unwrap().into()
    }
}

/// A pixel in the first triangle of a cell.
fn inside(cell: usize) -> [usize; 2] {
    [cell % 4 * 16 + 3, cell / 4 * 16 + 4]
}

fn cells(picture: &Picture) -> [u32; 16] {
    std::array::from_fn(|cell| {
        let [x, y] = inside(cell);
        let [red, green, blue] = picture.pixels[y * picture.width + x];
        u32::from_be_bytes([0, red, green, blue])
    })
}

macro_rules! cases {
    ($($(#[$attribute:meta])* $name:ident: $dialect:literal, $samples:literal, $check:path;)*) => {
        $(#[test] $(#[$attribute])* fn $name() {
            $check(&Scene::new(&Shell::new(), $dialect, $samples));
        })*
    };
}

cases! {
    views_of_core: "core", 0, views::check;
    views_of_es2: "es2", 1, views::check;
    views_of_fixed_functions: "fixed", 0, views::check;
    #[ignore = "slow"] views_of_es3: "es3", 0, views::check;
    #[ignore = "slow"] views_of_multisampled_core: "core", 4, views::check;
    #[ignore = "slow"] views_of_multisampled_es3: "es3", 4, views::check;
    #[ignore = "slow"] views_of_multisampled_fixed_functions: "fixed", 4, views::check;
    edits_of_core: "core", 0, edits::check;
    edits_of_es2: "es2", 1, edits::check;
    edits_of_fixed_functions: "fixed", 0, edits::check;
    #[ignore = "slow"] edits_of_es3: "es3", 0, edits::check;
}
