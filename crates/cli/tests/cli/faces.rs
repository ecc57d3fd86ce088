//! The face gets more of the texels than the rest of a character does.

use skinning::{Player, Triangle};

use crate::*;

#[test]
fn texels_are_finer_on_the_face_than_on_the_clothes() {
    let desk = Desk::new();
    desk.json("convert t/Runtime/Libraries/Character/Nell.cr2 --preset n64 --height 1 -o a.nif");
    let skin = sinew::Baked::open(&desk.path("a.nif")).unwrap().skin;
    let (mesh, rest) = (&skin.mesh, Player::new(&skin).play(&skin.rest()).positions);
    let density = |is_there: fn(&Vec3) -> bool| {
        let is_wanted = |triangle: &&Triangle| {
            mesh.materials[triangle.material as usize].texture.is_some()
                && triangle.corners(&rest).iter().all(is_there)
        };
        let (mut in_texture, mut on_surface) = (0.0, 0.0);
        for triangle in mesh.triangles.iter().filter(is_wanted) {
            let [a, b, c] = triangle.uvs.map(|uv| mesh.uvs[uv as usize]);
            in_texture += (b - a).perp_dot(c - a).abs();
            on_surface += triangle.area_vector(&rest).length();
        }
        in_texture / on_surface
    };
    // Of her 1,000 mm, the chin is at 650 and the brows are at 840.
    let face = density(|point| (690.0..840.0).contains(&point.y) && point.z > 70.0);
    let clothes = density(|point| point.y < 600.0);
    assert!(face > 6.0 * clothes, "{face} and {clothes}");
}
