use crate::output;
use anyhow::Result;
use framelens_file::Outline;
use framelens_query::FrameRange;
use indicatif::HumanBytes;
use serde_json::json;
use std::path::PathBuf;

/// Describe a capture, and check that it is undamaged
#[derive(clap::Args)]
pub struct Arguments {
    file: PathBuf,
}

pub fn run(arguments: Arguments, json: bool) -> Result<()> {
    let bar = output::progress("checking", None);
    let outline = super::read_outline(&arguments.file, Outline::read_and_check)?;
    bar.finish_and_clear();
    let (process, frames, hidden) =
        (outline.process().cloned().unwrap_or_default(), outline.frames(), outline.hidden_extensions());
    let mut devices: Vec<_> = outline.devices().map(|device| (&device.name, &device.api_version, device)).collect();
    devices.dedup_by_key(|device| device.0);
    if json {
        let devices: Vec<_> = devices
            .iter()
            .map(|(name, version, device)| {
                json!({"name": name, "api_version": version, "vendor_id": device.vendor_id, "device_id": device.device_id, "driver_version": device.driver_version})
            })
            .collect();
        return output::print_json(&json!({
            "api": process.api,
            "frames": frames,
            "complete": outline.complete,
            "keyframes": outline.keyframes.iter().map(|keyframe| keyframe.frame).collect::<Vec<_>>(),
            "stopped": outline.stopped(),
            "command": process.command,
            "pid": process.pid,
            "device": devices.last(),
            "devices": devices,
            "sizes": {"file": outline.file_bytes, "records": outline.record_bytes},
            "format_version": outline.version,
            "recorded_by": process.recorder,
            "frame_end": process.frame_ends,
            "memory_tracking": process.tracking,
            "hidden_extensions": hidden,
            "unrecorded": outline.unrecorded().collect::<Vec<_>>(),
            "attachments": [],
        }));
    }
    let state = match (outline.complete, outline.stopped()) {
        (true, _) => "complete".into(),
        (_, Some(why)) => format!("incomplete: recording stopped because of {why}"),
        _ => "incomplete: the program was killed, the disk filled up, or the file was cut short".to_owned(),
    };
    let mut rows = vec![("program", process.command.join(" ")), ("api", process.api)];
    rows.extend(devices.iter().map(|(name, version, _)| ("device", format!("{name}, version {version}"))));
    rows.push(("holds", FrameRange { first: frames.first, last: frames.last }.to_string()));
    rows.push(("keyframes", outline.keyframes.len().to_string()));
    rows.push(("state", state));
    rows.push((
        "size",
        format!("{} ({} before compression)", HumanBytes(outline.file_bytes), HumanBytes(outline.record_bytes)),
    ));
    rows.push((
        "recorded by",
        format!("framelens {}, format {}, memory tracked by {}", process.recorder, outline.version, process.tracking),
    ));
    rows.extend(outline.unrecorded().map(|what| ("not recorded", what.to_owned())));
    rows.extend(
        hidden.chunks(3).enumerate().map(|(row, names)| (if row == 0 { "hidden" } else { "" }, names.join(" "))),
    );
    output::print_lines(rows.iter().map(|(name, value)| format!("{name:<13}{value}")))
}
