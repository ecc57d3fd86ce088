//! Finds the parts of a human body in a tree of joints, by their names or else by its shape.

mod names;
mod shape;

use std::collections::{HashMap, HashSet};

use glam::Vec3;

use crate::{Role, Skin};
use names::Word;

pub(crate) const SIDES: [&str; 2] = ["Left", "Right"];
/// The standard names of a leg's joints and an arm's, after the side.
pub(crate) const LIMBS: [[&str; 3]; 2] =
    [["UpperLeg", "LowerLeg", "Foot"], ["UpperArm", "LowerArm", "Hand"]];
const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];

/// Joints at rest. Parents come first.
pub(crate) struct RestSkeleton {
    pub names: Vec<String>,
    pub parents: Vec<Option<usize>>,
    pub places: Vec<Vec3>,
    pub children: Vec<Vec<usize>>,
    /// The bones of a VRM table, by the names of their joints, so that a new name overrules it.
    bones: HashMap<String, String>,
}

impl RestSkeleton {
    /// Those that are not `real` are no joint's children.
    pub fn new(
        names: Vec<String>,
        parents: Vec<Option<usize>>,
        places: Vec<Vec3>,
        real: impl Fn(usize) -> bool,
    ) -> Self {
        let mut children = vec![Vec::new(); names.len()];
        for (joint, parent) in parents.iter().enumerate().filter(|&(joint, _)| real(joint)) {
            parent.iter().for_each(|&parent| children[parent].push(joint));
        }
        Self { names, parents, places, children, bones: HashMap::new() }
    }

    /// With each joint's humanoid bone, if its file names one.
    pub fn with_bones<'b>(mut self, bones: impl Iterator<Item = &'b Option<String>>) -> Self {
        let named = self.names.iter().zip(bones).filter(|(name, _)| !name.is_empty());
        self.bones = named.filter_map(|(name, bone)| Some((name.clone(), bone.clone()?))).collect();
        self
    }

    /// The name that tells what part of the body a joint is.
    fn part_name(&self, joint: usize) -> &str {
        let Some(bone) = self.bones.get(&self.names[joint]) else { return &self.names[joint] };
        let segments = ["Metacarpal", "Proximal", "Intermediate", "Distal"];
        segments.into_iter().find_map(|segment| bone.strip_suffix(segment)).unwrap_or(bone)
    }

    /// Helpers and hinges have no name here.
    pub fn of_skin(skin: &Skin) -> Self {
        let real = |node: usize| skin.nodes[node].role().1 == Role::Joint;
        let names = skin
            .nodes
            .iter()
            .enumerate()
            .map(|(index, node)| if real(index) { node.name.clone() } else { String::new() });
        let parents =
            skin.nodes.iter().enumerate().map(|(index, node)| {
                node.parent.filter(|_| real(index)).map(|parent| parent as usize)
            });
        let places =
            skin.world(&skin.rest()).iter().map(|matrix| matrix.translation.into()).collect();
        Self::new(names.collect(), parents.collect(), places, real)
            .with_bones(skin.nodes.iter().map(|node| &node.humanoid_bone))
    }

    /// The joints that are named as a head.
    pub fn heads(&self) -> impl Iterator<Item = usize> {
        self.named(Word::Head)
    }

    /// The joints that are named as an eye.
    pub fn eyes(&self) -> impl Iterator<Item = usize> {
        self.named(Word::Eye)
    }

    fn named(&self, word: Word) -> impl Iterator<Item = usize> {
        (0..self.names.len())
            .filter(move |&joint| names::read(self.part_name(joint)).1 == Some(word))
    }

    /// A joint and its ancestors.
    pub fn ancestors(&self, joint: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(joint), |&joint| self.parents[joint])
    }

    fn common(&self, one: usize, other: usize) -> Option<usize> {
        let above: HashSet<_> = self.ancestors(one).collect();
        self.ancestors(other).find(|joint| above.contains(joint))
    }

    /// The joints below `top` down to `bottom`, in that order.
    fn between(&self, top: usize, bottom: usize) -> Vec<usize> {
        let mut path: Vec<_> = self.ancestors(bottom).take_while(|&joint| joint != top).collect();
        path.reverse();
        path
    }

    fn below(&self, top: usize) -> impl Iterator<Item = usize> {
        let mut inside = vec![false; self.names.len()];
        inside[top] = true;
        (top + 1..self.names.len()).filter(move |&joint| {
            inside[joint] = self.parents[joint].is_some_and(|parent| inside[parent]);
            inside[joint]
        })
    }
}

/// The joints of a human body.
pub(crate) struct Body {
    pub hips: usize,
    /// From above the hips to the joint that holds the arms.
    pub spine: Vec<usize>,
    /// From above that to the head, which is last.
    pub neck: Vec<usize>,
    /// Legs and then arms, left and then right: the upper joint, the lower, and the end.
    pub limbs: [[[usize; 3]; 2]; 2],
    pub collars: [Option<usize>; 2],
    pub toes: [Option<usize>; 2],
}

fn named_limb(
    skeleton: &RestSkeleton,
    read: &[(Option<usize>, Option<Word>)],
    side: usize,
    words: [Word; 3],
) -> Option<[usize; 3]> {
    let is = |joint: usize, word: Word| read[joint] == (Some(side), Some(word));
    let from_lower = |lower: usize| {
        let above = || skeleton.ancestors(lower).skip(1);
        let upper = above()
            .find(|&joint| is(joint, words[0]))
            .or_else(|| above().find(|&joint| is(joint, Word::Shoulder)))
            .or(above().next())?;
        let end = skeleton
            .below(lower)
            .find(|&joint| is(joint, words[2]))
            .or(skeleton.children[lower].first().copied())?;
        let apart = |one: usize, other: usize| skeleton.places[one] != skeleton.places[other];
        (apart(upper, lower) && apart(lower, end)).then_some([upper, lower, end])
    };
    // Of `Leg1` and `Leg2`, the first is the thigh.
    let lowers = (0..read.len()).filter(|&joint| is(joint, words[1]));
    lowers
        .filter_map(from_lower)
        .max_by_key(|limb| (read[limb[0]].0 == Some(side), std::cmp::Reverse(limb[1])))
}

impl Body {
    /// # Errors
    /// The standard names of the joints that were not found.
    pub fn find(skeleton: &RestSkeleton) -> Result<Self, Vec<String>> {
        let read: Vec<_> =
            (0..skeleton.names.len()).map(|joint| names::read(skeleton.part_name(joint))).collect();
        let words = [
            [Word::UpperLeg, Word::LowerLeg, Word::Foot],
            [Word::UpperArm, Word::LowerArm, Word::Hand],
        ];
        let named = words.map(|words| [0, 1].map(|side| named_limb(skeleton, &read, side, words)));
        let shaped = named.as_flattened().contains(&None).then(|| shape::limbs(skeleton)).flatten();
        let found = [0, 1].map(|kind| {
            [0, 1].map(|side| named[kind][side].or(shaped.map(|limbs| limbs[kind][side])))
        });
        let [[Some(left_leg), Some(right_leg)], [Some(left_arm), Some(right_arm)]] = found else {
            let all = (0..2)
                .flat_map(|kind| [(kind, 0), (kind, 1)])
                .filter(|&(kind, side)| found[kind][side].is_none());
            return Err(all
                .map(|(kind, side)| format!("{}{}", SIDES[side], LIMBS[kind][1]))
                .collect());
        };
        let trunk = || {
            let chest = skeleton.common(left_arm[0], right_arm[0])?;
            let hips = skeleton.common(skeleton.common(left_leg[0], right_leg[0])?, chest)?;
            let limbs = [left_leg, right_leg, left_arm, right_arm];
            let are_apart = limbs.iter().all(|limb| {
                limbs
                    .iter()
                    .filter(|other| skeleton.ancestors(other[2]).any(|joint| joint == limb[0]))
                    .count()
                    == 1
            });
            are_apart.then_some((hips, chest))
        };
        let (hips, chest) = trunk().ok_or_else(|| vec!["Hips".to_owned()])?;
        let up = skeleton.places[left_arm[0]] + skeleton.places[right_arm[0]]
            - skeleton.places[left_leg[0]]
            - skeleton.places[right_leg[0]];
        let arms = [left_arm, right_arm].map(|arm| skeleton.between(chest, arm[0]));
        let free = || {
            skeleton.below(chest).filter(|&joint| {
                !skeleton.ancestors(joint).any(|above| arms.iter().any(|arm| arm[0] == above))
            })
        };
        // With no name to go by, the head is what holds the highest joint, unless that is alone.
        let highest = free()
            .max_by(|&a, &b| skeleton.places[a].dot(up).total_cmp(&skeleton.places[b].dot(up)));
        let unnamed = highest
            .map(|top| skeleton.parents[top].filter(|&parent| parent != chest).unwrap_or(top));
        let head = free().find(|&joint| read[joint].1 == Some(Word::Head)).or(unnamed);
        let toes = |foot: usize| {
            let is_toe = |&joint: &usize| {
                ["toe", "ball"]
                    .iter()
                    .any(|word| skeleton.part_name(joint).to_lowercase().contains(word))
            };
            skeleton.below(foot).filter(is_toe).min_by_key(|&joint| skeleton.part_name(joint).len())
        };
        Ok(Self {
            hips,
            spine: skeleton.between(hips, chest),
            neck: head.map(|head| skeleton.between(chest, head)).unwrap_or_default(),
            limbs: [[left_leg, right_leg], [left_arm, right_arm]],
            collars: arms.map(|arm| arm.len().checked_sub(2).map(|at| arm[at])),
            toes: [toes(left_leg[2]), toes(right_leg[2])],
        })
    }

    /// The joints that have a standard name, each with it.
    pub fn standard_names(&self, skeleton: &RestSkeleton) -> Vec<(usize, String)> {
        let mut all = vec![(self.hips, "Hips".to_owned())];
        let spine = match self.spine[..] {
            [first, second, .., last] => vec![first, second, last],
            _ => self.spine.clone(),
        };
        all.extend(spine.into_iter().zip(["Spine", "Chest", "UpperChest"].map(String::from)));
        all.extend(
            self.neck.first().filter(|_| self.neck.len() > 1).map(|&neck| (neck, "Neck".into())),
        );
        all.extend(self.neck.last().map(|&head| (head, "Head".into())));
        for (side, word) in SIDES.into_iter().enumerate() {
            let kinds = |top: usize, kind: Word| {
                skeleton.below(top).filter(move |&joint| {
                    names::read(skeleton.part_name(joint)) == (Some(side), Some(kind))
                })
            };
            let mut own: Vec<_> = (0..2)
                .flat_map(|kind| {
                    self.limbs[kind][side].into_iter().zip(LIMBS[kind].map(String::from))
                })
                .collect();
            own.extend(self.collars[side].map(|joint| (joint, "Shoulder".into())));
            own.extend(self.toes[side].map(|joint| (joint, "Toes".into())));
            own.extend(
                self.neck
                    .last()
                    .and_then(|&head| kinds(head, Word::Eye).next())
                    .map(|joint| (joint, "Eye".into())),
            );
            for (index, finger) in FINGERS.into_iter().enumerate() {
                let parts = if index == 0 {
                    ["Metacarpal", "Proximal", "Distal"]
                } else {
                    ["Proximal", "Intermediate", "Distal"]
                };
                own.extend(
                    kinds(self.limbs[1][side][2], Word::Finger(index))
                        .zip(parts.map(|part| format!("{finger}{part}"))),
                );
            }
            all.extend(own.into_iter().map(|(joint, name)| (joint, format!("{word}{name}"))));
        }
        all
    }
}

/// A skeleton that lacks a limb.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no joint was found for {}", .missing.join(", "))]
#[non_exhaustive]
pub struct NotHumanoid {
    /// The standard names of the joints that were looked for first.
    pub missing: Vec<String>,
}

impl Skin {
    /// For each node, its name in the humanoid skeleton of VRM, Unity and Godot, such as
    /// `LeftUpperArm`. Other nodes keep theirs, with a side spelled out. `aliases` give joints other
    /// names to be found by.
    ///
    /// # Errors
    /// If two legs and two arms are not found.
    pub fn humanoid_names(&self, aliases: &[(String, String)]) -> Result<Vec<String>, NotHumanoid> {
        let mut skeleton = RestSkeleton::of_skin(self);
        for (own, alias) in aliases {
            skeleton
                .names
                .iter_mut()
                .filter(|name| *name == own)
                .for_each(|name| name.clone_from(alias));
        }
        let standard = Body::find(&skeleton)
            .map_err(|missing| NotHumanoid { missing })?
            .standard_names(&skeleton);
        let taken: HashSet<_> = standard.iter().map(|(_, name)| name.clone()).collect();
        let other = |node: &crate::Node| {
            Some(names::with_whole_side(&node.name))
                .filter(|name| !taken.contains(name))
                .unwrap_or_else(|| format!("{}_", node.name))
        };
        let mut all: Vec<_> = self.nodes.iter().map(other).collect();
        standard.into_iter().for_each(|(node, name)| all[node] = name);
        Ok(all)
    }
}
