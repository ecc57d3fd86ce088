//! The shape that Poser writes: which statements have blocks, and in which blocks they stand.

use poser_syntax::{BlockKind, Fit, Grammar};

use super::ActorKind;
use super::vocabulary::{self, Block, Use};

pub(crate) struct PoserGrammar;

/// In the order of their [`BlockKind`]s.
const BLOCKS: [Block; 17] = [
    Block::Top,
    Block::Actor,
    Block::Channels,
    Block::Channel,
    Block::Keys,
    Block::Deltas,
    Block::Groups,
    Block::Group,
    Block::Geometry,
    Block::Figure,
    Block::Chain,
    Block::Material,
    Block::ShaderTree,
    Block::Node,
    Block::NodeInput,
    Block::Version,
    Block::Other,
];

impl Block {
    fn kind(self) -> BlockKind {
        BlockKind(BLOCKS.iter().take_while(|&&block| block != self).count() as u8)
    }

    /// The block that a statement within this one always has.
    pub fn inner(self, keyword: &str) -> Option<Self> {
        let is_known = || vocabulary::look_up(self, keyword).is_some();
        Some(match (self, keyword) {
            (Self::Top, "version") => Self::Version,
            (Self::Top, "figure" | "mtlcollection") => Self::Figure,
            (Self::Top, _) if is_known() && ActorKind::of(keyword).is_some() => Self::Actor,
            (Self::Top, "doc" | "movieinfo") => Self::Other,
            (Self::Actor | Self::Other, "channels") => Self::Channels,
            (Self::Actor, "geomcustom") => Self::Geometry,
            (Self::Actor | Self::Figure, "material") => Self::Material,
            (Self::Actor, "alternategeom") => Self::Other,
            (Self::Actor | Self::Channels, "weightmap") => Self::Other,
            (Self::Channels, "groups") => Self::Groups,
            (Self::Channels, _) if is_known() => Self::Channel,
            (Self::Channel, "keys") => Self::Keys,
            (Self::Channel, "deltas") => Self::Deltas,
            (Self::Channel, "zones") => Self::Other,
            (Self::Groups | Self::Group, "groupnode") => Self::Group,
            (Self::Figure, "inkychain") => Self::Chain,
            (Self::Material, "shadertree") => Self::ShaderTree,
            (Self::ShaderTree, "node") => Self::Node,
            (Self::Node, "nodeinput") => Self::NodeInput,
            _ => return None,
        })
    }

    /// The blocks that hold a statement of this keyword with a block of its own.
    pub fn holding(keyword: &str) -> impl Iterator<Item = Self> {
        BLOCKS
            .into_iter()
            .filter(move |&block| block != Self::Other && block.inner(keyword).is_some())
    }

    /// For a message.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Top => "the file's outer block",
            Self::Actor => "an actor or a prop",
            Self::Channels => "an actor's `channels`",
            Self::Channel => "a channel",
            Self::Groups | Self::Group => "`groups`",
            Self::Figure => "`figure`",
            Self::Material => "a material",
            Self::ShaderTree => "`shaderTree`",
            Self::Node => "a shader's `node`",
            _ => "another block",
        }
    }
}

impl Grammar for PoserGrammar {
    fn kinds(&self) -> u8 {
        BLOCKS.len() as u8
    }

    fn fit(&self, parent: BlockKind, keyword: &str) -> Fit {
        let parent = BLOCKS[usize::from(parent.0)];
        let anything = Fit::Either(Block::Other.kind());
        if let Some(inner) = parent.inner(keyword) {
            return Fit::Block(inner.kind());
        }
        match vocabulary::look_up(parent, keyword) {
            _ if keyword.is_empty() || keyword == "readscript" => Fit::Line,
            Some(Use::Applied) => Fit::Line,
            // We do not know every form that these take.
            Some(_) => anything,
            None if parent == Block::Other => {
                let is_ours = Block::holding(keyword)
                    .any(|home| matches!(home.inner(keyword), Some(Block::Actor | Block::Channel)));
                if is_ours { Fit::Misplaced } else { anything }
            }
            None if vocabulary::is_keyword(keyword) => Fit::Misplaced,
            None if parent == Block::Channels => Fit::Either(Block::Channel.kind()),
            None if parent == Block::Top && ActorKind::of(keyword).is_some() => {
                Fit::Either(Block::Actor.kind())
            }
            None => anything,
        }
    }

    fn name_lines(&self, keyword: &str) -> u8 {
        match keyword {
            "addchild" | "weld" => 1,
            "linkparms" => 3,
            _ if keyword.starts_with("valueop") && !keyword.contains("python") => 3,
            _ => 0,
        }
    }
}
