//! Reduces a character's mesh to the budget of triangles, and bakes its look.

use diagnostics::{Code, Diagnostic, Remedy, Setting};
use skinning::{Deformer, DialId, Distances, Ranges, Rigged, Shell, ShellOptions};

use super::touch_up::{TextureFiles, touch_up};
use crate::Error;
use crate::character::{Source, deformer, owning_deformer};
use crate::plan::Plan;

/// The character within its budget of triangles.
pub(crate) struct Reduced {
    pub deformer: Deformer<'static>,
    /// From the part of the source that can be seen to this mesh, at rest.
    pub error: Distances,
    /// The same around each vertex.
    pub errors: Vec<f32>,
    pub textures: TextureFiles,
}

pub(super) fn reduce(
    source: &Source,
    ranges: &Ranges,
    morphs: &[DialId],
    plan: &Plan,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Reduced, Error> {
    let (shell, textures) = match &plan.options.textures {
        Some(folder) if plan.budgets.bake.is_some() => {
            let mut shell = without_clips(source, morphs, plan, warnings)?;
            let textures = touch_up(&mut shell.rig.mesh, folder, plan, warnings)?;
            (shell, textures)
        }
        _ => (shell(&source.deformer, ranges, morphs, plan)?, TextureFiles::default()),
    };
    let Shell { rig, error, errors, .. } = shell;
    Ok(Reduced { deformer: owning_deformer(rig, &plan.path)?, error, errors, textures })
}

fn shell(
    deformer: &Deformer,
    ranges: &Ranges,
    morphs: &[DialId],
    plan: &Plan,
) -> Result<Shell, Error> {
    let mut options = ShellOptions::new(plan.budgets.triangles.unwrap_or(usize::MAX));
    (options.bake, options.morphs) = (plan.budgets.bake, morphs.to_vec());
    skinning::shell(deformer, ranges, &options).map_err(|error| {
        let remedy = Remedy::set("allow that many", Setting::Triangles, error.least);
        Diagnostic::error(Code::Budget, &plan.path, error, remedy).into()
    })
}

/// Clips have no part in this mesh, so that its textures keep their layout when those change.
fn without_clips(
    source: &Source,
    morphs: &[DialId],
    plan: &Plan,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Shell, Error> {
    let rig = source.rigged.as_ref().map_or_else(|| source.rig().clone(), Rigged::without_limits);
    let plain = deformer(&rig, &plan.path)?;
    let named = if plan.options.morphs.is_some() { morphs } else { &[] };
    if named.len() < morphs.len() {
        let message = "with a folder of textures, \
                       morphs that only the clips choose are not painted as expressions";
        let remedy = Remedy::choose("name them", Setting::Morphs);
        warnings.push(Diagnostic::note(Code::Unsupported, &plan.path, message, remedy));
    }
    let mut shell = shell(&plain, &Ranges::new(&plain, &[]), named, plan)?;
    shell.rig.dials = source.rig().dials.clone();
    Ok(shell)
}
