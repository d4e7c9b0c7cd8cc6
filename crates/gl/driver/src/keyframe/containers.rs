//! Framebuffers, program pipelines and transform feedback objects.

use super::Describer;
use framelens_gl_api::Command::*;
use framelens_gl_api::{Kind, call, gl};

/// Each stage, with its bit.
pub(crate) const STAGES: [(u32, u32); 6] = [
    (gl::VERTEX_SHADER, gl::VERTEX_SHADER_BIT),
    (gl::TESS_CONTROL_SHADER, gl::TESS_CONTROL_SHADER_BIT),
    (gl::TESS_EVALUATION_SHADER, gl::TESS_EVALUATION_SHADER_BIT),
    (gl::GEOMETRY_SHADER, gl::GEOMETRY_SHADER_BIT),
    (gl::FRAGMENT_SHADER, gl::FRAGMENT_SHADER_BIT),
    (gl::COMPUTE_SHADER, gl::COMPUTE_SHADER_BIT),
];

const FRAMEBUFFER_PARAMETERS: [u32; 6] = [
    gl::FRAMEBUFFER_DEFAULT_WIDTH,
    gl::FRAMEBUFFER_DEFAULT_HEIGHT,
    gl::FRAMEBUFFER_DEFAULT_LAYERS,
    gl::FRAMEBUFFER_DEFAULT_SAMPLES,
    gl::FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS,
    gl::FRAMEBUFFER_FLIP_Y_MESA,
];

impl crate::Driver {
    /// Binds a framebuffer for both drawing and reading.
    pub(crate) unsafe fn with_framebuffer<T>(&self, framebuffer: u32, work: impl FnOnce() -> T) -> T {
        let (draw, (target, read)) = (self.unsigned(gl::FRAMEBUFFER_BINDING), self.read_framebuffer());
        self.BindFramebuffer(gl::FRAMEBUFFER, framebuffer);
        let result = work();
        self.BindFramebuffer(gl::FRAMEBUFFER, draw);
        self.BindFramebuffer(target, read);
        result
    }

    /// Binds a framebuffer that has one renderbuffer of one pixel.
    pub(crate) unsafe fn with_one_pixel<T>(&self, format: u32, point: u32, work: impl FnOnce() -> T) -> T {
        let (mut framebuffer, mut buffer) = (0, 0);
        self.GenFramebuffers(1, &mut framebuffer);
        self.GenRenderbuffers(1, &mut buffer);
        self.with_renderbuffer(buffer, || self.RenderbufferStorage(gl::RENDERBUFFER, format, 1, 1));
        let result = self.with_framebuffer(framebuffer, || {
            self.FramebufferRenderbuffer(gl::FRAMEBUFFER, point, gl::RENDERBUFFER, buffer);
            self.CheckFramebufferStatus(gl::FRAMEBUFFER);
            work()
        });
        self.DeleteFramebuffers(1, &framebuffer);
        self.DeleteRenderbuffers(1, &buffer);
        result
    }

    /// Every point that a framebuffer object can have an image at.
    pub unsafe fn attachment_points(&self) -> impl Iterator<Item = u32> + use<> {
        let colours = (0..self.unsigned(gl::MAX_COLOR_ATTACHMENTS).max(1)).map(|index| gl::COLOR_ATTACHMENT0 + index);
        colours.chain([gl::DEPTH_ATTACHMENT, gl::STENCIL_ATTACHMENT])
    }
}

impl Describer<'_> {
    pub(super) unsafe fn framebuffer(&mut self, name: u32) {
        let driver = self.driver;
        self.put(call!(BindFramebuffer(gl::FRAMEBUFFER, name)));
        driver.with_framebuffer(self.names.to_driver(Kind::Framebuffer, name), || {
            if name != 0 {
                driver.attachment_points().for_each(|point| self.attachment(point));
            }
            if name != 0 && driver.has(43, 31, &["ARB_framebuffer_no_attachments"]) {
                for pname in FRAMEBUFFER_PARAMETERS {
                    self.copy_unless(
                        GetFramebufferParameteriv,
                        FramebufferParameteri,
                        &[gl::FRAMEBUFFER, pname],
                        &[0.0],
                    );
                }
            }
            self.chosen_buffers();
        });
    }

    /// Those that the bound framebuffers draw to and read.
    pub(super) unsafe fn chosen_buffers(&mut self) {
        let driver = self.driver;
        let mut buffers: Vec<_> = (0..driver.unsigned(gl::MAX_DRAW_BUFFERS))
            .map(|index| self.names.buffer_to_program(driver.unsigned(gl::DRAW_BUFFER0 + index)))
            .collect();
        buffers.truncate(buffers.iter().rposition(|&buffer| buffer != gl::NONE).unwrap_or(0) + 1);
        match buffers[..] {
            [] => {}
            [only] if !driver.es => self.put(call!(DrawBuffer(only))),
            _ => self.put(call!(DrawBuffers(buffers.len(), buffers.as_slice()))),
        }
        let read = driver.answer(GetIntegerv, &[gl::READ_BUFFER]).first().map(|&buffer| buffer as u32);
        read.inspect(|&buffer| self.put(call!(ReadBuffer(self.names.buffer_to_program(buffer)))));
    }

    unsafe fn attachment(&mut self, point: u32) {
        let (driver, to) = (self.driver, gl::FRAMEBUFFER);
        let ask = |pname| driver.first(GetFramebufferAttachmentParameteriv, &[to, point, pname]);
        let kind = match ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) {
            gl::NONE => return,
            kind => Kind::of_identifier(kind),
        };
        let name = self.name(kind, ask(gl::FRAMEBUFFER_ATTACHMENT_OBJECT_NAME));
        if kind == Kind::Renderbuffer || name == 0 {
            return self.put(call!(FramebufferRenderbuffer(to, point, gl::RENDERBUFFER, name)));
        }
        let (level, layer) =
            (ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL), ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER));
        let (views, samples) = (
            ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_NUM_VIEWS_OVR),
            ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_SAMPLES_EXT),
        );
        let target = match self.state.object(self.context, kind, name).map_or(0, |texture| texture.target) {
            gl::TEXTURE_CUBE_MAP => ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE),
            target => target,
        };
        self.put(match target {
            // Some drivers count one view in an ordinary attachment.
            _ if views > 1 => {
                let first = ask(gl::FRAMEBUFFER_ATTACHMENT_TEXTURE_BASE_VIEW_INDEX_OVR);
                call!(FramebufferTextureMultiviewOVR(to, point, name, level, first, views))
            }
            _ if ask(gl::FRAMEBUFFER_ATTACHMENT_LAYERED) != 0 => call!(FramebufferTexture(to, point, name, level)),
            gl::TEXTURE_1D => call!(FramebufferTexture1D(to, point, target, name, level)),
            gl::TEXTURE_3D
            | gl::TEXTURE_1D_ARRAY
            | gl::TEXTURE_2D_ARRAY
            | gl::TEXTURE_CUBE_MAP_ARRAY
            | gl::TEXTURE_2D_MULTISAMPLE_ARRAY => {
                call!(FramebufferTextureLayer(to, point, name, level, layer))
            }
            _ if samples > 0 => call!(FramebufferTexture2DMultisampleEXT(to, point, target, name, level, samples)),
            _ => call!(FramebufferTexture2D(to, point, target, name, level)),
        });
    }

    pub(super) unsafe fn pipeline(&mut self, name: u32) {
        let (driver, pipeline) = (self.driver, self.names.to_driver(Kind::ProgramPipeline, name));
        let program =
            |this: &mut Self, pname| this.name(Kind::Program, driver.first(GetProgramPipelineiv, &[pipeline, pname]));
        for (stage, bit) in STAGES {
            let program = program(self, stage);
            (program != 0).then(|| self.put(call!(UseProgramStages(name, bit, program))));
        }
        let active = program(self, gl::ACTIVE_PROGRAM);
        self.put(call!(ActiveShaderProgram(name, active)));
    }

    pub(super) fn has_feedback_objects(&self) -> bool {
        self.driver.has(40, 30, &["ARB_transform_feedback2"])
    }

    pub(super) unsafe fn transform_feedback(&mut self, name: u32) {
        let driver = self.driver;
        let before = self.has_feedback_objects().then(|| driver.unsigned(gl::TRANSFORM_FEEDBACK_BINDING));
        driver.with_feedback_paused(|| {
            if before.is_some() {
                driver
                    .BindTransformFeedback(gl::TRANSFORM_FEEDBACK, self.names.to_driver(Kind::TransformFeedback, name));
                self.put(call!(BindTransformFeedback(gl::TRANSFORM_FEEDBACK, name)));
            }
            if driver.unsigned(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0 {
                self.lack("transform feedback that has begun and not ended");
            }
            self.feedback_count(name);
            self.indexed_buffers(&super::bindings::FEEDBACK_BUFFERS);
            before.inspect(|&before| driver.BindTransformFeedback(gl::TRANSFORM_FEEDBACK, before));
        });
    }
}
