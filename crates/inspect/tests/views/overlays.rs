use crate::fake::{Fake, SIZE, graphics, id};
use framelens_inspect::{Question, Views};
use framelens_query::*;
use std::collections::HashSet;

struct Picture {
    pixels: Vec<[u8; 4]>,
    legend: Vec<LegendEntry>,
}

fn view(format: FileFormat, overlay: Overlay, range: Option<[f64; 2]>) -> View {
    let display = Display { range, ..Display::default() };
    View::Save { at: id(1), part: Part::default(), format, display, overlay: Some(overlay) }
}

impl Picture {
    fn of(fake: &mut Fake, overlay: Overlay) -> Picture {
        let Ok((Answer::Save(Saved { legend, .. }), bytes)) = fake.ask(view(FileFormat::Rgba8, overlay, None)) else {
            panic!("there is no {overlay:?}");
        };
        let pixels = bytes.as_chunks().0.to_vec();
        assert!(pixels.iter().all(|pixel: &[u8; 4]| pixel[3] == 255));
        Picture { pixels, legend }
    }

    fn counts(&self) -> Vec<u64> {
        self.legend.iter().map(|entry| entry.pixels).collect()
    }

    fn meaning(&self, x: u32, y: u32) -> &str {
        let pixel = self.pixels[(y * SIZE + x) as usize];
        self.legend.iter().find(|entry| entry.colour == pixel[..3]).map_or("", |entry| &entry.meaning)
    }
}

#[test]
fn green_passes_and_red_fails() {
    for (overlay, test) in
        [(Overlay::Depth, Test::Depth), (Overlay::Stencil, Test::Stencil), (Overlay::Backface, Test::Culling)]
    {
        let mut fake = Fake { painting: vec![0, 1, 2, 2], texels: vec![[0.0, 0.0, 1.0, 0.0]], ..Fake::default() };
        let picture = Picture::of(&mut fake, overlay);
        assert_eq!(picture.pixels[..3], [[0, 0, 255, 255], [255, 0, 0, 255], [0, 255, 0, 255]]);
        assert_eq!((picture.counts(), fake.questions), (vec![1, 2], vec![Question::Passes(test)]));
    }
}

#[test]
fn a_new_range_costs_no_replay() {
    let (mut fake, mut views) = (Fake { painting: vec![1], ..Fake::default() }, Views::default());
    let mut ask = |overlay, range| fake.ask_through(&mut views, view(FileFormat::Rgba8, overlay, range)).unwrap().1;
    let (first, wider) = (ask(Overlay::Highlight, None), ask(Overlay::Highlight, Some([0.0, 5.0])));
    assert_eq!((first[4], wider[4], &first[..4]), (255 / 3, 51 / 3, &wider[..4]));
    assert_eq!(ask(Overlay::Wireframe, None)[4], 255);
    assert_eq!(ask(Overlay::Highlight, None), first);
    assert_eq!((fake.reads, &fake.questions[..]), (1, &[Question::Covered, Question::Edges][..]));
    assert!(fake.ask(view(FileFormat::Exr, Overlay::Nan, None)).unwrap_err().message.contains("PNG"));
}

#[test]
fn values_that_are_not_finite_stand_out_from_grey() {
    let texels = vec![
        [0.0, f32::NAN, f32::INFINITY, 1.0],
        [0.0, 0.0, 0.0, f32::INFINITY],
        [f32::NEG_INFINITY; 4],
        [1.0, 0.0, 0.0, 1.0],
    ];
    let picture = Picture::of(&mut Fake { texels, ..Fake::default() }, Overlay::Nan);
    assert_eq!([0, 1, 2].map(|x| picture.meaning(x, 0)), ["NaN", "positive infinity", "negative infinity"]);
    assert_eq!(picture.pixels[3], [53, 53, 53, 255]);
}

#[test]
fn overdraw_falls_in_the_stated_buckets() {
    let picture = Picture::of(&mut Fake { painting: (0..256).collect(), ..Fake::default() }, Overlay::Overdraw);
    assert_eq!(picture.counts(), [1, 1, 1, 1, 3, 8, 16, 224]);
    assert_eq!(
        [0, 4, 7, 8].map(|x| picture.meaning(x, 0)),
        ["", "4 fragments", "5 to 7 fragments", "8 to 15 fragments"]
    );
}

#[test]
fn each_shader_has_its_own_colour() {
    let picture = Picture::of(&mut Fake { painting: vec![5000, 2, 2], ..Fake::default() }, Overlay::Shaders);
    assert_eq!(picture.legend.iter().map(|entry| entry.colour).collect::<HashSet<_>>().len(), 5000);
    assert_eq!((picture.meaning(0, 0), picture.legend[1].pixels), ("shader 5000", 2));
}

#[test]
fn a_flipped_viewport_and_a_huge_scissor_are_outlined() {
    let mut graphics = graphics();
    let [x, y, width, height] = [2.0, 12.0, 10.0, -8.0].map(Number);
    graphics.viewports[0] = Viewport { x, y, width, height, ..graphics.viewports[0] };
    graphics.scissors[0] = Rectangle { x: 0, y: 14, width: i32::MAX as u32, height: u32::MAX };
    let picture =
        Picture::of(&mut Fake { graphics: Some(graphics), painting: vec![1], ..Fake::default() }, Overlay::Viewport);
    assert_eq!(picture.counts(), [1, 0, 10 * 8 - 8 * 6, 8]);
    assert_eq!(
        [(2, 4), (11, 11), (12, 12)].map(|(x, y)| picture.meaning(x, y).contains("viewport")),
        [true, true, false]
    );
}

/// Two triangles, clockwise on the screen, over a square of pixels.
fn square(left: f32, size: f32, z: f32) -> Vec<[f32; 4]> {
    let corner = |(x, y): (u8, u8)| {
        let [x, y] = [x, y].map(|far| (left + f32::from(far) * size) / 8.0 - 1.0);
        [x, y, z, 1.0].map(|value| value * 2.0)
    };
    [(0, 0), (1, 0), (0, 1), (1, 0), (1, 1), (0, 1)].map(corner).into()
}

fn sizes(corners: Vec<Vec<[f32; 4]>>, set: impl Fn(&mut Graphics)) -> Vec<u64> {
    let mut graphics = graphics();
    set(&mut graphics);
    Picture::of(&mut Fake { graphics: Some(graphics), corners, ..Fake::default() }, Overlay::TriangleSize).counts()
}

#[test]
fn the_nearest_triangle_of_any_instance_gives_the_size() {
    let scene = || vec![square(1.0, 4.0, 0.25), square(0.0, 16.0, 0.5), square(8.0, 2.0, 0.75)];
    assert_eq!(sizes(scene(), |_| {}), [0, 0, 0, 240, 0, 16, 0, 0]);
    assert_eq!(sizes(scene(), |it| it.depth.compare = Compare::Greater), [0, 0, 0, 252, 0, 0, 4, 0]);
    assert_eq!(sizes(scene(), |it| it.rasterizer.cull_back = true), [0; 8]);
    let flipped = |graphics: &mut Graphics| {
        (graphics.viewports[0].y, graphics.viewports[0].height) = (Number(16.0), Number(-16.0));
        (graphics.clip_space.y_is_up, graphics.rasterizer.cull_back) = (true, true);
    };
    assert_eq!(sizes(scene(), flipped), [0, 0, 0, 240, 0, 16, 0, 0]);
    let upright = |it: &mut Graphics| (it.clip_space.y_is_up, it.rasterizer.cull_back) = (true, true);
    assert_eq!(sizes(scene(), upright), [0, 0, 0, 240, 0, 16, 0, 0]);
}

#[test]
fn triangles_are_clipped_at_the_near_plane() {
    // Depth runs from -1 on the left to 1 on the right, which leaves areas of 32 and 96, with 8 centres on their edge.
    let sloping = || square(0.0, 16.0, 0.0).into_iter().map(|[x, y, _, w]| [x, y, x, w]).collect();
    assert_eq!(sizes(vec![sloping()], |_| {}), [0, 0, 0, 100, 28, 0, 0, 0]);
    assert_eq!(sizes(vec![sloping()], |it| it.rasterizer.depth_clamp = true), [0, 0, 0, 256, 0, 0, 0, 0]);
    let from_minus_one = |graphics: &mut Graphics| graphics.clip_space.depth_from_minus_one = true;
    assert_eq!(sizes(vec![sloping()], from_minus_one), [0, 0, 0, 256, 0, 0, 0, 0]);
    let wild = vec![[f32::NAN; 4], [f32::INFINITY, 0.0, 0.0, 1.0], [0.0; 4]];
    assert_eq!(sizes(vec![wild], |_| {}), [0; 8]);
}

#[test]
fn a_model_is_the_way_up_that_the_draw_shows() {
    for (y_is_up, top) in [(false, 1.0), (true, -0.5)] {
        let mut graphics = graphics();
        graphics.clip_space.y_is_up = y_is_up;
        let mut fake = Fake { graphics: Some(graphics), corners: vec![square(0.0, 4.0, 0.5)], ..Fake::default() };
        let (stage, rows, format) = (MeshStage::Output, Rows::default(), MeshFormat::Gltf);
        let (_, file) = fake.ask(View::Mesh { at: id(1), stage, instance: 0, rows, format }).unwrap();
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&file).unwrap()["accessors"][1]["max"][1], top);
    }
}
