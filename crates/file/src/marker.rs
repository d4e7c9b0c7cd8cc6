//! The debug labels by which programs talk to capture tools.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    BeginCapture,
    EndCapture,
    EndFrame,
}

impl Marker {
    pub fn of(label: &str) -> Option<Marker> {
        match label {
            "capture-marker,begin_capture" => Some(Marker::BeginCapture),
            "capture-marker,end_capture" => Some(Marker::EndCapture),
            "vr-marker,frame_end,type,application" => Some(Marker::EndFrame),
            _ => None,
        }
    }
}
