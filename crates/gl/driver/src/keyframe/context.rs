//! All the state of a context, in an order in which no call undoes or misreads another.

use super::Describer;
use super::objects::text;
use framelens_gl_api::Command::*;
use framelens_gl_api::{call, gl};

impl Describer<'_> {
    /// The calls need the prelude to have run, and the stacks to be empty.
    pub unsafe fn context_state(&mut self) {
        let (driver, Some(context)) = (self.driver, self.state.contexts.get(&self.context)) else { return };
        let unqueried = &context.unqueried;
        self.texture_targets().into_iter().for_each(|target| self.default_texture(target));
        self.out.about(0, false);
        self.vertex_array(0);
        if driver.has(30, 30, &["EXT_transform_feedback"]) {
            self.transform_feedback(0);
        }
        if context.draw != 0 {
            self.framebuffer(0);
        }
        self.put(call!(UseProgram(0)));
        self.container_bindings();
        if driver.compatibility {
            self.attribute_stack(&unqueried.attribute_masks);
            self.matrix_stacks(true);
            self.fixed_tables();
            self.client_stack(&unqueried.client_masks);
        } else {
            self.attributes();
            self.client_state();
        }
        self.bindings();
        self.active_queries();
        unqueried.condition.inspect(|&(query, mode)| self.put(call!(BeginConditionalRender(query, mode))));
        if unqueried.has_ati_shaders {
            self.lack("the shaders of ATI_fragment_shader");
        }
        for label in context.groups.iter().map(|label| text(label)) {
            self.put(call!(PushDebugGroup(gl::DEBUG_SOURCE_APPLICATION, 0, label.count_bytes(), label.as_c_str())));
        }
    }

    /// All that `glPushAttrib` can save, apart from textures and the choice of buffers.
    pub(super) unsafe fn attributes(&mut self) {
        let driver = self.driver;
        driver.unclamped(|| {
            if driver.compatibility {
                for mode in [gl::PROJECTION, gl::MODELVIEW] {
                    self.put(call!(MatrixMode(mode)));
                    self.put(call!(LoadIdentity()));
                }
                self.fixed_functions();
                self.row(MatrixMode, &[], &[gl::MATRIX_MODE]);
            }
            self.settings_of_all();
        });
        if driver.compatibility {
            self.row(ClampColor, &[gl::CLAMP_FRAGMENT_COLOR], &[gl::CLAMP_FRAGMENT_COLOR]);
        }
        self.row(ActiveTexture, &[], &[gl::ACTIVE_TEXTURE]);
        // In a compatibility context, setting the first would make a vertex.
        for index in u32::from(driver.compatibility)..driver.unsigned(gl::MAX_VERTEX_ATTRIBS) {
            let asked = [index, gl::CURRENT_VERTEX_ATTRIB];
            if self.overwrites || driver.answer(GetVertexAttribfv, &asked) != [0.0, 0.0, 0.0, 1.0] {
                self.copy_untyped(
                    [GetVertexAttribfv, VertexAttrib4fv],
                    [GetVertexAttribIiv, VertexAttribI4iv],
                    &asked,
                    &[index],
                );
            }
        }
    }
}

impl crate::Driver {
    /// While fragments' colours are clamped, so are the colours that queries give.
    pub(crate) unsafe fn unclamped<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = Some(gl::CLAMP_FRAGMENT_COLOR)
            .filter(|_| self.compatibility)
            .map(|pname| self.unsigned(pname))
            .filter(|&mode| mode != 0);
        before.inspect(|_| self.ClampColor(gl::CLAMP_FRAGMENT_COLOR, 0));
        let result = work();
        before.inspect(|&mode| self.ClampColor(gl::CLAMP_FRAGMENT_COLOR, mode));
        result
    }
}
