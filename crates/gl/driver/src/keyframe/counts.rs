//! What queries and transform feedback objects have counted. No call sets that, so a replay draws as many points.

use super::Describer;
use crate::Driver;
use framelens_gl_api::Command::{GetQueryIndexediv, GetQueryObjectuiv, GetQueryiv};
use framelens_gl_api::{Kind, call, gl};

/// A larger result counts as this. Conditional rendering asks only whether it is zero.
const MAX_SAMPLES: u32 = 1 << 12;
const MAX_VERTICES: u32 = 1 << 26;

#[rustfmt::skip]
const COUNTED: [u32; 4] = [gl::SAMPLES_PASSED, gl::ANY_SAMPLES_PASSED, gl::ANY_SAMPLES_PASSED_CONSERVATIVE, gl::PRIMITIVES_GENERATED];

#[rustfmt::skip]
const OTHERS: [u32; 15] = [
    gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, gl::TRANSFORM_FEEDBACK_STREAM_OVERFLOW, gl::TRANSFORM_FEEDBACK_OVERFLOW,
    gl::TIME_ELAPSED, gl::VERTICES_SUBMITTED, gl::PRIMITIVES_SUBMITTED, gl::VERTEX_SHADER_INVOCATIONS,
    gl::TESS_CONTROL_SHADER_PATCHES, gl::TESS_EVALUATION_SHADER_INVOCATIONS, gl::GEOMETRY_SHADER_INVOCATIONS,
    gl::GEOMETRY_SHADER_PRIMITIVES_EMITTED, gl::FRAGMENT_SHADER_INVOCATIONS, gl::COMPUTE_SHADER_INVOCATIONS,
    gl::CLIPPING_INPUT_PRIMITIVES, gl::CLIPPING_OUTPUT_PRIMITIVES,
];

impl Driver {
    /// The target, the index and the name of each query that has begun and not ended.
    pub unsafe fn active_queries(&self) -> Vec<(u32, u32, u32)> {
        let streams = |target| match target {
            gl::PRIMITIVES_GENERATED
            | gl::TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN
            | gl::TRANSFORM_FEEDBACK_STREAM_OVERFLOW => self.unsigned(gl::MAX_VERTEX_STREAMS).max(1),
            _ => 1,
        };
        let active = |(target, index)| match index {
            0 => (target, index, self.first(GetQueryiv, &[target, gl::CURRENT_QUERY])),
            _ => (target, index, self.first(GetQueryIndexediv, &[target, index, gl::CURRENT_QUERY])),
        };
        let places =
            COUNTED.into_iter().chain(OTHERS).flat_map(|target| (0..streams(target)).map(move |index| (target, index)));
        places.map(active).filter(|query| query.2 != 0).collect()
    }

    pub(crate) unsafe fn with_feedback_paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let is_feeding =
            self.integer(gl::TRANSFORM_FEEDBACK_ACTIVE) != 0 && self.integer(gl::TRANSFORM_FEEDBACK_PAUSED) == 0;
        is_feeding.then(|| self.PauseTransformFeedback());
        let result = work();
        is_feeding.then(|| self.ResumeTransformFeedback());
        result
    }

    /// A program whose points fall in the middle of the viewport, and feed back one float each.
    unsafe fn point_program(&self) -> u32 {
        let make = || {
            let (program, head) =
                (self.CreateProgram(), if self.es { c"#version 300 es\n" } else { c"#version 130\n" });
            let head = if !self.es && self.version >= 32 { c"#version 150\n" } else { head };
            let vertex =
                c"in float given; out float fed; void main() { fed = given; gl_PointSize = 1.0; gl_Position = vec4(0, 0, 0, 1); }";
            for (stage, source) in [(gl::VERTEX_SHADER, vertex), (gl::FRAGMENT_SHADER, c"void main() {}")] {
                let shader = self.CreateShader(stage);
                self.ShaderSource(shader, 2, [head.as_ptr(), source.as_ptr()].as_ptr(), std::ptr::null());
                self.CompileShader(shader);
                self.AttachShader(program, shader);
                self.DeleteShader(shader);
            }
            self.TransformFeedbackVaryings(program, 1, &c"fed".as_ptr(), gl::INTERLEAVED_ATTRIBS);
            self.BindAttribLocation(program, 0, c"given".as_ptr());
            self.LinkProgram(program);
            program
        };
        *self.fetchers.borrow_mut().entry((gl::POINTS, "")).or_insert_with(make)
    }

    /// Runs draws of that program, to a framebuffer of one pixel.
    unsafe fn drawing_points<T>(&self, work: impl FnOnce() -> T) -> T {
        let (mut array, before) = (0, self.unsigned(gl::VERTEX_ARRAY_BINDING));
        self.GenVertexArrays(1, &mut array);
        self.BindVertexArray(array);
        // llvmpipe counts fed vertices by the stride of the first array, so there is one, which never advances.
        let mut buffer = 0;
        self.GenBuffers(1, &mut buffer);
        self.with_buffer(buffer, |target| {
            self.BufferData(target, 4, [0f32].as_ptr().cast(), gl::STATIC_DRAW);
            self.VertexAttribPointer(0, 1, gl::FLOAT, 0, 4, std::ptr::null());
        });
        self.VertexAttribDivisor(0, 1);
        self.EnableVertexAttribArray(0);
        let result =
            self.with_one_pixel(gl::RGBA8, gl::COLOR_ATTACHMENT0, || self.with_program(self.point_program(), work));
        self.BindVertexArray(before);
        self.DeleteVertexArrays(1, &array);
        self.DeleteBuffers(1, &buffer);
        result
    }

    /// Gives a query a result. It changes the state that could change the count.
    pub unsafe fn count_in_query(&self, query: u32, target: u32, count: u32) {
        let clips = (0..self.unsigned(gl::MAX_CLIP_DISTANCES)).map(|index| gl::CLIP_DISTANCE0 + index);
        clips
            .chain([gl::SCISSOR_TEST, gl::RASTERIZER_DISCARD, gl::ALPHA_TEST, gl::POINT_SMOOTH])
            .for_each(|switch| self.Disable(switch));
        self.Viewport(0, 0, 1, 1);
        self.drain_errors();
        self.drawing_points(|| {
            self.BeginQuery(target, query);
            self.DrawArrays(gl::POINTS, 0, count.min(MAX_SAMPLES) as i32);
            self.EndQuery(target);
        });
    }

    /// Makes the bound transform feedback object have written some vertices. It changes that object's first buffer.
    pub unsafe fn count_in_feedback(&self, count: u32) {
        let (mut buffer, count, target) = (0, count.min(MAX_VERTICES), gl::TRANSFORM_FEEDBACK_BUFFER);
        self.GenBuffers(1, &mut buffer);
        self.BindBufferBase(target, 0, buffer);
        self.BufferData(target, 4 * count.max(1) as isize, std::ptr::null(), gl::STREAM_COPY);
        self.Enable(gl::RASTERIZER_DISCARD);
        self.drawing_points(|| {
            self.BeginTransformFeedback(gl::POINTS);
            self.DrawArrays(gl::POINTS, 0, count as i32);
            self.EndTransformFeedback();
        });
        self.Disable(gl::RASTERIZER_DISCARD);
        self.DeleteBuffers(1, &buffer);
    }

    unsafe fn query_result(&self, query: u32) -> u32 {
        let buffer = self.unsigned(gl::QUERY_BUFFER_BINDING);
        (buffer != 0).then(|| self.BindBuffer(gl::QUERY_BUFFER, 0));
        let result = self.first(GetQueryObjectuiv, &[query, gl::QUERY_RESULT]);
        (buffer != 0).then(|| self.BindBuffer(gl::QUERY_BUFFER, buffer));
        result
    }
}

impl Describer<'_> {
    fn has_query_buffers(&self) -> bool {
        self.state.contexts.get(&self.context).is_some_and(|context| context.unqueried.has_query_buffers)
    }

    pub(super) unsafe fn query(&mut self, name: u32, target: u32) {
        if matches!(target, 0 | gl::TIMESTAMP) {
            return self.put(call!(QueryCounter(name, gl::TIMESTAMP)));
        }
        let result = if target == gl::TIME_ELAPSED {
            0
        } else {
            self.driver.query_result(self.names.to_driver(Kind::Query, name))
        };
        let is_drawn = result > 0 && COUNTED.contains(&target) && self.driver.version >= 30;
        if self.has_query_buffers() && result > if is_drawn { MAX_SAMPLES } else { 0 } {
            self.lack("the exact result of a query, which may be copied to a buffer");
        }
        self.put(call!(BeginQuery(target, name)));
        self.put(call!(EndQuery(target)));
        is_drawn.then(|| self.put(call!(AddedQueryResult(name, target, result))));
    }

    pub(super) unsafe fn active_queries(&mut self) {
        for (target, index, query) in self.driver.active_queries() {
            let name = self.name(Kind::Query, query);
            self.put(if index == 0 {
                call!(BeginQuery(target, name))
            } else {
                call!(BeginQueryIndexed(target, index, name))
            });
            if self.has_query_buffers() && target != gl::TIME_ELAPSED {
                self.lack("what a query that has not ended has counted");
            }
        }
    }

    /// What `glDrawTransformFeedback` would draw of the bound object.
    pub(super) unsafe fn feedback_count(&mut self, name: u32) {
        let (driver, Some(context)) = (self.driver, self.state.contexts.get(&self.context)) else { return };
        if !context.unqueried.has_ended_feedback || !driver.has(40, 0, &["ARB_transform_feedback2"]) {
            return;
        }
        // Our draw would be counted, or left out.
        if context.unqueried.condition.is_some()
            || driver.active_queries().iter().any(|query| query.0 != gl::TIME_ELAPSED)
        {
            return self.lack("how many vertices transform feedback has written");
        }
        let (mut query, was_discarding) = (0, driver.IsEnabled(gl::RASTERIZER_DISCARD) != 0);
        driver.GenQueries(1, &mut query);
        driver.Enable(gl::RASTERIZER_DISCARD);
        let has_count = driver.drawing_points(|| {
            driver.BeginQuery(gl::PRIMITIVES_GENERATED, query);
            driver.drain_errors();
            driver.DrawTransformFeedback(gl::POINTS, self.names.to_driver(Kind::TransformFeedback, name));
            let has_count = driver.drain_errors().is_empty();
            driver.EndQuery(gl::PRIMITIVES_GENERATED);
            has_count
        });
        (!was_discarding).then(|| driver.Disable(gl::RASTERIZER_DISCARD));
        has_count.then(|| self.put(call!(AddedFeedbackCount(driver.query_result(query)))));
        driver.DeleteQueries(1, &query);
    }
}
