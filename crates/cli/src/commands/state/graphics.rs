//! The fixed functions, as text.

use super::buffer;
use crate::describe::{self, number, numbers, words};
use crate::output::counted;
use crate::sheet::Sheet;
use framelens_query::{Blend, Equation, Graphics, StencilTest, VertexAttribute, Viewport};

#[derive(Default)]
struct Settings(Vec<[String; 2]>);

impl Settings {
    fn add(&mut self, name: &str, values: impl IntoIterator<Item = String>) {
        self.0.extend(values.into_iter().map(|value| [name.into(), value]));
    }

    fn flag(&mut self, name: &str, is_on: bool) {
        self.add(name, is_on.then(|| "on".into()));
    }
}

pub fn before_shaders(sheet: &mut Sheet, graphics: &Graphics) {
    let mut input = Settings::default();
    input.add("topology", [words(&graphics.topology)]);
    input.add("fixed-function stage", graphics.fixed_stages.iter().map(words));
    input.add("patch", graphics.patch_points.map(|points| counted(points.into(), "point")));
    input.flag("primitive restart", graphics.primitive_restart);
    input.add("indices", graphics.indices.as_ref().map(buffer));
    input.add("feedback", graphics.feedback.iter().map(buffer));
    sheet.list("Input assembly", input.0);
    sheet.list("Vertex attributes", graphics.attributes.iter().map(attribute));
}

fn attribute(attribute: &VertexAttribute) -> [String; 5] {
    let VertexAttribute { location, binding, offset, stride, .. } = attribute;
    let rate = attribute.divisor.map_or(String::new(), |divisor| format!(", by instance with divisor {divisor}"));
    [
        location.to_string(),
        attribute.name.clone().unwrap_or("(not read)".into()),
        attribute.format.clone(),
        format!("binding {binding}, offset {offset}, stride {stride}{rate}"),
        attribute.buffer.as_ref().map(buffer).or(attribute.source.clone()).unwrap_or("nothing is bound".into()),
    ]
}

pub fn after_shaders(sheet: &mut Sheet, graphics: &Graphics) {
    sheet.list("Rasteriser", rasterizer(graphics).0);
    let (depth, mut tests) = (graphics.depth, Settings::default());
    let writes = if depth.write { "writes" } else { "does not write" };
    tests.add("alpha test", graphics.alpha_test.map(|it| format!("{} {}", words(&it.compare), number(it.reference))));
    tests.add("depth test", [if depth.test { format!("{}, {writes}", words(&depth.compare)) } else { "off".into() }]);
    tests.add("depth bounds", depth.bounds.map(|[low, high]| format!("{} to {}", number(low), number(high))));
    match graphics.stencil {
        Some([front, back]) if front == back => tests.add("stencil test", [stencil(front)]),
        Some([front, back]) => {
            tests.add("front stencil", [stencil(front)]);
            tests.add("back stencil", [stencil(back)]);
        }
        None => tests.add("stencil test", ["off".into()]),
    }
    sheet.list("Depth and stencil", tests.0);
    let mut blending = Settings::default();
    for (place, target) in graphics.blends.iter().enumerate() {
        blending.add(&format!("colour {place}"), [blend(target)]);
    }
    let any_blends = graphics.blends.iter().any(|blend| blend.enabled);
    blending.add("constants", any_blends.then(|| numbers(&graphics.blend_constants)));
    blending.add("logic operation", graphics.logic_op.clone());
    sheet.list("Blending", blending.0);
    if !graphics.more.is_empty() {
        sheet.section("Other state");
        sheet.indented(describe::outline(&graphics.more));
    }
}

fn rasterizer(Graphics { viewports, scissors, rasterizer, multisample, clip_space, .. }: &Graphics) -> Settings {
    let mut settings = Settings::default();
    let viewport = |&Viewport { x, y, width, height, depth: [near, far] }: &Viewport| {
        let [width, height, near, far] = [width, height, near, far].map(number);
        format!("{width}x{height} at {}, depth {near} to {far}", numbers(&[x, y]))
    };
    let y = if clip_space.y_is_up { "up" } else { "down" };
    settings.add("clip space", [format!("y {y}, depth from {}", if clip_space.depth_from_minus_one { -1 } else { 0 })]);
    settings.add("viewport", viewports.iter().map(viewport));
    settings.add("scissor", scissors.iter().map(|it| format!("{}x{} at ({}, {})", it.width, it.height, it.x, it.y)));
    settings.flag("discard", rasterizer.discard);
    settings.add("polygon mode", [rasterizer.polygon_mode.clone()]);
    let culled = match (rasterizer.cull_front, rasterizer.cull_back) {
        (false, false) => "off",
        (false, true) => "back faces",
        (true, false) => "front faces",
        (true, true) => "front and back faces",
    };
    settings.add("culling", [culled.into()]);
    settings.add("front faces", [if rasterizer.front_clockwise { "clockwise" } else { "anticlockwise" }.into()]);
    settings.flag("depth clamp", rasterizer.depth_clamp);
    let bias = |[constant, clamp, slope]: [String; 3]| format!("constant {constant}, slope {slope}, clamp {clamp}");
    settings.add("depth bias", rasterizer.depth_bias.map(|factors| bias(factors.map(number))));
    settings.add("line width", [number(rasterizer.line_width)]);
    settings.add("samples", [format!("{}, mask {:#x}", multisample.samples, multisample.mask)]);
    settings.add("sample shading", multisample.shading.map(number));
    settings.flag("alpha to coverage", multisample.alpha_to_coverage);
    settings.flag("alpha to one", multisample.alpha_to_one);
    settings
}

fn stencil(test: StencilTest) -> String {
    let StencilTest { reference, compare_mask, write_mask, .. } = test;
    let [fail, depth_fail, pass] = [test.on_fail, test.on_depth_fail, test.on_pass].map(|operation| words(&operation));
    format!(
        "{}, reference {reference}, compare mask {compare_mask:#x}, write mask {write_mask:#x}; \
         on pass {pass}, on fail {fail}, on depth fail {depth_fail}",
        words(&test.compare)
    )
}

fn blend(blend: &Blend) -> String {
    let equation = |it: &Equation| format!("{}({}, {})", it.operation, it.source, it.destination);
    let mask = if blend.write_mask.is_empty() { "nothing" } else { &blend.write_mask };
    if blend.enabled {
        format!("colour {}, alpha {}; writes {mask}", equation(&blend.colour), equation(&blend.alpha))
    } else {
        format!("off; writes {mask}")
    }
}
