//! Fitting and playing skins.

use std::process::{Command, Stdio};

use ozz_animation_rs::SkinningJobRef;
use skinning::glam::{Mat4, Vec3};
use skinning::{
    Deformer, Fit, FitOptions, Influence, Part, Player, Pose, Posed, Shape, Tables, fit, measure,
    trial_poses,
};

use crate::{Result, Setting, mean, race, row};

const EXAMPLES: [&str; 5] =
    ["Attention", "Coy", "PartialPoses/Sit2", "PartialPoses/Split", "PartialPoses/ArmsBack"];
pub const UNSEEN: [&str; 6] = [
    "Balance",
    "Crawl",
    "Standard",
    "PartialPoses/Kneel",
    "PartialPoses/Sit1",
    "PartialPoses/ArmsUp",
];
const FRAMES: usize = 256;

fn error_percent(deformer: &Deformer, fit: &Fit, poses: &[Pose]) -> f32 {
    let frames: Vec<_> = poses.iter().map(|pose| fit.keyframe(deformer, pose)).collect();
    100.0
        * measure(deformer, &fit.skin, &fit.sources, &poses.iter().zip(&frames).collect::<Vec<_>>())
            .distance
            .rms
        / deformer.height()
}

/// Both get the same frames and the figure's own bones: we add no helpers and no tables.
pub fn dem_bones(setting: &Setting) -> Result {
    let figure = setting.load(&EXAMPLES)?;
    let unseen = setting.load(&UNSEEN)?.motions;
    let deformer = Deformer::new(&figure.rig)?;
    let mut options = FitOptions::default();
    options.training = trial_poses(&deformer, &figure.motions, FRAMES);
    options.helpers = 0;
    options.tables = Tables::Off;
    let ours = mean(5, || fit(&deformer, &options));

    let folder = tempfile::tempdir()?;
    let save = |name: &str, numbers: Vec<f32>| {
        std::fs::write(
            folder.path().join(name),
            numbers.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<_>>(),
        )
    };
    save("rest", deformer.rest().iter().flat_map(Vec3::to_array).collect())?;
    save(
        "frames",
        deformer.pose_many(&options.training).iter().flatten().flat_map(Vec3::to_array).collect(),
    )?;
    save(
        "bones",
        options
            .training
            .iter()
            .flat_map(|pose| figure.rig.joint_matrices(pose))
            .flat_map(|matrix| Mat4::from(matrix).to_cols_array())
            .collect(),
    )?;
    save(
        "triangles",
        figure
            .rig
            .mesh
            .triangles
            .iter()
            .flat_map(|triangle| triangle.vertices)
            .map(|vertex| vertex as f32)
            .collect(),
    )?;
    row(
        &format!("Fit her skin to {FRAMES} frames, bones given"),
        "Dem Bones",
        [ours, setting.python("fit", folder.path())?],
    );

    let weights: Vec<_> = std::fs::read(folder.path().join("weights"))?
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f32::from_le_bytes(bytes))
        .collect();
    let mut theirs = fit(&deformer, &FitOptions::one_bone())?;
    let world = theirs.skin.world(&theirs.skin.rest());
    let bones = theirs.skin.nodes.len();
    let influence = |node: usize| {
        let positions = theirs
            .sources
            .iter()
            .map(|&source| world[node].inverse().transform_point3(deformer.rest()[source as usize]))
            .collect();
        let weights =
            theirs.sources.iter().map(|&source| weights[source as usize * bones + node]).collect();
        Influence {
            node: node as u32,
            weights,
            shape: Shape { positions, normals: vec![Vec3::Y; theirs.sources.len()] },
        }
    };
    theirs.skin.parts = vec![Part::Weighted((0..bones).map(influence).collect())];
    let poses: Vec<_> = unseen.into_iter().flat_map(|motion| motion.poses).collect();
    let [ours, ordinary, theirs] =
        [fit(&deformer, &options)?, fit(&deformer, &options.ordinary())?, theirs]
            .map(|fit| error_percent(&deformer, &fit, &poses));
    println!(
        "| Its RMS error in six unseen poses | {ours:.2}% | Dem Bones: {theirs:.2}% | {:.2} |",
        theirs / ours
    );
    println!(
        "| The same for our \"best ordinary weights\" | {ordinary:.2}% | Dem Bones: {theirs:.2}% | {:.2} |",
        theirs / ordinary
    );
    Ok(())
}

/// The figure's own parts of four nodes. ozz gets the same weights, and the rest shape.
pub fn play(setting: &Setting) -> Result {
    let figure = setting.load(&["Crawl"])?;
    let deformer = Deformer::new(&figure.rig)?;
    let mut fit = fit(&deformer, &FitOptions::default())?;
    fit.skin
        .parts
        .retain(|part| matches!(part, Part::Weighted(influences) if influences.len() == 4));
    let count = fit.skin.parts.iter().map(Part::vertex_count).sum();
    fit.skin.mesh.vertex_count = count;
    let skin = &fit.skin;
    let player = Player::new(&fit.skin);
    let rest = player.play(&skin.rest());
    let world = skin.world(&fit.keyframe(&deformer, &figure.motions[0].poses[0]));
    let matrices: Vec<_> = world
        .iter()
        .zip(skin.world(&skin.rest()))
        .map(|(now, rest)| Mat4::from(now * rest.inverse()))
        .collect();
    let joints: Vec<_> = skin.weights().flatten().map(|(node, _)| node as u16).collect();
    let weights: Vec<_> = skin
        .weights()
        .flat_map(|nodes| nodes.into_iter().take(3))
        .map(|(_, weight)| weight)
        .collect();

    let mut posed = Posed::default();
    let mut theirs = rest.clone();
    let mut job = SkinningJobRef::default();
    job.set_vertex_count(count);
    job.set_influences_count(4);
    job.set_joint_matrices(&matrices);
    job.set_joint_indices(&joints);
    job.set_joint_weights(&weights);
    job.set_in_positions(&rest.positions);
    job.set_in_normals(&rest.normals);
    job.set_out_positions(&mut theirs.positions);
    job.set_out_normals(&mut theirs.normals);
    let times =
        race(3000, || player.play_into(&world, &mut posed), || job.run().expect("a whole job"))?;
    row(&format!("Play {count} vertices of four nodes, with normals"), "ozz-animation-rs", times);
    Ok(())
}

pub fn threads(setting: &Setting) -> Result {
    let figure = setting.load(&EXAMPLES)?;
    let mut options = FitOptions::default();
    options.examples = figure.motions;
    let [two, one] =
        [2, 1].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
    let two = two?;
    let one = one?;
    let deformer = Deformer::new(&figure.rig)?;
    let poses = trial_poses(&deformer, &[], FRAMES);
    let deform = || deformer.pose_many(&poses);
    let fit = || fit(&deformer, &options);
    row(
        &format!("Deform {FRAMES} poses on two threads"),
        "one thread",
        race(51, || two.install(deform), || one.install(deform))?,
    );
    row("Fit on two threads", "one thread", race(21, || two.install(fit), || one.install(fit))?);
    // Work that shares nothing shows the most that this machine's second core can give.
    let other = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let both = || {
        std::thread::scope(|scope| {
            scope.spawn(|| other.install(deform));
            one.install(deform)
        })
    };
    let in_turn = || [one.install(deform), other.install(deform)];
    row("Control: the deformer twice, side by side", "in turn", race(51, both, in_turn)?);
    Ok(())
}

pub fn convert(setting: &Setting) -> Result {
    let folder = tempfile::tempdir()?;
    let convert = |threads: &str| {
        let mut command = Command::new(&setting.sinew);
        command
            .args(["convert", "--threads", threads, "-o"])
            .arg(folder.path().join("out.nif"))
            .arg(&setting.figure);
        assert!(
            command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()
                .is_ok_and(|status| status.success())
        );
    };
    row(
        "`sinew convert` from start to end, on two threads",
        "one thread",
        race(9, || convert("2"), || convert("1"))?,
    );
    Ok(())
}
