//! The command line.

use std::{ffi::OsString, path::PathBuf};

use crate::faults::{self, Fault};

pub const HELP: &str = "\
Draws a small deterministic scene that glitches in frames 40 and 41.

Usage: framelens-demo [OPTIONS]

  --frames N           How many frames to draw [default: 60]
  --size WxH           Size in pixels [default: 640x360]
  --backend vulkan|gl  Graphics API [default: vulkan]
  --offscreen          Use no window or display; each frame is one queue submit
  --picture FILE.png   Read the last frame back and save it
  --no-glitch          Draw frames 40 and 41 correctly
  --fault NAME         Plant one of the faults below in every frame
  --capture-frame N    Ask an attached debugger to capture frame N
  -h, --help           Show this help

Faults:
";

/// At this size the HDR target takes half a gigabyte, and readback fills wgpu's default buffer limit.
const LONGEST_SIDE: u32 = 8192;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, PartialEq)]
pub struct Options {
    pub frames: u32,
    pub size: Size,
    pub backend: wgpu::Backend,
    pub offscreen: bool,
    pub picture: Option<PathBuf>,
    pub glitch: bool,
    pub fault: Option<Fault>,
    pub capture_frame: Option<u32>,
}

#[derive(Debug, PartialEq)]
pub enum Request {
    Draw(Options),
    Help,
}

pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Request, String> {
    let mut options = Options {
        frames: 60,
        size: Size { width: 640, height: 360 },
        backend: wgpu::Backend::Vulkan,
        offscreen: false,
        picture: None,
        glitch: true,
        fault: None,
        capture_frame: None,
    };
    while let Some(argument) = arguments.next() {
        let name = argument.to_string_lossy();
        let mut value = || {
            let value = arguments.next().filter(|value| !value.as_encoded_bytes().starts_with(b"--"));
            value.ok_or_else(|| format!("{name} needs a value"))
        };
        match &*name {
            "--frames" => options.frames = parse_frames(&name, &value()?.to_string_lossy())?,
            "--capture-frame" => options.capture_frame = Some(parse_frames(&name, &value()?.to_string_lossy())?),
            "--size" => options.size = parse_size(&value()?.to_string_lossy())?,
            "--backend" => options.backend = parse_backend(&value()?.to_string_lossy())?,
            "--fault" => options.fault = Some(parse_fault(&value()?.to_string_lossy())?),
            "--picture" => options.picture = Some(value()?.into()),
            "--offscreen" => options.offscreen = true,
            "--no-glitch" => options.glitch = false,
            "-h" | "--help" => return Ok(Request::Help),
            _ => return Err(format!("unknown option '{name}'")),
        }
    }
    Ok(Request::Draw(options))
}

fn parse_frames(option: &str, text: &str) -> Result<u32, String> {
    let frames = text.parse().ok().filter(|&frames| frames > 0);
    frames.ok_or_else(|| format!("{option} takes a whole number from 1 to {}, not '{text}'", u32::MAX))
}

fn parse_size(text: &str) -> Result<Size, String> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=LONGEST_SIDE).contains(side));
    text.split_once('x')
        .and_then(|(width, height)| Some(Size { width: side(width)?, height: side(height)? }))
        .ok_or_else(|| format!("--size takes WxH, such as 640x360, with sides from 1 to {LONGEST_SIDE}, not '{text}'"))
}

fn parse_fault(text: &str) -> Result<Fault, String> {
    let found = faults::ALL.iter().find(|(_, name, _)| *name == text);
    found.map(|(fault, ..)| *fault).ok_or_else(|| format!("--fault takes a name that --help lists, not '{text}'"))
}

fn parse_backend(text: &str) -> Result<wgpu::Backend, String> {
    match text {
        "vulkan" => Ok(wgpu::Backend::Vulkan),
        "gl" => Ok(wgpu::Backend::Gl),
        _ => Err(format!("--backend takes vulkan or gl, not '{text}'")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_line(line: &str) -> Result<Request, String> {
        parse(line.split_whitespace().map(OsString::from))
    }

    #[test]
    fn every_option_is_read() {
        let expected = Options {
            frames: 3,
            size: Size { width: 20, height: 10 },
            backend: wgpu::Backend::Gl,
            offscreen: true,
            picture: Some("last.png".into()),
            glitch: false,
            fault: Some(Fault::Blend),
            capture_frame: Some(2),
        };
        let line = "--frames 3 --size 20x10 --backend gl --offscreen --picture last.png --no-glitch --capture-frame 2 \
                    --fault blend";
        assert_eq!(parse_line(line), Ok(Request::Draw(expected)));
    }

    #[test]
    fn a_refusal_names_the_option() {
        for line in ["--frames 0", "--frames", "--size 9", "--size 0x9", "--backend dx", "--picture --offscreen", "-x"]
        {
            let option = line.split(' ').next().unwrap_or(line);
            assert!(parse_line(line).is_err_and(|message| message.contains(option)), "{line}");
        }
    }
}
