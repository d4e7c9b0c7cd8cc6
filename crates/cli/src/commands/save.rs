use super::{DeviceChoice, OpenCapture};
use crate::{output, picture};
use anyhow::{Result, bail};
use framelens_query::{EventId, Query, Reply, ResourceId};
use std::path::PathBuf;

/// Save an image or a buffer as it was just after an event
#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
    /// The event, as FRAME:N from `framelens events`
    #[arg(long, value_name = "EVENT")]
    at: EventId,
    /// An image, an image view or a buffer [default: the event's first colour target, or else its depth target]
    #[arg(long, value_name = "ID")]
    resource: Option<ResourceId>,
    /// The mip level, from 0
    #[arg(long, value_name = "N")]
    mip: Option<u32>,
    /// The array layer, cube face or depth slice, from 0
    #[arg(long, value_name = "N")]
    layer: Option<u32>,
    /// The file to write: .png, or .raw or .bin for the bytes as they are
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    device: DeviceChoice,
}

pub fn run(Arguments { file, at, resource, mip, layer, output: path, device }: Arguments, json: bool) -> Result<()> {
    let as_png = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("png") => true,
        Some("raw" | "bin") => false,
        _ => bail!("cannot tell a format from the name {}: end it with .png, .raw or .bin", path.display()),
    };
    let (mut capture, bar) = (OpenCapture::new(file, Some(device))?, output::progress("replaying", Some(at.frame)));
    capture.ask(Query::Contents { at, resource, level: mip, layer }, &bar, |reply, bytes| {
        let Reply::Contents { resource, image } = reply else { return Ok(()) };
        match &image {
            Some(image) if as_png => output::write_file(&path, &picture::to_png(image, bytes, false)?)?,
            None if as_png => bail!("{resource} is a buffer, which can be saved only as .raw or .bin"),
            _ => output::write_file(&path, bytes)?,
        }
        bar.finish_and_clear();
        if json {
            let image = image.map(
                |image| serde_json::json!({"width": image.width, "height": image.height, "format": image.format_name}),
            );
            return output::print_json(
                &serde_json::json!({"event": at, "resource": resource, "image": image, "path": path.to_string_lossy()}),
            );
        }
        let what = image.map_or(format!("buffer {resource} ({} bytes)", bytes.len()), |image| {
            format!("image {resource} ({}x{}, {})", image.width, image.height, image.format_name)
        });
        output::print_lines([format!("saved {what} after event {at} as {}", path.display())])
    })
}
