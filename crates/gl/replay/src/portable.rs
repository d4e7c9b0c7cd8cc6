//! Finds out whether the driver is the program's and, if not, what the capture uses that it lacks.

use crate::capture::Capture;
use crate::executor::links;
use crate::platform::{Platform, api_name};
use crate::{Result, malformed, unsupported};
use framelens_engine::Files;
use framelens_file::Head;
use framelens_gl_api::{Call, Command, Effect, Providers, Type, added, enum_name, gl};
use framelens_gl_driver::Driver;
use framelens_gl_state::{Id, ShaderCode, State};
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// Programs set these without asking whether they exist, so the program's driver may have lacked them too.
const CASUAL_GROUPS: [&str; 2] = ["EnableCap", "TextureParameterName"];
const ESSENTIAL_GROUPS: [&str; 6] =
    ["BlendingFactor", "InternalFormat", "PrimitiveType", "ShaderType", "SizedInternalFormat", "TextureTarget"];

/// What this driver gives for one kind of context, and what has been held against it.
struct Offer {
    wanted: added::Context,
    /// Its context is gone, so it can only say what it has.
    driver: Driver,
    name: String,
    version: String,
    glsl: u32,
    commands: FxHashSet<Command>,
    constants: FxHashSet<u32>,
}

#[derive(Default)]
struct Survey {
    offers: Vec<Offer>,
    /// Each with the first thing that needs it, and whether the replay would surely be wrong without it.
    lacks: BTreeMap<String, (String, bool)>,
}

/// Gives nothing on the program's own driver, and else its name and warnings. Fails with the list of all that is lacking.
pub unsafe fn compare(files: &Files, platform: Platform) -> Result<Option<(String, Vec<String>)>> {
    let (mut survey, mut state) = (Survey::default(), State::default());
    let mut capture = Capture::at(files, files.frames().first)?;
    let is_own = |offer: &Offer| {
        files.last().devices().any(|device| (&device.name, &device.api_version) == (&offer.name, &offer.version))
    };
    while let Some(placed) = capture.next()? {
        let Head::Commands { owner, .. } = placed.record.head else { continue };
        for call in Call::all_in(placed.record.body) {
            let call = call.map_err(malformed)?;
            if call.command == Command::AddedContext {
                survey.add_offer(platform, added::described(&call).map_err(malformed)?)?;
                if survey.offers.iter().all(is_own) && files.last().trimmed_on().is_none() {
                    return Ok(None);
                }
            }
            survey.follow(&mut state, owner, &call)?;
        }
    }
    let Some(Offer { name, version, .. }) = survey.offers.first() else { return Ok(None) };
    let list = |wanted: bool| {
        let lacks = survey.lacks.iter().filter(|(_, (_, is_essential))| *is_essential == wanted);
        lacks.map(|(what, (sign, _))| format!("{what}, for {sign}")).collect::<Vec<_>>().join("; ")
    };
    let (essential, casual) = (list(true), list(false));
    if !essential.is_empty() {
        return Err(unsupported(format!("{name} ({version}) lacks what the capture uses: {essential}")));
    }
    let then = files.last().devices().next().map_or(String::new(), |one| format!("{} ({})", one.name, one.api_version));
    let mut warnings = vec![format!("recorded on {then} and replayed on {name} ({version}), so results may differ")];
    warnings.extend((!casual.is_empty()).then(|| format!("{name} ignores settings, because it lacks {casual}")));
    Ok(Some((name.clone(), warnings)))
}

fn is_alike(one: &added::Context, other: &added::Context) -> bool {
    (one.es, one.version, one.core) == (other.es, other.version, other.core)
}

impl Offer {
    /// What the program can have had and this driver does not.
    fn lacking(&self, providers: Option<Providers>) -> Option<String> {
        let Providers { desktop, es, extensions } = providers?;
        let version = if self.wanted.es { es } else { desktop };
        let core = (1..=self.wanted.version).contains(&version);
        let core = core.then(|| api_name(&added::Context { version, ..self.wanted.clone() }));
        let ways: Vec<_> = core.into_iter().chain(extensions.iter().take(2).map(|name| format!("GL_{name}"))).collect();
        (!self.driver.has(desktop, es, &extensions) && !ways.is_empty()).then(|| ways.join(" or "))
    }
}

impl Survey {
    unsafe fn add_offer(&mut self, platform: Platform, wanted: added::Context) -> Result {
        if self.offers.iter().any(|offer| is_alike(&offer.wanted, &wanted)) {
            return Ok(());
        }
        let context = platform.create_context(&wanted, 0)?;
        let described = platform.make_current(context, 0, 0).map(|()| {
            let driver = platform.driver();
            ([gl::RENDERER, gl::VERSION, gl::SHADING_LANGUAGE_VERSION].map(|name| driver.string(name)), driver)
        });
        platform.release();
        platform.destroy_context(context);
        let ([name, version, glsl], driver) = described?;
        let glsl = glsl.chars().filter_map(|symbol| symbol.to_digit(10)).take(3).fold(0, |all, digit| all * 10 + digit);
        let (commands, constants) = Default::default();
        self.offers.push(Offer { wanted, driver, name, version, glsl, commands, constants });
        Ok(())
    }

    fn follow(&mut self, state: &mut State, owner: Id, call: &Call) -> Result {
        let was_linked = links(call.command)
            && state.contexts.get(&owner).and_then(|one| one.next_interface.as_ref()).is_some_and(|one| one.linked);
        if State::follows(call.command) {
            state.apply(owner, call).map_err(malformed)?;
        }
        let is_replayed = matches!(
            call.command.effect(),
            Effect::State | Effect::Draw | Effect::Dispatch | Effect::Clear | Effect::Copy | Effect::Read
        );
        let description = state.contexts.get(&owner).map(|context| &context.description).filter(|_| is_replayed);
        let Some(offer) = description.and_then(|own| self.offers.iter_mut().find(|one| is_alike(&one.wanted, own)))
        else {
            return Ok(());
        };
        let mut note = |what: Option<String>, sign: &dyn Fn() -> String, is_essential: bool| {
            if let Some(what) = what {
                self.lacks.entry(what).or_insert_with(|| (sign(), false)).1 |= is_essential;
            }
        };
        if offer.commands.insert(call.command) {
            note(offer.lacking(Providers::of_command(call.command)), &|| call.command.name().into(), true);
        }
        for (place, parameter) in call.command.definition().parameters.iter().enumerate() {
            let (Type::Enum(group), None) = (&parameter.element, parameter.length) else { continue };
            let (value, is_essential) = (call.get(place), ESSENTIAL_GROUPS.contains(&group.as_str()));
            let is_casual = CASUAL_GROUPS.contains(&group.as_str()) && call.command != Command::Disable;
            if (is_essential || is_casual) && offer.constants.insert(value) {
                note(offer.lacking(Providers::of_constant(value)), &|| enum_name(group, value), is_essential);
            }
        }
        if was_linked {
            let name = if call.command.definition().returns.is_some() { call.result as u32 } else { call.get(0) };
            for stage in state.linked(owner, name).iter().flat_map(|linked| &linked.stages) {
                let ShaderCode::Glsl(text) = &stage.code else { continue };
                for what in
                    lacking_directives(text, offer.glsl, offer.wanted.es, |name| offer.driver.has_extension(name))
                {
                    note(Some(what), &|| format!("program {name}"), true);
                }
            }
        }
        Ok(())
    }
}

/// The version and the extensions that a shader requires whatever its macros are, as far as the driver lacks them.
fn lacking_directives(text: &str, glsl: u32, is_es: bool, has_extension: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut lacks, mut depth) = (Vec::new(), 0u32);
    // Each piece but the first starts inside a comment.
    let pieces = text.split("/*").enumerate().map(|(index, piece)| match index {
        0 => piece,
        _ => piece.split_once("*/").map_or("", |(_, after)| after),
    });
    for directive in pieces.flat_map(str::lines).filter_map(|line| line.trim_start().strip_prefix('#')) {
        let words = directive.split(|symbol: char| !symbol.is_alphanumeric() && symbol != '_');
        match words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
            ["if" | "ifdef" | "ifndef", ..] => depth += 1,
            ["endif", ..] => depth = depth.saturating_sub(1),
            ["version", number, ref profile @ ..]
                if number.parse().is_ok_and(|number: u32| number > glsl)
                    && (profile.first() == Some(&"es")) == is_es =>
            {
                lacks.push(format!("GLSL {}{number}", if is_es { "ES " } else { "" }))
            }
            // Extensions of the language alone are in no list that a driver gives.
            ["extension", name, "require", ..]
                if depth == 0
                    && name
                        .strip_prefix("GL_")
                        .is_some_and(|short| Providers::is_extension(short) && !has_extension(short)) =>
            {
                lacks.push(name.into())
            }
            _ => {}
        }
    }
    lacks
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_a_shader_always_requires_counts() {
        let text = "# version 430 core\r\n#ifdef A\n#extension GL_ARB_gpu_shader5 : require\n#endif\n\
                    /*\n#extension GL_ARB_texture_gather : require\n*/\n#extension GL_ARB_cull_distance : enable\n\
                    #extension GL_ARB_shader_draw_parameters:require\n#extension GL_ARB_sample_shading : require\n";
        let lacks = super::lacking_directives(text, 330, false, |name| name == "ARB_sample_shading");
        assert_eq!(lacks, ["GLSL 430", "GL_ARB_shader_draw_parameters"]);
    }
}
