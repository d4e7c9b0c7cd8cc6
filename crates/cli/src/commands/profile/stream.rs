//! The GPU time of each frame of a stream.

use crate::commands::choices::EditedFile;
use crate::describe::{bar, duration};
use crate::output;
use crate::sheet::aligned;
use anyhow::Result;
use framelens_layout::csv_line;
use framelens_query::{FrameRange, Query, Replay, Reply};
use framelens_server::api::{GpuTime, GpuTimes};
use std::collections::BTreeMap;
use std::path::PathBuf;

pub fn run(file: EditedFile, frames: Option<FrameRange>, path: Option<PathBuf>, json: bool) -> Result<()> {
    let (mut capture, frames) = file.open_frames(frames)?;
    let (query, mut times) = (Replay { frames: Some(frames), times: true, ..Replay::default() }, BTreeMap::new());
    capture.ask(Query::Replay(query), &output::progress("replaying", Some(frames.last)), |reply, _| {
        if let Reply::FrameTime { frame, gpu_ns } = reply {
            times.insert(frame, gpu_ns);
        }
        Ok(())
    })?;
    let listed = times.iter().map(|(&frame, &gpu_ns)| GpuTime { frame, gpu_ns });
    let report = json.then(|| GpuTimes { frames: listed.collect() });
    if let Some(path) = path {
        let mut csv = Vec::new();
        csv_line(&mut csv, ["frame".into(), "gpu_ns".into()]);
        times.iter().for_each(|(&frame, &gpu_ns)| csv_line(&mut csv, [frame.into(), gpu_ns.into()]));
        return output::save_and_report(&path, &csv, &format!("the GPU times of {frames}"), report.as_ref());
    } else if let Some(report) = report {
        return output::print_json(&report);
    }
    let longest = times.values().copied().fold(0.0, f64::max);
    let rows = times.iter().map(|(frame, &time)| [frame.to_string(), duration(time), bar(time / longest)]);
    let heading = ["frame", "GPU time", ""].map(String::from);
    output::print_lines(aligned([heading].into_iter().chain(rows), |column| column < 2))
}
