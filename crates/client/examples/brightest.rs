use framelens_client::Capture;
use framelens_client::query::{EventKind, Part};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: brightest FILE")?;
    let mut capture = Capture::open(path)?;
    let events = capture.events(capture.summary().frames.last, None)?;
    let last = events.iter().rfind(|event| event.kind == EventKind::Draw).ok_or("the frame has no draw")?;

    let target = capture.texture(last.id, Part::default())?;
    let brightness = target.values()?.into_iter().map(|[red, green, blue, _]| red + green + blue);
    let (_, pixel) = brightness.zip(0..).max_by(|one, other| one.0.total_cmp(&other.0)).ok_or("no pixels")?;
    let (x, y) = (pixel % target.shown.width, pixel / target.shown.width);

    let history = capture.pixel(last.id, Part::default(), x, y)?.history;
    let writer = history.iter().rfind(|step| step.passed).ok_or("nothing wrote the pixel")?;
    println!("{} colours {x},{y}", writer.event);
    Ok(())
}
