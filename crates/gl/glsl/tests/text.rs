//! Holds the changed text against glslang, and the rest against answers worked out by hand.

use framelens_glsl::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Driver;

impl Compiler for Driver {
    fn is_es(&self) -> bool {
        false
    }

    fn defines(&mut self, version: Version, name: &str) -> bool {
        name == "GL_KNOWN" || name == "GL_ES" && version.is_es
    }
}

fn unit(text: &str) -> Unit {
    Unit::parse(text, &mut Driver).expect("valid text")
}

fn squeezed(text: &str) -> String {
    unit(text).to_string().lines().skip(1).flat_map(str::split_whitespace).collect()
}

fn assert_valid(units: &[Unit]) {
    let folder = tempfile::tempdir().expect("a folder");
    let mut command = std::process::Command::new("glslangValidator");
    for (place, unit) in units.iter().enumerate() {
        let path = folder.path().join(format!("{place}.frag"));
        std::fs::write(&path, unit.to_string()).expect("a file");
        command.arg(path);
    }
    let output = command.output().expect("glslangValidator");
    let texts: String = units.iter().map(Unit::to_string).collect();
    assert!(output.status.success(), "{}\n{texts}", String::from_utf8_lossy(&output.stdout));
}

const SHADERS: [&str; 5] = [
    "uniform sampler2D t; // void main() {\n void main(void) { vec4 c = texture2D(t, gl_TexCoord[0].st) * gl_Color;
     if (c.a < .5) discard; else c.rgb *= -gl_NormalMatrix[0] + 1e-3; gl_FragData[1] = c; gl_FragDepth = c.r / 2.; }",
    "#version 100\n#ifdef GL_ES\nprecision mediump float;\n#endif\nuniform lowp vec2 u[4]; const int N = 2 * 2;
     float f(float x) { if (x > 1.) discard; return x * x; }
     void main() { vec2 s = vec2(0); for (int i = 0; i < N - 1; i += 1) s += u[i + 1] * f(s.x); gl_FragColor = s.xyxy; }",
    "#version 300 es\n#define OUT(n, type, name) layout(location = n) out highp type name##n\nprecision lowp float;
     struct Light { vec3 colour; }; uniform Light light; uniform sampler2D t; OUT(0, uvec2, id); OUT(1, float, shade);
     void main() { const int k = 1 + 1; id0 = uvec2(3u * 2u); switch (int(light.colour.r)) { case k + 1: shade1 = 2. * 3.;
     default: shade1 -= textureOffset(t, light.colour.xy * 2., ivec2(k - 1, 0)).r, id0 *= 2u; } }",
    "#version 330\nconst int COUNT = 2; out vec4 c[COUNT], d; in mat3x2 m; void set(out vec4 v); void main() { set(d);
     int i = 0; do { c[0].xy += m * d.xyz; } while (i++ < 2 * COUNT); c[1] = i > 0 ? d + d : - -d; }
     void set(out vec4 v) { float a[2] = float[2](1. + 2., 3.); v = vec4(a[1] * float(a.length())); }",
    "#version 450\nlayout(early_fragment_tests) in; layout(depth_less) out float gl_FragDepth;
     layout(location = 0) out ivec4 c; layout(std430) buffer B { double d; uint n; };
     void main() { d *= 2.0lf; c = ivec4(atomicAdd(n, 1u) + 1u); gl_SampleMask[0] = 1; }",
];

#[test]
fn every_change_compiles_in_every_version() {
    for text in SHADERS {
        let units = [unit(text)];
        let (own, colours) = (&units[0], units[0].colours());
        let asked =
            Probe { colour: colours.last(), first: colours.first(), has_primitive_id: own.version.number > 300 };
        let mut all = [flat(&units), probe(&units, &asked), vec![own.clone(), half_precision(own, 0)]].concat();
        all.extend([(false, false), (true, false), (true, true)].into_iter().flat_map(|it| paint(&units, it.0, it.1)));
        all.extend(
            [false, true].map(|keeps| with_qualifier(own, "highp", keeps)).into_iter().filter(|it| it.version.is_es),
        );
        assert_valid(&all);
        let all: Vec<_> = all.iter().map(|changed| unit(&changed.to_string())).collect();
        assert!(!all[0].discards() && !all[0].writes_depth() && !all[0].may_store() && !all[1].discards());
        assert_eq!(all[0].colours(), colours);
    }
    assert_eq!(SHADERS.map(|text| unit(text).may_store()), [false, false, false, false, true]);
}

#[test]
fn the_preprocessor_follows_the_language() {
    for (text, expected) in [
        ("#define A B + A\n#define B A\nx A;", "xA+A;"),
        ("#define F(a, b) a##b a\n#define X 1\nF(X, 2) F(, y);", "X21y;"),
        ("#define G (x)\n#define F(a) [a]\nF(F((1,\n2))) G F;", "[[(1,2)]](x)F;"),
        ("#if defined(GL_KNOWN) && !defined GL_OTHER && 010 == 0x8 && 7 / 2 == 3\na\n#else\nb\n#endif\n;", "a;"),
        ("#if 0\n#if (\n#error\n#endif\n#elif __VERSION__ == 110\na\n#elif 1\nb\n#endif\n;", "a;"),
        ("\u{feff}#define A 1 \\\r\n+ 2 /* \n */ + 3\r\nx A; // \\\n y\n#undef A\nx A;", "x1+2+3;xA;"),
    ] {
        assert_eq!(squeezed(text), expected);
    }
}

#[test]
fn outputs_have_the_names_that_the_api_knows() {
    let text = "#version 150\nout vec2 a, b[2]; in vec3 c; out Block { flat int d; } block; out Bare { mat3 e; };
        out gl_PerVertex { vec4 gl_Position; float gl_PointSize; }; void main() { gl_TexCoord[1 + 1] = vec4(0); }";
    let names: Vec<_> = unit(text).varyings().into_iter().map(|it| format!("{} {}", it.name, it.components)).collect();
    assert_eq!(names, ["a 2", "b[0] 2", "b[1] 2", "Block.d 1", "e 9", "gl_TexCoord[2] 4"]);
}

#[test]
fn qualifiers_change_for_floats_alone() {
    let own = unit("#version 100\nprecision lowp float; uniform vec2 u; varying highp vec2 v; mediump int i;");
    let text = with_qualifier(&own, "mediump", true).to_string();
    assert!(text.contains("precision lowp float;\nuniform vec2 u;\nprecision mediump float;\nvarying mediump vec2 v;"));
    let text = with_qualifier(&own, "highp", false).to_string();
    assert!(!text.contains("lowp") && text.contains("mediump int i;"));
}

#[test]
fn the_estimate_counts_components_calls_and_loops() {
    let text = "uniform mat4 m; uniform sampler2D t; const int N = 5; float f(vec3 v) { return sin(v.x) * v.y; }
        void main() { vec4 p = m * gl_Color, q; for (int i = 0; i < N; i++) { q += texture2D(t, p.xy * f(p.xyz)); } }";
    // A round has a comparison, an increment, a sum of 4, a product of 2 and the call's product.
    let parts: Vec<_> = estimate(&[unit(text)]).parts.into_iter().map(|part| part.1).collect();
    assert_eq!(parts, [16.0 + 5.0 * 9.0, 5.0, 5.0, 0.0, 0.0, 5.0]);
}

#[test]
fn each_vendors_log_gives_lines() {
    let log = "0:12(5): error: `a' undeclared\n0(3) : warning C7050: b: unset\nERROR: 0:7: 'c' : wrong\n-----\nno main";
    let found: Vec<_> = remarks(log, true).into_iter().map(|it| (it.line, it.is_error, it.text)).collect();
    let expected =
        [(12, true, "`a' undeclared"), (3, false, "b: unset"), (7, true, "'c' : wrong"), (0, true, "no main")];
    assert_eq!(found, expected.map(|(line, is_error, text)| (Some(line).filter(|&it| it > 0), is_error, text.into())));
    assert_eq!(without_line_directives("a\n # line 9\nb"), "a\n\nb");
}

#[test]
fn what_is_too_deep_or_too_long_is_refused() {
    let doubling: String = (0..40).map(|it| format!("#define A{it} A{0} A{0}\n", it + 1)).collect();
    let nested = format!("#define F(a) a\n{}{};", "F(".repeat(500), ")".repeat(500));
    for (text, cause) in [(doubling + "A0;", "tokens"), ("(".repeat(9999), "brackets"), (nested, "macros")] {
        assert!(Unit::parse(&text, &mut Driver).is_err_and(|error| error.contains(cause)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_text_prints_as_text_that_reads_the_same(shader in 0..5usize, cuts in any::<[(u16, u8); 3]>()) {
        let mut words: Vec<_> = SHADERS[shader].split(' ').collect();
        for (from, to) in cuts {
            let word = words[usize::from(from) % words.len()];
            let place = usize::from(to) % words.len();
            words[place] = if word.contains(['(', ')', '{', '}']) { "" } else { word };
        }
        if let Ok(own) = Unit::parse(&words.join(" "), &mut Driver) {
            let (units, colours) = ([own.clone()], own.colours());
            let asked = Probe { colour: colours.last(), first: colours.first(), has_primitive_id: true };
            drop((flat(&units), probe(&units, &asked), half_precision(&own, 0), own.varyings()));
            prop_assert!(estimate(&units).total.is_finite());
            prop_assume!(!own.mentions("#"));
            prop_assert_eq!(unit(&own.to_string()).to_string(), own.to_string());
        }
    }
}
