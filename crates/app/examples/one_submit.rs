//! Submits a red, a green and a blue picture, and captures only the green one.

mod scene;

fn main() -> Result<(), libloading::Error> {
    let scene = scene::Scene::open()?;
    println!("attached: {}", framelens_app::is_attached());
    scene.draw(0xff0000)?;

    framelens_app::begin_capture();
    scene.draw(0x00ff00)?;
    println!("captured: {}", framelens_app::end_capture());

    scene.draw(0x0000ff)?;
    scene.close()
}
