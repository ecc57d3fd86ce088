//! A shape in another vertex order gives the same morph, or none.

use std::path::Path;

use glam::Vec3;
use poser_figure::edit::{Editor, Shape};
use poser_figure::{Code, Figure, Library, LoadOptions};
use poser_syntax::obj::{Corner, Obj};

/// What a program does to a mesh as it writes it.
#[derive(Clone, Copy, Debug)]
struct Export {
    /// How many vertices in a hundred get new numbers.
    renumbered: usize,
    shuffles_faces: bool,
    cuts_faces: bool,
    keeps_uvs: bool,
    unit: f32,
}

const PLAIN: Export =
    Export { renumbered: 0, shuffles_faces: false, cuts_faces: false, keeps_uvs: false, unit: 1.0 };

#[derive(Clone)]
struct Mesh {
    points: Vec<Vec3>,
    uvs: Vec<[f32; 2]>,
    faces: Vec<Vec<Corner>>,
}

impl Mesh {
    /// The faces of a group, or all of them.
    fn of(obj: &Obj, group: Option<&str>) -> Self {
        let runs = obj.runs.iter().filter(|run| {
            group.is_none_or(|group| run.groups.iter().any(|own| own == group.as_bytes()))
        });
        let faces = runs.flat_map(|run| run.faces.clone());
        let mut faces: Vec<_> = faces.map(|face| obj.corners_of(face).to_vec()).collect();
        let mut kept = Vec::from_iter(0..obj.positions.len() as u32);
        if group.is_some() {
            kept = faces.iter().flatten().map(|corner| corner.vertex).collect();
            kept.sort_unstable();
            kept.dedup();
        }
        for corner in faces.iter_mut().flatten() {
            corner.vertex = kept.binary_search(&corner.vertex).unwrap() as u32;
        }
        let points = kept.iter().map(|&vertex| obj.positions[vertex as usize].into()).collect();
        Self { points, uvs: obj.uvs.clone(), faces }
    }

    /// Moves what lies within `reach` of one vertex, as a share of the furthest one's distance.
    fn sculpted(&self, reach: f32) -> Self {
        let centre = self.points[self.faces[self.faces.len() / 2][0].vertex as usize];
        let radius = reach * self.points.iter().map(|at| at.distance(centre)).fold(0.0, f32::max);
        let push = |at: &Vec3| {
            at + Vec3::new(0.003, 0.002, 0.01) * (1.0 - at.distance(centre) / radius).max(0.0)
        };
        Self { points: self.points.iter().map(push).collect(), ..self.clone() }
    }

    fn text(&self, export: Export) -> String {
        let mut random = fastrand::Rng::with_seed(1);
        let mut numbers = Vec::from_iter(0..self.points.len());
        let mut chosen = numbers.clone();
        random.shuffle(&mut chosen);
        chosen.truncate(chosen.len() * export.renumbered / 100);
        chosen.windows(2).for_each(|pair| numbers.swap(pair[0], pair[1]));
        let mut lines = vec![String::new(); numbers.len()];
        for (&point, &number) in self.points.iter().zip(&numbers) {
            let Vec3 { x, y, z } = point * export.unit;
            lines[number] = format!("v {x:.7} {y:.7} {z:.7}\n");
        }
        lines.extend(self.uvs.iter().map(|[u, v]| format!("vt {u} {v}\n")));
        let mut faces = self.faces.clone();
        if export.shuffles_faces {
            random.shuffle(&mut faces);
            faces.iter_mut().for_each(|face| face.rotate_left(random.usize(..3)));
        }
        if export.cuts_faces {
            let fan = |face: Vec<Corner>| {
                (2..face.len()).map(move |at| vec![face[0], face[at - 1], face[at]])
            };
            faces = faces.into_iter().flat_map(fan).collect();
        }
        let corner = |corner: &Corner| match (numbers[corner.vertex as usize] + 1, corner.uv) {
            (vertex, Some(uv)) if export.keeps_uvs => format!(" {vertex}/{}", uv + 1),
            (vertex, _) => format!(" {vertex}"),
        };
        let face = |face: &Vec<_>| format!("f{}\n", face.iter().map(corner).collect::<String>());
        lines.into_iter().chain(faces.iter().map(face)).collect()
    }
}

/// The figure with the morph that an OBJ text gives, or why it is refused.
fn morph(editor: &Editor, actor: Option<&str>, obj: &str) -> Result<Vec<u8>, Code> {
    let folder = tempfile::tempdir().unwrap();
    let mut shape = Shape::new(folder.path().join("shape.obj"));
    shape.actor = actor.map(str::to_owned);
    std::fs::write(&shape.obj, obj).unwrap();
    editor.add_morph("New", &shape).map(|edited| edited.text).map_err(|found| found[0].code)
}

/// The editor, and the bare mesh as it shows.
fn open(path: &Path) -> (Editor, Obj) {
    let figure = Figure::load(path, &LoadOptions::default()).unwrap();
    let mut places = vec![Vec3::ZERO; figure.rig.mesh.vertex_count];
    for piece in &figure.rig.pieces {
        let pairs = piece.vertices.iter().zip(&piece.points);
        pairs.for_each(|(&vertex, &point)| places[vertex as usize] = point);
    }
    (Editor::open(path, &Library::default()).unwrap(), figure.to_obj(&places))
}

fn pip() -> (Editor, Obj) {
    let testdata = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata");
    open(&testdata.join("Runtime/Libraries/Character/Pip.cr2"))
}

fn follows_each_order((editor, obj): &(Editor, Obj)) {
    let shuffled = Export { renumbered: 100, shuffles_faces: true, ..PLAIN };
    for actor in [None, Some("head")] {
        // A loose part that has all moved, such as an eye, may have no texture vertices of its own.
        let in_one_piece = actor.is_some();
        for (reach, export, is_told) in [
            (0.3, Export { renumbered: 15, ..PLAIN }, true),
            (0.3, Export { shuffles_faces: true, cuts_faces: true, ..PLAIN }, true),
            (2.0, Export { renumbered: 15, ..shuffled }, true),
            (0.3, Export { keeps_uvs: true, ..shuffled }, true),
            (2.0, Export { keeps_uvs: true, cuts_faces: true, ..shuffled }, in_one_piece),
            (0.1, Export { cuts_faces: true, ..shuffled }, in_one_piece),
            (0.1, Export { unit: 100.0, ..shuffled }, in_one_piece),
        ] {
            let mesh = Mesh::of(obj, actor).sculpted(reach);
            let wanted = morph(editor, actor, &mesh.text(Export { unit: export.unit, ..PLAIN }));
            match morph(editor, actor, &mesh.text(export)) {
                Ok(found) => assert!(found == wanted.unwrap(), "{actor:?} {export:?}"),
                Err(code) => {
                    assert!(!is_told && code == Code::ForeignMorph, "{actor:?} {export:?}")
                }
            }
        }
    }
}

#[test]
fn the_faces_tell_a_new_order() {
    follows_each_order(&pip());
}

#[test]
#[ignore = "needs SINEW_CORPUS"]
fn the_faces_of_real_figures_tell_a_new_order() {
    let corpus = std::env::var_os("SINEW_CORPUS").expect("SINEW_CORPUS names a folder");
    for figure in [
        "antonia/Runtime/libraries/Character/Antonia/Antonia-lo-1.2.cr2",
        "sl/SL Avatar/SL_Female.cr2",
    ] {
        follows_each_order(&open(&Path::new(&corpus).join(figure)));
    }
}

#[test]
fn a_shape_that_moves_everywhere_is_followed_or_refused() {
    let (editor, obj) = pip();
    let mesh = Mesh::of(&obj, None).sculpted(2.0);
    let wanted = morph(&editor, None, &mesh.text(PLAIN)).unwrap();
    let by_face_order = morph(&editor, None, &mesh.text(Export { renumbered: 100, ..PLAIN }));
    assert!(by_face_order == Ok(wanted));
    let no_clue = Export { renumbered: 100, shuffles_faces: true, ..PLAIN };
    assert_eq!(morph(&editor, None, &mesh.text(no_clue)).err(), Some(Code::ForeignMorph));
}

#[test]
fn an_order_that_no_faces_tell_is_refused() {
    let (editor, obj) = pip();
    let refusal = |text: &str| morph(&editor, None, text).err();
    let renumbered = Export { renumbered: 15, ..PLAIN };
    for reach in [0.3, 2.0] {
        let bare = Mesh { faces: Vec::new(), ..Mesh::of(&obj, None).sculpted(reach) };
        assert_eq!(refusal(&bare.text(PLAIN)), None);
        assert_eq!(refusal(&bare.text(renumbered)), Some(Code::ForeignMorph), "{reach}");
    }
    let mut stale = Mesh::of(&obj, None);
    let last = stale.points.len() - 1;
    stale.points.swap(0, last);
    assert_eq!(refusal(&stale.text(PLAIN)), Some(Code::ForeignMorph));
}

#[test]
fn faces_may_be_left_out() {
    let (editor, obj) = pip();
    let mut mesh = Mesh::of(&obj, None).sculpted(2.0);
    let wanted = morph(&editor, None, &mesh.text(PLAIN)).unwrap();
    mesh.faces.truncate(mesh.faces.len() / 2);
    assert!(morph(&editor, None, &mesh.text(Export { cuts_faces: true, ..PLAIN })) == Ok(wanted));
}
