//! What a stand-in is linked from.

use super::compiler::c_text;
use super::{ALL_STAGES, Bound, Compilers, Part, STAGES, Under};
use framelens_engine::Result;
use framelens_gl_api::gl;
use framelens_gl_driver::Driver;
use framelens_glsl::{self as glsl, Output, Unit, Version};
use framelens_query::{FailureKind, Language, Precision, ShaderSource, Stage};
use std::sync::Arc;

/// With the fixed functions' own arithmetic.
const FIXED_VERTICES: &str = "varying vec4 eye_position;\n\
    void main() { eye_position = gl_ModelViewMatrix * gl_Vertex; gl_Position = ftransform(); }";
const FIXED_FRAGMENTS: &str = "void main() { gl_FragColor = gl_Color; }";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// The edits alone.
    Drawing,
    Paint {
        keeps_depth: bool,
        keeps_discards: bool,
    },
    /// With the location of the output that goes to the target.
    Probe(Option<u32>),
    /// Transform feedback takes these outputs of a stage, and no later stage runs.
    Capture(Stage, Vec<String>),
}

impl Purpose {
    /// The bits of those that run.
    pub fn stages(&self) -> u32 {
        let Purpose::Capture(last, _) = self else { return ALL_STAGES };
        STAGES.iter().filter(|known| known.0 <= *last).fold(gl::FRAGMENT_SHADER_BIT, |bits, known| bits | known.2)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Recipe {
    pub texts: Vec<(Stage, Arc<str>)>,
    /// The stages whose text the user wrote.
    pub replaced: Vec<Stage>,
    pub attributes: Vec<(String, u32)>,
    /// Each with its location and its index.
    pub outputs: Vec<(String, u32, u32)>,
    pub captured: Vec<String>,
    pub is_separable: bool,
}

fn replacement_text(source: &ShaderSource) -> Result<Arc<str>> {
    if source.language != Language::Glsl {
        return Err(FailureKind::BadRequest.because("only GLSL can replace the GLSL of an OpenGL program"));
    }
    Ok(glsl::without_line_directives(&source.text).into())
}

fn cannot_be_flat(driver: &Driver, part: &Part) -> bool {
    !part.has(Stage::Fragment) && !driver.compatibility && part.texts().is_ok()
}

impl Recipe {
    pub unsafe fn units(&self, compilers: &mut Compilers, driver: &Driver, stage: Stage) -> Result<Vec<Unit>> {
        let texts = self.texts.iter().filter(|text| text.0 == stage);
        texts.map(|text| Ok(Unit::clone(&*compilers.parse(driver, stage, &text.1)?))).collect()
    }

    fn put(&mut self, stage: Stage, texts: impl IntoIterator<Item = impl ToString>) {
        self.texts.retain(|text| text.0 != stage);
        self.texts.extend(texts.into_iter().map(|text| (stage, text.to_string().into())));
    }

    /// The text after the edits. A uniform that two stages share must have one precision, unless it `keeps_uniforms`.
    pub unsafe fn edited(
        compilers: &mut Compilers,
        bound: &Bound,
        part: &Part,
        under: Under,
        keeps_uniforms: bool,
    ) -> Result<Recipe> {
        let driver = &bound.driver;
        let mut recipe = Recipe { texts: part.texts()?, is_separable: bound.is_pipeline, ..Recipe::default() };
        for (stage, ..) in STAGES.into_iter().filter(|known| part.is_for(known.0)) {
            let edits = under.of(part, stage);
            if let Some(source) = edits.source.filter(|_| part.has(stage)) {
                recipe.put(stage, [replacement_text(source)?]);
                recipe.replaced.push(stage);
            }
            if edits.flat && !part.has(stage) && driver.compatibility {
                recipe.put(stage, [FIXED_FRAGMENTS]);
            }
            if !edits.flat && edits.precision.is_none() {
                continue;
            }
            let units = recipe.units(compilers, driver, stage)?;
            let qualified = |unit: &Unit, word| match unit.version.is_es {
                true => glsl::with_qualifier(unit, word, keeps_uniforms),
                false => unit.clone(),
            };
            let change = |(unit, place): (&Unit, u64)| match (edits.precision, unit.version.is_es) {
                (Some(Precision::Mediump), true) => qualified(unit, "mediump"),
                (Some(Precision::Lowp), true) => qualified(unit, "lowp"),
                (Some(Precision::Full | Precision::Highp), _) => qualified(unit, "highp"),
                _ => glsl::half_precision(unit, place),
            };
            let changed = if edits.flat { glsl::flat(&units) } else { units.iter().zip(0..).map(change).collect() };
            recipe.put(stage, changed);
            recipe.replaced.retain(|&replaced| replaced != stage);
        }
        Ok(recipe)
    }

    /// Adds what stands for the fixed functions' vertex stage, if there is no shader for it.
    fn with_vertex_shader(mut self, part: &Part) -> Recipe {
        if part.is_for(Stage::Vertex) && !part.has(Stage::Vertex) {
            self.put(Stage::Vertex, [FIXED_VERTICES]);
        }
        self
    }

    /// Those of its fragment stage, or else one that does nothing in a version that links with the rest.
    unsafe fn fragment_units(&self, compilers: &mut Compilers, driver: &Driver) -> Result<Vec<Unit>> {
        let units = self.units(compilers, driver, Stage::Fragment)?;
        let version = match self.texts.first() {
            _ if !units.is_empty() => return Ok(units),
            _ if driver.compatibility => Version::oldest(false),
            Some((stage, text)) => compilers.parse(driver, *stage, text)?.version,
            None => Version { number: if driver.es { 310 } else { 150 }, ..Version::oldest(driver.es) },
        };
        Ok(vec![Unit::empty(version)])
    }

    unsafe fn keep_locations(&mut self, compilers: &mut Compilers, driver: &Driver, original: u32) {
        let attributes = driver.interface(original).attributes.into_iter().filter(|it| !it.name.starts_with("gl_"));
        let located =
            attributes.filter_map(|it| Some((array_name(&it.name), u32::try_from(*it.locations.first()?).ok()?)));
        self.attributes = located.collect();
        // ES has only the locations that the text gives. A user's text that cannot be read is for the driver to refuse.
        let units =
            if driver.es { Vec::new() } else { self.units(compilers, driver, Stage::Fragment).unwrap_or_default() };
        let firsts =
            units.iter().flat_map(Unit::colours).filter(|it| !it.name.ends_with(']') || it.name.ends_with("[0]"));
        let placed = |output: Output| {
            let (location, index) = place_of(driver, original, &output.name)?;
            Some((array_name(&output.name), location, index)).filter(|_| !output.name.starts_with("gl_"))
        };
        self.outputs = firsts.filter_map(placed).collect();
    }
}

fn array_name(name: &str) -> String {
    name.strip_suffix("[0]").unwrap_or(name).into()
}

/// The location and the index of a fragment shader's output.
unsafe fn place_of(driver: &Driver, program: u32, name: &str) -> Option<(u32, u32)> {
    if let Some(element) = name.strip_prefix("gl_FragData[") {
        return Some((element.trim_end_matches(']').parse().ok()?, 0));
    }
    let (name, has_indices) =
        (c_text(name), driver.has(33, 0, &["ARB_blend_func_extended", "EXT_blend_func_extended"]));
    let location = u32::try_from(driver.GetFragDataLocation(program, name.as_ptr())).ok()?;
    Some((location, if has_indices { driver.GetFragDataIndex(program, name.as_ptr()).max(0) as u32 } else { 0 }))
}

/// The versions to try a probe in: first one that tells the primitive, if the program can be raised to it.
unsafe fn probes(
    compilers: &mut Compilers,
    bound: &Bound,
    part: &Part,
    recipe: &Recipe,
    location: Option<u32>,
) -> Result<Vec<(Recipe, bool)>> {
    let (driver, mut all) = (&bound.driver, Vec::new());
    let (units, original) = (recipe.fragment_units(compilers, driver)?, part.original.as_ref().map_or(0, |it| it.name));
    let colours: Vec<_> = units.iter().flat_map(Unit::colours).collect();
    let at = |location: u32| {
        let is_there = |output: &&Output| match place_of(driver, original, &output.name) {
            Some(place) => place == (location, 0),
            // A replacement may give its one output another name.
            None => output.name == "gl_FragColor" || colours.len() == 1 && location == 0,
        };
        colours.iter().find(is_there)
    };
    let (colour, first) = (location.and_then(at), at(0));
    let is_passed_on = !bound.has(Stage::Geometry)
        || recipe.units(compilers, driver, Stage::Geometry)?.iter().any(|unit| unit.mentions("gl_PrimitiveID"));
    let raised = units[0].version.with_primitive_id(driver.compatibility).filter(|_| is_passed_on);
    for version in raised.map(Some).into_iter().chain([None]) {
        let (mut recipe, mut units) = (recipe.clone(), units.clone());
        if let Some(version) = version.filter(|&version| version != units[0].version) {
            units.iter_mut().for_each(|unit| unit.version = version);
            // ES links only shaders of one version.
            for (stage, text) in recipe.texts.iter_mut().filter(|_| version.is_es) {
                let mut unit = Unit::clone(&*compilers.parse(driver, *stage, text)?);
                unit.version = version;
                *text = unit.to_string().into();
            }
        }
        recipe.put(
            Stage::Fragment,
            glsl::probe(&units, &glsl::Probe { colour, first, has_primitive_id: version.is_some() }),
        );
        all.push((recipe, colour.is_some()));
    }
    Ok(all)
}

/// The recipes to try, in order, each with whether it probes a colour. There are none if the original will do.
pub unsafe fn candidates(
    compilers: &mut Compilers,
    bound: &Bound,
    part: &Part,
    under: Under,
    purpose: &Purpose,
) -> Result<Vec<(Recipe, bool)>> {
    let driver = &bound.driver;
    let edits = || STAGES.iter().filter(|known| part.is_for(known.0)).map(|known| under.of(part, known.0));
    let is_edited =
        edits().any(|it| it.source.is_some() || it.precision.is_some() || it.flat && !cannot_be_flat(driver, part));
    let is_concerned = match purpose {
        Purpose::Drawing => false,
        Purpose::Capture(last, _) if part.is_for(*last) => true,
        _ => part.is_for(Stage::Fragment),
    };
    let mut all = Vec::new();
    let has_two_ways = driver.es && edits().any(|it| it.precision.is_some());
    for keeps_uniforms in
        [false, true].into_iter().take(usize::from(is_edited || is_concerned) << u8::from(has_two_ways))
    {
        let mut recipe = Recipe::edited(compilers, bound, part, under, keeps_uniforms)?;
        part.original.iter().for_each(|original| recipe.keep_locations(compilers, driver, original.name));
        match purpose {
            _ if !is_concerned => {}
            Purpose::Drawing => {}
            &Purpose::Paint { keeps_depth, keeps_discards } => {
                let units = recipe.fragment_units(compilers, driver)?;
                recipe.put(Stage::Fragment, glsl::paint(&units, keeps_depth, keeps_discards));
            }
            &Purpose::Probe(location) => {
                all.extend(probes(compilers, bound, part, &recipe, location)?);
                continue;
            }
            Purpose::Capture(last, names) => {
                recipe = recipe.with_vertex_shader(part);
                let version = recipe.fragment_units(compilers, driver)?[0].version;
                recipe.texts.retain(|text| text.0 <= *last);
                recipe.put(Stage::Fragment, part.is_for(Stage::Fragment).then(|| Unit::empty(version)));
                recipe.captured.extend(names.iter().filter(|_| part.is_for(*last)).cloned());
            }
        }
        all.push((recipe, false));
    }
    all.iter_mut().filter(|_| is_concerned).for_each(|(recipe, _)| recipe.outputs.clear());
    Ok(all)
}
