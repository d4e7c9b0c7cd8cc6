//! The stacks of a compatibility context.
//!
//! No query reads below the top of a stack. So each entry is popped and described, and the calls that rebuild the
//! stack are then run on the context itself.

use super::Describer;
use crate::pixels::{PACK, UNPACK};
use framelens_gl_api::Command::{self, *};
use framelens_gl_api::{Call, Value, call, gl};

const IDENTITY: [f64; 16] = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.];

impl Describer<'_> {
    /// Makes calls that this module has written.
    unsafe fn run(&self, log: &[u8]) {
        for call in Call::all_in(log).flatten() {
            let mut aligned = Vec::new();
            let word = |(place, value): (usize, &Value)| match *value {
                Value::Word(word) => {
                    call.kind(place).map_or(word, |kind| self.names.to_driver(kind, word as u32).into())
                }
                Value::Bytes(bytes) => {
                    let mut room = vec![0u64; bytes.len().div_ceil(8)];
                    room.as_mut_ptr().cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
                    let address = room.as_ptr() as u64;
                    aligned.push(room);
                    address
                }
                Value::Omitted => 0,
            };
            let words: Vec<_> = call.values.iter().enumerate().map(word).collect();
            self.driver.invoke(call.command, &words);
        }
    }

    /// `masks` says what each entry was pushed with. `describe` writes all that an entry can hold, and `first` what
    /// those calls rely on.
    unsafe fn stack(
        &mut self,
        [push, pop]: [Command; 2],
        masks: &[u32],
        describe: impl Fn(&mut Describer),
        first: impl FnOnce(&mut Describer),
    ) {
        let mut log = self.aside(&describe);
        for mask in masks.iter().rev() {
            self.driver.invoke(pop, &[]);
            let mut below = self.aside(&describe);
            Call::new(push, &[mask]).append_to(&mut below);
            log.splice(..0, below);
        }
        let first = self.aside(first);
        self.run(&first);
        self.run(&log);
        self.out.log(self.context).extend(log);
    }

    /// Nothing if a display list has pushed or popped, which we do not follow.
    unsafe fn masks(&mut self, depth: u32, followed: &[u32]) -> Option<Vec<u32>> {
        let depth = self.driver.unsigned(depth) as usize;
        if depth > 0 && depth != followed.len() {
            self.lack("an attribute stack that a display list has changed");
        }
        (depth > 0 && depth == followed.len()).then(|| followed.to_vec())
    }

    /// The calls need pixels to be unpacked tightly, and leave the matrices to be set.
    pub(super) unsafe fn attribute_stack(&mut self, followed: &[u32]) {
        let Some(masks) = self.masks(gl::ATTRIB_STACK_DEPTH, followed) else { return self.attributes() };
        let (driver, matrices, client) =
            (self.driver, self.aside(|this| this.matrix_stacks(false)), self.aside(|this| this.client_state()));
        let describe = |this: &mut Describer| {
            this.texture_bindings(0..driver.unsigned(gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS), true, true);
            this.chosen_buffers();
            this.attributes();
        };
        self.stack([PushAttrib, PopAttrib], &masks, describe, |this| this.plain_unpacking());
        self.run(&[matrices, client].concat());
    }

    pub(super) unsafe fn client_stack(&mut self, followed: &[u32]) {
        let describe = |this: &mut Describer| {
            let object = this.vertex_array_binding();
            this.arrays(object);
            this.client_state();
        };
        match self.masks(gl::CLIENT_ATTRIB_STACK_DEPTH, followed) {
            Some(masks) => self.stack([PushClientAttrib, PopClientAttrib], &masks, describe, |_| {}),
            None => self.client_state(),
        }
    }

    pub(super) unsafe fn client_state(&mut self) {
        for (pname, value) in [PACK, UNPACK].iter().flat_map(|store| store.values(self.driver)) {
            self.put(call!(PixelStorei(pname, value)));
        }
        self.buffer_bindings(&[gl::ARRAY_BUFFER, gl::PIXEL_PACK_BUFFER, gl::PIXEL_UNPACK_BUFFER]);
        if self.driver.compatibility {
            self.row(ClientActiveTexture, &[], &[gl::CLIENT_ACTIVE_TEXTURE]);
        }
    }

    /// With `whole`, every entry of every stack. Without, the two tops that describing attributes overwrites.
    pub(super) unsafe fn matrix_stacks(&mut self, whole: bool) {
        let driver = self.driver;
        let mode = driver.unsigned(gl::MATRIX_MODE);
        self.matrix_stack(gl::MODELVIEW, gl::MODELVIEW_MATRIX, whole.then_some(gl::MODELVIEW_STACK_DEPTH));
        self.matrix_stack(gl::PROJECTION, gl::PROJECTION_MATRIX, whole.then_some(gl::PROJECTION_STACK_DEPTH));
        if whole {
            self.in_units(gl::MAX_TEXTURE_COORDS, |this, unit| {
                this.put(call!(ActiveTexture(unit)));
                this.matrix_stack(gl::TEXTURE, gl::TEXTURE_MATRIX, Some(gl::TEXTURE_STACK_DEPTH));
            });
            for index in 0..driver.unsigned(gl::MAX_PROGRAM_MATRICES_ARB) {
                self.matrix_stack(
                    gl::MATRIX0_ARB + index,
                    gl::CURRENT_MATRIX_ARB,
                    Some(gl::CURRENT_MATRIX_STACK_DEPTH_ARB),
                );
            }
            self.row(ActiveTexture, &[], &[gl::ACTIVE_TEXTURE]);
        }
        driver.MatrixMode(mode);
        self.put(call!(MatrixMode(mode)));
    }

    unsafe fn matrix_stack(&mut self, mode: u32, matrix: u32, depth: Option<u32>) {
        let driver = self.driver;
        driver.MatrixMode(mode);
        self.put(call!(MatrixMode(mode)));
        let load = |this: &mut Describer| match driver.answer(GetFloatv, &[matrix]) {
            values if values == IDENTITY => this.put(call!(LoadIdentity())),
            values => this.put_numbers(LoadMatrixf, &values),
        };
        let (mut above, depth) = (Vec::new(), depth.map_or(1, |depth| driver.unsigned(depth)));
        for _ in 1..depth {
            let entry = self.aside(|this| {
                this.put(call!(PushMatrix()));
                load(this);
            });
            above.splice(..0, entry);
            driver.PopMatrix();
        }
        load(self);
        self.run(&above);
        self.out.log(self.context).extend(above);
    }
}

impl crate::Driver {
    /// Empties every stack, as a description expects to find them.
    pub unsafe fn empty_stacks(&self) {
        let pop = |depth, floor, command| (floor..self.unsigned(depth)).for_each(|_| _ = self.invoke(command, &[]));
        pop(gl::DEBUG_GROUP_STACK_DEPTH, 1, PopDebugGroup);
        if !self.compatibility {
            return;
        }
        pop(gl::ATTRIB_STACK_DEPTH, 0, PopAttrib);
        pop(gl::CLIENT_ATTRIB_STACK_DEPTH, 0, PopClientAttrib);
        let empty = |mode, depth| {
            self.MatrixMode(mode);
            pop(depth, 1, PopMatrix);
        };
        for unit in 0..self.unsigned(gl::MAX_TEXTURE_COORDS) {
            self.ActiveTexture(gl::TEXTURE0 + unit);
            empty(gl::TEXTURE, gl::TEXTURE_STACK_DEPTH);
        }
        (0..self.unsigned(gl::MAX_PROGRAM_MATRICES_ARB))
            .for_each(|index| empty(gl::MATRIX0_ARB + index, gl::CURRENT_MATRIX_STACK_DEPTH_ARB));
        empty(gl::PROJECTION, gl::PROJECTION_STACK_DEPTH);
        empty(gl::MODELVIEW, gl::MODELVIEW_STACK_DEPTH);
    }
}
