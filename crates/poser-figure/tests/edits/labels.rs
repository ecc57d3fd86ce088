//! Dials named by their labels.

use poser_figure::edit::{ActorSettings, Follow};

use crate::*;

fn desk() -> Desk {
    Desk { figure: sample("cases/labels/a.cr2"), ..Desk::pip() }
}

/// Edits of the figure, each with one place for a name or a label.
fn edit(desk: &Desk, kind: &str, word: &str) -> Edit {
    let (editor, mut actor) = (desk.editor(), ActorSettings::default());
    match kind {
        "remove" => editor.remove(&only(word), false),
        "except" => editor
            .remove(&[Pattern::new("*").of_kinds(&["morph".into()]).except(&only(word))], false),
        "link" => editor.link(word, &only("m1"), &Follow::Ratio(1.0)),
        "bend" => {
            actor.bend = Some(false);
            editor.set_actors(&[word.into()], &actor)
        }
        "parent" => {
            actor.parent = Some(word.into());
            editor.set_actors(&["w1".into()], &actor)
        }
        "rename" => Editor::rename_actor(&[editor], word, "root").map(|mut all| all.remove(0)),
        "copy" => editor.copy_from(&editor, &only("xrot"), Some(word)),
        _ => {
            let mut shape = desk.sculpt(&desk.posed(&desk.figure, &[], &[("hip/m1", 1.0)]));
            shape.actor = Some(word.into());
            editor.add_morph("New", &shape)
        }
    }
}

#[test]
fn set_takes_names_first_then_shown_labels_then_those_of_injections() {
    let desk = desk();
    let injected = "targetGeom m5 { name Fresh\nindexes 1\nnumbDeltas 4\ndeltas { d 3 0 0 7 } }";
    let pose = desk.put("in.pz2", format!("{{ actor hip:1 {{ channels {{ {injected} }} }} }}"));
    let height = |poses: &[&Path], dial: &str| desk.posed(&desk.figure, poses, &[(dial, 1.0)])[3].z;
    assert_eq!(["hip/m1", "hip/Tall", "pelvis/lofty"].map(|it| height(&[], it)), [1.0, 3.0, 3.0]);
    assert_eq!(["hip/Fresh", "hip/Twin"].map(|dial| height(&[&pose], dial)), [7.0, 4.0]);
}

#[test]
fn an_edit_by_label_is_the_edit_by_name() {
    let desk = desk();
    for (kind, label, name) in [
        ("remove", "Pelvis/Big?Belly", "hip/m1"),
        ("except", "Lofty", "Tall"),
        ("link", "Pelvis/Bend", "hip/xrot"),
        ("bend", "Pelvis", "hip"),
        ("bend", "Win*", "w?"),
        ("parent", "Whole", "BODY"),
        ("rename", "Pelvis", "hip"),
        ("copy", "Whole", "BODY"),
        ("morph", "Pelvis", "hip"),
    ] {
        let [by_label, by_name] = [label, name].map(|word| edit(&desk, kind, word).unwrap().text);
        assert!(by_label == by_name && by_label != desk.editor().text(), "{kind} {label}");
    }
}

#[test]
fn an_ambiguous_label_is_refused_with_the_choices() {
    let (desk, twins, wings) = (desk(), "hip/m4, hip/m5", "w1, w2");
    let turning = |dial| refusal(desk.load(&desk.figure, &[], &[(dial, 1.0)]));
    let editing = |kind, word| refusal(edit(&desk, kind, word));
    for (refused, choices) in [
        (turning("hip/Twin"), twins),
        (turning("Wing/Bend"), wings),
        (editing("remove", "Twin"), twins),
        (editing("except", "Twin"), twins),
        (editing("link", "hip/Twin"), twins),
        (editing("bend", "Wing"), wings),
        (editing("parent", "Wing"), wings),
        (editing("copy", "Wing"), wings),
    ] {
        assert!(
            refused.code == Code::Ambiguous && refused.to_string().contains(choices),
            "{refused}"
        );
    }
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn a_real_figure_bends_by_label_only_if_it_has_that_label() {
    let desk = Desk::antonia();
    let [by_label, by_name, rest] =
        [("lShin/Bend", 60.0), ("lShin/xrot", 60.0), ("lShin/xrot", 0.0)]
            .map(|dial| desk.posed(&desk.figure, &[], &[dial]));
    assert!(by_label == by_name && by_label != rest);

    // The mannequin's shin dials are labelled with their internal names.
    let refused = refusal(desk.load(&Desk::mannequin().figure, &[], &[("lShin/Bend", 60.0)]));
    assert!(refused.message.contains("has no dial `Bend`"), "{refused}");
}

#[test]
fn a_master_is_not_made_where_a_label_or_a_like_name_was_meant() {
    let (desk, mut knee) = (Desk::pip(), poser_figure::edit::DialSettings::default());
    knee.label = Some("Knee".into());
    let editor =
        desk.open(&desk.save("a.cr2", desk.editor().set_dials(&only("?Shin/xrot"), &knee)));
    let link = |master: &str| editor.link(master, &only("head/xrot"), &Follow::Ratio(1.0));
    let bare = refusal(link("Knee")).to_string();
    assert!(bare.contains("lShin/xrot") && bare.contains("rShin/xrot"), "{bare}");
    let near = link("lShin/Kne").map_or_else(|errors| errors, |edited| edited.warnings);
    assert!(said(&near).contains("much like") && link("BODY/Knee").is_ok());
}
