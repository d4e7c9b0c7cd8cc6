//! Each edit changes the cells that it should, in a replay of many frames and in an open one alike.

use super::*;

const MAGENTA: u32 = 0xff00ff;

impl Scene {
    fn edited(&self, edits: &str) -> Picture {
        self.frame.run("replay", &format!("--frames {FRAME}-3 --screenshots shots {edits}")).expect_status(0);
        self.frame.run("save", &format!("--at {} -o open.png {edits}", self.last())).expect_status(0);
        let picture = self.frame.shell.picture("open.png");
        picture.expect_same(&self.frame.shell.screenshot("shots", FRAME));
        picture
    }

    fn events(&self, labels: &[&str]) -> String {
        labels.iter().map(|label| self.frame.at(label).as_str().unwrap().to_owned()).collect::<Vec<_>>().join(",")
    }
}

pub fn check(scene: &Scene) {
    let own = cells(&Picture::decode(
        "own.png",
        &scene.frame.fetch(json!({"view": "save", "at": scene.last(), "format": "png"})).1,
    ));
    let expect = |edits: &str, changes: &[(usize, u32)]| {
        let mut expected = own;
        changes.iter().for_each(|&(cell, colour)| expected[cell] = colour);
        assert_eq!(cells(&scene.edited(edits)), expected, "{edits}");
    };
    let (tinted, shell) = (scene.fragment_shader("tinted"), &scene.frame.shell);
    expect(
        &format!("--textures-2x2 --disable {}", scene.events(&["stack", "marked"])),
        &[(0, 0xffffff), (6, 0), (11, 0x808080)],
    );
    expect(
        &format!("--flat-shader --only {}", scene.events(&["cutout", "textured"])),
        &[(8, MAGENTA), (9, MAGENTA), (11, MAGENTA)],
    );
    let tiny = scene.edited(&format!("--scissor-1x1 --only {}", scene.events(&["scissored"])));
    assert_eq!([tiny.pixels[16 * 64], tiny.pixels[16 * 64 + 1], tiny.pixels[17 * 64]], [[255, 0, 0], [0; 3], [0; 3]]);

    let text = scene.frame.ask(json!({"view": "shader", "frame": FRAME, "id": tinted}))["files"][0]["text"]
        .as_str()
        .unwrap()
        .to_owned();
    let (file, changed) = match scene.is_fixed() {
        true => ("new.arb", text.replace("local[1]", "local[1].zyxw")),
        // An extra uniform moves the others.
        false => (
            "new.frag",
            text.replace("uniform vec2", "uniform float aside; uniform vec2").replace("2., 1)", "2., 1).bgra + aside"),
        ),
    };
    shell.write(file, &changed);
    expect(&format!("--clamp-mip 1 --replace-shader {tinted}={file}"), &[(11, 0x00ffff), (12, 0xff6666)]);
    let line = changed.lines().position(|line| line.contains("bgra") || line.contains("zyxw")).unwrap() + 1;
    shell.write(file, changed.replace(".bgra", ".bgra + missing").replace("zyxw", "zyxw, missing"));
    let refused = scene.frame.run("save", &format!("--at {} -o no.png --replace-shader {tinted}={file}", scene.last()));
    refused.expect_status(2).expect_message(&format!("{file}:{line}: "));

    if scene.is_fixed() {
        expect(&format!("--disable {}", scene.events(&["list"])), &[(15, 0)]);
        scene
            .frame
            .run("replay", &format!("--precision {tinted}=half"))
            .expect_status(3)
            .expect_message("ARB assembly");
        return;
    }
    expect(&format!("--precision {tinted}=half"), &[(12, 0x666600)]);
    expect(&format!("--precision {tinted}=highp"), &[]);
    if scene.dialect == "core" {
        let painted = scene.fragment_shader("pipeline");
        let text = scene.frame.run("shader", &format!("--id {painted} --frame {FRAME}")).expect_status(0).stdout;
        shell.write("other.frag", text.replace("paint.bgra", "paint.brba"));
        expect(
            &format!("--replace-shader {painted}=other.frag --precision {tinted}=mediump"),
            &[(12, 0x666600), (13, 0x00ff00), (14, 0x00ff00)],
        );
        let experiment = scene
            .frame
            .run("experiment", &format!("--frame {FRAME} --textures-2x2 --rounds 8 --json"))
            .expect_status(0);
        assert_eq!(experiment.json()["picture"]["changed_pixels"], CELL);
        let stream = scene.frame.run("profile", "--frames 2-3 --json").expect_status(0).json();
        assert_eq!(stream["frames"].as_array().map(Vec::len), Some(2), "{stream}");
    }
}
