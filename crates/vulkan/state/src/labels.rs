//! Debug labels.

use framelens_file::Marker;
use framelens_vulkan_api::{Call, Typed, text};

/// The text of a call that begins a group or inserts a marker.
pub unsafe fn label(call: &mut Call) -> Option<String> {
    Some(text(match call.typed() {
        Typed::QueueBeginDebugUtilsLabelEXT(a) => (*a.label_info).label_name,
        Typed::QueueInsertDebugUtilsLabelEXT(a) => (*a.label_info).label_name,
        Typed::CmdBeginDebugUtilsLabelEXT(a) => (*a.label_info).label_name,
        Typed::CmdInsertDebugUtilsLabelEXT(a) => (*a.label_info).label_name,
        Typed::CmdDebugMarkerBeginEXT(a) => (*a.marker_info).marker_name,
        Typed::CmdDebugMarkerInsertEXT(a) => (*a.marker_info).marker_name,
        _ => return None,
    }))
}

/// The debug labels by which programs talk to capture tools.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Markers {
    pub begin_capture: bool,
    pub end_capture: bool,
    pub end_frame: bool,
}

impl Markers {
    pub unsafe fn of(call: &mut Call) -> Self {
        let marker = Marker::of(&label(call).unwrap_or_default());
        Markers {
            begin_capture: marker == Some(Marker::BeginCapture),
            end_capture: marker == Some(Marker::EndCapture),
            end_frame: marker == Some(Marker::EndFrame),
        }
    }

    pub fn or(self, other: Self) -> Self {
        Markers {
            begin_capture: self.begin_capture || other.begin_capture,
            end_capture: self.end_capture || other.end_capture,
            end_frame: self.end_frame || other.end_frame,
        }
    }
}
