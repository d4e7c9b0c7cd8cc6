//! Changes to a context that are undone.

use framelens_gl_api::{Gl, gl};
use framelens_gl_driver::Driver;
use std::rc::Rc;

type Undo = Box<dyn FnOnce(&Driver)>;

/// Dropping it undoes its changes, the last first. Its context must be current then, and for each of its methods.
pub struct Scratch {
    pub driver: Rc<Driver>,
    undo: Vec<Undo>,
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.undo.drain(..).rev().for_each(|undo| undo(&self.driver));
    }
}

pub unsafe fn integers<const N: usize>(driver: &Driver, pname: u32) -> [i32; N] {
    let mut values = [0; N];
    driver.GetIntegerv(pname, values.as_mut_ptr());
    values
}

pub unsafe fn float(driver: &Driver, pname: u32) -> f32 {
    let mut value = 0.0;
    driver.GetFloatv(pname, &mut value);
    value
}

impl Scratch {
    pub unsafe fn new(driver: &Rc<Driver>) -> Self {
        Scratch { driver: Rc::clone(driver), undo: Vec::new() }
    }

    pub fn later(&mut self, undo: impl FnOnce(&Driver) + 'static) {
        self.undo.push(Box::new(undo));
    }

    /// Makes an object that lasts as long as the changes do.
    pub unsafe fn make(
        &mut self,
        generate: unsafe fn(&Gl, i32, *mut u32),
        delete: unsafe fn(&Gl, i32, *const u32),
    ) -> u32 {
        let mut name = 0;
        generate(&self.driver, 1, &mut name);
        self.later(move |driver| delete(driver, 1, &name));
        name
    }

    pub unsafe fn bind(&mut self, bind: unsafe fn(&Gl, u32, u32), target: u32, binding: u32, name: u32) {
        let before = self.driver.unsigned(binding);
        bind(&self.driver, target, name);
        self.later(move |driver| bind(driver, target, before));
    }

    /// For a piece of state that is one number.
    pub unsafe fn set(&mut self, set: unsafe fn(&Gl, u32), pname: u32, value: u32) {
        let before = self.driver.unsigned(pname);
        set(&self.driver, value);
        self.later(move |driver| set(driver, before));
    }

    pub unsafe fn switch(&mut self, capability: u32, is_on: bool) {
        if (self.driver.IsEnabled(capability) != 0) != is_on {
            let set = move |driver: &Driver, is_on| {
                if is_on { driver.Enable(capability) } else { driver.Disable(capability) }
            };
            set(&self.driver, is_on);
            self.later(move |driver| set(driver, !is_on));
        }
    }

    /// Gives each viewport a scissor, or none, from the one that it has.
    pub unsafe fn scissors(&mut self, change: impl Fn(Option<[i32; 4]>) -> Option<[i32; 4]>) {
        let driver = Rc::clone(&self.driver);
        // Most programs have one viewport, and then all sixteen scissors are alike.
        let is_array = driver.has(41, 0, &["ARB_viewport_array", "OES_viewport_array"]);
        let own = |index| {
            let mut area = [0; 4];
            driver.GetIntegeri_v(gl::SCISSOR_BOX, index, area.as_mut_ptr());
            (driver.IsEnabledi(gl::SCISSOR_TEST, index) != 0, area)
        };
        let first = (driver.IsEnabled(gl::SCISSOR_TEST) != 0, integers(&driver, gl::SCISSOR_BOX));
        let is_alike = !is_array || own(1) == first;
        let all: Vec<_> =
            if is_alike { vec![first] } else { (0..driver.unsigned(gl::MAX_VIEWPORTS)).map(own).collect() };
        let set = move |driver: &Driver, all: &[(bool, [i32; 4])]| {
            for (index, &(is_on, [x, y, width, height])) in (0..).zip(all) {
                if is_alike {
                    driver.Scissor(x, y, width, height);
                    if is_on { driver.Enable(gl::SCISSOR_TEST) } else { driver.Disable(gl::SCISSOR_TEST) }
                } else {
                    driver.ScissorIndexed(index, x, y, width, height);
                    if is_on {
                        driver.Enablei(gl::SCISSOR_TEST, index)
                    } else {
                        driver.Disablei(gl::SCISSOR_TEST, index)
                    }
                }
            }
        };
        let changed =
            all.iter().map(|&(is_on, area)| change(is_on.then_some(area)).map_or((false, area), |new| (true, new)));
        set(&driver, &changed.collect::<Vec<_>>());
        self.later(move |driver| set(driver, &all));
    }

    /// Lets the first colour target take whole fragments: as they are, or else added with these factors.
    pub unsafe fn blend(&mut self, factors: Option<[u32; 2]>, constant: [f32; 4]) {
        use gl::{
            BLEND_DST_ALPHA, BLEND_DST_RGB, BLEND_EQUATION_ALPHA, BLEND_EQUATION_RGB, BLEND_SRC_ALPHA, BLEND_SRC_RGB,
        };
        let driver = Rc::clone(&self.driver);
        let has_masks = driver.has(30, 32, &["OES_draw_buffers_indexed"]);
        let has_functions = driver.has(40, 32, &["ARB_draw_buffers_blend", "OES_draw_buffers_indexed"]);
        let set = move |driver: &Driver, is_on, words: [u32; 6], constant: [f32; 4]| {
            if has_masks {
                if is_on { driver.Enablei(gl::BLEND, 0) } else { driver.Disablei(gl::BLEND, 0) }
            } else {
                if is_on { driver.Enable(gl::BLEND) } else { driver.Disable(gl::BLEND) }
            }
            // An advanced equation is one for colour and alpha, and cannot be set apart.
            if has_functions {
                driver.BlendFuncSeparatei(0, words[0], words[1], words[2], words[3]);
                driver.BlendEquationi(0, words[4]);
                (words[4] != words[5]).then(|| driver.BlendEquationSeparatei(0, words[4], words[5]));
            } else {
                driver.BlendFuncSeparate(words[0], words[1], words[2], words[3]);
                driver.BlendEquation(words[4]);
                (words[4] != words[5]).then(|| driver.BlendEquationSeparate(words[4], words[5]));
            }
            driver.BlendColor(constant[0], constant[1], constant[2], constant[3]);
        };
        let was_on = driver.IsEnabled(gl::BLEND) != 0;
        let names =
            [BLEND_SRC_RGB, BLEND_DST_RGB, BLEND_SRC_ALPHA, BLEND_DST_ALPHA, BLEND_EQUATION_RGB, BLEND_EQUATION_ALPHA];
        let (words, mut colour) = (names.map(|pname| driver.unsigned(pname)), [0.0; 4]);
        driver.GetFloatv(gl::BLEND_COLOR, colour.as_mut_ptr());
        let [source, kept] = factors.unwrap_or([gl::ONE, gl::ZERO]);
        set(&driver, factors.is_some(), [source, kept, source, kept, gl::FUNC_ADD, gl::FUNC_ADD], constant);
        self.later(move |driver| set(driver, was_on, words, colour));
        self.write_every_channel();
    }

    pub unsafe fn depth_mask(&mut self, writes: bool) {
        self.set(|driver, writes| driver.DepthMask(writes as u8), gl::DEPTH_WRITEMASK, writes.into());
    }

    pub unsafe fn stencil_mask(&mut self, mask: u32) {
        self.set(|driver, mask| driver.StencilMaskSeparate(gl::FRONT, mask), gl::STENCIL_WRITEMASK, mask);
        self.set(|driver, mask| driver.StencilMaskSeparate(gl::BACK, mask), gl::STENCIL_BACK_WRITEMASK, mask);
    }

    pub unsafe fn write_every_channel(&mut self) {
        let has_masks = self.driver.has(30, 32, &["OES_draw_buffers_indexed"]);
        let set = move |driver: &Driver, [r, g, b, a]: [u8; 4]| {
            if has_masks { driver.ColorMaski(0, r, g, b, a) } else { driver.ColorMask(r, g, b, a) }
        };
        let mask = integers(&self.driver, gl::COLOR_WRITEMASK).map(|is_on| is_on as u8);
        set(&self.driver, [1; 4]);
        self.later(move |driver| set(driver, mask));
    }

    /// Keeps all of the stencil state, which the caller may then change freely. The bound framebuffer must have a
    /// stencil buffer, since the reference is told as that would hold it.
    pub unsafe fn keep_stencil(&mut self) {
        use gl::*;
        let front = [STENCIL_FUNC, STENCIL_REF, STENCIL_VALUE_MASK, STENCIL_WRITEMASK];
        let back = [STENCIL_BACK_FUNC, STENCIL_BACK_REF, STENCIL_BACK_VALUE_MASK, STENCIL_BACK_WRITEMASK];
        let front_operations = [STENCIL_FAIL, STENCIL_PASS_DEPTH_FAIL, STENCIL_PASS_DEPTH_PASS];
        let back_operations = [STENCIL_BACK_FAIL, STENCIL_BACK_PASS_DEPTH_FAIL, STENCIL_BACK_PASS_DEPTH_PASS];
        for (face, test, operations) in [(FRONT, front, front_operations), (BACK, back, back_operations)] {
            let [compare, reference, mask, writes] = test.map(|pname| self.driver.unsigned(pname));
            let [fail, depth_fail, pass] = operations.map(|pname| self.driver.unsigned(pname));
            self.later(move |driver| {
                driver.StencilFuncSeparate(face, compare, reference as i32, mask);
                driver.StencilMaskSeparate(face, writes);
                driver.StencilOpSeparate(face, fail, depth_fail, pass);
            });
        }
    }

    /// The program's transform feedback takes nothing of what is drawn, and its program may be changed.
    pub unsafe fn pause_feedback(&mut self) {
        if captures_feedback(&self.driver) {
            self.driver.PauseTransformFeedback();
            self.later(|driver| driver.ResumeTransformFeedback());
        }
    }
}

pub unsafe fn captures_feedback(driver: &Driver) -> bool {
    driver.has(40, 30, &["ARB_transform_feedback2"])
        && driver.integer(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0
        && driver.integer(gl::TRANSFORM_FEEDBACK_PAUSED) == 0
}

/// Results would go to the program's query buffer, if it has one bound.
pub unsafe fn without_query_buffer(driver: &Rc<Driver>) -> Scratch {
    let mut scratch = Scratch::new(driver);
    if driver.has(44, 0, &["ARB_query_buffer_object"]) {
        scratch.bind(Gl::BindBuffer, gl::QUERY_BUFFER, gl::QUERY_BUFFER_BINDING, 0);
    }
    scratch
}
