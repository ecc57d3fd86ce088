//! A NIFF reader typed from the manual. It shares no code or constant with `envelope-format`.

use glam::{Mat4, Quat, Vec2, Vec3};

const NONE: u32 = 0xffff_ffff;

pub struct File {
    words: Vec<u32>,
    /// The file that its external nodes are in.
    pub skeleton: Option<Box<File>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Corner {
    pub position: Vec3,
    pub normal: Vec3,
    pub st: Vec2,
}

fn floats<const N: usize>(words: &[u32]) -> [f32; N] {
    std::array::from_fn(|at| f32::from_bits(words[at]))
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// Records that lie end to end, each with its size in its third word.
fn records(mut words: &[u32], count: u32) -> Vec<&[u32]> {
    (0..count).map(|_| words.split_off(..words[2] as usize / 4).unwrap()).collect()
}

/// The code's three bytes are the places of X, Y and Z. Whichever turns later stands further left.
pub fn rotation(code: u32, [x, y, z]: [f32; 3]) -> Quat {
    let [x, y, z] = [Quat::from_rotation_x(x), Quat::from_rotation_y(y), Quat::from_rotation_z(z)];
    match code {
        0x010203 => z * y * x,
        0x010302 => y * z * x,
        0x020103 => z * x * y,
        0x030102 => x * z * y,
        0x020301 => y * x * z,
        0x030201 => x * y * z,
        _ => panic!("rotation order {code:#x}"),
    }
}

impl File {
    pub fn new(bytes: &[u8]) -> Self {
        let words: Vec<_> =
            bytes.as_chunks().0.iter().map(|&word| u32::from_be_bytes(word)).collect();
        assert_eq!(
            (words[0] & 0xffff, words[1] as usize, words[2], words[3]),
            (0x0200, bytes.len(), 0, 136)
        );
        Self { words, skeleton: None }
    }

    /// The items of the list whose tag is `0x00TT0000`. Color and Vector have two counts.
    pub fn list(&self, tt: u32) -> Vec<&[u32]> {
        let mut list = &self.words[34..];
        while list[0] != tt << 16 {
            list = &list[list[2] as usize / 4..];
        }
        let (header, mut items) = list.split_at(list[1] as usize / 4);
        let sizes = &header[if matches!(tt, 0x05 | 0x06) { 7 } else { 6 }..];
        sizes.iter().map(|&size| items.split_off(..size as usize / 4).unwrap()).collect()
    }

    pub fn names(&self, tt: u32) -> Vec<Vec<u8>> {
        let text = |name: &&[u32]| {
            let bytes = bytes(&name[4..]);
            bytes[..bytes.iter().position(|&byte| byte == 0).expect("an ended name")].to_vec()
        };
        self.list(tt).iter().map(text).collect()
    }

    /// The first texture's type, and its rows of RGBA from the bottom up.
    pub fn texture(&self) -> (u32, Vec<Vec<[u8; 4]>>) {
        let tex = self.list(0x0b)[0];
        let [width, height, image] = [tex[13], tex[14], tex[19]].map(|word| word as usize);
        assert_eq!(tex[23], 0, "use_color_palette");
        let image = self.list(0x12)[image];
        assert_eq!(image.len(), 6 + width * height + 1);
        let row = |row: &[u32]| row.iter().map(|texel| texel.to_be_bytes()).collect();
        (tex[5], image[6..6 + width * height].chunks(width).map(row).collect())
    }

    /// Each Obj's own translation, rotation and scale.
    pub fn places(&self, frame: usize) -> Vec<(Vec3, Quat, Vec3)> {
        let groups = self.list(0x0c);
        let place = |obj: &&[u32]| {
            let group = groups[obj[18] as usize];
            let anims = records(&group[12..], group[7]);
            let anim = anims[frame % anims.len()];
            assert_eq!(
                (group[5], anim[0]),
                if anims.len() == 1 { (0, 0x000c0101) } else { (2, 0x000c0103) }
            );
            (
                floats(&anim[3..]).into(),
                rotation(group[9], floats(&anim[6..])),
                floats(&anim[10..]).into(),
            )
        };
        self.list(0x02).iter().map(place).collect()
    }

    fn world(&self, frame: usize) -> Vec<Mat4> {
        let mut world: Vec<Mat4> = Vec::new();
        for (obj, (translation, rotation, scale)) in self.list(0x02).iter().zip(self.places(frame))
        {
            let own = Mat4::from_translation(translation)
                * Mat4::from_quat(rotation)
                * Mat4::from_scale(scale);
            world.push(if obj[15] == NONE { own } else { world[obj[15] as usize] * own });
        }
        world
    }

    /// The corners of the envelope's triangles.
    pub fn play(&self, frame: usize) -> Vec<[Corner; 3]> {
        let moving = self.skeleton.as_deref().unwrap_or(self);
        let (world, objs, names) = (moving.world(frame), moving.list(0x02), moving.names(0x11));
        let external = self.names(0x27);
        let node = |kind: u32, index: u32, name: u32| match kind {
            0x0002_0000 => world[index as usize],
            _ => {
                world[objs
                    .iter()
                    .position(|obj| names[obj[3] as usize] == external[name as usize])
                    .unwrap()]
            }
        };
        let (positions, sts, weights) = (self.list(0x04), self.list(0x07), self.list(0x23));
        let normals: Vec<_> =
            self.list(0x06).into_iter().filter(|group| group[0] == 0x0006_0200).collect();
        let envelope = self.list(0x22)[0];
        let all = records(&envelope[11..], envelope[5..9].iter().sum());
        let of_kind =
            |tag: u32| all.iter().copied().filter(|record| record[0] == tag).collect::<Vec<_>>();
        let [full, weighted, morph, triangles] =
            [0x0022_0110, 0x0022_0120, 0x0022_0130, 0x0022_0180].map(of_kind);

        let corner = |corner: &[u32]| {
            let (part, vtx) = (corner[1] as usize, corner[2] as usize);
            // Each copy's matrix, share, vtx group and vtx_nv group.
            let mut copies = Vec::new();
            let st_group = match corner[0] {
                0x0022_0110 => {
                    let part = full[part];
                    copies.push((node(part[4], part[5], part[7]), 1.0, part[8], part[9]));
                    part[13]
                }
                0x0022_0120 => {
                    let part = weighted[part];
                    let count = (part[4] + part[6]) as usize;
                    let column = |column: usize, at: usize| part[9 + column * count + at];
                    for at in 0..count {
                        let kind = if part[6] == 0 { column(0, at) } else { NONE };
                        let percent =
                            f32::from_bits(weights[column(2, at) as usize][5 + corner[6] as usize]);
                        copies.push((
                            node(kind, column(1, at), column(1, at)),
                            percent / 100.0,
                            column(3, at),
                            column(4, at),
                        ));
                    }
                    part[5]
                }
                _ => {
                    let part = morph[part];
                    let [base, tip] =
                        [0, 1].map(|end| node(part[4 + end], part[6 + end], part[10 + end]));
                    let turn = (base.inverse() * tip).to_scale_rotation_translation().1;
                    let angle = 2.0 * turn.xyz().length().atan2(turn.w.abs());
                    let tables = part[13] as usize;
                    let at = angle.to_degrees() / 180.0 * (tables - 1) as f32;
                    for table in (0..tables).filter(|&table| (table as f32 - at).abs() < 1.0) {
                        copies.push((
                            base,
                            1.0 - (table as f32 - at).abs(),
                            part[16 + table],
                            part[16 + tables + table],
                        ));
                    }
                    part[12]
                }
            };
            let (mut position, mut normal) = (Vec3::ZERO, Vec3::ZERO);
            for (matrix, share, vtx_group, nv_group) in copies {
                position += share
                    * matrix.transform_point3(
                        floats(&positions[vtx_group as usize][6 + 3 * vtx..]).into(),
                    );
                normal += share
                    * matrix.transform_vector3(
                        floats(&normals[nv_group as usize][5 + 3 * corner[4] as usize..]).into(),
                    );
            }
            let st = floats(&sts[st_group as usize][5 + 2 * corner[3] as usize..]).into();
            Corner { position, normal: normal.normalize(), st }
        };
        triangles.iter().map(|tri| [10, 17, 24].map(|at| corner(&tri[at..]))).collect()
    }
}
