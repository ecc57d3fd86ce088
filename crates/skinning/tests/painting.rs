//! Carrying touch-ups from one baked mesh to another.

use std::sync::Arc;

use skinning::glam::{Vec2, vec2};
use skinning::{Carried, Expression, Facet, Material, Mesh, Painting, Strokes, Texture, Triangle};

const SIDE: usize = 8;
const GREY: [u8; 4] = [99, 99, 99, 255];
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// A grey square of this `size`, whose UVs are its corners by `map`.
fn square(size: f32, map: fn(Vec2) -> Vec2) -> (Mesh, Vec<Facet>) {
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
    let texture = Texture { width: 8, height: 8, rgba: GREY.repeat(SIDE * SIDE) };
    let (mut mesh, mut material) = (Mesh::default(), Material::new("skin"));
    material.texture = Some(Arc::new(texture));
    (mesh.vertex_count, mesh.uvs, mesh.materials) = (4, corners.map(map).into(), vec![material]);
    mesh.triangles = [[0, 1, 2], [0, 2, 3]].map(|own| Triangle::new(own, own, 0, 0)).into();
    let facets = Facet::all(&mesh, &corners.map(|corner| corner.extend(0.0) * size));
    (mesh, facets)
}

fn strokes(morph: Option<&str>, texels: std::ops::Range<usize>, colour: [u8; 4]) -> Strokes {
    let texels = (0..SIDE * SIDE).map(|at| texels.contains(&at).then_some(colour)).collect();
    Strokes { material: 0, morph: morph.map(Into::into), size: [SIDE; 2], texels }
}

fn lay(pictures: Vec<Strokes>, (baked, facets): (Mesh, Vec<Facet>)) -> (Mesh, Vec<Carried>) {
    let mut mesh = baked.clone();
    let fates =
        Painting { facets: square(1.0, |uv| uv).1, pictures }.lay_on(&mut mesh, &baked, &facets);
    (mesh, fates)
}

fn reversed(uv: Vec2) -> Vec2 {
    vec2(1.0 - uv.x, uv.y)
}

fn texels_of(texture: &Texture, colour: [u8; 4]) -> Vec<usize> {
    (0..SIDE * SIDE).filter(|at| texture.rgba[4 * at..][..4] == colour).collect()
}

#[test]
fn paint_keeps_its_place_on_the_surface_at_any_size_and_in_materials_that_share_it() {
    for size in [1.0, 2.5] {
        let (mut baked, facets) = square(size, reversed);
        baked.materials.push(baked.materials[0].clone());
        let (mesh, fates) = lay(vec![strokes(None, 9..11, RED)], (baked, facets));
        for texture in mesh.materials.iter().flat_map(|material| &material.texture) {
            assert_eq!(
                (texels_of(texture, RED), texels_of(texture, GREY).len()),
                (vec![13, 14], 62)
            );
        }
        let [first, last] = [mesh.materials.first(), mesh.materials.last()];
        let [first, last] = [first, last].map(|it| it.unwrap().texture.as_ref().unwrap());
        assert!(Arc::ptr_eq(first, last), "the texture is still shared");
        assert_eq!(fates, [Carried { kept: 2, lost: 0 }]);
    }
}

#[test]
fn an_expression_takes_its_own_paint_and_a_new_one_the_plain_paint() {
    let (mut baked, facets) = square(1.0, reversed);
    let mut changed = Texture::clone(baked.materials[0].texture.as_ref().unwrap());
    changed.rgba[4 * 13] = 0;
    let expression = |morph| Expression::new(morph, Arc::new(changed.clone()));
    baked.materials[0].expressions = ["blink", "smile"].map(expression).into();
    let pictures = vec![
        strokes(None, 9..11, RED),
        strokes(Some("blink"), 16..17, BLUE),
        strokes(Some("frown"), 16..19, BLUE),
    ];
    let (mesh, fates) = lay(pictures, (baked, facets));
    let [blink, smile] = [0, 1].map(|at| &mesh.materials[0].expressions[at].texture);
    assert_eq!([texels_of(blink, BLUE), texels_of(blink, RED)], [vec![23], vec![]]);
    assert_eq!([texels_of(smile, BLUE), texels_of(smile, RED)], [vec![], vec![14]]);
    assert_eq!(fates[2], Carried { kept: 0, lost: 3 });
}

#[test]
fn with_no_texture_broad_paint_becomes_vertex_colours_and_fine_paint_is_counted_as_lost() {
    let flat = || square(1.0, |_| Vec2::splat(0.5));
    let (mesh, fates) = lay(vec![strokes(None, 0..64, RED)], flat());
    assert!(mesh.triangles.iter().all(|triangle| triangle.colors == [[255, 0, 0]; 3]));
    assert_eq!((mesh.materials[0].color, fates[0].lost), ([1.0; 3], 0));
    let (mesh, fates) = lay(vec![strokes(None, 9..11, RED)], flat());
    assert!(mesh == flat().0 && fates == [Carried { kept: 0, lost: 2 }]);
}
