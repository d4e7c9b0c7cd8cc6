//! Asks an attached graphics debugger for one frame, through wgpu. With no debugger it does nothing.

use crate::gpu::Gpu;

/// Runs `draw`, inside a capture if `wanted`.
#[allow(unsafe_code)]
pub fn capture_if(wanted: bool, gpu: &Gpu, draw: impl FnOnce()) {
    if !wanted {
        return draw();
    }
    // SAFETY: this is the only place that starts a capture, so no other is active.
    unsafe { gpu.device.start_graphics_debugger_capture() };
    draw();
    // SAFETY: it ends the capture that was started above.
    unsafe { gpu.device.stop_graphics_debugger_capture() };
}
