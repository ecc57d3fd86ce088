//! Steps, players and writers, as values.

use std::sync::{Arc, Mutex};

use sinew::Step;
use skinning::{Deformer, Part, Rigged};

use crate::*;

fn walking_pip() -> Skin {
    let skin = convert(PIP, options!(Nif, animate = all([WALK, LEAP]), helpers = 6)).skin;
    assert!(skin.parts.iter().any(|part| matches!(part, Part::Tables(..))));
    skin
}

#[test]
#[should_panic(expected = "is_finite")]
fn no_point_is_near_one_that_is_not_a_number() {
    worst(&[Vec3::NAN], &[Vec3::ZERO]);
}

#[test]
fn progress_and_warnings_come_back_as_values() {
    let steps = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&steps);
    let mut options = Options::new(Nif);
    options.progress = Some(Arc::new(move |step| heard.lock().unwrap().push(step)));
    let done = sinew::convert(sample!("check/foreign-morph.cr2"), &options).unwrap();
    assert_eq!(
        done.warnings.iter().map(|warning| warning.code).collect::<Vec<_>>(),
        [Code::ForeignMorph]
    );
    assert_eq!(*steps.lock().unwrap(), [Step::Reading, Step::Fitting, Step::Writing]);
    options.influences = Some(9);
    assert!(matches!(sinew::convert("absent.cr2", &options), Err(Error::Usage(..))));
}

#[test]
fn a_baked_skin_is_posed_as_its_player_plays_it() {
    let skin = walking_pip();
    let (rigged, player) = (Rigged::new(&skin).unwrap(), Player::new(&skin));
    let deformer = Deformer::new(&rigged.rig).unwrap();
    assert!(rigged.rig.joints.len() + 6 < skin.nodes.len(), "helpers are no joints");
    for frame in skin.timeline().step_by(5) {
        let (pose, played) = (rigged.pose(frame), player.play(frame).positions);
        let posed = deformer.pose(&pose);
        let posed: Vec<_> = rigged.sources.iter().map(|&source| posed[source as usize]).collect();
        assert!(worst(&posed, &played) < 1e-4);
        assert!(worst(&player.play(&rigged.keyframe(&pose)).positions, &played) < 1e-4);
    }
}

#[test]
fn joint_angles_alone_give_the_frame_that_the_rig_gave() {
    let skin = walking_pip();
    let leap = skin.timeline().last().unwrap();
    let angles = skin.nodes.iter().zip(skin.angles(leap));
    let angles: Vec<_> =
        angles.filter_map(|(node, angles)| Some((node.name.as_str(), angles?))).collect();
    for (found, wanted) in skin.keyframe(&angles).unwrap().nodes.iter().zip(&leap.nodes) {
        assert!(found.rotation.dot(wanted.rotation).abs() > 0.999_999);
        assert!(found.scale.distance(wanted.scale) < 1e-4);
    }
    assert!(skin.keyframe(&[("tail", Vec3::X)]).is_err());
}

#[test]
fn writers_refuse_a_bad_index_and_what_their_format_cannot_hold() {
    let mut skin = walking_pip();
    let refusal = skin_io::glb::write(&skin, &Default::default()).unwrap_err();
    assert!(matches!(refusal, skin_io::Error::Unsupported(_)));
    skin.mesh.triangles[0].vertices[0] = u32::MAX;
    assert!(skin.validate().is_err());
    assert!(matches!(
        skin_io::niff::write(&skin, &Default::default()),
        Err(skin_io::Error::Invalid(_))
    ));
    assert!(matches!(
        skin_io::glb::write(&skin, &Default::default()),
        Err(skin_io::Error::Invalid(_))
    ));
}
