//! Which joints get nodes under a budget.

use serde_json::Value;

use crate::corpus::corpus;
use crate::{Desk, PIP, number};

fn has_joint(summary: &Value, name: &str) -> bool {
    summary["skeleton"].as_array().unwrap().iter().any(|node| node["name"] == name)
}

#[test]
fn a_foot_that_only_travels_keeps_its_joint_and_the_helpers_leave_no_node_idle() {
    let done = Desk::new().json("convert t/shape/ik-foot.gltf --strict -o a.snw");
    assert!(has_joint(&done, "IKFoot") && !has_joint(&done, "Tip3"), "{done}");
    // The last of the 32 is kept for the mesh.
    assert_eq!(done["nodes"], 31);
}

#[test]
fn a_joint_that_travels_takes_its_surface_along() {
    let desk = Desk::new();
    desk.put("go.pz2", "{ actor lShldr { channels { translateZ ztran { keys { k 0 0.2 } } } } }");
    let done = desk.json(&format!("measure {PIP} --animate go.pz2 --to glb --on go.pz2"));
    assert!(number(&done["envelope"]["worst_percent"]) < 2.0, "{}", done["envelope"]);
}

#[test]
fn a_presets_budget_rises_with_a_note_and_a_given_one_does_not() {
    let Some(desk) = corpus() else { return };
    let line = "convert gltf/Wolf.glb --preset n64 --bake off -o a.nif";
    let done = desk.json(line);
    assert!((33.0..=64.0).contains(&number(&done["nodes"])), "{done}");
    assert!(["IKFrontLeg.L", "IKBackLeg.R", "Head"].iter().all(|name| has_joint(&done, name)));
    assert!(desk.run(line).stderr.contains("the budget of nodes rose from 32"));
    assert!(number(&desk.json(&format!("{line} --nodes 32"))["nodes"]) <= 32.0);
}
