//! Runs in a window, with one present for each frame.

use std::sync::Arc;

use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop},
    window::{Window, WindowId},
};

use crate::{
    Result, debugger,
    gpu::{self, Gpu},
    options::Options,
    passes::window_copy::WindowCopy,
    renderer::Renderer,
};

pub fn run(options: &Options) -> Result<()> {
    // winit's own error starts with a path into its source, which helps nobody.
    let event_loop =
        EventLoop::new().map_err(|_| "cannot reach a display: check DISPLAY or WAYLAND_DISPLAY, or use --offscreen")?;
    event_loop.set_control_flow(ControlFlow::Poll);
    let mut application = Application { options, presenter: None, outcome: Ok(()) };
    event_loop.run_app(&mut application)?;
    application.outcome
}

struct Application<'a> {
    options: &'a Options,
    presenter: Option<Presenter>,
    outcome: Result<()>,
}

impl Application<'_> {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        // The surface must go while the connection to the display is still open.
        self.presenter = None;
        self.outcome = outcome;
        event_loop.exit();
    }
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        match Presenter::open(event_loop, self.options) {
            Ok(presenter) => self.presenter = Some(presenter),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(presenter) = &mut self.presenter else { return };
        match event {
            WindowEvent::Resized(size) if size != presenter.surface_size() => presenter.fit_surface_to_window(),
            WindowEvent::CloseRequested => {
                let outcome = match self.options.picture {
                    Some(_) => Err("the window was closed before the last frame, so no picture was saved".into()),
                    None => presenter.gpu.wait_until_idle(),
                };
                self.stop(event_loop, outcome);
            }
            _ => {}
        }
    }

    // Redraw requests may stop while the window is hidden, and the run must still end.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(presenter) = &mut self.presenter else { return };
        let outcome = match presenter.present_next_frame(self.options.capture_frame) {
            Ok(()) if presenter.frames_presented < self.options.frames => return,
            Ok(()) => presenter.renderer.finish(&presenter.gpu),
            Err(error) => Err(error),
        };
        self.stop(event_loop, outcome);
    }
}

struct Presenter {
    renderer: Renderer,
    window_copy: WindowCopy,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    window: Arc<Window>,
    frames_presented: u32,
}

impl Presenter {
    fn open(event_loop: &ActiveEventLoop, options: &Options) -> Result<Self> {
        let size = PhysicalSize::new(options.size.width, options.size.height);
        let attributes =
            Window::default_attributes().with_title("framelens demo").with_inner_size(size).with_resizable(false);
        let window = Arc::new(event_loop.create_window(attributes)?);

        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(gpu::instance_descriptor(options).with_display_handle(display));
        let surface = instance
            .create_surface(window.clone())
            .map_err(|error| format!("no {} driver can draw to the window: {error}", options.backend))?;
        let gpu = Gpu::open(&instance, Some(&surface), options)?;

        let mut configuration = surface
            .get_default_config(&gpu.adapter, size.width, size.height)
            .ok_or("the device cannot present to the window")?;
        // The final picture is already sRGB-encoded, so these formats show exactly the bytes that --picture saves.
        configuration.format = surface
            .get_capabilities(&gpu.adapter)
            .formats
            .into_iter()
            .find(|format| matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm))
            .ok_or("the window offers no 8-bit UNORM format")?;
        configuration.present_mode = wgpu::PresentMode::Fifo;
        surface.configure(&gpu.device, &configuration);

        let renderer = Renderer::new(&gpu, options);
        let window_copy = WindowCopy::new(&gpu.device, renderer.final_picture(), configuration.format);
        Ok(Self { renderer, window_copy, surface, configuration, gpu, window, frames_presented: 0 })
    }

    fn surface_size(&self) -> PhysicalSize<u32> {
        PhysicalSize::new(self.configuration.width, self.configuration.height)
    }

    /// A window manager may impose a size. The scene keeps its own and is stretched.
    fn fit_surface_to_window(&mut self) {
        let size = self.window.inner_size();
        self.configuration.width = size.width.max(1);
        self.configuration.height = size.height.max(1);
        self.surface.configure(&self.gpu.device, &self.configuration);
    }

    /// Draws nothing when no image is to be had, so frame numbers always match presents.
    fn present_next_frame(&mut self, capture_frame: Option<u32>) -> Result<()> {
        use wgpu::CurrentSurfaceTexture::*;
        let image = match self.surface.get_current_texture() {
            Success(image) | Suboptimal(image) => image,
            Timeout | Occluded => return Ok(()),
            Outdated => {
                self.fit_surface_to_window();
                return Ok(());
            }
            Lost | Validation => return Err("the window's surface was lost".into()),
        };
        let view =
            image.texture.create_view(&wgpu::TextureViewDescriptor { label: Some("window"), ..Default::default() });
        let number = self.frames_presented + 1;
        debugger::capture_if(capture_frame == Some(number), &self.gpu, || {
            let mut encoder = self.renderer.record(&self.gpu, number);
            self.window_copy.record(&mut encoder, &view);
            self.gpu.queue.submit([encoder.finish()]);
            self.gpu.queue.present(image);
        });
        self.frames_presented = number;
        Ok(())
    }
}
