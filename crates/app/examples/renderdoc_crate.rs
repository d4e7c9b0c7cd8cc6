//! `one_submit` as a program that knows only RenderDoc would write it. It needs no change for framelens.

mod scene;

use renderdoc::{RenderDoc, V141};
use std::ptr::null;

fn main() -> Result<(), libloading::Error> {
    let scene = scene::Scene::open()?;
    let mut tool = RenderDoc::<V141>::new().ok();
    println!("attached: {}", tool.is_some());
    scene.draw(0xff0000)?;

    if let Some(tool) = &mut tool {
        tool.start_frame_capture(null(), null());
    }
    scene.draw(0x00ff00)?;
    if let Some(tool) = &mut tool {
        tool.end_frame_capture(null(), null());
    }
    println!("captured: {}", tool.is_some_and(|tool| tool.get_num_captures() == 1 && tool.get_capture(0).is_some()));

    scene.draw(0x0000ff)?;
    scene.close()
}
